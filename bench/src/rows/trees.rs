//! One tree on 10,000 agents for a game hour, beside bonsai-bt.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use stage::{Json, Node, Time};
use world_model::Rng;

use crate::game::STEP;
use crate::local::{Door, Local, yaml};
use crate::options::Options;
use crate::peers::bonsai::{Agent, Crowd};
use crate::report::{Report, Table, count, speed, time};
use crate::timing::timed;
use crate::town::number;

/// One agent in so many is threatened at each step.
const THREATS: usize = 500;
/// The two take turns of so many steps, so that both meet the same noise and each runs with warm caches.
const TURN: usize = 50;

/// What the game does in one step, for bonsai-bt and for Callboard.
struct Step {
    threatened: Vec<usize>,
    request: String,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let mut rng = Rng::new(options.seed);
    let agents: Vec<_> = (0..options.size(10_000)).map(|_| draw_agent(&mut rng)).collect();
    let steps: Vec<_> = (0..options.either(600, 100)).map(|step| draw_step(step, agents.len(), &mut rng)).collect();
    let mut content = yaml(include_str!("tree.yaml"))?;
    let entity = |(n, agent)| json!({"id": format!("n{n}"), "attrs": attributes(agent), "schedules": ["always"]});
    content["entities"] = agents.iter().enumerate().map(entity).collect();
    let start = || anyhow::Ok((Local::new(options, "trees", Time::ZERO, content.clone())?.0, Crowd::new(&agents)));

    let ((mut world, mut crowd), mut callboard, mut bonsai) = (start()?, 0.0, 0.0);
    for turn in steps.chunks(TURN) {
        callboard += timed(|| turn.iter().try_for_each(|step| world.call("step", &step.request).map(drop)))?.1;
        let tick = || {
            turn.iter().for_each(|step| crowd.step(&step.threatened, STEP));
            Ok(())
        };
        bonsai += timed(tick)?.1;
    }
    compare_attributes(&mut world, &crowd)?;
    let actions = crowd.agents().map(|agent| agent.actions_begun).sum();
    let (world, crowd) = start()?;
    compare_traces(world, crowd, &steps)?;

    let mut table = Table::new(&["", "in all", "for each action"]);
    for (name, seconds) in [("Callboard", callboard), ("bonsai-bt", bonsai)] {
        table.row([name.into(), time(seconds), time(seconds / actions as f64)]);
    }
    let mean = STEP * (steps.len() * agents.len()) as f64 / actions as f64;
    table.print(&format!("Trees: {} actions, of {mean:.1} s on average", count(actions)));
    let (work, ratio) = (format!("{} agents with one tree", count(agents.len())), bonsai / callboard);
    report.aim(&work, "bonsai-bt", "5× faster", &speed(ratio), ratio >= 5.0);
    Ok(())
}

fn draw_agent(rng: &mut Rng) -> Agent {
    let [hunger, fatigue, coin, goods] = [80, 80, 20, 5].map(|end| rng.below(end) as i64);
    Agent { hunger, fatigue, coin, goods, ..Agent::default() }
}

/// Nobody is threatened before the trees have begun.
fn draw_step(step: usize, agents: usize, rng: &mut Rng) -> Step {
    let threats = if step == 0 { 0 } else { agents.div_ceil(THREATS) };
    let threatened: Vec<_> = (0..threats).map(|_| rng.below(agents)).collect();
    let changes =
        threatened.iter().map(|n| json!({"kind": "update", "id": format!("n{n}"), "attrs": {"threatened": true}}));
    Step { request: json!({"dt": STEP, "changes": changes.collect::<Json>()}).to_string(), threatened }
}

fn attributes(Agent { threatened, hunger, fatigue, coin, goods, .. }: &Agent) -> Json {
    json!({"threatened": threatened, "hunger": hunger, "fatigue": fatigue, "coin": coin, "goods": goods})
}

fn compare_attributes(world: &mut Local, crowd: &Crowd) -> Result<()> {
    for (n, agent) in crowd.agents().enumerate() {
        let entity = world.ask("get_entity", &json!({"id": format!("n{n}")}))?;
        ensure!(entity["attrs"] == attributes(agent), "Callboard ends with {entity}, and bonsai-bt with {agent:?}");
    }
    Ok(())
}

/// After every step, every agent must be in the same action on both sides. No action is shorter than a step.
fn compare_traces(mut world: Local, mut crowd: Crowd, steps: &[Step]) -> Result<()> {
    let (mut doing, mut poll) = (vec![None; crowd.agents().count()], json!({"limit": 1000}));
    for (index, step) in steps.iter().enumerate() {
        world.call("step", &step.request)?;
        crowd.step(&step.threatened, STEP);
        loop {
            let page = stage::list_assignments(&world.0, &Node::from_json(&poll))?;
            for assignment in &page.assignments {
                let npc = number(&assignment.npc).context("an assignment names no NPC")?;
                doing[npc] = assignment.actions.first().map(|action| action.name.clone());
            }
            poll["since"] = json!(page.cursor);
            if page.next.is_none() {
                break;
            }
        }
        for (n, (ours, agent)) in doing.iter().zip(crowd.agents()).enumerate() {
            let agrees = ours.as_ref().map(|name| name.as_str()) == agent.doing.map(|(name, _)| name);
            ensure!(agrees, "after step {index}, n{n} does {ours:?} in Callboard, and is {agent:?} in bonsai-bt");
        }
    }
    Ok(())
}
