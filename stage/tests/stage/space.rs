//! Walls, steering, marks and senses.

use serde_json::json;
use stage::{Json, Stage};
use world_model::testing::entity;
use world_model::{Pos, Rng};

use super::{call, each, world};

const WALKERS: usize = 12;

/// Two rooms with pillars and one narrow door. Half of the walkers cross each way.
fn rooms(seed: u64, detail: &str) -> Stage {
    let rng = &mut Rng::new(seed);
    let door = 2 + rng.below(8);
    let mut cell = |x: usize, y: usize| {
        if x == 12 {
            !(door..door + 1 + seed as usize % 2).contains(&y)
        } else {
            (3..22).contains(&x) && x.is_multiple_of(3) && y % 2 == 1 && rng.chance(0.4)
        }
    };
    let rows: Vec<String> = (0..12).map(|y| (0..25).map(|x| if cell(x, y) { '#' } else { '.' }).collect()).collect();
    let walker = |n: usize| {
        let [from, to] = [n % 2, 1 - n % 2].map(|side| 0.5 + 23.0 * side as f64 + rng.unit());
        json!({"id": format!("n{n}"), "pos": [from, n as f64 + 0.5], "detail": detail, "brains": ["cross"], "attrs": {"goal": to, "lane": (WALKERS - n) as f64 - 0.5}})
    };
    let content = json!({
        "attributes": {"goal": {"type": "number"}, "lane": {"type": "number"}},
        "ground": {"rooms": {"grid": rows}},
        "brains": {"cross": {"run": [{"do": "go_to(point(self.goal, self.lane))"}, {"set": "require(abs(self.pos.x - self.goal) < 3)"}, {"set": "tag(self, 'there')"}, {"wait": "1d"}]}},
        "entities": (0..WALKERS).map(walker).collect::<Json>(),
    });
    world(&content.to_string())
}

fn positions(stage: &Stage) -> Vec<Pos> {
    (0..WALKERS).map(|n| stage.world().pos(entity(stage.world(), &format!("n{n}"))).unwrap()).collect()
}

#[test]
fn the_steered_pass_each_other_never_enter_a_wall_and_all_arrive() {
    let mut overlaps = [0, 0];
    for (seed, (at, detail)) in
        (0..6).flat_map(|seed| ["full", "steered"].into_iter().enumerate().map(move |detail| (seed, detail)))
    {
        let mut stage = rooms(seed, detail);
        let mut before = positions(&stage);
        while stage.world().tagged(&"there".into()).len() < WALKERS {
            call(&mut stage, "step", "{dt: 0.1}");
            let (now, ground) = (positions(&stage), &stage.world().schema().ground);
            let is_sound = |(from, to): (&Pos, &Pos)| ground.is_open(*to) && from.dist(*to) < 0.145;
            assert!(
                before.iter().zip(&now).all(is_sound) && stage.now().seconds() < 120.0,
                "seed {seed}, {detail}, {}: {now:?}",
                stage.now()
            );
            overlaps[at] += (0..WALKERS)
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .filter(|(a, b)| now[*a].dist(now[*b]) < 0.3)
                .count();
            before = now;
        }
    }
    assert!(overlaps[1] * 4 < overlaps[0], "{overlaps:?}");
}

#[test]
fn long_steps_equal_short_ones_and_a_load_changes_nothing() {
    for (seed, detail) in [(1, "steered"), (2, "steered"), (3, "full")] {
        let (mut long, mut short, mut rng) = (rooms(seed, detail), rooms(seed, detail), Rng::new(seed));
        call(&mut long, "step", "{time: 14}");
        while short.now().seconds() < 13.0 {
            call(&mut short, "step", &format!("{{dt: {}}}", rng.below(700) as f64 / 1000.0));
            if rng.chance(0.2) {
                short.load(&short.save(), 2).unwrap();
            }
        }
        call(&mut short, "step", "{time: 14}");
        assert_eq!((positions(&long), long.hash()), (positions(&short), short.hash()), "seed {seed}");
    }
}

