//! Content that is refused, and stored state that is.

use std::sync::Arc;

use npc_runtime::Library;
use world_model::testing::{definitions, yaml};
use world_model::{Diagnostics, Rng, Schema};

use crate::town::{COMMON, Town};

/// Each diagnostic's code and path.
fn mistakes(content: &str) -> Vec<String> {
    let mut diags = Diagnostics::default();
    let definitions = Arc::new(definitions(&yaml(&format!("{COMMON}{content}"))));
    Library::compile(&Arc::new(Schema::read(definitions, &Schema::default(), &mut diags)), &mut diags);
    let placed =
        diags.into_vec().into_iter().inspect(|found| assert!(found.line.is_some() && found.hint.is_some(), "{found}"));
    placed.map(|found| format!("{} {}", found.code, found.path)).collect()
}

#[test]
fn a_bad_tree_is_refused_with_its_place() {
    let cases = [
        ("{do: slep()}", "unknown_action /do"),
        ("{do: say()}", "wrong_arguments /do"),
        ("{do: go_to(3)}", "wrong_type /do"),
        ("{do: {action: a, otherwise: 1}}", "missing_key /do/otherwise"),
        ("{sequense: []}", "unknown_node /sequense"),
        ("{do: a, wait: 1}", "bad_node "),
        ("sleep", "wrong_type "),
        ("{wait: -1}", "wrong_type /wait"),
        ("{subtree: nowhere()}", "unknown_tree /subtree"),
        ("{goal: nowhere()}", "unknown_goal /goal"),
        ("{use: nothing}", "unknown_offer /use"),
        ("{barrier: b}", "misplaced_node /barrier"),
        ("{retry: {run: {do: a}}}", "missing_key /retry"),
        ("{parallel: {succeed: 2, run: [{do: a}]}}", "out_of_range /parallel/succeed"),
        ("{send: {message: m, to: self, with: {x: self}}}", "wrong_type /send/with/x"),
        ("{send: {message: m, to: self}}", "missing_key /send"),
        ("{send: {message: n, to: self}}", "unknown_message /send/message"),
        ("[{receive: m}, {check: x}]", "wrong_type /1/check"),
        ("[{let: {x: 1}}, {set: x = self}]", "wrong_type /1/set"),
        ("{fallback: [{let: {x: 1}}, {check: x > 0}]}", "unknown_name /fallback/1/check"),
    ];
    for (tree, expected) in cases {
        let found = mistakes(&format!("messages: {{m: {{fields: {{x: number}}}}}}\ntasks: {{t: {{run: {tree}}}}}"));
        assert_eq!(found, [expected.replace(' ', " /tasks/t/run")], "{tree}");
    }
}

#[test]
fn other_bad_sections_are_too() {
    let cases = [
        ("trees: {x: {run: [{do: a}, {subtree: x}]}}", "recursive_tree /trees/x/run/1/subtree"),
        (
            "trees: {x: {run: {subtree: y}}, y: {run: {subtree: x()}}}",
            "recursive_tree /trees/x/run/subtree,recursive_tree /trees/y/run/subtree",
        ),
        ("types: {t: {on_enter: {do: a}}}", "not_instant /types/t/on_enter/do"),
        (
            "schedules: {s: {entries: [{from: '1:00', to: '2:00', tasks: [x]}]}}",
            "unknown_task /schedules/s/entries/0/tasks/0",
        ),
        ("schedules: {s: {entries: [{from: '1:00', to: '25:00'}]}}", "wrong_type /schedules/s/entries/0/to"),
        ("schedules: {s: {free_time: {interruptible: 1.5}}}", "wrong_type /schedules/s/free_time/interruptible"),
        (
            "tasks: {t: {run: [], considerations: {c: {value: 1, curve: {piecewise: [[1, 0], [0, 1]]}}}}}",
            "bad_curve /tasks/t/considerations/c/curve/piecewise",
        ),
        ("routes: {r: {waypoints: {a: [0, 0]}, edges: [[a, b]]}}", "unknown_waypoint /routes/r/edges/0/1"),
    ];
    for (content, expected) in cases {
        assert_eq!(mistakes(content).join(","), expected);
    }
}

#[test]
fn a_place_or_door_that_is_not_there_is_warned_of() {
    let world = world_model::testing::world(
        "entities: [{id: field}]
schedules: {s: {free_time: {place: feild}}, t: {free_time: {place: field}}}
routes: {r: {waypoints: {a: [0, 0], b: [1, 0]}, edges: [{from: a, to: b, door: gate}]}}",
    );
    let mut diags = Diagnostics::default();
    Library::compile(world.schema(), &mut diags).check(&world, &mut diags);
    let found = diags.into_vec();
    assert_eq!(
        found.iter().map(|found| &found.path).collect::<Vec<_>>(),
        ["/schedules/s/free_time/place", "/routes/r/edges/0/door"]
    );
    assert_eq!(found[0].hint.as_deref(), Some("did you mean `field`?"));
}

#[test]
fn subtrees_cannot_nest_or_multiply_without_bound() {
    let chain = |length: usize, body: &str| -> String {
        let trees = (0..length).map(|n| format!("  t{n}: {{run: {}}}\n", body.replace("NEXT", &format!("t{}", n + 1))));
        format!("trees:\n{}  t{length}: {{run: {{set: self.n += 1}}}}", trees.collect::<String>())
    };
    assert_eq!(mistakes(&chain(5000, "{subtree: NEXT}")), ["too_large /trees/t4968"]);
    let town = Town::with_task("{run: {subtree: t0}}", "", &chain(30, "[{subtree: NEXT}, {subtree: NEXT}]"));
    assert!(town.failure("ada").starts_with("it has done too much at one instant"));
}

#[test]
fn damaged_records_are_refused_or_harmless() {
    let tree =
        "{parallel: [{subtree: s}, {repeat: {reactive_fallback: [{check: self.alarm}, {do: go_to(entity('x'))}]}}]}";
    let more = "- {id: x, pos: [99, 0]}\ntrees: {s: {run: {with_cleanup: {run: {do: a}, cleanup: {do: b}}}}}";
    let (town, mut rng) = (Town::with_task(&format!("{{run: {tree}}}"), "pos: [0, 0]", more), Rng::new(1));
    let mut refused = 0;
    for _ in 0..1000 {
        let (mut town, mut records) = (town.clone(), town.records());
        let (key, text) = records.listed().pop_first().unwrap();
        let (npc, mut text) = (key["brain/".len()..].parse::<u64>().unwrap(), text.unwrap());
        let digits: Vec<_> = text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at).collect();
        let at = *rng.pick(&digits);
        text.replace_range(at..=at, rng.pick::<&str>(&["0", "1", "2", "7", "4294967295", "9223372036854775807", "-5"]));
        records.put("brain", &npc, &text.parse::<world_model::Json>().unwrap_or_default());
        match town.restore(&records) {
            Ok(mut brains) => {
                for seconds in [0, 20, 100] {
                    town.world.advance_to(world_model::Time::SECOND.times(seconds));
                    brains.advance(&mut town.world, &npc_runtime::NoGoals);
                }
            }
            Err(_) => refused += 1,
        }
    }
    assert!((100..1000).contains(&refused), "{refused}");
}
