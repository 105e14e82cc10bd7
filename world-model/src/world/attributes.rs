//! Attribute values and world variables. Drift is computed when a value is read.

use serde::{Deserialize, Serialize};

use super::numbers::Numbers;
use super::undo::Undo;
use super::{Aspect, World};
use crate::base::{Column, EntityId, EntitySet, Name, OrdSet, Time, Type, Value};
use crate::schema::{AttrId, Attribute};

/// A value and, if its attribute drifts, when it was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cell(pub(super) Value, pub(super) Time);

/// The cells of one attribute.
#[derive(Clone, Default)]
pub(super) struct AttributeTable {
    pub(super) numbers: Numbers,
    has_bools: bool,
    /// Texts and entities, and who has each, by its `index_key`.
    others: Column<Option<Value>>,
    index: OrdSet<(u32, EntityId)>,
}

/// Two texts may have one key.
fn index_key(value: &Value) -> Option<u32> {
    match value {
        Value::Text(text) => Some(text.digest() as u32),
        Value::Entity(entity) if *entity != EntityId::NOBODY => Some(entity.index() as u32),
        _ => None,
    }
}

impl AttributeTable {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.numbers.forget(departed, known);
        self.others.forget(departed, known);
    }

    pub(super) fn holders(&self, key: u32) -> impl Iterator<Item = EntityId> {
        self.index.range((key, EntityId::from_index(0))..=(key, EntityId::NOBODY)).map(|(_, entity)| *entity)
    }

    #[inline]
    pub(super) fn get(&self, entity: EntityId) -> Option<Cell> {
        let value = match self.numbers.get(entity) {
            None => self.others.get(entity).clone()?,
            Some(number) if self.has_bools => Value::Bool(number != 0.0),
            Some(number) => Value::Number(number),
        };
        Some(Cell(value, *self.numbers.since.get(entity)))
    }

    pub(super) fn set(&mut self, entity: EntityId, cell: Option<Cell>, attribute: &Attribute) {
        if let Some(before) = self.others.get(entity) {
            index_key(before).map(|key| self.index.remove(&(key, entity)));
            self.others.set(entity, None);
        }
        match cell {
            Some(Cell(value @ (Value::Number(_) | Value::Bool(_)), since)) => {
                self.has_bools = matches!(value, Value::Bool(_));
                self.numbers.set(entity, Some(value.number()), since, attribute);
            }
            other => {
                if self.numbers.get(entity).is_some() {
                    self.numbers.set(entity, None, Time::ZERO, attribute);
                }
                if let Some(Cell(value, _)) = other {
                    self.index.extend(index_key(&value).map(|key| (key, entity)));
                    self.others.set(entity, Some(value));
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
        self.number_reader(id).of(entity)
    }

    /// Says that an entity's numbers are about to be read. It does nothing if there are too many for most to be.
    #[inline]
    pub fn prefetch_numbers(&self, entity: EntityId) {
        if self.attributes.tables.len() <= 16 {
            self.attributes.tables.iter().for_each(|table| table.numbers.prefetch(entity));
        }
    }

    /// Stores a value, clamped. One of another type, which only an older edition's code can give, is ignored.
    pub fn set_attr(&mut self, entity: EntityId, id: AttrId, value: Value) {
        let attribute = self.schema.attribute(id);
        match value {
            _ if !self.exists(entity) => {}
            Value::Number(number) => self.set_number(entity, id, number),
            _ if value.ty() == attribute.ty => self.set_cell(entity, id, Some(Cell::new(attribute, value, self.now))),
            _ => {}
        }
    }

    /// As `set_attr`, for an entity that exists. Trees do little else, so it goes a shorter way than `set_cell`.
    #[inline]
    pub(crate) fn set_number(&mut self, entity: EntityId, id: AttrId, number: f64) {
        let (attribute, table) = (self.schema.attribute(id), &mut self.attributes.tables[id.0]);
        let timed = attribute.drifts() || table.numbers.curves.has(entity);
        let (number, since) = (attribute.clamp_number(number), if timed { self.now } else { Time::ZERO });
        let before = table.numbers.get(entity).map(|before| (before, *table.numbers.since.get(entity)));
        if before == Some((number, since)) || !matches!(attribute.ty, Type::Number) {
            return;
        }
        table.has_bools = false;
        table.numbers.set(entity, Some(number), since, attribute);
        let aspect = Aspect::attribute(&attribute.name);
        self.dirty.mark_cell(entity, id);
        self.touch(entity, aspect);
        self.remember(|| Undo::Cell(entity, id, before.map(|(number, since)| Cell(Value::Number(number), since))));
    }

    /// Gives an entity the default value again.
    pub(crate) fn reset_attr(&mut self, entity: EntityId, id: AttrId) {
        let attribute = self.schema.attribute(id);
        if (attribute.drifts() && *self.entities.born.get(entity) != self.now) || self.follows_curve(entity, id) {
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
        table.set(entity, cell, attribute);
        self.dirty.mark_cell(entity, id);
        self.touch(entity, aspect);
        before.iter().for_each(|cell| self.unhold(cell.0.entity()));
        self.remember(|| Undo::Cell(entity, id, before));
    }

    pub(super) fn clear_attributes(&mut self, entity: EntityId) {
        for id in (0..self.attributes.tables.len()).map(AttrId) {
            self.restore_curve(entity, id, None);
            self.set_cell(entity, id, None);
        }
    }

    /// Empties the attributes and variables that hold this entity.
    pub(super) fn clear_references(&mut self, entity: EntityId) {
        let schema = self.schema.clone();
        for (id, _) in schema.attributes().filter(|(_, attribute)| attribute.ty == Type::Entity) {
            let holders: Vec<_> = self.attributes.tables[id.0].holders(entity.index() as u32).collect();
            holders.into_iter().for_each(|holder| self.set_cell(holder, id, None));
        }
        for (id, _) in schema.variables() {
            if self.variable(id) == Value::Entity(entity) {
                self.set_variable_cell(id, None);
            }
        }
    }

    /// In creation order, the entities whose value may be this text. `None` if there are more than `most`, or if it is
    /// the default, which the index does not have.
    pub fn having(&self, id: AttrId, text: &Name, most: usize) -> Option<Vec<EntityId>> {
        let key = (self.schema.attribute(id).default.text() != Some(text)).then(|| text.digest() as u32)?;
        let found: Vec<_> = self.attributes.tables[id.0].holders(key).take(most.saturating_add(1)).collect();
        (found.len() <= most).then_some(found)
    }

    pub fn variable(&self, id: AttrId) -> Value {
        Cell::read(self.attributes.variables[id.0].as_ref(), self.schema.variable(id), || Time::ZERO, self.now)
    }

    pub(crate) fn set_variable(&mut self, id: AttrId, value: Value) {
        let variable = self.schema.variable(id);
        if value.ty() == variable.ty {
            self.set_variable_cell(id, Some(Cell::new(variable, value, self.now)));
        }
    }

    pub(super) fn set_variable_cell(&mut self, id: AttrId, cell: Option<Cell>) {
        if self.attributes.variables[id.0] != cell {
            let before = std::mem::replace(&mut self.attributes.variables[id.0], cell);
            self.dirty.variables = true;
            before.iter().for_each(|cell| self.unhold(cell.0.entity()));
            self.touch_global(Aspect::variable(&self.schema.variable(id).name));
            self.remember(|| Undo::Variable(id, before));
        }
    }
}
