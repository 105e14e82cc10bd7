//! `callboard lines`: lines out to translators, and their work back in.

use std::path::PathBuf;

use authoring::translation;
use stage::document;

use super::source::ContentFiles;
use super::{CommandResult, terminal};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum ExportFormat {
    /// Fluent
    Ftl,
    /// A spreadsheet
    Csv,
}

#[derive(clap::Subcommand)]
pub(crate) enum Lines {
    /// Print every line, with its id and its note
    Export {
        #[command(flatten)]
        source: ContentFiles,
        #[arg(long, value_enum, default_value = "ftl")]
        format: ExportFormat,
        /// Also give the translations into this language that there are already
        #[arg(long)]
        language: Option<String>,
    },
    /// Check a translated file, and print it as content
    Import {
        #[command(flatten)]
        source: ContentFiles,
        /// Such as de or pt-BR
        #[arg(long)]
        language: String,
        /// A Fluent file, or a .csv or .tsv with the columns id and translation
        #[arg(long, value_name = "FILE")]
        from: PathBuf,
    },
}

impl Lines {
    pub(super) fn run(self) -> CommandResult {
        let (Self::Export { source, .. } | Self::Import { source, .. }) = &self;
        let Some(mut stage) = source.stage(1)? else { return Ok(false) };
        match &self {
            Self::Export { format: ExportFormat::Ftl, language, .. } => {
                terminal::print(&translation::fluent(&stage, language.as_deref()))
            }
            Self::Export { language, .. } => terminal::print(&translation::spreadsheet(&stage, language.as_deref())),
            Self::Import { language, from, .. } => {
                let unread = |cause: String| format!("cannot read {}: {cause}", from.display());
                let bytes = std::fs::read(from).map_err(|cause| unread(cause.to_string()))?;
                let text = document::text(&bytes).ok_or_else(|| unread("it is not text".into()))?;
                let is_table = from
                    .extension()
                    .is_some_and(|ending| ["csv", "tsv"].iter().any(|table| ending.eq_ignore_ascii_case(table)));
                let fluent = if is_table { translation::from_spreadsheet(&text).map_err(unread)? } else { text };
                let (content, warnings) = translation::import(&mut stage, language, &fluent).map_err(unread)?;
                warnings
                    .iter()
                    .for_each(|warning| terminal::warn(&terminal::printable(&format!("warning: {warning}\n"))));
                terminal::print(&content);
            }
        }
        Ok(true)
    }
}
