use std::sync::Arc;

use npc_runtime::{Tree, TreeForm, TreeKind};
use world_model::document::Keys;
use world_model::document::forms::{Conditions, Expression, Flag, Many, Named, Or, Statements, Unread, Word};
use world_model::{Diagnostics, Formula, Name, Node, Statement};

use super::exit::ExitKeys;
use super::names::SituationNames;
use super::role::TreeReader;
use super::{Exit, Transition};

world_model::keys! {
    pub struct PhaseKeys {
        /// For assignments, events and destinations.
        name: Word,
        /// For each role, the tree that its members run.
        play: Named<TreeForm>,
        /// Statements that run when all the trees have succeeded.
        effects: Statements,
        /// Where to go then: a destination, or branches. Default: the following phase.
        next: Unread<Many<Or<Word, PhaseBranchKeys<'n>>>>,
        /// Whether it waits for an exit once the trees are done.
        stay: Flag = false,
        /// Ways out of this phase.
        exits: Many<ExitKeys<'n>>,
    }

    pub struct PhaseBranchKeys {
        /// Conditions that must hold.
        condition as "if": Conditions,
        /// Draws among the weighted branches that hold.
        weight: Expression,
        /// Statements that run all or none.
        effects: Statements,
        /// A phase, a named outcome, `completed` or `aborted`.
        to!: Unread<Word>,
    }
}

/// One of the places that a finished phase may lead to.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub weight: Option<Formula>,
    pub way: Transition,
}

#[derive(Clone)]
pub(crate) struct Phase {
    pub name: Name,
    /// By role.
    pub trees: Vec<Option<Arc<Tree>>>,
    pub effects: Vec<Statement>,
    pub next: Vec<Branch>,
    pub stay: bool,
    pub exits: Vec<Exit>,
}

impl Phase {
    /// The phases' names, which are needed before any of them is read. One without a name goes by its number.
    pub(super) fn names(phases: &[PhaseKeys], diags: &mut Diagnostics) -> Vec<Name> {
        let mut names = Vec::new();
        for (index, keys) in phases.iter().enumerate() {
            let name = keys.name.clone().unwrap_or_else(|| (index + 1).to_string().into());
            if names.contains(&name) {
                let message = format!("two phases are called `{name}`, and only the first can be a destination");
                diags.warning(keys.node, "duplicate", message).hint("give each its own name");
            }
            names.push(name);
        }
        names
    }

    pub(super) fn read(index: usize, keys: &PhaseKeys, reader: &TreeReader, diags: &mut Diagnostics) -> Self {
        let names = reader.names;
        if let Some(next) = keys.next.filter(|_| keys.stay) {
            diags.key_error(next, "contradiction", "a phase that stays has no `next`").hint("leave it by `exits`");
        }
        Self {
            name: names.phases[index].clone(),
            trees: reader.read(&format!("/phases/{index}/play"), keys.play, TreeKind::Scene, diags),
            effects: names.effects(keys.effects, diags),
            next: keys.next.into_iter().flat_map(Node::items).map(|node| Branch::read(node, names, diags)).collect(),
            stay: keys.stay,
            exits: Exit::read_all(&keys.exits, Some(index), names, diags),
        }
    }
}

impl Branch {
    fn read(node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        if !node.is_map() {
            return Self { weight: None, way: Transition::read(None, None, Some(node), names, diags) };
        }
        let PhaseBranchKeys { condition, weight, effects, to, .. } = Keys::of(node, diags);
        let condition = condition.map(|node| names.board.conjunction(node, diags));
        Self {
            weight: weight.map(|node| names.board.number(node, diags)),
            way: Transition::read(condition, effects, to, names, diags),
        }
    }
}
