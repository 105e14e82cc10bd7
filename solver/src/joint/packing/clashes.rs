//! Which of some items exclude each other, as sets of bits.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use world_model::base::ones;

use super::{Needs, Packing};

/// Items by their places in a list that runs from best to worst.
pub(super) type ItemSet = SmallVec<[u64; 4]>;

pub(super) fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(n, word)| ones(*word).map(move |bit| 64 * n + bit))
}

pub(super) struct Clashes {
    /// The words of a set.
    width: usize,
    /// Each item's, numbered anew. One that had none has one of its own.
    needs: Vec<Needs>,
    /// A set for each need, one after another.
    users: Vec<u64>,
    /// The owners that have limits, with their items.
    pub limited: Vec<(usize, ItemSet)>,
    spent: Cell<u64>,
}

impl Clashes {
    /// `None` if they are too many for `effort`.
    pub fn new(packing: &Packing, items: &[usize], effort: u64) -> Option<Self> {
        let (width, mut numbers, mut limited) =
            (items.len().div_ceil(64), FxHashMap::default(), Vec::<(_, ItemSet)>::new());
        let mut needs = Vec::with_capacity(items.len());
        for (place, item) in items.iter().map(|&item| &packing.items[item]).enumerate() {
            let keys = item.needs.iter().map(|&need| Ok(need)).chain(item.needs.is_empty().then_some(Err(place)));
            let number = |key| {
                let next = numbers.len() as u32;
                *numbers.entry(key).or_insert(next)
            };
            needs.push(keys.map(number).collect::<Needs>());
            if (numbers.len() * width) as u64 > effort {
                return None;
            }
            if packing.room(item.owner).is_some() {
                let known = limited.iter().position(|(owner, _)| *owner == item.owner).unwrap_or_else(|| {
                    limited.push((item.owner, smallvec![0; width]));
                    limited.len() - 1
                });
                limited[known].1[place / 64] |= 1 << (place % 64);
            }
        }
        let mut users = vec![0; numbers.len() * width];
        for (place, needs) in needs.iter().enumerate() {
            needs.iter().for_each(|&need| users[need as usize * width + place / 64] |= 1 << (place % 64));
        }
        Some(Self { width, needs, users, limited, spent: Cell::new(0) })
    }

    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get() + steps as u64);
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub fn everything(&self) -> ItemSet {
        (0..self.width).map(|n| u64::MAX >> (64 * (n + 1)).saturating_sub(self.needs.len())).collect()
    }

    pub fn needs(&self) -> usize {
        self.users.len() / self.width.max(1)
    }

    pub fn needs_of(&self, place: usize) -> &[u32] {
        &self.needs[place]
    }

    fn users(&self, need: u32) -> &[u64] {
        &self.users[need as usize * self.width..][..self.width]
    }

    /// Takes out an item, and all that share a need with it.
    pub fn remove_rivals(&self, place: usize, set: &mut [u64]) {
        self.spend(2 + self.needs[place].len() * self.width / 8);
        for &need in &self.needs[place] {
            set.iter_mut().zip(self.users(need)).for_each(|(set, users)| *set &= !users);
        }
    }

    /// Keeps only those, and says whether any are left.
    fn keep_rivals(&self, place: usize, set: &mut [u64]) -> bool {
        let (needs, mut any) = (&self.needs[place], 0);
        self.spend(2 + self.width / 4);
        for (n, word) in set.iter_mut().enumerate().filter(|(_, word)| **word != 0) {
            *word &= needs.iter().fold(0, |rivals, &need| rivals | self.users[need as usize * self.width + n]);
            any |= *word;
        }
        any != 0
    }

    /// Divides a set into cliques, whose heads run from best to worst.
    pub fn cliques(&self, mut left: ItemSet) -> Vec<ItemSet> {
        let mut cliques = Vec::new();
        loop {
            let Some(head) = members(&left).next() else { return cliques };
            self.spend(8 + self.needs[head].len() * self.width / 2);
            // All who have the most wanted of its needs, and then whoever clashes with each of them.
            let wanted =
                |&need: &u32| self.users(need).iter().zip(&left).map(|(a, b)| (a & b).count_ones()).sum::<u32>();
            let hub = self.users(self.needs[head].iter().copied().max_by_key(wanted).expect("it has a need"));
            let mut clique: ItemSet = hub.iter().zip(&left).map(|(hub, left)| hub & left).collect();
            let mut others: ItemSet = hub.iter().zip(&left).map(|(hub, left)| !hub & left).collect();
            if members(&clique).all(|member| self.keep_rivals(member, &mut others)) {
                loop {
                    let Some(next) = members(&others).next() else { break };
                    clique[next / 64] |= 1 << (next % 64);
                    others[next / 64] &= !(1 << (next % 64));
                    self.keep_rivals(next, &mut others);
                }
            }
            left.iter_mut().zip(&clique).for_each(|(left, clique)| *left &= !clique);
            cliques.push(clique);
        }
    }
}
