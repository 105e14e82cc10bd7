use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::JointRequest;
use super::packing::{Needs, PackItem, PackValue};
use super::priorities::PriorityRound;
use crate::budget::Budget;
use crate::problem::{CastRank, CastResource, CastResources};
use crate::{Cast, CastProblem};

/// The candidates of one round. Each is known by its place in `items` and `casts`.
pub(super) struct CandidateCasts<'a> {
    pub requests: &'a [JointRequest<'a>],
    pub budgets: &'a [Budget],
    /// What earlier rounds took.
    pub gone: &'a CastResources,
    /// For each request, what it alone may not have.
    pub passed_over: &'a [CastResources],
    /// The requests that have a candidate, from the highest priority down.
    pub castable: Vec<usize>,
    /// For each request, whether it may have casts that are not among the candidates.
    pub sampled: Vec<bool>,
    /// For each request, whether optional members may raise its score.
    pub may_gain: Vec<bool>,
    pub items: Vec<PackItem>,
    casts: Vec<Cast>,
    weights: Vec<i128>,
    numbers: FxHashMap<CastResource, u32>,
    resources: Vec<CastResource>,
}

impl<'a> CandidateCasts<'a> {
    pub fn new(
        requests: &'a [JointRequest<'a>],
        round: &PriorityRound,
        budgets: &'a [Budget],
        gone: &'a CastResources,
        passed_over: &'a [CastResources],
    ) -> Self {
        let mut weights = vec![0; requests.len()];
        round.iter().for_each(|&(request, weight)| weights[request] = weight);
        let (castable, items, casts, numbers, resources) = Default::default();
        Self {
            requests,
            budgets,
            gone,
            passed_over,
            may_gain: vec![false; requests.len()],
            castable,
            sampled: vec![false; requests.len()],
            items,
            casts,
            weights,
            numbers,
            resources,
        }
    }

    pub fn add(&mut self, request: usize, cast: Cast) -> usize {
        let JointRequest { problem, priority, .. } = &self.requests[request];
        let mut needs = Needs::new();
        CastResource::each(problem, &cast, |resource| needs.push(self.number(resource)));
        if needs.is_empty() {
            // Nothing else would keep this very cast from starting twice.
            needs.push(self.number(CastResource::Cast(request, cast.members.clone())));
        }
        needs.sort_unstable();
        needs.dedup();
        let value = PackValue { weight: self.weights[request], tie_break: tie_break(problem, &cast) };
        self.items.push(PackItem { needs, owner: request, priority: *priority, value });
        self.casts.push(cast);
        self.items.len() - 1
    }

    /// Adds an item's cast with optional members, who count for nothing but their score.
    pub fn add_larger(&mut self, item: usize, larger: Cast) {
        let mut grown = self.items[item].clone();
        grown.value.tie_break += score_tie_break(larger.score) - score_tie_break(self.casts[item].score);
        CastResource::each(&self.requests[grown.owner].problem, &larger, |resource| {
            grown.needs.push(self.number(resource))
        });
        grown.needs.sort_unstable();
        grown.needs.dedup();
        self.items.push(grown);
        self.casts.push(larger);
    }

    pub fn cast(&self, item: usize) -> &Cast {
        &self.casts[item]
    }

    /// What a request may not have.
    pub fn unavailable(&self, request: usize) -> Cow<'a, CastResources> {
        match &self.passed_over[request] {
            own if own.is_empty() => Cow::Borrowed(self.gone),
            own => Cow::Owned(self.gone | own),
        }
    }

    /// The requests that may have a use for something which these items of other requests need.
    pub fn rivals_of(&self, items: &[usize]) -> Vec<usize> {
        if items.is_empty() {
            return Vec::new();
        }
        let needs = |&item: &usize| self.items[item].needs.iter().map(move |&need| (need, self.items[item].owner));
        let owners: FxHashMap<_, _> = items.iter().flat_map(needs).collect();
        let mut is_rival: Vec<_> = (0..self.requests.len())
            .map(|request| self.sampled[request] && owners.values().any(|&owner| owner != request))
            .collect();
        for PackItem { needs, owner, .. } in &self.items {
            is_rival[*owner] |= needs.iter().any(|need| owners.get(need).is_some_and(|other| other != owner));
        }
        (0..is_rival.len()).filter(|&request| is_rival[request]).collect()
    }

    fn number(&mut self, resource: CastResource) -> u32 {
        *self.numbers.entry(resource).or_insert_with_key(|resource| {
            self.resources.push(resource.clone());
            self.resources.len() as u32 - 1
        })
    }

    pub fn resource(&self, need: u32) -> &CastResource {
        &self.resources[need as usize]
    }

    pub fn value(&self, chosen: &[usize]) -> PackValue {
        chosen.iter().map(|&item| self.items[item].value).sum()
    }

    /// With their requests.
    pub fn take_casts(&mut self, items: Vec<usize>) -> Vec<(usize, Cast)> {
        items.into_iter().map(|item| (self.items[item].owner, std::mem::take(&mut self.casts[item]))).collect()
    }
}

/// A cast's rank as one number, each of whose parts outweighs any likely sum of the next.
fn tie_break(problem: &CastProblem, cast: &Cast) -> i128 {
    let CastRank { free, score, rest } = CastRank::of_cast(problem, cast);
    // The mean, so that a cast is not passed over for being large.
    let rest = rest / cast.entities().count().max(1) as f64;
    (whole(free, 8) << 102) + score_tie_break(score) + whole(rest, 40)
}

/// In millionths. Very large scores are drawn closer together, so that they fit and keep their order.
fn score_tie_break(score: f64) -> i128 {
    const EXACT: f64 = (1u64 << 49) as f64;
    let size = score.abs() * 1e6;
    // The bits of a positive float are in its order, and unlike a logarithm they are the same on every machine.
    let size = if size > EXACT { EXACT + ((size.to_bits() - EXACT.to_bits()) >> 13) as f64 } else { size };
    whole(size.copysign(score), 50) << 46
}

fn whole(number: f64, bits: u32) -> i128 {
    (number.round() as i128).clamp(-1 << bits, 1 << bits)
}
