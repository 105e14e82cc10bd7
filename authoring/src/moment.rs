//! A time as scenarios and rehearsals write it.

use stage::MAX_STEP;
use world_model::{Diagnostics, Node, Time};

/// A time to play to, as `5m` or `"20:00"`.
#[derive(Clone, Copy)]
pub enum Moment {
    After(Time),
    /// The next such time of day.
    Clock(Time),
}

impl Moment {
    pub fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        if node.spelling().is_some_and(|text| text.contains(':')) {
            node.clock(diags).map(Self::Clock)
        } else {
            span(node, diags).map(Self::After)
        }
    }

    pub fn from(self, now: Time) -> Time {
        match self {
            Self::After(span) => now + span,
            Self::Clock(time) => now + (time - now.of_day()).of_day(),
        }
    }
}

pub(crate) fn span(node: &Node, diags: &mut Diagnostics) -> Option<Time> {
    let span = node.duration(diags)?;
    if span <= MAX_STEP { Some(span) } else { node.expected(&format!("at most {MAX_STEP}"), "2d", diags) }
}
