//! One world as a whole: content, the step, requests and replies, save and load. It does no I/O.
//!
//! Every request is a method of [`Stage`] that reads a [`Node`] and gives a reply or a [`Problem`]. A refused request
//! changes nothing. [`Stage::call`] reaches them all by name.

mod calls;
mod client_sync;
mod content;
#[cfg(test)]
mod hostile;
mod instant;
mod posted_content;
mod problem;
pub mod rehearsal;
mod requests;
pub mod scenario;
mod steering;
mod store;
mod survey;

use std::collections::BTreeMap;
use std::sync::Arc;

use director::Director;
use npc_runtime::Brains;
use scenes::Scenes;
use world_model::{Name, World};

pub use calls::{Call, Handler};
pub use content::{ClosedConflict, Conflict, ConflictsPage, ContentReply, Files, Merge, SECTIONS, Side};
pub use problem::{Outcome, Problem};
pub use requests::*;
pub use steering::*;
pub use store::{FORMAT, MAX_SAVE, SAVE_MAGIC};
pub use survey::{ConditionPlace, MapEntity, MapReply, Trial, TrialRequest};
pub use world_model::{Damaged, Diagnostic, Diagnostics, Fields, Json, Node, Records, Severity, Time, document};

use client_sync::ClientSync;
use content::{Authorship, Edition};
use posted_content::PostedContent;

/// A world. A clone is cheap and independent: make one for whatever must not hold up the next step.
#[derive(Clone)]
pub struct Stage {
    id: Name,
    world: World,
    brains: Brains,
    scenes: Scenes,
    director: Director,
    edition: Arc<Edition>,
    /// Earlier editions on which some scene or task may still be running.
    earlier: Arc<BTreeMap<Name, Arc<Edition>>>,
    posted_content: PostedContent,
    authorship: Authorship,
    client_sync: ClientSync,
    receipts: Receipts,
    /// The edition that the stored records name, and so have.
    stored_edition: Option<Name>,
    /// For a world that was stored in an earlier format, the records that bring it up to date. The next batch has them.
    upgrade: Option<Arc<Records>>,
}

impl Stage {
    /// An empty world at time 0. `nonce` should be random: the epoch is made from it.
    pub fn new(id: &str, seed: u64, nonce: u64) -> Self {
        let mut stage = Self {
            id: id.into(),
            world: World::new(seed),
            brains: Brains::default(),
            scenes: Scenes::default(),
            director: Director::default(),
            edition: Edition::empty(),
            earlier: Arc::default(),
            posted_content: PostedContent::default(),
            authorship: Authorship::new(),
            client_sync: ClientSync::new(nonce),
            receipts: Receipts::default(),
            stored_edition: None,
            upgrade: None,
        };
        stage.install(stage.edition.clone(), &mut Diagnostics::default());
        stage
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn now(&self) -> Time {
        self.world.now()
    }

    /// Changes with every load. Action ids and cursors hold only within one epoch.
    pub fn epoch(&self) -> &str {
        &self.client_sync.head.epoch
    }

    /// How many steps the world has taken.
    pub fn seq(&self) -> u64 {
        self.client_sync.head.seq
    }
}
