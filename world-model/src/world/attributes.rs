//! Attribute values and world variables. Drift is computed when a value is read.

use serde::{Deserialize, Serialize};

use super::store::Part;
use super::undo::Undo;
use super::{Aspect, World};
use crate::base::{Column, EntityId, Time, Value};
use crate::schema::{AttrId, Attribute};

/// A value and, if its attribute drifts, when it was set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cell(pub(super) Value, pub(super) Time);

#[derive(Clone, Default)]
pub(super) struct AttributeTable {
    pub(super) cells: Column<Option<Cell>>,
    /// The cells that do not drift, by value.
    index: imbl::OrdSet<(u64, EntityId)>,
}

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub(super) tables: Vec<AttributeTable>,
    pub(super) variables: Vec<Option<Cell>>,
}

/// Orders numbers as they compare; other values only need to be told apart.
fn key(value: &Value) -> u64 {
    match value {
        Value::Text(text) => text.digest(),
        Value::Entity(entity) => entity.index() as u64,
        _ => {
            let bits = (value.number() + 0.0).to_bits();
            if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
        }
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
        let cell = self.attributes.tables[id.0].cells.get(entity).as_ref();
        Cell::read(cell, self.schema.attribute(id), || *self.entities.born.get(entity), self.now)
    }

    /// As `attr`, for a number or a bool, and quicker.
    #[inline]
    pub fn attr_number(&self, entity: EntityId, id: AttrId) -> f64 {
        let attribute = self.schema.attribute(id);
        match self.attributes.tables[id.0].cells.get(entity) {
            Some(Cell(value, _)) if !attribute.drifts() => value.number(),
            Some(Cell(value, since)) => attribute.drifted(value.number(), self.now - *since),
            None if !attribute.drifts() => attribute.default.number(),
            None => attribute.drifted(attribute.default.number(), self.now - *self.entities.born.get(entity)),
        }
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
        if *table.cells.get(entity) == cell {
            return;
        }
        if let Some(Cell(before, _)) = table.cells.get(entity).as_ref().filter(|_| !table.index.is_empty()) {
            table.index.remove(&(key(before), entity));
        }
        if let Some(Cell(value, _)) = cell.as_ref().filter(|_| !attribute.drifts()) {
            table.index.insert((key(value), entity));
        }
        let (before, aspect) = (table.cells.set(entity, cell), Aspect::attribute(&attribute.name));
        self.dirty.mark(entity, Part::Attrs);
        self.touch(entity, aspect);
        self.remember(|| Undo::Cell(entity, id, before));
    }

    pub(super) fn clear_attributes(&mut self, entity: EntityId) {
        (0..self.attributes.tables.len()).for_each(|number| self.set_cell(entity, AttrId(number), None));
    }

    /// In creation order, the entities whose value may be from `low` to `high`, inclusive (for anything but a number,
    /// give the same value twice). `None` if there are more than `most`, or if the index cannot tell, because the
    /// attribute drifts or its default is in the range.
    pub fn having(&self, id: AttrId, low: &Value, high: &Value, most: usize) -> Option<Vec<EntityId>> {
        let (attribute, low, high) = (self.schema.attribute(id), key(low), key(high));
        if attribute.drifts() || (low..=high).contains(&key(&attribute.default)) {
            return None;
        }
        if low > high {
            return Some(Vec::new());
        }
        let range = self.attributes.tables[id.0].index.range((low, EntityId::from_index(0))..=(high, EntityId::NOBODY));
        let mut found: Vec<_> = range.take(most.saturating_add(1)).map(|(_, entity)| *entity).collect();
        found.sort_unstable();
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
