//! `check`, `set`, `let` and `find`: nodes that take no time.

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Expression, Named, Statements};
use world_model::expr::Actor;
use world_model::{Cause, Formula, Node, Scope, Statement, Type, Value};

use crate::tree::{ChildWaits, Find, Instant, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Syntax, Traits};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct FindKeys {
        /// The name for the item that is found.
        each!: Expression,
        /// The list.
        list as "in"!: Expression,
        /// What the item must meet.
        condition as "where": Conditions,
        /// The highest wins.
        score: Expression,
    }
}

impl Syntax for Instant {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<Conditions>("check", "Succeeds if the condition holds.", |reader, node, draft| {
            Some(NodeOp::Instant(Self::Check(draft.show(reader.condition(Some(node)))?)))
        }),
        NodeKind::new::<Statements>("set", "Runs statements, all or none.", read_set),
        NodeKind::new::<Named<Expression>>("let", "Declares variables for the steps that follow.", read_let),
        NodeKind::new::<FindKeys>(
            "find",
            "Binds the best item that fits for the steps that follow, or fails.",
            read_find,
        ),
    ];

    fn traits(&self, _: ChildWaits) -> Traits {
        match self {
            Self::Check(_) => Traits { tests: true, checks: true, ..Traits::INSTANT },
            Self::Set(_) => Traits { writes: true, ..Traits::INSTANT },
            Self::Let(_) => Traits::INSTANT,
            Self::Find(_) => Traits { tests: true, ..Traits::INSTANT },
        }
    }
}

fn read_set(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let statements = reader.scope.statements(node, reader.diags);
    draft.text = Some(statements.iter().map(|statement| statement.text.as_str()).collect::<Vec<_>>().join("; ").into());
    Some(NodeOp::Instant(Instant::Set(statements)))
}

fn read_let(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let (mut values, mut texts) = (Vec::new(), Vec::new());
    for entry in node.entries(reader.diags) {
        let value = reader.scope.expression(entry, &Type::Unknown, reader.diags);
        let Some(name) = Scope::read_name(&entry.key_node(), reader.diags) else { continue };
        texts.push(format!("{name} = {}", value.text));
        values.push((reader.variable(&name, value.ty.clone()), value));
    }
    draft.text = Some(texts.join("; ").into());
    Some(NodeOp::Instant(Instant::Let(values)))
}

fn read_find(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = FindKeys::of(node, reader.diags);
    let (name, list, ty) = reader.each(keys.each, keys.list)?;
    draft.text = Some(format!("{name} in {}", list.text).into());
    let item = reader.variable(&name, ty);
    let find = Find { item, list, condition: reader.condition(keys.condition), score: reader.number(keys.score) };
    Some(NodeOp::Instant(Instant::Find(Box::new(find))))
}

impl Behaviour for Instant {
    #[inline]
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::Check(condition) => tick.check(id, condition),
            Self::Set(statements) => tick.set(id, statements),
            Self::Let(_) | Self::Find(_) => tick.unwatched(|tick| self.foresee(tick, id, Lookahead::Start)),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, _: Lookahead) -> NodeStatus {
        match self {
            Self::Check(condition) if tick.watch().holds(condition) => NodeStatus::Success,
            Self::Check(_) => tick.fail(id, "does not hold"),
            Self::Set(_) => NodeStatus::Success,
            Self::Let(values) => tick.declare(id, values),
            Self::Find(find) if tick.search(find) => NodeStatus::Success,
            Self::Find(_) => tick.fail(id, "found nothing"),
        }
    }

    /// Later steps are using what a `find` found, so it holds for as long as that fits, and else must find again.
    fn still_holds(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        let Self::Find(find) = self else { return tick.foresee(id, Lookahead::Done) };
        let list = tick.watch().value_or_nobody(&find.list);
        let stands = list.items().contains(&tick.state.variables[find.item]) && tick.fits(find);
        if stands { NodeStatus::Success } else { NodeStatus::Running }
    }
}

impl Tick<'_, '_> {
    pub(super) fn set(&mut self, id: NodeId, statements: &[Statement]) -> NodeStatus {
        let cause = self.context.scene.map_or(Cause::Entity(self.turn.me), Cause::Scene);
        let actor = Actor { board: self.context.scene, cause, depth: self.context.chain };
        let before = self.tree.watches_variables.then(|| self.state.variables.clone());
        if let Err(failure) = Statement::run_all(statements, self.turn.world, &mut self.state.variables, &actor) {
            return self.fail(id, format!("cannot apply: {}", failure.reason));
        }
        if before.is_some_and(|before| before != self.state.variables) {
            self.turn.again();
        }
        NodeStatus::Success
    }

    fn declare(&mut self, id: NodeId, values: &[(usize, Formula)]) -> NodeStatus {
        for (variable, formula) in values {
            let evaluated = self.watch().evaluate(formula);
            match evaluated {
                Ok(value) => self.state.variables[*variable] = value,
                Err(fault) => return self.fault(id, fault),
            }
        }
        NodeStatus::Success
    }

    /// Binds the item of highest score that fits, or the first that does.
    fn search(&mut self, find: &Find) -> bool {
        let list = self.watch().value_or_nobody(&find.list);
        let mut best: Option<(f64, &Value)> = None;
        for item in list.items() {
            self.state.variables[find.item] = item.clone();
            if !self.fits(find) {
                continue;
            }
            let Some(score) = &find.score else { return true };
            let score = self.eval().score(score);
            if best.is_none_or(|(highest, _)| score > highest) {
                best = Some((score, item));
            }
        }
        best.map(|(_, item)| self.state.variables[find.item] = item.clone()).is_some()
    }

    fn fits(&mut self, find: &Find) -> bool {
        find.condition.as_ref().is_none_or(|condition| self.watch().holds(condition))
    }
}
