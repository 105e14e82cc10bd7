use serde_json::json;

use crate::theatre::{Theatre, people};

/// A world of four with one manual situation, `s`, whose keys are given.
fn play(keys: &str) -> Theatre {
    let props =
        "{id: p0, kind: object, pos: [0, 1]}, {id: p1, kind: object, pos: [1, 1]}, {id: p2, kind: object, pos: [2, 1]}";
    Theatre::new(
        &format!("{}, {props}", people(4)),
        &format!("  s:\n    start: manual{}", keys.replace('\n', "\n    ")),
    )
}

#[test]
fn phases_loop_and_branch_with_effects_at_each_level() {
    let mut theatre = play(
        "
roles: {a: {}}
variables: {round: 0}
phases:
  - name: again
    play: {a: {wait: 1}}
    effects: [round += 1, log += 'p']
    next: [{if: round < 3, effects: log += 'b', to: again}, {to: won}]
  - {name: skipped, effects: log += '!'}
outcomes: {won: {effects: log += 'o'}, completed: {effects: log += '!'}}
effects: log += 'e'",
    );
    theatre.start("s", "{a: n0}");
    theatre.step(10);
    assert_eq!(theatre.value("log"), "pbpbpoe");
    assert_eq!(
        [theatre.events("scene_ended", "time"), theatre.events("scene_ended", "ending")],
        [json!([3]), json!(["won"])]
    );
    assert_eq!(
        theatre.value("[times(entity('n0'), l) for l in ['s', 's.a', 's:won', 's:completed', 's:aborted']]"),
        json!([1, 1, 1, 1, 0])
    );
}

#[test]
fn weighted_branches_are_drawn_in_proportion() {
    let mut theatre = play(
        "\nroles: {}\nphases: [{next: [{weight: 3, to: x}, {weight: 0, to: aborted}, {weight: 1, to: y}]}]\noutcomes: {x: {}, y: {}}",
    );
    (0..400).for_each(|_| _ = theatre.start("s", "{}"));
    let (x, y) = (theatre.value("times('s:x')").as_i64().unwrap(), theatre.value("times('s:y')").as_i64().unwrap());
    assert!(x + y == 400 && (270..330).contains(&x), "{x} and {y}");
}

#[test]
fn effects_that_cannot_all_apply_leave_only_those_of_the_abort() {
    let mut theatre = play(
        "
roles: {a: {}, b: {}}
outcomes: {completed: {effects: [log += 'no', emit('no')]}, aborted: {effects: log += 'sorry'}}
effects: transfer(a.coin, b.coin, 6)",
    );
    theatre.start("s", "{}");
    assert_eq!((theatre.value("log"), theatre.count("no")), (json!("sorry"), 0));
    assert_eq!(theatre.events("scene_ended", "reason"), json!(["effects_failed"]));
}

#[test]
fn a_loop_that_takes_no_time_is_cut() {
    for phase in [
        "{name: p, next: p}",
        "{name: p, play: {a: {check: true}}, next: p}",
        "{name: p, stay: true, exits: {if: true, to: p}}",
    ] {
        let mut theatre = play(&format!("\nroles: {{a: {{}}}}\nphases: [{phase}]"));
        theatre.start("s", "{}");
        assert_eq!(theatre.events("scene_ended", "reason"), json!(["chain_limit"]), "{phase}");
    }
}

#[test]
fn grace_starts_afresh_each_time_keep_breaks() {
    let mut theatre = play("\nroles: {a: {}}\nkeep: {if: a.coin > 0, grace: 15}\nphases: [{stay: true}]");
    theatre.start("s", "{a: n0}");
    for coin in [0, 1, 0, 0] {
        theatre.change(&format!("{{kind: update, id: n0, attrs: {{coin: {coin}}}}}"));
        theatre.step(14);
    }
    assert_eq!(theatre.events("scene_ended", "time"), json!([28 + 15]));
}

