use std::collections::HashSet;
use std::sync::Arc;

use director::DirectorLibrary;
use npc_runtime::Library;
use scenes::SituationLibrary;
use world_model::expr::check_definitions;
use world_model::{Definitions, Diagnostic, Diagnostics, Json, Name, Schema, Severity};

/// All of a world's definitions at one time, compiled.
pub(crate) struct Edition {
    pub(crate) schema: Arc<Schema>,
    pub(crate) library: Arc<Library>,
    pub(crate) situation_library: Arc<SituationLibrary>,
    pub(crate) plots: Arc<DirectorLibrary>,
    /// What was said about it when it was compiled.
    said: HashSet<(String, String)>,
}

fn key(diagnostic: &Diagnostic) -> (String, String) {
    (diagnostic.path.clone(), diagnostic.message.clone())
}

impl Edition {
    pub(crate) fn empty() -> Arc<Self> {
        Self::compile(None, Arc::default(), &Schema::default()).0
    }

    /// Compiles stored content. It was accepted once, so whatever a later release finds in it does not refuse it.
    pub(crate) fn stored(name: &Name, definitions: Arc<Definitions>, previous: &Schema) -> Arc<Self> {
        Self::compile(Some(name), definitions, previous).0
    }

    fn compile(name: Option<&Name>, definitions: Arc<Definitions>, previous: &Schema) -> (Arc<Self>, Vec<Diagnostic>) {
        let mut diags = Diagnostics::default();
        let mut schema = Schema::read(definitions, previous, &mut diags);
        // Records know a stored edition by the name that it was given then.
        schema.edition = name.cloned().unwrap_or(schema.edition);
        let schema = Arc::new(schema);
        check_definitions(&schema, &mut diags);
        let library = Arc::new(Library::compile(&schema, &mut diags));
        let situation_library = Arc::new(SituationLibrary::compile(&schema, &library, &mut diags));
        let plots = Arc::new(DirectorLibrary::compile(&schema, &library, &mut diags));
        let found = diags.into_vec();
        (Arc::new(Self { schema, library, situation_library, plots, said: found.iter().map(key).collect() }), found)
    }

    pub(crate) fn name(&self) -> &Name {
        &self.schema.edition
    }

    pub(crate) fn source(&self) -> Json {
        self.schema.definitions.to_json()
    }

    /// Its definitions without lines and columns, which belong to documents that the next caller has not seen.
    pub(crate) fn definitions(&self) -> Definitions {
        Definitions::clone(&self.schema.definitions)
    }

    /// The edition that follows this one. Old findings in stored content are not repeated, except errors, as warnings.
    pub(crate) fn revise(&self, definitions: Definitions, diags: &mut Diagnostics) -> Arc<Self> {
        let (edition, found) = Self::compile(None, Arc::new(definitions), &self.schema);
        for diagnostic in found {
            if diagnostic.line.is_some() || !self.said.contains(&key(&diagnostic)) {
                diags.push(diagnostic);
            } else if diagnostic.severity == Severity::Error {
                diags.push(Diagnostic { severity: Severity::Warning, ..diagnostic });
            }
        }
        edition
    }
}
