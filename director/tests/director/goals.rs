//! The village's `get_in`, with the test in the place of the NPC's brain.

use npc_runtime::{GoalQuestion, GoalStep, Goals};
use world_model::testing::entity;
use world_model::{Json, Name, Reads, Time, Value};

use crate::support::Rig;

const HOUSES: &str = "
attributes: {strength: {type: number}}
entities:
  - {id: ada, pos: [0, 0], attrs: {strength: 0.5}}
  - {id: bo, pos: [0, 0]}
  - {id: open_door, kind: object, pos: [9, 0]}
  - {id: vault_door, kind: object, tags: [locked], pos: [9, 0]}
  - {id: door, kind: object, tags: [locked], pos: [9, 0]}
  - {id: far_key, kind: object, pos: [69, 0]}
  - {id: near_key, kind: object, pos: [29, 0]}
  - {id: window, kind: object, pos: [9, 3]}
links:
  - {from: far_key, type: unlocks, to: door}
  - {from: near_key, type: unlocks, to: door}
  - {from: window, type: beside, to: door}
";

struct Pursuer {
    rig: Rig,
    goal: Name,
    args: Vec<Value>,
    memo: Json,
}

impl Pursuer {
    fn at(door: &str) -> Self {
        let goal = include_str!("../../../examples/village/plots/get_in.yaml");
        let rig = Rig::new(&(goal.replace("link_types:", "link_types:\n  owns: {}") + HOUSES));
        Self { args: vec![Value::Entity(entity(&rig.world, door))], rig, goal: "get_in".into(), memo: Json::Null }
    }

    /// The next step in words, after the last tree's result if it has one.
    fn next(&mut self, last: Option<bool>) -> String {
        let (world, reads) = (&self.rig.world, &mut Reads::default());
        let (edition, npc) = (&world.schema().edition, entity(world, "ada"));
        let due = &mut { Time::NEVER };
        let ask =
            GoalQuestion { edition, goal: &self.goal, npc, args: &self.args, memo: &mut self.memo, last, reads, due };
        match self.rig.director.goals().pursue(world, ask) {
            GoalStep::Run { tree, args } => {
                let target = args.last().map(|arg| world.id(arg.entity()).to_string());
                format!("{} {}", tree.key().split('/').nth(3).unwrap(), target.unwrap_or_default())
            }
            GoalStep::Wait { until } => format!("wait until {until}"),
            GoalStep::Succeeded => "succeeded".into(),
            GoalStep::Failed(why) => why,
        }
    }
}

#[test]
fn one_model_serves_every_door() {
    let mut ada = Pursuer::at("open_door");
    assert_eq!([ada.next(None), ada.next(Some(true))], ["walk_in open_door", "succeeded"]);
    assert_eq!(Pursuer::at("vault_door").next(None), "no way is left that is worth its effort");

    let mut ada = Pursuer::at("door");
    assert_eq!(ada.next(None), "fetch near_key");
    ada.rig.run(r#"link(entity("ada"), "owns", entity("near_key"))"#);
    assert_eq!(ada.next(None), "fetch near_key", "a tree is not halted for what it does itself");
    assert_eq!(ada.next(Some(true)), "unlock near_key");
    ada.rig.run(r#"untag(entity("door"), "locked")"#);
    assert_eq!([ada.next(Some(true)), ada.next(Some(true))], ["walk_in door", "succeeded"]);
}

#[test]
fn each_failure_leads_to_the_next_best_way() {
    let mut ada = Pursuer::at("door");
    let steps = [None, Some(false), Some(true), Some(false)].map(|last| ada.next(last));
    assert_eq!(steps, ["fetch near_key", "fetch far_key", "climb window", "no way is left that is worth its effort"]);
}

#[test]
fn a_surprise_changes_the_step_at_once() {
    let mut ada = Pursuer::at("door");
    assert_eq!(ada.next(None), "fetch near_key");
    ada.rig.run(r#"untag(entity("door"), "locked")"#);
    assert_eq!(ada.next(None), "walk_in door");
}

#[test]
fn waiting_for_chance_has_a_deadline() {
    let rig = Rig::new(
        r#"
entities: [{id: ada}]
goals:
  dry_off:
    timeout: 10m
    atoms: {dry: has_tag(self, "dry")}
    rules: {sun: {by: chance, gives: dry}}
    endings: {dry: {needs: dry, desire: 1}}
"#,
    );
    let mut ada = Pursuer { rig, goal: "dry_off".into(), args: Vec::new(), memo: Json::Null };
    assert_eq!(ada.next(None), "wait until 10m");
    ada.rig.pass(Time::MINUTE.times(10));
    assert_eq!(ada.next(None), "it was not reached within 10m");
}
