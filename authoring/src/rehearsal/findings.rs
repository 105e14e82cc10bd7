//! From counts to findings: who is overused, what never fired and why, and what hangs on one NPC.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use scenes::{Pins, PreviewOptions, Situation};
use solver::{CastProblem, Mode, Status};
use stage::Stage;
use world_model::{EntityId, Json, Kind, Name, Time, World};

use super::run::{RehearsalCounts, SituationCounts};
use super::{NeverFired, NpcReport, RehearsalReport, SituationReport, Start, reasons};

/// An NPC is overused in over this many times the mean number of scenes, if that is also this many a seed.
const OVERUSE: u64 = 3;
/// Too many scenes for one NPC to be in them all by luck.
const MANY: u64 = 5;
/// The work for each question about each moment.
const BUDGET: u64 = 500_000;

impl RehearsalCounts {
    pub(super) fn report(mut self, stage: &Stage) -> RehearsalReport {
        let world = stage.world();
        let is_quiet = |name: &Name| stage.situation_library().situation(name).is_some_and(|situation| situation.quiet);
        let mut situations = Vec::new();
        for (name, mut counts) in std::mem::take(&mut self.situations) {
            let Some(situation) = stage.situation_library().situation(&name) else { continue };
            counts.report.start = match () {
                () if situation.auto => Start::Auto,
                () if situation.deck.is_some() => Start::Deck,
                () if situation.has_trigger() => Start::Trigger,
                () => Start::Manual,
            };
            situations.push(self.conclude(situation, counts, world));
        }
        let report = |(npc, situations): (&EntityId, &BTreeMap<Name, u64>)| {
            let mut situations = situations.clone();
            situations.retain(|name, _| !is_quiet(name));
            NpcReport { id: world.id(*npc).clone(), scenes: situations.values().sum(), situations }
        };
        let mut npcs: Vec<_> = self.parts.iter().map(report).collect();
        npcs.sort_by_key(|npc| Reverse(npc.scenes));
        let (everyone, total) = (world.of_kind(Kind::Npc), npcs.iter().map(|npc| npc.scenes).sum::<u64>());
        let is_overused = |npc: &&NpcReport| {
            npc.scenes * everyone.len() as u64 > OVERUSE * total && npc.scenes >= OVERUSE * self.runs.len() as u64
        };
        RehearsalReport {
            from: stage.now().seconds(),
            duration: self.duration.seconds(),
            overused: npcs.iter().filter(is_overused).map(|npc| npc.id.clone()).collect(),
            never_cast: everyone
                .iter()
                .filter(|npc| !self.parts.contains_key(npc))
                .map(|npc| world.id(npc).clone())
                .collect(),
            runs: self.runs,
            situations,
            npcs,
            contests: self.contests.into_values().collect(),
            breaches: self.refused.into_iter().collect(),
            transcript: self.transcript.map(|transcript| transcript.lines).unwrap_or_default(),
        }
    }

    fn conclude(&self, situation: &Arc<Situation>, counts: SituationCounts, world: &World) -> SituationReport {
        let SituationCounts { mut report, durations: (total, ended), regulars, first_start, expiry } = counts;
        report.mean_duration = (ended > 0).then(|| Time::from_millis(total.millis() / i64::from(ended)).seconds());
        report.aborts.sort_by_key(|abort| Reverse(abort.count));
        let moments = || first_start.iter().chain(&self.moments);
        // Where no moment has a cast even with him, they say nothing, and only the number of scenes does.
        let is_shown =
            || report.fired >= MANY || moments().any(|moment| status(situation, moment.world()) == Status::Cast);
        let is_needed =
            |npc: &EntityId| moments().all(|moment| has_no_cast_without(situation, *npc, moment)) && is_shown();
        report.hangs_on =
            regulars.unwrap_or_default().into_iter().filter(is_needed).map(|npc| world.id(npc).clone()).collect();
        if report.fired == 0 {
            report.never_fired = self.why_never(situation, report.start);
            if let Some(never) = report.never_fired.as_mut().filter(|_| !report.lost_to.is_empty()) {
                let mut winners: Vec<_> = report.lost_to.iter().collect();
                winners.sort_by_key(|(_, count)| Reverse(**count));
                let named: Vec<_> = winners.iter().take(3).map(|(name, count)| format!("`{name}` ({count})")).collect();
                never.reasons = vec![format!("It could be cast, but always lost, most often to {}.", named.join(", "))];
                never.why_not = Json::Null;
            }
            if let Some((never, (seed, time, detail))) = report.never_fired.as_mut().zip(expiry) {
                let expired = format!("A ticket expired at {} on seed {seed}. {detail}", time.clock());
                never.reasons = vec![expired.trim_end().into()];
            }
        }
        report
    }

    /// Asks at the moment when it came nearest to being cast.
    fn why_never(&self, situation: &Arc<Situation>, start: Start) -> Option<NeverFired> {
        let preview = |moment: &Stage, budget| {
            moment.scenes().preview(
                moment.world(),
                moment.brains(),
                situation,
                &Pins::new(),
                &PreviewOptions { mode: Mode::Any, live: true, seed: Some(0), budget: Some(budget), explain: true },
            )
        };
        let castable = self.moments.iter().filter(|moment| status(situation, moment.world()) == Status::Cast);
        let mut nearest = castable.map(|moment| (moment, preview(moment, BUDGET))).collect::<Vec<_>>();
        if nearest.is_empty() {
            // A few are enough, since each explanation is dear.
            nearest = self.moments.iter().take(8).map(|moment| (moment, preview(moment, 4 * BUDGET))).collect();
        }
        let (moment, preview) = nearest.into_iter().min_by_key(|(_, preview)| {
            let Some(why_not) = &preview.why_not else { return (0, 0, 0) };
            // That it is the wrong time says little of a situation that never fired at the right time either.
            let untimely = why_not.blockers.iter().any(|blocker| blocker.reason == "when");
            let failed = why_not.nearest_miss.as_ref().map_or(usize::MAX, |miss| miss.fails.len());
            (
                1 + usize::from(untimely),
                failed,
                why_not.blockers.iter().map(|blocker| &blocker.reason).collect::<BTreeSet<_>>().len(),
            )
        })?;
        let why_not: Json = serde_json::json!(preview.why_not);
        let unstarted = match start {
            Start::Auto => {
                "It had a cast, but no try took it: see its `every` and `chance`, and who competes for the same people."
            }
            Start::Deck => "Its deck never drew it.",
            Start::Trigger => "Its trigger never booked it.",
            Start::Manual => "Nothing asked for it.",
        };
        let mut lines = reasons(&why_not);
        if start != Start::Auto || why_not.is_null() {
            lines.insert(0, unstarted.into());
        }
        Some(NeverFired { seed: moment.world().seed(), time: moment.now().seconds(), reasons: lines, why_not })
    }
}

/// Of the pattern alone.
fn status(situation: &Situation, world: &World) -> Status {
    solver::solve(&CastProblem::new(&situation.pattern, world), Mode::Any, BUDGET).status()
}

fn has_no_cast_without(situation: &Situation, npc: EntityId, moment: &Stage) -> bool {
    let mut world = moment.world().clone();
    if world.exists(npc) {
        world.remove(npc);
    }
    status(situation, &world) == Status::Impossible
}
