//! An editor's write: whole documents, items and removals, as one.

use std::collections::HashSet;

use world_model::document::Content;
use world_model::expr::Subject;
use world_model::{Diagnostic, Diagnostics, Json, Name, Node};

use super::items::{ENTITIES, LINKS};
use super::link_items::{TermsKnown, typed_links};
use super::near_misses::uses_in;
use super::{DefinitionEdits, Posting};
use crate::{Problem, Result, Stage};

/// How many users a refused deletion names.
const MOST_USERS: usize = 5;

/// What to write.
#[derive(Default)]
pub struct Publication {
    pub documents: Vec<Node>,
    /// Each with its section and name, parsed from a text of its own.
    pub items: Vec<(&'static str, Name, Node)>,
    pub removed: Vec<(&'static str, Name)>,
}

/// A document that has only this item.
fn document_of(section: &str, name: &Name, spec: &Node, diags: &mut Diagnostics) -> Node {
    let mut require = |node: &Node, key: &str| {
        if let Some(other) = node.get(key).filter(|other| other.spelling() != Some(name)) {
            let message = format!("this text is for `{name}`, so it cannot have another `{key}`");
            diags.error(other, "contradiction", message).hint(format!("write `{name}`, or leave it out"));
        }
    };
    let inner = match section {
        ENTITIES if spec.is_map() || spec.is_null() => {
            require(spec, "id");
            let id = spec.get("id").is_none().then(|| spec.with_text(name).keyed("id"));
            spec.with(Content::List([spec.with_map(spec.children().iter().cloned().chain(id))].into()))
        }
        ENTITIES => spec.with(Content::List([spec.clone()].into())),
        LINKS => {
            spec.items().iter().for_each(|link| require(link, "type"));
            typed_links(spec, name)
        }
        _ => spec.with_map([spec.keyed(name)]),
    };
    spec.with_map([inner.keyed(section)])
}

/// The refusal to delete something that these use.
pub(super) fn still_used(name: &str, users: &[String]) -> String {
    let more = users.len().checked_sub(MOST_USERS + 1).map(|more| format!(" and {} more", more + 1));
    let listed = users[..users.len().min(MOST_USERS)].join(", ");
    format!("`{name}` cannot be deleted, since it is used by {listed}{}", more.unwrap_or_default())
}

impl Stage {
    /// Applies all of it or none, and gives the warnings.
    pub fn publish(&mut self, Publication { documents, items, removed }: &Publication) -> Result<Vec<Diagnostic>> {
        let (mut draft, mut diags) = (self.clone(), Diagnostics::default());
        let wrapped = items.iter().map(|(section, name, spec)| document_of(section, name, spec, &mut diags));
        let documents: Vec<_> = documents.iter().cloned().chain(wrapped).collect();
        documents.iter().try_for_each(crate::reading::check_compiled_size)?;
        let Posting { definitions, entities, links } = Posting::read(&documents, &mut diags);
        let edits = DefinitionEdits { put: definitions, deleted: Vec::new() };
        let mut warnings = draft.revise_with(&edits, diags, |draft, diags| {
            items.iter().for_each(|(section, name, spec)| draft.make_way_for(section, name, spec));
            draft.populate(&entities, &links, false, diags);
            items.iter().for_each(|(section, name, spec)| draft.keep_text(section, name, spec, diags));
            !entities.is_empty() || !links.is_empty() || items.iter().any(|(section, ..)| *section == LINKS)
        })?;
        for (section, name) in removed {
            warnings.extend(draft.remove_item(section, name)?);
        }
        *self = draft;
        Ok(warnings)
    }

    /// Forgets the postings that would keep an item from being as its text says.
    fn make_way_for(&mut self, section: &str, name: &Name, spec: &Node) {
        match (section, self.world.number(name)) {
            (ENTITIES, Some(entity)) if !self.world.exists(entity) => self.posted_content.forget_entity(entity),
            (LINKS, _) => {
                let list = typed_links(spec, name);
                let kept: HashSet<_> = list.items().iter().map(|link| self.link_key(&self.read_link(link))).collect();
                // One whose terms are not known is not in the text that was edited.
                let listed = self.posted_links(name).into_iter().filter(|link| link.known != TermsKnown::No);
                let gone: Vec<_> = listed.filter(|link| !kept.contains(&self.link_key(&link.spec))).collect();
                for (from, to) in gone.into_iter().map(|link| link.ends) {
                    self.posted_content.forget_link(from, name, to);
                    if let Some(id) = self.world.schema().link_type_id(name) {
                        self.world.unlink(from, id, to);
                    }
                }
            }
            _ => {}
        }
    }

    fn keep_text(&mut self, section: &str, name: &Name, spec: &Node, diags: &mut Diagnostics) {
        let digest = match section {
            ENTITIES => Name::digest_of(&self.posted_entity(name).unwrap_or_default().to_string()),
            LINKS => {
                let schema = self.world.schema();
                schema.reference(&spec.with_text(name), "link_types", "link type", diags);
                // A deleted entity keeps its number, so a link to it would be dropped in silence.
                let ends = spec.items().iter().flat_map(|link| link.get("from").into_iter().chain(link.get("to")));
                let is_deleted = |id: &Name| self.world.number(id).is_some() && self.item(ENTITIES, id).is_none();
                let deleted =
                    ends.filter(|end| end.spelling().is_some_and(|id| self.world.find(id).is_none() && is_deleted(id)));
                deleted.for_each(|end| _ = self.world.read_entity(end, diags));
                self.links_digest(name)
            }
            _ => return,
        };
        self.authorship.set_posted_source(section, name, spec.source_text().map(|text| (digest, text)));
    }

    fn remove_item(&mut self, section: &'static str, name: &Name) -> Result<Vec<Diagnostic>> {
        match section {
            ENTITIES => self.remove_entity(name).map(|()| Vec::new()),
            LINKS => {
                let items = vec![(LINKS, name.clone(), Node::from_json(&Json::Null))];
                self.publish(&Publication { items, ..Publication::default() })
            }
            _ => self.delete(section, name.clone()).map(|reply| reply.diagnostics),
        }
    }

    /// Takes an entity and its links out of the content, and out of the world.
    fn remove_entity(&mut self, id: &Name) -> Result<()> {
        let found = self.world.number(id).filter(|_| self.item(ENTITIES, id).is_some());
        let entity = found.ok_or_else(|| Problem::missing("unknown_entity", id, self.item_names(ENTITIES)))?;
        let users = self.users_of_entity(id);
        if !users.is_empty() {
            return Err(Problem::new(422, "invalid", still_used(id, &users)));
        }
        let links = self.posted_content.posted_links().filter(|(from, _, to, _)| [*from, *to].contains(&entity));
        for (from, link_type, to) in links.map(|(from, name, to, _)| (from, name.clone(), to)).collect::<Vec<_>>() {
            self.posted_content.forget_link(from, &link_type, to);
        }
        self.posted_content.forget_entity(entity);
        self.authorship.set_posted_source(ENTITIES, id, None);
        self.world.remove(entity);
        self.finish(crate::instant::Depth::React);
        Ok(())
    }

    /// The definitions and the other entities whose content names an entity.
    fn users_of_entity(&self, id: &Name) -> Vec<String> {
        let (schema, mut users) = (self.world.schema(), Vec::new());
        for (section, name, definition) in schema.definitions.all() {
            let mut mentions = uses_in(section, definition).into_iter().map(|used| used.mention);
            if mentions.any(|mention| mention.subject == Subject::Entity && mention.text == *id) {
                users.push(format!("`{name}` in `{section}`"));
            }
        }
        let holds_entities = |name: &Name| {
            schema.attribute_id(name).is_some_and(|it| schema.attribute(it).ty == world_model::Type::Entity)
        };
        let others = self.posted_content.posted_entities().filter_map(|it| self.posted_content.entity(&self.world, it));
        for other in others.filter(|other| other.id != *id) {
            let holds = other.attrs.iter().any(|(name, value)| holds_entities(name) && value.as_str() == Some(id));
            if holds || other.beliefs.iter().any(|it| it.about == *id || it.source.as_ref() == Some(id)) {
                users.push(format!("`{}` in `{ENTITIES}`", other.id));
            }
        }
        users
    }
}
