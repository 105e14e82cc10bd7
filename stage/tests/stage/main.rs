mod bodies;
mod content;
mod docs;
mod drafts;
mod files;
mod goals;
mod inspect;
mod limits;
mod lists;
mod previews;
mod records;
mod rehearsals;
mod removals;
mod scenarios;
mod sifting;
mod situations;
mod starting;
mod steering;
mod steps;
mod truth;
mod village;
mod village_life;
mod village_plot;
mod village_scenes;
mod warnings;

use stage::{Json, Node, Problem, Stage};
use world_model::testing::yaml;

/// A world of seed 1 with this content.
fn world(content: &str) -> Stage {
    let mut stage = Stage::new("test", 1, 1);
    stage.content(&[yaml(content)], false).unwrap_or_else(|problem| panic!("{problem}"));
    stage
}

/// The reply to a request, written as YAML, that must succeed.
fn call(stage: &mut Stage, name: &str, request: &str) -> Json {
    authoring::OPERATIONS.call(stage, name, &yaml(request)).unwrap_or_else(|problem| panic!("{name}: {problem}"))
}

/// The problem with a request that must be refused, and change nothing.
fn refused(stage: &mut Stage, name: &str, request: &str) -> Problem {
    stage.take_batch();
    let before = stage.snapshot();
    let problem = authoring::OPERATIONS.call(stage, name, &yaml(request)).expect_err(request);
    assert!(stage.snapshot() == before && stage.take_batch().is_empty(), "{request} changed the world");
    problem
}

/// One field of each item of a list.
fn each(list: &Json, field: &str) -> Json {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn node(json: Json) -> Node {
    Node::from_json(&json)
}
