use serde_json::json;
use stage::{Json, Stage};

use crate::{call, each, node, refused, world};

const TOWN: &str = r#"
settings: {event_retention: 8}
attributes: {coin: {type: number}}
link_types: {knows: {symmetric: true}, owes: {}}
entities:
  - {id: ada, tags: [old, rich], attrs: {coin: 9}}
  - {id: bo, tags: [old]}
  - {id: cy, attrs: {coin: 5}}
  - {id: inn, kind: place, tags: [old]}
links:
  - {from: bo, type: knows, to: ada}
  - {from: bo, type: knows, to: cy}
  - {from: cy, type: owes, to: bo}
situations:
  sit:
    start: manual
    tags: [calm]
    roles: {a: {}, at: {kind: place}}
    phases: [{name: only, play: {a: {wait: 10s}}}]
    effects: emit("sat", who=a)
"#;

/// Some fields of everything in a list, fetched one item to a page and joined by spaces.
fn listed(stage: &mut Stage, list: &str, mut filter: Json, fields: &[&str]) -> Vec<String> {
    let mut rows = Vec::new();
    filter["limit"] = 1.into();
    loop {
        let page = stage.call(&format!("list_{list}"), &node(filter.clone())).unwrap();
        let row = |item: &Json| fields.iter().map(|field| item[field].as_str().unwrap()).collect::<Vec<_>>().join(" ");
        rows.extend(page[list].as_array().unwrap().iter().map(row));
        if page["next"].is_null() {
            return rows;
        }
        filter["after"] = page["next"].clone();
    }
}

#[test]
fn entities_and_links_are_filtered_and_paged() {
    let mut stage = world(TOWN);
    let mut entities = |filter| listed(&mut stage, "entities", filter, &["id"]);
    assert_eq!(entities(json!({})), ["ada", "bo", "cy", "inn"]);
    assert_eq!(entities(json!({"kind": "npc", "tag": "old"})), ["ada", "bo"]);
    assert_eq!(entities(json!({"tag": ["old", "rich"]})), ["ada"]);
    assert_eq!(entities(json!({"where": "self.coin >= 5"})), ["ada", "cy"]);
    let mut links = |filter| listed(&mut stage, "links", filter, &["from", "type", "to"]);
    assert_eq!(links(json!({})), ["ada knows bo", "bo knows cy", "cy owes bo"]);
    assert_eq!(links(json!({"from": "bo"})), ["bo knows ada", "bo knows cy"]);
    assert_eq!(links(json!({"to": "bo", "type": "knows"})), ["ada knows bo", "cy knows bo"]);
    assert_eq!(links(json!({"entity": "cy"})), ["bo knows cy", "cy owes bo"]);
    for (list, request) in [
        ("list_links", "after: x"),
        ("list_links", "from: bob"),
        ("list_entities", "limit: 0"),
        ("list_entities", "where: coin"),
    ] {
        assert_eq!(refused(&mut stage, list, request).status, 422);
    }
}

#[test]
fn scenes_and_events_are_filtered_and_paged() {
    let mut stage = world(TOWN);
    for npc in ["ada", "bo"] {
        call(&mut stage, "start_scene", &format!("{{situation: sit, pin: {{a: {npc}}}}}"));
        call(&mut stage, "step", "dt: 6");
    }
    let mut scenes = |filter| listed(&mut stage, "scenes", filter, &["id"]);
    assert_eq!(scenes(json!({"tag": "calm", "place": "inn", "situation": "sit"})), ["s2"]);
    assert_eq!(scenes(json!({"past": true, "entity": "ada"})), ["s1"]);
    assert_eq!(scenes(json!({"entity": "ada"})), [""; 0]);
    let mut events = |filter| listed(&mut stage, "events", filter, &["kind"]);
    assert_eq!(events(json!({"scene": "s1"})), ["scene_started", "emitted", "scene_ended"]);
    assert_eq!(events(json!({"entity": "bo"})), ["scene_started"]);
    assert_eq!(events(json!({"name": "sat", "from": 10})), ["emitted"]);
    assert_eq!(events(json!({"last": 2})), ["emitted", "scene_ended"]);
}

#[test]
fn a_cursor_that_has_lapsed_is_told_why() {
    let mut stage = world(TOWN);
    let noise = json!({"changes": vec![json!({"kind": "emit", "name": "noise"}); 10]});
    assert_eq!(stage.call("step", &node(noise)).unwrap()["notices"][0]["code"], "events_dropped");
    assert_eq!(each(&call(&mut stage, "list_events", "{after: 2, limit: 2}")["events"], "cursor"), json!([3, 4]));
    assert_eq!(refused(&mut stage, "list_events", "after: 1").code, "cursor_too_old");
    assert_eq!(refused(&mut stage, "list_events", "after: 11").code, "unknown_cursor");
    stage.load(&stage.save(), 5).unwrap();
    assert_eq!(refused(&mut stage, "list_events", "after: 10").code, "cursor_before_load");
    assert_eq!(
        call(&mut stage, "list_events", "{}"),
        json!({"events": [], "next": null, "cursor": 11, "complete": false})
    );
}

#[test]
fn a_poller_fetches_only_the_assignments_that_changed() {
    let (mut stage, mut cursor) = (world(TOWN), Json::Null);
    let mut poll = |stage: &mut Stage| {
        let page = stage.call("list_assignments", &node(json!({"since": cursor, "limit": 2}))).unwrap();
        cursor = page["cursor"].clone();
        json!([each(&page["assignments"], "npc"), page["removed"], page["resync"]])
    };
    assert_eq!(poll(&mut stage), json!([["ada", "bo"], [], false]));
    // Ada changes after her page has been fetched, and before the list is done.
    call(&mut stage, "start_scene", "{situation: sit, pin: {a: ada}}");
    assert_eq!(poll(&mut stage), json!([["cy"], [], false]));
    assert_eq!(poll(&mut stage), json!([["ada"], [], false]));
    assert_eq!(poll(&mut stage), json!([[], [], false]));
    call(&mut stage, "step", "changes: [{kind: remove, id: cy}]");
    assert_eq!(poll(&mut stage), json!([[], ["cy"], false]));
    stage.load(&stage.save(), 5).unwrap();
    assert_eq!(poll(&mut stage), json!([["ada", "bo"], [], true]));
}

#[test]
fn a_page_that_reaches_back_beyond_the_log_says_so() {
    let mut stage = world("settings: {event_retention: 3}");
    let complete = |stage: &mut Stage, request| call(stage, "list_events", request)["complete"] == true;
    for count in 1..=5 {
        call(&mut stage, "step", "{dt: 1, changes: [{kind: emit, name: bell}]}");
        assert_eq!(complete(&mut stage, "{}"), count <= 3);
    }
    let requests = ["after: 0", "after: 2", "last: 3", "last: 4", "{last: 1, name: other}", "from: 2", "from: 3"];
    assert_eq!(requests.map(|request| complete(&mut stage, request)), [false, true, true, false, false, false, true]);
    stage.load(&stage.save(), 2).unwrap();
    assert_eq!(["{}", "last: 0"].map(|request| complete(&mut stage, request)), [false, true]);
}
