//! Queries, standing queries and stories.

use stage::{Document, PageRequest, QueryRequest, SiftRequest, Stage, WhereaboutsRequest};

use super::DIRECTOR;
use crate::http::{Lane, Route};

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post("/v1/worlds/{w}/queries", "query", "Match a pattern, and choose values")
            .about("It changes nothing, and ignores who is free to be cast.")
            .body::<QueryRequest>()
            .compute(Lane::Search, Stage::query),
        Route::post("/v1/worlds/{w}/siftings", "sift", "Look for a story in the event log")
            .body::<SiftRequest>()
            .compute(Lane::Search, Stage::sift),
        Route::get("/v1/worlds/{w}/entities/{id}/believers", "list_believers", "Who believes a fact, and from whom")
            .query::<PageRequest>()
            .read(Stage::believers),
        Route::get(
            "/v1/worlds/{w}/entities/{id}/whereabouts",
            "get_whereabouts",
            "Where an NPC's schedules put it at some time",
        )
        .query::<WhereaboutsRequest>()
        .read(Stage::whereabouts),
        Route::get("/v1/worlds/{w}/watches", "list_watches", "The standing queries, with their answers")
            .query::<PageRequest>()
            .read(Stage::watches),
        Route::get("/v1/worlds/{w}/watches/{name}", "get_watch", "One standing query's answer").read(Stage::watch),
        Route::put("/v1/worlds/{w}/watches/{name}", "put_watch", "Set a standing query")
            .about("The body is one entry of the content section `watches`.")
            .body::<Document>()
            .write(DIRECTOR, Stage::put_watch),
        Route::delete("/v1/worlds/{w}/watches/{name}", "delete_watch", "Delete a standing query")
            .write(DIRECTOR, Stage::delete_watch),
        Route::put("/v1/worlds/{w}/stories/{name}", "put_story", "Follow a story pattern")
            .about("The body is one entry of the content section `stories`.")
            .body::<Document>()
            .write(DIRECTOR, Stage::put_story),
        Route::delete("/v1/worlds/{w}/stories/{name}", "delete_story", "Stop following a story pattern")
            .write(DIRECTOR, Stage::delete_story),
    ]
}
