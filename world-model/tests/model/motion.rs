//! What changes with time alone, and is computed when it is read: walkers' positions, and needs on a curve.

use std::sync::Arc;

use world_model::base::{Points, Stretch};
use world_model::expr::Depends;
use world_model::{EntityId, Eval, Pos, Reads, Rng, Time, Value, testing};

use crate::{VILLAGE, holds, run, stage, text};

#[test]
fn the_indexes_have_every_walker_where_he_has_got_to() {
    let people: String = (0..80).map(|n| format!("{{id: n{n}, pos: [0, 0], radius: {}}}, ", n % 4 * 9)).collect();
    for seed in 0..6 {
        let (mut world, mut rng) = (testing::world(&format!("entities: [{people}]")), Rng::new(seed));
        let mut model = [(Pos::default(), 0, Pos::default(), 1); 80];
        for _ in 0..400 {
            let (who, now) = (rng.below(80), world.now().millis());
            let (walker, spread) = (EntityId::from_index(who), *rng.pick(&[20.0, 300.0, 5000.0]));
            let (from, to) =
                (world.pos(walker).unwrap(), Pos([1.0, 1.0, 0.0].map(|on| on * (rng.unit() - 0.5) * spread)));
            let until = now + rng.pick(&[1, 7, 9_000, 400_000]);
            if rng.chance(0.8) {
                world.walk(walker, Stretch { from, since: world.now(), to, until: Time::from_millis(until) });
                model[who] = (from, now, to, until);
            } else {
                world.set_pos(walker, Some(to));
                model[who] = (to, now, to, until);
            }
            world.advance_to(world.now() + Time::from_millis(*rng.pick(&[0, 1, 3, 800, 30_000])));

            for (entity, (from, since, to, until)) in world.everyone().iter().zip(model) {
                let share = ((world.now().millis() - since) as f64 / (until - since) as f64).min(1.0);
                assert!(world.pos(entity).unwrap().dist(from.towards(to, share)) < 1e-9);
            }
            let (centre, radius) =
                (world.pos(EntityId::from_index(rng.below(80))).unwrap(), *rng.pick(&[0.0, 9.0, 70.0]));
            let those = |reach: &dyn Fn(EntityId) -> f64| -> Vec<_> {
                world
                    .everyone()
                    .iter()
                    .filter(|entity| world.pos(*entity).unwrap().dist(centre) <= reach(*entity))
                    .collect()
            };
            assert_eq!(world.within(centre, radius), those(&|_| radius));
            let own = |entity| Some(world.profile(entity).radius).filter(|radius| *radius > 0.0).unwrap_or(-1.0);
            assert_eq!(world.enclosing(centre), those(&own));
        }
    }
}

#[test]
fn whoever_reads_a_walker_is_told_to_look_again() {
    for source in
        ["b in near(a, 3)", "a in near(b, 3)", "dist(a, b) < 3", "inside(b, entity('boar'))", "len(near(a, 400)) > 1"]
    {
        let mut world = testing::world(VILLAGE);
        let ((scope, frame), bo) = (stage(&world), testing::entity(&world, "bo"));
        let (condition, mut depends) =
            (testing::sound(|diags| scope.condition(&text(source), diags)), Depends::default());
        depends.add_expr(&condition, world.schema());
        let (from, to) = (Pos([-1000.0, 0.0, 0.0]), Pos([1000.0, 0.0, 0.0]));
        world.walk(bo, Stretch { from, since: Time::ZERO, to, until: Time::SECOND.times(2000) });
        let (mut reads, mut held, mut changes) = (Reads::default(), None, 0);
        for second in 0..2000 {
            world.advance_to(Time::SECOND.times(second));
            let woken = world.take_journal().topics.iter().any(|topic| reads.topics().contains(topic));
            if held.is_none() || woken || reads.clock {
                reads = Reads::default();
                let now = Eval::new(&world, &frame).recording(&mut reads).holds(&condition);
                changes += usize::from(held.replace(now).is_some_and(|before| before != now));
            }
            assert_eq!(held, Some(holds(&world, source)), "{source} at {second}");
            assert_eq!(depends.stamp(&world), None);
        }
        assert_eq!(changes, 2, "{source}");
        // With the walker far away again, one who only looks around has nothing to look again for.
        assert_eq!(reads.clock, source != "b in near(a, 3)", "{source}");
    }
}

#[test]
fn statements_that_fail_leave_a_walker_walking() {
    let mut world = testing::world(VILLAGE);
    let (from, to) = (Pos::default(), Pos([100.0, 0.0, 0.0]));
    world.walk(testing::entity(&world, "bo"), Stretch { from, since: Time::ZERO, to, until: Time::SECOND.times(100) });
    world.advance_to(Time::SECOND.times(10));
    assert!(run(&mut world, "['move(b, a)', require(false)]").is_err());
    world.advance_to(Time::SECOND.times(50));
    assert!(holds(&world, "dist(a, b) == 50 and near(a, 50) == [b, entity('boar')]"));
}

#[test]
fn a_number_on_a_curve_is_on_it_for_every_reader() {
    let mut world = testing::world(VILLAGE);
    let (ada, drunk) = (testing::entity(&world, "ada"), world.schema().attribute_id(&"drunk".into()).unwrap());
    let hours = [[-12.0, 1.0], [0.0, 0.0], [12.0, 1.0], [24.0, 0.0], [36.0, 1.0]];
    world.set_curve(ada, drunk, Some(&Arc::new(Points(hours.map(|[hour, y]| [hour * 3600.0, y]).into()))));
    world.advance_to(Time::HOUR.times(30));
    assert!(holds(&world, "a.drunk == 0.5"));
    assert_eq!(world.band(drunk, 0.4, 0.6).word(0, u64::MAX), 1 << ada.index());

    // What is set rejoins the curve at its next point, and the drift goes on from where the curve is left.
    world.set_attr(ada, drunk, Value::Number(0.0));
    for (hour, truth) in [(30, "a.drunk == 0"), (33, "a.drunk == 0.5"), (39, "a.drunk == 0.75")] {
        world.advance_to(Time::HOUR.times(hour));
        assert!(holds(&world, truth), "{truth}");
    }
    world.set_curve(ada, drunk, None);
    world.advance_to(Time::HOUR.times(40));
    assert!(holds(&world, "a.drunk == 0.5"));
}
