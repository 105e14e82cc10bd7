//! Documents as people write them, with the place of every value, and the diagnostics that point into them.
//!
//! Content and request bodies are both read this way. A reader reports each mistake and carries on with a stand-in,
//! so one pass finds them all.

mod builder;
mod children;
mod csv;
mod decode;
mod diagnostic;
mod diagnostics;
mod fields;
pub mod forms;
mod json;
mod keys;
mod locate;
mod moves;
mod node;
mod place;
mod scalars;
mod source;
mod source_text;
#[cfg(test)]
mod tests;
mod variants;
mod yaml;

pub use diagnostic::{Diagnostic, Severity, nearest, suggest};
pub use diagnostics::Diagnostics;
pub use fields::Fields;
pub use keys::{Form, KeySchema, Keys, Schemas};
pub use moves::PlainMove;
pub use node::{Content, Node};
#[doc(hidden)]
pub use serde_json::json;
pub use variants::Variant;

/// The deepest nesting of lists and maps in a document.
const MAX_DEPTH: usize = 100;

/// How a document is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
    /// A table of entities or of links, with commas, semicolons or tabs between its cells.
    Csv,
}

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

/// Parses a document. `file` names it in diagnostics.
pub fn parse(bytes: &[u8], format: Format, file: Option<&str>) -> Result<Node, Box<Diagnostic>> {
    let parsed = decode::text(bytes).and_then(|text| {
        let text = decode::unfenced(&text);
        let source = (format == Format::Yaml).then(|| source::YamlSource::new(text));
        let builder = builder::Builder::new(node::File { name: file.map(str::to_owned), source });
        match format {
            Format::Json => json::parse(text, builder),
            Format::Yaml => yaml::parse(text, builder),
            Format::Csv => csv::parse(text, builder),
        }
    });
    parsed.map_err(|mut diagnostic| {
        diagnostic.file = file.map(str::to_owned);
        diagnostic
    })
}

/// The cells under some headings of a table that has a column `id`, row by row.
pub fn columns<const N: usize>(text: &str, headings: [&str; N]) -> Result<Vec<[String; N]>, Box<Diagnostic>> {
    csv::columns(text, headings, builder::Builder::new(node::File { name: None, source: None }))
}

/// The text of a document as `parse` sees it, for showing the line that a diagnostic points at.
pub fn text(bytes: &[u8]) -> Option<String> {
    decode::text(bytes).ok().map(Into::into)
}
