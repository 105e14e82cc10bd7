//! Conflicts, funnels, misses, repairs and warnings.

use world_model::testing::{sound, yaml};
use world_model::{Cause, Change, Diagnostics, Node, Rng, World};

use super::{brute, clique, generate, graph, pattern, read, seeds};
use crate::budget::Budget;
use crate::explain::{WhereCondition, funnel};
use crate::{CastProblem, DEFAULT_BUDGET, Mode, Status, WhyNot, preview, solve};

const PUB: &str = "
attributes: {drunk: {type: number, min: 0, max: 1}, job: {type: text}}
link_types: {rival: {symmetric: true}}
entities:
  - {id: boar, kind: place, pos: [0, 0], radius: 10}
  - {id: ada, pos: [30, 0], attrs: {drunk: 0.9}}
  - {id: bo, pos: [1, 0]}
  - {id: cy, pos: [2, 0]}
links: [{from: ada, type: rival, to: bo}]";

fn explained(world: &World, spec: &str) -> WhyNot {
    preview(&CastProblem::new(&pattern(world, spec), world), Mode::Any, DEFAULT_BUDGET).why_not.unwrap()
}

fn paths(conditions: &[WhereCondition]) -> Vec<&str> {
    conditions.iter().map(|cited| cited.path.as_str()).collect()
}

#[test]
fn a_brawl_that_cannot_start_is_explained_in_full() {
    let spec = "
roles:
  pub: {kind: place}
  hothead: {where: ['inside(hothead, pub)', hothead.drunk > 0.6]}
  target: {where: 'linked(hothead, \"rival\", target)'}";
    let why = explained(&world_model::testing::world(PUB), spec);
    assert_eq!((paths(&why.conflict), why.minimal), (vec!["/roles/hothead/where/0", "/roles/hothead/where/1"], true));
    let steps: Vec<_> =
        why.funnel[1].steps.iter().map(|step| (step.condition.text.as_str(), step.left.unwrap())).collect();
    assert_eq!(
        (why.funnel[1].candidates, &steps[..2]),
        (Some(3), &[("hothead.drunk > 0.6", 1), ("inside(hothead, pub)", 0)][..])
    );
    assert_eq!(why.nearest_miss.unwrap().fails.len(), 1);
    let messages: Vec<_> = why.repairs.iter().map(|repair| repair.message.as_str()).collect();
    assert!(
        messages.contains(&"if ada were inside boar") && messages.contains(&"if bo's drunk were 1"),
        "{messages:?}"
    );
}

#[test]
fn a_missing_tag_or_link_is_repaired_and_a_missing_person_is_not() {
    let world = world_model::testing::world(PUB);
    let why = explained(&world, "roles: {priest: {tags: [priest], where: priest.drunk > 0}}");
    assert_eq!((why.conflict.len(), why.repairs[0].message.as_str()), (0, "if ada had the tag priest"));
    let why = explained(&graph(30, |a, b| a < 6 && (a, b) != (4, 2)), &clique(6));
    assert!(why.repairs[0].message.contains("n2") && why.repairs[0].message.contains("n4"), "{why:?}");
    let why = explained(&world, "roles: {g: {count: 4}}");
    let summary = "`g` needs 4, and the entities with its kind and tags number 3. No single change was found that would give it a cast.";
    assert_eq!((why.repairs.len(), why.summary.as_str()), (0, summary));
}

/// Some of the generated world's neighbours.
fn worlds_one_change_from(world: &World) -> impl Iterator<Item = World> {
    let updates = [
        "attrs: {coin: 0}",
        "attrs: {coin: 5}",
        "attrs: {coin: 9}",
        "attrs: {brave: true}",
        "attrs: {brave: false}",
        "attrs: {job: smith}",
        "add_tags: [old]",
        "remove_tags: [guard]",
        "pos: [0, 0]",
    ];
    let mut changes = Vec::new();
    for a in 0..6 {
        changes.extend(updates.map(|update| format!("{{kind: update, id: n{a}, {update}}}")));
        for (kind, link) in [("link", "knows"), ("unlink", "knows"), ("link", "likes"), ("unlink", "likes")] {
            changes.extend(
                (0..6).filter(|&b| b != a).map(|b| format!("{{kind: {kind}, from: n{a}, type: {link}, to: n{b}}}")),
            );
        }
    }
    changes.into_iter().map(|change| changed(world, &yaml(&change)))
}

fn changed(world: &World, change: &Node) -> World {
    let mut world = world.clone();
    sound(|diags| Change::read(change, world.schema(), diags)).unwrap().apply(&mut world, &Cause::Game).unwrap();
    world
}

