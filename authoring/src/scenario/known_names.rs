//! A misspelt name fits nothing, which would make `no_scene` and `no_event` pass for ever.

use std::collections::BTreeSet;

use scenes::SceneView;
use stage::Stage;
use utoipa::PartialSchema;
use world_model::document::nearest;
use world_model::expr::{self, mentions};
use world_model::{Diagnostics, Json, Name, Node};

use super::expectation::{Expectation, Subject};
use super::pattern::capture_name;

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
pub(super) struct KnownNames {
    edition: Option<Name>,
    situations: BTreeSet<Name>,
    events: BTreeSet<Name>,
    scene_keys: BTreeSet<Name>,
}

impl KnownNames {
    pub(super) fn learn(&mut self, stage: &Stage) {
        let schema = stage.world().schema();
        if self.edition.replace(schema.edition.clone()).as_ref() == Some(&schema.edition) {
            return;
        }
        self.situations.extend(stage.situation_library().situations().map(|situation| situation.name.clone()));
        self.events.extend(KINDS.map(Name::from));
        self.learn_events(&schema.definitions.to_json());
        let scene = serde_json::json!(SceneView::schema());
        self.scene_keys
            .extend(scene["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str().into()));
    }

    fn learn_events(&mut self, content: &Json) {
        match content {
            Json::String(text) => {
                let emitted = mentions(text).into_iter().filter(|it| it.gives && it.subject == expr::Subject::Event);
                self.events.extend(emitted.map(|mention| mention.text));
            }
            Json::Array(items) => items.iter().for_each(|item| self.learn_events(item)),
            Json::Object(entries) => entries.values().for_each(|entry| self.learn_events(entry)),
            _ => {}
        }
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
                for entry in node
                    .children()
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
                    if !self.events.contains(&name) && nearest(&name, &self.events).is_some() {
                        diags.unknown(node, "event", &name, &self.events);
                    }
                }
            }
            _ => {}
        }
    }
}
