//! Entities and links as starting state: posting them again applies only what differs from the last posting.

use std::collections::HashMap;

use world_model::document::Keys;
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{Diagnostics, EntityId, LinkTypeId, Name, Node, Type};

use crate::Stage;
use crate::posted_content::LinkTerms;

pub(super) struct PostedLink<'n> {
    pub(super) node: &'n Node,
    pub(super) spec: LinkSpec,
    pub(super) ends: (EntityId, LinkTypeId, EntityId),
}

impl Stage {
    pub(super) fn populate(&mut self, entities: &[&Node], links: &[&Node], reset: bool, diags: &mut Diagnostics) {
        let entities = self.read_entities(entities, diags);
        let links = self.read_links(links, diags);
        let mut beliefs = Vec::new();
        for (entity, spec) in &entities {
            let last = self.posted_content.entity(&self.world, *entity).filter(|_| !reset);
            match &last {
                Some(last) if last == spec => continue,
                Some(last) if self.world.exists(*entity) => self.world.repost(*entity, last, spec),
                Some(_) => {}
                None => _ = self.world.put(spec),
            }
            self.posted_content.post_entity(*entity, spec);
            beliefs.push((*entity, last.map(|last| last.beliefs).unwrap_or_default(), &spec.beliefs));
        }
        // Only now does all that is believed in exist.
        beliefs.into_iter().for_each(|(entity, last, posted)| self.world.post_beliefs(entity, &last, posted));
        for link in &links {
            let last = self.last_posting(link).filter(|_| !reset);
            if last != Some(LinkTerms::of(&link.spec)) {
                self.apply_link(link, last, diags);
            }
        }
    }

    pub(super) fn read_entities(&mut self, nodes: &[&Node], diags: &mut Diagnostics) -> Vec<(EntityId, EntitySpec)> {
        let (schema, mut seen, mut entities) = (self.world.schema().clone(), HashMap::new(), Vec::new());
        for node in nodes {
            let spec = EntitySpec::read(node, &schema, diags);
            match seen.insert(spec.id.clone(), *node) {
                _ if spec.id.is_empty() => {}
                Some(first) => {
                    let message =
                        format!("there are two entities called `{}`; the other is at {}", spec.id, first.whereabouts());
                    diags
                        .error(node.unpacked().get("id").unwrap_or(node), "duplicate", message)
                        .hint("give each its own id");
                }
                None => entities.push((self.world.reserve(&spec.id), spec)),
            }
        }
        entities.iter().for_each(|(entity, _)| self.posted_content.name(*entity));
        let is_entity =
            |name: &Name| schema.attribute_id(name).is_some_and(|id| schema.attribute(id).ty == Type::Entity);
        for (_, spec) in &entities {
            let node = seen[&spec.id];
            for (name, id) in spec
                .attrs
                .iter()
                .filter(|(name, _)| is_entity(name))
                .filter_map(|(name, id)| Some((name, id.as_str()?)))
            {
                self.named(
                    &id.into(),
                    node.unpacked().get("attrs").and_then(|attrs| attrs.get(name)).unwrap_or(node),
                    diags,
                );
            }
            for id in spec.beliefs.iter().flat_map(|belief| belief.source.iter().chain([&belief.about])) {
                self.named(id, node.get("beliefs").unwrap_or(node), diags);
            }
        }
        entities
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
            diags.error(node, "cycle", notice.message).hint("remove one link of the circle");
        }
    }
}
