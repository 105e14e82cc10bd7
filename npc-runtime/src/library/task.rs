//! The `tasks` section.

use std::sync::Arc;

use world_model::document::Content;
use world_model::expr::Op;
use world_model::{Diagnostics, Expr, Formula, Name, Node, Scope, Time, Type, Value};

use super::Shelf;
use crate::tree::{Reader, SELF, Tree, Vocabulary};
use crate::utility::Appeal;

/// Something that a schedule can give an NPC to do. Its variables start with `self`, `place` and its target.
#[derive(Debug)]
pub(crate) struct Task {
    pub name: Name,
    pub tree: Arc<Tree>,
    pub appeal: Appeal,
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
    pub(super) fn going(scope: &Scope, vocabulary: &Vocabulary, diags: &mut Diagnostics) -> Self {
        let condition = |op, args| Expr::new(op, args, Type::Bool);
        let inside =
            |who| condition(Op::Inside, [who, Self::PLACE].map(|slot| Expr::leaf(Op::Slot(slot), Type::Entity)).into());
        // A place is inside itself only if it has a position.
        let expr = condition(Op::And, vec![inside(Self::PLACE), condition(Op::Not, vec![inside(SELF)])]);
        let (when, rank) =
            (Formula { expr, text: "not inside(self, place)".into() }, Formula::constant(Value::Number(f64::MAX)));
        let stay = Node::from_json(&serde_json::json!({"wait": 0}));
        let reader = Reader::new(Self::GOING, scope, &[("place".into(), Type::Entity)], vocabulary, diags);
        let (name, tree) = ("(go to place)".into(), Arc::new(reader.read_at(Self::PLACE, Some(&stay))));
        Self {
            name,
            tree,
            appeal: Appeal::ranked(when, rank),
            targets: None,
            inertia: 1.0,
            reconsider: None,
            resume: None,
        }
    }

    /// It stands after those that content declares.
    pub(super) fn number_of_going(tasks: &Shelf<Self>) -> usize {
        tasks.items.len() - 1
    }

    pub fn only_goes(&self) -> bool {
        *self.tree.key() == Self::GOING
    }

    pub(super) fn read(
        name: &Name,
        node: &Node,
        scope: &Scope,
        vocabulary: &Vocabulary,
        diags: &mut Diagnostics,
    ) -> Self {
        let mut fields = node.fields(diags);
        let inertia = fields.get("inertia").and_then(|n| n.number_in(0.0, 1e6, diags)).unwrap_or(1.0);
        let reconsider = fields.get("reconsider").and_then(|n| n.period(diags));
        let resume = fields.get("resume").and_then(|n| match n.content {
            Content::Bool(resumes, _) => resumes.then_some(Time::NEVER),
            _ if matches!(n.spelling().map(Name::as_str), Some("True" | "TRUE" | "False" | "FALSE")) => {
                n.bool(diags)?.then_some(Time::NEVER)
            }
            _ => n.period(diags),
        });
        let mut reader =
            Reader::new(&format!("tasks/{name}"), scope, &[("place".into(), Type::Entity)], vocabulary, diags);
        let listed = ["each", "in"].map(|key| fields.get(key)).iter().any(Option::is_some);
        let targets = listed.then(|| reader.each(&mut fields)).flatten().map(|(name, list, ty)| {
            reader.constant(&name, ty);
            list
        });
        let appeal = Appeal::read(&mut fields, &reader.scope, reader.diags);
        let tree = Arc::new(reader.read_at(Self::PLACE, fields.require("run")));
        fields.finish(diags);
        Self { name: name.clone(), tree, appeal, targets, inertia, reconsider, resume }
    }
}
