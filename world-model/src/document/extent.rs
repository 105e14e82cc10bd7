//! The lines that a value has to itself, for putting another in its place.

use std::ops::Range;

use super::source_text::{indent, is_comment, is_content};
use super::{Content, Node};

/// Some whole lines of a document, counted from 0.
pub struct Extent {
    pub lines: Range<usize>,
    /// The white space before its key or its dash.
    pub margin: String,
}

impl Node {
    /// The lines of an entry with the comments above it, of a list's item, or of a spreadsheet's row. `lines` are those
    /// of its document. None if it shares a line with others, as within brackets.
    pub fn extent(&self, lines: &[&str]) -> Option<Extent> {
        if let Content::Row(row) = &self.content {
            return Some(Extent { lines: row.lines(), margin: String::new() });
        }
        self.document().source.as_ref()?;
        let (line, column) = if self.key.is_some() { self.place.key } else { self.place.value };
        let own = (line as usize).checked_sub(1)?;
        let before: String = lines.get(own)?.chars().take((column as usize).saturating_sub(1)).collect();
        let lead = before.trim().trim_end_matches(['"', '\'']).trim_end();
        if lead != if self.key.is_some() { "" } else { "-" } {
            return None;
        }
        let margin = indent(lines[own]);
        let is_outside = |line: &str| line.trim().is_empty() || (is_comment(line) && indent(line) <= margin);
        let is_inside = |line: &str| {
            let is_item = self.key.is_some() && self.is_list() && line.trim_start().starts_with('-');
            let closes = line.trim_start().starts_with(['}', ']']);
            !is_content(line) || indent(line) > margin || (indent(line) == margin && (is_item || closes))
        };
        let mut end = own + 1 + lines[own + 1..].iter().take_while(|line| is_inside(line)).count();
        end -= lines[own + 1..end].iter().rev().take_while(|line| is_outside(line)).count();
        let above = lines[..own].iter().rev().take_while(|line| self.key.is_some() && is_outside(line)).count();
        let blanks = lines[own - above..own].iter().take_while(|line| line.trim().is_empty()).count();
        Some(Extent { lines: own - above + blanks..end, margin: lines[own][..margin].into() })
    }
}
