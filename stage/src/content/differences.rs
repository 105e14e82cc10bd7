//! How a world's content differs from that of its files.

use std::collections::{BTreeMap, BTreeSet};

use world_model::{Json, Name, Node};

use super::SECTIONS;
use super::items::{ENTITIES, LINKS, with_id};
use super::link_items::{ContentLink, TermsKnown};
use crate::Stage;
use crate::digest::digest;

/// A definition, an entity or a link that the world has otherwise than the files.
pub struct Difference {
    pub section: &'static str,
    /// For a link, its type.
    pub name: Name,
    /// None where that side does not have it.
    pub in_files: Option<Json>,
    pub in_world: Option<Json>,
    /// The world's YAML for it, if somebody wrote that.
    pub source: Option<String>,
}

impl Stage {
    /// Whether files with this digest are the ones that were last merged.
    pub fn has_merged(&self, version: u64) -> bool {
        self.authorship.version() == Some(version)
    }

    /// `files` is a world that has been given only the files. What play has changed is no difference.
    pub fn differences(&self, files: &Self) -> Vec<Difference> {
        let names = |section| self.item_names(section).into_iter().chain(files.item_names(section));
        let mut found = Vec::new();
        for section in SECTIONS.iter().copied() {
            for name in names(section).collect::<BTreeSet<_>>() {
                let json = |stage: &Self| stage.edition.schema.definitions.get(section, &name).map(Node::to_json);
                let meaning = |json: &Option<Json>| json.as_ref().map(|json| digest(&Node::from_json(json)));
                let (in_files, in_world) = (json(files), json(self));
                let [theirs, ours] = [files, self].map(|stage| stage.authorship.source(section, &name));
                let has_other_comments =
                    ours.is_some_and(|ours| comments(ours) != comments(theirs.unwrap_or_default()));
                if meaning(&in_files) != meaning(&in_world) || has_other_comments {
                    found.push(Difference { section, name, in_files, in_world, source: ours.map(str::to_owned) });
                }
            }
        }
        let mut seen = BTreeSet::new();
        for name in names(ENTITIES).filter(|name| seen.insert(name.clone())) {
            let (in_files, in_world) = (files.posted_entity(&name), self.posted_entity(&name));
            if in_files != in_world {
                let source = self.item(ENTITIES, &name).map(|item| item.text).filter(|text| text.contains('#'));
                let source = source.map(|text| with_id(&name, &text));
                found.push(Difference { section: ENTITIES, name, in_files, in_world, source });
            }
        }
        names(LINKS).collect::<BTreeSet<_>>().iter().for_each(|name| self.link_differences(files, name, &mut found));
        found
    }

    fn link_differences(&self, files: &Self, name: &Name, found: &mut Vec<Difference>) {
        let mut sides = BTreeMap::<_, [Option<ContentLink>; 2]>::new();
        for (side, stage) in [files, self].into_iter().enumerate() {
            for link in stage.posted_links(name) {
                let key = self.link_key(&link.spec);
                sides.entry(key).or_default()[side] = Some(link);
            }
        }
        let terms = |link: &ContentLink| (link.spec.weight.unwrap_or(1.0), link.spec.expires);
        for [theirs, ours] in sides.into_values() {
            let is_same = match (&theirs, &ours) {
                (_, Some(ours)) if ours.known == TermsKnown::No => true,
                (Some(theirs), Some(ours)) => theirs.terms == ours.terms || terms(theirs) == terms(ours),
                _ => false,
            };
            if !is_same {
                let [in_files, in_world] = [theirs, ours].map(|link| link.as_ref().map(ContentLink::json));
                found.push(Difference { section: LINKS, name: name.clone(), in_files, in_world, source: None });
            }
        }
    }
}

/// What follows each `#`. Layout is left out, since a definition's changes when it is put into a file.
fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line.split_once('#')?.1.trim())).collect()
}
