use std::borrow::Cow;

use rustc_hash::FxHashMap;
use world_model::Rng;

use super::weights::Round;
use super::{Entry, handful};
use crate::budget::Budget;
use crate::merit::Merit;
use crate::narrowed::{Claim, Claims};
use crate::packing::{self, Item, Needs, Worth};
use crate::{Cast, Problem};

/// The candidates of one round. Each is known by its place in `items` and `casts`.
pub(super) struct Table<'a> {
    pub entries: &'a [Entry<'a>],
    pub budgets: &'a [Budget],
    /// What earlier rounds took.
    pub gone: &'a Claims,
    /// For each entry, what it alone may not have.
    pub passed_over: &'a [Claims],
    /// The entries that have a candidate, from the highest priority down.
    pub bidders: Vec<usize>,
    /// For each entry, whether it may have casts that are not among the candidates.
    pub sampled: Vec<bool>,
    /// For each entry, whether optional members may raise its score.
    pub may_gain: Vec<bool>,
    pub items: Vec<Item>,
    casts: Vec<Cast>,
    weights: Vec<i128>,
    numbers: FxHashMap<Claim, u32>,
    claims: Vec<Claim>,
}

impl<'a> Table<'a> {
    pub fn new(
        entries: &'a [Entry<'a>],
        round: &Round,
        budgets: &'a [Budget],
        gone: &'a Claims,
        passed_over: &'a [Claims],
    ) -> Self {
        let mut weights = vec![0; entries.len()];
        round.iter().for_each(|&(entry, weight)| weights[entry] = weight);
        let (bidders, items, casts, numbers, claims) = Default::default();
        Self {
            entries,
            budgets,
            gone,
            passed_over,
            may_gain: vec![false; entries.len()],
            bidders,
            sampled: vec![false; entries.len()],
            items,
            casts,
            weights,
            numbers,
            claims,
        }
    }

    pub fn add(&mut self, entry: usize, cast: Cast) -> usize {
        let Entry { problem, priority, .. } = &self.entries[entry];
        let mut needs = Needs::new();
        Claim::each(problem, &cast, |claim| needs.push(self.number(claim)));
        if needs.is_empty() {
            // Nothing else would keep this very cast from starting twice.
            needs.push(self.number(Claim::Cast(entry, cast.members.clone())));
        }
        needs.sort_unstable();
        needs.dedup();
        let worth = Worth { weight: self.weights[entry], taste: taste(problem, &cast) };
        self.items.push(Item { needs, owner: entry, priority: *priority, worth });
        self.casts.push(cast);
        self.items.len() - 1
    }

    /// Adds an item's cast with optional members, who count for nothing but their score.
    pub fn add_larger(&mut self, item: usize, larger: Cast) {
        let mut grown = self.items[item].clone();
        grown.worth.taste += score_taste(larger.score) - score_taste(self.casts[item].score);
        Claim::each(&self.entries[grown.owner].problem, &larger, |claim| grown.needs.push(self.number(claim)));
        grown.needs.sort_unstable();
        grown.needs.dedup();
        self.items.push(grown);
        self.casts.push(larger);
    }

    pub fn cast(&self, item: usize) -> &Cast {
        &self.casts[item]
    }

    /// What an entry may not have.
    pub fn unavailable(&self, entry: usize) -> Cow<'a, Claims> {
        match &self.passed_over[entry] {
            own if own.is_empty() => Cow::Borrowed(self.gone),
            own => Cow::Owned(self.gone | own),
        }
    }

    /// The entries that may have a use for something which these items of other entries need.
    pub fn rivals_of(&self, items: &[usize]) -> Vec<usize> {
        if items.is_empty() {
            return Vec::new();
        }
        let needs = |&item: &usize| self.items[item].needs.iter().map(move |&need| (need, self.items[item].owner));
        let owners: FxHashMap<_, _> = items.iter().flat_map(needs).collect();
        let mut is_rival: Vec<_> = (0..self.entries.len())
            .map(|entry| self.sampled[entry] && owners.values().any(|&owner| owner != entry))
            .collect();
        for Item { needs, owner, .. } in &self.items {
            is_rival[*owner] |= needs.iter().any(|need| owners.get(need).is_some_and(|other| other != owner));
        }
        (0..is_rival.len()).filter(|&entry| is_rival[entry]).collect()
    }

    fn number(&mut self, claim: Claim) -> u32 {
        *self.numbers.entry(claim).or_insert_with_key(|claim| {
            self.claims.push(claim.clone());
            self.claims.len() as u32 - 1
        })
    }

    pub fn claim(&self, need: u32) -> &Claim {
        &self.claims[need as usize]
    }

    pub fn worth(&self, chosen: &[usize]) -> Worth {
        chosen.iter().map(|&item| self.items[item].worth).sum()
    }

    /// The candidates to start, of which more may be found on the way.
    pub fn choose(&mut self, effort: u64, rng: &mut Rng) -> Vec<usize> {
        if self.items.is_empty() {
            return Vec::new();
        }
        let limits: Vec<_> = self.entries.iter().map(|entry| entry.most).collect();
        let packing::Packed { mut chosen, exact } = packing::pack(&self.items, &limits, effort, rng);
        let sampled = self.sampled.contains(&true);
        if sampled {
            chosen = self.top_up(chosen, rng);
        }
        if (sampled || !exact) && chosen.len() <= handful::SCENES {
            chosen = handful::improve(self, chosen, effort);
        }
        chosen
    }

    /// With their entries.
    pub fn take_casts(&mut self, items: Vec<usize>) -> Vec<(usize, Cast)> {
        items.into_iter().map(|item| (self.items[item].owner, std::mem::take(&mut self.casts[item]))).collect()
    }
}

/// A cast's merit as one number, each of whose parts outweighs any likely sum of the next.
fn taste(problem: &Problem, cast: &Cast) -> i128 {
    let Merit { free, score, rest } = Merit::of_cast(problem, cast);
    // The mean, so that a cast is not passed over for being large.
    let rest = rest / cast.entities().count().max(1) as f64;
    (whole(free, 8) << 102) + score_taste(score) + whole(rest, 40)
}

/// In millionths. Very large scores are drawn closer together, so that they fit and keep their order.
fn score_taste(score: f64) -> i128 {
    const EXACT: f64 = (1u64 << 49) as f64;
    let size = score.abs() * 1e6;
    // The bits of a positive float are in its order, and unlike a logarithm they are the same on every machine.
    let size = if size > EXACT { EXACT + ((size.to_bits() - EXACT.to_bits()) >> 13) as f64 } else { size };
    whole(size.copysign(score), 50) << 46
}

fn whole(number: f64, bits: u32) -> i128 {
    (number.round() as i128).clamp(-1 << bits, 1 << bits)
}
