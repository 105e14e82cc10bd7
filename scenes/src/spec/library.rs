use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Library, Tree};
use world_model::document::forms::Named;
use world_model::document::{Content, Keys};
use world_model::{Diagnostics, Formula, Name, Node, Schema, Time, Type};

use super::deck::DeckKeys;
use super::hand_over::HandOver;
use super::names::find;
use super::situation::SituationKeys;
use super::{Deck, PacingSpan, Situation};

world_model::keys! {
    /// The content sections that this crate gives meaning to.
    pub struct SituationSections {
        /// Pieces of life, each with who can play it and what they then do.
        situations: Named<SituationKeys<'n>>,
        /// Sets of situations, of which some are drawn by their odds at fixed times.
        decks: Named<DeckKeys<'n>>,
    }
}

/// The situations of one edition of a world's content.
#[derive(Clone, Default)]
pub struct SituationLibrary {
    schema: Arc<Schema>,
    library: Arc<Library>,
    /// In order of name.
    pub(crate) situations: Vec<Arc<Situation>>,
    /// Those that can compete for people, by falling priority and weight.
    pub(crate) rivals: Vec<Arc<Situation>>,
    /// Each with its situations.
    pub(crate) decks: BTreeMap<Name, (Deck, Vec<Arc<Situation>>)>,
    /// The situations that an event may trigger, by the digest of its name.
    triggered: BTreeMap<u64, Vec<Arc<Situation>>>,
    /// How many starts each rule allows and how long one counts, by the rule's id.
    pub(crate) windows: BTreeMap<u64, (usize, Time)>,
}

impl SituationLibrary {
    pub fn compile(schema: &Arc<Schema>, library: &Arc<Library>, diags: &mut Diagnostics) -> Self {
        let mut situation_library = Self { schema: schema.clone(), library: library.clone(), ..Self::default() };
        let decks = schema
            .definitions
            .section("decks")
            .map(|(name, node)| (name.clone(), (Deck::read(name, node, schema, diags), Vec::new())));
        situation_library.decks = decks.collect();
        for (name, _) in schema.definitions.section("situations") {
            let Some(node) = schema.definitions.situation(name, diags) else { continue };
            // It may name roles that only its variants have, so the rest of it is checked with them.
            if node.get("abstract").is_some_and(|flag| !flag.is_null() && flag.bool(diags) == Some(true)) {
                SituationKeys::of(&node, diags);
                continue;
            }
            let situation = Arc::new(Situation::read(name, &node, schema, library, diags));
            if let Some((_, situations)) =
                situation.deck.as_ref().and_then(|deck| situation_library.decks.get_mut(deck))
            {
                situations.push(situation.clone());
            }
            for event in situation.trigger_events() {
                let booked = situation_library.triggered.entry(event.digest()).or_default();
                if booked.last().is_none_or(|last| last.name != *name) {
                    booked.push(situation.clone());
                }
            }
            for rule in &situation.rules {
                if let PacingSpan::Within(window) = rule.span {
                    situation_library.windows.insert(rule.id, (rule.times, window));
                }
            }
            situation_library.situations.push(situation);
        }
        let rivals = situation_library.situations.iter().filter(|situation| situation.auto && !situation.is_overlay());
        situation_library.rivals = rivals.cloned().collect();
        situation_library.rivals.sort_by_key(|situation| Reverse((situation.priority, situation.weight.to_bits())));
        situation_library.situations().for_each(|situation| situation_library.check_hand_overs(situation, diags));
        situation_library
    }

    /// Compiles a spec that is not stored, for a preview.
    pub fn inline(&self, spec: &Node, diags: &mut Diagnostics) -> Situation {
        let mut definitions = world_model::Definitions::clone(&self.schema.definitions);
        definitions.insert("situations", Name::default(), spec.clone());
        let spec = definitions.situation(&Name::default(), diags).unwrap_or_else(|| spec.clone());
        let situation = Situation::read(&Name::default(), &spec, &self.schema, &self.library, diags);
        self.check_hand_overs(&situation, diags);
        situation
    }

