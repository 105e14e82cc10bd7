//! A role and a condition, as the designer wrote them.

use std::sync::Arc;

use world_model::world::Template;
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
    /// Whether its members are dead. `None` takes the living and the dead.
    pub dead: Option<bool>,
    /// Whether its optional members may be taken from running scenes too.
    pub take: bool,
    /// It is cast as a group of up to one, but reads as an entity or nobody.
    pub optional: bool,
    /// The group that its members belong to. In a `Cast` they are in this role alone, and that group has the rest.
    pub among: Option<usize>,
    /// The roles that are among this one.
    pub inner: Vec<usize>,
    pub spawn: Option<Arc<Spawn>>,
}

/// How a role's missing members are made.
#[derive(Debug)]
pub struct Spawn {
    pub template: Template,
    pub at: Option<Formula>,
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
            && self.takes_state_of(world, entity)
    }

    /// Whether the entity is dead or alive, as the role wants.
    pub fn takes_state_of(&self, world: &World, entity: EntityId) -> bool {
        self.dead.is_none_or(|dead| dead == world.is_dead(entity))
    }

    /// Its type in expressions.
    pub fn ty(&self) -> Type {
        if self.group && !self.optional { Type::list(Type::Entity) } else { Type::Entity }
    }

    /// What its slot holds: its member, or for a group the list of them.
    pub(crate) fn slot_value(&self, members: &[EntityId]) -> Value {
        match self.group {
            true => Value::entities(members.iter().copied()),
            false => Value::Entity(members.first().copied().unwrap_or(EntityId::NOBODY)),
        }
    }

    pub(crate) fn takes_any_kind(&self) -> bool {
        self.kinds.len() == Kind::ALL.len()
    }
}
