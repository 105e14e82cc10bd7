//! The link database, indexed from both ends.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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
    /// For a type that fades, the time at which it has this weight. For any other, 0.
    pub since: Time,
}

/// A link's weight, when it expires, and since when it has been fading.
type Terms = (f64, Time, Time);
const USUAL: Terms = (1.0, Time::NEVER, Time::ZERO);

/// The other ends of an entity's links, in creation order. Casting reads little else, so they lie close together.
type Ends = SmallVec<[EntityId; 4]>;

/// The links of one type. A symmetric link is in `out` at both its ends.
#[derive(Clone, Default)]
pub(super) struct LinkTable {
    out: Column<Ends>,
    back: Column<Ends>,
    /// For each of `out`, or for none while they are all `USUAL`.
    terms: Column<Vec<Terms>>,
    count: usize,
    /// Those with anything in `out`, and in `back`.
    sources: EntitySet,
    targets: EntitySet,
}

/// Adds or removes an end. Returns where it was, or else where it would have been.
fn write(ends: &mut Ends, other: EntityId, present: bool) -> Result<usize, usize> {
    let place = ends.binary_search(&other);
    match (place, present) {
        (Err(at), true) => ends.insert(at, other),
        (Ok(at), false) => _ = ends.remove(at),
        _ => {}
    }
    place
}

impl LinkTable {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.out.forget(departed, known);
        self.back.forget(departed, known);
        self.terms.forget(departed, known);
    }

    fn write_out(&mut self, from: EntityId, to: EntityId, terms: Option<Terms>) {
        let before = self.out.get(from).len();
        let place = write(self.out.get_mut(from), to, terms.is_some());
        if self.terms.get(from).is_empty() && terms.is_none_or(|terms| terms == USUAL) {
            return;
        }
        let all = self.terms.get_mut(from);
        all.resize(before, USUAL);
        match (place, terms) {
            (Ok(at), Some(terms)) => all[at] = terms,
            (Err(at), Some(terms)) => all.insert(at, terms),
            (Ok(at), None) => _ = all.remove(at),
            (Err(_), None) => {}
        }
    }

    #[inline]
    fn edge(&self, from: EntityId, at: usize) -> Edge {
        let (weight, expires, since) = self.terms.get(from).get(at).copied().unwrap_or(USUAL);
        Edge { other: self.out.get(from)[at], weight, expires, since }
    }
}

/// The far ends of every entity's links, or backlinks, of one type.
#[derive(Clone, Copy)]
pub struct Neighbours<'w>(&'w Column<Ends>);

impl<'w> Neighbours<'w> {
    /// In creation order.
    #[inline]
    pub fn of(self, entity: EntityId) -> &'w [EntityId] {
        self.0.get(entity)
    }

    #[inline]
    pub fn include(self, entity: EntityId, other: EntityId) -> bool {
        match self.of(entity) {
            few if few.len() <= 16 => few.iter().any(|end| end.index() == other.index()),
            many => many.binary_search(&other).is_ok(),
        }
    }
}

