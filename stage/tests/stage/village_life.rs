//! The example village, left to itself.

use std::collections::{BTreeMap, BTreeSet};

use stage::{Json, Stage};
use world_model::Time;
use world_model::testing::yaml;

use crate::{call, village};

/// Lets time pass, and shows `see` each NPC's assignment at every `every`.
fn watch(stage: &mut Stage, until: Time, every: Time, mut see: impl FnMut(&mut Stage, &str, &npc_runtime::Assignment)) {
    let all = yaml("{limit: 1000}");
    while stage.now() < until {
        stage.advance(every, false);
        for assignment in stage::list_assignments(stage, &all).unwrap().assignments {
            see(stage, &assignment.npc, &assignment);
        }
        stage.discard_batch();
    }
}

fn entity(stage: &mut Stage, id: &str) -> Json {
    call(stage, "get_entity", &format!("{{id: {id}}}"))
}

#[test]
fn the_keeper_serves_the_rich_differently_from_the_poor() {
    let mut stage = village::stage(1);
    stage.advance(Time::HOUR.times(15) - stage.now(), false);
    let (mut drinks, mut waited_on) = (BTreeMap::<String, BTreeSet<String>>::new(), BTreeSet::new());
    let purses =
        "{changes: [{kind: update, id: lord_eric, attrs: {coin: 300}}, {kind: update, id: old_ike, attrs: {coin: 9}}]}";
    call(&mut stage, "post_changes", purses);
    watch(&mut stage, Time::HOUR.times(22), Time::SECOND.times(5), |_, npc, assignment| {
        for action in &assignment.actions {
            match (action.name.as_str(), action.args["drink"].as_str()) {
                ("drink", Some(drink)) => _ = drinks.entry(drink.into()).or_default().insert(npc.into()),
                ("serve", Some(drink)) => _ = waited_on.insert((npc.to_owned(), drink.to_owned())),
                _ => {}
            }
        }
    });
    assert!(drinks["wine"].contains("lord_eric") && !drinks["ale"].contains("lord_eric"), "{drinks:?}");
    assert!(drinks["ale"].contains("old_ike") && !drinks["wine"].contains("old_ike"), "{drinks:?}");
    assert_eq!(waited_on, [("greta".into(), "wine".into())].into());
}

#[test]
fn a_second_pub_is_data_alone() {
    let mut stage = village::stage(2);
    let plough = "
entities:
  - {id: plough, kind: place, type: pub, tags: [pub], pos: [-60, 20], radius: 10}
  - {id: plough_bench, kind: object, type: seat, pos: [-58, 20]}
  - {id: una, tags: [villager, adult, keeper], pos: [-70, -20], attrs: {home: weavers_row, workplace: plough}}
links:
  - {from: una, type: keeps, to: plough}";
    stage.content(&[yaml(plough)], false).unwrap();
    stage.advance(Time::HOUR.times(15) - stage.now(), false);
    let mut guests = BTreeMap::<bool, BTreeSet<String>>::new();
    watch(&mut stage, Time::HOUR.times(22), Time::MINUTE.times(10), |stage, npc, assignment| {
        if assignment.actions.iter().any(|action| action.name.as_str() == "drink") {
            let in_the_west = entity(stage, npc)["pos"][0].as_f64().unwrap() < 0.0;
            guests.entry(in_the_west).or_default().insert(npc.into());
        }
    });
    assert!(guests.len() == 2 && guests.values().all(|guests| guests.len() >= 5), "{guests:?}");
}

#[test]
fn in_thirty_days_everyone_sleeps_eats_and_works_and_the_state_levels_off() {
    let mut stage = village::stage(3);
    let (mut sizes, mut histories) = (Vec::new(), Vec::new());
    for period in 1..=10 {
        let mut seen = BTreeMap::<String, BTreeSet<&str>>::new();
        watch(&mut stage, Time::DAY.times(3 * period), Time::MINUTE.times(15), |_, npc, assignment| {
            let needs = assignment.actions.iter().filter_map(|action| match action.name.as_str() {
                _ if assignment.task.as_deref() == Some("keep_pub") => Some("work"),
                "work" | "stand_guard" => Some("work"),
                "sleep" => Some("sleep"),
                "eat" => Some("eat"),
                _ => None,
            });
            seen.entry(npc.into()).or_default().extend(needs);
        });
        // The situations may kill someone, and those whom they make have no daily life.
        let world = stage.world();
        let is_villager = |npc| !world.is_dead(npc) && world.has_tag(npc, &"villager".into());
        seen.retain(|npc, _| world.find(&npc.as_str().into()).is_some_and(is_villager));
        assert!(seen.len() >= 40 && seen.values().all(|needs| needs.len() == 3), "days up to {}: {seen:?}", 3 * period);
        let records = stage.snapshot().listed().into_iter().filter(|(key, _)| !key.starts_with("log-"));
        let (history, rest): (Vec<_>, Vec<_>) = records.partition(|(key, _)| key.starts_with("history/"));
        for (series, records) in [(&mut histories, history), (&mut sizes, rest)] {
            series.push(records.into_iter().map(|(key, text)| key.len() + text.unwrap().len()).sum::<usize>());
        }
    }
    println!("bytes after every third day: {histories:?} of history, and {sizes:?} of the rest");
    assert!(sizes[9] * 100 <= sizes[..6].iter().max().unwrap() * 105, "{sizes:?}");
    // History grows whenever two people first meet in a situation, so it only slows down.
    assert!((histories[9] - histories[6]) * 4 <= histories[2], "{histories:?}");
}
