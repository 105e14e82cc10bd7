//! What cooldowns and limits have counted outlives changes to their situation.

use serde_json::json;

use crate::theatre::{Theatre, people};

/// When scenes start, if each spec is in force for 100 seconds after a restart, and the last for 200. "" is none.
fn starts(npcs: usize, specs: &[&str]) -> serde_json::Value {
    let mut theatre = Theatre::new(&people(npcs), "");
    for spec in specs {
        theatre.post(&if spec.is_empty() { String::new() } else { format!("  s: {{{spec}}}") });
        theatre.scenes = theatre.restore(&theatre.records()).unwrap();
        theatre.step(100);
    }
    theatre.step(100);
    theatre.events("scene_started", "time")
}

#[test]
fn they_survive_an_absence() {
    for rule in ["limit: 1, cooldown: 0", "cooldown: 1d", "limit: {times: 1, each: [a]}, cooldown: 0", "weight: 1"] {
        let spec = format!("quiet: false, roles: {{a: {{}}}}, {rule}");
        assert_eq!(starts(1, &[&spec, "", &spec]), json!([0]), "{rule}");
    }
    let spec = "roles: {a: {}}, cooldown: 350";
    assert_eq!(starts(1, &[spec, "", spec]), json!([0, 350]));
}

#[test]
fn a_quiet_scene_s_limit_survives_too() {
    let mut theatre = Theatre::new(&people(1), "");
    let spec = |role| {
        format!(
            "  s: {{quiet: true, roles: {{{role}: {{}}}}, cooldown: 0, limit: {{times: 2, each: [{role}]}}, effects: {role}.coin += 1}}"
        )
    };
    for spec in [spec("a"), String::new(), spec("b"), spec("c")] {
        theatre.post(&spec);
        theatre.step(100);
    }
    assert_eq!(theatre.value("entity('n0').coin"), 7);
}

#[test]
fn they_survive_a_role_s_renaming() {
    let before = "roles: {a: {}, b: {}}, cooldown: {for: 1d, per: [a, b]}";
    let after = "roles: {x: {}, y: {}, z: {count: [0, 1]}}, cooldown: {for: 1d, per: [y, x]}";
    assert_eq!(starts(2, &[before, after]), json!([0]));
    assert_eq!(starts(2, &[before, "", after]), json!([0]));
    // Each of the two may have the counted role once.
    let before = "roles: {a: {}, b: {}}, cooldown: 0, limit: {times: 1, each: [a]}";
    let after = "roles: {b: {}, giver: {}}, cooldown: 0, limit: {times: 1, per: [giver]}";
    assert_eq!(starts(2, &[before, after]), json!([0, 10]));
}

#[test]
fn running_scenes_count_under_a_renamed_role() {
    let spec = |role| {
        format!(
            "roles: {{{role}: {{reserve: false}}, b: {{}}}}, cooldown: 0, max_running: {{times: 1, per: [{role}]}}, where: {role}.id == 'n0', phases: [{{stay: true}}]"
        )
    };
    assert_eq!(starts(3, &[&spec("a"), &spec("c")]), json!([0]));
}

#[test]
fn they_survive_reordering_and_respelling() {
    let spec = |rules: &str| format!("roles: {{a: {{}}}}, {rules}");
    for (before, after, expected) in [
        (
            "cooldown: 0, limit: [{times: 2, within: 20}, 3]",
            "cooldown: 0, limit: [3, {times: 2, within: 20}]",
            json!([0, 10, 20]),
        ),
        ("cooldown: 0, limit: 2", "cooldown: 0, limit: [{times: 2}]", json!([0, 10])),
        ("cooldown: 250", "cooldown: 0, limit: {times: 1, within: 250}", json!([0, 250])),
        ("weight: 1", "cooldown: {for: 250, each: [a]}", json!([0, 250])),
        ("cooldown: 1d", "cooldown: {for: 250, per: [a]}", json!([0, 250])),
    ] {
        assert_eq!(starts(1, &[&spec(before), &spec(after)]), expected, "{after}");
    }
}

#[test]
fn a_rule_that_is_added_or_lengthened_counts_earlier_starts() {
    let spec = |roles: &str, rules: &str| format!("roles: {{{roles}}}, {rules}");
    let (one, two, twice) = ("a: {}", "a: {}, b: {}", "cooldown: 5, when: time < 20");
    for (roles, after, expected) in [
        (one, "cooldown: 0, limit: 3", json!([0, 10, 100])),
        (one, "cooldown: 0, limit: {times: 2, each: [a]}", json!([0, 10])),
        (one, "cooldown: 200", json!([0, 10, 210])),
        (two, "cooldown: {for: 200, per: [a, b]}", json!([0, 10, 210])),
    ] {
        let npcs = if roles == one { 1 } else { 2 };
        assert_eq!(starts(npcs, &[&spec(roles, twice), &spec(roles, after)]), expected, "{after}");
    }
}

#[test]
fn the_starts_of_a_deleted_situation_go_when_they_no_longer_count() {
    let mut theatre = Theatre::new(&people(3), "  s: {roles: {a: {}}}");
    theatre.step(10);
    theatre.post("");
    let kept =
        |theatre: &Theatre| theatre.records().listed().keys().filter(|key| key.starts_with("situation-")).count();
    assert_eq!(kept(&theatre), 2);
    theatre.step(3600);
    assert_eq!(kept(&theatre), 0);
}

#[test]
fn a_cap_by_entity_counts_the_running_scenes_through_edits_and_restarts() {
    let spec = |cap: &str| {
        format!("  s: {{start: manual, roles: {{a: {{reserve: false}}}}, phases: [{{stay: true}}], {cap}}}")
    };
    let mut theatre = Theatre::new(&people(2), &spec(""));
    let first = theatre.start("s", "{a: n0}");
    theatre.post(&spec("max_running: {times: 2, each: a}"));
    theatre.start("s", "{a: n0}");
    theatre.scenes = theatre.restore(&theatre.records()).unwrap();
    assert!(theatre.try_start("s", "{a: n0}").is_err() && theatre.try_start("s", "{a: n1}").is_ok());
    theatre.scenes.cancel(&mut theatre.world, &mut theatre.brains, first, "").unwrap();
    assert!(theatre.try_start("s", "{a: n0}").is_ok() && theatre.try_start("s", "{a: n0}").is_err());
}
