//! The exact choice of a few scenes, however many casts they have.
//!
//! Each scene takes its own best cast, which bounds what all can be worth. Where two want the same entity, one of them
//! must do without it, and both ways are tried.

use rustc_hash::FxHashMap;

use super::CandidateCasts;
use super::packing::PackValue;
use crate::engine;
use crate::search::SearchAim;

/// The most scenes for which this is tried.
pub(super) const SCENES: usize = 6;
const STEP: u64 = 40;
/// Keeps the recursion shallow.
const DEEPEST: usize = 200;

/// A scene that may start: its request, and the needs that it must do without, in order.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SceneSlot {
    request: usize,
    without: Vec<u32>,
}

struct ExactSmall<'t, 'a> {
    casts: &'t mut CandidateCasts<'a>,
    /// Each request's candidates, from the best to the worst.
    ranked: FxHashMap<usize, Vec<usize>>,
    known_best: FxHashMap<SceneSlot, Option<usize>>,
    best: PackValue,
    chosen: Vec<usize>,
    effort: u64,
}

pub(super) fn improve(casts: &mut CandidateCasts, chosen: Vec<usize>, effort: u64) -> Vec<usize> {
    let mut ranked = FxHashMap::<usize, Vec<usize>>::default();
    casts.items.iter().enumerate().for_each(|(index, item)| ranked.entry(item.owner).or_default().push(index));
    ranked.values_mut().for_each(|items| items.sort_by_key(|&item| std::cmp::Reverse(casts.items[item].value)));
    let best = casts.value(&chosen);
    let mut search = ExactSmall { casts, ranked, known_best: FxHashMap::default(), best, chosen, effort };
    // Each situation is offered one scene more than it has, for as long as one takes the offer.
    let mut offered = Vec::new();
    loop {
        let mut slots = search.slots();
        if slots == offered || search.chosen.len() > SCENES {
            return search.chosen;
        }
        offered = slots.clone();
        search.explore(&mut slots, 0);
    }
}

impl ExactSmall<'_, '_> {
    fn slots(&self) -> Vec<SceneSlot> {
        let slots_of = |&request: &usize| {
            let scenes = self.chosen.iter().filter(|&&item| self.casts.items[item].owner == request).count();
            let most = self.casts.requests[request].most;
            let slots = if most <= SCENES / 2 { most } else { most.min(scenes + 1) };
            vec![SceneSlot { request, without: Vec::new() }; slots]
        };
        self.casts.castable.iter().flat_map(slots_of).collect()
    }

    fn explore(&mut self, slots: &mut [SceneSlot], depth: usize) {
        let Some(left) = self.effort.checked_sub(STEP * slots.len() as u64).filter(|_| depth < DEEPEST) else { return };
        self.effort = left;
        let best_casts: Vec<_> =
            (0..slots.len()).filter_map(|slot| Some((slot, self.best_cast(&slots[slot])?))).collect();
        let items: Vec<_> = best_casts.iter().map(|(_, item)| *item).collect();
        let value = self.casts.value(&items);
        if value <= self.best {
            return;
        }
        let Some((first, second, need)) = self.clash(&best_casts) else {
            (self.best, self.chosen) = (value, items);
            return;
        };
        // Between two scenes that are alike so far, it does not matter which one yields.
        let alike = slots[first] == slots[second];
        for slot in [second, first].into_iter().take(if alike { 1 } else { 2 }) {
            let at = slots[slot].without.partition_point(|other| *other < need);
            slots[slot].without.insert(at, need);
            self.explore(slots, depth + 1);
            slots[slot].without.remove(at);
        }
    }

    /// Two slots, and something that both need.
    fn clash(&self, best_casts: &[(usize, usize)]) -> Option<(usize, usize, u32)> {
        let mut holders = FxHashMap::default();
        let mut needs = best_casts
            .iter()
            .flat_map(|&(slot, item)| self.casts.items[item].needs.iter().map(move |&need| (slot, need)));
        needs.find_map(|(slot, need)| Some((holders.insert(need, slot)?, slot, need)))
    }

    /// The best candidate for a slot, found by search if the request's casts are not all listed.
    fn best_cast(&mut self, slot: &SceneSlot) -> Option<usize> {
        if let Some(&known) = self.known_best.get(slot) {
            return known;
        }
        let searched = self.casts.sampled[slot.request].then(|| self.search(slot)).flatten();
        let (items, ranked) = (&self.casts.items, &self.ranked[&slot.request]);
        let allowed = |item: &usize| !items[*item].needs.iter().any(|need| slot.without.contains(need));
        let place = ranked.iter().position(allowed);
        self.effort = self.effort.saturating_sub(place.unwrap_or(ranked.len()) as u64);
        let found = searched.filter(allowed).into_iter().chain(place.map(|place| ranked[place]));
        let best_cast = found.max_by_key(|&item| items[item].value);
        self.known_best.insert(slot.clone(), best_cast);
        best_cast
    }

    fn search(&mut self, slot: &SceneSlot) -> Option<usize> {
        let (problem, budget) = (&self.casts.requests[slot.request].problem, &self.casts.budgets[slot.request]);
        if budget.is_spent() {
            return None;
        }
        let mut claimed = self.casts.unavailable(slot.request).into_owned();
        claimed.extend(slot.without.iter().map(|&need| self.casts.resource(need).clone()));

        let cast = engine::optimum(&problem.without(&claimed), SearchAim::BestRanked, budget).casts.pop()?;
        Some(self.casts.add(slot.request, cast))
    }
}
