//! What a node does. A `usize` in here is a variable, unless it says otherwise.

use std::sync::Arc;

use world_model::expr::Target;
use world_model::{Formula, Name, Statement};

use super::{ActionDef, CueKind, MessageDef, Tree};
use crate::utility::Appeal;

/// The two ways of going through children, which mirror each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// On to the next after a success.
    Sequence,
    /// On to the next after a failure.
    Fallback,
}

#[derive(Debug)]
pub(crate) enum Op {
    Do(Box<Deed>),
    Go(Box<Go>),
    Check(Formula),
    Set(Vec<Statement>),
    Let(Vec<(usize, Formula)>),
    Find(Box<Find>),
    /// The shortest wait, and the longest if it is drawn at random.
    Wait(Box<(Formula, Option<Formula>)>),
    /// The condition and the timeout.
    WaitUntil(Box<(Formula, Option<Formula>)>),
    Send(Box<Send>),
    Receive(Box<Receive>),
    Use(Box<Request>),
    Subtree(Arc<Tree>, Vec<Formula>),
    /// The arguments are kept in the variable.
    Goal(Name, Vec<Formula>, usize),
    /// A barrier has no child; a turn has one.
    Cue(CueKind, Name),
    InOrder(Order),
    Reactive(Order),
    /// How many children must succeed, and how many may fail before it does.
    Parallel {
        successes: usize,
        failures: usize,
    },
    DoAll,
    DoAny,
    If(Formula),
    /// An appeal for each child, and the cut-off.
    Choose(Vec<Appeal>, f64),
    /// What a success and a failure of the child become.
    Recast {
        success: bool,
        failure: bool,
    },
    Retry(Formula),
    Repeat(Box<Repeat>),
    ForEach {
        list: Formula,
        items: usize,
        item: usize,
    },
    Timeout(Formula),
    /// The span, and a name for this node that is the same in every edition.
    Cooldown(Formula, Name),
    Uninterruptible(Option<Formula>),
    /// The children are `run` and `cleanup`.
    WithCleanup,
    /// The children are the walk to the place in this variable, which is skipped if the NPC is there, and what to do.
    Visit(usize),
}

#[derive(Debug)]
pub(crate) struct Deed {
    pub action: Arc<ActionDef>,
    pub args: Vec<Formula>,
    pub duration: Option<Formula>,
    pub into: Option<Target>,
    pub otherwise: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Go {
    pub action: Arc<ActionDef>,
    pub target: Formula,
    /// Holds the target as it was at the start.
    pub destination: usize,
    /// Holds the next door, with the far end and the length of its edge.
    pub crossing: usize,
}

#[derive(Debug)]
pub(crate) struct Find {
    pub item: usize,
    pub list: Formula,
    pub condition: Option<Formula>,
    pub score: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Send {
    pub message: Arc<MessageDef>,
    pub to: Formula,
    pub values: Vec<Formula>,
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
pub(crate) struct Request {
    pub offer: Name,
    pub at: Option<Formula>,
    pub within: Option<Formula>,
    pub patience: Option<Formula>,
}

#[derive(Debug, Default)]
pub(crate) struct Repeat {
    pub times: Option<Formula>,
    pub as_long_as: Option<Formula>,
    pub until: Option<Formula>,
}

impl Op {
    /// Whether it looks at the world before it acts.
    pub(super) fn tests(&self) -> bool {
        match self {
            Self::Check(_) | Self::Find(_) | Self::WaitUntil(_) | Self::Receive(_) | Self::Use(_) => true,
            Self::If(_) | Self::Choose(..) | Self::Cooldown(..) | Self::ForEach { .. } => true,
            Self::Repeat(repeat) => repeat.as_long_as.is_some(),
            Self::Subtree(tree, _) => tree.node(Tree::ROOT).tests,
            _ => false,
        }
    }

    /// Whether it can still be running when a turn ends, apart from what its children do.
    pub(super) fn takes_time(&self) -> bool {
        matches!(self, Self::Do(_) | Self::Go(_) | Self::Wait(_) | Self::WaitUntil(_) | Self::Receive(_) | Self::Use(_))
            || matches!(self, Self::Goal(..) | Self::Cue(..) | Self::Repeat(_) | Self::Subtree(..))
    }
}
