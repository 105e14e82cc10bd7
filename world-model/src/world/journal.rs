//! What changed, and what was read: the two halves of waking only those who care.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Event, Limit, LimitReached, World};
use crate::base::{EntityId, Name, mix};

/// One side of entities or of the world, such as an attribute. Made from names, so it is the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Aspect(u64);

impl Aspect {
    /// Whether an entity exists, and its kind and profile.
    pub const LIFE: Self = Self::named("life", 0);
    pub const POS: Self = Self::named("pos", 0);
    pub const TAGS: Self = Self::named("tags", 0);
    /// What an entity believes.
    pub(crate) const BELIEFS: Self = Self::named("beliefs", 0);
    /// Who believes in an entity.
    pub(crate) const BELIEVERS: Self = Self::named("believers", 0);
    pub(crate) const HISTORY: Self = Self::named("history", 0);
    /// Holds, claims and protection.
    pub const AVAILABILITY: Self = Self::named("availability", 0);
    pub(crate) const BOARDS: Self = Self::named("boards", 0);
    pub const GROUND: Self = Self::named("ground", 0);
    pub(crate) const TRACES: Self = Self::named("traces", 0);
    pub(crate) const ASSOCIATIONS: Self = Self::named("associations", 0);

    /// An aspect of any other sort; higher floors may make their own.
    pub const fn named(sort: &str, digest: u64) -> Self {
        Self(mix(Name::digest_of(sort), digest))
    }

    #[inline]
    pub fn attribute(name: &Name) -> Self {
        Self(mix(1, name.digest()))
    }

    pub fn variable(name: &Name) -> Self {
        Self(mix(2, name.digest()))
    }

    /// Links of one type, in either direction.
    pub fn links(link_type: &Name) -> Self {
        Self(mix(3, link_type.digest()))
    }

    /// Who has one tag.
    pub fn tag(tag: &Name) -> Self {
        Self(mix(4, tag.digest()))
    }

    /// Whether an entity of this id exists.
    pub fn id(id: &Name) -> Self {
        Self(mix(5, id.digest()))
    }

    /// The world's own history under one label.
    pub fn label(label: &Name) -> Self {
        Self(mix(6, label.digest()))
    }
}

/// One thing that can change. It may be stored. Its top byte is the same for all of one aspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Topic(u64);

impl Topic {
    #[inline]
    pub fn of(entity: EntityId, aspect: Aspect) -> Self {
        Self::under(aspect, entity.index() as u64)
    }

    #[inline]
    fn under(aspect: Aspect, subject: u64) -> Self {
        Self(aspect.0 >> 56 << 56 | mix(aspect.0, subject) >> 8)
    }

    #[inline]
    pub(super) fn sort(self) -> usize {
        (self.0 >> 56) as usize
    }

    /// For variables, tags, ids, labels and positions: a change anywhere.
    pub fn global(aspect: Aspect) -> Self {
        Self(aspect.0)
    }

    pub fn board(board: u64) -> Self {
        Self::under(Aspect::BOARDS, board)
    }

    pub(super) fn region(cell: [i64; 3]) -> Self {
        const REGIONS: Aspect = Aspect::named("regions", 0);
        Self::under(REGIONS, cell.iter().fold(7, |hash, coordinate| mix(hash, *coordinate as u64)))
    }
}

/// What an answer depended on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reads {
    /// Sorted, each once.
    #[serde(default, skip_serializing_if = "SmallVec::is_empty")]
    topics: SmallVec<[Topic; 2]>,
    /// Whether it may change with time alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clock: bool,
}

impl Reads {
    #[inline]
    pub fn add(&mut self, topic: Topic) {
        if self.topics.is_empty() {
            self.topics.push(topic);
        } else if let Err(at) = self.topics.binary_search(&topic) {
            self.topics.insert(at, topic);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.topics.iter().for_each(|topic| self.add(*topic));
        self.clock |= other.clock;
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    pub fn is_empty(&self) -> bool {
        self.topics.is_empty() && !self.clock
    }
}

/// A turn in an entity's life. A change of kind is a removal and an addition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Added,
    Removed,
    /// `held` or `dead` became true.
    Held,
    /// `held` or `dead` became false.
    Released,
    /// `embodied` changed, either way.
    Embodied,
    /// Its profile changed: schedules, brains, type, speed, detail and so on.
    Changed,
    /// Its tags changed.
    Tagged,
    /// A change, content or a statement gave it a position. The game's moves of those whom it plays are left out.
    Placed,
}

/// What changed since the journal was last taken, in order. A topic may come more than once.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    pub topics: Vec<Topic>,
    pub lives: Vec<(EntityId, Life)>,
    /// Those among `lives` who were really removed, and did not just change their kind.
    pub removed: Vec<EntityId>,
    pub events: Vec<Arc<Event>>,
    /// The crowds in history that have lost somebody. Their members are among the topics once, however many go.
    pub(super) thinned_crowds: std::collections::BTreeSet<u64>,
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.topics.is_empty() && self.lives.is_empty() && self.events.is_empty()
    }
}

/// A counter of changes for each aspect. Aspects may share one, which costs only a needless retry.
#[derive(Clone)]
pub(super) struct Revisions([u64; 256]);

impl Default for Revisions {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl World {
    #[inline]
    pub fn has_news(&self) -> bool {
        !self.journal.is_empty()
    }

    /// Whether statements may add to what has yet to be noticed, which is otherwise bounded only by the world squared.
    #[inline]
    pub(crate) fn room_for_changes(&self) -> Result<(), LimitReached> {
        Limit::CHANGES.check(self.journal.topics.len(), self)
    }

    pub(crate) fn room_for_events(&self) -> Result<(), LimitReached> {
        Limit::EVENTS.check(self.journal.events.len(), self)
    }

    /// The topics of the journal that is yet to be taken.
    pub fn news(&self) -> &[Topic] {
        &self.journal.topics
    }

    pub fn take_journal(&mut self) -> Journal {
        std::mem::take(&mut self.journal)
    }

    /// A number that grows whenever `aspect` changes for anyone. For caches only: it starts again after a load.
    pub fn revision(&self, aspect: Aspect) -> u64 {
        self.revisions.0[usize::from(aspect.0 as u8)]
    }

    pub(super) fn revise(&mut self, aspect: Aspect) {
        self.revisions.0[usize::from(aspect.0 as u8)] += 1;
    }

    /// Notes that one entity's aspect changed.
    #[inline]
    pub fn touch(&mut self, entity: EntityId, aspect: Aspect) {
        self.revise(aspect);
        self.journal.topics.push(Topic::of(entity, aspect));
    }

    pub fn touch_global(&mut self, aspect: Aspect) {
        self.revise(aspect);
        self.journal.topics.push(Topic::global(aspect));
    }
}
