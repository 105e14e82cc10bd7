//! The ways in which one event can bind a pattern's parameters. A list stands for each of its members.

use world_model::expr::{EventBinding, EventPattern};
use world_model::{Eval, Event, Type, Value, World};

use crate::frame::{Parameters, digest, present};

/// The most bindings that are tried for one event in one story or plot; crowds would otherwise multiply without end.
pub(crate) const MAX_TRIES: usize = 2_000_000;

/// A value, or none yet, for each parameter.
pub(crate) type BoundValues = Vec<Option<Value>>;

/// One event as one pattern reads it.
pub(crate) struct EventBindings<'a> {
    pattern: &'a EventPattern,
    params: &'a Parameters,
    /// For each of the pattern's bindings.
    choices: Vec<SlotValues>,
}

/// The values that one slot may take.
struct SlotValues {
    values: Vec<Value>,
    /// Sorted, each with its position in `values`.
    by_digest: Vec<(u64, usize)>,
}

impl SlotValues {
    fn contains(&self, value: &Value) -> bool {
        let wanted = digest(value);
        let from = &self.by_digest[self.by_digest.partition_point(|(other, _)| *other < wanted)..];
        from.iter().take_while(|(other, _)| *other == wanted).any(|(_, at)| self.values[*at] == *value)
    }
}

impl<'a> EventBindings<'a> {
    /// `None` unless the pattern hears the event.
    pub(crate) fn new(pattern: &'a EventPattern, params: &'a Parameters, event: &Event, world: &World) -> Option<Self> {
        let choices = |EventBinding { ty, argument, .. }: &EventBinding| {
            let offered = event.arg(argument).map_or(&[][..], |value| match ty {
                Type::List(_) => std::slice::from_ref(value),
                _ => value.one_or_many(),
            });
            let values: Vec<Value> = offered.iter().filter_map(|value| world.coerce(value, ty)).collect();
            let mut by_digest: Vec<_> = values.iter().map(digest).zip(0..).collect();
            by_digest.sort_unstable();
            SlotValues { values, by_digest }
        };
        pattern.hears(event, world).then(|| Self {
            pattern,
            params,
            choices: pattern.bindings.iter().map(choices).collect(),
        })
    }

    /// Each slot, and the values that it may take.
    pub(crate) fn values(&self) -> impl Iterator<Item = (usize, &[Value])> {
        self.pattern.slots().zip(self.choices.iter().map(|choices| &choices.values[..]))
    }

    /// Every way in which the event agrees with what is bound, with the rest bound too. It adds the bindings that
    /// there are to `tries`, and tries none if that is then above `MAX_TRIES`.
    pub(crate) fn fits(&self, bound: &BoundValues, world: &World, tries: &mut usize) -> Vec<BoundValues> {
        let agrees =
            |(slot, choices): (usize, &SlotValues)| bound[slot].as_ref().is_none_or(|old| choices.contains(old));
        if !self.pattern.slots().zip(&self.choices).all(agrees) {
            return Vec::new();
        }
        let free = || self.values().filter(|(slot, _)| bound[*slot].is_none());
        let ways = free().fold(1, |ways: usize, (_, values)| ways.saturating_mul(values.len()));
        *tries = tries.saturating_add(ways);
        if ways == 0 || *tries > MAX_TRIES {
            return Vec::new();
        }
        let mut fits = vec![bound.clone()];
        for (slot, values) in free() {
            let with = |fit: &BoundValues, value: &Value| {
                let mut fit = fit.clone();
                fit[slot] = Some(value.clone());
                fit
            };
            fits = fits.iter().flat_map(|fit| values.iter().map(|value| with(fit, value))).collect();
        }
        if let Some(condition) = &self.pattern.condition {
            fits.retain(|fit| Eval::new(world, &present(&frame(fit, self.params), world)).holds(condition));
        }
        fits
    }
}

/// With the zero of its type for whatever is not bound.
pub(crate) fn frame(bound: &BoundValues, params: &Parameters) -> Vec<Value> {
    bound.iter().zip(&params.0).map(|(value, (_, ty))| value.clone().unwrap_or_else(|| ty.zero())).collect()
}
