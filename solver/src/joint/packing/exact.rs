//! Branch and bound over some of the items, with the rest left as they are.
//!
//! The items that still fit are covered with cliques, from each of which one at most can be chosen. The heads of the
//! first few cliques cannot beat the best so far, so a better choice has an item of a later one, and only those are tried.

use super::clashes::{Clashes, ItemSet, members};
use super::{PackValue, Packing};

/// The most scenes for which exact search is worth a real effort.
pub(super) const FEW_SCENES: usize = 8;
/// Keeps the recursion shallow.
const DEEPEST: usize = 200;

/// Makes the best choice among `items` that it finds, and returns whether that is proved the best.
pub(super) fn improve(packing: &mut Packing, items: &[usize], effort: u64) -> bool {
    let (best, mut chosen) = (packing.total, packing.chosen_among(items));
    chosen.iter().for_each(|&item| packing.take(item));
    let open: Vec<_> = items.iter().copied().filter(|&item| packing.fits(item)).collect();
    let mut proved = false;
    if let Some(clashes) = Clashes::new(packing, &open, effort) {
        let mut search = Exact { packing, items: &open, clashes, best, chosen, path: Vec::new(), effort };
        proved = search.explore(search.clashes.everything());
        chosen = search.chosen;
    }
    packing.fill(chosen.into_iter().chain(items.iter().copied()));
    proved
}

struct Exact<'p> {
    packing: &'p mut Packing,
    /// An `ItemSet` holds places in this list.
    items: &'p [usize],
    clashes: Clashes,
    best: PackValue,
    chosen: Vec<usize>,
    path: Vec<usize>,
    effort: u64,
}

/// Items that all clash, and the most that those of earlier cliques can add to one of them.
struct Clique {
    members: ItemSet,
    beside: PackValue,
}

impl Exact<'_> {
    fn value(&self, place: usize) -> PackValue {
        self.packing.items[self.items[place]].value
    }

    /// `open` holds the items that fit. Returns false if the effort ran out.
    fn explore(&mut self, mut open: ItemSet) -> bool {
        if self.packing.total > self.best {
            (self.best, self.chosen) = (self.packing.total, self.path.clone());
        }
        let (cliques, most) = self.cover(&open);
        if self.packing.total + most <= self.best || !self.needs_allow_better(&open) {
            return true;
        }
        for clique in cliques.iter().rev() {
            open.iter_mut().zip(&clique.members).for_each(|(open, members)| *open &= !members);
            for place in members(&clique.members) {
                if self.packing.total + self.value(place) + clique.beside <= self.best {
                    break;
                }
                if self.clashes.spent() > self.effort || self.path.len() == DEEPEST || !self.choose(place, &open) {
                    return false;
                }
            }
        }
        true
    }

    fn choose(&mut self, place: usize, open: &ItemSet) -> bool {
        let (item, mut open) = (self.items[place], open.clone());
        let owner = self.packing.items[item].owner;
        self.packing.put(item);
        self.path.push(item);
        self.clashes.remove_rivals(place, &mut open);
        if self.packing.room(owner) == Some(0) {
            let (_, owned) =
                self.clashes.limited.iter().find(|(limited, _)| *limited == owner).expect("it has a limit");
            open.iter_mut().zip(owned).for_each(|(open, owned)| *open &= !owned);
        }
        let finished = self.explore(open);
        self.path.pop();
        self.packing.take(item);
        finished
    }

    /// The cliques, and the most that they can yield. An owner that has no room for all of its own is covered apart.
    fn cover(&self, open: &ItemSet) -> (Vec<Clique>, PackValue) {
        let (mut cliques, mut most, mut rest) = (Vec::new(), PackValue::default(), open.clone());
        let mut add = |sets: Vec<ItemSet>, room: usize| {
            let mut beside = most;
            for (number, set) in sets.into_iter().enumerate() {
                if number < room {
                    beside = most;
                    most += self.value(members(&set).next().expect("a clique has a head"));
                }
                cliques.push(Clique { members: set, beside });
            }
        };
        for (owner, owned) in &self.clashes.limited {
            let sets = self.clashes.cliques(owned.iter().zip(open).map(|(owned, open)| owned & open).collect());
            if let Some(room) = self.packing.room(*owner).filter(|room| *room < sets.len()) {
                rest.iter_mut().zip(owned).for_each(|(rest, owned)| *rest &= !owned);
                add(sets, room);
            }
        }
        add(self.clashes.cliques(rest), usize::MAX);
        (cliques, most)
    }

    /// No need can yield more than the best share that an item offers for it.
    fn needs_allow_better(&self, open: &ItemSet) -> bool {
        let mut offers = vec![None; self.clashes.needs()];
        for place in members(open) {
            let share = self.packing.shares[self.items[place]];
            for &need in self.clashes.needs_of(place) {
                let (best, tie_break) = offers[need as usize].get_or_insert((share, 0));
                (*best, *tie_break) = (share.max(*best), share.tie_break.max(*tie_break));
            }
            self.clashes.spend(2);
        }
        let (mut bound, mut tie_break) = (self.packing.total, self.packing.total.tie_break);
        for (share, best_tie_break) in offers.into_iter().flatten() {
            bound += share;
            tie_break += best_tie_break;
        }
        // Weights come in whole grains, so a fraction of one can only help by way of the tie break.
        bound > self.best && (bound.weight >= self.best.weight + PackValue::GRAIN || tie_break > self.best.tie_break)
    }
}
