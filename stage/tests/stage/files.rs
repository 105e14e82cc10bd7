//! Merging files into a world that requests and play have changed too.

use serde_json::json;
use stage::{Files, Json, Merge, Result, Stage};
use world_model::Name;
use world_model::testing::yaml;

use crate::{call, each, refused};

const TOWN: &str = "
settings: {recheck: 20s}
attributes: {coin: {type: number}, job: {type: text}, friend: {type: entity}}
link_types: {knows: {symmetric: true}, spouse: {symmetric: true, exclusive: true}, parent: {acyclic: true}}
actions: {nod: {}, wave: {}}
entities:
  - {id: ada, tags: [old], pos: [1, 1], attrs: {coin: 1, job: smith}}
  - {id: bo}
  - {id: cy, pos: [7, 7]}
links:
  - {from: ada, type: knows, to: bo, weight: 0.5}
  - {from: cy, type: parent, to: bo}
situations:
  # Good manners.
  greet: {priority: 1, start: manual, roles: {a: {}}}
  brawl: {priority: 2, start: manual, roles: {a: {}}}
";
const BRAWL: &str = "  brawl: {priority: 2, start: manual, roles: {a: {}}}\n";

fn try_merge(stage: &mut Stage, root: &str, text: &str, read_at: u64, written_at: Option<u64>) -> Result<Merge> {
    let (documents, roots) = (&[yaml(text)], &[root.into()]);
    stage.merge_files(&Files { documents, roots, version: Name::digest_of(text), read_at, written_at })
}

/// Merges after a restart, checks that the batch has all that changed, and gives the conflicts' names.
#[track_caller]
fn merge(stage: &mut Stage, text: &str) -> Vec<String> {
    let mut disk = stage.snapshot();
    *stage = Stage::restore("town", &disk).unwrap();
    let merged = try_merge(stage, "town", text, 0, None).unwrap_or_else(|problem| panic!("{problem}"));
    disk.apply(stage.take_batch());
    assert!(disk == stage.snapshot());
    let Merge::Applied { conflicts, .. } = merged else { return Vec::new() };
    conflicts.iter().map(|conflict| format!("{}/{}", conflict.section, conflict.name)).collect()
}

fn town() -> Stage {
    let mut stage = Stage::new("town", 1, 1);
    assert!(merge(&mut stage, TOWN).is_empty());
    stage
}

fn edited() -> Stage {
    let mut stage = town();
    call(&mut stage, "put_situation", "{name: greet, priority: 99, start: manual, roles: {a: {}}}");
    call(&mut stage, "delete_situation", "name: brawl");
    call(&mut stage, "delete_definition", "{section: actions, name: wave}");
    call(
        &mut stage,
        "post_content",
        "{settings: {recheck: 5s}, links: [{from: bo, type: knows, to: ada, weight: 0.9}]}",
    );
    call(&mut stage, "post_content", "entities: [{id: ada, tags: [mayor], pos: [1, 1], attrs: {coin: 2, job: smith}}]");
    call(&mut stage, "step", "{dt: 5, skip: true, changes: [{kind: update, id: ada, attrs: {coin: 500}}]}");
    stage
}

fn priority(stage: &mut Stage, name: &str) -> Json {
    call(stage, "get_content", "{}")["situations"][name]["priority"].clone()
}

fn links(stage: &mut Stage) -> Json {
    let links = call(stage, "list_links", "{}")["links"].clone();
    links.as_array().unwrap().iter().map(|link| json!([link["from"], link["to"], link["weight"]])).collect()
}

fn restore_all(stage: &mut Stage) {
    for id in each(&call(stage, "list_conflicts", "{}")["conflicts"], "id").as_array().unwrap() {
        assert_eq!(call(stage, "restore_conflict", &format!("id: {id}"))["notices"], json!([]));
    }
    assert_eq!(call(stage, "list_conflicts", "{}")["conflicts"], json!([]));
}

#[test]
fn files_that_mean_the_same_undo_nothing() {
    let mut stage = edited();
    let before = stage.hash();
    let reordered = TOWN.replace("priority: 1, start: manual", "start: manual, priority: 1.0");
    for text in
        [TOWN, &TOWN.replace("Good manners", "Courtesy"), &reordered, &TOWN.replace("{id: bo}", "{id: bo, tags: []}")]
    {
        assert!(merge(&mut stage, text).is_empty());
        assert_eq!(stage.hash(), before);
    }
}

