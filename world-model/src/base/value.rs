use std::fmt;
use std::sync::Arc;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::{EntityId, EntitySet, Name, Pos, Shared};
use crate::Json;

/// What an expression gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Bool(bool),
    Text(Name),
    Entity(EntityId),
    List(Shared<Items>),
}

/// Many lists are of one entity, which then needs no room of its own.
pub type Items = SmallVec<[Value; 1]>;

/// The values that are stored as a map of one entry.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tagged {
    Entity(EntityId),
    /// An infinity, which JSON lacks.
    Positive(bool),
}

/// As records hold it. Replies use `World::json` instead.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) if number.is_finite() => number.serialize(serializer),
            Self::Number(number) => Tagged::Positive(*number > 0.0).serialize(serializer),
            Self::Bool(value) => value.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Entity(entity) => Tagged::Entity(*entity).serialize(serializer),
            Self::List(items) => items[..].serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        if number.is_nan() { Err(E::custom("a value is not a number")) } else { Ok(Value::Number(number)) }
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        Ok(Value::List(Shared::new(items.collect::<Result<_, _>>()?)))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        Ok(match Tagged::deserialize(serde::de::value::MapAccessDeserializer::new(map))? {
            Tagged::Entity(entity) => Value::Entity(entity),
            Tagged::Positive(positive) => Value::Number(if positive { f64::INFINITY } else { f64::NEG_INFINITY }),
        })
    }
}

/// What an expression is known to give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    Bool,
    Text,
    Entity,
    /// Held as a list of three numbers, or of none for nowhere.
    Position,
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
    /// The most items or bytes that a stored list or text may have, since `x += x` doubles it every time.
    pub(crate) const MAX_STORED: usize = 65_536;

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(Shared::new(items.into_iter().collect()))
    }

    pub fn entities(entities: impl IntoIterator<Item = EntityId>) -> Self {
        Self::list(entities.into_iter().map(Self::Entity))
    }

    pub fn position(pos: Option<Pos>) -> Self {
        Self::list(pos.into_iter().flat_map(|pos| pos.0).map(Self::Number))
    }

    /// The point, if it is a position that is somewhere.
    pub fn pos(&self) -> Option<Pos> {
        let [x, y, z] = self.items() else { return None };
        Some(Pos([x, y, z].map(|coordinate| coordinate.number().clamp(-Pos::LIMIT, Pos::LIMIT))))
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

    pub fn add_entities(&self, entities: &mut EntitySet) {
        entities.insert(self.entity());
        self.items().iter().for_each(|item| item.add_entities(entities));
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
    pub(crate) const NAMES: [&str; 10] =
        ["number", "text", "bool", "entity", "position", "numbers", "texts", "bools", "entities", "positions"];

    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    /// The type that content calls `name`; a plural is a list.
    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| *known == name)?;
        let single = [Self::Number, Self::Text, Self::Bool, Self::Entity, Self::Position][index % 5].clone();
        Some(if index < 5 { single } else { Self::list(single) })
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
            Self::List(_) | Self::Position => Value::list([]),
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
            Self::Position => "a position",
            Self::Unknown => "a value",
            Self::List(item) => match **item {
                Self::Number => "a list of numbers",
                Self::Bool => "a list of true or false",
                Self::Text => "a list of texts",
                Self::Entity => "a list of entities",
                Self::Position => "a list of positions",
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
