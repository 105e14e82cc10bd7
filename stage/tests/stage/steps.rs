use serde_json::json;
use stage::document::{Format, parse};
use stage::{Stage, Time};
use world_model::testing::yaml;

use crate::{call, each, node, refused, world};

const TOWN: &str = r#"
actions: {work: {duration: 10s}}
tasks: {work: {run: [{do: work()}, {set: emit("worked", who=self)}]}}
schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [work]}]}}
entities: [{id: ada, embodied: true, schedules: [day]}, {id: bo, schedules: [day]}]
"#;

#[test]
fn a_step_can_be_repeated_however_its_body_is_spelt_and_after_a_restart() {
    let mut stage = world(TOWN);
    let reply = call(&mut stage, "step", "{seq: 1, time: 25}");
    stage.advance(Time::MINUTE, false);
    let mut stage = Stage::restore("test", &stage.snapshot()).unwrap();
    assert_eq!(call(&mut stage, "step", "{time: 25.0, seq: 1.0}"), reply);
    for (body, code) in [
        ("{seq: 1, time: 26}", "wrong_seq"),
        ("{seq: 3}", "wrong_seq"),
        ("{seq: 0}", "wrong_seq"),
        ("{epoch: x}", "wrong_epoch"),
    ] {
        assert_eq!(refused(&mut stage, "step", body).code, code);
    }
    let next = call(&mut stage, "step", "{}");
    assert_eq!(json!([next["seq"], each(&next["events"], "time")]), json!([2, [30, 40, 50, 60, 70, 80]]));
    assert_eq!(refused(&mut stage, "step", "{seq: 1, time: 25}").code, "wrong_seq");
}

#[test]
fn a_malformed_step_is_refused_whole() {
    let mut stage = world(TOWN);
    call(&mut stage, "step", "dt: 5");
    let good = "{kind: remove, id: bo}";
    for bad in [
        "time: 4",
        "dt: 1, time: 9",
        "dt: 367d",
        "dt: soon",
        "seq: 2.5",
        "skip: 1",
        "reports: [{action: x, status: done}]",
        "reports: x",
        "tim: 9",
    ] {
        assert_eq!(refused(&mut stage, "step", &format!("{{changes: [{good}], {bad}}}")).status, 422, "{bad}");
    }
    for bad in [
        "{kind: updat}",
        "{id: bo}",
        "3",
        "{kind: link, from: ada, type: x, to: bo}",
        "{kind: put, entity: {}}",
        "{kind: update, id: bo, pos: [1]}",
    ] {
        assert_eq!(refused(&mut stage, "step", &format!("changes: [{good}, {bad}]")).diagnostics.len(), 1, "{bad}");
    }
}

#[test]
fn races_are_notices_that_point_into_the_request() {
    let mut stage = world(TOWN);
    let action = call(&mut stage, "step", "{}")["assignments"][0]["actions"][0]["id"].clone();
    let [done, late] = ["succeeded", "failed"].map(|status| json!({"action": action, "status": status}));
    let remove = json!({"kind": "remove", "id": "bo"});
    let reply = stage.call("step", &node(json!({"changes": [remove, remove], "reports": [done, late]}))).unwrap();
    assert_eq!(
        json!([each(&reply["notices"], "path"), each(&reply["events"], "name")]),
        json!([["/changes/1", "/reports/1"], ["worked"]])
    );
}

#[test]
fn a_long_step_gives_a_cursor_for_the_events_past_a_thousand() {
    let mut stage = world(TOWN);
    let reply = call(&mut stage, "step", "{dt: 6000, skip: true}");
    let rest = call(&mut stage, "list_events", &format!("after: {}", reply["next"]));
    assert_eq!([&reply, &rest].map(|page| page["events"].as_array().unwrap().len()), [1000, 200]);
    assert_eq!(call(&mut stage, "step", "{}")["events"], json!([]));
}

#[test]
fn after_a_load_or_a_fork_the_game_is_told_everything_under_new_ids() {
    let mut stage = world(TOWN);
    let old = call(&mut stage, "step", "dt: 5")["assignments"][0]["actions"][0]["id"].clone();
    let mut loaded = stage.clone();
    loaded.load(&stage.save(), 1).unwrap();
    for mut other in [loaded, stage.fork("fork", 1)] {
        assert_eq!(other.hash(), stage.hash());
        let reply = other.call("step", &node(json!({"reports": [{"action": old, "status": "succeeded"}]}))).unwrap();
        assert_eq!(
            json!([each(&reply["assignments"], "npc"), each(&reply["notices"], "path")]),
            json!([["ada"], ["/reports/0"]])
        );
        assert_ne!(reply["epoch"], stage.epoch());
    }
}

