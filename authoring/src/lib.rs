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

/// The console's Content-Security-Policy, through either door: nothing inline, nothing from elsewhere, no framing, and no
/// way to turn a string into markup.
pub const CONSOLE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
