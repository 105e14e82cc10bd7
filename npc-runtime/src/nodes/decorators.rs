//! Nodes that change how their one child runs or ends.

use world_model::document::Keys;
use world_model::document::forms::{Or, Seconds};
use world_model::{Formula, Name, Node, Time};

use crate::state::{Frame, NodeStage};
use crate::tree::{
    ChildWaits, Decorator, EndsWhen, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Resumes, Syntax, Traits,
    TreeForm, literal_span,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};

world_model::keys! {
    struct TimeoutKeys {
        /// The time allowed.
        after!: Seconds,
        /// The tree to run.
        run!: TreeForm,
    }

    struct CooldownNodeKeys {
        /// For how long.
        span as "for"!: Seconds,
        /// The tree to run.
        run!: TreeForm,
    }

    struct UninterruptibleKeys {
        /// The longest wait. Default: 10m more than the child's waits.
        at_most: Seconds,
        /// The tree to run.
        run!: TreeForm,
    }

    struct WithCleanupKeys {
        /// The tree to run.
        run!: TreeForm,
        /// The tree that tidies up.
        cleanup!: TreeForm,
    }
}

impl Syntax for Decorator {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<TreeForm>("invert", "Swaps the child's success and failure.", read_map::<false, true>),
        NodeKind::new::<TreeForm>("force_success", "Succeeds however the child ends.", read_map::<true, true>),
        NodeKind::new::<TreeForm>("force_failure", "Fails however the child ends.", read_map::<false, false>),
        NodeKind::new::<TimeoutKeys>("timeout", "Stops the child, and fails, when the time is up.", read_timeout),
        NodeKind::new::<CooldownNodeKeys>(
            "cooldown",
            "After the child has succeeded, fails at once for a while.",
            read_cooldown,
        ),
        NodeKind::new::<Or<UninterruptibleKeys, TreeForm>>(
            "uninterruptible",
            "An interruption waits for the child to end.",
            read_uninterruptible,
        ),
        NodeKind::new::<WithCleanupKeys>(
            "with_cleanup",
            "Once `run` has begun, `cleanup` runs however it ends.",
            read_with_cleanup,
        ),
    ];

    fn traits(&self, children: ChildWaits) -> Traits {
        let usual = Traits::with_children(children.sum);
        match self {
            Self::MapResult { .. } => usual,
            Self::Timeout(limit) => {
                let waits = children.sum.min(literal_span(Some(limit)).unwrap_or(Time::NEVER));
                Traits { waits, ends: EndsWhen::ByDeadline, resumes: Resumes::WithTimeLeft, ..usual }
            }
            Self::Cooldown(..) => Traits { tests: true, ..usual },
            Self::Uninterruptible(_) => Traits { resumes: Resumes::FromStart, ..usual },
            // The cleanup undoes what `run` had done.
            Self::WithCleanup => Traits { resumes: Resumes::UnlessSucceeded, ..usual },
        }
    }
}

fn read_map<const SUCCESS: bool, const FAILURE: bool>(
    reader: &mut NodeReader,
    node: &Node,
    draft: &mut NodeDraft,
) -> Option<NodeOp> {
    reader.child(Some(node), draft);
    Some(NodeOp::Decorator(Decorator::MapResult { success: SUCCESS, failure: FAILURE }))
}

fn read_timeout(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = TimeoutKeys::of(node, reader.diags);
    let limit = draft.show(reader.span(keys.after))?;
    reader.child(keys.run, draft);
    Some(NodeOp::Decorator(Decorator::Timeout(limit)))
}

fn read_cooldown(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = CooldownNodeKeys::of(node, reader.diags);
    let (span, name) = (draft.show(reader.span(keys.span))?, format!("{}#{}", reader.tree.key(), draft.path()));
    reader.child(keys.run, draft);
    Some(NodeOp::Decorator(Decorator::Cooldown(span, name.into())))
}

