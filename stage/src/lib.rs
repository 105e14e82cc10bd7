//! One world as a whole: content, the step, requests and replies, save and load. It does no I/O.
//!
//! Every request is a row of [`OPERATIONS`], whose handler reads a [`Node`] and gives a reply or a [`Problem`]. A
//! refused request changes nothing.

mod changes;
mod client_sync;
mod content;
mod departures;
mod digest;
mod ended_log;
mod event_kinds;
mod game_client;
#[cfg(test)]
mod hostile;
mod instant;
pub mod operations;
mod paging;
mod posted_content;
mod posted_entity;
mod problem;
pub mod reading;
mod receipts;
mod requests;
mod scene_requester;
mod steering;
mod step_reply;
mod store;
mod streaming;

use std::sync::Arc;

use director::Director;
use npc_runtime::Brains;
use scenes::{Scenes, SituationLibrary};
use world_model::{Name, World};

pub(crate) use content::ContentReply;
pub use content::{Conflict, ContentKeys, Files, Merge, SECTIONS};
pub use content::{Difference, ENTITIES, Item, LINKS, Publication, Vocabulary, item_sections};
pub use event_kinds::EventView;
pub use instant::MAX_STEP;
pub use operations::OPERATIONS;
pub use paging::PageRequest;
pub use problem::{Problem, Result};
pub use receipts::Keyed;
pub use requests::assignments::{AssignmentsPage, list_assignments};
pub use requests::casts::{PreviewKeys, preview_cast};
pub use requests::definitions::{Document, get_situation};
pub use requests::events::{EventsPage, list_events};
pub use requests::step::take_step;
pub use requests::world::WorldSummary;
pub use store::{FORMAT, MAX_SAVE, SAVE_MAGIC, read_records};
pub use world_model::base::{job, prefetch};
pub use world_model::{Damaged, Diagnostic, Diagnostics, Json, Node, Records, Severity, Time, document, forms, keys};

use client_sync::ClientSync;
use content::{Authorship, Edition, Editions};
use instant::Depth;
use posted_content::PostedContent;
use receipts::Receipts;
use step_reply::StepReply;
use streaming::Streaming;

/// A world. A clone is cheap and independent: make one for whatever must not hold up the next step.
#[derive(Clone)]
pub struct Stage {
    id: Name,
    world: World,
    brains: Brains,
    scenes: Scenes,
    director: Director,
    streaming: Streaming,
    edition: Arc<Edition>,
    editions: Editions,
    posted_content: PostedContent,
    authorship: Authorship,
    client_sync: ClientSync,
    receipts: Receipts,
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
            streaming: Streaming::default(),
            edition: Edition::empty(),
            editions: Editions::default(),
            posted_content: PostedContent::default(),
            authorship: Authorship::new(),
            client_sync: ClientSync::new(nonce),
            receipts: Receipts::default(),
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

    /// How many steps the world has taken, other than those of clients with a name.
    pub fn seq(&self) -> u64 {
        self.client_sync.head.seq
    }
}

/// For tools that look into a world, or play a copy of it.
impl Stage {
    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn brains(&self) -> &Brains {
        &self.brains
    }

    pub fn scenes(&self) -> &Scenes {
        &self.scenes
    }

    pub fn situation_library(&self) -> &SituationLibrary {
        &self.edition.situation_library
    }

    /// Nothing reacts to a change until `react_to_changes` or the next write.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Plays the present instant, as after a write that is not a step.
    pub fn react_to_changes(&mut self) {
        self.finish(Depth::Choose);
    }

    /// From now on, quiet scenes have events too.
    pub fn announce_quiet_scenes(&mut self) {
        self.scenes.announce_quiet();
    }

    /// From now on, each action logs `action_started`.
    pub fn announce_actions(&mut self) {
        self.brains.announce_actions();
    }
}
