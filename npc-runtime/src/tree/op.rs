//! Every family of tree nodes, with what its nodes hold once they are compiled. `nodes` has a file for each family.
//!
//! A `usize` in here is a variable, unless it says otherwise.

use std::sync::Arc;

use world_model::expr::{EventPattern, Target};
use world_model::{Formula, Name, Statement};

use super::{ActionDef, MessageDef, SyncKind, Tree};
use crate::utility::UtilitySpec;

/// Gives a macro the list of families, after its own arguments.
macro_rules! with_families {
    ($then:ident!($($arguments:tt)*)) => {
        $then!($($arguments)* [ActionCall, Walking, Instant, Waiting, Messaging, OfferRequest, SubtreeCall, GoalCall, Syncing, Composite, Reactive, Decorator, Loop, ContestCall, Machine])
    };
}
pub(crate) use with_families;

#[derive(Debug)]
pub(crate) enum NodeOp {
    ActionCall(Box<ActionCall>),
    Walking(Walking),
    Instant(Instant),
    Waiting(Box<Waiting>),
    Messaging(Box<Messaging>),
    OfferRequest(Box<OfferRequest>),
    SubtreeCall(SubtreeCall),
    GoalCall(GoalCall),
    Syncing(Syncing),
    Composite(Composite),
    Reactive(Reactive),
    Decorator(Decorator),
    Loop(Box<Loop>),
    ContestCall(Box<ContestCall>),
    Machine(Box<Machine>),
}

/// Evaluates an expression with a name bound to an `NodeOp`'s node, whatever its family.
macro_rules! on_family {
    ($op:expr, $node:ident => $body:expr) => {
        $crate::tree::with_families!(on_family!($op, $node, $body,))
    };
    ($op:expr, $node:ident, $body:expr, [$($family:ident),*]) => {
        match $op {
            $($crate::tree::NodeOp::$family($node) => $body,)*
        }
    };
}
pub(crate) use on_family;

#[derive(Debug)]
pub(crate) struct ActionCall {
    pub action: Arc<ActionDef>,
    pub args: Vec<Formula>,
    pub duration: Option<Box<Formula>>,
    pub into: Option<Box<Target>>,
    pub otherwise: Option<Box<Formula>>,
    /// The name of the barrier just before it, if it starts together with others.
    pub pair: Option<Name>,
}

#[derive(Debug)]
pub(crate) enum Walking {
    GoTo(Box<GoTo>),
    /// The children are the walk to the place in this variable, which is skipped if the NPC is there, and what to do.
    Visit(usize),
    /// The children are the walk to a part's mark, keeping its rank, and what to do, if anything. This variable and the
    /// two after it hold the mark.
    OnMark(usize),
}

#[derive(Debug)]
pub(crate) struct GoTo {
    pub action: Arc<ActionDef>,
    pub target: Formula,
    /// Holds the target as it was at the start.
    pub destination: usize,
    /// Holds the next door, with the far end and the length of its edge.
    pub crossing: usize,
    /// Its `within` and `speed`, as far as they are given, and the variable that holds them as they were at the start.
    pub terms: Option<(Vec<Formula>, usize)>,
}

#[derive(Debug)]
pub(crate) enum Instant {
    Check(Formula),
    Set(Vec<Statement>),
    Let(Vec<(usize, Formula)>),
    Find(Box<Find>),
}

#[derive(Debug)]
pub(crate) struct Find {
    pub item: usize,
    pub list: Formula,
    pub condition: Option<Formula>,
    pub score: Option<Formula>,
}

#[derive(Debug)]
pub(crate) enum Waiting {
    /// With `longest`, the time is drawn at random.
    For {
        shortest: Formula,
        longest: Option<Formula>,
    },
    Until {
        condition: Formula,
        timeout: Option<Formula>,
    },
}

#[derive(Debug)]
pub(crate) enum Messaging {
    Send { message: Arc<MessageDef>, to: Formula, values: Vec<Formula> },
    Receive(Receive),
}

#[derive(Debug)]
pub(crate) struct Receive {
    pub message: Arc<MessageDef>,
    /// The message's fields follow it.
    pub sender: usize,
    pub condition: Option<Formula>,
    pub timeout: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct OfferRequest {
    pub offer: Name,
    pub at: Option<Formula>,
    pub within: Option<Formula>,
    pub patience: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct SubtreeCall {
    pub tree: Arc<Tree>,
    pub args: Vec<Formula>,
}

#[derive(Debug)]
pub(crate) struct GoalCall {
    pub goal: Name,
    pub args: Vec<Formula>,
    /// Holds the arguments as they were at the start.
    pub kept: usize,
}

/// A barrier has no child; a turn has one.
#[derive(Debug)]
pub(crate) struct Syncing(pub SyncKind, pub Name);

/// The two ways of going through children, which mirror each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// On to the next after a success.
    Sequence,
    /// On to the next after a failure.
    Fallback,
}

#[derive(Debug)]
pub(crate) enum Composite {
    InOrder(Order),
    /// How many children must succeed, and how many may fail before it does.
    Parallel {
        successes: usize,
        failures: usize,
    },
    DoAll,
    DoAny,
    If(Formula),
    /// A spec for each child, and the cut-off.
    Choose(Vec<UtilitySpec>, f64),
}

#[derive(Debug)]
pub(crate) struct Reactive(pub Order);

#[derive(Debug)]
pub(crate) enum Decorator {
    /// What a success and a failure of the child become.
    MapResult {
        success: bool,
        failure: bool,
    },
    Timeout(Formula),
    /// The span, and a name for this node that is the same in every edition.
    Cooldown(Formula, Name),
    Uninterruptible(Option<Formula>),
    /// The children are `run` and `cleanup`.
    WithCleanup,
}

#[derive(Debug)]
pub(crate) enum Loop {
    Retry(Formula),
    Repeat(Repeat),
    ForEach { list: Formula, items: usize, item: usize },
}

#[derive(Debug)]
pub(crate) struct Repeat {
    pub times: Option<Formula>,
    pub as_long_as: Option<Formula>,
    pub until: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct ContestCall {
    pub contest: Name,
    pub sides: Vec<Formula>,
    pub into: Option<Target>,
    /// Holds the key of the bout that it plays.
    pub bout: usize,
}

/// A state machine. Each state's tree is the child of the same number.
#[derive(Debug)]
pub(crate) struct Machine(pub Vec<MachineState>);

#[derive(Debug)]
pub(crate) struct MachineState {
    pub at_least: Option<Formula>,
    pub exits: Vec<MachineExit>,
    /// Where its tree's success leads, unless it waits for an exit; and where a failure leads.
    pub next: Option<u32>,
    pub on_failure: u32,
}

#[derive(Debug)]
pub(crate) struct MachineExit {
    pub pattern: EventPattern,
    /// One for each name that the pattern binds.
    pub targets: Vec<Target>,
    pub after: Option<Formula>,
    pub effects: Vec<Statement>,
    /// A state's number. The two after the last stand for the machine's success and its failure.
    pub to: u32,
}
