//! The scenario runner: each kind of step and expectation passes when it should, and fails in words when it should not.

use authoring::scenario::Suite;
use stage::{Diagnostic, Diagnostics};
use world_model::testing::yaml;

const TOWN: &str = r#"
attributes:
  coin: {type: number, default: 5}
  thirst: {type: number, per_hour: 1}
link_types: {friend: {symmetric: true}}
actions: {ask: {params: [to], duration: 10s}, wave: {duration: 5s}}
entities:
  - {id: ada, pos: [0, 1], attrs: {coin: 20}}
  - {id: bo, pos: [1, 0], attrs: {coin: 0}}
  - {id: cy}
links: [{from: ada, type: friend, to: bo}]
situations:
  loan:
    roles:
      poor: {where: poor.coin < 1}
      rich: {where: [linked(poor, "friend", rich), rich.coin > 10]}
    phases: [{name: ask, play: {poor: {do: ask(rich)}}}]
    effects: [rich.coin -= 5, poor.coin += 5, emit("lent", by=rich)]
  parade:
    start: manual
    roles: {all: {count: [2, 3]}}
    phases: [{name: march, play: {all: {do: wave()}}}]
"#;

/// Runs one scenario, whose `setup` is on line 3 and whose steps start on line 5.
fn run(setup: &str, steps: &[&str]) -> Result<(), Vec<Diagnostic>> {
    let steps: String = steps.iter().map(|step| format!("      - {}\n", step.replace('\n', "\n        "))).collect();
    let mut diags = Diagnostics::default();
    let suite = Suite::read(&yaml(&format!("scenarios:\n  it:\n    {setup}\n    steps:\n{steps}")), &mut diags);
    if diags.has_errors() { Err(diags.into_vec()) } else { suite.scenarios[0].run(&[yaml(TOWN)]) }
}

#[track_caller]
fn passes(setup: &str, steps: &[&str]) {
    run(setup, steps).unwrap_or_else(|failed| panic!("{}", failed[0]));
}

#[track_caller]
fn fails(setup: &str, steps: &[&str], line: u32, words: &[&str]) {
    let failed = run(setup, steps).expect_err("it should fail").remove(0);
    assert!(failed.line == Some(line) && words.iter().all(|word| failed.to_string().contains(word)), "{failed}");
}

#[test]
fn captures_carry_a_cast_into_steps_and_expressions() {
    passes(
        "seeds: 3",
        &[
            "wait_for: {scene: {id: $scene, situation: loan, roles: {rich: $lender}}}",
            "remember: {before: lender.coin}",
            "expect: [lender == ada, {doing: {bo: ask, $lender: []}}, {assignment: {npc: $lender, scene: $scene}}]",
            "wait_for: {event: {name: lent, args: {by: $lender}}}",
            "expect: [time == 10, lender.coin == before - 5, {no_scene: loan}, {event: {kind: scene_ended, count: 1}}]",
            "clear_events:",
            "remove: $lender",
            "expect: {no_event: lent}",
            "call: get_entity\nwith: {id: $lender}\nrefused: unknown_entity",
        ],
    );
}

#[test]
fn setup_shapes_the_world() {
    passes("at: 20:00", &["expect: hour == 20 and ada.thirst == 0", "advance: 6:00", "expect: day == 1 and hour == 6"]);
    passes("only: []", &["advance: 1m", "expect: {no_event: scene_started}", "start: loan", "expect: {scene: loan}"]);
    passes("given: {entities: [{id: bo}]}", &["expect: bo.coin == 5 and linked(ada, \"friend\", bo)"]);
    passes("given: {attributes: {coin: {type: number, default: 7}}}", &["expect: cy.coin == 7"]);
    passes("empty: true", &["call: get_world\nreply: {entities: 0, links: 0}"]);
    fails("only: [lon]", &["expect: true"], 3, &["`loan`"]);
}

