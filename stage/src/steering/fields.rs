//! Parts that several of the director's requests have.

use scenes::Selector;
use world_model::document::forms::{Many, Number, Or, Text, Unread, Word};
use world_model::world::read_literal;
use world_model::{Diagnostics, Name, Node, Time, Type, Value};

use crate::Stage;

/// The `detail` of a scene that was cancelled with none.
pub(super) const ON_REQUEST: &str = "it was cancelled on request";

/// What `read_instant` reads.
pub(super) type TimeOrClock = Or<Number, Text>;

world_model::keys! {
    /// The situations that have one of these names, tags or decks.
    pub(crate) struct SelectionKeys {
        /// Their names.
        situations: Many<Unread<Word>>,
        /// Their tags.
        tags: Many<Unread<Word>>,
        /// Their decks.
        decks: Many<Unread<Word>>,
    }
}

pub(super) fn read_selector(stage: &Stage, keys: SelectionKeys, diags: &mut Diagnostics) -> Selector {
    if keys.situations.is_empty() && keys.tags.is_empty() && keys.decks.is_empty() {
        diags.error(keys.node, "missing_key", "this selects no situation").hint("add `tags`, `situations` or `decks`");
    }
    let situation = |node| stage.world.schema().reference(node, "situations", "situation", diags);
    let situations = keys.situations.into_iter().filter_map(situation).collect();
    let decks = keys
        .decks
        .into_iter()
        .filter_map(|node| stage.world.schema().reference(node, "decks", "deck", diags))
        .collect();
    Selector { situations, decks, tags: keys.tags.iter().filter_map(|tag| tag.name(diags)).collect() }
}

/// A map of literals. An entity is its id, which stays text until it is bound.
pub(super) fn read_values(stage: &Stage, entries: &[Node], diags: &mut Diagnostics) -> Vec<(Name, Value)> {
    let literals = entries.iter().filter_map(|entry| Some((entry.key(), read_literal(entry, &Type::Unknown, diags)?)));
    literals.filter_map(|(name, json)| Some((name, stage.world.from_json(&json, &Type::Unknown)?))).collect()
}

/// A game time that is not before `earliest`, or a time of day for the first such from then on.
pub(super) fn read_instant(node: &Node, earliest: Time, diags: &mut Diagnostics) -> Option<Time> {
    if node.spelling().is_some_and(|text| text.contains(':')) {
        let that_day = earliest - earliest.of_day() + node.clock(diags)?;
        return Some(if that_day < earliest { that_day + Time::DAY } else { that_day });
    }
    let time = node.duration(diags)?;
    if time < earliest {
        let hint = format!("this is a game time, not a span: use {} or later", earliest.seconds());
        diags.error(node, "out_of_range", format!("{} is too early", time.seconds())).hint(hint);
    }
    Some(time)
}
