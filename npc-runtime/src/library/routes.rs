//! The `routes` section: waypoints, the edges between them, and the doors on those.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeFiltered;
use smallvec::{SmallVec, smallvec};
use world_model::document::Keys;
use world_model::document::forms::{At, Between, Flag, Many, Named, Or, Position, Unread, Word};
use world_model::{Diagnostics, Name, Node, Pos, Schema};

world_model::keys! {
    pub struct NetworkKeys {
        /// Positions by name.
        waypoints: Named<Position>,
        /// Roads as lists of waypoints, or single edges.
        edges: Many<Or<Many<Word>, EdgeKeys<'n>>>,
    }

    pub struct EdgeKeys {
        /// A waypoint.
        from!: Unread<Word>,
        /// A waypoint.
        to!: Unread<Word>,
        /// An entity whose type offers `pass`.
        door: At<Word>,
        /// Whether it leads only from `from` to `to`.
        one_way: Flag = false,
        /// What it counts as, if that is more than its distance.
        length: Between<0, { Pos::LIMIT as i64 }> = 0.0,
    }
}

#[derive(Clone, Debug)]
struct RouteEdge {
    length: f64,
    door: Option<Name>,
}

/// Every network of the section as one graph; an edge may name another network's waypoint.
#[derive(Debug, Default)]
pub(crate) struct Routes {
    graph: DiGraph<Pos, RouteEdge>,
    /// In order of x, for finding the nearest.
    by_x: Vec<NodeIndex>,
    /// Where each door is named.
    pub(super) doors: Vec<Node>,
}

/// One straight stretch of a way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leg {
    pub to: Pos,
    pub length: f64,
    pub door: Option<Name>,
}

pub(crate) type Legs = SmallVec<[Leg; 2]>;

impl Routes {
    pub fn read(schema: &Schema, diags: &mut Diagnostics) -> Self {
        let (mut routes, mut waypoints, mut edges) = (Self::default(), BTreeMap::new(), Vec::new());
        for (_, network) in schema.definitions.section("routes") {
            let keys = NetworkKeys::of(network, diags);
            for entry in keys.waypoints {
                let waypoint = routes.graph.add_node(entry.pos(diags).unwrap_or_default());
                if waypoints.insert(entry.key(), waypoint).is_some() {
                    let message = format!("another network has a waypoint called `{}`", entry.key());
                    diags.key_error(entry, "duplicate", message).hint("networks share their waypoints: keep one");
                }
            }
            edges.extend(keys.edges);
        }
        edges.into_iter().for_each(|edge| routes.read_edge(edge, &waypoints, diags));
        routes.by_x = routes.graph.node_indices().collect();
        routes.by_x.sort_by(|a, b| routes.graph[*a].0[0].total_cmp(&routes.graph[*b].0[0]));
        routes
    }

    /// A list is a road through its waypoints; a map is one edge.
    fn read_edge(&mut self, node: &Node, waypoints: &BTreeMap<Name, NodeIndex>, diags: &mut Diagnostics) {
        let (mut stops, mut door, mut one_way, mut length) =
            (node.items().iter().collect::<Vec<_>>(), None, false, 0.0);
        if node.is_map() {
            let keys = EdgeKeys::of(node, diags);
            self.doors.extend(keys.door.as_ref().map(|(written, _)| (*written).clone()));
            stops = keys.from.into_iter().chain(keys.to).collect();
            (door, one_way, length) = (keys.door.map(|(_, id)| id), keys.one_way, keys.length);
        } else if stops.len() < 2 {
            node.expected::<()>("two or more waypoints", "[gate, square, well]", diags);
        }
        let mut find = |stop: &Node| {
            let name = stop.name(diags)?;
            if !waypoints.contains_key(&name) {
                diags.unknown(stop, "waypoint", &name, waypoints.keys());
            }
            waypoints.get(&name).copied()
        };
        let stops: Vec<_> = stops.into_iter().filter_map(&mut find).collect();
        if door.is_some() && matches!(stops[..], [from, to] if self.graph[from] == self.graph[to]) {
            diags
                .error(node, "contradiction", "both sides of this door are at one point")
                .hint("move one of its waypoints");
        }
        for pair in stops.windows(2) {
            // A* needs no edge to be shorter than the straight line.
            let edge =
                RouteEdge { length: self.graph[pair[0]].dist(self.graph[pair[1]]).max(length), door: door.clone() };
            if !one_way {
                self.graph.add_edge(pair[1], pair[0], edge.clone());
            }
            self.graph.add_edge(pair[0], pair[1], edge);
        }
    }

    fn nearest(&self, point: Pos) -> Option<NodeIndex> {
        let gap = |waypoint: &NodeIndex| self.graph[*waypoint].0[0] - point.0[0];
        let (left, right) = self.by_x.split_at(self.by_x.partition_point(|waypoint| gap(waypoint) < 0.0));
        let mut best: Option<(f64, NodeIndex)> = None;
        let mut closer = |waypoint: &NodeIndex| {
            let found = (self.graph[*waypoint].dist(point), *waypoint);
            if best.is_none_or(|best| found < best) {
                best = Some(found);
            }
            best.is_some_and(|(distance, _)| gap(waypoint).abs() <= distance)
        };
        left.iter().rev().all(&mut closer);
        right.iter().all(&mut closer);
        best.map(|(_, waypoint)| waypoint)
    }

    /// The shortest way through the doors that are `open`: to the nearest waypoint, along edges, and off again. It is a
    /// straight line if there are no routes, or if no door is on the way and just getting on and off is further.
    pub fn way(&self, from: Pos, to: Pos, open: impl Fn(&Name) -> bool) -> Option<Legs> {
        let straight = |from: Pos, to| Leg { to, length: from.dist(to), door: None };
        let Some((first, last)) = self.nearest(from).zip(self.nearest(to)).filter(|(first, last)| first != last) else {
            return Some(smallvec![straight(from, to)]);
        };
        let passable = |edge: &RouteEdge| edge.door.as_ref().is_none_or(&open);
        let graph = EdgeFiltered::from_fn(&self.graph, |edge| passable(edge.weight()));
        let estimate = |waypoint: NodeIndex| self.graph[waypoint].dist(self.graph[last]);
        let (_, stops) =
            petgraph::algo::astar(&graph, first, |stop| stop == last, |edge| edge.weight().length, estimate)?;
        let mut legs: Legs = smallvec![straight(from, self.graph[first])];
        for pair in stops.windows(2) {
            let edges =
                self.graph.edges_connecting(pair[0], pair[1]).map(|edge| edge.weight()).filter(|edge| passable(edge));
            let edge = edges.min_by(|a, b| a.length.total_cmp(&b.length))?;
            legs.push(Leg { to: self.graph[pair[1]], length: edge.length, door: edge.door.clone() });
        }
        legs.push(straight(self.graph[last], to));
        let off_road = legs[0].length + legs[legs.len() - 1].length;
        let cuts_across = from.dist(to) < off_road && legs.iter().all(|leg| leg.door.is_none());
        Some(if cuts_across { smallvec![straight(from, to)] } else { legs })
    }
}
