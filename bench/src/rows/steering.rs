//! A crowd that crosses a square at ten updates a second, beside dodgy_2d: its own simulator, and a loop over a grid.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Result, ensure};
use dodgy_2d::{Agent, AgentParameters, AvoidanceOptions, Simulator, SimulatorMargin, Vec2};
use serde_json::json;
use stage::{Json, Time};
use world_model::{Kind, Rng};

use crate::local::{Door, Local};
use crate::options::Options;
use crate::report::{Report, Table, count, figure, time};
use crate::timing::timed;

const STEP: f32 = 0.1;
const SPEED: f32 = 1.4;
/// These four are as in Callboard.
const RADIUS: f32 = 0.3;
const RANGE: f32 = 3.0;
const NEIGHBOURS: usize = 8;
const AVOIDANCE: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.5, obstacle_time_horizon: 1.0 };

fn step_on_grid(agents: &mut [Agent], goals: &[Vec2]) {
    let (cell, mut grid) = (|at: Vec2| (at / RANGE).floor().as_ivec2().to_array(), HashMap::<_, Vec<_>>::new());
    agents.iter().enumerate().for_each(|(n, agent)| grid.entry(cell(agent.position)).or_default().push(n));
    let avoid = |(n, agent): (usize, &Agent)| {
        let ([x, y], gap) =
            (cell(agent.position), |other: &usize| agents[*other].position.distance_squared(agent.position));
        let around = (0..9).filter_map(|at| grid.get(&[x + at % 3 - 1, y + at / 3 - 1])).flatten().copied();
        let mut near: Vec<_> = around.filter(|other| *other != n && gap(other) <= RANGE * RANGE).collect();
        near.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        let others: Vec<_> = near.iter().take(NEIGHBOURS).map(|other| Cow::Borrowed(&agents[*other])).collect();
        agent.compute_avoiding_velocity(
            &others,
            &[],
            (goals[n] - agent.position).clamp_length_max(SPEED),
            SPEED,
            STEP,
            &AVOIDANCE,
        )
    };
    let velocities: Vec<_> = agents.iter().enumerate().map(avoid).collect();
    for (agent, velocity) in agents.iter_mut().zip(velocities) {
        (agent.velocity, agent.position) = (velocity, agent.position + velocity * STEP);
    }
}

fn overlaps(all: &[Vec2]) -> usize {
    (0..all.len()).map(|a| all[..a].iter().filter(|other| other.distance(all[a]) < RADIUS).count()).sum()
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (size, steps, mut rng) = (options.either(1_000, 100), options.either(300, 60), Rng::new(options.seed));
    // One in every six square metres, each bound for a far point.
    let across = (size as f32).sqrt().ceil() as usize;
    let starts: Vec<_> = (0..size)
        .map(|n| {
            Vec2::new((n % across) as f32 + 0.5 * rng.unit() as f32, (n / across) as f32 + 0.5 * rng.unit() as f32)
                * 2.5
        })
        .collect();
    let goals: Vec<_> = starts
        .iter()
        .map(|start| *start + Vec2::from_angle(std::f32::consts::TAU * rng.unit() as f32) * 60.0)
        .collect();
    let entity = |n: usize| json!({"id": format!("n{n}"), "pos": starts[n].to_array(), "detail": "steered", "brains": ["cross"], "attrs": {"east": goals[n].x, "north": goals[n].y}});
    let content = json!({
        "attributes": {"east": {"type": "number"}, "north": {"type": "number"}},
        "brains": {"cross": {"run": {"do": "go_to(point(self.east, self.north))"}}},
        "entities": (0..size).map(entity).collect::<Json>(),
    });
    let (mut world, _) = Local::new(options, "steering", Time::ZERO, content)?;
    let agent = |position: &Vec2| Agent {
        position: *position,
        velocity: Vec2::ZERO,
        radius: RADIUS,
        avoidance_responsibility: 1.0,
    };
    let (mut agents, mut simulator): (Vec<_>, _) = (starts.iter().map(agent).collect(), Simulator::new());
    for (agent, goal) in agents.iter().zip(&goals) {
        let obstacle_margin = SimulatorMargin::Distance(0.0);
        simulator.add_agent(
            agent.clone(),
            AgentParameters {
                goal_point: *goal,
                max_speed: SPEED,
                obstacle_margin,
                time_horizon: AVOIDANCE.time_horizon,
                obstacle_time_horizon: 1.0,
            },
        );
    }
    let (mut seconds, mut overlapping, mut all) = ([0.0; 3], [0; 3], <[Vec<Vec2>; 3]>::default());
    for step in 0..steps {
        seconds[0] += timed(|| world.call("step", r#"{"dt": 0.1}"#))?.1;
        seconds[1] += timed(|| {
            simulator.step(STEP);
            Ok(())
        })?
        .1;
        seconds[2] += timed(|| {
            step_on_grid(&mut agents, &goals);
            Ok(())
        })?
        .1;
        if step % 10 == 9 {
            let world = world.0.world();
            let ours = world
                .of_kind(Kind::Npc)
                .iter()
                .filter_map(|npc| world.pos(npc))
                .map(|pos| Vec2::new(pos.0[0] as f32, pos.0[1] as f32));
            all = [
                ours.collect(),
                (0..size).map(|n| simulator.get_agent(n).position).collect(),
                agents.iter().map(|agent| agent.position).collect(),
            ];
            overlapping.iter_mut().zip(&all).for_each(|(sum, positions)| *sum += overlaps(positions));
        }
    }
    let mut table = Table::new(&["", "one update", "share of full speed", "pairs seen overlapping"]);
    for (at, name) in ["Callboard", "dodgy_2d's simulator", "dodgy_2d over a grid"].into_iter().enumerate() {
        let gained: f32 = (0..size).map(|n| starts[n].distance(goals[n]) - all[at][n].distance(goals[n])).sum();
        let share = f64::from(gained / (size as f32 * steps as f32 * STEP * SPEED));
        ensure!(
            share > 0.6 && (at > 0 || overlapping[at] < size / 10),
            "{name}: {share} of full speed, {} overlaps",
            overlapping[at]
        );
        table.row([name.into(), time(seconds[at] / f64::from(steps)), figure(share), count(overlapping[at])]);
        if at > 0 {
            let ratio = seconds[0] / seconds[at];
            report.aim(
                &format!("{} steered NPCs", count(size)),
                name,
                "at most 1.5× the cost",
                &format!("{}×", figure(ratio)),
                ratio <= 1.5,
            );
        }
    }
    table.print(&format!("{} steered NPCs", count(size)));
    Ok(())
}
