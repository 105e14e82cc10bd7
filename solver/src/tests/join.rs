//! The join, on patterns of the kind that it takes, held to the general one and to brute force.

use std::collections::BTreeSet;

use world_model::{EntityId, Rng};

use super::brute::MembersByRole;
use super::live::TestRules;
use super::{brute, generate, graph, pattern, seeds};
use crate::budget::Budget;
use crate::join::{self, JoinGoal};
use crate::search::{CastSearch, SearchAim};
use crate::{CastProblem, Cooldown, DEFAULT_BUDGET, Mode, Solution, Status, solve};

fn join(problem: &CastProblem, goal: JoinGoal) -> Option<Solution> {
    join::run(problem, goal, &Budget::new(DEFAULT_BUDGET)).ok()
}

fn required(problem: &CastProblem) -> BTreeSet<MembersByRole> {
    let budget = Budget::new(DEFAULT_BUDGET);
    let mut search = CastSearch::new(problem, SearchAim::Required, &budget);
    std::iter::from_fn(|| search.advance().then(|| search.cast().members)).collect()
}

/// Returns whether the join settled it.
fn assert_agrees(problem: &CastProblem, case: &str) -> bool {
    let Some(listed) = join(problem, JoinGoal::List(usize::MAX)) else { return false };
    let (truth, count) = (required(problem), listed.casts.len());
    let top = listed.casts.iter().map(|cast| cast.score).reduce(f64::max);
    let listed: BTreeSet<_> = listed.casts.into_iter().map(|cast| cast.members).collect();
    assert_eq!((&listed, count), (&truth, truth.len()), "{case}");
    for goal in [JoinGoal::Exists, JoinGoal::Any, JoinGoal::Best] {
        let Some(found) = join(problem, goal) else { continue };
        assert_eq!(found.casts.len(), truth.len().min(1), "{case}");
        assert!(found.casts.iter().all(|cast| truth.contains(&cast.members)), "{case}");
        let is_top = |score: f64| top.is_some_and(|top| (score - top).abs() < 1e-9);
        assert!(goal != JoinGoal::Best || found.casts.iter().all(|cast| is_top(cast.score)), "{case}");
    }
    true
}

#[test]
fn it_lists_what_brute_force_does() {
    let mut settled = 0;
    for seed in seeds(600) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (generate::world(rng, 7), generate::spec(rng, 5));
        let pattern = pattern(&world, &spec);
        let Some(found) = join(&CastProblem::new(&pattern, &world), JoinGoal::List(usize::MAX)) else { continue };
        let mut truth = brute::casts(&pattern, &world, |_| true);
        truth.retain(|members, _| members.iter().zip(pattern.roles()).all(|(members, role)| members.len() == role.min));
        assert_eq!(found.casts.len(), truth.len(), "seed {seed}: {spec}");
        assert!(found.casts.iter().all(|cast| truth.get(&cast.members) == Some(&cast.score)), "seed {seed}: {spec}");
        settled += 1;
    }
    assert!(settled > seeds(600).end / 5, "it settled only {settled}");
}

/// Chains, stars and circles of up to six roles, where a wrong jump back or a wrong bound would lose casts.
pub(super) fn web(rng: &mut Rng) -> String {
    let ties = ["linked(A, 'knows', B)", "linked(A, 'likes', B)", "dist(A, B) <= 1", "A == B.idol"];
    let more = ["A.coin > B.coin", "not linked(A, 'knows', B)", "dist(A, B) < 6", "A.job != B.job", ties[0]];
    let own =
        ["A.coin > 2", "A.mood < 0.5", "not A.brave", "A.coin % 3 != 0", "any(x.brave for x in links(A, 'knows'))"];
    let last = 2 + rng.below(4);
    let role = |role: usize| {
        let mut conditions = vec![(*rng.pick(&own), role, role)];
        for (forms, chance) in [(&ties[..], 1.0), (&more[..], 0.5)].into_iter().filter(|_| role > 0) {
            let (form, earlier) = (*rng.pick(forms), rng.below(role));
            let (a, b) = if rng.chance(0.5) { (role, earlier) } else { (earlier, role) };
            conditions.extend(rng.chance(chance).then_some((form, a, b)));
        }
        let fill =
            |(form, a, b): (&str, usize, usize)| form.replace('A', &format!("r{a}")).replace('B', &format!("r{b}"));
        let conditions: Vec<_> = conditions.into_iter().map(fill).collect();
        let count = if role == last && rng.chance(0.4) { "count: 2, " } else { "" };
        let score = fill((*rng.pick(&["0", "A.coin", "A.mood", "-A.coin"]), role, role));
        format!("r{role}: {{{count}where: {conditions:?}, score: '{score}'}}")
    };
    format!("roles: {{{}}}", (0..=last).map(role).collect::<Vec<_>>().join(", "))
}

#[test]
fn it_agrees_with_search_under_rules_and_in_districts() {
    let (mut settled, mut castable) = (0, 0);
    for seed in seeds(150) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (generate::world(rng, 80), web(rng));
        let (pattern, case) = (pattern(&world, &spec), format!("seed {seed}: {spec}"));
        let problem = CastProblem::new(&pattern, &world).seed(seed);
        if !assert_agrees(&problem, &case) {
            continue;
        }
        let all = required(&problem);
        (settled, castable) = (settled + 1, castable + u64::from(!all.is_empty()));
        let pair =
            |members: &MembersByRole| BTreeSet::from([0, 1].map(|role| members[role][0].index())).into_iter().collect();
        let rules = TestRules {
            held: (0..8).map(|_| rng.below(82)).collect(),
            cooldowns: vec![Cooldown { id: 1, roles: [0, 1][..].into(), each: false }],
            cooling: all.iter().step_by(3).map(pair).collect(),
            ..TestRules::default()
        };
        assert_agrees(&problem.clone().rules(&rules), &case);
        let (role, among) =
            (rng.below(pattern.roles().len()), (0..30).map(|_| EntityId::from_index(rng.below(80))).collect());
        assert_agrees(&problem.focus(role, &among), &case);
    }
    let tried = seeds(150).end;
    assert!(
        settled > tried / 2 && castable > tried / 4 && castable < settled,
        "{settled} settled, {castable} castable"
    );
}

#[test]
fn a_costly_condition_is_not_tested_again_once_the_budget_is_spent() {
    let world = graph(200, |_, b| b == 0);
    let costly = "len([x for x in links(a, 'knows') for y in links(a, 'knows') + [b]]) == 7";
    let star = pattern(
        &world,
        &format!("roles: {{a: {{where: a.coin == 0}}, b: {{where: [\"linked(a, 'knows', b)\", \"{costly}\"]}}}}"),
    );
    let solution = solve(&CastProblem::new(&star, &world), Mode::Any, 50_000);
    assert_eq!(solution.status(), Status::OutOfBudget);
    assert!(solution.work < 400_000, "{}", solution.work);
}

#[test]
fn the_anchor_is_the_rarest_role_unless_another_is_preferred() {
    let world = graph(300, |a, b| a == b + 1);
    let pair = pattern(&world, "roles: {a: {}, b: {where: [b.coin >= 290, \"linked(a, 'knows', b)\"]}}");
    let problem = CastProblem::new(&pair, &world);
    let roles = [problem.anchor_role(|_| true), problem.anchor_role(|role| role == 0)];
    assert_eq!(roles.map(|role| role.unwrap().0), [1, 0]);
}
