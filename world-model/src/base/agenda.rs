use super::{OrdSet, Time};

/// What falls due when. It is an index: owners store their deadlines and rebuild it on load.
#[derive(Clone)]
pub struct Agenda<K>(OrdSet<(Time, K)>);

impl<K> Default for Agenda<K> {
    fn default() -> Self {
        Self(OrdSet::default())
    }
}

impl<K: Ord + Clone> Agenda<K> {
    /// Moves `key` from one deadline to another. `Time::NEVER` stands for having none.
    pub fn shift(&mut self, key: K, from: Time, to: Time) {
        if from != to && from != Time::NEVER {
            self.0.remove(&(from, key.clone()));
        }
        if to != Time::NEVER {
            self.0.insert((to, key));
        }
    }

    /// The earliest deadline, or `Time::NEVER`.
    pub fn next(&self) -> Time {
        self.0.get_min().map_or(Time::NEVER, |(time, _)| *time)
    }

    /// Takes the first key that is due at `now`. Keys due at one instant come in their own order.
    pub fn pop(&mut self, now: Time) -> Option<K> {
        if self.next() <= now { self.0.remove_min().map(|(_, key)| key) } else { None }
    }
}
