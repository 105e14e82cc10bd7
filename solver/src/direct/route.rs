//! Chooses the order of the slots, and the index that gives each its candidates, by guessing what each order would cost.

use smallvec::SmallVec;
use world_model::LinkTypeId;

use super::Direct;
use super::level::Route;
use crate::plan::{Lead, MOST_SLOTS, Slots};
use crate::term::{Term, Via};

/// What it costs, in about nanoseconds, to examine a word, to look at an entity, and to try one that may have the slot.
const WORD: f64 = 20.0;
const LOOK: f64 = 2.0;
const TRY: f64 = 6.0;

/// One way to fill a slot: what it costs each time, and how many it is likely to give.
#[derive(Clone, Copy)]
struct Way<'a> {
    slot: usize,
    lead: Option<&'a Lead>,
    /// The slots that must be filled before.
    needs: Slots,
    cost: f64,
    gives: f64,
}

impl Way<'_> {
    #[inline]
    fn is_next(&self, filled: Slots) -> bool {
        filled >> self.slot & 1 == 0 && self.needs & !filled == 0
    }
}

/// Places in a list of ways.
type Order = SmallVec<[u16; 8]>;

impl<'a> Direct<'a> {
    /// `None` if some slot has nobody.
    pub(super) fn route(&mut self) -> Option<Route<'a>> {
        let ways = self.ways()?;
        let starts = self.focus.map_or(Slots::MAX, |(slot, _)| 1 << slot);
        let (order, mut filled) = (self.cheapest(&ways, starts)?, 0);
        let level = |way: &u16| {
            let way = &ways[usize::from(*way)];
            let level = self.level(way.slot, way.lead, filled);
            filled |= 1 << way.slot;
            level
        };
        Some(order.iter().map(level).collect())
    }

    /// The role that is best to begin with, of those that are `allowed`.
    pub fn best_start(&mut self, allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let slots = self.outline.slots.iter().enumerate().filter(|(_, slot)| allowed(slot.role));
        let (starts, ways) = (slots.fold(0, |starts, (slot, _)| starts | 1 << slot), self.ways()?);
        Some(self.outline.slots[ways[usize::from(self.cheapest(&ways, starts)?[0])].slot].role)
    }

    fn ways(&mut self) -> Option<Vec<Way<'a>>> {
        let (outline, mut ways, mut sizes) =
            (self.outline, Vec::with_capacity(4 * self.outline.slots.len()), [(0, 0.0); MOST_SLOTS]);
        for (number, slot) in outline.slots.iter().enumerate() {
            let is_like_last = slot.follows != 0 && self.focus.is_none_or(|(focused, _)| focused != number - 1);
            sizes[number] = if is_like_last { sizes[number - 1] } else { self.estimate(number) };
            let (words, size) = Some(sizes[number]).filter(|(words, _)| *words > 0)?;
            ways.push(Way {
                slot: number,
                lead: None,
                needs: slot.follows,
                cost: WORD * words as f64 + TRY * size,
                gives: size,
            });
            for lead in slot.leads.iter().filter(|lead| !self.problem.waives(lead.condition)) {
                let (overhead, offered, among) =
                    self.reach(number, &self.plan.roles[slot.role].sources[lead.source].via);
                let gives = offered * (size / among.max(1.0)).min(1.0);
                let (needs, cost) = (slot.follows | lead.needs, overhead + LOOK * offered + TRY * gives);
                ways.push(Way { slot: number, lead: Some(lead), needs, cost, gives });
            }
        }
        Some(ways)
    }

    /// What asking an index costs, how many it is likely to offer, and among how many entities those are.
    fn reach(&self, slot: usize, via: &Via) -> (f64, f64, f64) {
        let (world, kindred) = (self.problem.world, self.criteria[slot].kindred as f64);
        match via {
            &Via::Links { link, backwards, .. } => {
                (8.0, self.degree(link, backwards), world.linked(link, !backwards).len() as f64)
            }
            Via::Within { radius, .. } => {
                let radius = if let Term::Const(radius) = radius { *radius } else { 8.0 };
                // People gather, so each has a few neighbours however small the radius.
                let offered = 2.0 + world.crowding(radius.max(0.0));
                (100.0 + 2.0 * offered, offered, world.placed().len() as f64)
            }
            Via::Around { .. } => (200.0, 1.0, kindred),
            _ => (10.0 + 10.0 * via.overhead() as f64, via.usual_yield() as f64, kindred),
        }
    }

    /// The mean number of links among those who have any.
    fn degree(&self, link: LinkTypeId, backwards: bool) -> f64 {
        let world = self.problem.world;
        let ends = if world.schema().link_type(link).symmetric { 2 } else { 1 };
        (ends * world.links_of_type(link)) as f64 / world.linked(link, backwards).len().max(1) as f64
    }

    /// From each of `starts` it always takes the way that looks best next.
    fn cheapest(&self, ways: &[Way], starts: Slots) -> Option<Order> {
        let is_first = |at: &u16| ways[usize::from(*at)].is_next(0) && starts >> ways[usize::from(*at)].slot & 1 == 1;
        let mut firsts: Order = (0..u16::try_from(ways.len()).ok()?).filter(is_first).collect();
        firsts.sort_by(|a, b| ways[usize::from(*a)].cost.total_cmp(&ways[usize::from(*b)].cost));
        let (mut least, mut best) = (f64::INFINITY, None);
        for first in firsts {
            let Way { slot, cost: mut total, gives: mut count, .. } = ways[usize::from(first)];
            let (mut order, mut filled) = (Order::from_slice(&[first]), 1 << slot);
            while order.len() < self.outline.slots.len() && (total < least || best.is_none()) {
                let (at, gives) = self.next_way(ways, filled)?;
                (total, count) = (total + count * ways[at].cost, count * gives);
                filled |= 1 << ways[at].slot;
                order.push(at as u16);
            }
            self.budget.spend(((order.len() - 1) * ways.len()) as u64 / 4);
            if total < least || best.is_none() {
                (least, best) = (total, Some(order));
            }
        }
        best
    }

    /// The way to take once these slots are filled, and how many of those whom it gives are likely to pass the checks.
    fn next_way(&self, ways: &[Way], filled: Slots) -> Option<(usize, f64)> {
        let (mut best, mut lowest) = (None, (true, f64::INFINITY));
        for (at, way) in ways.iter().enumerate().filter(|(_, way)| way.is_next(filled)) {
            // Walking everyone comes last.
            if way.lead.is_some() || lowest.0 {
                let gives = way.gives * self.share(way, filled);
                // Of two ways, the one that adds less for what it costs is better taken first.
                let rank = if way.lead.is_some() { (false, (gives - 1.0) / way.cost) } else { (true, gives) };
                if best.is_none() || rank < lowest {
                    (best, lowest) = (Some((at, gives)), rank);
                }
            }
        }
        best
    }

    /// The checks that filling a slot after these makes possible.
    pub(super) fn checks(&self, slot: usize, filled: Slots) -> impl Iterator<Item = usize> {
        self.outline.slots[slot].checks.iter().copied().filter(move |&check| {
            let check = &self.outline.checks[check];
            check.slots & !filled == 1 << slot && !self.problem.waives(check.condition)
        })
    }

    /// The share of a way's candidates that are likely to pass those.
    fn share(&self, way: &Way, filled: Slots) -> f64 {
        let further =
            self.checks(way.slot, filled).filter(|check| way.lead.is_none_or(|lead| lead.check != Some(*check)));
        let in_order = if self.outline.slots[way.slot].follows == 0 { 1.0 } else { 0.4 };
        further.fold(in_order, |share, check| share * self.outline.checks[check].share)
    }
}
