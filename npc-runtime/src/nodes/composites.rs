//! Nodes that go through their children, run them together, or pick one.

use smallvec::SmallVec;
use world_model::Node;
use world_model::document::Keys;
use world_model::document::forms::{Conditions, Many, Or, Share, Unread, Whole};

use crate::state::{Frame, NodeStage};
use crate::tree::{
    ChildWaits, Composite, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, Order, Syntax, Traits, TreeForm,
};
use crate::turn::{Behaviour, Lookahead, NodeStatus, Tick};
use crate::utility::{self, UtilityKeys, UtilitySpec};

world_model::keys! {
    struct ParallelKeys {
        /// The children.
        run!: TreeForm,
        /// It succeeds when this many have.
        succeed: Unread<Whole<1>>,
        /// It fails when this many have.
        fail: Unread<Whole<1>>,
    }

    struct IfKeys {
        /// The test.
        condition!: Conditions,
        /// If it holds.
        then!: TreeForm,
        /// If it does not. Left out, the node succeeds.
        otherwise as "else": TreeForm,
    }

    struct ChooseKeys {
        /// The options.
        among!: Unread<UtilityOptions<'n>>,
        /// Drops options that weigh less than this share of the best.
        cutoff: Share = 0.0,
    }

    struct OptionKeys {
        /// The tree to run.
        run!: TreeForm,
        ..utility: UtilityKeys,
    }
}

type UtilityOptions<'n> = Many<Or<OptionKeys<'n>, TreeForm>>;

impl Syntax for Composite {
    const KINDS: &[NodeKind] = &[
        NodeKind::new::<TreeForm>(
            "sequence",
            "Runs its children in order, and fails with the first that fails.",
            |reader, node, draft| {
                reader.children(node, Order::Sequence, draft, NodeOp::Composite(Self::InOrder(Order::Sequence)))
            },
        ),
        NodeKind::new::<TreeForm>(
            "fallback",
            "Tries its children in order, and succeeds with the first that succeeds.",
            |reader, node, draft| {
                reader.children(node, Order::Fallback, draft, NodeOp::Composite(Self::InOrder(Order::Fallback)))
            },
        ),
        NodeKind::new::<Or<ParallelKeys, TreeForm>>(
            "parallel",
            "Runs its children at once. By default all must succeed.",
            read_parallel,
        ),
        NodeKind::new::<TreeForm>(
            "do_all",
            "A sequence that starts only if every step is possible.",
            |reader, node, draft| reader.children(node, Order::Sequence, draft, NodeOp::Composite(Self::DoAll)),
        ),
        NodeKind::new::<TreeForm>("do_any", "Runs the first child that is possible.", |reader, node, draft| {
            reader.children(node, Order::Fallback, draft, NodeOp::Composite(Self::DoAny))
        }),
        NodeKind::new::<IfKeys>("if", "Tests once, and runs one branch.", read_if),
        NodeKind::new::<Or<ChooseKeys, UtilityOptions>>("random", "Draws one child by weight.", read_choose),
        NodeKind::new::<Or<ChooseKeys, UtilityOptions>>("choose", "Draws one child by utility.", read_choose),
    ];

    fn traits(&self, children: ChildWaits) -> Traits {
        match self {
            Self::InOrder(_) | Self::DoAll => Traits::with_children(children.sum),
            Self::Parallel { .. } | Self::DoAny => Traits::with_children(children.longest),
            Self::If(_) | Self::Choose(..) => Traits { tests: true, ..Traits::with_children(children.longest) },
        }
    }
}

fn read_parallel(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: ParallelKeys = reader.keys_or(node, "run", &["run", "succeed", "fail"]);
    let count = keys.run?.items().len();
    let [successes, failures] = [keys.succeed, keys.fail]
        .map(|node| node?.whole(1, count.max(1) as i64, reader.diags).map(|count| count as usize));
    let successes = successes.unwrap_or(count).min(count);
    // It also fails as soon as it can no longer succeed.
    let failures = failures.unwrap_or(usize::MAX).min(count - successes + 1);
    draft.side_by_side = true;
    reader.children(keys.run?, Order::Fallback, draft, NodeOp::Composite(Composite::Parallel { successes, failures }))
}

fn read_if(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys = IfKeys::of(node, reader.diags);
    let condition = draft.show(reader.condition(keys.condition));
    reader.child(keys.then, draft);
    if keys.otherwise.is_some() {
        reader.child(keys.otherwise, draft);
    }
    Some(NodeOp::Composite(Composite::If(condition?)))
}

fn read_choose(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let ChooseKeys { among, cutoff, .. } = reader.keys_or(node, "among", &["among"]);
    let options = reader.list(among?).iter().map(|option| {
        let keys: OptionKeys = reader.keys_or(option, "run", &["run", "weight", "when", "rank", "considerations"]);
        reader.child(keys.run, draft);
        UtilitySpec::read(&keys.utility, &reader.scope, reader.diags)
    });
    Some(NodeOp::Composite(Composite::Choose(options.collect(), cutoff)))
}

