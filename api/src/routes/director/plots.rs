//! Plots.

use stage::{PageRequest, Stage, StartPlotRequest};

use super::DIRECTOR;
use crate::http::{Lane, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds/{w}/plots", "list_plots", "The plots, without their graphs")
            .query::<PageRequest>()
            .read(Stage::plots),
        Route::get("/v1/worlds/{w}/plots/{name}", "get_plot", "A plot with its graph, values and present plan")
            .compute(Lane::Search, Stage::plot),
        Route::post("/v1/worlds/{w}/plots/{name}/start", "start_plot", "Start a plot afresh")
            .body::<StartPlotRequest>()
            .write(DIRECTOR, Stage::start_plot),
        Route::post("/v1/worlds/{w}/plots/{name}/stop", "stop_plot", "Stop a plot").write(DIRECTOR, Stage::stop_plot),
    ]
}
