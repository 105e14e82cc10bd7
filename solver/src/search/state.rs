//! What a search knows of each role, and how it takes a step back.

use world_model::EntityId;

use super::pool::Pool;
use super::{Note, Search};
use crate::merit::Merit;

/// A role as the search sees it.
pub(super) struct Part<'a> {
    pub min: usize,
    pub max: usize,
    pub pool: Pool<'a>,
    pub domain: Domain,
    /// Whether the role's own list holds all who suit it. Until then there is only the pool.
    pub sifted: bool,
    /// How many of its members must come from its pool, and how many entities are of its kind.
    pub recruits: usize,
    pub kindred: f64,
    /// The most that one member could earn in score, once that is worked out, and whether each was looked at.
    pub top: Option<f64>,
    pub measured: bool,
    /// How many are shut out for good because no cast has them.
    pub refuted: usize,
    /// How often the role was where a branch failed.
    pub failures: u64,
    /// How many of its pool were examined, and how many suited. Both start with one whose chance is `guessed`.
    pub tested: f64,
    pub passed: f64,
    pub guessed: f64,
    /// How many entities each of its sources is expected to give.
    pub yields: smallvec::SmallVec<[usize; 4]>,
    /// The condition whose index last gave it candidates.
    pub drew_on: Option<usize>,
}

/// Who may still join a role.
#[derive(Clone, Copy)]
pub(super) struct Domain {
    pub list: usize,
    pub from: usize,
    /// Whether each candidate is known to go with the present members.
    pub exact: bool,
    pub closed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub entity: EntityId,
    pub merit: Merit,
}

#[derive(Default)]
pub(super) struct List {
    pub entries: Vec<Entry>,
    /// Everyone before this place is shut out for good.
    pub first: usize,
    /// Whether it is in the order of trying, and whether that order is by merit.
    pub arranged: bool,
    pub ranked: bool,
    /// No entry has more merit.
    pub top: Merit,
}

pub(super) enum Undo {
    Domain(usize, Domain),
    Seat(usize, Merit),
    Shut(usize, EntityId),
}

/// A point to return to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    trail: usize,
    lists: usize,
}

impl Search<'_> {
    /// How many more members the role must have.
    #[inline]
    pub(super) fn need(&self, role: usize) -> usize {
        self.parts[role].min.saturating_sub(self.reader.members[role].len())
    }

    /// How many more it may have.
    #[inline]
    pub(super) fn room(&self, role: usize) -> usize {
        let part = &self.parts[role];
        if part.domain.closed { 0 } else { part.max.saturating_sub(self.reader.members[role].len()) }
    }

    #[inline]
    pub(super) fn is_open_to(&self, role: usize, entity: EntityId) -> bool {
        !self.marks.is_seated(entity) && !self.marks.has(role, entity, Note::Shut)
    }

    /// A list that holds all the role's candidates, if there is one yet.
    #[inline]
    pub(super) fn listed(&self, role: usize) -> Option<&[Entry]> {
        let Part { domain, sifted, .. } = &self.parts[role];
        let list = &self.lists[domain.list];
        (*sifted || domain.list != role).then(|| &list.entries[domain.from.max(list.first)..])
    }

    /// The listed candidates who are neither seated nor shut out.
    pub(super) fn open_entries(&self, role: usize) -> impl Iterator<Item = &Entry> {
        self.listed(role).unwrap_or_default().iter().filter(move |entry| self.is_open_to(role, entry.entity))
    }

    /// At least as many as the role has candidates.
    #[inline]
    pub(super) fn breadth(&self, role: usize) -> usize {
        self.listed(role).map_or_else(|| self.parts[role].pool.most, <[Entry]>::len)
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { trail: self.trail.len(), lists: self.lists.len() }
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        while self.trail.len() > mark.trail {
            match self.trail.pop() {
                Some(Undo::Domain(role, domain)) => self.parts[role].domain = domain,
                Some(Undo::Seat(role, merit)) => {
                    if let Some(entity) = self.reader.members[role].pop() {
                        self.marks.seat(entity, false);
                    }
                    self.merit = merit;
                }
                Some(Undo::Shut(role, entity)) => _ = self.marks.set(role, entity, Note::Shut, false),
                None => {}
            }
        }
        while self.lists.len() > mark.lists {
            self.spare.extend(self.lists.pop());
        }
    }

    /// The role's domain, to be changed until the search steps back.
    pub(super) fn domain_mut(&mut self, role: usize) -> &mut Domain {
        self.trail.push(Undo::Domain(role, self.parts[role].domain));
        &mut self.parts[role].domain
    }

    pub(super) fn seat(&mut self, role: usize, entry: Entry) {
        self.trail.push(Undo::Seat(role, self.merit));
        self.reader.members[role].push(entry.entity);
        self.marks.seat(entry.entity, true);
        self.merit += entry.merit;
    }

    pub(super) fn blank_list(&mut self) -> List {
        let mut entries = self.spare.pop().map_or_else(|| Vec::with_capacity(16), |list| list.entries);
        entries.clear();
        List { entries, ..List::default() }
    }

    /// Makes a list, all of whose entries go with the present members, the role's domain.
    pub(super) fn install(&mut self, role: usize, list: List) {
        *self.domain_mut(role) = Domain { list: self.lists.len(), from: 0, exact: true, closed: false };
        self.lists.push(list);
    }
}
