//! Small types that everything else is made of. The containers among them are cheap to clone.

mod agenda;
mod column;
mod entity_set;
mod name;
mod ord_map;
mod ord_set;
mod points;
mod pos;
mod prefetch;
mod records;
mod rng;
mod shared_map;
mod stored;
mod stretch;
mod time;
mod value;

pub use agenda::Agenda;
pub(crate) use column::Chunks;
pub use column::Column;
pub use entity_set::{EntityId, EntitySet, ones};
pub use name::Name;
pub use ord_map::OrdMap;
pub use ord_set::OrdSet;
pub use points::Points;
pub use pos::Pos;
pub use prefetch::prefetch;
pub use records::{Damaged, Records};
pub use rng::{Rng, mix};
pub use shared_map::SharedMap;
pub use stored::{LOG_KINDS, Rows, Single, Stored, Table};
pub use stretch::Stretch;
pub use time::Time;
pub use value::{Type, Value, json_number};

/// For what is copied on write. Having no weak count, it can tell that it is unshared without a locked instruction.
pub use triomphe::Arc as Shared;
