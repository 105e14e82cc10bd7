//! A plan with each required seat as a slot of its own, for the join.

use smallvec::SmallVec;
use world_model::LinkTypeId;

use super::{Bind, PatternPlan};
use crate::Role;
use crate::pattern::term::{IndexPath, Term, Var};

pub(crate) const MOST_SLOTS: usize = 16;
const MOST_CHECKS: usize = 256;

/// Some slots, as bits.
pub(crate) type Slots = u32;
/// Variables, each with the slot that it stands for.
pub(crate) type VarSlots = SmallVec<[(Var, usize); 2]>;

/// A clause, for one way of giving slots to its variables.
#[derive(Debug)]
pub(crate) struct SlotCheck {
    pub clause: usize,
    pub condition: usize,
    pub var_slots: VarSlots,
    pub slots: Slots,
    /// A guess at the share that pass it, of those who have something to do with each other already.
    pub share: f64,
    /// If it is about one link: its source's slot, its type, its target's slot, and whether it must be there.
    pub link: Option<(usize, LinkTypeId, usize, bool)>,
}

/// One of a role's sources, for one way of giving slots to what it needs.
#[derive(Debug)]
pub(crate) struct SlotLookup {
    pub source: usize,
    pub condition: usize,
    pub var_slots: VarSlots,
    pub needs: Slots,
    /// The check on which it was modelled, and whether all whom it gives pass that.
    pub check: Option<usize>,
    pub proves: bool,
}

#[derive(Debug)]
pub(crate) struct RequiredSlot {
    pub role: usize,
    /// The slot before it in its group, if there is one.
    pub follows: Slots,
    /// Those whose members could be of its kind.
    pub rivals: Slots,
    pub lookups: Vec<SlotLookup>,
    /// By their places in `SlotPlan::checks`.
    pub checks: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct SlotPlan {
    /// In the order of their roles.
    pub slots: Vec<RequiredSlot>,
    pub checks: Vec<SlotCheck>,
}

impl SlotPlan {
    /// `None` if a condition reads a group as a whole, or if there is too much to spell out.
    pub fn new(plan: &PatternPlan, roles: &[Role]) -> Option<Self> {
        let seats = roles.iter().enumerate().flat_map(|(number, role)| (0..role.min).map(move |_| number));
        let seats: Vec<_> = seats.take(MOST_SLOTS + 1).collect();
        if !plan.whole.is_empty() || !(1..=MOST_SLOTS).contains(&seats.len()) {
            return None;
        }
        let mut checks = Vec::new();
        for (index, clause) in plan.clauses.iter().enumerate().filter(|(_, clause)| clause.binds.len() > 1) {
            for var_slots in all_var_slots(&clause.binds, &seats)? {
                let slots = slots_of(&var_slots);
                // One member alone is tested by its role's own clauses.
                if slots.count_ones() > 1 && !(clause.mirrored && var_slots[0].1 > var_slots[1].1) {
                    let (share, link) = (share(&clause.test), link(&clause.test, &var_slots));
                    checks.push(SlotCheck {
                        clause: index,
                        condition: clause.condition,
                        var_slots,
                        slots,
                        share,
                        link,
                    });
                }
            }
        }
        if checks.len() > MOST_CHECKS {
            return None;
        }
        checks.shrink_to_fit();
        let slot = |(slot, &role): (usize, &usize)| {
            let alike = |other: &usize| roles[seats[*other]].kinds.iter().any(|kind| roles[role].kinds.contains(kind));
            Some(RequiredSlot {
                role,
                follows: if slot > 0 && seats[slot - 1] == role { 1 << (slot - 1) } else { 0 },
                rivals: (0..seats.len()).filter(alike).fold(0, |rivals, other| rivals | 1 << other),
                lookups: lookups(plan, slot, &seats, &checks)?,
                checks: (0..checks.len()).filter(|check| checks[*check].slots >> slot & 1 == 1).collect(),
            })
        };
        Some(Self { slots: seats.iter().enumerate().map(slot).collect::<Option<_>>()?, checks })
    }
}

fn slots_of(var_slots: &VarSlots) -> Slots {
    var_slots.iter().fold(0, |slots, (_, slot)| slots | 1 << slot)
}

/// Every way of giving each variable a slot of its role, unless there are too many.
fn all_var_slots(binds: &[Bind], seats: &[usize]) -> Option<Vec<VarSlots>> {
    binds.iter().try_fold(vec![VarSlots::new()], |before, bind| {
        let slots = || (0..seats.len()).filter(|slot| seats[*slot] == bind.role);
        let longer = |var_slots: &VarSlots, slot| var_slots.iter().copied().chain([(bind.var, slot)]).collect();
        let all: Vec<_> =
            before.iter().flat_map(|var_slots| slots().map(move |slot| longer(var_slots, slot))).collect();
        (all.len() <= MOST_CHECKS).then_some(all)
    })
}

fn lookups(plan: &PatternPlan, slot: usize, seats: &[usize], checks: &[SlotCheck]) -> Option<Vec<SlotLookup>> {
    let mut lookups = Vec::new();
    for (index, source) in plan.roles[seats[slot]].sources.iter().enumerate() {
        for var_slots in
            all_var_slots(&source.needs, seats)?.into_iter().filter(|var_slots| slots_of(var_slots) >> slot & 1 == 0)
        {
            let needs = slots_of(&var_slots);
            let check =
                checks.iter().position(|check| check.clause == source.clause && check.slots == needs | 1 << slot);
            lookups.push(SlotLookup {
                source: index,
                condition: source.condition,
                var_slots,
                needs,
                check,
                proves: source.proves,
            });
        }
    }
    lookups.shrink_to_fit();
    (lookups.len() <= MOST_CHECKS).then_some(lookups)
}

fn link(test: &Term, var_slots: &VarSlots) -> Option<(usize, LinkTypeId, usize, bool)> {
    let slot = |wanted: &Var| var_slots.iter().find(|(var, _)| var == wanted).map(|(_, slot)| *slot);
    let (inner, wanted) = if let Term::Not(inner) = test { (&**inner, false) } else { (test, true) };
    let Term::Linked(from, link, to) = inner else { return None };
    Some((slot(from)?, *link, slot(to)?, wanted))
}

fn share(test: &Term) -> f64 {
    let narrowest = test.vars().into_iter().filter_map(|var| IndexPath::find(test, var, &|_| true));
    match narrowest.min_by_key(IndexPath::usual_yield) {
        Some(IndexPath::Within { .. } | IndexPath::Around { .. } | IndexPath::Reach { .. }) => 0.15,
        Some(_) => 0.05,
        None if matches!(test, Term::Not(_)) => 0.95,
        None => 0.5,
    }
}
