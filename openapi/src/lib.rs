//! The OpenAPI document of Callboard's HTTP API, as `callboard openapi` prints it.

pub const DOCUMENT: &str = include_str!("../openapi.json");
