use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Library, Tree};
use world_model::document::forms::Named;
use world_model::{Diagnostics, Formula, Name, Node, Schema, Time, Type};

use super::hand_over::HandOver;
use super::names::find;
use super::situation::SituationKeys;
use super::{PacingSpan, Situation};

world_model::keys! {
    /// The content sections that this crate gives meaning to.
    pub struct SituationSections {
        /// Pieces of life, each with who can play it and what they then do.
        situations: Named<SituationKeys<'n>>,
    }
}

/// The situations of one edition of a world's content.
#[derive(Clone, Default)]
pub struct SituationLibrary {
    schema: Arc<Schema>,
    library: Arc<Library>,
    /// In order of name.
    pub(crate) situations: Vec<Arc<Situation>>,
    /// The situations that an event may trigger, by the digest of its name.
    triggered: BTreeMap<u64, Vec<Arc<Situation>>>,
    /// How many starts each rule allows and how long one counts, by the rule's id.
    pub(crate) windows: BTreeMap<u64, (usize, Time)>,
}

impl SituationLibrary {
    pub fn compile(schema: &Arc<Schema>, library: &Arc<Library>, diags: &mut Diagnostics) -> Self {
        let mut situation_library = Self { schema: schema.clone(), library: library.clone(), ..Self::default() };
        for (name, node) in schema.definitions.section("situations") {
            let situation = Arc::new(Situation::read(name, node, schema, library, diags));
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
        situation_library.situations().for_each(|situation| situation_library.check_hand_overs(situation, diags));
        situation_library
    }

    /// Compiles a spec that is not stored, for a preview.
    pub fn inline(&self, spec: &Node, diags: &mut Diagnostics) -> Situation {
        let situation = Situation::read(&Name::default(), spec, &self.schema, &self.library, diags);
        self.check_hand_overs(&situation, diags);
        situation
    }

    fn check_hand_overs(&self, situation: &Situation, diags: &mut Diagnostics) {
        for hand_over in situation.outcomes.values().chain([&situation.completion]).flat_map(|outcome| &outcome.then) {
            if let Some(next) = self.situation(&hand_over.situation) {
                check_hand_over(hand_over, next, diags);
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
