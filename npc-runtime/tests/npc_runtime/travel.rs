//! Walks, routes and doors, and actions that change hands.

use crate::town::Town;

const ROUTES: &str = "
- {id: well, kind: place, pos: [40, 0]}
- {id: gate, kind: object, type: gate, pos: [20, 0]}
types:
  gate: {capacity: 1, offers: {pass: {when: not object.alarm, run: {do: a}}}}
routes:
  town:
    waypoints: {home: [0, 0], near: [18, 0], far: [22, 0], well: [40, 0], hill: [0, 30], ridge: [40, 30]}
    edges: [[home, near], {from: near, to: far, door: gate}, [far, well], [home, hill, ridge, well]]
";

fn walker(keys: &str, more: &str) -> Town {
    Town::with_task(
        "{run: [{do: go_to(entity('well'))}, {do: say('here')}, {wait: 1d}]}",
        &format!("pos: [0, 0], speed: 2, {keys}"),
        more,
    )
}

const WELL: &str = "- {id: well, kind: place, pos: [40, 0]}";

#[test]
fn a_walk_stops_at_a_door_to_run_its_tree() {
    let mut town = walker("", ROUTES);
    assert_eq!((town.doing("ada"), town.value("travel_time(ada, entity('well'))")), ("go_to gate".into(), 20.into()));
    town.pass(9.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("a".into(), vec![18.0, 0.0]));
    town.pass(12.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("go_to well".into(), vec![22.0, 0.0]));
    town.pass(9.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("say here".into(), vec![40.0, 0.0]));
    let mut town = walker("embodied: true", ROUTES);
    assert_eq!([town.succeed("go_to"), town.succeed("a"), town.succeed("go_to")], ["a", "go_to well", "say here"]);
}

#[test]
fn a_walker_who_is_put_back_behind_a_door_runs_its_tree_again() {
    let mut town = walker("", ROUTES);
    town.pass(22.0);
    town.update("ada", "pos: [0, 0]");
    assert_eq!(town.doing("ada"), "go_to gate");
    town.pass(9.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("a".into(), vec![18.0, 0.0]));
    town.pass(21.0);
    assert_eq!(town.doing("ada"), "say here");
}

#[test]
fn a_walker_who_sets_out_again_in_a_doorway_goes_on_through_it() {
    for shuts in [false, true] {
        // The door's tree ends at 19 s, and the doorway takes two more.
        let mut town = walker("", ROUTES);
        town.pass(19.5);
        town.update("gate", &format!("attrs: {{alarm: {shuts}}}"));
        town.update("ada", "embodied: true");
        town.update("ada", "embodied: false");
        assert_eq!((town.doing("ada"), town.pos("ada")), ("go_to well".into(), vec![19.0, 0.0]));
        town.pass(10.0);
        assert_eq!(town.doing("ada"), "go_to well");
        town.pass(0.5);
        assert_eq!((town.doing("ada"), town.pos("ada")), ("say here".into(), vec![40.0, 0.0]));
    }
    // The game never says where she has got to.
    let mut town = walker("embodied: true", ROUTES);
    assert_eq!([town.succeed("go_to"), town.succeed("a")], ["a", "go_to well"]);
    town.update("ada", "embodied: false");
    assert_eq!(town.doing("ada"), "go_to well");
    town.pass(11.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("say here".into(), vec![40.0, 0.0]));
}

#[test]
fn an_option_that_reads_travel_time_follows_a_change_of_a_doors_type() {
    let task = "{each: x, in: \"[entity('well')]\", when: 'travel_time(self, x) > 30', run: {do: say(x)}}";
    let routes = ROUTES.replace("types:\n", "types:\n  wall: {offers: {pass: {when: false, run: {do: a}}}}\n");
    let mut town = Town::with_task(task, "pos: [0, 0], speed: 2", &routes);
    assert_eq!(town.task("ada"), "");
    town.change("{kind: put, entity: {id: gate, kind: object, type: wall, pos: [20, 0]}}");
    assert_eq!(town.doing("ada"), "say well");
}

#[test]
fn a_door_that_shuts_sends_the_walker_round() {
    let mut town = walker("", ROUTES);
    town.update("gate", "attrs: {alarm: true}");
    assert_eq!(town.value("travel_time(ada, entity('well'))"), 50);
    town.pass(9.0 + 9.0 + 15.0);
    assert_eq!(town.pos("ada"), [0.0, 30.0]);
    town.pass(35.0);
    assert_eq!(town.doing("ada"), "say here");
}

#[test]
fn a_walk_with_no_way_fails() {
    for (keys, more) in [("", "- {id: well}"), ("", &ROUTES.replace(", [far, well], [home, hill, ridge, well]", ""))] {
        assert_eq!(walker(keys, more).failure("ada"), "`do: go_to(entity('well'))` found no way there");
    }
}

#[test]
fn an_interrupted_walk_ends_at_the_point_reached() {
    let mut town = walker("", WELL);
    town.pass(5.0);
    assert_eq!(town.pos("ada"), [10.0, 0.0]);
    town.update("ada", "held: true");
    town.pass(5.0);
    assert_eq!(town.pos("ada"), [10.0, 0.0]);
}

