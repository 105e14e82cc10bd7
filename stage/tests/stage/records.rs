//! What a write costs on disk, and what damaged records do.

use std::collections::BTreeSet;

use serde_json::json;
use stage::{Json, Records, Stage, Time};
use world_model::Rng;

use crate::{call, each, node, world};

const TOWN: &str = r#"
attributes: {coin: {type: number}}
link_types: {member: {symmetric: true}}
conditions: {keen: {params: [who], where: who.coin > 5}}
actions: {work: {duration: 1h}}
brains: {fright: {granted_by: [folk], when: self.coin < 0, run: {wait: 1h}}}
tasks: {rest: {run: {wait: 1h}}, toil: {when: keen(self), run: {do: work()}}}
schedules: {day: {free_time: {tasks: [rest]}}, shift: {free_time: {tasks: [toil]}}}
entities: [{id: hub}, {id: idler, schedules: [shift]}]"#;

/// With 300 people at rest, each linked to the hub and believed in by it.
fn town() -> Stage {
    let (mut stage, ids) = (world(TOWN), Vec::from_iter((0..300).map(|n| format!("n{n}"))));
    let people = ids.iter().map(|id| json!({"id": id, "tags": ["folk"], "schedules": ["day"]}));
    let entities = Json::from_iter(people.chain([json!({"id": "hub", "beliefs": ids})]));
    let links = Json::from_iter(ids.iter().map(|id| json!({"from": "hub", "type": "member", "to": id})));
    stage.content(&[node(json!({"entities": entities, "links": links}))], false).unwrap();
    call(&mut stage, "step", "{dt: 600}");
    stage.take_batch();
    stage
}

#[test]
fn an_edit_writes_only_the_brains_that_it_concerns_and_survives_a_restart() {
    for (edit, idler_works) in [
        ("situations: {s: {start: manual, roles: {a: {}}}}", false),
        ("tasks: {rest: {run: {wait: 2h}}}", false),
        ("tasks: {rest: {weight: 3, run: {wait: 1h}}}", false),
        ("brains: {fright: {granted_by: [folk], when: self.coin < 0, run: {wait: 2h}}}", false),
        ("schedules: {a_first: {free_time: {tasks: [toil]}}}", false),
        ("{attributes: {age: {type: number}}, actions: {nod: {}}, settings: {recheck: 7s}}", false),
        ("tasks: {toil: {run: {do: work()}}}", true),
        ("conditions: {keen: {params: [who], where: who.coin < 5}}", true),
        ("schedules: {shift: {free_time: {tasks: [rest]}}}", true),
    ] {
        let mut stage = town();
        let mut disk = stage.snapshot();
        call(&mut stage, "post_content", edit);
        let batch = stage.take_batch();
        let brains = Vec::from_iter(batch.listed().into_keys().filter(|key| key.starts_with("brain/")));
        assert!(brains.iter().all(|key| key == "brain/1") && batch.to_bytes().len() < 1000, "{edit}: {batch:?}");
        disk.apply(batch);
        let mut restarted = Stage::restore("test", &disk).unwrap();
        for stage in [&mut stage, &mut restarted] {
            call(stage, "step", "{dt: 1, changes: [{kind: update, id: n7, attrs: {coin: -1}}]}");
            let sources = each(&call(stage, "list_assignments", "npc: [idler, n7, n8]")["assignments"], "source");
            assert_eq!(sources, json!([if idler_works { "schedule" } else { "idle" }, "brain", "schedule"]), "{edit}");
            call(stage, "step", "{dt: 4000}");
        }
        assert_eq!(stage.hash(), restarted.hash(), "{edit}");
    }
}

#[test]
fn an_earlier_edition_costs_what_differs_and_goes_with_its_last_work() {
    let mut stage = town();
    let tasks = (0..200).map(|n| (format!("spare{n}"), json!({"run": {"wait": n + 1}})));
    stage.content(&[node(json!({"tasks": Json::from_iter(tasks)}))], false).unwrap();
    call(&mut stage, "step", "{dt: 3600}");
    let earlier = |stage: &Stage| {
        let mut records = stage.snapshot();
        records.retain_kinds(|kind| kind == "earlier-edition");
        (records.listed().len(), records.to_bytes().len())
    };
    // Every other edition has a scene.
    for n in 0..20 {
        let situation = format!("{{start: manual, roles: {{}}, phases: [{{stay: true}}], timeout: {}}}", 100 + n);
        call(&mut stage, "post_content", &format!("situations: {{s{}: {situation}}}", n % 3));
        if n % 2 == 0 {
            call(&mut stage, "start_scene", &format!("situation: s{}", n % 3));
        }
    }
    assert!(earlier(&stage).0 == 11 && earlier(&stage).1 < 3000, "{:?}", earlier(&stage));
    call(&mut stage, "step", "{}");
    let mut loaded = world("{}");
    loaded.load(&stage.save(), 2).unwrap();
    for stage in [&mut stage, &mut loaded] {
        let events = call(stage, "step", "{dt: 4000}")["events"].clone();
        assert_eq!(each(&events, "time"), Json::from_iter((4300..4320).step_by(2)));
        call(stage, "post_content", "actions: {nod: {}}");
        assert_eq!(earlier(stage).0, 1);
    }
    assert_eq!(stage.hash(), loaded.hash());
}

#[test]
fn one_change_to_a_hub_writes_little() {
    let mut stage = town();
    for (name, request) in [
        ("step", "changes: [{kind: link, from: hub, type: member, to: n1, weight: 2}]"),
        ("step", "changes: [{kind: remove, id: n2}]"),
        ("post_content", "links: [{from: hub, type: member, to: idler}]"),
    ] {
        call(&mut stage, name, request);
        let batch = stage.take_batch();
        assert!(batch.to_bytes().len() < 500, "{request}: {batch:?}");
    }
}

#[test]
fn damaged_records_are_refused_or_play_on() {
    let (mut stage, mut rng) = (world(include_str!("../../../fuzz/small_world.yaml")), Rng::new(1));
    let mut outcomes = BTreeSet::new();
    for _ in 0..10 {
        stage.advance(Time::SECOND.times(7), false);
        let mut records = stage.snapshot();
        records.retain_kinds(|kind| !kind.starts_with("log-"));
        for _ in 0..100 {
            let mut bytes = records.to_bytes();
            let at = rng.below(bytes.len());
            bytes[at] = *rng.pick(&[0, 1, 0x7f, 0x91, 0xc0, 0xcf, 0xdd, 0xff, bytes[at] ^ 1, bytes[at] ^ 0x40]);
            let restored = Records::from_bytes(&bytes).and_then(|records| Stage::restore("test", &records));
            outcomes.insert(restored.map(|mut stage| stage.advance(Time::SECOND.times(30), false)).is_ok());
        }
    }
    assert_eq!(outcomes.len(), 2);
}
