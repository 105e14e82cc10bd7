//! The state that expressions read. Each file adds one subject's methods to `World`.

mod associations;
mod attributes;
mod beliefs;
mod boards;
mod change;
mod circles;
mod claims;
mod curves;
mod departures;
mod dirty;
mod edition;
mod entities;
mod entity_spec;
mod events;
mod extras;
mod grid;
mod history;
mod history_records;
mod ids;
mod journal;
mod labels;
mod limits;
mod link_spec;
mod links;
mod literals;
mod moved_bodies;
mod near_misses;
mod notice;
mod numbers;
mod profile;
mod senses;
mod shown;
mod space;
mod start;
mod store;
mod tallies;
mod tally_rows;
mod template;
mod tile;
mod traces;
mod undo;
mod watchers;

use std::sync::{Arc, OnceLock};

pub use associations::Association;
pub use beliefs::{Belief, BeliefSpec};
pub use boards::Board;
pub use change::{AnyChange, Change, Update};
pub use claims::{Claim, Holder};
pub use departures::Departed;
pub use entity_spec::{BodySpec, EntityKind, EntitySpec, EntitySpecKeys};
pub use events::{Cause, Event, Field, Log, scene_id};
pub use history::Counts;
pub use history_records::write_tallies;
pub use journal::{Aspect, Journal, Life, Reads, Topic};
pub use limits::{Limit, LimitReached};
pub use link_spec::{LinkSpec, LinkSpecKeys};
pub use links::{Edge, Neighbours};
pub use literals::{Literal, read_literal};
pub use notice::Notice;
pub use numbers::{Band, NumberReader};
pub use profile::{Detail, Kind, Profile};
pub use tally_rows::Tally;
pub use template::{Template, TemplateKeys};
pub use watchers::Watchers;

use crate::base::{Agenda, EntityId, EntitySet, Name, Pos, Time};
use crate::schema::{LinkTypeId, Schema};

/// The functions of the language that need a higher floor. They note in `reads` what their answer depends on.
pub trait Host: Send + Sync {
    /// Whether no protected schedule entry of `npc` is active now or begins within `span`.
    fn free_for(&self, world: &World, npc: EntityId, span: Time, reads: &mut Reads) -> bool;

    /// The seconds that `from` needs to walk to `to`, infinite if it cannot, and the work that finding the way took.
    fn travel_time(&self, world: &World, from: EntityId, to: Pos, reads: &mut Reads) -> (f64, usize);
}

/// Something that ends by itself. Links are keyed by their type's name, so that their order is the same after a load.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Expiry {
    Link(EntityId, EntityId, Name, LinkTypeId),
    Belief(EntityId, EntityId),
    Occasion(u64),
    Tag(EntityId, Name),
    Traces(u64),
}

/// One world's entities and all that is known about them. Cheap to clone.
#[derive(Clone, Default)]
pub struct World {
    schema: Arc<Schema>,
    host: Option<Arc<dyn Host>>,
    seed: u64,
    now: Time,
    /// How many lists of statements have made a draw, which keys the next.
    pub(crate) draws: u64,
    extras: extras::Extras,
    entities: entities::Entities,
    departures: departures::Departures,
    attributes: attributes::Attributes,
    links: Vec<links::LinkTable>,
    space: space::Space,
    beliefs: beliefs::Beliefs,
    history: history::History,
    claims: claims::Claims,
    boards: crate::Table<u64, Arc<Board>>,
    log: Log,
    expiries: Agenda<Expiry>,
    journal: Journal,
    moved_bodies: EntitySet,
    revisions: journal::Revisions,
    dirty: dirty::Dirty,
    /// Present while statements run.
    undo: Option<Vec<undo::Undo>>,
    /// An empty one, which spares the next statements an allocation.
    spare_undo: Vec<undo::Undo>,
    /// The first expression that was too much work, where its reader took that for false or 0.
    pub(crate) too_costly: OnceLock<Name>,
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Gives a copy of a world another future, for rehearsal.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    /// A copy whose clock is set to another time. Only what follows from the clock alone differs.
    #[must_use]
    pub fn at(&self, time: Time) -> Self {
        Self { now: time, ..self.clone() }
    }

    /// Whether it has so many NPCs that those off screen may be up to a minute late.
    pub fn is_large(&self) -> bool {
        self.of_kind(Kind::Npc).len() > 1000
    }

    pub fn host(&self) -> Option<&dyn Host> {
        self.host.as_deref()
    }

    pub fn set_host(&mut self, host: Arc<dyn Host>) {
        self.host = Some(host);
    }

    /// An expression that has been given up for being too much work since the last call, if any has.
    pub fn take_too_costly(&mut self) -> Option<Name> {
        self.too_costly.take()
    }

    /// When something next expires.
    pub fn next_due(&self) -> Time {
        self.expiries.next().min(self.space.pieces.next())
    }

    /// Moves the clock forward, and drops what has expired by then.
    pub fn advance_to(&mut self, time: Time) {
        self.now = self.now.max(time);
        self.index_next_pieces();
        while let Some(expiry) = self.expiries.pop(self.now) {
            match expiry {
                Expiry::Link(from, to, _, link_type) => self.unlink(from, link_type, to),
                Expiry::Belief(believer, about) => self.forget(believer, about),
                Expiry::Occasion(number) => self.forget_occasion(number),
                Expiry::Tag(entity, tag) => self.set_tag(entity, &tag, false),
                Expiry::Traces(key) => self.drop_faint_traces(key),
            }
        }
    }
}
