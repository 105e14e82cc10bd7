//! Descent on the whole worth: force an item in, refill what that frees, and keep the result if it is better.

use super::Packing;

pub(super) fn improve(packing: &mut Packing, part: &[usize], effort: u64) {
    let mut swap = Swap::default();
    // Stops after a whole round without a gain.
    let mut fruitless = 0;
    for &item in part.iter().cycle() {
        if fruitless == part.len() || swap.spent > effort {
            break;
        }
        fruitless = if !packing.has(item) && swap.force(packing, item) { 0 } else { fruitless + 1 };
    }
}

#[derive(Default)]
struct Swap {
    evicted: Vec<usize>,
    added: Vec<usize>,
    spent: u64,
}

impl Swap {
    fn force(&mut self, packing: &mut Packing, item: usize) -> bool {
        let (before, owner) = (packing.total, packing.items[item].owner);
        self.evicted.clear();
        self.evicted.extend(packing.items[item].needs.iter().filter_map(|&need| packing.holder(need)));
        self.evicted.sort_unstable();
        self.evicted.dedup();
        self.evicted.iter().for_each(|&other| packing.take(other));
        if packing.room(owner) == Some(0) {
            let worst = packing.chosen_of(owner).iter().max().map_or(item, |&worst| worst as usize);
            self.spent += packing.chosen_of(owner).len() as u64;
            packing.take(worst);
            self.evicted.push(worst);
        }
        packing.put(item);
        self.list_refills(packing);
        packing.fill(self.added.iter().copied());
        if packing.total > before {
            return true;
        }
        self.added.iter().chain([&item]).for_each(|&other| packing.take(other));
        packing.fill(self.evicted.iter().copied());
        false
    }

    /// Lists the items that the evictions have let fit, from best to worst.
    fn list_refills(&mut self, packing: &Packing) {
        self.added.clear();
        for evicted in self.evicted.iter().map(|&item| &packing.items[item]) {
            let freed = evicted.needs.iter().filter(|&&need| packing.holder(need).is_none());
            let was_full = packing.room(evicted.owner).is_some_and(|room| (1..=self.evicted.len()).contains(&room));
            for rivals in freed.map(|&need| packing.users(need)).chain(was_full.then(|| packing.owned(evicted.owner))) {
                self.spent += rivals.len() as u64;
                self.added.extend(rivals.iter().map(|&item| item as usize).filter(|&item| packing.fits(item)));
            }
        }
        self.spent += 10;
        self.added.sort_unstable();
    }
}
