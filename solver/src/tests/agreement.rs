//! Search, SAT and brute force give the same answers.

use std::collections::BTreeMap;

use world_model::{EntityId, Rng, World};

use super::brute::{self, MembersByRole};
use super::{generate, pattern, seeds};
use crate::budget::Budget;
use crate::search::{CastSearch, SearchAim};
use crate::solution::FindResult;
use crate::{CastProblem, DEFAULT_BUDGET, Mode, Status, sat, solve};

type Truth = BTreeMap<MembersByRole, f64>;

fn each_problem(usual: u64, size: usize, seats: usize, check: impl Fn(&CastProblem, &Truth, &mut Rng, &str)) {
    let mut castable = 0;
    for seed in seeds(usual) {
        let rng = &mut Rng::new(seed).and(size as u64);
        let (world, spec) = (generate::world(rng, size), generate::spec(rng, seats));
        let pattern = pattern(&world, &spec);
        let truth = brute::casts(&pattern, &world, |_| true);
        castable += u64::from(!truth.is_empty());
        check(&CastProblem::new(&pattern, &world).seed(seed), &truth, rng, &format!("seed {seed}: {spec}"));
    }
    assert!(castable > seeds(usual).end / 4 && castable < seeds(usual).end, "{castable} are castable");
}

fn is_best(score: f64, truth: &Truth) -> bool {
    truth.values().all(|&other| other <= score + 1e-9)
}

fn assert_every_mode(problem: &CastProblem, truth: &Truth, case: &str) {
    let all = solve(problem, Mode::All { limit: usize::MAX }, DEFAULT_BUDGET);
    assert!(all.complete, "{case}");
    assert_eq!(all.casts.len(), truth.len(), "{case}");
    assert_eq!(&all.casts.into_iter().map(|cast| (cast.members, cast.score)).collect::<Truth>(), truth, "{case}");
    assert_eq!(solve(problem, Mode::Count, DEFAULT_BUDGET).count, truth.len() as u64, "{case}");
    let [best, any] = [Mode::Best, Mode::Any].map(|mode| solve(problem, mode, DEFAULT_BUDGET));
    let status = if truth.is_empty() { Status::Impossible } else { Status::Cast };
    assert_eq!((best.status(), any.status(), best.complete, any.complete), (status, status, true, true), "{case}");
    for (best, any) in best.casts.iter().zip(&any.casts) {
        assert!(is_best(truth[&best.members], truth), "{case}");
        assert_eq!(truth.get(&any.members), Some(&any.score), "{case}");
        let holds_it = |larger: &MembersByRole| {
            any.members.iter().zip(larger).all(|(few, more)| few.iter().all(|member| more.contains(member)))
        };
        let one_more = |larger: &&MembersByRole| larger.iter().flatten().count() == any.entities().count() + 1;
        assert!(!truth.keys().filter(one_more).any(holds_it), "a group had room, {case}");
    }
}

#[test]
fn every_mode_equals_brute_force() {
    each_problem(600, 7, 5, |problem, truth, _, case| assert_every_mode(problem, truth, case));
}

#[test]
fn every_mode_equals_brute_force_where_pools_are_too_large_to_list() {
    each_problem(200, 90, 2, |problem, truth, _, case| assert_every_mode(problem, truth, case));
}

/// Small problems rarely get stuck by themselves.
#[test]
fn the_means_of_a_stuck_search_lose_no_cast() {
    each_problem(600, 8, 5, |problem, truth, _, case| {
        let yields = |aim| {
            let budget = Budget::new(DEFAULT_BUDGET);
            let mut search = CastSearch::new(problem, aim, &budget).impatient();
            std::iter::from_fn(|| search.advance().then(|| search.cast()))
                .take(if aim == SearchAim::Any { 1 } else { usize::MAX })
                .collect::<Vec<_>>()
        };
        let mut all: Vec<_> = yields(SearchAim::All).into_iter().map(|cast| cast.members).collect();
        all.sort();
        assert!(all.iter().eq(truth.keys()), "{case}");
        assert_eq!(yields(SearchAim::Any).is_empty(), truth.is_empty(), "{case}");
        assert!(yields(SearchAim::Best).last().map_or(truth.is_empty(), |best| is_best(best.score, truth)), "{case}");
    });
}

