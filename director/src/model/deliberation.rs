//! Spreads the planner's work over game time. What is known and paid for is stored, so that a restart changes nothing.

use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{Single, Table, Time, World};

use super::{GroundModel, Model, PlannerMemory, Unplannable};
use crate::planner::{Decision, PlanningProblem, TooLarge};

/// The most work that is done with no time passing.
const AT_ONCE: u64 = 2_000_000;
/// A plan gets its work in slices, which double from the first size to the last.
const FIRST_SLICE: u64 = 2_000;
const LAST_SLICE: u64 = 500_000;
/// More than any plan takes.
const WHOLE_PLAN: u64 = 256_000_000;
/// How many plans are remembered. With more, all are forgotten.
const KNOWN: usize = 1024;

/// The work that is done in a millisecond of game time.
fn rate(world: &World) -> u64 {
    4_000 + world.everyone().len() as u64 / 5
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PlanProgress {
    /// So much work has gone into it.
    Begun(u64),
    Done(Result<Decision, TooLarge>),
}

/// The work that some planners share, first come first served.
#[derive(Clone, Default)]
pub(crate) struct PlannerLoad {
    /// The millisecond, and the work into it, at which all that has been booked is paid for.
    pub(crate) booked: Single<(i64, u64)>,
    /// By digest. Problems name no entities, so the plan for one door serves every door like it.
    pub(crate) plans: Table<u64, PlanProgress>,
}

impl PlannerLoad {
    /// What `booked` would be with this work, and when the work could be done.
    fn offer(&self, work: u64, world: &World) -> ((i64, u64), Time) {
        let ((millis, over), rate) = ((*self.booked).max((world.now().millis(), 0)), rate(world));
        let work = over.saturating_add(work);
        let millis = millis.saturating_add((work / rate) as i64);
        ((millis, work % rate), Time::from_millis(millis - (AT_ONCE / rate) as i64))
    }

    fn book(&mut self, work: u64, world: &World) -> Time {
        let time;
        (*self.booked, time) = self.offer(work, world);
        time
    }

    /// Books work only if it can be done now.
    pub(crate) fn take(&mut self, work: u64, world: &World) -> bool {
        self.offer(work, world).1 <= world.now() && self.book(work, world) <= world.now()
    }

    fn note(&mut self, digest: u64, progress: PlanProgress) {
        if self.plans.len() >= KNOWN && !self.plans.contains_key(&digest) {
            self.plans.clear();
        }
        self.plans.set(&digest, Some(progress));
    }
}

/// Why there is no decision.
pub(crate) enum Undecided {
    Refused(Unplannable),
    /// Ask again then.
    Until(Time),
}

/// One decision in the making, which a plot or an NPC keeps while it waits for the planner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deliberation {
    shape: u64,
    /// As they were when it began. If it followed those that drift, it would never end.
    numbers: Vec<f64>,
    /// How often a new shape has made it begin again. Its slices grow with that, so that it does end.
    restarts: u32,
    /// The plans that it has needed so far, in case they are forgotten.
    plans: Vec<(u64, PlanProgress)>,
    /// When its next slice is, and how large.
    next: Option<(Time, u64)>,
}

/// A planner's way to a verdict.
pub(crate) struct Planner<'a, A> {
    pub(crate) model: &'a Model<A>,
    pub(crate) load: &'a mut PlannerLoad,
    pub(crate) world: &'a World,
}

impl<A> Planner<'_, A> {
    /// Gives the decision, and whether the numbers have changed since it was begun. `kept` holds it until then.
    pub(crate) fn decide(
        &mut self,
        ground: &mut GroundModel,
        memory: &PlannerMemory,
        kept: &mut Option<Deliberation>,
    ) -> Result<(Decision, bool), Undecided> {
        let shape = ground.problem.shape(&ground.state);
        let numbers: Vec<_> = ground.problem.numbers().map(|number| *number).collect();
        let mut own = match kept.take() {
            Some(own) if own.shape == shape => own,
            before => {
                let (restarts, next) = before.map_or((0, None), |old| (old.restarts.saturating_add(1), old.next));
                Deliberation { shape, numbers: numbers.clone(), restarts, plans: Vec::new(), next }
            }
        };
        ground.problem.numbers().zip(&own.numbers).for_each(|(number, first)| *number = *first);
        let mut verdict = |problem: &mut _, state: &_| self.verdict(problem, state, &mut own, true);
        let decided = ground.pass_over_failures(memory, &mut verdict);
        let decided = decided.and_then(|()| verdict(&mut ground.problem, &ground.state));
        let is_stale = own.numbers != numbers;
        *kept = matches!(decided, Err(Undecided::Until(_))).then_some(own);
        decided.map(|decision| (decision, is_stale))
    }

    /// The verdict, if there is room for its work now.
    pub(crate) fn decide_at_once(&mut self, ground: &mut GroundModel) -> Result<Decision, Undecided> {
        self.verdict(&mut ground.problem, &ground.state, &mut Deliberation::default(), false)
    }

    fn verdict(
        &mut self,
        problem: &mut PlanningProblem,
        state: &[u8],
        own: &mut Deliberation,
        may_wait: bool,
    ) -> Result<Decision, Undecided> {
        let (shape, now) = (problem.shape(state), self.world.now());
        let digest = problem.numbers().map(|number| number.to_bits()).fold(shape, mix);
        let earlier = own.plans.extract_if(.., |(other, _)| *other == digest).last().map(|(_, progress)| progress);
        let mut progress = match (earlier, self.load.plans.get(&digest).copied()) {
            (Some(PlanProgress::Begun(own)), Some(PlanProgress::Begun(all))) => PlanProgress::Begun(own.max(all)),
            (Some(done @ PlanProgress::Done(_)), _) | (_, Some(done)) | (Some(done), None) => done,
            (None, None) => PlanProgress::Begun(0),
        };
        let verdict = loop {
            let done = match progress {
                PlanProgress::Begun(done) => done,
                PlanProgress::Done(verdict) => {
                    break verdict.map_err(|why| Undecided::Refused(Unplannable::Graph(why)));
                }
            };
            let slice = (done.clamp(FIRST_SLICE, LAST_SLICE) << own.restarts.min(20)).min(WHOLE_PLAN);
            let (time, slice) = match own.next.take() {
                Some(next) => next,
                None if may_wait => (self.load.book(slice, self.world), slice),
                None => (if self.load.take(slice, self.world) { now } else { Time::NEVER }, slice),
            };
            if time > now {
                own.next = Some((time, slice));
                break Err(Undecided::Until(time));
            }
            let allowed = done.saturating_add(slice);
            let verdict = self.model.cache.verdict((digest, problem, state), allowed);
            progress = verdict.map_or(PlanProgress::Begun(allowed), PlanProgress::Done);
            self.load.note(digest, progress);
        };
        own.plans.push((digest, progress));
        verdict
    }
}
