//! From bytes to text: UTF-8, or UTF-16 with a byte-order mark, and any line ending.

use std::borrow::Cow;

use super::place::after;
use super::{Diagnostic, Parsed};

pub(super) fn text(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        [b'P', b'K', 3, 4, ..] => return Err(refuse("this is a workbook or an archive, not text", "")),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => Cow::from(std::str::from_utf8(rest).map_err(|error| {
            let before = String::from_utf8_lossy(&rest[..error.valid_up_to()]);
            refuse("this is not UTF-8, and other encodings spell accented letters in several ways", &before)
        })?),
    };
    if let Some(at) = text.find('\0') {
        return Err(refuse("this holds a zero byte, as UTF-32 does, or UTF-16 with no byte-order mark", &text[..at]));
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

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Parsed<String> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| refuse("this is not valid UTF-16", &text))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(refuse("this UTF-16 text is cut short", &text)) }
}

fn refuse(message: &str, before: &str) -> Box<Diagnostic> {
    let hint = "save the file as UTF-8; a spreadsheet calls that \"CSV UTF-8\"";
    Diagnostic::refusal("encoding", message, after((1, 1), &unix_lines(before.into())), hint)
}
