//! Branch and bound over some of the items, with the rest left as they are.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Packing, Worth};

/// The most scenes for which exact search is worth a real effort.
pub(super) const HANDFUL: usize = 8;
/// Keeps the recursion shallow.
const DEEPEST: usize = 200;

/// Makes the best choice among `items` that it finds, and returns whether that is proved the best.
pub(super) fn improve(packing: &mut Packing, items: &[usize], effort: u64) -> bool {
    let (best, chosen) = (packing.total, packing.chosen_among(items));
    chosen.iter().for_each(|&item| packing.take(item));
    let open = items.iter().copied().filter(|&item| packing.fits(item)).collect();
    let mut search = Exact { packing, best, chosen, path: Vec::new(), effort, demand: FxHashMap::default() };
    let proved = search.explore(open);
    let chosen = search.chosen;
    packing.fill(chosen.into_iter().chain(items.iter().copied()));
    proved
}

struct Exact<'p> {
    packing: &'p mut Packing,
    best: Worth,
    chosen: Vec<usize>,
    path: Vec<usize>,
    effort: u64,
    demand: FxHashMap<u32, Demand>,
}

/// The open items that have one need.
struct Demand {
    count: usize,
    first: usize,
    share: Worth,
    taste: i128,
}

impl Exact<'_> {
    /// `open` holds the items that fit, from best to worst. Returns false if the effort ran out.
    fn explore(&mut self, mut open: Vec<usize>) -> bool {
        if self.packing.total > self.best {
            (self.best, self.chosen) = (self.packing.total, self.path.clone());
        }
        while !open.is_empty() {
            let cost = 4 * open.len() as u64 + 8;
            if self.effort < cost || self.path.len() == DEEPEST {
                return false;
            }
            self.effort -= cost;
            self.survey(&open);
            if !self.needs_leave_hope(&open) || !self.owners_leave_hope(&open) {
                break;
            }
            let item = self.most_pressing(&open);
            let alone = self.stands_alone(item);
            open.retain(|&other| other != item);
            self.packing.put(item);
            self.path.push(item);
            let finished = self.explore(open.iter().copied().filter(|&other| self.packing.fits(other)).collect());
            self.path.pop();
            self.packing.take(item);
            if !finished {
                return false;
            }
            if alone {
                break;
            }
        }
        true
    }

    fn survey(&mut self, open: &[usize]) {
        self.demand.clear();
        for &item in open {
            let share = self.packing.shares[item];
            for &need in &self.packing.items[item].needs {
                let demand = self.demand.entry(need).or_insert(Demand { count: 0, first: item, share, taste: 0 });
                demand.count += 1;
                demand.share = demand.share.max(share);
                demand.taste = demand.taste.max(share.taste);
            }
        }
    }

    /// No need can yield more than the best share that an item offers for it.
    fn needs_leave_hope(&self, open: &[usize]) -> bool {
        let needless = open.iter().map(|&item| &self.packing.items[item]).filter(|item| item.needs.is_empty());
        let offers = needless.map(|item| (item.worth, item.worth.taste.max(0)));
        let (mut bound, mut taste) = (self.packing.total, self.packing.total.taste);
        for (share, best_taste) in offers.chain(self.demand.values().map(|demand| (demand.share, demand.taste))) {
            bound += share;
            taste += best_taste;
        }
        // Weights come in whole grains, so a fraction of one can only help by way of taste.
        bound > self.best && (bound.weight >= self.best.weight + Worth::GRAIN || taste > self.best.taste)
    }

    /// No owner can yield more than its best items, as many as it has room and needs for.
    fn owners_leave_hope(&self, open: &[usize]) -> bool {
        let smallest = open.iter().map(|&item| self.packing.items[item].needs.len()).min().unwrap_or(0);
        let mut left = self.demand.len().checked_div(smallest).unwrap_or(usize::MAX);
        let (mut bound, mut rooms) = (self.packing.total, SmallVec::<[(usize, usize); 8]>::new());
        for item in open.iter().map(|&item| &self.packing.items[item]) {
            if let Some(room) = self.packing.room(item.owner) {
                let known = rooms.iter().position(|(owner, _)| *owner == item.owner).unwrap_or_else(|| {
                    rooms.push((item.owner, room));
                    rooms.len() - 1
                });
                let Some(room) = rooms[known].1.checked_sub(1) else { continue };
                rooms[known].1 = room;
            }
            bound += item.worth;
            left -= 1;
            if left == 0 || bound > self.best {
                break;
            }
        }
        bound > self.best
    }

    /// The best item where limits decide, and otherwise the best user of the need that fewest contest.
    fn most_pressing(&self, open: &[usize]) -> usize {
        if self.packing.room(self.packing.items[open[0]].owner).is_some() {
            return open[0];
        }
        let contested = self.demand.values().filter(|demand| demand.count > 1);
        contested.map(|demand| (demand.count, demand.first)).min().map_or(open[0], |(_, item)| item)
    }

    /// Whether leaving the item out could help no other.
    fn stands_alone(&self, item: usize) -> bool {
        let item = &self.packing.items[item];
        let unopposed = |need: &u32| self.demand[need].count == 1;
        self.packing.room(item.owner).is_none() && item.needs.iter().all(unopposed)
    }
}
