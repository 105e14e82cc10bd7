//! Fetching brains into the processor's cache ahead of their turns.
//!
//! In a large world a turn spends much of its time waiting for memory, one line after another. Reading a little from
//! each line of several brains in a row lets those waits overlap.

use std::hint::black_box;
use std::sync::Arc;

use world_model::EntityId;

use super::Brains;
use crate::state::{Brain, Run};

/// How many brains are fetched together: few enough that they all stay in the nearest cache.
pub(super) const BATCH: usize = 16;

impl Brains {
    pub(super) fn warm(&self, npcs: &[EntityId]) {
        let brains = || npcs.iter().filter_map(|npc| self.brains.get(*npc).as_ref());
        brains().for_each(|brain| _ = black_box((Arc::strong_count(brain), sample(brain))));
        brains().filter_map(|brain| brain.layers.work.as_ref()).for_each(|work| sample_run(&work.run));
    }
}

/// Fields from all over a brain.
#[inline]
fn sample(Brain { body, layers, active, wakes, signature, .. }: &Brain) -> impl Copy {
    (
        (body.actions.len(), body.started, body.spent_at),
        (layers.parts.len(), layers.sub_brains.len(), layers.claimant.is_some(), layers.work.is_some()),
        (active.len(), wakes[0].due, wakes[1].due, wakes[2].due, signature[0], signature[3]),
    )
}

#[inline]
fn sample_run(run: &Run) {
    run.state.frames.iter().step_by(2).take(6).for_each(|frame| _ = black_box(frame.node));
    black_box(run.state.variables.first().map(std::mem::discriminant));
}
