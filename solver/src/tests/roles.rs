//! `among`, `dead`, `take` and `spawn`, each against brute force on a spec that does without it.

use std::collections::BTreeSet;

use world_model::testing::{self, entity, yaml};
use world_model::{Cause, EntityId, Json, Node, Rng, World};

use super::live::TestRules;
use super::{brute, generate, pattern, seeds};
use crate::{CastProblem, DEFAULT_BUDGET, Members, Mode, Pattern, cast_with_newcomers, solve};

fn all_casts(pattern: &Pattern, world: &World) -> BTreeSet<Vec<Members>> {
    let found = solve(&CastProblem::new(pattern, world), Mode::All { limit: usize::MAX }, DEFAULT_BUDGET);
    assert!(found.complete);
    let whole = |members: &[Members]| (0..members.len()).map(|role| pattern.members_of(members, role)).collect();
    found.casts.iter().map(|cast| whole(&cast.members)).collect()
}

fn draw(seed: u64) -> (World, Json, Rng) {
    let mut rng = Rng::new(seed).and(77);
    (generate::world(&mut rng, 6), yaml(&generate::spec(&mut rng, 4)).to_json(), rng)
}

#[test]
fn a_role_among_a_group_gives_each_cast_once_for_each_member_who_fits() {
    let mut castable = 0;
    for (seed, (world, mut spec, _)) in
        seeds(300).map(|seed| (seed, draw(seed))).filter(|(_, (_, spec, _))| spec["roles"].get("g").is_some())
    {
        let plain = pattern(&world, &spec.to_string());
        spec["roles"]["leader"] = serde_json::json!({"among": "g", "where": "leader.coin > 2"});
        let (with, coin) = (pattern(&world, &spec.to_string()), world.schema().attribute_id(&"coin".into()).unwrap());
        let [group, leader] = [(&plain, "g"), (&with, "leader")]
            .map(|(pattern, name)| pattern.roles().iter().position(|role| role.name == name).unwrap());
        let mut truth = BTreeSet::new();
        for cast in brute::casts(&plain, &world, |_| true).into_keys() {
            for member in cast[group].iter().filter(|member| world.attr_number(**member, coin) > 2.0) {
                truth.insert([&cast[..leader], &[Members::from_iter([*member])], &cast[leader..]].concat());
            }
        }
        castable += usize::from(!truth.is_empty());
        assert_eq!(all_casts(&with, &world), truth, "seed {seed}: {spec}");
    }
    assert!(castable > 30, "{castable}");
}

#[test]
fn the_dead_fill_only_the_roles_that_ask_for_them() {
    let mut castable = 0;
    for seed in seeds(300) {
        let (mut world, mut spec, mut rng) = draw(seed);
        let mut truth: BTreeSet<_> =
            brute::casts(&pattern(&world, &spec.to_string()), &world, |_| true).into_keys().collect();
        let dead: Vec<_> = (0..6).filter(|_| rng.chance(0.3)).map(|n| entity(&world, &format!("n{n}"))).collect();
        dead.iter().for_each(|npc| world.kill(*npc, Cause::Clock));
        for (at, (_, role)) in spec["roles"].as_object_mut().unwrap().iter_mut().enumerate() {
            let wanted = *rng.pick(&[Some(false), Some(false), Some(true), None, None]);
            role["dead"] = wanted.map_or("any".into(), Json::Bool);
            truth.retain(|cast| {
                cast[at].iter().all(|member| wanted.is_none_or(|wanted| dead.contains(member) == wanted))
            });
        }
        castable += usize::from(!truth.is_empty());
        assert_eq!(all_casts(&pattern(&world, &spec.to_string()), &world), truth, "seed {seed}: {spec}");
    }
    assert!(castable > 40, "{castable}");
}

