//! Content that removes and moves entities. Unlike a game's changes, these fall within an instant, with work half done.

use serde_json::json;
use world_model::testing::yaml;
use world_model::{Json, Node, Rng, Time};

use super::assert_same;
use super::client::Client;
use crate::Stage;

const TEMPLATE: &str = include_str!("removals.yaml");

fn content(ids: &[&str], rng: &mut Rng) -> String {
    let names: Vec<_> = ids.iter().map(|id| format!("entity(\"{id}\")")).collect();
    let mut pieces = TEMPLATE.split("'@'");
    let start = pieces.next().unwrap().to_owned();
    pieces.fold(start, |content, rest| {
        let statement = match rng.below(20) {
            0..2 => format!("remove({})", rng.pick(&names)),
            2 => format!("move({}, {})", rng.pick(&names), rng.pick(&names)),
            _ => "require(true)".to_owned(),
        };
        format!("{content}'{statement}'{rest}")
    })
}

/// Plays one seed, and counts the removals. The game puts back whoever has gone.
fn play(seed: u64, entities: &[Json]) -> usize {
    let mut rng = Rng::new(seed);
    let ids: Vec<_> = entities.iter().map(|entity| entity["id"].as_str().unwrap()).collect();
    let mut stage = Stage::new("removals", seed, 1);
    let mut content = yaml(&content(&ids, &mut rng)).to_json();
    // Those whom content has never named lose their numbers when they go.
    if seed.is_multiple_of(2) {
        content["entities"] = json!([]);
    }
    stage.content(&[Node::from_json(&content)], false).unwrap_or_else(|problem| panic!("{problem}"));
    let (mut plain, mut rough) = (Client::new(stage.clone(), false), Client::new(stage, true));
    let mut removals = 0;
    for _ in 0..12 {
        let (world, at) = (&plain.stage.world, format!("seed {seed}, {}", plain.stage.now().clock()));
        let gone = entities.iter().zip(&ids).filter(|(_, id)| world.find(&(**id).into()).is_none());
        let changes: Vec<_> = gone.map(|(entity, _)| json!({"kind": "put", "entity": entity})).collect();
        removals += if plain.stage.seq() > 0 { changes.len() } else { 0 };
        let (span, skip) = (Time::SECOND.times(10 + 10 * rng.below(6) as i64), rng.chance(0.7));
        let end = plain.stage.now() + span;
        let events = plain.step(json!({"changes": changes, "time": end.seconds(), "skip": skip}), &mut rng);
        assert!(!events.iter().any(|event| event["kind"] == "restless"), "{at}");
        rough.step(json!({"changes": changes, "dt": 5, "skip": skip}), &mut rng);
        rough.step(json!({"time": end.seconds(), "skip": skip}), &mut rng);
        plain.check(&at);
        rough.check(&at);
        if rng.chance(0.2) {
            rough.upset(&mut rng, &at);
        }
        assert_same(&plain.stage, &rough.stage, &at);
    }
    removals
}

#[test]
fn trees_and_scenes_may_remove_anyone_at_any_point() {
    let entities = yaml(TEMPLATE).get("entities").unwrap().to_json();
    let removals: usize = (1..=40).map(|seed| play(seed, entities.as_array().unwrap())).sum();
    assert!(removals > 200, "only {removals} removals");
}

/// Columns are freed 64 entities at a time.
#[test]
fn a_whole_crowd_that_is_removed_at_once_leaves_no_record_on_disk() {
    let (mut stage, mut rng) = (Stage::new("crowd", 1, 1), Rng::new(1));
    let nod = "{roles: {who: {}}, phases: [{name: nod, play: {who: {do: bow()}}}]}";
    let content = yaml(&format!("actions: {{bow: {{duration: 1s}}}}\nsituations: {{nod: {nod}}}"));
    stage.content(&[content], false).unwrap_or_else(|problem| panic!("{problem}"));
    let mut client = Client::new(stage, true);
    let each = |change: fn(String) -> Json| Vec::from_iter((0..200).map(|n| change(format!("n{n}"))));
    let puts = each(|id| json!({"kind": "put", "entity": {"id": id, "kind": "npc"}}));
    let events = client.step(json!({"changes": puts, "dt": 5}), &mut rng);
    assert_eq!(events.iter().filter(|event| event["kind"] == "scene_started").count(), 200);

    client.step(json!({"changes": each(|id| json!({"kind": "remove", "id": id})), "dt": 5}), &mut rng);
    assert!(client.stage.world.known().is_empty());
    client.upset(&mut rng, "after the removal");
}
