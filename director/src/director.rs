use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use npc_runtime::{GoalQuestion, GoalStep, Goals};
use world_model::world::Journal;
use world_model::{Agenda, Damaged, Diagnostics, EntityId, Name, Node, Reads, Records, Table, Time, Watchers, World};
use world_model::{Limit, LimitReached};

use crate::DirectorLibrary;
use crate::model::{Learners, LearntView, PlannerLoad};
use crate::plot::{PlotRun, PlotStatus, PlotTurn, PlotView, RunKey, SceneRequester};
use crate::story::Stories;
use crate::watch::{WatchView, Watches};

/// The plots, standing queries and stories of one world as they stand. Cheap to clone.
///
/// All of them move to a new edition at once, since what they remember is held by name.
#[derive(Clone, Default)]
pub struct Director {
    content: Arc<DirectorLibrary>,
    runs: Table<RunKey, Arc<PlotRun>>,
    agenda: Agenda<RunKey>,
    watchers: Watchers<RunKey>,
    watches: Watches,
    stories: Stories,
    /// The planning of plots and of embodied NPCs, which does not wait for that of the crowd.
    near: PlannerLoad,
    far: PlannerLoad,
    learners: Learners,
}

/// The planner as `goal` nodes see it.
struct GoalPlanner<'a>(RefCell<&'a mut Director>);

impl Goals for GoalPlanner<'_> {
    fn pursue(&self, world: &World, ask: GoalQuestion<'_>) -> GoalStep {
        let Director { content, near, far, learners, .. } = &mut **self.0.borrow_mut();
        let Some(goal) = content.goals.get(ask.goal) else { return GoalStep::Failed("it is no longer defined".into()) };
        let (npc, before) = (ask.npc, learners.of(ask.npc));
        let mut after = before.clone();
        let step = goal.pursue(world, if world.is_embodied(npc) { near } else { far }, &mut after, ask);
        if after != before {
            learners.set(npc, after);
        }
        step
    }
}

world_model::stored! { Director:
    "plot" => runs,
    "planner/near" => near.booked,
    "planner/far" => far.booked,
    "plan-near" => near.plans,
    "plan-far" => far.plans,
    "experience" => learners.experiences,
    ..watches,
    ..stories,
}

impl Director {
    pub fn install(&mut self, world: &World, content: Arc<DirectorLibrary>) {
        let now = world.now();
        self.watches.install(&content.watches, now);
        self.stories.install(&content.stories);
        for key in self.runs.keys_where(|key, run| run.is_live() || !content.plots.contains_key(&key.plot)) {
            // One whose plot is gone waits for its turn too, to give back its ticket.
            self.put(&key, self.runs.get(&key).map(|run| run.due_at(now)));
        }
        for (name, plot) in content.plots.iter().filter(|(_, plot)| plot.auto) {
            let named = plot.runs.keys().map(|run| RunKey { plot: name.clone(), run: Some(run.clone()) });
            for key in named.chain(plot.runs.is_empty().then(|| RunKey::only(name))) {
                if self.run(&key).is_none_or(|run| run.status == PlotStatus::Pending && !run.ids.is_empty()) {
                    self.put(&key, Some(PlotRun::pending(plot, &key, BTreeMap::new(), now)));
                }
            }
        }
        self.content = content;
    }

    pub fn goals(&mut self) -> impl Goals {
        GoalPlanner(RefCell::new(self))
    }

    pub fn next_due(&self) -> Time {
        self.agenda.next().min(self.watches.agenda.next())
    }

