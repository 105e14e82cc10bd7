//! Drops a candidate who lacks the links that the pattern needs, without seating it.

use world_model::EntityId;

use super::CastSearch;

use crate::candidates::Note;
use crate::pattern::plan::RequiredLink;

/// How many links away it is checked that somebody suits.
const HORIZON: usize = 4;

impl CastSearch<'_> {
    /// The cheap part of what a role asks of someone in its pool, which includes being linked to enough who suit
    /// the roles that it is tied to. That settles most candidates for far less than seating them would.
    #[inline]
    pub(super) fn suits(&mut self, role: usize, entity: EntityId) -> bool {
        self.suits_beyond(role, entity, role, HORIZON)
    }

    /// `from` is the role whose candidate leads here.
    #[inline]
    fn suits_beyond(&mut self, role: usize, entity: EntityId, from: usize, horizon: usize) -> bool {
        self.budget.spend(1);
        if self.scratch.has(role, entity, Note::Unsuited) {
            return false;
        }
        self.scratch.has(role, entity, Note::Suits) || self.examine(role, entity, from, horizon)
    }

    fn examine(&mut self, role: usize, entity: EntityId, from: usize, horizon: usize) -> bool {
        let plan = &self.plan.roles[role];
        let mut ties = plan.ties.iter().filter(|tie| horizon > 0 && (tie.other != from || from == role));
        let suits = self.reader.passes(&plan.cheap, entity)
            && !self.problem.bars(role, entity)
            && ties.all(|tie| self.has_linked_partners(role, entity, tie, horizon));
        self.scratch.set(role, entity, if suits { Note::Suits } else { Note::Unsuited }, true);
        let state = &mut self.roles[role];
        state.tested += 1.0;
        state.passed += f64::from(suits);
        suits
    }

    #[inline]
    fn has_linked_partners(&mut self, role: usize, entity: EntityId, tie: &RequiredLink, horizon: usize) -> bool {
        let mut wanted = self.partners_wanted(role, tie);
        if wanted == 0 {
            return true;
        }
        let ends = self.problem.world.neighbours(tie.link, tie.backwards).of(entity);
        self.budget.spend(ends.len() as u64 / 4);
        self.roles[tie.other].pool.expect(ends.len(), self.budget);
        let horizon = if tie.other == role { 0 } else { horizon - 1 };
        ends.len() >= wanted
            && ends.iter().any(|&other| {
                let is_partner = other != entity
                    && self.roles[tie.other].pool.contains(other)
                    && (horizon == 0 || self.suits_beyond(tie.other, other, role, horizon));
                wanted -= usize::from(is_partner);
                wanted == 0
            })
    }

    /// How many who suit the other role a member must be linked to.
    #[inline]
    pub(super) fn partners_wanted(&self, role: usize, tie: &RequiredLink) -> usize {
        if self.reader.active[tie.condition] {
            self.roles[tie.other].min_from_pool.saturating_sub(usize::from(tie.other == role))
        } else {
            0
        }
    }

    #[inline]
    pub(super) fn passes_costly(&mut self, role: usize, entity: EntityId) -> bool {
        self.reader.passes_costly(role, entity, &mut self.scratch, role)
    }
}
