//! What scenes and tickets held of a removed entity is gone, even if it is put back.

use serde_json::json;

use crate::{call, each, world};

const CONTENT: &str = r#"
entities: [{id: ada}, {id: bo}, {id: cy}]
situations:
  s:
    start: manual
    roles: {a: {}}
    variables: {one: {type: entity}, all: {type: entities}}
    phases: [{stay: true}]
  talk:
    start: manual
    roles: {a: {}, b: {}, g: {count: [0, 1]}}
    phases: [{stay: true}]
    cleanup: {a: [{wait: 5}, {set: 'emit("tidied", b=b, g=g)'}]}
    outcomes: {aborted: {effects: 'emit("broken", b=b, g=g)'}}"#;

const AWAY: &str = "{kind: remove, id: bo}";
const BACK: &str = "{kind: put, entity: {id: bo}}";

fn ticket(from: u32) -> String {
    format!("{{situation: s, pin: {{a: [ada]}}, from: {from}, variables: {{one: bo, all: [bo, cy]}}}}")
}

#[test]
fn variables_read_nobody() {
    for from in [0, 50] {
        for steps in [vec![AWAY.into()], vec![AWAY.into(), BACK.into()], vec![format!("{AWAY}, {BACK}")]] {
            let mut stage = world(CONTENT);
            call(&mut stage, "request_ticket", &ticket(from));
            call(&mut stage, "step", "{dt: 1}");
            steps.iter().for_each(|changes| _ = call(&mut stage, "step", &format!("{{dt: 1, changes: [{changes}]}}")));
            call(&mut stage, "step", "{dt: 60}");
            let variables = each(&call(&mut stage, "list_scenes", "{}")["scenes"], "variables");
            assert_eq!(variables, json!([{"one": null, "all": [null, "cy"]}]), "{from} {steps:?}");
        }
    }
}

#[test]
fn a_change_of_kind_is_no_removal() {
    let mut stage = world(CONTENT);
    call(&mut stage, "request_ticket", &ticket(0));
    call(&mut stage, "step", "{dt: 1}");
    call(&mut stage, "step", "{changes: [{kind: put, entity: {id: bo, kind: object}}]}");
    assert_eq!(call(&mut stage, "list_scenes", "{}")["scenes"][0]["variables"]["one"], "bo");
}

#[test]
fn roles_read_nobody_in_effects_and_cleanups() {
    let mut stage = world(CONTENT);
    call(&mut stage, "start_scene", "{situation: talk, pin: {a: [ada], b: [bo]}}");
    let changes = format!("{AWAY}, {BACK}, {{kind: remove, id: cy}}, {{kind: put, entity: {{id: cy}}}}");
    let events = call(&mut stage, "step", &format!("{{dt: 10, changes: [{changes}]}}"))["events"].clone();
    let emitted: Vec<_> = events.as_array().unwrap().iter().filter(|event| event["kind"] == "emitted").collect();
    assert_eq!(each(&json!(emitted), "args"), json!([{"b": null, "g": []}, {"b": null, "g": []}]));
}
