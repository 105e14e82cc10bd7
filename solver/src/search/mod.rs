//! The general engine: a complete backtracking search that seats one member at a time.
//!
//! It starts lazily, with no look at the world as a whole, and takes up costlier means (`restarts.rs`) only in
//! proportion to the work that it has already spent. It keeps its own stack, so it can pause after each cast.

mod branch;
mod colouring;
mod counting;
mod link_filter;
mod lists;
mod score_bounds;

mod indexes;
mod intervals;

mod matching;
mod optional_members;
mod pair_filter;
mod role_order;
mod whole_cast;

mod aggregate_bounds;
mod probe;
mod restarts;
mod setup;
mod state;

use branch::ChoicePoint;

use state::{CandidateList, RoleState, TrailEntry};
use world_model::{EntityId, Rng};

use crate::budget::Budget;
use crate::candidates::{CandidateScratch, Note, TermReader};
use crate::pattern::plan::PatternPlan;
use crate::problem::{CastRank, verify};
use crate::{Cast, CastProblem};

/// Which casts a search yields, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SearchAim {
    /// One cast, in seeded order. Only the first is meaningful.
    Any,
    /// Every cast, groups in every size, in creation order.
    All,
    /// As `All`, but casts that can be counted in bulk are not yielded.
    Count,
    /// Casts of ever higher score.
    Best,
    /// Every cast that has no member to spare, in seeded order.
    Required,
    /// The same, with candidates of higher rank first.
    RankedFirst,
    /// Casts that have no member to spare, of ever higher rank.
    BestRanked,
}

impl SearchAim {
    pub fn optimises(self) -> bool {
        matches!(self, Self::Best | Self::BestRanked)
    }

    fn ranks(self) -> bool {
        matches!(self, Self::Best | Self::RankedFirst | Self::BestRanked)
    }

    fn takes_every_size(self) -> bool {
        matches!(self, Self::All | Self::Count | Self::Best)
    }

    fn shuffles(self) -> bool {
        !matches!(self, Self::All | Self::Count)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NextStep {
    /// Look at the present members. They are `fresh` unless only a group's closing has changed.
    Visit {
        fresh: bool,
    },
    /// Go on with the latest choice.
    Resume,
    Done,
}

pub(crate) struct CastSearch<'a> {
    problem: &'a CastProblem<'a>,
    plan: &'a PatternPlan,
    aim: SearchAim,
    budget: &'a Budget,
    /// Holds the members so far.
    reader: TermReader<'a>,
    rng: Rng,

    roles: Vec<RoleState<'a>>,
    /// One for each role, and then a stack of narrower ones.
    lists: Vec<CandidateList>,
    spare: Vec<CandidateList>,
    scratch: CandidateScratch,
    /// Of the members so far, without the score that they share.
    rank: CastRank,
    best: Option<CastRank>,
    trail: Vec<TrailEntry>,
    frames: Vec<ChoicePoint>,
    next: NextStep,
    progress: restarts::RestartState,
    intervals: intervals::IntervalCache,
    /// Casts that were counted without being yielded.
    counted: u64,
}

impl CastSearch<'_> {
    /// Moves to the next cast. False if there is none, or if the budget is spent.
    pub fn advance(&mut self) -> bool {
        self.advance_until(u64::MAX)
    }

    /// The same, but it also stops, ready to go on, once so much of the budget is spent.
    pub fn advance_until(&mut self, pause: u64) -> bool {
        while !self.budget.is_spent() && self.budget.spent() < pause {
            self.budget.spend(1);
            match std::mem::replace(&mut self.next, NextStep::Resume) {
                // Once the budget is spent, tests are cut short and nothing that they say counts.
                NextStep::Visit { fresh } if self.visit(fresh) && !self.budget.is_spent() => {
                    self.progress.yielded();
                    return true;
                }
                NextStep::Visit { .. } => {}
                NextStep::Resume => self.resume(),
                NextStep::Done => {
                    self.next = NextStep::Done;
                    break;
                }
            }
        }
        false
    }

    /// Whether every cast has been seen.
    pub fn is_exhausted(&self) -> bool {
        self.next == NextStep::Done
    }

    /// The cast that `advance` moved to.
    pub fn cast(&self) -> Cast {
        let mut cast = self.unscored();
        cast.score = verify::score(self.problem, &cast, self.budget);
        cast
    }

    fn unscored(&self) -> Cast {
        let cast = Cast::of(self.reader.members.clone());
        self.budget.spend((cast.members.len() + cast.entities().count()) as u64 / 2);
        cast
    }

    pub fn counted(&self) -> u64 {
        self.counted
    }

    /// Leaves the present cast, and never again gives these entities these roles.
    pub fn retire(&mut self, spent: &[(usize, EntityId)]) {
        self.rewind();
        for &(role, entity) in spent {
            if self.reader.members[role].contains(&entity) {
                // A pinned member, whom every cast would need.
                self.next = NextStep::Done;
            }
            self.scratch.set(role, entity, Note::Shut, true);
            let list = &mut self.lists[role];
            while list.arranged
                && list
                    .entries
                    .get(list.first)
                    .is_some_and(|candidate| self.scratch.has(role, candidate.entity, Note::Shut))
            {
                list.first += 1;
            }
        }
    }
}

impl Drop for CastSearch<'_> {
    fn drop(&mut self) {
        self.scratch.give_back();
    }
}
