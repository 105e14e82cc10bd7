//! Single changes to the world that would give a situation a cast.
//!
//! Casts that almost work suggest changes, and each suggestion is tried on a copy of the world.

use rustc_hash::FxHashSet;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Cause, Change, EntityId, Kind, Rng, World};

use super::edits::{EditTarget, RepairEdit};
use super::levers::{ConditionLevers, Levers};
use super::nearest_miss::{attempt, attempt_within, without};
use super::{EXTRA, NoCastReason, blockers, repair_candidates};
use crate::budget::Budget;
use crate::problem::verify;
use crate::solution::FindResult;
use crate::{Blocker, Cast, CastProblem, CastReply, Status, engine};

const MOST_REPAIRS: usize = 3;
/// How many times each way of missing is sampled, and how many outsiders are tried for a seat that is left empty.
const ROUNDS: u64 = 6;
const OUTSIDERS: usize = 100;
/// What copying a world and changing it costs, in units of work.
const TRIAL: u64 = 200;
/// In a world this small, so much work is spent on looking for any cast after a change.
const SMALL_WORLD: usize = 300;
const SEARCH: u64 = 3_000;

/// One change that would make a situation castable.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Repair {
    /// Such as "if ada were inside boar". It also says so if the situation would still be blocked.
    pub message: String,
    /// To be sent as a step's `changes`.
    pub changes: Vec<Change>,
    /// The cast that it allows.
    pub cast: CastReply,
    /// What the same preview would say after the change: `cast`, `blocked`, or `out_of_budget` if that is not known.
    pub status: Status,
    /// With `blocked`: what would still be in the way.
    pub blockers: Vec<Blocker>,
}

impl Repair {
    /// Puts it to the rules as they would be after the change.
    fn check_under_rules(&mut self, problem: &CastProblem, cast: &Cast, budget: &Budget) {
        problem.rules.after(&self.changes[0].clone(), &mut |world, rules| {
            let changed = CastProblem { world, rules, ..problem.clone() };
            let find =
                |problem: &CastProblem| budget.portion(budget.left() / 3, |budget| engine::find(problem, budget));
            let same = cast.seats().fold(changed.clone(), |same, (role, member)| same.pin(role, member));
            let answer = match rules.closed().is_empty().then(|| find(&same)) {
                None => FindResult::Impossible,
                Some(FindResult::Found(_)) => return,
                Some(_) => find(&changed),
            };
            let reason = match answer {
                FindResult::Found(other) => return self.cast = CastReply::new(&changed, &other),
                answer => NoCastReason::new(&changed, matches!(answer, FindResult::Impossible), budget),
            };
            self.status = reason.status();
            if let NoCastReason::Blocked(cast) = reason {
                self.blockers = blockers::list(&changed, &changed.without_rules(), cast, budget).0;
                self.message += ", but it would still be blocked";
                self.message.extend(self.blockers.first().map(|blocker| format!(": {}", blocker.message)));
            }
        });
    }
}

/// A repair, what it changes, and its cast.
type FoundRepair = (Repair, EditTarget, Cast);

struct RepairSearch<'a> {
    problem: &'a CastProblem<'a>,
    budget: &'a Budget,
    repairs: Vec<FoundRepair>,
    /// The changes after which the world was searched in vain.
    searched: FxHashSet<String>,
    levers: ConditionLevers,
    /// The last order of outsiders that was drawn, with the seed and the kinds that it is for.
    outsiders: (u64, Vec<Kind>, Vec<EntityId>),
}

