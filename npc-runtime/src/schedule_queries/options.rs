//! The tasks that an NPC may choose among, weighed.

use smallvec::SmallVec;
use world_model::{EntityId, Eval, Reads, Time, Value, World};

use super::ScheduleQueries;
use crate::library::Task;
use crate::state::{ActiveEntry, Brain, ChosenTask, TargetUse};
use crate::utility::Score;

/// The union of the tasks of these entries, each with the first place that any of them gives it.
pub(crate) fn offered<'o>(
    schedule_queries: &'o ScheduleQueries,
    entries: &[ActiveEntry],
) -> SmallVec<[(&'o Task, EntityId); 8]> {
    let mut tasks: SmallVec<[(&Task, EntityId); 8]> = SmallVec::new();
    for active in entries {
        for task in
            schedule_queries.entry(*active).1.tasks.iter().map(|number| &schedule_queries.library.tasks.items[*number])
        {
            match tasks.iter_mut().find(|(other, _)| std::ptr::eq(*other, task)) {
                Some((_, place)) if *place == EntityId::NOBODY => *place = active.place,
                Some(_) => {}
                None => tasks.push((task, active.place)),
            }
        }
    }
    // The NPC would go to and fro between two places.
    if tasks.len() > 1 && tasks.iter().any(|(task, place)| *place != EntityId::NOBODY && !task.only_goes()) {
        tasks.retain(|(task, _)| !task.only_goes());
    }
    tasks
}

pub(crate) struct Options<'o> {
    /// A task with targets comes once for each.
    pub tasks: SmallVec<[(&'o Task, ChosenTask); 8]>,
    pub scores: SmallVec<[Score; 8]>,
    pub cutoff: f64,
    /// When the first of those that are resting may be tried again.
    pub rested: Time,
}

impl ChosenTask {
    /// What its task's expressions read.
    pub fn frame(&self, npc: EntityId) -> [Value; 3] {
        [Value::Entity(npc), Value::Entity(self.place), self.target.clone()]
    }
}

impl Task {
    /// Before inertia.
    pub fn score(&self, world: &World, npc: EntityId, chosen: &ChosenTask, reads: &mut Reads) -> Score {
        self.utility.score(&mut Eval::new(world, &chosen.frame(npc)).recording(reads))
    }
}

impl<'o> Options<'o> {
    /// `score` gives what `Task::score` would.
    pub fn weigh(
        schedule_queries: &'o ScheduleQueries,
        world: &World,
        npc: EntityId,
        brain: &Brain,
        reads: &mut Reads,
        mut score: impl FnMut(&Task, &ChosenTask, &mut Reads) -> Score,
    ) -> Self {
        let cutoff = brain.active.iter().map(|active| schedule_queries.entry(*active).1.cutoff).fold(0.0, f64::max);
        let mut options = Self { tasks: SmallVec::new(), scores: SmallVec::new(), cutoff, rested: Time::NEVER };
        for (task, place) in offered(schedule_queries, &brain.active) {
            let resting = brain.layers.resting(task.tree.key(), world.now());
            options.rested = options.rested.min(resting.unwrap_or(Time::NEVER));
            let plain = ChosenTask { place, target: Value::default() };
            let listed = task
                .targets
                .as_ref()
                .map(|list| Eval::new(world, &plain.frame(npc)).recording(reads).value_or_nobody(list));
            for target in listed.as_ref().map_or(std::slice::from_ref(&plain.target), Value::items) {
                let chosen = ChosenTask { place, target: target.clone() };
                let mut score = if resting.is_some() { Score::OUT } else { score(task, &chosen, reads) };
                if brain.layers.last.as_ref().is_some_and(|last| last.0 == task.name && last.1 == *target) {
                    score.weight = (score.weight.max(0.0) * task.inertia).min(f64::MAX);
                }
                options.tasks.push((task, chosen));
                options.scores.push(score);
            }
        }
        options
    }

    /// Takes out the targets that have failed, or for a task that has no others, all but the one that failed longest ago.
    /// Those that have been passed over often enough stay in, unless `strictly`. Returns those taken out, by their place
    /// in the order of failures.
    pub fn pass_over_failed(&mut self, brain: &Brain, strictly: bool) -> Vec<usize> {
        let (failed, mut passed, mut first) = (&brain.body.failed_targets, Vec::new(), 0);
        for own in self.tasks.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).take_while(|_| !failed.is_empty()) {
            let (purpose, scores) =
                (TargetUse::Task(own[0].0.name.clone()), &mut self.scores[first..first + own.len()]);
            first += own.len();
            let place = |(task, chosen): &(&Task, ChosenTask)| {
                let (place, failure) = failed.get(&purpose, &chosen.target)?;
                ((strictly || failure.skips > 0) && brain.layers.task() != Some((&task.name, chosen))).then_some(place)
            };
            let live: Vec<_> = own.iter().map(place).zip(scores).filter(|(_, score)| !score.is_out()).collect();
            let kept = live.iter().map(|(place, _)| *place).min().flatten().filter(|_| !strictly);
            for (place, score) in live.into_iter().filter(|(place, _)| place.is_some() && *place != kept) {
                *score = Score::OUT;
                passed.extend(place);
            }
        }
        passed
    }
}
