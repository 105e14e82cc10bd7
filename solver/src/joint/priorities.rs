//! Turns priorities and weights into single numbers, such that no weight at one priority outdoes any at a higher one.

use super::JointRequest;
use super::packing::PackValue;

/// Weights count to the millionth, so that 0.1 and 0.2 together tie with 0.3.
const UNITS: f64 = 1e6;
const HEAVIEST: f64 = 1e12;
/// Leaves room for sums and bounds.
const LARGEST: i128 = 1 << 100;

/// Requests with their scaled weights, from the highest priority down.
pub(super) type PriorityRound = Vec<(usize, i128)>;

/// One round, unless there are more priorities than a number can hold. Then the higher ones are cast first.
pub(super) fn rounds(requests: &[JointRequest]) -> Vec<PriorityRound> {
    let mut order: Vec<_> = (0..requests.len()).filter(|&request| requests[request].most > 0).collect();
    order.sort_by_key(|&request| std::cmp::Reverse(requests[request].priority));
    let (mut rounds, mut round, mut total) = (Vec::new(), PriorityRound::new(), 1i128);
    for level in order.chunk_by(|&a, &b| requests[a].priority == requests[b].priority) {
        let units = |request: usize| ((requests[request].weight.clamp(0.0, HEAVIEST) * UNITS).round() as i128).max(1);
        let common = level.iter().map(|&request| units(request)).fold(0, gcd);
        let scenes = |request: &JointRequest| request.most.min(request.problem.world.everyone().len() + 1) as i128;
        let radix = 1 + level.iter().map(|&request| units(request) / common * scenes(&requests[request])).sum::<i128>();
        if total.saturating_mul(radix) > LARGEST && !round.is_empty() {
            rounds.push(std::mem::take(&mut round));
            total = 1;
        }
        total *= radix;
        round.iter_mut().for_each(|(_, weight)| *weight *= radix);
        round.extend(level.iter().map(|&request| (request, units(request) / common * PackValue::GRAIN)));
    }
    rounds.push(round);
    rounds
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
