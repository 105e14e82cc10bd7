//! The tree of choices. Required seats are filled first; from then on every node is a cast, and each step adds one
//! optional member or closes a group. A member tried for a group is shut out of it for the branches that follow, so a
//! set is met in one order only.

use super::cursor::Cursor;
use super::judge::Ruling;
use super::state::{Entry, Mark, Undo};
use super::{Aim, Next, Note, Search};
use crate::merit::Merit;
use crate::stretch::Stretch;

/// The choice of one more member for a role.
pub(super) struct Frame {
    pub role: usize,
    /// The state before the choice, and that from which each of its branches starts.
    start: Mark,
    fork: Mark,
    /// Walks the pool, if the role has no list.
    cursor: Option<Cursor>,
    trying: Option<Entry>,
    /// The branch that takes nobody more is yet to come.
    may_close: bool,
    /// The most merit that the cast can have without this role's further members, once that matters.
    others: Option<Merit>,
}

/// What came of looking for the next candidate.
pub(super) enum Draw {
    Candidate(Entry),
    Rejected,
    End,
}

impl Search<'_> {
    /// Opens the next choice, if there is one. Returns whether the present members are a cast to yield.
    pub(super) fn visit(&mut self, fresh: bool) -> bool {
        if let Some((role, _)) = self.unmet_focus() {
            self.open(role, false);
            return false;
        }
        if self.aim == Aim::Count && self.count_in_bulk(fresh) {
            return false;
        }
        // While the first choice is being worked off steadily, its failures are progress rather than trouble.
        let (roles, weighs) = (0..self.parts.len(), self.progress.stuck || !self.frames.is_empty());
        if roles.clone().any(|role| self.need(role) > 0) {
            if self.progress.stuck && !(self.can_match() && self.can_colour()) {
                self.progress.dead_end();
            } else if let Some(role) = self.most_pressing(roles, true, weighs) {
                self.open(role, false);
            }
            return false;
        }
        let (wanted, to_grow) = match self.judge() {
            Ruling::Valid => {
                let wanted = fresh && self.is_wanted();
                (wanted, self.aim.takes_every_size().then(|| self.most_pressing(roles, false, weighs)).flatten())
            }
            Ruling::Invalid(culprits) => {
                self.progress.dead_end();
                (false, self.most_pressing(culprits.into_iter(), false, weighs))
            }
        };
        if let Some(role) = to_grow {
            self.open(role, true);
        }
        wanted
    }

    /// The role that must have a member from some stretch, and has none yet. That member is chosen first.
    fn unmet_focus(&self) -> Option<(usize, Stretch)> {
        let unmet =
            |(role, set): &(usize, Stretch)| !self.reader.members[*role].iter().any(|&member| set.contains(member));
        // A single role has the stretch in its pool instead, unless its member is given.
        let concerned = |role: usize| self.problem.pattern.roles()[role].group || self.room(role) == 0;
        self.problem.focus.filter(|focus| self.frames.is_empty() && concerned(focus.0) && unmet(focus))
    }

    fn open(&mut self, role: usize, may_close: bool) {
        let (start, mut others) = (self.mark(), None);
        if !self.is_promising(role, &mut others) {
            return self.progress.dead_end();
        }
        let within = self.unmet_focus().map(|(_, set)| set);
        if within.is_none() {
            self.ready(role);
        }
        self.note_order(role);
        let cursor = self.start_walk(role, within);
        self.frames.push(Frame { role, start, fork: self.mark(), cursor, trying: None, may_close, others });
    }

    pub(super) fn start_walk(&mut self, role: usize, within: Option<Stretch>) -> Option<Cursor> {
        // The walk moves the domain's start, which must come back afterwards.
        self.domain_mut(role);

        (within.is_some() || self.listed(role).is_none())
            .then(|| Cursor::new(&self.parts[role].pool, within, self.aim.shuffles().then_some(&mut self.rng)))
    }

    pub(super) fn resume(&mut self) {
        let Some(frame) = self.frames.last_mut() else {
            self.next = Next::Done;
            return;
        };
        let (role, fork, mut others, tried) = (frame.role, frame.fork, frame.others, frame.trying.take());
        self.undo(fork);
        if let Some(entry) = tried {
            self.rule_out(role, entry);
        }
        if self.review() {
            return;
        }
        let depth = self.frames.len() - 1;
        if self.room(role) == 0 || !self.is_promising(role, &mut others) {
            return self.leave();
        }
        self.frames[depth].others = others;
        let mut cursor = self.frames[depth].cursor.take();
        let draw = self.draw(role, cursor.as_mut());
        self.frames[depth].cursor = cursor;
        match draw {
            Draw::End if self.frames[depth].may_close => {
                self.parts[role].domain.closed = true;
                self.next = Next::Visit { fresh: false };
            }
            Draw::End => self.leave(),
            Draw::Rejected if depth == 0 => {}
            Draw::Rejected => self.progress.dead_end(),
            Draw::Candidate(entry) => self.try_candidate(entry),
        }
    }

    fn try_candidate(&mut self, entry: Entry) {
        let fork = self.mark();
        let Some(frame) = self.frames.last_mut() else { return };
        (frame.trying, frame.fork) = (Some(entry), fork);
        let role = frame.role;
        self.seat(role, entry);
        if self.cooldowns_allow(Some(role)) && self.look_ahead(role, entry.entity) && self.wholes_may_hold() {
            self.next = Next::Visit { fresh: true };
        } else {
            self.parts[role].failures += 1;
            self.progress.dead_end();
        }
    }

    /// Looks at a few candidates, until one will do.
    pub(super) fn draw(&mut self, role: usize, mut cursor: Option<&mut Cursor>) -> Draw {
        for _ in 0..16 {
            let part = &self.parts[role];
            let exact = part.domain.exact;
            if let Some(cursor) = &mut cursor {
                let rng = self.aim.shuffles().then_some(&mut self.rng);
                let Some(entity) = cursor.next(&part.pool, rng, self.budget) else { return Draw::End };
                if self.is_open_to(role, entity)
                    && self.suits(role, entity)
                    && (exact || self.admits(role, entity))
                    && self.vet(role, entity)
                {
                    return Draw::Candidate(self.entry(role, entity));
                }
                continue;
            }
            let entries = self.listed(role).unwrap_or_default();
            let Some(&entry) = entries.first().filter(|_| entries.len() >= self.need(role)) else { return Draw::End };
            self.parts[role].domain.from = self.lists[part.domain.list].entries.len() - entries.len() + 1;
            if self.is_open_to(role, entry.entity)
                && (exact || self.admits(role, entry.entity))
                && self.vet(role, entry.entity)
            {
                return Draw::Candidate(entry);
            }
        }
        Draw::Rejected
    }

    /// Every cast that gives the entity this role, beside the members so far, has been seen.
    fn rule_out(&mut self, role: usize, entry: Entry) {
        let depth = self.frames.len() - 1;
        let twins = self.twins(role);
        for &twin in twins.iter().chain([&role]) {
            let concerned = if twin == role { depth == 0 || self.parts[role].max > 1 } else { self.need(twin) > 0 };
            if concerned && self.marks.set(twin, entry.entity, Note::Shut, true) {
                match depth {
                    0 => self.parts[twin].refuted += 1,
                    _ => self.trail.push(Undo::Shut(twin, entry.entity)),
                }
            }
        }
        if depth == 0 {
            self.progress.advanced();
        }
        self.frames[depth].fork = self.mark();
    }

    fn leave(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.parts[frame.role].failures += 1;
            self.progress.dead_end();
            self.undo(frame.start);
        }
    }

    /// Whether the first choice would now be of another role.
    pub(super) fn would_start_otherwise(&mut self) -> bool {
        let (first, focused) = (self.frames[0].role, self.frames[0].cursor.as_ref().is_some_and(Cursor::is_focused));
        !focused && self.most_pressing(0..self.parts.len(), true, false).is_some_and(|role| role != first)
    }

    /// Abandons every choice. What the first has ruled out stays out.
    pub(super) fn restart(&mut self) {
        if let Some(first) = self.frames.first() {
            self.undo(first.start);
        }
        self.frames.clear();
        self.next = Next::Visit { fresh: true };
    }

    /// Abandons every choice but the first, whose present candidate will be drawn again.
    pub(super) fn rewind(&mut self) {
        self.frames.truncate(1);
        let Some(first) = self.frames.first_mut() else { return };
        let (role, fork, walks_list) = (first.role, first.fork, first.cursor.is_none());
        if first.trying.take().is_none() {
            return self.restart();
        }
        if let Some(cursor) = &mut first.cursor {
            cursor.repeat();
        }
        self.undo(fork);
        self.parts[role].domain.from -= usize::from(walks_list);
        self.next = Next::Resume;
    }
}
