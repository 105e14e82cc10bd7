//! What content can breed stops at a limit, which is reported, and planning is spread over game time.

use serde_json::json;
use stage::{Json, Stage};

use crate::{call, refused, world};

/// One field of each event of a kind or name.
fn events(stage: &Stage, name: &str, field: &str) -> Vec<Json> {
    let events = stage.world().log().after(0).filter(|event| event.name() == name);
    events.map(|event| event.to_json(stage.world())[field].clone()).collect()
}

fn people(count: usize, keys: &str) -> String {
    format!("entities: [{}]\n", Vec::from_iter((0..count).map(|n| format!("{{id: n{n}, {keys}}}"))).join(", "))
}

fn emit(stage: &mut Stage, name: &str, times: usize, dt: &str) {
    let changes = vec![format!("{{kind: emit, name: {name}}}"); times].join(", ");
    call(stage, "step", &format!("{{dt: {dt}, changes: [{changes}]}}"));
}

#[test]
fn a_situation_that_breeds_stops_at_its_limit_and_leaves_room_for_others() {
    let mut stage = world(
        "situations:
  rumour: {quiet: true, roles: {}, trigger: {event: spread, after: 1s, within: 0}, phases: [{stay: true, effects: [emit('spread'), emit('spread')]}]}
  other: {start: manual, roles: {}}",
    );
    emit(&mut stage, "spread", 1, "20");
    assert_eq!(stage.scenes().tallies()[&world_model::Name::new("rumour")].started, 10_000);
    assert_eq!(events(&stage, "limit_reached", "situation"), ["rumour"]);
    let problem = refused(&mut stage, "start_scene", "situation: rumour");
    assert_eq!(problem.why_not.unwrap().blockers[0].reason, "limit_reached");
    call(&mut stage, "start_scene", "situation: other");
}

#[test]
fn tickets_stop_at_their_limit_with_one_event_a_minute() {
    let situation = "situations: {s: {roles: {a: {}}, trigger: {event: e, for_each: a, after: 1d}}}";
    let mut stage = world(&(people(500, "") + situation));
    emit(&mut stage, "e", 1000, "30");
    emit(&mut stage, "e", 1000, "30");
    assert_eq!(events(&stage, "limit_reached", "limit"), ["tickets"]);
    emit(&mut stage, "e", 1, "0");
    assert_eq!(events(&stage, "limit_reached", "time"), [0, 60]);
    assert_eq!(call(&mut stage, "list_tickets", "after: t100999")["tickets"].as_array().unwrap().len(), 1);
    let problem = stage::OPERATIONS.call(&mut stage, "request_ticket", &crate::yaml("situation: s")).unwrap_err();
    assert_eq!((problem.status, problem.code), (409, "limit_reached"));
}

#[test]
fn a_statement_or_a_change_past_a_limit_changes_nothing() {
    let tags = Vec::from_iter((0..10_000).map(|n| format!("t{n:05}"))).join(", ");
    let mut stage = world(&people(1, &format!("tags: [{tags}]")));
    let problem = refused(&mut stage, "edit", r#"effects: 'tag(entity("n0"), "more")'"#);
    assert!(problem.detail.contains("the limit of 10000 tags on one entity"), "{problem}");
    let reply = call(&mut stage, "step", "changes: [{kind: update, id: n0, held: true, add_tags: [more]}]");
    assert_eq!(reply["notices"][0]["code"], "limit_reached");
    assert_ne!(call(&mut stage, "get_entity", "id: n0")["held"], json!(true));
    call(&mut stage, "edit", r#"effects: 'tag(entity("n0"), "t00007")'"#);
}

#[test]
fn controls_can_be_replaced_but_not_added_at_their_limit() {
    let mut stage = world("situations: {s: {start: manual, roles: {}}}");
    (0..1000).for_each(|n| _ = call(&mut stage, "put_control", &format!("{{name: c{n}, situations: s}}")));
    assert_eq!(refused(&mut stage, "put_control", "{name: more, situations: s}").code, "limit_reached");
    call(&mut stage, "put_control", "{name: c7, situations: s, enabled: false}");
}

/// Its graph has 1,024 states, and what its first rule costs is never the same twice.
fn large_model(more: &str, drift: &str) -> String {
    let all = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..10).map(item)).join(", ");
    format!(
        "{{atoms: {{{}}}, rules: {{{}}}, endings: {{all: {{needs: [{}], desire: 1000}}}}}}",
        all(&|n| format!("a{n}: {{}}")),
        all(&|n| format!("r{n}: {{gives: a{n}, effort: '{}' {more}}}", if n == 0 { drift } else { "1" })),
        all(&|n| format!("a{n}")),
    )
}

#[test]
fn planning_is_spread_over_game_time_whatever_the_steps_and_restarts() {
    let goal = large_model(", run: [{set: emit('acted')}, {wait: 1h}]", "self.mood + time / 1000");
    let npcs = (0..8).map(|n| format!("{{id: n{n}, brains: b, attrs: {{mood: {n}}}}}"));
    let content = format!(
        "attributes: {{mood: {{type: number}}}}\ngoals: {{g: {goal}}}\nbrains: {{b: {{run: {{goal: g}}}}}}\nentities: [{}]\nplots: {{p: {}}}",
        Vec::from_iter(npcs).join(", "),
        large_model("", "1 + time / 1000"),
    );
    let (mut whole, mut pieces) = (world(&content), world(&content));
    call(&mut whole, "step", "dt: 6");
    for dt in [0.1; 8].into_iter().chain([5.2]) {
        call(&mut pieces, "step", &format!("dt: {dt}"));
        pieces = Stage::restore("test", &pieces.snapshot()).unwrap();
    }
    let times = events(&whole, "acted", "time");
    assert!(times.len() == 8 && times[7].as_f64().unwrap() > 0.25, "{times:?}");
    assert_eq!(events(&whole, "plot_ended", "ending"), ["all"]);
    assert_eq!(whole.hash(), pieces.hash());
}

#[test]
fn a_plan_that_many_need_is_paid_for_once() {
    let goal = large_model(", run: [{set: emit('acted')}, {wait: 1h}]", "1");
    let stage =
        &mut world(&format!("goals: {{g: {goal}}}\nbrains: {{b: {{run: {{goal: g}}}}}}\n{}", people(100, "brains: b")));
    call(stage, "step", "dt: 0");
    assert_eq!(events(stage, "acted", "time"), [0; 100]);
}

#[test]
fn the_limits_on_brackets_texts_and_lists_are_exactly_as_stated() {
    let content = "{attributes: {note: {type: text}}, entities: [{id: ada}]}";
    let takes = |name, request| authoring::OPERATIONS.call(&mut world(content), name, &crate::node(request)).is_ok();
    let sets = |attrs| takes("post_changes", json!({"changes": [{"kind": "update", "id": "ada", "attrs": attrs}]}));
    for over in [0, 1] {
        let condition = format!("{}true{}", "(".repeat(48 + over), ")".repeat(48 + over));
        assert_eq!(
            takes("post_content", json!({"situations": {"s": {"roles": {"a": {}}, "when": condition}}})),
            over == 0
        );
        assert_eq!(sets(json!({"note": "x".repeat(65_536 + over)})), over == 0);
        let emit = json!({"kind": "emit", "name": "counted", "args": {"marks": vec![1; 65_536 + over]}});
        assert_eq!(takes("post_changes", json!({"changes": [emit]})), over == 0);
    }
}
