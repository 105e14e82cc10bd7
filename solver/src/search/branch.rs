//! The tree of choices. Required seats are filled first; from then on every node is a cast, and each step adds one
//! optional member or closes a group. A member tried for a group is shut out of it for the branches that follow, so a
//! set is met in one order only.

use super::state::{Candidate, TrailEntry, TrailMark};
use super::whole_cast::Validity;
use super::{CastSearch, NextStep, SearchAim};
use crate::candidates::{Note, PoolCursor};
use crate::problem::CastRank;

/// The choice of one more member for a role.
pub(super) struct ChoicePoint {
    pub role: usize,
    /// The state before the choice, and that from which each of its branches starts.
    start: TrailMark,
    fork: TrailMark,
    /// Walks the pool, if the role has no list.
    cursor: Option<PoolCursor>,
    trying: Option<Candidate>,
    /// The branch that takes nobody more is yet to come.
    may_close: bool,
    /// The highest rank that the cast can have without this role's further members, once that matters.
    others: Option<CastRank>,
}

/// What came of looking for the next candidate.
pub(super) enum NextCandidate {
    Candidate(Candidate),
    Rejected,
    End,
}

impl CastSearch<'_> {
    /// Opens the next choice, if there is one. Returns whether the present members are a cast to yield.
    pub(super) fn visit(&mut self, fresh: bool) -> bool {
        if let Some(role) = self.unmet_focus() {
            self.open(role, false);
            return false;
        }
        if self.aim == SearchAim::Count && self.count_in_bulk(fresh) {
            return false;
        }
        // While the first choice is being worked off steadily, its failures are progress rather than trouble.
        let (roles, weighs) = (0..self.roles.len(), self.progress.stuck || !self.frames.is_empty());
        if roles.clone().any(|role| self.need(role) > 0) {
            if self.progress.stuck && !(self.can_match() && self.can_colour()) {
                self.progress.dead_end();
            } else if let Some(role) = self.next_role(roles, true, weighs) {
                self.open(role, false);
            }
            return false;
        }
        let (wanted, to_grow) = match self.check_cast() {
            Validity::Valid => {
                let wanted = fresh && self.is_wanted();
                (wanted, self.aim.takes_every_size().then(|| self.next_role(roles, false, weighs)).flatten())
            }
            Validity::Invalid(culprits) => {
                self.progress.dead_end();
                (false, self.next_role(culprits.into_iter(), false, weighs))
            }
        };
        if let Some(role) = to_grow {
            self.open(role, true);
        }
        wanted
    }

    /// The role that must have a member from some set, and has none yet. That member is chosen first.
    fn unmet_focus(&self) -> Option<usize> {
        let (role, among) = self.problem.focus.filter(|_| self.frames.is_empty())?;
        // A single role has the set in its pool instead, unless its member is given.
        let concerned = self.problem.pattern.roles()[role].group || self.room(role) == 0;
        (concerned && !self.reader.members[role].iter().any(|&member| among.contains(member))).then_some(role)
    }

    fn open(&mut self, role: usize, may_close: bool) {
        let (start, mut others) = (self.mark(), None);
        if !self.is_promising(role, &mut others) {
            return self.progress.dead_end();
        }
        let focused = self.unmet_focus().is_some();
        if !focused {
            self.ready(role);
        }
        self.note_order(role);
        let cursor = self.start_walk(role, focused);
        self.frames.push(ChoicePoint { role, start, fork: self.mark(), cursor, trying: None, may_close, others });
    }

    pub(super) fn start_walk(&mut self, role: usize, focused: bool) -> Option<PoolCursor> {
        // The walk moves the domain's start, which must come back afterwards.
        self.domain_mut(role);

        (focused || self.listed(role).is_none())
            .then(|| PoolCursor::new(&self.roles[role].pool, focused, self.aim.shuffles().then_some(&mut self.rng)))
    }

    pub(super) fn resume(&mut self) {
        let Some(frame) = self.frames.last_mut() else {
            self.next = NextStep::Done;
            return;
        };
        let (role, fork, mut others, tried) = (frame.role, frame.fork, frame.others, frame.trying.take());
        self.undo(fork);
        if let Some(candidate) = tried {
            self.rule_out(role, candidate);
        }
        if self.consider_restart() {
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
            NextCandidate::End if self.frames[depth].may_close => {
                self.roles[role].domain.closed = true;
                self.next = NextStep::Visit { fresh: false };
            }
            NextCandidate::End => self.leave(),
            NextCandidate::Rejected if depth == 0 => {}
            NextCandidate::Rejected => self.progress.dead_end(),
            NextCandidate::Candidate(candidate) => self.try_candidate(candidate),
        }
    }

    fn try_candidate(&mut self, candidate: Candidate) {
        let fork = self.mark();
        let Some(frame) = self.frames.last_mut() else { return };
        (frame.trying, frame.fork) = (Some(candidate), fork);
        let role = frame.role;
        self.seat(role, candidate);
        if self.cooldowns_allow(Some(role)) && self.look_ahead(role, candidate.entity) && self.groups_may_hold() {
            self.next = NextStep::Visit { fresh: true };
        } else {
            self.roles[role].failures += 1;
            self.progress.dead_end();
        }
    }

    /// Looks at a few candidates, until one will do.
    pub(super) fn draw(&mut self, role: usize, mut cursor: Option<&mut PoolCursor>) -> NextCandidate {
        for _ in 0..16 {
            let state = &self.roles[role];
            let exact = state.domain.exact;
            if let Some(cursor) = &mut cursor {
                let rng = self.aim.shuffles().then_some(&mut self.rng);
                let Some(entity) = cursor.next(&state.pool, rng, self.budget) else { return NextCandidate::End };
                if self.is_open_to(role, entity)
                    && self.suits(role, entity)
                    && (exact || self.admits(role, entity))
                    && self.passes_costly(role, entity)
                {
                    return NextCandidate::Candidate(self.candidate(role, entity));
                }
                continue;
            }
            let entries = self.listed(role).unwrap_or_default();
            let Some(&candidate) = entries.first().filter(|_| entries.len() >= self.need(role)) else {
                return NextCandidate::End;
            };
            self.roles[role].domain.from = self.lists[state.domain.list].entries.len() - entries.len() + 1;
            if self.is_open_to(role, candidate.entity)
                && (exact || self.admits(role, candidate.entity))
                && self.passes_costly(role, candidate.entity)
            {
                return NextCandidate::Candidate(candidate);
            }
        }
        NextCandidate::Rejected
    }

    /// Every cast that gives the entity this role, beside the members so far, has been seen.
    fn rule_out(&mut self, role: usize, candidate: Candidate) {
        let depth = self.frames.len() - 1;
        let symmetric_roles = self.symmetric_roles(role);
        for &symmetric in symmetric_roles.iter().chain([&role]) {
            let concerned =
                if symmetric == role { depth == 0 || self.roles[role].max > 1 } else { self.need(symmetric) > 0 };
            if concerned && self.scratch.set(symmetric, candidate.entity, Note::Shut, true) {
                match depth {
                    0 => self.roles[symmetric].ruled_out += 1,
                    _ => self.trail.push(TrailEntry::Shut(symmetric, candidate.entity)),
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
            self.roles[frame.role].failures += 1;
            self.progress.dead_end();
            self.undo(frame.start);
        }
    }

    /// Whether the first choice would now be of another role.
    pub(super) fn would_start_otherwise(&mut self) -> bool {
        let (first, focused) =
            (self.frames[0].role, self.frames[0].cursor.as_ref().is_some_and(PoolCursor::is_focused));
        !focused && self.next_role(0..self.roles.len(), true, false).is_some_and(|role| role != first)
    }

    /// Abandons every choice. What the first has ruled out stays out.
    pub(super) fn restart(&mut self) {
        if let Some(first) = self.frames.first() {
            self.undo(first.start);
        }
        self.frames.clear();
        self.next = NextStep::Visit { fresh: true };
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
        self.roles[role].domain.from -= usize::from(walks_list);
        self.next = NextStep::Resume;
    }
}
