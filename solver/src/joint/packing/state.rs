use super::{PackItem, PackValue};

/// Items from best to worst, and which of them are chosen.
pub(super) struct Packing {
    pub items: Vec<PackItem>,
    /// Each item's worth, divided among its needs.
    pub shares: Vec<PackValue>,
    /// Each item's weight, near enough for heuristics.
    pub weights: Vec<f64>,
    /// The worth of all that is chosen.
    pub total: PackValue,
    /// The items that have each need: those of need `n` stand at `starts[n]..starts[n + 1]`.
    users: Vec<u32>,
    starts: Vec<usize>,
    holders: Vec<Option<u32>>,
    owners: Vec<OwnerState>,
    /// Where each chosen item stands in its owner's `chosen`.
    places: Vec<Option<u32>>,
}

struct OwnerState {
    limit: Option<usize>,
    items: Vec<u32>,
    chosen: Vec<u32>,
}

impl Packing {
    pub fn new(mut items: Vec<PackItem>, limits: &[Option<usize>]) -> Self {
        let needs = items.iter().flat_map(|item| &item.needs).max().map_or(0, |&last| last as usize + 1);
        let mut counts = vec![0; needs];
        items.iter().flat_map(|item| &item.needs).for_each(|&need| counts[need as usize] += 1);
        // What only one item needs is no constraint.
        items.iter_mut().for_each(|item| item.needs.retain(|need| counts[*need as usize] > 1));
        let mut starts = vec![0];
        for count in counts {
            starts.push(starts[starts.len() - 1] + if count > 1 { count } else { 0 });
        }
        let (mut users, mut next) = (vec![0; starts[needs]], starts.clone());
        let mut owners: Vec<_> =
            limits.iter().map(|&limit| OwnerState { limit, items: vec![], chosen: vec![] }).collect();
        for (index, item) in (0..).zip(&items) {
            owners[item.owner].items.push(index);
            for &need in &item.needs {
                users[next[need as usize]] = index;
                next[need as usize] += 1;
            }
        }
        let shares = items.iter().map(|item| item.value.share(item.needs.len())).collect();
        let (holders, places) = (vec![None; needs], vec![None; items.len()]);
        let weights = items.iter().map(|item| item.value.weight as f64).collect();
        Self { items, shares, weights, total: PackValue::default(), users, starts, holders, owners, places }
    }

    pub fn has(&self, item: usize) -> bool {
        self.places[item].is_some()
    }

    pub fn holder(&self, need: u32) -> Option<usize> {
        self.holders[need as usize].map(|item| item as usize)
    }

    pub fn users(&self, need: u32) -> &[u32] {
        &self.users[self.starts[need as usize]..self.starts[need as usize + 1]]
    }

    /// How many more of its items may be chosen, if the owner has a limit.
    pub fn room(&self, owner: usize) -> Option<usize> {
        self.owners[owner].limit.map(|limit| limit - self.owners[owner].chosen.len())
    }

    pub fn owned(&self, owner: usize) -> &[u32] {
        &self.owners[owner].items
    }

    pub fn chosen_of(&self, owner: usize) -> &[u32] {
        &self.owners[owner].chosen
    }

    /// The lists of items that compete for a need or for an owner's limit.
    pub fn rivalries(&self) -> impl Iterator<Item = &[u32]> {
        let limited = self.owners.iter().filter(|owner| owner.limit.is_some());
        (0..self.holders.len() as u32).map(|need| self.users(need)).chain(limited.map(|owner| &owner.items[..]))
    }

    /// Splits a list of items by priority.
    pub fn levels<'l>(&self, items: &'l [usize]) -> Vec<&'l [usize]> {
        items.chunk_by(|&a, &b| self.items[a].priority == self.items[b].priority).collect()
    }

    #[inline]
    pub fn fits(&self, item: usize) -> bool {
        let PackItem { needs, owner, .. } = &self.items[item];
        needs.iter().all(|&need| self.holder(need).is_none()) && !self.has(item) && self.room(*owner) != Some(0)
    }

    pub fn put(&mut self, item: usize) {
        debug_assert!(self.fits(item));
        let PackItem { needs, owner, value, .. } = &self.items[item];
        needs.iter().for_each(|&need| self.holders[need as usize] = Some(item as u32));
        self.places[item] = Some(self.owners[*owner].chosen.len() as u32);
        self.owners[*owner].chosen.push(item as u32);
        self.total += *value;
    }

    /// Does nothing to an item that is not chosen.
    pub fn take(&mut self, item: usize) {
        let Some(place) = self.places[item].take() else { return };
        let PackItem { needs, owner, value, .. } = &self.items[item];
        needs.iter().for_each(|&need| self.holders[need as usize] = None);
        let chosen = &mut self.owners[*owner].chosen;
        chosen.swap_remove(place as usize);
        if let Some(&moved) = chosen.get(place as usize) {
            self.places[moved as usize] = Some(place);
        }
        self.total -= *value;
    }

    /// Chooses each item that fits, in turn.
    pub fn fill(&mut self, items: impl IntoIterator<Item = usize>) {
        for item in items {
            if self.fits(item) {
                self.put(item);
            }
        }
    }

    pub fn chosen_among(&self, items: &[usize]) -> Vec<usize> {
        items.iter().copied().filter(|&item| self.has(item)).collect()
    }

    /// Lets `change` choose anew among `items`, and undoes it if that is worth less.
    pub fn attempt(&mut self, items: &[usize], change: impl FnOnce(&mut Self)) {
        let (before, chosen) = (self.total, self.chosen_among(items));
        change(self);
        if self.total < before {
            items.iter().for_each(|&item| self.take(item));
            self.fill(chosen);
        }
    }
}
