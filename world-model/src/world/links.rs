//! The link database, indexed from both ends.

use rustc_hash::FxHashSet;

use super::store::Part;
use super::undo::Undo;
use super::{Aspect, Expiry, World};
use crate::base::{Column, EntityId, EntitySet, Time};
use crate::schema::LinkTypeId;

/// A link as one of its ends sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub other: EntityId,
    pub weight: f64,
    /// `Time::NEVER` if it lasts.
    pub expires: Time,
}

/// The links of one type. A symmetric link is in `out` at both its ends.
#[derive(Clone, Default)]
pub(super) struct LinkTable {
    out: Column<Vec<Edge>>,
    back: Column<Vec<Edge>>,
    count: usize,
    /// Those with anything in `out`, and in `back`.
    sources: EntitySet,
    targets: EntitySet,
}

fn write(edges: &mut Vec<Edge>, other: EntityId, edge: Option<Edge>) {
    match (edges.binary_search_by_key(&other, |edge| edge.other), edge) {
        (Ok(at), Some(edge)) => edges[at] = Edge { other, ..edge },
        (Err(at), Some(edge)) => {
            // Most entities have a link or two of a type, so doubling from four would waste most of the space.
            if edges.len() == edges.capacity() {
                edges.reserve_exact(edges.len() / 4 + 1);
            }
            edges.insert(at, Edge { other, ..edge });
        }
        (Ok(at), None) => drop(edges.remove(at)),
        (Err(_), None) => {}
    }
}

impl World {
    /// The links from an entity, in their targets' creation order.
    #[inline]
    pub fn links(&self, from: EntityId, link_type: LinkTypeId) -> &[Edge] {
        self.links[link_type.0].out.get(from)
    }

    /// The links to an entity, in their sources' creation order.
    #[inline]
    pub fn backlinks(&self, to: EntityId, link_type: LinkTypeId) -> &[Edge] {
        let table = &self.links[link_type.0];
        if self.schema.link_type(link_type).symmetric { table.out.get(to) } else { table.back.get(to) }
    }

    #[inline]
    pub fn edge(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> Option<&Edge> {
        let edges = self.links(from, link_type);
        edges.binary_search_by_key(&to, |edge| edge.other).ok().map(|at| &edges[at])
    }

    /// The links from an entity such that, over all entities, a symmetric link comes once.
    pub fn own_links(&self, from: EntityId, link_type: LinkTypeId) -> &[Edge] {
        let (edges, symmetric) = (self.links(from, link_type), self.schema.link_type(link_type).symmetric);
        &edges[edges.partition_point(|edge| symmetric && edge.other < from)..]
    }

    /// The entities that have links of a type, or with `backwards`, backlinks.
    pub fn linked(&self, link_type: LinkTypeId, backwards: bool) -> &EntitySet {
        let table = &self.links[link_type.0];
        if backwards && !self.schema.link_type(link_type).symmetric { &table.targets } else { &table.sources }
    }

    pub fn links_of_type(&self, link_type: LinkTypeId) -> usize {
        self.links[link_type.0].count
    }

    pub fn link_count(&self) -> usize {
        self.links.iter().map(|table| table.count).sum()
    }

    /// Offers `visit` each entity that 1 to `hops` links lead to, nearest first, until it returns false. `start` is
    /// among them only if links lead back to it.
    pub fn spread(
        &self,
        start: EntityId,
        link_type: LinkTypeId,
        backwards: bool,
        hops: usize,
        mut visit: impl FnMut(EntityId) -> bool,
    ) {
        let (mut seen, mut frontier) = (FxHashSet::default(), vec![start]);
        for _ in 0..hops {
            for entity in std::mem::take(&mut frontier) {
                let edges = if backwards { self.backlinks(entity, link_type) } else { self.links(entity, link_type) };
                for edge in edges.iter().filter(|edge| seen.insert(edge.other)) {
                    if !visit(edge.other) {
                        return;
                    }
                    frontier.push(edge.other);
                }
            }
            if frontier.is_empty() {
                return;
            }
        }
    }

    pub(super) fn leads_to(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> bool {
        let mut found = from == to;
        if !found {
            self.spread(from, link_type, false, usize::MAX, |entity| {
                found = entity == to;
                !found
            });
        }
        found
    }

    /// Makes or renews a link, which lasts as long as `lasts` or else its type says. Returns false, and changes nothing,
    /// if an end is missing or the link would close a circle of an acyclic type.
    pub fn link(
        &mut self,
        from: EntityId,
        link_type: LinkTypeId,
        to: EntityId,
        weight: f64,
        lasts: Option<Time>,
    ) -> bool {
        let traits = self.schema.link_type(link_type);
        if !self.exists(from) || !self.exists(to) || (traits.acyclic && self.leads_to(to, link_type, from)) {
            return false;
        }
        let expires = self.now + lasts.unwrap_or(traits.expires).max(Time::TICK);
        let ends = [(from, to, traits.exclusive), (to, from, traits.exclusive && traits.symmetric)];
        for (end, kept, _) in ends.into_iter().filter(|(_, _, exclusive)| *exclusive) {
            for edge in self.links(end, link_type).to_vec().iter().filter(|edge| edge.other != kept) {
                self.unlink(end, link_type, edge.other);
            }
        }
        self.set_edge(
            from,
            link_type,
            to,
            Some(Edge { other: to, weight: weight.clamp(f64::MIN, f64::MAX) + 0.0, expires }),
        );
        true
    }

    pub fn unlink(&mut self, from: EntityId, link_type: LinkTypeId, to: EntityId) {
        self.set_edge(from, link_type, to, None);
    }

    pub(super) fn set_edge(&mut self, from: EntityId, link_type: LinkTypeId, to: EntityId, edge: Option<Edge>) {
        let before = self.edge(from, link_type, to).copied();
        if before == edge {
            return;
        }
        let (traits, table) = (self.schema.link_type(link_type), &mut self.links[link_type.0]);
        write(table.out.get_mut(from), to, edge);
        write(if traits.symmetric { table.out.get_mut(to) } else { table.back.get_mut(to) }, from, edge);
        for end in [from, to] {
            table.sources.set(end, !table.out.get(end).is_empty());
            table.targets.set(end, !table.back.get(end).is_empty());
        }
        table.count = table.count + usize::from(edge.is_some()) - usize::from(before.is_some());
        let (owner, other) = if traits.symmetric && to < from { (to, from) } else { (from, to) };
        let [was, is] = [before, edge].map(|edge| edge.map_or(Time::NEVER, |edge| edge.expires));
        if was != is {
            self.expiries.shift(Expiry::Link(owner, other, traits.name.clone(), link_type), was, is);
        }
        let aspect = Aspect::links(&traits.name);
        self.dirty.mark(owner, Part::Links);
        self.touch(from, aspect);
        self.touch(to, aspect);
        self.remember(|| Undo::Edge(from, link_type, to, before));
    }

    pub(super) fn unlink_all(&mut self, entity: EntityId) {
        for link_type in (0..self.links.len()).map(LinkTypeId) {
            // From the back, so that no removal has to shift the rest.
            while let Some(&Edge { other, .. }) = self.links(entity, link_type).last() {
                self.unlink(entity, link_type, other);
            }
            while let Some(&Edge { other, .. }) = self.backlinks(entity, link_type).last() {
                self.unlink(other, link_type, entity);
            }
        }
    }
}
