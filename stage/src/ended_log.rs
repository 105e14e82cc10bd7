//! The latest actions to have ended, by the revision of the assignments in which they did. A restart forgets them.

use std::collections::VecDeque;
use std::sync::Arc;

use npc_runtime::{EndedAction, EndedActions};

#[derive(Clone, Default)]
pub(crate) struct EndedLog {
    writes: Arc<VecDeque<(u64, Arc<VecDeque<EndedAction>>)>>,
    count: usize,
    /// Some of this revision's, or of an earlier one's, are missing.
    gap: u64,
}

impl EndedLog {
    /// Keeps `most` actions at most, and only those after the revision `oldest`.
    pub(crate) fn add(&mut self, revision: u64, ended: EndedActions, most: usize, oldest: u64) {
        if ended.list.is_empty() {
            return;
        }
        let writes = Arc::make_mut(&mut self.writes);
        self.count += ended.list.len();
        writes.push_back((revision, Arc::new(ended.list)));
        while let Some((first, actions)) = writes.pop_front_if(|(first, _)| self.count > most || *first <= oldest) {
            (self.gap, self.count) = (first, self.count - actions.len());
        }
        if ended.has_gap {
            self.gap = revision;
        }
    }

    /// Oldest first.
    pub(crate) fn between(&self, after: u64, upto: u64) -> impl Iterator<Item = &EndedAction> {
        let later = self.writes.range(self.writes.partition_point(|(revision, _)| *revision <= after)..);
        later.take_while(move |(revision, _)| *revision <= upto).flat_map(|(_, actions)| actions.iter())
    }

    pub(crate) fn is_complete_after(&self, revision: u64) -> bool {
        self.gap <= revision
    }
}
