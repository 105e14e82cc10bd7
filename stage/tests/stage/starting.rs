//! `settings.start_time`.

use authoring::scenario::Suite;
use serde_json::json;
use stage::{Stage, Time};
use world_model::testing::{sound, yaml};

use crate::{call, world};

const EVENING: &str = "settings: {start_time: '17:30'}";
const TOWN: &str = "
attributes: {hunger: {type: number, per_hour: 1}}
variables: {gloom: {type: number, per_hour: 1}}
link_types: {angry: {expires: 1h}}
tasks: {sleep: {run: {wait: 1h}}, work: {run: {wait: 1h}}}
schedules: {day: {entries: [{from: '00:00', to: '06:00', tasks: [sleep]}, {from: '17:00', to: '18:00', tasks: [work]}]}}
situations: {dawn: {trigger: {daily: '06:00'}, roles: {a: {}}}}
entities: [{id: ada, schedules: [day], attrs: {hunger: 2}}, {id: bo, fade: 1h, beliefs: [ada]}]
links: [{from: ada, type: angry, to: bo}]
";

#[test]
fn the_hours_before_it_never_happen_whenever_it_is_posted() {
    let mut late = world(TOWN);
    let mut disk = late.snapshot();
    late.take_batch();
    late.content(&[yaml(EVENING)], false).unwrap();
    disk.apply(late.take_batch());
    for mut stage in [world(&format!("{EVENING}{TOWN}")), late, Stage::restore("test", &disk).unwrap()] {
        assert_eq!(call(&mut stage, "step", "dt: 30")["time"], 63_030);
        let question = r#"select: {all: '[entity("ada").hunger * 120, entity("bo").hunger * 120, gloom * 120,
            len(links(entity("ada"), "angry")), len(beliefs(entity("bo"))), times("dawn")]'}"#;
        let values = call(&mut stage, "query", question)["rows"][0]["values"]["all"].take();
        let rounded: Vec<_> = values.as_array().unwrap().iter().map(|value| value.as_f64().unwrap().round()).collect();
        assert_eq!(rounded, [241.0, 1.0, 1.0, 1.0, 1.0, 0.0]);
        assert_eq!(call(&mut stage, "list_assignments", "npc: ada")["assignments"][0]["task"], "work");
    }
}

#[test]
fn a_world_that_has_begun_keeps_its_clock() {
    for (name, request) in [("step", "dt: 0"), ("start_scene", "situation: dawn")] {
        let mut stage = world(TOWN);
        call(&mut stage, name, request);
        stage.content(&[yaml(EVENING)], false).unwrap();
        assert_eq!(stage.now(), Time::ZERO);
    }
    let mut stage = world("settings: {start_time: 1d8h}");
    stage.content(&[yaml("settings: {start_time: 3d}")], false).unwrap();
    assert_eq!(stage.now(), Time::HOUR.times(32));
}

#[test]
fn a_mistake_in_it_is_refused() {
    for mistake in ["teatime", "'25:00'", "-5", "1e30", "[8]"] {
        let problem = crate::refused(&mut world("{}"), "post_content", &format!("settings: {{start_time: {mistake}}}"));
        assert_eq!(json!(problem.diagnostics[0])["path"], "/settings/start_time");
    }
}

#[test]
fn a_scenario_begins_there_unless_it_says_otherwise() {
    let suite = yaml("scenarios: {a: {steps: [expect: hour == 17.5]}, b: {at: '00:00', steps: [expect: time == 0]}}");
    for scenario in sound(|diags| Suite::read(&suite, diags)).scenarios {
        scenario.run(&[yaml(EVENING)]).unwrap();
    }
}
