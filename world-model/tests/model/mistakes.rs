use std::sync::Arc;

use world_model::{Diagnostic, Diagnostics, Schema, testing};

use crate::{VILLAGE, stage, text};

fn mistakes(source: &str, as_statement: bool) -> Vec<Diagnostic> {
    let (scope, mut diags) = (stage(&testing::world(VILLAGE)).0, Diagnostics::default());
    if as_statement {
        scope.statements(&text(source), &mut diags);
    } else {
        scope.condition(&text(source), &mut diags);
    }
    diags.into_vec()
}

fn check(cases: &[(&str, &str, &str)], as_statements: bool) {
    for (source, code, hint) in cases {
        let found = mistakes(source, as_statements);
        let fits = |d: &Diagnostic| d.code == *code && d.hint.as_ref().is_some_and(|text| text.contains(hint));
        assert!(found.len() == 1 && fits(&found[0]), "{source}: {found:?}");
    }
}

#[test]
fn each_mistake_in_a_condition_is_one_diagnostic_that_teaches() {
    let cases = [
        ("a.coim > 1", "unknown_attribute", "`coin`"),
        ("coin > 1", "unknown_name", "`a.coin`"),
        ("a.job == smith", "unknown_name", "quotes"),
        ("linked(a, 'know', b)", "unknown_link_type", "`knows`"),
        ("linked(a, knows, b)", "wrong_type", "\"knows\""),
        ("linkd(a, 'knows', b)", "unknown_function", "`linked`"),
        ("dist(a) < 1", "wrong_arguments", "`dist(a, b)`"),
        ("a.coin", "wrong_type", "`a.coin > 0`"),
        ("a.coin == 'x'", "wrong_type", "a number"),
        ("a == 'ada'", "wrong_type", "entity('ada')"),
        ("a < b", "wrong_type", "order"),
        ("g.coin > 1", "wrong_type", "for x in g"),
        ("max(g) == a", "wrong_type", "key="),
        ("a.brave && b.brave", "syntax", "`and`"),
        ("!a.brave", "syntax", "`not`"),
        ("a.coin = 1", "syntax", "`==`"),
        ("a.job == “x”", "syntax", "straight"),
        ("hour > 18:00", "syntax", "18.5"),
        ("a.coin >", "syntax", "a value"),
        ("time > 5min", "syntax", "5m"),
        ("a.has_tag('x')", "syntax", "has_tag(a, ...)"),
        ("richer(a)", "wrong_arguments", "richer(x, y)"),
        ("since('chta') > 1", "unknown_label", "`chat`"),
    ];
    check(&cases, false);
}

#[test]
fn each_mistake_in_a_statement_is_one_diagnostic_that_teaches() {
    let cases = [
        ("a.coin == 1", "not_a_statement", "+="),
        ("a = b", "not_assignable", "attribute"),
        ("a.id = 'x'", "not_assignable", "attribute"),
        ("a.coin = 'x'", "wrong_type", "a number"),
        ("a.coim += 1", "unknown_attribute", "`coin`"),
        ("tga(a, 'x')", "unknown_statement", "`tag`"),
        ("emit('x', k=1, k=2)", "duplicate", "keep one"),
        ("emit('x', 1)", "wrong_arguments", "key=value"),
        ("for x in g", "syntax", "statement"),
    ];
    check(&cases, true);
}

#[test]
fn a_mistake_is_placed_within_its_line() {
    let (scope, mut diags) = (stage(&testing::world(VILLAGE)).0, Diagnostics::default());
    scope.conditions(&testing::yaml("- a.brave\n- 'b.brave and a.coim > c.jbo'"), &mut diags);
    let places: Vec<_> = diags.into_vec().iter().map(|d| (d.path.clone(), d.line, d.column, d.length)).collect();
    assert_eq!(places, [("/1".into(), Some(2), Some(18), Some(4)), ("/1".into(), Some(2), Some(27), Some(3))]);
}

#[test]
fn huge_expressions_are_refused_on_a_small_stack() {
    let check = || {
        let nested =
            |open: &str, close: &str, times| format!("({}a.coin{}) > 0", open.repeat(times), close.repeat(times));
        let shapes =
            [("(", ")"), ("-", ""), ("abs(", ")"), ("1 + ", ""), ("1 ** ", ""), ("[", "][0]"), ("1 if true else ", "")];
        for (open, close) in shapes {
            for times in [300, 3_000, 50_000] {
                let source = nested(open, close, times).replace("1 + ", "a.coin + ");
                assert_eq!(mistakes(&source, false).len(), 1, "{open} {times}");
            }
            assert_eq!(mistakes(&nested(open, close, 20), false), [], "{open}");
        }
        assert_eq!(mistakes(&nested("(0 < ", " < 1)", 40), false)[0].code, "too_large");
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn named_conditions_may_not_circle_or_explode() {
    let doubling: String = (1..20).map(|n| format!("  c{n}: c{0} and c{0}\n", n - 1)).collect();
    let content = format!("conditions:\n  ping: pong\n  pong: not ping\n  c0: hour > 1\n{doubling}");
    let mut diags = Diagnostics::default();
    let schema = Schema::read(Arc::new(testing::definitions(&testing::yaml(&content))), &Schema::default(), &mut diags);
    world_model::expr::check_definitions(&Arc::new(schema), &mut diags);
    let found = diags.into_vec();
    assert_eq!(found.iter().filter(|d| d.code == "cycle").count(), 2);
    assert!(found.iter().any(|d| d.code == "too_large" && d.path == "/conditions/c19"), "{found:?}");
}
