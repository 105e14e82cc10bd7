//! What a game is told of its bodies: streaming, several clients, and actions that a poller did not see.

use serde_json::json;
use stage::{Json, Stage, Time};

use crate::{call, each, node, refused, world};

const SERMON: &str = r#"
actions: {preach: {duration: 30m}, bless: {duration: 1m}}
entities:
  - {id: ada, tags: [priest], pos: [0, 0]}
  - {id: bo, tags: [flock], pos: [45, 0]}
  - {id: hermit, tags: [alone], pos: [900, 0]}
  - {id: cave, kind: place, pos: [500, 0]}
situations:
  sermon:
    roles: {priest: {tags: [priest]}, hearer: {tags: [flock]}, example: {tags: [alone], reserve: false}}
    phases: [{name: speak, play: {priest: {do: preach()}}}, {name: bless, play: {priest: {do: bless()}}}]
"#;

const ERRAND: &str = r#"
entities: [{id: ada, pos: [0, 0]}, {id: gate, kind: place, pos: [600, 0]}]
situations: {errand: {limit: 1, roles: {a: {}}, phases: [{name: go, play: {a: {do: 'go_to(entity("gate"))'}}}]}}
"#;

fn around(x: i32, radius: i32) -> String {
    format!("interest: [{{pos: [{x}, 0], radius: {radius}}}]")
}

fn moved(id: &str, x: f64) -> String {
    format!("changes: [{{kind: update, id: {id}, pos: [{x}, 0]}}]")
}

/// Who entered and who left.
fn step(stage: &mut Stage, keys: &str) -> Json {
    let reply = call(stage, "step", &format!("{{{keys}}}"));
    json!([each(&reply["entered"], "npc"), reply["left"]])
}

fn embodied(stage: &mut Stage) -> Json {
    each(&call(stage, "list_assignments", "embodied: true")["assignments"], "npc")
}

#[test]
fn a_cast_streams_in_together_and_keeps_its_progress_through_a_save() {
    let mut stage = world(SERMON);
    step(&mut stage, "time: 600");
    assert_eq!(step(&mut stage, &around(0, 30)), json!([["ada", "bo"], []]));
    step(&mut stage, "time: 700");
    let hash = stage.hash();
    stage.load(&stage.save(), 2).unwrap();
    let reply = call(&mut stage, "step", "{}");
    let (priest, action) = (&reply["assignments"][0], &reply["assignments"][0]["actions"][0]);
    assert_eq!(
        json!([stage.hash(), each(&reply["entered"], "pos"), priest["phase"], action["duration"], action["elapsed"]]),
        json!([hash, [[0.0, 0.0], [45.0, 0.0]], "speak", 1800, 700])
    );

    // One who has nothing to do in either phase hears of the new one all the same.
    let next =
        stage.call("step", &node(json!({"reports": [{"action": action["id"], "status": "succeeded"}]}))).unwrap();
    assert_eq!(each(&next["assignments"], "phase"), json!(["bless", "bless"]));
    assert_eq!(call(&mut stage, "explain_entity", "id: bo")["assignment"]["phase"], "bless");
    call(&mut stage, "cancel_scene", "id: s1");
    assert_eq!(step(&mut stage, ""), json!([[], ["bo"]]));
}

#[test]
fn an_npc_is_released_a_little_beyond_the_rim_unless_it_is_held_or_was_embodied_by_name() {
    let mut stage = world("entities: [{id: ada, pos: [10, 0]}, {id: bo, pos: [0, 0]}, {id: cy, pos: [0, 0]}]");
    assert_eq!(step(&mut stage, &around(0, 9)), json!([["bo", "cy"], []]));
    assert_eq!(step(&mut stage, &around(0, 10)), json!([["ada"], []]));
    assert_eq!(step(&mut stage, &format!("dt: 1, {}", moved("ada", 11.9))), json!([[], []]));
    assert_eq!(step(&mut stage, &format!("dt: 1, {}", moved("ada", 12.1))), json!([[], ["ada"]]));
    step(&mut stage, "changes: [{kind: update, id: bo, held: true}, {kind: update, id: cy, embodied: true}]");
    assert_eq!(step(&mut stage, &around(500, 10)), json!([[], []]));
    assert_eq!(step(&mut stage, "changes: [{kind: update, id: bo, held: false}]"), json!([[], ["bo"]]));
    assert_eq!(embodied(&mut stage), json!(["cy"]));
}

