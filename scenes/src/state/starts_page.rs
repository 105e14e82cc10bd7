//! Some starts under one rule, oldest first. A large world has dozens for every NPC, so each is packed into eight bytes.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use world_model::{EntityId, EntitySet, Time};

/// The entities for whom a start counts, in creation order.
pub(super) type CountedEntities = SmallVec<[EntityId; 4]>;

/// A page is stored again whenever it changes, so it takes no more starts once it has so many marks.
const FULL: usize = 32;
/// In a mark's offset: it belongs to the start before it.
const JOINED: u32 = 1 << 31;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(into = "StoredStarts", try_from = "StoredStarts")]
pub(super) struct StartsPage {
    base: Time,
    /// The milliseconds since `base`, and an entity. A start that counts for all has `NOBODY`.
    marks: Vec<(u32, EntityId)>,
}

impl StartsPage {
    pub fn of(time: Time, whom: &CountedEntities) -> Self {
        let mut page = Self { base: time, marks: Vec::new() };
        page.add(time, whom);
        page
    }

    fn offset(&self, time: Time) -> Option<u32> {
        u32::try_from((time - self.base).millis()).ok().filter(|offset| *offset < JOINED)
    }

    pub fn has_room_at(&self, time: Time) -> bool {
        self.marks.len() < FULL && self.offset(time).is_some()
    }

    /// Returns false if the time is out of its reach.
    pub fn add(&mut self, time: Time, whom: &CountedEntities) -> bool {
        let Some(offset) = self.offset(time) else { return false };
        self.marks.push((offset, whom.first().copied().unwrap_or(EntityId::NOBODY)));
        self.marks.extend(whom.iter().skip(1).map(|entity| (offset | JOINED, *entity)));
        true
    }

    pub fn starts(&self) -> impl Iterator<Item = (Time, CountedEntities)> {
        self.marks.chunk_by(|_, next| next.0 & JOINED != 0).map(|marks| {
            let whom = marks.iter().map(|(_, entity)| *entity).filter(|entity| *entity != EntityId::NOBODY);
            (self.base + Time::from_millis(marks[0].0.into()), whom.collect())
        })
    }

    pub fn has_any(&self, entities: &EntitySet) -> bool {
        self.marks.iter().any(|(_, entity)| entities.contains(*entity))
    }

    /// The time of its first start, or `None` if it has none left.
    pub fn oldest(&self) -> Option<Time> {
        self.marks.first().map(|_| self.base)
    }

    /// Takes out the starts of its oldest instant.
    pub fn take_oldest(&mut self) -> Vec<CountedEntities> {
        let taken: Vec<_> = self.starts().take_while(|(time, _)| *time == self.base).map(|(_, whom)| whom).collect();
        self.marks.retain(|(offset, _)| offset & !JOINED != 0);
        // So that a page is the same whether or not it has been stored and loaded.
        let shift = self.marks.first().map_or(0, |(offset, _)| *offset);
        self.marks.iter_mut().for_each(|(offset, _)| *offset -= shift);
        self.base = self.base + Time::from_millis(shift.into());
        taken
    }
}

/// The first time, and for each mark two small numbers: twice the milliseconds since the one before, or 1 if it is
/// joined to that, and how far its entity's number is from that one's.
#[derive(Serialize, Deserialize)]
struct StoredStarts(Time, Vec<i32>);

impl From<StartsPage> for StoredStarts {
    fn from(page: StartsPage) -> Self {
        let (mut steps, mut last) = (Vec::with_capacity(2 * page.marks.len()), (0, 0));
        for (offset, entity) in page.marks {
            let mark = (offset & !JOINED, entity.index() as u32);
            steps.extend(
                [(mark.0 - last.0) << 1 | u32::from(offset >= JOINED), mark.1.wrapping_sub(last.1)]
                    .map(u32::cast_signed),
            );
            last = mark;
        }
        Self(page.base, steps)
    }
}

impl TryFrom<StoredStarts> for StartsPage {
    type Error = &'static str;

    fn try_from(StoredStarts(base, steps): StoredStarts) -> Result<Self, Self::Error> {
        let ((pairs @ [[0, _], ..], []), mut last) = (steps.as_chunks(), (0, 0_u32)) else {
            return Err("it has no first start");
        };
        let mut marks = Vec::with_capacity(pairs.len());
        for [later, further] in pairs.iter().map(|pair| pair.map(i32::cast_unsigned)) {
            last = (last.0 + (later >> 1), last.1.wrapping_add(further));
            if last.0 >= JOINED || (later > 1 && later & 1 == 1) {
                return Err("its times are too far apart");
            }
            marks.push((last.0 | if later == 1 { JOINED } else { 0 }, EntityId::from_index(last.1 as usize)));
        }
        Ok(Self { base, marks })
    }
}

/// The record of a page of starts, each with those for whom it counts.
pub fn starts_record(starts: Vec<(Time, CountedEntities)>) -> Option<impl Serialize> {
    StartsPage::try_from(starts).ok()
}

impl TryFrom<Vec<(Time, CountedEntities)>> for StartsPage {
    type Error = &'static str;

    fn try_from(starts: Vec<(Time, CountedEntities)>) -> Result<Self, Self::Error> {
        let mut page = Self { base: starts.first().ok_or("it has no starts")?.0, marks: Vec::new() };
        let fits =
            starts.is_sorted_by_key(|(time, _)| *time) && starts.iter().all(|(time, whom)| page.add(*time, whom));
        fits.then_some(page).ok_or("its times are out of order or too far apart")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_come_out_as_they_went_in_and_survive_storage() {
        let whom = |numbers: &[usize]| numbers.iter().copied().map(EntityId::from_index).collect::<CountedEntities>();
        let (first, later) = (Time::DAY.times(99), Time::DAY.times(120));
        let starts = [(first, whom(&[3, 5])), (first, whom(&[])), (later, whom(&[7])), (later, whom(&[1, 2, 9]))];
        let mut page = StartsPage::try_from(starts.to_vec()).unwrap();
        assert!(page.has_room_at(later) && !page.has_room_at(Time::DAY.times(130)));
        let stored = StartsPage::try_from(StoredStarts::from(page.clone())).unwrap();
        assert_eq!(Vec::from_iter(stored.starts()), starts);
        assert_eq!(page.take_oldest(), [whom(&[3, 5]), whom(&[])]);
        let loaded: StartsPage = serde_json::from_value(serde_json::json!(page)).unwrap();
        assert_eq!((loaded.starts().collect::<Vec<_>>(), loaded.base), (starts[2..].to_vec(), page.base));
        assert!(StartsPage::try_from(vec![starts[2].clone(), starts[0].clone()]).is_err());
        for steps in [vec![], vec![0], vec![1, 5], vec![0, 5, 3, 1], vec![0, 5, -2, 1, -2, 1]] {
            assert!(StartsPage::try_from(StoredStarts(first, steps)).is_err());
        }
    }
}
