//! Putting a world's edits into the texts of its files. Only the lines of what differs are touched.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Map;
use stage::{Difference, ENTITIES, LINKS, Stage};
use world_model::document::{Extent, Format, parse, yaml_entry, yaml_item, yaml_line};
use world_model::{Json, Name, Node};

use crate::scenario::is_suite;

/// Files' names and texts, in the order in which they are read.
pub type FileTexts = [(String, String)];

/// Or else why the files cannot be written, for people.
type Result<T> = std::result::Result<T, String>;

fn documents_of(files: &FileTexts) -> Result<Vec<Node>> {
    let read = |(name, text): &(String, String)| {
        parse(text.as_bytes(), Format::of_file(name).unwrap_or(Format::Yaml), Some(name)).map_err(|it| it.to_string())
    };
    files.iter().map(read).collect()
}

fn differences_of(stage: &Stage, documents: &[Node]) -> Result<Vec<Difference>> {
    let (mut from_files, content) = (Stage::new("files", 0, 0), documents.iter().filter(|it| !is_suite(it)));
    from_files.content(&content.cloned().collect::<Vec<_>>(), false).map_err(|problem| problem.detail)?;
    Ok(stage.differences(&from_files))
}

/// What the world's content has otherwise than these files.
pub fn unwritten(stage: &Stage, files: &FileTexts) -> Result<Vec<Difference>> {
    differences_of(stage, &documents_of(files)?)
}

/// The files that must change, with their new texts. What no file has yet goes into the one called `home`, which need
/// not exist. The result is read again, and refused unless it says just what the world does.
pub fn rewrite(stage: &Stage, files: &FileTexts, home: &str) -> Result<Vec<(String, String)>> {
    let mut files = files.to_vec();
    if files.iter().all(|(name, _)| name != home) {
        files.push((home.into(), String::new()));
    }
    let documents = documents_of(&files)?;
    let mut texts: Vec<_> = files.iter().zip(&documents).map(|((_, text), node)| FileEdit::new(text, node)).collect();
    let (places, mut added) = (places_in(stage, &documents), BTreeMap::<_, Vec<_>>::new());
    let differences = differences_of(stage, &documents)?;
    for difference in &differences {
        let Some(old) = &difference.in_files else {
            added.entry(difference.section).or_default().push(difference);
            continue;
        };
        let key = key_of(stage, difference.section, &difference.name, [&old["from"], &old["to"]].map(Json::as_str));
        for (file, node) in places.get(&key).into_iter().flatten() {
            texts[*file].replace(node, difference)?;
        }
    }
    let home = files.iter().position(|(name, _)| name == home).unwrap_or_default();
    // Additions to a section at the end of the file come before any new section.
    let (present, absent): (Vec<_>, Vec<_>) = added.iter().partition(|(it, _)| documents[home].get(it).is_some());
    present.into_iter().chain(absent).try_for_each(|(section, new)| texts[home].add(section, new))?;
    let written: Vec<_> = files.iter().zip(texts).map(|((name, old), text)| (name.clone(), text.finish(old))).collect();
    let left = unwritten(stage, &written).map_err(|why| format!("the files would then have a mistake: {why}"))?;
    if let Some(Difference { section, name, .. }) = left.first() {
        return Err(format!("`{name}` in `{section}` cannot be put into its file as that is written; edit it by hand"));
    }
    Ok(written.into_iter().zip(&files).filter(|(new, old)| new != *old).map(|(new, _)| new).collect())
}

/// A section, a name, and for a link its ends.
type Key = (&'static str, Name, [String; 2]);

fn key_of(stage: &Stage, section: &'static str, name: &Name, ends: [Option<&str>; 2]) -> Key {
    let schema = stage.world().schema();
    let mut ends = ends.map(|end| end.filter(|_| section == LINKS).unwrap_or_default().to_owned());
    if schema.link_type_id(name).is_some_and(|id| schema.link_type(id).symmetric) {
        ends.sort();
    }
    (section, name.clone(), ends)
}

/// Where each definition, entity and link is written, with the number of its file.
fn places_in<'n>(stage: &Stage, documents: &'n [Node]) -> BTreeMap<Key, Vec<(usize, &'n Node)>> {
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (file, document) in documents.iter().enumerate().filter(|(_, document)| !is_suite(document)) {
        for section in stage::item_sections() {
            for node in document.get(section).map_or(&[][..], Node::children) {
                let map = node.unpacked();
                let text = |key| map.get(key).and_then(Node::spelling).map(Name::as_str);
                let name = match section {
                    ENTITIES => text("id").unwrap_or_default().into(),
                    LINKS => text("type").unwrap_or_default().into(),
                    _ => node.key(),
                };
                places.entry(key_of(stage, section, &name, ["from", "to"].map(text))).or_default().push((file, node));
            }
        }
    }
    places
}

