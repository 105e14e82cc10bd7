//! The `tasks` section.

use std::sync::Arc;

use world_model::document::forms::{Between, Expression, Period};
use world_model::document::{Content, Keys};
use world_model::expr::Op;
use world_model::{Diagnostics, Expr, Formula, Name, Node, Time, Type, Value};

use super::NumberedDefinitions;
use crate::tree::{NodeReader, SELF, Tree, TreeForm, Vocabulary};
use crate::utility::{UtilityKeys, UtilitySpec};

world_model::keys! {
    pub struct TaskKeys {
        /// The tree to run.
        run!: TreeForm,
        /// With `in`: the name for one item. The task is then one option for each.
        each: Expression,
        /// The list.
        list as "in": Expression,
        /// Multiplies its weight while it is the present or latest task. Default 1.
        inertia: Between<0, 1_000_000> = 1.0,
        /// How often it is weighed again while it runs. Default: never.
        reconsider: Period,
        /// Whether, or for how long, it goes on from where it was interrupted.
        resume: FlagOrPeriod,
        ..utility: UtilityKeys,
    }
}

world_model::forms! {
    /// True is for ever.
    pub FlagOrPeriod -> Time: |node, diags| {
        let is_flag = matches!(node.content, Content::Bool(..)) || matches!(node.spelling().map(Name::as_str), Some("True" | "TRUE" | "False" | "FALSE"));
        if is_flag { node.bool(diags)?.then_some(Time::NEVER) } else { node.period(diags) }
    }, |_| serde_json::json!({"type": ["boolean", "string", "number"]});
}

/// Something that a schedule can give an NPC to do. Its variables start with `self`, `place` and its target.
#[derive(Debug)]
pub(crate) struct Task {
    pub name: Name,
    pub tree: Arc<Tree>,
    pub utility: UtilitySpec,
    /// With this, it is one option for each item.
    pub targets: Option<Formula>,
    /// Multiplies its weight while it is what the NPC does or last did.
    pub inertia: f64,
    /// How often it is weighed against the others while it runs.
    pub reconsider: Option<Time>,
    /// How long it can be taken up again where it was interrupted.
    pub resume: Option<Time>,
}

impl Task {
    const PLACE: usize = 1;
    /// The key of the tree of `going`.
    pub const GOING: &str = "schedules/place";

    /// The task of an entry that has a place and no tasks. It goes there before anything else.
    pub(super) fn going(vocabulary: &Vocabulary, diags: &mut Diagnostics) -> Self {
        let condition = |op, args| Expr::new(op, args, Type::Bool);
        let inside =
            |who| condition(Op::Inside, [who, Self::PLACE].map(|slot| Expr::leaf(Op::Slot(slot), Type::Entity)).into());
        // A place is inside itself only if it has a position.
        let expr = condition(Op::And, vec![inside(Self::PLACE), condition(Op::Not, vec![inside(SELF)])]);
        let (when, rank) =
            (Formula { expr, text: "not inside(self, place)".into() }, Formula::constant(Value::Number(f64::MAX)));
        let stay = Node::from_json(&serde_json::json!({"wait": 0}));
        let reader = NodeReader::new(Self::GOING, &[("place".into(), Type::Entity)], vocabulary, diags);
        let (name, tree) = ("(go to place)".into(), Arc::new(reader.read_at(Self::PLACE, Some(&stay))));
        Self {
            name,
            tree,
            utility: UtilitySpec::ranked(when, rank),
            targets: None,
            inertia: 1.0,
            reconsider: None,
            resume: None,
        }
    }

    /// It stands after those that content declares.
    pub(super) fn number_of_going(tasks: &NumberedDefinitions<Self>) -> usize {
        tasks.items.len() - 1
    }

    pub fn only_goes(&self) -> bool {
        *self.tree.key() == Self::GOING
    }

    pub(super) fn read(name: &Name, node: &Node, vocabulary: &Vocabulary, diags: &mut Diagnostics) -> Self {
        let TaskKeys { run, each, list, inertia, reconsider, resume, utility, .. } = Keys::of(node, diags);
        if each.is_some() != list.is_some() {
            diags.missing(node, if each.is_some() { "in" } else { "each" });
        }
        let mut reader =
            NodeReader::new(&format!("tasks/{name}"), &[("place".into(), Type::Entity)], vocabulary, diags);
        let targets = reader.each(each, list).map(|(name, list, ty)| {
            reader.constant(&name, ty);
            list
        });
        let utility = UtilitySpec::read(&utility, &reader.scope, reader.diags);
        let tree = Arc::new(reader.read_at(Self::PLACE, run));
        Self { name: name.clone(), tree, utility, targets, inertia, reconsider, resume }
    }
}
