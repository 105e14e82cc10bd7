//! Tools for designers, built on the public interface of `stage`: scenarios, rehearsal, and the console's reads.

mod inspect;
mod moment;
mod operations;
pub mod rehearsal;
pub mod scenario;
mod schema;
pub mod translation;

pub use inspect::texts::{ContentText, ContentTexts, post_texts};
pub use inspect::write_back::{FileTexts, rewrite, unwritten};
pub use operations::OPERATIONS;
pub use schema::content_schema;
