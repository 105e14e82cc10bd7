//! Playing one seed after another, and counting what happens.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stage::{Result, Stage};
use world_model::{EntityId, Event, Kind, Name, Time, Value, World};

use super::game_events::GameEvent;
use super::transcript::Transcript;
use super::{Abort, ContestReport, RunReport, SituationReport};

/// How many copies of the world are kept, over all seeds, for asking afterwards what could have been cast.
const MOMENTS: usize = 48;

/// What is known of one situation so far.
#[derive(Default)]
pub(super) struct SituationCounts {
    pub(super) report: SituationReport,
    pub(super) durations: (Time, u32),
    /// The NPCs who have been in every cast.
    pub(super) regulars: Option<BTreeSet<EntityId>>,
    /// The world as its first scene started.
    pub(super) first_start: Option<Stage>,
    /// The seed, time and `detail` of the first ticket that expired.
    pub(super) expiry: Option<(u64, Time, String)>,
}

pub(super) struct RehearsalCounts {
    pub(super) duration: Time,
    seeds: usize,
    pub(super) runs: Vec<RunReport>,
    pub(super) situations: BTreeMap<Name, SituationCounts>,
    /// By NPC and situation.
    pub(super) parts: BTreeMap<EntityId, BTreeMap<Name, u64>>,
    pub(super) moments: Vec<Stage>,
    pub(super) contests: BTreeMap<Name, ContestReport>,
    pub(super) transcript: Option<Transcript>,
    /// The game's changes that did not apply.
    pub(super) refused: BTreeSet<String>,
    /// When each running scene started.
    started: HashMap<Name, Time>,
}

fn text<'e>(event: &'e Event, key: &str) -> Option<&'e Name> {
    event.get(key).and_then(Value::text)
}

/// The NPCs in a `scene_started` or `scene_joined`.
fn npcs(event: &Event, world: &World) -> BTreeSet<EntityId> {
    let values = event.values().flat_map(|(_, value)| std::iter::once(value).chain(value.items())).map(Value::entity);
    values.filter(|entity| world.of_kind(Kind::Npc).contains(*entity)).collect()
}

impl RehearsalCounts {
    pub(super) fn new(stage: &Stage, duration: Time, seeds: usize, transcript: Option<Transcript>) -> Self {
        let mut situations = BTreeMap::<Name, SituationCounts>::new();
        for situation in stage.situation_library().situations() {
            let report = &mut situations.entry(situation.name.clone()).or_default().report;
            (report.name, report.fired_by_hour) = (situation.name.clone(), vec![0; 24]);
        }
        let (runs, parts, moments, started, contests, refused) = Default::default();
        Self { contests, transcript, refused, duration, seeds, runs, situations, parts, moments, started }
    }

    pub(super) fn run(
        &mut self,
        original: &Stage,
        seed: u64,
        events: &[GameEvent],
        progress: &mut dyn FnMut(f64),
    ) -> Result<()> {
        let mut stage = original.clone();
        stage.world_mut().reseed(seed);
        stage.announce_quiet_scenes();
        if self.runs.is_empty() && self.transcript.is_some() {
            stage.announce_actions();
        }
        self.started.clear();
        let mut events = events.iter().peekable();
        let (from, mut cursor) = (stage.now(), stage.world().log().head());
        let mut moments = self.moments_of_run().map(|offset| from + offset).collect::<BTreeSet<_>>();
        let (mut next, end) = (from, (from + self.duration).min(Time::LAST));
        let mut events_missed = 0;
        loop {
            // One instant at a time, so that events are counted before the log drops them.
            stage.advance(next - stage.now(), true);
            while let Some(event) = events.next_if(|event| event.time <= next) {
                self.refused.extend(event.send(&mut stage)?);
            }
            events_missed += stage.world().log().floor().saturating_sub(cursor);
            stage.world().log().after(cursor).for_each(|event| self.count(event, &stage));
            cursor = stage.world().log().head();
            if moments.remove(&next) {
                self.moments.push(stage.clone());
            }
            if next >= end {
                break;
            }
            progress((next - from).seconds() / self.duration.seconds());
            next = stage
                .next_instant()
                .min(moments.first().copied().unwrap_or(end))
                .min(events.peek().map_or(end, |event| event.time));
        }
        progress(1.0);
        let scenes = self.add_tallies(original, &stage);
        self.runs.push(RunReport { seed, scenes, events_missed, hash: stage.hash() });
        Ok(())
    }

