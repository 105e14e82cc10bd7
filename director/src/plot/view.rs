//! A plot as replies show it.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, Name, Reads, World};

use super::Plot;
use super::run::{PlotRun, PlotStatus, RunKey, StepState};
use crate::frame::to_json;
use crate::model::{GroundModel, Unplannable};
use crate::planner::{ActorChoice, Policy, RuleOwner};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotView {
    pub name: Name,
    /// Null for a plot's only run.
    pub run: Option<Name>,
    /// The status of each of the plot's named runs.
    pub runs: BTreeMap<Name, PlotStatus>,
    pub status: PlotStatus,
    /// The id that each parameter stands for.
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub args: Json,
    pub ending: Option<Name>,
    /// Why it cannot be planned, if it cannot.
    pub refusal: Option<Name>,
    /// The rule that it is carrying out.
    pub step: Option<PlotStep>,
    pub set_aside: Vec<PlotSetback>,
    /// Null in a list of plots, and with a `refusal`.
    pub graph: Option<PlotGraph>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotStep {
    pub rule: String,
    /// While it waits to be cast.
    pub ticket: Option<Name>,
    /// While it plays.
    pub scene: Option<Name>,
}

/// A rule that has failed, and is planned without for a time.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotSetback {
    pub rule: String,
    pub until: f64,
}

/// Every state that can be reached from the present one, which is the first.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotGraph {
    pub states: Vec<PlotState>,
    pub edges: Vec<PlotEdge>,
    /// The way that the plot hopes for, as positions in `edges`: each is its own action, or what it waits for.
    pub plan: Vec<usize>,
    /// False if the actors were still outguessing each other, or values still creeping, when planning stopped.
    pub settled: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotState {
    /// An atom held twice is listed twice.
    pub atoms: Vec<String>,
    /// What the state is worth to the plot in itself.
    pub desire: f64,
    /// What it is worth with all that may follow.
    pub value: f64,
    /// The same for each other actor.
    pub values: BTreeMap<String, f64>,
    /// `act`, `wait` or `rest`.
    pub choice: &'static str,
    pub ending: Option<Name>,
}

/// A rule that applies in a state.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotEdge {
    /// A position in `states`.
    pub from: usize,
    pub rule: String,
    /// `self`, `chance` or another actor.
    pub by: Name,
    pub effort: f64,
    pub rate: f64,
    /// Whether its actor prefers it here. Chance takes every edge that it has.
    pub chosen: bool,
    pub outcomes: Vec<PlotLead>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlotLead {
    /// A position in `states`.
    pub to: usize,
    /// Given that the rule wins its race.
    pub probability: f64,
}

impl PlotView {
    pub(crate) fn new(key: &RunKey, plot: &Plot, run: &PlotRun, world: &World, with_graph: bool) -> Self {
        let args = run.frame(plot, world, &mut Reads::default());
        let detail = |status| run.detail.clone().filter(|_| run.status == status);
        let step = run.underway.as_ref().map(|(attempt, step_state)| PlotStep {
            rule: attempt.rule.label(world),
            ticket: run.ticket().cloned(),
            scene: if let StepState::Playing { scene } = step_state { Some(scene.clone()) } else { None },
        });
        let set_aside = run.memory.set_aside.iter();
        let set_aside = set_aside.map(|(rule, until)| PlotSetback { rule: rule.label(world), until: until.seconds() });
        let graph = with_graph.then(|| {
            let mut ground = GroundModel::new(&plot.model, &args, &run.memory, world, &mut Reads::default())?;
            ground.pass_over_failures(&run.memory, |problem, state| {
                Policy::new(problem, state).map(|plan| plan.verdict(0, 0)).map_err(Unplannable::Graph)
            })?;
            ground.plan().map(|plan| PlotGraph::new(plot, &ground, &plan, world))
        });
        let (graph, refusal) = match graph.transpose() {
            Ok(graph) => (graph, detail(PlotStatus::Refused)),
            Err(refusal) => (None, Some(refusal.to_string().into())),
        };
        Self {
            name: key.plot.clone(),
            run: key.run.clone(),
            runs: BTreeMap::new(),
            status: run.status,
            args: to_json(&plot.model.params.named(&args), world),
            ending: detail(PlotStatus::Ended),
            refusal,
            step,
            set_aside: set_aside.collect(),
            graph,
        }
    }
}

impl PlotGraph {
    fn new(plot: &Plot, ground: &GroundModel, plan: &Policy, world: &World) -> Self {
        let (model, problem) = (&plot.model, &ground.problem);
        let (mut states, mut edges) = (Vec::new(), Vec::new());
        for (number, state) in plan.states().iter().enumerate() {
            let held = ground.atoms.iter().zip(state).filter(|(_, count)| **count > 0);
            let others = model.actors.iter().enumerate().skip(1);
            states.push(PlotState {
                atoms: held.flat_map(|(key, count)| vec![key.label(world); usize::from(*count)]).collect(),
                desire: problem.desire(state)[0],
                value: plan.verdict(0, number).value,
                values: others.map(|(actor, name)| (name.to_string(), plan.verdict(actor, number).value)).collect(),
                choice: match plan.verdict(0, number).choice {
                    ActorChoice::Act(_) => "act",
                    ActorChoice::Wait => "wait",
                    ActorChoice::Rest => "rest",
                },
                ending: problem.ending(state).map(|ending| model.desires[ground.desires[ending].0].name.clone()),
            });
            for step in plan.moves(number) {
                let rule = &problem.rules[step.rule];
                let (by, chosen) = match rule.by {
                    RuleOwner::Chance => ("chance".into(), true),
                    RuleOwner::Agent(actor) => {
                        (model.actors[actor].clone(), plan.verdict(actor, number).choice == ActorChoice::Act(step.rule))
                    }
                };
                let outcomes = step.leads.iter().map(|&(to, probability)| PlotLead { to, probability }).collect();
                let (label, effort, rate) = (ground.rules[step.rule].label(world), rule.effort, rule.rate);
                edges.push(PlotEdge { from: number, rule: label, by, effort, rate, chosen, outcomes });
            }
        }
        Self { plan: hoped_for(&states, &edges), states, edges, settled: plan.settled() }
    }
}

/// Follows the plot's own choice, or where it waits the others', each time to the best outcome not yet visited.
fn hoped_for(states: &[PlotState], edges: &[PlotEdge]) -> Vec<usize> {
    let (mut here, mut visited, mut way) = (0, vec![false; states.len()], Vec::new());
    while states[here].choice != "rest" {
        visited[here] = true;
        let first = edges.partition_point(|edge| edge.from < here);
        let from_here = edges.iter().enumerate().skip(first).take_while(|(_, edge)| edge.from == here);
        let taken = from_here.filter(|(_, edge)| edge.chosen && (states[here].choice == "wait" || &*edge.by == "self"));
        let leads = taken.flat_map(|(number, edge)| edge.outcomes.iter().map(move |lead| (number, lead.to)));
        let best = leads.filter(|(_, to)| !visited[*to]).min_by(|a, b| states[b.1].value.total_cmp(&states[a.1].value));
        let Some((edge, to)) = best else { break };
        way.push(edge);
        here = to;
    }
    way
}
