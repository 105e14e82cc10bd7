//! Which sorts of change could turn a condition. It spares the repairs most of their trials on copies of the world.

use world_model::expr::Op;
use world_model::{AttrId, Expr, LinkTypeId, World};

use super::edits::EditTarget;
use crate::budget::Budget;
use crate::problem::verify;
use crate::{Cast, CastProblem};

/// A bit for positions, for tags, and for each attribute and link type. Two of those may share one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Levers(u64);

impl Levers {
    pub const ALL: Self = Self(u64::MAX);
    pub const NONE: Self = Self(0);
    const POSITIONS: u64 = 1 << 62;
    const TAGS: u64 = 1 << 63;

    fn attribute(world: &World, attr: AttrId) -> u64 {
        1 << (world.schema().attribute(attr).name.digest() % 40)
    }

    fn links(world: &World, link: LinkTypeId) -> u64 {
        1 << (40 + world.schema().link_type(link).name.digest() % 22)
    }

    fn read_by(world: &World, formula: &Expr) -> Self {
        let mut all = 0;
        formula.walk(&mut |expr| {
            all |= match expr.op {
                Op::Attr(attr) => Self::attribute(world, attr),
                Op::HasTag => Self::TAGS,
                Op::Dist | Op::Inside | Op::Near => Self::POSITIONS,
                Op::Linked(link) | Op::Weight(link) | Op::Links(link) | Op::Backlinks(link) => Self::links(world, link),
                Op::Reachable(link) | Op::Reach(link) => Self::links(world, link),
                Op::Const(_) | Op::Slot(_) | Op::Local(_) | Op::Not | Op::And | Op::Or | Op::Compare(_) => 0,
                Op::Arith(_) | Op::Abs | Op::In | Op::If | Op::List | Op::For(_) | Op::Len | Op::Sum => 0,
                Op::Any | Op::All | Op::Min | Op::Max | Op::Entity => 0,
                _ => u64::MAX,
            }
        });
        Self(all)
    }

    pub fn include(self, world: &World, target: &EditTarget) -> bool {
        let bit = match *target {
            EditTarget::Attr(_, attr) => Self::attribute(world, attr),
            EditTarget::Tag(..) => Self::TAGS,
            EditTarget::Link(link, _) => Self::links(world, link),
            EditTarget::Distance(_) => Self::POSITIONS,
        };
        self.0 & bit != 0
    }
}

/// A problem's conditions with their levers, those that have failed lately first.
pub(super) struct ConditionLevers(Vec<(usize, Levers)>);

impl ConditionLevers {
    pub fn new(problem: &CastProblem) -> Self {
        let levers = |condition: usize| {
            (condition, Levers::read_by(problem.world, &problem.pattern.conditions()[condition].formula))
        };
        Self(problem.conditions().into_iter().map(levers).collect())
    }

    /// Those that all of a cast's failures have in common. No other single change can make it valid.
    pub fn of_failures(&mut self, problem: &CastProblem, cast: &Cast, budget: &Budget) -> Levers {
        let (mut frame, mut common) = (verify::frame(problem, cast), Levers::ALL);
        for at in 0..self.0.len() {
            let (condition, levers) = self.0[at];
            if common != Levers::NONE && verify::check(problem, condition, &mut frame, budget) == Ok(false) {
                common.0 &= levers.0;
                self.0[..=at].rotate_right(1);
            }
        }
        common
    }
}
