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
    /// The entries that have a candidate, from the highest priority down.
    pub bidders: Vec<usize>,
    /// For each entry, whether it may have casts that are not among the candidates.
    pub sampled: Vec<bool>,
    pub items: Vec<Item>,
    casts: Vec<Cast>,
    weights: Vec<i128>,
    numbers: FxHashMap<Claim, u32>,
    claims: Vec<Claim>,
}

impl<'a> Table<'a> {
    pub fn new(entries: &'a [Entry<'a>], round: &Round, budgets: &'a [Budget], gone: &'a Claims) -> Self {
        let mut weights = vec![0; entries.len()];
        round.iter().for_each(|&(entry, weight)| weights[entry] = weight);
        let (bidders, items, casts, numbers, claims) = Default::default();
        Self {
            entries,
            budgets,
            gone,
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

    /// With their entries, from the best to the worst.
    pub fn into_casts(mut self, mut chosen: Vec<usize>) -> Vec<(usize, Cast)> {
        chosen.sort_by_key(|&item| std::cmp::Reverse(self.items[item].worth));
        chosen.into_iter().map(|item| (self.items[item].owner, std::mem::take(&mut self.casts[item]))).collect()
    }
}

/// A cast's merit as one number, each of whose parts outweighs any likely sum of the next.
fn taste(problem: &Problem, cast: &Cast) -> i128 {
    let Merit { free, score, rest } = Merit::of_cast(problem, cast);
    // The mean, so that a cast is not passed over for being large.
    let rest = rest / cast.entities().count().max(1) as f64;
    let whole = |number: f64, bits: u32| (number.round() as i128).clamp(-1 << bits, 1 << bits);
    (whole(free, 8) << 102) + (whole(score * 1e6, 50) << 46) + whole(rest, 40)
}
