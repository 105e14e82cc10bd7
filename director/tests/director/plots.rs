use director::PlotStatus;
use world_model::Time;
use world_model::testing::entity;

use crate::support::Rig;

const TRIAL: &str = r#"
entities: [{id: wit}, {id: judge}]
situations: {testimony: {roles: {witness: {}}}, search: {roles: {}}, trial: {roles: {}}}
plots:
  case:
    params: [witness]
    args: {witness: wit}
    atoms: {alive: exists(witness), proof: {}, jailed: {}, freed: {}}
    rules:
      testify: {needs: alive, gives: proof, effort: 1, request: {situation: testimony, pin: {witness: witness}}}
      search: {gives: proof, effort: 3, request: search, within: 2h}
      try:
        takes: proof
        request: trial
        outcomes: [{weight: 3, gives: jailed}, {ending: acquitted, gives: freed}]
    endings:
      justice: {needs: jailed, desire: 12, effects: emit("closed", by=witness)}
      scandal: {needs: freed, desire: 0}
"#;

#[test]
fn a_plot_takes_the_cheapest_way_to_its_ending() {
    let mut rig = Rig::new(TRIAL);
    assert_eq!(rig.tickets.booked[0].pins, [("witness".into(), vec![entity(&rig.world, "wit")])]);
    rig.play();
    rig.play();
    assert_eq!(rig.booked(), ["testimony", "trial"]);
    assert_eq!(rig.seen("plot_ended", "/ending"), ["justice"]);
    assert_eq!(rig.seen("closed", "/args/by"), ["wit"]);
    assert_eq!(rig.director.next_due(), Time::NEVER);
}

#[test]
fn the_graph_shows_values_and_the_way_hoped_for() {
    let graph = Rig::new(TRIAL).plot("case").graph.unwrap();
    assert_eq!((graph.states[0].value, &graph.states[0].atoms[..]), (8.0, &["alive".to_owned()][..]));
    let way: Vec<_> = graph.plan.iter().map(|edge| graph.edges[*edge].rule.as_str()).collect();
    assert_eq!(way, ["testify", "try"]);
    let trial = &graph.edges[graph.plan[1]];
    assert_eq!(trial.outcomes.iter().map(|lead| lead.probability).collect::<Vec<_>>(), [0.75, 0.25]);
    assert_eq!(graph.states[trial.outcomes[0].to].ending.as_deref(), Some("justice"));
}

#[test]
fn a_spoilt_way_is_left_for_another() {
    let mut rig = Rig::new(TRIAL);
    rig.change("{kind: remove, id: wit}");
    assert_eq!((rig.booked(), &rig.tickets.withdrawn[..]), (vec!["testimony", "search"], &["t1".into()][..]));
}

#[test]
fn a_rule_that_fails_is_set_aside_for_a_time() {
    let mut rig = Rig::new(TRIAL);
    rig.cast();
    rig.finish("aborted", "");
    rig.event("ticket_expired", &[("ticket", "t2"), ("reason", "deadline")]);
    assert_eq!(rig.seen("plot_setback", "/rule"), ["testify", "search"]);
    assert_eq!(rig.plot("case").graph.unwrap().states[0].choice, "rest");
    rig.pass(Time::HOUR);
    assert_eq!(rig.booked(), ["testimony", "search", "testimony"]);
}

#[test]
fn a_ticket_that_is_never_heard_of_again_counts_as_failed() {
    let mut rig = Rig::new(TRIAL);
    rig.pass(Time::HOUR + Time::SECOND);
    assert_eq!(rig.booked(), ["testimony", "search"]);
}

#[test]
fn the_scene_says_which_outcome_it_was() {
    let mut rig = Rig::new(TRIAL);
    rig.play();
    rig.cast();
    rig.finish("completed", "acquitted");
    assert_eq!(rig.plot("case").ending.as_deref(), Some("scandal"));
}

#[test]
fn a_plot_is_stopped_and_started_afresh_with_other_people() {
    let mut rig = Rig::new(TRIAL);
    rig.play();
    let (name, judge) = (director::RunKey::only(&"case".into()), entity(&rig.world, "judge"));
    rig.director.stop(&mut rig.world, &mut rig.tickets, &name);
    rig.pass(Time::DAY);
    assert_eq!((rig.plot("case").status, &rig.tickets.withdrawn[..]), (PlotStatus::Stopped, &["t2".into()][..]));
    rig.director.start(&mut rig.world, &mut rig.tickets, &name, [("witness".into(), judge)].into()).unwrap();
    rig.settle();
    assert_eq!(rig.tickets.booked[2].pins, [("witness".into(), vec![judge])]);
}

#[test]
fn atoms_follow_events_by_their_arguments() {
    let mut rig = Rig::new(
        r#"
entities: [{id: a, tags: [juror]}, {id: b, tags: [juror]}]
plots:
  bribery:
    when: hour >= 1
    atoms:
      bribed: {params: [juror], max: 2, gained: {event: paid, bind: {juror: to}}, lost: {event: repented, bind: {juror: who}}}
    rules: {}
    endings:
      bought: {for: {j: tagged("juror")}, needs: [bribed(j), bribed(j)], desire: 1, effects: emit("bought", who=j)}
"#,
    );
    rig.emit("paid", "to: a");
    assert_eq!(rig.plot("bribery").status, PlotStatus::Pending);
    rig.pass(Time::HOUR);
    for (name, args) in [("paid", "to: a"), ("paid", "to: b"), ("repented", "who: a"), ("paid", "to: a")] {
        rig.emit(name, args);
    }
    assert_eq!(rig.plot("bribery").graph.unwrap().states[0].atoms, ["bribed(a)", "bribed(b)"]);
    rig.emit("paid", "to: b");
    assert_eq!(rig.seen("bought", "/args/who"), ["b"]);
}

