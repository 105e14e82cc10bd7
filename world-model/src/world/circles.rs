//! Finding circles among the links of one type.

use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use super::World;
use crate::base::EntityId;
use crate::schema::LinkTypeId;

impl World {
    /// It follows links from both ends in turn, and so costs what the smaller side does. A chain is then cheap to make
    /// in any order.
    pub(super) fn leads_to(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> bool {
        let ends = |entity, side: usize| self.neighbours(link_type, side == 1).of(entity).iter();
        let mut seen = [from, to].map(|end| FxHashSet::from_iter([end]));
        let mut open = [vec![ends(from, 0)], vec![ends(to, 1)]];
        let (mut side, mut found) = (0, from == to);
        while let Some(rest) = open[side].last_mut().filter(|_| !found) {
            match rest.next() {
                Some(&next) if seen[side].insert(next) => {
                    found = seen[1 - side].contains(&next);
                    open[side].push(ends(next, side));
                }
                Some(_) => {}
                None => drop(open[side].pop()),
            }
            side = 1 - side;
        }
        found
    }

    /// An entity from which links lead back to it.
    pub(super) fn find_circle(&self, link_type: LinkTypeId) -> Option<EntityId> {
        let edges = self.linked(link_type, false).iter().flat_map(|from| {
            self.edges(from, link_type).map(move |edge| (from.index() as u32, edge.other.index() as u32))
        });
        let groups = petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
        let circling = groups.iter().flat_map(|group| {
            let entities = group.iter().map(|node| EntityId::from_index(node.index()));
            entities.filter(|entity| group.len() > 1 || self.is_linked(*entity, link_type, *entity))
        });
        circling.min()
    }
}
