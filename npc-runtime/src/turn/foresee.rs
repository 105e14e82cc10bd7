//! What a node would do if it began now. Nothing changes but the variables that it binds for itself.

use world_model::{Formula, Value};

use super::{Status, Tick};
use crate::state::Run;
use crate::tree::{NodeId, Op, Order, Tree};

/// How far to look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    /// Up to the first thing that takes time.
    Start,
    /// To the end, taking everything that takes time to succeed: whether it is possible.
    Whole,
    /// As `Start`, for a step that has succeeded: only its conditions count, since it no longer needs a seat or a message.
    Done,
}

impl Tick<'_, '_> {
    /// `Running` means that it would take time. A `set` is taken to apply.
    pub(super) fn foresee(&mut self, id: NodeId, sight: Sight) -> Status {
        self.turn.spend(1);
        if self.turn.is_exhausted() || self.is_too_deep() {
            return Status::Running;
        }
        let (node, unless) = (self.tree.node(id), |fails: bool| if fails { Status::Failure } else { Status::Running });
        let children = &node.children[..];
        match &node.op {
            Op::Check(condition) if self.watch().holds(condition) => Status::Success,
            Op::Check(_) => self.fail(id, "does not hold"),
            Op::Find(find) => self.find(id, find),
            Op::Let(values) => self.declare(id, values),
            Op::Set(_) | Op::Send(_) => Status::Success,
            Op::WaitUntil(wait) if self.watch().holds(&wait.0) => Status::Success,
            Op::Do(_) | Op::Wait(_) | Op::WaitUntil(_) | Op::Goal(..) | Op::Cue(..) => Status::Running,
            Op::Go(_) | Op::Receive(_) | Op::Use(_) | Op::Cooldown(..) if sight == Sight::Done => Status::Running,
            Op::Go(go) if sight == Sight::Whole && !self.can_reach(go) => self.fail(id, "has no way there"),
            Op::Go(_) => Status::Running,
            Op::Receive(receive) if self.peek(receive).is_some() => Status::Success,
            Op::Receive(receive) if self.is_zero(receive.timeout.as_ref()) => self.fail(id, "has no message"),
            Op::Receive(_) => Status::Running,
            Op::Use(request) if self.would_be_served(id, request) => Status::Running,
            Op::Use(_) => self.fail(id, "found nothing that is free and offers it"),
            Op::Cooldown(_, name) => match self.cooling(name) {
                Some(until) if self.turn.waits_for(until) => self.fail(id, "is cooling down"),
                _ => self.foresee(children[0], sight),
            },
            Op::Subtree(tree, args) => {
                let mut eval = self.watch();
                let args: Result<Vec<_>, _> = args.iter().map(|arg| eval.evaluate(arg)).collect();
                let mut run = match args {
                    Ok(args) => Run::new(tree, self.turn.me, args),
                    Err(fault) => return self.fault(id, fault),
                };
                match self.turn.enter(&mut run, self.setting).foresee(Tree::ROOT, sight) {
                    Status::Failure => self.fail_with(id, "would fail", run),
                    status => status,
                }
            }
            Op::InOrder(order) | Op::Reactive(order) => self.foresee_in_order(children, *order, sight),
            Op::DoAll if sight == Sight::Done => self.foresee_in_order(children, Order::Sequence, sight),
            Op::DoAll => self.foresee_in_order(children, Order::Sequence, Sight::Whole),
            Op::DoAny if sight == Sight::Done => self.foresee_in_order(children, Order::Fallback, sight),
            Op::DoAny => self.foresee_in_order(children, Order::Fallback, Sight::Whole),
            Op::Parallel { successes, failures } => {
                let verdicts: Vec<_> = children.iter().map(|child| self.foresee(*child, sight)).collect();
                let count = |status| verdicts.iter().filter(|verdict| **verdict == status).count();
                if count(Status::Success) >= *successes {
                    Status::Success
                } else {
                    unless(count(Status::Failure) >= *failures)
                }
            }
            Op::If(condition) => {
                let branch = children.get(usize::from(!self.watch().holds(condition)));
                branch.map_or(Status::Success, |child| self.foresee(*child, sight))
            }
            Op::Choose(appeals, _) => unless(appeals.iter().zip(children).all(|(appeal, child)| {
                let out = sight != Sight::Done && appeal.score(&mut self.watch()).is_out();
                out || self.foresee(*child, sight) == Status::Failure
            })),
            Op::Recast { success, failure } => match self.foresee(children[0], sight) {
                Status::Running => Status::Running,
                Status::Success => Status::of(*success),
                Status::Failure => Status::of(*failure),
            },
            Op::Repeat(repeat) if repeat.as_long_as.as_ref().is_some_and(|go_on| !self.watch().holds(go_on)) => {
                Status::Success
            }
            Op::Repeat(_) => unless(self.foresee(children[0], sight) == Status::Failure),
            Op::ForEach { list, item, .. } => {
                let list = self.watch().value_or_nobody(list);
                self.foresee_each(list.items(), Order::Sequence, sight, |tick, value: &Value| {
                    tick.state.variables[*item] = value.clone();
                    children[0]
                })
            }
            Op::Retry(_) | Op::Timeout(_) | Op::Uninterruptible(_) | Op::WithCleanup => {
                self.foresee(children[0], sight)
            }
            Op::Visit(_) => self.foresee(children[1], sight),
        }
    }

    fn is_zero(&self, span: Option<&Formula>) -> bool {
        span.is_some_and(|span| self.eval().score(span) <= 0.0)
    }

    pub(super) fn foresee_in_order(&mut self, children: &[NodeId], order: Order, sight: Sight) -> Status {
        self.foresee_each(children, order, sight, |_, child| *child)
    }

    fn foresee_each<T>(
        &mut self,
        steps: &[T],
        order: Order,
        sight: Sight,
        prepare: impl Fn(&mut Self, &T) -> NodeId,
    ) -> Status {
        let mut result = order.onward();
        for step in steps {
            let child = prepare(self, step);
            match self.foresee(child, sight) {
                Status::Running if sight == Sight::Whole && order == Order::Sequence => result = Status::Running,
                status if status != order.onward() => return status,
                _ => {}
            }
        }
        result
    }
}
