//! The `routes` section: waypoints, the edges between them, and the doors on those.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use smallvec::{SmallVec, smallvec};
use world_model::document::Keys;
use world_model::document::forms::{At, Between, Flag, Many, Named, Or, Position, Unread, Word};
use world_model::ground::Ground;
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
        /// Whether it takes no time and crosses nothing, as a door to another map does.
        jump: Flag = false,
        /// What it counts as, if that is more than its distance.
        length: Between<0, { Pos::LIMIT as i64 }> = 0.0,
    }
}

#[derive(Clone, Debug)]
struct RouteEdge {
    length: f64,
    door: Option<Name>,
    /// The corners of walls that it leads round.
    via: Vec<Pos>,
}

/// Every network of the section as one graph; an edge may name another network's waypoint.
#[derive(Debug, Default)]
pub(crate) struct Routes {
    graph: DiGraph<Pos, RouteEdge>,
    /// In order of x, for finding the nearest.
    by_x: Vec<NodeIndex>,
    /// Where each door is named.
    pub(super) doors: Vec<Node>,
    /// The ends of doors and jumps that no road leads to.
    loose_ends: Vec<NodeIndex>,
    on_roads: BTreeSet<NodeIndex>,
    has_jumps: bool,
}

/// One straight stretch of a way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Leg {
    pub to: Pos,
    pub length: f64,
    pub door: Option<Name>,
}

pub(crate) type Legs = SmallVec<[Leg; 2]>;

/// How many waypoints near a point are tried for a way onto the routes.
const NEAREST: usize = 8;

pub(crate) fn legs_through(from: Pos, points: Vec<Pos>) -> Legs {
    let starts = [from].into_iter().chain(points.iter().copied());
    starts.zip(&points).map(|(start, to)| Leg { to: *to, length: start.dist(*to), door: None }).collect()
}

