//! Posting and deleting content, whole or not at all.

mod authorship;
mod conflicts;
mod definitions;
mod differences;
mod edition;
mod editions;
mod files;
mod items;
mod keys;
mod link_items;
mod near_misses;
mod population;
mod publish;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::Keys;
use world_model::{Definitions, Diagnostic, Diagnostics, Name, Node, Time};

pub(crate) use authorship::Authorship;
pub use conflicts::{Conflict, Side};
pub use definitions::SituationReply;
pub use differences::Difference;
pub(crate) use edition::Edition;
pub(crate) use editions::Editions;
pub use files::{Files, Merge};
pub use items::{ENTITIES, Item, LINKS, item_sections};
pub use keys::ContentKeys;
pub use near_misses::Vocabulary;
pub use publish::Publication;

use crate::digest::digest;
use crate::instant::Depth;
use crate::{Problem, Result, Stage};

/// The version of content that this release reads.
const FORMAT: u32 = 1;

/// The sections of content that hold definitions: all but `format`, `entities` and `links`.
pub static SECTIONS: LazyLock<Vec<&'static str>> = LazyLock::new(|| {
    ContentKeys::names().into_iter().filter(|name| !keys::PopulationKeys::names().contains(name)).collect()
});

/// What a post of content left.
#[derive(Debug, Serialize, ToSchema)]
pub struct ContentReply {
    /// How many entities the world now has.
    pub entities: usize,
    pub links: usize,
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
}

/// What some documents hold.
#[derive(Default)]
struct Posting<'n> {
    definitions: BTreeMap<(&'static str, Name), &'n Node>,
    entities: Vec<&'n Node>,
    links: Vec<&'n Node>,
}

