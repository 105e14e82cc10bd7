//! A pattern taken apart for the engines: its conditions as clauses, and for each role the tests, indexes and scores
//! that concern it.

mod clauses;
mod indexes;
mod scores;
mod slots;
mod symmetry;

use std::sync::Arc;

pub(crate) use indexes::{AttrRange, RequiredLink, RoleIndex};
pub(crate) use slots::{MOST_SLOTS, SlotLookup, SlotPlan, Slots, VarSlots};
use smallvec::SmallVec;
pub(crate) use symmetry::symmetric_roles;
use world_model::{AttrId, Formula, Name, Schema};

use crate::pattern::term::{Digester, Lowering, Term, TermVariables, Var};
use crate::{Condition, Role};

/// A variable that stands for each member of a role in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bind {
    pub var: Var,
    pub role: usize,
}

pub(crate) type Binds = SmallVec<[Bind; 2]>;

/// A part of a condition. It holds if its test does for every way of giving members to its variables.
#[derive(Debug)]
pub(crate) struct PlanClause {
    pub condition: usize,
    pub binds: Binds,
    /// The groups that it reads as wholes. With none, what fails for some members fails whoever joins them.
    pub lists: Vec<usize>,
    pub test: Term,
    /// It has two variables of one group, and their order does not matter.
    pub mirrored: bool,
}

/// Clauses are given by their places in `PatternPlan::clauses`.
#[derive(Debug, Default)]
pub(crate) struct RolePlan {
    /// The clauses about one member alone: those that `tags` and `bands` stand for, and the rest.
    pub pooled: Vec<usize>,
    pub cheap: Vec<usize>,
    pub costly: Vec<usize>,
    /// Those about a member and others, the cheap ones first, and the roles of those others.
    pub shared: Vec<usize>,
    pub neighbours: Vec<usize>,
    /// Those that read some group as a whole, and this role in any way.
    pub whole: Vec<usize>,
    pub sources: Vec<RoleIndex>,
    pub ties: Vec<RequiredLink>,
    /// Tags that conditions ask for, each with its condition.
    pub tags: Vec<(usize, Name)>,
    pub bands: Vec<AttrRange>,
    /// Texts that an attribute must be among, with their condition.
    pub texts: Vec<(usize, AttrId, Vec<Name>)>,
    /// What each member earns alone.
    pub scores: Vec<(Var, Term)>,
    pub shares_score: bool,
    pub is_scored: bool,
}

pub(crate) struct PatternPlan {
    pub schema: Arc<Schema>,
    pub variables: TermVariables,
    pub clauses: Vec<PlanClause>,
    pub roles: Vec<RolePlan>,
    /// The clauses about no role, and those about whole groups.
    pub constant: Vec<usize>,
    pub whole: Vec<usize>,
    /// The parts of the score that no one member earns alone.
    pub shared_scores: Vec<Term>,
}

impl PatternPlan {
    pub fn new(
        roles: &[Role],
        conditions: &[Condition],
        scores: &[(Option<usize>, Formula)],
        schema: &Arc<Schema>,
    ) -> Self {
        let mut variables = TermVariables { roles: (0..roles.len()).map(Some).collect(), ..TermVariables::default() };
        let mut lowering = Lowering {
            variables: &mut variables,
            roles: roles.len(),
            has_only_circles: schema.has_only_circles(),
            locals: Vec::new(),
        };
        let own = |owner: Option<usize>| {
            Binds::from_iter(owner.filter(|&role| roles[role].group).map(|role| Bind { var: role, role }))
        };
        let mut clauses = Vec::new();
        for (index, condition) in conditions.iter().enumerate() {
            clauses::split(&mut lowering, index, &condition.formula, own(condition.owner), &mut clauses);
        }
        let mut parts = Vec::new();
        for (owner, score) in scores {
            scores::split(&mut lowering, score, own(*owner), &mut parts);
        }
        clauses.sort_by_key(|clause| clause.test.is_costly());
        let mut digester = Digester::new(schema, variables.roles.len());
        clauses.iter_mut().for_each(|clause| clause.mirrored = symmetry::is_mirrored(clause, &mut digester));

        let plans = roles.iter().map(|_| RolePlan::default()).collect();
        let (constant, whole, shared_scores) = Default::default();
        let mut plan =
            Self { schema: schema.clone(), variables, clauses, roles: plans, constant, whole, shared_scores };
        (0..plan.clauses.len()).for_each(|clause| plan.file(clause));
        parts.into_iter().for_each(|(binds, term)| plan.file_score(&binds, term, |role| roles[role].group));
        plan.order_neighbours();
        // A world has hundreds of plans, and these are their bulkiest parts.
        plan.clauses.shrink_to_fit();
        for role in &mut plan.roles {
            role.sources.shrink_to_fit();
            role.bands.shrink_to_fit();
            role.ties.shrink_to_fit();
            role.scores.shrink_to_fit();
        }
        plan
    }

