//! Adds optional members to a cast, one at a time, until nobody more can join.

use super::branch::NextCandidate;
use super::whole_cast::Validity;
use super::{CastSearch, NextStep};

impl CastSearch<'_> {
    /// For a new search whose given members are a cast. Returns whether they still are, as they will be if it is
    /// `careful` to put each step to the rules, which takes quadratic time.
    pub fn grow(&mut self, careful: bool) -> bool {
        if self.next == NextStep::Resume {
            return false;
        }
        // Someone who was turned down may fit once others have joined, as when two sides must stay level.
        let mut unsettled = true;
        while unsettled && !self.budget.is_spent() {
            let (mut grew, mut refused) = (false, false);
            for role in 0..self.roles.len() {
                if self.room(role) > 0 {
                    self.grow_role(role, careful, &mut grew, &mut refused);
                }
            }
            unsettled = grew && refused;
        }
        careful || matches!(self.check_rules(), Validity::Valid)
    }

    fn grow_role(&mut self, role: usize, careful: bool, grew: &mut bool, refused: &mut bool) {
        let before = self.roles[role].domain;
        self.roles[role].domain.exact = false;
        self.ready(role);
        let mut cursor = self.start_walk(role, false);
        while self.room(role) > 0 && !self.budget.is_spent() {
            self.budget.spend(1);
            let candidate = match self.draw(role, cursor.as_mut()) {
                NextCandidate::Candidate(candidate) => candidate,
                NextCandidate::Rejected => continue,
                NextCandidate::End => break,
            };
            let mark = self.mark();
            self.seat(role, candidate);
            let validity = if careful { self.check_cast() } else { self.check_groups() };
            if matches!(validity, Validity::Valid) && !self.budget.is_spent() {
                self.roles[role].domain.exact = false;
                *grew = true;
            } else {
                self.undo(mark);
                *refused = true;
            }
        }
        self.roles[role].domain = before;
    }
}