#[test]
fn conflicts_are_real_and_minimal_and_every_repair_casts() {
    let (mut repairable, mut repaired) = (0, 0);
    for seed in seeds(400) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (generate::world(rng, 6), generate::spec(rng, 4));
        let pattern = pattern(&world, &spec);
        let Some(why) = preview(&CastProblem::new(&pattern, &world), Mode::Any, DEFAULT_BUDGET).why_not else {
            continue;
        };
        let cited =
            |list: &[WhereCondition], index: usize| paths(list).contains(&pattern.conditions()[index].path.as_str());
        assert!(
            why.minimal && brute::casts(&pattern, &world, |index| cited(&why.conflict, index)).is_empty(),
            "seed {seed}: {spec}"
        );
        for dropped in (0..pattern.conditions().len()).filter(|&index| cited(&why.conflict, index)) {
            assert!(
                !brute::casts(&pattern, &world, |index| index != dropped && cited(&why.conflict, index)).is_empty(),
                "seed {seed}: {spec}"
            );
        }
        assert_eq!(why.nearest_miss.is_none(), why.conflict.is_empty(), "seed {seed}: {spec}");
        for repair in &why.repairs {
            // By way of JSON, as a client would send it.
            let sent = Node::from_json(&serde_json::to_value(&repair.changes[0]).unwrap());
            let changed = changed(&world, &sent);
            assert_eq!(
                solve(&CastProblem::new(&pattern, &changed), Mode::Any, DEFAULT_BUDGET).status(),
                Status::Cast,
                "seed {seed}: {spec}"
            );
        }
        if worlds_one_change_from(&world)
            .any(|changed| solve(&CastProblem::new(&pattern, &changed), Mode::Any, DEFAULT_BUDGET).count > 0)
        {
            repairable += 1;
            repaired += usize::from(!why.repairs.is_empty());
        }
    }
    println!("{repaired} of {repairable} repaired");
    assert!(repairable > 40 && 10 * repaired >= 9 * repairable, "{repaired} of {repairable}");
}

#[test]
fn a_conflict_that_was_not_shrunk_says_so() {
    let world = graph(40, |_, _| false);
    let pattern = pattern(&world, "{roles: {a: {}, b: {}}, where: [a.coin < 0, b.coin > 3, b.coin > a.coin]}");
    let conflicts = (1..2_000)
        .step_by(20)
        .filter_map(|budget| preview(&CastProblem::new(&pattern, &world), Mode::Any, budget).why_not);
    let mut seen: Vec<_> =
        conflicts.map(|why| (why.status, why.minimal, why.minimal && why.conflict.len() == 1)).collect();
    seen.dedup();
    assert_eq!(
        seen,
        [(Status::OutOfBudget, false, false), (Status::Impossible, false, false), (Status::Impossible, true, true)]
    );
}

fn diagnostics(world: &World, spec: &str) -> Vec<(String, String)> {
    let mut diags = Diagnostics::default();
    read(world, &yaml(spec), &mut diags);
    diags.into_vec().into_iter().map(|diagnostic| (diagnostic.code, diagnostic.path)).collect()
}

#[test]
fn mistakes_in_roles_are_reported_where_they_stand() {
    let spec =
        "roles: {a: {kind: ghost, count: [3, 1], where: a.drunk, tag: x}, b: {count: [1]}, 'no way': {count: 1.5}}";
    let found = diagnostics(&world_model::testing::world(PUB), spec);
    let paths: Vec<_> = found.iter().map(|(_, path)| path.trim_start_matches("/roles/")).collect();
    assert_eq!(paths, ["a/kind", "a/count", "a/where", "a/tag", "b/count", "no way", "no way/count"]);
}

#[test]
fn what_no_world_could_cast_is_warned_of() {
    let world = world_model::testing::world(PUB);
    let warns = |conditions: &str| {
        let roles = "a: {tags: [old]}, b: {tags: [old]}, g: {count: [1, 3], tags: [old]}, maybe: {count: [0, 1]}";
        let found = diagnostics(&world, &format!("{{roles: {{{roles}}}, where: [{conditions}]}}"));
        assert!(found.iter().all(|(code, _)| code == "never_castable"), "{found:?}");
        !found.is_empty()
    };
    let never = [
        "a.drunk > 0.5, a.drunk < 0.3",
        "a.drunk >= 0.5 and not a.drunk >= 0.5",
        "a.drunk > 1",
        "a.drunk >= 1, a.drunk != 1",
        "a.drunk > b.drunk, b.drunk >= 0.5, a.drunk <= 0.5",
        "a.job == 'smith', a.job in ['monk', 'miller']",
        "a.job in ['smith', 'monk'], a.job != 'smith', a.job != 'monk'",
        "linked(a, 'rival', b), not linked(b, 'rival', a)",
        "dist(a, b) < 3, dist(b, a) > 5",
        "not has_tag(a, 'old')",
        "len(g) > 3",
        "a == b",
        "hour > 20, hour < 5",
        "all(x.drunk > 0.5 for x in g), not any(y.drunk > 0.2 for y in g)",
        "false",
    ];
    never.iter().for_each(|conditions| assert!(warns(conditions), "{conditions}"));
    let possible = [
        "a.drunk >= 0.5, a.drunk <= 0.5",
        "a.drunk > 0.5, b.drunk < 0.3",
        "a.drunk > 0.5 or a.drunk < 0.3",
        "all(x.drunk > 2 for x in maybe)",
        "any(x.drunk > 0.5 for x in g), any(x.drunk < 0.2 for x in g)",
    ];
    possible.iter().for_each(|conditions| assert!(!warns(conditions), "{conditions}"));
}