    /// Wakes the plots that read what has changed, and follows the events. Stories may emit more.
    pub fn notice(&mut self, world: &mut World, journal: &Journal) {
        let (content, mut woken) = (self.content.clone(), BTreeSet::new());
        self.watchers.wake(&journal.topics, |key| _ = woken.insert(key.clone()));
        for key in woken {
            self.put(&key, self.runs.get(&key).map(|run| run.due_at(world.now())));
        }
        // Events about one who is back already are about the newcomer. One who is gone still counts for his last.
        let (back, mut gone): (Vec<_>, Vec<_>) = journal.removed.iter().partition(|entity| world.exists(**entity));
        self.forget(world, &back);
        if !journal.events.is_empty() {
            for (key, run) in self.runs.clone().iter() {
                if let Some(run) =
                    content.plots.get(&key.plot).and_then(|plot| run.hear(&key.plot, plot, &journal.events, world))
                {
                    self.put(key, Some(run));
                }
            }
            journal.events.iter().for_each(|event| self.stories.hear(&content.stories, event, world, &mut gone));
        }
        self.forget(world, &gone);
    }

    /// Lets go of removed entities, so that one who returns under the same id is a stranger.
    fn forget(&mut self, world: &mut World, removed: &[EntityId]) {
        if removed.is_empty() {
            return;
        }
        self.stories.forget(&self.content.stories, removed);
        self.watches.forget(&self.content.watches, removed, world);
        let removed: BTreeSet<_> = removed.iter().copied().collect();
        self.learners.forget(&removed);
        let is_gone = |entity| removed.contains(&entity);
        for key in self.runs.keys_where(|_, run| run.has_begun()) {
            let run = self.runs.get(&key).map(|run| run.without(&is_gone, world.now()));
            self.put(&key, run);
        }
    }

    /// Tests the standing queries, and gives each plot that is due one turn. Returns whether anything was done; if so,
    /// there may be more to do once the journal has been noticed.
    pub fn advance(&mut self, world: &mut World, requester: &mut dyn SceneRequester) -> bool {
        let (content, now) = (self.content.clone(), world.now());
        let mut done = self.watches.advance(&content.watches, world);
        let due: BTreeSet<_> = std::iter::from_fn(|| self.agenda.pop(now)).collect();
        for key in &due {
            let run = self.run(key).cloned().unwrap_or_default();
            let turn = PlotTurn { key, run, world, load: &mut self.near, requester };
            let run = match content.plots.get(&key.plot) {
                Some(plot) if turn.run.is_live() => Some(turn.take(plot)),
                Some(_) => Some(turn.run.due_at(Time::NEVER)),
                None => {
                    turn.stop();
                    None
                }
            };
            self.put(key, run);
            done = true;
        }
        done
    }

    /// Starts a plot afresh, stopping it first if need be.
    pub fn start(
        &mut self,
        world: &mut World,
        requester: &mut dyn SceneRequester,
        key: &RunKey,
        args: BTreeMap<Name, EntityId>,
    ) -> Result<(), LimitReached> {
        let content = self.content.clone();
        let has_room = |director: &Self| {
            Limit::PLOT_RUNS.check(director.runs.len() - usize::from(director.runs.contains_key(key)), world)
        };
        if has_room(self).is_err() {
            // One that content lists stays, or the next edition would start it again.
            let is_listed = |key: &RunKey| {
                key.run
                    .as_ref()
                    .is_none_or(|run| content.plots.get(&key.plot).is_some_and(|plot| plot.runs.contains_key(run)))
            };
            self.runs
                .keys_where(|key, run| !run.is_live() && !is_listed(key))
                .iter()
                .for_each(|key| self.put(key, None));
        }
        has_room(self)?;
        self.stop(world, requester, key);
        self.put(key, content.plots.get(&key.plot).map(|plot| PlotRun::pending(plot, key, args, world.now())));
        Ok(())
    }

    /// Withdraws the plot's ticket, and keeps it from going on. A scene that has begun plays on.
    pub fn stop(&mut self, world: &mut World, requester: &mut dyn SceneRequester, key: &RunKey) {
        if let Some(run) = self.run(key).cloned() {
            let stopped = PlotTurn { key, run, world, load: &mut self.near, requester }.stop();
            self.put(key, Some(stopped));
        }
    }

