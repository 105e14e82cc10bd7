//! Tallies, and how those of one entity under one stem are packed. History is much of a world's memory and of a save.
//!
//! One scene gives a member the same few tallies with each of the others, so a partner is often just a step from the last.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::{EntityId, Time};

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

/// Whom a tally is with, by how far its number is from the owner's, since those who meet were often created together.
/// Nobody stands for the owner's own tally, and comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Partner(pub u32);

impl Partner {
    pub fn of(owner: EntityId, entity: EntityId) -> Self {
        let distance = entity.index() as i64 - owner.index() as i64;
        Self(if entity == EntityId::NOBODY { 0 } else { unsigned(distance) as u32 + 1 })
    }

    pub fn entity(self, owner: EntityId) -> Option<EntityId> {
        let number = owner.index() as i64 + signed(self.0.checked_sub(1)?.into());
        Some(u32::try_from(number).map_or(EntityId::NOBODY, |number| EntityId::from_index(number as usize)))
    }
}

/// The sign goes into the lowest bit.
fn unsigned(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

fn signed(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TallyRow {
    pub partner: Partner,
    /// Of the label.
    pub ending: u32,
    pub tally: Tally,
}

/// The most partners whose rows are packed together.
pub(super) const PARTNERS: usize = 16;

/// In order of partner, and for each in the order in which they were first counted.
pub(super) type TallyRows = SmallVec<[TallyRow; 16]>;
type PackedRows = SmallVec<[u8; 64]>;

/// In the number that leads a partner's rows, under the step from the last partner: its rows are not the same as that one's.
const OWN_ROWS: u64 = 1;
/// In the number that leads a row, under its ending: what differs from the row before, and whether more follow.
const NEW_TIMES: u64 = 1;
const NEW_LAST: u64 = 2;
const MORE: u64 = 4;

/// As LEB128.
#[inline]
pub(super) fn put_number(bytes: &mut impl Extend<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.extend([number as u8 | 0x80]);
        number >>= 7;
    }
    bytes.extend([number as u8]);
}

#[inline]
pub(super) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    leb128::read::unsigned(bytes).ok()
}

/// No partner is below `first`.
pub(super) fn pack(rows: &[TallyRow], first: Partner) -> PackedRows {
    let (mut bytes, mut partner, mut tally) = (PackedRows::new(), first, Tally::once(Time::ZERO));
    let mut before: &[TallyRow] = &[];
    for rows in rows.chunk_by(|a, b| a.partner == b.partner) {
        let content = |row: &TallyRow| (row.ending, row.tally);
        let differs = !rows.iter().map(content).eq(before.iter().map(content));
        put_number(&mut bytes, 2 * u64::from(rows[0].partner.0 - partner.0) + OWN_ROWS * u64::from(differs));
        for (at, row) in rows.iter().enumerate().filter(|_| differs) {
            let flags = NEW_TIMES * u64::from(row.tally.times != tally.times)
                + NEW_LAST * u64::from(row.tally.last != tally.last)
                + MORE * u64::from(at + 1 < rows.len());
            put_number(&mut bytes, u64::from(row.ending) << 3 | flags);
            if flags & NEW_TIMES != 0 {
                put_number(&mut bytes, row.tally.times);
            }
            if flags & NEW_LAST != 0 {
                put_number(&mut bytes, unsigned(row.tally.last.millis().wrapping_sub(tally.last.millis())));
            }
            tally = row.tally;
        }
        (partner, before) = (rows[0].partner, rows);
    }
    bytes
}

/// Puts the rows into `rows`. `None` if `pack` cannot have written these bytes.
pub(super) fn unpack(mut bytes: &[u8], first: Partner, rows: &mut TallyRows) -> Option<()> {
    let (mut partner, mut tally, mut before) = (first, Tally::once(Time::ZERO), 0);
    rows.clear();
    for _ in 0..PARTNERS {
        if bytes.is_empty() {
            break;
        }
        let (head, start) = (take_number(&mut bytes)?, rows.len());
        let step = u32::try_from(head >> 1).ok().filter(|step| *step > 0 || start == 0)?;
        partner = Partner(partner.0.checked_add(step)?);
        let mut more = head & OWN_ROWS != 0;
        if !more {
            (before..start).for_each(|at| rows.push(TallyRow { partner, ..rows[at] }));
        }
        while more {
            let head = take_number(&mut bytes)?;
            if head & NEW_TIMES != 0 {
                tally.times = take_number(&mut bytes).filter(|times| *times > 0)?;
            }
            if head & NEW_LAST != 0 {
                let later = signed(take_number(&mut bytes)?);
                tally.last = Time::from_millis(tally.last.millis().wrapping_add(later));
            }
            rows.push(TallyRow { partner, ending: u32::try_from(head >> 3).ok()?, tally });
            more = head & MORE != 0;
        }
        before = start;
    }
    bytes.is_empty().then_some(())
}
