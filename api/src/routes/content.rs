//! What designers write.

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, VARY};
use axum::response::{IntoResponse, Response};
use stage::{ContentReply, Document, Node, Outcome, PageRequest, SituationReply, Stage};
use utoipa::IntoParams;

use super::request;
use crate::http::{Access, Call, Lane, Route, Scope};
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
            .about("It is refused while other content or the world's state needs it. Only situations have `ETag`s.")
            .conditional()
            .reply::<ContentReply>()
            .serve(Access::Write(DESIGNERS), |call| delete(call, Stage::delete_definition)),
        Route::put(SITUATION, "put_situation", "Add or replace one situation")
            .about("Running scenes finish on the version that they began with. YAML is kept as written.")
            .conditional()
            .body::<Document>()
            .body_as::<Document>(YAML)
            .reply::<SituationReply>()
            .serve(Access::Write(DESIGNERS), put_situation),
        Route::get(SITUATION, "get_situation", "One situation, with its `ETag`")
            .about("With `Accept: application/yaml`, the text in which it was written, comments included.")
            .conditional()
            .reply::<Document>()
            .gives(YAML)
            .serve(Access::Read, get_situation),
        Route::delete(SITUATION, "delete_situation", "Delete one situation")
            .about("Its running scenes play on.")
            .conditional()
            .reply::<ContentReply>()
            .serve(Access::Write(DESIGNERS), |call| delete(call, Stage::delete_situation)),
        Route::get("/v1/worlds/{w}/conflicts", "list_conflicts", "The versions that lost a merge of files")
            .about("Where `--load` or `--watch` and the world changed the same thing, the other version is kept here.")
            .query::<PageRequest>()
            .read(Stage::conflicts),
        Route::post("/v1/worlds/{w}/conflicts/{id}/restore", "restore_conflict", "Put back the version that lost")
            .write(DESIGNERS, Stage::restore_conflict),
        Route::delete("/v1/worlds/{w}/conflicts/{id}", "dismiss_conflict", "Discard the version that lost")
            .write(DESIGNERS, Stage::dismiss_conflict),
    ]
}

async fn post_content(call: Call) -> Result<Response> {
    let ContentOptions { reset } = request::fields(&call.params(), |fields, diags| {
        Some(ContentOptions { reset: fields.get("reset").map_or(Some(false), |reset| reset.bool(diags))? })
    })?;
    call.write(move |stage, call| Ok(stage.content(&[call.document()?], reset)?)).await
}

fn name(call: &Call) -> Result<String> {
    request::fields(&call.params(), |fields, diags| Some(fields.require("name")?.name(diags)?.to_string()))
}

async fn put_situation(call: Call) -> Result<Response> {
    let name = name(&call)?;
    call.write(move |stage, call| {
        call.check_conditions(stage.situation_etag(&name).as_deref())?;
        Ok(stage.put_situation(&name, &call.document()?)?)
    })
    .await
}

async fn get_situation(call: Call) -> Result<Response> {
    let name = name(&call)?;
    call.read(Lane::Quick, move |stage, call| {
        let (spec, etag) = (stage.situation(&call.params())?, stage.situation_etag(&name).unwrap_or_default());
        call.check_if_match(Some(&etag))?;
        let body = if call.has_seen(&etag) {
            StatusCode::NOT_MODIFIED.into_response()
        } else if call.prefers_yaml() {
            ([(CONTENT_TYPE, YAML)], stage.situation_source(&name)?).into_response()
        } else {
            call.json(&spec)?
        };
        Ok(([(ETAG, etag.as_str()), (VARY, "accept"), (CACHE_CONTROL, "no-cache")], body).into_response())
    })
    .await
}

async fn delete(call: Call, work: fn(&mut Stage, &Node) -> Outcome<ContentReply>) -> Result<Response> {
    call.write(move |stage, call| {
        let params = call.params();
        let text = |key| params.get(key).and_then(Node::spelling);
        if text("section").is_none_or(|section| *section == "situations") {
            call.check_conditions(text("name").and_then(|name| stage.situation_etag(name)).as_deref())?;
        }
        Ok(work(stage, &call.request()?)?)
    })
    .await
}
