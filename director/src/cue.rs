use std::sync::Arc;

use world_model::world::read_literal;
use world_model::{Diagnostics, Eval, Event, Fields, Formula, Json, Name, Node, Schema, Type, Value, World};

use crate::frame::{Params, items};

/// The most ways in which one event may fit one cue; two crowds would otherwise multiply.
const MAX_FITS: usize = 1_000;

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

    pub(crate) fn binds(&self, slot: usize) -> bool {
        self.bind.iter().any(|(bound, _)| *bound == slot)
    }

    /// Whether the event is of the right sort, whoever is in it.
    pub(crate) fn hears(&self, event: &Event, world: &World) -> bool {
        let allows = |(argument, allowed): &(Name, Vec<Json>)| {
            event.arg(argument).is_some_and(|value| items(value).iter().any(|one| allowed.contains(&world.json(one))))
        };
        self.events.iter().any(|name| name.as_str() == event.name()) && self.with.iter().all(allows)
    }

    /// Every way in which the event agrees with what is bound, with the rest bound too. An argument that is a
    /// list stands for each of its members.
    pub(crate) fn fits(&self, event: &Event, bound: &Bound, world: &World) -> Vec<Bound> {
        if !self.hears(event, world) {
            return Vec::new();
        }
        let mut fits = vec![bound.clone()];
        for (slot, argument) in &self.bind {
            let (ty, given) = (&self.params.0[*slot].1, event.arg(argument));
            let offered = given.map_or(&[][..], |value| match ty {
                Type::List(_) => std::slice::from_ref(value),
                _ => items(value),
            });
            let values: Vec<Value> = offered.iter().filter_map(|value| world.coerce(value, ty)).collect();
            let extended = fits.iter().flat_map(|fit| {
                let agrees = |value: &&Value| fit[*slot].as_ref().is_none_or(|old| old == *value);
                values.iter().filter(agrees).map(|value| {
                    let mut fit = fit.clone();
                    fit[*slot] = Some(value.clone());
                    fit
                })
            });
            fits = extended.take(MAX_FITS).collect();
        }
        if let Some(condition) = &self.condition {
            fits.retain(|fit| Eval::new(world, &frame(fit, &self.params)).holds(condition));
        }
        fits
    }
}

/// With the zero of its type for whatever is not bound.
pub(crate) fn frame(bound: &Bound, params: &Params) -> Vec<Value> {
    bound.iter().zip(&params.0).map(|(value, (_, ty))| value.clone().unwrap_or_else(|| ty.zero())).collect()
}