impl World {
    #[inline]
    pub fn neighbours(&self, link_type: LinkTypeId, backwards: bool) -> Neighbours<'_> {
        let table = &self.links[link_type.0];
        Neighbours(if backwards && !self.schema.link_type(link_type).symmetric { &table.back } else { &table.out })
    }

    /// The targets of an entity's links, in creation order.
    #[inline]
    pub fn links(&self, from: EntityId, link_type: LinkTypeId) -> &[EntityId] {
        self.neighbours(link_type, false).of(from)
    }

    /// The sources of the links to an entity, in creation order.
    #[inline]
    pub fn backlinks(&self, to: EntityId, link_type: LinkTypeId) -> &[EntityId] {
        self.neighbours(link_type, true).of(to)
    }

    #[inline]
    pub fn is_linked(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> bool {
        self.neighbours(link_type, false).include(from, to)
    }

    /// A link as it is now.
    #[inline]
    pub fn edge(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> Option<Edge> {
        self.stored_edge(from, link_type, to).map(|edge| self.faded(link_type, edge))
    }

    #[inline]
    fn faded(&self, link_type: LinkTypeId, edge: Edge) -> Edge {
        let traits = self.schema.link_type(link_type);
        if !traits.fades() {
            return edge;
        }
        Edge {
            weight: traits.clamp(edge.weight * (self.now - edge.since).decay(traits.half_life)),
            since: self.now,
            ..edge
        }
    }

    /// A link as it was last set.
    #[inline]
    pub(super) fn stored_edge(&self, from: EntityId, link_type: LinkTypeId, to: EntityId) -> Option<Edge> {
        self.links(from, link_type).binary_search(&to).ok().map(|at| self.links[link_type.0].edge(from, at))
    }

    /// The links from an entity, in their targets' creation order.
    pub fn edges(&self, from: EntityId, link_type: LinkTypeId) -> impl Iterator<Item = Edge> {
        (0..self.links(from, link_type).len())
            .map(move |at| self.faded(link_type, self.links[link_type.0].edge(from, at)))
    }

    /// The links from an entity such that, over all entities, a symmetric link comes once.
    pub fn own_edges(&self, from: EntityId, link_type: LinkTypeId) -> impl Iterator<Item = Edge> {
        let symmetric = self.schema.link_type(link_type).symmetric;
        self.edges(from, link_type).filter(move |edge| !symmetric || edge.other >= from)
    }

    /// The entities that have links of a type, or with `backwards`, backlinks.
    #[inline]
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
                for &other in self.neighbours(link_type, backwards).of(entity).iter().filter(|end| seen.insert(**end)) {
                    if !visit(other) {
                        return;
                    }
                    frontier.push(other);
                }
            }
            if frontier.is_empty() {
                return;
            }
        }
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
        if !self.exists(from)
            || !self.exists(to)
            || (traits.acyclic && !self.is_linked(from, link_type, to) && self.leads_to(to, link_type, from))
        {
            return false;
        }
        let expires = self.now + lasts.unwrap_or(traits.expires).max(Time::TICK);
        let edge = Edge {
            other: to,
            weight: traits.clamp(weight),
            expires,
            since: if traits.fades() { self.now } else { Time::ZERO },
        };
        let ends = [(from, to, traits.exclusive), (to, from, traits.exclusive && traits.symmetric)];
        for (end, kept, _) in ends.into_iter().filter(|(_, _, exclusive)| *exclusive) {
            for other in self.links(end, link_type).to_vec().into_iter().filter(|other| *other != kept) {
                self.unlink(end, link_type, other);
            }
        }
        self.set_edge(from, link_type, to, Some(edge));
        true
    }

    pub fn unlink(&mut self, from: EntityId, link_type: LinkTypeId, to: EntityId) {
        self.set_edge(from, link_type, to, None);
    }

    pub(super) fn set_edge(&mut self, from: EntityId, link_type: LinkTypeId, to: EntityId, edge: Option<Edge>) {
        let before = self.stored_edge(from, link_type, to);
        if before == edge {
            return;
        }
        let (traits, table) = (self.schema.link_type(link_type), &mut self.links[link_type.0]);
        let terms = edge.map(|edge| (edge.weight, edge.expires, edge.since));
        table.write_out(from, to, terms);
        if traits.symmetric {
            table.write_out(to, from, terms);
        } else {
            _ = write(table.back.get_mut(to), from, edge.is_some());
        }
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
        self.dirty.links.mark((link_type, owner, other));
        self.touch(from, aspect);
        self.touch(to, aspect);
        self.remember(|| Undo::Edge(from, link_type, to, before));
    }

    pub(super) fn unlink_all(&mut self, entity: EntityId) {
        for link_type in (0..self.links.len()).map(LinkTypeId) {
            // From the back, so that no removal has to shift the rest.
            while let Some(&other) = self.links(entity, link_type).last() {
                self.unlink(entity, link_type, other);
            }
            while let Some(&other) = self.backlinks(entity, link_type).last() {
                self.unlink(other, link_type, entity);
            }
        }
    }
}
