use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An error refuses the input; a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// One mistake, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Diagnostic {
    /// Stable: programs may match on it.
    pub code: String,
    pub severity: Severity,
    pub message: String,
    /// A JSON pointer into the document.
    pub path: String,
    /// From 1. Null if the mistake is in stored content rather than in what was sent.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// How many characters the mistake covers, where that is known.
    pub length: Option<u32>,
    /// What to do about it.
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The known name that was probably meant, if the hint gives one.
    #[serde(skip)]
    pub meant: Option<String>,
}

impl Diagnostic {
    /// An error at a line and column, for a document that has no nodes yet. Line 0 means no place.
    pub fn at(code: &str, message: impl Into<String>, (line, column): (u32, u32)) -> Box<Self> {
        Box::new(Self {
            code: code.into(),
            severity: Severity::Error,
            message: shortened(message.into()),
            path: String::new(),
            line: (line > 0).then_some(line),
            column: (line > 0).then_some(column),
            length: None,
            hint: None,
            file: None,
            meant: None,
        })
    }

    /// Why a document cannot be parsed.
    pub(super) fn refusal(
        code: &str,
        message: impl Into<String>,
        at: (u32, u32),
        hint: impl Into<String>,
    ) -> Box<Self> {
        let mut diagnostic = Self::at(code, message, at);
        diagnostic.hint(hint);
        diagnostic
    }

    pub fn hint(&mut self, hint: impl Into<String>) -> &mut Self {
        self.hint = Some(shortened(hint.into()));
        self
    }

    /// Hints at the nearest of the `known` names, or else lists them. With none, an earlier hint stays.
    pub fn suggest<S: AsRef<str>>(&mut self, wrong: &str, known: impl IntoIterator<Item = S>) -> &mut Self {
        let known: Vec<_> = known.into_iter().collect();
        (self.hint, self.meant) = (suggest(wrong, &known).map(shortened).or(self.hint.take()), nearest(wrong, &known));
        self
    }

    /// Adds to a hint that has no near match to offer.
    pub(crate) fn or_advise(&mut self, advice: &str) -> &mut Self {
        if let Some(hint) = self.hint.as_mut().filter(|_| self.meant.is_none()) {
            *hint = format!("{hint}; {advice}");
        }
        self
    }

    /// For a spreadsheet's heading that means nothing here.
    pub(super) fn offer_notes(&mut self) -> &mut Self {
        self.or_advise("for a column of your own notes, start its heading with #")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:")?;
        }
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "{line}:{column}: {}", self.message)?,
            _ => write!(f, "{}: {}", self.path, self.message)?,
        }
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

/// The start of a text that may be as long as its document, so that a thousand diagnostics do not each repeat it whole.
pub(super) fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(most)]).into() }
}

fn shortened(text: String) -> String {
    const LONGEST: usize = 2000;
    if text.len() <= LONGEST { text } else { clipped(&text, LONGEST).into() }
}

/// The name among `known` that `wrong` is probably a slip for.
pub fn nearest<S: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let (lower, length) = (wrong.to_lowercase(), wrong.chars().count());
    let alike = known.into_iter().filter(|name| length <= 64 && name.as_ref().chars().count().abs_diff(length) <= 3);
    let near = alike.filter_map(|name| {
        let distance = strsim::osa_distance(&lower, &name.as_ref().to_lowercase());
        let slack = 2 * usize::from(has_loose_accent(wrong) != has_loose_accent(name.as_ref()));
        (distance <= (length / 3).clamp(1, 3) + slack).then_some((distance, name))
    });
    near.min_by_key(|(distance, _)| *distance).map(|(_, name)| name.as_ref().to_owned())
}

/// A hint that offers the `nearest` name, or else lists the first few.
pub fn suggest<S: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    const LISTED: usize = 40;
    let known: Vec<_> = known.into_iter().collect();
    match nearest(wrong, &known) {
        Some(name) if has_loose_accent(wrong) != has_loose_accent(&name) => Some(format!(
            "did you mean `{name}`? One of the two has an accent as a character of its own: type it again"
        )),
        Some(name) => Some(format!("did you mean `{name}`?")),
        None if known.is_empty() => None,
        None => {
            let mut seen = HashSet::new();
            let mut distinct = known.iter().map(AsRef::as_ref).filter(|name| seen.insert(*name));
            let listed = distinct.by_ref().take(LISTED).collect::<Vec<_>>().join(", ");
            Some(format!("expected one of: {listed}{}", if distinct.next().is_some() { ", ..." } else { "" }))
        }
    }
}

/// Text from macOS may spell `é` as `e` and a combining accent, which looks the same and is not.
fn has_loose_accent(text: &str) -> bool {
    text.chars().any(|c| ('\u{300}'..='\u{36f}').contains(&c))
}
