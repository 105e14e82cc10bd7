//! All that this crate knows of one world, and how it is stored.

mod carry_over;
mod chain;
mod controls;
mod decks;
mod ended_lists;
mod impossible_tries;
mod inbox;
mod last_cast;
mod limits;
mod players;
mod removed_entities;
mod round;
mod rule_record;
mod running;
mod scene;
mod start_history;
mod starts_page;
mod store;
mod tickets;
mod try_schedule;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use chain::Chain;
pub use controls::{Control, Guard, Selector};
pub use ended_lists::Ended;
pub(crate) use ended_lists::KEPT;
pub(crate) use impossible_tries::ImpossibleTries;
pub(crate) use inbox::{HeardEvent, Inbox, Loss, SceneInbox};
pub(crate) use round::{DISTRICT, LONGEST_CYCLE, NEIGHBOURS, Round};
pub(crate) use scene::{CastMembers, EventRoles, Scene, SceneProgress, missing_by_role, missing_from};
use serde::{Deserialize, Serialize};
pub(crate) use start_history::PacingKey;
pub use starts_page::starts_record;
pub use tickets::TicketState;
pub(crate) use tickets::{Ticket, TicketEnd};
pub use try_schedule::SituationTally;
use world_model::world::Journal;
use world_model::{EntityId, Life, Name, OrdMap, Single, Table, Time, Value, World};

use crate::spec::SituationLibrary;

/// The most that controls together can multiply a rate by.
const MOST_RATE: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counters {
    pub scenes: u64,
    pub tickets: u64,
    pub triggers: u64,
    /// The last instant at which a situation was due.
    pub tried: Time,
}

/// A scene as it ended, or as it stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SceneSummary {
    pub number: u64,
    pub situation: Name,
    pub tags: Vec<Name>,
    pub place: Option<EntityId>,
    pub priority: i64,
    pub phase: Option<Name>,
    pub roles: Vec<(Name, solver::Members)>,
    pub variables: Vec<(Name, Value)>,
    pub started: Time,
    pub ended: Option<(Time, SceneEnd)>,
}

/// How a scene ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SceneEnd {
    pub completed: bool,
    /// The named outcome.
    pub ending: Option<Name>,
    pub reason: Name,
    pub detail: Option<String>,
}

impl SceneEnd {
    pub fn abort(reason: &'static str, detail: impl Into<String>) -> Self {
        Self { completed: false, ending: None, reason: Name::fixed(reason), detail: Some(detail.into()) }
    }

    pub fn outcome(&self) -> &'static str {
        if self.completed { "completed" } else { "aborted" }
    }
}

/// The scenes of one world: those running, the tickets for more, and what holds new ones back. Cheap to clone.
#[derive(Clone, Default)]
pub struct Scenes {
    pub(crate) situation_library: Arc<SituationLibrary>,
    pub(crate) counters: Single<Counters>,
    pub(crate) inbox: Single<Inbox>,
    pub(crate) running: running::RunningScenes,
    /// How many NPCs have yet to leave each scene. Its board stays open for their cleanups.
    pub(crate) parts: Table<u64, u32>,
    /// In the order in which they ended.
    pub(crate) past: Table<u64, Arc<SceneSummary>>,
    /// For the past scenes and the ended tickets, the highest number that may be missing.
    trimmed: Table<Name, u64>,
    pub(crate) try_schedule: try_schedule::TrySchedule,
    pub(crate) tickets: tickets::Tickets,
    pub(crate) decks: decks::DeckStates,
    pub(crate) start_history: start_history::StartHistory,
    pub(crate) controls: Table<Name, Control>,
    pub(crate) guards: controls::Guards,
    pub(crate) last_cast: last_cast::LastCast,
    pub(crate) chain: Chain,
    pub(crate) impossible_tries: ImpossibleTries,
    pub(crate) announce_quiet: bool,
    /// In a rehearsal: how often the first situation had a cast, and the second started instead.
    pub(crate) defeats: OrdMap<(Name, Name), u64>,
}

impl Scenes {
    /// Makes an edition current. Running scenes keep the one that they began with.
    pub fn install(&mut self, world: &World, situation_library: Arc<SituationLibrary>) {
        self.carry_over(world, &situation_library);
        self.try_schedule.install(&situation_library, world.now());
        self.try_schedule.plan(&situation_library, self.counters.tried);
        self.decks.install(&situation_library, world.now());
        self.impossible_tries.invalidate();
        self.running.install(situation_library.clone());
        self.situation_library = situation_library;
    }

