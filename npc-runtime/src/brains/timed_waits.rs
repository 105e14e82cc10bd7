//! Whether a part is in a wait that will end by itself, which its scene's default time-out must not cut short.

use world_model::{EntityId, Eval, Reads, Time, World};

use super::{Brains, WakeReason};
use crate::state::{NodeStage, SharedRunState, TreeRun};
use crate::tree::{EndsWhen, Loop, NodeId, NodeOp, Repeat, Tree};

/// A loop with no count that has gone round this often is taken to be stuck.
pub const MOST_PATIENT_LAPS: u32 = 1_000;

struct WaitQuery<'a> {
    world: &'a World,
    body: &'a SharedRunState,
    scene: u64,
    has_exit: bool,
}

impl Brains {
    /// Whether an NPC has yet to react to something at this instant.
    pub fn is_due(&self, npc: EntityId, now: Time) -> bool {
        self.brain(npc).is_some_and(|brain| brain.wakes[WakeReason::Turn as usize].due <= now)
    }

    /// When the longest of a part's timed waits, actions and walks ends; the present if that is not known. `None` if it
    /// has none, or only in a loop that is getting nowhere. `has_exit` says that the scene may end such a loop.
    pub fn wait_ends(&self, world: &World, npc: EntityId, scene: u64, has_exit: bool) -> Option<Time> {
        let brain = self.brain(npc)?;
        let playing = brain.layers.parts.iter().find(|playing| playing.part.scene == scene && playing.is_in())?;
        if playing.part.tree.is_some() {
            // It is finishing earlier work, which has deadlines of its own.
            return Some(world.now());
        }
        let question = WaitQuery { world, body: &brain.body, scene, has_exit };
        Some(question.under(playing.run.as_ref()?, Tree::ROOT)?.max(world.now()))
    }
}

impl WaitQuery<'_> {
    fn under(&self, run: &TreeRun, id: NodeId) -> Option<Time> {
        let (node, now) = (run.tree.node(id), self.world.now());
        let frame = run.state.frame(&run.tree, id).filter(|frame| frame.phase != NodeStage::Done)?;
        let called = run.state.call(id).and_then(|call| call.run.as_ref());
        if let NodeOp::Loop(kind) = &node.op
            && let Loop::Repeat(repeat) = &**kind
            && !self.is_getting_on(run, id, repeat, frame.step)
        {
            return None;
        }
        let own = match run.tree.traits(id).ends {
            _ if called.is_some() => None,
            EndsWhen::WithChildren => None,
            EndsWhen::ByDeadline => Some(frame.until),
            EndsWhen::WithAction => self.action_ends(frame.mark),
            EndsWhen::ByPlan => Some(now),
        };
        let children = node.children.iter().map(|child| self.under(run, *child));
        children.chain([own, called.and_then(|called| self.under(called, Tree::ROOT))]).max().flatten()
    }

    /// The time that the game gets by default to report is not the designer's. A walk ends once it gets no nearer.
    fn action_ends(&self, number: u64) -> Option<Time> {
        let action = self.body.actions.iter().find(|action| action.number == number && action.is_open())?;
        if action.def.motion.is_some_and(|motion| motion != crate::tree::Motion::Flee) {
            return None;
        }
        if !action.by_game || action.def.timeout.is_some() || action.def.walks {
            // A walk that waits for another has no end of its own yet.
            return Some(action.due).filter(|due| *due != Time::NEVER);
        }
        Some(action.started + action.duration).filter(|end| *end > self.world.now())
    }

    /// Whether a loop has a count, is in its first lap, or can bring about its own end.
    fn is_getting_on(&self, run: &TreeRun, id: NodeId, repeat: &Repeat, laps: u32) -> bool {
        let eval = || Eval::new(self.world, &run.state.variables).on(self.scene);
        if laps == 0 || repeat.times.is_some() {
            return true;
        }
        let conditions: Vec<_> = repeat.as_long_as.iter().chain(&repeat.until).collect();
        let mut reads = Reads::default();
        conditions.iter().for_each(|condition| _ = eval().recording(&mut reads).holds(condition));
        let can_end = self.has_exit || !conditions.is_empty() || run.tree.traits(id).checks;
        laps < MOST_PATIENT_LAPS && (reads.clock || (can_end && run.tree.traits(id).writes))
    }
}
