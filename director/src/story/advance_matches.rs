//! What an event, or a removal, does to a story's partial matches.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use world_model::{EntityId, Event, World};

use super::Story;
use super::partial::{PartialMatch, PartialMatches};
use crate::event_bindings::{EventBindings, MAX_TRIES};
use crate::frame::{entities, without};

/// The most partial matches of one story, which bounds its memory. Beyond it the oldest are dropped.
const MAX_PARTIAL: usize = 1_000_000;

/// What one event did.
#[derive(Default)]
pub(super) struct EventProgress {
    pub(super) finished: Vec<PartialMatch>,
    /// Removed entities that the event has put into partial matches.
    pub(super) missing: Vec<EntityId>,
    /// How many bindings were tried.
    pub(super) work: usize,
    /// Which limit has lost matches, if one has.
    pub(super) limit: Option<String>,
}

impl Story {
    /// Takes every partial match as far as this event takes it, and begins new ones.
    pub(super) fn follow(&self, open: &mut PartialMatches, event: &Event, mark: u64, world: &World) -> EventProgress {
        while let Some((_, number)) = open.oldest().filter(|(began, _)| event.time - *began > self.within) {
            open.take(number, self);
        }
        let all_bindings: Vec<Vec<Option<EventBindings>>> = self
            .steps
            .iter()
            .map(|step| {
                step.patterns.iter().map(|pattern| EventBindings::new(pattern, &self.params, event, world)).collect()
            })
            .collect();
        let mut concerned = BTreeSet::new();
        for (step, all_bindings) in all_bindings.iter().enumerate().skip(1) {
            for (pattern, bindings) in all_bindings.iter().enumerate() {
                concerned.extend(bindings.iter().flat_map(|bindings| open.concerned(self, step, pattern, bindings)));
            }
        }

        let (mut advanced, mut progress) = (Vec::new(), EventProgress::default());
        // Returns whether the partial match is used up or broken.
        let mut advance = |partial: &PartialMatch| {
            let mut fits = all_bindings[partial.marks.len()].iter().map(|bindings| {
                let Some(bindings) = bindings else { return Vec::new() };
                bindings.fits(&partial.bound, world, &mut progress.work)
            });
            let next = fits.next().unwrap_or_default();
            // A step that brings in somebody new may yet be taken again with somebody else.
            let over = next.contains(&partial.bound) || fits.any(|fits| !fits.is_empty());
            let marks = [&partial.marks[..], &[mark]].concat();
            let later = |bound| PartialMatch { bound, began: partial.began, marks: marks.clone() };
            advanced.extend(next.into_iter().map(later));
            over
        };
        for number in concerned {
            if open.table.get(&number).is_some_and(|partial| advance(partial)) {
                open.take(number, self);
            }
        }
        advance(&PartialMatch { bound: vec![None; self.params.0.len()], began: event.time, marks: Vec::new() });
        if progress.work > MAX_TRIES {
            progress.limit = Some(format!("one `{}` could fit it in more than {MAX_TRIES} ways", event.name()));
        }

        let mut places = FxHashMap::<u64, usize>::default();
        for partial in advanced {
            if partial.marks.len() < self.steps.len() {
                progress.missing.extend(partial.entities().filter(|entity| !world.exists(*entity)));
                open.add(partial, self);
                continue;
            }
            let place = *places.entry(partial.identity()).or_insert(progress.finished.len());
            match progress.finished.get_mut(place).filter(|old| old.is_twin_of(&partial)) {
                Some(old) if old.began > partial.began => {}
                Some(old) => *old = partial,
                None => progress.finished.push(partial),
            }
        }
        while let Some((_, number)) = open.oldest().filter(|_| open.table.len() > MAX_PARTIAL) {
            open.take(number, self);
            progress.limit.get_or_insert_with(|| format!("it has more than {MAX_PARTIAL} partial matches"));
        }
        progress
    }

    /// A partial match ends if a later step is about the removed entity, and otherwise goes on with nobody.
    pub(super) fn forget(&self, open: &mut PartialMatches, removed: EntityId) {
        for number in open.holding(removed) {
            let Some(mut partial) = open.take(number, self) else { continue };
            let later = self.steps[partial.marks.len()..].iter().flat_map(|step| step.patterns[0].slots());
            if !later.filter_map(|slot| partial.bound[slot].as_ref()).flat_map(entities).any(|one| one == removed) {
                partial.bound.iter_mut().flatten().for_each(|value| *value = without(value, &|one| one == removed));
                open.add(partial, self);
            }
        }
    }
}
