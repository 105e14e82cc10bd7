//! What designers write.

use axum::response::Response;
use stage::{ContentReply, Document, Stage};
use utoipa::IntoParams;

use super::request;
use crate::http::{Access, Call, Route, Scope};
use crate::refusal::Result;

const CONTENT: &str = "/v1/worlds/{w}/content";
const SITUATION: &str = "/v1/worlds/{w}/situations/{name}";
const YAML: &str = "application/yaml";
const DESIGNERS: &[Scope] = &[Scope::Designer];

#[derive(IntoParams)]
struct ContentOptions {
    /// Puts the document's entities and links back as written, undoing play.
    #[param(required = false, default = false)]
    reset: bool,
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::post(CONTENT, "post_content", "Merge a content document, whole or not at all")
            .about(
                "A definition replaces its namesake. Of entities and links, only what differs from their last posting \
                 applies. `callboard schema` prints the document's JSON Schema.",
            )
            .query::<ContentOptions>()
            .body::<Document>()
            .body_as::<Document>(YAML)
            .takes("text/csv")
            .reply::<ContentReply>()
            .serve(Access::Write(DESIGNERS), post_content),
        Route::get(CONTENT, "get_content", "All definitions, as one document").read(Stage::definitions),
        Route::delete("/v1/worlds/{w}/content/{section}/{name}", "delete_definition", "Delete one definition")
            .about("It is refused while other content or the world's state needs the definition.")
            .write(DESIGNERS, Stage::delete_definition),
        Route::put(SITUATION, "put_situation", "Add or replace one situation")
            .about("Running scenes finish on the version that they began with.")
            .body::<Document>()
            .body_as::<Document>(YAML)
            .reply::<ContentReply>()
            .serve(Access::Write(DESIGNERS), put_situation),
        Route::get(SITUATION, "get_situation", "One situation, as it was posted").read(Stage::situation),
        Route::delete(SITUATION, "delete_situation", "Delete one situation")
            .about("Its running scenes play on.")
            .write(DESIGNERS, Stage::delete_situation),
    ]
}

async fn post_content(call: Call) -> Result<Response> {
    let ContentOptions { reset } = request::fields(&call.params(), |fields, diags| {
        Some(ContentOptions { reset: fields.get("reset").map_or(Some(false), |reset| reset.bool(diags))? })
    })?;
    call.write(move |stage, call| call.json(&stage.content(&[call.document()?], reset)?)).await
}

async fn put_situation(call: Call) -> Result<Response> {
    let name = request::fields(&call.params(), |fields, diags| fields.require("name")?.name(diags))?;
    call.write(move |stage, call| call.json(&stage.put_situation(&name, &call.document()?)?)).await
}
