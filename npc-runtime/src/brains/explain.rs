//! Gathering the answer to "why is she doing that?".

use world_model::world::scene_id;
use world_model::{EntityId, Eval, Formula, Json, Name, Reads, Value, World};

use super::views::{
    BeliefView, ConsiderationView, EntryView, FailureView, LayerView, MessageView, Mind, NodeView, OptionView,
    SubBrainView,
};
use super::{Brains, Source};
use crate::library::Task;
use crate::schedule_queries::Options;
use crate::state::{ActiveEntry, Brain, ChosenTask, NodeStage, RunState, TargetUse, TreeRun};
use crate::tree::{NodeId, Tree};
use crate::utility::{self, Affects};

impl Brains {
    /// It changes nothing, and draws nothing at random.
    pub fn mind(&self, world: &World, epoch: &str, npc: EntityId) -> Mind {
        let blank = Brain::default();
        let (brain, now) = (self.brain(npc).unwrap_or(&blank), world.now());
        let inbox =
            self.shared.inboxes.of(npc).iter().filter(|message| message.expires > now).map(|message| MessageView {
                message: message.name.clone(),
                sender: id(world, message.sender),
                sent: message.sent.seconds(),
                fields: object(world, message.fields.iter().map(|(name, value)| (name.as_str(), value))),
            });
        let beliefs = world.beliefs(npc).iter().map(|belief| BeliefView {
            about: world.id(belief.about).clone(),
            source: id(world, belief.source),
            time: belief.time.seconds(),
            confidence: belief.confidence_at(now),
            pos: belief.pos.map(|pos| pos.coordinates().to_vec()),
        });
        let sub_brains = brain.layers.sub_brains.iter().map(|sub| SubBrainView {
            name: sub.name.clone(),
            priority: sub.priority,
            above_scenes: sub.is_above_scenes(),
            when: sub.when.as_ref().map(|when| when.text.clone()),
            holds: holds(world, &[Value::Entity(npc)], &sub.when),
            running: brain
                .layers
                .waiting_sub_brain
                .as_ref()
                .is_some_and(|waiting_sub_brain| waiting_sub_brain.name == sub.name),
        });
        let suspended_tasks = brain.layers.suspended_tasks.iter().filter(|suspended| suspended.expires > now);
        Mind {
            assignment: self.assignment(world, epoch, npc),
            layers: layers(world, brain),
            sub_brains: sub_brains.collect(),
            schedule: self.entries(world, npc, brain),
            options: self.options(world, npc, brain),
            resumable: suspended_tasks.map(|suspended| suspended.name.clone()).collect(),
            inbox: inbox.collect(),
            beliefs: beliefs.collect(),
            last_failure: brain.body.failure.as_deref().cloned().map(|failure| FailureView {
                time: failure.time.seconds(),
                tree: failure.tree,
                node: failure.node,
                reason: failure.reason,
            }),
        }
    }

    fn entries(&self, world: &World, npc: EntityId, brain: &Brain) -> Vec<EntryView> {
        let (library, frame, mut views) = (&self.schedule_queries.library, [Value::Entity(npc)], Vec::new());
        for number in self.schedule_queries.followed(world, npc) {
            let schedule = &library.schedules.items[number];
            let is_on =
                self.schedule_queries.on_until(schedule, npc) > world.now() && holds(world, &frame, &schedule.when);
            for (index, entry) in (0..).zip(&schedule.entries) {
                let place = entry.place.as_ref().and_then(|place| Eval::new(world, &frame).evaluate(place).ok());
                let is_this = |active: &ActiveEntry| (active.schedule, active.entry) == (number as u32, index);
                let tasks = entry.tasks.iter().map(|task| &library.tasks.items[*task]).filter(|task| !task.only_goes());
                views.push(EntryView {
                    schedule: schedule.name.clone(),
                    priority: schedule.priority,
                    from: entry.window.from.seconds(),
                    to: (entry.window.from + entry.window.length).seconds(),
                    days: entry.window.days(),
                    free_time: entry.fills_gaps,
                    tasks: tasks.map(|task| task.name.clone()).collect(),
                    place: place.and_then(|place| id(world, place.entity())),
                    interruptible: match entry.protection {
                        i64::MIN => true.into(),
                        i64::MAX => false.into(),
                        priority => priority.into(),
                    },
                    when: entry.when.as_ref().map(|when| when.text.clone()),
                    holds: holds(world, &frame, &entry.when),
                    schedule_when: schedule.when.as_ref().map(|when| when.text.clone()),
                    switched_on: is_on,
                    active: is_on && entry.window.holds(world.now()) && holds(world, &frame, &entry.when),
                    counts: brain.active.iter().any(is_this),
                });
            }
        }
        views
    }

