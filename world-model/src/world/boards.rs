//! Named values that several trees share: a scene's roles and variables.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::undo::Undo;
use super::{Topic, World};
use crate::base::{Name, Value};

/// Values that `Place::Board` indexes, with their names, which give a stored board its meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub names: Arc<[Name]>,
    pub values: Vec<Value>,
}

impl World {
    pub fn board(&self, board: u64) -> Option<&Board> {
        self.boards.get(&board).map(Arc::as_ref)
    }

    pub fn boards(&self) -> impl Iterator<Item = u64> {
        self.boards.keys().copied()
    }

    /// The caller numbers its boards; a scene's has the scene's number.
    pub fn open_board(&mut self, number: u64, board: Board) {
        self.boards.insert(number, Arc::new(board));
        self.board_changed(number);
    }

    pub fn close_board(&mut self, board: u64) {
        if self.boards.remove(&board).is_some() {
            self.board_changed(board);
        }
    }

    /// Returns false if there is no such place.
    pub fn set_on_board(&mut self, board: u64, index: usize, value: Value) -> bool {
        let Some(old) = self.board(board).and_then(|board| board.values.get(index)) else { return false };
        if *old != value
            && let Some(open) = self.boards.edit(&board)
        {
            let before = std::mem::replace(&mut Arc::make_mut(open).values[index], value);
            self.board_changed(board);
            self.remember(|| Undo::Board(board, index, before));
        }
        true
    }

    fn board_changed(&mut self, board: u64) {
        self.journal.topics.push(Topic::board(board));
    }
}
