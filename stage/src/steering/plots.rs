//! Plots: their graphs, and starting and stopping them.

use director::PlotView;
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Named, Word};
use world_model::{Name, Node};

use crate::instant::Depth;
use crate::paging::page_by_name;
use crate::reading::{read_name, read_with, split_name};
use crate::scene_requester::TicketRequester;
use crate::{Problem, Result, Stage};

#[derive(Debug, Serialize, ToSchema)]
pub struct PlotsPage {
    pub plots: Vec<PlotView>,
    /// Null on the last page.
    pub next: Option<Name>,
}

world_model::keys! {
    pub(crate) struct StartPlotRequest {
        /// An id for each of the plot's `params`. Its own `args` supply those left out.
        args: Named<Word>,
    }
}

fn plot_view(stage: &Stage, name: &Name, with_graph: bool) -> Result<PlotView> {
    let missing = || Problem::missing("unknown_plot", name, stage.director.plot_names());
    stage.director.plot(&stage.world, name, with_graph).ok_or_else(missing)
}

/// Without their graphs.
pub(crate) fn list_plots(stage: &Stage, request: &Node) -> Result<PlotsPage> {
    let (names, next) = page_by_name(request, stage.director.plot_names().map(|name| (name, name)))?;
    Ok(PlotsPage { plots: names.iter().map(|name| plot_view(stage, name, false)).collect::<Result<_>>()?, next })
}

/// With its graph, values and plan.
pub(crate) fn get_plot(stage: &Stage, request: &Node) -> Result<PlotView> {
    plot_view(stage, &read_name(request, "name")?, true)
}

/// A plot that is running, or over, begins afresh.
pub(crate) fn start_plot(stage: &mut Stage, request: &Node) -> Result<PlotView> {
    let (name, body) = split_name(request, "name")?;
    let args = read_with(&body, |StartPlotRequest { node, args }, diags| {
        Some(stage.director.read_args(&stage.world, &name, node, args, diags))
    })?;
    plot_view(stage, &name, false)?;
    stage.director.start(&mut stage.world, &mut TicketRequester(&mut stage.scenes), &name, args);
    stage.finish(Depth::Choose);
    plot_view(stage, &name, false)
}

/// A scene that it has begun plays on.
pub(crate) fn stop_plot(stage: &mut Stage, request: &Node) -> Result<PlotView> {
    let name = read_name(request, "name")?;
    stage.director.stop(&mut stage.world, &mut TicketRequester(&mut stage.scenes), &name);
    stage.finish(Depth::Choose);
    plot_view(stage, &name, false)
}
