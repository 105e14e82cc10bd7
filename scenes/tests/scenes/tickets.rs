use serde_json::json;

use crate::theatre::{Theatre, people};

#[test]
fn a_trigger_binds_roles_and_variables_and_waits_its_time() {
    let spec = "
  s:
    trigger: {event: called, bind: {a: who, fee: fee}, if: fee > a.coin, after: 25}
    roles: {a: {}}
    variables: {fee: 0}
    effects: a.coin += fee";
    let mut theatre = Theatre::new(&people(3), spec);
    for args in ["{who: n1, fee: 7}", "{who: n2, fee: 1}", "{who: stranger, fee: 9}", "{fee: 9}"] {
        theatre.change(&format!("{{kind: emit, name: called, args: {args}}}"));
    }
    theatre.step(100);
    assert_eq!((theatre.events("scene_started", "time"), theatre.value("entity('n1').coin")), (json!([25]), json!(12)));
    assert_eq!(theatre.events("scene_started", "cause"), json!([{"kind": "event", "cursor": 1}]));
}

#[test]
fn a_time_of_day_is_the_next_one_unless_days_are_given() {
    for (timing, hours) in
        [("at: '10:00'", 10), ("at: '07:00'", 31), ("at: '10:00', days_later: 1", 34), ("at: '10:00', after: 3h", 34)]
    {
        let mut theatre = Theatre::new("", &format!("  s: {{roles: {{}}, trigger: {{event: e, {timing}}}}}"));
        theatre.step(8 * 3600);
        theatre.run("emit('e')");
        theatre.step(2 * 86_400);
        assert_eq!(theatre.events("scene_started", "time"), json!([hours * 3600]), "{timing}");
    }
}

#[test]
fn daily_triggers_fire_once_each_beside_automatic_tries() {
    let mut theatre =
        Theatre::new("", "  s: {roles: {}, start: auto, every: 1d, trigger: {daily: ['06:00', '18:00']}}");
    theatre.step(30 * 3600);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 6, 18, 24, 30].map(|hour| hour * 3600)));
}

#[test]
fn a_ticket_expires_at_its_deadline_with_the_reason() {
    let spec = "  s: {trigger: {event: e, bind: {a: who}, within: 25}, roles: {a: {}}, on_expiry: log += a.id}";
    let mut theatre = Theatre::new("{id: ann, held: true}", spec);
    theatre.change("{kind: emit, name: e, args: {who: ann}}");
    theatre.step(60);
    assert_eq!((theatre.events("ticket_expired", "time"), theatre.value("log")), (json!([25]), json!("ann")));
    let ticket = json!(theatre.scenes.ticket(&theatre.world, 1));
    let why_not =
        |theatre: &Theatre| theatre.scenes.explain_ticket(&theatre.world, &theatre.brains, 1).unwrap().why_not;
    assert_eq!([&ticket["state"], &ticket["reason"]], ["expired", "blocked"]);
    assert!(ticket["detail"].as_str().unwrap().contains("ann is held"), "{ticket}");
    assert_eq!(why_not(&theatre).unwrap().blockers[0].reason, "held");
    theatre.change("{kind: update, id: ann, held: false}");
    assert_eq!(why_not(&theatre), None, "it is explained as things stand when it is read");
}

#[test]
fn a_ticket_expires_when_its_situation_or_role_is_gone() {
    for later in ["", "  s: {start: manual, roles: {b: {}}}"] {
        let mut theatre =
            Theatre::new(&people(1), "  s: {trigger: {event: e, bind: {a: who}, after: 5}, roles: {a: {}}}");
        theatre.change("{kind: emit, name: e, args: {who: n0}}");
        theatre.post(later);
        theatre.step(5);
        assert_eq!(theatre.events("ticket_expired", "reason"), json!(["deleted"]));
    }
}

#[test]
fn chains_that_take_no_time_are_cut() {
    let loops = [
        "trigger: {event: e}, effects: emit('e')",
        "trigger: {event: e}, phases: [{play: {a: {set: emit('e')}}}]",
        "trigger: {event: e}, then: {situation: s}",
        "trigger: [{event: e}, {event: scene_ended}, {event: chain_cut}]",
        "trigger: {event: e, within: 0}, where: false, on_expiry: emit('e')",
        "trigger: {event: e}, phases: [{stay: true, effects: emit('f'), exits: {event: f, effects: emit('f')}}]",
    ];
    for keys in loops {
        let mut theatre = Theatre::new(&people(1), &format!("  s: {{roles: {{a: {{}}}}, {keys}}}"));
        theatre.run("emit('e')");
        theatre.step(0);
        assert_eq!(theatre.count("chain_cut"), 1, "{keys}");
        assert!(theatre.count("scene_started") <= 17, "{keys}");
    }
}

#[test]
fn a_chain_that_doubles_is_cut_long_before_its_depth() {
    let mut theatre = Theatre::new("", "  s: {roles: {}, trigger: {event: e}, effects: [emit('e'), emit('e')]}");
    theatre.run("emit('e')");
    theatre.step(0);
    assert!(theatre.count("chain_cut") == 1 && theatre.count("scene_started") < 2100);
}

#[test]
fn separate_events_at_one_instant_are_no_chain() {
    let mut theatre = Theatre::new("", "  s: {roles: {}, trigger: {event: e}}");
    for _ in 0..40 {
        theatre.run("emit('e')");
        theatre.step(0);
    }
    assert_eq!((theatre.count("scene_started"), theatre.count("chain_cut")), (40, 0));
}

#[test]
fn a_hand_over_keeps_its_cast_from_everything_else() {
    let specs = "
  first: {start: manual, roles: {a: {}}, phases: [{play: {a: {wait: 10}}}], then: {situation: second, pin: {b: a}, set: {n: 3}}}
  second: {start: manual, roles: {b: {}}, variables: {n: 0}, phases: [{stay: true}]}
  rival: {weight: 9, roles: {a: {}}}";
    let mut theatre = Theatre::new(&people(1), specs);
    theatre.start("first", "{}");
    theatre.step(10);
    assert_eq!((theatre.running("situation"), theatre.running("variables")), (json!(["second"]), json!([{"n": 3}])));
}

#[test]
fn a_hand_over_waits_for_the_absent_and_goes_without_them_at_last() {
    let specs = "
  first: {start: manual, roles: {g: {count: 3}}, then: {situation: second, pin: {g: g}, after: 100, within: 55}}
  second: {start: manual, roles: {g: {count: [2, 3]}}}";
    let mut theatre = Theatre::new(&people(3), specs);
    theatre.start("first", "{}");
    theatre.change("{kind: update, id: n1, held: true}");
    theatre.step(200);
    assert_eq!(
        (theatre.events("scene_started", "time"), &theatre.events("scene_started", "roles")[1]),
        (json!([0, 155]), &json!({"g": ["n0", "n2"]}))
    );
}

#[test]
fn tickets_of_one_instant_share_their_situations_cap() {
    let mut theatre = Theatre::new(
        &people(5),
        "  s: {roles: {a: {}}, trigger: {event: e}, max_running: 2, phases: [{play: {a: {wait: 15}}}]}",
    );
    theatre.run("[emit('e'), emit('e'), emit('e')]");
    theatre.step(60);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 0, 20]));
}