#[test]
fn a_walker_streams_in_at_the_same_instant_however_time_is_cut() {
    let mut start = world(ERRAND);
    step(&mut start, &around(100, 30));
    let ends = [90_000, 700, 1].map(|steps| {
        let mut stage = start.clone();
        let size = Time::from_millis(if steps == 1 { 30_000 } else { steps });
        while stage.now() < Time::SECOND.times(90) {
            stage.advance(size.min(Time::SECOND.times(90) - stage.now()), false);
            stage = Stage::restore("test", &stage.snapshot()).unwrap();
        }
        (stage.hash(), call(&mut stage, "step", "{}")["entered"].clone())
    });
    assert!(ends.iter().all(|end| *end == ends[0]), "{ends:?}");
    assert!((70.0..71.5).contains(&ends[0].1[0]["pos"][0].as_f64().unwrap()), "{ends:?}");
}

#[test]
fn the_game_hears_of_what_others_do_and_not_of_what_it_does() {
    let mut stage = world(SERMON);
    let embody = |id: &str, flag: bool| format!("changes: [{{kind: update, id: {id}, embodied: {flag}}}]");
    assert_eq!(step(&mut stage, &embody("hermit", true)), json!([[], []]));
    assert_eq!(step(&mut stage, &moved("hermit", 1.0)), json!([[], []]));
    assert_eq!(step(&mut stage, &embody("hermit", false)), json!([[], []]));
    call(&mut stage, "post_changes", &embody("hermit", true));
    assert_eq!(step(&mut stage, ""), json!([["hermit"], []]));

    // The game's move was on its way when the director's came.
    call(&mut stage, "edit", r#"effects: ['move(entity("hermit"), entity("cave"))']"#);
    let mut stage = Stage::restore("test", &stage.snapshot()).unwrap();
    let reply = call(&mut stage, "step", &moved("hermit", 2.0));
    assert_eq!(
        json!([reply["entered"], each(&reply["notices"], "code")]),
        json!([[{"npc": "hermit", "pos": [500.0, 0.0]}], ["moved_meanwhile"]])
    );
    assert_eq!(call(&mut stage, "step", &moved("hermit", 3.0))["notices"], json!([]));
    assert_eq!(step(&mut stage, "resync: true"), json!([["hermit"], []]));
    call(&mut stage, "edit", r#"effects: ['remove(entity("hermit"))']"#);
    assert_eq!(step(&mut stage, ""), json!([[], ["hermit"]]));
}

#[test]
fn a_restart_and_then_a_directors_write_cost_the_game_none_of_its_moves() {
    let mut stage = world("entities: [{id: ada, pos: [0, 0], embodied: true}]");
    step(&mut stage, "");
    let mut stage = Stage::restore("test", &stage.snapshot()).unwrap();
    call(&mut stage, "post_changes", "changes: [{kind: emit, name: bell}]");
    let reply = call(&mut stage, "step", &moved("ada", 2.0));
    assert_eq!(json!([reply["entered"], reply["notices"]]), json!([[], []]));
    assert_eq!(call(&mut stage, "get_entity", "id: ada")["pos"], json!([2.0, 0.0]));
}

#[test]
fn the_game_is_told_the_way_when_it_takes_a_walk_over_and_when_a_wall_changes() {
    let wall = |top: i32| format!("ground: {{yard: {{walls: [{{line: [[50, -90], [50, {top}]]}}]}}}}");
    let mut stage = world(&format!("{ERRAND}{}", wall(10)));
    let furthest = |stage: &mut Stage| {
        let reply = call(stage, "step", "{}");
        let way = reply["assignments"][0]["actions"][0]["way"].as_array().unwrap_or_else(|| panic!("{reply}"));
        way.iter().map(|point| point[1].as_f64().unwrap()).fold(0.0, f64::max)
    };
    call(&mut stage, "step", "{dt: 1, skip: true, changes: [{kind: update, id: ada, embodied: true}]}");
    assert!((10.0..13.0).contains(&furthest(&mut stage)));
    call(&mut stage, "post_content", &wall(30));
    assert!((30.0..33.0).contains(&furthest(&mut stage)));
}

#[test]
fn each_step_of_a_skip_says_where_the_walkers_have_got_to() {
    let mut stage = world(ERRAND);
    step(&mut stage, &around(0, 30));
    for (dt, x) in [(100, 140.0), (100, 280.0), (1000, 600.0)] {
        let reply = call(&mut stage, "step", &format!("{{dt: {dt}, skip: true}}"));
        assert!((reply["entered"][0]["pos"][0].as_f64().unwrap() - x).abs() < 0.01, "{reply}");
    }
    assert_eq!(step(&mut stage, ""), json!([[], ["ada"]]));
}

#[test]
fn clients_have_their_own_bodies_numbers_and_events() {
    let mut stage = world(SERMON);
    step(&mut stage, "client: a");
    step(&mut stage, "client: b");
    step(&mut stage, "changes: [{kind: emit, name: bell}]");
    for (client, x, bodies) in [("a", 0, json!(["ada", "bo"])), ("b", 900, json!(["hermit"]))] {
        let body = format!("{{client: {client}, seq: 2, {}}}", around(x, 30));
        let reply = call(&mut stage, "step", &body);
        assert_eq!(each(&reply["assignments"], "npc"), bodies);
        assert_eq!(each(&reply["events"], "name"), json!(["bell"]));
        stage = Stage::restore("test", &stage.snapshot()).unwrap();
        assert_eq!(call(&mut stage, "step", &body), reply);
    }
    assert_eq!(json!([stage.seq(), call(&mut stage, "get_step", "client: b")["seq"]]), json!([1, 2]));
    assert_eq!(step(&mut stage, &format!("client: b, {}", around(45, 5))), json!([["ada", "bo"], ["hermit"]]));
    assert_eq!(step(&mut stage, "client: a, interest: []"), json!([[], ["ada", "bo"]]));
    assert_eq!(step(&mut stage, "client: b"), json!([[], []]));
    assert_eq!(embodied(&mut stage), json!(["ada", "bo"]));
    assert_eq!(step(&mut stage, ""), json!([[], []]));
}

#[test]
fn the_interest_of_a_client_that_has_gone_lapses_but_not_in_a_skip() {
    let mut stage = world(SERMON);
    step(&mut stage, &format!("client: a, dt: 1h, {}", around(900, 30)));
    step(&mut stage, "dt: 8h, skip: true");
    step(&mut stage, "dt: 599");
    assert_eq!(embodied(&mut stage), json!(["hermit"]));
    step(&mut stage, "dt: 1");
    assert_eq!(embodied(&mut stage), json!([]));
    let reply = call(&mut stage, "step", "client: a");
    assert_eq!(json!([reply["left"], each(&reply["notices"], "code")]), json!([["hermit"], ["interest_lapsed"]]));
}

#[test]
fn a_new_client_takes_the_place_of_one_that_has_gone_and_of_no_other() {
    let mut stage = world("{}");
    (0..256).for_each(|n| _ = step(&mut stage, &format!("client: c{n}")));
    assert_eq!(refused(&mut stage, "step", "client: more").code, "limit_reached");
    step(&mut stage, "client: c0, dt: 10m");
    step(&mut stage, "client: more");
    let seqs = ["c0", "c1", "more"].map(|name| call(&mut stage, "get_step", &format!("client: {name}"))["seq"].clone());
    assert_eq!(json!(seqs), json!([2, 0, 1]));
}

#[test]
fn a_bad_interest_or_a_time_that_has_passed_is_refused_whole() {
    let mut stage = world(SERMON);
    step(&mut stage, "time: 5");
    let long_name = format!("client: {}", "x".repeat(129));
    for bad in ["interest: [{pos: [0, 0]}]", "interest: [{pos: [0, 0], radius: -1}]", "interest: 3", &long_name] {
        assert_eq!(refused(&mut stage, "step", &format!("{{{bad}, {}}}", moved("ada", 1.0))).code, "invalid", "{bad}");
    }
    assert_eq!(refused(&mut stage, "step", &format!("{{client: a, time: 4, {}}}", around(0, 9))).code, "time_passed");
}

#[test]
fn a_walk_lasts_while_the_body_gets_nearer_and_no_longer() {
    let mut stage = world(ERRAND);
    step(&mut stage, &around(0, 1000));
    // Five hours, which is far beyond the scene's default time-out too.
    (1..=300).for_each(|minute| _ = step(&mut stage, &format!("dt: 60, {}", moved("ada", minute.into()))));
    let mut stage = Stage::restore("test", &stage.snapshot()).unwrap();
    assert_eq!(call(&mut stage, "get_scene", "id: s1")["phase"], "go");
    assert_eq!(call(&mut stage, "list_scenes", "{}")["scenes"].as_array().unwrap().len(), 1);
    (1..=21).for_each(|minute| _ = step(&mut stage, &format!("dt: 60, {}", moved("ada", (300 - minute).into()))));
    assert_eq!(call(&mut stage, "get_scene", "id: s1")["outcome"], "aborted");
}

#[test]
fn an_assignment_names_the_seats_that_are_held() {
    let mut stage = world(
        r#"
        actions: {rest: {duration: 1h}}
        types: {stool: {capacity: 1, offers: {sitting: {walk: false, run: {wait: 10}}}}}
        tasks: {sit: {run: {parallel: [{use: {offer: sitting, within: 9}}, {do: rest()}]}}}
        schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [sit]}]}}
        entities: [{id: ada, pos: [0, 0], embodied: true, schedules: [day]}, {id: stool, kind: object, type: stool, pos: [1, 0]}]
        "#,
    );
    let using = ["dt: 1", "dt: 20"].map(|body| each(&call(&mut stage, "step", body)["assignments"], "using"));
    assert_eq!(json!(using), json!([[["stool"]], [[]]]));
}

