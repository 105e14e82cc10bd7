//! What an interrupted task keeps, so that it can resume: its variables and its finished steps.

use world_model::Time;

use crate::state::{Frame, Phase, Run};
use crate::tree::{NodeId, Op, Tree};

/// A copy of a run whose actions have all ended. It holds no action, seat or pending cleanup.
pub(super) fn bookmark(run: &Run, now: Time) -> Run {
    let mut kept = Run::new(&run.tree, Default::default(), []);
    kept.state.variables.clone_from(&run.state.variables);
    keep(run, Tree::ROOT, now, &mut kept);
    kept
}

fn keep(run: &Run, id: NodeId, now: Time, kept: &mut Run) {
    let node = run.tree.node(id);
    let Some(mut frame) = run.state.frame(&run.tree, id).copied() else { return };
    match (&node.op, frame.phase) {
        (Op::WithCleanup, Phase::Done) if !frame.succeeded => return,
        (_, Phase::Done | Phase::Paused) => {}
        (_, Phase::Stopping) => return,
        (Op::Wait(_) | Op::Timeout(_), _) => (frame.phase, frame.until) = (Phase::Paused, frame.until - now),
        // The NPC may have been taken elsewhere.
        (Op::Visit(_), _) => frame = Frame::new(id),
        (Op::Subtree(..), _) => {
            let Some(mut call) = run.state.call(id).cloned() else { return };
            call.run = call.run.map(|inner| bookmark(&inner, now));
            kept.state.calls.push(call);
        }
        // A cleanup undoes what its `run` had done, and a seat is given up, so these start again.
        (Op::WithCleanup | Op::Use(_) | Op::Uninterruptible(_), _) => return,
        _ if node.children.is_empty() => return,
        _ => {}
    }
    kept.state.frames[node.frame] = frame;
    node.children.iter().for_each(|child| keep(run, *child, now, kept));
}
