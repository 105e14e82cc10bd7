//! One entity's history: blocks of packed rows, laid end to end on pages. A change packs one block again, and copies its page.

use smallvec::SmallVec;

use super::labels::Label;
use super::tally_rows::{PARTNERS, Partner, Tally, TallyRow, TallyRows, pack, put_number, take_number, unpack};
use crate::base::Shared;

/// A block is cut in two once it has more rows than this, unless they have one partner.
const ROWS: usize = 128;
/// A page is cut in two once it has more bytes than this.
const PAGE: usize = 512;

/// A stem, and the lowest partner that the block is for. It has all up to those of the stem's next block.
pub(super) type BlockKey = (u32, Partner);

/// Each block is behind its key and its length.
#[derive(Clone)]
struct TallyPage {
    first: BlockKey,
    bytes: Shared<[u8]>,
}

/// Takes the first block off some of a page.
#[inline]
fn take_block<'b>(rest: &mut &'b [u8]) -> Option<(BlockKey, &'b [u8])> {
    if rest.is_empty() {
        return None;
    }
    let key = (take_number(rest)? as u32, Partner(take_number(rest)? as u32));
    let length = take_number(rest)? as usize;
    Some((key, rest.split_off(..length)?))
}

/// The reverse of `take_block`. An empty block takes no room.
pub(super) fn put_block(bytes: &mut impl Extend<u8>, (stem, first): BlockKey, packed: &[u8]) {
    if !packed.is_empty() {
        [stem.into(), first.0.into(), packed.len() as u64].into_iter().for_each(|number| put_number(bytes, number));
        bytes.extend(packed.iter().copied());
    }
}

/// Cuts blocks that lie end to end into pages of about equal length.
fn pages(mut bytes: &[u8]) -> impl Iterator<Item = TallyPage> {
    std::iter::from_fn(move || {
        let (mut rest, later) = (bytes, bytes.len() - bytes.len() / bytes.len().div_ceil(PAGE).max(1));
        let first = take_block(&mut rest)?.0;
        while later > 0 && rest.len() > later && take_block(&mut rest).is_some() {}
        Some(TallyPage {
            first,
            bytes: bytes.split_off(..bytes.len() - if later > 0 { rest.len() } else { 0 })?.into(),
        })
    })
}

pub(super) fn rows_of((key, packed): (BlockKey, &[u8])) -> TallyRows {
    let mut rows = TallyRows::new();
    unpack(packed, key.1, &mut rows).expect("it is as packed");
    rows
}

/// No tally in it is 0.
#[derive(Clone, Default)]
pub(super) struct Tallies(SmallVec<[TallyPage; 1]>);

impl Tallies {
    /// The blocks must be in order.
    pub fn of(blocks: &[u8]) -> Self {
        Self(pages(blocks).collect())
    }

    /// The page that has a key, or would have it.
    fn page_of(&self, key: BlockKey) -> usize {
        self.0.partition_point(|page| page.first <= key).saturating_sub(1)
    }

    /// In order, from some way before a key.
    fn blocks_around(&self, key: BlockKey) -> impl Iterator<Item = (BlockKey, &[u8])> {
        self.0[self.page_of(key)..].iter().flat_map(|page| {
            let mut rest = &page.bytes[..];
            std::iter::from_fn(move || take_block(&mut rest))
        })
    }

    /// In order.
    pub fn blocks_from(&self, first: BlockKey) -> impl Iterator<Item = (BlockKey, &[u8])> {
        self.blocks_around(first).skip_while(move |(key, _)| *key < first)
    }

    /// The block that is for a partner, which may be an empty one, and the key of the next.
    fn block_for(&self, stem: u32, partner: Partner) -> ((BlockKey, &[u8]), Option<BlockKey>) {
        let mut found = ((stem, Partner::default()), &[][..]);
        for block @ (key, _) in self.blocks_around((stem, partner)) {
            if key > (stem, partner) {
                return (found, Some(key));
            } else if key.0 == stem {
                found = block;
            }
        }
        (found, None)
    }

    pub fn get(&self, label: Label, partner: Partner) -> Option<Tally> {
        let rows = rows_of(self.block_for(label.stem, partner).0);
        rows.iter().find(|row| (row.partner, row.ending) == (partner, label.ending)).map(|row| row.tally)
    }

    /// Adds or replaces a block. An empty one is taken out.
    fn put(&mut self, key: BlockKey, packed: &[u8]) {
        let at = self.page_of(key);
        let page = self.0.get(at).map_or(&[][..], |page| &page.bytes);
        let (mut rest, mut start, mut end) = (page, 0, 0);
        while let Some((other, _)) = take_block(&mut rest).filter(|(other, _)| *other <= key) {
            end = page.len() - rest.len();
            start = if other < key { end } else { start };
        }
        let mut bytes = SmallVec::<[u8; 2 * PAGE]>::from_slice(&page[..start]);
        put_block(&mut bytes, key, packed);
        bytes.extend_from_slice(&page[end..]);
        if at < self.0.len() {
            self.0.remove(at);
        }
        (at..).zip(pages(&bytes)).for_each(|(at, page)| self.0.insert(at, page));
    }