impl Behaviour for Composite {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::InOrder(order) => tick.in_order(id, *order),
            Self::Parallel { successes, failures } => tick.parallel(id, *successes, *failures),
            Self::DoAll => tick.do_all(id),
            Self::DoAny => tick.do_any(id),
            // With no `else`, a condition that does not hold is a success.
            Self::If(condition) => {
                tick.one_of(id, |tick| Some(usize::from(!tick.eval().holds(condition)))).unwrap_or(NodeStatus::Success)
            }
            Self::Choose(options, cutoff) => tick.choose(id, options, *cutoff),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        let children = tick.children(id);
        let to_the_end = if lookahead == Lookahead::Done { lookahead } else { Lookahead::Whole };
        match self {
            Self::InOrder(order) => tick.foresee_in_order(children, *order, lookahead),
            Self::DoAll => tick.foresee_in_order(children, Order::Sequence, to_the_end),
            Self::DoAny => tick.foresee_in_order(children, Order::Fallback, to_the_end),
            Self::Parallel { successes, failures } => {
                let verdicts: Vec<_> = children.iter().map(|child| tick.foresee(*child, lookahead)).collect();
                let count = |status| verdicts.iter().filter(|verdict| **verdict == status).count();
                if count(NodeStatus::Success) >= *successes {
                    NodeStatus::Success
                } else {
                    NodeStatus::running_unless(count(NodeStatus::Failure) >= *failures)
                }
            }
            Self::If(condition) => {
                let branch = children.get(usize::from(!tick.watch().holds(condition)));
                branch.map_or(NodeStatus::Success, |child| tick.foresee(*child, lookahead))
            }
            Self::Choose(options, _) => {
                NodeStatus::running_unless(options.iter().zip(children).all(|(option, child)| {
                    let out = lookahead != Lookahead::Done && option.score(&mut tick.watch()).is_out();
                    out || tick.foresee(*child, lookahead) == NodeStatus::Failure
                }))
            }
        }
    }
}

impl Tick<'_, '_> {
    /// Once enough children have succeeded or failed, it stops the rest.
    fn parallel(&mut self, id: NodeId, mut successes: usize, mut failures: usize) -> NodeStatus {
        let children = self.children(id);
        if self.frame(id).phase != NodeStage::Stopping {
            for &child in children {
                if successes == 0 || failures == 0 {
                    break;
                }
                let status = self.tick(child);
                if status != NodeStatus::Running {
                    *self.frame(child) = Frame::done(child, status == NodeStatus::Success);
                    *(if status == NodeStatus::Success { &mut successes } else { &mut failures }) -= 1;
                }
            }
            if successes > 0 && failures > 0 {
                return NodeStatus::Running;
            }
            let frame = self.frame(id);
            (frame.phase, frame.succeeded) = (NodeStage::Stopping, successes == 0);
        }
        if self.stop(children) { NodeStatus::of(self.frame(id).succeeded) } else { NodeStatus::Running }
    }

    /// A sequence that starts only if all its steps are possible.
    fn do_all(&mut self, id: NodeId) -> NodeStatus {
        if self.begins(id) && !self.is_possible(id) {
            let reason = self.failure().reason;
            return self.fail(id, format!("is not possible: {reason}"));
        }
        self.in_order(id, Order::Sequence)
    }

    /// The first child that is possible. If that one fails halfway, no other is tried.
    fn do_any(&mut self, id: NodeId) -> NodeStatus {
        self.one_of(id, |tick| tick.children(id).iter().position(|child| tick.is_possible(*child)))
            .unwrap_or_else(|| self.fail(id, "has no step that is possible"))
    }

    fn is_possible(&mut self, id: NodeId) -> bool {
        self.unwatched(|tick| tick.foresee(id, Lookahead::Whole)) != NodeStatus::Failure
    }

    fn choose(&mut self, id: NodeId, options: &[UtilitySpec], cutoff: f64) -> NodeStatus {
        let pick = |tick: &mut Self| {
            let scores: SmallVec<[_; 8]> = options.iter().map(|option| option.score(&mut tick.eval())).collect();
            utility::pick(&scores, cutoff, || tick.turn.rng())
        };
        self.one_of(id, pick).unwrap_or_else(|| self.fail(id, "has nothing to choose"))
    }

    /// Runs the child that `pick` gave at the start, if it gave one.
    fn one_of(&mut self, id: NodeId, pick: impl FnOnce(&mut Self) -> Option<usize>) -> Option<NodeStatus> {
        if self.begins(id) {
            self.frame(id).step = pick(self)? as u32;
        }
        let child = *self.children(id).get(self.frame(id).step as usize)?;
        Some(self.tick(child))
    }
}