#[test]
fn a_walk_follows_its_target_and_starts_again_from_where_it_is_put() {
    let mut town = walker("", WELL);
    town.update("well", "pos: [40, 20]");
    town.pass(30.0);
    assert_eq!((town.doing("ada"), town.pos("ada")), ("say here".into(), vec![40.0, 20.0]));
    let mut town = walker("", WELL);
    town.update("ada", "pos: [38, 0]");
    town.pass(1.0);
    assert_eq!(town.doing("ada"), "say here");
}

#[test]
fn an_action_changes_hands_and_keeps_its_id() {
    let mut town = walker("", WELL);
    let mut order = town.assignment("ada").actions;
    order[0].elapsed = 105.into();
    town.pass(5.0);
    town.update("ada", "embodied: true");
    town.pass(100.0);
    assert_eq!((town.pos("ada"), town.assignment("ada").actions), (vec![10.0, 0.0], order));
    town.update("ada", "pos: [30, 0], embodied: false");
    town.pass(5.0);
    assert_eq!(town.doing("ada"), "say here");
}

#[test]
fn a_skip_plays_embodied_npcs_the_same_however_it_is_cut() {
    let skipped = |steps: u32| {
        let mut town = walker("embodied: true", ROUTES);
        for _ in 0..steps {
            town.brains.set_skip(&mut town.world, true);
            town.pass(f64::from(25 / steps));
        }
        town.brains.set_skip(&mut town.world, false);
        town.pass(100.0);
        (town.records(), town.pos("ada"), town.doing("ada"))
    };
    assert_eq!(skipped(1), skipped(25));
    assert_eq!((skipped(1).1, skipped(1).2), (vec![30.0, 0.0], "go_to well".into()));
}

/// Ada goes after Bo, who sets out from 100 east of her with this tree.
fn pursuit(his_speed: f64, his_tree: &str, more: &str) -> Town {
    let more = format!(
        "- {{id: bo, pos: [100, 0], speed: {his_speed}}}\n- {{id: north, kind: place, pos: [100, 9000]}}\n{more}"
    );
    let mut town = Town::with_task("{run: {wait: 1d}}", "pos: [0, 0], speed: 2", &more);
    town.cast(
        "ada",
        1,
        "[{do: go_to(entity('bo'))}, {set: [self.n = time, \"self.alarm = dist(self, entity('bo')) == 0\"]}]",
        None,
        false,
    );
    town.cast("bo", 2, his_tree, None, false);
    town
}

#[test]
fn a_walk_to_a_walker_ends_where_he_is() {
    let roads = "routes: {r: {waypoints: {a: [0, 0], b: [100, 0], c: [100, 60], d: [100, 120], e: [100, 9000]}, edges: [[a, b, c, d, e]]}}";
    for (his_tree, more, by) in [
        ("{do: go_to(entity('north'))}", "", 60.0),
        ("[{wait: 20}, {do: go_to(entity('north'))}]", "", 55.0),
        ("{do: go_to(entity('north'))}", roads, 140.0),
        ("{do: go_to(entity('ada'))}", "", 33.4),
    ] {
        let mut town = pursuit(1.0, his_tree, more);
        town.pass(200.0);
        let met = town.value("ada.n").as_f64().unwrap();
        assert!(town.value("ada.alarm") == true && met <= by, "{his_tree} {more}: {met}");
    }
}

#[test]
fn a_walk_to_one_who_cannot_be_caught_fails() {
    let mut town = pursuit(
        3.0,
        "{repeat: [{do: go_to(entity('north'))}, {do: go_to(entity('further'))}]}",
        "- {id: further, pos: [100, 1e6]}",
    );
    town.until_hour(2.0);
    assert_eq!(town.value("ada.n"), 0);
    assert_eq!(town.failure("ada"), "`do: go_to(entity('bo'))` could not catch up with its target");
}

#[test]
fn a_walk_keeps_after_a_target_that_the_game_moves_at_every_step() {
    let mut town = pursuit(1.0, "{wait: 1d}", "");
    for step in 1..=120 {
        town.update("bo", &format!("pos: [100, {}]", f64::from(step) / 2.0));
        town.pass(0.5);
    }
    assert!(town.value("ada.alarm") == false && town.value("dist(ada, entity('bo'))").as_f64() < Some(10.0));
    town.pass(5.0);
    assert_eq!(town.value("ada.alarm"), true);
}

#[test]
fn two_walks_at_once_take_turns() {
    let task = "{run: [{parallel: [{do: go_to(entity('well'))}, {do: go_to(entity('tree'))}]}, {do: say('done')}, {wait: 1d}]}";
    let mut town =
        Town::with_task(task, "pos: [0, 0], speed: 2", &format!("{WELL}\n- {{id: tree, kind: place, pos: [0, 30]}}"));
    town.pass(15.0);
    assert_eq!((town.pos("ada"), town.doing("ada")), (vec![0.0, 30.0], "go_to well".into()));
    town.pass(25.0);
    assert_eq!((town.pos("ada"), town.doing("ada")), (vec![40.0, 0.0], "say done".into()));
}

#[test]
fn a_tree_that_waits_on_a_walker_notices_him_within_recheck() {
    let mut town = walker("", &format!("{WELL}\n- {{id: bo, pos: [25, 0]}}"));
    town.cast("bo", 1, "[{wait_until: 'len(near(self, 6)) > 0'}, {set: self.n = time}]", None, false);
    town.pass(30.0);
    assert_eq!(town.value("entity('bo').n"), 10);
}
