//! Attribute values and world variables. Drift is computed when a value is read.

use serde::{Deserialize, Serialize};

use super::store::Part;
use super::undo::Undo;
use super::{Aspect, World};
use crate::base::{Column, EntityId, Time, Type, Value};
use crate::schema::{AttrId, Attribute};

/// A value and, if its attribute drifts, when it was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cell(pub(super) Value, pub(super) Time);

/// A stored number or bool, or NaN for none: the language has no NaN.
#[derive(Clone, Copy)]
struct Number(f64);

impl Default for Number {
    fn default() -> Self {
        Self(f64::NAN)
    }
}

/// The cells of one attribute. Numbers and bools lie packed, so that casting can test 64 at a time.
#[derive(Clone, Default)]
pub(super) struct AttributeTable {
    numbers: Column<Number>,
    has_bools: bool,
    since: Column<Time>,
    /// Texts and entities, and the same by value.
    others: Column<Option<Value>>,
    index: imbl::OrdSet<(u64, EntityId)>,
}

impl AttributeTable {
    pub(super) fn get(&self, entity: EntityId) -> Option<Cell> {
        let value = match self.numbers.get(entity).0 {
            none if none.is_nan() => self.others.get(entity).clone()?,
            number if self.has_bools => Value::Bool(number != 0.0),
            number => Value::Number(number),
        };
        Some(Cell(value, *self.since.get(entity)))
    }

