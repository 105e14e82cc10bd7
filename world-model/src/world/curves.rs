//! Numbers that follow a curve over the day in place of their drift: the needs of an NPC at low detail.

use std::sync::Arc;

use super::attributes::Cell;
use super::{Aspect, World};
use crate::base::{Column, EntityId, EntitySet, Points, Time, Type, Value};
use crate::schema::AttrId;

/// Who follows which curve in one attribute. A curve's x is the second of the day, and it has points beyond both ends.
#[derive(Clone, Default)]
pub(super) struct Curves {
    followers: EntitySet,
    points: Column<Option<Arc<Points>>>,
}

impl Curves {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.points.forget(departed, known);
    }

    #[inline(always)]
    pub fn has(&self, entity: EntityId) -> bool {
        !self.followers.is_empty() && self.followers.contains(entity)
    }

    /// The followers, as `EntitySet::word`.
    #[inline]
    pub fn word(&self, n: usize) -> u64 {
        if self.followers.is_empty() { 0 } else { self.followers.word(n) }
    }

    /// A number that was `set` at some time goes from there to the curve's next point, and then along the curve.
    pub fn value(&self, entity: EntityId, set: Option<(f64, Time)>, now: Time) -> f64 {
        let Some(points) = self.points.get(entity) else { return 0.0 };
        let rejoining = set.and_then(|(number, since)| {
            let [second, there] = points.after(since.of_day().seconds())?;
            let share = (now - since).seconds() / (second - since.of_day().seconds());
            (share < 1.0).then_some(number + (there - number) * share)
        });
        rejoining.unwrap_or_else(|| points.at(now.of_day().seconds()))
    }
}

impl World {
    pub(crate) fn follows_curve(&self, entity: EntityId, id: AttrId) -> bool {
        self.attributes.tables[id.0].numbers.curves.has(entity)
    }

    pub(crate) fn anyone_follows_curve(&self, id: AttrId) -> bool {
        !self.attributes.tables[id.0].numbers.curves.followers.is_empty()
    }

    /// Puts an entity's number on a curve, or lets it drift on from where its curve has brought it. Curves are not stored:
    /// whoever sets one restores it with `restore_curve`.
    pub fn set_curve(&mut self, entity: EntityId, id: AttrId, curve: Option<&Arc<Points>>) {
        if self.attributes.tables[id.0].numbers.curves.points.get(entity).as_ref() == curve || !self.exists(entity) {
            return;
        }
        let attribute = self.schema.attribute(id);
        let aspect = Aspect::attribute(&attribute.name);
        let drifts_on = curve.is_none() && attribute.ty == Type::Number;
        let cell = drifts_on.then(|| Cell::new(attribute, Value::Number(self.attr_number(entity, id)), self.now));
        self.restore_curve(entity, id, curve);
        self.set_cell(entity, id, cell);
        self.touch(entity, aspect);
    }

    /// As `set_curve`, in a world that has just been restored. It is no change.
    pub fn restore_curve(&mut self, entity: EntityId, id: AttrId, curve: Option<&Arc<Points>>) {
        let curves = &mut self.attributes.tables[id.0].numbers.curves;
        if curves.followers.set(entity, curve.is_some()) || curve.is_some() {
            curves.points.set(entity, curve.cloned());
        }
    }
}
