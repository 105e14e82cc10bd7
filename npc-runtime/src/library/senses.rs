//! The `senses` section: what NPCs notice by themselves.

use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{Between, Flag, Many, Period, Statements, Word};
use world_model::expr::Place;
use world_model::{Diagnostics, Name, Node, Schema, Statement, Time, Type};

world_model::keys! {
    /// It has `at` for the event of its own name, or `tags` for entities.
    pub struct SenseKeys {
        /// The event's argument that says where it happens: an entity or a position.
        at: Word,
        /// The event's arguments that one who sees it learns of.
        seen: Many<Word>,
        /// Those that one who sees or only hears it learns of.
        heard: Many<Word>,
        /// Whether it can be seen. Default true.
        visible: Flag = true,
        /// How far it can be heard. A wall halves that. Default 0.
        loudness: Between<0, 1_000_000> = 0.0,
        /// Instead of an event: whoever has all these tags is noticed on coming into sight, as the argument `who`.
        tags: Many<Word>,
        /// With `tags`: how often NPCs look. Default: the setting `recheck`.
        every: Period,
        /// Only NPCs with one of these tags notice it. Default: all.
        noticed_by: Many<Word>,
        /// Statements for each who notices it. They see `self`, `pos`, `saw` and the arguments, which are nobody unless learnt.
        effects: Statements,
    }
}

#[derive(Debug)]
pub(crate) struct Sense {
    pub name: Name,
    /// The names of the events that tell of it.
    pub events: [Name; 2],
    pub at: Name,
    /// The arguments, each with whether it is heard too.
    pub shown: Vec<(Name, bool)>,
    pub visible: bool,
    pub loudness: f64,
    pub tags: Vec<Name>,
    pub every: Time,
    pub noticed_by: Vec<Name>,
    /// `self`, `pos`, `saw` and the arguments are in their frame.
    pub effects: Vec<Statement>,
}

impl Sense {
    pub(super) fn read(name: &Name, node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let SenseKeys { at, mut seen, heard, visible, loudness, tags, every, noticed_by, effects, .. } =
            Keys::of(node, diags);
        if at.is_some() != tags.is_empty() {
            node.expected::<()>("one of `at` and `tags`", "{at: thief, seen: [thief], loudness: 15}", diags);
        }
        let at = at.unwrap_or_else(|| {
            seen = vec![Name::fixed("who")];
            Name::fixed("who")
        });
        seen.retain(|name| !heard.contains(name));
        let shown: Vec<_> =
            seen.into_iter().map(|name| (name, false)).chain(heard.into_iter().map(|name| (name, true))).collect();
        let mut scope = super::scope_of_self(schema);
        scope.bind("pos", Type::Position, Place::Slot(1)).bind("saw", Type::Bool, Place::Slot(2));
        (3..).zip(&shown).for_each(|(slot, (name, _))| _ = scope.bind(name.clone(), Type::Entity, Place::Slot(slot)));
        let (events, every) =
            (["seen", "heard"].map(|how| format!("{name}_{how}").into()), every.unwrap_or(schema.settings.recheck));
        let effects = effects.map(|node| scope.statements(node, diags)).unwrap_or_default();
        Self { name: name.clone(), events, at, shown, visible, loudness, tags, every, noticed_by, effects }
    }
}
