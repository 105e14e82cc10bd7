use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::{Diagnostics, Event, Name, Node, Schema, Scope, Time, Type, World};

use crate::cue::{Bound, Cue};
use crate::effects::Effects;
use crate::frame::Params;

/// The most unfinished tellings of one story; beyond it the oldest are dropped.
const MAX_TELLINGS: usize = 1_000;

#[derive(Debug)]
struct Step {
    cue: Cue,
    /// Events that must not come between the step before and this one.
    unless: Vec<Cue>,
}

#[derive(Debug)]
pub struct Story {
    pub(super) params: Params,
    steps: Vec<Step>,
    within: Time,
    pub(super) effects: Effects,
    /// Of all that gives an unfinished telling its meaning.
    pub(super) digest: u64,
}

/// A story as far as it has come for some people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Telling {
    pub(super) bound: Bound,
    pub(super) began: Time,
    /// One for each step so far, of the caller's choosing.
    pub(super) marks: Vec<u64>,
}

/// What one event did to the tellings.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) finished: Vec<Telling>,
    pub(super) overflowed: bool,
}

impl Story {
    pub fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let params = fields.get("params").map(|node| Scope::read_params(node, &Type::Entity, diags));
        let params = Params(params.unwrap_or_default());
        let (listed, mut steps) = (fields.require("steps"), Vec::new());
        for node in listed.map_or(&[][..], Node::items) {
            let mut fields = node.fields(diags);
            let cue = Cue::read_fields(&mut fields, &params, schema, diags);
            let unless = fields.items("unless");
            if let Some(first) = unless.first().filter(|_| steps.is_empty()) {
                let message = "`unless` is about the time since the step before, and the first step has none";
                diags.error(first, "contradiction", message).hint("move it to the next step");
            }
            let unless = unless.iter().map(|node| Cue::read(node, &params, schema, diags)).collect();
            fields.finish(diags);
            steps.push(Step { cue, unless });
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
        self.steps.iter().flat_map(|step| step.unless.iter().chain([&step.cue])).any(|cue| cue.hears(event, world))
    }

    /// Whether a stored telling can be one of this story.
    pub(super) fn admits(&self, telling: &Telling) -> bool {
        telling.marks.len() < self.steps.len() && telling.bound.len() == self.params.0.len()
    }

    /// Takes every telling as far as this event takes it, and begins new ones.
    pub(super) fn follow(&self, tellings: &mut Vec<Telling>, event: &Event, mark: u64, world: &World) -> Progress {
        let mut advanced = Vec::new();
        let mut stays = |telling: &Telling| {
            let Some(step) = self.steps.get(telling.marks.len()) else { return false };
            let breaks = |cue: &Cue| !cue.fits(event, &telling.bound, world).is_empty();
            if event.time - telling.began > self.within {
                return false;
            }
            let fits = step.cue.fits(event, &telling.bound, world);
            if fits.is_empty() {
                return !step.unless.iter().any(breaks);
            }
            // A step that brings in somebody new may yet be taken again with somebody else.
            let stays = !fits.contains(&telling.bound) && !step.unless.iter().any(breaks);
            let marks = [&telling.marks[..], &[mark]].concat();
            let next = fits.into_iter().map(|bound| Telling { bound, began: telling.began, marks: marks.clone() });
            advanced.extend(next.take((2 * MAX_TELLINGS).saturating_sub(advanced.len())));
            stays
        };
        tellings.retain(&mut stays);
        stays(&Telling { bound: vec![None; self.params.0.len()], began: event.time, marks: Vec::new() });

        let mut progress = Progress { finished: Vec::new(), overflowed: advanced.len() >= 2 * MAX_TELLINGS };
        for telling in advanced {
            let list = if telling.marks.len() == self.steps.len() { &mut progress.finished } else { &mut *tellings };
            // Of two with the same people at the same step, the later has the longer to live.
            match list.iter().position(|old| old.marks.len() == telling.marks.len() && old.bound == telling.bound) {
                Some(at) if list[at].began > telling.began => continue,
                Some(at) => drop(list.remove(at)),
                None => {}
            }
            list.push(telling);
        }
        progress.overflowed |= tellings.drain(..tellings.len().saturating_sub(MAX_TELLINGS)).count() > 0;
        progress
    }
}
