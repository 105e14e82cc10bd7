//! Casts and conditions as replies name them.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use world_model::Name;
use world_model::world::{EntitySpec, LinkSpec};

use crate::{Cast, CastProblem, Members};

/// Entities bound to roles.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Cast)]
pub struct CastReply {
    /// The ids of each role's members.
    pub roles: BTreeMap<Name, Vec<Name>>,
    pub score: f64,
    /// The members who would be made, as they would be. Left out if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new: Vec<EntitySpec>,
    /// Their links.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_links: Vec<LinkSpec>,
}

impl CastReply {
    pub(crate) fn new(problem: &CastProblem, cast: &Cast) -> Self {
        let ids = |members: Members| members.iter().map(|&member| problem.world.id(member).clone()).collect();
        let names = problem.pattern.roles().iter().map(|role| role.name.clone());
        let mut roles = BTreeMap::new();
        roles.extend(
            names.zip((0..cast.members.len()).map(|role| ids(problem.pattern.members_of(&cast.members, role)))),
        );
        // JSON has no infinity.
        Self { roles, score: cast.score.clamp(f64::MIN, f64::MAX) + 0.0, new: Vec::new(), new_links: Vec::new() }
    }
}

/// A `where` condition.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct WhereCondition {
    /// A JSON pointer into the spec.
    pub path: String,
    /// As written.
    pub text: Name,
}

impl WhereCondition {
    pub(crate) fn new(problem: &CastProblem, condition: usize) -> Self {
        let condition = &problem.pattern.conditions()[condition];
        Self { path: condition.path.clone(), text: condition.formula.text.clone() }
    }

    pub(crate) fn all(problem: &CastProblem, conditions: &[usize]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        // A group's condition is also one of each role that is among it.
        for cited in conditions.iter().map(|&condition| Self::new(problem, condition)) {
            if !all.contains(&cited) {
                all.push(cited);
            }
        }
        all
    }
}
