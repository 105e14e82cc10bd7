//! A plan with each required seat as a slot of its own, for the direct search.

use smallvec::SmallVec;
use world_model::LinkTypeId;

use super::{Bind, Plan};
use crate::Role;
use crate::term::{Term, Var, Via};

pub(crate) const MOST_SLOTS: usize = 16;
const MOST_CHECKS: usize = 256;

/// Some slots, as bits.
pub(crate) type Slots = u32;
/// Variables, each with the slot that it stands for.
pub(crate) type Seating = SmallVec<[(Var, usize); 2]>;

/// A clause, for one way of giving slots to its variables.
#[derive(Debug)]
pub(crate) struct Check {
    pub clause: usize,
    pub condition: usize,
    pub seating: Seating,
    pub slots: Slots,
    /// A guess at the share that pass it, of those who have something to do with each other already.
    pub share: f64,
    /// If it is about one link: its source's slot, its type, its target's slot, and whether it must be there.
    pub link: Option<(usize, LinkTypeId, usize, bool)>,
}

/// One of a role's sources, for one way of giving slots to what it needs.
#[derive(Debug)]
pub(crate) struct Lead {
    pub source: usize,
    pub condition: usize,
    pub seating: Seating,
    pub needs: Slots,
    /// The check on which it was modelled, and whether all whom it gives pass that.
    pub check: Option<usize>,
    pub proves: bool,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub role: usize,
    /// The slot before it in its group, if there is one.
    pub follows: Slots,
    /// Those whose members could be of its kind.
    pub rivals: Slots,
    pub leads: Vec<Lead>,
    /// By their places in `Outline::checks`.
    pub checks: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Outline {
    /// In the order of their roles.
    pub slots: Vec<Slot>,
    pub checks: Vec<Check>,
}

impl Outline {
    /// `None` if a condition reads a group as a whole, or if there is too much to spell out.
    pub fn new(plan: &Plan, roles: &[Role]) -> Option<Self> {
        let seats = roles.iter().enumerate().flat_map(|(number, role)| (0..role.min).map(move |_| number));
        let seats: Vec<_> = seats.take(MOST_SLOTS + 1).collect();
        if !plan.whole.is_empty() || !(1..=MOST_SLOTS).contains(&seats.len()) {
            return None;
        }
        let mut checks = Vec::new();
        for (index, clause) in plan.clauses.iter().enumerate().filter(|(_, clause)| clause.binds.len() > 1) {
            for seating in seatings(&clause.binds, &seats)? {
                let slots = slots_of(&seating);
                // One member alone is tested by its role's own clauses.
                if slots.count_ones() > 1 && !(clause.mirrored && seating[0].1 > seating[1].1) {
                    let (share, link) = (share(&clause.test), link(&clause.test, &seating));
                    checks.push(Check { clause: index, condition: clause.condition, seating, slots, share, link });
                }
            }
        }
        if checks.len() > MOST_CHECKS {
            return None;
        }
        checks.shrink_to_fit();
        let slot = |(slot, &role): (usize, &usize)| {
            let alike = |other: &usize| roles[seats[*other]].kinds.iter().any(|kind| roles[role].kinds.contains(kind));
            Some(Slot {
                role,
                follows: if slot > 0 && seats[slot - 1] == role { 1 << (slot - 1) } else { 0 },
                rivals: (0..seats.len()).filter(alike).fold(0, |rivals, other| rivals | 1 << other),
                leads: leads(plan, slot, &seats, &checks)?,
                checks: (0..checks.len()).filter(|check| checks[*check].slots >> slot & 1 == 1).collect(),
            })
        };
        Some(Self { slots: seats.iter().enumerate().map(slot).collect::<Option<_>>()?, checks })
    }
}

fn slots_of(seating: &Seating) -> Slots {
    seating.iter().fold(0, |slots, (_, slot)| slots | 1 << slot)
}

/// Every way of giving each variable a slot of its role, unless there are too many.
fn seatings(binds: &[Bind], seats: &[usize]) -> Option<Vec<Seating>> {
    binds.iter().try_fold(vec![Seating::new()], |before, bind| {
        let slots = || (0..seats.len()).filter(|slot| seats[*slot] == bind.role);
        let longer = |seating: &Seating, slot| seating.iter().copied().chain([(bind.var, slot)]).collect();
        let all: Vec<_> = before.iter().flat_map(|seating| slots().map(move |slot| longer(seating, slot))).collect();
        (all.len() <= MOST_CHECKS).then_some(all)
    })
}

fn leads(plan: &Plan, slot: usize, seats: &[usize], checks: &[Check]) -> Option<Vec<Lead>> {
    let mut leads = Vec::new();
    for (index, source) in plan.roles[seats[slot]].sources.iter().enumerate() {
        for seating in seatings(&source.needs, seats)?.into_iter().filter(|seating| slots_of(seating) >> slot & 1 == 0)
        {
            let needs = slots_of(&seating);
            let check =
                checks.iter().position(|check| check.clause == source.clause && check.slots == needs | 1 << slot);
            leads.push(Lead {
                source: index,
                condition: source.condition,
                seating,
                needs,
                check,
                proves: source.proves,
            });
        }
    }
    leads.shrink_to_fit();
    (leads.len() <= MOST_CHECKS).then_some(leads)
}

fn link(test: &Term, seating: &Seating) -> Option<(usize, LinkTypeId, usize, bool)> {
    let slot = |wanted: &Var| seating.iter().find(|(var, _)| var == wanted).map(|(_, slot)| *slot);
    let (inner, wanted) = if let Term::Not(inner) = test { (&**inner, false) } else { (test, true) };
    let Term::Linked(from, link, to) = inner else { return None };
    Some((slot(from)?, *link, slot(to)?, wanted))
}

fn share(test: &Term) -> f64 {
    let narrowest = test.vars().into_iter().filter_map(|var| Via::find(test, var, &|_| true));
    match narrowest.min_by_key(Via::usual_yield) {
        Some(Via::Within { .. } | Via::Around { .. } | Via::Reach { .. }) => 0.15,
        Some(_) => 0.05,
        None if matches!(test, Term::Not(_)) => 0.95,
        None => 0.5,
    }
}