    /// A situation with more conditions on its cast. A scene of it is one of the situation as it was.
    pub fn narrowed(&self, situation: &Arc<Situation>, conditions: &[Node], diags: &mut Diagnostics) -> Arc<Situation> {
        let Some(first) = conditions.first() else { return situation.clone() };
        let spec = &situation.spec;
        let all = spec.get("where").map_or(&[][..], Node::items).iter().chain(conditions).cloned().collect();
        let others = spec.children().iter().filter(|entry| entry.key() != "where").cloned();
        let (spec, mut found) =
            (spec.with_map(others.chain([first.with(Content::List(all)).keyed("where")])), Diagnostics::default());
        let pattern = Situation::read_pattern(&spec, &self.schema, &mut found);
        // The warnings were given when it was posted.
        found
            .into_vec()
            .into_iter()
            .filter(|one| one.severity == world_model::Severity::Error)
            .for_each(|one| _ = diags.push(one));
        Arc::new(Situation { pattern, base: Some(situation.clone()), ..Situation::clone(situation) })
    }

    /// The names of the decks.
    pub fn decks(&self) -> impl Iterator<Item = &Name> {
        self.decks.keys()
    }

    fn check_hand_overs(&self, situation: &Situation, diags: &mut Diagnostics) {
        for hand_over in situation.outcomes.values().chain([&situation.completion]).flat_map(|outcome| &outcome.then) {
            if let Some(next) = self.situation(&hand_over.situation) {
                check_hand_over(hand_over, next, diags);
            } else if self
                .schema
                .definitions
                .get("situations", &hand_over.situation)
                .is_some_and(|base| base.get("abstract").is_some())
            {
                let message = format!("`{}` is abstract, so no scene can hand over to it", hand_over.situation);
                diags
                    .error(situation.spec.get("then").unwrap_or(&situation.spec), "contradiction", message)
                    .hint("name one that extends it");
            }
            for (node, given) in &hand_over.pins {
                let goes = |role: usize| {
                    situation
                        .pattern
                        .roles()
                        .get(role)
                        .is_some_and(|own| own.spawn.is_some() && situation.roles[role].stay.is_none())
                };
                if matches!(given.op, world_model::Op::Board(role) if goes(role)) {
                    let message =
                        format!("whoever is made for `{}` goes with this scene, and cannot be handed over", given.text);
                    diags.warning(node, "contradiction", message).hint("add `stay: true` to its `spawn`");
                }
            }
        }
    }

    pub fn situation(&self, name: &Name) -> Option<&Arc<Situation>> {
        self.situations
            .binary_search_by(|situation| situation.name.cmp(name))
            .ok()
            .map(|position| &self.situations[position])
    }

    /// In order of name.
    pub fn situations(&self) -> impl Iterator<Item = &Arc<Situation>> {
        self.situations.iter()
    }

    /// Every tree in it, for restoring the NPCs who run them.
    pub fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.situations().flat_map(|situation| situation.trees())
    }

    pub(crate) fn triggered_by(&self, event: u64) -> &[Arc<Situation>] {
        self.triggered.get(&event).map_or(&[], Vec::as_slice)
    }
}

/// Checks what is handed over against the situation that takes it.
fn check_hand_over(hand_over: &HandOver, next: &Situation, diags: &mut Diagnostics) {
    let mismatch = |node: &Node, wanted: &Type, given: &Formula, diags: &mut Diagnostics| {
        let message = format!("`{}` takes {wanted}, but `{}` is {}", node.key(), given.text, given.ty);
        diags.error(node, "wrong_type", message).hint(format!("see how `{}` declares it", next.name));
    };
    for (node, given) in &hand_over.pins {
        find(&node.key_node(), "role", next.pattern.roles().iter().map(|role| &role.name), diags);
        if given.ty.unify(&Type::Entity).or(given.ty.unify(&Type::list(Type::Entity))).is_none() {
            mismatch(node, &Type::Entity, given, diags);
        }
    }
    for (node, given) in &hand_over.variables {
        let known = next.variables.iter().map(|variable| &variable.name);
        let variable = find(&node.key_node(), "variable", known, diags).map(|index| &next.variables[index]);
        if let Some(variable) = variable.filter(|variable| variable.ty.unify(&given.ty).is_none()) {
            mismatch(node, &variable.ty, given, diags);
        }
    }
}
