//! Content as an editor sees it. An item is one definition, one entity, or all the links of one type.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::{Format, heading_and_body, parse, yaml_block, yaml_entry, yaml_item, yaml_text};
use world_model::world::EntitySpec;
use world_model::{Json, Name};

use super::SECTIONS;
use crate::Stage;
use crate::posted_entity::without_defaults;

pub const ENTITIES: &str = "entities";
pub const LINKS: &str = "links";

/// One definition, one entity, or all the links of one type.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = ContentItem)]
pub struct Item {
    /// YAML: its author's own where that is known, comments included.
    pub text: String,
    /// It changes with every edit, and not with play.
    pub version: String,
}

/// The sections that have items.
pub fn item_sections() -> Vec<&'static str> {
    SECTIONS.iter().copied().chain([ENTITIES, LINKS]).collect()
}

pub(super) fn version_of(meaning: &str, source: Option<&str>) -> String {
    blake3::hash(format!("{meaning}{}", source.unwrap_or_default()).as_bytes()).to_hex()[..24].into()
}

/// Without its defaults, and its id first.
pub(super) fn written_entity(spec: &EntitySpec) -> Json {
    let rest: serde_json::Map<_, _> = serde_json::from_value(without_defaults(spec)).unwrap_or_default();
    Json::Object([("id".to_owned(), Json::from(&spec.id))].into_iter().chain(rest).collect())
}

/// An entity's text as an item of `entities`. Its own text may have left the id out.
pub(super) fn with_id(id: &Name, text: &str) -> String {
    let Ok(node) = parse(text.as_bytes(), Format::Yaml, None) else { return text.into() };
    let (heading, body) = heading_and_body(text);
    match body.strip_prefix('{') {
        _ if node.get("id").is_some() => text.into(),
        Some(rest) => format!("{heading}{{id: {}, {rest}", yaml_text(id)),
        None => format!("{heading}id: {}\n{body}", yaml_text(id)),
    }
}

impl Stage {
    /// In order of name, but entities in order of creation. Those that only the game has put are not content.
    pub fn item_names(&self, section: &str) -> Vec<Name> {
        let definitions = &self.edition.schema.definitions;
        match section {
            ENTITIES => self.posted_content.posted_entities().map(|entity| self.world.id(entity).clone()).collect(),
            LINKS => definitions.section("link_types").map(|(name, _)| name.clone()).collect(),
            _ => definitions.section(section).map(|(name, _)| name.clone()).collect(),
        }
    }

    pub fn item(&self, section: &str, name: &Name) -> Option<Item> {
        match section {
            ENTITIES => self.entity_item(name),
            LINKS => self.links_item(name),
            _ => {
                let json = self.edition.schema.definitions.get(section, name)?.to_json();
                let source = self.authorship.source(section, name);
                let text = source.map_or_else(|| format!("{json:#}\n"), str::to_owned);
                Some(Item { text, version: version_of(&json.to_string(), source) })
            }
        }
    }

    /// An entity as content last gave it.
    pub(super) fn posted_entity(&self, id: &Name) -> Option<Json> {
        self.posted_content.entity(&self.world, self.world.number(id)?).as_ref().map(written_entity)
    }

    /// One that content has never given is shown as it is now.
    fn entity_item(&self, id: &Name) -> Option<Item> {
        let Some(posted) = self.posted_entity(id) else {
            let present = written_entity(&self.world.describe(self.world.find(id)?));
            return Some(Item { text: yaml_block(&present), version: version_of("", None) });
        };
        let meaning = posted.to_string();
        let source = self.authorship.posted_source(ENTITIES, id).filter(|(of, _)| *of == Name::digest_of(&meaning));
        let source = source.map(|(_, text)| text.as_str());
        Some(Item {
            text: source.map_or_else(|| yaml_block(&posted), str::to_owned),
            version: version_of(&meaning, source),
        })
    }

    /// All the content as one YAML document, with its comments.
    pub fn export(&self) -> String {
        let entry = |section: &str, name: &Name| {
            let text = self.item(section, name).map(|item| item.text).unwrap_or_default();
            match section {
                ENTITIES => yaml_item(&with_id(name, &text), "  "),
                LINKS => self
                    .posted_links(name)
                    .iter()
                    .filter_map(|link| link.line(true))
                    .map(|line| format!("  {line}"))
                    .collect(),
                _ => yaml_entry(name, &text, "  "),
            }
        };
        let sections = item_sections().into_iter().filter_map(|section| {
            let entries: String = self.item_names(section).iter().map(|name| entry(section, name)).collect();
            (!entries.is_empty()).then(|| format!("\n{}:\n{entries}", yaml_text(section)))
        });
        format!("format: {}\n{}", super::FORMAT, sections.collect::<String>())
    }
}