/// Those whose casts are available now are looked for first, and those that would not be blocked come first.
pub(super) fn find(
    problem: &CastProblem,
    alone: &CastProblem,
    conflict: &[usize],
    nearest: Option<&Cast>,
    budget: &Budget,
) -> Vec<Repair> {
    let search = |problem: &CastProblem, budget: &Budget| {
        let (levers, (repairs, searched, outsiders)) = (ConditionLevers::new(problem), Default::default());
        let mut search = RepairSearch { problem, budget, repairs, searched, levers, outsiders };
        search.search(conflict, nearest);
        search.repairs
    };
    let found = budget.portion(EXTRA.min(budget.left() - budget.left() / 4), |budget| {
        let live = problem.live.then(|| budget.portion(budget.left() / 2, |budget| search(problem, budget)));
        live.filter(|repairs| !repairs.is_empty()).unwrap_or_else(|| search(alone, budget))
    });
    let share = EXTRA.min(budget.left()) / MOST_REPAIRS as u64;
    // Writing the misspelling onto somebody is no way to mend a misspelt condition.
    let found = found.into_iter().filter(|(repair, ..)| !problem.world.would_write_a_slip(&repair.changes[0]));
    let judged = found.map(|(mut repair, _, cast)| {
        budget.portion(share, |budget| repair.check_under_rules(problem, &cast, budget));
        repair
    });
    // The world's own reaction may undo a change.
    let mut repairs: Vec<_> = judged.filter(|repair| repair.status != Status::Impossible).collect();
    repairs.sort_by_key(|repair| repair.status != Status::Cast);
    repairs
}

