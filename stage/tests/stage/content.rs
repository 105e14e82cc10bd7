use serde_json::json;
use stage::Stage;
use world_model::testing::yaml;

use crate::{call, each, refused, world};

const TOWN: &str = r#"
attributes: {coin: {type: number}, job: {type: text}, spare: {type: bool}}
link_types: {knows: {symmetric: true}, parent: {acyclic: true}, spouse: {symmetric: true, exclusive: true}}
actions: {nod: {params: [at], duration: 10s}}
tasks: {rest: {run: {wait: 1h}}}
schedules: {lazy: {entries: [{from: "00:00", to: "24:00", tasks: [rest]}]}}
entities:
  - {id: ada, tags: [old], pos: [1, 1], attrs: {coin: 2, job: smith}}
  - {id: bo, schedules: [lazy]}
  - {id: cy}
links:
  - {from: ada, type: knows, to: bo}
  - {from: cy, type: knows, to: ada}
situations:
  greet:
    start: manual
    roles: {a: {}, b: {}}
    phases: [{name: only, play: {a: {do: nod(b)}}}]
    effects: a.coin += 1
"#;

const PLAY: &str = "changes:
  - {kind: update, id: ada, attrs: {coin: 9}, pos: [5, 5], add_tags: [sore]}
  - {kind: unlink, from: bo, type: knows, to: ada}
  - {kind: remove, id: cy}";

#[test]
fn posting_again_applies_only_what_differs_even_after_a_load() {
    let mut stage = world(TOWN);
    call(&mut stage, "step", PLAY);
    let played = stage.hash();
    stage.load(&stage.save(), 2).unwrap();
    call(&mut stage, "post_content", TOWN);
    assert_eq!(stage.hash(), played);

    let edited = TOWN.replace("smith", "miller").replace("[old]", "[wise]").replace("{id: cy}", "{id: cy, tags: [x]}");
    let reply = call(
        &mut stage,
        "post_content",
        &edited.replace("from: ada, type: knows, to: bo", "from: bo, type: knows, to: ada, weight: 2"),
    );
    let ada = call(&mut stage, "get_entity", "id: ada");
    assert_eq!(
        json!([ada["attrs"]["coin"], ada["attrs"]["job"], ada["tags"], ada["pos"]]),
        json!([9, "miller", ["sore", "wise"], [5.0, 5.0]])
    );
    assert_eq!(json!([reply["entities"], reply["links"]]), json!([2, 0]));

    let reply = call(&mut stage, "post_content", &format!("{TOWN}reset: true"));
    assert_eq!(json!([reply["entities"], reply["links"]]), json!([3, 2]));
    assert_eq!(call(&mut stage, "get_entity", "id: ada"), call(&mut world(TOWN), "get_entity", "id: ada"));
}

#[test]
fn every_mistake_of_a_post_comes_at_once_and_nothing_applies() {
    let post = "format: 2
attribute: {}
entities: [{id: di, attrs: {coim: 1}, schedules: [lasy]}, {id: di}]
links:
  - {from: ada, type: knows, to: boo}
  - {from: ada, type: parent, to: bo}
  - {from: bo, type: parent, to: ada}
  - {from: ada, type: spouse, to: bo}
  - {from: cy, type: spouse, to: bo}
actions: {nod: {}}";
    let found = refused(&mut world(TOWN), "post_content", post).diagnostics;
    let codes: Vec<_> = found.iter().map(|diagnostic| (diagnostic.line, diagnostic.code.as_str())).collect();
    let expected = [
        (Some(1), "newer_format"),
        (Some(2), "unknown_key"),
        (Some(3), "unknown_attribute"),
        (Some(3), "unknown_schedule"),
        (Some(3), "duplicate"),
        (Some(5), "unknown_entity"),
        (Some(7), "cycle"),
        (Some(9), "exclusive"),
        (None, "wrong_arguments"),
    ];
    assert_eq!(codes, expected);
    assert!(found[8].path.starts_with("/situations/greet/"), "the stored situation that the new action breaks");
}

#[test]
fn what_would_strand_stored_data_is_refused_with_the_reason() {
    let mut stage = world(TOWN);
    let refusals = [
        ("post_content", "attributes: {job: {type: number}}", "`ada` has text stored"),
        ("delete_definition", "{section: schedules, name: lazy}", "`bo` follows it"),
        ("delete_definition", "{section: attributes, name: job}", "`ada` has a value"),
        ("delete_definition", "{section: link_types, name: knows}", "has such a link"),
        ("delete_definition", "{section: tasks, name: rest}", "no task called `rest`"),
        ("delete_situation", "name: gret", "did you mean `greet`"),
    ];
    for (name, request, reason) in refusals {
        let problem = refused(&mut stage, name, request);
        assert!(problem.detail.contains(reason), "{problem}");
    }
    call(&mut stage, "post_content", "attributes: {spare: {type: text}}");
    call(
        &mut stage,
        "put_situation",
        "{name: mark, start: manual, roles: {a: {}}, phases: [{name: p, play: {a: {wait: 5}}}], effects: a.spare = 'x'}",
    );
    call(&mut stage, "start_scene", "situation: mark");
    call(&mut stage, "delete_situation", "name: mark");
    assert!(
        refused(&mut stage, "delete_definition", "{section: attributes, name: spare}")
            .detail
            .contains("a running scene")
    );
}

#[test]
fn a_save_from_before_a_content_change_loads_and_takes_the_new_content() {
    let mut old = world(TOWN);
    call(&mut old, "start_scene", "{situation: greet, pin: {a: ada, b: bo}}");
    call(&mut old, "step", "dt: 4");
    let patches = [
        ("post_content", TOWN.replace("nod", "wave").replace("+= 1", "+= 100")),
        ("delete_situation", "name: greet".into()),
    ];
    for (name, patch) in patches {
        let mut stage = Stage::new("patched", 9, 9);
        stage.load(&old.save(), 3).unwrap();
        call(&mut stage, name, &patch);
        let mut stage = Stage::restore("patched", &stage.snapshot()).unwrap();
        let events = call(&mut stage, "step", "dt: 100")["events"].clone();
        assert_eq!(json!([each(&events, "outcome"), each(&events, "time")]), json!([["completed"], [10]]));
        assert_eq!(call(&mut stage, "get_entity", "id: ada")["attrs"]["coin"], 3);
    }
}

#[test]
fn a_situation_s_mistakes_have_paths_within_its_spec() {
    let problem = refused(&mut world(TOWN), "put_situation", "name: s\nroles: {a: {where: a.coim > 1}}");
    assert_eq!((problem.diagnostics[0].path.as_str(), problem.diagnostics[0].line), ("/roles/a/where", Some(2)));
}

#[test]
fn a_scene_survives_a_restart_however_its_situation_was_posted() {
    let spec = "{start: manual, roles: {a: {}, b: {}}, phases: [{name: p, play: {a: {do: nod(b)}}}], cleanup: {b: {wait: 1.50}}}";
    let (mut put, mut posted) = (world(TOWN), world(TOWN));
    put.put_situation("s", &yaml(spec)).unwrap();
    call(&mut posted, "post_content", &format!("situations: {{s: {spec}}}"));
    let hashes = [put, posted].map(|mut stage| {
        call(&mut stage, "start_scene", "situation: s");
        let mut restarted = Stage::restore("test", &stage.snapshot()).unwrap();
        let hash = restarted.hash();
        assert_eq!(each(&call(&mut restarted, "step", "dt: 20")["events"], "outcome"), json!([null, "completed"]));
        hash
    });
    assert_eq!(hashes[0], hashes[1]);
}
