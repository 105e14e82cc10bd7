//! Max-sum message passing on the weight at one priority, which reads as an auction.
//!
//! Each item bids for each of its needs what it is worth less the prices of its other needs, and a need's price is the
//! best rival bid. Items that are ahead are made a little heavier each round, until the bidding settles.

use rustc_hash::FxHashMap;
use world_model::Rng;

use super::Packing;

/// Fewer rounds do not settle, and more find little.
const ROUNDS: std::ops::RangeInclusive<u64> = 40..=160;
/// The share of its lead that an item gains in weight in the last round is this, divided by the number of rounds.
const REINFORCEMENT: f64 = 7.0;
/// Equal items would otherwise outbid each other for ever.
const JITTER: f64 = 0.01;

struct ItemNode {
    item: usize,
    weight: f64,
    /// Its weight less the prices of all that it needs.
    lead: f64,
    bids: std::ops::Range<usize>,
}

/// A need, or an owner's limit: a lot of the auction.
#[derive(Default)]
struct NeedNode {
    /// How many may have it, and the bids for it.
    room: usize,
    offers: Vec<f64>,
    /// The lowest bid that wins, and the highest that loses.
    winning: f64,
    losing: f64,
}

struct MessageGraph {
    nodes: Vec<ItemNode>,
    /// Each with its lot.
    bids: Vec<(usize, f64)>,
    lots: Vec<NeedNode>,
}

pub(super) fn improve(packing: &mut Packing, part: &[usize], level: &[usize], effort: u64, rng: &mut Rng) {
    let size: usize = level.iter().map(|&item| 1 + packing.items[item].needs.len()).sum();
    let rounds = (effort / size as u64).min(*ROUNDS.end());
    if !ROUNDS.contains(&rounds) {
        return;
    }
    let rest = &part[part.partition_point(|&item| item < level[0])..];
    // Only what higher priorities have chosen is out of reach.
    let chosen = packing.chosen_among(rest);
    chosen.iter().for_each(|&item| packing.take(item));
    let mut graph = MessageGraph::new(packing, level, rng);
    packing.fill(chosen);
    for round in 1..=rounds {
        graph.price();
        graph.bid(REINFORCEMENT * round as f64 / (rounds * rounds) as f64);
        if 2 * round > rounds && (rounds - round).is_multiple_of(20) {
            let mut order: Vec<_> = graph.nodes.iter().collect();
            order.sort_by(|a, b| b.lead.total_cmp(&a.lead));
            packing.attempt(rest, |packing| {
                rest.iter().for_each(|&item| packing.take(item));
                packing.fill(order.iter().map(|node| node.item).chain(rest.iter().copied()));
            });
        }
    }
}

impl MessageGraph {
    /// Among the items of `level` that fit.
    fn new(packing: &Packing, level: &[usize], rng: &mut Rng) -> Self {
        let (mut graph, mut numbers) = (Self { nodes: vec![], bids: vec![], lots: vec![] }, FxHashMap::default());
        for &item in level.iter().filter(|&&item| packing.fits(item)) {
            let (first, owner) = (graph.bids.len(), packing.items[item].owner);
            let needs = packing.items[item].needs.iter().map(|&need| (Ok(need), 1));
            for (key, room) in needs.chain(packing.room(owner).map(|room| (Err(owner), room))) {
                let lot = *numbers.entry(key).or_insert_with(|| {
                    graph.lots.push(NeedNode { room, ..NeedNode::default() });
                    graph.lots.len() - 1
                });
                graph.bids.push((lot, 0.0));
            }
            let weight = packing.weights[item] * (1.0 + JITTER * rng.unit());
            graph.nodes.push(ItemNode { item, weight, lead: 0.0, bids: first..graph.bids.len() });
        }
        graph
    }

    fn price(&mut self) {
        self.lots.iter_mut().for_each(|lot| (lot.winning, lot.losing) = (0.0, 0.0));
        for &(lot, bid) in &self.bids {
            let lot = &mut self.lots[lot];
            if lot.room == 1 {
                (lot.winning, lot.losing) = (lot.winning.max(bid), lot.losing.max(lot.winning.min(bid)));
            } else {
                lot.offers.push(bid.max(0.0));
            }
        }
        for lot in self.lots.iter_mut().filter(|lot| lot.room > 1) {
            if lot.offers.len() > lot.room {
                let (winners, losing, _) = lot.offers.select_nth_unstable_by(lot.room, |a, b| b.total_cmp(a));
                (lot.winning, lot.losing) = (winners.iter().copied().fold(f64::INFINITY, f64::min), *losing);
            }
            lot.offers.clear();
        }
    }

    fn bid(&mut self, reinforcement: f64) {
        let price = |&(lot, bid): &(usize, f64)| {
            let NeedNode { winning, losing, .. } = self.lots[lot];
            if bid >= winning { losing } else { winning }
        };
        for node in &mut self.nodes {
            let bids = &mut self.bids[node.bids.clone()];
            node.lead = node.weight - bids.iter().map(price).sum::<f64>();
            // Only half way, or the bids would swing.
            bids.iter_mut().for_each(|bid| bid.1 = (bid.1 + node.lead + price(bid)) / 2.0);
            node.weight += reinforcement * node.lead;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::planted;
    use super::*;

    #[test]
    fn message_passing_alone_finds_a_planted_best_and_keeps_to_a_limit() {
        for (limit, scenes) in [(None, 300), (Some(290), 290)] {
            let rng = &mut Rng::new(1);
            let (mut packing, all) = (Packing::new(planted(900, 3, 700, rng), &[limit]), Vec::from_iter(0..1000));
            improve(&mut packing, &all, &all, 1_000_000, rng);
            assert!((scenes * 97 / 100..=scenes).contains(&packing.chosen_among(&all).len()));
        }
    }
}
