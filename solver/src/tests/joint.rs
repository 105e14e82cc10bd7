//! Joint casting against the exact optimum.

use std::collections::BTreeMap;

use world_model::{EntityId, Rng, World};

use super::brute::{self, MembersByRole};
use super::live::{TestRules, numbers};
use super::{clique, generate, graph, pattern, seeds};
use crate::tests::JOINT_BUDGET;
use crate::{CastProblem, Cooldown, JointOutcome, JointRequest, JointVerdict, Pattern};

fn request<'a>(problem: CastProblem<'a>, priority: i64, weight: f64, most: usize) -> JointRequest<'a> {
    JointRequest { problem, priority, weight, most, chance: None }
}

/// Weight at priorities 1 and 0, less those taken, score in thousandths, and rest.
type Objective = [i64; 5];

struct TrueCast {
    request: usize,
    npcs: u64,
    value: Objective,
}

fn candidate(
    requests: &[JointRequest],
    request: usize,
    members: &MembersByRole,
    score: f64,
    rules: &TestRules,
) -> TrueCast {
    let JointRequest { problem, priority, weight, .. } = &requests[request];
    let reserved = members
        .iter()
        .zip(problem.pattern.roles())
        .filter(|(_, role)| role.reserve)
        .flat_map(|(members, _)| numbers(members));
    let everyone = numbers(&members.concat());
    let taken = everyone.iter().filter(|member| rules.busy.contains(member)).count() as i64;
    let last = everyone.iter().map(|&member| rules.last_cast[member] + 1).sum::<i64>() / everyone.len() as i64;
    let value = [
        *priority * *weight as i64,
        (1 - priority) * *weight as i64,
        -taken,
        (score.max(-1e3) * 1e3).round() as i64,
        -last,
    ];
    TrueCast { request, npcs: reserved.map(|member| 1 << member).sum(), value }
}

fn sum(a: Objective, b: Objective) -> Objective {
    std::array::from_fn(|part| a[part] + b[part])
}

/// By dynamic programming over who is used and how many scenes each situation has.
fn optimum(requests: &[JointRequest], candidates: &[TrueCast]) -> Objective {
    let mut best = BTreeMap::from([((0u64, [0; 3]), [0; 5])]);
    for candidate in candidates {
        for ((used, mut scenes), value) in best.clone() {
            scenes[candidate.request] += 1;
            if used & candidate.npcs == 0 && scenes[candidate.request] <= requests[candidate.request].most {
                let known = best.entry((used | candidate.npcs, scenes)).or_insert([i64::MIN; 5]);
                *known = sum(value, candidate.value).max(*known);
            }
        }
    }
    best.into_values().max().unwrap()
}

/// One with no optional members, whose scores are finite.
fn fixed_size(world: &World, rng: &mut Rng) -> Pattern {
    let specs = std::iter::repeat_with(|| generate::spec(rng, 3));
    pattern(world, &specs.into_iter().find(|spec| !spec.contains("count: [") && !spec.contains("-dist")).unwrap())
}

fn joint(requests: &[JointRequest], seed: u64, budget: u64) -> Vec<JointOutcome> {
    crate::joint(requests, seed, budget, budget)
}

