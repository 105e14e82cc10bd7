//! Casting problems in a form that Callboard, SQLite and CP-SAT can each be given.

mod draw;
mod spec;

pub use spec::role_name;

use crate::town::{Pos, Town, within};

/// An attribute, by its place in `ATTRIBUTES`, is above or below a bound.
#[derive(Clone)]
pub struct Filter {
    pub attribute: usize,
    pub above: bool,
    pub bound: i64,
}

#[derive(Clone)]
pub struct Role {
    pub is_place: bool,
    pub tag: Option<&'static str>,
    pub filters: Vec<Filter>,
    /// The attribute that it adds to the score.
    pub score: Option<usize>,
}

/// How `a` stands to `b`.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Linked(usize),
    NotLinked(usize),
    Near(i64),
    Inside,
    /// Has more of an attribute.
    Exceeds(usize),
    /// Has the lower number. It keeps the peers from trying a group's members in every order.
    Precedes,
}

#[derive(Clone, Copy)]
pub struct Relation {
    pub a: usize,
    pub test: Test,
    pub b: usize,
}

/// Only the first role can be a place, and only the last a group.
#[derive(Clone)]
pub struct Pattern {
    pub roles: Vec<Role>,
    pub relations: Vec<Relation>,
    /// How many members the last role has.
    group: usize,
}

impl Filter {
    pub fn sign(&self) -> char {
        if self.above { '>' } else { '<' }
    }
}

impl Role {
    pub fn admits(&self, town: &Town, entity: usize) -> bool {
        if self.is_place {
            return town.places.get(entity).is_some_and(|place| self.tag == Some(place.tag));
        }
        town.npcs.get(entity).is_some_and(|npc| {
            let passes = |filter: &Filter| {
                let value = npc.attributes[filter.attribute];
                if filter.above { value > filter.bound } else { value < filter.bound }
            };
            self.tag.is_none_or(|tag| npc.tags.contains(&tag)) && self.filters.iter().all(passes)
        })
    }

    pub fn candidates(&self, town: &Town) -> Vec<usize> {
        (0..town.npcs.len().max(town.places.len())).filter(|&entity| self.admits(town, entity)).collect()
    }

    pub fn score(&self, town: &Town, entity: usize) -> i64 {
        self.score.map_or(0, |attribute| town.npcs[entity].attributes[attribute])
    }
}

impl Test {
    pub fn holds(self, town: &Town, a: usize, b: usize) -> bool {
        let pos = |npc: usize| -> Pos { town.npcs[npc].pos };
        match self {
            Self::Linked(link_type) => town.linked(a, link_type, b),
            Self::NotLinked(link_type) => !town.linked(a, link_type, b),
            Self::Near(radius) => within(pos(a), pos(b), radius),
            Self::Inside => within(pos(a), town.places[b].pos, town.places[b].radius),
            Self::Exceeds(attribute) => town.npcs[a].attributes[attribute] > town.npcs[b].attributes[attribute],
            Self::Precedes => a < b,
        }
    }

    /// Whether few pairs pass, so that an index can lead from one role to the other.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::Linked(_) | Self::Near(_) | Self::Inside)
    }
}

impl Pattern {
    pub fn npc_roles(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&role| !self.roles[role].is_place)
    }

    /// The same problem with a role for each member of the group, as the peers need it.
    pub fn spelt_out(&self) -> Self {
        let (mut flat, last) = (Self { group: 1, ..self.clone() }, self.roles.len() - 1);
        for member in last + 1..last + self.group {
            let rename = |role| if role == last { member } else { role };
            let named = self.relations.iter().filter(|relation| relation.a == last || relation.b == last);
            flat.relations.extend(named.map(|&Relation { a, test, b }| Relation { a: rename(a), test, b: rename(b) }));
            flat.relations.push(Relation { a: member - 1, test: Test::Precedes, b: member });
            flat.roles.push(self.roles[last].clone());
        }
        flat
    }

    /// The score of a cast, if it is one. It judges all three solvers, and shares no code with Callboard.
    pub fn judge(&self, town: &Town, cast: &[usize]) -> Option<i64> {
        let (flat, mut cast) = (self.spelt_out(), cast.to_vec());
        cast.get_mut(self.roles.len() - 1..)?.sort_unstable();
        let valid = cast.len() == flat.roles.len()
            && flat.roles.iter().zip(&cast).all(|(role, &entity)| role.admits(town, entity))
            && flat.npc_roles().all(|role| !cast[role + 1..].contains(&cast[role]))
            && flat.relations.iter().all(|relation| relation.test.holds(town, cast[relation.a], cast[relation.b]));
        valid.then(|| flat.roles.iter().zip(&cast).map(|(role, &entity)| role.score(town, entity)).sum())
    }
}
