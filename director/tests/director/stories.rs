use director::{Sifted, Story};
use serde_json::json;
use world_model::Time;
use world_model::testing::{sound, yaml};

use crate::support::Rig;

const BETRAYAL: &str = r#"{
    params: [friend, traitor],
    within: 1h,
    steps: [
      {event: helped, bind: {friend: by, traitor: who}},
      {event: attacked, with: {weapon: [knife, axe]}, bind: {traitor: by, friend: who},
       unless: {event: insulted, bind: {friend: by, traitor: who}}}]}"#;

fn rig() -> Rig {
    Rig::new(&format!("{{entities: [{{id: a}}, {{id: b}}, {{id: c}}], stories: {{betrayal: {BETRAYAL}}}}}"))
}

fn sift(rig: &Rig, after: u64, limit: usize) -> Sifted {
    sound(|diags| Story::read(&yaml(BETRAYAL), rig.world.schema(), diags)).sift(&rig.world, after, limit)
}

fn told(events: &[(&str, &str)]) -> Vec<serde_json::Value> {
    let mut rig = rig();
    events.iter().for_each(|(name, args)| rig.emit(name, args));
    let standing = rig.seen("story_matched", "/args");
    let sifted = sift(&rig, 0, 100);
    assert_eq!(sifted.matches.iter().map(|found| found.args.clone()).collect::<Vec<_>>(), standing);
    standing
}

const HELP: (&str, &str) = ("helped", "by: a, who: b");
const STAB: (&str, &str) = ("attacked", "by: b, who: a, weapon: knife");

#[test]
fn steps_come_in_order_with_the_same_people() {
    assert_eq!(told(&[HELP, STAB]), [json!({"friend": "a", "traitor": "b"})]);
    assert!(told(&[STAB, HELP]).is_empty());
    assert!(told(&[HELP, ("attacked", "by: c, who: a, weapon: knife")]).is_empty());
    assert!(told(&[HELP, ("attacked", "by: b, who: a, weapon: fist")]).is_empty());
}

#[test]
fn a_story_is_told_once_for_each_beginning() {
    assert_eq!(told(&[HELP, HELP, STAB, STAB]).len(), 1);
    assert_eq!(told(&[HELP, STAB, HELP, STAB]).len(), 2);
}

#[test]
fn only_an_event_between_and_with_the_same_people_breaks_it() {
    let insult = ("insulted", "by: a, who: b");
    assert!(told(&[HELP, insult, STAB]).is_empty());
    assert_eq!(told(&[insult, HELP, ("insulted", "by: c, who: b"), STAB]).len(), 1);
    assert_eq!(told(&[HELP, insult, HELP, STAB]).len(), 1);
}

#[test]
fn a_list_stands_for_each_of_its_members() {
    let both = told(&[("helped", "by: [a, c], who: b"), ("attacked", "by: b, who: [c, a], weapon: axe")]);
    assert_eq!(both.iter().map(|args| &args["friend"]).collect::<Vec<_>>(), ["a", "c"]);
}

#[test]
fn a_story_must_end_within_its_time() {
    for (wait, count) in [(Time::HOUR, 1), (Time::HOUR + Time::TICK, 0)] {
        let mut rig = rig();
        rig.emit(HELP.0, HELP.1);
        rig.pass(wait);
        rig.emit(STAB.0, STAB.1);
        assert_eq!(rig.seen("story_matched", "").len(), count);
    }
}

#[test]
fn sifting_names_the_events_and_says_when_it_stopped_short() {
    let mut rig = Rig::new("entities: [{id: a}, {id: b}]");
    [HELP, STAB, HELP, STAB].iter().for_each(|(name, args)| rig.emit(name, args));
    let sift = |after, limit| sift(&rig, after, limit);
    assert_eq!((&sift(0, 1).matches[0].events[..], sift(0, 1).complete), (&[1, 2][..], false));
    assert_eq!((&sift(1, 1).matches[0].events[..], sift(1, 1).complete), (&[3, 4][..], true));
}

#[test]
fn a_story_that_feeds_itself_stops_at_the_chain_limit() {
    let mut rig = Rig::new("stories: {echo: {steps: [{event: ping}], effects: emit(\"ping\")}}");
    rig.emit("ping", "");
    assert_eq!(rig.seen("story_matched", "").len(), 16);
}
