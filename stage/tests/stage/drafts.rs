//! Editing every section of content as text, and putting the edits back into files.

use serde_json::json;
use stage::document::{Format, parse};
use stage::{Json, Stage};
use world_model::testing::yaml;

use crate::{call, each, refused, world};

const TOWN: &str = "\
attributes:
  coin: {type: number} # in pence
link_types:
  friend: {symmetric: true}
actions:
  # A small one.
  nod: {duration: 1s}

  bow: {}
entities:
  - {id: inn, kind: place} # rebuilt in act 2
situations:
  greet:
    roles: {a: {}}
    when: exists(entity('inn'))
    phases: [{play: {a: {do: nod()}}}]
";
const PEOPLE: &str = "id;x;y;Coin;# notes\nada;1;2;0,5;smith\nbo;3;4;;\ncy;5;6;;\n";
const FRIENDS: &str = "Source,Target,Type,Id,Weight\nada,bo,Undirected,0,0.5\nbo,cy,Undirected,1,1\n";

fn files() -> Vec<(String, String)> {
    let all = [("town.yaml", TOWN), ("people.csv", PEOPLE), ("friend.csv", FRIENDS)];
    all.map(|(name, text)| (name.into(), text.into())).into()
}

fn town() -> Stage {
    let read = |(name, text): &(String, String)| parse(text.as_bytes(), Format::of_file(name).unwrap(), Some(name));
    let mut stage = Stage::new("test", 1, 1);
    stage.content(&files().iter().map(|file| read(file).unwrap()).collect::<Vec<_>>(), false).unwrap();
    stage
}

fn item(stage: &mut Stage, section: &str, name: &str) -> Json {
    call(stage, "get_item", &json!({"section": section, "name": name}).to_string())
}

fn publish(stage: &mut Stage, section: &str, name: &str, text: &str) -> Json {
    call(stage, "publish_draft", &json!({"texts": [{"section": section, "name": name, "text": text}]}).to_string())
}

#[test]
fn every_item_keeps_its_comments_through_a_restart_and_an_export() {
    let mut stage = town();
    assert_eq!(item(&mut stage, "actions", "nod")["text"], "# A small one.\n{duration: 1s}\n");
    assert_eq!(item(&mut stage, "entities", "ada")["text"], "id: ada\npos: [1, 2]\nattrs: {coin: 0.5}\n");
    assert_eq!(
        item(&mut stage, "links", "friend")["text"],
        "- {from: ada, to: bo, weight: 0.5}\n- {from: bo, to: cy}\n"
    );
    let edits = [
        ("tasks", "rest", "# Why not.\nrun: {wait: 1h}\n"),
        ("settings", "recheck", "5s # brisk\n"),
        ("entities", "di", "# New in town.\npos: [9, 9]\nid: di\n"),
        ("links", "friend", "- {from: di, to: ada, weight: 2} # cousins\n"),
    ];
    edits.iter().for_each(|(section, name, text)| _ = publish(&mut stage, section, name, text));
    let mut stage = Stage::restore("test", &stage.snapshot()).unwrap();
    edits.iter().for_each(|(section, name, text)| assert_eq!(item(&mut stage, section, name)["text"], *text));
    assert_eq!(each(&call(&mut stage, "list_links", "{}")["links"], "weight"), json!([2.0]));
    let export = stage.export();
    assert!(["# in pence", "# Why not.", "# New in town."].iter().all(|comment| export.contains(comment)), "{export}");
    assert!(stage.differences(&world(&export)).is_empty(), "{export}");
}

#[test]
fn an_entity_is_made_without_its_id_and_exported_with_it() {
    let mut stage = town();
    publish(&mut stage, "entities", "di", "# New in town.\npos: [9, 9]\n");
    assert!(world(&stage.export()).world().find(&"di".into()).is_some());
    let other = json!({"texts": [{"section": "entities", "name": "di", "text": "id: ada"}]});
    assert_eq!(refused(&mut stage, "publish_draft", &other.to_string()).diagnostics[0].code, "contradiction");
}

#[test]
fn a_version_changes_with_edits_and_not_with_play() {
    let mut stage = town();
    for (section, name, text) in [("actions", "bow", "{} # low"), ("entities", "ada", "{}"), ("links", "friend", "[]")]
    {
        let version = item(&mut stage, section, name)["version"].clone();
        call(
            &mut stage,
            "edit",
            "effects: ['entity(\"ada\").coin += 1', 'link(entity(\"bo\"), \"friend\", entity(\"cy\"), 3)']",
        );
        let named = json!({"section": section, "name": name, "version": version});
        let draft = json!({"expect": [named], "texts": [{"section": section, "name": name, "text": text}]}).to_string();
        call(&mut stage, "publish_draft", &draft);
        assert!(refused(&mut stage, "publish_draft", &draft).detail.contains("has changed"), "{section}");
    }
    assert!(refused(&mut stage, "publish_draft", "expect: {section: actions, name: bow}").detail.contains("has made"));
}

