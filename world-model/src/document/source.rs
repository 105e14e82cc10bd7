/// A YAML document's text.
#[derive(Debug)]
pub(super) struct YamlSource {
    pub(super) text: String,
    line_starts: Vec<u32>,
}

impl YamlSource {
    pub(super) fn new(text: &str) -> Self {
        let later = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Self { text: text.into(), line_starts: [0].into_iter().chain(later).collect() }
    }

    /// The text before a place, and from it on.
    pub(super) fn split(&self, (line, column): (u32, u32)) -> Option<(&str, &str)> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)? as usize;
        let (offset, _) = self.text[start..].char_indices().nth((column as usize).checked_sub(1)?)?;
        Some(self.text.split_at(start + offset))
    }
}
