//! The web console: its files, and the routes that were made for it. Those are as public as any other.

mod files;
mod write_back;

use std::sync::LazyLock;

use axum::response::Response;
pub use files::pages;
use serde::Serialize;
use stage::Json;
use stage::operations::Method::{Get, Post};
use stage::operations::{JSON, Writer};
use utoipa::ToSchema;

use crate::authoring::STARTER;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::{Refusal, Result};

#[derive(Serialize, ToSchema)]
struct Owner {
    /// The base URL of the node that owns the world. Null if it is the one that answers.
    url: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Starter {
    texts: Vec<StarterFile>,
}

#[derive(Serialize, ToSchema)]
struct StarterFile {
    file: &'static str,
    text: &'static str,
}

static SCHEMA: LazyLock<Json> = LazyLock::new(authoring::content_schema);

pub fn routes() -> Vec<Route> {
    vec![
        Get.in_world("/owner", "get_owner", "The node that owns a world")
            .about("It never redirects. It is for web pages, which cannot read the `Location` of a 307.")
            .reply::<Owner>()
            .serve(RouteAccess::Read, owner),
        Get.in_world("/files", "get_files", "What the world has otherwise than the files of `--watch`")
            .reply::<write_back::WatchedFiles>()
            .serve(RouteAccess::Read, write_back::get),
        Post.in_world("/files/write", "write_files", "Write the world's edits to the files of `--watch`")
            .about("It changes only the lines of what differs. If it cannot write all of that, it writes nothing.")
            .reply::<write_back::WrittenFiles>()
            .serve(RouteAccess::Write(&[Writer::Designer]), write_back::write),
        Get.at("/schema.json", "get_schema", "The JSON Schema of content and scenario files")
            .gives(JSON)
            .serve(RouteAccess::Open, async |call| call.json(&*SCHEMA)),
        Get.at("/starter.json", "get_starter", "The files of the starter town")
            .about("They can be sent as the `texts` of a new world.")
            .reply::<Starter>()
            .serve(RouteAccess::Open, async |call| {
                call.json(&Starter { texts: STARTER.map(|(file, text)| StarterFile { file, text }).into() })
            }),
    ]
}

async fn owner(call: Call) -> Result<Response> {
    match call.handle()?.clock().await {
        Ok(_) => call.json(&Owner { url: None }),
        Err(Refusal::Elsewhere(url)) => call.json(&Owner { url: Some(url) }),
        Err(refusal) => Err(refusal),
    }
}
