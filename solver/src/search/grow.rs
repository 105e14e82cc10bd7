//! Adds optional members to a cast, one at a time, until nobody more can join.

use super::branch::Draw;
use super::judge::Ruling;
use super::{Next, Search};

impl Search<'_> {
    /// For a new search whose given members are a cast. Returns whether they still are, as they will be if it is
    /// `careful` to put each step to the rules, which takes quadratic time.
    pub fn grow(&mut self, careful: bool) -> bool {
        if self.next == Next::Resume {
            return false;
        }
        // Someone who was turned down may fit once others have joined, as when two sides must stay level.
        let mut unsettled = true;
        while unsettled && !self.budget.is_spent() {
            let (mut grew, mut refused) = (false, false);
            for role in 0..self.parts.len() {
                if self.room(role) > 0 {
                    self.grow_role(role, careful, &mut grew, &mut refused);
                }
            }
            unsettled = grew && refused;
        }
        careful || matches!(self.judge_rules(), Ruling::Valid)
    }

    fn grow_role(&mut self, role: usize, careful: bool, grew: &mut bool, refused: &mut bool) {
        let before = self.parts[role].domain;
        self.parts[role].domain.exact = false;
        self.ready(role);
        let mut cursor = self.start_walk(role, None);
        while self.room(role) > 0 && !self.budget.is_spent() {
            self.budget.spend(1);
            let entry = match self.draw(role, cursor.as_mut()) {
                Draw::Candidate(entry) => entry,
                Draw::Rejected => continue,
                Draw::End => break,
            };
            let mark = self.mark();
            self.seat(role, entry);
            let ruling = if careful { self.judge() } else { self.judge_wholes() };
            if matches!(ruling, Ruling::Valid) && !self.budget.is_spent() {
                self.parts[role].domain.exact = false;
                *grew = true;
            } else {
                self.undo(mark);
                *refused = true;
            }
        }
        self.parts[role].domain = before;
    }
}