    pub fn situation_library(&self) -> &Arc<SituationLibrary> {
        &self.situation_library
    }

    /// The editions of the running scenes.
    pub fn editions(&self) -> BTreeSet<Name> {
        self.running.values().map(|scene| scene.situation.edition.clone()).collect()
    }

    /// When `advance` or `cast` next has something to do, unless the world changes first.
    pub fn next_due(&self) -> Time {
        self.running
            .agenda
            .next()
            .min(self.start_history.next_due())
            .min(self.try_schedule.agenda.next())
            .min(self.tickets.agenda.next())
            .min(self.decks.next_due())
    }

    /// Takes in what has changed in the world, for the next `advance`.
    pub fn notice(&mut self, world: &mut World, journal: &Journal) {
        if !journal.removed.is_empty() {
            let mut removed = journal.removed.clone();
            removed.sort_unstable();
            self.forget(world, &removed);
            // A smaller world has less room.
            self.running.samples().for_each(|scene| self.report_if_full(world, &scene.situation.name));
        }
        self.running.watchers.wake(&journal.topics, |scene| _ = self.inbox.to(*scene));
        for &(entity, life) in &journal.lives {
            let loss = match life {
                Life::Removed => Loss::Removed,
                Life::Held if world.is_dead(entity) => Loss::Died,
                Life::Held => Loss::Held,
                // One who is brought back to life leaves the roles of the dead.
                Life::Released => Loss::Left,
                Life::Tagged if self.guards.go_by_tags() => {
                    self.impossible_tries.revise();
                    continue;
                }
                _ => continue,
            };
            for (scene, role) in self.running.roles_of(entity) {
                let role = &scene.situation.pattern.roles()[role];
                match loss {
                    Loss::Died | Loss::Left if role.takes_state_of(world, entity) => {}
                    Loss::Left if world.is_dead(entity) => {}
                    Loss::Held if !role.reserve => {}
                    _ => self.inbox.to(scene.number).lost.push((entity, loss, None)),
                }
            }
            if matches!(loss, Loss::Removed | Loss::Died) && self.tickets.pinning(entity).next().is_some() {
                self.inbox.removed.push(entity);
            }
        }
        self.chain.at(world.now());
        for event in &journal.events {
            let (name, mut heard) = (Name::digest_of(event.name()), None);
            let mut heard = || Arc::clone(heard.get_or_insert_with(|| Arc::new(HeardEvent::of(event))));
            for scene in self.running.waiting_for(name, event, world) {
                if !self.chain.may_test(&self.running[&scene].situation.name, world) {
                    break;
                }
                self.inbox.to(scene).heard.push(heard());
            }
            if !self.situation_library.triggered_by(name).is_empty() {
                self.inbox.heard.push(heard());
            }
        }
    }

    /// Makes `quiet` scenes emit their events like any other, for a rehearsal that counts them. It is not stored.
    pub fn announce_quiet(&mut self) {
        self.announce_quiet = true;
    }

    /// Since `announce_quiet`: the situations that started when this one had a cast and did not, and how often.
    pub fn defeats(&self, loser: &Name) -> impl Iterator<Item = (&Name, u64)> {
        let own =
            self.defeats.range((loser.clone(), Name::default())..).take_while(move |((other, _), _)| other == loser);
        own.map(|((_, winner), count)| (winner, *count)).collect::<Vec<_>>().into_iter()
    }

    /// What the controls multiply a situation's weight by, and its rate.
    pub(crate) fn factors(&self, situation: &crate::Situation) -> (f64, f64) {
        let controls = self.controls.values().filter(|control| control.select.matches(situation));
        controls.fold((1.0, 1.0), |(weight, rate), control| {
            ((weight * control.weight).min(1e12), (rate * control.rate).min(MOST_RATE))
        })
    }

    /// How each situation has fared.
    pub fn tallies(&self) -> BTreeMap<Name, SituationTally> {
        self.try_schedule.states.iter().map(|(name, state)| (name.clone(), state.tally)).collect()
    }
}
