//! Writing values as YAML that any reader takes to mean the same.

use crate::Json;

/// Words that YAML 1.1 or 1.2 reads as something other than text.
const NOT_TEXT: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

/// A text, with quotes only if it needs them.
pub fn yaml_text(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        && !NOT_TEXT.contains(&text.to_lowercase().as_str());
    if is_plain { text.into() } else { Json::from(text).to_string() }
}

/// A value on one line, in brackets and braces.
pub fn yaml_line(value: &Json) -> String {
    match value {
        Json::String(text) => yaml_text(text),
        Json::Number(number) => number.to_string().trim_end_matches(".0").into(),
        Json::Array(items) => format!("[{}]", items.iter().map(yaml_line).collect::<Vec<_>>().join(", ")),
        Json::Object(entries) => format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

/// A map with a line for each key.
pub fn yaml_block(value: &Json) -> String {
    match value.as_object().filter(|entries| !entries.is_empty()) {
        Some(entries) => entries.iter().map(|pair| entry(pair) + "\n").collect(),
        None => yaml_line(value) + "\n",
    }
}

fn entry((key, value): (&String, &Json)) -> String {
    format!("{}: {}", yaml_text(key), yaml_line(value))
}

fn indented(text: &str, margin: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("{margin}{line}\n") }).collect()
}

/// The comments that a document begins with, and the rest of it.
pub fn heading_and_body(text: &str) -> (&str, &str) {
    let is_heading = |line: &&str| line.starts_with('#') || line.trim().is_empty();
    let (heading, body) = text.split_at(text.split_inclusive('\n').take_while(is_heading).map(str::len).sum());
    (heading, body.strip_prefix("---\n").unwrap_or(body))
}

/// A document as the value of a key, at a margin. The comments that it begins with stand above the key.
pub fn yaml_entry(key: &str, text: &str, margin: &str) -> String {
    let ((heading, body), key) = (heading_and_body(text), yaml_text(key));
    let is_one_value = body.lines().count() == 1 && (body.starts_with(['{', '[', '"']) || !body.contains(':'));
    let entry = match is_one_value && !body.starts_with("- ") {
        true => format!("{key}: {body}"),
        false => format!("{key}:\n{}", indented(body, "  ")),
    };
    indented(&format!("{heading}{entry}"), margin)
}

/// A document as an item of a list, at a margin.
pub fn yaml_item(text: &str, margin: &str) -> String {
    let (heading, body) = heading_and_body(text);
    indented(&format!("{heading}- {}", indented(body, "  ").trim_start()), margin)
}