#[test]
fn a_change_applies_and_leaves_the_edits_beside_it() {
    let mut stage = edited();
    let text = TOWN.replace("job: smith", "job: baker").replace("[old]", "[old, wise]") + "  nap: {roles: {a: {}}}\n";
    assert!(merge(&mut stage, &text).is_empty());
    let (ada, content) = (call(&mut stage, "get_entity", "id: ada"), call(&mut stage, "get_content", "{}"));
    assert_eq!(
        json!([ada["attrs"]["coin"], ada["attrs"]["job"], ada["tags"]]),
        json!([500, "baker", ["mayor", "wise"]])
    );
    assert_eq!(Vec::from_iter(content["situations"].as_object().unwrap().keys()), ["greet", "nap"]);
    assert_eq!(json!([content["settings"], content["actions"]]), json!([{"recheck": "5s"}, {"nod": {}}]));
    assert_eq!(links(&mut stage)[0], json!(["ada", "bo", 0.9]));
}

#[test]
fn where_both_changed_the_files_win_and_the_rest_can_be_had_back() {
    let mut stage = edited();
    let changes = [("priority: ", "priority: 1"), ("20s", "30s"), ("coin: 1", "coin: 7"), ("0.5", "0.1")];
    let text = changes.iter().fold(TOWN.to_owned(), |text, (old, new)| text.replace(old, new));
    let names = ["settings/recheck", "situations/brawl", "situations/greet", "entities/ada", "links/ada knows bo"];
    assert_eq!(merge(&mut stage, &text), names);
    let state = |stage: &mut Stage| {
        let coin = call(stage, "get_entity", "id: ada")["attrs"]["coin"].clone();
        json!([priority(stage, "greet"), priority(stage, "brawl"), coin, links(stage)[0][2]])
    };
    assert_eq!(state(&mut stage), json!([11, 12, 7, 0.1]));
    let events = call(&mut stage, "list_events", "kind: content_conflict")["events"].clone();
    assert_eq!(each(&events[0]["conflicts"], "id"), json!([1, 2, 3, 4, 5]));
    assert_eq!(
        call(&mut stage, "list_conflicts", "{after: 3, limit: 1}")["conflicts"][0]["lost"],
        json!({"attrs": {"coin": 500}})
    );

    stage.load(&stage.save(), 2).unwrap();
    restore_all(&mut stage);
    assert!(merge(&mut stage, &(text + "# later\n")).is_empty());
    assert_eq!(state(&mut stage), json!([99, null, 500, 0.9]));
    assert_eq!(refused(&mut stage, "dismiss_conflict", "id: 1").code, "unknown_conflict");
}

#[test]
fn the_same_change_on_both_sides_is_no_conflict() {
    let mut stage = edited();
    let text = TOWN.replace("priority: 1", "priority: 99").replace(BRAWL, "").replace("coin: 1", "coin: 500");
    assert!(merge(&mut stage, &text.replace("0.5", "0.9")).is_empty());
}

#[test]
fn what_leaves_the_files_leaves_the_world_and_can_return() {
    let mut stage = town();
    let first = links(&mut stage);
    call(&mut stage, "put_situation", "{name: by_hand, priority: 3, roles: {a: {}}}");
    let without = |text: &str, gone: &[&str]| gone.iter().fold(text.to_owned(), |text, gone| text.replace(gone, ""));
    let text = without(TOWN, &[", job: smith", " job: {type: text},"]);
    assert!(merge(&mut stage, &text).is_empty());
    let text =
        without(&text, &[BRAWL, "  - {id: cy, pos: [7, 7]}\n", "  - {from: ada, type: knows, to: bo, weight: 0.5}\n"]);
    assert!(merge(&mut stage, &text).is_empty());
    assert_eq!(
        json!([priority(&mut stage, "brawl"), priority(&mut stage, "by_hand"), links(&mut stage)]),
        json!([null, 3, []])
    );
    assert_eq!(call(&mut stage, "get_entity", "id: ada")["attrs"], json!({"coin": 1, "friend": null}));
    refused(&mut stage, "get_entity", "id: cy");
    assert!(merge(&mut stage, TOWN).is_empty());
    assert_eq!(links(&mut stage), first);
}

#[test]
fn an_entity_that_play_had_changed_is_kept_with_its_links() {
    let mut stage = town();
    let play = "[{kind: update, id: cy, attrs: {coin: 8, friend: ada}}, {kind: link, from: ada, type: spouse, to: cy}]";
    call(&mut stage, "post_changes", &format!("changes: {play}"));
    let before = (call(&mut stage, "get_entity", "id: cy"), links(&mut stage));
    assert_eq!(merge(&mut stage, &TOWN.replace("  - {id: cy, pos: [7, 7]}\n", "")), ["entities/cy"]);
    refused(&mut stage, "get_entity", "id: cy");
    restore_all(&mut stage);
    assert_eq!((call(&mut stage, "get_entity", "id: cy"), links(&mut stage)), before);
}