#[test]
fn a_group_with_take_is_filled_from_the_busy_too() {
    let mut taken = 0;
    for seed in seeds(300) {
        let (world, mut spec, mut rng) = draw(seed);
        let truth = brute::casts(&pattern(&world, &spec.to_string()), &world, |_| true);
        spec["roles"]
            .as_object_mut()
            .unwrap()
            .values_mut()
            .filter(|role| role.get("count").is_some())
            .for_each(|role| role["take"] = true.into());
        let (pattern, rules) = (
            pattern(&world, &spec.to_string()),
            TestRules { busy: (2..8).filter(|_| rng.chance(0.6)).collect(), ..TestRules::default() },
        );
        let found = solve(&CastProblem::new(&pattern, &world).rules(&rules), Mode::Start, DEFAULT_BUDGET).casts.pop();
        assert_eq!(found.is_some(), !truth.is_empty(), "seed {seed}: {spec}");
        let Some(cast) = found else { continue };
        let has_one_more = |(larger, score): (&Vec<Members>, &f64)| {
            let holds_it =
                cast.members.iter().zip(larger).all(|(few, more)| few.iter().all(|member| more.contains(member)));
            holds_it && larger.iter().flatten().count() == cast.entities().count() + 1 && *score >= cast.score
        };
        assert!(truth.contains_key(&cast.members) && !truth.iter().any(has_one_more), "seed {seed}: {spec}");
        taken += usize::from(cast.entities().any(|member| rules.busy.contains(&member.index())));
    }
    assert!(taken > 40, "{taken}");
}

/// Each can be made true of a newcomer, together with any of the others.
const FITTING: [&str; 7] = [
    "g.coin >= 6",
    "g.coin < 9",
    "g.coin > a.coin - 2",
    "g.brave",
    "g.job == 'smith'",
    "linked(g, 'likes', a)",
    "has_tag(g, 'old')",
];

#[test]
fn as_few_are_spawned_as_brute_force_finds_missing_and_the_cast_holds() {
    let mut spawned = 0;
    for seed in seeds(200) {
        let rng = &mut Rng::new(seed);
        let mut world = generate::world(rng, 6);
        let mut definitions = (*world.schema().definitions).clone();
        definitions.insert(
            "templates",
            "stranger".into(),
            Node::from_json(&serde_json::json!({"attrs": {"coin": [0, 9]}})),
        );
        testing::sound(|diags| {
            world.install(world_model::Schema::read(definitions.into(), world.schema(), diags).into(), diags)
        });
        let (conditions, size): (Vec<_>, _) =
            (FITTING.into_iter().filter(|_| rng.chance(0.3)).collect(), 1 + rng.below(3));
        let spec = |count: &str| {
            format!(
                "roles: {{a: {{where: a.id == 'n0'}}, g: {{count: {count}, where: {conditions:?}, spawn: {{template: stranger}}}}}}"
            )
        };
        let existing = brute::casts(&pattern(&world, &spec(&format!("[0, {size}]"))), &world, |_| true)
            .keys()
            .map(|cast| cast[1].len())
            .max()
            .unwrap();
        // Its size comes from its `count`, or from a condition.
        let sized = if rng.chance(0.5) {
            spec(&size.to_string())
        } else {
            spec(&format!("[{}, 4]", rng.below(2))) + &format!("\nwhere: len(g) == {size}")
        };
        let (whole, case) = (pattern(&world, &sized), format!("seed {seed}: {conditions:?}"));
        let found = cast_with_newcomers(&CastProblem::new(&whole, &world).seed(seed), &[], DEFAULT_BUDGET);
        assert_eq!(found.as_ref().map_or(0, |found| found.made.len()), size - existing, "{case}");
        let Some(found) = found else { continue };
        assert!(brute::casts(&whole, &found.world, |_| true).contains_key(&found.cast.members), "{case}");
        let described = |world: &World, entity: EntityId| serde_json::json!(world.describe(entity));
        assert!(
            world.everyone().iter().all(|entity| described(&world, entity) == described(&found.world, entity)),
            "{case}"
        );
        spawned += found.made.len();
    }
    assert!(spawned > 100, "{spawned}");
}
