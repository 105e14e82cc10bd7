//! The exact choice of a few scenes, however many casts they have.
//!
//! Each scene takes its own best cast, which bounds what all can be worth. Where two want the same entity, one of them
//! must do without it, and both ways are tried.

use rustc_hash::FxHashMap;

use super::Table;
use crate::engine;
use crate::narrowed::Narrowed;
use crate::packing::Worth;
use crate::search::Aim;

/// The most scenes for which this is tried.
pub(super) const SCENES: usize = 6;
const STEP: u64 = 40;
/// Keeps the recursion shallow.
const DEEPEST: usize = 200;

/// A scene that may start: its entry, and the needs that it must do without, in order.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Slot {
    entry: usize,
    without: Vec<u32>,
}

struct Handful<'t, 'a> {
    table: &'t mut Table<'a>,
    /// Each entry's candidates, from the best to the worst.
    ranked: FxHashMap<usize, Vec<usize>>,
    favourites: FxHashMap<Slot, Option<usize>>,
    best: Worth,
    chosen: Vec<usize>,
    effort: u64,
}

pub(super) fn improve(table: &mut Table, chosen: Vec<usize>, effort: u64) -> Vec<usize> {
    let mut ranked = FxHashMap::<usize, Vec<usize>>::default();
    table.items.iter().enumerate().for_each(|(index, item)| ranked.entry(item.owner).or_default().push(index));
    ranked.values_mut().for_each(|items| items.sort_by_key(|&item| std::cmp::Reverse(table.items[item].worth)));
    let best = table.worth(&chosen);
    let mut handful = Handful { table, ranked, favourites: FxHashMap::default(), best, chosen, effort };
    // Each situation is offered one scene more than it has, for as long as one takes the offer.
    let mut offered = Vec::new();
    loop {
        let mut slots = handful.slots();
        if slots == offered || handful.chosen.len() > SCENES {
            return handful.chosen;
        }
        offered = slots.clone();
        handful.explore(&mut slots, 0);
    }
}

impl Handful<'_, '_> {
    fn slots(&self) -> Vec<Slot> {
        let slots_of = |&entry: &usize| {
            let scenes = self.chosen.iter().filter(|&&item| self.table.items[item].owner == entry).count();
            let most = self.table.entries[entry].most;
            vec![Slot { entry, without: Vec::new() }; if most <= SCENES / 2 { most } else { most.min(scenes + 1) }]
        };
        self.table.bidders.iter().flat_map(slots_of).collect()
    }

    fn explore(&mut self, slots: &mut [Slot], depth: usize) {
        let Some(left) = self.effort.checked_sub(STEP * slots.len() as u64).filter(|_| depth < DEEPEST) else { return };
        self.effort = left;
        let wishes: Vec<_> = (0..slots.len()).filter_map(|slot| Some((slot, self.favourite(&slots[slot])?))).collect();
        let items: Vec<_> = wishes.iter().map(|(_, item)| *item).collect();
        let worth = self.table.worth(&items);
        if worth <= self.best {
            return;
        }
        let Some((first, second, need)) = self.clash(&wishes) else {
            (self.best, self.chosen) = (worth, items);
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
    fn clash(&self, wishes: &[(usize, usize)]) -> Option<(usize, usize, u32)> {
        let mut holders = FxHashMap::default();
        let mut needs =
            wishes.iter().flat_map(|&(slot, item)| self.table.items[item].needs.iter().map(move |&need| (slot, need)));
        needs.find_map(|(slot, need)| Some((holders.insert(need, slot)?, slot, need)))
    }

    /// The best candidate for a slot, found by search if the entry's casts are not all listed.
    fn favourite(&mut self, slot: &Slot) -> Option<usize> {
        if let Some(&known) = self.favourites.get(slot) {
            return known;
        }
        let searched = self.table.sampled[slot.entry].then(|| self.search(slot)).flatten();
        let (items, ranked) = (&self.table.items, &self.ranked[&slot.entry]);
        let allowed = |item: &usize| !items[*item].needs.iter().any(|need| slot.without.contains(need));
        let place = ranked.iter().position(allowed);
        self.effort = self.effort.saturating_sub(place.unwrap_or(ranked.len()) as u64);
        let found = searched.filter(allowed).into_iter().chain(place.map(|place| ranked[place]));
        let favourite = found.max_by_key(|&item| items[item].worth);
        self.favourites.insert(slot.clone(), favourite);
        favourite
    }

    fn search(&mut self, slot: &Slot) -> Option<usize> {
        let (problem, budget) = (&self.table.entries[slot.entry].problem, &self.table.budgets[slot.entry]);
        if budget.is_spent() {
            return None;
        }
        let mut claimed = self.table.unavailable(slot.entry).into_owned();
        claimed.extend(slot.without.iter().map(|&need| self.table.claim(need).clone()));
        let narrowed = Narrowed { problem, claimed: &claimed, free_only: false };
        let cast = engine::optimum(&narrowed.problem(), Aim::Favourite, budget).casts.pop()?;
        Some(self.table.add(slot.entry, cast))
    }
}
