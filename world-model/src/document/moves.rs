//! A change that only gives an entity a position. A game sends thousands in a frame, and a node for each of their keys
//! and numbers would cost more than playing them.

use std::ops::Deref;
use std::sync::OnceLock;

use compact_str::CompactString;
use serde_json::json;

use crate::Json;
use crate::base::{Pos, Shared};

/// `{"kind": "update", "id": "ada", "pos": [3, 4]}` among the `changes` of a JSON request. It has no mistake.
#[derive(Debug)]
pub struct PlainMove {
    pub(super) id: CompactString,
    pub pos: Pos,
    /// How many coordinates were written.
    pub(super) axes: usize,
}

impl PlainMove {
    #[inline]
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn coordinates(&self) -> &[f64] {
        &self.pos.0[..self.axes]
    }

    pub(super) fn to_json(&self) -> Json {
        json!({"kind": "update", "id": self.id(), "pos": self.coordinates()})
    }
}

/// One of a document's moves, which all lie in one list.
#[derive(Clone, Debug)]
pub struct ListedMove(Shared<OnceLock<Vec<PlainMove>>>, usize);

impl Deref for ListedMove {
    type Target = PlainMove;

    #[inline]
    fn deref(&self) -> &PlainMove {
        &self.0.get().expect("the document has been parsed")[self.1]
    }
}

/// That list, while the document is being parsed.
#[derive(Default)]
pub(super) struct MoveList {
    so_far: Vec<PlainMove>,
    finished: Shared<OnceLock<Vec<PlainMove>>>,
}

impl MoveList {
    /// What it gives can be read after `finish`.
    pub fn add(&mut self, change: PlainMove) -> ListedMove {
        self.so_far.push(change);
        ListedMove(self.finished.clone(), self.so_far.len() - 1)
    }

    pub fn finish(self) {
        self.finished.get_or_init(|| self.so_far);
    }
}
