//! Stories matched in part, indexed so that an event meets only those that it could concern.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{EntityId, OrdSet, Table, Time, Value};

use super::Story;
use crate::event_bindings::{BoundValues, EventBindings};
use crate::frame::{digest, entities};

/// A story as far as it has come for some people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PartialMatch {
    pub(super) bound: BoundValues,
    pub(super) began: Time,
    /// One for each step so far, of the caller's choosing.
    pub(super) marks: Vec<u64>,
}

/// Those of one story. Cheap to clone.
#[derive(Clone, Default)]
pub(super) struct PartialMatches {
    /// A later one has a higher number.
    pub(super) table: Table<u64, Arc<PartialMatch>>,
    /// Each number under each of its `keys`. Keys are digests, so what they find is checked.
    index: OrdSet<(u64, u64)>,
    by_age: OrdSet<(Time, u64)>,
}

fn pattern_key(step: usize, pattern: usize) -> u64 {
    mix(mix(1, step as u64), pattern as u64)
}

fn with_value(key: u64, value: &Value) -> u64 {
    mix(key, digest(value))
}

fn entity_key(entity: EntityId) -> u64 {
    mix(2, entity.index() as u64)
}

impl PartialMatch {
    /// The same for two with the same people at the same step.
    pub(super) fn identity(&self) -> u64 {
        self.bound.iter().flatten().fold(mix(3, self.marks.len() as u64), with_value)
    }

    pub(super) fn is_twin_of(&self, other: &Self) -> bool {
        self.marks.len() == other.marks.len() && self.bound == other.bound
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.bound.iter().flatten().flat_map(entities)
    }

    /// Whether a stored one can be of this story.
    pub(super) fn fits(&self, story: &Story) -> bool {
        self.marks.len() < story.steps.len() && self.bound.len() == story.params.0.len()
    }

    /// For each pattern that it waits on, the values that an event must repeat; each entity in it; and its identity.
    fn keys(&self, story: &Story) -> Vec<u64> {
        let at = self.marks.len();
        let patterns = story.steps[at].patterns.iter().enumerate().map(|(number, pattern)| {
            pattern.slots().filter_map(|slot| self.bound[slot].as_ref()).fold(pattern_key(at, number), with_value)
        });
        patterns.chain(self.entities().map(entity_key)).chain([self.identity()]).collect()
    }
}

impl PartialMatches {
    pub(super) fn new(table: Table<u64, Arc<PartialMatch>>, story: &Story) -> Self {
        let mut indexed = Self::default();
        table.iter().for_each(|(number, partial)| indexed.list(*number, partial, story));
        Self { table, ..indexed }
    }

    fn list(&mut self, number: u64, partial: &PartialMatch, story: &Story) {
        self.index.extend(partial.keys(story).into_iter().map(|key| (key, number)));
        self.by_age.insert((partial.began, number));
    }

    fn under(&self, key: u64) -> impl Iterator<Item = u64> {
        self.index.range((key, 0)..=(key, u64::MAX)).map(|(_, number)| *number)
    }

    /// Of two with the same people at the same step, the one that began later stays: it has the longer to live.
    pub(super) fn add(&mut self, partial: PartialMatch, story: &Story) {
        let twin = self.under(partial.identity()).find_map(|number| {
            self.table.get(&number).filter(|old| old.is_twin_of(&partial)).map(|old| (number, old.began))
        });
        match twin {
            Some((_, began)) if began > partial.began => return,
            Some((number, _)) => drop(self.take(number, story)),
            None => {}
        }
        let number = self.table.next_key();
        self.list(number, &partial, story);
        self.table.insert(number, Arc::new(partial));
    }

    pub(super) fn take(&mut self, number: u64, story: &Story) -> Option<PartialMatch> {
        let partial = Arc::unwrap_or_clone(self.table.remove(&number)?);
        partial.keys(story).into_iter().for_each(|key| _ = self.index.remove(&(key, number)));
        self.by_age.remove(&(partial.began, number));
        Some(partial)
    }

    pub(super) fn clear(&mut self) {
        self.table.clear();
        self.index.clear();
        self.by_age.clear();
    }

    /// When the oldest began, and its number.
    pub(super) fn oldest(&self) -> Option<(Time, u64)> {
        self.by_age.get_min().copied()
    }

    pub(super) fn holding(&self, entity: EntityId) -> Vec<u64> {
        self.under(entity_key(entity)).collect()
    }

    /// The numbers of all that wait at a step and could fit what an event offers to one of its patterns, and perhaps others.
    pub(super) fn concerned(&self, story: &Story, step: usize, pattern: usize, bindings: &EventBindings) -> Vec<u64> {
        let mut keys = vec![pattern_key(step, pattern)];
        for (_, values) in bindings.values().filter(|(slot, _)| story.steps[step].bound_before[*slot]) {
            // Two crowds have more pairs than there are partial matches to look at.
            if keys.len().saturating_mul(values.len()) > self.table.len() {
                return self.table.keys_where(|_, partial| partial.marks.len() == step);
            }
            keys = keys.iter().flat_map(|key| values.iter().map(|value| with_value(*key, value))).collect();
        }
        keys.into_iter().flat_map(|key| self.under(key)).collect()
    }
}
