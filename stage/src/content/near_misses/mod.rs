//! Tags, events, ids and texts need no declaration, since the game may bring any of them. So one that is unknown is no
//! mistake, but one that is a slip away from a known one gets a warning.

mod uses;
mod vocabulary;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use world_model::document::slip_for;
use world_model::expr::Subject;
use world_model::{Diagnostic, Diagnostics, Kind, Name, Node};

use uses::Use;
pub(super) use uses::uses_in;
pub use vocabulary::Vocabulary;

use crate::Stage;
use crate::event_kinds::fields_of_kind;

/// How many ids are compared with one that is unknown.
const MOST_IDS: usize = 10_000;

/// The fields of built-in events that name a definition, with its section.
const NAMING_FIELDS: [(&str, &str); 4] =
    [("situation", "situations"), ("plot", "plots"), ("watch", "watches"), ("story", "stories")];

impl Stage {
    /// Warns of the near misses in definitions that are being posted, which this world has already.
    pub(super) fn check_names<'n>(&self, posted: impl Iterator<Item = (&'n str, &'n Node)>, diags: &mut Diagnostics) {
        let vocabulary = LazyCell::new(|| self.vocabulary());
        for (section, definition) in posted {
            for used in uses_in(section, definition).iter().filter(|used| !used.mention.gives) {
                if used.mention.subject == Subject::Unfilled {
                    let message = "this text is not an f-string, so its braces are not filled in";
                    used.warn("unfilled_text", message.into(), diags).hint("put `f` before its opening quote");
                } else if !self.world_has(used) {
                    self.check_use(used, &vocabulary, diags);
                }
            }
            if section == "situations" {
                self.check_selected_tags(definition, diags);
            }
        }
    }

    /// What can be told without reading all the content.
    fn world_has(&self, Use { mention, .. }: &Use) -> bool {
        let (world, text) = (&self.world, &mention.text);
        match &mention.subject {
            Subject::Tag => !world.tagged(text).is_empty(),
            Subject::Entity => world.number(text).is_some(),
            Subject::Event => fields_of_kind(text).is_some(),
            Subject::Value(name) => world.schema().attribute_id(name).is_some_and(|id| world.anyone_has_text(id, text)),
            _ => false,
        }
    }

    fn check_use(&self, used: &Use, vocabulary: &Vocabulary, diags: &mut Diagnostics) {
        let (world, text) = (&self.world, &used.mention.text);
        let (mut known, message) = match &used.mention.subject {
            Subject::Tag => (vocabulary.tags(self), format!("nothing has the tag `{text}`, and no content gives it")),
            Subject::Event => (vocabulary.events(), format!("no content emits `{text}`")),
            Subject::Entity => {
                let ids = world.everyone().iter().take(MOST_IDS).map(|entity| world.id(entity).clone());
                (ids.collect(), format!("there is no entity called `{text}`"))
            }
            Subject::Argument(_) => {
                let known = used.events.iter().flat_map(|event| vocabulary.arguments(event));
                (known.collect(), format!("this event is never given the argument `{text}`"))
            }
            Subject::Value(name) => {
                (self.values_of(name, used, vocabulary), format!("nothing makes any `{name}` be `{text}`"))
            }
            Subject::Other | Subject::Unfilled => return,
        };
        // A text that is passed about may become any of these. An argument is never made that way.
        let is_passed = !matches!(used.mention.subject, Subject::Argument(_)) && vocabulary.is_passed_about(text);
        if !known.remove(text)
            && !is_passed
            && let Some(meant) = slip_for(text, known)
        {
            used.warn("near_miss", message, diags).suggest(text, [meant]);
        }
    }

    /// The known values of an attribute, a variable, or a field of a built-in event.
    fn values_of(&self, name: &Name, used: &Use, vocabulary: &Vocabulary) -> BTreeSet<Name> {
        let (world, schema) = (&self.world, self.world.schema());
        let defined = |section| schema.definitions.section(section).map(|(name, _)| name.clone()).collect();
        if !used.events.is_empty() {
            let is_built_in = used.events.iter().all(|event| fields_of_kind(event).is_some());
            return match NAMING_FIELDS.iter().find(|(field, _)| name == field) {
                Some((_, section)) if is_built_in => defined(section),
                None if is_built_in && name.as_str() == "outcome" => ["completed", "aborted"].map(Name::new).into(),
                _ => BTreeSet::new(),
            };
        }
        let mut values = vocabulary.given(&Subject::Value(name.clone()));
        values.extend(schema.variable_id(name).and_then(|id| world.variable(id).text().cloned()));
        match (schema.attribute_id(name), name.as_str()) {
            (Some(id), _) => values.extend(world.sample_texts(id)),
            (None, "kind") => values.extend(Kind::ALL.map(|kind| Name::new(kind.name()))),
            (None, "type") => values.append(&mut defined("types")),
            (None, "their_move") => {
                let contests = schema.definitions.section("contests");
                values.extend(contests.flat_map(|(_, contest)| contest.entries_under("moves")).map(Node::key));
            }
            _ => {}
        }
        values
    }

    /// Warns of a situation's tag that a guard or a control only just misses.
    fn check_selected_tags(&self, situation: &Node, diags: &mut Diagnostics) {
        let guards = self.scenes.guards().flat_map(|(_, guard)| guard.only.iter().chain(&guard.never));
        let selectors = guards.chain(self.scenes.controls().map(|(_, control)| &control.select));
        let selected = LazyCell::new(|| selectors.flat_map(|selector| &selector.tags).collect::<BTreeSet<_>>());
        for node in situation.get("tags").into_iter().flat_map(Node::items) {
            if let Some(tag) = node.spelling().filter(|tag| !selected.contains(tag))
                && let Some(meant) = slip_for(tag, selected.iter())
            {
                let message = format!("a guard or a control is on the tag `{meant}`, and so misses `{tag}`");
                diags.warning(node, "near_miss", message).hint("spell both the same");
            }
        }
    }

    /// Warnings for the `tags` of these selections that no situation has. Only content can give a situation a tag.
    pub(crate) fn unselected_tags<'n>(&self, selections: impl IntoIterator<Item = &'n Node>) -> Vec<Diagnostic> {
        let situations = self.edition.situation_library.situations();
        let known: BTreeSet<_> = situations.flat_map(|situation| &situation.tags).collect();
        let mut diags = Diagnostics::default();
        for node in selections.into_iter().filter_map(|selection| selection.get("tags")).flat_map(Node::items) {
            if let Some(tag) = node.spelling().filter(|tag| !known.contains(tag)) {
                let message = format!("no situation has the tag `{tag}`, so this selects none yet");
                diags.warning(node, "unknown_tag", message).hint("give a situation this tag").suggest(tag, &known);
            }
        }
        diags.into_vec()
    }
}
