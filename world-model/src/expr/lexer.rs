use super::MAX_SIZE;
use super::syntax::{ParseResult, Span, fail};
use crate::base::{Name, Time};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'s> {
    Number(f64),
    Text(Name),
    /// A name, a keyword or a symbol.
    Word(&'s str),
    End,
}

const SYMBOLS: [&str; 26] = [
    "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "//", "**", "(", ")", "[", "]", ",", ".", ":", "<", ">", "=", "+",
    "-", "*", "/", "%", ";",
];

/// What people write out of habit, and what this language wants.
const HABITS: [(&str, &str); 16] = [
    ("===", "write `==`"),
    ("!==", "write `!=`"),
    ("<>", "write `!=`"),
    ("=>", "write `>=`"),
    ("=<", "write `<=`"),
    ("&", "write `and`"),
    ("|", "write `or`"),
    ("^", "write `**` for a power"),
    ("?", "write `x if condition else y`"),
    ("“", "use straight quotes: \""),
    ("”", "use straight quotes: \""),
    ("‘", "use straight quotes: '"),
    ("’", "use straight quotes: '"),
    ("≥", "write `>=`"),
    ("≤", "write `<=`"),
    ("–", "use the plain minus sign: -"),
];

fn is_word(c: char) -> bool {
    // Combining accents belong to the letter before them.
    c.is_alphanumeric() || c == '_' || ('\u{300}'..'\u{370}').contains(&c)
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(is_word)
}

pub(super) fn tokens(source: &str) -> ParseResult<Vec<(Token<'_>, Span)>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    loop {
        let rest = source[at..].trim_start();
        at = source.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, at..at));
            return Ok(tokens);
        };
        if tokens.len() == MAX_SIZE {
            return fail(
                at..at,
                format!("this is longer than {MAX_SIZE} words and symbols"),
                "split it into several conditions",
            );
        }
        let (token, length) = match first {
            '#' => {
                at += rest.find('\n').unwrap_or(rest.len());
                continue;
            }
            '"' | '\'' => text(rest, first, at)?,
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => number(rest, at)?,
            _ if is_word(first) => {
                let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                (Token::Word(&rest[..length]), length)
            }
            _ => symbol(rest, first, at)?,
        };
        tokens.push((token, at..at + length));
        at += length;
    }
}

fn symbol(rest: &str, first: char, at: usize) -> ParseResult<(Token<'static>, usize)> {
    let habit = HABITS.iter().find(|(habit, _)| rest.starts_with(habit));
    if let Some(symbol) = SYMBOLS.iter().find(|symbol| habit.is_none() && rest.starts_with(**symbol)) {
        return Ok((Token::Word(symbol), symbol.len()));
    }
    let doubled = if rest.starts_with("&&") || rest.starts_with("||") { 2 } else { first.len_utf8() };
    let length = habit.map_or(0, |(habit, _)| habit.len()).max(doubled);
    let hint =
        habit.map_or(if first == '!' { "write `not`" } else { "remove it, or put text in quotes" }, |(_, hint)| hint);
    fail(at..at + length, format!("`{}` is not part of the language", &rest[..length]), hint)
}

fn number(rest: &str, at: usize) -> ParseResult<(Token<'static>, usize)> {
    let signed_exponent = |index: usize, c: char| matches!(c, '+' | '-') && rest[..index].ends_with(['e', 'E']);
    let ends = |(index, c): &(usize, char)| !is_word(*c) && *c != '.' && !signed_exponent(*index, *c);
    let length = rest.char_indices().find(ends).map_or(rest.len(), |(index, _)| index);
    match Time::parse_seconds(&rest[..length].replace('_', "")) {
        Some(number) => Ok((Token::Number(number), length)),
        None => fail(
            at..at + length,
            format!("`{}` is not a number or a duration", &rest[..length]),
            "for example: 1.5, 90s, 5m, 2h or 3d",
        ),
    }
}

fn text(rest: &str, quote: char, at: usize) -> ParseResult<(Token<'static>, usize)> {
    let (mut text, mut chars) = (String::new(), rest.char_indices().skip(1));
    while let Some((index, c)) = chars.next() {
        match c {
            '\\' => match chars.next().map(|(_, escaped)| escaped) {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                Some('r') => text.push('\r'),
                Some(letter @ ('x' | 'u' | 'U')) => {
                    let digits: String = chars
                        .by_ref()
                        .take([2, 4, 8]["xuU".find(letter).unwrap_or(0)])
                        .map(|(_, digit)| digit)
                        .collect();
                    match u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32) {
                        Some(c) => text.push(c),
                        None => {
                            return fail(
                                at + index..at + index + 2,
                                "this escape names no character",
                                "write `\\\\` for a backslash",
                            );
                        }
                    }
                }
                Some(same @ ('\\' | '"' | '\'')) => text.push(same),
                other => text.extend(['\\'].into_iter().chain(other)),
            },
            _ if c == quote => return Ok((Token::Text(text.into()), index + 1)),
            _ => text.push(c),
        }
    }
    let hint = format!("close it with {quote}; if it holds ` #` or `: `, put the whole line in YAML's other quotes");
    fail(at..at + rest.len(), "this text has no closing quote", hint)
}
