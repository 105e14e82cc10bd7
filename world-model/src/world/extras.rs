//! The tables that only some worlds use, and that cost nothing while they are empty.

use std::sync::Arc;

use super::associations::Association;
use super::traces::Trace;
use super::{Expiry, World};
use crate::base::{Damaged, EntityId, Name, Records, Table, Time};

#[derive(Clone, Default)]
pub(super) struct Extras {
    pub tag_ends: Table<(EntityId, Name), Time>,
    /// How many entities each template has made.
    pub made: Table<Name, u64>,
    /// In radians, for those who stand.
    pub facings: Table<EntityId, f64>,
    pub traces: Table<u64, Arc<Vec<Trace>>>,
    pub associations: Table<EntityId, Arc<Vec<Association>>>,
}

crate::stored! {
    Extras:
    "tag-end" => tag_ends,
    "template-count" => made,
    "facing" => facings,
    "trace" => traces,
    "association" => associations,
}

impl World {
    pub(super) fn restore_extras(&mut self, records: &Records) -> Result<(), Damaged> {
        self.extras.read_tables(records)?;
        for ((entity, tag), end) in self.extras.tag_ends.iter() {
            self.expiries.shift(Expiry::Tag(*entity, tag.clone()), Time::NEVER, *end);
        }
        for (key, traces) in self.extras.traces.iter() {
            self.expiries.shift(Expiry::Traces(*key), Time::NEVER, Trace::first_end(traces));
        }
        Ok(())
    }
}
