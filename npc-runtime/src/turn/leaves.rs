//! Conditions, statements, variables, waits and subtrees.

use std::sync::Arc;

use world_model::expr::Actor;
use world_model::{Cause, Formula, Statement, Time, Value};

use super::{Status, Tick};
use crate::state::Run;
use crate::tree::{Find, NodeId, Tree};

/// How long `wait_until` and `receive` wait unless they say otherwise.
pub(super) const PATIENCE: Time = Time::HOUR;

impl Tick<'_, '_> {
    #[inline]
    pub(super) fn check(&mut self, id: NodeId, condition: &Formula) -> Status {
        if self.eval().holds(condition) { Status::Success } else { self.fail(id, "does not hold") }
    }

    pub(super) fn set(&mut self, id: NodeId, statements: &[Statement]) -> Status {
        let cause = self.setting.scene.map_or(Cause::Entity(self.turn.me), Cause::Scene);
        let actor = Actor { board: self.setting.scene, cause, depth: self.setting.chain };
        let before = self.tree.watches_variables.then(|| self.state.variables.clone());
        if let Err(failure) = Statement::run_all(statements, self.turn.world, &mut self.state.variables, &actor) {
            return self.fail(id, format!("cannot apply: {}", failure.reason));
        }
        if before.is_some_and(|before| before != self.state.variables) {
            self.turn.again();
        }
        Status::Success
    }

    pub(super) fn declare(&mut self, id: NodeId, values: &[(usize, Formula)]) -> Status {
        for (variable, formula) in values {
            let evaluated = self.watch().evaluate(formula);
            match evaluated {
                Ok(value) => self.state.variables[*variable] = value,
                Err(fault) => return self.fault(id, fault),
            }
        }
        Status::Success
    }

    /// Binds the item of highest score that fits, or the first that does.
    pub(super) fn find(&mut self, id: NodeId, find: &Find) -> Status {
        if self.search(find) { Status::Success } else { self.fail(id, "found nothing") }
    }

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

    pub(super) fn fits(&mut self, find: &Find) -> bool {
        find.condition.as_ref().is_none_or(|condition| self.watch().holds(condition))
    }

    pub(super) fn wait(&mut self, id: NodeId, shortest: &Formula, longest: Option<&Formula>) -> Status {
        let span = |tick: &mut Self| {
            let shortest = tick.span(shortest);
            let spread = longest.map(|longest| (tick.span(longest) - shortest).seconds() * tick.turn.rng().unit());
            shortest + spread.map_or(Time::ZERO, Time::from_seconds)
        };
        if self.has_time(id, span) { self.until_deadline(id) } else { Status::Success }
    }

    pub(super) fn wait_until(&mut self, id: NodeId, condition: &Formula, timeout: Option<&Formula>) -> Status {
        if self.watch().holds(condition) { Status::Success } else { self.keep_waiting(id, timeout, PATIENCE) }
    }

    /// Running until the timeout, and then a failure.
    pub(super) fn keep_waiting(&mut self, id: NodeId, timeout: Option<&Formula>, usual: Time) -> Status {
        if self.has_time(id, |tick| timeout.map_or(usual, |timeout| tick.span(timeout))) {
            self.until_deadline(id)
        } else {
            self.fail(id, "waited in vain")
        }
    }

    pub(super) fn subtree(&mut self, id: NodeId, tree: &Arc<Tree>, args: &[Formula]) -> Status {
        if self.begins(id) {
            match self.values::<Vec<_>>(args) {
                Ok(args) => _ = self.start_call(id, Run::new(tree, self.turn.me, args)),
                Err(fault) => return self.fault(id, fault),
            }
        }
        self.finish_call(id)
    }
}
