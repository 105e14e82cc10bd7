//! What the quoted texts in an expression or a statement stand for. It needs no scope, so it can be asked of any text
//! in content, and finds nothing in one that is not in the language.

use std::ops::Range;

use super::lexer::{Token, is_name, tokens};
use super::parser;
use super::syntax::Span;
use crate::base::Name;

/// A name that needs no declaration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    Tag,
    Entity,
    Event,
    /// An argument of this event.
    Argument(Name),
    /// A value of this attribute or variable.
    Value(Name),
    /// Any other text, which may be passed on to be any of those.
    Other,
    /// Text with `{a.id}` in it that is not an f-string.
    Unfilled,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub subject: Subject,
    pub text: Name,
    /// Whether it brings the name about, as `tag` and `emit` do, rather than asking for it.
    pub gives: bool,
    pub bytes: Range<usize>,
}

/// A bracket that is open.
struct Open<'s> {
    /// The word before it.
    callee: &'s str,
    /// Its place among the tokens.
    at: usize,
    commas: usize,
}

/// Whether the text has braces round a name or an attribute.
fn has_placeholder(text: &str) -> bool {
    let inner = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    // A lone name may be for the game to fill in.
    inner.into_iter().any(|inner| inner.contains('.') && inner.split('.').all(is_name))
}

struct Tokens<'s>(Vec<(Token<'s>, Span)>);

impl<'s> Tokens<'s> {
    fn word(&self, at: Option<usize>) -> &'s str {
        if let Some((Token::Word(word), _)) = at.and_then(|at| self.0.get(at)) { word } else { "" }
    }

    fn before(&self, at: usize, back: usize) -> &'s str {
        self.word(at.checked_sub(back))
    }

    /// The last name of `a.b.c` that begins here.
    fn last_of_path(&self, mut at: usize) -> &'s str {
        while self.word(Some(at + 1)) == "." {
            at += 2;
        }
        if self.word(Some(at + 1)) == "(" { "" } else { self.word(Some(at)) }
    }

    /// What the text at `at` stands for, and whether it gives it.
    fn subject(&self, at: usize, open: Option<&Open>) -> (Subject, bool) {
        let value = |name: &str, gives| match name {
            "id" => (Subject::Entity, gives),
            _ if is_name(name) => (Subject::Value(name.into()), gives),
            _ => (Subject::Other, true),
        };
        let (before, after) = (self.before(at, 1), self.word(Some(at + 1)));
        let is_whole_argument = matches!(before, "(" | "[" | ",") && matches!(after, ")" | "]" | ",");
        match open.filter(|_| is_whole_argument).map(|open| (open.callee, open.commas, open.at)) {
            Some(("has_tag" | "untag", 1, _) | ("tagged", 0, _)) => (Subject::Tag, false),
            Some(("tag", 1, _)) => (Subject::Tag, true),
            Some(("entity", 0, _)) => (Subject::Entity, false),
            Some(("emit", 0, _)) => (Subject::Event, true),
            Some(("in", _, list)) => value(self.before(list, 2 + usize::from(self.before(list, 2) == "not")), false),
            _ if before == "+" || after == "+" => (Subject::Other, true),
            _ if matches!(before, "==" | "!=") => value(self.before(at, 2), false),
            _ if matches!(after, "==" | "!=") => value(self.last_of_path(at + 2), false),
            _ if before == "=" && open.is_none() => value(self.before(at, 2), true),
            _ => (Subject::Other, true),
        }
    }
}

/// The quoted texts in `source`, and the arguments that it gives to events.
pub fn mentions(source: &str) -> Vec<Mention> {
    let lexed = source.contains(['"', '\'']).then(|| tokens(source).ok()).flatten();
    let (all, mut open, mut found) = (Tokens(lexed.unwrap_or_default()), Vec::<Open>::new(), Vec::new());
    for (at, (token, bytes)) in all.0.iter().enumerate() {
        let mut note = |subject, text: &str, gives| {
            found.push(Mention { subject, text: text.into(), gives, bytes: bytes.clone() });
        };
        match token {
            Token::Word("(" | "[") => open.push(Open { callee: all.before(at, 1), at, commas: 0 }),
            Token::Word(")" | "]") => _ = open.pop(),
            Token::Word(",") => open.last_mut().into_iter().for_each(|open| open.commas += 1),
            Token::Word(key) if all.word(Some(at + 1)) == "=" => {
                let call = open.last().filter(|open| open.callee == "emit");
                if let Some((Token::Text(event), _)) = call.and_then(|call| all.0.get(call.at + 1)) {
                    note(Subject::Argument(event.clone()), key, true);
                }
            }
            Token::Text(text) if has_placeholder(text) => {
                let is_plain = source[bytes.start..].starts_with(['"', '\'']) && !source[..bytes.start].ends_with('f');
                if is_plain && parser::sentence(source).is_ok() {
                    note(Subject::Unfilled, text, false);
                }
            }
            Token::Text(text) => match text.strip_prefix("emitted:") {
                Some(event) => note(Subject::Event, event, false),
                None => {
                    let (subject, gives) = all.subject(at, open.last());
                    note(subject, text, gives);
                }
            },
            _ => {}
        }
    }
    found
}
