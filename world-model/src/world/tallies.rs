//! One entity's history, packed. It is most of a world's memory after a day, so a row takes about three bytes.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::{EntityId, Shared, Time};

/// The most rows on a page. A change packs one page again, and a lookup reads one.
const PAGE: usize = 64;

/// How often something happened, and when it last did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub times: u64,
    pub last: Time,
}

impl Tally {
    pub(super) fn once(time: Time) -> Self {
        Self { times: 1, last: time }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { times: self.times.saturating_add(other.times), last: self.last.max(other.last) }
    }

    /// With one more at `time`, or one fewer.
    pub(super) fn counted(self, time: Time, more: bool) -> Self {
        if more { self.plus(Self::once(time)) } else { Self { times: self.times.saturating_sub(1), ..self } }
    }
}

/// A label's number, and a partner. Nobody stands for the entity's own tally, which so comes last under its label.
pub(super) type TallyKey = (u32, EntityId);
pub(super) type TallyRow = (TallyKey, Tally);

/// Rows in the order of their keys, each written as its difference from the one before.
#[derive(Clone)]
struct TallyPage {
    first: TallyKey,
    bytes: Shared<[u8]>,
}

/// The flags in the lowest bits of a row's first number. The rest of it is the step from the last partner.
const NEW_LABEL: i64 = 1;
const NEW_TALLY: i64 = 2;
const OWN: i64 = 4;

impl TallyPage {
    fn pack(rows: &[TallyRow]) -> Self {
        let mut bytes = [0; PAGE * 32];
        let mut free = &mut bytes[..];
        let mut put = |number: i64| _ = leb128::write::signed(&mut free, number).expect("a row has room");
        let (mut label, mut partner, mut tally) = (rows[0].0.0, 0, Tally::default());
        for &((next_label, whom), next_tally) in rows {
            let flags = NEW_LABEL * i64::from(next_label != label) + NEW_TALLY * i64::from(next_tally != tally);
            if whom == EntityId::NOBODY {
                put(flags + OWN);
            } else {
                put(flags + 8 * (whom.index() as i64 - std::mem::replace(&mut partner, whom.index() as i64)));
            }
            if flags & NEW_LABEL != 0 {
                put((next_label - label).into());
            }
            if flags & NEW_TALLY != 0 {
                put(next_tally.times as i64);
                put(next_tally.last.millis().wrapping_sub(tally.last.millis()));
            }
            (label, tally) = (next_label, next_tally);
        }
        let used = PAGE * 32 - free.len();
        Self { first: rows[0].0, bytes: bytes[..used].into() }
    }

    fn rows(&self) -> impl Iterator<Item = TallyRow> {
        let (mut bytes, mut label, mut partner, mut tally) = (&self.bytes[..], self.first.0, 0, Tally::default());
        std::iter::from_fn(move || {
            let mut take = || (!bytes.is_empty()).then(|| leb128::read::signed(&mut bytes).expect("it is as packed"));
            let head = take()?;
            partner += head >> 3;
            if head & NEW_LABEL != 0 {
                label += take()? as u32;
            }
            if head & NEW_TALLY != 0 {
                let (times, later) = (take()? as u64, take()?);
                tally = Tally { times, last: Time::from_millis(tally.last.millis().wrapping_add(later)) };
            }
            let whom = if head & OWN != 0 { EntityId::NOBODY } else { EntityId::from_index(partner as usize) };
            Some(((label, whom), tally))
        })
    }
}

/// In pages of about equal length.
fn pages(rows: &[TallyRow]) -> impl Iterator<Item = TallyPage> {
    rows.chunks(rows.len().div_ceil(rows.len().div_ceil(PAGE).max(1)).max(1)).map(TallyPage::pack)
}

/// No tally in it is 0.
#[derive(Clone, Default)]
pub(super) struct Tallies(SmallVec<[TallyPage; 1]>);

impl Tallies {
    /// The rows must be in order.
    pub fn of(rows: &[TallyRow]) -> Self {
        Self(pages(rows).collect())
    }

