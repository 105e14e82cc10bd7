//! Tools for designers, built on the public interface of `stage`: scenarios, rehearsal, and the console's reads.

mod inspect;
mod moment;
mod operations;
pub mod rehearsal;
pub mod scenario;
pub mod translation;

pub use operations::OPERATIONS;