#[test]
fn a_save_of_a_newer_format_is_refused_as_such() {
    let mut stage = world(TOWN);
    let mut save = stage.save();
    save.truncate(save.len() - 32);
    save["CALLBOARD SAVE\n".len()] = stage::FORMAT as u8 + 1;
    save.extend(blake3::hash(&save).as_bytes());
    assert_eq!(stage.load(&save, 1).unwrap_err().code, "newer_format");
}

#[test]
fn time_has_an_end_that_nothing_passes_and_no_stored_clock_lies_beyond() {
    let stored_at = |now: Time| {
        let mut records = world("entities: [{id: ada}]").snapshot();
        records.put("world", "", &json!({"numbered": 99, "seed": 1, "now": now}));
        Stage::restore("test", &records)
    };
    for now in [Time::ZERO - Time::TICK, Time::LAST + Time::TICK, Time::NEVER] {
        let damaged = stored_at(now).err().expect("it should be refused");
        assert!(damaged.to_string().contains("clock is out of range"), "{damaged}");
    }

    let mut stage = stored_at(Time::LAST - Time::MINUTE).unwrap();
    stage.content(&[yaml(TOWN)], false).unwrap();
    assert!(refused(&mut stage, "step", "{dt: 61}").to_string().contains("ends at 1000000000000"));
    assert_eq!(call(&mut stage, "step", "{dt: 30}")["events"].as_array().unwrap().len(), 3);
    call(&mut stage, "rehearse", "{for: 1h}");
    stage.advance(Time::HOUR, true);
    assert_eq!(Stage::restore("test", &stage.snapshot()).unwrap().now(), Time::LAST);
}

#[test]
fn an_npc_that_a_task_removes_at_the_instant_of_its_choice_does_not_choose() {
    let mut stage = world(
        r#"
        tasks:
          banish: {run: [{set: remove(entity("bo"))}, {wait: 1h}]}
          work: {run: [{set: 'emit("worked", who=self)'}, {wait: 1h}]}
        schedules:
          feud: {entries: [{from: "01:00", to: "02:00", tasks: [banish]}]}
          day: {entries: [{from: "01:00", to: "02:00", tasks: [work]}]}
        entities: [{id: ada, schedules: [feud]}, {id: bo, schedules: [day]}, {id: cy, schedules: [day]}]
        "#,
    );
    let reply = call(&mut stage, "step", "{dt: 3605}");
    let worked = reply["events"].as_array().unwrap().iter().filter(|event| event["name"] == "worked");
    assert_eq!(worked.map(|event| &event["args"]["who"]).collect::<Vec<_>>(), ["cy"]);
}

#[test]
fn an_npc_that_removes_itself_and_then_walks_is_simply_gone() {
    let mut stage = world(
        r#"
        tasks: {leave: {run: [{set: remove(self)}, {do: go_to(entity("gate"))}]}}
        schedules: {day: {entries: [{from: "01:00", to: "02:00", tasks: [leave]}]}}
        entities: [{id: ada, pos: [0, 0], schedules: [day]}, {id: gate, kind: place, pos: [9, 0]}]
        "#,
    );
    call(&mut stage, "step", "{dt: 3660}");
    assert_eq!(each(&call(&mut stage, "list_entities", "{}")["entities"], "id"), json!(["gate"]));
}

#[test]
fn a_stored_brain_whose_npc_is_gone_does_nothing() {
    let mut records = world(TOWN).snapshot();
    records.put("entity", &0u64, &json!({"id": "ada"}));
    let mut stage = Stage::restore("test", &records).unwrap();
    let events = &call(&mut stage, "step", "{dt: 25}")["events"];
    assert_eq!(json!(each(events, "time")), json!([10, 20]));
}

#[test]
fn a_step_sent_again_with_its_key_is_taken_once() {
    let mut stage = Stage::new("test", 1, 1);
    let [first, again] = [(); 2].map(|()| call(&mut stage, "step", "{dt: 5, idempotency_key: k}"));
    assert_eq!((first, stage.seq()), (again, 1));
    assert_eq!(refused(&mut stage, "post_content", "idempotency_key: k").code, "idempotency_key_reused");
}