    /// The page that has a key, or would have it.
    fn page_of(&self, key: TallyKey) -> usize {
        self.0.partition_point(|page| page.first <= key).saturating_sub(1)
    }

    pub fn rows(&self) -> impl Iterator<Item = TallyRow> {
        self.0.iter().flat_map(TallyPage::rows)
    }

    pub fn rows_from(&self, key: TallyKey) -> impl Iterator<Item = TallyRow> {
        self.0[self.page_of(key)..].iter().flat_map(TallyPage::rows).skip_while(move |row| row.0 < key)
    }

    pub fn get(&self, key: TallyKey) -> Option<Tally> {
        self.rows_from(key).next().filter(|row| row.0 == key).map(|row| row.1)
    }

    /// The keys that have a partner. It reads a page or two for each label, however many partners there are.
    pub fn keys_with(&self, partner: EntityId) -> Vec<TallyKey> {
        let (mut keys, mut from) = (Vec::new(), Some(0));
        while let Some((key, _)) = from.and_then(|label| self.rows_from((label, partner)).next()) {
            keys.extend((key.1 == partner).then_some(key));
            from = if key.1 < partner { Some(key.0) } else { key.0.checked_add(1) };
        }
        keys
    }

    /// The keys must be in order.
    pub fn change(&mut self, keys: impl IntoIterator<Item = TallyKey>, change: impl Fn(Tally) -> Tally) {
        let (mut keys, mut rows) = (keys.into_iter().peekable(), Vec::with_capacity(2 * PAGE));
        while let Some(&first) = keys.peek() {
            let at = self.page_of(first);
            let end = self.0.get(at + 1).map(|page| page.first);
            rows.clear();
            if at < self.0.len() {
                rows.extend(self.0.remove(at).rows());
            }
            while let Some(key) = keys.next_if(|key| end.is_none_or(|end| *key < end)) {
                match rows.binary_search_by_key(&key, |row| row.0) {
                    Ok(place) => rows[place].1 = change(rows[place].1),
                    Err(place) => rows.insert(place, (key, change(Tally::default()))),
                }
            }
            rows.retain(|(_, tally)| tally.times > 0);
            self.0.insert_many(at, pages(&rows));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::Rng;

    #[test]
    fn packed_tallies_are_those_of_a_plain_map() {
        let (mut rng, mut packed, mut plain) = (Rng::new(3), Tallies::default(), BTreeMap::<_, Tally>::new());
        let key = |rng: &mut Rng| {
            let partner = *rng.pick(&[0, 5, 300, 70_000, u32::MAX as usize - 19]) + rng.below(20);
            (*rng.pick(&[0, 1, 2, 900, u32::MAX]), EntityId::from_index(partner))
        };
        for round in 0..600 {
            let mut keys: Vec<_> = (0..*rng.pick(&[1, 3, 200])).map(|_| key(&mut rng)).collect();
            keys.sort_unstable();
            let (time, sort) = (*rng.pick(&[Time::ZERO, Time::HOUR.times(round), Time::LAST]), rng.below(8));
            let change = |tally: Tally| match sort {
                0 => Tally::default(),
                1 => Tally { times: u64::MAX, last: time },
                _ => tally.counted(time, sort > 4),
            };
            packed.change(keys.iter().copied(), change);
            keys.iter().for_each(|key| _ = plain.insert(*key, change(plain.get(key).copied().unwrap_or_default())));
            plain.retain(|_, tally| tally.times > 0);

            let (rows, asked) = (Vec::from_iter(plain.clone()), key(&mut rng));
            assert_eq!(Vec::from_iter(packed.rows()), rows);
            assert_eq!(Vec::from_iter(Tallies::of(&rows).rows()), rows);
            assert_eq!(packed.get(asked), plain.get(&asked).copied());
            assert!(packed.keys_with(asked.1).iter().eq(plain.keys().filter(|key| key.1 == asked.1)));
        }
    }
}
