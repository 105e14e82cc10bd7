//! Chooses the order of the slots, and the index that gives each its candidates, by guessing what each order would cost.

use smallvec::SmallVec;

use super::CastJoin;
use super::level::JoinOrder;
use crate::candidates::mean_degree;
use crate::pattern::plan::{MOST_SLOTS, SlotLookup, Slots};
use crate::pattern::term::{IndexPath, Term};

/// What it costs, in about nanoseconds, to examine a word, to look at an entity, and to try one that may have the slot.
const WORD: f64 = 20.0;
const LOOK: f64 = 2.0;
const TRY: f64 = 6.0;

/// One way to fill a slot: what it costs each time, and how many it is likely to give.
#[derive(Clone, Copy)]
struct AccessPath<'a> {
    slot: usize,
    lookup: Option<&'a SlotLookup>,
    /// The slots that must be filled before.
    needs: Slots,
    cost: f64,
    gives: f64,
}

impl AccessPath<'_> {
    #[inline]
    fn is_next(&self, filled: Slots) -> bool {
        filled >> self.slot & 1 == 0 && self.needs & !filled == 0
    }
}

/// Places in a list of ways.
type PathOrder = SmallVec<[u16; 8]>;

impl<'a> CastJoin<'a> {
    /// `None` if some slot has nobody.
    pub(super) fn choose_order(&mut self, first: Option<usize>) -> Option<JoinOrder<'a>> {
        let paths = self.paths()?;
        let starts = first.map_or(Slots::MAX, |slot| 1 << slot);
        let (order, mut filled) = (self.cheapest(&paths, starts)?, 0);
        let level = |path: &u16| {
            let path = &paths[usize::from(*path)];
            let level = self.level(path.slot, path.lookup, filled);
            filled |= 1 << path.slot;
            level
        };
        Some(order.iter().map(level).collect())
    }

    /// The role that is best to begin with, of those that are `allowed`.
    pub fn best_start(&mut self, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let slots = self.slot_plan.slots.iter().enumerate().filter(|(_, slot)| allowed(slot.role));
        let (starts, paths) = (slots.fold(0, |starts, (slot, _)| starts | 1 << slot), self.paths()?);
        Some(self.slot_plan.slots[paths[usize::from(self.cheapest(&paths, starts)?[0])].slot].role)
    }

    fn paths(&mut self) -> Option<Vec<AccessPath<'a>>> {
        let (slot_plan, mut paths, mut sizes) =
            (self.slot_plan, Vec::with_capacity(4 * self.slot_plan.slots.len()), [(0, 0.0); MOST_SLOTS]);
        for (number, slot) in slot_plan.slots.iter().enumerate() {
            let is_like_last = slot.follows != 0 && self.focus.is_none_or(|(focused, _)| focused != number - 1);
            sizes[number] = if is_like_last { sizes[number - 1] } else { self.estimate(number) };
            let (words, size) = Some(sizes[number]).filter(|(words, _)| *words > 0)?;
            paths.push(AccessPath {
                slot: number,
                lookup: None,
                needs: slot.follows,
                cost: WORD * words as f64 + TRY * size,
                gives: size,
            });
            for lookup in slot.lookups.iter().filter(|lookup| self.reader.active[lookup.condition]) {
                let (overhead, offered, among) =
                    self.reach(number, &self.plan.roles[slot.role].sources[lookup.source].via);
                let gives = offered * (size / among.max(1.0)).min(1.0);
                let (needs, cost) = (slot.follows | lookup.needs, overhead + LOOK * offered + TRY * gives);
                paths.push(AccessPath { slot: number, lookup: Some(lookup), needs, cost, gives });
            }
        }
        Some(paths)
    }

    /// What asking an index costs, how many it is likely to offer, and among how many entities those are.
    fn reach(&self, slot: usize, via: &IndexPath) -> (f64, f64, f64) {
        let (world, kind_count) = (self.problem.world, self.criteria[slot].kind_count as f64);
        match via {
            &IndexPath::Links { link, backwards, .. } => {
                (8.0, mean_degree(world, link, backwards), world.linked(link, !backwards).len() as f64)
            }
            IndexPath::Within { radius, .. } => {
                let radius = if let Term::Const(radius) = radius { *radius } else { 8.0 };
                // People gather, so each has a few neighbours however small the radius.
                let offered = 2.0 + world.crowding(radius.max(0.0));
                (100.0 + 2.0 * offered, offered, world.placed().len() as f64)
            }
            IndexPath::Around { .. } => (200.0, 1.0, kind_count),
            _ => (10.0 + 10.0 * via.overhead() as f64, via.usual_yield() as f64, kind_count),
        }
    }

    /// From each of `starts` it always takes the way that looks best next.
    fn cheapest(&self, paths: &[AccessPath], starts: Slots) -> Option<PathOrder> {
        let is_first = |at: &u16| paths[usize::from(*at)].is_next(0) && starts >> paths[usize::from(*at)].slot & 1 == 1;
        let mut firsts: PathOrder = (0..u16::try_from(paths.len()).ok()?).filter(is_first).collect();
        firsts.sort_by(|a, b| paths[usize::from(*a)].cost.total_cmp(&paths[usize::from(*b)].cost));
        let (mut least, mut best) = (f64::INFINITY, None);
        for first in firsts {
            let AccessPath { slot, cost: mut total, gives: mut count, .. } = paths[usize::from(first)];
            let (mut order, mut filled) = (PathOrder::from_slice(&[first]), 1 << slot);
            while order.len() < self.slot_plan.slots.len() && (total < least || best.is_none()) {
                let (at, gives) = self.next_path(paths, filled)?;
                (total, count) = (total + count * paths[at].cost, count * gives);
                filled |= 1 << paths[at].slot;
                order.push(at as u16);
            }
            self.budget.spend(((order.len() - 1) * paths.len()) as u64 / 4);
            if total < least || best.is_none() {
                (least, best) = (total, Some(order));
            }
        }
        best
    }

    /// The way to take once these slots are filled, and how many of those whom it gives are likely to pass the checks.
    fn next_path(&self, paths: &[AccessPath], filled: Slots) -> Option<(usize, f64)> {
        let (mut best, mut lowest) = (None, (true, f64::INFINITY));
        for (at, path) in paths.iter().enumerate().filter(|(_, path)| path.is_next(filled)) {
            // Walking everyone comes last.
            if path.lookup.is_some() || lowest.0 {
                let gives = path.gives * self.share(path, filled);
                // Of two ways, the one that adds less for what it costs is better taken first.
                let sort_by_score =
                    if path.lookup.is_some() { (false, (gives - 1.0) / path.cost) } else { (true, gives) };
                if best.is_none() || sort_by_score < lowest {
                    (best, lowest) = (Some((at, gives)), sort_by_score);
                }
            }
        }
        best
    }

    /// The checks that filling a slot after these makes possible.
    pub(super) fn checks(&self, slot: usize, filled: Slots) -> impl Iterator<Item = usize> {
        self.slot_plan.slots[slot].checks.iter().copied().filter(move |&check| {
            let check = &self.slot_plan.checks[check];
            check.slots & !filled == 1 << slot && self.reader.active[check.condition]
        })
    }

    /// The share of a way's candidates that are likely to pass those.
    fn share(&self, path: &AccessPath, filled: Slots) -> f64 {
        let further = self
            .checks(path.slot, filled)
            .filter(|check| path.lookup.is_none_or(|lookup| lookup.check != Some(*check)));
        let in_order = if self.slot_plan.slots[path.slot].follows == 0 { 1.0 } else { 0.4 };
        further.fold(in_order, |share, check| share * self.slot_plan.checks[check].share)
    }
}
