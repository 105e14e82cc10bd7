//! What can only be told of groups as wholes, and of the cast as a whole.

use smallvec::SmallVec;
use world_model::EntityId;

use super::{CastSearch, SearchAim};
use crate::Access;
use crate::pattern::plan::PlanClause;
use crate::pattern::term::{Interval, UNBOUND};
use crate::problem::CastRank;

pub(super) enum Validity {
    Valid,
    /// No larger cast is valid either, unless one of these roles grows.
    Invalid(SmallVec<[usize; 4]>),
}

impl CastSearch<'_> {
    /// Whether the present members, with nobody more, are a cast. Each is known to go with the others.
    pub(super) fn check_cast(&mut self) -> Validity {
        match self.check_groups() {
            Validity::Valid => self.check_rules(),
            invalid => invalid,
        }
    }

    pub(super) fn check_groups(&mut self) -> Validity {
        let plan = self.plan;
        for clause in plan.whole.iter().map(|&clause| &plan.clauses[clause]) {
            let holds = |search: &mut Self| Interval::point(f64::from(search.reader.holds(&clause.test)));
            if self.reader.active[clause.condition] && self.for_every_member(clause, 0, &holds).is_false() {
                return Validity::Invalid(clause.lists.iter().copied().collect());
            }
        }
        Validity::Valid
    }

    pub(super) fn check_rules(&self) -> Validity {
        let rules = self.problem.rules;
        if let Some(index) = (0..rules.cooldowns().len()).find(|&index| self.is_cooling(index)) {
            return Validity::Invalid(rules.cooldowns()[index].roles.iter().copied().collect());
        }
        if rules.may_refuse() && rules.refuses(&self.unscored()) {
            return Validity::Invalid((0..self.roles.len()).collect());
        }
        Validity::Valid
    }

    /// False if a clause about whole groups fails however the cast is completed.
    #[inline]
    pub(super) fn groups_may_hold(&mut self) -> bool {
        self.plan.whole.iter().all(|&clause| {
            let clause = &self.plan.clauses[clause];
            let fails = self.clause_interval(clause).is_false();
            if fails {
                clause.lists.iter().for_each(|&role| self.roles[role].failures += 1);
            }
            !fails
        })
    }

    /// Whether a clause about whole groups must hold, or must fail, for the members so far.
    pub(super) fn clause_interval(&mut self, clause: &PlanClause) -> Interval {
        if !self.reader.active[clause.condition] {
            return Interval::point(1.0);
        }
        let varies = clause.binds.iter().any(|bind| self.problem.pattern.roles()[bind.role].group);
        self.for_every_member(clause, 0, &|search: &mut Self| search.interval(&clause.test, varies))
    }

    /// The least that `test` gives over the members that the clause's variables stand for.
    fn for_every_member(&mut self, clause: &PlanClause, at: usize, test: &dyn Fn(&mut Self) -> Interval) -> Interval {
        let Some(bind) = clause.binds.get(at) else { return test(self) };
        let members = self.reader.members[bind.role].len();
        if members == 0 && self.need(bind.role) > 0 {
            self.reader.vars[bind.var] = UNBOUND;
            return self.for_every_member(clause, at + 1, test);
        }
        let own = bind.var == bind.role && self.problem.excuses_kept(clause.condition);
        let excused = own && self.problem.pattern.roles()[bind.role].group;
        let (first, mut least) =
            (if excused { self.problem.seats[bind.role].kept.len() } else { 0 }, Interval::point(1.0));
        for index in first..members {
            self.reader.vars[bind.var] = self.reader.members[bind.role][index];
            least = least.min(self.for_every_member(clause, at + 1, test));
            if least.is_false() || self.budget.is_spent() {
                break;
            }
        }
        least
    }

    fn is_cooling(&self, index: usize) -> bool {
        let cooldown = &self.problem.rules.cooldowns()[index];
        let members = cooldown.roles.iter().flat_map(|&role| &self.reader.members[role]);
        !cooldown.each && self.problem.is_cooling(index, members.copied())
    }

    /// False if the roles of a cooldown are full and cooling. Only those that count `role` are looked at.
    #[inline]
    pub(super) fn cooldowns_allow(&self, role: Option<usize>) -> bool {
        !self.problem.live
            || self.problem.rules.cooldowns().iter().enumerate().all(|(index, cooldown)| {
                let touched = role.is_none_or(|role| cooldown.roles.contains(&role));
                !(touched && cooldown.roles.iter().all(|&role| self.room(role) == 0) && self.is_cooling(index))
            })
    }

    /// Whether the present members, who are a cast, are one that the aim asks for.
    pub(super) fn is_wanted(&mut self) -> bool {
        if self.has_needless_member() {
            return false;
        }
        if !self.aim.optimises() {
            return true;
        }
        let rank = CastRank { score: self.cast().score, ..self.rank };
        let better = self.best.is_none_or(|best| rank.compare(&best).is_gt());
        if better {
            self.best = Some(rank);
        }
        better
    }

    /// Whether the cast would stand without someone who is there only on condition of being needed.
    fn has_needless_member(&mut self) -> bool {
        let (problem, required) = (self.problem, !self.aim.takes_every_size() && self.aim != SearchAim::Any);
        if !required && !problem.may_take() {
            return false;
        }
        (0..self.roles.len()).any(|role| {
            let (members, min) = (self.reader.members[role].len(), self.roles[role].min);
            let given = problem.seats[role].kept.len() + problem.seats[role].pins.len();
            let is_taken =
                |entity: EntityId| !problem.pattern.roles()[role].take && problem.access(role, entity) == Access::Taken;
            if members <= min
                || !required && self.reader.members[role].iter().filter(|&&entity| is_taken(entity)).count() <= min
            {
                return false;
            }
            (given..members).any(|index| {
                let member = self.reader.members[role].remove(index);
                let needless = (required || is_taken(member)) && matches!(self.check_cast(), Validity::Valid);
                self.reader.members[role].insert(index, member);
                needless
            })
        })
    }
}
