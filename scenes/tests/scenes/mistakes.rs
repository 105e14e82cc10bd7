use std::sync::Arc;

use npc_runtime::Library;
use scenes::SituationLibrary;
use world_model::{Diagnostics, Severity, testing};

use crate::theatre::content;

/// Keys beside two roles, `a` and the group `g`; then the code and the path of the one error that they give.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("cooldwon: 5", "unknown_key", "/cooldwon"),
    ("cooldown: {for: 5, per: [b]}", "unknown_role", "/cooldown/per/0"),
    ("cooldown: {for: 5, per: [a], each: [g]}", "contradiction", "/cooldown"),
    ("max_running: -1", "out_of_range", "/max_running"),
    ("every: 0", "wrong_type", "/every"),
    ("chance: 2", "out_of_range", "/chance"),
    ("variables: {a: 1}", "duplicate", "/variables/a"),
    ("variables: {v: []}", "wrong_type", "/variables/v"),
    ("phases: [{name: p, next: q}]", "unknown_phase_or_outcome", "/phases/0/next"),
    ("phases: [{name: p, stay: true, next: p}]", "contradiction", "/phases/0/next"),
    ("phases: [{play: {b: {wait: 1}}}]", "unknown_role", "/phases/0/play/b"),
    ("phases: [{name: p}], outcomes: {p: {}}", "duplicate", "/outcomes/p"),
    ("exits: {to: completed}", "missing_key", "/exits"),
    ("exits: {after: 5}", "missing_key", "/exits"),
    ("exits: {event: e, if: true, for: 5}", "contradiction", "/exits/for"),
    ("trigger: {event: e, bind: {b: who}}", "unknown_role_or_variable", "/trigger/bind/b"),
    ("trigger: {event: e, daily: '06:00'}", "contradiction", "/trigger/daily"),
    ("trigger: {daily: '06:00', with: {k: 1}}", "contradiction", "/trigger/with"),
    ("trigger: {event: []}", "missing_key", "/trigger"),
    ("exits: {after: 5, to: completed, bind: {a: who}}", "contradiction", "/exits/bind"),
    ("trigger: {event: e, days_later: 1}", "missing_key", "/trigger/days_later"),
    ("then: {situation: t}", "unknown_situation", "/then/situation"),
    ("then: {situation: s, pin: {b: a}}", "unknown_role", "/then/pin/b"),
    ("then: {situation: s, pin: {a: 3}}", "wrong_type", "/then/pin/a"),
    ("variables: {v: 0}, then: {situation: s, set: {v: a}}", "wrong_type", "/then/set/v"),
];

/// The same for the keys of a third role, `r`.
const ROLE_MISTAKES: &[(&str, &str, &str)] = &[
    ("join: true", "contradiction", "/roles/r/join"),
    ("count: 2, join: {in: [p]}", "unknown_phase", "/roles/r/join/in/0"),
    ("kind: place, overlay: true", "contradiction", "/roles/r/overlay"),
    ("one_per: a", "contradiction", "/roles/r/one_per"),
    ("one_per: b", "unknown_role", "/roles/r/one_per"),
    ("one_per: g, count: 2", "contradiction", "/roles/r/count"),
];

fn errors(role: &str, keys: &str) -> Vec<(String, String)> {
    let spec = format!("  s: {{roles: {{a: {{}}, g: {{count: 2}}, r: {{{role}}}}}, {keys}}}");
    let (schema, mut diags) = (testing::world(&content("", &spec)).schema().clone(), Diagnostics::default());
    SituationLibrary::compile(&schema, &Arc::new(Library::compile(&schema, &mut diags)), &mut diags);
    let errors = diags.into_vec().into_iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    errors.map(|error| (error.code, error.path.replace("/situations/s", ""))).collect()
}

#[test]
fn each_mistake_is_one_error_in_its_place() {
    let cases =
        MISTAKES.iter().map(|case| ("", case.0, case)).chain(ROLE_MISTAKES.iter().map(|case| (case.0, "", case)));
    for (role, keys, (written, code, path)) in cases {
        assert_eq!(errors(role, keys), [(code.to_string(), path.to_string())], "{written}");
    }
}

#[test]
fn only_roles_that_get_orders_have_trees() {
    for role in ["kind: player", "reserve: false", "kind: object"] {
        assert_eq!(errors(role, "cleanup: {r: {wait: 1}}"), [("contradiction".into(), "/cleanup/r".into())]);
    }
}
