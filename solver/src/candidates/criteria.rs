//! What a role asks of a member that can be told for 64 entities at a time: kind, tags, bands of numbers, having links
//! at all, being available, and being in a district.

use smallvec::SmallVec;
use world_model::base::ones;
use world_model::world::Band;
use world_model::{EntityId, EntitySet};

use crate::CastProblem;
use crate::pattern::plan::RequiredLink;

pub(crate) struct Criteria<'a> {
    /// A member is in all of these. The smallest is first.
    sets: SmallVec<[&'a EntitySet; 6]>,
    /// It is in one of these, if there are any, and in none of those.
    kinds: SmallVec<[&'a EntitySet; 2]>,
    barred: SmallVec<[&'a EntitySet; 2]>,
    pub bands: SmallVec<[Band<'a>; 2]>,
    /// How many entities are of the role's kinds.
    pub kind_count: usize,
    /// How many blocks of an `EntitySet` the world has.
    pub blocks: usize,
}

impl<'a> Criteria<'a> {
    /// `active` says whether a condition is in force.
    pub fn new(
        problem: &CastProblem<'a>,
        role: usize,
        within: Option<&'a EntitySet>,
        active: impl Fn(usize) -> bool,
    ) -> Self {
        let (world, spec, plan) = (problem.world, &problem.pattern.roles()[role], &problem.pattern.plan().roles[role]);
        let (mut sets, mut kinds, mut bands) = (SmallVec::<[_; 6]>::new(), SmallVec::<[_; 2]>::new(), SmallVec::new());
        sets.push(if let [kind] = spec.kinds[..] { world.of_kind(kind) } else { world.everyone() });
        if spec.kinds.len() > 1 && !spec.takes_any_kind() {
            kinds.extend(spec.kinds.iter().map(|&kind| world.of_kind(kind)));
        }
        let kind_count = if kinds.is_empty() { sets[0].len() } else { kinds.iter().map(|set| set.len()).sum() };
        let mut require = |set: &'a EntitySet| {
            let larger = if set.len() < sets[0].len() { std::mem::replace(&mut sets[0], set) } else { set };
            sets.push(larger);
        };
        spec.tags.iter().for_each(|tag| require(world.tagged(tag)));
        if spec.dead == Some(true) {
            require(world.dead());
        }
        plan.tags.iter().filter(|(condition, _)| active(*condition)).for_each(|(_, tag)| require(world.tagged(tag)));
        let binding = |tie: &&RequiredLink| {
            active(tie.condition) && problem.seats[tie.other].min > usize::from(tie.other == role)
        };
        plan.ties.iter().filter(binding).for_each(|tie| require(world.linked(tie.link, tie.backwards)));
        problem.rules.pool(role).into_iter().chain(within).for_each(require);
        for band in plan.bands.iter().filter(|band| active(band.condition)) {
            bands.push(world.band(band.attr, band.range.low, band.range.high));
        }
        let (mut barred, blocks) = (problem.barred(role), world.numbered().div_ceil(64 * 64));
        barred.extend(Some(world.dead()).filter(|dead| spec.dead == Some(false) && !dead.is_empty()));
        Self { sets, kinds, barred, bands, kind_count, blocks }
    }

    /// At least as many as meet them.
    pub fn most(&self) -> usize {
        self.sets[0].len().min(self.kind_count)
    }

    /// About how many meet all but the bands, from a sample. It is far below `most` while nearly everyone is asleep.
    pub fn about_how_many(&self) -> usize {
        const SAMPLED_WORDS: usize = 32;
        let step = self.word_count().div_ceil(SAMPLED_WORDS).max(1);
        let sampled: u32 = self.word_numbers().step_by(step).map(|n| self.in_sets(n).count_ones()).sum();
        self.most().min(step * sampled as usize)
    }

    #[inline]
    fn of_kinds(&self, bits: impl Fn(&EntitySet) -> u64) -> u64 {
        if self.kinds.is_empty() { u64::MAX } else { self.kinds.iter().fold(0, |all, set| all | bits(set)) }
    }

    /// The words of a block that can have a member.
    #[inline]
    pub fn used(&self, block: usize) -> u64 {
        match self.sets[0].used_words(block) {
            0 => 0,
            used => {
                let allowed = used & self.of_kinds(|set| set.used_words(block));
                self.sets[1..].iter().fold(allowed, |all, set| all & set.used_words(block))
            }
        }
    }

    /// The numbers of all the words that can have a member.
    #[inline]
    pub fn word_numbers(&self) -> impl Iterator<Item = usize> {
        (0..self.blocks).flat_map(|block| ones(self.used(block)).map(move |word| 64 * block + word))
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        (0..self.blocks).map(|block| self.used(block).count_ones() as usize).sum()
    }

    /// Those of word `n` who meet all but the bands.
    #[inline]
    pub fn in_sets(&self, n: usize) -> u64 {
        let allowed = self.barred.iter().fold(self.of_kinds(|set| set.word(n)), |all, set| all & !set.word(n));
        self.sets.iter().fold(allowed, |all, set| all & set.word(n))
    }

    /// As `in_sets`, for all the words of a block.
    pub fn block_in_sets(&self, block: usize, words: &mut [u64; 64]) {
        fn join(words: &mut [u64; 64], others: &[u64; 64], join: impl Fn(u64, u64) -> u64) {
            words.iter_mut().zip(others).for_each(|(word, other)| *word = join(*word, *other));
        }
        *words = *self.kinds.first().unwrap_or(&self.sets[0]).words(block);
        self.kinds.iter().for_each(|set| join(words, set.words(block), |a, b| a | b));
        let sets = &self.sets[usize::from(self.kinds.is_empty())..];
        sets.iter().for_each(|set| join(words, set.words(block), |a, b| a & b));
        self.barred.iter().for_each(|set| join(words, set.words(block), |a, b| a & !b));
    }

    /// Those of `among`, which is word `n` of an `EntitySet`, who are in the bands.
    #[inline]
    pub fn in_bands(&self, n: usize, among: u64) -> u64 {
        self.bands.iter().fold(among, |bits, band| if bits == 0 { 0 } else { band.word(n, bits) })
    }

    pub fn admit(&self, entity: EntityId) -> bool {
        self.in_sets(entity.index() / 64) >> (entity.index() % 64) & 1 == 1
            && self.bands.iter().all(|band| band.contains(entity))
    }
}
