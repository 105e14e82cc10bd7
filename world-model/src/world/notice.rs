//! What a request is told of a change that could not be made.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An ordinary race, such as a change to an entity that is gone. The rest of the request applies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    /// Stable: programs may match on it.
    pub code: String,
    pub message: String,
    /// A JSON pointer to the change or report in the request.
    pub path: String,
}

impl Notice {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), path: String::new() }
    }
}
