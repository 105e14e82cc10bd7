use std::sync::Arc;

use serde_json::json;
use world_model::world::Counts;
use world_model::{
    Cause, Change, Claim, Definitions, Diagnostics, EntityId, Holder, Json, Name, Node, Pos, Records, Rng, Rows,
    Schema, Stored, Time, Value, World, testing,
};

use crate::{VILLAGE, holds};

fn random_change(rng: &mut Rng) -> Json {
    let [a, b] = [(); 2].map(|()| format!("n{}", rng.below(30)));
    let scale = *rng.pick(&[1.0, 9.0, 300.0]);
    let pos = [(); 3].map(|()| (rng.below(21) as f64 - 10.0) * scale);
    let link_type = *rng.pick(&["knows", "likes", "spouse", "parent", "grudge"]);
    match rng.below(12) {
        0..3 => {
            json!({"kind": "put", "entity": {"id": a, "pos": pos, "radius": rng.below(9) as f64 * scale, "attrs": {"home": b, "job": b}}})
        }
        3 => json!({"kind": "remove", "id": a}),
        4 | 5 => json!({"kind": "link", "from": a, "type": link_type, "to": b, "weight": rng.unit()}),
        6 => json!({"kind": "unlink", "from": a, "type": link_type, "to": b}),
        7 => json!({"kind": "update", "id": a, "pos": pos, "held": rng.chance(0.3), "add_tags": [b]}),
        8 => json!({"kind": "update", "id": a, "attrs": {"coin": rng.below(9) as f64 - 4.0, "drunk": rng.unit()}}),
        9 => json!({"kind": "witness", "by": [a], "about": b, "confidence": rng.unit()}),
        10 => json!({"kind": "set", "variables": {"weather": a}}),
        _ => json!({"kind": "emit", "name": link_type, "args": {"who": a}}),
    }
}

fn snapshot(world: &World) -> Records {
    let (mut all, mut present) = (Records::default(), Records::default());
    world.write(Rows::All, &mut all);
    present.apply(all);
    present
}

fn check_indexes(world: &World, rng: &mut Rng) {
    let those =
        |keep: &dyn Fn(EntityId) -> bool| world.everyone().iter().filter(|entity| keep(*entity)).collect::<Vec<_>>();
    let (centre, radius) = (Pos([(); 3].map(|()| rng.below(41) as f64 - 20.0)), *rng.pick(&[3.0, 15.0, 90.0, 1e9]));
    let dist = |entity| world.pos(entity).map_or(f64::INFINITY, |pos| pos.dist(centre));
    assert_eq!(world.within(centre, radius), those(&|entity| dist(entity) <= radius));
    assert_eq!(
        world.enclosing(centre),
        those(&|e| world.profile(e).radius > 0.0 && dist(e) <= world.profile(e).radius)
    );
    let coin = world.schema().attribute_id(&"coin".into()).unwrap();
    let [drunk, job] = ["drunk", "job"].map(|name| world.schema().attribute_id(&name.into()).unwrap());
    for (id, low, high) in [(coin, -3.0, 1.0), (coin, 4.0, 4.0), (drunk, 0.0, 0.25)] {
        let by_word = those(&|entity| {
            world.band(id, low, high).word(entity.index() / 64, u64::MAX) >> (entity.index() % 64) & 1 == 1
        });
        assert_eq!(by_word, those(&|entity| (low..=high).contains(&world.attr(entity, id).number())));
    }
    let trade = Name::from(format!("n{}", rng.below(30)));
    assert_eq!(world.having(job, &trade, 99), Some(those(&|entity| world.attr(entity, job).text() == Some(&trade))));
    for priority in -1..4 {
        let outranks = |e| world.claim_on(e).is_none_or(|claim| claim.priority < priority);
        let free = those(&|e| !world.is_held(e) && world.protection(e) <= priority && outranks(e));
        assert_eq!(world.available(priority).iter().collect::<Vec<_>>(), free);
        assert_eq!(world.any_available_is_claimed(priority), free.iter().any(|e| world.claim_on(*e).is_some()));
    }
    for (id, link_type) in world.schema().link_types() {
        assert_eq!(
            world.everyone().iter().map(|from| world.own_edges(from, id).count()).sum::<usize>(),
            world.links_of_type(id)
        );
        assert_eq!(Vec::from_iter(world.linked(id, true).iter()), those(&|to| !world.backlinks(to, id).is_empty()));
        for to in world.everyone().iter() {
            assert_eq!(world.backlinks(to, id), those(&|from| world.edge(from, id, to).is_some()));
            assert!(!link_type.exclusive || world.links(to, id).len() <= 1);
        }
    }
}

