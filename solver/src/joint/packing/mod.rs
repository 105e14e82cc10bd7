//! Weighted set packing: the choice of casts that share nobody and are worth the most. It knows nothing of worlds.
//!
//! Each independent part starts greedily. Pairs are then matched exactly, a small part is solved exactly, and a large
//! one is improved by message passing, swaps and linear programs. No stage may leave it worse than it was.

mod clashes;
mod exact;
mod linear_programs;
mod message_passing;
mod pairs;
mod state;
mod subsets;
mod swaps;
mod value;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use state::Packing;
pub(crate) use value::PackValue;
use world_model::Rng;

/// Things that only one chosen item may have, by number, in order.
pub(crate) type Needs = SmallVec<[u32; 6]>;

/// One candidate.
#[derive(Clone, Debug)]
pub(crate) struct PackItem {
    pub needs: Needs,
    /// Whose limit it counts against.
    pub owner: usize,
    pub priority: i64,
    pub value: PackValue,
}

pub(crate) struct PackResult {
    /// Indexes of items. No other item fits beside them.
    pub chosen: Vec<usize>,
    /// Whether no choice is worth more.
    pub exact: bool,
}

/// The least effort that a part gets, however many others there are: enough to settle a few scenes.
const LEAST_EFFORT: u64 = 20_000;
/// Effort beyond this much for each item finds little more.
const EFFORT_PER_ITEM: u64 = 2_000;

/// Chooses at most `limits[owner]` items of each owner. `effort` counts elementary steps.
pub(crate) fn pack(items: &[PackItem], limits: &[usize], effort: u64, rng: &mut Rng) -> PackResult {
    let mut counts = vec![0; limits.len()];
    items.iter().for_each(|item| counts[item.owner] += 1);
    let limits: Vec<_> = limits.iter().zip(counts).map(|(&limit, count)| (limit < count).then_some(limit)).collect();
    let order = best_first(items, &limits, rng);
    let mut packing = Packing::new(order.iter().map(|&index| items[index].clone()).collect(), &limits);
    let mut exact = true;
    for part in parts(&packing) {
        let size = part.len() as u64;
        let effort = (effort.saturating_mul(size) / order.len() as u64).max(LEAST_EFFORT.min(effort));
        exact &= solve(&mut packing, &part, effort, rng);
    }
    PackResult { chosen: (0..order.len()).filter(|&item| packing.has(item)).map(|item| order[item]).collect(), exact }
}

/// The items from best to worst, equals in seeded order, without those that a better one can always replace.
fn best_first(items: &[PackItem], limits: &[Option<usize>], rng: &mut Rng) -> Vec<usize> {
    let mut order: Vec<_> = (0..items.len()).collect();
    rng.shuffle(&mut order);
    order.sort_by(|&a, &b| items[b].value.cmp(&items[a].value));
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    order.retain(|&index| {
        let PackItem { needs, owner, .. } = &items[index];
        needs.is_empty() || seen.insert((limits[*owner].map(|_| *owner), needs.as_slice()))
    });
    order
}

/// Sets of items whose choice has no bearing on the others, each from best to worst.
fn parts(packing: &Packing) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(packing.items.len());
    for rivals in packing.rivalries() {
        for pair in rivals.windows(2) {
            sets.union(pair[0], pair[1]);
        }
    }
    let mut parts = vec![Vec::new(); packing.items.len()];
    for (item, set) in sets.into_labeling().into_iter().enumerate() {
        parts[set as usize].push(item);
    }
    parts.retain(|part| !part.is_empty());
    parts
}

/// Returns whether the choice in this part is proved the best.
fn solve(packing: &mut Packing, part: &[usize], effort: u64, rng: &mut Rng) -> bool {
    if let [only] = *part {
        packing.fill([only]);
        return true;
    }
    let levels = packing.levels(part);
    let mut matched = levels.len() == 1;
    for level in &levels {
        let mut thrifty = level.to_vec();
        thrifty.sort_by_key(|&item| std::cmp::Reverse(packing.shares[item].weight));
        packing.fill(thrifty);
        matched &= pairs::augment(packing, level);
    }
    let first_effort = (effort / 50).min(LEAST_EFFORT);
    if exact::improve(packing, part, first_effort) || subsets::solve(packing, part, effort).is_some() {
        return true;
    }
    // Branch and bound is hopeless once many scenes interlock.
    let few_scenes = part.iter().filter(|&&item| packing.has(item)).count() <= exact::FEW_SCENES;
    if few_scenes && exact::improve(packing, part, effort / 2) {
        return true;
    }
    let effort = effort.min(EFFORT_PER_ITEM * part.len() as u64);
    if !matched {
        for level in &levels {
            let effort = effort * level.len() as u64 / part.len() as u64;
            message_passing::improve(packing, part, level, effort / 2, rng);
        }
    }
    swaps::improve(packing, part, effort / 3);
    if !matched {
        linear_programs::improve(packing, part, effort / 5, rng);
    }
    packing.fill(part.iter().copied());
    false
}

#[cfg(test)]
mod tests;