fn length(legs: &[Leg]) -> f64 {
    legs.iter().map(|leg| leg.length).sum()
}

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
        edges.into_iter().for_each(|edge| routes.read_edge(edge, &waypoints, &schema.ground, diags));
        routes.join_loose_ends(&schema.ground);
        routes.by_x = routes.graph.node_indices().collect();
        routes.by_x.sort_by(|a, b| routes.graph[*a].0[0].total_cmp(&routes.graph[*b].0[0]));
        routes
    }

    /// A list is a road through its waypoints; a map is one edge.
    fn read_edge(
        &mut self,
        node: &Node,
        waypoints: &BTreeMap<Name, NodeIndex>,
        ground: &Ground,
        diags: &mut Diagnostics,
    ) {
        let (mut stops, mut door, mut one_way, mut length) =
            (node.items().iter().collect::<Vec<_>>(), None, false, 0.0);
        let mut jumps = false;
        if node.is_map() {
            let keys = EdgeKeys::of(node, diags);
            (jumps, self.has_jumps) = (keys.jump, self.has_jumps || keys.jump);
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
            let (from, to) = (self.graph[pair[0]], self.graph[pair[1]]);
            // A door goes through a wall, and stairs go from one space to another.
            let is_direct = jumps || door.is_some() || ground.space(from) != ground.space(to);
            let Some(mut via) = (if is_direct { Some(vec![to]) } else { ground.way(from, to, &mut 0) }) else {
                diags
                    .warning(node, "no_way", "no way leads round the walls between two of these waypoints")
                    .hint("move one, or give the edge a `door`");
                continue;
            };
            // A* needs no edge to be shorter than the straight line.
            let length = if jumps { 0.0 } else { self::length(&legs_through(from, via.clone())).max(length) };
            via.pop();
            if !one_way {
                self.graph.add_edge(
                    pair[1],
                    pair[0],
                    RouteEdge { length, door: door.clone(), via: via.iter().rev().copied().collect() },
                );
            }
            self.graph.add_edge(pair[0], pair[1], RouteEdge { length, door: door.clone(), via });
            self.loose_ends.extend(pair.iter().filter(|_| is_direct));
            self.on_roads.extend(pair.iter().filter(|_| !is_direct));
        }
    }

    /// Two doors of one hall need no edge between them: the ground has the way.
    fn join_loose_ends(&mut self, ground: &Ground) {
        self.loose_ends.retain(|end| !self.on_roads.contains(end));
        self.loose_ends.sort_unstable();
        self.loose_ends.dedup();
        if ground.is_empty() && !self.has_jumps {
            return;
        }
        for end in self.loose_ends.clone() {
            for (other, mut legs) in
                self.entries(ground, self.graph[end], &mut 0).into_iter().filter(|(other, _)| *other != end)
            {
                let (length, _) = (length(&legs), legs.pop());
                self.graph.add_edge(
                    end,
                    other,
                    RouteEdge { length, door: None, via: legs.iter().map(|leg| leg.to).collect() },
                );
                self.graph.add_edge(
                    other,
                    end,
                    RouteEdge { length, door: None, via: legs.iter().rev().map(|leg| leg.to).collect() },
                );
            }
        }
    }

    /// The ways from a point to the nearest waypoint of a road that it can reach, and to the nearest loose ends.
    fn entries(&self, ground: &Ground, point: Pos, work: &mut usize) -> Vec<(NodeIndex, Legs)> {
        let mut nearest = |among: &mut dyn Iterator<Item = &NodeIndex>, most: usize| {
            let mut all: Vec<_> = among.map(|waypoint| (self.graph[*waypoint].dist(point), *waypoint)).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            let reach = |(_, waypoint): (f64, NodeIndex)| {
                Some((waypoint, legs_through(point, ground.way(point, self.graph[waypoint], work)?)))
            };
            all.into_iter().filter_map(reach).take(most).collect::<Vec<_>>()
        };
        [nearest(&mut self.on_roads.iter(), 1), nearest(&mut self.loose_ends.iter(), NEAREST)].concat()
    }

    /// Each edge, as the points that it passes.
    pub fn lines(&self) -> impl Iterator<Item = Vec<Pos>> {
        let edges = self.graph.edge_references().filter(|edge| {
            edge.weight().length > 0.0
                && (edge.source() < edge.target() || !self.graph.contains_edge(edge.target(), edge.source()))
        });
        edges.map(|edge| [&[self.graph[edge.source()]], &edge.weight().via[..], &[self.graph[edge.target()]]].concat())
    }

    /// As `way_in_the_open`, round the walls. Where there is ground, a door bars only its own edge.
    pub fn way(
        &self,
        ground: &Ground,
        [from, to]: [Pos; 2],
        open: impl Fn(&Name) -> bool,
        work: &mut usize,
    ) -> Option<Legs> {
        if ground.is_empty() && !self.has_jumps {
            return self.way_in_the_open(from, to, open);
        }
        let direct = ground.way(from, to, work).map(|points| legs_through(from, points));
        let (firsts, lasts) = (self.entries(ground, from, work), self.entries(ground, to, work));
        let Some((first, edges, last)) = self.between(&firsts, &lasts, open) else {
            return direct.filter(|_| ground.is_along(from, to) || firsts.is_empty() || lasts.is_empty());
        };
        let mut legs = first.clone();
        for edge in &edges {
            let (weight, Some((start, end))) = (&self.graph[*edge], self.graph.edge_endpoints(*edge)) else { continue };
            let own = legs_through(self.graph[start], [&weight.via[..], &[self.graph[end]]].concat());
            let scale = if weight.length == 0.0 { 0.0 } else { weight.length / length(&own).max(1e-9) };
            legs.extend(own.into_iter().map(|leg| Leg {
                length: leg.length * scale,
                door: weight.door.clone(),
                ..leg
            }));
        }
        let back = last.iter().rev().skip(1).map(|leg| leg.to).chain([to]).collect();
        legs.extend(legs_through(last[last.len() - 1].to, back));
        let is_road = |edge: &EdgeIndex| {
            self.graph[*edge].door.is_none()
                && self
                    .graph
                    .edge_endpoints(*edge)
                    .is_some_and(|(a, b)| self.on_roads.contains(&a) && self.on_roads.contains(&b))
        };
        let to_beat = match edges.iter().all(is_road) {
            _ if edges.is_empty() => f64::INFINITY,
            true => length(first) + length(last),
            false if ground.is_along(from, to) || self.has_jumps => length(&legs),
            false => 0.0,
        };
        direct.filter(|direct| length(direct) < to_beat).or(Some(legs))
    }

    /// The shortest way onto the routes, along them, and off again.
    fn between<'w>(
        &self,
        firsts: &'w [(NodeIndex, Legs)],
        lasts: &'w [(NodeIndex, Legs)],
        open: impl Fn(&Name) -> bool,
    ) -> Option<(&'w Legs, Vec<EdgeIndex>, &'w Legs)> {
        let mut reached: BTreeMap<NodeIndex, (f64, Option<EdgeIndex>)> = BTreeMap::new();
        // Lengths are not negative, so their bits are in their order.
        let mut waiting: BinaryHeap<_> =
            firsts.iter().map(|(waypoint, legs)| Reverse((length(legs).to_bits(), *waypoint, None))).collect();
        let mut best: Option<(f64, &(NodeIndex, Legs))> = None;
        while let Some(Reverse((bits, waypoint, by))) =
            waiting.pop().filter(|next| best.is_none_or(|(least, _)| f64::from_bits(next.0.0) < least))
        {
            let Entry::Vacant(entry) = reached.entry(waypoint) else { continue };
            let (gone, _) = *entry.insert((f64::from_bits(bits), by));
            let ends = lasts.iter().filter(|(last, _)| *last == waypoint).map(|last| (gone + length(&last.1), last));
            best = best.into_iter().chain(ends).min_by(|a, b| a.0.total_cmp(&b.0));
            let edges = self.graph.edges(waypoint).filter(|edge| edge.weight().door.as_ref().is_none_or(&open));
            waiting.extend(
                edges.map(|edge| Reverse(((gone + edge.weight().length).to_bits(), edge.target(), Some(edge.id())))),
            );
        }
        let (mut at, last, mut edges) = best.map(|(_, (waypoint, legs))| (*waypoint, legs, Vec::new()))?;
        while let Some(edge) = reached[&at].1 {
            edges.insert(0, edge);
            at = self.graph.edge_endpoints(edge)?.0;
        }
        Some((&firsts.iter().find(|(first, _)| *first == at)?.1, edges, last))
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
    fn way_in_the_open(&self, from: Pos, to: Pos, open: impl Fn(&Name) -> bool) -> Option<Legs> {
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
