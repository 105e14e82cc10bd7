//! The copy-on-write maps, held to the standard library's.

use std::collections::BTreeMap;
use std::ops::Bound;

use world_model::base::SharedMap;
use world_model::{OrdMap, Rng};

#[derive(Clone, Default)]
struct Maps {
    plain: BTreeMap<usize, usize>,
    ordered: OrdMap<usize, usize>,
    hashed: SharedMap<usize, usize>,
}

impl Maps {
    fn change(&mut self, key: usize, grows: bool, rng: &mut Rng) {
        let value = rng.below(1000);
        match (rng.below(10), grows) {
            (0, _) => {
                let found = [self.plain.get_mut(&key), self.ordered.get_mut(&key), self.hashed.get_mut(&key)];
                found.into_iter().flatten().for_each(|old| *old = value);
            }
            (1, _) => {
                let first = self.plain.pop_first();
                assert_eq!(self.ordered.remove_min(), first);
                first.inspect(|(key, value)| assert_eq!(self.hashed.remove(key), Some(*value)));
            }
            (2, true) => {
                let now = *self.plain.entry(key).or_insert(value);
                assert_eq!(*self.ordered.get_or_insert_with(key, || value), now);
                assert_eq!(*self.hashed.get_or_insert_with(key, || value), now);
            }
            (3, false) | (4.., true) => {
                let old = self.plain.insert(key, value);
                assert_eq!([self.ordered.insert(key, value), self.hashed.insert(key, value)], [old; 2]);
            }
            _ => {
                let key = self.plain.range(key..).next().filter(|_| !grows).map_or(key, |(key, _)| *key);
                assert_eq!([self.ordered.remove(&key), self.hashed.remove(&key)], [self.plain.remove(&key); 2]);
            }
        }
        assert_eq!([self.ordered.get(&key), self.hashed.get(&key)], [self.plain.get(&key); 2]);
    }

    fn check(&self, keys: usize, rng: &mut Rng) {
        assert_eq!([self.ordered.len(), self.hashed.len()], [self.plain.len(); 2]);
        assert!(self.ordered.iter().eq(&self.plain));
        assert_eq!(BTreeMap::from_iter(self.hashed.iter()), BTreeMap::from_iter(&self.plain));
        assert_eq!(self.ordered.get_max().map(|(key, value)| (key, value)), self.plain.last_key_value());
        for _ in 0..8 {
            let from = rng.below(keys);
            let longest = *rng.pick(&[3, 40, 400]);
            let ends = [from, from + 1 + rng.below(longest)];
            let range = ends.map(|key| *rng.pick(&[Bound::Included(key), Bound::Excluded(key), Bound::Unbounded]));
            let (mut ours, mut theirs) =
                (self.ordered.range((range[0], range[1])), self.plain.range((range[0], range[1])));
            for _ in 0..500 {
                match rng.chance(0.5) {
                    true => assert_eq!(ours.next(), theirs.next()),
                    false => assert_eq!(ours.next_back(), theirs.next_back()),
                }
            }
        }
    }
}

#[test]
fn maps_and_their_clones_behave_as_the_standard_ones() {
    for (seed, keys) in [(1, 20), (2, 300), (3, 6000), (4, 6000), (5, 6000)] {
        let (mut rng, mut maps, mut clones) = (Rng::new(seed), Maps::default(), Vec::new());
        for grows in [true, false, true, false] {
            for turn in 0..keys {
                let key = [rng.below(keys), turn, keys - turn][seed as usize % 3];
                maps.change(key, grows, &mut rng);
                if turn % (keys / 10) == 0 {
                    clones.push(maps.clone());
                }
            }
        }
        clones.iter().chain([&maps]).for_each(|maps| maps.check(keys, &mut rng));
    }
}
