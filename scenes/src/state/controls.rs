//! What a director says once for the whole world.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Name, OrdMap, Table};

use crate::spec::Situation;

/// The situations that have one of these names or tags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Selector {
    pub situations: Vec<Name>,
    pub tags: Vec<Name>,
}

impl Selector {
    pub fn matches(&self, situation: &Situation) -> bool {
        self.situations.contains(&situation.name) || self.tags.iter().any(|tag| situation.tags.contains(tag))
    }
}

/// Turns some situations off, or up, or down. Running scenes go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Control {
    pub select: Selector,
    /// If false, none of them starts, however it is asked for.
    pub enabled: bool,
    /// Multiplies each one's `weight`.
    pub weight: f64,
    /// The most scenes at once, of all of them together.
    pub max_running: Option<usize>,
}

/// Limits what one entity is cast in from now on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Guard {
    pub entity: Name,
    /// No other situation may reserve it or give it orders.
    pub only: Option<Selector>,
    /// These may not have it in any role.
    pub never: Option<Selector>,
}

#[derive(Clone, Default)]
pub(crate) struct Guards {
    pub(super) named: Table<Name, Guard>,
    by_entity: OrdMap<Name, Vec<Name>>,
}

impl Guards {
    pub fn all(&self) -> impl Iterator<Item = (&Name, &Guard)> {
        self.named.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// Sets or clears a guard, and returns the one before it.
    pub fn set(&mut self, name: &Name, guard: Option<Guard>) -> Option<Guard> {
        let before = self.named.remove(name);
        if let Some(before) = &before
            && let Some(names) = self.by_entity.get_mut(&before.entity)
        {
            names.retain(|other| other != name);
            if names.is_empty() {
                self.by_entity.remove(&before.entity);
            }
        }
        if let Some(guard) = guard {
            let names = self.by_entity.or_default(guard.entity.clone());
            names.insert(names.partition_point(|other| other < name), name.clone());
            self.named.insert(name.clone(), guard);
        }
        before
    }

    /// The first guard that keeps an entity out of a role of this situation.
    pub fn against(&self, entity: &Name, situation: &Situation, reserving: bool) -> Option<&Name> {
        let forbids = |guard: &Guard| {
            guard.never.as_ref().is_some_and(|never| never.matches(situation))
                || (reserving && guard.only.as_ref().is_some_and(|only| !only.matches(situation)))
        };
        self.by_entity.get(entity)?.iter().find(|name| self.named.get(*name).is_some_and(forbids))
    }
}
