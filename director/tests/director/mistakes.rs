use world_model::Diagnostics;
use world_model::testing::world;

use crate::support::compile;

/// The code and path of each diagnostic.
fn found(content: &str) -> Vec<String> {
    let mut diags = Diagnostics::default();
    compile(&world(content), &mut diags);
    diags.into_vec().iter().map(|found| format!("{} {}", found.code, found.path)).collect()
}

fn plot(atoms: &str, rule: &str) -> Vec<String> {
    let found = found(&format!(
        "situations: {{duel: {{roles: {{a: {{}}}}}}, nod: {{quiet: true}}}}
plots: {{p: {{atoms: {{x: {{}}, {atoms}}}, rules: {{r: {rule}}}, endings: {{e: {{needs: x, desire: 1}}}}}}}}"
    ));
    found.iter().map(|line| line.replace("/plots/p", "")).collect()
}

#[test]
fn a_plot_names_each_mistake_where_it_is() {
    let cases = [
        ("", "{gives: y}", "unknown_atom /rules/r/gives"),
        ("y: {params: [a]}", "{gives: y}", "wrong_arguments /rules/r/gives"),
        ("", "{gives: x, by: thief}", "unknown_actor /rules/r/by"),
        ("", "{gives: x, by: chance}", "never_happens /rules/r/gives"),
        ("", "{gives: x, run: {wait: 1}}", "unknown_key /rules/r/run"),
        ("y: {follows: day > 1}", "{gives: y, by: chance, request: duel}", "unknown_key /rules/r/request"),
        ("", "{needs: x}", "never_used /rules/r"),
        ("", "{gives: x, effort: -1}", "out_of_range /rules/r/effort"),
        ("", "{gives: x, request: dual}", "unknown_situation /rules/r/request"),
        ("", "{gives: x, request: nod}", "contradiction /rules/r/request"),
        ("", "{gives: x, request: {situation: duel, pin: {b: entity(\"z\")}}}", "unknown_role /rules/r/request/pin/b"),
        ("", "{gives: x, request: {situation: duel, pin: {a: 3}}}", "wrong_type /rules/r/request/pin/a"),
        ("y: {follows: day > 1, start: 1}", "{gives: x}", "contradiction /atoms/y/start"),
        ("y: {params: [a], gained: paid}", "{gives: x}", "missing_key /atoms/y/gained"),
    ];
    for (atoms, rule, expected) in cases {
        assert_eq!(plot(atoms, rule), [expected]);
    }
}

#[test]
fn a_graph_that_is_too_large_is_refused_when_posted() {
    assert_eq!(plot("y: {max: 200}, z: {max: 200}", "{outcomes: [{gives: y}, {gives: z}]}"), ["too_large "]);
}

#[test]
fn stories_and_goals_are_checked_too() {
    assert_eq!(found("stories: {s: {steps: []}}"), ["wrong_type /stories/s/steps"]);
    assert_eq!(found("stories: {s: {steps: {event: a, bind: {x: y}}}}"), ["unknown_parameter /stories/s/steps/bind/x"]);
    assert_eq!(found("stories: {s: {steps: {event: a, unless: b}}}"), ["contradiction /stories/s/steps/unless"]);
    assert_eq!(
        found("goals: {g: {atoms: {x: {}}, rules: {r: {gives: x}}, endings: {}}}"),
        ["missing_key /goals/g/rules/r"]
    );
}
