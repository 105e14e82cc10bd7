//! The director's requests.

use serde_json::{Value, json};
use stage::Stage;

use crate::{call, each, node, refused, world};

const CAMP: &str = r#"
attributes: {coin: {type: number}}
entities:
  - {id: theft, kind: fact}
  - {id: inn, kind: place, pos: [9, 9]}
  - {id: ada, attrs: {coin: 5}, beliefs: [theft], schedules: [evenings]}
  - {id: bo, beliefs: [{about: theft, source: ada, confidence: 0.5}]}
  - {id: cy}
tasks: {idle: {run: {wait: 1h}}}
schedules: {evenings: {entries: [{from: "18:00", to: "22:00", tasks: [idle], place: inn}]}}
situations:
  duel:
    start: manual
    tags: [lethal]
    roles: {a: {where: a.coin > 0}, b: {}, crowd: {count: [0, 3]}}
    variables: {winner: {type: entity}}
    phases: [{name: fight, stay: true, exits: [{event: won, bind: {winner: who}, to: completed}]}]
  nap:
    start: manual
    tags: [calm]
    roles: {sleeper: {}}
    phases: [{name: sleep, play: {sleeper: {wait: 30m}}}]
"#;

#[track_caller]
fn refused_as(camp: &mut Stage, name: &str, request: &str, code: &str) -> Value {
    let problem = refused(camp, name, request);
    assert_eq!(problem.code, code, "{problem}");
    json!(problem)
}

fn coin(camp: &mut Stage) -> Value {
    call(camp, "get_entity", "id: ada")["attrs"]["coin"].clone()
}

#[test]
fn an_edit_applies_whole_or_not_at_all() {
    let mut camp = world(CAMP);
    let pay = r#"{if: entity("ada").coin >= 5, changes: [{kind: emit, name: paid}], effects: entity("ada").coin -= 5}"#;
    let late = "changes: [{kind: remove, id: bo}, {kind: update, id: nobody}]";
    assert_eq!(refused_as(&mut camp, "edit", late, "cannot_apply")["diagnostics"][0]["path"], "/changes/1");
    refused_as(&mut camp, "edit", "{changes: [{kind: remove, id: bo}], effects: require(false)}", "cannot_apply");
    refused_as(&mut camp, "edit", "{epoch: stale}", "wrong_epoch");
    let cursor = call(&mut camp, "edit", pay)["cursor"].clone();
    assert_eq!(coin(&mut camp), 0);
    assert_eq!(call(&mut camp, "list_events", &format!("after: {cursor}"))["events"][0]["cause"]["kind"], "request");
    refused_as(&mut camp, "edit", pay, "precondition_failed");
    assert_eq!(camp.seq(), 0);
}

