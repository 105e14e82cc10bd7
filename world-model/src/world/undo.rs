//! All-or-nothing changes. An undo list costs what was changed, where a copy of the world would cost its size.

use std::sync::Arc;

use super::attributes::Cell;
use super::traces::Trace;
use super::{Association, Belief, Edge, Event, World};
use crate::base::{EntityId, Name, Pos, Stretch, Time, Value};
use crate::schema::{AttrId, LinkTypeId};

/// What to put back, or what cannot be taken back and so waits for the end.
#[derive(Clone)]
pub(super) enum Undo {
    Cell(EntityId, AttrId, Option<Cell>),
    Variable(AttrId, Option<Cell>),
    Edge(EntityId, LinkTypeId, EntityId, Option<Edge>),
    Tag(EntityId, Name, bool),
    Motion(EntityId, Option<Pos>, Option<Box<Stretch>>),
    Belief(EntityId, EntityId, Option<Belief>),
    Board(u64, usize, Value),
    TagEnd(EntityId, Name, Time),
    Dead(EntityId, bool),
    Traces(u64, Option<Arc<Vec<Trace>>>),
    Associations(EntityId, Option<Arc<Vec<Association>>>),
    /// The world before a change that cannot be taken back by itself.
    Everything(Box<World>),
    EmitOnCommit(Box<Event>),
    RemoveOnCommit(EntityId),
}

impl World {
    #[inline]
    pub(super) fn remember(&mut self, undo: impl FnOnce() -> Undo) {
        if let Some(list) = &mut self.undo {
            list.push(undo());
        }
    }

    /// Once is enough for all that follows in one list.
    pub(super) fn remember_everything(&mut self) {
        let Some(mut list) = self.undo.take() else { return };
        if !list.iter().rev().take(1024).any(|undo| matches!(undo, Undo::Everything(_))) {
            let journal = std::mem::take(&mut self.journal);
            list.push(Undo::Everything(Box::new(self.clone())));
            self.journal = journal;
        }
        self.undo = Some(list);
    }

    /// Keeps all that `work` does to attributes, variables, links, tags, positions, beliefs and boards, or, if it
    /// fails, none of it. Events and removals take effect at the end. It may be nested.
    pub fn atomically<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let outer = self.undo.replace(std::mem::take(&mut self.spare_undo));
        let (topics, lives) = (self.journal.topics.len(), self.journal.lives.len());
        let result = work(self);
        let mut list = self.undo.take().unwrap_or_default();
        if result.is_err() {
            list.drain(..).rev().for_each(|undo| self.put_back(undo));
            self.journal.topics.truncate(topics);
            self.journal.lives.truncate(lives);
            self.undo = outer;
        } else if let Some(mut outer) = outer {
            outer.append(&mut list);
            self.undo = Some(outer);
        } else if list.iter().any(|undo| matches!(undo, Undo::EmitOnCommit(_) | Undo::RemoveOnCommit(_))) {
            for undo in list.drain(..) {
                match undo {
                    Undo::EmitOnCommit(event) => drop(self.emit(*event)),
                    Undo::RemoveOnCommit(entity) => self.remove(entity),
                    _ => {}
                }
            }
        }
        if list.capacity() <= 64 {
            list.clear();
            self.spare_undo = list;
        }
        result
    }

    fn put_back(&mut self, undo: Undo) {
        match undo {
            Undo::Cell(entity, id, cell) => self.set_cell(entity, id, cell),
            Undo::Variable(id, cell) => self.set_variable_cell(id, cell),
            Undo::Edge(from, link_type, to, edge) => self.set_edge(from, link_type, to, edge),
            Undo::Tag(entity, tag, present) => self.set_tag(entity, &tag, present),
            Undo::Motion(entity, pos, stretch) => self.set_motion(entity, pos, stretch.map(|stretch| *stretch)),
            Undo::Belief(believer, about, belief) => self.set_belief(believer, about, belief),
            Undo::Board(board, index, value) => drop(self.set_on_board(board, index, value)),
            Undo::TagEnd(entity, tag, end) => self.end_tag_at(entity, &tag, end),
            Undo::Dead(entity, dead) => self.set_dead(entity, dead),
            Undo::Traces(key, traces) => self.set_traces(key, traces),
            Undo::Associations(npc, all) => self.set_associations(npc, all),
            Undo::Everything(before) => *self = World { journal: std::mem::take(&mut self.journal), ..*before },
            Undo::EmitOnCommit(_) | Undo::RemoveOnCommit(_) => {}
        }
    }
}
