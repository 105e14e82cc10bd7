//! Matching an event: for a trigger, an exit, a schedule's `on`, a story's step and a plot's atom alike.

use super::{Formula, Scope};
use crate::Json;
use crate::base::{Name, Type, Value};
use crate::document::forms::{Conditions, Many, Named, Or, Text, Word};
use crate::document::{Diagnostics, Keys, Node};
use crate::world::{Event, World, read_literal};

crate::keys! {
    /// What is asked of an event besides its name.
    pub struct EventTestKeys {
        /// For an argument of the event, the value or values that it must have.
        with: Named<Many<Text>>,
        /// For a role, variable or parameter, the event's argument that it takes.
        bind: Named<Word>,
        /// Conditions that must hold.
        condition as "if": Conditions,
    }

    pub struct EventPatternKeys {
        /// An emitted event's name or a kind of event, or a list of them.
        event!: Many<Word>,
        ..test: EventTestKeys,
    }
}

/// An event's name, or a whole pattern.
pub type EventForm<'n> = Or<Word, EventPatternKeys<'n>>;

/// An event, or what has been kept of one.
pub trait EventLike {
    fn name(&self) -> &str;
    fn arg(&self, name: &str) -> Option<&Value>;
}

impl EventLike for Event {
    fn name(&self) -> &str {
        Event::name(self)
    }

    fn arg(&self, name: &str) -> Option<&Value> {
        Event::arg(self, name)
    }
}

/// The names that a pattern may bind, and the scope of its `if`.
pub struct Bindable<'a> {
    /// What such a name is called in a message.
    pub what: &'a str,
    pub names: &'a [(Name, Type)],
    pub scope: &'a Scope,
}

/// Ties a name to an event's argument.
#[derive(Clone, Debug)]
pub struct EventBinding {
    /// The name's position among the `Bindable` ones.
    pub slot: usize,
    pub ty: Type,
    pub argument: Name,
}

#[derive(Clone, Debug, Default)]
pub struct EventPattern {
    pub events: Vec<Name>,
    /// Arguments, and the values that each may have.
    with: Vec<(Name, Vec<Json>)>,
    pub bindings: Vec<EventBinding>,
    /// Its owner tests it, once the bound values are where its scope has them.
    pub condition: Option<Formula>,
}

impl EventPattern {
    pub fn new(events: Vec<Name>, keys: &EventTestKeys, bindable: &Bindable, diags: &mut Diagnostics) -> Self {
        let (mut with, mut bindings) = (Vec::new(), Vec::new());
        for entry in keys.with {
            let values = entry.items().iter().filter_map(|item| read_literal(item, &Type::Unknown, diags));
            with.push((entry.key(), values.collect()));
        }
        for entry in keys.bind {
            let Bindable { what, names, .. } = bindable;
            // A later name shadows an earlier one.
            let Some(slot) = names.iter().rposition(|(name, _)| *name == entry.key()) else {
                diags.unknown(&entry.key_node(), what, &entry.key(), names.iter().map(|(name, _)| name));
                continue;
            };
            bindings.extend(entry.name(diags).map(|argument| EventBinding {
                slot,
                ty: names[slot].1.clone(),
                argument,
            }));
        }
        Self { events, with, bindings, condition: keys.condition.map(|node| bindable.scope.conjunction(node, diags)) }
    }

    /// Reads an `EventForm`.
    pub fn read(node: &Node, bindable: &Bindable, diags: &mut Diagnostics) -> Self {
        if !node.is_map() {
            return Self { events: node.names(diags), ..Self::default() };
        }
        let keys = EventPatternKeys::of(node, diags);
        Self::new(keys.event, &keys.test, bindable, diags)
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.bindings.iter().map(|binding| binding.slot)
    }

    pub fn binds(&self, slot: usize) -> bool {
        self.slots().any(|bound| bound == slot)
    }

    /// Whether the event has one of the names, and the values under `with`. Of a list, any item will do.
    pub fn hears(&self, event: &impl EventLike, world: &World) -> bool {
        let allows = |(argument, allowed): &(Name, Vec<Json>)| {
            let given = event.arg(argument).map_or(&[][..], Value::one_or_many);
            given.iter().any(|value| allowed.contains(&world.json(value)))
        };
        self.events.iter().any(|name| name.as_str() == event.name()) && self.with.iter().all(allows)
    }

    /// The value for each bound slot, if it hears the event and the event has every argument, of the right type.
    pub fn bind(&self, event: &impl EventLike, world: &World) -> Option<Vec<(usize, Value)>> {
        let value =
            |binding: &EventBinding| Some((binding.slot, world.coerce(event.arg(&binding.argument)?, &binding.ty)?));
        self.hears(event, world).then(|| self.bindings.iter().map(value).collect())?
    }
}
