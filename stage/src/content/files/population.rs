//! Merging entities, field by field, and links.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, json};
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{Diagnostics, EntityId, Json, Name, Node, World};

use super::Base;
use crate::Stage;
use crate::content::population::PostedLink;
use crate::content::{Conflict, Posting, Side};
use crate::digest::digest;
use crate::posted_content::LinkTerms;
use crate::posted_entity::{pack_entity, unpack_entity};

pub(super) const UNKNOWN_BASE: &str =
    "the files differ from the world, which has no record of what they gave before; the world's version stays";
const BOTH_CHANGED: &str = "the files changed what a request or play had changed; the files' version applies";
const STAYS_REMOVED: &str = "the files changed it, but a request or play had removed it; it stays removed";
const REMOVED: &str = "a request or play changed it, and the files no longer have it; it is removed";

/// An entity: the digest of its node, and what that was read as.
type GivenEntity = (u64, Box<RawValue>);

/// A link: its ends and type as written, its terms and its weight.
#[derive(Clone, Serialize, Deserialize)]
struct GivenLink([Name; 3], LinkTerms, f64);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct GivenPopulation {
    entities: BTreeMap<Name, GivenEntity>,
    /// By the digest of their nodes.
    links: BTreeMap<u64, GivenLink>,
}

fn id_of(node: &Node) -> Option<Name> {
    node.unpacked().get("id")?.spelling().cloned()
}

impl GivenPopulation {
    pub(super) fn count(&self) -> usize {
        self.entities.len()
    }

    pub(super) fn count_among(&self, nodes: &[&Node]) -> usize {
        nodes.iter().filter(|node| id_of(node).is_some_and(|id| self.entities.contains_key(&id))).count()
    }
}

/// The fields of `present` that `differ`, given the same field of each of the `others`. Attributes count one by one.
fn fields_that<const N: usize>(
    present: &Json,
    others: [&Json; N],
    differ: &dyn Fn(&Json, [&Json; N]) -> bool,
) -> Map<String, Json> {
    let all = others.into_iter().chain([present]).filter_map(Json::as_object).flat_map(Map::keys);
    let field = |key: &String| {
        let (value, others) = (&present[key], others.map(|other| &other[key]));
        let kept = match value {
            Json::Object(_) => Some(fields_that(value, others, differ)).filter(|kept| !kept.is_empty())?.into(),
            _ => differ(value, others).then(|| value.clone())?,
        };
        Some((key.clone(), kept))
    };
    all.filter_map(field).collect()
}

fn described(world: &World, entity: EntityId) -> Json {
    json!(EntitySpec { beliefs: Vec::new(), ..world.describe(entity) })
}

/// Every link at an entity, a symmetric one once.
fn links_at(world: &World, entity: EntityId) -> Vec<LinkSpec> {
    let mut links = Vec::new();
    for (id, traits) in world.schema().link_types() {
        links.extend(world.edges(entity, id).map(|edge| world.describe_link(entity, id, edge)));
        let sources = world.backlinks(entity, id).iter().filter(|from| !traits.symmetric && **from != entity);
        links.extend(sources.filter_map(|from| Some(world.describe_link(*from, id, world.edge(*from, id, entity)?))));
    }
    links
}

fn link_conflict(link: &LinkSpec, loser: Side, detail: &str) -> Conflict {
    Conflict::new("links", &format!("{} {} {}", link.from, link.link_type, link.to), loser, detail, json!(link))
}

/// A link's name, the same from both ends if it is symmetric.
fn link_name(world: &World, [from, link_type, to]: [&Name; 3]) -> [Name; 3] {
    let schema = world.schema();
    let turns = to < from && schema.link_type_id(link_type).is_some_and(|id| schema.link_type(id).symmetric);
    if turns { [to, link_type, from] } else { [from, link_type, to] }.map(Name::clone)
}

fn name_of(world: &World, link: &LinkSpec) -> [Name; 3] {
    link_name(world, [&link.from, &link.link_type, &link.to])
}

fn find_link(world: &World, [from, link_type, to]: &[Name; 3]) -> Option<LinkSpec> {
    let (from, id) = (world.find(from)?, world.schema().link_type_id(link_type)?);
    Some(world.describe_link(from, id, world.edge(from, id, world.find(to)?)?))
}

/// One merge of entities and links.
struct Merger<'m> {
    stage: &'m mut Stage,
    /// The world before the merge, under the definitions that it had then.
    before: &'m World,
    /// A world in which to find out what a posting would make of an entity.
    scratch: World,
    base: &'m Base,
    /// The last given links, by name.
    base_links: BTreeMap<[Name; 3], &'m GivenLink>,
    given: GivenPopulation,
    conflicts: &'m mut Vec<Conflict>,
    changed: bool,
}