    fn set(&mut self, entity: EntityId, cell: Option<Cell>) {
        let (value, since) = cell.map_or((None, Time::ZERO), |Cell(value, since)| (Some(value), since));
        if *self.since.get(entity) != since {
            self.since.set(entity, since);
        }
        if let Some(before) = self.others.get(entity).as_ref().and_then(key) {
            self.index.remove(&(before, entity));
            self.others.set(entity, None);
        }
        match value {
            Some(value @ (Value::Number(_) | Value::Bool(_))) => {
                self.has_bools = matches!(value, Value::Bool(_));
                self.numbers.set(entity, Number(value.number()));
            }
            other => {
                if !self.numbers.get(entity).0.is_nan() {
                    self.numbers.set(entity, Number::default());
                }
                if let Some(key) = other.as_ref().and_then(key) {
                    self.index.insert((key, entity));
                    self.others.set(entity, other);
                }
            }
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub(super) tables: Vec<AttributeTable>,
    pub(super) variables: Vec<Option<Cell>>,
}

/// What the index knows a text or an entity by.
fn key(value: &Value) -> Option<u64> {
    match value {
        Value::Text(text) => Some(text.digest()),
        Value::Entity(entity) => Some(entity.index() as u64),
        _ => None,
    }
}

impl Cell {
    pub(super) fn new(attribute: &Attribute, value: Value, now: Time) -> Self {
        Self(attribute.clamp(value), if attribute.drifts() { now } else { Time::ZERO })
    }

    #[inline]
    pub(super) fn read(cell: Option<&Self>, attribute: &Attribute, born: impl FnOnce() -> Time, now: Time) -> Value {
        let value = cell.map_or(&attribute.default, |cell| &cell.0);
        if !attribute.drifts() {
            return value.clone();
        }
        Value::Number(attribute.drifted(value.number(), now - cell.map_or_else(born, |cell| cell.1)))
    }
}

impl World {
    /// The present value; the default for a missing entity.
    #[inline]
    pub fn attr(&self, entity: EntityId, id: AttrId) -> Value {
        let attribute = self.schema.attribute(id);
        match attribute.ty {
            Type::Number => Value::Number(self.attr_number(entity, id)),
            Type::Bool => Value::Bool(self.attr_number(entity, id) != 0.0),
            _ => self.attributes.tables[id.0].others.get(entity).as_ref().unwrap_or(&attribute.default).clone(),
        }
    }

    /// As `attr`, for a number or a bool, and quicker.
    #[inline]
    pub fn attr_number(&self, entity: EntityId, id: AttrId) -> f64 {
        let (attribute, table) = (self.schema.attribute(id), &self.attributes.tables[id.0]);
        let stored = table.numbers.get(entity).0;
        let start = if stored.is_nan() { attribute.default.number() } else { stored };
        if !attribute.drifts() {
            return start;
        }
        let since = if stored.is_nan() { &self.entities.born } else { &table.since };
        attribute.drifted(start, self.now - *since.get(entity))
    }

    /// Of the 64 entities in word `n` of an `EntitySet`, those whose `attr_number` is from `low` to `high`, inclusive.
    /// Whether they exist is not looked at.
    #[inline]
    pub fn number_word(&self, id: AttrId, n: usize, low: f64, high: f64) -> u64 {
        let (attribute, table) = (self.schema.attribute(id), &self.attributes.tables[id.0]);
        let (stored, default) = (table.numbers.chunk(n), attribute.default.number());
        let mut values = stored.map(|Number(stored)| if stored.is_nan() { default } else { stored });
        if attribute.drifts() {
            let (set, born) = (table.since.chunk(n), self.entities.born.chunk(n));
            for (bit, value) in values.iter_mut().enumerate() {
                *value =
                    attribute.drifted(*value, self.now - if stored[bit].0.is_nan() { born[bit] } else { set[bit] });
            }
        }
        // Bytes first, which the compiler turns into vector comparisons; a multiplication then gathers eight into bits.
        let within = values.map(|value| u8::from((low <= value) & (value <= high)));
        let gathered = within
            .as_chunks()
            .0
            .iter()
            .map(|bytes| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        gathered.rev().fold(0, |word, bits| word << 8 | bits)
    }

    /// Stores a value, clamped. One of another type, which only an older edition's code can give, is ignored.
    pub fn set_attr(&mut self, entity: EntityId, id: AttrId, value: Value) {
        let attribute = self.schema.attribute(id);
        if self.exists(entity) && value.ty() == attribute.ty {
            self.set_cell(entity, id, Some(Cell::new(attribute, value, self.now)));
        }
    }

    /// Gives an entity the default value again.
    pub fn reset_attr(&mut self, entity: EntityId, id: AttrId) {
        let attribute = self.schema.attribute(id);
        if attribute.drifts() && *self.entities.born.get(entity) != self.now {
            self.set_attr(entity, id, attribute.default.clone());
        } else {
            self.set_cell(entity, id, None);
        }
    }

    pub(super) fn set_cell(&mut self, entity: EntityId, id: AttrId, cell: Option<Cell>) {
        let (attribute, table) = (self.schema.attribute(id), &mut self.attributes.tables[id.0]);
        let (before, aspect) = (table.get(entity), Aspect::attribute(&attribute.name));
        if before == cell {
            return;
        }
        table.set(entity, cell);
        self.dirty.mark(entity, Part::Attrs);
        self.touch(entity, aspect);
        self.remember(|| Undo::Cell(entity, id, before));
    }

    pub(super) fn clear_attributes(&mut self, entity: EntityId) {
        (0..self.attributes.tables.len()).for_each(|number| self.set_cell(entity, AttrId(number), None));
    }

    /// In creation order, the entities whose value may be the text or entity given as both `low` and `high`. `None` if
    /// there are more than `most`, or if the index cannot tell: for the default, and for numbers and bools.
    pub fn having(&self, id: AttrId, low: &Value, high: &Value, most: usize) -> Option<Vec<EntityId>> {
        let key = key(low).filter(|_| low == high && *low != self.schema.attribute(id).default)?;
        let range = self.attributes.tables[id.0].index.range((key, EntityId::from_index(0))..=(key, EntityId::NOBODY));
        let found: Vec<_> = range.take(most.saturating_add(1)).map(|(_, entity)| *entity).collect();
        (found.len() <= most).then_some(found)
    }

    pub fn variable(&self, id: AttrId) -> Value {
        Cell::read(self.attributes.variables[id.0].as_ref(), self.schema.variable(id), || Time::ZERO, self.now)
    }

    pub fn set_variable(&mut self, id: AttrId, value: Value) {
        let variable = self.schema.variable(id);
        if value.ty() == variable.ty {
            self.set_variable_cell(id, Some(Cell::new(variable, value, self.now)));
        }
    }

    pub(super) fn set_variable_cell(&mut self, id: AttrId, cell: Option<Cell>) {
        if self.attributes.variables[id.0] != cell {
            let before = std::mem::replace(&mut self.attributes.variables[id.0], cell);
            self.dirty.variables = true;
            self.touch_global(Aspect::variable(&self.schema.variable(id).name));
            self.remember(|| Undo::Variable(id, before));
        }
    }
}
