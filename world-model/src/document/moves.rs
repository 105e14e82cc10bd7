//! A change that only gives an entity a position. A game sends thousands in a frame, and a node for each of their keys
//! and numbers would cost more than playing them.

use serde_json::json;

use crate::Json;
use crate::base::{Name, Pos};

/// `{"kind": "update", "id": "ada", "pos": [3, 4]}` among the `changes` of a JSON request. It has no mistake.
#[derive(Debug)]
pub struct PlainMove {
    pub id: Name,
    pub pos: Pos,
    /// How many coordinates were written.
    pub(super) axes: usize,
}

impl PlainMove {
    pub fn coordinates(&self) -> &[f64] {
        &self.pos.0[..self.axes]
    }

    pub(super) fn to_json(&self) -> Json {
        json!({"kind": "update", "id": self.id, "pos": self.coordinates()})
    }
}
