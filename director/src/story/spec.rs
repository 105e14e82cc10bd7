use std::sync::Arc;

use world_model::{Diagnostics, Event, Name, Node, Schema, Scope, Time, Type, World};

use super::partial::PartialMatch;
use crate::cue::Cue;
use crate::effects::Effects;
use crate::frame::Params;

#[derive(Debug)]
pub(super) struct Step {
    /// The step's own, and then those of `unless`: events that must not come between the step before and this one.
    pub(super) cues: Vec<Cue>,
    /// For each slot, whether an earlier step binds it.
    pub(super) bound_before: Vec<bool>,
}

#[derive(Debug)]
pub struct Story {
    pub(super) params: Params,
    pub(super) steps: Vec<Step>,
    pub(super) within: Time,
    pub(super) effects: Effects,
    /// Of all that gives a partial match its meaning.
    pub(super) digest: u64,
}

impl Story {
    pub fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let params = fields.get("params").map(|node| Scope::read_params(node, &Type::Entity, diags));
        let params = Params(params.unwrap_or_default());
        let (listed, mut steps) = (fields.require("steps"), Vec::<Step>::new());
        for node in listed.map_or(&[][..], Node::items) {
            let mut fields = node.fields(diags);
            let cue = Cue::read_fields(&mut fields, &params, schema, diags);
            let unless = fields.items("unless");
            if let Some(first) = unless.first().filter(|_| steps.is_empty()) {
                let message = "`unless` is about the time since the step before, and the first step has none";
                diags.error(first, "contradiction", message).hint("move it to the next step");
            }
            let cues =
                [cue].into_iter().chain(unless.iter().map(|node| Cue::read(node, &params, schema, diags))).collect();
            fields.finish(diags);
            let bound_before =
                (0..params.0.len()).map(|slot| steps.iter().any(|step| step.cues[0].binds(slot))).collect();
            steps.push(Step { cues, bound_before });
        }
        if let Some(listed) = listed.filter(|_| steps.is_empty()) {
            listed.expected::<()>("at least one step", "[{event: insulted}]", diags);
        }
        let within = fields.get("within").and_then(|node| node.duration(diags)).unwrap_or(Time::NEVER);
        let effects = Effects::read(&mut fields, "effects", &params.scope(schema), diags);
        fields.finish(diags);
        let source = |key| node.get(key).map(Node::to_json).unwrap_or_default();
        let digest = Name::digest_of(&format!("{}{}", source("params"), source("steps")));
        Self { params, steps, within, effects, digest }
    }

    pub(super) fn hears(&self, event: &Event, world: &World) -> bool {
        self.steps.iter().flat_map(|step| &step.cues).any(|cue| cue.hears(event, world))
    }

    /// Whether a stored partial match can be one of this story.
    pub(super) fn admits(&self, partial: &PartialMatch) -> bool {
        partial.marks.len() < self.steps.len() && partial.bound.len() == self.params.0.len()
    }
}
