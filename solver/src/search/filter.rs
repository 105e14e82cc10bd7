//! Tests candidates against the members so far.

use smallvec::SmallVec;
use world_model::EntityId;

use super::state::Entry;
use super::{Aim, Search};

use crate::merit::Merit;
use crate::plan::Clause;
use crate::term::Var;

/// One run of a clause over a list of candidates.
struct Sieve<'s> {
    clause: &'s Clause,
    role: usize,
    /// The latest member. If there is one, the candidates are known to go with all the others.
    latest: Option<(usize, EntityId)>,
    /// The variables that stand for the candidate.
    vars: SmallVec<[Var; 4]>,
    entries: &'s mut Vec<Entry>,
}

impl Search<'_> {
    #[inline]
    pub(super) fn entry(&mut self, role: usize, entity: EntityId) -> Entry {
        let mut merit = Merit::default();
        if self.aim.ranks() {
            if self.aim != Aim::Best {
                merit = Merit::of_member(self.problem, role, entity);
            }
            for (var, term) in &self.plan.roles[role].scores {
                self.reader.vars[*var] = entity;
                merit.score += self.reader.number(term);
            }
        }
        Entry { entity, merit }
    }

    /// Whether a candidate goes with the members so far.
    pub(super) fn admits(&mut self, role: usize, entity: EntityId) -> bool {
        let mut list = self.blank_list();
        list.entries.push(Entry { entity, merit: Merit::default() });
        self.filter(role, None, None, &mut list.entries);
        let admitted = !list.entries.is_empty();
        self.spare.push(list);
        admitted
    }

    /// Keeps the candidates who go with the members so far. They are known to pass the clause that is `proved`.
    pub(super) fn filter(
        &mut self,
        role: usize,
        latest: Option<(usize, EntityId)>,
        proved: Option<usize>,
        entries: &mut Vec<Entry>,
    ) {
        let plan = self.plan;
        for clause in plan.roles[role]
            .shared
            .iter()
            .filter(|&&clause| Some(clause) != proved)
            .map(|&clause| &plan.clauses[clause])
        {
            let ready = clause.binds.iter().all(|bind| bind.role == role || !self.reader.members[bind.role].is_empty());
            let touched = latest.is_none_or(|(seated, _)| clause.binds.iter().any(|bind| bind.role == seated));
            if ready && touched && self.active[clause.condition] && !entries.is_empty() {
                self.sieve(&mut Sieve { clause, role, latest, vars: SmallVec::new(), entries }, 0, latest.is_none());
            }
        }
    }

    /// Gives the clause's variables from `at` on to members or to the candidate in every way that is new, and tests
    /// the candidates on each. `fresh` says that the way is new already.
    fn sieve(&mut self, sieve: &mut Sieve, at: usize, fresh: bool) {
        let clause = sieve.clause;
        let Some(bind) = clause.binds.get(at) else {
            if fresh && (1..at).contains(&sieve.vars.len()) {
                let (reader, budget, vars) = (&mut self.reader, self.budget, &sieve.vars);
                sieve.entries.retain(|entry| {
                    vars.iter().for_each(|&var| reader.vars[var] = entry.entity);
                    !budget.is_spent() && reader.holds(&clause.test)
                });
            }
            return;
        };
        let last = at + 1 == clause.binds.len();
        if bind.role == sieve.role && !(clause.mirrored && at == 0) {
            sieve.vars.push(bind.var);
            self.sieve(sieve, at + 1, fresh);
            sieve.vars.pop();
        }
        let members = self.reader.members[bind.role].len();
        // The latest member stands last in its role, and the last variable is its last chance to be used.
        let only_latest = !fresh && (last || clause.mirrored);
        let skipped = if last && sieve.vars.is_empty() {
            members
        } else if only_latest {
            members.saturating_sub(1)
        } else {
            0
        };
        for index in skipped..members {
            if sieve.entries.is_empty() || self.budget.is_spent() {
                return;
            }
            self.budget.spend(1);
            let member = self.reader.members[bind.role][index];
            self.reader.vars[bind.var] = member;
            self.sieve(sieve, at + 1, fresh || sieve.latest == Some((bind.role, member)));
        }
    }
}
