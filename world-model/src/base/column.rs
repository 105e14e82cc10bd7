use super::{EntityId, EntitySet, Shared};

const CHUNK: usize = 64;

/// The chunks of 4,096 entities.
type ChunkBlock<C> = [Shared<C>; CHUNK];

/// One chunk for each word of an `EntitySet`. A clone is O(1), and a later write copies one chunk and its block.
#[derive(Clone, Debug)]
pub(crate) struct Chunks<C> {
    blocks: Shared<[Shared<ChunkBlock<C>>]>,
    /// Stands in for every block that holds nothing, as its chunks do for every such chunk.
    blank: Shared<ChunkBlock<C>>,
}

impl<C: Clone> Chunks<C> {
    pub fn new(blank: C) -> Self {
        let blank = Shared::new(blank);
        Self { blocks: Vec::new().into(), blank: Shared::new(std::array::from_fn(|_| blank.clone())) }
    }

    #[inline]
    fn shared(&self, n: usize) -> &Shared<C> {
        &self.blocks.get(n / CHUNK).unwrap_or(&self.blank)[n % CHUNK]
    }

    #[inline]
    pub fn get(&self, n: usize) -> &C {
        self.shared(n)
    }

    /// The chunk that has an entity's value.
    #[inline]
    pub fn get_mut(&mut self, entity: EntityId) -> &mut C {
        Shared::make_mut(&mut Shared::make_mut(self.block_mut(entity))[entity.index() / CHUNK % CHUNK])
    }

    #[inline]
    fn block_mut(&mut self, entity: EntityId) -> &mut Shared<ChunkBlock<C>> {
        let at = entity.index() / CHUNK / CHUNK;
        if at >= self.blocks.len() || !self.blocks.is_unique() {
            self.own_blocks(entity, at + 1);
        }
        &mut Shared::get_mut(&mut self.blocks).expect("they were just copied")[at]
    }

    #[cold]
    fn own_blocks(&mut self, entity: EntityId, least: usize) {
        assert!(entity != EntityId::NOBODY, "nobody has no values");
        let mut blocks = self.blocks.to_vec();
        blocks.resize(least.max(blocks.len()), self.blank.clone());
        self.blocks = blocks.into();
    }

    fn is_blank(&self, chunk: &Shared<C>) -> bool {
        Shared::ptr_eq(chunk, &self.blank[0])
    }

    /// Frees the chunks of those who have gone for good, unless one of the `known` is in them. `clear` is for those in
    /// the chunks that stay.
    pub fn forget(&mut self, departed: &EntitySet, known: &EntitySet, clear: impl Fn(&mut C, usize)) {
        for entity in departed.iter() {
            let n = entity.index() / CHUNK;
            if self.is_blank(self.shared(n)) {
                continue;
            }
            if known.word(n) != 0 {
                clear(self.get_mut(entity), entity.index() % CHUNK);
                continue;
            }
            let blank = self.blank.clone();
            let block = self.block_mut(entity);
            Shared::make_mut(block)[n % CHUNK] = blank[0].clone();
            if block.iter().all(|chunk| Shared::ptr_eq(chunk, &blank[0])) {
                *block = blank;
            }
        }
    }

    /// With their numbers.
    fn written(&self) -> impl Iterator<Item = (usize, &C)> {
        let blocks = self.blocks.iter().enumerate().filter(|(_, block)| !Shared::ptr_eq(block, &self.blank));
        let chunks = blocks.flat_map(|(at, block)| (at * CHUNK..).zip(block.iter()));
        chunks.filter(|(_, chunk)| !self.is_blank(chunk)).map(|(n, chunk)| (n, &**chunk))
    }
}

/// One value for each entity. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Column<T>(Chunks<[T; CHUNK]>);

impl<T: Clone + Default> Default for Column<T> {
    fn default() -> Self {
        Self(Chunks::new(std::array::from_fn(|_| T::default())))
    }
}

impl<T: Clone> Column<T> {
    /// The default value for an entity that has none.
    #[inline]
    pub fn get(&self, entity: EntityId) -> &T {
        &self.chunk(entity.index() / CHUNK)[entity.index() % CHUNK]
    }

    /// The values of the entities in word `n` of an `EntitySet`.
    #[inline]
    pub fn chunk(&self, n: usize) -> &[T; CHUNK] {
        self.0.get(n)
    }

    #[inline]
    pub fn get_mut(&mut self, entity: EntityId) -> &mut T {
        &mut self.0.get_mut(entity)[entity.index() % CHUNK]
    }

    /// Stores a value and returns the one before it.
    #[inline]
    pub fn set(&mut self, entity: EntityId, value: T) -> T {
        std::mem::replace(self.get_mut(entity), value)
    }

