//! Equally weighted pairs are the edges of a graph, and the most of them is a maximum matching.

use petgraph::algo::maximum_matching;
use petgraph::graph::{NodeIndex, UnGraph};
use rustc_hash::FxHashMap;

use super::Packing;

/// Matching takes quadratic time, so larger graphs are left to the other methods.
const MOST_NODES: usize = 2_000;

/// Chooses as many pairs of each weight as the other chosen items allow. Returns whether `level` has nothing else,
/// so that no choice in it weighs more.
pub(super) fn augment(packing: &mut Packing, level: &[usize]) -> bool {
    let classes: Vec<_> =
        level.chunk_by(|&a, &b| packing.items[a].value.weight == packing.items[b].value.weight).collect();
    let mut settled = classes.len() == 1;
    for class in classes {
        settled &= augment_class(packing, class);
    }
    settled
}

fn augment_class(packing: &mut Packing, class: &[usize]) -> bool {
    let weight = packing.items[class[0]].value.weight;
    let is_pair = |item: usize| packing.items[item].value.weight == weight && packing.items[item].needs.len() <= 2;
    let (mut graph, mut nodes) = (UnGraph::<(), usize>::default(), FxHashMap::default());
    for &item in class.iter().filter(|&&item| is_pair(item)) {
        let needs = &packing.items[item].needs;
        if needs.iter().all(|&need| packing.holder(need).is_none_or(is_pair)) {
            // A member whom nobody else wants is no need, and gets a node of its own.
            let [a, b] = [0, 1].map(|end| match needs.get(end) {
                Some(need) => *nodes.entry(*need).or_insert_with(|| graph.add_node(())),
                None => graph.add_node(()),
            });
            graph.add_edge(a, b, item);
        }
    }
    if graph.node_count() > MOST_NODES {
        return false;
    }
    let mut settled = graph.edge_count() == class.len();
    let mut mates = vec![None; graph.node_count()];
    for edge in graph.raw_edges().iter().filter(|edge| packing.has(edge.weight)) {
        mates[edge.source().index()] = Some((edge.target(), edge.weight));
        mates[edge.target().index()] = Some((edge.source(), edge.weight));
    }
    if mates.iter().filter(|mate| mate.is_none()).count() < 2 {
        return settled;
    }
    // Only the paths along which the maximum gains a pair are taken from it, so the best-liked pairs mostly stay.
    let maximum = maximum_matching(&graph);
    let best_between = |a, b| graph.edges_connecting(a, b).map(|edge| *edge.weight()).min();
    for start in (0..mates.len()).filter(|&node| mates[node].is_none()) {
        let (mut node, mut gained, mut lost) = (NodeIndex::new(start), Vec::new(), Vec::new());
        while let Some(next) = maximum.mate(node) {
            gained.extend(best_between(node, next));
            if let Some((beyond, item)) = mates[next.index()] {
                lost.push(item);
                node = beyond;
                continue;
            }
            if start < next.index() {
                packing.attempt(&[&gained[..], &lost].concat(), |packing| {
                    lost.iter().for_each(|&item| packing.take(item));
                    packing.fill(gained.iter().copied());
                });
                settled &= gained.iter().all(|&item| packing.has(item));
            }
            break;
        }
    }
    settled
}
