//! What can only be told of groups as wholes, and of the cast as a whole.

use smallvec::SmallVec;
use world_model::EntityId;

use super::{Aim, Search};
use crate::Access;
use crate::merit::Merit;
use crate::plan::Clause;
use crate::term::{Range, UNBOUND};

pub(super) enum Ruling {
    Valid,
    /// No larger cast is valid either, unless one of these roles grows.
    Invalid(SmallVec<[usize; 4]>),
}

impl Search<'_> {
    /// Whether the present members, with nobody more, are a cast. Each is known to go with the others.
    pub(super) fn judge(&mut self) -> Ruling {
        match self.judge_wholes() {
            Ruling::Valid => self.judge_rules(),
            invalid => invalid,
        }
    }

    pub(super) fn judge_wholes(&mut self) -> Ruling {
        let plan = self.plan;
        for clause in plan.whole.iter().map(|&clause| &plan.clauses[clause]) {
            let holds = |search: &mut Self| Range::point(f64::from(search.reader.holds(&clause.test)));
            if self.active[clause.condition] && self.for_every_member(clause, 0, &holds).is_false() {
                return Ruling::Invalid(clause.lists.iter().copied().collect());
            }
        }
        Ruling::Valid
    }

    pub(super) fn judge_rules(&self) -> Ruling {
        let rules = self.problem.rules;
        if let Some(index) = (0..rules.cooldowns().len()).find(|&index| self.is_cooling(index)) {
            return Ruling::Invalid(rules.cooldowns()[index].roles.iter().copied().collect());
        }
        if rules.may_refuse() && rules.refuses(&self.unscored()) {
            return Ruling::Invalid((0..self.parts.len()).collect());
        }
        Ruling::Valid
    }

    /// False if a clause about whole groups fails however the cast is completed.
    #[inline]
    pub(super) fn wholes_may_hold(&mut self) -> bool {
        self.plan.whole.iter().all(|&clause| {
            let clause = &self.plan.clauses[clause];
            let fails = self.prospect(clause).is_false();
            if fails {
                clause.lists.iter().for_each(|&role| self.parts[role].failures += 1);
            }
            !fails
        })
    }

    /// Whether a clause about whole groups must hold, or must fail, for the members so far.
    pub(super) fn prospect(&mut self, clause: &Clause) -> Range {
        if !self.active[clause.condition] {
            return Range::point(1.0);
        }
        let varies = clause.binds.iter().any(|bind| self.problem.pattern.roles()[bind.role].group);
        self.for_every_member(clause, 0, &|search: &mut Self| search.foresee(&clause.test, varies))
    }

    /// The least that `test` gives over the members that the clause's variables stand for.
    fn for_every_member(&mut self, clause: &Clause, at: usize, test: &dyn Fn(&mut Self) -> Range) -> Range {
        let Some(bind) = clause.binds.get(at) else { return test(self) };
        let members = self.reader.members[bind.role].len();
        if members == 0 && self.need(bind.role) > 0 {
            self.reader.vars[bind.var] = UNBOUND;
            return self.for_every_member(clause, at + 1, test);
        }
        let own = bind.var == bind.role && self.problem.excuses_kept(clause.condition);
        let mut least = Range::point(1.0);
        for index in if own && self.problem.pattern.roles()[bind.role].group {
            self.problem.seats[bind.role].kept.len()
        } else {
            0
        }..members
        {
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
        !cooldown.each && {
            let members = cooldown.roles.iter().flat_map(|&role| &self.reader.members[role]);
            let mut members: SmallVec<[EntityId; 4]> = members.copied().collect();
            members.sort_unstable();
            self.problem.rules.cooling(index, &members)
        }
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
        let merit = Merit { score: self.cast().score, ..self.merit };
        let better = self.best.is_none_or(|best| merit.rank(&best).is_gt());
        if better {
            self.best = Some(merit);
        }
        better
    }

    /// Whether the cast would stand without someone who is there only on condition of being needed.
    fn has_needless_member(&mut self) -> bool {
        let (problem, required) = (self.problem, !self.aim.takes_every_size() && self.aim != Aim::Any);
        if !required && !problem.rules.may_take() {
            return false;
        }
        (0..self.parts.len()).any(|role| {
            let (members, min) = (self.reader.members[role].len(), self.parts[role].min);
            let given = problem.seats[role].kept.len() + problem.seats[role].pins.len();
            let is_taken = |entity: EntityId| problem.rules.access(role, entity) == Access::Taken;
            if members <= min
                || !required && self.reader.members[role].iter().filter(|&&entity| is_taken(entity)).count() <= min
            {
                return false;
            }
            (given..members).any(|index| {
                let member = self.reader.members[role].remove(index);
                let needless = (required || is_taken(member)) && matches!(self.judge(), Ruling::Valid);
                self.reader.members[role].insert(index, member);
                needless
            })
        })
    }
}
