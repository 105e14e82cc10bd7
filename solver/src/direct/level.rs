//! The steps of a chosen order, each made ready to be run many times.

use world_model::AttrId;
use world_model::expr::Cmp;
use world_model::world::{Gauge, Neighbours};

use super::Direct;
use crate::plan::{Lead, Seating, Slots};
use crate::term::{Term, Via};

/// Where a level's candidates come from.
#[derive(Clone, Copy)]
pub(super) enum Draw<'a> {
    Everyone,
    /// The links of this slot's member.
    Links(Neighbours<'a>, usize),
    Via(&'a Via, &'a Seating),
}

#[derive(Clone, Copy)]
pub(super) enum Test<'a> {
    /// The first slot's member has a link to the second's, or has not.
    Linked(usize, Neighbours<'a>, usize, bool),
    /// An attribute of one slot's member stands so to an attribute of another's.
    Compare((Gauge<'a>, usize), Cmp, (Gauge<'a>, usize)),
    Term(&'a Term, &'a Seating),
}

/// The filling of one slot.
pub(super) struct Level<'a> {
    pub slot: usize,
    pub draw: Draw<'a>,
    lead: Option<&'a Lead>,
    /// The slots that its candidates depend on, and the earlier ones whose members could be among them.
    pub needs: Slots,
    pub rivals: Slots,
    /// The slot before it in its group, whose member must come first in creation order.
    pub follows: Slots,
    /// Each with the slots that it reads.
    pub tests: Vec<(Test<'a>, Slots)>,
    /// The attribute that is all of its score, if one is.
    pub score: Option<(AttrId, Gauge<'a>)>,
    /// The slots that are filled after it.
    pub later: Slots,
}

pub(super) type Route<'a> = Vec<Level<'a>>;

impl<'a> Direct<'a> {
    /// Each role, with the condition whose index it draws on.
    pub(super) fn order_of(&self, route: &Route) -> Vec<(usize, Option<usize>)> {
        let firsts = route.iter().filter(|level| level.follows == 0);
        firsts.map(|level| (self.outline.slots[level.slot].role, level.lead.map(|lead| lead.condition))).collect()
    }

    fn test(&self, term: &'a Term, seating: &'a Seating) -> Test<'a> {
        let side = |side: &Term| {
            let Term::Attr(var, attr) = side else { return None };
            Some((self.problem.world.gauge(*attr), seating.iter().find(|(seated, _)| seated == var)?.1))
        };
        match term {
            Term::Compare(cmp, sides) if let [Some(left), Some(right)] = sides.each_ref().map(side) => {
                Test::Compare(left, *cmp, right)
            }
            _ => Test::Term(term, seating),
        }
    }

    /// For filling a slot after these others.
    pub(super) fn level(&self, slot: usize, lead: Option<&'a Lead>, filled: Slots) -> Level<'a> {
        let (world, plan, outline) = (self.problem.world, self.plan, self.outline);
        let draw = lead.map_or(Draw::Everyone, |lead| {
            match (&plan.roles[outline.slots[slot].role].sources[lead.source].via, &lead.seating[..]) {
                (&Via::Links { from, link, backwards }, &[(var, slot)]) if var == from => {
                    Draw::Links(world.neighbours(link, backwards), slot)
                }
                (via, _) => Draw::Via(via, &lead.seating),
            }
        });
        let proved = lead.filter(|lead| lead.proves).and_then(|lead| lead.check);
        let tests = self.checks(slot, filled).filter(|check| Some(*check) != proved).map(|check| {
            let check = &outline.checks[check];
            let test = match check.link {
                Some((from, link, to, wanted)) if from == slot => {
                    Test::Linked(to, world.neighbours(link, true), from, wanted)
                }
                Some((from, link, to, wanted)) => Test::Linked(from, world.neighbours(link, false), to, wanted),
                None => self.test(&plan.clauses[check.clause].test, &check.seating),
            };
            (test, check.slots)
        });
        Level {
            slot,
            draw,
            lead,
            needs: lead.map_or(0, |lead| lead.needs),
            rivals: outline.slots[slot].rivals & filled,
            follows: outline.slots[slot].follows,
            tests: tests.collect(),
            score: match plan.roles[outline.slots[slot].role].scores[..] {
                [(_, Term::Attr(_, attr))] => Some((attr, world.gauge(attr))),
                _ => None,
            },
            later: ((1 << outline.slots.len()) - 1) & !(filled | 1 << slot),
        }
    }
}
