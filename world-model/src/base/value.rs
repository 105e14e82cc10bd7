use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{EntityId, Name, Shared};
use crate::Json;

/// What an expression gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredValue", into = "StoredValue")]
pub enum Value {
    Number(f64),
    Bool(bool),
    Text(Name),
    Entity(EntityId),
    List(Shared<Items>),
}

/// Many lists are of one entity, which then needs no room of its own.
pub type Items = SmallVec<[Value; 1]>;

/// A value as records hold it. Replies use `World::json` instead.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredValue {
    Number(f64),
    Bool(bool),
    Text(Name),
    List(Vec<Value>),
    Entity { entity: EntityId },
    Infinite { positive: bool },
}

impl From<Value> for StoredValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) if number.is_finite() => Self::Number(number),
            Value::Number(number) => Self::Infinite { positive: number > 0.0 },
            Value::Bool(value) => Self::Bool(value),
            Value::Text(text) => Self::Text(text),
            Value::Entity(entity) => Self::Entity { entity },
            Value::List(items) => Self::List(items.to_vec()),
        }
    }
}

impl From<StoredValue> for Value {
    fn from(stored: StoredValue) -> Self {
        match stored {
            StoredValue::Number(number) => Self::Number(number),
            StoredValue::Infinite { positive } => {
                Self::Number(if positive { f64::INFINITY } else { f64::NEG_INFINITY })
            }
            StoredValue::Bool(value) => Self::Bool(value),
            StoredValue::Text(text) => Self::Text(text),
            StoredValue::Entity { entity } => Self::Entity(entity),
            StoredValue::List(items) => Self::list(items),
        }
    }
}

/// What an expression is known to give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    Text,
    Entity,
    List(Arc<Type>),
    /// Fits everything: the items of `[]`, and whatever follows from a mistake that is already reported.
    Unknown,
}

impl Default for Value {
    fn default() -> Self {
        Self::Entity(EntityId::NOBODY)
    }
}

impl Value {
    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Shared::new(items.into_iter().collect()))
    }

    pub fn entities(entities: impl IntoIterator<Item = EntityId>) -> Self {
        Self::list(entities.into_iter().map(Self::Entity))
    }

    /// The number, with true as 1 and anything else as 0.
    #[inline]
    pub fn number(&self) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Bool(true) => 1.0,
            _ => 0.0,
        }
    }

    /// The entity, or `NOBODY`.
    #[inline]
    pub fn entity(&self) -> EntityId {
        if let Self::Entity(entity) = self { *entity } else { EntityId::NOBODY }
    }

    pub fn text(&self) -> Option<&Name> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// A list's items, or else the value itself.
    pub fn one_or_many(&self) -> &[Value] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    /// The value with nobody in place of each entity that is gone. `None` if it holds none.
    pub fn without(&self, is_gone: &impl Fn(EntityId) -> bool) -> Option<Self> {
        match self {
            Self::Entity(entity) if *entity != EntityId::NOBODY && is_gone(*entity) => Some(Self::default()),
            Self::List(items) if items.iter().any(|item| item.without(is_gone).is_some()) => {
                Some(Self::list(items.iter().map(|item| item.without(is_gone).unwrap_or_else(|| item.clone()))))
            }
            _ => None,
        }
    }

    pub fn ty(&self) -> Type {
        match self {
            Self::Number(_) => Type::Number,
            Self::Bool(_) => Type::Bool,
            Self::Text(_) => Type::Text,
            Self::Entity(_) => Type::Entity,
            Self::List(items) => Type::list(items.first().map_or(Type::Unknown, Self::ty)),
        }
    }
}

impl Type {
    pub(crate) const NAMES: [&str; 8] = ["number", "text", "bool", "entity", "numbers", "texts", "bools", "entities"];

    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    /// The type that content calls `name`; a plural is a list.
    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| *known == name)?;
        let single = [Self::Number, Self::Text, Self::Bool, Self::Entity][index % 4].clone();
        Some(if index < 4 { single } else { Self::list(single) })
    }

    /// The type that both fit, if there is one.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known.clone()),
            (Self::List(a), Self::List(b)) => a.unify(b).map(Self::list),
            _ => (self == other).then(|| self.clone()),
        }
    }

    /// The value of something that has none: 0, false, "", nobody or [].
    pub fn zero(&self) -> Value {
        match self {
            Self::Number => Value::Number(0.0),
            Self::Bool => Value::Bool(false),
            Self::Text => Value::Text(Name::default()),
            Self::List(_) => Value::list([]),
            Self::Entity | Self::Unknown => Value::default(),
        }
    }
}

/// With its article, to read well in a message.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a number",
            Self::Bool => "true or false",
            Self::Text => "text",
            Self::Entity => "an entity",
            Self::Unknown => "a value",
            Self::List(item) => match **item {
                Self::Number => "a list of numbers",
                Self::Bool => "a list of true or false",
                Self::Text => "a list of texts",
                Self::Entity => "a list of entities",
                Self::List(_) => "a list of lists",
                Self::Unknown => "a list",
            },
        })
    }
}

/// A number for a reply: whole ones without `.0`, and infinities, which JSON lacks, as the largest finite ones.
pub fn json_number(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() < 9e15 {
        (number as i64).into()
    } else {
        number.clamp(f64::MIN, f64::MAX).into()
    }
}