#[test]
fn an_exit_hears_only_events_about_its_own_cast() {
    let mut theatre = play(
        "
roles: {a: {}}
variables: {sum: 0, amount: 0}
phases: [{stay: true}]
exits:
  - {event: tip, bind: {a: to, amount: coins}, if: amount > 0, effects: sum += amount}
  - {if: sum >= 5, to: completed}",
    );
    theatre.start("s", "{a: n0}");
    theatre.start("s", "{a: n1}");
    for args in ["{to: n0, coins: 2}", "{to: n1, coins: -1}", "{to: n2, coins: 9}", "{to: n0}", "{to: n0, coins: many}"]
    {
        theatre.change(&format!("{{kind: emit, name: tip, args: {args}}}"));
    }
    assert_eq!(theatre.running("variables"), json!([{"sum": 2, "amount": 2}, {"sum": 0, "amount": 0}]));
    theatre.change("{kind: emit, name: tip, args: {to: n0, coins: 3}}");
    assert_eq!(theatre.running("id"), json!(["s2"]));
}

#[test]
fn turns_go_round_and_a_barrier_waits_for_the_slowest() {
    let mut theatre = play(
        "
roles: {g: {count: 3, order: -dist(g, entity('n0'))}}
phases:
  - play:
      g:
        - wait: 10 - index(g, self)
        - repeat: {times: 2, run: {turn: [{set: log += self.id}, {wait: 1}]}}
        - barrier: all_spoke
        - set: emit('passed')",
    );
    theatre.start("s", "{g: [n0, n1, n2]}");
    theatre.step(60);
    assert_eq!((theatre.value("log"), theatre.events("passed", "time")), (json!("n2n1n0n2n1n0"), json!([16, 16, 16])));
}

#[test]
fn barriers_wait_neither_for_the_lost_nor_for_each_other() {
    let mut theatre = play(
        "
roles: {a: {}, b: {}, slow: {count: [0, 1]}}
phases:
  - play:
      a: [{barrier: x}, {barrier: y}]
      b: [{barrier: y}, {barrier: x}]
      slow: [{wait: 1h}, {barrier: x}, {barrier: y}]",
    );
    theatre.start("s", "{slow: n3}");
    theatre.step(60);
    theatre.change("{kind: remove, id: n3}");
    assert_eq!(theatre.events("scene_ended", "outcome"), json!(["completed"]));
}

const PROPS: &str = "
roles:
  g: {count: [1, 3], where: g.coin > 0, join: true, leave: g.coin == 0}
  thing: {kind: object, one_per: g, on_loss: LOSS}
phases: [{stay: true, play: {g: {repeat: {do: take(thing)}}}}]
cleanup: {g: {set: log += thing.id}}";

#[test]
fn props_come_and_go_with_their_holders() {
    let mut theatre = play(&PROPS.replace("LOSS", "continue"));
    theatre.change("{kind: update, id: n3, attrs: {coin: 0}}");
    theatre.start("s", "{}");
    assert_eq!(theatre.running("roles"), json!([{"g": ["n0", "n1", "n2"], "thing": ["p0", "p1", "p2"]}]));
    theatre.change("[{kind: update, id: n1, attrs: {coin: 0}}, {kind: remove, id: p0}]");
    assert_eq!(
        (theatre.running("roles"), theatre.value("log")),
        (json!([{"g": ["n2"], "thing": ["p2"]}]), json!("p1"))
    );
    assert_eq!(theatre.events("scene_left", "entity"), json!(["n0", "p0", "n1", "p1"]));
    theatre.run("transfer(entity('n0').coin, entity('n3').coin, 5)");
    theatre.step(10);
    assert_eq!(theatre.running("roles"), json!([{"g": ["n2", "n3"], "thing": ["p2", "p1"]}]));
    assert_eq!(theatre.actions("n3")[0]["args"], json!({"thing": "p1"}));
}