#[test]
fn symmetric_roles_lose_no_cast() {
    let ties = [
        "linked(X, 'knows', Y)",
        "X.job != Y.job",
        "abs(X.coin - Y.coin) > 1",
        "X.coin > Y.coin",
        "not linked(X, 'likes', Y)",
    ];
    for seed in seeds(60) {
        let rng = &mut Rng::new(seed);
        let (world, tie) = (generate::world(rng, 7), ties[seed as usize % ties.len()]);
        let pairs = ["ab", "ac", "ad", "bc", "bd", "cd"]
            .map(|pair| format!("\"{}\"", tie.replace('X', &pair[..1]).replace('Y', &pair[1..])));
        let roles = ["a", "b", "c", "d"].map(|role| format!("{role}: {{score: {role}.coin}}"));
        let pattern = pattern(&world, &format!("{{roles: {{{}}}, where: [{}]}}", roles.join(", "), pairs.join(", ")));
        assert_eq!(pattern.symmetric_roles(0).len(), if seed % 5 < 3 { 3 } else { 0 }, "{tie}");
        let (truth, problem, budget) =
            (brute::casts(&pattern, &world, |_| true), CastProblem::new(&pattern, &world), Budget::new(DEFAULT_BUDGET));
        let mut search = CastSearch::new(&problem, SearchAim::Best, &budget).impatient();
        let best = std::iter::from_fn(|| search.advance().then(|| search.cast().score)).last();
        assert_eq!(best, truth.values().copied().reduce(f64::max), "seed {seed}");
    }
}

#[test]
fn sat_equals_brute_force() {
    each_problem(300, 6, 4, |problem, truth, _, case| match sat::find(problem, &Budget::new(DEFAULT_BUDGET)) {
        FindResult::Found(cast) => assert_eq!(truth.get(&cast.members), Some(&cast.score), "{case}"),
        FindResult::Impossible => assert!(truth.is_empty(), "{case}"),
        FindResult::Unknown => panic!("unsettled, {case}"),
    });
}

fn some_npc(world: &World, rng: &mut Rng) -> EntityId {
    *rng.pick(&world.of_kind(world_model::Kind::Npc).iter().collect::<Vec<_>>())
}

#[test]
fn pins_and_focus_keep_exactly_the_casts_that_have_them() {
    each_problem(300, 7, 5, |problem, truth, rng, case| {
        let (role, pin) = (rng.below(problem.seats.len()), some_npc(problem.world, rng));
        let with = |wanted: &dyn Fn(EntityId) -> bool| {
            let kept = truth.iter().filter(|(members, _)| members[role].iter().copied().any(wanted));
            kept.map(|(members, score)| (members.clone(), *score)).collect::<Truth>()
        };
        assert_every_mode(&problem.clone().pin(role, pin), &with(&|member| member == pin), case);
        let district: world_model::EntitySet = (0..3).map(|_| some_npc(problem.world, rng)).collect();
        let focused = problem.clone().focus(role, &district);
        assert_every_mode(&focused, &with(&|member| district.contains(member)), case);
    });
}

#[test]
fn a_small_budget_never_gives_a_wrong_answer() {
    each_problem(200, 7, 5, |problem, truth, rng, case| {
        for mode in [Mode::Any, Mode::Best, Mode::Count, Mode::All { limit: 10_000 }] {
            let scale = 1 << rng.below(14);
            let solution = solve(problem, mode, 1 + rng.below(scale) as u64);
            assert!(solution.casts.iter().all(|cast| truth.contains_key(&cast.members)), "{case}");
            assert!(solution.status() != Status::Impossible || truth.is_empty(), "{case}");
            match mode {
                _ if !solution.complete => assert!(solution.count <= truth.len() as u64, "{case}"),
                Mode::Best => assert!(solution.casts.iter().all(|cast| is_best(cast.score, truth)), "{case}"),
                Mode::Any => {}
                _ => assert_eq!(solution.count, truth.len() as u64, "{case}"),
            }
        }
    });
}
