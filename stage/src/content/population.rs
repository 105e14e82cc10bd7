//! Entities and links as starting state: posting them again applies only what differs from the last posting.

use std::collections::HashMap;

use world_model::base::job;
use world_model::document::Keys;
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{Diagnostics, EntityId, Limit, LinkTypeId, Name, Node, Type};

use crate::Stage;
use crate::posted_content::LinkTerms;

pub(super) struct PostedLink<'n> {
    pub(super) node: &'n Node,
    pub(super) spec: LinkSpec,
    pub(super) ends: (EntityId, LinkTypeId, EntityId),
}

impl Stage {
    pub(super) fn populate(&mut self, entities: &[&Node], links: &[&Node], reset: bool, diags: &mut Diagnostics) {
        let mut beliefs = Vec::new();
        for (node, entity) in self.reserve_ids(entities, diags) {
            let spec = self.read_entity(node, diags);
            // After a mistake, entities are of use only to find circles among the links.
            let Some(entity) = entity.filter(|_| !diags.has_errors() || !links.is_empty()) else { continue };
            let last = self.posted_content.entity(&self.world, entity).filter(|_| !reset);
            match &last {
                Some(last) if *last == spec => continue,
                Some(last) if self.world.exists(entity) => self.world.repost(entity, last, &spec),
                Some(_) => {}
                None => _ = self.world.put(&spec),
            }
            self.posted_content.post_entity(entity, &spec);
            let last = last.map(|last| last.beliefs).unwrap_or_default();
            beliefs.extend((!last.is_empty() || !spec.beliefs.is_empty()).then_some((entity, last, spec.beliefs)));
        }
        // Only now does all that is believed in exist.
        beliefs.into_iter().for_each(|(entity, last, posted)| self.world.post_beliefs(entity, &last, &posted));
        let links = self.read_links(links, diags);
        for link in &links {
            let last = self.last_posting(link).filter(|_| !reset);
            if last != Some(LinkTerms::of(&link.spec)) {
                self.apply_link(link, last, diags);
            }
        }
    }

    pub(super) fn read_entities(&mut self, nodes: &[&Node], diags: &mut Diagnostics) -> Vec<(EntityId, EntitySpec)> {
        let reserved = self.reserve_ids(nodes, diags).into_iter();
        let read = reserved.map(|(node, entity)| (entity, self.read_entity(node, diags)));
        read.filter_map(|(entity, spec)| Some((entity?, spec))).collect()
    }

