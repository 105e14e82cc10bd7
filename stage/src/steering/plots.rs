//! Plots: their graphs, and starting and stopping them.

use director::PlotView;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, Name, Node};

use super::reading::page_by_name;
use super::{Desk, Written};
use crate::requests::{read, read_name};
use crate::{Outcome, Problem, Stage};

#[derive(Debug, Serialize, ToSchema)]
pub struct PlotsPage {
    pub plots: Vec<PlotView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

#[derive(ToSchema)]
pub struct StartPlotRequest {
    /// An id for each of the plot's `params`. Its own `args` supply those left out.
    #[schema(value_type = Option<Object>)]
    pub args: Option<Json>,
}

impl Stage {
    fn plot_view(&self, name: &Name, with_graph: bool) -> Outcome<PlotView> {
        let missing = || Problem::missing("unknown_plot", name, self.director.plot_names());
        self.director.plot(&self.world, name, with_graph).ok_or_else(missing)
    }

    /// Without their graphs.
    pub fn plots(&self, request: &Node) -> Outcome<PlotsPage> {
        let (names, next) = page_by_name(request, self.director.plot_names().map(|name| (name, name)))?;
        Ok(PlotsPage { plots: names.iter().map(|name| self.plot_view(name, false)).collect::<Outcome<_>>()?, next })
    }

    /// `{name}`: with its graph, values and plan.
    pub fn plot(&self, request: &Node) -> Outcome<PlotView> {
        self.plot_view(&read_name(request, "name")?, true)
    }

    /// `{name, args}`. A plot that is running, or over, begins afresh.
    pub fn start_plot(&mut self, request: &Node) -> Outcome<Written<PlotView>> {
        self.once("start_plot", request, |stage, request| {
            let (name, args) = read(request, |fields, diags| {
                let name = fields.require("name").and_then(|node| node.name(diags)).unwrap_or_default();
                Some((name.clone(), stage.director.read_args(&stage.world, &name, fields, diags)))
            })?;
            stage.plot_view(&name, false)?;
            stage.director.start(&mut stage.world, &mut Desk::new(&mut stage.scenes), &name, args);
            stage.steered();
            stage.plot_view(&name, false)
        })
    }

    /// `{name}`. A scene that it has begun plays on.
    pub fn stop_plot(&mut self, request: &Node) -> Outcome<Written<PlotView>> {
        self.once("stop_plot", request, |stage, request| {
            let name = read_name(request, "name")?;
            stage.director.stop(&mut stage.world, &mut Desk::new(&mut stage.scenes), &name);
            stage.steered();
            stage.plot_view(&name, false)
        })
    }
}