#[test]
fn a_handful_of_scenes_is_the_exact_optimum() {
    for seed in seeds(150) {
        let rng = &mut Rng::new(seed);
        let world = generate::world(rng, 8);
        let patterns: Vec<_> = (0..3).map(|_| fixed_size(&world, rng)).collect();
        // Times whose means over any cast are whole.
        let last_cast = (0..10).map(|_| 12 * rng.below(4) as i64 + 11).collect();
        let rules = TestRules { busy: vec![2 + rng.below(8), 2 + rng.below(8)], last_cast, ..TestRules::default() };
        let offer = |pattern| {
            request(
                CastProblem::new(pattern, &world).rules(&rules),
                rng.below(2) as i64,
                1.0 + rng.below(3) as f64,
                *rng.pick(&[1, 1, 2, 99]),
            )
        };
        let requests: Vec<_> = patterns.iter().map(offer).collect();
        let truths: Vec<_> = patterns.iter().map(|pattern| brute::casts(pattern, &world, |_| true)).collect();
        let all = truths.iter().enumerate().flat_map(|(request, truth)| truth.iter().map(move |cast| (request, cast)));
        let candidates: Vec<_> =
            all.map(|(request, (members, score))| candidate(&requests, request, members, *score, &rules)).collect();

        let (mut value, mut used) = ([0; 5], 0);
        for (request, outcome) in joint(&requests, seed, JOINT_BUDGET).into_iter().enumerate() {
            assert_eq!(outcome.verdict == JointVerdict::Impossible, truths[request].is_empty(), "seed {seed}");
            assert!(outcome.casts.len() <= requests[request].most);
            for cast in outcome.casts {
                let started = candidate(&requests, request, &cast.members, truths[request][&cast.members], &rules);
                assert_eq!(used & started.npcs, 0, "seed {seed}");
                (value, used) = (sum(value, started.value), used | started.npcs);
            }
        }
        assert_eq!(value, optimum(&requests, &candidates), "seed {seed}");
    }
}

fn scenes(outcomes: &[JointOutcome]) -> Vec<usize> {
    let mut everyone: Vec<_> =
        outcomes.iter().flat_map(|outcome| &outcome.casts).flat_map(|cast| cast.entities()).collect();
    let seats = everyone.len();
    everyone.sort();
    everyone.dedup();
    assert_eq!(everyone.len(), seats, "someone is cast twice");
    outcomes.iter().map(|outcome| outcome.casts.len()).collect()
}

#[test]
fn pairs_among_a_hundred_are_matched_perfectly() {
    for seed in 0..10 {
        // A hidden perfect matching, among links that tempt a greedy choice away from it.
        let rng = &mut Rng::new(seed);
        let world = graph(100, |a, b| a == b + 50 || a < 50 && rng.chance(0.3) || rng.chance(0.01));
        let pair = pattern(&world, "{roles: {a: {score: -a.coin}, b: {}}, where: \"linked(a, 'knows', b)\"}");
        assert_eq!(
            scenes(&joint(&[request(CastProblem::new(&pair, &world), 0, 1.0, usize::MAX)], seed, JOINT_BUDGET)),
            [50]
        );
    }
}

#[test]
fn a_crowd_too_loose_to_list_still_leaves_the_priest_his_wedding() {
    let world = graph(605, |_, _| false);
    let (trio, wedding) = (
        pattern(&world, "roles: {g: {count: 3}}"),
        pattern(&world, "roles: {priest: {where: priest.coin == 77}, guest: {}}"),
    );
    for seed in 0..3 {
        let requests = [
            request(CastProblem::new(&trio, &world), 1, 1.0, usize::MAX),
            request(CastProblem::new(&wedding, &world), 0, 1.0, usize::MAX),
        ];
        assert_eq!(scenes(&joint(&requests, seed, JOINT_BUDGET)), [201, 1]);
    }
}

#[test]
fn a_few_scenes_share_the_best_of_a_large_town_exactly() {
    let world = graph(300, |_, _| false);
    let [feast, duel] =
        ["roles: {g: {count: 3, score: g.coin}}", "roles: {a: {score: 3 * a.coin}, b: {score: 2 * b.coin}}"]
            .map(|spec| pattern(&world, spec));
    let outcomes =
        joint(&[&feast, &duel].map(|pattern| request(CastProblem::new(pattern, &world), 0, 1.0, 1)), 1, JOINT_BUDGET);
    let casts: Vec<_> = outcomes.iter().map(|outcome| numbers(&outcome.casts[0].members.concat())).collect();
    assert_eq!(casts, [vec![295, 296, 297], vec![299, 298]]);
}

