//! One attribute's numbers or bools, laid out so that casting can tell for 64 entities at a time whose lie in a band.

use bytemuck::cast;
use wide::{CmpGe, f32x4, i8x16, i16x8, i32x4, i32x8};

use super::World;
use super::curves::Curves;
use crate::base::{Chunks, Column, EntityId, EntitySet, Time, ones, prefetch};
use crate::schema::{AttrId, Attribute};

/// Far more than the rounding by which a key can mislead, as a share of the numbers concerned.
const MARGIN: f64 = 1e-12;

#[derive(Clone)]
pub(super) struct Numbers {
    chunks: Chunks<Chunk>,
    /// When each was set, if the attribute drifts or the entity follows a curve.
    pub since: Column<Time>,
    pub curves: Curves,
}

#[derive(Clone)]
#[repr(C)]
struct Chunk {
    /// Those who have a number, and those among them whose key is rounded.
    set: u64,
    rounded: u64,
    /// Each number as it would have been at time 0. All drift alike, so these stay in the same order as the numbers.
    keys: [f32; 64],
    /// NaN stands for none: the language has no NaN.
    values: [f64; 64],
}

impl Default for Numbers {
    fn default() -> Self {
        let blank = Chunk { set: 0, rounded: 0, keys: [f32::NAN; 64], values: [f64::NAN; 64] };
        Self { chunks: Chunks::new(blank), since: Column::default(), curves: Curves::default() }
    }
}

impl Numbers {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        // Their numbers were cleared as they were removed.
        self.chunks.forget(departed, known, |_, _| ());
        self.since.forget(departed, known);
        self.curves.forget(departed, known);
    }

    #[inline]
    pub fn get(&self, entity: EntityId) -> Option<f64> {
        Some(self.chunks.get(entity.index() / 64).values[entity.index() % 64]).filter(|value| !value.is_nan())
    }

    #[inline]
    pub fn prefetch(&self, entity: EntityId) {
        prefetch(&self.chunks.get(entity.index() / 64).values[entity.index() % 64]);
    }

    #[inline]
    pub fn set(&mut self, entity: EntityId, value: Option<f64>, since: Time, attribute: &Attribute) {
        let (chunk, place, number) = (self.chunks.get_mut(entity), entity.index() % 64, value.unwrap_or(f64::NAN));
        let key = if attribute.drifts() { number - attribute.drift(since) } else { number };
        let with = |word: u64, bit: bool| word & !(1 << place) | u64::from(bit) << place;
        (chunk.values[place], chunk.keys[place]) = (number, key as f32);
        chunk.set = with(chunk.set, value.is_some());
        chunk.rounded = with(chunk.rounded, value.is_some() && f64::from(key as f32) != key);
        if *self.since.get(entity) != since {
            self.since.set(entity, since);
        }
    }
}

impl Chunk {
    /// Those whose keys are at least `bound`.
    #[inline(always)]
    fn reaching(&self, bound: f32) -> u64 {
        let (bound, mut word) = (f32x4::splat(bound), 0);
        for (n, sixteen) in self.keys.as_chunks::<4>().0.as_chunks::<4>().0.iter().enumerate() {
            // Narrowing the answers to bytes gathers sixteen with one instruction.
            let answers = sixteen.map(|keys| cast::<_, i32x4>(f32x4::from(keys).cmp_ge(bound)));
            let halves = cast::<_, [i32x8; 2]>(answers).map(i16x8::from_i32x8_saturate);
            word |= (i8x16::from_i16x16_saturate(cast(halves)).move_mask() as u64) << (16 * n);
        }
        word
    }
}

/// The least number in a band, or the least above it, in terms of keys.
#[derive(Clone, Copy)]
struct BandEdge {
    /// The least key that reaches it, of those that are not rounded and do not drift.
    exact: f32,
    /// Any key from `surely` on reaches it, and none below `perhaps`.
    surely: f32,
    perhaps: f32,
}

impl BandEdge {
    const UNREACHED: Self = Self { exact: f32::NAN, surely: f32::NAN, perhaps: f32::NAN };

    fn new(number: f64, shift: f64) -> Self {
        let (key, margin) = (number - shift, MARGIN * (number.abs() + shift.abs()));
        Self {
            exact: if f64::from(key as f32) < key { (key as f32).next_up() } else { key as f32 },
            surely: ((key + margin) as f32).next_up(),
            perhaps: (key - margin) as f32,
        }
    }

    /// Those who reach it, and those of whom their keys cannot tell.
    #[inline]
    fn split(self, chunk: &Chunk, drifts: bool) -> (u64, u64) {
        if chunk.rounded == 0 && !drifts {
            return (chunk.reaching(self.exact), 0);
        }
        let surely = chunk.reaching(self.surely);
        (surely, chunk.reaching(self.perhaps) & !surely)
    }
}

