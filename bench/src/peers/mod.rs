//! What Callboard is measured against, each in the best form that was found for it.

pub mod bare;
pub mod bonsai;
pub mod cp_sat;
pub mod self_join;
mod sqlite;
