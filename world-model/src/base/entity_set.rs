use std::fmt;

use serde::{Deserialize, Serialize};

use super::Shared;

/// An entity's creation number. It is saved, and never given to another id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(u32);

impl Default for EntityId {
    fn default() -> Self {
        Self::NOBODY
    }
}

/// The number, as records are named.
impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl EntityId {
    /// The value of an entity variable that holds no one. It reads as a missing entity.
    pub const NOBODY: Self = Self(u32::MAX);

    #[inline]
    pub fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

const WORDS: usize = 64;
const SPAN: usize = WORDS * 64;

#[derive(Clone, Debug)]
struct WordBlock {
    /// Bit `n` says that `words[n]` is not zero, so that sparse sets are walked quickly.
    used: u64,
    words: [u64; WORDS],
}

impl WordBlock {
    #[cold]
    fn empty() -> Shared<Self> {
        Shared::new(Self { used: 0, words: [0; WORDS] })
    }
}

/// A set of entities that iterates in creation order, costs little where it is empty, and is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct EntitySet {
    blocks: Shared<Vec<Option<Shared<WordBlock>>>>,
    len: usize,
}

/// The places of the set bits, from the lowest up.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}

impl EntitySet {
    /// All 64 numbers of each of these words, which must differ.
    pub fn of_words(words: impl Iterator<Item = usize>) -> Self {
        let (mut blocks, mut len) = (Vec::<Option<Shared<WordBlock>>>::new(), 0);
        for n in words {
            if blocks.len() <= n / WORDS {
                blocks.resize(n / WORDS + 1, None);
            }
            let block = Shared::make_mut(blocks[n / WORDS].get_or_insert_with(WordBlock::empty));
            (block.words[n % WORDS], block.used, len) = (u64::MAX, block.used | 1 << (n % WORDS), len + 64);
        }
        Self { blocks: Shared::new(blocks), len }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    fn block(&self, number: usize) -> Option<&WordBlock> {
        self.blocks.get(number)?.as_deref()
    }

    #[inline]
    pub fn contains(&self, entity: EntityId) -> bool {
        let index = entity.index();
        self.block(index / SPAN).is_some_and(|block| block.words[index / 64 % WORDS] >> (index % 64) & 1 == 1)
    }

    /// The members numbered `64 * n` to `64 * n + 63`, as bits.
    #[inline]
    pub fn word(&self, n: usize) -> u64 {
        self.block(n / WORDS).map_or(0, |block| block.words[n % WORDS])
    }

    /// The 64 words from word `64 * block` on.
    #[inline]
    pub fn words(&self, block: usize) -> &[u64; WORDS] {
        self.block(block).map_or(&[0; WORDS], |block| &block.words)
    }

    /// Bit `n` says whether word `64 * block + n` has a member.
    #[inline]
    pub fn used_words(&self, block: usize) -> u64 {
        self.block(block).map_or(0, |block| block.used)
    }

    /// Returns whether the set changed.
    #[inline]
    pub fn set(&mut self, entity: EntityId, present: bool) -> bool {
        let changes = self.contains(entity) != present && entity != EntityId::NOBODY;
        if changes {
            self.flip(entity, present);
        }
        changes
    }

    fn flip(&mut self, entity: EntityId, present: bool) {
        let (index, blocks) = (entity.index(), Shared::make_mut(&mut self.blocks));
        if blocks.len() <= index / SPAN {
            blocks.last_mut().map(|last| last.take_if(|block| block.used == 0));
            blocks.resize(index / SPAN + 1, None);
        }
        let block = Shared::make_mut(blocks[index / SPAN].get_or_insert_with(WordBlock::empty));
        let word = index / 64 % WORDS;
        block.words[word] ^= 1 << (index % 64);
        block.used = block.used & !(1 << word) | u64::from(block.words[word] != 0) << word;
        // The last stays, since in a small world it would be made again and again.
        if block.used == 0 && index / SPAN + 1 < blocks.len() {
            blocks[index / SPAN] = None;
        }
        self.len = if present { self.len + 1 } else { self.len - 1 };
    }

    #[inline]
    pub fn insert(&mut self, entity: EntityId) -> bool {
        self.set(entity, true)
    }

    pub fn remove(&mut self, entity: EntityId) -> bool {
        self.set(entity, false)
    }

    pub fn iter(&self) -> impl Iterator<Item = EntityId> + '_ {
        self.iter_from(EntityId(0))
    }

    /// The members from `first` on, for paging.
    pub fn iter_from(&self, first: EntityId) -> impl Iterator<Item = EntityId> + '_ {
        let blocks = self.blocks.iter().enumerate().skip(first.index() / SPAN);
        let words =
            blocks.filter_map(|(number, block)| Some((number, block.as_deref()?))).flat_map(|(number, block)| {
                ones(block.used).map(move |word| (number * SPAN + word * 64, block.words[word]))
            });
        words
            .flat_map(|(base, bits)| ones(bits).map(move |bit| EntityId::from_index(base + bit)))
            .skip_while(move |e| *e < first)
    }

    /// How many are in both.
    pub fn common(&self, other: &Self) -> usize {
        let blocks = (0..self.blocks.len()).filter_map(|number| self.block(number).zip(other.block(number)));
        let count = |(a, b): (&WordBlock, &WordBlock)| -> u32 {
            ones(a.used & b.used).map(|word| (a.words[word] & b.words[word]).count_ones()).sum()
        };
        blocks.map(count).sum::<u32>() as usize
    }

    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, _| a, |a, b| a & !b)
    }

    /// `maybe` says from the two `used` masks which words can be non-zero.
    fn combine(&self, other: &Self, maybe: impl Fn(u64, u64) -> u64, join: impl Fn(u64, u64) -> u64) -> Self {
        const EMPTY: WordBlock = WordBlock { used: 0, words: [0; WORDS] };
        let mut len = 0;
        let blocks = (0..self.blocks.len().max(other.blocks.len())).map(|number| {
            let (a, b) = (self.block(number).unwrap_or(&EMPTY), other.block(number).unwrap_or(&EMPTY));
            let words = Some(maybe(a.used, b.used)).filter(|words| *words != 0)?;
            let mut block = EMPTY;
            for word in ones(words) {
                block.words[word] = join(a.words[word], b.words[word]);
                block.used |= u64::from(block.words[word] != 0) << word;
                len += block.words[word].count_ones() as usize;
            }
            (block.used != 0).then(|| Shared::new(block))
        });
        Self { blocks: Shared::new(blocks.collect()), len }
    }
}

impl Serialize for EntitySet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for EntitySet {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

impl PartialEq for EntitySet {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other.iter())
    }
}

impl FromIterator<EntityId> for EntitySet {
    fn from_iter<I: IntoIterator<Item = EntityId>>(entities: I) -> Self {
        let mut set = Self::default();
        for entity in entities {
            set.insert(entity);
        }
        set
    }
}
