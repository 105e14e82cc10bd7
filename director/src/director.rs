use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use npc_runtime::{GoalQuestion, GoalStep, Goals};
use world_model::world::Journal;
use world_model::{Agenda, Damaged, Diagnostics, EntityId, Name, Node, Reads, Records, Table, Time, Watchers, World};

use crate::DirectorLibrary;
use crate::model::PlannerLoad;
use crate::plot::{PlotRun, PlotTurn, PlotView, SceneRequester};
use crate::story::Stories;
use crate::watch::{WatchView, Watches};

/// The plots, standing queries and stories of one world as they stand. Cheap to clone.
///
/// All of them move to a new edition at once, since what they remember is held by name.
#[derive(Clone, Default)]
pub struct Director {
    content: Arc<DirectorLibrary>,
    runs: Table<Name, Arc<PlotRun>>,
    agenda: Agenda<Name>,
    watchers: Watchers<Name>,
    watches: Watches,
    stories: Stories,
    /// The planning of plots and of embodied NPCs, which does not wait for that of the crowd.
    near: PlannerLoad,
    far: PlannerLoad,
}

/// The planner as `goal` nodes see it.
struct GoalPlanner<'a>(RefCell<&'a mut Director>);

impl Goals for GoalPlanner<'_> {
    fn pursue(&self, world: &World, ask: GoalQuestion<'_>) -> GoalStep {
        let Director { content, near, far, .. } = &mut **self.0.borrow_mut();
        match content.goals.get(ask.goal) {
            Some(goal) => goal.pursue(world, if world.is_embodied(ask.npc) { near } else { far }, ask),
            None => GoalStep::Failed("it is no longer defined".into()),
        }
    }
}

world_model::stored! { Director:
    "plot" => runs,
    "planner/near" => near.booked,
    "planner/far" => far.booked,
    "plan-near" => near.plans,
    "plan-far" => far.plans,
    ..watches,
    ..stories,
}

impl Director {
    pub fn install(&mut self, world: &World, content: Arc<DirectorLibrary>) {
        let now = world.now();
        self.watches.install(&content.watches, now);
        self.stories.install(&content.stories);
        for name in self.runs.keys_where(|name, run| run.is_live() || !content.plots.contains_key(name)) {
            // One whose plot is gone waits for its turn too, to give back its ticket.
            self.put(&name, self.runs.get(&name).map(|run| run.due_at(now)));
        }
        for name in content.plots.iter().filter(|(_, plot)| plot.auto).map(|(name, _)| name) {
            if self.runs.get(name).is_none() {
                self.put(name, Some(PlotRun::pending(BTreeMap::new(), now)));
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
        self.watchers.wake(&journal.topics, |name| _ = woken.insert(name.clone()));
        for name in woken {
            self.put(&name, self.runs.get(&name).map(|run| run.due_at(world.now())));
        }
        // Events about one who is back already are about the newcomer. One who is gone still counts for his last.
        let (back, mut gone): (Vec<_>, Vec<_>) = journal.removed.iter().partition(|entity| world.exists(**entity));
        self.forget(world, &back);
        if !journal.events.is_empty() {
            for (name, plot) in &content.plots {
                if let Some(run) = self.runs.get(name).and_then(|run| run.hear(name, plot, &journal.events, world)) {
                    self.put(name, Some(run));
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
        let removed: BTreeSet<_> = removed.iter().collect();
        for name in self.runs.keys_where(|_, run| run.has_begun()) {
            let run = self.runs.get(&name).map(|run| run.without(&|entity| removed.contains(&entity), world.now()));
            self.put(&name, run);
        }
    }

    /// Tests the standing queries, and gives each plot that is due one turn. Returns whether anything was done; if so,
    /// there may be more to do once the journal has been noticed.
    pub fn advance(&mut self, world: &mut World, requester: &mut dyn SceneRequester) -> bool {
        let (content, now) = (self.content.clone(), world.now());
        let mut done = self.watches.advance(&content.watches, world);
        let due: BTreeSet<_> = std::iter::from_fn(|| self.agenda.pop(now)).collect();
        for name in &due {
            let run = self.run(name).cloned().unwrap_or_default();
            let turn = PlotTurn { name, run, world, load: &mut self.near, requester };
            let run = match content.plots.get(name) {
                Some(plot) if turn.run.is_live() => Some(turn.take(plot)),
                Some(_) => Some(turn.run.due_at(Time::NEVER)),
                None => {
                    turn.stop();
                    None
                }
            };
            self.put(name, run);
            done = true;
        }
        done
    }

    /// Starts a plot afresh, stopping it first if need be.
    pub fn start(
        &mut self,
        world: &mut World,
        requester: &mut dyn SceneRequester,
        name: &Name,
        args: BTreeMap<Name, EntityId>,
    ) {
        self.stop(world, requester, name);
        self.put(name, Some(PlotRun::pending(args, world.now())));
    }

    /// Withdraws the plot's ticket, and keeps it from going on. A scene that has begun plays on.
    pub fn stop(&mut self, world: &mut World, requester: &mut dyn SceneRequester, name: &Name) {
        if let Some(run) = self.run(name).cloned() {
            let stopped = PlotTurn { name, run, world, load: &mut self.near, requester }.stop();
            self.put(name, Some(stopped));
        }
    }

    /// Reads the `args` of a request to start a plot.
    pub fn read_args(
        &self,
        world: &World,
        name: &Name,
        request: &Node,
        given: &[Node],
        diags: &mut Diagnostics,
    ) -> BTreeMap<Name, EntityId> {
        let (Some(plot), mut args) = (self.content.plots.get(name), BTreeMap::new()) else { return BTreeMap::new() };
        for entry in given {
            if diags.find_key(entry, "parameter", plot.model.params.names()).is_some() {
                args.extend(world.read_entity(entry, diags).map(|entity| (entry.key(), entity)));
            }
        }
        for param in plot.model.params.names().filter(|param| !plot.args.contains_key(*param)) {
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
    pub fn plot(&self, world: &World, name: &Name, with_graph: bool) -> Option<PlotView> {
        let idle = PlotRun::default();
        Some(PlotView::new(name, self.content.plots.get(name)?, self.run(name).unwrap_or(&idle), world, with_graph))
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
        for (name, run) in director.runs.iter() {
            director.watchers.shift(name, &Reads::default(), &run.reads);
            director.agenda.shift(name.clone(), Time::NEVER, run.due);
        }
        Ok(director)
    }

    fn run(&self, name: &Name) -> Option<&PlotRun> {
        self.runs.get(name).map(Arc::as_ref)
    }

    fn put(&mut self, name: &Name, run: Option<PlotRun>) {
        let none = Reads::default();
        let [before, after] = [self.runs.get(name).map(Arc::as_ref), run.as_ref()]
            .map(|run| run.map_or((&none, Time::NEVER), |run| (&run.reads, run.due)));
        self.watchers.shift(name, before.0, after.0);
        self.agenda.shift(name.clone(), before.1, after.1);
        self.runs.set(name, run.map(Arc::new));
    }
}
