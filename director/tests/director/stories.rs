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
    assert_eq!(rig.seen("limit_reached", "/story"), ["echo"]);
}

const LOAN: &str = "{params: [x], steps: [{event: borrowed, bind: {x: who}}, {event: repaid, bind: {x: who}}]}";

fn crowd(size: usize, story: &str) -> (Rig, String) {
    let ids: Vec<_> = (0..size).map(|number| format!("n{number}")).collect();
    let entities = ids.iter().map(|id| format!("{{id: {id}}}")).collect::<Vec<_>>().join(", ");
    let content = format!("{{settings: {{event_retention: 50000}}, entities: [{entities}], stories: {{s: {story}}}}}");
    (Rig::new(&content), format!("[{}]", ids.join(", ")))
}

#[test]
fn a_story_follows_everyone_and_stores_only_what_an_event_changed() {
    let (mut rig, everyone) = crowd(10_500, LOAN);
    rig.emit("borrowed", &format!("who: {everyone}"));
    rig.emit("repaid", "who: n0");
    assert_eq!(rig.last_batch, 1);
    rig.emit("repaid", &format!("who: {everyone}"));
    assert_eq!(rig.seen("story_matched", "").len(), 10_500);
    assert!(rig.seen("limit_reached", "").is_empty());
}

#[test]
fn two_crowds_make_every_pair_and_too_many_are_announced() {
    let (mut rig, all) =
        crowd(40, "{params: [a, b], steps: [{event: met, bind: {a: a, b: b}}, {event: parted, bind: {a: a, b: b}}]}");
    rig.emit("met", &format!("a: {all}, b: {all}"));
    rig.emit("parted", "a: n3, b: [n4, n5]");
    assert_eq!(rig.seen("story_matched", "/args/b"), ["n4", "n5"]);
    rig.emit("parted", &format!("a: {all}, b: {all}"));
    assert_eq!(rig.seen("story_matched", "").len(), 1_600);

    let (mut rig, all) = crowd(200, "{params: [a, b, c], steps: [{event: met, bind: {a: who, b: who, c: who}}]}");
    rig.emit("met", &format!("who: {all}"));
    assert_eq!(rig.seen("limit_reached", "/story"), ["s"]);
}

#[test]
fn the_index_agrees_with_a_plain_list_of_open_stories() {
    for seed in 0..20 {
        let (mut rig, mut rng) = (rig(), world_model::Rng::new(seed));
        let (mut open, mut expected) = (std::collections::BTreeMap::new(), Vec::new());
        for _ in 0..80 {
            rig.pass(Time::MINUTE.times(rng.below(12) as i64));
            let (by, who, now) = (*rng.pick(&["a", "b", "c"]), *rng.pick(&["a", "b", "c"]), rig.world.now());
            let name = *rng.pick(&["helped", "attacked", "insulted"]);
            rig.emit(name, &format!("by: {by}, who: {who}, weapon: axe"));
            match name {
                "helped" => drop(open.insert((by, who), now)),
                "insulted" => drop(open.remove(&(by, who))),
                _ => {
                    let began = open.remove(&(who, by)).filter(|began| now - *began <= Time::HOUR);
                    expected.extend(began.map(|_| json!({"friend": who, "traitor": by})));
                }
            }
        }
        assert_eq!(rig.seen("story_matched", "/args"), expected, "seed {seed}");
    }
}

#[test]
fn a_story_ends_with_one_whom_it_still_needs_and_otherwise_goes_on_with_nobody() {
    let (mut rig, _) = crowd(1, LOAN);
    rig.emit("borrowed", "who: n0");
    rig.change("{kind: remove, id: n0}");
    rig.change("{kind: put, entity: {id: n0}}");
    rig.emit("repaid", "who: n0");
    assert!(rig.seen("story_matched", "").is_empty());

    let story = "{params: [killer, victim], effects: 'emit(\"justice\", gone=victim == nobody)',
        steps: [{event: killed, bind: {killer: by, victim: who}}, {event: hanged, bind: {killer: who}}]}";
    let (mut rig, _) = crowd(2, story);
    rig.run(r#"['emit("killed", by=entity("n0"), who=entity("n1"))', 'remove(entity("n1"))']"#);
    rig.change("{kind: put, entity: {id: n1}}");
    rig.emit("hanged", "who: n0");
    assert_eq!(rig.seen("story_matched", "/args"), [json!({"killer": "n0", "victim": null})]);
    assert_eq!(rig.seen("justice", "/args/gone"), [true]);
}
