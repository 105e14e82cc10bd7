//! Changing the world and injecting events, all together or not at all.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Expression, Many, Statements, Unread};
use world_model::expr::Actor;
use world_model::world::AnyChange;
use world_model::{Cause, Diagnostics, Eval, Node, Scope, Statement};

use crate::changes::Changes;
use crate::instant::Depth;
use crate::reading::read_with;
use crate::{Problem, Result, Stage};

world_model::keys! {
    pub(crate) struct EditRequest {
        /// Conditions that must all hold beforehand.
        conditions as "if": Many<Expression>,
        /// As in a step, except that one which cannot apply refuses the whole edit.
        changes: Unread<Many<AnyChange>>,
        /// Statements, run after the changes.
        effects: Statements,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EditReply {
    pub time: f64,
    /// The `after` from which the event log shows what the edit did and set off.
    pub cursor: u64,
}

/// A refusal that points at the parts of the request which are to blame.
fn blame<'n>(status: u16, code: &'static str, faults: impl IntoIterator<Item = (&'n Node, String)>) -> Problem {
    let mut diags = Diagnostics::default();
    faults.into_iter().for_each(|(node, message)| _ = diags.error(node, code, message));
    let diagnostics = diags.into_vec();
    let detail: Vec<&str> = diagnostics.iter().take(3).map(|diagnostic| diagnostic.message.as_str()).collect();
    let mut problem = Problem::new(status, code, format!("nothing was changed: {}", detail.join("; ")));
    problem.diagnostics = diagnostics;
    problem
}

pub(crate) fn edit(stage: &mut Stage, request: &Node) -> Result<EditReply> {
    let (world, scope) = (&mut stage.world, Scope::new(&stage.edition.schema));
    let (conditions, (nodes, changes), effects) = read_with(request, |keys: EditRequest, diags| {
        let conditions: Vec<_> = keys.conditions.into_iter().map(|n| (n, scope.condition(n, diags))).collect();

        let nodes = keys.changes.map_or(&[][..], Node::items);
        let changes = (nodes, Changes::read(nodes, &stage.edition.schema, diags));
        Some((conditions, changes, keys.effects.map(|n| (n, scope.statements(n, diags)))))
    })?;
    let unmet = conditions.iter().filter(|(_, condition)| !Eval::new(world, &[]).holds(condition));
    let unmet: Vec<_> = unmet.map(|(node, unmet)| (*node, format!("`{}` does not hold", unmet.text))).collect();
    if !unmet.is_empty() {
        return Err(blame(412, "precondition_failed", unmet));
    }
    let cursor = world.log().head();
    for (node, outcome) in nodes.iter().zip(changes.apply(world, &Cause::Request)) {
        outcome.map_err(|why| blame(409, "cannot_apply", [(node, why.message)]))?;
    }
    if let Some((node, statements)) = effects {
        let ran = Statement::run_all(&statements, world, &mut [], &Actor { cause: Cause::Request, ..Actor::default() });
        ran.map_err(|failure| blame(409, "cannot_apply", [(node, failure.to_string())]))?;
    }
    stage.finish(Depth::Choose);
    Ok(EditReply { time: stage.now().seconds(), cursor })
}
