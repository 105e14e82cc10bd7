use std::sync::Arc;

use world_model::world::read_literal;
use world_model::{Diagnostics, Eval, Event, Fields, Formula, Json, Name, Node, Schema, Type, Value, World};

use crate::frame::{Params, digest, items, present};

/// The most bindings that are tried for one event in one story or plot; crowds would otherwise multiply without end.
pub(crate) const MAX_TRIES: usize = 2_000_000;

/// A value, or none yet, for each parameter.
pub(crate) type Bound = Vec<Option<Value>>;

/// A pattern for one event, which binds parameters to its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    events: Vec<Name>,
    /// Arguments, and the values that each may have.
    with: Vec<(Name, Vec<Json>)>,
    /// Slots, and the arguments that they stand for.
    bind: Vec<(usize, Name)>,
    condition: Option<Formula>,
    params: Params,
}

impl Cue {
    /// Reads an event's name, or a map.
    pub(crate) fn read(node: &Node, params: &Params, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        if !node.is_map() {
            let events = node.names(diags);
            return Self { events, with: Vec::new(), bind: Vec::new(), condition: None, params: params.clone() };
        }
        let mut fields = node.fields(diags);
        let cue = Self::read_fields(&mut fields, params, schema, diags);
        fields.finish(diags);
        cue
    }

    pub(crate) fn read_fields(
        fields: &mut Fields,
        params: &Params,
        schema: &Arc<Schema>,
        diags: &mut Diagnostics,
    ) -> Self {
        let events = fields.require("event").map(|node| node.names(diags)).unwrap_or_default();
        let (mut with, mut bind) = (Vec::new(), Vec::new());
        for entry in fields.entries("with", diags) {
            let values = entry.items().iter().filter_map(|item| read_literal(item, &Type::Unknown, diags));
            with.push((entry.key(), values.collect()));
        }
        for entry in fields.entries("bind", diags) {
            match params.slot(&entry.key()) {
                Some(slot) => bind.extend(entry.name(diags).map(|argument| (slot, argument))),
                None => _ = diags.unknown(&entry.key_node(), "parameter", &entry.key(), params.names()),
            }
        }
        let condition = fields.get("if").map(|node| params.scope(schema).conjunction(node, diags));
        Self { events, with, bind, condition, params: params.clone() }
    }

    /// The slots that it binds.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        self.bind.iter().map(|(slot, _)| *slot)
    }

    pub(crate) fn binds(&self, slot: usize) -> bool {
        self.slots().any(|bound| bound == slot)
    }

    /// Whether the event is of the right sort, whoever is in it.
    pub(crate) fn hears(&self, event: &Event, world: &World) -> bool {
        let allows = |(argument, allowed): &(Name, Vec<Json>)| {
            event.arg(argument).is_some_and(|value| items(value).iter().any(|one| allowed.contains(&world.json(one))))
        };
        self.events.iter().any(|name| name.as_str() == event.name()) && self.with.iter().all(allows)
    }

    /// What the event has for each slot, if it is of the right sort. A list stands for each of its members.
    pub(crate) fn offer(&self, event: &Event, world: &World) -> Option<Offer<'_>> {
        let choices = |(slot, argument): &(usize, Name)| {
            let (ty, given) = (&self.params.0[*slot].1, event.arg(argument));
            let offered = given.map_or(&[][..], |value| match ty {
                Type::List(_) => std::slice::from_ref(value),
                _ => items(value),
            });
            let values: Vec<Value> = offered.iter().filter_map(|value| world.coerce(value, ty)).collect();
            let mut by_digest: Vec<_> = values.iter().map(digest).zip(0..).collect();
            by_digest.sort_unstable();
            Choices { values, by_digest }
        };
        self.hears(event, world).then(|| Offer { cue: self, choices: self.bind.iter().map(choices).collect() })
    }
}

/// One event as one cue reads it.
pub(crate) struct Offer<'c> {
    cue: &'c Cue,
    /// For each of the cue's `bind`.
    choices: Vec<Choices>,
}

/// The values that one slot may take.
struct Choices {
    values: Vec<Value>,
    /// Sorted, each with its position in `values`.
    by_digest: Vec<(u64, usize)>,
}

impl Choices {
    fn contains(&self, value: &Value) -> bool {
        let wanted = digest(value);
        let from = &self.by_digest[self.by_digest.partition_point(|(other, _)| *other < wanted)..];
        from.iter().take_while(|(other, _)| *other == wanted).any(|(_, at)| self.values[*at] == *value)
    }
}

impl Offer<'_> {
    /// Each slot, and the values that it may take.
    pub(crate) fn values(&self) -> impl Iterator<Item = (usize, &[Value])> {
        self.cue.slots().zip(self.choices.iter().map(|choices| &choices.values[..]))
    }

    /// Every way in which the event agrees with what is bound, with the rest bound too. It adds the bindings that
    /// there are to `tries`, and tries none if that is then above `MAX_TRIES`.
    pub(crate) fn fits(&self, bound: &Bound, world: &World, tries: &mut usize) -> Vec<Bound> {
        let agrees = |(slot, choices): (usize, &Choices)| bound[slot].as_ref().is_none_or(|old| choices.contains(old));
        if !self.cue.slots().zip(&self.choices).all(agrees) {
            return Vec::new();
        }
        let free = || self.values().filter(|(slot, _)| bound[*slot].is_none());
        let ways = free().fold(1, |ways: usize, (_, values)| ways.saturating_mul(values.len()));
        *tries = tries.saturating_add(ways);
        if ways == 0 || *tries > MAX_TRIES {
            return Vec::new();
        }
        let mut fits = vec![bound.clone()];
        for (slot, values) in free() {
            let with = |fit: &Bound, value: &Value| {
                let mut fit = fit.clone();
                fit[slot] = Some(value.clone());
                fit
            };
            fits = fits.iter().flat_map(|fit| values.iter().map(|value| with(fit, value))).collect();
        }
        if let Some(condition) = &self.cue.condition {
            fits.retain(|fit| Eval::new(world, &present(&frame(fit, &self.cue.params), world)).holds(condition));
        }
        fits
    }
}

/// With the zero of its type for whatever is not bound.
pub(crate) fn frame(bound: &Bound, params: &Params) -> Vec<Value> {
    bound.iter().zip(&params.0).map(|(value, (_, ty))| value.clone().unwrap_or_else(|| ty.zero())).collect()
}
