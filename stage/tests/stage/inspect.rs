use serde_json::json;

use crate::{call, each, refused, world};

const TOWN: &str = r#"
attributes: {coin: {type: number}}
entities:
  - {id: ada, tags: [walker], pos: [0, 0], speed: 1}
  - {id: bo, pos: [1, 2, 3], held: true}
  - {id: inn, kind: place, pos: [100, 0], radius: 5}
  - {id: secret, kind: fact}
situations:
  stroll:
    start: manual
    cooldown: 1h
    roles: {a: {tags: [walker]}, to: {kind: place}}
    phases: [{name: walk, play: {a: {do: go_to(to)}}}]
"#;

#[test]
fn the_map_has_a_walker_on_its_way_and_in_its_scene() {
    let mut stage = world(TOWN);
    call(&mut stage, "start_scene", "situation: stroll");
    call(&mut stage, "step", "dt: 12.5");
    let map = call(&mut stage, "get_map", "{}");
    let entities = json!([
        {"id": "ada", "kind": "npc", "pos": [12.5, 0.0], "source": "scene", "scene": "s1", "heading": 0.0},
        {"id": "bo", "kind": "npc", "pos": [1.0, 2.0, 3.0], "source": "held"},
        {"id": "inn", "kind": "place", "pos": [100.0, 0.0], "radius": 5.0},
        {"id": "secret", "kind": "fact"},
    ]);
    assert_eq!((&map["time"], &map["entities"]), (&json!(12.5), &entities));
    assert_eq!(each(&map["scenes"], "id"), json!(["s1"]));
}

#[test]
fn a_trial_places_the_conditions_that_why_not_names_and_changes_nothing() {
    let mut stage = world(TOWN);
    let before = stage.snapshot();
    let spec = "name: new\nroles:\n  a:\n    where: a.coin > 5\nwhere:\n  - a.coin < 9\n  - len([a]) == 1\n";
    let trial = call(&mut stage, "try_situation", spec);
    assert_eq!(each(&trial["preview"]["why_not"]["conflict"], "path"), json!(["/roles/a/where/0"]));
    let places = json!([
        {"path": "/roles/a/where/0", "line": 4, "column": 12, "length": 10},
        {"path": "/where/0", "line": 6, "column": 5, "length": 10},
        {"path": "/where/1", "line": 7, "column": 5, "length": 13},
    ]);
    assert_eq!(trial["conditions"], places);
    assert_eq!(trial["auto"], true);
    assert_eq!(call(&mut stage, "try_situation", &format!("{spec}start: manual"))["auto"], false);
    assert!(stage.snapshot() == before);

    let mistake = refused(&mut stage, "try_situation", &spec.replace("coin >", "con >")).diagnostics.remove(0);
    assert_eq!((mistake.path.as_str(), mistake.line), ("/roles/a/where", Some(4)));
}

#[test]
fn a_trial_is_bound_by_its_namesakes_cooldown() {
    let mut stage = world(TOWN);
    call(&mut stage, "start_scene", "situation: stroll");
    call(&mut stage, "step", "dt: 600");
    let mut status = |options: &str| {
        let request = format!("{{{options}, cooldown: 1h, roles: {{a: {{tags: [walker]}}}}}}");
        call(&mut stage, "try_situation", &request)["preview"]["status"].clone()
    };
    assert_eq!(status("name: stroll"), "blocked");
    assert_eq!(status("name: stroll, live: false"), "cast");
    assert_eq!(status("name: other"), "cast");
}