    fn file(&mut self, index: usize) {
        let clause = &self.clauses[index];
        let mut roles: Vec<_> = clause.binds.iter().map(|bind| bind.role).chain(clause.lists.iter().copied()).collect();
        roles.sort_unstable();
        roles.dedup();
        if !clause.lists.is_empty() {
            self.whole.push(index);
            return roles.into_iter().for_each(|role| self.roles[role].whole.push(index));
        }
        match roles[..] {
            [] => self.constant.push(index),
            [role] if !clause.skips_itself() => {
                let plan = &mut self.roles[role];
                let pooled = indexes::pool(plan, clause);
                let unpooled = if clause.test.is_costly() { &mut plan.costly } else { &mut plan.cheap };
                if pooled { &mut plan.pooled } else { unpooled }.push(index);
            }
            _ => {}
        }
        for (at, bind) in clause.binds.iter().enumerate() {
            let plan = &mut self.roles[bind.role];
            if clause.binds.len() > 1 && plan.shared.last() != Some(&index) {
                plan.shared.push(index);
            }
            plan.neighbours.extend(clause.binds.iter().filter(|other| other.var != bind.var).map(|other| other.role));
            if at == 0 || !clause.mirrored {
                indexes::add(plan, index, clause, *bind);
            }
        }
    }

    /// Puts first the roles that an index can narrow, since that is the cheapest way to see a branch fail.
    fn order_neighbours(&mut self) {
        for role in 0..self.roles.len() {
            let mut neighbours = std::mem::take(&mut self.roles[role].neighbours);
            neighbours.sort_unstable();
            neighbours.dedup();
            neighbours.sort_by_cached_key(|&other| {
                let sources =
                    self.roles[other].sources.iter().filter(|source| source.needs.iter().any(|bind| bind.role == role));
                sources.map(|source| source.via.usual_yield() + source.via.overhead()).min().unwrap_or(usize::MAX)
            });
            self.roles[role].neighbours = neighbours;
        }
    }

    /// For each role, whether indexes lead to it once `start` has a member.
    pub fn reached_from(&self, start: usize) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.roles.len()], vec![start]);
        reached[start] = true;
        while let Some(next) = waiting.pop() {
            for &role in &self.roles[next].neighbours {
                let usable = |source: &RoleIndex| source.needs.iter().all(|bind| reached[bind.role]);
                if !reached[role] && self.roles[role].sources.iter().any(usable) {
                    reached[role] = true;
                    waiting.push(role);
                }
            }
        }
        reached
    }
}

impl PlanClause {
    /// Whether it begins `if x != y`, and so asks nothing of a member alone.
    fn skips_itself(&self) -> bool {
        let bound = |var: &Var| self.binds.iter().any(|bind| bind.var == *var);
        matches!(&self.test, Term::Or(terms) if matches!(&terms[0], Term::Same(a, b) if bound(a) && bound(b)))
    }
}
