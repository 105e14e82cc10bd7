use std::path::Path;

use serde_json::json;

use super::{ROOT, Studio, examples, run};
use crate::support::{Server, eventually};

const HOSTILE: &str = "<img src=x onerror=alert(1)>";

#[test]
fn every_scenario_of_the_village_passes() {
    let verdicts = run(Path::new(ROOT), "test examples/village");
    verdicts.says(0, &["0 failed"]);
    assert!(verdicts.stdout.lines().filter(|line| line.starts_with("ok")).count() >= 12);
}

#[test]
fn the_starter_is_sound_and_is_never_written_over_a_project() {
    let studio = Studio::new();
    studio.run("check town --deny-warnings").says(0, &["5 files: 0 errors, 0 warnings"]);
    studio.run("test town").says(0, &["2 passed"]);
    studio.run("simulate town --seeds 3 --max-never-fired 0 --max-never-cast 0").says(0, &["chat", "loan"]);
    studio.write("town/town.yaml", "# mine");
    studio.run("new town").says(1, &["not empty"]);
    assert_eq!(studio.read("town/town.yaml"), "# mine");
}

#[test]
fn the_starter_begins_by_day_with_something_happening() {
    let studio = Studio::new();
    studio.run("cast loan town").says(0, &["day 0, 09:00:00"]);
    studio.run("simulate town --for 1m --seeds 5 --min-fired loan=1 --min-fired chat=1").says(0, &[]);
}

#[test]
fn the_examples_in_the_manual_work() {
    let studio = Studio::new();
    studio.write("town/scenarios/manual.yaml", &examples("scenarios.md", "yaml")[0].1);
    studio.run("test town --only manual").says(0, &["1 passed"]);
    studio.edit("town/situations.yaml", "borrower.coin <", "borrower.coim <");
    let shown = examples("authoring.md", "text").remove(0).1.replace("5 files", "6 files");
    assert_eq!(format!("$ callboard check town\n{}", studio.run("check town").stdout), shown);
    studio.write("cast.csv", &examples("authoring.md", "csv")[0].1);
    studio.run("check town/town.yaml cast.csv").says(0, &[]);
}

#[test]
fn check_gives_every_mistake_at_its_place_in_its_file() {
    let studio = Studio::new();
    studio.edit("town/people.csv", "baker", "baker\nŽofie,villager,1,2,townsfolk,lots,cook");
    studio.edit("town/friends.csv", "di,friend,eli", "di,friend,ely");
    studio.edit("town/scenarios/loan.yaml", "- advance: 1m", "- advence: 1m");
    let found = studio.run("check town --json").json(1);
    let places =
        found["diagnostics"].as_array().unwrap().iter().map(|d| json!([d["file"], d["line"], d["column"], d["code"]]));
    let expected = json!([
        ["town/friends.csv", 5, 11, "unknown_entity"],
        ["town/people.csv", 5, 30, "wrong_type"],
        ["town/scenarios/loan.yaml", 12, 9, "unknown_key"],
    ]);
    assert_eq!((&found["ok"], places.collect::<serde_json::Value>()), (&json!(false), expected));
    studio
        .run("check town")
        .says(1, &["5 | Žofie,villager,1,2,townsfolk,lots,cook\n  |                              ^^^^\n", "3 errors"]);
}

#[test]
fn a_column_that_means_nothing_is_one_mistake_with_a_way_out() {
    let studio = Studio::new();
    studio.write("town/more.csv", "id,Remarks\nfay,new\ngus,old\n");
    studio.write("town/ties.csv", "from,type,to,Remarks\nfay,friend,gus,new\nfay,friend,bo,old\n");
    let ran = studio.run("check town");
    ran.says(1, &["2 errors"]);
    assert_eq!(ran.said.matches("start its heading with #").count(), 2, "{}", ran.said);
}

#[test]
fn a_folder_gives_its_content_once_and_nothing_else() {
    let studio = Studio::new();
    ["town/.draft.yaml", "town/~$people.csv", "town/notes.txt"].iter().for_each(|name| studio.write(name, "{{{"));
    studio.write("town/MORE.CSV", "ID\nzed\n");
    studio.run("check town ./town/town.yaml").says(0, &["6 files"]);
    studio.run("check nowhere").says(1, &["cannot read nowhere"]);
    std::fs::create_dir(studio.path("empty")).unwrap();
    studio.run("check empty").says(1, &["holds no"]);
    studio.write("town/town.yaml", b"entities:\n  - id: Ren\xe9e\n");
    studio.run("simulate town").says(1, &["error[encoding]", "town/town.yaml:2:12"]);
}

