//! The names that content binds, and their values.

use std::sync::Arc;

use world_model::base::mix;
use world_model::expr::{Bindable, Place};
use world_model::{EntityId, Json, Name, Schema, Scope, Type, Value, World};

/// Names with their types, each kept in the slot of its position.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameters(pub(crate) Vec<(Name, Type)>);

/// Values by name, as records and events hold them.
pub(crate) type NamedValues = Vec<(Name, Value)>;

impl Parameters {
    pub(crate) fn of_roles(pattern: &solver::Pattern) -> Self {
        Self(pattern.roles().iter().map(|role| (role.name.clone(), role.ty())).collect())
    }

    /// These and some more.
    pub(crate) fn and(&self, more: impl IntoIterator<Item = (Name, Type)>) -> Self {
        Self(self.0.iter().cloned().chain(more).collect())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> + Clone {
        self.0.iter().map(|(name, _)| name)
    }

    /// A later name shadows an earlier one.
    pub(crate) fn slot(&self, name: &Name) -> Option<usize> {
        self.0.iter().rposition(|(other, _)| other == name)
    }

    pub(crate) fn scope(&self, schema: &Arc<Schema>) -> Scope {
        let mut scope = Scope::new(schema);
        for (slot, (name, ty)) in self.0.iter().enumerate() {
            scope.bind(name.clone(), ty.clone(), Place::Slot(slot));
        }
        scope
    }

    /// For an event pattern. `scope` is their own.
    pub(crate) fn bindable<'a>(&'a self, scope: &'a Scope) -> Bindable<'a> {
        Bindable { what: "parameter", names: &self.0, scope }
    }

    pub(crate) fn named(&self, frame: &[Value]) -> NamedValues {
        self.names().cloned().zip(frame.iter().cloned()).collect()
    }

    /// The reverse of `named`, for values that may have been stored when the names were others.
    pub(crate) fn frame(&self, named: &NamedValues) -> Vec<Value> {
        let value = |(name, ty): &(Name, Type)| {
            let found = named.iter().find(|(other, value)| other == name && value.ty().unify(ty).is_some());
            found.map_or_else(|| ty.zero(), |(_, value)| value.clone())
        };
        self.0.iter().map(value).collect()
    }
}

pub(crate) fn to_json(named: &[(Name, Value)], world: &World) -> Json {
    Json::Object(named.iter().map(|(name, value)| (name.to_string(), world.json(value))).collect())
}

/// The entities in a value, but for nobody.
pub(crate) fn entities(value: &Value) -> impl Iterator<Item = EntityId> {
    value.one_or_many().iter().map(Value::entity).filter(|entity| *entity != EntityId::NOBODY)
}

/// With nobody for an entity that is gone. A list loses it.
pub(crate) fn without(value: &Value, gone: &impl Fn(EntityId) -> bool) -> Value {
    match value {
        Value::Entity(entity) if gone(*entity) => Value::default(),
        Value::List(items) => {
            Value::list(items.iter().filter(|item| !matches!(item, Value::Entity(entity) if gone(*entity))).cloned())
        }
        _ => value.clone(),
    }
}

/// A frame as expressions read it: without whoever has been removed.
pub(crate) fn present(frame: &[Value], world: &World) -> Vec<Value> {
    frame.iter().map(|value| without(value, &|entity| entity != EntityId::NOBODY && !world.exists(entity))).collect()
}

/// The same for equal values.
pub(crate) fn digest(value: &Value) -> u64 {
    match value {
        Value::Number(_) | Value::Bool(_) => (value.number() + 0.0).to_bits(),
        Value::Text(text) => text.digest(),
        Value::Entity(entity) => entity.index() as u64,
        Value::List(items) => items.iter().fold(1, |sum, item| mix(sum, digest(item))),
    }
}
