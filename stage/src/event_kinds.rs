//! Every kind of event with its fields, as clients see them. The hostile game holds its events to this list.

use serde::Serialize;
use serde_json::json;
use utoipa::openapi::{Ref, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use world_model::Json;
use world_model::document::forms::{Many, Named, Number, Text, Whole};
use world_model::document::{Form, KeySchema, Schemas};
use world_model::world::Literal;

/// An event: `cursor`, `time`, `kind`, `cause`, and the fields of its kind.
#[derive(Clone, Debug, Serialize)]
pub struct EventView(pub Json);

/// Each kind, what it tells, and its fields. Only some events have a field that is marked `?`.
const KINDS: &[(&str, &str, &[&str])] = &[
    ("emitted", "A statement or a change emitted an event.", &["name", "args"]),
    ("scene_started", "A scene began.", &["scene", "situation", "roles", "?tags"]),
    ("scene_phase", "A scene entered a phase after its first.", &["scene", "situation", "phase", "?tags"]),
    ("scene_joined", "Somebody joined a running scene.", &["scene", "situation", "role", "entity", "?tags"]),
    ("scene_left", "Somebody left a running scene.", &["scene", "situation", "role", "entity", "reason", "?tags"]),
    (
        "scene_ended",
        "A scene was completed or aborted.",
        &["scene", "situation", "roles", "outcome", "ending", "reason", "detail", "?tags"],
    ),
    ("ticket_cast", "A ticket got its scene.", &["ticket", "situation", "scene", "?tags"]),
    (
        "ticket_expired",
        "A ticket was not cast by its deadline.",
        &["ticket", "situation", "pin", "reason", "detail", "?tags"],
    ),
    ("ticket_withdrawn", "A ticket was withdrawn.", &["ticket", "situation", "?tags"]),
    ("chain_cut", "Too many scenes set each other off with no time passing.", &["situation"]),
    ("casting_out_of_budget", "A search for a cast ran out of budget.", &["situation"]),
    ("effects_failed", "Statements could not run.", &["?situation", "?watch", "?story", "?plot", "?sense", "detail"]),
    ("died", "An entity died.", &["entity"]),
    ("spawned", "An entity was made from a template.", &["entity", "template"]),
    ("despawned", "An entity that a scene had made was removed as the scene ended.", &["entity"]),
    ("contest_turn", "A contest waits for the player's move.", &["contest", "sides", "entity", "moves"]),
    ("contest_ended", "A contest was played to its end.", &["contest", "sides", "score", "winner", "used"]),
    ("watch_true", "A watch gained a match.", &["watch", "roles"]),
    ("watch_false", "A watch lost a match.", &["watch", "roles"]),
    ("story_matched", "The last step of a story happened.", &["story", "args"]),
    ("plot_started", "A plot began.", &["plot", "?run", "args"]),
    ("plot_step", "A plot took a step.", &["plot", "?run", "rule", "args"]),
    ("plot_setback", "A plot's step failed.", &["plot", "?run", "rule", "detail"]),
    ("plot_ended", "A plot reached an ending.", &["plot", "?run", "ending"]),
    ("plot_stopped", "A plot was stopped.", &["plot", "?run"]),
    ("plot_refused", "A plot could not be planned.", &["plot", "?run", "detail"]),
    (
        "limit_reached",
        "Something reached a safety limit.",
        &["limit", "?situation", "?message", "?watch", "?story", "?plot", "?sense", "detail"],
    ),
    ("stalled", "An NPC's tree keeps failing.", &["npc", "tree", "node", "reason"]),
    ("inbox_full", "A message was dropped.", &["entity", "message"]),
    ("content_conflict", "Files and the world both changed something.", &["conflicts"]),
    ("keys_forgotten", "The oldest idempotency keys were forgotten.", &["count"]),
    ("expression_too_costly", "An expression took too much work.", &["expression"]),
    ("restless", "An instant would not come to rest.", &[]),
];

pub(crate) fn kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|(kind, ..)| *kind)
}

/// None if there is no such kind.
pub(crate) fn fields_of_kind(kind: &str) -> Option<&'static [&'static str]> {
    KINDS.iter().find(|(name, ..)| *name == kind).map(|(.., fields)| *fields)
}

fn object(required: &[&str], properties: Json) -> Json {
    json!({"type": "object", "required": required, "properties": properties})
}

fn field_schema(kind: &str, field: &str, schemas: &mut Schemas) -> Json {
    let (text, whole) = (<Text as Form>::schema(schemas), <Whole>::schema(schemas));
    match (kind, field) {
        ("watch_true" | "watch_false", "roles") | (_, "args") => Named::<Literal>::schema(schemas),
        (_, "roles" | "pin") => Named::<Many<Text>>::schema(schemas),
        ("scene_ended", "ending" | "detail") | (_, "winner") => json!({"type": ["string", "null"]}),
        (_, "outcome") => json!({"type": "string", "enum": ["completed", "aborted"]}),
        (_, "cursor" | "count") => whole,
        (_, "time" | "score") => Number::schema(schemas),
        (_, "tags" | "sides") => json!({"type": "array", "items": text}),
        (_, "used") => Named::<Whole>::schema(schemas),
        (_, "moves") => {
            json!({"type": "array", "items": object(&["move", "args"], json!({"move": text, "args": Named::<Literal>::schema(schemas)}))})
        }
        (_, "conflicts") => {
            let conflict = object(&["id", "section", "name"], json!({"id": whole, "section": text, "name": text}));
            json!({"type": "array", "items": conflict})
        }
        (_, "cause") => schemas.refer::<world_model::Cause>("EventCause", |_| {
            let kind =
                json!({"type": "string", "enum": ["clock", "game", "request", "scene", "entity", "plot", "event"]});
            object(&["kind"], json!({"kind": kind, "scene": text, "entity": text, "plot": text, "cursor": whole}))
        }),
        _ => text,
    }
}

impl EventView {
    pub fn cursor(&self) -> u64 {
        self.0["cursor"].as_u64().unwrap_or_default()
    }

    /// Makes the schema that replies refer to.
    pub fn describe(schemas: &mut Schemas) -> Json {
        let variants = KINDS.iter().map(|&(kind, description, fields)| {
            (kind, description, move |schemas: &mut Schemas, keys: &mut Vec<KeySchema>| {
                for field in ["cursor", "time", "cause"].iter().chain(fields) {
                    let name = field.trim_start_matches('?');
                    let schema = field_schema(kind, name, schemas);
                    keys.push(KeySchema { name, description: "", required: name == *field, schema });
                }
            })
        });
        schemas.refer::<Self>("Event", |schemas| schemas.one_of_kinds("Event", variants))
    }

    #[cfg(test)]
    pub(crate) fn is_listed(event: &Json) -> bool {
        KINDS.iter().any(|(kind, _, fields)| {
            let listed = || ["cursor", "time", "cause", "kind"].iter().chain(*fields);
            event["kind"] == *kind
                && listed().all(|field| field.starts_with('?') || event.get(field).is_some())
                && event
                    .as_object()
                    .unwrap()
                    .keys()
                    .all(|key| listed().any(|field| field.trim_start_matches('?') == key))
        })
    }
}

impl PartialSchema for EventView {
    fn schema() -> RefOr<Schema> {
        Ref::from_schema_name("Event").into()
    }
}

impl ToSchema for EventView {
    fn name() -> std::borrow::Cow<'static, str> {
        "Event".into()
    }
}
