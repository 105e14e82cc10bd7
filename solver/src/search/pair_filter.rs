//! Tests candidates against the members so far.

use smallvec::SmallVec;
use world_model::EntityId;

use super::state::Candidate;
use super::{CastSearch, SearchAim};

use crate::pattern::plan::PlanClause;
use crate::pattern::term::Var;
use crate::problem::CastRank;

/// One run of a clause over a list of candidates.
struct ClauseRun<'s> {
    clause: &'s PlanClause,
    role: usize,
    /// The latest member. If there is one, the candidates are known to go with all the others.
    latest: Option<(usize, EntityId)>,
    /// The variables that stand for the candidate.
    vars: SmallVec<[Var; 4]>,
    entries: &'s mut Vec<Candidate>,
}

impl CastSearch<'_> {
    #[inline]
    pub(super) fn candidate(&mut self, role: usize, entity: EntityId) -> Candidate {
        let mut rank = CastRank::default();
        if self.aim.ranks() {
            if self.aim != SearchAim::Best {
                rank = CastRank::of_member(self.problem, role, entity);
            }
            rank.score = self.reader.member_score(role, entity);
        }
        Candidate { entity, rank }
    }

    /// Whether a candidate goes with the members so far.
    pub(super) fn admits(&mut self, role: usize, entity: EntityId) -> bool {
        let mut list = self.blank_list();
        list.entries.push(Candidate { entity, rank: CastRank::default() });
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
        entries: &mut Vec<Candidate>,
    ) {
        let plan = self.plan;
        let unproved = plan.roles[role].shared.iter().filter(|&&clause| Some(clause) != proved);
        for clause in unproved.map(|&clause| &plan.clauses[clause]) {
            let ready = clause.binds.iter().all(|bind| bind.role == role || !self.reader.members[bind.role].is_empty());
            let touched = latest.is_none_or(|(seated, _)| clause.binds.iter().any(|bind| bind.role == seated));
            if ready && touched && self.reader.active[clause.condition] && !entries.is_empty() {
                self.run_clause(
                    &mut ClauseRun { clause, role, latest, vars: SmallVec::new(), entries },
                    0,
                    latest.is_none(),
                );
            }
        }
    }

    /// Gives the clause's variables from `at` on to members or to the candidate in every way that is new, and tests
    /// the candidates on each. `fresh` says that the way is new already.
    fn run_clause(&mut self, run: &mut ClauseRun, at: usize, fresh: bool) {
        let clause = run.clause;
        let Some(bind) = clause.binds.get(at) else {
            if fresh && (1..at).contains(&run.vars.len()) {
                let (reader, budget, vars) = (&mut self.reader, self.budget, &run.vars);
                run.entries.retain(|candidate| {
                    vars.iter().for_each(|&var| reader.vars[var] = candidate.entity);
                    !budget.is_spent() && reader.holds(&clause.test)
                });
            }
            return;
        };
        let last = at + 1 == clause.binds.len();
        if bind.role == run.role && !(clause.mirrored && at == 0) {
            run.vars.push(bind.var);
            self.run_clause(run, at + 1, fresh);
            run.vars.pop();
        }
        let members = self.reader.members[bind.role].len();
        // The latest member stands last in its role, and the last variable is its last chance to be used.
        let only_latest = !fresh && (last || clause.mirrored);
        let skipped = if last && run.vars.is_empty() {
            members
        } else if only_latest {
            members.saturating_sub(1)
        } else {
            0
        };
        for index in skipped..members {
            if run.entries.is_empty() || self.budget.is_spent() {
                return;
            }
            self.budget.spend(1);
            let member = self.reader.members[bind.role][index];
            self.reader.vars[bind.var] = member;
            self.run_clause(run, at + 1, fresh || run.latest == Some((bind.role, member)));
        }
    }
}
