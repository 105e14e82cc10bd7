//! History, held to a plain list of all that has happened.

use world_model::world::{Counts, EntitySpec};
use world_model::{
    EntityId, Eval, Formula, Place, Records, Rng, Rows, Scope, Stored, Time, Type, Value, World, testing,
};

use crate::text;

const PEOPLE: usize = 300;

struct Happening {
    label: &'static str,
    time: Time,
    until: Time,
    who: Vec<EntityId>,
}

fn snapshot(world: &World) -> Records {
    let (mut all, mut present) = (Records::default(), Records::default());
    world.write(Rows::All, &mut all);
    present.apply(all);
    present
}

/// What history says of two entities under a label, and what the list says.
fn compare(world: &World, list: &[Happening], label: &str, [a, b]: [EntityId; 2]) {
    let mut scope = Scope::new(world.schema());
    scope.bind("a", Type::Entity, Place::Slot(0)).bind("b", Type::Entity, Place::Slot(1));
    let value = |source: &str| {
        let source = text(&source.replace('L', &format!("'{label}'")));
        let formula: Formula = testing::sound(|diags| scope.expression(&source, &Type::Unknown, diags));
        Eval::new(world, &[a, b].map(Value::Entity)).evaluate(&formula).unwrap()
    };
    let with = |all: &[EntityId]| -> Vec<_> {
        let counts = |past: &&Happening| past.label == label && past.until > world.now();
        list.iter().filter(counts).filter(|past| all.iter().all(|one| past.who.contains(one))).collect()
    };
    for (arguments, all) in [("L", &[][..]), ("a, L", &[a]), ("a, L, b", &[a, b]), ("b, L, a", &[a, b])] {
        let since = with(all).last().map_or(f64::INFINITY, |past| (world.now() - past.time).seconds());
        assert_eq!(value(&format!("times({arguments})")).number(), with(all).len() as f64, "{label}: {arguments}");
        assert_eq!(value(&format!("since({arguments})")).number(), since, "{label}: {arguments}");
    }
    let mut met: Vec<_> = with(&[a]).iter().flat_map(|past| past.who.iter().map(|one| (past.time, *one))).collect();
    met.sort_by_key(|(time, one)| (std::cmp::Reverse(*time), *one));
    let mut seen = std::collections::BTreeSet::from([a]);
    assert_eq!(
        value("partners(a, L)"),
        Value::entities(met.into_iter().map(|(_, one)| one).filter(|e| seen.insert(*e)))
    );
}

#[test]
fn history_is_exact_through_crowds_removals_forgetting_and_restarts() {
    let people: String = (0..PEOPLE).map(|n| format!("{{id: n{n}}}, ")).collect();
    let labels = [
        ("chat", Time::NEVER),
        ("a/b", Time::NEVER),
        ("nod", Time::HOUR),
        ("chat.b", Time::HOUR),
        ("chat.b.c", Time::NEVER),
    ];
    for seed in 0..4 {
        let mut world = testing::world(&format!(
            "{{situations: {{chat: {{}}, a/b: {{}}, nod: {{}}, chat.b: {{}}, chat.b.c: {{}}}}, entities: [{people}]}}"
        ));
        let (mut rng, mut list, mut disk) = (Rng::new(seed), Vec::<Happening>::new(), Records::default());
        // Forty who meet often, from both ends of the creation order.
        let mut cast: Vec<_> = (0..20).flat_map(|n| [n, PEOPLE - 1 - n]).map(EntityId::from_index).collect();
        for round in 0..300 {
            rng.shuffle(&mut cast);
            let (&(label, lasts), who) = (rng.pick(&labels), &cast[..*rng.pick(&[1, 2, 2, 5, 30])]);
            world.record(&label.into(), Counts::World, &[], &[], lasts);
            world.record(&label.into(), Counts::Each, who, who, lasts);
            list.push(Happening { label, time: world.now(), until: world.now() + lasts, who: who.to_vec() });
            if rng.chance(0.05) {
                world.remove(cast[1]);
                world.put(&EntitySpec { id: world.id(cast[1]).clone(), ..EntitySpec::default() });
                list.iter_mut().for_each(|past| past.who.retain(|one| *one != cast[1]));
            }
            world.advance_to(world.now() + Time::MINUTE.times(rng.below(5) as i64));
            if round % 25 == 0 {
                let mut batch = Records::default();
                world.flush(&mut batch);
                disk.apply(batch);
                assert_eq!(disk, snapshot(&world));
                world = World::restore(&disk, world.schema().clone()).unwrap();
            }
            compare(&world, &list, rng.pick(&labels).0, [cast[0], cast[1]]);
        }
    }
}

#[test]
fn a_crowd_is_stored_once_and_what_is_forgotten_leaves_no_tally() {
    let people: String = (0..PEOPLE).map(|n| format!("{{id: n{n}}}, ")).collect();
    let mut world = testing::world(&format!("entities: [{people}]"));
    let (everyone, empty): (Vec<_>, _) = (world.everyone().iter().collect(), snapshot(&world).listed().len());
    world.record(&"mass".into(), Counts::Each, &everyone, &everyone, Time::DAY);
    assert_eq!(snapshot(&world).listed().len(), empty + PEOPLE + 2);
    world.record(&"chat".into(), Counts::Each, &everyone[..3], &everyone[..3], Time::DAY);
    world.advance_to(Time::DAY);
    assert_eq!(snapshot(&world).listed().len(), empty + 2, "only the numbers of the two labels stay");
}

#[test]
fn a_block_of_tallies_that_has_been_altered_is_refused_or_read_but_never_panics() {
    let mut world = testing::world("entities: [{id: a}, {id: b}, {id: c}]");
    let everyone: Vec<_> = world.everyone().iter().collect();
    for label in ["duel", "duel.winner", "duel:completed"] {
        world.advance_to(world.now() + Time::HOUR);
        world.record(&label.into(), Counts::Each, &everyone, &everyone, Time::NEVER);
    }
    let (mut history, mut refused) = (snapshot(&world), 0);
    history.retain_kinds(|kind| kind == "history/0");
    assert_eq!(history.listed().len(), 3);
    let bytes = history.to_bytes();
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let (mut altered, mut records) = (bytes.clone(), snapshot(&world));
        altered[at] ^= 1 << bit;
        records.apply(Records::from_bytes(&altered).unwrap_or_default());
        let Ok(mut restored) = World::restore(&records, world.schema().clone()) else {
            refused += 1;
            continue;
        };
        restored.record(&"duel".into(), Counts::Each, &everyone, &everyone, Time::NEVER);
        restored.remove(everyone[1]);
        assert!(!restored.partners(everyone[0], &"duel".into()).contains(&everyone[1]));
        snapshot(&restored);
    }
    assert!(refused > 100, "{refused}");
}
