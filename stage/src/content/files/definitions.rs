//! Merging definitions, each as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{Json, Name, Node};

use super::Base;
use crate::content::{Conflict, DefinitionEdits, Posting, Side};
use crate::digest::digest;
use crate::{SECTIONS, Stage};

/// Digests of one version of a definition.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct GivenDefinition {
    meaning: u64,
    /// With its comments, its layout and the order of its keys.
    form: u64,
}

struct Version {
    json: Json,
    source: Option<String>,
    digests: GivenDefinition,
}

impl Version {
    fn new(node: &Node, source: Option<String>) -> Self {
        let json = node.to_json();
        let form = mix(Name::digest_of(&json.to_string()), Name::digest_of(source.as_deref().unwrap_or_default()));
        Self { digests: GivenDefinition { meaning: digest(&Node::from_json(&json)), form }, json, source }
    }

    /// Whether replacing it with `new` would lose something that `base` did not have.
    fn is_own_work(&self, base: Option<GivenDefinition>, new: Option<GivenDefinition>) -> bool {
        let others = || base.iter().chain(&new);
        let has_comments = self.source.as_ref().is_some_and(|text| text.contains('#'));
        others().all(|other| other.meaning != self.digests.meaning)
            || (has_comments && others().all(|other| other.form != self.digests.form))
    }
}

/// A definition in its three versions.
struct ThreeVersions<'n> {
    section: &'static str,
    name: Name,
    base: Option<GivenDefinition>,
    files: Option<(&'n Node, Version)>,
    world: Option<Version>,
}

enum MergeAction {
    Leave,
    Put,
    Delete,
}

pub(super) struct Plan<'n> {
    items: Vec<ThreeVersions<'n>>,
    is_known: bool,
}

impl ThreeVersions<'_> {
    fn verdict(&self, is_known: bool) -> MergeAction {
        let world = self.world.as_ref().map(|version| version.digests);
        let Some(new) = self.files.as_ref().map(|(_, version)| version.digests) else { return MergeAction::Delete };
        let world_agrees = world.is_some_and(|world| world.meaning == new.meaning);
        let applies = match self.base {
            _ if !is_known => world_agrees && self.world.as_ref().is_some_and(|world| world.json == *self.json()),
            Some(base) if base == new => false,
            // A new comment is no reason to undo an edit.
            Some(base) if base.meaning == new.meaning => world_agrees,
            _ => true,
        };
        if applies { MergeAction::Put } else { MergeAction::Leave }
    }

    fn json(&self) -> &Json {
        self.files.as_ref().map_or(&Json::Null, |(_, version)| &version.json)
    }

    fn conflict(&self, loser: Side, detail: &str) -> Conflict {
        let lost = if loser == Side::World { self.world.as_ref() } else { self.files.as_ref().map(|(_, lost)| lost) };
        let json = lost.map_or(Json::Null, |lost| lost.json.clone());
        let source = lost.and_then(|lost| lost.source.clone());
        Conflict { source, ..Conflict::new(self.section, &self.name, loser, detail, json) }
    }
}

impl<'n> Plan<'n> {
    pub(super) fn new(stage: &Stage, base: &Base, posting: &Posting<'n>) -> Self {
        let item = |section: &'static str, name: &Name, node: Option<&'n Node>| {
            let stored = stage.edition.schema.definitions.get(section, name);
            let source = stage.authorship.source(section, name);
            ThreeVersions {
                section,
                name: name.clone(),
                base: base.given.definition(section, name).copied(),
                files: node.map(|node| (node, Version::new(node, node.source_text()))),
                world: stored.map(|node| Version::new(node, source.map(str::to_owned))),
            }
        };
        let mut items: Vec<_> =
            posting.definitions.iter().map(|((section, name), node)| item(section, name, Some(node))).collect();
        for section in SECTIONS.iter().copied().filter(|_| base.deletes) {
            let given = base.given.definitions.get(&section.into()).into_iter().flat_map(BTreeMap::keys);
            let gone = given.filter(|name| !posting.definitions.contains_key(&(section, (*name).clone())));
            items.extend(gone.map(|name| item(section, name, None)).filter(|item| item.world.is_some()));
        }
        Self { items, is_known: base.is_known }
    }

    /// The definitions that one side has deleted, and that the other may turn out to need. Files that are not sound
    /// by themselves may have lost one by mistake, and must hear of it.
    pub(super) fn may_be_spared(&self, files_are_sound: bool) -> Vec<usize> {
        let is_deleted = |item: &ThreeVersions| match item.verdict(self.is_known) {
            MergeAction::Delete => files_are_sound,
            MergeAction::Leave => item.world.is_none(),
            MergeAction::Put => false,
        };
        (0..self.items.len()).filter(|at| is_deleted(&self.items[*at])).collect()
    }

    /// What to do if the `spared` are not deleted after all, and what loses by it.
    pub(super) fn edit(&self, spared: &[usize]) -> (DefinitionEdits<'n>, Vec<Conflict>) {
        let (mut edit, mut conflicts) = (DefinitionEdits::default(), Vec::new());
        for (at, item) in self.items.iter().enumerate() {
            let (key, is_spared) = ((item.section, item.name.clone()), spared.contains(&at));
            let new = item.files.as_ref().map(|(_, version)| version.digests);
            let is_edited = item.world.as_ref().is_some_and(|world| world.is_own_work(item.base, new));
            let mut lose = |loser, detail| conflicts.push(item.conflict(loser, detail));
            match (item.verdict(self.is_known), &item.files) {
                (MergeAction::Put, Some((node, _))) => {
                    edit.put.insert(key, node);
                    if is_edited {
                        lose(Side::World, "the files and a request both changed it; the files' version applies");
                    } else if item.world.is_none() && item.base.is_some() {
                        lose(Side::World, "a request deleted it, and the files have changed it since; it is back");
                    }
                }
                (MergeAction::Leave, Some((node, _))) if is_spared => {
                    edit.put.insert(key, node);
                    lose(Side::World, "the world did not have it, but what changed in the files needs it; it is back");
                }
                (MergeAction::Leave, _) if !self.is_known && (is_edited || item.world.is_none()) => {
                    lose(Side::Files, super::population::UNKNOWN_BASE);
                }
                (MergeAction::Delete, _) if is_spared => {
                    lose(Side::Files, "the files no longer have it, but the world still needs it; it stays");
                }
                (MergeAction::Delete, _) => {
                    edit.deleted.push(key);
                    if is_edited {
                        lose(Side::World, "a request changed it, and the files no longer have it; it is deleted");
                    }
                }
                _ => {}
            }
        }
        (edit, conflicts)
    }

    pub(super) fn given(&self) -> BTreeMap<Name, BTreeMap<Name, GivenDefinition>> {
        let mut given = BTreeMap::<Name, BTreeMap<_, _>>::new();
        for item in &self.items {
            if let Some((_, version)) = &item.files {
                given.entry(item.section.into()).or_default().insert(item.name.clone(), version.digests);
            }
        }
        given
    }
}