#[test]
fn nothing_that_has_a_cast_is_called_never_castable() {
    let mut warned = 0;
    for seed in seeds(1_000) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (generate::world(rng, 8), generate::spec(rng, 4));
        if diagnostics(&world, &spec).iter().any(|(code, _)| code == "never_castable") {
            assert!(brute::casts(&pattern(&world, &spec), &world, |_| true).is_empty(), "seed {seed}: {spec}");
            warned += 1;
        }
    }
    assert!(warned > 0);
}

#[test]
fn roles_that_only_a_scan_can_pair_are_warned_of() {
    let world = world_model::testing::world(PUB);
    let found =
        |conditions: &str| diagnostics(&world, &format!("{{roles: {{a: {{}}, b: {{}}}}, where: [{conditions}]}}"));
    assert_eq!(found("a.drunk > b.drunk"), [("no_index".into(), "/roles/b".into())]);
    for indexed in ["dist(a, b) < 5", "b in links(a, 'rival')", "has_tag(a, 'old')", "b.job == 'monk'"] {
        assert_eq!(found(&format!("a.drunk > b.drunk, {indexed}")), [], "{indexed}");
    }
}

#[test]
fn a_funnel_counts_those_whom_a_search_can_pin() {
    let mut ties = 0;
    for seed in seeds(200) {
        let rng = &mut Rng::new(seed);
        let (world, spec) = (
            generate::world(rng, if seed % 2 == 0 { 30 } else { 7 }),
            if seed % 2 == 0 { super::join::web(rng) } else { generate::spec(rng, 5) },
        );
        let pattern = pattern(&world, &spec);
        let problem = CastProblem::new(&pattern, &world);
        for (role, funnel) in funnel::all(&problem, &problem, &Budget::new(DEFAULT_BUDGET)).into_iter().enumerate() {
            let number =
                |step: &funnel::FunnelStep| pattern.conditions().iter().position(|it| it.path == step.condition.path);
            let conditions: Vec<_> = funnel.steps.iter().filter_map(number).collect();
            for (at, step) in funnel.steps.iter().enumerate() {
                let (mut part, so_far) = (problem.only(&conditions[..=at]), &conditions[..=at]);
                let is_named = |other: &usize| so_far.iter().any(|&it| pattern.conditions()[it].roles.contains(other));
                (0..part.seats.len())
                    .filter(|other| !is_named(other))
                    .for_each(|other| part.seats[other] = Default::default());
                if pattern.conditions()[conditions[at]].roles.len() > 1 {
                    let has_cast =
                        |entity: &_| solve(&part.clone().pin(role, *entity), Mode::Any, DEFAULT_BUDGET).count > 0;
                    let truth = world.everyone().iter().filter(has_cast).count();
                    assert_eq!(step.left, Some(truth), "seed {seed}, role {role}, step {at}: {spec}");
                    ties += usize::from(truth > 0);
                }
            }
        }
    }
    assert!(ties > 100, "{ties}");
}

#[test]
fn a_large_world_is_repaired_by_each_sort_of_change() {
    let crowd: String = (0..400).map(|n| format!("\n  - {{id: n{n}, kind: object}}")).collect();
    let world = world_model::testing::world(&PUB.replace("\nlinks:", &format!("{crowd}\nlinks:")));
    for (conditions, advice) in [
        ("a.drunk > 0.95, a.drunk < 2", "'s drunk were"),
        ("has_tag(a, 'old'), a.drunk > 0.5", "ada had the tag old"),
        ("linked(a, 'rival', b), a.drunk + b.drunk == 0, dist(a, b) < 5", "were linked to"),
        ("linked(a, 'rival', b), dist(a, b) < 5", "away from"),
    ] {
        let why = explained(&world, &format!("{{roles: {{a: {{}}, b: {{}}}}, where: [{conditions}]}}"));
        assert!(why.repairs.iter().any(|repair| repair.message.contains(advice)), "{conditions}: {why:?}");
    }
}
