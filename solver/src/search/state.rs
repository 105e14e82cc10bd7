//! What a search knows of each role, and how it takes a step back.

use world_model::EntityId;

use super::CastSearch;
use crate::candidates::{CandidatePool, Note};
use crate::problem::CastRank;

/// A role as the search sees it.
pub(super) struct RoleState<'a> {
    pub min: usize,
    pub max: usize,
    pub pool: CandidatePool<'a>,
    pub domain: Domain,
    /// Whether the role's own list holds all who suit it. Until then there is only the pool.
    pub fully_listed: bool,
    /// How many of its members must come from its pool, and how many entities are of its kind.
    pub min_from_pool: usize,
    pub kind_count: f64,
    /// The most that one member could earn in score, once that is worked out, and whether each was looked at.
    pub top: Option<f64>,
    pub measured: bool,
    /// How many are shut out for good because no cast has them.
    pub ruled_out: usize,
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
pub(super) struct Candidate {
    pub entity: EntityId,
    pub rank: CastRank,
}

#[derive(Default)]
pub(super) struct CandidateList {
    pub entries: Vec<Candidate>,
    /// Everyone before this place is shut out for good.
    pub first: usize,
    /// Whether it is in the order of trying, and whether that order is by rank.
    pub arranged: bool,
    pub ranked: bool,
    /// No candidate ranks higher.
    pub top: CastRank,
}

pub(super) enum TrailEntry {
    Domain(usize, Domain),
    Seat(usize, CastRank),
    Shut(usize, EntityId),
}

/// A point to return to.
#[derive(Clone, Copy)]
pub(super) struct TrailMark {
    trail: usize,
    lists: usize,
}

impl CastSearch<'_> {
    /// How many more members the role must have.
    #[inline]
    pub(super) fn need(&self, role: usize) -> usize {
        self.roles[role].min.saturating_sub(self.reader.members[role].len())
    }

    /// How many more it may have.
    #[inline]
    pub(super) fn room(&self, role: usize) -> usize {
        let state = &self.roles[role];
        if state.domain.closed { 0 } else { state.max.saturating_sub(self.reader.members[role].len()) }
    }

    #[inline]
    pub(super) fn is_open_to(&self, role: usize, entity: EntityId) -> bool {
        !self.scratch.has(0, entity, Note::Seated) && !self.scratch.has(role, entity, Note::Shut)
    }

    /// A list that holds all the role's candidates, if there is one yet.
    #[inline]
    pub(super) fn listed(&self, role: usize) -> Option<&[Candidate]> {
        let RoleState { domain, fully_listed, .. } = &self.roles[role];
        let list = &self.lists[domain.list];
        (*fully_listed || domain.list != role).then(|| &list.entries[domain.from.max(list.first)..])
    }

    /// The listed candidates who are neither seated nor shut out.
    pub(super) fn open_candidates(&self, role: usize) -> impl Iterator<Item = &Candidate> {
        self.listed(role).unwrap_or_default().iter().filter(move |candidate| self.is_open_to(role, candidate.entity))
    }

    /// At least as many as the role has candidates.
    #[inline]
    pub(super) fn most_candidates(&self, role: usize) -> usize {
        self.listed(role).map_or_else(|| self.roles[role].pool.most, <[Candidate]>::len)
    }

    pub(super) fn mark(&self) -> TrailMark {
        TrailMark { trail: self.trail.len(), lists: self.lists.len() }
    }

    pub(super) fn undo(&mut self, mark: TrailMark) {
        while self.trail.len() > mark.trail {
            match self.trail.pop() {
                Some(TrailEntry::Domain(role, domain)) => self.roles[role].domain = domain,
                Some(TrailEntry::Seat(role, rank)) => {
                    if let Some(entity) = self.reader.members[role].pop() {
                        self.scratch.set(0, entity, Note::Seated, false);
                    }
                    self.rank = rank;
                }
                Some(TrailEntry::Shut(role, entity)) => _ = self.scratch.set(role, entity, Note::Shut, false),
                None => {}
            }
        }
        while self.lists.len() > mark.lists {
            self.spare.extend(self.lists.pop());
        }
    }

    /// The role's domain, to be changed until the search steps back.
    pub(super) fn domain_mut(&mut self, role: usize) -> &mut Domain {
        self.trail.push(TrailEntry::Domain(role, self.roles[role].domain));
        &mut self.roles[role].domain
    }

    pub(super) fn seat(&mut self, role: usize, candidate: Candidate) {
        self.trail.push(TrailEntry::Seat(role, self.rank));
        self.reader.members[role].push(candidate.entity);
        self.scratch.set(0, candidate.entity, Note::Seated, true);
        self.rank += candidate.rank;
    }

    pub(super) fn blank_list(&mut self) -> CandidateList {
        let mut entries = self.spare.pop().map_or_else(|| Vec::with_capacity(16), |list| list.entries);
        entries.clear();
        CandidateList { entries, ..CandidateList::default() }
    }

    /// Makes a list, all of whose entries go with the present members, the role's domain.
    pub(super) fn install(&mut self, role: usize, list: CandidateList) {
        *self.domain_mut(role) = Domain { list: self.lists.len(), from: 0, exact: true, closed: false };
        self.lists.push(list);
    }
}
