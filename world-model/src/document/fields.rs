use smallvec::SmallVec;

use super::{Diagnostics, Node};

/// A map being read key by key. `finish` reports the keys that nobody asked for, with the nearest that was.
#[must_use = "call `finish` to report unknown keys"]
pub struct Fields<'n> {
    node: &'n Node,
    entries: &'n [Node],
    /// For a short form: the one key, whose value is `node` itself.
    only: Option<&'static str>,
    asked: SmallVec<[&'static str; 16]>,
    missing: SmallVec<[&'static str; 2]>,
}

impl Node {
    pub fn fields(&self, diags: &mut Diagnostics) -> Fields<'_> {
        Fields {
            node: self,
            entries: self.entries(diags),
            only: None,
            asked: SmallVec::new(),
            missing: SmallVec::new(),
        }
    }
}

impl<'n> Fields<'n> {
    pub(super) fn only(key: &'static str, value: &'n Node) -> Self {
        Self { node: value, entries: &[], only: Some(key), asked: SmallVec::new(), missing: SmallVec::new() }
    }

    pub fn node(&self) -> &'n Node {
        self.node
    }

    /// The value under `key`. Null counts as left out.
    pub fn get(&mut self, key: &'static str) -> Option<&'n Node> {
        self.nullable(key).filter(|node| !node.is_null())
    }

    /// The value under `key`, even if it is null.
    pub fn nullable(&mut self, key: &'static str) -> Option<&'n Node> {
        self.asked.push(key);
        self.entries.iter().find(|entry| entry.has_key(key)).or((self.only == Some(key)).then_some(self.node))
    }

    /// As `get`, but `finish` reports it if it is left out.
    pub fn require(&mut self, key: &'static str) -> Option<&'n Node> {
        let found = self.get(key);
        if found.is_none() {
            self.missing.push(key);
        }
        found
    }

    pub fn finish(mut self, diags: &mut Diagnostics) {
        for entry in self.entries.iter().filter(|entry| !self.asked.iter().any(|key| entry.has_key(key))) {
            let key = entry.key();
            let diagnostic = diags.key_error(entry, "unknown_key", format!("unknown key `{key}`"));
            let meant = match key.split_once(':') {
                Some((meant, _)) => {
                    diagnostic.hint(format!("`{meant}` needs a space after its colon"));
                    Some(meant)
                }
                None if entry.is_null() && key.bytes().all(|byte| byte.is_ascii_digit()) => {
                    diagnostic.hint("a comma ends a value here; write numbers like 1000.5");
                    None
                }
                None if entry.is_in_sheet() => diagnostic.suggest(&key, &self.asked).offer_notes().meant.as_deref(),
                None => diagnostic.suggest(&key, &self.asked).meant.as_deref(),
            };
            // One slip is one mistake: a misspelt key is not also a missing one.
            self.missing.retain(|missing| meant != Some(missing));
        }
        if self.node.is_map() || self.node.is_null() {
            for key in self.missing {
                diags.missing(self.node, key);
            }
        }
    }
}
