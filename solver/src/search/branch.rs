//! The tree of choices. Required seats are filled first; from then on every node is a cast, and each step adds one
//! optional member or closes a group. A member tried for a group is shut out of it for the branches that follow, so a
//! set is met in one order only.

use world_model::EntitySet;

use super::judge::Ruling;
use super::pool::Cursor;
use super::state::{Entry, Mark, Undo};
use super::{Aim, Next, Search};

/// The choice of one more member for a role.
pub(super) struct Frame<'a> {
    role: usize,
    /// The state before the choice, and that from which each of its branches starts.
    start: Mark,
    fork: Mark,
    /// Walks the pool, if the role has no list.
    cursor: Option<Cursor<'a>>,
    trying: Option<Entry>,
    /// The branch that takes nobody more is yet to come.
    may_close: bool,
    /// The most that the members can share in score.
    shared: f64,
}

/// What came of looking for the next candidate.
pub(super) enum Draw {
    Candidate(Entry),
    Rejected,
    End,
}

impl<'a> Search<'a> {
    /// Opens the next choice, if there is one. Returns whether the present members are a cast to yield.
    pub(super) fn visit(&mut self, fresh: bool) -> bool {
        if let Some((role, _)) = self.unmet_focus() {
            self.open(role, false);
            return false;
        }
        if self.aim == Aim::Count && self.count_in_bulk(fresh) {
            return false;
        }
        let roles = 0..self.parts.len();
        if roles.clone().any(|role| self.need(role) > 0) {
            if self.progress.stuck && !(self.can_match() && self.can_colour()) {
                self.progress.dead_end();
            } else if let Some(role) = self.most_pressing(roles, true) {
                self.open(role, false);
            }
            return false;
        }
        let (wanted, to_grow) = match self.judge() {
            Ruling::Valid => {
                let wanted = fresh && self.is_wanted();
                (wanted, self.aim.takes_every_size().then(|| self.most_pressing(roles, false)).flatten())
            }
            Ruling::Invalid(culprits) => {
                self.progress.dead_end();
                (false, self.most_pressing(culprits.into_iter(), false))
            }
        };
        if let Some(role) = to_grow {
            self.open(role, true);
        }
        wanted
    }

    /// The role that must have a member from some set, and has none yet. That member is chosen first.
    fn unmet_focus(&self) -> Option<(usize, &'a EntitySet)> {
        let unmet =
            |(role, set): &(usize, &EntitySet)| !self.reader.members[*role].iter().any(|&member| set.contains(member));
        self.problem.focus.filter(|focus| self.frames.is_empty() && unmet(focus))
    }

    /// The role with the fewest candidates for each time that it has been trouble.
    fn most_pressing(&mut self, roles: impl Iterator<Item = usize>, required: bool) -> Option<usize> {
        // While the first choice is being worked off steadily, its failures are progress rather than trouble.
        let weighs = self.progress.stuck || !self.frames.is_empty();
        let mut best = None::<(f64, usize)>;
        for role in roles {
            if (if required { self.need(role) } else { self.room(role) }) == 0 {
                continue;
            }
            let (plan, expected) = (&self.plan.roles[role], self.expected(role));
            let failures = if weighs { self.parts[role].failures } else { 0 };
            // A role that no condition ties to another can wait: it only needs somebody to be left.
            let ties = plan.shared.len() + plan.whole.len() + usize::from(plan.shares_score && self.aim.ranks());
            let weight =
                if ties == 0 && failures == 0 { 1e-6 } else { (1.0 + failures as f64) * (1.0 + 0.25 * ties as f64) };
            let urgency = expected / weight;
            if best.is_none_or(|(least, _)| urgency < least) {
                best = Some((urgency, role));
            }
        }
        self.budget.spend(self.parts.len() as u64 / 4);
        best.map(|(_, role)| role)
    }

    fn open(&mut self, role: usize, may_close: bool) {
        let (start, shared) = (self.mark(), self.shared_bound());
        if !self.is_promising(shared) {
            return self.progress.dead_end();
        }
        let within = self.unmet_focus().map(|(_, set)| set);
        if within.is_none() {
            self.ready(role);
        }
        self.note_order(role);
        let cursor = self.start_walk(role, within);
        self.frames.push(Frame { role, start, fork: self.mark(), cursor, trying: None, may_close, shared });
    }

    pub(super) fn start_walk(&mut self, role: usize, within: Option<&'a EntitySet>) -> Option<Cursor<'a>> {
        // The walk moves the domain's start, which must come back afterwards.
        self.domain_mut(role);
        let numbered = self.problem.world.numbered();
        (within.is_some() || self.listed(role).is_none())
            .then(|| Cursor::new(numbered, within, self.aim.shuffles().then_some(&mut self.rng)))
    }

    pub(super) fn resume(&mut self) {
        let Some(frame) = self.frames.last_mut() else {
            self.next = Next::Done;
            return;
        };
        let (role, fork, shared, tried) = (frame.role, frame.fork, frame.shared, frame.trying.take());
        self.undo(fork);
        if let Some(entry) = tried {
            self.rule_out(role, entry);
        }
        if self.review() {
            return;
        }
        let depth = self.frames.len() - 1;
        if self.room(role) == 0 || !self.is_promising(shared) {
            return self.leave();
        }
        let mut cursor = self.frames[depth].cursor.take();
        let draw = self.draw(role, cursor.as_mut());
        self.frames[depth].cursor = cursor;
        match draw {
            Draw::End if self.frames[depth].may_close => {
                self.parts[role].domain.closed = true;
                self.next = Next::Visit { fresh: false };
            }
            Draw::End => self.leave(),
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
                let Some(entity) = cursor.next(&part.pool, &part.shut, &mut self.rng) else { return Draw::End };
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
            if concerned && self.parts[twin].shut.set(entry.entity, true) {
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