#[test]
fn what_play_removed_stays_removed_and_the_files_version_is_kept() {
    let mut stage = town();
    call(
        &mut stage,
        "post_changes",
        "changes: [{kind: remove, id: cy}, {kind: unlink, from: ada, type: knows, to: bo}]",
    );
    let text = TOWN.replace("[7, 7]", "[8, 8]").replace("0.5", "0.1");
    assert_eq!(merge(&mut stage, &text), ["entities/cy", "links/ada knows bo"]);
    assert_eq!(json!([stage.summary().entities, links(&mut stage)]), json!([2, []]));
    restore_all(&mut stage);
    assert_eq!(call(&mut stage, "get_entity", "id: cy")["pos"], json!([8.0, 8.0]));
    assert_eq!(links(&mut stage), json!([["ada", "bo", 0.1]]));
}

#[test]
fn links_may_be_turned_round_and_one_that_is_displaced_is_kept() {
    let mut stage = town();
    call(&mut stage, "post_changes", "changes: [{kind: link, from: ada, type: spouse, to: cy}]");
    let text = TOWN.replace(
        "from: cy, type: parent, to: bo}",
        "from: bo, type: parent, to: cy}\n  - {from: bo, type: spouse, to: ada}",
    );
    let text = text.replace("from: ada, type: knows, to: bo", "from: bo, type: knows, to: ada");
    assert_eq!(merge(&mut stage, &text), ["links/ada spouse cy"]);
    assert_eq!(links(&mut stage), json!([["ada", "bo", 0.5], ["ada", "bo", 1.0], ["bo", "cy", 1.0]]));
}

#[test]
fn a_deletion_gives_way_to_whatever_needs_the_definition() {
    let using = |action: &str| format!("roles: {{a: {{}}}}, phases: [{{name: p, play: {{a: {{do: {action}()}}}}}}]");
    let mut stage = edited();
    call(&mut stage, "put_situation", &format!("{{name: agree, {}}}", using("nod")));
    let text = TOWN.replace("nod: {}, ", "").replace("settings: {recheck: 20s}", "")
        + &format!("  hail: {{{}}}\n", using("wave"));
    let mut conflicts = merge(&mut stage, &text);
    conflicts.sort();
    assert_eq!(conflicts, ["actions/nod", "actions/wave", "settings/recheck"]);
    let content = call(&mut stage, "get_content", "{}");
    assert_eq!(json!([content["actions"], content["settings"]]), json!([{"nod": {}, "wave": {}}, null]));
    assert_eq!(Vec::from_iter(content["situations"].as_object().unwrap().keys()), ["agree", "greet", "hail"]);
}

#[test]
fn a_merge_that_does_not_compile_applies_nothing() {
    let mut stage = edited();
    call(&mut stage, "put_situation", "{name: agree, roles: {a: {}}, phases: [{name: p, play: {a: {do: nod()}}}]}");
    let (before, text) = (stage.snapshot(), TOWN.replace("coin: 1", "coin: 3"));
    for (text, code, says) in [
        (text.replace("nod: {}", "nod: {params: [at]}"), "files_clash", "/situations/agree"),
        (text.replace("coin: {type: number}, ", ""), "invalid", "coin"),
        (text.replace("{id: bo}", "{id: cy, pos: [7, 7]}"), "invalid", "two entities"),
        (text + "situatons: {}", "invalid", "situatons"),
    ] {
        let problem = try_merge(&mut stage, "town", &text, 0, None).unwrap_err();
        assert!(problem.code == code && problem.detail.contains(says), "{}: {problem}", problem.code);
        assert!(stage.snapshot() == before);
    }
}

#[test]
fn a_load_and_a_fork_are_edits_like_any_other() {
    let mut stage = town();
    let (save, second) = (stage.save(), TOWN.replace("priority: 1", "priority: 5"));
    merge(&mut stage, &second);
    stage.load(&save, 2).unwrap();
    let before = stage.hash();
    merge(&mut stage, &second);
    assert_eq!(stage.hash(), before);

    let mut elsewhere = Stage::new("other", 1, 1);
    elsewhere.load(&edited().save(), 2).unwrap();
    for mut copy in [elsewhere, edited().fork("copy", 2)] {
        assert!(merge(&mut copy, &TOWN.replace("smith", "baker")).is_empty());
        assert_eq!(json!([priority(&mut copy, "greet"), priority(&mut copy, "brawl")]), json!([99, null]));
    }
}

