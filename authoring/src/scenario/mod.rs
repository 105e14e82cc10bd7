//! Scenarios: given this world and these steps, expect that.

mod check;
mod expectation;
mod expressions;
mod keys;
mod known_names;
mod pattern;
mod play;
mod setup;
mod step;

use world_model::document::Keys;
use world_model::{Diagnostic, Diagnostics, Name, Node};

pub use crate::moment::Moment;
use keys::ScenarioKeys;
pub use keys::SuiteKeys;
use play::ScenarioRun;
use setup::Setup;
use step::ScenarioStep;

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
    steps: Vec<ScenarioStep>,
}

impl Suite {
    pub fn read(document: &Node, diags: &mut Diagnostics) -> Self {
        let SuiteKeys { content, scenarios, setup, .. } = Keys::of(document, diags);
        let shared = Setup::default().amended(setup, diags);
        let scenarios = scenarios.iter().map(|node| Scenario::read(node, &shared, diags)).collect();
        Self { content, scenarios }
    }
}

impl Scenario {
    fn read(node: &Node, shared: &Setup, diags: &mut Diagnostics) -> Self {
        let errors = diags.errors();
        let ScenarioKeys { steps, setup, .. } = Keys::of(node, diags);
        let setup = shared.amended(setup, diags);
        let steps = steps.map(|steps| ScenarioStep::read_all(steps, diags)).unwrap_or_default();
        if diags.errors() == errors && setup.always.is_empty() && !steps.iter().any(ScenarioStep::can_fail) {
            diags.key_error(node, "no_expectation", "this scenario expects nothing").hint("add an `expect` step");
        }
        Self { title: node.key(), setup, steps }
    }

    /// Plays it on `content`, once for each of its seeds. The first failure says what was expected and what happened.
    pub fn run(&self, content: &[Node]) -> Result<(), Vec<Diagnostic>> {
        let stage = self.setup.stage(content)?;
        for &seed in &self.setup.seeds {
            let mut stage = stage.clone();
            stage.world_mut().reseed(seed);
            ScenarioRun::new(stage, &self.setup.always).steps(&self.steps)?;
        }
        Ok(())
    }
}