#[test]
fn a_poll_gives_heading_and_velocity() {
    let mut stage = world(
        "{entities: [{id: ada, pos: [0, 0], speed: 2, detail: steered, brains: [go]}, {id: bo, pos: [9, 9]}], brains: {go: {run: {do: 'go_to(point(0, 50))'}}}}",
    );
    call(&mut stage, "step", "{dt: 5.05}");
    let bodies = call(&mut stage, "list_bodies", "{steered: true}")["bodies"].take();
    let near = |found: &Json, wanted: f64| (found.as_f64().unwrap() - wanted).abs() < 1e-6;
    assert!(
        each(&bodies, "id") == json!(["ada"])
            && near(&bodies[0]["heading"], 90.0)
            && near(&bodies[0]["velocity"][1], 2.0)
            && near(&bodies[0]["pos"][1], 10.1),
        "{bodies}"
    );
}

#[test]
fn a_ring_beside_a_wall_gives_each_a_point_of_his_own_on_open_ground() {
    let crowd: Vec<_> = (0..WALKERS).map(|n| format!("{{id: n{n}, pos: [3, 8]}}")).collect();
    let mut stage = world(&format!(
        "
ground: {{yard: {{walls: [[[-9, -5], [9, -5], [9, -1], [-9, -1]]]}}}}
entities: [{{id: fire, kind: object, pos: [0, 0]}}, {}]
situations:
  gather:
    roles: {{fire: {{kind: object}}, all: {{count: {WALKERS}}}}}
    phases: [{{name: stand, marks: {{all: {{ring: fire, distance: 2}}}}, play: {{all: {{wait: 10m}}}}}}]",
        crowd.join(", ")
    ));
    call(&mut stage, "step", "{dt: 60}");
    let (all, world) = (positions(&stage), stage.world());
    for (n, pos) in all.iter().enumerate() {
        let (fire, facing) = (Pos([0.0; 3]), world.facing(entity(world, &format!("n{n}"))).unwrap());
        assert!(
            world.schema().ground.sees(*pos, fire) && pos.dist(fire) < 3.5 && (facing - pos.bearing(fire)).cos() > 0.99,
            "{all:?}"
        );
        assert!(all[..n].iter().all(|other| other.dist(*pos) > 0.5), "{all:?}");
    }
}

#[test]
fn a_wall_hides_the_thief_and_a_noise_names_nobody() {
    let mut stage = world(
        "
ground: {yard: {walls: [[[2, -9], [2, 9]]]}}
senses: {theft: {at: by, seen: [by, what], heard: [what], loudness: 12}}
entities:
  - {id: thief, pos: [0, 0]}
  - {id: purse, kind: object}
  - {id: looks, pos: [-20, 0], fov: 90, facing: 0}
  - {id: looks_away, pos: [-10, 0], fov: 90, facing: 180}
  - {id: behind_the_wall, pos: [5, 0]}
  - {id: further_behind, pos: [8, 0]}",
    );
    let events =
        call(&mut stage, "step", "{changes: [{kind: emit, name: theft, args: {by: thief, what: purse}}]}")["events"]
            .take();
    assert_eq!(each(&events, "name"), json!(["theft", "theft_seen", "theft_heard"]));
    assert_eq!(each(&each(&events, "args"), "witnesses"), json!([null, ["looks"], ["behind_the_wall", "looks_away"]]));
    assert_eq!(each(&each(&events, "args"), "by"), json!(["thief", "thief", null]));
    assert_eq!(
        each(&call(&mut stage, "explain_entity", "{id: looks}")["associations"], "thing"),
        json!(["purse", "thief"])
    );
}

#[test]
fn a_steered_crowd_that_has_one_goal_ends_beside_it() {
    let crowd: Vec<_> =
        (0..WALKERS).map(|n| format!("{{id: n{n}, pos: [0, {n}], detail: steered, brains: [go]}}")).collect();
    let mut stage = world(&format!(
        "{{entities: [{}], brains: {{go: {{run: [{{do: 'go_to(point(10, 0))'}}, {{wait: 1h}}]}}}}}}",
        crowd.join(", ")
    ));
    call(&mut stage, "step", "{dt: 60}");
    let all = positions(&stage);
    let is_apart = |n: usize| all[..n].iter().all(|other| other.dist(all[n]) > 0.3);
    assert!((0..WALKERS).all(|n| is_apart(n) && all[n].dist(Pos([10.0, 0.0, 0.0])) < 3.0), "{all:?}");
}

