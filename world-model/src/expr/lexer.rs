use super::MAX_SIZE;
use super::syntax::{ParseResult, Span, fail};
use crate::base::{Name, Time};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'s> {
    Number(f64),
    Text(Name),
    /// A name, a keyword or a symbol.
    Word(&'s str),
    /// An f-string is `Open`, and then texts and fields, and then `Close`. A field's tokens end in its `Field`.
    Open,
    Field(Name),
    Close,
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
    let mut tokens = Vec::new();
    let end = scan(source, 0, 0, &mut tokens)?;
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// How many f-strings may be within one another.
const MOST_FORMATS: usize = 8;

/// Adds tokens as far as the end, or within `formats` f-strings as far as the end of the field. Returns where that is.
fn scan<'s>(source: &'s str, mut at: usize, formats: usize, tokens: &mut Vec<(Token<'s>, Span)>) -> ParseResult<usize> {
    let mut brackets = 0;
    loop {
        let rest = source[at..].trim_start();
        at = source.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(at) };
        brackets += i32::from(matches!(first, '(' | '[')) - i32::from(matches!(first, ')' | ']'));
        if formats > 0 && (first == '}' || (first == ':' && brackets == 0)) {
            return Ok(at);
        }
        if tokens.len() >= MAX_SIZE {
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
            'f' | 'F' if formats < MOST_FORMATS && rest[1..].starts_with(['"', '\'']) => {
                at = format(source, at, formats + 1, tokens)?;
                continue;
            }
            '"' | '\'' => {
                let (text, length, _) = text(rest, &[first], at)?;
                (Token::Text(text), length)
            }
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

/// Adds the tokens of the f-string that starts at `start`, and returns where it ends.
fn format<'s>(
    source: &'s str,
    start: usize,
    formats: usize,
    tokens: &mut Vec<(Token<'s>, Span)>,
) -> ParseResult<usize> {
    let (quote, mut at) = (char::from(source.as_bytes()[start + 1]), start + 1);
    tokens.push((Token::Open, start..start + 2));
    loop {
        let (part, length, end) = text(&source[at..], &[quote, '{', '}'], at)?;
        tokens.push((Token::Text(part), at..at + length));
        at += length - 1;
        if end == quote {
            tokens.push((Token::Close, at..at + 1));
            return Ok(at + 1);
        }
        let field = if end == '{' { scan(source, at + 1, formats, tokens).ok() } else { None };
        let Some((field, close)) = field.and_then(|field| Some((field, field + source[field..].find('}')?))) else {
            return fail(
                at..at + 1,
                format!("this `{end}` is not part of a whole field"),
                "write `{a.id}`, or a brace twice to show it",
            );
        };
        tokens.push((Token::Field(source[field..close].trim_start_matches(':').into()), field..close + 1));
        at = close;
    }
}

/// The text after the first character of `rest`, its length as written, and which of `ends` it ends at. The first of
/// those is its quote, and any other stands for itself if it is written twice.
fn text(rest: &str, ends: &[char], at: usize) -> ParseResult<(Name, usize, char)> {
    let (quote, mut text, mut chars) = (ends[0], String::new(), rest.char_indices().skip(1));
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
            _ if ends[1..].contains(&c) && rest[index + 1..].starts_with(c) => {
                text.extend(chars.next().map(|(_, c)| c))
            }
            _ if ends.contains(&c) => return Ok((text.into(), index + 1, c)),
            _ => text.push(c),
        }
    }
    let hint = format!("close it with {quote}; if it holds ` #` or `: `, put the whole line in YAML's other quotes");
    fail(at..at + rest.len(), "this text has no closing quote", hint)
}