#[test]
fn the_deepest_and_most_extreme_state_loads_again() {
    let nested = |depth: usize, open: &str, inner: &str, close: &str| open.repeat(depth) + inner + &close.repeat(depth);
    let mut stage = world(&format!(
        "attributes: {{n: {{type: number, per_hour: 1e308}}}}
link_types: {{l: {{}}}}
actions: {{act: {{params: [x]}}}}
entities: [{{id: a, embodied: true}}, {{id: b, pos: [-1e12, 0], speed: 0}}, {{id: c, pos: [1e12, 1e12], speed: 1e-300}}]
situations:
  far:
    roles: {{a: {{where: a.id == 'a'}}, b: {{where: b.id == 'b'}}, c: {{where: c.id == 'c'}}}}
    score: 1e308 * 10
    phases: [{{name: p, play: {{a: {}, b: {{do: go_to(c)}}, c: {{do: go_to(b)}}}}}}]",
        nested(45, "{sequence: [", &format!("{{do: 'act({})'}}", nested(40, "[", "dist(a, b)", "]")), "]}")
    ));
    let action = call(&mut stage, "step", "dt: 1")["assignments"][0]["actions"][0]["id"].clone();
    let effects = "[entity('b').n = 1e308 * 10, \"link(entity('a'), 'l', entity('b'), -1e308 * 10)\"]";
    let report = format!("reports: [{{action: {action}, status: succeeded, result: {}}}]", nested(97, "[", "1", "]"));
    for (name, request) in
        [("edit", format!("effects: {effects}")), ("post_changes", report), ("step", "dt: 5h".into())]
    {
        call(&mut stage, name, &request);
        let mut loaded = Stage::new("other", 2, 2);
        loaded.load(&stage.save(), 3).unwrap();
        assert_eq!(
            [loaded.hash(), Stage::restore("test", &stage.snapshot()).unwrap().hash()],
            [(); 2].map(|()| stage.hash())
        );
    }
}

/// JSON has a quick way for changes that only move someone, which YAML lacks.
#[test]
fn moves_and_their_near_misses_do_in_json_what_they_do_in_yaml() {
    let changes = [
        r#"{"kind":"update","id":"ada","pos":[3,-4.5e1]}"#,
        r#"{ "pos": [1, 2, 3], "id": "b\u006f", "kind": "update" }"#,
        r#"{"kind":"update","id":"cy","pos":[-0.0,1]}"#,
        r#"{"kind":"put","entity":{"id":"cy"}}"#,
        r#"{"kind":"remove","id":"ada"}"#,
        r#"{"kind":"update","id":"ada","pos":null}"#,
        r#"{"kind":"update","id":"bo","pos":[5,6],"held":true}"#,
        r#"{"kind":"update","id":"bo","pos":["7",8]}"#,
        r#"{"kind":"update","id":"bo","pos":[1]}"#,
        r#"{"kind":"update","id":"bo","pos":[1,2,3,4]}"#,
        r#"{"kind":"update","id":"bo","pos":[1,2e12]}"#,
        r#"{"kind":"update","id":"","pos":[1,2]}"#,
        r#"{"kind":"remove","id":"bo","pos":[1,2]}"#,
        r#"{"kind":"update","pos":[1,2],"pos":[3,4]}"#,
    ];
    let (start, mut taken) = (world(TOWN), 0);
    for (first, second) in changes.iter().flat_map(|first| changes.map(|second| (first, second))) {
        let body = format!(r#"{{"seq":1,"changes":[{first},{second},{}]}}"#, changes[2]);
        let step = |stage: &mut Stage, format| {
            let request = parse(body.as_bytes(), format, None).map_err(|mistake| json!(mistake.code))?;
            let reply = authoring::OPERATIONS.call(stage, "step", &request);
            reply.map_err(|problem| {
                problem.diagnostics.iter().map(|d| json!([d.code, d.path, d.line])).collect::<stage::Json>()
            })
        };
        let (mut by_json, mut by_yaml) = (start.clone(), start.clone());
        let reply = step(&mut by_json, Format::Json);
        assert_eq!(reply, step(&mut by_yaml, Format::Yaml), "{body}");
        assert!(by_json.snapshot() == by_yaml.snapshot(), "{body}");
        assert_eq!(reply, step(&mut by_json, Format::Yaml), "the same step, sent again: {body}");
        taken += usize::from(reply.is_ok());
    }
    assert_eq!(taken, 8 * 8);
}
