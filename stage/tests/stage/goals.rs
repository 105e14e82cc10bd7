//! Goals, pursued by an NPC's own brain.

use serde_json::{Value, json};

use crate::{call, world};

/// How and at what second a scene ends in which one NPC pursues the goal, among `stones` objects in a row.
fn pursue(goal: &str, stones: usize) -> (Value, Value) {
    let stones = (1..=stones).map(|n| format!(", {{id: s{n}, kind: object, tags: [stone], pos: [{n}, 0]}}"));
    let mut stage = world(&format!(
        "
attributes: {{tries: {{type: number}}, energy: {{type: number, per_hour: 1}}}}
entities: [{{id: ada, pos: [0, 0]}}{}]
goals: {{g: {{atoms: {{done: {{}}}}, endings: {{won: {{needs: done, desire: 1000}}}}, {goal}}}}}
situations: {{try: {{limit: 1, timeout: 1d, roles: {{a: {{}}}}, phases: [play: {{a: {{goal: g()}}}}]}}}}",
        stones.collect::<String>()
    ));
    call(&mut stage, "step", "dt: 5h");
    let ended = call(&mut stage, "list_events", "kind: scene_ended")["events"][0].take();
    (ended["outcome"].clone(), ended["time"].clone())
}

fn won_at(second: u32) -> (Value, Value) {
    (json!("completed"), json!(second))
}

fn lost_at(second: u32) -> (Value, Value) {
    (json!("aborted"), json!(second))
}

#[test]
fn it_waits_for_a_failed_rule_only_if_that_is_back_in_time() {
    let rules = "rules: {strike: {gives: done, run: [wait: 1s, set: self.tries += 1, check: self.tries >= 3]}}";
    assert_eq!(pursue(&format!("retry: 10m, {rules}"), 0), won_at(1_203));
    assert_eq!(pursue(&format!("retry: 10m, timeout: 15m, {rules}"), 0), lost_at(602));
    assert_eq!(pursue(rules, 0), lost_at(1));
}

#[test]
fn it_waits_for_a_condition_that_time_will_make_true() {
    let goal =
        |condition: &str| format!("timeout: 4h, rules: {{go: {{if: {condition}, gives: done, run: {{wait: 1s}}}}}}");
    assert_eq!(pursue(&goal("hour >= 3"), 0), won_at(10_801));
    assert_eq!(pursue(&goal("self.energy >= 0.5"), 0), won_at(1_801));
    assert_eq!(pursue(&goal("self.tries > 0"), 0), lost_at(0));
    assert_eq!(pursue("rules: {go: {if: hour >= 3, gives: done, run: {wait: 1s}}}", 0), lost_at(0));
}

#[test]
fn targets_that_fail_never_keep_it_from_the_one_that_works() {
    let goal = |work: &str, last: usize| {
        format!(
            "retry: 1s, rules: {{lift: {{for: {{x: 'tagged(\"stone\")'}}, gives: done, effort: 'dist(self, x)',
                run: [wait: {work}, check: 'x.id == \"s{last}\"']}}}}"
        )
    };
    // Each of the four that fail is tried twice.
    assert_eq!(pursue(&goal("5s", 5), 5), won_at(45));
    assert_eq!(pursue(&goal("0", 70), 70).0, "completed");
}

#[test]
fn a_rule_may_use_up_its_own_target() {
    let goal = "rules: {eat: {for: {x: 'tagged(\"stone\")'}, gives: done, run: [set: remove(x), wait: 5s]}}";
    assert_eq!(pursue(goal, 1), won_at(5));
}

#[test]
fn the_default_timeout_leaves_time_for_the_waits_that_the_rules_spell_out() {
    let rule =
        "rules: {dig: {gives: done, effort: 1, run: [{wait: 2h}, {set: self.tries += 1}, {check: self.tries > 1}]}}";
    assert_eq!(pursue(&format!("retry: 1s, {rule}"), 0), won_at(4 * 3600 + 1));
}