#[test]
fn changes_reports_and_saves_apply() {
    passes(
        "",
        &[
            "update: {id: bo, embodied: true}",
            "advance: 1m",
            "save: asking",
            "report: {npc: bo, action: ask, status: failed}",
            "expect: [bo.coin == 0, {event: {outcome: aborted}}]",
            "load: asking",
            "report: bo",
            "expect: bo.coin == 5",
            "put: [{id: di}, {id: eli}]",
            "link: {from: di, type: friend, to: eli}",
            "unlink: {from: ada, type: friend, to: bo}",
            "repeat: 3\nsteps: [{set: di.coin += 2}]",
            "content: {variables: {mood: {type: text, default: calm}}}",
            "expect: [di.coin == 11, links(eli, \"friend\") == [di], len(links(bo, \"friend\")) == 0, mood == \"calm\"]",
        ],
    );
}

#[test]
fn patterns_match_parts() {
    let roles = |pattern: &str| {
        run("", &["start: parade", &format!("expect: {{scene: {{roles: {{all: {pattern}}}}}}}")]).is_ok()
    };
    for pattern in ["[cy, ada, bo]", "bo", "{includes: [cy, ada]}", "{count: 3}", "{not: di}", "[$a, ada, $b]", "$all"]
    {
        assert!(roles(pattern), "{pattern}");
    }
    for pattern in ["[ada, bo]", "di", "{includes: [ada, ada]}", "{count: [0, 2]}", "{not: bo}", "[$a, $a, bo]", "[]"] {
        assert!(!roles(pattern), "{pattern}");
    }
    passes("", &["call: get_entity\nwith: {id: ada}\nreply: {pos: [0, 1]}"]);
    fails("", &["call: get_entity\nwith: {id: ada}\nreply: {pos: [1, 0]}"], 7, &["but it has {pos: [0, 1]}"]);
}

#[test]
fn a_failure_says_what_was_expected_and_what_happened() {
    fails("seeds: [7]", &["advance: 1m", "expect: bo.coin == 4"], 6, &["bo.coin is 5", "00:01:00", "seed 7"]);
    fails("", &["expect: ada.coin + bo.coin > 30"], 5, &["the left side is 20"]);
    fails("", &["advance: 0", "expect: {doing: {bo: wave}}"], 6, &["bo to be doing [wave]", "are [ask]"]);
    fails("", &["advance: 0", "expect: {scene: {situation: loan, phase: pay}}"], 6, &["nearest: ", "phase: ask"]);
    fails("", &["advance: 1m", "expect: {no_event: lent}"], 6, &["no event", "by: ada", "00:00:10"]);
    fails("", &["remove: ada", "wait_for: {scene: loan}\nwithin: 5m"], 6, &["within 5m", "why not: "]);
    fails("", &["update: {id: bo, held: true}", "expect: {cast: {situation: loan}}"], 6, &["status: blocked"]);
    fails("", &["set: bo.coin = 3", "start: loan"], 6, &["poor.coin < 1"]);
    fails("", &["advance: 0", "report: {npc: bo, action: wave}", "expect: true"], 6, &["no open action `wave`"]);
    fails("", &["update: {id: bob, held: true}", "expect: true"], 5, &["bob"]);
}

#[test]
fn always_is_held_between_steps_and_as_attributes_drift() {
    fails("always: {no_scene: loan}", &["advance: 1h"], 3, &["always", "00:00:00"]);
    fails("always: ada.thirst <= 0.5", &["advance: 1h"], 3, &["00:30:10"]);
    passes("always: ada.coin + bo.coin == 20", &["advance: 1m"]);
}

#[test]
fn a_slip_cannot_make_a_scenario_pass() {
    fails("", &["advance: 1m"], 2, &["expects nothing"]);
    fails("", &["expcet: true"], 5, &["`expect`"]);
    fails("", &["expect: []"], 5, &["an expectation"]);
    fails("", &["expect: {no_scene: laon}"], 5, &["`loan`"]);
    fails("", &["expect: {no_scene: {situaton: loan}}"], 5, &["`situation`"]);
    fails("", &["expect: {no_event: lant}"], 5, &["`lent`"]);
    fails("", &["expect: adda.coin > 0"], 5, &["`ada`"]);
    fails("", &["remove: $who", "expect: true"], 5, &["$who"]);
}

#[test]
fn a_remembered_position_is_still_one() {
    let remember = "remember: {start: ada.pos, nowhere: cy.pos}";
    passes("seeds: 1", &[remember, "set: move(ada, bo)", "expect: ['dist(ada, start) > 1', nowhere == cy.pos]"]);
}
