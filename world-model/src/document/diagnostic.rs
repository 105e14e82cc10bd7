use std::borrow::Cow;
use std::fmt;
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Node;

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

    /// Narrows the place to some bytes of the text in `node`.
    pub(crate) fn within(&mut self, node: &Node, bytes: std::ops::Range<usize>) -> &mut Self {
        if let Some(((line, column), length)) = node.spelling().and_then(|text| node.locate(text, bytes)) {
            (self.line, self.column, self.length) = (Some(line), Some(column), Some(length));
        }
        self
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
            let listed: Vec<_> = known.iter().take(LISTED).map(AsRef::as_ref).collect();
            Some(format!("expected one of: {}{}", listed.join(", "), if known.len() > LISTED { ", ..." } else { "" }))
        }
    }
}

/// Text from macOS may spell `é` as `e` and a combining accent, which looks the same and is not.
fn has_loose_accent(text: &str) -> bool {
    text.chars().any(|c| ('\u{300}'..='\u{36f}').contains(&c))
}

/// The mistakes found so far.
#[derive(Debug, Default)]
pub struct Diagnostics {
    found: Vec<Diagnostic>,
    errors: usize,
    /// How many of `found` are warnings, which make way for errors.
    warnings: usize,
    /// How many have found no room, and the latest of them.
    unlisted: usize,
    latest: Option<Diagnostic>,
    /// Digests of those in `found` that have a line, and the latest that was the same as one of them.
    placed: rustc_hash::FxHashSet<u64>,
    repeated: Option<Diagnostic>,
}

impl Diagnostics {
    /// The most that one reply carries; a generated file can repeat one mistake a million times.
    pub(crate) const MOST: usize = 1000;

    pub fn error(&mut self, node: &Node, code: &str, message: impl Into<String>) -> &mut Diagnostic {
        self.push(node.diagnostic(code, message.into(), false))
    }

    /// An error that points at the key which holds `node`.
    pub fn key_error(&mut self, node: &Node, code: &str, message: impl Into<String>) -> &mut Diagnostic {
        self.push(node.diagnostic(code, message.into(), true))
    }

    pub fn missing(&mut self, map: &Node, key: &str) {
        self.error(map, "missing_key", format!("`{key}` is missing")).hint(format!("add `{key}`"));
    }

    pub fn warning(&mut self, node: &Node, code: &str, message: impl Into<String>) -> &mut Diagnostic {
        self.push(Diagnostic { severity: Severity::Warning, ..node.diagnostic(code, message.into(), false) })
    }

    /// "there is no `what` called `name`", with the code `unknown_what` and a suggestion.
    pub fn unknown<S: AsRef<str>>(
        &mut self,
        node: &Node,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> &mut Diagnostic {
        // Suggestions cost a pass over every name, so a flood of mistakes goes without.
        let known = known.into_iter().take(match self.found.len().max(self.errors) {
            ..100 => usize::MAX,
            _ if self.found.len() < Self::MOST => 50,
            _ => 0,
        });
        let code = format!("unknown_{}", what.replace([' ', '-'], "_"));
        let diagnostic = self.error(node, &code, format!("there is no {what} called `{name}`"));
        diagnostic.hint(format!("declare this {what} first")).suggest(name, known);
        if node.is_in_sheet() && node.place.value == node.place.key { diagnostic.offer_notes() } else { diagnostic }
    }

    /// The place of `name` among the `known` names. If it has none, `node` is reported as `unknown`.
    pub fn find(
        &mut self,
        node: &Node,
        what: &str,
        name: &str,
        known: impl Iterator<Item: AsRef<str>> + Clone,
    ) -> Option<usize> {
        let place = known.clone().position(|known| known.as_ref() == name);
        if place.is_none() {
            self.unknown(node, what, name, known);
        }
        place
    }

    /// As `find`, for the key that holds `entry`.
    pub fn find_key(
        &mut self,
        entry: &Node,
        what: &str,
        known: impl Iterator<Item: AsRef<str>> + Clone,
    ) -> Option<usize> {
        self.find(&entry.key_node(), what, &entry.key(), known)
    }

    pub fn push(&mut self, diagnostic: Diagnostic) -> &mut Diagnostic {
        // A flood of mistakes is long work.
        crate::base::job::checkpoint();
        let is_error = diagnostic.severity == Severity::Error;
        self.errors += usize::from(is_error);
        // A spreadsheet's heading and a YAML anchor have one place and many paths.
        let Diagnostic { file, line, column, code, severity, message, .. } = &diagnostic;
        let digest = line.map(|_| rustc_hash::FxBuildHasher.hash_one((file, line, column, code, severity, message)));
        if digest.is_some_and(|digest| self.placed.contains(&digest)) {
            return self.repeated.insert(diagnostic);
        }
        if self.found.len() == Self::MOST {
            self.unlisted += 1;
            if !is_error || self.warnings == 0 {
                return self.latest.insert(diagnostic);
            }
            let spare = self.found.iter().rposition(|found| found.severity == Severity::Warning);
            self.latest = Some(self.found.remove(spare.expect("they are counted")));
            self.warnings -= 1;
        }
        self.placed.extend(digest);
        self.warnings += usize::from(!is_error);
        self.found.push_mut(diagnostic)
    }

    /// Compare it before and after a piece of work to learn whether that piece was sound.
    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// In reading order, each once. If some found no room, the last says so.
    pub fn into_vec(mut self) -> Vec<Diagnostic> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.found.retain(|diagnostic| diagnostic.line.is_some() || seen.insert(diagnostic.clone()));
        self.found.sort_by_cached_key(|d| (d.line.is_none(), d.file.clone(), d.line, d.column));
        if let Some(Diagnostic { path, line, column, file, .. }) = self.latest {
            if self.found.len() == Self::MOST {
                let spare = self.found.iter().rposition(|found| found.severity == Severity::Warning);
                self.found.remove(spare.unwrap_or(Self::MOST - 1));
                self.unlisted += 1;
            }
            let message = format!("{} more are not listed, such as one here", self.unlisted);
            let mut last = Diagnostic::at("too_many_diagnostics", message, (0, 0));
            last.hint("mend those that are listed first");
            self.found.push(Diagnostic { severity: Severity::Warning, path, line, column, file, ..*last });
        }
        self.found
    }
}
