//! What scenes and tickets held of a removed entity is gone, even if it is put back.

use serde_json::json;
use stage::{Json, Stage};

use crate::{call, each, node, world};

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

const MOBS: &str = r#"
attributes: {coin: {type: number, per_hour: 1}, foe: {type: entity}}
link_types: {hates: {}}
actions: {glare: {params: [at], duration: 1h}}
tasks: {lurk: {run: {do: glare(self.foe)}}}
schedules: {day: {free_time: {tasks: [lurk]}}}
entities: [{id: ada}]
situations:
  meet:
    every: 1s
    cooldown: {for: 300d, per: [a, b]}
    limit: {times: 1, each: [a]}
    roles: {a: {tags: [mob]}, b: {reserve: false, where: 'linked(a, "hates", b)'}}"#;

/// Makes mobs that each name the next, lets them live, and removes them.
fn wave(stage: &mut Stage, numbers: std::ops::Range<usize>, tag: &str) {
    let made = numbers.clone().flat_map(|n| {
        let (id, attrs) = (format!("mob{n}"), json!({"coin": 1, "foe": format!("mob{}", n + 1)}));
        let entity =
            json!({"id": id, "tags": [tag], "pos": [n, 0], "schedules": ["day"], "attrs": attrs, "beliefs": ["ada"]});
        [json!({"kind": "put", "entity": entity}), json!({"kind": "link", "from": id, "type": "hates", "to": "ada"})]
    });
    let removed = numbers.map(|n| json!({"kind": "remove", "id": format!("mob{n}")}));
    for changes in [Json::from_iter(made), Json::from_iter(removed)] {
        stage.call("step", &node(json!({"dt": 30, "changes": changes}))).unwrap();
    }
}

#[test]
fn removed_entities_leave_no_record_but_logs_still_name_them() {
    let kept = |stage: &Stage| {
        let keys = stage.snapshot().listed().into_keys();
        Vec::from_iter(keys.filter(|key| !key.starts_with("log-")))
    };
    let mut stage = world(MOBS);
    let mut disk = stage.snapshot();
    wave(&mut stage, 0..10, "mob");
    let (few, cursor) = (kept(&stage), call(&mut stage, "list_assignments", "{}")["cursor"].clone());
    wave(&mut stage, 10..20, "mob");
    let poll = format!("{{since: {cursor}, npc: [mob12]}}");
    assert_eq!(call(&mut stage, "list_assignments", &poll)["removed"], json!(["mob12"]));
    (1..16).for_each(|n| wave(&mut stage, 1000 * n..1000 * (n + 1), "extra"));
    assert_eq!(kept(&stage), few);
    assert!(!few.iter().any(|key| key.starts_with("situation-starts")), "{few:?}");
    assert!(stage.snapshot().listed().len() < 14_000, "former ids pile up");

    disk.apply(stage.take_batch());
    let mut restarted = Stage::restore("test", &disk).unwrap();
    assert_eq!(restarted.hash(), stage.hash());
    let events = call(&mut restarted, "list_events", "{entity: mob3, kind: scene_started}")["events"].clone();
    assert_eq!(each(&events, "roles"), json!([{"a": ["mob3"], "b": ["ada"]}]));
}

#[test]
fn a_crowd_that_leaves_at_once_leaves_no_brain_on_disk() {
    let mut stage = world(MOBS);
    let mut disk = stage.snapshot();
    let put = |n| json!({"kind": "put", "entity": {"id": format!("mob{n}"), "schedules": ["day"]}});
    let remove = |n| json!({"kind": "remove", "id": format!("mob{n}")});
    let brains = [Json::from_iter((0..600).map(put)), Json::from_iter((0..600).map(remove))].map(|changes| {
        stage.call("step", &node(json!({"dt": 30, "changes": changes}))).unwrap();
        disk.apply(stage.take_batch());
        assert_eq!(disk, stage.snapshot());
        disk.listed().keys().filter(|key| key.starts_with("brain/")).count()
    });
    assert_eq!(brains[0] - brains[1], 600);
}

#[test]
fn an_id_that_the_game_uses_again_is_a_new_entity() {
    let mut stage = world(CONTENT);
    let put = |id| format!("{{kind: put, entity: {{id: {id}}}}}");
    call(&mut stage, "step", &format!("changes: [{}, {}]", put("di"), put("ed")));
    call(&mut stage, "request_ticket", "{situation: s, pin: {a: [ada]}, variables: {one: di}}");
    call(&mut stage, "step", "{dt: 1}");
    call(&mut stage, "step", &format!("changes: [{{kind: remove, id: di}}, {AWAY}]"));
    call(&mut stage, "step", &format!("changes: [{}, {BACK}]", put("di")));
    assert_eq!(call(&mut stage, "list_scenes", "{}")["scenes"][0]["variables"]["one"], json!(null));
    let ids = each(&call(&mut stage, "list_entities", "{}")["entities"], "id");
    assert_eq!(ids, json!(["ada", "bo", "cy", "ed", "di"]));
}

#[test]
fn a_world_that_has_used_up_its_ids_takes_no_new_one() {
    let stored = |numbered: u64| {
        let mut records = world(CONTENT).snapshot();
        records.put("world", "", &json!({"seed": 1, "now": 0, "numbered": numbered}));
        Stage::restore("test", &records)
    };
    assert!(stored(4_000_000_000).is_err());
    let mut stage = stored(249_999_999).unwrap();
    let changes = format!("changes: [{{kind: put, entity: {{id: di}}}}, {{kind: put, entity: {{id: ed}}}}, {BACK}]");
    assert_eq!(each(&call(&mut stage, "step", &changes)["notices"], "code"), json!(["limit_reached"]));
    assert_eq!(each(&call(&mut stage, "list_entities", "{}")["entities"], "id"), json!(["ada", "bo", "cy", "di"]));
}
