use world_model::Time;

use crate::support::Rig;

fn rig(watch: &str) -> Rig {
    Rig::new(&format!(
        "attributes: {{coin: {{type: number}}, thirst: {{type: number, per_hour: 1}}}}
variables: {{lit: {{type: bool}}}}
entities: [{{id: a}}, {{id: b}}]
watches: {{w: {watch}}}"
    ))
}

fn pay(rig: &mut Rig, payments: &[(&str, u32)]) {
    payments.iter().for_each(|(id, coin)| rig.run(&format!("entity(\"{id}\").coin = {coin}")));
}

#[test]
fn a_watch_speaks_when_the_first_match_comes_and_the_last_goes() {
    let mut rig = rig("{roles: {x: {where: x.coin > 5}}}");
    assert_eq!(rig.director.next_due(), Time::NEVER);
    pay(&mut rig, &[("a", 9), ("b", 9), ("a", 0)]);
    assert_eq!(rig.seen("watch_true", "/roles/x"), ["a"]);
    assert!(rig.seen("watch_false", "").is_empty());
    rig.change("{kind: remove, id: b}");
    assert_eq!(rig.seen("watch_false", "/watch"), ["w"]);
}

#[test]
fn with_each_it_speaks_of_every_match() {
    let mut rig = rig("{each: true, roles: {x: {where: x.coin > 5}}, on_false: emit(\"ruined\", who=x)}");
    pay(&mut rig, &[("a", 9), ("b", 9), ("b", 8), ("a", 0)]);
    assert_eq!(rig.seen("watch_true", "/roles/x"), ["a", "b"]);
    assert_eq!(rig.seen("ruined", "/args/who"), ["a"]);
    assert_eq!(rig.director.watch(&rig.world, &"w".into()).unwrap().matches, [serde_json::json!({"x": "b"})]);
}

#[test]
fn a_running_director_notices_tags_newcomers_and_attributes() {
    // No restore comes between these, so its cache of what has not changed is in play.
    let mut rig = rig("{each: true, roles: {x: {tags: [thief], where: x.coin < 5}}}");
    let changes = [
        "{kind: update, id: a, add_tags: [thief]}",
        "{kind: put, entity: {id: c, tags: [thief]}}",
        "{kind: update, id: a, attrs: {coin: 9}}",
    ];
    for change in changes {
        assert!(!rig.director.advance(&mut rig.world, &mut rig.tickets));
        rig.change(change);
    }
    assert_eq!(rig.seen("watch_true", "/roles/x"), ["a", "c"]);
    assert_eq!(rig.seen("watch_false", "/roles/x"), ["a"]);
}

#[test]
fn drift_is_noticed_at_an_instant_that_does_not_depend_on_steps() {
    for step in [Time::SECOND.times(7), Time::SECOND.times(70)] {
        let mut rig = rig("{roles: {x: {where: x.thirst > 0.01}}}");
        while rig.world.now() < Time::MINUTE {
            rig.pass(step);
        }
        assert_eq!(rig.seen("watch_true", "/time"), [40]);
    }
}

#[test]
fn every_spaces_the_tests_out() {
    let mut rig = rig("{every: 1m, roles: {x: {where: x.coin > 5}}}");
    pay(&mut rig, &[("a", 9)]);
    rig.pass(Time::HOUR);
    assert_eq!(rig.seen("watch_true", "/time"), [60]);
}

#[test]
fn a_watch_that_undoes_itself_does_not_stop_the_clock() {
    let rig = rig("{where: not lit, on_true: lit = true, on_false: lit = false}");
    assert_eq!((rig.seen("watch_true", "").len(), rig.director.next_due()), (8, Time::SECOND.times(10)));
    assert_eq!(rig.seen("limit_reached", "/watch"), ["w"]);
    assert!(!rig.director.watch(&rig.world, &"w".into()).unwrap().complete);
}

fn paupers(size: usize, settings: &str) -> Rig {
    let entities: Vec<_> = (0..size).map(|number| format!("{{id: n{number}}}")).collect();
    Rig::new(&format!(
        "{{settings: {{{settings}}}, attributes: {{coin: {{type: number}}}}, entities: [{}],
          watches: {{w: {{each: true, roles: {{x: {{where: x.coin < 1}}}}}}}}}}",
        entities.join(", ")
    ))
}

#[test]
fn a_watch_follows_everyone_and_stores_only_what_changed() {
    let mut rig = paupers(2_500, "");
    pay(&mut rig, &[("n2400", 9)]);
    assert_eq!((rig.seen("watch_true", "").len(), rig.seen("watch_false", "/roles/x")), (2_500, vec!["n2400".into()]));
    // The match, and the watch's own record.
    assert_eq!(rig.last_batch, 2);
}

#[test]
fn a_search_that_is_cut_short_says_so_and_reports_nobody_gone() {
    let mut rig = paupers(600, "casting_budget: 300");
    pay(&mut rig, &[("n0", 9), ("n599", 9)]);
    assert!(rig.seen("watch_false", "").is_empty());
    assert_eq!(rig.seen("limit_reached", "/watch"), ["w"]);
    assert!(!rig.director.watch(&rig.world, &"w".into()).unwrap().complete);
}

#[test]
fn a_match_ends_with_a_removed_member_even_between_tests() {
    let mut rig = rig("{each: true, every: 1h, roles: {x: {}}, on_false: 'emit(\"lost\", gone=x == nobody)'}");
    rig.change("{kind: remove, id: a}");
    assert_eq!(
        (rig.seen("watch_false", "/roles/x"), rig.seen("lost", "/args/gone")),
        (vec!["a".into()], vec![true.into()])
    );
    rig.change("{kind: put, entity: {id: a}}");
    rig.pass(Time::HOUR);
    assert_eq!(rig.seen("watch_true", "/roles/x"), ["a", "b", "a"]);
}

#[test]
fn without_each_a_removed_member_becomes_nobody() {
    let mut rig = rig("{roles: {x: {where: x.coin > 5}}}");
    pay(&mut rig, &[("a", 9), ("b", 9)]);
    rig.change("{kind: remove, id: a}");
    assert_eq!(rig.director.watch(&rig.world, &"w".into()).unwrap().matches, [serde_json::json!({"x": null})]);
    assert!(rig.seen("watch_false", "").is_empty());
}
