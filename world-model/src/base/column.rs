use std::sync::Arc;

use super::EntityId;

const CHUNK: usize = 64;

/// One value for each entity, in copy-on-write chunks: a clone is O(1), and a later write copies one chunk.
#[derive(Clone, Debug)]
pub struct Column<T> {
    chunks: Arc<Vec<Arc<[T; CHUNK]>>>,
    /// Stands in for every chunk that was never written.
    blank: Arc<[T; CHUNK]>,
}

impl<T: Default> Default for Column<T> {
    fn default() -> Self {
        Self { chunks: Arc::default(), blank: Arc::new(std::array::from_fn(|_| T::default())) }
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
        self.chunks.get(n).unwrap_or(&self.blank)
    }

    pub fn get_mut(&mut self, entity: EntityId) -> &mut T {
        assert!(entity != EntityId::NOBODY, "nobody has no values");
        let chunks = Arc::make_mut(&mut self.chunks);
        let chunk = entity.index() / CHUNK;
        if chunk >= chunks.len() {
            chunks.resize(chunk + 1, self.blank.clone());
        }
        &mut Arc::make_mut(&mut chunks[chunk])[entity.index() % CHUNK]
    }

    /// Stores a value and returns the one before it.
    pub fn set(&mut self, entity: EntityId, value: T) -> T {
        std::mem::replace(self.get_mut(entity), value)
    }

    /// Every value that was ever written, among some defaults, in creation order.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        let written = self.chunks.iter().enumerate().filter(|(_, chunk)| !Arc::ptr_eq(chunk, &self.blank));
        written.flat_map(|(number, chunk)| {
            chunk.iter().enumerate().map(move |(offset, value)| (EntityId::from_index(number * CHUNK + offset), value))
        })
    }
}