    /// Reads the `args` of a request to start a plot.
    pub fn read_args(
        &self,
        world: &World,
        key: &RunKey,
        request: &Node,
        given: &[Node],
        diags: &mut Diagnostics,
    ) -> BTreeMap<Name, EntityId> {
        let name = &key.plot;
        let (Some(plot), mut args) = (self.content.plots.get(name), BTreeMap::new()) else { return BTreeMap::new() };
        for entry in given {
            if diags.find_key(entry, "parameter", plot.model.params.names()).is_some() {
                args.extend(world.read_entity(entry, diags).map(|entity| (entry.key(), entity)));
            }
        }
        let own = key.run.as_ref().and_then(|run| plot.runs.get(run));
        for param in plot
            .model
            .params
            .names()
            .filter(|param| own.into_iter().chain([&plot.args]).all(|ids| !ids.contains_key(*param)))
        {
            if given.iter().all(|entry| entry.key() != *param) {
                let hint = format!("add `args: {{{param}: ID}}`");
                diags.error(request, "missing_key", format!("`{name}` needs its `{param}`")).hint(hint);
            }
        }
        args
    }

    pub fn plot_names(&self) -> impl Iterator<Item = &Name> {
        self.content.plots.keys()
    }

    /// `with_graph` plans afresh from the present state, which may take a while.
    pub fn plot(&self, world: &World, key: &RunKey, with_graph: bool) -> Option<PlotView> {
        let (plot, idle) = (self.content.plots.get(&key.plot)?, PlotRun::default());
        let run = self.run(key).or(key.run.as_ref().is_none_or(|run| plot.runs.contains_key(run)).then_some(&idle))?;
        let runs: BTreeMap<_, _> =
            self.runs_of(&key.plot).filter_map(|(key, status)| Some((key.run.clone()?, status))).collect();
        let mut view = PlotView::new(key, plot, run, world, with_graph);
        if key.run.is_none() && !run.is_live() && runs.values().any(|status| *status == PlotStatus::Running) {
            view.status = PlotStatus::Running;
        }
        Some(PlotView { runs, ..view })
    }

    pub fn runs_of(&self, plot: &Name) -> impl Iterator<Item = (&RunKey, PlotStatus)> {
        self.runs.iter().filter(move |(key, _)| key.plot == *plot).map(|(key, run)| (key, run.status))
    }

    /// What an NPC has learnt about the rules of its goals.
    pub fn learnt(&self, world: &World, npc: EntityId) -> Vec<LearntView> {
        let all = self.learners.experiences.get(&npc).into_iter().flat_map(|all| all.iter());
        all.filter_map(|one| one.view(&self.content.goals.get(&one.goal)?.model, world)).collect()
    }

    pub fn watch_names(&self) -> impl Iterator<Item = &Name> {
        self.content.watches.keys()
    }

    pub fn watch(&self, world: &World, name: &Name) -> Option<WatchView> {
        self.watches.view(name, world)
    }

    pub fn restore(records: &Records, content: Arc<DirectorLibrary>, world: &World) -> Result<Self, Damaged> {
        let watches = Watches::restore(records, &content.watches, world)?;
        let mut director =
            Self { watches, stories: Stories::restore(records, &content.stories)?, content, ..Self::default() };
        director.read_tables(records)?;
        director.learners.index();
        for (key, run) in director.runs.iter() {
            director.watchers.shift(key, &Reads::default(), &run.reads);
            director.agenda.shift(key.clone(), Time::NEVER, run.due);
        }
        Ok(director)
    }

    fn run(&self, key: &RunKey) -> Option<&PlotRun> {
        self.runs.get(key).map(Arc::as_ref)
    }

    fn put(&mut self, key: &RunKey, run: Option<PlotRun>) {
        let none = Reads::default();
        let [before, after] = [self.runs.get(key).map(Arc::as_ref), run.as_ref()]
            .map(|run| run.map_or((&none, Time::NEVER), |run| (&run.reads, run.due)));
        self.watchers.shift(key, before.0, after.0);
        self.agenda.shift(key.clone(), before.1, after.1);
        self.runs.set(key, run.map(Arc::new));
    }
}
