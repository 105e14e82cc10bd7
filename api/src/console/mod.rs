//! The web console: its files, and the routes that were made for it. Those are as public as any other.

mod files;

use axum::response::Response;
pub use files::pages;
use serde::Serialize;
use stage::operations::Method::Get;
use utoipa::ToSchema;

use crate::http::{Call, Route, RouteAccess, Serve};
use crate::refusal::{Refusal, Result};

#[derive(Serialize, ToSchema)]
struct Owner {
    /// The base URL of the node that owns the world. Null if it is the one that answers.
    url: Option<String>,
}

pub fn routes() -> Vec<Route> {
    vec![
        Get.in_world("/owner", "get_owner", "The node that owns a world")
            .about("It never redirects. It is for web pages, which cannot read the `Location` of a 307.")
            .reply::<Owner>()
            .serve(RouteAccess::Read, owner),
    ]
}

async fn owner(call: Call) -> Result<Response> {
    match call.handle()?.clock().await {
        Ok(_) => call.json(&Owner { url: None }),
        Err(Refusal::Elsewhere(url)) => call.json(&Owner { url: Some(url) }),
        Err(refusal) => Err(refusal),
    }
}
