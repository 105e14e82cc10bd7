//! Giving a world that has not begun another starting time.

use super::attributes::Cell;
use super::dirty::RecordPart;
use super::{Belief, Edge, World};
use crate::base::Time;

impl World {
    /// Sets a clock that stands at 0 as if all that is here had been made at `time`: nothing drifts, fades or expires.
    pub fn start_at(&mut self, time: Time) {
        let schema = self.schema.clone();
        let variables = schema.variables().filter(|(_, variable)| variable.drifts());
        let variables: Vec<_> = variables.map(|(id, _)| (id, self.variable(id))).collect();
        self.now = time;
        variables.into_iter().for_each(|(id, value)| self.set_variable(id, value));
        for entity in self.everyone().clone().iter() {
            self.entities.born.set(entity, time);
            self.dirty.mark(entity, RecordPart::Entity);
            for (id, _) in schema.attributes().filter(|(_, attribute)| attribute.drifts()) {
                let cell = self.attributes.tables[id.0].get(entity);
                self.set_cell(entity, id, cell.map(|Cell(value, _)| Cell(value, time)));
            }
            for (id, _) in schema.link_types() {
                for edge in self.own_edges(entity, id).collect::<Vec<_>>() {
                    self.set_edge(entity, id, edge.other, Some(Edge { expires: edge.expires + time, ..edge }));
                }
            }
            for belief in self.beliefs(entity).to_vec() {
                self.set_belief(entity, belief.about, Some(Belief { time, ..belief }));
            }
        }
    }
}