/// One attribute that is a number or a bool, ready to be read for many entities.
#[derive(Clone, Copy)]
pub struct NumberReader<'w> {
    world: &'w World,
    attribute: &'w Attribute,
    numbers: &'w Numbers,
}

impl NumberReader<'_> {
    /// The present value; the default for a missing entity.
    #[inline(always)]
    pub fn of(self, entity: EntityId) -> f64 {
        self.stored(entity).unwrap_or_else(|| self.unset(entity))
    }

    /// The same, if the entity has been given one. It then exists.
    #[inline(always)]
    pub(crate) fn stored(self, entity: EntityId) -> Option<f64> {
        if self.numbers.curves.has(entity) {
            return Some(self.on_curve(entity));
        }
        let drifted = |start| self.attribute.drifted(start, self.world.now - *self.numbers.since.get(entity));
        self.numbers.get(entity).map(|start| if self.attribute.drifts() { drifted(start) } else { start })
    }

    #[inline(never)]
    fn on_curve(self, entity: EntityId) -> f64 {
        let set = self.numbers.get(entity).map(|number| (number, *self.numbers.since.get(entity)));
        self.attribute.clamp_number(self.numbers.curves.value(entity, set, self.world.now))
    }

    fn unset(self, entity: EntityId) -> f64 {
        self.attribute.drifted(self.attribute.default.number(), self.world.now - *self.world.entities.born.get(entity))
    }
}

/// Who has a number or a bool in some range now.
#[derive(Clone, Copy)]
pub struct Band<'w> {
    number_reader: NumberReader<'w>,
    low: f64,
    high: f64,
    /// `None` for one that the attribute's clamp keeps everyone within.
    edges: [Option<BandEdge>; 2],
    drifts: bool,
    /// Whether keys are of any use, and whether it holds for those who have no number and do not drift.
    keyed: bool,
    has_default: bool,
}

impl Band<'_> {
    #[inline]
    pub fn contains(&self, entity: EntityId) -> bool {
        (self.low..=self.high).contains(&self.number_reader.of(entity))
    }

    /// Those of `among`, which is word `n` of an `EntitySet`, for whom `contains` holds.
    #[inline]
    pub fn word(&self, n: usize, among: u64) -> u64 {
        let without_lowest = |bits: u64| bits & bits.wrapping_sub(1);
        if without_lowest(without_lowest(among)) == 0 {
            return self.one_by_one(n, among);
        }
        let chunk = self.number_reader.numbers.chunks.get(n);
        let unset = !chunk.set;
        let (mut within, mut doubtful) = (chunk.set, if self.keyed { 0 } else { u64::MAX });
        if let Some(low) = self.edges[0] {
            let (reaching, unsure) = low.split(chunk, self.drifts);
            (within, doubtful) = (within & reaching, doubtful | unsure);
        }
        if let Some(beyond) = self.edges[1] {
            let (reaching, unsure) = beyond.split(chunk, self.drifts);
            (within, doubtful) = (within & !reaching, doubtful | unsure);
        }
        within |= if self.has_default { unset } else { 0 };
        doubtful |= self.number_reader.numbers.curves.word(n);
        doubtful = among & (doubtful | if self.drifts { unset } else { 0 });
        within & among & !doubtful | if doubtful == 0 { 0 } else { self.one_by_one(n, doubtful) }
    }

    #[inline(never)]
    fn one_by_one(&self, n: usize, among: u64) -> u64 {
        ones(among).map(|place| u64::from(self.contains(EntityId::from_index(64 * n + place))) << place).sum()
    }
}

impl World {
    #[inline]
    pub fn number_reader(&self, id: AttrId) -> NumberReader<'_> {
        NumberReader {
            world: self,
            attribute: self.schema.attribute(id),
            numbers: &self.attributes.tables[id.0].numbers,
        }
    }

    /// From `low` to `high`, inclusive. Whether entities exist is not looked at.
    #[inline]
    pub fn band(&self, id: AttrId, low: f64, high: f64) -> Band<'_> {
        let number_reader @ NumberReader { attribute, .. } = self.number_reader(id);
        let (shift, has_default) = (attribute.drift(self.now), (low..=high).contains(&attribute.default.number()));
        // Keys know nothing of the clamp, nor of numbers that are too large for them.
        let ends = [(low > attribute.min).then_some(low), (high < attribute.max).then(|| high.next_up())];
        let fits = |number: f64| number.abs() < 1e30;
        let keyed = fits(shift) && ends.into_iter().flatten().all(fits);
        let mut edges = ends.map(|end| end.map(|end| BandEdge::new(end, shift)));
        if low > attribute.max || high < attribute.min {
            edges = [Some(BandEdge::UNREACHED), None];
        }
        Band { number_reader, low, high, edges, drifts: shift != 0.0, keyed, has_default }
    }
}