#[test]
fn an_event_is_given_time_to_be_answered() {
    let mut rig = Rig::new(
        r#"
plots:
  lure:
    atoms: {came: {gained: arrived}}
    rules:
      letter: {gives: came, effort: 1, effects: emit("letter"), within: 10m}
      crier: {gives: came, effort: 2, effects: emit("crier")}
    endings: {done: {needs: came, desire: 5}}
"#,
    );
    rig.pass(Time::MINUTE.times(20));
    rig.emit("arrived", "");
    assert_eq!(rig.seen("plot_step", "/time"), [0, 600]);
    assert_eq!(rig.seen("crier", "/cause/plot"), ["lure"]);
    assert_eq!(rig.seen("plot_ended", "/time"), [1200]);
}

#[test]
fn a_plot_that_goes_round_in_circles_does_not_stop_the_clock() {
    // Each rule claims to finish the matter, and only flips a switch.
    let mut rig = Rig::new(
        r#"
variables: {lit: {type: bool}}
plots:
  fidget:
    atoms: {lit: lit, done: "false"}
    rules:
      light: {unless: lit, gives: done, effects: lit = true}
      douse: {needs: lit, gives: done, effects: lit = false}
    endings: {done: {needs: done, desire: 1}}
"#,
    );
    rig.pass(Time::SECOND.times(10));
    assert_eq!(rig.seen("plot_step", "").len(), 128);
}

#[test]
fn a_plot_that_outgrows_the_planner_says_so_and_recovers() {
    let people: Vec<String> = (0..14).map(|n| format!("{{id: p{n}}}")).collect();
    let mut rig = Rig::new(&format!(
        r#"
entities: [{}]
plots:
  rounds:
    atoms: {{met: {{params: [p]}}, never: "false"}}
    rules: {{meet: {{for: {{p: tagged("guest")}}, gives: met(p), effort: 1}}}}
    endings: {{done: {{needs: never, desire: 1}}}}
"#,
        people.join(", ")
    ));
    rig.run(&(0..14).map(|n| format!("- tag(entity(\"p{n}\"), \"guest\")\n")).collect::<String>());
    rig.pass(Time::SECOND);
    assert_eq!(rig.seen("plot_refused", "/detail"), ["its graph has more than 10000 states"]);
    rig.run(&(3..14).map(|n| format!("- untag(entity(\"p{n}\"), \"guest\")\n")).collect::<String>());
    rig.pass(Time::SECOND);
    assert_eq!(rig.plot("rounds").status, PlotStatus::Running);
}

#[test]
fn a_plot_waits_for_a_rule_that_comes_back_and_gives_every_target_a_turn() {
    let mut rig = Rig::new(
        r#"
entities: [{id: a, tags: [mark]}, {id: b, tags: [mark]}, {id: c, tags: [mark]}]
situations: {rob: {start: manual, roles: {mark: {}}}}
plots:
  p:
    retry: 1s
    atoms: {loot: {}}
    rules:
      rob: {for: {x: 'tagged("mark")'}, if: hour >= 1, gives: loot, effort: 'index(tagged("mark"), x)', request: {situation: rob, pin: {mark: x}}}
    endings: {rich: {needs: loot, desire: 10}}
"#,
    );
    rig.pass(Time::HOUR);
    for _ in 0..7 {
        rig.cast();
        rig.pass(Time::MINUTE);
        rig.finish("aborted", "");
    }
    assert_eq!(rig.seen("plot_step", "/args/x"), ["a", "b", "a", "b", "c", "a", "c", "b"]);
}

#[test]
fn a_removed_argument_is_nobody_for_good_and_what_he_did_is_remembered() {
    let mut rig = Rig::new(
        r#"
entities: [{id: mara}]
situations: {trial: {start: manual, roles: {a: {}}}}
plots:
  p:
    params: [witness]
    args: {witness: mara}
    atoms: {heard: {params: [x]}, judged: {}}
    rules:
      hear: {if: exists(witness), gives: heard(witness), effort: 1}
      judge: {needs: heard(witness), gives: judged, request: trial}
    endings: {done: {needs: judged, desire: 10, effects: 'emit("closed", gone=witness == nobody)'}}
"#,
    );
    rig.change("{kind: remove, id: mara}");
    rig.change("{kind: put, entity: {id: mara}}");
    assert!(rig.plot("p").args["witness"].is_null() && rig.tickets.withdrawn.is_empty());
    rig.play();
    assert_eq!(rig.seen("closed", "/args/gone"), [true]);
}

#[test]
fn a_long_run_of_steps_in_one_instant_pauses_says_so_and_goes_on() {
    let needs = ["n"; 70].join(", ");
    let mut rig = Rig::new(&format!(
        "plots: {{p: {{atoms: {{n: {{max: 70}}}}, rules: {{add: {{gives: n}}}}, endings: {{full: {{needs: [{needs}], desire: 1}}}}}}}}"
    ));
    assert_eq!(rig.seen("limit_reached", "/plot"), ["p"]);
    rig.pass(Time::MINUTE);
    assert_eq!(rig.seen("plot_ended", "/time"), [10]);
}
