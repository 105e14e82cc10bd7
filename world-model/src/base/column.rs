use super::{EntityId, Shared};

const CHUNK: usize = 64;

/// One chunk for each word of an `EntitySet`. A clone is O(1), and a later write copies one chunk.
#[derive(Clone, Debug)]
pub(crate) struct Chunks<C> {
    written: Shared<Vec<Shared<C>>>,
    /// Stands in for every chunk that was never written.
    blank: Shared<C>,
}

impl<C: Clone> Chunks<C> {
    pub fn new(blank: C) -> Self {
        Self { written: Shared::default(), blank: Shared::new(blank) }
    }

    #[inline]
    pub fn get(&self, n: usize) -> &C {
        self.written.get(n).unwrap_or(&self.blank)
    }

    /// The chunk that has an entity's value.
    #[inline]
    pub fn get_mut(&mut self, entity: EntityId) -> &mut C {
        let (written, n) = (Shared::make_mut(&mut self.written), entity.index() / CHUNK);
        if n >= written.len() {
            assert!(entity != EntityId::NOBODY, "nobody has no values");
            written.resize(n + 1, self.blank.clone());
        }
        Shared::make_mut(&mut written[n])
    }

    /// With their numbers.
    fn written(&self) -> impl Iterator<Item = (usize, &C)> {
        let written = self.written.iter().enumerate().filter(|(_, chunk)| !Shared::ptr_eq(chunk, &self.blank));
        written.map(|(n, chunk)| (n, &**chunk))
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

    /// Every value that was ever written, among some defaults, in creation order.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> {
        self.0.written().flat_map(|(number, chunk)| {
            chunk.iter().enumerate().map(move |(offset, value)| (EntityId::from_index(number * CHUNK + offset), value))
        })
    }
}
