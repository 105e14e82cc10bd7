use world_model::EntityId;

const WORDS: usize = 32;
const SPAN: usize = WORDS * 64;

/// A scratch set of entities that costs nothing until it is written, and then only where it is.
#[derive(Default)]
pub(super) struct Bits(Vec<Option<Box<[u64; WORDS]>>>);

impl Bits {
    /// The bits of entities `64 * number` and on.
    #[inline]
    pub fn word(&self, number: usize) -> u64 {
        self.0.get(number / WORDS).and_then(Option::as_ref).map_or(0, |page| page[number % WORDS])
    }

    #[inline]
    pub fn has(&self, entity: EntityId) -> bool {
        self.word(entity.index() / 64) >> (entity.index() % 64) & 1 == 1
    }

    /// Returns whether the set changed.
    #[inline]
    pub fn set(&mut self, entity: EntityId, present: bool) -> bool {
        let index = entity.index();
        if self.0.len() <= index / SPAN {
            self.0.resize(index / SPAN + 1, None);
        }
        let word = &mut self.0[index / SPAN].get_or_insert_with(|| Box::new([0; WORDS]))[index / 64 % WORDS];
        let before = *word;
        *word = before & !(1 << (index % 64)) | u64::from(present) << (index % 64);
        *word != before
    }
}