#[test]
fn a_document_is_published_and_started_in_one_write_or_not_at_all() {
    let mut stage = town();
    let text = "actions: {hum: {}}\nsituations:\n  song:\n    roles:\n      a: {where: a.coin > 0}\n";
    let trial = call(&mut stage, "try_draft", &json!({"texts": [{"text": text}]}).to_string());
    assert_eq!(json!([trial["situation"], each(&trial["items"], "name")]), json!(["song", ["hum", "song"]]));
    assert_eq!(
        trial["trial"]["conditions"][0],
        json!({"path": "/roles/a/where/0", "line": 5, "column": 18, "length": 10})
    );
    let draft = |id| json!({"texts": [{"text": text}], "start": {"situation": "song", "pin": {"a": id}}}).to_string();
    assert_eq!(refused(&mut stage, "publish_draft", &draft("bo")).code, "not_cast");
    assert_eq!(call(&mut stage, "publish_draft", &draft("ada"))["scene"]["roles"], json!({"a": ["ada"]}));
}

#[test]
fn a_refused_deletion_says_who_uses_the_thing() {
    let mut stage = town();
    for (section, name) in [("actions", "nod"), ("entities", "inn")] {
        let problem = refused(&mut stage, "publish_draft", &format!("remove: {{section: {section}, name: {name}}}"));
        assert!(problem.detail.contains("it is used by `greet` in `situations`"), "{problem}");
    }
    call(&mut stage, "publish_draft", "remove: {section: entities, name: cy}");
    let dead_link = json!({"texts": [{"section": "links", "name": "friend", "text": "- {from: ada, to: cy}"}]});
    assert_eq!(refused(&mut stage, "publish_draft", &dead_link.to_string()).diagnostics[0].code, "unknown_entity");
}

#[test]
fn edits_go_back_into_the_lines_that_they_came_from() {
    let mut stage = town();
    call(&mut stage, "edit", "effects: entity('bo').coin = 99");
    assert_eq!(authoring::rewrite(&stage, &files(), "new.yaml"), Ok(Vec::new()));
    publish(&mut stage, "actions", "nod", "# A slow one.\nduration: 4s\n");
    publish(&mut stage, "tasks", "rest", "run:\n  wait: 1h # at least\n");
    publish(&mut stage, "entities", "inn", "kind: place\nradius: 8\n");
    publish(&mut stage, "entities", "ada", "pos: [1, 2.5]\nattrs: {coin: 7}\n");
    publish(&mut stage, "links", "friend", "- {from: bo, to: ada, weight: 0.75}\n- {from: ada, to: inn}\n");
    call(&mut stage, "publish_draft", "remove: [{section: actions, name: bow}, {section: entities, name: cy}]");
    let town = TOWN
        .replace("# A small one.\n  nod: {duration: 1s}", "# A slow one.\n  nod:\n    duration: 4s")
        .replace("  bow: {}\n", "")
        .replace(
            "- {id: inn, kind: place} # rebuilt in act 2",
            "# rebuilt in act 2\n  - {id: inn, kind: place, radius: 8}",
        );
    let expected = [
        ("town.yaml", town.as_str()),
        ("people.csv", "id;x;y;Coin;# notes\nada;1;2,5;7;smith\nbo;3;4;;\n"),
        ("friend.csv", "Source,Target,Type,Id,Weight\nada,bo,Undirected,0,0.75\n"),
        (
            "new.yaml",
            "links:\n  - {from: ada, type: friend, to: inn}\n\ntasks:\n  rest:\n    run:\n      wait: 1h # at least\n",
        ),
    ];
    let written = authoring::rewrite(&stage, &files(), "new.yaml").unwrap();
    assert_eq!(written, expected.map(|(name, text)| (name.to_owned(), text.to_owned())));
}

#[test]
fn what_cannot_be_put_into_a_file_as_it_is_written_is_refused() {
    let mut stage = town();
    publish(&mut stage, "entities", "bo", "pos: [3, 4]\ntags: [guard]\n");
    assert_eq!(
        authoring::rewrite(&stage, &files(), "new.yaml"),
        Err("people.csv has no column for `tags`; add one".into())
    );
    let text = "actions: {nod: {}, bow: {}}\n";
    let mut stage = world(text);
    stage.content(&[yaml("actions: {nod: {duration: 2s}}")], false).unwrap();
    let why = authoring::rewrite(&stage, &[("a.yaml".into(), text.into())], "a.yaml").unwrap_err();
    assert!(why.contains("a.yaml:1 is within brackets"), "{why}");
}

#[test]
fn the_timeline_reaches_past_the_list_of_scenes_and_says_where_it_ends() {
    let busy = "entities: [{id: ada}]\nsituations: {blink: {every: 1s, cooldown: 0, roles: {a: {}}}}";
    let mut stage = world(busy);
    call(&mut stage, "step", "dt: 1500");
    let first = call(&mut stage, "list_timeline_scenes", "{to: 2, text: ADA, limit: 2}");
    assert_eq!(json!([each(&first["scenes"], "id"), first["history_begins"]]), json!([["s3", "s2"], null]));
    let rest = call(&mut stage, "list_timeline_scenes", &format!("{{to: 2, after: {}}}", first["next"]));
    assert_eq!(json!([each(&rest["scenes"], "id"), rest["next"]]), json!([["s1"], null]));
    assert_eq!(call(&mut stage, "list_timeline_scenes", "text: bo")["scenes"], json!([]));
    let events = call(&mut stage, "list_timeline_events", "{from: 1, to: 1}");
    assert_eq!(each(&events["events"], "kind"), json!(["scene_ended", "scene_started"]));
    call(&mut stage, "post_content", "settings: {event_retention: 10}");
    call(&mut stage, "step", "dt: 1");
    assert_eq!(call(&mut stage, "list_timeline_events", "to: 2")["history_begins"], 1497.0);
}