    /// Frees the values of those who have gone for good. `known` is `World::known`, without them.
    pub fn forget(&mut self, departed: &EntitySet, known: &EntitySet)
    where
        T: Default,
    {
        self.0.forget(departed, known, |chunk, place| chunk[place] = T::default());
    }

    /// Every value that was ever written, among some defaults, in creation order.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.0.written().flat_map(|(number, chunk)| {
            chunk.iter().enumerate().map(move |(offset, value)| (EntityId::from_index(number * CHUNK + offset), value))
        })
    }
}

/// The values that a `NarrowColumn` copies together.
const GROUP: usize = 8;

type Groups<T> = [Option<Shared<[T; GROUP]>>; CHUNK / GROUP];

/// As `Column`, for values that change all the time and are costly to copy, being large or shared. A write after a clone
/// copies 8 and not 64, and a read follows one more pointer.
#[derive(Clone, Debug)]
pub struct NarrowColumn<T> {
    chunks: Chunks<Groups<T>>,
    blank: T,
}

impl<T: Clone + Default> Default for NarrowColumn<T> {
    fn default() -> Self {
        Self { chunks: Chunks::new(Groups::default()), blank: T::default() }
    }
}

impl<T: Clone + Default> NarrowColumn<T> {
    #[inline]
    pub fn get(&self, entity: EntityId) -> &T {
        let group = &self.chunks.get(entity.index() / CHUNK)[entity.index() % CHUNK / GROUP];
        group.as_ref().map_or(&self.blank, |group| &group[entity.index() % GROUP])
    }

    #[inline]
    pub fn get_mut(&mut self, entity: EntityId) -> &mut T {
        let group = &mut self.chunks.get_mut(entity)[entity.index() % CHUNK / GROUP];
        &mut Shared::make_mut(group.get_or_insert_default())[entity.index() % GROUP]
    }

    #[inline]
    pub fn set(&mut self, entity: EntityId, value: T) -> T {
        std::mem::replace(self.get_mut(entity), value)
    }

    /// Puts the default back, and frees the group if all in it are `blank`.
    pub fn clear(&mut self, entity: EntityId, is_blank: impl Fn(&T) -> bool) {
        self.set(entity, T::default());
        self.chunks.get_mut(entity)[entity.index() % CHUNK / GROUP].take_if(|group| group.iter().all(is_blank));
    }

    pub fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.chunks.forget(departed, known, |groups, place| {
            groups[place / GROUP].iter_mut().for_each(|group| Shared::make_mut(group)[place % GROUP] = T::default());
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        let groups = self.chunks.written().flat_map(|(n, chunk)| (n * CHUNK..).step_by(GROUP).zip(chunk));
        let values = groups.flat_map(|(first, group)| (first..).zip(group.iter().flat_map(|group| group.iter())));
        values.map(|(index, value)| (EntityId::from_index(index), value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_keeps_only_the_chunks_of_those_who_are_left() {
        let (mut column, mut known) = (Column::<usize>::default(), EntitySet::default());
        for entity in (0..20_000).map(EntityId::from_index) {
            column.set(entity, entity.index() + 1);
            known.insert(entity);
        }
        let before = column.clone();
        for first in (0..20_000).step_by(50) {
            let departed = (first..first + 50).filter(|n| *n != 9000).map(EntityId::from_index).collect();
            known = known.difference(&departed);
            column.forget(&departed, &known);
        }
        assert_eq!((column.iter().count(), column.iter().map(|(_, value)| value).sum::<usize>()), (CHUNK, 9001));
        assert_eq!(column.0.blocks.iter().filter(|block| !Shared::ptr_eq(block, &column.0.blank)).count(), 1);
        assert!((0..20_000).all(|n| *before.get(EntityId::from_index(n)) == n + 1));
    }

    #[test]
    fn a_narrow_column_and_its_clones_hold_what_a_column_does() {
        let (mut rng, mut both) = (crate::Rng::new(1), (Column::<usize>::default(), NarrowColumn::default()));
        let mut clones = Vec::new();
        for round in 0..5000 {
            let (entity, value) = (EntityId::from_index(rng.below(200) * rng.below(50)), rng.below(3));
            both.0.set(entity, value);
            match value {
                0 => both.1.clear(entity, |value| *value == 0),
                _ => _ = both.1.set(entity, value),
            }
            clones.extend((round % 500 == 499).then(|| both.clone()));
        }
        for (wide, narrow) in &clones {
            assert!((0..11_000).map(EntityId::from_index).all(|entity| wide.get(entity) == narrow.get(entity)));
            assert!(wide.iter().filter(|(_, value)| **value > 0).eq(narrow.iter().filter(|(_, value)| **value > 0)));
        }
    }
}
