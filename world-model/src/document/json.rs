//! JSON with the place of every value, which `serde_json` does not keep.

use super::builder::Builder;
use super::node::Style;
use super::{Content, Diagnostic, Node};

type Parsed<T = ()> = Result<T, Box<Diagnostic>>;

struct Parser<'a> {
    rest: &'a str,
    at: (u32, u32),
    builder: Builder,
}

pub(super) fn parse(text: &str, builder: Builder) -> Parsed<Node> {
    let mut parser = Parser { rest: text, at: (1, 1), builder };
    parser.value()?;
    if parser.peek().is_some() {
        return Err(parser.expected("the end of the document"));
    }
    Ok(parser.builder.done.expect("a value was read"))
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        self.at.1 += taken.chars().count() as u32;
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
        self.peek() == Some(byte) && !self.take(1).is_empty()
    }

    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let next = self.rest.chars().next();
        let found = next.map_or("the end".into(), |c| format!("`{c}`"));
        let mut diagnostic = Diagnostic::at("syntax", format!("this is not JSON: expected {what}, found {found}"), self.at);
        diagnostic.hint(match next {
            Some('}' | ']') => "look for a comma too many, or a missing value, before this bracket",
            Some('/' | '#') => "JSON has no comments; YAML has",
            Some('\'' | '“' | '”') => "JSON puts text in straight double quotes",
            None => "look for a bracket or quote that is never closed",
            _ => "look for a missing comma or quote; if this is YAML, send it as application/yaml",
        });
        diagnostic
    }

    fn value(&mut self) -> Parsed {
        let (first, at) = (self.peek(), self.at);
        let (content, style) = match first {
            Some(b'{') => return self.container(true, b'}'),
            Some(b'[') => return self.container(false, b']'),
            Some(b'"') => {
                let text = self.string()?;
                let style = if matches!(text, std::borrow::Cow::Owned(_)) { Style::Folded } else { Style::Quoted };
                (Content::Text(self.builder.name(&text)), style)
            }
            _ => (self.word()?, Style::Plain),
        };
        self.builder.scalar(content, at, style);
        Ok(())
    }

    fn word(&mut self) -> Parsed<Content> {
        let length = self.rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b)).count();
        let word = &self.rest[..length];
        let content = match word {
            "null" => Content::Null,
            "true" | "false" => Content::Bool(word == "true", self.builder.name(word)),
            _ => Content::Number(serde_json::from_str(word).map_err(|_| self.expected("a value"))?, word.into()),
        };
        self.take(length);
        Ok(content)
    }

    fn string(&mut self) -> Parsed<std::borrow::Cow<'a, str>> {
        let (bytes, mut end, mut escaped) = (self.rest.as_bytes(), 1, false);
        while bytes.get(end).is_some_and(|byte| !matches!(byte, b'"' | b'\n')) {
            escaped |= bytes[end] == b'\\';
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let at = self.at;
        let refuse = |why| Diagnostic::at("syntax", format!("this is not JSON: the text that starts here {why}"), at);
        if bytes.get(end) != Some(&b'"') {
            return Err(refuse("is not closed on its line"));
        }
        let quoted = self.take(end + 1);
        if escaped {
            serde_json::from_str::<String>(quoted).map(Into::into).map_err(|_| refuse("has a bad escape"))
        } else {
            Ok(quoted[1..end].into())
        }
    }

    fn container(&mut self, is_map: bool, close: u8) -> Parsed {
        self.builder.begin(is_map, self.at)?;
        self.take(1);
        let mut more = !self.eat(close);
        while more {
            if is_map {
                if self.peek() != Some(b'"') {
                    return Err(self.expected("a key in double quotes"));
                }
                let at = (self.at.0, self.at.1 + 1);
                let key = self.string()?;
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
