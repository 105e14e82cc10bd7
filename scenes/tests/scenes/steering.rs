use scenes::{Control, Guard, SceneRefusal, Selector, TicketSpec};
use serde_json::json;
use world_model::{Cause, Time};

use crate::theatre::{Theatre, people};

const SPECS: &str = "
  duel: {start: manual, tags: [lethal], roles: {a: {}, b: {where: b.coin > 0}}, phases: [{stay: true, exits: {event: yield, to: completed}}]}
  chat: {start: manual, roles: {a: {}, about: {reserve: false}}, phases: [{stay: true}]}";

fn lethal() -> Selector {
    Selector { tags: vec!["lethal".into()], ..Selector::default() }
}

#[test]
fn a_request_can_outrank_its_situation() {
    let mut theatre = Theatre::new(&people(2), SPECS);
    theatre.start("chat", "{a: n0}");
    for priority in [None, Some(1)] {
        let request =
            TicketSpec { situation: "duel".into(), priority, deadline: Time::MINUTE, ..TicketSpec::default() };
        theatre.scenes.request(&theatre.world, request, Cause::Request).unwrap();
    }
    theatre.step(60);
    let states: Vec<_> = theatre.scenes.tickets(&theatre.world, 0).map(|ticket| json!(ticket.state)).collect();
    assert_eq!((states, theatre.running("situation")), (vec![json!("expired"), json!("cast")], json!(["duel"])));
}

#[test]
fn a_waiting_ticket_can_be_repinned_or_withdrawn() {
    let mut theatre = Theatre::new(&people(4), SPECS);
    let request = TicketSpec {
        situation: "duel".into(),
        pins: theatre.pins("{a: n0, b: n1}"),
        from: Time::MINUTE,
        ..TicketSpec::default()
    };
    let [kept, dropped] =
        [(); 2].map(|()| theatre.scenes.request(&theatre.world, request.clone(), Cause::Request).unwrap());
    let pins = theatre.pins("{b: n3}");
    theatre.scenes.repin(&theatre.world, kept, pins).unwrap();
    theatre.scenes.withdraw(&mut theatre.world, dropped, Cause::Request).unwrap();
    theatre.step(60);
    assert_eq!(theatre.running("roles"), json!([{"a": ["n0"], "b": ["n3"]}]));
    assert!(matches!(
        theatre.scenes.withdraw(&mut theatre.world, kept, Cause::Request),
        Err(SceneRefusal::UnknownTicket)
    ));
}

#[test]
fn a_committed_cast_is_rechecked_and_gets_nobody_more() {
    let mut theatre = Theatre::new(
        &people(4),
        "  s: {start: manual, roles: {g: {count: [1, 4], where: g.coin > 0}}, phases: [{stay: true}]}",
    );
    theatre.run("entity('n0').coin = 0");
    let [stale, good] = ["{g: [n0, n1]}", "{g: [n1, n2]}"].map(|cast| theatre.pins(cast));
    let Theatre { world, brains, scenes, .. } = &mut theatre;
    assert!(matches!(scenes.commit(world, brains, &"s".into(), &stale), Err(SceneRefusal::NotCast(_))));
    assert_eq!(json!(scenes.commit(world, brains, &"s".into(), &good).unwrap().roles), json!({"g": ["n1", "n2"]}));
}

#[test]
fn a_signal_reaches_one_scene_and_a_recast_one_member() {
    let mut theatre = Theatre::new(&people(6), SPECS);
    let (first, second) = (theatre.start("duel", "{a: n0, b: n1}"), theatre.start("duel", "{a: n2, b: n3}"));
    theatre.run("entity('n4').coin = 0");
    let [out, unfit, fit] = ["n3", "n4", "n5"].map(|id| theatre.entity(id));
    let before = theatre.records();
    assert!(matches!(theatre.scenes.signal(first, "yeild".into(), vec![]), Err(SceneRefusal::Invalid(_))));
    let refusal = theatre.scenes.recast(&mut theatre.world, &mut theatre.brains, second, out, Some(unfit));
    assert!(matches!(refusal, Err(SceneRefusal::NotCast(_))) && theatre.records() == before);
    theatre.scenes.recast(&mut theatre.world, &mut theatre.brains, second, out, Some(fit)).unwrap();
    theatre.scenes.recast(&mut theatre.world, &mut theatre.brains, second, fit, Some(out)).unwrap();
    theatre.scenes.recast(&mut theatre.world, &mut theatre.brains, second, out, Some(fit)).unwrap();
    theatre.scenes.signal(first, "yield".into(), vec![]).unwrap();
    theatre.settle(false);
    assert_eq!(theatre.running("roles"), json!([{"a": ["n2"], "b": ["n5"]}]));
}

#[test]
fn starting_no_more_differs_from_stopping_now() {
    let mut theatre = Theatre::new(&people(5), SPECS);
    theatre.start("duel", "{}");
    theatre.start("chat", "{}");
    for (enabled, max_running, reason) in [(false, None, "disabled"), (true, Some(1), "capped")] {
        theatre.scenes.set_control(
            &"calm".into(),
            Some(Control { rate: 1.0, select: lethal(), enabled, weight: 1.0, max_running }),
        );
        assert_eq!(theatre.blockers("duel", "{}")[0]["reason"], reason);
    }
    assert_eq!(theatre.scenes.stop(&mut theatre.world, &mut theatre.brains, &lethal(), "peace"), [1]);
    theatre.settle(false);
    let past: Vec<_> = theatre.scenes.past(&theatre.world, 0).map(|scene| json!([scene.tags, scene.reason])).collect();
    assert_eq!((past, theatre.running("situation")), (vec![json!([["lethal"], "cancelled"])], json!(["chat"])));
}

#[test]
fn a_control_reweighs_joint_casting() {
    let mut theatre =
        Theatre::new(&people(1), "  x: {roles: {a: {}}, weight: 2}\n  y: {roles: {a: {}}, tags: [lethal]}");
    theatre.scenes.set_control(
        &"more".into(),
        Some(Control { rate: 1.0, select: lethal(), enabled: true, weight: 3.0, max_running: None }),
    );
    theatre.step(0);
    assert_eq!(theatre.events("scene_started", "situation"), json!(["y"]));
}

#[test]
fn guards_keep_entities_out_and_are_named() {
    let mut theatre = Theatre::new(&people(3), SPECS);
    theatre
        .scenes
        .set_guard(&"must_live".into(), Some(Guard { entity: "n0".into(), only: None, never: Some(lethal()) }));
    theatre
        .scenes
        .set_guard(&"duellist".into(), Some(Guard { entity: "n1".into(), only: Some(lethal()), never: None }));
    assert!(theatre.blockers("duel", "{a: n0}")[0]["message"].as_str().unwrap().contains("must_live"));
    assert!(theatre.blockers("chat", "{a: n1}")[0]["message"].as_str().unwrap().contains("duellist"));
    theatre.start("chat", "{a: n0, about: n1}");
    theatre.scenes.set_guard(&"duellist".into(), None);
    theatre.start("chat", "{a: n1}");
}
