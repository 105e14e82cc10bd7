//! Diagnostics as a compiler prints them: the source line, with the mistake marked.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use stage::document::{Diagnostic, Severity};

/// `texts` holds the files by name.
pub(super) fn render(diagnostics: &[Diagnostic], texts: &BTreeMap<String, String>, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut lines = BTreeMap::<&str, Vec<&str>>::new();
    let mut rendered = String::new();
    for diagnostic in diagnostics {
        let source = diagnostic.file.as_ref().and_then(|file| texts.get_key_value(file)).and_then(|(file, text)| {
            let lines = lines.entry(file).or_insert_with(|| text.split('\n').collect());
            lines.get((diagnostic.line? as usize).checked_sub(1)?).copied()
        });
        rendered += &renderer.render(&[group(diagnostic, source)]);
        rendered += "\n\n";
    }
    rendered
}

fn group<'a>(diagnostic: &'a Diagnostic, source: Option<&'a str>) -> Group<'a> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(&diagnostic.code));
    let (line, column) = (diagnostic.line.unwrap_or(0) as usize, diagnostic.column.unwrap_or(1) as usize);
    group = match (source, &diagnostic.file) {
        (Some(source), file) => {
            let offset =
                |column: usize| source.char_indices().nth(column.saturating_sub(1)).map_or(source.len(), |(at, _)| at);
            let mark =
                AnnotationKind::Primary.span(offset(column)..offset(column + diagnostic.length.unwrap_or(1) as usize));
            group.element(Snippet::source(source).line_start(line).path(file.as_deref()).annotation(mark))
        }
        (None, Some(file)) if line > 0 => group.element(Origin::path(file).line(line).char_column(column)),
        (None, _) if !diagnostic.path.is_empty() => group.element(Origin::path(&diagnostic.path)),
        (None, _) => group,
    };
    // The library prints these as they are, so they must not hold a terminal's control codes.
    group.elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(super::terminal::printable(hint))))
}
