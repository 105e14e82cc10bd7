//! The requests of the contract, one subject to a file. A `...Request` type describes what its method reads.

mod assignments;
mod casts;
mod definitions;
mod entities;
mod events;
mod paging;
mod scenes;
mod step;
mod world;

use world_model::{Diagnostics, EntityId, Fields, Name, Node};

pub use self::scenes::{ScenesPage, ScenesRequest};
pub use assignments::{AssignmentsPage, AssignmentsRequest};
pub use casts::{CastMode, CastRequest, CastsReply, StartRequest};
pub use definitions::{Document, SituationReply};
pub use entities::{EntitiesPage, EntitiesRequest, LinksPage, LinksRequest};
pub use events::{EventView, EventsPage, EventsRequest};
pub use paging::PageRequest;
pub use step::{ChangesReply, ChangesRequest, MAX_STEP, StepReply, StepRequest};
pub use world::{Variables, WorldSummary};

pub(crate) use paging::Page;
pub(crate) use step::digest;

use crate::{Outcome, Problem, Stage};

/// Reads a request. It is refused for any mistake, a key that `reader` did not ask for included.
pub(crate) fn read<'n, T>(
    request: &'n Node,
    reader: impl FnOnce(&mut Fields<'n>, &mut Diagnostics) -> Option<T>,
) -> Outcome<T> {
    let mut diags = Diagnostics::default();
    let mut fields = request.fields(&mut diags);
    let value = reader(&mut fields, &mut diags);
    fields.finish(&mut diags);
    value.filter(|_| !diags.has_errors()).ok_or_else(|| Problem::invalid(diags))
}

/// Reads a request that is one name, such as a path's.
pub(crate) fn read_name(request: &Node, key: &'static str) -> Outcome<Name> {
    read(request, |fields, diags| fields.require(key)?.name(diags))
}

impl Stage {
    fn ids(&self) -> impl Iterator<Item = &Name> {
        self.world.everyone().iter().map(|entity| self.world.id(entity))
    }

    /// The entity that a path names, or a 404.
    pub(crate) fn find(&self, id: &Name) -> Outcome<EntityId> {
        self.world.find(id).ok_or_else(|| Problem::missing("unknown_entity", id, self.ids().take(10_000)))
    }
}
