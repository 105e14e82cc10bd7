//! From bytes to text: UTF-8, or UTF-16 with a byte-order mark, and any line ending.

use std::borrow::Cow;

use super::Diagnostic;

pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Box<Diagnostic>> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => Cow::from(std::str::from_utf8(rest).map_err(|error| {
            refuse("this is not UTF-8", &String::from_utf8_lossy(&rest[..error.valid_up_to()]))
        })?),
    };
    if let Some(at) = text.find('\0') {
        return Err(refuse("this holds a zero byte, as UTF-16 without a byte-order mark does", &text[..at]));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Box<Diagnostic>> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| refuse("this is not valid UTF-16", &text))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(refuse("this UTF-16 text is cut short", &text)) }
}

fn refuse(message: &str, before: &str) -> Box<Diagnostic> {
    let column = before.rsplit('\n').next().map_or(0, |line| line.chars().count()) + 1;
    let mut diagnostic = Diagnostic::at("encoding", message, (before.matches('\n').count() as u32 + 1, column as u32));
    diagnostic.hint("save the file as UTF-8");
    diagnostic
}
