//! What clients have been told. It is stored, so that a restart goes unnoticed, but it is not simulated state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::base::mix;
use world_model::{Damaged, EntityId, EntitySet, Name, Records, World};

use crate::StepReply;

/// How many writes' worth of changed assignments a poller may fall behind before it is given them all again.
const RECENT: usize = 600;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) epoch: Name,
    pub(crate) seq: u64,
    /// The last event that a step's reply has covered.
    pub(crate) told: u64,
    /// Cursors below this are from before a load.
    pub(crate) loaded: u64,
    /// Counts the writes that changed an assignment.
    pub(crate) revision: u64,
}

/// The last step, if it named its `seq`.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastStep {
    pub(crate) digest: u64,
    pub(crate) reply: StepReply,
}

#[derive(Clone, Default)]
pub(crate) struct Telling {
    pub(crate) head: Head,
    pub(crate) last_step: Option<Arc<LastStep>>,
    /// NPCs whose assignments the next step's reply must give, if they are embodied then.
    pub(crate) untold: EntitySet,
    /// Whose assignments changed in each of the latest revisions. A restart forgets it.
    recent: imbl::Vector<EntitySet>,
    stored: Option<Head>,
    stored_untold: bool,
}

fn epoch(nonce: u64, before: &str) -> Name {
    format!("{:012x}", mix(nonce, Name::digest_of(before)) >> 16).into()
}

impl Telling {
    pub(crate) fn new(nonce: u64) -> Self {
        Self { head: Head { epoch: epoch(nonce, ""), ..Head::default() }, ..Self::default() }
    }

    /// For a world whose state has been replaced: a new epoch, in which the game knows nothing yet.
    pub(crate) fn anew(&self, nonce: u64, world: &World) -> Self {
        let head = Head { epoch: epoch(nonce, &self.head.epoch), told: world.log().head(), ..self.head.clone() };
        Self { head, untold: world.embodied().clone(), ..Self::default() }
    }

    pub(crate) fn assignments_changed(&mut self, changed: EntitySet, world: &World) {
        if changed.is_empty() {
            return;
        }
        self.untold = self.untold.union(&changed.intersection(world.embodied()));
        self.head.revision += 1;
        self.recent.push_back(changed);
        if self.recent.len() > RECENT {
            self.recent.pop_front();
        }
    }

    /// Whose assignments have changed after a revision, if that is still known.
    pub(crate) fn changed_after(&self, revision: u64) -> Option<EntitySet> {
        let count = usize::try_from(self.head.revision.checked_sub(revision)?)
            .ok()
            .filter(|count| *count <= self.recent.len())?;
        Some(
            self.recent
                .iter()
                .rev()
                .take(count)
                .cloned()
                .reduce(|all, changed| all.union(&changed))
                .unwrap_or_default(),
        )
    }

    pub(crate) fn store(&self, records: &mut Records) {
        records.put("log-told", "", &self.head);
        records.set("log-step", "", self.last_step.as_deref());
        self.store_untold(records);
    }

    fn store_untold(&self, records: &mut Records) {
        records.set("log-untold", "", (!self.untold.is_empty()).then(|| self.untold.iter().collect::<Vec<_>>()));
    }

    pub(crate) fn flush(&mut self, records: &mut Records) {
        match self.stored.replace(self.head.clone()) {
            Some(stored) if stored == self.head => {}
            Some(stored) if stored.epoch == self.head.epoch => {
                records.put("log-told", "", &self.head);
                if stored.seq != self.head.seq {
                    records.set("log-step", "", self.last_step.as_deref());
                }
                if self.stored_untold || !self.untold.is_empty() {
                    self.store_untold(records);
                }
            }
            _ => self.store(records),
        }
        self.stored_untold = !self.untold.is_empty();
    }

    pub(crate) fn restore(records: &Records) -> Result<Self, Damaged> {
        let head: Option<Head> = records.get("log-told", "")?;
        let untold: EntitySet = records.get::<Vec<EntityId>>("log-untold", "")?.into_iter().flatten().collect();
        Ok(Self {
            head: head.clone().unwrap_or_default(),
            last_step: records.get("log-step", "")?.map(Arc::new),
            recent: imbl::Vector::new(),
            stored: head,
            stored_untold: !untold.is_empty(),
            untold,
        })
    }
}
