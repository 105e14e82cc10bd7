//! The text in which a value was written, comments included.

use super::place::Style;
use super::source::YamlSource;
use super::{Format, Node, parse};

const LONGEST_LINE: u32 = 10_000;

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

pub(super) fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

pub(super) fn is_content(line: &str) -> bool {
    !is_comment(line) && !line.trim().is_empty()
}

impl YamlSource {
    /// The value of a key that begins its line, with the comments above and beside the key, moved to the margin.
    fn block(&self, node: &Node) -> Option<String> {
        let (before, rest) = self.split((node.place.key.0, 1))?;
        let mut lines = rest.lines();
        let first = lines.next()?;
        let margin = indent(first);
        let quote = usize::from(first[margin..].starts_with(['"', '\'']));
        let after_key = first[margin + quote..].strip_prefix(node.key_text())?.get(quote..)?;
        let beside = after_key.trim_start().strip_prefix(':')?.trim();
        let is_over = |line: &&str| line.trim().is_empty() || (is_comment(line) && indent(line) <= margin);
        let mut above: Vec<_> = before.lines().rev().take_while(is_over).map(str::trim_start).collect();
        while above.pop_if(|line| line.is_empty()).is_some() {}
        let is_inside =
            |line: &&str| !is_content(line) || indent(line) > margin || line.trim_start().starts_with(['}', ']']);
        let mut body: Vec<_> = lines.take_while(is_inside).collect();
        while body.pop_if(|line| is_over(line)).is_some() {}
        let content = body.iter().filter(|line| is_content(line));
        let shift = content.map(|line| indent(line)).min().unwrap_or(usize::MAX);
        let body = body.into_iter().map(|line| &line[indent(line).min(shift)..]);
        let all = above.into_iter().rev().chain((!beside.is_empty()).then_some(beside)).chain(body);
        Some(all.flat_map(|line| [line, "\n"]).collect())
    }

    /// A map in braces, with the comment that follows it.
    fn flow(&self, node: &Node) -> Option<String> {
        let (rest, mut depth) = (self.split(node.place.value)?.1.strip_prefix('{')?, 1);
        let end = rest.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        })?;
        let beside = rest[end..].lines().next()?.trim_start_matches(['}', ',', ' ']);
        let comment = if is_comment(beside) { format!(" {beside}") } else { String::new() };
        Some(format!("{{{}}}{comment}\n", &rest[..end]))
    }
}

impl Node {
    /// A YAML document that says what this node says, in its author's own text. None if it was not read from YAML.
    pub fn source_text(&self) -> Option<String> {
        let source = self.document().source.as_ref().filter(|_| self.place.style != Style::Made)?;
        if self.is_root() {
            return Some(source.text.clone());
        }
        // A program wrote such a line, and finding each of its many values would take a pass over it.
        if self.place.value.1 > LONGEST_LINE {
            return None;
        }
        let json = self.to_json();
        let is_faithful =
            |text: &String| parse(text.as_bytes(), Format::Yaml, None).is_ok_and(|read| read.to_json() == json);
        let block = source.block(self);
        block.clone().filter(is_faithful).or_else(|| source.flow(self).filter(is_faithful)).or_else(|| {
            // It leans on an anchor elsewhere in its file, so it cannot stand alone as it is.
            let written: String = block?.lines().flat_map(|line| ["# ", line, "\n"]).collect();
            Some(format!("{written}{json:#}\n")).filter(is_faithful)
        })
    }
}
