//! Gathering the mistakes that readers find at nodes.

use std::hash::BuildHasher;

use super::Node;
use super::diagnostic::{Diagnostic, Severity};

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
        if node.is_named_after_its_file() {
            return diagnostic.or_advise("a table without link types takes the name of its file, as in friend.csv");
        }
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