fn read_uninterruptible(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: UninterruptibleKeys = reader.keys_or_child(node);
    let limit = draft.show(reader.span(keys.at_most));
    reader.child_without_syncing(keys.run, draft);
    Some(NodeOp::Decorator(Decorator::Uninterruptible(limit)))
}

fn read_with_cleanup(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = WithCleanupKeys::of(node, reader.diags);
    reader.child(keys.run, draft);
    reader.child_without_syncing(keys.cleanup, draft);
    Some(NodeOp::Decorator(Decorator::WithCleanup))
}

impl Behaviour for Decorator {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::MapResult { success, failure } => match tick.tick_child(id) {
                NodeStatus::Success if !success => tick.fail(id, "turned a success into a failure"),
                status => mapped(status, *success, *failure),
            },
            Self::Timeout(span) => tick.timeout(id, span),
            Self::Cooldown(span, name) => tick.cooldown(id, span, name),
            Self::Uninterruptible(span) => tick.uninterruptible(id, span.as_ref()),
            Self::WithCleanup => tick.with_cleanup(id),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        let child = tick.children(id)[0];
        match self {
            Self::MapResult { success, failure } => mapped(tick.foresee(child, lookahead), *success, *failure),
            Self::Cooldown(..) if lookahead == Lookahead::Done => NodeStatus::Running,
            Self::Cooldown(_, name) => match tick.cooling(name) {
                Some(until) if tick.turn.waits_for(until) => tick.fail(id, "is cooling down"),
                _ => tick.foresee(child, lookahead),
            },
            Self::Timeout(_) | Self::Uninterruptible(_) | Self::WithCleanup => tick.foresee(child, lookahead),
        }
    }

    /// A cleanup that has begun goes on, and so does an uninterruptible stretch until its deadline.
    fn quiet(&self, tick: &mut Tick, id: NodeId, frame: Frame) -> bool {
        match self {
            Self::WithCleanup if frame.phase != NodeStage::Running => tick.clean_up(id),
            Self::Uninterruptible(at_most) if frame.phase == NodeStage::Running => match tick.tick_child(id) {
                NodeStatus::Running if tick.turn.waits_for(frame.until) => false,
                NodeStatus::Running if at_most.is_none() && tick.outlast_computed_wait(id) => false,
                NodeStatus::Running => {
                    tick.frame(id).phase = NodeStage::Stopping;
                    tick.quiet_within(id)
                }
                status => {
                    *tick.frame(id) = Frame::done(id, status == NodeStatus::Success);
                    true
                }
            },
            _ => tick.quiet_within(id),
        }
    }

    fn begins_cleanup(&self, tick: &mut Tick, id: NodeId, frame: Frame) -> bool {
        let begins = matches!(self, Self::WithCleanup) && frame.phase == NodeStage::Running;
        if begins {
            tick.begin_cleanup(id, false);
        }
        begins
    }
}

fn mapped(status: NodeStatus, success: bool, failure: bool) -> NodeStatus {
    match status {
        NodeStatus::Running => NodeStatus::Running,
        NodeStatus::Success => NodeStatus::of(success),
        NodeStatus::Failure => NodeStatus::of(failure),
    }
}

impl Tick<'_, '_> {
    /// Stops its child and fails when the time is up. A child that ends at that very instant is in time.
    fn timeout(&mut self, id: NodeId, span: &Formula) -> NodeStatus {
        if self.frame(id).phase != NodeStage::Stopping {
            let has_time = self.has_time(id, |tick| tick.span(span));
            let outer = std::mem::replace(&mut self.context.has_deadline, true);
            let status = self.tick_child(id);
            self.context.has_deadline = outer;
            match status {
                NodeStatus::Running if has_time => return self.until_deadline(id),
                NodeStatus::Running => self.frame(id).phase = NodeStage::Stopping,
                status => return status,
            }
        }
        if self.stop(self.children(id)) { self.fail(id, "ran out of time") } else { NodeStatus::Running }
    }

