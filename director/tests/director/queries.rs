use director::Query;
use serde_json::{Value, json};
use world_model::testing::{sound, world, yaml};

fn ask(query: &str) -> Value {
    let world = world(
        "attributes: {coin: {type: number}, boss: {type: entity}}
link_types: {owes: {}}
entities:
  - {id: theft, kind: fact}
  - {id: a, attrs: {coin: 3}, beliefs: [theft]}
  - {id: b, attrs: {coin: 9, boss: a}}
  - {id: c, attrs: {coin: 5}, beliefs: [theft]}
links: [{from: a, type: owes, to: b, weight: 4}, {from: c, type: owes, to: b, weight: 2}]",
    );
    let node = yaml(query);
    let query = sound(|diags| {
        let mut fields = node.fields(diags);
        let query = Query::read(&mut fields, &world, diags);
        fields.finish(diags);
        query
    });
    json!(query.answer(&world))
}

fn column(answer: &Value, pointer: &str) -> Vec<Value> {
    answer["rows"].as_array().unwrap().iter().map(|row| row.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn each_match_comes_with_the_chosen_values() {
    let answer = ask(r#"{roles: {x: {}, y: {}}, where: linked(x, "owes", y), select: {debt: weight(x, "owes", y)}}"#);
    assert_eq!(column(&answer, "/roles"), [json!({"x": "a", "y": "b"}), json!({"x": "c", "y": "b"})]);
    assert_eq!(column(&answer, "/values/debt"), [4, 2]);
    assert_eq!(answer["complete"], true);
}

#[test]
fn order_by_looks_at_every_match_before_the_limit_applies() {
    let answer = ask("{roles: {x: {}}, order_by: -x.coin, limit: 2}");
    assert_eq!(column(&answer, "/roles/x"), ["b", "c"]);
    assert_eq!((&answer["count"], &answer["complete"]), (&json!(3), &json!(true)));
    assert_eq!(ask("{roles: {x: {}}, limit: 2}")["complete"], false);
}

#[test]
fn counts_pins_and_beliefs() {
    let witnesses = r#"roles: {x: {where: believes(x, entity("theft"))}}"#;
    assert_eq!(ask(&format!("{{{witnesses}, mode: count}}"))["count"], 2);
    assert_eq!(column(&ask(&format!("{{{witnesses}, pin: {{x: c}}}}")), "/roles/x"), ["c"]);
}

#[test]
fn a_value_that_reads_nobody_is_null() {
    let answer = ask("{roles: {x: {}}, select: {purse: x.boss.coin}}");
    assert_eq!(column(&answer, "/values/purse"), [json!(null), json!(3), json!(null)]);
}

#[test]
fn with_no_roles_it_evaluates_expressions() {
    assert_eq!(column(&ask(r#"{select: {n: len(believers(entity("theft")))}}"#), "/values/n"), [2]);
}
