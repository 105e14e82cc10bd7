//! The planner against problems solved by hand.

use crate::planner::graph::MAX_STATES;
use crate::planner::{
    ActorChoice, AtomCounts, GroundDesire, GroundOutcome, GroundRule, PlanningProblem, Policy, RuleOwner, StateTest,
    TooLarge,
};

const ME: RuleOwner = RuleOwner::PLANNER;
const FOE: RuleOwner = RuleOwner::Agent(1);

/// A rule that moves the one token from one atom to one of several, by weight.
pub fn rule(by: RuleOwner, from: usize, to: &[(usize, f64)], rate: f64, effort: f64) -> GroundRule {
    let outcomes =
        to.iter().map(|&(to, weight)| GroundOutcome { weight, takes: vec![from], gives: vec![to] }).collect();
    GroundRule { by, test: StateTest { needs: vec![from], unless: vec![] }, outcomes, effort, rate }
}

fn step(by: RuleOwner, from: usize, to: usize, rate: f64, effort: f64) -> GroundRule {
    rule(by, from, &[(to, 1.0)], rate, effort)
}

pub fn at(atom: usize) -> AtomCounts {
    (0..8).map(|other| u8::from(other == atom)).collect()
}

pub fn problem(rules: Vec<GroundRule>, desires: &[(usize, [f64; 2])]) -> PlanningProblem {
    let desire = |&(atom, worth): &(usize, [f64; 2])| GroundDesire {
        test: StateTest { needs: vec![atom], unless: vec![] },
        worth: worth.to_vec(),
        ends: false,
    };
    PlanningProblem { most: vec![1; 8], actors: 2, rules, desires: desires.iter().map(desire).collect() }
}

#[track_caller]
fn expect(problem: &PlanningProblem, actor: usize, atom: usize, value: f64, choice: ActorChoice) {
    let plan = Policy::new(problem, &at(0)).unwrap();
    let verdict = plan.verdict(actor, plan.find(&at(atom)).unwrap());
    assert!(plan.settled());
    assert!((verdict.value - value).abs() < 1e-9, "{} is not {value}", verdict.value);
    assert_eq!(verdict.choice, choice);
}

#[test]
fn against_events_of_rate_2_rate_1_wins_a_third_and_rate_2_a_half() {
    let events = [step(RuleOwner::Chance, 0, 2, 1.5, 0.0), step(RuleOwner::Chance, 0, 3, 0.5, 0.0)];
    let race = |actions: &[GroundRule]| problem([actions, &events].concat(), &[(1, [1.0, 0.0])]);
    let (slow, fast) = (step(ME, 0, 1, 1.0, 0.0), step(ME, 0, 1, 2.0, 0.0));
    expect(&race(std::slice::from_ref(&slow)), 0, 0, 1.0 / 3.0, ActorChoice::Act(0));
    expect(&race(&[slow.clone(), fast.clone()]), 0, 0, 0.5, ActorChoice::Act(1));
    // Haste gains 1/6, so it is not worth 0.2.
    expect(&race(&[slow, GroundRule { effort: 0.2, ..fast }]), 0, 0, 1.0 / 3.0, ActorChoice::Act(0));
}

#[test]
fn efforts_add_up_along_a_chain_and_the_cheaper_way_wins() {
    let chain = |shortcut| {
        let rules = [(0, 1, 1.0), (1, 2, 2.0), (2, 3, 3.0), (0, 3, shortcut)];
        problem(rules.map(|(from, to, effort)| step(ME, from, to, 1.0, effort)).to_vec(), &[(3, [10.0, 0.0])])
    };
    expect(&chain(7.0), 0, 3, 10.0, ActorChoice::Rest);
    expect(&chain(7.0), 0, 2, 7.0, ActorChoice::Act(2));
    expect(&chain(7.0), 0, 1, 5.0, ActorChoice::Act(1));
    expect(&chain(7.0), 0, 0, 4.0, ActorChoice::Act(0));
    expect(&chain(5.0), 0, 0, 5.0, ActorChoice::Act(3));
}

#[test]
fn nothing_is_done_whose_gain_is_below_its_effort() {
    let desires = [(0, [4.0, 0.0]), (1, [10.0, 0.0])];
    expect(&problem(vec![step(ME, 0, 1, 1.0, 6.5)], &desires), 0, 0, 4.0, ActorChoice::Rest);
    expect(&problem(vec![step(ME, 0, 1, 1.0, 5.5)], &desires), 0, 0, 4.5, ActorChoice::Act(0));
    let comes_anyway = vec![step(ME, 0, 1, 1.0, 0.5), step(RuleOwner::Chance, 0, 1, 0.1, 0.0)];
    expect(&problem(comes_anyway, &desires), 0, 0, 10.0, ActorChoice::Wait);
}

#[test]
fn a_try_that_may_change_nothing_is_paid_for_each_time() {
    // One try in four works, so four are expected.
    let picking = vec![rule(ME, 0, &[(0, 3.0), (1, 1.0)], 1.0, 2.0)];
    expect(&problem(picking, &[(1, [10.0, 0.0])]), 0, 0, 2.0, ActorChoice::Act(0));
}