    /// Fails without running its child for a while after that has succeeded.
    fn cooldown(&mut self, id: NodeId, span: &Formula, name: &Name) -> NodeStatus {
        if self.begins(id) && self.cooling(name).is_some() {
            return self.fail(id, "is cooling down");
        }
        let status = self.tick_child(id);
        if status == NodeStatus::Success {
            let (now, span) = (self.turn.now, self.span(span));
            self.turn.body.cooldowns.retain(|(other, until)| *until > now && other != name);
            self.turn.body.cooldowns.push((name.clone(), now + span));
        }
        status
    }

    fn cooling(&self, name: &Name) -> Option<Time> {
        let cooldowns = self.turn.body.cooldowns.iter();
        cooldowns.filter(|(other, _)| other == name).map(|(_, until)| *until).find(|until| *until > self.turn.now)
    }

    /// Simply runs its child. `quiet` is what treats it differently, until its deadline.
    fn uninterruptible(&mut self, id: NodeId, span: Option<&Formula>) -> NodeStatus {
        self.has_time(id, |tick| {
            let usual = || tick.turn.world.schema().settings.cleanup_timeout + tick.tree.traits(id).waits;
            span.map_or_else(usual, |span| tick.span(span))
        });
        self.tick_child(id)
    }

    /// Puts a default deadline off until after a wait whose length was not known beforehand. Only once, or a loop of
    /// them would never give way.
    fn outlast_computed_wait(&mut self, id: NodeId) -> bool {
        let Some(end) = self.computed_wait_ends(id).filter(|end| *end > self.turn.now && self.frame(id).count == 0)
        else {
            return false;
        };
        let until = end + self.turn.world.schema().settings.cleanup_timeout + self.tree.traits(id).waits;
        let frame = self.frame(id);
        (frame.count, frame.until) = (1, until);
        self.turn.waits_for(until)
    }

    fn computed_wait_ends(&self, id: NodeId) -> Option<Time> {
        let (traits, frame) = (self.tree.traits(id), self.state.frame(self.tree, id)?);
        let own = (traits.ends == EndsWhen::ByDeadline && traits.waits == Time::ZERO).then_some(frame.until);
        self.tree.node(id).children.iter().map(|child| self.computed_wait_ends(*child)).fold(own, Option::max)
    }

    /// The result is that of `run`, once `cleanup` is over too.
    fn with_cleanup(&mut self, id: NodeId) -> NodeStatus {
        self.begins(id);
        if self.frame(id).phase == NodeStage::Running {
            match self.tick_child(id) {
                NodeStatus::Running => return NodeStatus::Running,
                status => self.begin_cleanup(id, status == NodeStatus::Success),
            }
        }
        if self.clean_up(id) { NodeStatus::of(self.frame(id).succeeded) } else { NodeStatus::Running }
    }

    fn begin_cleanup(&mut self, id: NodeId, succeeded: bool) {
        let until = self.turn.now + self.turn.world.schema().settings.cleanup_timeout;
        let frame = self.frame(id);
        (frame.phase, frame.succeeded, frame.until) = (NodeStage::Cleaning, succeeded, until);
    }

    /// Goes on with a cleanup that has begun. Returns whether it is over.
    fn clean_up(&mut self, id: NodeId) -> bool {
        let (cleanup, frame) = (&self.children(id)[1..], *self.frame(id));
        // If `run` failed, that stays the reason.
        let failed = self.state.failed.take();
        let mut over = frame.phase == NodeStage::Cleaning && self.tick(cleanup[0]) != NodeStatus::Running;
        if !over && (frame.phase != NodeStage::Cleaning || !self.turn.waits_for(frame.until)) {
            self.frame(id).phase = NodeStage::Stopping;
            over = self.stop(cleanup);
        }
        self.state.failed = failed;
        if over {
            self.frame(id).phase = NodeStage::Done;
        }
        over
    }
}
