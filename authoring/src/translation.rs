//! Lines as translators' tools take them, and back.

use std::collections::HashMap;

use npc_runtime::LineText;
use stage::Stage;
use world_model::document::{self, Format};
use world_model::{Json, Name};

/// What makes a spreadsheet take a cell for a formula. The apostrophe is here so that a real one survives.
const FORMULA_STARTS: [char; 7] = ['=', '+', '-', '@', '\t', '\r', '\''];

fn translated(stage: &Stage, language: Option<&str>) -> HashMap<Name, String> {
    let written =
        language.and_then(|language| stage.world().schema().definitions.get("translations", &language.into()));
    written.and_then(|node| node.spelling()).into_iter().flat_map(|text| LineText::patterns(text)).collect()
}

/// With a language, each line is its translation if it has one, and the original is a comment.
pub fn fluent(stage: &Stage, language: Option<&str>) -> String {
    let translated = translated(stage, language);
    let entry = |line: &LineText| {
        let known = translated.get(&line.id);
        let comments = line.note.lines().chain(known.map_or("", |_| &line.text).lines());
        comments.map(|comment| format!("# {comment}\n")).collect::<String>()
            + &LineText::message(&line.id, known.unwrap_or(&line.text))
    };
    stage.brains().library().line_texts().iter().map(entry).collect::<Vec<_>>().join("\n")
}

pub fn spreadsheet(stage: &Stage, language: Option<&str>) -> String {
    let translated = translated(stage, language);
    let cell = |text: &str| {
        format!("\"{}{}\"", if text.starts_with(FORMULA_STARTS) { "'" } else { "" }, text.replace('"', "\"\""))
    };
    let row = |line: &LineText| {
        [line.id.as_str(), line.text.trim(), line.note.as_str(), translated.get(&line.id).map_or("", String::as_str)]
            .map(cell)
            .join(",")
            + "\r\n"
    };
    // Without the byte order mark, Excel takes UTF-8 for another encoding.
    stage
        .brains()
        .library()
        .line_texts()
        .iter()
        .map(row)
        .fold("\u{feff}id,text,note,translation\r\n".to_owned(), |all, row| all + &row)
}

/// The rows that have a translation, as a Fluent file.
pub fn from_spreadsheet(text: &str) -> Result<String, String> {
    let rows = document::columns(text, ["id", "translation"]).map_err(|mistake| mistake.to_string())?;
    let message = |[id, text]: &[String; 2]| {
        LineText::message(id, text.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA_STARTS)).unwrap_or(text))
    };
    Ok(rows.iter().filter(|[_, text]| !text.trim().is_empty()).map(message).collect())
}

/// Posts a translation. Gives it as a YAML document, with the warnings.
pub fn import(stage: &mut Stage, language: &str, fluent: &str) -> Result<(String, Vec<String>), String> {
    let lines: String = fluent.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    let content = format!("translations:\n  {}: |2\n{lines}", Json::from(language));
    let parsed = document::parse(content.as_bytes(), Format::Yaml, None).map_err(|mistake| mistake.message)?;
    let messages = |found: Vec<stage::Diagnostic>| {
        found.into_iter().filter(|one| one.path.starts_with("/translations")).map(|one| one.message).collect::<Vec<_>>()
    };
    let reply = stage.content(&[parsed], false).map_err(|problem| messages(problem.diagnostics).join("; "))?;
    Ok((content, messages(reply.diagnostics)))
}