#[test]
fn indexes_and_records_follow_any_run_of_changes() {
    for seed in 0..12 {
        let (mut rng, content) = (Rng::new(seed), VILLAGE.replace("memory: 2", "memory: 2, event_retention: 5"));
        let (mut world, mut disk) = (testing::world(&content), Records::default());
        let mut twin = world.clone();
        for round in 0..400 {
            let node = Node::from_json(&random_change(&mut rng));
            let change = testing::sound(|diags| Change::read(&node, world.schema(), diags)).unwrap();
            let (entity, level) = (EntityId::from_index(rng.below(world.numbered())), rng.below(3) as i64);
            for world in [&mut world, &mut twin] {
                let _ = change.apply(world, &Cause::Game);
                match round % 7 {
                    0 => drop(world.claim(entity, Claim { holder: Holder::Scene(1), priority: level })),
                    1 => world.release(entity, Holder::Scene(1)),
                    2 => world.protect(entity, level),
                    3 => {
                        let both = [entity, EntityId::from_index((entity.index() + 1) % 3)];
                        world.record(&"chat".into(), Counts::Each, &both, &both, Time::NEVER);
                    }
                    _ => world.advance_to(world.now() + Time::MINUTE.times(5)),
                }
            }
            if round % 20 == 0 {
                let mut batch = Records::default();
                world.flush(&mut batch);
                disk.apply(batch);
                assert_eq!(disk, snapshot(&world));
                assert_eq!(disk, snapshot(&twin), "a restored world went another way");
                twin = World::restore(&disk, world.schema().clone()).unwrap();
                check_indexes(&world, &mut rng);
                check_indexes(&twin, &mut rng);
            }
        }
    }
}

#[test]
fn a_band_is_exact_however_near_its_ends_a_number_lies() {
    let numbers = [0.0, 0.1, 0.3, 1.0, 40.0, 16_777_217.0, 1e-320, 1e25, 3e38, 1e300];
    let declared = ["", "min: 0, max: 40", "per_hour: 0.1", "per_hour: -7, min: -1, max: 1", "per_hour: 1e300"];
    for (seed, keys) in (0..).zip(declared) {
        let people: String = (0..100).map(|n| format!("{{id: n{n}}}, ")).collect();
        let content =
            |keys| format!("{{attributes: {{a: {{type: number, default: 1, {keys}}}}}, entities: [{people}]}}");
        let (mut world, rng) = (testing::world(&content(keys)), &mut Rng::new(seed));
        let id = world.schema().attribute_id(&"a".into()).unwrap();
        let beside = |number: f64, rng: &mut Rng| *rng.pick(&[number, number, number.next_up(), number.next_down()]);
        for round in 0..400 {
            let number = beside(rng.pick(&numbers) * rng.pick(&[1.0, -1.0]), rng);
            world.set_attr(EntityId::from_index(rng.below(90)), id, Value::Number(number));
            if round == 200 {
                let changed = content(declared[(seed as usize + 1) % declared.len()]);
                let mut diags = Diagnostics::default();
                let definitions =
                    Definitions::from_json(&json!({"attributes": testing::yaml(&changed).to_json()["attributes"]}));
                world.install(Arc::new(Schema::read(Arc::new(definitions), world.schema(), &mut diags)), &mut diags);
                assert!(!diags.has_errors());
            }
            world.advance_to(world.now() + *rng.pick(&[Time::ZERO, Time::TICK, Time::HOUR, Time::DAY.times(9)]));
            let [low, high] = [f64::NEG_INFINITY, f64::INFINITY].map(|open| {
                let someones = world.attr_number(EntityId::from_index(rng.below(100)), id);
                if rng.chance(0.3) { open } else { beside(someones, rng) }
            });
            for entity in world.everyone().iter() {
                let word = world.band(id, low, high).word(entity.index() / 64, u64::MAX);
                let value = world.attr_number(entity, id);
                let is_in = word >> (entity.index() % 64) & 1 == 1;
                assert_eq!(is_in, (low..=high).contains(&value), "{value} in {low}..={high}, with {keys}");
            }
        }
    }
}

