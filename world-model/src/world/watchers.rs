use smallvec::SmallVec;

use super::{Reads, Topic};
use crate::base::{OrdSet, SharedMap};

/// Who waits on which topic. It is an index: owners store their `Reads` and rebuild it on load.
#[derive(Clone)]
pub struct Watchers<K> {
    groups: SharedMap<Topic, Group<K>>,
    /// How many topics of each sort are watched. Most changes are of a sort that nobody waits on, and need no lookup.
    sorts: [u32; 256],
}

/// Most topics have a watcher or two, but the weather may have everyone.
#[derive(Clone)]
enum Group<K> {
    Few(SmallVec<[K; 2]>),
    Many(OrdSet<K>),
}

impl<K> Default for Watchers<K> {
    fn default() -> Self {
        Self { groups: SharedMap::default(), sorts: [0; 256] }
    }
}

impl<K: Ord + Clone> Watchers<K> {
    /// Moves `key` from the topics that it read before to those that it reads now.
    pub fn shift(&mut self, key: &K, before: &Reads, now: &Reads) {
        let (before, now) = (before.topics(), now.topics());
        if before == now {
            return;
        }
        before.iter().filter(|topic| now.binary_search(topic).is_err()).for_each(|topic| self.remove(*topic, key));
        now.iter().filter(|topic| before.binary_search(topic).is_err()).for_each(|topic| self.insert(*topic, key));
    }

    /// Calls `wake` for the watchers of each topic, in their own order. One may be woken more than once.
    pub fn wake(&self, topics: &[Topic], mut wake: impl FnMut(&K)) {
        if self.groups.is_empty() {
            return;
        }
        // A busy region is named once for every move in it, and its watchers need to hear only once.
        let mut seen = rustc_hash::FxHashSet::default();
        for topic in topics.iter().filter(|topic| self.sorts[topic.sort()] > 0) {
            match self.groups.get(topic) {
                Some(Group::Few(keys)) => keys.iter().for_each(&mut wake),
                Some(Group::Many(keys)) if seen.insert(*topic) => keys.iter().for_each(&mut wake),
                _ => {}
            }
        }
    }

    fn insert(&mut self, topic: Topic, key: &K) {
        let group = self.groups.get_or_insert_with(topic, || {
            self.sorts[topic.sort()] += 1;
            Group::Few(SmallVec::new())
        });
        match group {
            Group::Few(keys) if keys.len() >= 16 => *group = Group::Many(keys.iter().chain([key]).cloned().collect()),
            Group::Few(keys) => {
                if let Err(at) = keys.binary_search(key) {
                    keys.insert(at, key.clone());
                }
            }
            Group::Many(keys) => _ = keys.insert(key.clone()),
        }
    }

    fn remove(&mut self, topic: Topic, key: &K) {
        let emptied = match self.groups.get_mut(&topic) {
            Some(Group::Few(keys)) => {
                keys.retain(|other| other != key);
                keys.is_empty()
            }
            Some(Group::Many(keys)) => keys.remove(key) && keys.is_empty(),
            None => false,
        };
        if emptied {
            self.groups.remove(&topic);
            self.sorts[topic.sort()] -= 1;
        }
    }
}
