//! How much there is to see in the village, at the README's clock rate.

use std::collections::{BTreeMap, BTreeSet};

use stage::{Stage, Time};

use crate::{call, village};

/// The game time that passes in a real second.
fn second() -> Time {
    let command = include_str!("../../../README.md").split_once("--clock ").unwrap().1;
    Time::SECOND.times(command.lines().next().unwrap().parse().unwrap())
}

/// The id and situation of each running scene.
fn playing(stage: &mut Stage) -> Vec<(String, String)> {
    let scenes = call(stage, "list_scenes", "{}")["scenes"].take();
    let text = |value: &stage::Json| value.as_str().unwrap().to_owned();
    scenes.as_array().unwrap().iter().map(|scene| (text(&scene["id"]), text(&scene["situation"]))).collect()
}

#[test]
fn the_first_minute_is_busy_on_every_seed() {
    for seed in 0..12 {
        let mut stage = village::stage(seed);
        let (mut busy, mut walking, mut kinds, mut lengths) = (0, 0, BTreeSet::new(), BTreeMap::<_, u32>::new());
        for _ in 0..60 {
            stage.advance(second(), false);
            let scenes = playing(&mut stage);
            busy += u32::from(!scenes.is_empty());
            for (id, situation) in scenes {
                *lengths.entry(id).or_default() += 1;
                kinds.insert(situation);
            }
            walking += u32::from(call(&mut stage, "list_assignments", "{}").to_string().contains("\"go_to\""));
        }
        let clickable = lengths.values().filter(|seconds| **seconds >= 4).count();
        let figures = format!(
            "seed {seed}: a scene in {busy} seconds, a walker in {walking}, {} kinds, {clickable} of {} scenes last 4 seconds",
            kinds.len(),
            lengths.len()
        );
        println!("{figures}");
        assert!(busy >= 55 && walking >= 40 && kinds.len() >= 7 && clickable * 3 >= lengths.len() * 2, "{figures}");
    }
}

#[test]
fn a_scene_is_playing_for_most_of_every_hour_of_the_day() {
    let mut stage = village::stage(1);
    let mut busy_minutes = || {
        let busy = |_: &u32| {
            stage.advance(Time::MINUTE, false);
            !playing(&mut stage).is_empty()
        };
        (0..60).filter(busy).count()
    };
    let hours: Vec<_> = (0..24).map(|_| busy_minutes()).collect();
    println!("minutes with a scene, by the hour: {hours:?}");
    assert!(hours.iter().all(|minutes| *minutes >= 35), "{hours:?}");
}

#[test]
fn in_a_week_every_situation_comes_about_and_everyone_is_cast() {
    // Only the ambush waits for the player.
    let ford = "[{at: 6d14h, changes: [{kind: update, id: player, pos: [150, -10]}]}]";
    let report =
        call(&mut village::stage(1), "rehearse", &format!("{{for: 7d, seeds: 2, events: {ford}, explain: false}}"));
    for situation in report["situations"].as_array().unwrap() {
        let fired = situation["fired_by_seed"].as_array().unwrap();
        assert!(fired.iter().all(|times| times != 0) && situation["completed"] != 0, "{situation}");
    }
    assert_eq!(report["never_cast"], serde_json::json!([]));
}
