//! What an interrupted task keeps, so that it can resume: its variables and its finished steps.

use world_model::Time;

use crate::state::{Call, Frame, Phase, Run};
use crate::tree::{NodeId, Resumes, Tree};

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
    match (run.tree.traits(id).resumes, frame.phase) {
        (Resumes::UnlessSucceeded, Phase::Done) if !frame.succeeded => return,
        (_, Phase::Done | Phase::Paused) => {}
        (Resumes::FromStart | Resumes::UnlessSucceeded, _) | (_, Phase::Stopping) => return,
        (Resumes::WithTimeLeft, _) => (frame.phase, frame.until) = (Phase::Paused, frame.until - now),
        (Resumes::Within, _) => frame = Frame::new(id),
        (Resumes::WhereItWas, _) => {
            let called = run.state.call(id).and_then(|call| call.run.as_ref());
            kept.state.calls.extend(called.map(|inner| Call::new(id, Some(bookmark(inner, now)))));
        }
    }
    kept.state.frames[node.frame] = frame;
    node.children.iter().for_each(|child| keep(run, *child, now, kept));
}
