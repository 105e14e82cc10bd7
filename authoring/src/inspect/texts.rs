//! Content as the texts that an editor or a folder holds.

use stage::{Problem, Publication, Result, Stage, item_sections};
use world_model::document::forms::{Many, Text, Word};
use world_model::document::{Format, json, parse_typed};
use world_model::{Diagnostic, Diagnostics, Name, Node};

use crate::scenario::is_suite;

world_model::forms! {
    pub ItemSection -> &'static str: |node, diags| node.one_of("section", &item_sections(), diags),
        |_| json!({"type": "string", "examples": ["situations"]});
}

world_model::keys! {
    /// A content document or a spreadsheet, or with `section` and `name` one item.
    pub struct ContentTextKeys {
        /// YAML, unless `file` says otherwise.
        text!: Text,
        /// Its name in diagnostics. The ending gives the format.
        file: Word,
        /// For a table of links: the type of those whose rows name none.
        link_type: Word,
        /// A section of content, `entities` and `links` included.
        section: ItemSection,
        /// A definition's name, an entity's id, or for `links` a link type.
        name: Word,
    }
}

/// Texts that are posted together.
pub type ContentTexts<'n> = Many<ContentTextKeys<'n>>;

/// A text of a request.
pub struct ContentText {
    text: Name,
    file: Option<Name>,
    link_type: Option<Name>,
    item: Option<(&'static str, Name)>,
}

impl ContentText {
    pub fn read_all(all: Vec<ContentTextKeys>, diags: &mut Diagnostics) -> Vec<Self> {
        let read = |ContentTextKeys { node, text, file, link_type, section, name }| {
            for (key, other) in [("section", "name"), ("name", "section")] {
                if node.get(key).is_some() && node.get(other).is_none() {
                    diags.missing(node, other);
                }
            }
            Some(Self { text: text?, file, link_type, item: section.zip(name) })
        };
        all.into_iter().filter_map(read).collect()
    }

    fn parse(&self) -> Result<Node, Box<Diagnostic>> {
        let format = self.file.as_deref().and_then(Format::of_file);
        let format = format.unwrap_or(if self.link_type.is_some() { Format::Csv } else { Format::Yaml });
        parse_typed(self.text.as_bytes(), format, self.file.as_deref(), self.link_type.as_deref())
    }
}

/// Files of scenarios are left out, as they are from a folder.
pub(crate) fn parse_all(texts: &[ContentText]) -> Result<Publication> {
    let (mut publication, mut unparsable) = (Publication::default(), Vec::new());
    for text in texts {
        match (text.parse(), &text.item) {
            (Err(diagnostic), _) => unparsable.push(*diagnostic),
            (Ok(node), _) if is_suite(&node) && text.file.is_some() => {}
            (Ok(node), _) if is_suite(&node) => {
                let detail = "scenarios are not content: save them in a file, and run `callboard test` on its folder";
                return Err(Problem::new(422, "invalid", detail));
            }
            (Ok(node), Some((section, name))) => publication.items.push((section, name.clone(), node)),
            (Ok(node), None) => publication.documents.push(node),
        }
    }
    let Some(first) = unparsable.first() else { return Ok(publication) };
    let mut problem = Problem::unparsable(first.clone());
    problem.diagnostics = unparsable;
    Err(problem)
}

/// Posts texts as one, and gives the warnings.
pub fn post_texts(stage: &mut Stage, texts: &[ContentText]) -> Result<Vec<Diagnostic>> {
    stage.publish(&parse_all(texts)?)
}
