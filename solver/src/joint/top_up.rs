//! Makes up for sampling: a situation whose casts were not all listed searches again among whoever is left.

use rustc_hash::FxHashMap;
use world_model::Rng;

use super::CandidateCasts;
use super::listing::disjoint_casts;
use crate::problem::CastResources;
use crate::search::SearchAim;

/// How often in a row a situation may fail to push its way in before it stops trying.
const PATIENCE: usize = 6;

/// The chosen candidates.
struct ChosenCasts {
    holders: FxHashMap<u32, usize>,
    claimed: CastResources,
    scenes: Vec<usize>,
}

impl CandidateCasts<'_> {
    pub fn top_up(&mut self, chosen: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
        let mut choice = ChosenCasts {
            holders: FxHashMap::default(),
            claimed: self.gone.clone(),
            scenes: vec![0; self.requests.len()],
        };
        chosen.into_iter().for_each(|item| self.put(&mut choice, item));
        for request in self.castable.clone() {
            self.search_again(&mut choice, request, usize::MAX, rng);
        }
        let mut waiting: Vec<_> = (0..self.items.len()).collect();
        waiting.sort_by_key(|&item| std::cmp::Reverse(self.items[item].value));
        let mut failures = vec![0; self.requests.len()];
        for item in waiting {
            let request = self.items[item].owner;
            if failures[request] < PATIENCE && choice.scenes[request] < self.requests[request].most {
                match self.displace(&mut choice, item, rng) {
                    Some(true) => failures[request] = 0,
                    Some(false) => failures[request] += 1,
                    None => {}
                }
            }
        }
        let mut chosen: Vec<_> = choice.holders.into_values().collect();
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }

    fn put(&self, choice: &mut ChosenCasts, item: usize) {
        for &need in &self.items[item].needs {
            choice.holders.insert(need, item);
            choice.claimed.insert(self.resource(need).clone());
        }
        choice.scenes[self.items[item].owner] += 1;
    }

    fn take(&self, choice: &mut ChosenCasts, item: usize) {
        for need in &self.items[item].needs {
            choice.holders.remove(need);
            choice.claimed.remove(self.resource(*need));
        }
        choice.scenes[self.items[item].owner] -= 1;
    }

    /// Chooses up to `most` new casts of a sampled request, and returns them.
    fn search_again(&mut self, choice: &mut ChosenCasts, request: usize, most: usize, rng: &mut Rng) -> Vec<usize> {
        let (most, budget) = (most.min(self.requests[request].most - choice.scenes[request]), &self.budgets[request]);
        if most == 0 || !self.sampled[request] {
            return Vec::new();
        }
        let problem = self.requests[request]
            .problem
            .without(&self.passed_over[request])
            .without(&choice.claimed)
            .seed(rng.bits());
        let casts =
            budget.portion(budget.left() / 2, |budget| disjoint_casts(&problem, SearchAim::RankedFirst, most, budget));
        let mut found = Vec::new();
        for cast in casts {
            let item = self.add(request, cast);
            if self.items[item].needs.iter().all(|need| !choice.holders.contains_key(need)) {
                self.put(choice, item);
                found.push(item);
            }
        }
        found
    }

    /// Chooses `item` and recasts the scenes of other situations that it displaces. Says whether that was a gain, and
    /// so stands, or nothing if there is no scene that a new search could recast.
    fn displace(&mut self, choice: &mut ChosenCasts, item: usize, rng: &mut Rng) -> Option<bool> {
        let mut evicted: Vec<_> =
            self.items[item].needs.iter().filter_map(|need| choice.holders.get(need).copied()).collect();
        evicted.sort_unstable();
        evicted.dedup();
        let movable =
            |&other: &usize| self.sampled[self.items[other].owner] && self.items[other].owner != self.items[item].owner;
        if !evicted.is_empty() && !evicted.iter().any(movable) {
            return None;
        }
        evicted.iter().for_each(|&other| self.take(choice, other));
        self.put(choice, item);
        let mut added = vec![item];
        for &other in &evicted {
            added.extend(self.search_again(choice, self.items[other].owner, 1, rng));
        }
        let gain = self.value(&added) > self.value(&evicted);
        if !gain {
            added.into_iter().for_each(|other| self.take(choice, other));
            evicted.into_iter().for_each(|other| self.put(choice, other));
        }
        Some(gain)
    }
}