#[test]
fn keys_outlive_a_restart_and_their_replies_but_not_a_load() {
    let mut camp = world(CAMP);
    let gift = |key: usize| format!(r#"{{idempotency_key: k{key}, effects: entity("ada").coin += 1}}"#);
    let (mut disk, save) = (camp.snapshot(), camp.save());
    call(&mut camp, "edit", &gift(0));
    disk.apply(camp.take_batch());
    camp = Stage::restore("camp", &disk).unwrap();
    call(&mut camp, "edit", &gift(0));
    assert_eq!(coin(&mut camp), 6);
    refused_as(&mut camp, "stop_plot", "{idempotency_key: k0, name: p}", "idempotency_key_reused");

    for key in 1..=11_000 {
        camp.call("edit", &node(json!({"idempotency_key": format!("k{key}")}))).unwrap();
    }
    disk.apply(camp.take_batch());
    assert!(disk == camp.snapshot());
    camp = Stage::restore("camp", &disk).unwrap();
    refused_as(&mut camp, "edit", &gift(0), "already_done");

    camp.load(&save, 2).unwrap();
    call(&mut camp, "edit", &gift(0));
    assert_eq!(coin(&mut camp), 6);
}

#[test]
fn a_scene_asked_for_twice_with_one_key_starts_once() {
    let mut camp = world(CAMP);
    let [first, again] = [(); 2].map(|()| call(&mut camp, "start_scene", "{situation: nap, idempotency_key: k}"));
    assert_eq!(first, again);
    assert_eq!(call(&mut camp, "list_scenes", "{}")["scenes"], json!([first]));
}

#[test]
fn a_ticket_ends_as_cast_expired_or_withdrawn() {
    let mut camp = world(CAMP);
    call(&mut camp, "request_ticket", r#"{situation: nap, pin: {sleeper: ada}, from: "00:10"}"#);
    call(&mut camp, "request_ticket", "{situation: duel, pin: {a: bo}, within: 5m}");
    call(&mut camp, "request_ticket", "{situation: nap, pin: {sleeper: ada}, from: 15m, deadline: 20m}");
    call(&mut camp, "request_ticket", "{situation: nap, from: 1h}");
    call(&mut camp, "request_ticket", "{situation: nap, pin: {sleeper: bo}, from: 25m, priority: 1}");
    call(&mut camp, "repin_ticket", "{id: t5, pin: {sleeper: ada}}");
    call(&mut camp, "withdraw_ticket", "id: t4");
    refused_as(&mut camp, "withdraw_ticket", "id: t4", "ticket_over");
    refused_as(&mut camp, "get_ticket", "id: t9", "unknown_ticket");
    refused_as(&mut camp, "request_ticket", "{situation: nap, from: 1h, deadline: 5m}", "invalid");
    call(&mut camp, "step", "dt: 30m");
    let tickets = call(&mut camp, "list_tickets", "{}")["tickets"].clone();
    let fates: Vec<_> =
        tickets.as_array().unwrap().iter().map(|ticket| json!([ticket["state"], ticket["reason"]])).collect();
    let expected =
        json!([["cast", null], ["expired", "impossible"], ["expired", "blocked"], ["withdrawn", null], ["cast", null]]);
    assert_eq!(json!(fates), expected);
    assert_eq!(tickets[1]["why_not"]["conflict"][0]["text"], "a.coin > 0");
    assert_eq!(call(&mut camp, "list_tickets", "{state: expired, limit: 1}")["next"], "t2");
}

#[test]
fn a_committed_cast_is_exact_and_checked_again() {
    let mut camp = world(CAMP);
    let cast = "{situation: duel, roles: {a: [ada], b: [bo]}}";
    let mut poorer = camp.clone();
    call(&mut poorer, "edit", r#"effects: entity("ada").coin = 0"#);
    assert_eq!(
        refused_as(&mut poorer, "commit_cast", cast, "not_cast")["why_not"]["conflict"][0]["text"],
        "a.coin > 0"
    );
    assert_eq!(call(&mut camp, "commit_cast", cast)["roles"], json!({"a": ["ada"], "b": ["bo"], "crowd": []}));
    refused_as(&mut camp, "commit_cast", cast, "not_cast");
}

#[test]
fn a_scene_is_recast_signalled_and_cancelled() {
    let mut camp = world(CAMP);
    call(&mut camp, "commit_cast", "{situation: duel, roles: {a: ada, b: bo}}");
    refused_as(&mut camp, "recast_scene", "{id: s1, replace: ada, with: cy}", "not_cast");
    assert_eq!(call(&mut camp, "recast_scene", "{id: s1, replace: bo}")["roles"]["b"], json!(["cy"]));
    refused_as(&mut camp, "signal_scene", "{id: s1, name: lost}", "invalid");
    let ended = call(&mut camp, "signal_scene", "{id: s1, name: won, args: {who: cy}}");
    assert_eq!((&ended["outcome"], &ended["variables"]["winner"]), (&json!("completed"), &json!("cy")));
    refused_as(&mut camp, "cancel_scene", "id: s1", "scene_over");
    call(&mut camp, "start_scene", "situation: nap");
    let cancelled = call(&mut camp, "cancel_scene", "{id: s2, detail: fire}");
    assert_eq!((&cancelled["reason"], &cancelled["detail"]), (&json!("cancelled"), &json!("fire")));
}

#[test]
fn starting_no_more_differs_from_stopping_now() {
    let mut camp = world(CAMP);
    call(&mut camp, "put_control", "{name: few, tags: calm, max_running: 1}");
    call(&mut camp, "start_scene", "situation: nap");
    refused_as(&mut camp, "start_scene", "situation: nap", "not_cast");
    call(&mut camp, "put_control", "{name: few, tags: calm, enabled: false}");
    call(&mut camp, "step", "dt: 1m");
    assert_eq!(each(&call(&mut camp, "list_scenes", "{}")["scenes"], "id"), json!(["s1"]));
    assert_eq!(call(&mut camp, "stop_scenes", "tags: calm")["stopped"], json!(["s1"]));
    refused_as(&mut camp, "start_scene", "situation: nap", "not_cast");
    call(&mut camp, "delete_control", "name: few");
    call(&mut camp, "start_scene", "situation: nap");
    refused_as(&mut camp, "put_control", "{name: vague, enabled: false}", "invalid");
}

#[test]
fn a_weight_decides_who_gets_the_only_actor() {
    let content = r#"
entities: [{id: ada}]
situations:
  sing: {tags: [song], roles: {x: {}}, phases: [{name: p, play: {x: {wait: 1m}}}]}
  dance: {weight: 2, roles: {x: {}}, phases: [{name: p, play: {x: {wait: 1m}}}]}"#;
    for (weight, winner) in [(1, "dance"), (3, "sing")] {
        let mut camp = world(content);
        call(&mut camp, "put_control", &format!("{{name: c, tags: song, weight: {weight}}}"));
        assert_eq!(call(&mut camp, "step", "{}")["events"][0]["situation"], winner);
    }
}

#[test]
fn why_not_names_the_guard() {
    let mut camp = world(CAMP);
    call(&mut camp, "put_guard", "{name: spare_ada, entity: ada, never: {tags: lethal}}");
    call(&mut camp, "put_guard", "{name: save_bo, entity: bo, only: {situations: duel}}");
    for (request, guard) in [("situation: duel", "spare_ada"), ("{situation: nap, pin: {sleeper: bo}}", "save_bo")] {
        let why_not = refused_as(&mut camp, "start_scene", request, "not_cast")["why_not"].to_string();
        assert!(why_not.contains(guard), "{why_not}");
    }
    call(&mut camp, "delete_guard", "name: spare_ada");
    call(&mut camp, "start_scene", "{situation: duel, pin: {b: bo}}");
    assert_eq!(call(&mut camp, "list_guards", "{}")["guards"][0]["only"]["situations"], json!(["duel"]));
}

#[test]
fn asking_changes_nothing() {
    let mut camp = world(CAMP);
    let before = camp.snapshot();
    assert_eq!(call(&mut camp, "query", "{roles: {x: {}}, mode: count}")["count"], 3);
    let told = call(&mut camp, "list_believers", "id: theft")["believers"][1].clone();
    assert_eq!([&told["id"], &told["source"], &told["confidence"]], [&json!("bo"), &json!("ada"), &json!(0.5)]);
    assert_eq!(call(&mut camp, "get_whereabouts", r#"{id: ada, at: "19:00"}"#)["place"], "inn");
    assert_eq!(call(&mut camp, "get_whereabouts", "{id: ada, at: 1d12h}")["place"], Value::Null);
    assert!(camp.snapshot() == before);
}

#[test]
fn watches_and_stories_are_put_and_deleted_one_at_a_time() {
    let mut camp = world(CAMP);
    call(&mut camp, "put_watch", "{name: broke, roles: {x: {where: x.id == 'ada' and x.coin == 0}}}");
    let story = "params: [p], steps: [{event: scene_started, bind: {p: sleeper}}, {event: watch_true, bind: {p: x}}]";
    call(&mut camp, "put_story", &format!("{{name: robbed_asleep, {story}}}"));
    call(&mut camp, "start_scene", "{situation: nap, pin: {sleeper: ada}}");
    call(&mut camp, "edit", r#"effects: entity("ada").coin = 0"#);
    assert_eq!(call(&mut camp, "get_watch", "name: broke")["holds"], true);
    assert_eq!(call(&mut camp, "list_events", "kind: story_matched")["events"][0]["args"]["p"], "ada");
    assert_eq!(call(&mut camp, "sift", "story: robbed_asleep")["matches"][0]["args"]["p"], "ada");
    call(&mut camp, "delete_story", "name: robbed_asleep");
    call(&mut camp, "delete_watch", "name: broke");
    refused_as(&mut camp, "get_watch", "name: broke", "unknown_watch");
    assert!(Stage::restore("camp", &camp.snapshot()).is_ok());
}
