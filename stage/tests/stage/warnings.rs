//! Content that cannot work is named, and sound content is left in peace.

use serde_json::json;
use world_model::testing::yaml;

use crate::{call, world};

const TOWN: &str = r#"
actions: {say: {params: [line]}}
attributes: {job: {type: text}, hunger: {type: number, min: 0, max: 1}}
variables: {weather: {type: text, default: clear}}
entities:
  - {id: ann, tags: [guard, male, team_a], pos: [0, 0], attrs: {job: smith}}
  - {id: square, kind: place, pos: [0, 0]}
situations:
  theft:
    tags: [lethal]
    roles: {thief: {}}
    effects:
      - emit("theft_seen", culprit=thief)
      - tag(thief, "wanted")
      - thief.job = "convict"
"#;

/// Each warning about a document, as its code and its hint.
fn warnings(document: &str) -> Vec<String> {
    let reply = world(TOWN).content(&[yaml(document)], false).unwrap_or_else(|problem| panic!("{document}: {problem}"));
    reply.diagnostics.into_iter().map(|found| format!("{} {}", found.code, found.hint.unwrap())).collect()
}

fn situation(keys: &str) -> String {
    format!("situations: {{s: {{{}{keys}}}}}", if keys.contains("roles:") { "" } else { "roles: {a: {}}, " })
}

#[track_caller]
fn assert_named(document: &str, code: &str, word: &str) {
    let said = warnings(document);
    assert!(matches!(&said[..], [only] if only.starts_with(code) && only.contains(word)), "{document}: {said:?}");
}

#[test]
fn each_slip_in_a_situation_gets_one_warning() {
    let slips = [
        ("when: 22 <= hour < 6", "never_true", "or hour < 6"),
        ("when: [hour > 20, hour < 8]", "never_true", "midnight"),
        ("when: weekday in [7, 8]", "never_true", "Sunday"),
        ("when: weekday > 5 and weekday < 6", "never_true", "whole"),
        ("when: hour >= 20h", "hour_as_duration", "`20`"),
        ("roles: {a: {where: hour < 6h}}", "hour_as_duration", "`6`"),
        ("when: weather == 'claer'", "near_miss", "`clear`"),
        ("trigger: {event: theft_sen}", "near_miss", "`theft_seen`"),
        ("trigger: {event: [omen, scene_endd]}", "near_miss", "`scene_ended`"),
        ("trigger: {event: theft_seen, bind: {a: culpirt}}", "near_miss", "`culprit`"),
        ("trigger: {event: scene_ended, bind: {a: theif}}", "near_miss", "`thief`"),
        ("trigger: {event: scene_ended, with: {situation: thef}}", "near_miss", "`theft`"),
        ("trigger: {event: scene_ended, with: {outcome: complete}}", "near_miss", "`completed`"),
        ("when: times('emitted:theft_sen') > 0", "near_miss", "`theft_seen`"),
        ("roles: {a: {tags: [Guard]}}", "near_miss", "`guard`"),
        ("roles: {a: {where: not has_tag(a, 'wantd')}}", "near_miss", "`wanted`"),
        ("roles: {a: {where: a.job not in ['cook', 'convcit']}}", "near_miss", "`convict`"),
        ("roles: {a: {where: \"'smiht' == a.job\"}}", "near_miss", "`smith`"),
        ("roles: {a: {where: a.kind == 'palce'}}", "near_miss", "`place`"),
        ("roles: {a: {where: \"dist(a, entity('sqaure')) < 5\"}}", "near_miss", "`square`"),
        ("phases: [{play: {a: {do: 'say(\"Hello, {a.id}\")'}}}]", "unfilled_text", "`f`"),
        ("phases: [{name: p, next: completed}, {name: q}]", "unreachable", "next: q"),
        ("phases: [{name: p, stay: true}, {name: q}]", "unreachable", "next: q"),
        ("outcomes: {won: {}, aborted: {}}", "unreachable", "to: won"),
        ("timeout: 1h, exits: [{after: 3d, to: completed}]", "unreachable", "timeout"),
        ("every: 1ms", "too_often", "1m"),
    ];
    slips.iter().for_each(|(keys, code, word)| assert_named(&situation(keys), code, word));
}

