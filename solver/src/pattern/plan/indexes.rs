//! The indexes that a clause lets a role draw on.

use world_model::expr::Cmp;
use world_model::{AttrId, LinkTypeId};

use super::{Bind, Binds, PlanClause, RolePlan};
use crate::pattern::term::{IndexPath, Interval, Term};

/// A way to list a role's candidates, once each role in `needs` has a member.
#[derive(Debug)]
pub(crate) struct RoleIndex {
    pub clause: usize,
    pub condition: usize,
    pub needs: Binds,
    pub via: IndexPath,
    /// Whether its clause is about one member of each of two roles, and holds for all whom it gives.
    pub proves: bool,
}

/// Each member must have a link to every member of another role, or to the others of its own.
#[derive(Debug)]
pub(crate) struct RequiredLink {
    pub condition: usize,
    pub other: usize,
    pub link: LinkTypeId,
    pub backwards: bool,
}

/// A number or a bool must lie in a range.
#[derive(Debug)]
pub(crate) struct AttrRange {
    pub condition: usize,
    pub attr: AttrId,
    pub range: Interval,
}

pub(super) fn add(plan: &mut RolePlan, index: usize, clause: &PlanClause, target: Bind) {
    let condition = clause.condition;
    let needs: Binds = clause.binds.iter().copied().filter(|bind| *bind != target).collect();
    let Some(via) = IndexPath::find(&clause.test, target.var, &|var| needs.iter().any(|bind| bind.var == var)) else {
        return;
    };
    let mut proves = false;
    if let [other] = needs[..] {
        if let IndexPath::Links { from, link, backwards } = via
            && from == other.var
        {
            plan.ties.push(RequiredLink { condition, other: other.role, link, backwards: !backwards });
        }
        let exact = match (&clause.test, &via) {
            (Term::Linked(..), _) => true,
            (Term::Compare(Cmp::Le, sides), IndexPath::Within { .. }) => {
                matches!(**sides, [Term::Dist(..), Term::Const(_) | Term::Radius(_)])
            }
            _ => false,
        };
        proves = exact && other.role != target.role;
    }
    plan.sources.push(RoleIndex { clause: index, condition, needs, via, proves });
}

/// Notes what a clause about one member asks of a tag or an attribute. Returns whether the role's pool can then stand
/// for the clause.
pub(super) fn pool(plan: &mut RolePlan, clause: &PlanClause) -> bool {
    let condition = clause.condition;
    let (attr, range) = match &clause.test {
        Term::Tag(_, tag) => {
            plan.tags.push((condition, tag.clone()));
            return true;
        }
        Term::TextIn(_, attr, texts) => {
            plan.texts.push((condition, *attr, texts.clone()));
            return false;
        }
        test => match range(test) {
            Some(found) => found,
            None => return false,
        },
    };
    // The two halves of `2 < a.coin <= 8` make one band.
    let earlier = plan.bands.pop_if(|last| (last.condition, last.attr) == (condition, attr)).map(|last| last.range);
    let range =
        earlier.map_or(range, |earlier| Interval::new(range.low.max(earlier.low), range.high.min(earlier.high)));
    plan.bands.push(AttrRange { condition, attr, range });
    true
}

/// The values of an attribute for which a test holds, if it is about nothing else and they are all in one piece.
fn range(test: &Term) -> Option<(AttrId, Interval)> {
    let (least, most) = (f64::NEG_INFINITY, f64::INFINITY);
    Some(match test {
        Term::Attr(_, attr) => (*attr, Interval::point(1.0)),
        Term::Not(inner) if let Term::Attr(_, attr) = **inner => (attr, Interval::point(0.0)),
        Term::Compare(cmp, sides) => match (cmp, &**sides) {
            (Cmp::Eq, &[Term::Attr(_, attr), Term::Const(value)] | &[Term::Const(value), Term::Attr(_, attr)]) => {
                (attr, Interval::point(value))
            }
            (Cmp::Le, &[Term::Attr(_, attr), Term::Const(high)]) => (attr, Interval::new(least, high)),
            (Cmp::Lt, &[Term::Attr(_, attr), Term::Const(high)]) => (attr, Interval::new(least, high.next_down())),
            (Cmp::Le, &[Term::Const(low), Term::Attr(_, attr)]) => (attr, Interval::new(low, most)),
            (Cmp::Lt, &[Term::Const(low), Term::Attr(_, attr)]) => (attr, Interval::new(low.next_up(), most)),
            _ => return None,
        },
        _ => return None,
    })
}
