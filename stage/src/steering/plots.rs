//! Plots: their graphs, and starting and stopping them.

use director::{PlotView, RunKey};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Named, Word};
use world_model::{Name, Node};

use crate::instant::Depth;
use crate::paging::page_by_name;
use crate::reading::{read, read_with, split_name};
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
        ..run: RunKeys,
    }

    pub(crate) struct RunKeys {
        /// The name of one of several runs of the plot. Left out, its only run.
        run: Word,
    }
}

fn plot_view(stage: &Stage, key: &RunKey, with_graph: bool) -> Result<PlotView> {
    stage.director.plot(&stage.world, key, with_graph).ok_or_else(|| match &key.run {
        Some(run) if stage.director.plot_names().any(|name| *name == key.plot) => Problem::missing(
            "unknown_run",
            run,
            stage.director.runs_of(&key.plot).filter_map(|(key, _)| key.run.as_ref()),
        ),
        _ => Problem::missing("unknown_plot", &key.plot, stage.director.plot_names()),
    })
}

fn read_key(request: &Node) -> Result<RunKey> {
    let (plot, rest) = split_name(request, "name")?;
    Ok(RunKey { plot, run: read::<RunKeys>(&rest)?.run })
}

/// Without their graphs.
pub(crate) fn list_plots(stage: &Stage, request: &Node) -> Result<PlotsPage> {
    let (names, next) = page_by_name(request, stage.director.plot_names().map(|name| (name, name)))?;
    Ok(PlotsPage {
        plots: names.iter().map(|name| plot_view(stage, &RunKey::only(name), false)).collect::<Result<_>>()?,
        next,
    })
}

/// With its graph, values and plan.
pub(crate) fn get_plot(stage: &Stage, request: &Node) -> Result<PlotView> {
    plot_view(stage, &read_key(request)?, true)
}

/// A plot that is running, or over, begins afresh.
pub(crate) fn start_plot(stage: &mut Stage, request: &Node) -> Result<PlotView> {
    let (name, body) = split_name(request, "name")?;
    let (key, args) = read_with(&body, |StartPlotRequest { node, args, run }, diags| {
        let key = RunKey { plot: name.clone(), run: run.run };
        let args = stage.director.read_args(&stage.world, &key, node, args, diags);
        Some((key, args))
    })?;
    plot_view(stage, &RunKey::only(&name), false)?;
    stage.director.start(&mut stage.world, &mut TicketRequester(&mut stage.scenes), &key, args)?;
    stage.finish(Depth::Choose);
    plot_view(stage, &key, false)
}

/// A scene that it has begun plays on.
pub(crate) fn stop_plot(stage: &mut Stage, request: &Node) -> Result<PlotView> {
    let key = read_key(request)?;
    stage.director.stop(&mut stage.world, &mut TicketRequester(&mut stage.scenes), &key);
    stage.finish(Depth::Choose);
    plot_view(stage, &key, false)
}
