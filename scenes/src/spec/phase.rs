use std::sync::Arc;

use npc_runtime::{ContestForm, Tree, TreeForm, TreeKind};
use world_model::document::Keys;
use world_model::document::forms::{Conditions, Expression, Flag, Many, Named, Or, Statements, Unread, Word};
use world_model::{Diagnostics, Formula, Name, Node, Op, Statement};

use super::exit::ExitKeys;
use super::mark::MarkKeys;
use super::names::SituationNames;
use super::role::{Staging, TreeReader};
use super::{Arrangement, Exit, MarkSpec, Transition};

world_model::keys! {
    pub struct PhaseKeys {
        /// For assignments, events and destinations.
        name: Word,
        /// For each role, the tree that its members run.
        play: Named<TreeForm>,
        /// For each role, where its members go before they run that tree.
        marks: Named<MarkKeys<'n>>,
        /// A contest that the roles among its sides play, written as under the tree node `contest`.
        contest: ContestForm<'n>,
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
    pub marks: Vec<Option<Box<MarkSpec>>>,
    /// Whether the role has nothing to do but keep to its mark.
    pub only_marks: Vec<bool>,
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

    pub(super) fn read(
        index: usize,
        keys: &PhaseKeys,
        usual_marks: &[Node],
        reader: &TreeReader,
        diags: &mut Diagnostics,
    ) -> Self {
        let names = reader.names;
        if let Some(next) = keys.next.filter(|_| keys.stay) {
            diags.key_error(next, "contradiction", "a phase that stays has no `next`").hint("leave it by `exits`");
        }
        let written = reader.by_role(keys.marks, diags).into_iter().zip(reader.by_role(usual_marks, diags)).enumerate();
        let mark = |(role, (own, usual)): (usize, (Option<&Node>, Option<&Node>))| {
            let mark = MarkSpec::read(
                own.or(usual).filter(|node| !node.is_null())?,
                &names.part_scope(&reader.roles[role].props),
                diags,
            )?;
            // A leader who is among his group does not follow himself.
            Some(mark).filter(|mark| mark.anchor.op != Op::Board(role)).map(Box::new)
        };
        let marks: Vec<_> = written.map(mark).collect();
        let (contest, played) =
            (keys.contest.map(|node| node.with_map([node.clone()])), reader.by_role(keys.play, diags));
        let call = keys
            .contest
            .and_then(|node| names.board.call(node.get("play").unwrap_or(node), &mut Diagnostics::default()));
        let is_side = |role: usize| {
            reader.roles[role].acts
                && call.iter().flat_map(|call| &call.args).any(|(_, side)| side.op == Op::Board(role))
        };
        if let Some(node) = keys.contest.filter(|_| !(0..marks.len()).any(is_side)) {
            diags
                .error(node, "contradiction", "none of this contest's sides is a role that gets orders")
                .hint("for example: duel(a, b)");
        }
        if let Some(node) = (0..marks.len()).filter(|role| is_side(*role)).find_map(|role| played[role]) {
            diags
                .key_error(node, "contradiction", "this role plays the phase's contest, so it has no other tree")
                .hint("use the tree node `contest` in its tree");
        }
        let staging: Vec<_> = (0..marks.len())
            .map(|role| Staging {
                has_mark: marks[role].is_some(),
                contest: contest.as_ref().filter(|_| is_side(role)),
            })
            .collect();
        Self {
            name: names.phases[index].clone(),
            trees: reader.read(&format!("/phases/{index}/play"), keys.play, TreeKind::Scene, &staging, diags),
            only_marks: (0..marks.len())
                .map(|role| marks[role].is_some() && played[role].is_none() && !is_side(role))
                .collect(),
            marks,
            effects: names.effects(keys.effects, diags),
            next: keys.next.map_or(&[][..], Node::items).iter().map(|node| Branch::read(node, names, diags)).collect(),
            stay: keys.stay,
            exits: Exit::read_all(&keys.exits, Some(index), names, diags),
        }
    }
}

impl Phase {
    /// Whether the phase waits for a role's trees. Keeping in formation has no end.
    pub fn awaits(&self, role: usize) -> bool {
        self.trees[role].is_some()
            && !(self.only_marks[role]
                && self.marks[role].as_ref().is_some_and(|mark| mark.arrangement == Arrangement::Formation))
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
