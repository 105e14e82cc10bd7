//! A rehearsal's story, as lines for people to read.

use stage::Stage;
use world_model::{Event, Json, Name};

const MOST_LINES: usize = 200_000;

pub(super) struct Transcript {
    /// Whose story it is, if not everyone's.
    npc: Option<Name>,
    pub(super) lines: Vec<String>,
}

/// Without the quotes and brackets of JSON, except round a text of several words.
fn plain(value: &Json) -> String {
    match value {
        Json::String(text) if !text.contains(char::is_whitespace) => text.clone(),
        Json::Number(number) => format!("{}", (number.as_f64().unwrap_or_default() * 100.0).round() / 100.0),
        Json::Array(items) if items.iter().any(Json::is_number) => {
            format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(", "))
        }
        Json::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" and "),
        Json::Object(entries) => {
            let filled = entries
                .iter()
                .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
            filled.map(|(key, value)| format!("{key}: {}", plain(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

fn in_words(mut event: Json) -> Option<String> {
    let field = |key: &str| plain(&event[key]);
    let scene = format!("{} ({})", field("situation"), field("scene"));
    Some(match event["kind"].as_str()? {
        "action_started" => format!("  {}: {}({})", field("npc"), field("action"), field("args")),
        "scene_started" => format!("{scene} begins, with {}", field("roles")),
        "scene_phase" => format!("{scene} goes on to {}", field("phase")),
        "scene_joined" => format!("{} joins {scene} as {}", field("entity"), field("role")),
        "scene_left" => format!("{} leaves {scene}: {}", field("entity"), field("reason")),
        "scene_ended" if event["outcome"] == "aborted" => {
            format!("{scene} is aborted: {}", event["detail"].as_str().unwrap_or(&field("reason")))
        }
        "scene_ended" => {
            event["ending"].as_str().map_or(format!("{scene} ends"), |ending| format!("{scene} ends in {ending}"))
        }
        "emitted" => format!("{}({})", field("name"), field("args")),
        "died" => format!("{} dies", field("entity")),
        "spawned" => format!("{} appears", field("entity")),
        "despawned" => format!("{} is gone", field("entity")),
        "ticket_cast" => return None,
        kind => {
            let kind = kind.replace('_', " ");
            event
                .as_object_mut()?
                .retain(|key, _| !["kind", "cursor", "time", "cause", "tags"].contains(&key.as_str()));
            format!("{kind}: {}", plain(&event))
        }
    })
}

impl Transcript {
    pub(super) fn new(npc: Option<Name>) -> Self {
        Self { npc, lines: Vec::new() }
    }

    /// Everyone's story leaves out quiet scenes, and what people do outside scenes.
    pub(super) fn add(&mut self, event: &Event, stage: &Stage) {
        let world = stage.world();
        let is_told = |name: &Name| stage.situation_library().situation(name).is_some_and(|situation| !situation.quiet);
        let belongs = match (&self.npc, event.get("npc").filter(|_| event.kind == "action_started")) {
            (Some(id), _) => event.involves(id, world),
            (None, Some(npc)) => {
                stage.brains().assignment(world, stage.epoch(), npc.entity()).situation.as_ref().is_some_and(is_told)
            }
            (None, None) => event.get("situation").and_then(|name| name.text()).is_none_or(is_told),
        };
        if belongs && self.lines.len() < MOST_LINES {
            self.lines.extend(in_words(event.to_json(world)).map(|words| format!("{}  {words}", event.time.clock())));
            self.lines.extend(
                (self.lines.len() == MOST_LINES).then(|| format!("The transcript stops at {MOST_LINES} lines.")),
            );
        }
    }
}
