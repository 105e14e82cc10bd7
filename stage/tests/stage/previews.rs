//! Previews and their explanations say what is so.

use serde_json::json;
use stage::{Json, Stage};
use world_model::Rng;

use crate::{call, each, node, world};

fn why_not(stage: &mut Stage, request: &str) -> Json {
    call(stage, "preview_cast", request)["why_not"].clone()
}

fn generated(rng: &mut Rng) -> Stage {
    let size = 4 + rng.below(30);
    let person = |n| format!("{{id: n{n}, pos: [{}, 0], attrs: {{coin: {}}}}}", rng.below(20), rng.below(6));
    let people: Vec<_> = (0..size).map(person).collect();
    let mut pick = |options: &[&'static str]| *rng.pick(options);
    world(&format!(
        "attributes: {{coin: {{type: number}}}}
entities: [{}, {{id: c0, kind: object, pos: [1, 0]}}, {{id: c1, kind: object, pos: [9, 0]}}, {{id: c2, kind: object, pos: [15, 0]}}]
situations:
  idle: {{priority: -1, max_running: 2, roles: {{x: {{}}}}, phases: [{{stay: true}}]}}
  s:
    start: manual
    roles:
      a: {{{}}}
      g: {{count: {}, where: '{}', {}}}
      {}
    phases: [{{play: {{a: {{wait: 15}}}}}}]",
        people.join(", "),
        pick(&["", "score: a.coin", "where: a.coin > 1", "reserve: true, score: -a.coin"]),
        pick(&["[0, 1]", "[1, 3]", "2", "[0, 6]"]),
        pick(&["dist(a, g) < 4", "g.coin > a.coin", "true"]),
        pick(&["", "score: g.coin - 2", "score: 1, order: -g.coin", "score: '-dist(a, g)'"]),
        pick(&["", "b: {count: [0, 1], where: b.coin == a.coin, score: 9}", "chair: {kind: object, one_per: g}"]),
    ))
}

#[test]
fn a_start_preview_is_the_cast_that_starts() {
    let (mut started, mut refused) = (0, 0);
    for seed in 0..60 {
        let rng = &mut Rng::new(seed);
        let mut stage = generated(rng);
        for _ in 0..6 {
            call(&mut stage, "step", &format!("{{dt: {}}}", rng.below(10)));
            let pin = if rng.chance(0.3) { format!("{{a: [n{}]}}", rng.below(4)) } else { "{}".into() };
            let preview = call(&mut stage, "preview_cast", &format!("{{situation: s, mode: start, pin: {pin}}}"));
            match stage.call("start_scene", &world_model::testing::yaml(&format!("{{situation: s, pin: {pin}}}"))) {
                Ok(scene) => {
                    assert_eq!(preview["casts"][0]["roles"], scene["roles"], "seed {seed}");
                    started += 1;
                }
                Err(problem) => {
                    assert_eq!(preview["status"], json!(problem)["why_not"]["status"], "seed {seed}");
                    refused += 1;
                }
            }
        }
    }
    assert!(started > 150 && refused > 20, "{started} {refused}");
}

#[test]
fn each_blocker_names_its_holder() {
    let mut stage = world(
        r#"
brains: {fright: {priority: 100, run: {wait: 1d}}}
types: {stool: {capacity: 1, offers: {seat: {run: {wait: 1d}}}}}
tasks: {sit: {run: {use: {offer: seat, at: 'entity("stool")'}}}}
schedules:
  lazy: {entries: [{from: "00:00", to: "24:00", tasks: [sit]}]}
  watch: {entries: [{from: "00:00", to: "06:00", interruptible: 5}]}
entities:
  - {id: gerd, brains: [fright], schedules: [watch]}
  - {id: hal, schedules: [watch]}
  - {id: ida, detail: low}
  - {id: jo, schedules: [lazy], pos: [0, 0]}
  - {id: stool, kind: object, type: stool, pos: [0, 0]}
situations: {chat: {start: manual, roles: {a: {kind: [npc, object]}}}}"#,
    );
    call(&mut stage, "step", "{dt: 60}");
    for (id, reason, holder, until) in [
        ("gerd", "brain", json!("fright"), Json::Null),
        ("hal", "schedule", json!("watch"), json!(21600.0)),
        ("ida", "dormant", Json::Null, Json::Null),
        ("stool", "reserved", json!("jo"), Json::Null),
    ] {
        let blocker = &why_not(&mut stage, &format!("{{situation: chat, pin: {{a: [{id}]}}}}"))["blockers"][0];
        assert_eq!([&blocker["reason"], &blocker["holder"], &blocker["until"]], [&json!(reason), &holder, &until]);
        assert!(blocker["message"].as_str().unwrap().contains(holder.as_str().unwrap_or("low detail")), "{blocker}");
    }
    let problem = crate::refused(&mut stage, "start_scene", "{situation: chat, pin: {a: [gerd]}}");
    assert_eq!(json!(problem)["why_not"]["blockers"][0]["holder"], "fright");
}

#[test]
fn a_list_of_blockers_that_was_cut_short_says_so() {
    for (size, complete) in [(20, true), (21, false)] {
        let people: Vec<_> = (0..size).map(|n| format!("{{id: n{n}, held: true}}")).collect();
        let why = why_not(&mut world(&format!("entities: [{}]", people.join(", "))), "{situation: {roles: {a: {}}}}");
        assert_eq!((why["blockers"].as_array().unwrap().len(), &why["blockers_complete"]), (20, &json!(complete)));
    }
}

#[test]
fn a_distance_in_a_repair_is_one_that_would_do() {
    for seed in 0..40 {
        let rng = &mut Rng::new(seed);
        let (x, y) = (60 + rng.below(900), 1 + rng.below(900));
        let mut stage = world(&format!(
            "entities: [{{id: ada, pos: [{x}, {y}]}}, {{id: bo, pos: [3, 7], radius: {}}}]",
            *rng.pick(&[0, 55])
        ));
        let (test, holds) = *rng.pick::<(&str, fn(f64) -> bool)>(&[("< 50", |d| d < 50.0), ("> 2000", |d| d > 2000.0)]);
        let why =
            why_not(&mut stage, &format!("{{situation: {{roles: {{a: {{}}, b: {{}}}}, where: 'dist(a, b) {test}'}}}}"));
        let [repair] = &why["repairs"].as_array().unwrap()[..] else { panic!("{}", why["repairs"]) };
        let words: Vec<_> = repair["message"].as_str().unwrap().split(' ').collect();
        assert!(words[4] == "away" && holds(words[3].parse().unwrap()), "{words:?}");
    }
}

#[test]
fn repairs_change_different_things() {
    let mut stage = world(
        "attributes: {coin: {type: number}, idol: {type: entity}}
link_types: {friend: {symmetric: true}}
entities: [{id: ada, attrs: {idol: bo}}, {id: bo, attrs: {idol: bo}}]",
    );
    let mut messages = |spec: &str| {
        each(&why_not(&mut stage, &format!("{{situation: {spec}, pin: {{a: [ada]}}}}"))["repairs"], "message")
    };
    assert_eq!(messages("{roles: {a: {}}, where: a.coin > 5}"), json!(["if ada's coin were 6"]));
    assert_eq!(messages("{roles: {a: {}}, where: a.idol == nobody}"), json!(["if ada's idol were nobody"]));
    let either = "{roles: {a: {}, b: {}}, where: \"linked(a, 'friend', b) or linked(b, 'friend', a)\"}";
    assert_eq!(messages(either), json!(["if ada were linked to bo by friend"]));
}

#[test]
fn a_repair_says_when_the_situation_would_still_be_blocked() {
    let content = r#"
attributes: {coin: {type: number}}
brains: {greed: {priority: 100, when: self.coin > 5, run: {wait: 1d}}}
schedules: {duty: {granted_by: [guard], entries: [{from: "00:00", to: "24:00", interruptible: false}]}}
entities: [{id: ada}, {id: bo, held: true}, {id: cy, brains: [greed]}]
situations:
  rich: {start: manual, roles: {a: {where: a.coin > 5}}}
  late: {start: manual, when: hour > 20, roles: {a: {where: a.coin > 5}}}
  proud: {start: manual, when: "entity('ada').coin > 5", roles: {a: {where: a.coin > 5}}}
  patrol: {start: manual, roles: {a: {tags: [guard]}}}"#;
    for (situation, id, reason) in [
        ("rich", "ada", None),
        ("proud", "ada", None),
        ("rich", "bo", Some("held")),
        ("rich", "cy", Some("brain")),
        ("late", "ada", Some("when")),
        ("patrol", "ada", Some("schedule")),
    ] {
        let (mut stage, request) = (world(content), format!("{{situation: {situation}, pin: {{a: [{id}]}}}}"));
        let why = why_not(&mut stage, &request);
        let repair = &why["repairs"][0];
        assert_eq!(repair["blockers"][0]["reason"], json!(reason), "{why}");
        assert_eq!(why["summary"].as_str().unwrap().contains("still be blocked"), reason.is_some(), "{why}");
        stage.call("step", &node(json!({"changes": repair["changes"]}))).unwrap();
        assert_eq!(call(&mut stage, "preview_cast", &request)["status"], repair["status"], "{why}");
    }
}

#[test]
fn lists_of_what_has_ended_say_when_they_lack_some() {
    let mut stage = world(
        "situations: {s: {every: 1, roles: {}, then: {situation: t}}, t: {start: manual, quiet: true, roles: {}}}",
    );
    let complete = |stage: &mut Stage, after: u64| {
        let scenes = call(stage, "list_scenes", &format!("{{past: true, after: s{after}}}"));
        [scenes["complete"] == true, call(stage, "list_tickets", &format!("{{after: t{after}}}"))["complete"] == true]
    };
    call(&mut stage, "step", "{dt: 999}");
    assert_eq!(complete(&mut stage, 0), [true; 2]);
    let mut loaded = world("{}");
    loaded.load(&stage.save(), 2).unwrap();
    call(&mut loaded, "step", "{dt: 1}");
    assert_eq!((complete(&mut loaded, 0), complete(&mut loaded, 2001)), ([false; 2], [true; 2]));
    call(&mut stage, "step", "{dt: 1}");
    assert_eq!((complete(&mut stage, 0), complete(&mut stage, 1)), ([false; 2], [true; 2]));
}

#[test]
fn a_rehearsal_says_how_many_events_it_missed() {
    let mut stage = world(
        "{settings: {event_retention: 4}, entities: [{id: a}, {id: b}, {id: c}], situations: {s: {roles: {x: {}}}}}",
    );
    assert_eq!(call(&mut stage, "rehearse", "{for: 1m}")["runs"][0]["events_missed"], 2);
}