    /// This run's share of the moments. The golden ratio spreads them over the hours of the day, whatever the duration.
    fn moments_of_run(&self) -> impl Iterator<Item = Time> {
        let offset = |moment: usize| {
            Time::from_seconds((self.duration.seconds() * (moment as f64 * 0.618_033_988_75).fract()).floor())
        };
        (self.runs.len()..MOMENTS).step_by(self.seeds).map(offset)
    }

    /// Returns how many scenes started.
    fn add_tallies(&mut self, original: &Stage, played: &Stage) -> u64 {
        let (before, after, mut scenes) = (original.scenes().tallies(), played.scenes().tallies(), 0);
        for (name, SituationCounts { report, .. }) in &mut self.situations {
            let [before, after] = [&before, &after].map(|tallies| tallies.get(name).copied().unwrap_or_default());
            report.fired_by_seed.push(after.started - before.started);
            report.fired += after.started - before.started;
            report.completed += after.completed - before.completed;
            report.aborted += after.aborted - before.aborted;
            report.out_of_budget += after.out_of_budget - before.out_of_budget;
            played
                .scenes()
                .defeats(name)
                .for_each(|(winner, count)| *report.lost_to.entry(winner.clone()).or_default() += count);
            scenes += after.started - before.started;
        }
        scenes
    }

    fn count_bout(&mut self, event: &Event, stage: &Stage) -> Option<()> {
        let (name, ended) = (text(event, "contest")?, event.to_json(stage.world()));
        let moves = stage.brains().library().contests.get(name)?.move_names();
        let report = self
            .contests
            .entry(name.clone())
            .or_insert_with(|| ContestReport { name: name.clone(), ..ContestReport::default() });
        moves.for_each(|(name, _)| {
            *report.moves.entry(name.clone()).or_default() += ended["used"][name.as_str()].as_u64().unwrap_or(0)
        });
        match ended["score"].as_f64()? {
            0.0 => report.draws += 1,
            score => report.wins[usize::from(score < 0.0)] += 1,
        }
        Some(())
    }

    fn count(&mut self, event: &Event, stage: &Stage) {
        if let Some(transcript) = self.transcript.as_mut().filter(|_| self.runs.is_empty()) {
            transcript.add(event, stage);
        }
        if event.kind == "contest_ended" {
            self.count_bout(event, stage);
        }
        let Some((name, counts)) =
            text(event, "situation").and_then(|name| Some((name, self.situations.get_mut(name)?)))
        else {
            return;
        };
        let (report, detail) =
            (&mut counts.report, || text(event, "detail").map(Name::to_string).filter(|detail| !detail.is_empty()));
        match &*event.kind {
            "scene_started" | "scene_joined" => {
                let npcs = npcs(event, stage.world());
                npcs.iter().for_each(|npc| *self.parts.entry(*npc).or_default().entry(name.clone()).or_default() += 1);
                if event.kind == "scene_started" {
                    report.fired_by_hour[(event.time.of_day().millis() / Time::HOUR.millis()) as usize] += 1;
                    self.started.extend(text(event, "scene").map(|scene| (scene.clone(), event.time)));
                    counts.regulars.get_or_insert_with(|| npcs.clone()).retain(|npc| npcs.contains(npc));
                    counts.first_start.get_or_insert_with(|| stage.clone());
                }
            }
            "scene_ended" => {
                if let Some(started) = text(event, "scene").and_then(|scene| self.started.remove(scene)) {
                    counts.durations = (counts.durations.0 + (event.time - started), counts.durations.1 + 1);
                }
                if let Some(ending) = text(event, "ending") {
                    *report.endings.entry(ending.to_string()).or_default() += 1;
                }
                if let Some(reason) = text(event, "reason")
                    .filter(|_| text(event, "outcome").is_some_and(|outcome| &**outcome == "aborted"))
                {
                    match report.aborts.iter_mut().find(|abort| abort.reason == **reason) {
                        Some(abort) => abort.count += 1,
                        None => report.aborts.push(Abort { reason: reason.to_string(), count: 1, example: detail() }),
                    }
                }
            }
            "ticket_expired" => {
                report.expired += 1;
                counts.expiry.get_or_insert_with(|| {
                    let number = text(event, "ticket").and_then(|id| scenes::ticket_number(id));
                    let preview = number.and_then(|n| stage.scenes().explain_ticket(stage.world(), stage.brains(), n));
                    let summary = preview.and_then(|preview| Some(preview.why_not?.summary));
                    (stage.world().seed(), event.time, summary.or_else(detail).unwrap_or_default())
                });
            }
            _ => {}
        }
    }
}
