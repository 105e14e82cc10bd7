//! The parser's errors in a designer's words.

use crate::document::Diagnostic;
use crate::document::builder::too_deep;
use crate::document::place::{LineColumn, width};
use crate::document::source_text::is_content;

const INDENTATION: &str = "line it up with the keys or items that it belongs with";
const QUOTE_IT: &str = "put the whole value in quotes";

/// A phrase of the parser's, what it means, and what to do about it.
const CAUSES: [(&str, &str, &str); 12] = [
    (
        "mapping values are not allowed",
        "a `: ` cannot stand here",
        "check this line's indentation and the `:` of the line above; if the colon is part of a text, put that in quotes",
    ),
    (
        "trailing content after",
        "something follows the closing quote",
        "look for a missing comma; for a text with \" in it, use ' around it",
    ),
    ("quoted scalar, found unknown escape", "this text has a bad escape", r"write \\ for a \, or use single quotes"),
    ("quoted scalar", "the quote that opens here is not closed", "add the closing quote"),
    (
        "unknown anchor",
        "`*` starts an alias, and no anchor has this name",
        "mark a value with `&name` first, or put this in quotes",
    ),
    ("unexpected character", "a value cannot start with this character", QUOTE_IT),
    (
        "block scalar, did not find",
        "a value cannot start with `>` or `|`",
        "a comparison needs its left side: `a.coin > 5`",
    ),
    ("unprintable", "there is a control character here", "delete it"),
    ("simple key expect", "this line is not a `key: value`", "a key needs a colon and a space after it"),
    ("did not find expected key", "this does not line up with the keys above it", INDENTATION),
    ("expected '-' indicator", "this does not line up with the items above it", INDENTATION),
    ("sequence entries are not allowed", "a list item cannot start here", "start it on a line of its own"),
];

/// A key with no colon is read as a text that runs on, so the parser stumbles only at the next line that has one.
fn key_without_colon(text: &str, stumbled: u32) -> Option<(LineColumn, &str)> {
    let has_colon = |line: &str| {
        let line = line.split(" #").next().unwrap_or_default().trim_end();
        line.contains(": ") || line.ends_with(':')
    };
    let lines: Vec<_> = (1..=stumbled).zip(text.lines()).filter(|(_, line)| is_content(line)).collect();
    let earlier = lines.iter().rev().skip_while(|(number, line)| *number == stumbled && has_colon(line));
    let keys = earlier.take_while(|(_, line)| !has_colon(line)).filter_map(|&(number, line)| {
        let rest = line.trim_start_matches([' ', '\t', '-']);
        let (key, after) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        let is_key = !key.is_empty() && (after.is_empty() || after.starts_with([' ', ':']));
        let (at, is_item) = ((number, width(line) - width(rest) + 1), line.trim_start().starts_with('-'));
        is_key.then_some((at, key, is_item))
    });
    // The items of a list need no colon, so one is blamed only if it is the last line and nothing else can be.
    let keys: Vec<_> = keys.collect();
    keys.iter().rfind(|(.., is_item)| !is_item).or(keys.first()).map(|&(at, key, _)| (at, key))
}

/// `opened` is where the innermost open list or map starts.
pub(super) fn explain(error: &str, text: &str, at: LineColumn, opened: Option<LineColumn>) -> Box<Diagnostic> {
    let line = |number: u32| text.lines().nth((number as usize).saturating_sub(1)).unwrap_or_default();
    let refuse =
        |message: &str, at, hint: &str| Diagnostic::refusal("syntax", format!("this is not YAML: {message}"), at, hint);
    if error.contains("recursion limit") {
        return too_deep(at);
    }
    // The parser may point at the value before the line with the tab.
    let tab = |number| line(number).trim_start_matches(' ').starts_with('\t') && !line(number).trim().is_empty();
    if let Some(number) = (at.0..at.0 + if error.contains("tab") { 20 } else { 1 }).find(|&number| tab(number)) {
        let column = line(number).find('\t').unwrap_or(0) as u32 + 1;
        let message = "this line is indented with a tab and others with spaces, so its depth is unclear";
        return Diagnostic::refusal("tab", message, (number, column), "indent with spaces");
    }
    if ["mapping values are not allowed", "simple key expect"].iter().any(|phrase| error.contains(phrase))
        && let Some((at, key)) = key_without_colon(text, at.0)
    {
        let mut refusal = refuse(&format!("`{key}` lacks its colon"), at, &format!("write `{key}: `, with the space"));
        refusal.length = Some(width(key));
        return refusal;
    }
    if let Some((_, message, hint)) = CAUSES.iter().find(|(phrase, ..)| error.contains(phrase)) {
        return refuse(message, at, hint);
    }
    let bracket = opened.and_then(|(number, column)| line(number).chars().nth(column as usize - 1));
    match (bracket, opened) {
        (Some(bracket @ ('[' | '{')), Some(opened)) => {
            let message = format!("the `{bracket}` here is not closed as it should be on line {}", at.0);
            refuse(&message, opened, "look for a missing bracket or comma; lines within brackets must be indented")
        }
        _ => refuse(error, at, "check the indentation, and put values with punctuation in quotes"),
    }
}
