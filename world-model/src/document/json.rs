//! JSON with the place of every value, which `serde_json` does not keep.

use std::borrow::Cow;

use super::builder::Builder;
use super::moves::MoveList;
use super::place::{LineColumn, Style, width};
use super::{Content, Diagnostic, Node, Parsed, PlainMove};
use crate::base::Pos;

struct JsonParser<'a> {
    length: usize,
    rest: &'a str,
    at: LineColumn,
    builder: Builder,
    moves: MoveList,
}

pub(super) fn parse(text: &str, builder: Builder) -> Parsed<Node> {
    let mut parser = JsonParser { length: text.len(), rest: text, at: (1, 1), builder, moves: MoveList::default() };
    parser.value()?;
    if parser.peek().is_some() {
        return Err(parser.expected("the end of the document"));
    }
    parser.moves.finish();
    Ok(parser.builder.finish())
}

impl<'a> JsonParser<'a> {
    fn take(&mut self, bytes: usize, columns: u32) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.at.1 += columns;
        taken
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.rest.as_bytes().first()? {
                b'\n' => self.at = (self.at.0 + 1, 1),
                b' ' | b'\t' => self.at.1 += 1,
                byte => return Some(byte),
            }
            self.rest = &self.rest[1..];
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && !self.take(1, 1).is_empty()
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let next = self.rest.chars().next();
        let found = match next {
            None => "the end".into(),
            Some(c) if c.is_ascii_graphic() || c.is_alphanumeric() => format!("`{c}`"),
            Some(c) => format!("`{c}` (U+{:04X})", u32::from(c)),
        };
        let hint = match next {
            Some('}' | ']') => "look for a comma too many, or a missing value, before this bracket",
            Some('/' | '#') => "JSON has no comments; YAML has",
            Some('\'' | '“' | '”') => "JSON puts text in straight double quotes",
            Some(c) if c.is_whitespace() || c == '\u{feff}' => "this is an invisible character; delete it",
            Some(_) if ["NaN", "Inf", "-Inf"].iter().any(|word| self.rest.starts_with(word)) => "numbers are finite",
            Some('-' | '+' | '.' | '0'..='9') => "look for a missing comma; numbers are written like 7, -0.5 or 1e3",
            None => "look for a bracket or quote that is never closed",
            _ => "look for a missing comma or quote; YAML needs the type application/yaml or the ending .yaml",
        };
        Diagnostic::refusal("syntax", format!("this is not JSON: expected {what}, found {found}"), self.at, hint)
    }

    fn value(&mut self) -> Parsed {
        let (first, at) = (self.peek(), self.at);
        self.builder.check_size(self.length - self.rest.len(), at)?;
        let (content, style) = match first {
            Some(b'{') => match self.builder.is_in_root_list("changes").then(|| self.try_move()).flatten() {
                Some(change) => (Content::Move(self.moves.add(change)), Style::Plain),
                None => return self.container(true, b'}'),
            },
            Some(b'[') => return self.container(false, b']'),
            Some(b'"') => {
                let (text, source) = self.string()?;
                let content = Content::Text(self.builder.name(&text));
                if let Cow::Owned(_) = text {
                    self.builder.spread(content, at, source);
                    return Ok(());
                }
                (content, Style::Quoted)
            }
            _ => (self.word()?, Style::Plain),
        };
        self.builder.scalar(content, at, style);
        Ok(())
    }

    /// Takes nothing unless the map that comes next is a move.
    fn try_move(&mut self) -> Option<PlainMove> {
        let start = (self.rest, self.at);
        self.take_move().or_else(|| {
            (self.rest, self.at) = start;
            None
        })
    }

    fn take_move(&mut self) -> Option<PlainMove> {
        let (mut is_update, mut id, mut pos, mut axes) = (false, None, Pos::default(), 0);
        // One that has a key twice lacks another.
        for opening in *b"{,," {
            match &*self.text_after(opening)? {
                "kind" => is_update = self.text_after(b':')? == "update",
                "id" => id = Some(self.text_after(b':')?).filter(|id| !id.is_empty()),
                "pos" if self.eat(b':') => {
                    while axes < 3 && self.eat(b"[,,"[axes]) {
                        self.peek();
                        let word = self.next_word();
                        pos.0[axes] = serde_json::from_str(word).ok().filter(|n: &f64| n.abs() <= Pos::LIMIT)?;
                        self.take(word.len(), word.len() as u32);
                        axes += 1;
                    }
                    self.eat(b']').then_some(())?;
                }
                _ => return None,
            }
        }
        let id = id.filter(|_| is_update && axes >= 2 && self.eat(b'}'))?;
        self.builder.size += size_of::<PlainMove>();
        Some(PlainMove { id: id.into(), pos, axes })
    }

    #[inline]
    fn text_after(&mut self, mark: u8) -> Option<Cow<'a, str>> {
        (self.eat(mark) && self.peek() == Some(b'"')).then(|| Some(self.string().ok()?.0)).flatten()
    }

    fn next_word(&self) -> &'a str {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        &self.rest[..self.rest.bytes().take_while(is_in_word).count()]
    }

    fn word(&mut self) -> Parsed<Content> {
        let word = self.next_word();
        let length = word.len();
        let content = match word {
            "null" => Content::Null,
            "true" | "false" => Content::Bool(word == "true", self.builder.name(word)),
            _ => {
                let number = serde_json::from_str(word).map_err(|_| self.expected("a value"))?;
                Content::Number(number, if length <= 2 { self.builder.name(word) } else { self.builder.new_name(word) })
            }
        };
        self.take(length, length as u32);
        Ok(content)
    }

    /// The text, and its source with the quotes.
    fn string(&mut self) -> Parsed<(Cow<'a, str>, &'a str)> {
        let (bytes, mut end, mut escaped, mut all_bits) = (self.rest.as_bytes(), 1, false, 0);
        let at = self.at;
        let refuse = |why, hint| Diagnostic::refusal("syntax", format!("this is not JSON: this text {why}"), at, hint);
        loop {
            match bytes.get(end) {
                Some(b'"') => break,
                Some(b'\n') | None => return Err(refuse("is not closed on its line", "add the closing quote")),
                Some(b'\\') => (escaped, end) = (true, end + 2),
                Some(byte) => (all_bits, end) = (all_bits | byte, end + 1),
            }
        }
        let columns = if all_bits.is_ascii() { end as u32 + 1 } else { width(&self.rest[..=end]) };
        let source = self.take(end + 1, columns);
        if !escaped {
            return Ok((source[1..end].into(), source));
        }
        let text: String = serde_json::from_str(source).map_err(|_| refuse("has a bad escape", r"write \\ for a \"))?;
        Ok((text.into(), source))
    }

    fn container(&mut self, is_map: bool, close: u8) -> Parsed {
        self.builder.begin(is_map, self.at, Style::Plain)?;
        self.take(1, 1);
        let mut more = !self.eat(close);
        while more {
            if is_map {
                if self.peek() != Some(b'"') {
                    return Err(self.expected("a key in double quotes"));
                }
                let at = (self.at.0, self.at.1 + 1);
                let (key, _) = self.string()?;
                self.builder.key(&key, at);
                if !self.eat(b':') {
                    return Err(self.expected("`:`"));
                }
            }
            self.value()?;
            more = self.eat(b',');
            if !more && !self.eat(close) {
                return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
            }
        }
        self.builder.end().map(drop)
    }
}
