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
mod emit;
mod extent;
mod fields;
pub mod forms;
mod json;
mod keys;
mod locate;
mod moves;
mod node;
mod place;
mod scalars;
mod slips;
mod source;
mod source_text;
#[cfg(test)]
mod tests;
mod variants;
mod yaml;

pub use diagnostic::{Diagnostic, Severity, nearest, suggest};
pub use diagnostics::Diagnostics;
pub use emit::{heading_and_body, yaml_block, yaml_entry, yaml_item, yaml_line, yaml_text};
pub use extent::Extent;
pub use fields::Fields;
pub use keys::{Form, KeySchema, Keys, Schemas};
pub use moves::{ListedMove, PlainMove};
pub use node::{Content, Node};
#[doc(hidden)]
pub use serde_json::json;
pub(crate) use slips::short_duration;
pub use slips::slip_for;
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

impl Format {
    /// That of a file, by the ending of its name.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            "csv" | "tsv" => Some(Self::Csv),
            _ => None,
        }
    }
}

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

/// Parses a document. `file` names it in diagnostics.
pub fn parse(bytes: &[u8], format: Format, file: Option<&str>) -> Result<Node, Box<Diagnostic>> {
    parse_typed(bytes, format, file, None)
}

/// As `parse`. With a `link_type` it must be a table of links, whose rows have that type unless they name another.
pub fn parse_typed(bytes: &[u8], format: Format, file: Option<&str>, link_type: Option<&str>) -> Parsed<Node> {
    let parsed = decode::text(bytes).and_then(|text| {
        let text = decode::unfenced(&text);
        let source = (format == Format::Yaml).then(|| source::YamlSource::new(text));
        let builder = builder::Builder::new(node::File { name: file.map(str::to_owned), source });
        match format {
            Format::Csv => csv::parse(text, builder, file, link_type),
            _ if link_type.is_some() => Err(csv::no_table_of_links()),
            Format::Json => json::parse(text, builder),
            Format::Yaml => yaml::parse(text, builder),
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
