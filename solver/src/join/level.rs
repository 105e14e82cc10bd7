//! The steps of a chosen order, each made ready to be run many times.

use world_model::AttrId;
use world_model::expr::Cmp;
use world_model::world::{Neighbours, NumberReader};

use super::CastJoin;
use crate::pattern::plan::{SlotLookup, Slots, VarSlots};
use crate::pattern::term::{IndexPath, Term};

/// Where a level's candidates come from.
#[derive(Clone, Copy)]
pub(super) enum LevelSource<'a> {
    Everyone,
    /// The links of this slot's member.
    Links(Neighbours<'a>, usize),
    /// Those within a fixed distance of this slot's member.
    Near(usize, f64),
    /// The areas that this slot's member is inside.
    Around(usize),
    Index(&'a IndexPath, &'a VarSlots),
}

#[derive(Clone, Copy)]
pub(super) enum LevelTest<'a> {
    /// The first slot's member has a link to the second's, or has not.
    Linked(usize, Neighbours<'a>, usize, bool),
    /// An attribute of one slot's member stands so to an attribute of another's.
    Compare((NumberReader<'a>, usize), Cmp, (NumberReader<'a>, usize)),
    Term(&'a Term, &'a VarSlots),
}

/// The filling of one slot.
pub(super) struct Level<'a> {
    pub slot: usize,
    pub role: usize,
    pub draw: LevelSource<'a>,
    pub lookup: Option<&'a SlotLookup>,
    /// The slots that its candidates depend on, and the earlier ones whose members could be among them.
    pub needs: Slots,
    pub rivals: Slots,
    /// The slot before it in its group, whose member must come first in creation order.
    pub follows: Slots,
    /// Each with the slots that it reads.
    pub tests: Vec<(LevelTest<'a>, Slots)>,
    /// The attribute that is all of its score, if one is.
    pub score: Option<(AttrId, NumberReader<'a>)>,
    /// The slots that are filled after it.
    pub later: Slots,
}

pub(super) type JoinOrder<'a> = Vec<Level<'a>>;

impl<'a> CastJoin<'a> {
    /// Each role, with the condition whose index it draws on.
    pub(super) fn order_of(&self, levels: &JoinOrder) -> Vec<(usize, Option<usize>)> {
        let firsts = levels.iter().filter(|level| level.follows == 0);
        firsts.map(|level| (level.role, level.lookup.map(|lookup| lookup.condition))).collect()
    }

    fn test(&self, term: &'a Term, var_slots: &'a VarSlots) -> LevelTest<'a> {
        let side = |side: &Term| {
            let Term::Attr(var, attr) = side else { return None };
            Some((self.problem.world.number_reader(*attr), var_slots.iter().find(|(seated, _)| seated == var)?.1))
        };
        match term {
            Term::Compare(cmp, sides) if let [Some(left), Some(right)] = sides.each_ref().map(side) => {
                LevelTest::Compare(left, *cmp, right)
            }
            _ => LevelTest::Term(term, var_slots),
        }
    }

    /// For filling a slot after these others.
    pub(super) fn level(&self, slot: usize, lookup: Option<&'a SlotLookup>, filled: Slots) -> Level<'a> {
        let (world, plan, slot_plan) = (self.problem.world, self.plan, self.slot_plan);
        let role = slot_plan.slots[slot].role;
        let draw = lookup.map_or(LevelSource::Everyone, |lookup| {
            match (&plan.roles[role].sources[lookup.source].via, &lookup.var_slots[..]) {
                (&IndexPath::Links { from, link, backwards }, &[(var, slot)]) if var == from => {
                    LevelSource::Links(world.neighbours(link, backwards), slot)
                }
                (&IndexPath::Within { of, radius: Term::Const(radius) }, &[(var, slot)])
                    if var == of && radius.is_finite() =>
                {
                    LevelSource::Near(slot, radius)
                }
                (&IndexPath::Around { of }, &[(var, slot)])
                    if var == of
                        && self.problem.pattern.roles()[role].kinds.iter().all(|kind| world.all_have_radius(*kind)) =>
                {
                    LevelSource::Around(slot)
                }
                (via, _) => LevelSource::Index(via, &lookup.var_slots),
            }
        });
        let proved = lookup.filter(|lookup| lookup.proves).and_then(|lookup| lookup.check);
        let tests = self.checks(slot, filled).filter(|check| Some(*check) != proved).map(|check| {
            let check = &slot_plan.checks[check];
            let test = match check.link {
                Some((from, link, to, wanted)) if from == slot => {
                    LevelTest::Linked(to, world.neighbours(link, true), from, wanted)
                }
                Some((from, link, to, wanted)) => LevelTest::Linked(from, world.neighbours(link, false), to, wanted),
                None => self.test(&plan.clauses[check.clause].test, &check.var_slots),
            };
            (test, check.slots)
        });
        Level {
            slot,
            role,
            draw,
            lookup,
            needs: lookup.map_or(0, |lookup| lookup.needs),
            rivals: slot_plan.slots[slot].rivals & filled,
            follows: slot_plan.slots[slot].follows,
            tests: tests.collect(),
            score: match plan.roles[role].scores[..] {
                [(_, Term::Attr(_, attr))] => Some((attr, world.number_reader(attr))),
                _ => None,
            },
            later: ((1 << slot_plan.slots.len()) - 1) & !(filled | 1 << slot),
        }
    }
}