#[test]
fn a_line_takes_the_nearest_first_and_newcomers_at_the_back() {
    let mut stage = world(
        "
entities: [{id: stall, kind: object, pos: [0, 0]}, {id: far, pos: [30, 0]}, {id: near, pos: [5, 0]}]
situations:
  queue:
    roles: {stall: {kind: object}, buyers: {count: [1, 8], join: true}}
    phases: [{name: wait, marks: {buyers: {line: stall, direction: 90}}, play: {buyers: {wait: 10m}}}]",
    );
    call(&mut stage, "step", "{dt: 1}");
    call(&mut stage, "step", "{dt: 90, changes: [{kind: put, entity: {id: late, pos: [0, 1]}}]}");
    let places = ["near", "far", "late"]
        .map(|id| stage.world().pos(entity(stage.world(), id)).unwrap().0.map(|at| (at * 10.0).round()));
    assert_eq!(places, [[0.0, 12.0, 0.0], [0.0, 22.0, 0.0], [0.0, 32.0, 0.0]]);
}

#[test]
fn an_event_is_noticed_where_it_happened_though_its_source_is_gone() {
    let mut stage = world(
        "{senses: {blast: {at: keg, loudness: 50}}, entities: [{id: keg, kind: object, pos: [0, 0]}, {id: ada, pos: [40, 0]}]}",
    );
    call(&mut stage, "edit", r#"{effects: ['emit("blast", keg=entity("keg"))', 'remove(entity("keg"))']}"#);
    assert_eq!(each(&call(&mut stage, "list_events", "{}")["events"], "name"), json!(["blast", "blast_heard"]));
}

#[test]
fn a_walk_is_planned_again_when_a_wall_comes_or_goes() {
    for detail in ["full", "steered"] {
        let mut stage = world(&format!(
            "{{entities: [{{id: ada, pos: [0, 0], detail: {detail}, brains: [go]}}], brains: {{go: {{run: [{{do: 'go_to(point(20, 0))'}}, {{wait: 1h}}]}}}}}}"
        ));
        let after = |stage: &mut Stage, seconds: u32| {
            call(stage, "step", &format!("{{dt: {seconds}}}"));
            stage.world().pos(entity(stage.world(), "ada")).unwrap()
        };
        after(&mut stage, 3);
        call(&mut stage, "post_content", "{ground: {yard: {walls: [{line: [[10, -30], [10, 40], [0, 40]]}]}}}");
        let turned = after(&mut stage, 7);
        assert!(turned.0[0] < 10.0 && turned.0[1] < -5.0, "{detail}: {turned:?}");
        call(&mut stage, "delete_definition", "{section: ground, name: yard}");
        assert_eq!(after(&mut stage, 16), Pos([20.0, 0.0, 0.0]), "{detail}");
    }
}

#[test]
fn wanderers_keep_together_only_in_a_flock() {
    let widest = ["", ", 'sheep'"].map(|flock| {
        let mut stage = world(&format!(
            r#"
tasks: {{graze: {{run: {{do: "wander(entity('moor'){flock})"}}}}}}
schedules: {{day: {{entries: [{{from: "00:00", to: "24:00", tasks: [graze]}}]}}}}
entities:
  - {{id: moor, kind: place, pos: [0, 0], radius: 12}}
  - {{id: ewe, pos: [-9, 0], schedules: [day]}}
  - {{id: ram, pos: [9, 0], schedules: [day]}}"#
        ));
        call(&mut stage, "step", "dt: 60");
        let gap = |_| {
            call(&mut stage, "step", "dt: 13");
            stage.world().dist(entity(stage.world(), "ewe"), entity(stage.world(), "ram"))
        };
        (0..30).map(gap).fold(0.0, f64::max)
    });
    assert!(widest[0] > 10.0 && widest[1] < 6.0, "{widest:?}");
}