#[test]
fn a_setback_is_climbed_again() {
    // v0 = v1 - 1 and v1 = (10 + v0) / 2 - 1.
    let rules = vec![step(ME, 0, 1, 1.0, 1.0), step(ME, 1, 2, 1.0, 1.0), step(RuleOwner::Chance, 1, 0, 1.0, 0.0)];
    let climb = problem(rules, &[(2, [10.0, 0.0])]);
    expect(&climb, 0, 0, 6.0, ActorChoice::Act(0));
    expect(&climb, 0, 1, 7.0, ActorChoice::Act(1));
}

#[test]
fn an_opponent_is_expected_only_where_it_pays_him() {
    // The short way passes 1, where the foe can ambush at rate 3. The long way costs 6.
    let ambush = |effort| {
        let rules = vec![
            step(ME, 0, 1, 1.0, 1.0),
            step(ME, 1, 2, 1.0, 1.0),
            step(ME, 0, 2, 1.0, 6.0),
            step(FOE, 1, 3, 3.0, effort),
        ];
        problem(rules, &[(2, [12.0, 0.0]), (3, [0.0, 8.0])])
    };
    expect(&ambush(2.0), 1, 1, 8.0 * 0.75 - 2.0, ActorChoice::Act(3));
    expect(&ambush(2.0), 0, 1, 12.0 * 0.25 - 1.0, ActorChoice::Act(1));
    expect(&ambush(2.0), 0, 0, 6.0, ActorChoice::Act(2));
    expect(&ambush(7.0), 1, 1, 0.0, ActorChoice::Rest);
    expect(&ambush(7.0), 0, 0, 10.0, ActorChoice::Act(0));
}

#[test]
fn another_actor_is_left_to_do_what_he_wants_anyway() {
    let rules = vec![step(ME, 0, 1, 1.0, 1.0), step(FOE, 1, 2, 1.0, 1.0)];
    let bait = problem(rules, &[(2, [10.0, 5.0])]);
    expect(&bait, 0, 1, 10.0, ActorChoice::Wait);
    expect(&bait, 0, 0, 9.0, ActorChoice::Act(0));
}

#[test]
fn actors_who_outguess_each_other_for_ever_are_reported() {
    // It pays him to strike only if I run, and me to run only if he does not strike.
    let rules = vec![step(ME, 0, 1, 1.0, 3.0), step(FOE, 0, 2, 9.0, 1.0), step(RuleOwner::Chance, 0, 2, 1.0, 0.0)];
    let plan = Policy::new(&problem(rules, &[(1, [10.0, 0.0]), (2, [0.0, 10.0])]), &at(0)).unwrap();
    assert!(!plan.settled());
}

#[test]
fn a_circle_that_costs_nothing_is_not_walked_for_ever() {
    let rules = [(0, 1), (1, 0), (1, 2), (2, 1), (2, 3)].map(|(from, to)| step(ME, from, to, 1.0, 0.0));
    let free = problem(rules.to_vec(), &[(3, [1.0, 0.0])]);
    expect(&free, 0, 1, 1.0, ActorChoice::Act(2));
    expect(&free, 0, 2, 1.0, ActorChoice::Act(4));
}

#[test]
fn atoms_are_counted() {
    let test = |needs: &[usize]| StateTest { needs: needs.to_vec(), unless: vec![] };
    let outcome =
        |takes: &[usize], gives| vec![GroundOutcome { weight: 1.0, takes: takes.to_vec(), gives: vec![gives] }];
    let earn = GroundRule { by: ME, test: test(&[]), outcomes: outcome(&[], 0), effort: 1.0, rate: 1.0 };
    let buy = GroundRule { test: test(&[0, 0, 0]), outcomes: outcome(&[0, 0, 0], 1), ..earn.clone() };
    let desires = vec![GroundDesire { test: test(&[1]), worth: vec![10.0], ends: true }];
    let plan = Policy::new(&PlanningProblem { most: vec![5, 1], actors: 1, rules: vec![earn, buy], desires }, &[0, 0])
        .unwrap();
    assert_eq!(plan.verdict(0, 0).value, 6.0);
    assert_eq!(plan.verdict(0, plan.find(&[3, 0]).unwrap()).choice, ActorChoice::Act(1));
    assert_eq!(plan.states().len(), 6 + 3);
}

#[test]
fn a_graph_past_the_limit_is_refused() {
    let counters = |most: [u8; 2]| {
        let outcomes = |atom| vec![GroundOutcome { weight: 1.0, takes: vec![], gives: vec![atom] }];
        let rule =
            |atom| GroundRule { by: ME, test: StateTest::default(), outcomes: outcomes(atom), effort: 1.0, rate: 1.0 };
        Policy::new(
            &PlanningProblem { most: most.to_vec(), actors: 1, rules: vec![rule(0), rule(1)], desires: vec![] },
            &[0, 0],
        )
    };
    assert_eq!(counters([99, 99]).unwrap().states().len(), MAX_STATES);
    assert_eq!(counters([99, 100]).unwrap_err(), TooLarge::States);
}
