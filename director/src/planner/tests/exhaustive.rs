//! The planner against a solution that shares nothing with it: try every policy, and solve each one's equations.

use crate::planner::{ActorChoice, PlanningProblem, Policy, RuleOwner};
use world_model::Rng;

use super::planning::{at, problem, rule};

const PLACES: usize = 5;

fn random_problem(rng: &mut Rng, actors: &[RuleOwner]) -> PlanningProblem {
    let random_rule = |rng: &mut Rng| {
        let from = rng.below(PLACES);
        let mut to = vec![((from + 1 + rng.below(PLACES - 1)) % PLACES, 1.0)];
        to.extend((0..rng.below(3)).map(|_| (rng.below(PLACES), *rng.pick(&[0.5, 1.0, 3.0]))));
        rule(*rng.pick(actors), from, &to, *rng.pick(&[0.5, 1.0, 2.0]), *rng.pick(&[0.0, 0.0, 0.25, 1.0, 2.5]))
    };
    let rules = (0..5 + rng.below(6)).map(|_| random_rule(rng)).collect();
    let worths = [-3.0, 0.0, 0.0, 0.0, 4.0, 10.0];
    let desires: Vec<_> = (0..PLACES).map(|place| (place, [*rng.pick(&worths), *rng.pick(&worths)])).collect();
    problem(rules, &desires)
}

/// What each place is worth to `actor` if he keeps to `policy` and the others use the rules in `expected`.
/// `None` if the policy never comes to rest.
fn worth(problem: &PlanningProblem, actor: usize, policy: &[ActorChoice], expected: &[usize]) -> Option<Vec<f64>> {
    let mut rows = [[0.0; PLACES + 1]; PLACES];
    for (place, row) in rows.iter_mut().enumerate() {
        row[place] = 1.0;
        if policy[place] == ActorChoice::Rest {
            row[PLACES] = problem.desires[place].worth[actor];
            continue;
        }
        let racing = problem.rules.iter().enumerate().filter(|(number, rule)| {
            let used =
                rule.by == RuleOwner::Chance || expected.contains(number) || policy[place] == ActorChoice::Act(*number);
            used && rule.test.needs == [place]
        });
        let total: f64 = racing.clone().map(|(_, rule)| rule.rate).sum();
        if total == 0.0 {
            return None;
        }
        for (_, rule) in racing {
            let weights: f64 = rule.outcomes.iter().map(|outcome| outcome.weight).sum();
            for outcome in &rule.outcomes {
                row[outcome.gives[0]] -= rule.rate / total * outcome.weight / weights;
            }
        }
        if let ActorChoice::Act(number) = policy[place] {
            row[PLACES] = -problem.rules[number].effort;
        }
    }
    eliminate(rows)
}

fn eliminate(mut rows: [[f64; PLACES + 1]; PLACES]) -> Option<Vec<f64>> {
    for column in 0..PLACES {
        let pivot = (column..PLACES).find(|row| rows[*row][column].abs() > 1e-9)?;
        rows.swap(column, pivot);
        let pivot = rows[column].map(|cell| cell / rows[column][column]);
        rows = rows.map(|row| std::array::from_fn(|cell| row[cell] - row[column] * pivot[cell]));
        rows[column] = pivot;
    }
    Some(rows.iter().map(|row| row[PLACES]).collect())
}

fn every_policy(problem: &PlanningProblem, actor: usize) -> Vec<Vec<ActorChoice>> {
    (0..PLACES).fold(vec![vec![]], |policies, place| {
        let rules = problem.rules.iter().enumerate();
        let own = rules.filter(|(_, rule)| rule.by == RuleOwner::Agent(actor) && rule.test.needs == [place]);
        let choices = own.map(|(number, _)| ActorChoice::Act(number)).chain([ActorChoice::Rest, ActorChoice::Wait]);
        choices.flat_map(|choice| policies.iter().map(move |policy| [&policy[..], &[choice]].concat())).collect()
    })
}

/// Checks that the actor's values are the best there are, and that his choices earn them. Returns how often he acts.
fn check(problem: &PlanningProblem, plan: &Policy, actor: usize) -> usize {
    let verdict = |actor, place| plan.find(&at(place)).map(|state| plan.verdict(actor, state));
    let policy = |actor| (0..PLACES).map(move |place| verdict(actor, place).map_or(ActorChoice::Rest, |v| v.choice));
    let acts =
        |actor| policy(actor).filter_map(|choice| if let ActorChoice::Act(rule) = choice { Some(rule) } else { None });
    let expected: Vec<usize> = acts(1 - actor).collect();
    let policies = every_policy(problem, actor);
    let all: Vec<_> = policies.iter().filter_map(|policy| worth(problem, actor, policy, &expected)).collect();
    let earned = worth(problem, actor, &policy(actor).collect::<Vec<_>>(), &expected).expect("the plan comes to rest");
    for (place, verdict) in (0..PLACES).filter_map(|place| Some((place, verdict(actor, place)?))) {
        let best = all.iter().map(|values| values[place]).fold(f64::MIN, f64::max);
        assert!((verdict.value - best).abs() < 1e-6, "{verdict:?} is not {best} at {place} in {problem:?}");
        assert!((earned[place] - best).abs() < 1e-6, "the plan earns {earned:?}, not {best} at {place} in {problem:?}");
    }
    acts(actor).count()
}

#[test]
fn one_actor_gets_the_best_of_all_policies() {
    let mut actions = 0;
    for seed in 0..300 {
        let problem = random_problem(&mut Rng::new(seed), &[RuleOwner::PLANNER, RuleOwner::PLANNER, RuleOwner::Chance]);
        actions += check(&problem, &Policy::new(&problem, &at(0)).unwrap(), 0);
    }
    assert!(actions > 200, "only {actions} actions were planned");
}

#[test]
fn two_actors_each_answer_the_other_best() {
    let mut actions = 0;
    for seed in 0..300 {
        let problem =
            random_problem(&mut Rng::new(seed), &[RuleOwner::PLANNER, RuleOwner::Agent(1), RuleOwner::Chance]);
        let plan = Policy::new(&problem, &at(0)).unwrap();
        check(&problem, &plan, 0);
        if plan.settled() {
            actions += check(&problem, &plan, 1);
        }
    }
    assert!(actions > 80, "the second actor planned only {actions} actions");
}

#[test]
fn a_verdict_does_not_depend_on_where_planning_began() {
    for seed in 0..200 {
        let problem =
            random_problem(&mut Rng::new(seed), &[RuleOwner::PLANNER, RuleOwner::Agent(1), RuleOwner::Chance]);
        let whole = Policy::new(&problem, &at(0)).unwrap();
        for (number, state) in whole.states().iter().enumerate() {
            assert_eq!(Policy::new(&problem, state).unwrap().verdict(0, 0), whole.verdict(0, number), "seed {seed}");
        }
    }
}
