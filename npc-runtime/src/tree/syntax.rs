//! What a family of nodes must say about itself before any of them runs: its keys, and each node's traits.

use serde_json::json;
use world_model::document::{Form, Key, Schemas};
use world_model::{Formula, Json, Node, Time};

use super::op::*;
use super::{NodeDraft, NodeReader};

pub(crate) trait Syntax {
    const KINDS: &[NodeKind];

    fn traits(&self, children: ChildWaits) -> Traits;
}

/// Reads what stands under a node's key. `None` follows a reported mistake.
pub(crate) type ReadNode = fn(&mut NodeReader, &Node, &mut NodeDraft) -> Option<NodeOp>;

/// One key that a node can be written with.
pub(crate) struct NodeKind {
    pub key: &'static str,
    pub read: ReadNode,
    description: &'static str,
    schema: fn(&mut Schemas) -> Json,
}

impl NodeKind {
    /// `F` is the form of what stands under the key.
    pub const fn new<F: Form<'static>>(key: &'static str, description: &'static str, read: ReadNode) -> Self {
        Self { key, read, description, schema: F::schema }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        macro_rules! kinds {
            ([$($family:ident),*]) => { [$($family::KINDS),*] };
        }
        with_families!(kinds!()).into_iter().flatten()
    }
}

world_model::forms! {
    /// A tree, or a list of trees that stands for their sequence. It is read as a node, since it needs a scope.
    pub TreeForm -> &'n Node: |node, _| Some(node), |schemas| schemas.refer::<Self>("Tree", tree_schema);
}

fn tree_schema(schemas: &mut Schemas) -> Json {
    let key = |kind: &NodeKind| Key {
        name: kind.key,
        description: kind.description,
        required: false,
        schema: (kind.schema)(schemas),
    };
    let keys = NodeKind::all().map(key).collect();
    let mut node = schemas.object("", keys);
    node["maxProperties"] = 1.into();
    json!({"anyOf": [{"type": "array", "items": TreeForm::schema(schemas), "description": "A sequence."}, node]})
}

/// What is known of a node before it runs. The first four also hold for a node if they do for one under it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    /// It looks at the world before it acts.
    pub tests: bool,
    /// It is a `check`.
    pub checks: bool,
    /// It can change what a condition reads, other than by taking time.
    pub writes: bool,
    /// It waits for a condition, which may read the tree's variables.
    pub watches: bool,
    /// It can still be running when a turn ends, apart from what its children do.
    pub takes_time: bool,
    /// The most that the waits which are written as plain numbers can add up to, in it and under it.
    pub waits: Time,
    pub ends: EndsWhen,
    pub resumes: Resumes,
}

/// What tells when a running node will end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndsWhen {
    /// Only what runs under it, if anything.
    WithChildren,
    /// Its frame's `until`, which the designer has written.
    ByDeadline,
    /// The action whose number is its frame's `mark`.
    WithAction,
    /// Its planner, which has a deadline of its own.
    ByPlan,
}

/// What a running node does when its task is taken up again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resumes {
    FromStart,
    /// As `FromStart`, and so does one that had failed.
    UnlessSucceeded,
    /// It begins again, but what is under it goes on.
    Within,
    WhereItWas,
    WithTimeLeft,
}

/// The `waits` of a node's children.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChildWaits {
    pub sum: Time,
    pub longest: Time,
}

impl Traits {
    /// A node with no children that is over at once.
    pub const INSTANT: Self = Self {
        tests: false,
        checks: false,
        writes: false,
        watches: false,
        takes_time: false,
        waits: Time::ZERO,
        ends: EndsWhen::WithChildren,
        resumes: Resumes::FromStart,
    };

    /// A node with no children that takes time. It ends by its deadline if one is `written`.
    pub fn lasting(written: Option<&Formula>) -> Self {
        let ends = if written.is_some() { EndsWhen::ByDeadline } else { EndsWhen::WithChildren };
        Self { takes_time: true, waits: literal_span(written).unwrap_or_default(), ends, ..Self::INSTANT }
    }

    pub fn with_children(waits: Time) -> Self {
        Self { waits, resumes: Resumes::WhereItWas, ..Self::INSTANT }
    }

    /// Takes in what holds for a node under this one.
    #[must_use]
    pub fn above(self, other: &Self) -> Self {
        let (tests, checks) = (self.tests || other.tests, self.checks || other.checks);
        Self { tests, checks, writes: self.writes || other.writes, watches: self.watches || other.watches, ..self }
    }
}

/// The number, if it is written as a plain one.
pub(crate) fn literal(formula: Option<&Formula>) -> Option<f64> {
    formula?.as_constant().map(|value| value.number().clamp(0.0, 1e12))
}

pub(crate) fn literal_span(formula: Option<&Formula>) -> Option<Time> {
    literal(formula).map(Time::from_seconds)
}