    /// `mark` is told the key of each block that changes.
    fn put_rows(&mut self, key: BlockKey, rows: &[TallyRow], mark: &mut impl FnMut(BlockKey)) {
        let partners = || rows.chunk_by(|a, b| a.partner == b.partner);
        if rows.len() > PARTNERS && partners().count() > if rows.len() > ROWS { 1 } else { PARTNERS } {
            let (low, high) = rows.split_at(partners().take(partners().count() / 2).map(<[_]>::len).sum());
            self.put_rows(key, low, mark);
            return self.put_rows((key.0, high[0].partner), high, mark);
        }
        self.put(key, &pack(rows, key.1));
        mark(key);
    }

    /// The partners must be in order.
    pub fn change(
        &mut self,
        Label { stem, ending }: Label,
        partners: impl IntoIterator<Item = Partner>,
        change: impl Fn(Tally) -> Tally,
        mut mark: impl FnMut(BlockKey),
    ) {
        let mut partners = partners.into_iter().peekable();
        while let Some(&first) = partners.peek() {
            let (block @ (key, _), next) = self.block_for(stem, first);
            let mut rows = rows_of(block);
            while let Some(partner) = partners.next_if(|partner| next.is_none_or(|next| (stem, *partner) < next)) {
                let end = rows.partition_point(|row| row.partner <= partner);
                let mut own = rows[..end].iter_mut().rev().take_while(|row| row.partner == partner);
                match own.find(|row| row.ending == ending) {
                    Some(row) => row.tally = change(row.tally),
                    None => rows.insert(end, TallyRow { partner, ending, tally: change(Tally::default()) }),
                }
            }
            rows.retain(|row| row.tally.times > 0);
            self.put_rows(key, &rows, &mut mark);
        }
    }

    /// It reads a block for each stem, however many partners there are.
    pub fn remove_partner(&mut self, partner: Partner, mut mark: impl FnMut(BlockKey)) {
        let mut from = Some(0);
        while let Some(stem) = from.and_then(|stem| Some(self.blocks_from((stem, Partner::default())).next()?.0.0)) {
            let block @ (key, _) = self.block_for(stem, partner).0;
            let mut rows = rows_of(block);
            if rows.iter().any(|row| row.partner == partner) {
                rows.retain(|row| row.partner != partner);
                self.put_rows(key, &rows, &mut mark);
            }
            from = stem.checked_add(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{Rng, Time};

    #[test]
    fn packed_tallies_and_their_marked_blocks_are_those_of_a_plain_map() {
        let (mut rng, mut packed, mut plain) = (Rng::new(3), Tallies::default(), BTreeMap::<_, Tally>::new());
        let partner = |rng: &mut Rng| Partner(*rng.pick(&[0, 5, 300, 70_000, u32::MAX - 19]) + rng.below(20) as u32);
        let label =
            |rng: &mut Rng| Label { stem: *rng.pick(&[0, 1, 900, u32::MAX]), ending: *rng.pick(&[0, 1, 2, 99]) };
        let mut disk = Tallies::default();
        for round in 0..600 {
            let mut partners: Vec<_> = (0..*rng.pick(&[1, 3, 200])).map(|_| partner(&mut rng)).collect();
            partners.sort_unstable();
            let (time, sort) = (*rng.pick(&[Time::ZERO, Time::HOUR.times(round), Time::LAST]), rng.below(8));
            let change = |tally: Tally| match sort {
                0 | 1 => Tally::default(),
                2 => Tally { times: u64::MAX, last: time },
                _ => tally.counted(time, sort > 4),
            };
            let (changed, gone, mut marked) = (label(&mut rng), partner(&mut rng), Vec::new());
            packed.change(changed, partners.iter().copied(), change, |key| marked.push(key));
            packed.remove_partner(gone, |key| marked.push(key));
            for partner in partners {
                let tally = plain.entry((changed.stem, partner, changed.ending)).or_default();
                *tally = change(*tally);
            }
            plain.retain(|(_, partner, _), tally| tally.times > 0 && *partner != gone);
            for key in marked {
                disk.put(
                    key,
                    packed.blocks_from(key).next().filter(|block| block.0 == key).map_or(&[], |block| block.1),
                );
            }

            let blocks = || packed.blocks_from(BlockKey::default());
            let rows = blocks().flat_map(|block| rows_of(block).into_iter().map(move |row| (block.0.0, row)));
            let mut rows: Vec<_> = rows.map(|(stem, row)| ((stem, row.partner, row.ending), row.tally)).collect();
            rows.sort_by_key(|(key, _)| *key);
            assert_eq!(rows, Vec::from_iter(plain.clone()));
            assert!(blocks().eq(disk.blocks_from(BlockKey::default())));
            let (label, partner) = (label(&mut rng), partner(&mut rng));
            assert_eq!(packed.get(label, partner), plain.get(&(label.stem, partner, label.ending)).copied());
        }
    }
}
