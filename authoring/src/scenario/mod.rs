//! Scenarios: given this world and these steps, expect that.

mod check;
mod expectation;
mod expressions;
mod pattern;
mod play;
mod setup;
mod step;
mod vocabulary;

use world_model::{Diagnostic, Diagnostics, Name, Node};

use play::Play;
use setup::Setup;
pub use step::Moment;
use step::Step;

/// Whether a document holds scenarios rather than content.
pub fn is_suite(document: &Node) -> bool {
    document.get("scenarios").is_some()
}

/// The scenarios of one file.
pub struct Suite {
    /// The paths of the content that they play, relative to the file, if it names any.
    pub content: Vec<Name>,
    pub scenarios: Vec<Scenario>,
}

pub struct Scenario {
    pub title: Name,
    setup: Setup,
    steps: Vec<Step>,
}

impl Suite {
    pub fn read(document: &Node, diags: &mut Diagnostics) -> Self {
        let mut fields = document.fields(diags);
        let content = fields.get("content").map(|node| node.names(diags)).unwrap_or_default();
        let shared = Setup::default().amended(&mut fields, diags);
        let entries = fields.require("scenarios").map_or(&[][..], |node| node.entries(diags));
        let scenarios = entries.iter().map(|node| Scenario::read(node, &shared, diags)).collect();
        fields.finish(diags);
        Self { content, scenarios }
    }
}

impl Scenario {
    fn read(node: &Node, shared: &Setup, diags: &mut Diagnostics) -> Self {
        let (mut fields, errors) = (node.fields(diags), diags.errors());
        let setup = shared.amended(&mut fields, diags);
        let steps = fields.require("steps").map(|steps| Step::read_all(steps, diags)).unwrap_or_default();
        fields.finish(diags);
        if diags.errors() == errors && setup.always.is_empty() && !steps.iter().any(Step::can_fail) {
            diags.key_error(node, "no_expectation", "this scenario expects nothing").hint("add an `expect` step");
        }
        Self { title: node.key(), setup, steps }
    }

    /// Plays it on `content`, once for each of its seeds. The first failure says what was expected and what happened.
    pub fn run(&self, content: &[Node]) -> Result<(), Vec<Diagnostic>> {
        let stage = self.setup.stage(content)?;
        for &seed in &self.setup.seeds {
            let mut stage = stage.clone();
            stage.world.reseed(seed);
            Play::new(stage, &self.setup.always).steps(&self.steps)?;
        }
        Ok(())
    }
}