#[test]
fn a_project_plays_the_same_however_its_files_were_saved() {
    let studio = Studio::new();
    studio.edit("town/people.csv", "cy,villager,-4,6,townsfolk,12", "cy,villager,-4.5,6,townsfolk,12.25");
    let hash = || studio.run("simulate town --for 9h --json").json(0)["runs"][0]["hash"].clone();
    let clean = hash();
    let people = studio
        .read("town/people.csv")
        .replace(',', ";")
        .replace('.', ",")
        .replace("coin", "Coin ")
        .replace("id;", "ID;");
    let people = format!("\u{feff}Our cast;;\n\n{people};;;;;;\n").replace('\n', "\r\n");
    studio.write("town/people.csv", people.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    studio.write("town/town.yaml", studio.read("town/town.yaml").replace("\"07:00\"", "07:00").replace('\n', "\r"));
    assert_eq!(hash(), clean);
}

#[test]
fn cast_shows_a_cast_or_why_not() {
    let studio = Studio::new();
    studio.edit("town/town.yaml", "09:00", "00:00");
    let best = studio.run("cast loan town --at 6:00 --pattern-only --mode best --json").json(0);
    assert_eq!(best["casts"][0]["roles"], json!({"borrower": ["bo"], "lender": ["ada"]}));
    studio.run("cast loan town --pattern-only --mode count").says(0, &["found 4 casts"]);
    studio.run("cast loan town").says(1, &["blocked", "schedule"]);
    studio.run("cast loan town --pin borrower=ada").says(1, &["impossible", "2  borrower.coin < 3", "nearest miss"]);
    studio.run("cast laon town").says(1, &["did you mean `loan`?"]);
    studio.run("cast loan town --pin borower=bo").says(1, &["--pin", "did you mean `borrower`?"]);
}

#[test]
fn simulate_is_repeatable_and_fails_on_a_threshold() {
    let studio = Studio::new();
    studio.edit("town/town.yaml", "09:00", "00:00");
    let runs = |flags: &str| studio.run(&format!("simulate town --for 12h --json {flags}")).json(0)["runs"].clone();
    let both = runs("--seed 4 --seeds 2");
    assert_eq!(runs("--seed 5")[0], both[1]);
    assert_ne!(both[0]["hash"], both[1]["hash"]);
    studio.run("simulate town --for 1h --min-fired loan=1").says(1, &["Thresholds not met", "Never fired"]);
    studio.run("simulate town --for soon").says(1, &["--for", "expected a duration"]);
    assert_eq!(studio.run("simulate town --max-fired lone=1 --json").json(1)["diagnostics"][0]["path"], "--max-fired");
}

#[test]
fn names_stay_text_in_the_page_and_on_the_terminal() {
    let studio = Studio::new();
    let content = json!({
        "entities": [{"id": HOSTILE, "tags": ["star"]}, {"id": format!("`{HOSTILE}\u{1b}[2J")}],
        "situations": {
            format!("\"{HOSTILE}"): {"roles": {"a": {"tags": ["star"]}}},
            format!("no {HOSTILE}"): {"roles": {"a": {"where": format!("a.id == '{HOSTILE}!'")}}},
        },
    });
    studio.write("hostile.json", content.to_string());
    let ran = studio.run("simulate hostile.json --for 4h --html report.html --max-never-cast 0");
    ran.says(1, &[HOSTILE, "\\u{1b}[2J"]);
    let page = studio.read("report.html");
    assert!(page.matches("&lt;img src=x onerror=alert(1)&gt;").count() >= 7, "{page}");
    assert!(
        !["<img", "<script", "http:", "https:"].iter().any(|markup| page.contains(markup))
            && !ran.said.contains('\u{1b}')
    );
}

#[test]
fn test_shows_a_failure_at_its_line_and_finds_named_content() {
    let studio = Studio::new();
    studio.edit("town/scenarios/loan.yaml", "bo.coin == 6", "bo.coin == 7");
    studio.run("test town").says(1, &["FAIL", "loan.yaml:14:13", "but bo.coin is 6", "1 passed, 1 failed"]);
    studio.run("test town --only nothing-like-it").says(1, &["no scenario"]);
    studio.edit("town/scenarios/loan.yaml", "only: [loan]", "only: [loan]\ncontent: ..");
    let verdicts = studio.run("test town/scenarios/loan.yaml --json").json(1);
    assert_eq!(
        (&verdicts["scenarios"][0]["passed"], &verdicts["scenarios"][1]["passed"]),
        (&json!(false), &json!(true))
    );
    run(&studio.path("town/scenarios"), "test loan.yaml --only lent").says(0, &["1 passed"]);
}

#[test]
fn a_live_world_is_rehearsed_on_a_fork_and_watched_files_keep_their_last_good_version() {
    let studio = Studio::new();
    let server = Server::start(&["--load", studio.path("town").to_str().unwrap(), "--watch"]);
    let world = server.world("town");
    world.post("/step", json!({"dt": 7 * 3600 + 5})).ok();
    let before = world.get("").ok();
    let report = world.post("/rehearsals", json!({"for": "4h", "seeds": 2})).ok();
    assert_eq!(studio.run(&format!("simulate --url {} --for 4h --seeds 2 --json", world.url)).json(0), report);
    studio.write("slot.save", world.get("/save").bytes);
    assert_eq!(studio.run("simulate --save slot.save --for 4h --seeds 2 --json").json(0), report);
    studio.write("new.yaml", "situations: {idea: {roles: {a: {where: a.coin > 999}}}}");
    studio.run(&format!("cast idea new.yaml --url {}", world.url)).says(1, &["a.coin > 999"]);
    studio.run(&format!("simulate --url {}x", world.url)).says(1, &["404"]);
    assert_eq!((&report["from"], world.get("").ok()), (&json!(57605.0), before));

    studio.edit("town/situations.yaml", "borrower.coin < 3", "borrower.coim < 3");
    eventually("the mistake is shown", || server.log().contains("did you mean `coin`?"));
    assert!(world.get("/situations/loan").text().contains("borrower.coin < 3"));
    studio.edit("town/situations.yaml", "borrower.coim < 3", "borrower.coin < 22");
    eventually("the change is loaded", || world.get("/situations/loan").text().contains("< 22"));
}