    fn options(&self, world: &World, npc: EntityId, brain: &Brain) -> Vec<OptionView> {
        let afresh = |task: &Task, chosen: &ChosenTask, reads: &mut Reads| task.score(world, npc, chosen, reads);
        let mut options = Options::weigh(&self.schedule_queries, world, npc, brain, &mut Reads::default(), afresh);
        let weighed = options.scores.clone();
        options.pass_over_failed(brain, false);
        let stakes = utility::stakes(&options.scores, options.cutoff);
        let total: f64 = stakes.iter().map(|stake| stake.min(1e300)).sum();
        let view = |(index, (task, chosen)): (usize, &(&Task, ChosenTask))| {
            let (frame, score) = (chosen.frame(npc), weighed[index]);
            let considerations = task.utility.considerations.iter().map(|consideration| {
                let input = Eval::new(world, &frame).score(&consideration.value);
                ConsiderationView {
                    name: consideration.name.clone(),
                    value: consideration.value.text.clone(),
                    input: finite(input),
                    output: consideration.curve.at(input),
                    affects: if consideration.affects == Affects::Rank { "rank" } else { "weight" },
                    curve: consideration.curve.name(),
                    points: consideration.curve.plot(),
                }
            });
            OptionView {
                task: task.name.clone(),
                target: world.json(&chosen.target),
                when: task.utility.when.as_ref().map(|when| when.text.clone()),
                allowed: holds(world, &frame, &task.utility.when),
                resting_until: brain.layers.resting(task.tree.key(), world.now()).map(|until| until.seconds()),
                failures: brain
                    .body
                    .failed_targets
                    .get(&TargetUse::Task(task.name.clone()), &chosen.target)
                    .map_or(0, |(_, failed)| failed.streak),
                rank: finite(score.rank),
                weight: finite(score.weight),
                chance: if total > 0.0 { stakes[index].min(1e300) / total } else { 0.0 },
                running: brain.layers.task() == Some((&task.name, chosen)),
                considerations: considerations.collect(),
            }
        };
        options.tasks.iter().enumerate().map(view).collect()
    }
}

/// JSON has no infinity.
fn finite(number: f64) -> f64 {
    number.clamp(f64::MIN, f64::MAX)
}

fn id(world: &World, entity: EntityId) -> Option<Name> {
    world.exists(entity).then(|| world.id(entity).clone())
}

fn holds(world: &World, frame: &[Value], when: &Option<Formula>) -> bool {
    when.as_ref().is_none_or(|when| Eval::new(world, frame).holds(when))
}

fn object<'v>(world: &World, values: impl Iterator<Item = (&'v str, &'v Value)>) -> Json {
    Json::Object(values.map(|(name, value)| (name.to_owned(), world.json(&world.present(value.clone())))).collect())
}

fn layers(world: &World, brain: &Brain) -> Vec<LayerView> {
    let layer = |source, name: &Name, run: &TreeRun, stopping| {
        let tree = node(world, run, Tree::ROOT);
        let active = std::iter::successors(Some(&tree), |node| node.children.iter().find(|child| child.active));
        let path =
            active.map(|node| node.text.as_ref().map_or(node.kind.into(), |text| format!("{}: {text}", node.kind)));
        LayerView {
            source,
            name: name.clone(),
            scene: None,
            role: None,
            overlay: false,
            stopping,
            path: path.collect(),
            tree,
        }
    };
    let work = brain.layers.work.iter().map(|work| {
        let source = if work.task.is_some() { Source::Schedule } else { Source::Brain };
        layer(source, &work.name, &work.run, work.stage != RunState::Running)
    });
    let parts = brain.layers.parts.iter().filter_map(|playing| {
        let part = &playing.part;
        let layer = layer(Source::Scene, &part.situation, playing.run.as_ref()?, playing.stopping || !playing.is_in());
        Some(LayerView {
            scene: Some(scene_id(part.scene)),
            role: Some(part.role.clone()),
            overlay: part.overlay,
            ..layer
        })
    });
    work.chain(parts).collect()
}

fn node(world: &World, run: &TreeRun, id: NodeId) -> NodeView {
    let (tree, is_root) = (&run.tree, id == Tree::ROOT);
    let called = run.state.call(id).and_then(|call| call.run.as_ref()).map(|inner| node(world, inner, Tree::ROOT));
    let named = tree.variables.iter().map(Name::as_str).zip(&run.state.variables).skip(1);
    NodeView {
        kind: tree.node(id).label.kind,
        text: tree.node(id).label.text.clone(),
        active: run.state.frame(tree, id).is_some_and(|frame| frame.phase != NodeStage::Done),
        tree: is_root.then(|| tree.key().clone()),
        variables: is_root.then(|| object(world, named.filter(|(name, _)| !name.starts_with('/')))),
        children: tree.node(id).children.iter().map(|child| node(world, run, *child)).chain(called).collect(),
    }
}