#[test]
fn a_poller_is_given_every_action_once_or_told_that_some_are_missing() {
    let mut stage = world(
        r#"
        settings: {event_retention: 50}
        actions: {say: {params: [line], duration: 0}}
        tasks: {talk: {run: [{do: say(time)}, {wait: 1}]}}
        schedules: {day: {entries: [{from: "00:00", to: "24:00", tasks: [talk]}]}}
        entities: [{id: ada, schedules: [day]}, {id: bo, schedules: [day]}]
        "#,
    );
    let (mut cursor, mut heard) = (call(&mut stage, "list_assignments", "{}")["cursor"].clone(), Vec::new());
    for poll in 0..12 {
        // Time goes on between the pages of one poll, too.
        stage.advance(Time::SECOND.times(if poll < 8 { 3 } else { 0 }), false);
        let page = stage.call("list_assignments", &node(json!({"since": cursor, "limit": 1}))).unwrap();
        assert_eq!(page["complete"], true);
        let ended = page["ended"].as_array().unwrap();
        heard.extend(ended.iter().map(|one| json!([one["npc"], one["action"]["args"]["line"], one["outcome"]])));
        cursor = page["cursor"].clone();
    }
    heard.sort_by_key(|one| one[0] == "bo");
    let said = ["ada", "bo"].into_iter().flat_map(|npc| (0..=24).map(move |second| json!([npc, second, "succeeded"])));
    assert_eq!(heard, Vec::from_iter(said));

    stage.advance(Time::MINUTE, false);
    let page = stage.call("list_assignments", &node(json!({"since": cursor}))).unwrap();
    assert_eq!(json!([page["complete"], page["ended"].as_array().unwrap().len()]), json!([false, 50]));
}
