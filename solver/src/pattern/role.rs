//! A role and a condition, as the designer wrote them.

use world_model::{EntityId, Formula, Kind, Name, Type, Value, World};

#[derive(Clone, Debug)]
pub struct Role {
    pub name: Name,
    pub kinds: Vec<Kind>,
    pub tags: Vec<Name>,
    pub min: usize,
    pub max: usize,
    /// Whether it has a `count`, and so is a list in expressions.
    pub group: bool,
    pub reserve: bool,
}

/// One `where`.
#[derive(Clone, Debug)]
pub struct Condition {
    /// A JSON pointer into the spec.
    pub path: String,
    pub formula: Formula,
    /// The role that it is written on.
    pub owner: Option<usize>,
    /// The roles that it names, and its owner, in order.
    pub roles: Vec<usize>,
}

impl Role {
    /// Whether the entity has the role's kind and tags.
    pub fn takes(&self, world: &World, entity: EntityId) -> bool {
        self.kinds.iter().any(|&kind| world.of_kind(kind).contains(entity))
            && self.tags.iter().all(|tag| world.has_tag(entity, tag))
    }

    /// Its type in expressions.
    pub fn ty(&self) -> Type {
        if self.group { Type::list(Type::Entity) } else { Type::Entity }
    }

    /// What its name stands for: its member, or for a group the list of them.
    pub fn value(&self, members: &[EntityId]) -> Value {
        match self.group {
            true => Value::entities(members.iter().copied()),
            false => Value::Entity(members.first().copied().unwrap_or(EntityId::NOBODY)),
        }
    }

    pub(crate) fn takes_any_kind(&self) -> bool {
        self.kinds.len() == Kind::ALL.len()
    }
}
