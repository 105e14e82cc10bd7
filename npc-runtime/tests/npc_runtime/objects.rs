//! Offers, seats and areas.

use world_model::world::{Claim, Holder};

use crate::town::Town;

const PUB: &str = "
- {id: bo, schedules: day, pos: [0, 0], attrs: {n: 9}}
- {id: town, kind: place, type: town, pos: [0, 0], radius: 100}
- {id: pub, kind: place, type: pub, pos: [0, 0], radius: 10}
- {id: stool, kind: object, type: stool, pos: [0, 0]}
types:
  town: {offers: {shout: {run: {do: say(object)}}}}
  pub:
    on_enter: {set: object.n += 1}
    on_leave: {set: object.n -= 1}
    brain: [{wait_until: self.n == 2}, {set: emit('crowded')}, {wait: 1d}]
    offers:
      drink: [{when: self.n > 5, capacity: 1, run: {do: say('wine')}}, {run: {do: say('ale')}}]
      sit: {run: {use: sit}}
  stool:
    capacity: 1
    offers:
      sit: {run: {use: rest}}
      rest: {run: {with_cleanup: {run: {do: a}, cleanup: {do: tidy}}}}
      perch: {run: {use: shout}}
";

fn both(tree: &str) -> Town {
    Town::with_task(&format!("{{run: {tree}}}"), "pos: [0, 0]", PUB)
}

#[test]
fn an_offer_serves_by_its_condition_and_handlers_keep_count() {
    let mut town = both("[{use: drink}, {wait: 1d}]");
    assert_eq!([town.doing("ada"), town.doing("bo")], ["say ale", "say wine"]);
    assert_eq!((town.value("entity('pub').n"), town.events("crowded").len()), (2.into(), 1));
    town.update("bo", "held: true");
    assert_eq!(town.value("entity('pub').n"), 1);
    town.change("{kind: remove, id: ada}");
    assert_eq!(town.value("entity('pub').n"), 0);
}

#[test]
fn a_request_goes_in_to_things_and_out_to_areas() {
    assert_eq!(both("{use: perch}").doing("ada"), "say town");
}

#[test]
fn two_never_sit_on_one_stool() {
    let mut town = both("[{use: {offer: rest, patience: 1m}}, {wait: 1d}]");
    let stool = town.id("stool");
    assert_eq!([town.doing("ada"), town.doing("bo")], ["a", ""]);
    assert!(!town.world.is_available(stool, 1000));
    town.pass(19.0);
    assert_eq!([town.doing("ada"), town.doing("bo")], ["tidy", ""]);
    town.pass(1.0);
    assert_eq!([town.doing("ada"), town.doing("bo")], ["", "a"]);
    town.pass(20.0);
    assert_eq!(town.world.claim_on(stool), None);
}

#[test]
fn a_stool_that_a_scene_has_is_for_its_members() {
    let mut town = both("[{wait: 1}, {use: sit}]");
    let stool = town.id("stool");
    town.world.claim(stool, Claim { holder: Holder::Scene(1), priority: 0 });
    town.pass(1.0);
    assert_eq!(town.failure("bo"), "`use: sit` failed: `use: sit` found no free place");
    town.cast("ada", 1, "{use: sit}", None, false);
    assert_eq!(town.doing("ada"), "a");
    town.world.release(stool, Holder::Scene(1));
    town.settle();
    assert_eq!(town.world.claim_on(stool).unwrap().holder, Holder::User(town.id("ada")));
}

#[test]
fn losing_the_object_stops_its_tree_with_cleanup() {
    let mut town = both("{fallback: [{use: sit}, {wait: 1d}]}");
    town.change("{kind: remove, id: stool}");
    assert_eq!(town.doing("ada"), "tidy");
    town.pass(10.0);
    assert_eq!(town.failure("ada"), "`use: sit` lost the object that it was using");
}