    /// Gives each a number, so that any may name any other. One with no id, or with that of an earlier one, gets none.
    fn reserve_ids<'n>(&mut self, nodes: &[&'n Node], diags: &mut Diagnostics) -> Vec<(&'n Node, Option<EntityId>)> {
        if !self.has_room_for(nodes, diags) {
            return Vec::new();
        }
        let mut seen = HashMap::new();
        let mut reserve = |node: &'n Node| {
            job::checkpoint();
            let map = node.unpacked();
            let written = map.get("id")?;
            let id = written.spelling().filter(|id| !id.is_empty())?;
            let entity = self.world.reserve(id);
            self.posted_content.name(entity);
            let Some(first) = seen.insert(entity, node) else { return Some(entity) };
            let message = format!("there are two entities called `{id}`; the other is at {}", first.whereabouts());
            diags.error(written, "duplicate", message).hint("give each its own id");
            None
        };
        nodes.iter().map(|node| (*node, reserve(node))).collect()
    }

    fn read_entity(&mut self, node: &Node, diags: &mut Diagnostics) -> EntitySpec {
        job::checkpoint();
        let (schema, node) = (self.world.schema().clone(), node.unpacked());
        let spec = EntitySpec::read(&node, &schema, diags);
        let is_entity =
            |name: &Name| schema.attribute_id(name).is_some_and(|id| schema.attribute(id).ty == Type::Entity);
        let held = spec.attrs.iter().filter(|(name, _)| is_entity(name));
        for (name, id) in held.filter_map(|(name, id)| Some((name, id.as_str()?))) {
            self.named(&id.into(), node.get("attrs").and_then(|attrs| attrs.get(name)).unwrap_or(&node), diags);
        }
        for id in spec.beliefs.iter().flat_map(|belief| belief.source.iter().chain([&belief.about])) {
            self.named(id, node.get("beliefs").unwrap_or(&node), diags);
        }
        spec
    }

    fn has_room_for(&self, nodes: &[&Node], diags: &mut Diagnostics) -> bool {
        if Limit::ENTITIES.check(self.world.everyone().len() + nodes.len(), &self.world).is_ok() {
            return true;
        }
        let is_new = |node: &&&Node| {
            node.unpacked().get("id").and_then(Node::spelling).is_none_or(|id| self.world.find(id).is_none())
        };
        for (count, node) in (self.world.everyone().len()..).zip(nodes.iter().filter(is_new)) {
            if let Err(reached) = Limit::ENTITIES.check(count, &self.world) {
                diags.error(node, "too_large", reached.to_string()).hint("share them out among several worlds");
                return false;
            }
        }
        true
    }

    /// The entity that content names: one that is being posted, that exists, or that content has named before.
    fn named(&mut self, id: &Name, node: &Node, diags: &mut Diagnostics) -> Option<EntityId> {
        let found = self.world.number(id).inspect(|entity| self.posted_content.name(*entity));
        if found.is_none() && !id.is_empty() {
            diags.unknown(node, "entity", id, self.world.known().iter().map(|entity| self.world.id(entity)));
        }
        found
    }

    pub(super) fn read_links<'n>(&mut self, nodes: &[&'n Node], diags: &mut Diagnostics) -> Vec<PostedLink<'n>> {
        let (schema, mut links) = (self.world.schema().clone(), Vec::<PostedLink>::new());
        let (mut seen, mut partners) = (HashMap::new(), HashMap::new());
        for node in nodes {
            job::checkpoint();
            let map = node.unpacked();
            let spec = LinkSpec::read(Keys::of(&map, diags), &schema, diags);
            let [from, to] = [("from", &spec.from), ("to", &spec.to)]
                .map(|(key, id)| self.named(id, map.get(key).unwrap_or(node), diags));
            let (Some(from), Some(id), Some(to)) = (from, schema.link_type_id(&spec.link_type), to) else { continue };
            let traits = schema.link_type(id);
            for (end, other) in [(from, to), (to, from)]
                .into_iter()
                .take(usize::from(traits.exclusive) << usize::from(traits.symmetric))
            {
                if partners.insert((end, id), other).is_some_and(|first| first != other) {
                    let message =
                        format!("`{}` is exclusive, and `{}` is given two such links", traits.name, self.world.id(end));
                    diags.error(node, "exclusive", message).hint("keep one");
                }
            }
            let link = PostedLink {
                node,
                spec,
                ends: if traits.symmetric && to < from { (to, id, from) } else { (from, id, to) },
            };
            let at = *seen.entry(link.ends).or_insert(links.len());
            match links.get_mut(at) {
                Some(first) => {
                    if first.spec.weight.unwrap_or(1.0) != link.spec.weight.unwrap_or(1.0) {
                        let message = format!(
                            "this link is also at {} with another weight; this one counts",
                            first.node.whereabouts()
                        );
                        diags.warning(node, "duplicate", message).hint("keep one");
                    }
                    *first = link;
                }
                None => links.push(link),
            }
        }
        links
    }

    pub(super) fn last_posting(&self, link: &PostedLink) -> Option<LinkTerms> {
        let ((from, id, to), schema) = (link.ends, self.world.schema());
        let traits = schema.link_type(id);
        let reversed = || self.posted_content.link(to, &traits.name, from).filter(|_| traits.symmetric);
        self.posted_content.link(from, &traits.name, to).or_else(reversed)
    }

    /// Posts a link whose terms differ from the `last`. One that has been removed since then stays removed.
    pub(super) fn apply_link(&mut self, link: &PostedLink, last: Option<LinkTerms>, diags: &mut Diagnostics) {
        let (PostedLink { node, spec, .. }, (from, id, to)) = (link, link.ends);
        self.posted_content.post_link(from, &self.world.schema().link_type(id).name, to, LinkTerms::of(spec));
        let removed = !self.world.exists(from)
            || !self.world.exists(to)
            || (last.is_some() && self.world.edge(from, id, to).is_none());
        if !removed && let Err(notice) = spec.apply(&mut self.world) {
            let (code, hint) = match notice.code.as_str() {
                "cycle" => ("cycle", "remove one link of the circle"),
                _ => ("too_large", "make fewer links"),
            };
            diags.error(node, code, notice.message).hint(hint);
        }
    }
}
