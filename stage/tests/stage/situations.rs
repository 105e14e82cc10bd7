//! The scenarios of the village's situations, and those of the designer's guide.

use std::path::Path;

use authoring::scenario::{Suite, is_suite};
use world_model::Node;
use world_model::testing::{sound, yaml};

/// Plays every scenario of a file, and returns how many there were.
fn play(suite: &Node, content: &[Node]) -> usize {
    let scenarios = sound(|diags| Suite::read(suite, diags)).scenarios;
    for scenario in &scenarios {
        scenario.run(content).unwrap_or_else(|failures| panic!("{}: {failures:#?}", scenario.title));
    }
    scenarios.len()
}

#[test]
fn each_village_situation_passes_its_scenarios() {
    let (village, content) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/village"), crate::village::documents());
    let files: Vec<_> =
        village.join("situations").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(files.len(), 21);
    for file in files {
        let suite = std::fs::read_to_string(village.join("scenarios").join(&file)).unwrap();
        assert!(play(&yaml(&suite), &content) > 0, "{file:?}");
    }
}

#[test]
fn each_step_of_the_guide_plays_and_its_scenarios_pass() {
    let blocks = include_str!("../../../docs/guide.md").split("```yaml\n").skip(1);
    let (suites, steps): (Vec<_>, Vec<_>) =
        blocks.map(|rest| yaml(rest.split("```").next().unwrap())).partition(is_suite);
    let [town, steps @ ..] = &steps[..] else { panic!("the guide has no content") };
    for step in steps {
        let name = sound(|diags| step.get("situations").unwrap().entries(diags)[0].key());
        let completes =
            format!("scenarios: {{{name} completes: {{steps: [wait_for: times('{name}:completed') > 0]}}}}");
        play(&yaml(&completes), &[town.clone(), step.clone()]);
    }
    // What the reader has by then: the last greeting and the last brawl.
    assert_eq!(play(&suites[0], &[town.clone(), steps[1].clone(), steps[steps.len() - 2].clone()]), 2);
}

#[test]
fn a_scene_of_a_situation_that_was_put_alone_is_restored() {
    let mut stage = crate::world("entities: [{id: ann}]");
    for (name, seconds) in [("long", 50), ("short", 5)] {
        let spec = format!(
            "{{start: manual, roles: {{a: {{}}}}, phases: [play: {{a: {{wait: {seconds}}}}}], cleanup: {{a: {{wait: 1}}}}}}"
        );
        stage.put_situation(name, &yaml(&spec)).unwrap();
    }
    crate::call(&mut stage, "start_scene", "{situation: short}");
    let mut restored = stage::Stage::restore("test", &stage.snapshot()).unwrap();
    let events = crate::call(&mut restored, "step", "{dt: 5}")["events"].clone();
    assert_eq!(crate::each(&events, "kind"), serde_json::json!(["scene_started", "scene_ended"]));
}
