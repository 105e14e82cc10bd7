//! The part of a spec that says who can play it: `roles`, `where` and `score`.
//!
//! Its conditions are lowered to `term`s, and split into the clauses of a `plan`.

mod among;
mod contradiction;
pub(crate) mod plan;
mod read;
mod role;
pub(crate) mod term;
mod warnings;

pub use read::{PatternKeys, RolePatternKeys, WholeCastKeys};

use std::sync::{Arc, OnceLock};

use plan::{PatternPlan, SlotPlan};
pub use role::{Condition, Role, Spawn};
use world_model::{Formula, Kind, Value};

use crate::{Cast, Members};

/// Compiled roles, conditions and scores. Cheap to clone.
///
/// In its formulas, slot `n` is role `n`, and the slots of the scope that it was read in follow those.
#[derive(Clone)]
pub struct Pattern(Arc<Compiled>);

struct Compiled {
    roles: Vec<Role>,
    conditions: Vec<Condition>,
    /// Each with the role whose members earn it.
    scores: Vec<(Option<usize>, Formula)>,
    plan: PatternPlan,
    slot_plan: OnceLock<Option<SlotPlan>>,
    symmetric_roles: OnceLock<Vec<Vec<usize>>>,
    contradiction: OnceLock<Option<Vec<usize>>>,
}

impl Pattern {
    /// In the order written.
    pub fn roles(&self) -> &[Role] {
        &self.0.roles
    }

    pub fn role(&self, name: &str) -> Option<usize> {
        self.roles().iter().position(|role| role.name.as_str() == name)
    }

    pub(crate) fn conditions(&self) -> &[Condition] {
        &self.0.conditions
    }

    /// Every condition and score, for working out what casting reads.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.conditions().iter().map(|condition| &condition.formula).chain(self.scores().iter().map(|(_, score)| score))
    }

    /// A required role from which indexes reach the others.
    pub(crate) fn anchor(&self) -> Option<usize> {
        let reach = |role: usize| self.plan().reached_from(role).iter().filter(|reached| **reached).count();
        let required = (0..self.roles().len()).filter(|&role| self.roles()[role].min > 0);
        required.min_by_key(|&role| {
            let Role { reserve, kinds, tags, .. } = &self.roles()[role];
            (std::cmp::Reverse(reach(role)), !(*reserve && kinds.contains(&Kind::Npc)), tags.is_empty())
        })
    }

    /// What each role's name stands for.
    pub fn values(&self, members: &[Members]) -> Vec<Value> {
        (0..members.len()).map(|role| self.value(members, role)).collect()
    }

    pub fn value(&self, members: &[Members], role: usize) -> Value {
        match &self.roles()[role] {
            Role { optional: true, .. } => Value::Entity(members[role].first().copied().unwrap_or_default()),
            own if own.inner.is_empty() => own.slot_value(&members[role]),
            own => own.slot_value(&self.members_of(members, role)),
        }
    }

    /// A role's members, with those of the roles that are among it.
    pub fn members_of(&self, members: &[Members], role: usize) -> Members {
        let (mut all, inner) = (members[role].clone(), &self.roles()[role].inner);
        for member in inner.iter().flat_map(|inner| &members[*inner]) {
            if !all.contains(member) {
                all.insert(all.iter().position(|other| other > member).unwrap_or(all.len()), *member);
            }
        }
        all
    }

    /// The frame in which its own formulas are evaluated.
    pub(crate) fn slot_values(&self, cast: &Cast) -> Vec<Value> {
        self.roles().iter().zip(&cast.members).map(|(role, members)| role.slot_value(members)).collect()
    }

    /// Whether missing members of some role can be made.
    pub fn spawns(&self) -> bool {
        self.roles().iter().any(|role| role.spawn.is_some())
    }

    pub(crate) fn scores(&self) -> &[(Option<usize>, Formula)] {
        &self.0.scores
    }

    pub(crate) fn plan(&self) -> &PatternPlan {
        &self.0.plan
    }

    pub(crate) fn slot_plan(&self) -> Option<&SlotPlan> {
        self.0.slot_plan.get_or_init(|| SlotPlan::new(self.plan(), self.roles())).as_ref()
    }

    /// Some conditions that no world satisfies together, given the roles' counts and tags.
    pub(crate) fn contradiction(&self) -> Option<&[usize]> {
        self.0.contradiction.get_or_init(|| contradiction::contradiction(self, &self.plan().schema)).as_deref()
    }

    /// The other roles that are the same as this one but for their names, in order.
    pub(crate) fn symmetric_roles(&self, role: usize) -> &[usize] {
        &self.0.symmetric_roles.get_or_init(|| plan::symmetric_roles(self.plan(), self.roles()))[role]
    }
}