#[test]
fn nearness_is_exact_at_the_very_radius() {
    let people: String = (0..300).map(|n| format!("{{id: n{n}}}, ")).collect();
    for (seed, (middle, spread)) in (0..).zip([(0.0, 9.0), (32.0, 1e-3), (-1e6, 200.0), (9e11, 90.0)]) {
        let (mut world, rng) = (testing::world(&format!("entities: [{people}]")), &mut Rng::new(seed));
        for _ in 0..900 {
            let [a, b, c] = [(); 3].map(|()| EntityId::from_index(rng.below(300)));
            let pos = Pos([1.0, 1.0, 0.1].map(|scale| middle + (rng.unit() - 0.5) * spread * scale));
            world.set_pos(a, Some(pos));
            world.set_pos(c, world.pos(c).filter(|_| c == a || rng.chance(0.8)));
            for radius in [world.dist(a, b), world.dist(a, b).next_down()].into_iter().filter(|radius| *radius < 1e9) {
                let expected: Vec<_> =
                    world.everyone().iter().filter(|other| world.dist(a, *other) <= radius).collect();
                assert_eq!(world.within(pos, radius), expected);
            }
        }
    }
}

fn redeclare(world: &mut World, from: &str, to: &str) -> Vec<String> {
    let (definitions, mut diags) =
        (testing::definitions(&testing::yaml(&VILLAGE.replace(from, to))), Diagnostics::default());
    world.install(Arc::new(Schema::read(Arc::new(definitions), world.schema(), &mut diags)), &mut diags);
    diags.into_vec().into_iter().map(|diagnostic| diagnostic.message).collect()
}

#[test]
fn values_go_on_from_where_they_stand_when_a_declaration_changes() {
    let fresh = || {
        let mut world = testing::world(VILLAGE);
        world.advance_to(Time::HOUR);
        world
    };
    let changes = [
        ("per_hour: -0.25", "per_hour: 0.125", "a.drunk == 0.875 and b.drunk == 0.125"),
        ("default: 4", "default: 5, max: 8", "a.coin == 8 and b.coin == 5"),
        ("default: 4", "default: 4, per_hour: 1", "a.coin == 10 and b.coin == 5"),
        ("likes: {}", "likes: {symmetric: true}", "weight(b, 'likes', a) == 0.5 and backlinks(b, 'likes') == [a, c]"),
        ("knows: {symmetric: true}", "knows: {}", "linked(a, 'knows', b) and linked(b, 'knows', a)"),
    ];
    for (from, to, truth) in changes {
        let mut world = fresh();
        assert_eq!(redeclare(&mut world, from, to), [""; 0]);
        world.advance_to(Time::HOUR.times(2));
        assert!(holds(&world, truth), "{truth}");
    }
    assert!(redeclare(&mut fresh(), "job: {type: text}", "job: {type: bool}")[0].contains("`ada` has text stored"));
    assert!(
        redeclare(&mut fresh(), "likes: {}", "likes: {symmetric: true, exclusive: true}")[0]
            .contains("`bo` has several")
    );
}

#[test]
fn an_acyclic_link_is_refused_exactly_if_it_would_close_a_circle() {
    let ids = Vec::from_iter((0..14).map(|n| format!("{{id: n{n}}}"))).join(", ");
    for seed in 0..20 {
        let mut world =
            world_model::testing::world(&format!("link_types: {{after: {{acyclic: true}}}}\nentities: [{ids}]"));
        let (after, mut rng) = (world.schema().link_type_id(&"after".into()).unwrap(), world_model::Rng::new(seed));
        for _ in 0..60 {
            let [from, to] = [(); 2].map(|()| world_model::EntityId::from_index(rng.below(14)));
            let mut circles = from == to;
            world.spread(to, after, false, usize::MAX, |entity| {
                circles |= entity == from;
                true
            });
            assert_eq!(world.link(from, after, to, 1.0, None), !circles);
        }
    }
}
