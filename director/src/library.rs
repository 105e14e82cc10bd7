use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::{Library, Tree};
use world_model::document::forms::Named;
use world_model::{Diagnostics, Name, Node, Reads, Schema, Value, World};

use crate::goal::{Goal, GoalKeys};
use crate::model::{GroundModel, Model, PlannerMemory};
use crate::plot::{Plot, PlotKeys, PlotRun};
use crate::story::{Story, StoryKeys};
use crate::watch::{Watch, WatchKeys};

world_model::keys! {
    /// The content sections that this crate gives meaning to.
    pub struct DirectorSections {
        /// Planners that steer the world towards an ending.
        plots: Named<PlotKeys<'n>>,
        /// Planners by which one NPC pursues an end.
        goals: Named<GoalKeys<'n>>,
        /// Standing queries, which emit an event when they become true or false.
        watches: Named<WatchKeys<'n>>,
        /// Patterns of events: this, and then that with the same people.
        stories: Named<StoryKeys<'n>>,
    }
}

/// Those sections, compiled for one edition.
#[derive(Default)]
pub struct DirectorLibrary {
    pub(crate) plots: BTreeMap<Name, Plot>,
    pub(crate) goals: BTreeMap<Name, Goal>,
    pub(crate) watches: BTreeMap<Name, Watch>,
    pub(crate) stories: BTreeMap<Name, Story>,
}

fn read_section<T>(schema: &Schema, section: &str, mut read: impl FnMut(&Node) -> T) -> BTreeMap<Name, T> {
    schema.definitions.section(section).map(|(name, node)| (name.clone(), read(node))).collect()
}

impl DirectorLibrary {
    pub fn compile(schema: &Arc<Schema>, library: &Library, diags: &mut Diagnostics) -> Self {
        Self {
            plots: read_section(schema, "plots", |node| Plot::read(node, schema, diags)),
            goals: read_section(schema, "goals", |node| Goal::read(node, schema, library, diags)),
            watches: read_section(schema, "watches", |node| Watch::read(node, schema, diags)),
            stories: read_section(schema, "stories", |node| Story::read(node, schema, diags)),
        }
    }

    /// The trees of the goals' rules.
    pub fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.goals.values().flat_map(Goal::trees)
    }

    /// Reports each plot or goal that is too large to plan if it began in this world. `posted` says, from a section and
    /// a name, which to look at: one that has grown too large since it was posted must not hold up other content.
    pub fn check(&self, world: &World, posted: impl Fn(&str, &Name) -> bool, diags: &mut Diagnostics) {
        for (name, plot) in self.plots.iter().filter(|(name, _)| posted("plots", name)) {
            let args = PlotRun::default().frame(plot, world, &mut Reads::default());
            check_size(&plot.model, &args, ("plots", name), world, diags);
        }
        for (name, goal) in self.goals.iter().filter(|(name, _)| posted("goals", name)) {
            let nobody = vec![Value::default(); goal.model.params.0.len()];
            check_size(&goal.model, &nobody, ("goals", name), world, diags);
        }
    }
}

fn check_size<A>(model: &Model<A>, args: &[Value], at: (&str, &Name), world: &World, diags: &mut Diagnostics) {
    let ground = GroundModel::new(model, args, &PlannerMemory::default(), world, &mut Reads::default());
    if let Err(refusal) = ground.and_then(|ground| ground.plan())
        && let Some(node) = world.schema().definitions.get(at.0, at.1)
    {
        let hint = "split it, lower a `max`, or order its rules with `needs` so that fewer combinations can arise";
        diags.error(node, "too_large", format!("`{}` cannot be planned: {refusal}", at.1)).hint(hint);
    }
}
