//! YAML forbids indenting with tabs, but a file indented with tabs throughout has only one meaning.

use std::borrow::Cow;

use crate::document::place::LineColumn;

/// A text whose indentation is spaces, if it was tabs on every line.
pub(super) struct Expanded<'a> {
    pub(super) text: Cow<'a, str>,
    /// The columns that each line gained.
    gained: Vec<u32>,
}

impl<'a> Expanded<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let Some(width) = tab_width(text) else { return Self { text: text.into(), gained: Vec::new() } };
        let (mut expanded, mut gained) = (String::new(), Vec::new());
        for line in text.split_inclusive('\n') {
            let rest = line.trim_start_matches('\t');
            let tabs = line.len() - rest.len();
            expanded.extend(std::iter::repeat_n(' ', tabs * width));
            expanded.push_str(rest);
            gained.push((tabs * (width - 1)) as u32);
        }
        Self { text: expanded.into(), gained }
    }

    /// Where a place in the expanded text is in the original.
    pub(super) fn original(&self, (line, column): LineColumn) -> LineColumn {
        let gained = self.gained.get((line as usize).wrapping_sub(1)).copied().unwrap_or(0);
        (line, column.saturating_sub(gained).max(1))
    }
}

/// How many spaces a tab must stand for; none if there are no tabs, or if that cannot be told.
fn tab_width(text: &str) -> Option<usize> {
    if !text.contains("\n\t") {
        return None;
    }
    // As wide as a list's `- `, unless spaces are used to line up under that.
    let mut width = 2;
    for line in text.lines().filter(|line| !line.trim_start().is_empty() && !line.trim_start().starts_with('#')) {
        let rest = line.trim_start_matches('\t');
        match &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()] {
            "" => {}
            "  " if rest.len() < line.len() => width = 4,
            _ => return None,
        }
    }
    Some(width)
}
