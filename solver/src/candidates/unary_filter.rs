//! What a role asks of a candidate, and what it scores, whoever else is cast.

use world_model::EntityId;

use super::{CandidateScratch, Note, TermReader};

impl TermReader<'_> {
    /// Whether the clauses that are about no role hold.
    #[inline]
    pub fn constants_hold(&mut self) -> bool {
        self.passes(&self.plan.constant, EntityId::NOBODY)
    }

    /// Whether an entity passes clauses that are about it alone.
    #[inline]
    pub fn passes(&mut self, clauses: &[usize], entity: EntityId) -> bool {
        let plan = self.plan;
        clauses.iter().map(|&clause| &plan.clauses[clause]).all(|clause| {
            !self.active[clause.condition] || {
                clause.binds.iter().for_each(|bind| self.vars[bind.var] = entity);
                self.holds(&clause.test)
            }
        })
    }

    /// The costly clauses, which are put off until the entity is tried. The answer is noted in `row`.
    #[inline]
    pub fn passes_costly(&mut self, role: usize, entity: EntityId, scratch: &mut CandidateScratch, row: usize) -> bool {
        let costly = &self.plan.roles[role].costly;
        if costly.is_empty() || scratch.has(row, entity, Note::PassedCostly) {
            return true;
        }
        let passed = self.passes(costly, entity);
        scratch.set(row, entity, if passed { Note::PassedCostly } else { Note::Shut }, true);
        passed
    }

    /// What the entity earns alone in the role.
    #[inline]
    pub fn member_score(&mut self, role: usize, entity: EntityId) -> f64 {
        self.plan.roles[role].scores.iter().fold(0.0, |sum, (var, term)| {
            self.vars[*var] = entity;
            sum + self.number(term)
        })
    }
}
