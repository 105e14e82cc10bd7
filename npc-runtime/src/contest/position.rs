//! Where a contest stands, between searches.

use serde::{Deserialize, Serialize};
use world_model::{Name, Value};

/// A move, with its arguments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub name: Name,
    pub args: Vec<Value>,
}

/// A state as it is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub variables: Vec<Value>,
    pub mover: usize,
    /// Each side's move that has begun, and the seconds that are left of it.
    pub under_way: [Option<(Move, f64)>; 2],
}