#[test]
fn a_world_with_no_record_of_its_files_loses_no_edit() {
    let mut records = edited().snapshot();
    records.retain_kinds(|kind| kind != "files" && kind != "source");
    let mut stage = Stage::restore("town", &records).unwrap();
    let before = stage.hash();
    assert_eq!(merge(&mut stage, TOWN).len(), 6);
    assert_eq!(stage.hash(), before);
    assert!(merge(&mut stage, &TOWN.replace("smith", "baker")).is_empty());
    restore_all(&mut stage);
    let ada = call(&mut stage, "get_entity", "id: ada");
    assert_eq!(json!([ada["attrs"]["coin"], ada["attrs"]["job"], ada["tags"]]), json!([1, "baker", ["old"]]));
    assert_eq!(call(&mut stage, "get_content", "{}"), call(&mut town(), "get_content", "{}"));
}

#[test]
fn other_paths_delete_only_if_they_are_the_same_project() {
    let mut stage = town();
    try_merge(&mut stage, "town-2", &TOWN.replace(BRAWL, ""), 0, None).unwrap();
    try_merge(&mut stage, "patch", "situations: {greet: {priority: 4, roles: {a: {}}}}", 0, None).unwrap();
    assert_eq!(json!([priority(&mut stage, "greet"), priority(&mut stage, "brawl")]), json!([4, null]));
    assert_eq!(json!([stage.summary().entities, stage.summary().links]), json!([3, 2]));
}

#[test]
fn earlier_files_apply_again_only_if_they_were_written_since() {
    let mut stage = town();
    try_merge(&mut stage, "town", &TOWN.replace("priority: 1", "priority: 5"), 100, Some(50)).unwrap();
    assert!(matches!(try_merge(&mut stage, "town", TOWN, 200, Some(60)), Ok(Merge::Outdated)));
    assert_eq!(priority(&mut stage, "greet"), 5);
    try_merge(&mut stage, "town", TOWN, 200, Some(150)).unwrap();
    assert_eq!(priority(&mut stage, "greet"), 1);
}

#[test]
fn a_situation_keeps_its_own_text_however_it_is_laid_out() {
    let block = "# About it.\n# beside\nroles:\n  a: {}  # anyone\n\n# Rare.\nchance: 0.5\n";
    let cases = [
        (
            "situations:\n  r: {roles: {a: {}}}\n\n  # About it.\n  s:  # beside\n    roles:\n      a: {}  # anyone\n\n    # Rare.\n    chance: 0.5\n\n  # The next.\n  t: {roles: {a: {}}}\n",
            block,
        ),
        ("situations:\r\n\t\"s\":\r\n\t\troles: {a: {}} # é\r\nactions: {}", "roles: {a: {}} # é\n"),
        ("situations:\n  s: {\n    roles: {a: {}}  # anyone\n  }\n", "{\n  roles: {a: {}}  # anyone\n}\n"),
        ("situations: {é: {roles: {b: {}}}, s: {roles: {a: {}}}} # both", "{roles: {a: {}}} # both\n"),
        (
            "situations:\n  r: {roles: &all {a: {}}}\n  s:\n    roles: *all  # as r\n",
            "# roles: *all  # as r\n{\n  \"roles\": {\n    \"a\": {}\n  }\n}\n",
        ),
    ];
    for (text, source) in cases {
        let mut stage = crate::world(text);
        stage.load(&stage.save(), 2).unwrap();
        assert_eq!(stage.fork("copy", 3).situation_source("s").unwrap(), source);
    }
}

#[test]
fn a_comment_changes_the_text_and_the_tag_and_nothing_else() {
    let mut stage = town();
    let (hash, tag) = (stage.hash(), stage.situation_etag("greet"));
    merge(&mut stage, &TOWN.replace("Good manners", "Courtesy"));
    call(&mut stage, "put_situation", "{name: greet, priority: 1, start: manual, roles: {a: {}}}");
    assert!(stage.situation_source("greet").unwrap().starts_with("# Courtesy."));
    assert!(stage.hash() == hash && stage.situation_etag("greet") != tag);

    let mine = "# Mine.\n{priority: 1, start: manual, roles: {a: {}}}";
    stage.put_situation("greet", &yaml(mine)).unwrap();
    assert_eq!(merge(&mut stage, TOWN), ["situations/greet"]);
    restore_all(&mut stage);
    assert_eq!(stage.situation_source("greet").unwrap(), mine);
}
