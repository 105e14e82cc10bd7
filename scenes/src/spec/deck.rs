//! The `decks` section.

use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Period, Whole};
use world_model::{Diagnostics, Formula, Name, Node, Schema, Scope, Time};

world_model::keys! {
    pub struct DeckKeys {
        /// It draws at each multiple of this. Default 1h.
        every: Period = Time::HOUR,
        /// The most scenes that it starts each time. Default 1.
        draw: Whole<0, 1_000> = 1,
        /// Conditions on the clock, variables and named entities, without which it does not draw.
        when: Conditions,
        /// The situations of so many latest draws are passed over while another can be cast. Default 0.
        recent: Whole<0, 1_000> = 0,
    }
}

/// Starts some of its situations at fixed times, each drawn by its odds.
#[derive(Clone)]
pub(crate) struct Deck {
    pub name: Name,
    pub every: Time,
    pub draw: usize,
    pub when: Option<Formula>,
    pub recent: usize,
}

impl Deck {
    pub(super) fn read(name: &Name, node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let DeckKeys { every, draw, when, recent, .. } = Keys::of(node, diags);
        let when = when.map(|node| Scope::new(schema).conjunction(node, diags));
        Self { name: name.clone(), every, draw: draw as usize, when, recent: recent as usize }
    }
}