#[test]
fn a_recast_prop_restarts_its_holder() {
    let mut theatre = play(&PROPS.replace("LOSS", "recast").replace("[1, 3]", "[1, 2]"));
    theatre.start("s", "{g: [n0, n1], thing: [p0, p1]}");
    theatre.change("{kind: remove, id: p0}");
    assert_eq!(theatre.actions("n0")[0]["args"], json!({"thing": "p2"}));
}

#[test]
fn an_understudy_is_judged_only_by_the_conditions_that_name_his_role() {
    let mut theatre = play(
        "\nroles: {a: {where: a.coin == 5}, b: {on_loss: recast}}\nwhere: b.coin >= a.coin\nphases: [{stay: true}]",
    );
    theatre.start("s", "{a: n0, b: n1}");
    theatre.run("[entity('n0').coin = 7, entity('n3').coin = 8]");
    theatre.change("{kind: update, id: n1, held: true}");
    assert_eq!(theatre.running("roles"), json!([{"a": ["n0"], "b": ["n3"]}]));
}

#[test]
fn a_member_who_was_held_may_come_back_as_an_understudy() {
    let mut theatre =
        play("\nroles: {a: {on_loss: recast, where: \"dist(a, entity('n0')) < 2\"}}\nphases: [{stay: true}]");
    theatre.start("s", "{a: n0}");
    theatre.change("[{kind: update, id: n0, held: true}, {kind: update, id: n0, held: false}]");
    assert_eq!(theatre.running("roles"), json!([{"a": ["n1"]}]));
    theatre.change("{kind: remove, id: n1}");
    assert_eq!(theatre.running("roles"), json!([{"a": ["n0"]}]));
}

#[test]
fn understudies_who_all_fail_run_out() {
    let mut theatre = play("\nroles: {a: {on_loss: recast}}\nphases: [{play: {a: {check: false}}}]");
    theatre.start("s", "{}");
    assert_eq!((theatre.count("scene_joined"), theatre.events("scene_ended", "reason")), (3, json!(["lost"])));
}

#[test]
fn a_role_that_is_only_referred_to_is_lost_by_removal_alone() {
    let mut theatre = play("\nroles: {a: {reserve: false}}\nphases: [{stay: true}]");
    theatre.start("s", "{a: n0}");
    theatre.change("{kind: update, id: n0, held: true}");
    assert_eq!(theatre.count("scene_ended"), 0);
    theatre.change("[{kind: remove, id: n0}, {kind: put, entity: {id: n0}}]");
    assert_eq!(theatre.events("scene_ended", "detail"), json!(["n0, the a, was removed"]));
}

#[test]
fn an_overlay_goes_over_a_lesser_scene_and_takes_nothing_from_it() {
    let specs = "
  job: {start: manual, roles: {a: {}}, phases: [{play: {a: {do: work()}}}]}
  wave: {start: manual, priority: 1, quiet: true, roles: {a: {overlay: true}}, phases: [{play: {a: {do: tidy()}}}]}";
    let mut theatre = Theatre::new(&people(1), specs);
    theatre.start("job", "{}");
    theatre.start("wave", "{}");
    assert_eq!(theatre.actions("n0").as_array().unwrap().len(), 2);
    assert_eq!(theatre.blockers("wave", "{}")[0]["situation"], "wave");
    theatre.step(10);
    assert_eq!(theatre.events("scene_ended", "outcome"), json!(["completed"]));
    assert_eq!((theatre.value("times('wave')"), theatre.scenes.tallies()[&"wave".into()].completed), (json!(0), 1));
}

#[test]
fn a_scene_finishes_as_it_began_although_its_situation_is_deleted() {
    let mut theatre =
        play("\nroles: {a: {}}\nphases: [{play: {a: {do: work()}}}]\ncleanup: {a: [{do: tidy()}, {set: log += a.id}]}");
    theatre.start("s", "{a: n2}");
    theatre.post("");
    theatre.scenes = theatre.restore(&theatre.records()).unwrap();
    theatre.step(20);
    assert_eq!(
        (theatre.value("log"), theatre.world.boards().count(), theatre.scenes.editions().len()),
        (json!("n2"), 0, 0)
    );
}