#[test]
fn the_other_sections_are_checked_alike() {
    let slips = [
        ("tasks: {t: {when: self.hunger > 2, run: {wait: 1}}}", "never_true", "above 1"),
        ("stories: {s: {steps: [{event: theft_sen}]}}", "near_miss", "`theft_seen`"),
        ("stories: {s: {steps: [{event: omen}, {event: omen, unless: theft_sen}]}}", "near_miss", "`theft_seen`"),
        ("schedules: {s: {granted_by: gaurd}}", "near_miss", "`guard`"),
        ("schedules: {s: {'on': {event: theft_seen, who: culprt, for: 1h}}}", "near_miss", "`culprit`"),
        ("watches: {w: {roles: {a: {tags: [gard]}}}}", "near_miss", "`guard`"),
        ("contests: {c: {moves: {parry: {if: their_move != 'pary'}}, score: 0}}", "near_miss", "`parry`"),
        ("tasks: {t: {run: {states: {calm: {run: {wait: 1}}, wary: {next: calm}}}}}", "unreachable", "next: wary"),
    ];
    slips.iter().for_each(|(document, code, word)| assert_named(document, code, word));
}

#[test]
fn sound_content_gets_no_warning() {
    let sound = [
        "when: hour >= 22 or hour < 6",
        "when: [hour >= 23.99, weekday == 6, not day < 3]",
        "when: false",
        "trigger: {event: fire_spotted, bind: {a: witness}}, roles: {a: {tags: [firefighter]}}",
        "roles: {a: {tags: [female, team_b, wanted]}}",
        "roles: {a: {where: a.job in ['convict', 'baker', '']}}",
        "roles: {a: {tags: [guards]}}, effects: \"tag(a, 'guards')\"",
        "phases: [{play: {a: {do: 'say(\"Hello, {name}\")'}}}]",
        "phases: [{name: p, next: [{if: hour > 3, to: won}]}, {name: q}], outcomes: {won: {}}",
        "phases: [{name: p, stay: true}, {name: q}], exits: [{event: bell, to: q}]",
    ];
    for keys in sound {
        assert_eq!(warnings(&situation(keys)), [""; 0], "{keys}");
    }
    let village = stage::Stage::new("village", 1, 1).content(&crate::village::documents(), false).unwrap();
    assert_eq!(village.diagnostics, []);
}

#[test]
fn a_guard_or_a_control_that_just_misses_a_tag_is_named_whichever_comes_first() {
    let mut town = world(TOWN);
    let writes = [
        ("put_guard", "{name: g, entity: ann, never: {tags: [letal]}}"),
        ("put_control", "{name: c, tags: [letal], enabled: false}"),
        ("stop_scenes", "{tags: [letal]}"),
    ];
    for (name, request) in writes {
        assert_eq!(call(&mut town, name, request)["diagnostics"][0]["hint"], "did you mean `lethal`?", "{name}");
        assert_eq!(call(&mut town, name, &request.replace("letal", "lethal"))["diagnostics"], json!(null), "{name}");
    }
    let later = call(&mut town, "put_situation", "{name: duel, tags: [lethl], roles: {a: {}}}");
    assert_eq!(later["diagnostics"][0]["path"], "/tags/0");
}

#[test]
fn no_repair_writes_a_misspelling_onto_anybody() {
    let repairs = |role: &str| {
        let request = format!("situation: {{roles: {{a: {role}}}}}");
        call(&mut world(TOWN), "preview_cast", &request)["why_not"]["repairs"].as_array().unwrap().len()
    };
    assert_eq!([repairs("{tags: [gaurd]}"), repairs("{where: a.job == 'smiht'}")], [0, 0]);
    assert_eq!([repairs("{tags: [priest]}"), repairs("{where: a.job == 'baker'}")], [1, 1]);
}

#[test]
fn hints_lead_to_the_fix() {
    let hint = |tree: &str| {
        let document = situation(&format!("phases: [{{play: {{a: {tree}}}}}]"));
        world(TOWN).content(&[yaml(&document)], false).unwrap_err().diagnostics.remove(0).hint.unwrap()
    };
    assert_eq!(hint("{do: 'say(\"Pay \" + 5)'}"), "use `str(5)`");
    assert_eq!(hint("{wait: 10 minutes}"), "write `10m`");
    let cooldown = world(TOWN).content(&[yaml(&situation("cooldown: 2 hours"))], false).unwrap_err();
    assert_eq!(cooldown.diagnostics[0].hint.as_deref(), Some("write `2h`"));
    assert!(hint("{do: go_to(square)}").contains("`entity(\"square\")`"));
    assert_eq!(hint("{check: zzzzzzzz(1)}").matches(" range,").count(), 1);
}
