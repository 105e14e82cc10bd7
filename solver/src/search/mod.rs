//! The general engine: a complete backtracking search that seats one member at a time.
//!
//! It starts lazily, with no look at the world as a whole, and takes up costlier means (`review.rs`) only in
//! proportion to the work that it has already spent. It keeps its own stack, so it can pause after each cast.

mod bound;
mod branch;
mod candidates;
mod colouring;
mod counting;
mod cursor;
mod estimates;
mod fetch;
mod filter;
mod foresee;
mod grow;
mod judge;
mod marks;
mod matching;
mod pool;
mod probe;
mod review;
mod setup;
mod state;
mod suiting;
mod tally;

use branch::Frame;
use marks::{Marks, Note};
use state::{List, Part, Undo};
use world_model::{EntityId, Rng};

use crate::budget::Budget;
use crate::merit::Merit;
use crate::plan::Plan;
use crate::term::Reader;
use crate::{Cast, Problem, verify};

/// Which casts a search yields, and in what order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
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
    /// The same, with candidates of more merit first.
    Likely,
    /// Casts that have no member to spare, of ever more merit.
    Favourite,
}

impl Aim {
    pub fn optimises(self) -> bool {
        matches!(self, Self::Best | Self::Favourite)
    }

    fn ranks(self) -> bool {
        matches!(self, Self::Best | Self::Likely | Self::Favourite)
    }

    fn takes_every_size(self) -> bool {
        matches!(self, Self::All | Self::Count | Self::Best)
    }

    fn shuffles(self) -> bool {
        !matches!(self, Self::All | Self::Count)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    /// Look at the present members. They are `fresh` unless only a group's closing has changed.
    Visit {
        fresh: bool,
    },
    /// Go on with the latest choice.
    Resume,
    Done,
}

pub(crate) struct Search<'a> {
    problem: &'a Problem<'a>,
    plan: &'a Plan,
    aim: Aim,
    budget: &'a Budget,
    /// Holds the members so far.
    reader: Reader<'a>,
    rng: Rng,
    /// For each condition, whether it is in force.
    active: Vec<bool>,
    parts: Vec<Part<'a>>,
    /// One for each role, and then a stack of narrower ones.
    lists: Vec<List>,
    spare: Vec<List>,
    scratch: Vec<EntityId>,
    marks: Marks,
    /// Of the members so far, without the score that they share.
    merit: Merit,
    best: Option<Merit>,
    trail: Vec<Undo>,
    frames: Vec<Frame>,
    next: Next,
    progress: review::Progress,
    foresight: foresee::Foresight,
    /// Casts that were counted without being yielded.
    counted: u64,
}

impl Search<'_> {
    /// Moves to the next cast. False if there is none, or if the budget is spent.
    pub fn advance(&mut self) -> bool {
        self.advance_until(u64::MAX)
    }

    /// The same, but it also stops, ready to go on, once so much of the budget is spent.
    pub fn advance_until(&mut self, pause: u64) -> bool {
        while !self.budget.is_spent() && self.budget.spent() < pause {
            self.budget.spend(1);
            match std::mem::replace(&mut self.next, Next::Resume) {
                // Once the budget is spent, tests are cut short and nothing that they say counts.
                Next::Visit { fresh } if self.visit(fresh) && !self.budget.is_spent() => {
                    self.progress.yielded();
                    return true;
                }
                Next::Visit { .. } => {}
                Next::Resume => self.resume(),
                Next::Done => {
                    self.next = Next::Done;
                    break;
                }
            }
        }
        false
    }

    /// Whether every cast has been seen.
    pub fn is_exhausted(&self) -> bool {
        self.next == Next::Done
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
                self.next = Next::Done;
            }
            self.marks.set(role, entity, Note::Shut, true);
            let list = &mut self.lists[role];
            while list.arranged
                && list.entries.get(list.first).is_some_and(|entry| self.marks.has(role, entry.entity, Note::Shut))
            {
                list.first += 1;
            }
        }
    }
}