/// The definitions that one write puts and deletes.
#[derive(Default)]
struct DefinitionEdits<'n> {
    put: BTreeMap<(&'static str, Name), &'n Node>,
    deleted: Vec<(&'n str, Name)>,
}

impl<'n> Posting<'n> {
    fn read(documents: &'n [Node], diags: &mut Diagnostics) -> Self {
        let mut posting = Self::default();
        for document in documents {
            let mut fields = document.fields(diags);
            let keys::PopulationKeys { format, entities, links, .. } = Keys::take(&mut fields, diags);
            if let Some((node, format)) = format.filter(|(_, format)| *format > i64::from(FORMAT)) {
                let message = format!("this is format {format}, and this release reads up to format {FORMAT}");
                diags.error(node, "newer_format", message).hint("use a newer release of Callboard");
            }
            for section in SECTIONS.iter().copied() {
                for entry in fields.get(section).map_or(&[][..], |entries| entries.entries(diags)) {
                    if let Some(first) = posting.definitions.insert((section, entry.key()), entry) {
                        let message =
                            format!("`{}` is defined twice; the other is at {}", entry.key(), first.whereabouts());
                        diags.key_error(entry, "duplicate", message).hint("keep one, or rename one");
                    }
                }
            }
            for (list, nodes) in [(entities, &mut posting.entities), (links, &mut posting.links)] {
                match list {
                    Some(list) if list.is_list() => nodes.extend(list.items()),
                    Some(other) => _ = other.expected::<()>("a list", "one `- {...}` on each line", diags),
                    None => {}
                }
            }
            fields.finish(diags);
        }
        posting
    }
}

impl Stage {
    /// Merges content documents, as one. With `reset`, their entities and links are put back as written.
    pub fn content(&mut self, documents: &[Node], reset: bool) -> Result<ContentReply> {
        self.revise(documents, &[], reset)
    }

    pub(crate) fn revise(&mut self, documents: &[Node], deleted: &[(&str, Name)], reset: bool) -> Result<ContentReply> {
        documents.iter().try_for_each(crate::reading::check_compiled_size)?;
        let mut diags = Diagnostics::default();
        let Posting { definitions, entities, links } = Posting::read(documents, &mut diags);
        let diagnostics =
            self.revise_with(&DefinitionEdits { put: definitions, deleted: deleted.into() }, diags, |draft, diags| {
                draft.populate(&entities, &links, reset, diags);
                !entities.is_empty() || !links.is_empty()
            })?;
        Ok(ContentReply { entities: self.world.everyone().len(), links: self.world.link_count(), diagnostics })
    }

    /// Edits the definitions, and lets `populate` see to entities and links and say whether it may have changed any.
    /// Gives the warnings.
    fn revise_with(
        &mut self,
        DefinitionEdits { put, deleted }: &DefinitionEdits,
        mut diags: Diagnostics,
        populate: impl FnOnce(&mut Self, &mut Diagnostics) -> bool,
    ) -> Result<Vec<Diagnostic>> {
        let mut draft = self.clone();
        // As posted, so that their nodes know their lines.
        let (mut library, mut plots) = (self.edition.library.clone(), self.edition.plots.clone());
        if !put.is_empty() || !deleted.is_empty() {
            let mut definitions = self.edition.definitions();
            deleted.iter().for_each(|(section, name)| _ = definitions.remove(section, name));
            let mut stored = definitions.clone();
            for ((section, name), node) in put {
                stored.set_json(section, name, Some(&node.to_json()));
                definitions.insert(section, name.clone(), (*node).clone());
            }
            let placed = self.edition.revise(definitions, &mut diags);
            let schema = placed.schema.clone();
            (library, plots) = (placed.library.clone(), placed.plots.clone());
            // The situations are the bulk of it, and are about to be compiled again.
            drop(placed);
            // After mistakes it is installed only to find those in the entities and links too.
            let (sound, mut ignored) = (!diags.has_errors(), Diagnostics::default());
            draft.world.install(schema.clone(), if sound { &mut diags } else { &mut ignored });
            if sound && schema.edition == *self.edition.name() {
                draft.world = self.world.clone();
            } else if sound {
                draft.go_to_start(schema.settings.start_time);
                // What runs is compiled from what is stored, so that a restart cannot tell the difference.
                draft.install(Edition::stored(&schema.edition, Arc::new(stored), &schema), &mut diags);
            }
        }
        let populated = populate(&mut draft, &mut diags);
        deleted.iter().for_each(|(section, name)| self.check_unused(section, name, &draft, &mut diags));
        if !diags.has_errors() {
            let posted = |section: &str, name: &Name| put.keys().any(|key| (key.0, &key.1) == (section, name));
            plots.check(&draft.world, posted, &mut diags);
            library.check(&draft.world, &mut diags);
            draft.check_names(put.iter().map(|((section, _), node)| (*section, *node)), &mut diags);
        }
        if diags.has_errors() {
            return Err(Problem::invalid(diags));
        }
        deleted.iter().for_each(|(section, name)| draft.authorship.set_source(section, name, None));
        for ((section, name), node) in put {
            let is_same = |old: &Node| digest(old) == digest(&Node::from_json(&node.to_json()));
            match node.source_text() {
                // JSON that says the same is no reason to lose the comments.
                None if self.edition.schema.definitions.get(section, name).is_some_and(is_same) => {}
                text => draft.authorship.set_source(section, name, text),
            }
        }
        if populated || draft.edition.name() != self.edition.name() {
            draft.finish(Depth::React);
        }
        *self = draft;
        Ok(diags.into_vec())
    }

    /// Sets the clock of a world that has not been played.
    fn go_to_start(&mut self, start: Time) {
        let unplayed = || self.seq() == 0 && self.scenes.tallies().values().all(|tally| tally.started == 0);
        if self.now() == Time::ZERO && start > Time::ZERO && unplayed() {
            self.world.start_at(start);
        }
    }

    pub(crate) fn install(&mut self, edition: Arc<Edition>, diags: &mut Diagnostics) {
        self.world.install(edition.schema.clone(), diags);
        self.brains.install(&mut self.world, edition.library.clone());
        self.scenes.install(&self.world, edition.situation_library.clone());
        self.director.install(&self.world, edition.plots.clone());
        self.editions.push(edition.name(), &edition.schema.definitions);
        self.editions.retain(&self.brains.keep_editions(&self.scenes.editions()));
        self.edition = edition;
    }

    /// Reports what still needs a definition that `draft` has deleted.
    fn check_unused(&self, section: &str, name: &Name, draft: &Self, diags: &mut Diagnostics) {
        let is_declaration = ["attributes", "variables", "link_types"].contains(&section);
        let runs_on_it = |(own, definitions): (&Name, Definitions)| {
            let edition = Edition::stored(own, Arc::new(definitions), &self.edition.schema);
            let (mut definitions, mut found): (Definitions, _) = (edition.definitions(), Diagnostics::default());
            definitions.remove(section, name);
            edition.revise(definitions, &mut found);
            found.has_errors()
        };
        let reason = if is_declaration { self } else { draft }.world.depends_on(section, name).or_else(|| {
            (is_declaration && draft.editions.earlier().any(runs_on_it))
                .then(|| "a running scene or task began on content that uses it".into())
        });
        if let Some(reason) = reason {
            let node = Node::from_json_at(&crate::Json::Null, &[section, name]);
            diags
                .error(&node, "strands_data", format!("`{name}` cannot be deleted: {reason}"))
                .hint("take it out of use first");
        }
    }
}
