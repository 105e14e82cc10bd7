//! The tasks that an NPC may choose among, weighed.

use smallvec::SmallVec;
use world_model::{EntityId, Eval, Reads, Time, Value, World};

use super::Outlook;
use crate::library::Task;
use crate::state::{Active, Brain, Pursued};
use crate::utility::Score;

/// The union of the tasks of these entries, each with the first place that any of them gives it.
pub(crate) fn offered<'o>(outlook: &'o Outlook, entries: &[Active]) -> SmallVec<[(&'o Task, EntityId); 8]> {
    let mut tasks: SmallVec<[(&Task, EntityId); 8]> = SmallVec::new();
    for active in entries {
        for task in outlook.entry(*active).1.tasks.iter().map(|number| &outlook.library.tasks.items[*number]) {
            match tasks.iter_mut().find(|(other, _)| std::ptr::eq(*other, task)) {
                Some((_, place)) if *place == EntityId::NOBODY => *place = active.place,
                Some(_) => {}
                None => tasks.push((task, active.place)),
            }
        }
    }
    tasks
}

pub(crate) struct Options<'o> {
    /// A task with targets comes once for each.
    pub tasks: SmallVec<[(&'o Task, Pursued); 8]>,
    pub scores: SmallVec<[Score; 8]>,
    pub cutoff: f64,
    /// When the first of those that are resting may be tried again.
    pub rested: Time,
}

impl Pursued {
    /// What its task's expressions read.
    pub fn frame(&self, npc: EntityId) -> [Value; 3] {
        [Value::Entity(npc), Value::Entity(self.place), self.target.clone()]
    }
}

impl Task {
    /// Before inertia.
    pub fn score(&self, world: &World, npc: EntityId, pursued: &Pursued, reads: &mut Reads) -> Score {
        self.appeal.score(&mut Eval::new(world, &pursued.frame(npc)).recording(reads))
    }
}

impl<'o> Options<'o> {
    /// `score` gives what `Task::score` would.
    pub fn weigh(
        outlook: &'o Outlook,
        world: &World,
        npc: EntityId,
        brain: &Brain,
        reads: &mut Reads,
        mut score: impl FnMut(&Task, &Pursued, &mut Reads) -> Score,
    ) -> Self {
        let cutoff = brain.active.iter().map(|active| outlook.entry(*active).1.cutoff).fold(0.0, f64::max);
        let mut options = Self { tasks: SmallVec::new(), scores: SmallVec::new(), cutoff, rested: Time::NEVER };
        for (task, place) in offered(outlook, &brain.active) {
            let resting = brain.layers.resting(task.tree.key(), world.now());
            options.rested = options.rested.min(resting.unwrap_or(Time::NEVER));
            let plain = Pursued { place, target: Value::default() };
            let listed = task
                .targets
                .as_ref()
                .map(|list| Eval::new(world, &plain.frame(npc)).recording(reads).evaluate(list).unwrap_or_default());
            for target in listed.as_ref().map_or(std::slice::from_ref(&plain.target), Value::items) {
                let pursued = Pursued { place, target: target.clone() };
                let mut score = if resting.is_some() { Score::OUT } else { score(task, &pursued, reads) };
                if brain.layers.last.as_ref().is_some_and(|last| last.0 == task.name && last.1 == *target) {
                    score.weight = (score.weight.max(0.0) * task.inertia).min(f64::MAX);
                }
                options.tasks.push((task, pursued));
                options.scores.push(score);
            }
        }
        options
    }
}
