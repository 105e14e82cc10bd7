//! Small types that everything else is made of. The containers among them are cheap to clone.

mod agenda;
mod column;
mod due_times;
mod entity_set;
mod floor;
pub mod job;
mod marks;
mod mix;
mod name;
mod ord_map;
mod ord_set;
mod points;
mod pos;
mod prefetch;
mod record_key;
mod record_list;
mod records;
mod rng;
mod shared_map;
mod stored;
mod stretch;
mod time;
mod value;

pub use agenda::Agenda;
pub(crate) use column::Chunks;
pub use column::{Column, NarrowColumn};
pub use due_times::DueTimes;
pub use entity_set::{EntityId, EntitySet, ones};
pub(crate) use floor::floor;
pub use marks::Marks;
pub use mix::mix;
pub use name::Name;
pub use ord_map::OrdMap;
pub use ord_set::OrdSet;
pub use points::Points;
pub use pos::Pos;
pub use prefetch::prefetch;
pub use record_key::{Key, RecordKey};
pub use record_list::RecordList;
pub use records::{Damaged, Records, json_text};
pub use rng::Rng;
pub use shared_map::SharedMap;
pub use stored::{LOG_KINDS, Rows, Single, Stored, Table};
pub use stretch::Stretch;
pub use time::Time;
pub use value::{Items, Type, Value, json_number};

/// For what is copied on write. Having no weak count, it can tell that it is unshared without a locked instruction.
pub use triomphe::Arc as Shared;
