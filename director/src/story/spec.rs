use std::sync::Arc;

use world_model::document::Keys;
use world_model::document::forms::{self, At, Duration, Many, Statements};
use world_model::expr::{EventForm, EventPattern, EventPatternKeys};
use world_model::{Diagnostics, Event, Name, Node, Schema, Scope, Time, World};

use crate::effects::Effects;
use crate::frame::Parameters;

world_model::keys! {
    pub struct StoryKeys {
        /// Names of entities that its steps bind, or a map from names to types.
        params: forms::Params,
        /// Event patterns, in order.
        steps!: At<Many<StoryStepKeys<'n>>>,
        /// The longest time from the first step to the last.
        within: Duration = Time::NEVER,
        /// Statements that run all or none.
        effects: Statements,
    }

    pub struct StoryStepKeys {
        /// Events that must not come since the step before.
        unless: Many<EventForm<'n>>,
        ..pattern: EventPatternKeys,
    }
}

#[derive(Debug)]
pub(super) struct StoryStep {
    /// The step's own, and then those of `unless`: events that must not come between the step before and this one.
    pub(super) patterns: Vec<EventPattern>,
    /// For each slot, whether an earlier step binds it.
    pub(super) bound_before: Vec<bool>,
}

#[derive(Debug)]
pub struct Story {
    pub(super) params: Parameters,
    pub(super) steps: Vec<StoryStep>,
    pub(super) within: Time,
    pub(super) effects: Effects,
    /// Of all that gives a partial match its meaning.
    pub(super) digest: u64,
}

impl Story {
    pub fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let keys = StoryKeys::of(node, diags);
        let params = Parameters(Scope::read_params(keys.params, diags));
        let (scope, mut steps) = (params.scope(schema), Vec::<StoryStep>::new());
        let (bindable, (listed, written)) = (params.bindable(&scope), keys.steps.unzip());
        for StoryStepKeys { unless, pattern, .. } in written.unwrap_or_default() {
            let pattern = EventPattern::new(pattern.event, &pattern.test, &bindable, diags);
            if let Some(first) = unless.first().filter(|_| steps.is_empty()) {
                let message = "`unless` is about the time since the step before, and the first step has none";
                diags.error(first, "contradiction", message).hint("move it to the next step");
            }
            let patterns = [pattern]
                .into_iter()
                .chain(unless.iter().map(|node| EventPattern::read(node, &bindable, diags)))
                .collect();
            let bound_before =
                (0..params.0.len()).map(|slot| steps.iter().any(|step| step.patterns[0].binds(slot))).collect();
            steps.push(StoryStep { patterns, bound_before });
        }
        if let Some(listed) = listed.filter(|_| steps.is_empty()) {
            listed.expected::<()>("at least one step", "[{event: insulted}]", diags);
        }
        let (within, effects) = (keys.within, Effects::read(keys.effects, &scope, diags));
        let source = |key| node.get(key).map(Node::to_json).unwrap_or_default();
        let digest = Name::digest_of(&format!("{}{}", source("params"), source("steps")));
        Self { params, steps, within, effects, digest }
    }

    pub(super) fn hears(&self, event: &Event, world: &World) -> bool {
        self.steps.iter().flat_map(|step| &step.patterns).any(|pattern| pattern.hears(event, world))
    }
}
