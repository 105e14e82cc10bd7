//! Triggers and exits take the keys of every other event pattern.

use serde_json::json;

use crate::theatre::{Theatre, people};

fn emit(theatre: &mut Theatre, name: &str, args: &str) {
    theatre.change(&format!("{{kind: emit, name: {name}, args: {{{args}}}}}"));
    theatre.step(1);
}

#[test]
fn a_trigger_takes_a_list_of_events_and_values_that_they_must_have() {
    let spec = "
  s:
    trigger: {event: [theft, brawl], with: {where: [inn, mill], seen: true}, bind: {a: who}, if: a.id != 'n2'}
    roles: {a: {}}
    effects: log += a.id";
    let mut theatre = Theatre::new(&people(3), spec);
    for (name, args) in [
        ("theft", "who: n0, where: inn, seen: true"),
        ("feast", "who: n0, where: inn, seen: true"),
        ("theft", "who: n0, where: barn, seen: true"),
        ("theft", "who: n0, where: inn"),
        ("theft", "who: n2, where: inn, seen: true"),
        ("brawl", "who: n1, where: [barn, mill], seen: true"),
    ] {
        emit(&mut theatre, name, args);
    }
    assert_eq!(theatre.value("log"), json!("n0n1"));
}

const LISTENER: &str = "
  s:
    start: manual
    roles: {a: {}}
    phases: {stay: true}
    exits: {event: [fire, flood], with: {size: 2}, bind: {a: who}, effects: a.coin += 1}";

#[test]
fn so_does_an_exit() {
    let mut theatre = Theatre::new(&people(2), LISTENER);
    theatre.start("s", "{a: n0}");
    for (name, args, coin) in [
        ("fire", "who: n0, size: 1", 5),
        ("fire", "who: n1, size: 2", 5),
        ("rain", "who: n0, size: 2", 5),
        ("fire", "who: n0, size: 2", 6),
        ("flood", "who: [n1, n0], size: 2", 7),
    ] {
        emit(&mut theatre, name, args);
        assert_eq!(theatre.value("entity('n0').coin"), json!(coin), "{name} {args}");
    }
}

#[test]
fn a_signal_is_matched_as_an_event_is() {
    use world_model::Value;

    let mut theatre = Theatre::new(&people(1), LISTENER);
    let scene = theatre.start("s", "{a: n0}");
    for size in [1.0, 2.0] {
        let args = vec![("who".into(), Value::Text("n0".into())), ("size".into(), Value::Number(size))];
        theatre.scenes.signal(scene, "flood".into(), args).unwrap();
        theatre.settle(false);
    }
    assert_eq!(theatre.value("entity('n0').coin"), json!(6));
}
