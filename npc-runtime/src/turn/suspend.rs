//! What an interrupted task keeps, so that it can resume: its variables and its finished steps.

use world_model::Time;

use crate::state::{CalledTree, Frame, NodeStage, TreeRun};
use crate::tree::{NodeId, Resumes, Tree};

/// A copy of a run whose actions have all ended. It holds no action, seat or pending cleanup.
pub(super) fn suspend(run: &TreeRun, now: Time) -> TreeRun {
    let mut kept = TreeRun::new(&run.tree, Default::default(), []);
    kept.state.variables.clone_from(&run.state.variables);
    keep(run, Tree::ROOT, now, &mut kept);
    kept
}

fn keep(run: &TreeRun, id: NodeId, now: Time, kept: &mut TreeRun) {
    let node = run.tree.node(id);
    let Some(mut frame) = run.state.frame(&run.tree, id).copied() else { return };
    match (run.tree.traits(id).resumes, frame.phase) {
        (Resumes::UnlessSucceeded, NodeStage::Done) if !frame.succeeded => return,
        (_, NodeStage::Done | NodeStage::Paused) => {}
        (Resumes::FromStart | Resumes::UnlessSucceeded, _) | (_, NodeStage::Stopping) => return,
        (Resumes::WithTimeLeft, _) => (frame.phase, frame.until) = (NodeStage::Paused, frame.until - now),
        (Resumes::Within, _) => frame = Frame::new(id),
        (Resumes::WhereItWas, _) => {
            let called = run.state.call(id).and_then(|call| call.run.as_ref());
            kept.state.calls.extend(called.map(|inner| CalledTree::new(id, Some(suspend(inner, now)))));
        }
    }
    kept.state.frames[node.frame] = frame;
    node.children.iter().for_each(|child| keep(run, *child, now, kept));
}
