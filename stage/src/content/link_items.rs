//! The links that content has given, by type.
//!
//! A world keeps only a digest of the weight and expiry that a link was posted with. They are found again among the
//! default, the text of the item and the link as it is now.

use std::collections::HashMap;

use serde_json::json;
use world_model::document::{Content, Format, Keys, parse, yaml_line};
use world_model::world::LinkSpec;
use world_model::{Diagnostics, EntityId, Json, Name, Node};

use super::items::{Item, LINKS, version_of};
use crate::Stage;
use crate::posted_content::LinkTerms;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TermsKnown {
    AsPosted,
    /// Play has changed them, and they are given as they are now.
    AsPlayed,
    /// Play has removed the link.
    No,
}

pub(super) struct ContentLink {
    pub(super) ends: (EntityId, EntityId),
    pub(super) spec: LinkSpec,
    pub(super) terms: LinkTerms,
    pub(super) known: TermsKnown,
}

impl ContentLink {
    pub(super) fn json(&self) -> Json {
        json!(LinkSpec { weight: self.spec.weight.filter(|weight| *weight != 1.0), ..self.spec.clone() })
    }

    /// As an item of a list. None if its terms are not known.
    pub(super) fn line(&self, with_type: bool) -> Option<String> {
        let mut json = self.json();
        json.as_object_mut()?.retain(|key, _| with_type || key != "type");
        let remark = if self.known == TermsKnown::AsPlayed { " # as play has left it" } else { "" };
        (self.known != TermsKnown::No).then(|| format!("- {}{remark}\n", yaml_line(&json)))
    }
}

/// The items of a list of links, each with this type unless it names one.
pub(super) fn typed_links(list: &Node, link_type: &str) -> Node {
    let typed = |link: &Node| match link.is_map() && link.get("type").is_none() {
        true => link.with_map(link.children().iter().cloned().chain([link.with_text(link_type).keyed("type")])),
        false => link.clone(),
    };
    list.with(Content::List(list.items().iter().map(typed).collect()))
}

impl Stage {
    /// The ends of a link, in one order for both spellings of a symmetric one.
    pub(super) fn link_key(&self, LinkSpec { from, link_type, to, .. }: &LinkSpec) -> (Name, Name) {
        let schema = self.world.schema();
        let turns = to < from && schema.link_type_id(link_type).is_some_and(|id| schema.link_type(id).symmetric);
        if turns { (to.clone(), from.clone()) } else { (from.clone(), to.clone()) }
    }

    pub(super) fn read_link(&self, node: &Node) -> LinkSpec {
        let (node, mut ignored) = (node.unpacked(), Diagnostics::default());
        LinkSpec::read(Keys::of(&node, &mut ignored), self.world.schema(), &mut ignored)
    }

    pub(super) fn posted_links(&self, link_type: &Name) -> Vec<ContentLink> {
        let world = &self.world;
        let Some(id) = world.schema().link_type_id(link_type) else { return Vec::new() };
        let source = self.authorship.posted_source(LINKS, link_type);
        let list = source.and_then(|(_, text)| parse(text.as_bytes(), Format::Yaml, None).ok());
        let list = list.map(|list| typed_links(&list, link_type));
        let written = list.iter().flat_map(Node::items).map(|node| self.read_link(node));
        let written: HashMap<_, _> = written.map(|spec| (self.link_key(&spec), spec)).collect();
        let posted = self.posted_content.posted_links().filter(|(_, name, ..)| *name == link_type);
        let link = |(from, _, to, terms): (EntityId, &Name, EntityId, LinkTerms)| {
            let [from_id, to_id] = [from, to].map(|end| world.id(end).clone());
            let plain = LinkSpec { from: from_id, link_type: link_type.clone(), to: to_id, ..LinkSpec::default() };
            let present = world.edge(from, id, to).map(|edge| world.describe_link(from, id, edge));
            let lasting = present.clone().map(|link| LinkSpec { expires: None, ..link });
            let guesses = [written.get(&self.link_key(&plain)).cloned(), Some(plain.clone()), lasting];
            let (spec, known) = match (guesses.into_iter().flatten().find(|it| LinkTerms::of(it) == terms), present) {
                (Some(spec), _) => (spec, TermsKnown::AsPosted),
                (None, Some(present)) => (present, TermsKnown::AsPlayed),
                (None, None) => (plain, TermsKnown::No),
            };
            ContentLink { ends: (from, to), spec, terms, known }
        };
        posted.map(link).collect()
    }

    /// It changes with the posted links of a type.
    pub(super) fn links_digest(&self, link_type: &Name) -> u64 {
        let posted = self.posted_content.posted_links().filter(|(_, name, ..)| *name == link_type);
        let digests = posted.map(|(from, _, to, terms)| [from.index() as u64, to.index() as u64, terms.digest()]);
        digests.flatten().fold(0, world_model::base::mix)
    }

    pub(super) fn links_item(&self, link_type: &Name) -> Option<Item> {
        self.world.schema().link_type_id(link_type)?;
        let digest = self.links_digest(link_type);
        let source = self.authorship.posted_source(LINKS, link_type).filter(|(of, _)| *of == digest);
        let source = source.map(|(_, text)| text.as_str());
        let listed = || self.posted_links(link_type).iter().filter_map(|link| link.line(false)).collect();
        Some(Item { text: source.map_or_else(listed, str::to_owned), version: version_of(&digest.to_string(), source) })
    }
}
