//! What is known of each node before it runs.

use world_model::{Formula, Time};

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
