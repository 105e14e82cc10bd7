//! Simulated annealing on the weight at one priority: an item comes in and pushes out whatever is in its way.

use smallvec::SmallVec;
use world_model::Rng;

use super::Packing;

/// Temperatures, as shares of the mean weight of a chosen item.
const HOT: f64 = 0.32;
const COLD: f64 = 0.05;

pub(super) fn improve(packing: &mut Packing, part: &[usize], level: &[usize], effort: u64, rng: &mut Rng) {
    let sweeps = effort / (2 * level.len() as u64);
    let chosen = packing.chosen_among(level);
    if sweeps < 4 || chosen.is_empty() {
        return;
    }
    let mean = chosen.iter().map(|&item| packing.weights[item]).sum::<f64>() / chosen.len() as f64;
    let mut order = level.to_vec();
    rng.shuffle(&mut order);
    // Runs of one size keep the processor's guesses right.
    order.sort_by_key(|&item| packing.items[item].needs.len());
    packing.attempt(part, |packing| {
        let (mut best, mut chosen) = (packing.total, packing.chosen_among(part));
        for sweep in 0..sweeps {
            let temperature = HOT + (COLD - HOT) * sweep as f64 / sweeps as f64;
            for &item in &order {
                // Exponential enough for the purpose, and the same on every platform.
                let luck = f64::from(rng.bits().trailing_zeros()) * std::f64::consts::LN_2;
                offer(packing, item, packing.weights[item] + temperature * luck * mean, rng);
            }
            if packing.total > best {
                (best, chosen) = (packing.total, packing.chosen_among(part));
            }
        }
        part.iter().for_each(|&item| packing.take(item));
        packing.fill(chosen.into_iter().chain(part.iter().copied()));
    });
}

/// Chooses the item if what stands in its way weighs no more than `allowance`.
fn offer(packing: &mut Packing, item: usize, mut allowance: f64, rng: &mut Rng) {
    if packing.has(item) {
        return;
    }
    let mut evicted = SmallVec::<[usize; 8]>::new();
    for holder in packing.items[item].needs.iter().filter_map(|&need| packing.holder(need)) {
        if !evicted.contains(&holder) {
            allowance -= packing.weights[holder];
            if allowance < 0.0 {
                return;
            }
            evicted.push(holder);
        }
    }
    let owner = packing.items[item].owner;
    if packing.room(owner) == Some(0) && !evicted.iter().any(|&other| packing.items[other].owner == owner) {
        let sibling = *rng.pick(packing.chosen_of(owner)) as usize;
        if allowance < packing.weights[sibling] {
            return;
        }
        evicted.push(sibling);
    }
    evicted.into_iter().for_each(|other| packing.take(other));
    packing.put(item);
}
