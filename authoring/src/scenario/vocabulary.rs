//! A misspelt name fits nothing, which would make `no_scene` and `no_event` pass for ever.

use std::collections::BTreeSet;

use scenes::SceneView;
use utoipa::PartialSchema;
use world_model::document::suggest;
use world_model::{Diagnostics, Name, Node};

use super::expectation::{Expectation, Subject};
use super::pattern::capture_name;
use super::setup::children;
use crate::Stage;

/// The kinds of event that scenarios mostly ask about. Others are not refused, only near misses of these.
const KINDS: [&str; 8] = [
    "emitted",
    "scene_started",
    "scene_phase",
    "scene_joined",
    "scene_left",
    "scene_ended",
    "ticket_cast",
    "ticket_expired",
];

/// The names that the world's content has had at any time in the scenario.
#[derive(Default)]
pub(super) struct Vocabulary {
    edition: Option<Name>,
    situations: BTreeSet<Name>,
    events: BTreeSet<Name>,
    scene_keys: BTreeSet<Name>,
}

impl Vocabulary {
    pub(super) fn learn(&mut self, stage: &Stage) {
        if self.edition.replace(stage.edition.name().clone()).as_ref() == Some(stage.edition.name()) {
            return;
        }
        self.situations.extend(stage.edition.playbook.situations().map(|situation| situation.name.clone()));
        let source = stage.edition.source().to_string();
        let emitted = source
            .split("emit(")
            .skip(1)
            .filter_map(|call| call.split(['\\', '"', '\'']).find(|part| !part.is_empty()));
        self.events.extend(emitted.chain(KINDS).map(Name::from));
        let scene = serde_json::json!(SceneView::schema());
        self.scene_keys
            .extend(scene["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str().into()));
    }

    pub(super) fn check(&self, Expectation { node, subject }: &Expectation, diags: &mut Diagnostics) {
        let name = |node: &Node| node.spelling().filter(|_| capture_name(node).is_none()).cloned();
        if let Subject::Scenes(..) | Subject::Events(..) = subject
            && let Some((node, name)) = node.get("situation").and_then(|node| Some((node, name(node)?)))
            && !self.situations.contains(&name)
        {
            diags.unknown(node, "situation", &name, &self.situations);
        }
        match subject {
            Subject::Scenes(..) => {
                for entry in children(node)
                    .iter()
                    .filter(|entry| !self.scene_keys.contains(&entry.key()) && &*entry.key() != "not")
                {
                    diags
                        .key_error(entry, "unknown_key", format!("a scene has no `{}`", entry.key()))
                        .suggest(&entry.key(), &self.scene_keys);
                }
            }
            Subject::Events(0, _) => {
                for (node, name) in [Some(node), node.get("name"), node.get("kind")]
                    .into_iter()
                    .filter_map(|node| Some((node?, name(node?)?)))
                {
                    let is_near = || suggest(&name, &self.events).is_some_and(|hint| hint.starts_with("did"));
                    if !self.events.contains(&name) && is_near() {
                        diags.unknown(node, "event", &name, &self.events);
                    }
                }
            }
            _ => {}
        }
    }
}
