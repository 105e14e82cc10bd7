//! A bound on seats whose members must all go with each other: split the candidates into sets within which no two do.
//! Each set can give one member at most.

use smallvec::SmallVec;
use world_model::EntityId;

use super::CastSearch;
use super::lists::LONG;
use crate::pattern::plan::PlanClause;

impl CastSearch<'_> {
    /// False if a group, or a set of symmetric roles, has too few such sets for its seats.
    pub(super) fn can_colour(&mut self) -> bool {
        (0..self.roles.len()).all(|role| {
            let open_symmetric =
                || self.symmetric_roles(role).iter().copied().filter(|&symmetric| self.need(symmetric) > 0);
            let (other, seats) = match open_symmetric().next() {
                Some(symmetric) if symmetric > role && self.need(role) > 0 => (symmetric, 1 + open_symmetric().count()),
                _ => (role, self.need(role)),
            };
            let enough = seats < 3
                || self.listed(role).is_none()
                || self.most_candidates(role) > LONG
                || self.has_colours(role, other, seats);
            self.roles[role].failures += u64::from(!enough);
            enough
        })
    }

    /// Whether the candidates take `seats` colours, by the clauses between `role` and `other`.
    fn has_colours(&mut self, role: usize, other: usize, seats: usize) -> bool {
        let plan = self.plan;
        let between = |clause: &&PlanClause| match clause.binds[..] {
            [a, b] => {
                self.reader.active[clause.condition] && [(role, other), (other, role)].contains(&(a.role, b.role))
            }
            _ => false,
        };
        let clauses: SmallVec<[_; 4]> =
            plan.roles[role].shared.iter().map(|&clause| &plan.clauses[clause]).filter(between).collect();
        if clauses.is_empty() {
            return true;
        }
        let mut uncoloured: Vec<_> = self.open_candidates(role).map(|candidate| candidate.entity).collect();
        let mut colour = Vec::new();
        for _ in 1..seats {
            colour.clear();
            uncoloured.retain(|&entity| {
                let clashes =
                    !self.budget.is_spent() && colour.iter().all(|&member| !self.go_together(&clauses, entity, member));
                colour.extend(clashes.then_some(entity));
                !clashes
            });
            if uncoloured.is_empty() {
                return false;
            }
        }
        true
    }

    fn go_together(&mut self, clauses: &[&PlanClause], a: EntityId, b: EntityId) -> bool {
        clauses.iter().all(|clause| {
            [(a, b), (b, a)].into_iter().take(if clause.mirrored { 1 } else { 2 }).all(|(first, second)| {
                self.reader.vars[clause.binds[0].var] = first;
                self.reader.vars[clause.binds[1].var] = second;
                self.reader.holds(&clause.test)
            })
        })
    }
}