impl RepairSearch<'_> {
    fn is_done(&self) -> bool {
        self.repairs.len() == MOST_REPAIRS || self.budget.is_spent()
    }

    fn search(&mut self, conflict: &[usize], nearest: Option<&Cast>) {
        let problem = self.problem;
        nearest.into_iter().for_each(|cast| _ = self.repair(cast));
        let to_blame = |role: &usize| {
            conflict.is_empty() || conflict.iter().any(|&c| problem.pattern.conditions()[c].roles.contains(role))
        };
        let mut roles: Vec<_> = (0..problem.seats.len()).filter(to_blame).collect();
        let mut conditions = conflict.to_vec();
        for round in 0..ROUNDS {
            let varied = problem.clone().seed(problem.seed.wrapping_add(round + 1));
            conditions.retain(|&dropped| !self.is_done() && self.drop_a_condition(&varied, dropped));
            roles.retain(|&role| !self.is_done() && self.leave_a_seat(&varied, role));
        }
    }

    /// False if there is no cast even without it.
    fn drop_a_condition(&mut self, problem: &CastProblem, dropped: usize) -> bool {
        let relaxed = without(problem, dropped);
        let Some(cast) = attempt(&relaxed, self.budget) else { return false };
        self.repair(&cast);
        // The smallest cast may lack the very member whom a change would concern.
        for &role in &problem.pattern.conditions()[dropped].roles {
            let (members, max) = (cast.members[role].len(), problem.seats[role].max);
            let larger = (members < max).then(|| relaxed.clone().resize(role, members + 1, max));
            larger.and_then(|larger| attempt(&larger, self.budget)).into_iter().for_each(|cast| _ = self.repair(&cast));
        }
        true
    }

    /// Casts all but one seat of a role, and offers that to outsiders. False if even so there is no cast.
    fn leave_a_seat(&mut self, problem: &CastProblem, role: usize) -> bool {
        let (spec, seats) = (&problem.pattern.roles()[role], &problem.seats[role]);
        let unfit = seats.pins.iter().copied().find(|&pin| !spec.takes(problem.world, pin));
        let mut short = problem.clone().resize(role, seats.min.saturating_sub(1), seats.max.saturating_sub(1));
        short.seats[role].pins.retain(|pin| Some(*pin) != unfit);
        let any_at_all = || (!spec.tags.is_empty()).then(|| attempt(&short.only(&[]), self.budget)).flatten();
        let Some(cast) = attempt(&short, self.budget).or_else(any_at_all) else { return false };
        let outsiders = unfit.map_or_else(|| self.shuffled(problem.seed, &spec.kinds), |_| &[]).iter().copied();
        let is_outside = |outsider: &EntityId| cast.entities().all(|member| member != *outsider);
        let outsiders: Vec<_> = outsiders.chain(unfit).filter(is_outside).take(OUTSIDERS).collect();
        for outsider in outsiders {
            let mut members = cast.members.clone();
            members[role].push(outsider);
            if self.is_done() || self.repair(&Cast::of(members)) {
                break;
            }
        }
        true
    }

    /// All entities of these kinds.
    fn shuffled(&mut self, seed: u64, kinds: &[Kind]) -> &[EntityId] {
        if (self.outsiders.0, &self.outsiders.1[..]) != (seed, kinds) {
            let mut everyone = Vec::new();
            kinds.iter().for_each(|&kind| everyone.extend(self.problem.world.of_kind(kind).iter()));
            self.budget.spend(everyone.len() as u64 / 4);
            Rng::new(seed).shuffle(&mut everyone);
            self.outsiders = (seed, kinds.into(), everyone);
        }
        &self.outsiders.2
    }

    /// Looks for one new change that makes this cast valid, and returns whether it found one.
    fn repair(&mut self, cast: &Cast) -> bool {
        let problem = self.problem;
        let allowed = cast.seats().all(|(role, member)| problem.allows(role, member));
        if self.is_done() || !allowed || problem.cooling(cast).next().is_some() {
            return false;
        }
        // In a small world, a change that does not suit this cast is tried for others too.
        let is_small = problem.world.numbered() <= SMALL_WORLD;
        let levers = if is_small { Levers::ALL } else { self.levers.of_failures(problem, cast, self.budget) };
        if levers == Levers::NONE {
            return false;
        }
        let mut edits = repair_candidates::for_cast(problem, cast, self.budget);
        edits.retain(|edit| levers.include(problem.world, &edit.target));
        edits.retain(|edit| {
            self.repairs.iter().all(|(repair, target, _)| *target != edit.target && repair.changes[0] != edit.change)
        });
        let budget = self.budget;
        let repair = edits.into_iter().take_while(|_| !budget.is_spent()).find_map(|edit| self.try_out(edit, cast));
        repair.map(|repair| self.repairs.push(repair)).is_some()
    }

    fn try_out(&mut self, edit: RepairEdit, cast: &Cast) -> Option<FoundRepair> {
        let mut copy: World = self.problem.world.clone();
        self.budget.spend(TRIAL + copy.numbered() as u64 / 64);
        edit.change.apply(&mut copy, &Cause::default()).ok()?;
        let changed = CastProblem { world: &copy, ..self.problem.clone() };
        let budget = self.budget;
        let is_valid =
            |cast: &Cast| verify::is_well_formed(&changed, cast) && verify::failures(&changed, cast, budget).is_empty();
        let cast = match is_valid(cast) {
            true => cast.clone(),
            // The change may suit another cast than the one that suggested it.
            false if self.searched.insert(edit.message.clone()) && copy.numbered() <= SMALL_WORLD => {
                // A distance from somebody who then plays no part would be no advice.
                let named = if let EditTarget::Distance(pair) = &edit.target { &pair[..] } else { &[] };
                let keeps_them = |other: &Cast| {
                    cast.entities()
                        .filter(|member| named.contains(member))
                        .all(|member| other.entities().any(|it| it == member))
                };
                attempt_within(&changed, SEARCH, self.budget).filter(is_valid).filter(keeps_them)?
            }
            false => return None,
        };
        if let Some(mirrored) = &edit.mirrored {
            let mut copy = copy.clone();
            mirrored.apply(&mut copy, &Cause::default()).ok()?;
            verify::failures(&CastProblem { world: &copy, ..self.problem.clone() }, &cast, budget)
                .is_empty()
                .then_some(())?;
        }
        let cast = Cast { score: verify::score(&changed, &cast, self.budget), ..cast };
        let (RepairEdit { message, change, target, .. }, reply) = (edit, CastReply::new(&changed, &cast));
        let repair = Repair { message, changes: vec![change], cast: reply, status: Status::Cast, blockers: Vec::new() };
        Some((repair, target, cast))
    }
}
