//! Writing for a person at a terminal.

use std::io::{IsTerminal, Write};

use stage::{Diagnostic, Severity};

/// Unlike `print!`, it does not panic when the reader has gone, as in `callboard check | head`.
pub(super) fn print(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub(super) fn warn(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}

pub(super) fn print_json(value: &impl serde::Serialize) {
    print(&(serde_json::to_string_pretty(value).expect("replies have text keys") + "\n"));
}

pub(crate) fn has_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// With control characters spelt out, so that a name cannot command the terminal.
pub(super) fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.into() }).collect()
}

/// `1 error`, `2 errors`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Rows in columns. Those numbered in `numeric` are aligned to the right.
pub(super) fn table<const N: usize>(rows: &[[String; N]], numeric: std::ops::Range<usize>) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cell = |(column, text): (usize, &String)| {
            let padding = " ".repeat(widths[column] - text.chars().count());
            if numeric.contains(&column) { padding + text } else { format!("{text}{padding}") }
        };
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Reads a flag's `NAME=VALUE`.
pub(super) fn pair(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or_else(|| "there is no `=` in it".into())
}

pub(super) fn errors(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

pub(super) fn print_diagnostics_json(diagnostics: &[Diagnostic]) {
    print_json(&serde_json::json!({"ok": errors(diagnostics) == 0, "diagnostics": diagnostics}));
}
