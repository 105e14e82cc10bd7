//! What a director says once for the whole world.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{EntityId, Name, OrdMap, Table, World};

use crate::spec::Situation;

/// The situations that have one of these names or tags, or are in one of these decks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Selector {
    pub situations: Vec<Name>,
    pub tags: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decks: Vec<Name>,
}

impl Selector {
    pub fn matches(&self, situation: &Situation) -> bool {
        self.situations.contains(&situation.name)
            || self.tags.iter().any(|tag| situation.tags.contains(tag))
            || situation.deck.as_ref().is_some_and(|deck| self.decks.contains(deck))
    }
}

/// Turns some situations off, or up, or down. Running scenes go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Control {
    pub select: Selector,
    /// If false, none of them starts, however it is asked for.
    pub enabled: bool,
    /// Multiplies each one's `weight` and `odds`.
    pub weight: f64,
    /// Multiplies how often each one starts by itself.
    #[serde(default = "usual_rate", skip_serializing_if = "is_usual_rate")]
    pub rate: f64,
    /// The most scenes at once, of all of them together.
    pub max_running: Option<usize>,
}

fn usual_rate() -> f64 {
    1.0
}

fn is_usual_rate(rate: &f64) -> bool {
    *rate == usual_rate()
}

/// Limits what one entity, or all who have a tag, are cast in from now on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Guard {
    pub entity: Option<Name>,
    /// Instead of `entity`: it guards whoever has this tag at the time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tagged: Option<Name>,
    /// No other situation may reserve it or give it orders.
    pub only: Option<Selector>,
    /// These may not have it in any role.
    pub never: Option<Selector>,
}

#[derive(Clone, Default)]
pub(crate) struct Guards {
    pub(super) named: Table<Name, Guard>,
    /// By whether they go by a tag, and that or the id.
    by_subject: OrdMap<(bool, Name), Vec<Name>>,
}

impl Guard {
    fn subject(&self) -> (bool, Name) {
        (self.tagged.is_some(), self.tagged.clone().or(self.entity.clone()).unwrap_or_default())
    }
}

impl Guards {
    pub fn all(&self) -> impl Iterator<Item = (&Name, &Guard)> {
        self.named.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    pub fn go_by_tags(&self) -> bool {
        self.by_subject.get_max().is_some_and(|((by_tag, _), _)| *by_tag)
    }

    /// Sets or clears a guard, and returns the one before it.
    pub fn set(&mut self, name: &Name, guard: Option<Guard>) -> Option<Guard> {
        let before = self.named.remove(name);
        if let Some(before) = &before
            && let Some(names) = self.by_subject.get_mut(&before.subject())
        {
            names.retain(|other| other != name);
            if names.is_empty() {
                self.by_subject.remove(&before.subject());
            }
        }
        if let Some(guard) = guard {
            let names = self.by_subject.or_default(guard.subject());
            names.insert(names.partition_point(|other| other < name), name.clone());
            self.named.insert(name.clone(), guard);
        }
        before
    }

    /// The first guard that keeps an entity out of a role of this situation.
    pub fn against(&self, world: &World, entity: EntityId, situation: &Situation, reserving: bool) -> Option<&Name> {
        let forbids = |guard: &Guard| {
            guard.never.as_ref().is_some_and(|never| never.matches(situation))
                || (reserving && guard.only.as_ref().is_some_and(|only| !only.matches(situation)))
        };
        let tags = world.tags(entity).iter().take_while(|_| self.go_by_tags()).map(|tag| (true, tag.clone()));
        [(false, world.id(entity).clone())]
            .into_iter()
            .chain(tags)
            .filter_map(|subject| self.by_subject.get(&subject))
            .flatten()
            .find(|name| self.named.get(*name).is_some_and(forbids))
    }
}
