//! Trying and publishing a draft: some texts and removals, and perhaps a scene to start with them.

use serde::Serialize;
use stage::reading::{read, read_with};
use stage::{ENTITIES, LINKS, PreviewKeys, Problem, Publication, Result, SECTIONS, Stage};
use utoipa::ToSchema;
use world_model::document::forms::{Many, Named, Text, Unread, Word};
use world_model::{Diagnostic, Json, Name, Node};

use super::draft::{DraftPreview, preview_published};
use super::texts::{ContentText, ContentTexts, ItemSection, parse_all};

/// How many entities of a document a reply lists.
const MOST_ENTITIES: usize = 200;

world_model::keys! {
    pub(crate) struct ItemNameKeys {
        /// A section of content, `entities` and `links` included.
        section!: ItemSection,
        /// A definition's name, an entity's id, or for `links` a link type.
        name!: Word,
    }

    pub(crate) struct ExpectedItemKeys {
        /// The version that it must have. Left out, it must not exist.
        version: Text,
        ..item: ItemNameKeys,
    }

    pub(crate) struct EditsKeys {
        /// What to post, as one.
        texts: ContentTexts<'n>,
        /// What to delete then.
        remove: Many<ItemNameKeys<'n>>,
    }

    /// Edits to try.
    pub(crate) struct DraftTrialRequest {
        /// The situation whose cast to preview. Default: the last that the texts define, if there is one.
        situation: Word,
        /// How to search for that cast.
        search: Unread<DraftSearchKeys<'n>>,
        ..edits: EditsKeys,
    }

    pub(crate) struct DraftSearchKeys {
        ..options: PreviewKeys,
    }

    /// Edits to make, all or none.
    pub(crate) struct DraftRequest {
        /// Refuses the draft with 412 if somebody has changed any of these items meanwhile.
        expect: Many<ExpectedItemKeys<'n>>,
        /// A scene to start in the same write. If it cannot be cast, nothing is published.
        start: Unread<DraftSceneKeys<'n>>,
        ..edits: EditsKeys,
    }

    pub(crate) struct DraftSceneKeys {
        /// The situation's name.
        situation!: Word,
        /// Entities that each role must include.
        pin: Named<Many<Word>>,
    }
}

/// An item that a draft gives.
#[derive(Debug, Serialize, ToSchema)]
pub struct DraftItem {
    pub section: &'static str,
    pub name: Name,
    /// Its version before the draft. Null if it is new.
    pub replaces: Option<String>,
    /// Its version after the draft.
    pub version: Option<String>,
}

/// What publishing a draft would give.
#[derive(Debug, Serialize, ToSchema)]
pub struct DraftTrial {
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Of a document's entities, only the first 200.
    pub items: Vec<DraftItem>,
    /// The situation that `trial` is of.
    pub situation: Option<Name>,
    pub trial: Option<DraftPreview>,
}

/// What a draft left.
#[derive(Debug, Serialize, ToSchema)]
pub struct Published {
    /// Warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Of a document's entities, only the first 200.
    pub items: Vec<DraftItem>,
    /// The scene as it began, even if it has ended since.
    #[schema(value_type = Option<scenes::SceneView>)]
    pub scene: Option<Json>,
}

type ItemName = (&'static str, Name);

fn name_of(keys: ItemNameKeys) -> Option<ItemName> {
    keys.section.zip(keys.name)
}

/// A draft on a copy of the world.
struct Applied {
    stage: Stage,
    diagnostics: Vec<Diagnostic>,
    items: Vec<DraftItem>,
    /// Each situation that it gives, as it stands in its text.
    situations: Vec<(Name, Node)>,
}

fn apply(before: &Stage, texts: &[ContentText], removed: Vec<ItemName>) -> Result<Applied> {
    let (publication, mut stage) = (Publication { removed, ..parse_all(texts)? }, before.clone());
    let diagnostics = stage.publish(&publication)?;
    let given = given_by(&publication);
    let version = |stage: &Stage, section, name| stage.item(section, name).map(|item| item.version);
    let items = given.iter().map(|(section, name, _)| DraftItem {
        section,
        name: name.clone(),
        replaces: version(before, section, name),
        version: version(&stage, section, name),
    });
    let items = items.collect();
    let situations = given.into_iter().filter(|(section, ..)| *section == "situations");
    Ok(Applied { stage, diagnostics, items, situations: situations.map(|(_, name, node)| (name, node)).collect() })
}

/// The items in sound documents, and those that came by themselves.
fn given_by(Publication { documents, items, .. }: &Publication) -> Vec<(&'static str, Name, Node)> {
    let mut given = Vec::new();
    for document in documents {
        for section in SECTIONS.iter().copied() {
            given.extend(document.entries_under(section).iter().map(|entry| (section, entry.key(), entry.clone())));
        }
        for (section, key, most) in [(ENTITIES, "id", MOST_ENTITIES), (LINKS, "type", usize::MAX)] {
            for node in document.get(section).into_iter().flat_map(Node::items).take(most) {
                let name = node.unpacked().get(key).and_then(Node::spelling).cloned().unwrap_or_default();
                if !given.iter().rev().any(|(other, known, _)| *other == section && *known == name) {
                    given.push((section, name, node.clone()));
                }
            }
        }
    }
    given.into_iter().chain(items.iter().cloned()).collect()
}

pub(crate) fn try_draft(stage: &Stage, request: &Node) -> Result<DraftTrial> {
    let (situation, search, texts, removed) = read_with(request, |keys: DraftTrialRequest, diags| {
        let removed = keys.edits.remove.into_iter().filter_map(name_of).collect();
        Some((keys.situation, keys.search, ContentText::read_all(keys.edits.texts, diags), removed))
    })?;
    let search = search.cloned().unwrap_or_else(|| request.with_map([]));
    read::<PreviewKeys>(&search)?;
    let Applied { stage, diagnostics, items, situations } = apply(stage, &texts, removed)?;
    let named = situations.iter().rfind(|(name, _)| situation.as_ref() == Some(name));
    let chosen = named.or(situations.last()).filter(|(name, _)| stage.situation_library().situation(name).is_some());
    let trial = chosen.map(|(name, spec)| preview_published(&stage, name, spec, &search, Vec::new())).transpose()?;
    Ok(DraftTrial { diagnostics, items, situation: chosen.map(|(name, _)| name.clone()), trial })
}

pub(crate) fn publish_draft(stage: &mut Stage, request: &Node) -> Result<Published> {
    let (expected, start, texts, removed) = read_with(request, |keys: DraftRequest, diags| {
        let expected = keys.expect.into_iter().filter_map(|keys| Some((name_of(keys.item)?, keys.version)));
        let removed = keys.edits.remove.into_iter().filter_map(name_of).collect();
        Some((expected.collect::<Vec<_>>(), keys.start, ContentText::read_all(keys.edits.texts, diags), removed))
    })?;
    for ((section, name), version) in expected {
        let happened = match (stage.item(section, &name), version) {
            (Some(item), Some(version)) if item.version != *version => "has changed",
            (Some(_), None) => "has made",
            (None, Some(_)) => "has deleted",
            _ => continue,
        };
        let detail = format!("somebody else {happened} `{name}` in `{section}` meanwhile; nothing was published");
        return Err(Problem::new(412, "precondition_failed", detail));
    }
    let Applied { stage: mut draft, diagnostics, items, .. } = apply(stage, &texts, removed)?;
    // Publishing casts nothing, so the situation cannot have started by itself.
    let scene = start.map(|start| draft.call("start_scene", start)).transpose()?;
    *stage = draft;
    Ok(Published { diagnostics, items, scene })
}
