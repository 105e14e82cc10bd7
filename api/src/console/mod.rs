//! The web console: its files, and the routes that were made for it. Those are as public as any other.

mod files;

use axum::response::Response;
pub use files::pages;
use serde::Serialize;
use stage::{Document, Stage, Trial, TrialRequest};
use utoipa::ToSchema;

use crate::http::{Access, Call, Lane, Route};
use crate::refusal::{Refusal, Result};

#[derive(Serialize, ToSchema)]
struct Owner {
    /// The base URL of the node that owns the world. Null if it is the one that answers.
    url: Option<String>,
}

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds/{w}/map", "get_map", "Every entity in brief, and the running scenes")
            .about("It is not paged, so that it shows one instant. It takes about 80 bytes for each entity.")
            .compute(Lane::Bulk, Stage::map),
        Route::post("/v1/worlds/{w}/situations/{name}/preview", "try_situation", "Try a spec as if it were published")
            .about("It changes nothing. It is refused as a `PUT` of the spec would be, and otherwise previews a cast.")
            .query::<TrialRequest>()
            .body::<Document>()
            .body_as::<Document>("application/yaml")
            .reply::<Trial>()
            .serve(Access::Read, |call| {
                call.read(Lane::Search, |stage, call| {
                    call.json(&stage.try_situation(&call.params(), &call.document()?)?)
                })
            }),
        Route::get("/v1/worlds/{w}/owner", "get_owner", "The node that owns a world")
            .about("It never redirects. It is for web pages, which cannot read the `Location` of a 307.")
            .reply::<Owner>()
            .serve(Access::Read, owner),
    ]
}

async fn owner(call: Call) -> Result<Response> {
    match call.slot()?.clock().await {
        Ok(_) => call.json(&Owner { url: None }),
        Err(Refusal::Elsewhere(url)) => call.json(&Owner { url: Some(url) }),
        Err(refusal) => Err(refusal),
    }
}