/// The keys whose values differ, with the new ones. Null stands for one that is gone.
fn changed_keys(old: &Json, new: &Json) -> Map<String, Json> {
    let keys = [old, new].into_iter().filter_map(Json::as_object).flat_map(Map::keys);
    let change = |key: &String| match key.as_str() {
        "from" | "to" => None,
        _ if old[key] == new[key] => None,
        "attrs" => Some((key.clone(), changed_keys(&old[key], &new[key]).into())),
        _ => Some((key.clone(), new[key].clone())),
    };
    keys.filter_map(change).collect()
}

/// The world's version of something, as lines of YAML. None if it is gone.
fn lines_for(Difference { section, name, in_world, source, .. }: &Difference, margin: &str) -> Option<String> {
    let json = in_world.as_ref()?;
    Some(match *section {
        ENTITIES | LINKS => yaml_item(&source.clone().unwrap_or_else(|| yaml_line(json)), margin),
        _ => yaml_entry(name, &source.clone().unwrap_or_else(|| format!("{json:#}")), margin),
    })
}

/// The changes to one file.
struct FileEdit<'t> {
    document: &'t Node,
    lines: Vec<&'t str>,
    /// Each takes the place of some lines.
    pieces: Vec<(Range<usize>, String)>,
}

impl<'t> FileEdit<'t> {
    fn new(text: &'t str, document: &'t Node) -> Self {
        Self { document, lines: text.lines().collect(), pieces: Vec::new() }
    }

    fn extent(&self, node: &Node) -> Result<Extent> {
        node.extent(&self.lines).ok_or_else(|| {
            format!("what is at {} is within brackets; give each item there its own lines of YAML", node.whereabouts())
        })
    }

    fn replace(&mut self, node: &Node, difference: &Difference) -> Result<()> {
        let Extent { lines, margin } = self.extent(node)?;
        let both = difference.in_files.as_ref().zip(difference.in_world.as_ref());
        let mut text = match both.and_then(|(old, new)| node.row_with(&changed_keys(old, new))) {
            Some(row) => {
                row.map_err(|key| format!("{} has no column for `{key}`; add one", node.file().unwrap_or("")))?
            }
            None => lines_for(difference, &margin).unwrap_or_default(),
        };
        // An editor shows a definition with its comments, but not an entity or a link.
        let is_unseen = [ENTITIES, LINKS].contains(&difference.section) || difference.source.is_none();
        if both.is_some() && is_unseen && (node.is_map() || !node.key().is_empty()) {
            let comments = self.lines[lines.clone()].iter().filter_map(|line| comment_in(line));
            let lost = comments.filter(|comment| !text.contains(comment)).map(|comment| format!("{margin}{comment}\n"));
            text = lost.collect::<String>() + &text;
        }
        // An undirected row is two links.
        if self.pieces.iter().all(|(other, _)| *other != lines) {
            self.pieces.push((lines, text));
        }
        Ok(())
    }

    fn add(&mut self, section: &str, new: &[&Difference]) -> Result<()> {
        let present = self.document.get(section);
        let (at, margin, heading) = match (present, present.and_then(|present| present.children().last())) {
            (_, Some(last)) => self.extent(last).map(|extent| (extent.lines.end, extent.margin, String::new()))?,
            (Some(empty), None) => (self.extent(empty)?.lines.end, "  ".into(), String::new()),
            (None, _) => {
                let gap = if self.lines.is_empty() && self.pieces.is_empty() { "" } else { "\n" };
                (self.lines.len(), "  ".into(), format!("{gap}{section}:\n"))
            }
        };
        let text: String = new.iter().filter_map(|difference| lines_for(difference, &margin)).collect();
        self.pieces.push((at..at, heading + &text));
        Ok(())
    }

    fn finish(mut self, old: &str) -> String {
        if self.pieces.is_empty() {
            return old.into();
        }
        self.pieces.sort_by_key(|(lines, _)| (lines.start, lines.end));
        let (mut text, mut next) = (String::new(), 0);
        let end = self.lines.len();
        for (lines, piece) in self.pieces.into_iter().chain([(end..end, String::new())]) {
            text.extend(self.lines[next..lines.start.max(next)].iter().flat_map(|line| [*line, "\n"]));
            text.push_str(&piece);
            next = lines.end.max(next);
        }
        text
    }
}

/// The comment that a line of YAML ends with.
fn comment_in(line: &str) -> Option<&str> {
    let is_comment = |at: &usize| {
        let before = &line[..*at];
        (before.is_empty() || before.ends_with([' ', '\t'])) && before.matches('"').count().is_multiple_of(2)
    };
    line.match_indices('#').map(|(at, _)| at).find(is_comment).map(|at| &line[at..])
}