impl Stage {
    /// Gives what the files now give, and whether the world has changed by it.
    pub(super) fn merge_population(
        &mut self,
        before: &World,
        base: &Base,
        posting: &Posting,
        conflicts: &mut Vec<Conflict>,
        diags: &mut Diagnostics,
    ) -> (GivenPopulation, bool) {
        let named = base.given.population.links.values().map(|link| (link_name(&self.world, link.0.each_ref()), link));
        let (base_links, scratch, given) = (named.collect(), self.world.clone(), GivenPopulation::default());
        let mut merger = Merger { stage: self, before, scratch, base, base_links, given, conflicts, changed: false };
        let made = merger.entities(&posting.entities, diags);
        merger.links(&posting.links, &made, diags);
        (merger.given, merger.changed)
    }
}

impl Merger<'_> {
    /// Gives the ids of those that it makes.
    fn entities(&mut self, nodes: &[&Node], diags: &mut Diagnostics) -> HashSet<Name> {
        let given = &self.base.given.population.entities;
        let mut counts = BTreeMap::<_, usize>::new();
        nodes.iter().filter_map(|node| id_of(node)).for_each(|id| *counts.entry(id).or_default() += 1);
        // What has not changed is not read, since a request may have deleted what it names.
        let (mut changed, mut digests) = (Vec::new(), BTreeMap::new());
        for node in nodes {
            let (id, digest) = (id_of(node).unwrap_or_default(), digest(node));
            match given.get(&id).filter(|(was, _)| *was == digest && counts.get(&id) == Some(&1)) {
                Some(same) => _ = self.given.entities.insert(id, same.clone()),
                None => {
                    changed.push(*node);
                    digests.insert(id, digest);
                }
            }
        }
        let (specs, mut made, mut beliefs) = (self.stage.read_entities(&changed, diags), HashSet::new(), Vec::new());
        for (entity, spec) in &specs {
            let digest = digests.get(&spec.id).copied().unwrap_or_default();
            self.given.entities.insert(spec.id.clone(), (digest, pack_entity(spec)));
            let last = given.get(&spec.id).and_then(|(_, last)| unpack_entity(&spec.id, last.get()));
            let existed = self.stage.world.exists(*entity);
            if let Some(last) = self.entity(*entity, last, spec) {
                self.changed = true;
                self.stage.posted_content.post_entity(*entity, spec);
                beliefs.push((*entity, last.beliefs, &spec.beliefs));
                made.extend((!existed).then(|| spec.id.clone()));
            }
        }
        beliefs.into_iter().for_each(|(entity, last, posted)| self.stage.world.post_beliefs(entity, &last, posted));
        for (id, (_, last)) in given.iter().filter(|_| self.base.deletes) {
            if let Some(last) = unpack_entity(id, last.get()).filter(|_| !self.given.entities.contains_key(id)) {
                self.remove(&last);
            }
        }
        made
    }

    /// Applies a posting, and gives the one that it was measured against. None if nothing applies.
    fn entity(&mut self, entity: EntityId, last: Option<EntitySpec>, spec: &EntitySpec) -> Option<EntitySpec> {
        let (posted, exists) =
            (self.stage.posted_content.entity(&self.stage.world, entity), self.stage.world.exists(entity));
        if !self.base.is_known && (exists || posted.is_some()) {
            let (new, old) = (json!(spec), json!(posted));
            let lost = fields_that(&new, [&old], &|new, [old]| new != old);
            if !lost.is_empty() {
                self.conflicts.push(Conflict::new("entities", &spec.id, Side::Files, UNKNOWN_BASE, lost.into()));
            }
            return None;
        }
        // A request has posted just this, and it has now been written to the files.
        if posted.as_ref() == Some(spec) {
            return None;
        }
        // Whatever the files did not give before, somebody else did.
        let is_theirs = last.is_some();
        let last = last.or(posted);
        if last.as_ref() == Some(spec) {
            return None;
        }
        if last.is_some() && !exists {
            self.conflicts.push(Conflict::new("entities", &spec.id, Side::Files, STAYS_REMOVED, json!(spec)));
            return None;
        }
        let world = &mut self.stage.world;
        let present = exists.then(|| described(world, entity));
        match &last {
            Some(last) => world.repost(entity, last, spec),
            None => _ = world.put(spec),
        }
        if let Some(present) = present {
            let (new, mut old) = (described(world, entity), Json::Null);
            if let Some(last) = last.as_ref().filter(|_| is_theirs) {
                self.scratch.repost(entity, spec, last);
                old = described(&self.scratch, entity);
                // Each tag is there or not, so the two sides cannot have changed one in different ways.
                old["tags"] = present["tags"].clone();
            }
            let is_lost = |present: &Json, [old, new]: [&Json; 2]| present != new && !(is_theirs && present == old);
            let lost = fields_that(&present, [&old, &new], &is_lost);
            if !lost.is_empty() {
                self.conflicts.push(Conflict::new("entities", &spec.id, Side::World, BOTH_CHANGED, lost.into()));
            }
        }
        Some(last.unwrap_or_default())
    }

    fn remove(&mut self, last: &EntitySpec) {
        let Some(entity) = self.stage.world.number(&last.id) else { return };
        self.stage.posted_content.forget_entity(entity);
        if !self.before.exists(entity) {
            return;
        }
        let (mut lost, links) = (json!(self.before.describe(entity)), links_at(self.before, entity));
        let mut untouched = self.before.clone();
        untouched.remove(entity);
        untouched.put(last);
        let is_given = |link: &LinkSpec| {
            self.base_links.get(&name_of(self.before, link)).is_some_and(|given| Some(given.2) == link.weight)
        };
        if lost != json!(untouched.describe(entity)) || !links.iter().all(is_given) {
            lost["links"] = json!(links);
            self.conflicts.push(Conflict::new("entities", &last.id, Side::World, REMOVED, lost));
        }
        self.stage.world.remove(entity);
        self.changed = true;
    }

    fn links(&mut self, nodes: &[&Node], made: &HashSet<Name>, diags: &mut Diagnostics) {
        let (given, schema) = (&self.base.given.population.links, self.stage.world.schema().clone());
        let (mut read, mut unread) = (Vec::new(), Vec::new());
        for node in nodes {
            // What has not changed is read only to be checked against the rest, if the world still has its names.
            let (world, digest) = (&self.stage.world, digest(node));
            let is_stranded = |GivenLink([from, link_type, to], ..): &&GivenLink| {
                schema.link_type_id(link_type).is_none() || [from, to].iter().any(|id| world.number(id).is_none())
            };
            match given.get(&digest).filter(is_stranded) {
                Some(same) => unread.push((digest, same.clone())),
                None => read.push(*node),
            }
        }
        let links = self.stage.read_links(&read, diags);
        self.given.links.extend(unread.into_iter().chain(links.iter().map(|PostedLink { node, spec, .. }| {
            let name = [&spec.from, &spec.link_type, &spec.to].map(Name::clone);
            (digest(node), GivenLink(name, LinkTerms::of(spec), spec.weight.unwrap_or(1.0)))
        })));
        // Removals come first, since a link may have been turned round in a type that allows no circle.
        if self.base.deletes && !self.base_links.is_empty() {
            let still = self.given.links.values().map(|link| link_name(&self.stage.world, link.0.each_ref()));
            let still: HashSet<_> = still.collect();
            let gone = self.base_links.iter().filter(|(name, _)| !still.contains(*name));
            gone.map(|(_, link)| *link).collect::<Vec<_>>().into_iter().for_each(|link| self.unlink(link));
        }
        links.iter().for_each(|link| self.link(link, made, diags));
    }

    fn unlink(&mut self, GivenLink(name, _, weight): &GivenLink) {
        let (world, [from, link_type, to]) = (&mut self.stage.world, name);
        let Some((from, to)) = world.number(from).zip(world.number(to)) else { return };
        let id = world.schema().link_type_id(link_type);
        self.stage.posted_content.forget_link(from, link_type, to);
        if id.is_some_and(|id| world.schema().link_type(id).symmetric) {
            self.stage.posted_content.forget_link(to, link_type, from);
        }
        if let Some((id, present)) = id.zip(find_link(world, name)) {
            if present.weight != Some(*weight) {
                self.conflicts.push(link_conflict(&present, Side::World, REMOVED));
            }
            world.unlink(from, id, to);
            self.changed = true;
        }
    }

    fn link(&mut self, link: &PostedLink, made: &HashSet<Name>, diags: &mut Diagnostics) {
        let (spec, (from, id, to), world) = (&link.spec, link.ends, &self.stage.world);
        let (name, terms, weight) = (name_of(world, spec), LinkTerms::of(spec), spec.weight.unwrap_or(1.0));
        let is_new = made.contains(&spec.from) || made.contains(&spec.to);
        let (last, present) = (self.base_links.get(&name).filter(|_| !is_new), find_link(world, &name));
        let posted = self.stage.last_posting(link).filter(|_| !is_new);
        if !self.base.is_known && (posted.is_some() || present.is_some()) {
            if posted != Some(terms) {
                self.conflicts.push(link_conflict(spec, Side::Files, UNKNOWN_BASE));
            }
            return;
        }
        let last_terms = last.map(|last| last.1).or(posted);
        if last_terms == Some(terms) {
            return;
        }
        if last_terms.is_some() && present.is_none() {
            self.conflicts.push(link_conflict(spec, Side::Files, STAYS_REMOVED));
        }
        let is_edited = |link: &LinkSpec| link.weight != Some(weight) && link.weight != last.map(|last| last.2);
        let traits = world.schema().link_type(id);
        let exclusive = [(from, traits.exclusive), (to, traits.exclusive && traits.symmetric)];
        let rivals = exclusive.into_iter().filter(|(_, exclusive)| *exclusive).flat_map(|(end, _)| {
            let others = world.edges(end, id).filter(move |edge| edge.other != if end == from { to } else { from });
            others.map(move |edge| world.describe_link(end, id, edge))
        });
        let mut at_risk: Vec<_> = rivals.chain(present.filter(is_edited)).collect();
        self.stage.apply_link(link, last_terms, diags);
        let world = &self.stage.world;
        at_risk.retain(|link| find_link(world, &name_of(world, link)).is_none_or(|now| now.weight != link.weight));
        self.conflicts.extend(at_risk.iter().map(|link| link_conflict(link, Side::World, BOTH_CHANGED)));
        self.changed = true;
    }
}
