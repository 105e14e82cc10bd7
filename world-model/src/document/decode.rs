//! From bytes to text: UTF-8, or UTF-16 with a byte-order mark, and any line ending.

use std::borrow::Cow;

use super::place::after;
use super::{Diagnostic, Parsed};

pub(super) fn text(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if let Some(at) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
        let message = "this is not UTF-8, or UTF-16 with a byte-order mark, or it is cut short; other encodings spell accented letters in several ways";
        return Err(refuse(message, &text[..at]));
    }
    if let Some(at) = text.find('\0') {
        return Err(refuse(
            "this holds a zero byte, as a workbook does, or UTF-16 with no byte-order mark",
            &text[..at],
        ));
    }
    Ok(unix_lines(text))
}

/// Without the Markdown fence that it may have been copied with. Line numbers hold.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```").and_then(|rest| rest[rest.find('\n')?..].trim_end().strip_suffix("```"));
    inside.unwrap_or(text)
}

fn unix_lines(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text;
    }
    // Two carriage returns come of converting a file twice.
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
}

fn refuse(message: &str, before: &str) -> Box<Diagnostic> {
    let hint = "save the file as UTF-8; a spreadsheet calls that \"CSV UTF-8\"";
    Diagnostic::refusal("encoding", message, after((1, 1), &unix_lines(before.into())), hint)
}