#[test]
fn optional_members_come_last_and_best_first() {
    let world = graph(9, |_, _| false);
    let [show, pair] = [
        "roles: {star: {where: star.coin == 0}, crowd: {count: [0, 3], score: -crowd.coin}}",
        "roles: {g: {count: 2, where: g.coin < 5}}",
    ]
    .map(|spec| pattern(&world, spec));
    let outcomes = joint(
        &[request(CastProblem::new(&show, &world), 1, 1.0, 9), request(CastProblem::new(&pair, &world), 0, 1.0, 9)],
        1,
        JOINT_BUDGET,
    );
    assert_eq!(scenes(&outcomes), [1, 2]);
    assert_eq!(numbers(&outcomes[0].casts[0].members[1]), [5, 6, 7]);
}

#[test]
fn a_cooldown_binds_scenes_that_start_together() {
    let world = graph(200, |_, _| false);
    let gossip = pattern(&world, "roles: {teller: {}, listener: {}, about: {reserve: false, where: about.coin < 9}}");
    for each in [false, true] {
        let rules =
            TestRules { cooldowns: vec![Cooldown { id: 1, roles: [2][..].into(), each }], ..TestRules::default() };
        let outcomes =
            joint(&[request(CastProblem::new(&gossip, &world).rules(&rules), 0, 1.0, usize::MAX)], 1, JOINT_BUDGET);
        let mut subjects: Vec<EntityId> = outcomes[0].casts.iter().map(|cast| cast.members[2][0]).collect();
        subjects.sort();
        assert_eq!(numbers(&subjects), (0..9).collect::<Vec<_>>());
    }
}

#[test]
fn a_hard_situation_starves_nobody_and_is_not_called_impossible() {
    let rng = &mut Rng::new(1);
    let world = graph(150, |_, _| rng.chance(0.7));
    let [hard, easy, never] =
        [clique(19), clique(2), "roles: {a: {where: a.coin < 0}}".into()].map(|spec| pattern(&world, &spec));
    let requests = [(&hard, 9, 1), (&easy, 1, 75), (&never, 0, 1), (&easy, 0, 1)]
        .map(|(pattern, priority, most)| request(CastProblem::new(pattern, &world), priority, 1.0, most));
    let verdicts: Vec<_> = joint(&requests, 1, 200_000).iter().map(|outcome| outcome.verdict).collect();
    assert_eq!(
        verdicts,
        [JointVerdict::OutOfBudget, JointVerdict::Started, JointVerdict::Impossible, JointVerdict::LostMembers]
    );
}

#[test]
fn any_number_of_priorities_keep_their_order() {
    let world = graph(100, |_, _| false);
    let solo = pattern(&world, "roles: {a: {}}");
    let requests: Vec<_> = (0..150)
        .map(|priority| request(CastProblem::new(&solo, &world), priority, 200.0 - priority as f64, 1))
        .collect();
    assert_eq!(scenes(&joint(&requests, 1, JOINT_BUDGET)), [vec![0; 50], vec![1; 100]].concat());
}

#[test]
fn a_scene_alone_can_reach_the_highest_score_of_any_whole_cast() {
    let mut with_optional = 0;
    for seed in seeds(300) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (generate::world(rng, 8), generate::spec(rng, 4));
        let pattern = pattern(&world, &spec);
        let truth = brute::casts(&pattern, &world, |_| true);
        let outcome = joint(&[request(CastProblem::new(&pattern, &world), 0, 1.0, 1)], seed, JOINT_BUDGET).remove(0);
        let Some(cast) = outcome.casts.first() else {
            assert!(truth.is_empty(), "seed {seed}: {spec}");
            continue;
        };
        // Filling the groups may lower the score again, so it is some part of the cast that must be the best.
        let is_part = |members: &MembersByRole| {
            members.iter().zip(&cast.members).all(|(part, whole)| part.iter().all(|member| whole.contains(member)))
        };
        let best = truth.values().copied().fold(f64::NEG_INFINITY, f64::max);
        let reached = truth.iter().filter(|(members, _)| is_part(members)).any(|(_, score)| *score >= best - 1e-5);
        assert!(reached, "seed {seed}: {spec}");
        with_optional += usize::from(spec.contains("count: [") && best != 0.0);
    }
    assert!(with_optional > 30, "{with_optional}");
}
