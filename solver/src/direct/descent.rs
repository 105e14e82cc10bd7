//! Fills one slot after another.

use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;
use world_model::EntityId;
use world_model::base::ones;

use super::level::{Draw, Level, Test};
use super::{Direct, Goal};
use crate::plan::{Seating, Slots};

/// So many words are drawn by lot, which spreads common casts evenly. The rest follow in order, which is quicker, since
/// neighbours are often linked to the same few.
const DRAWN: usize = 3;

/// The search is over. Or else there is no further cast while these slots keep their members.
pub(super) type Flow = ControlFlow<(), Slots>;

impl Direct<'_> {
    /// `score` is that of the members so far, if the best is wanted.
    #[inline(always)]
    pub(super) fn descend(&mut self, route: &[Level], depth: usize, score: f64) -> Flow {
        match route.get(depth) {
            None => self.conclude(score),
            // Most end here, so it is worth sparing them the call.
            Some(level) if !self.may_have_candidates(level) => Continue(level.needs),
            Some(_) => self.draw(route, depth, score),
        }
    }

    #[inline(always)]
    fn may_have_candidates(&mut self, level: &Level) -> bool {
        let Draw::Links(neighbours, from) = level.draw else { return true };
        let ends = neighbours.of(self.members[from]);
        self.budget.spend(1 + ends.len() as u64 / 4);
        ends.iter().fold(false, |any, end| any | self.is_open_to(level.slot, *end))
    }

    fn draw(&mut self, route: &[Level], depth: usize, score: f64) -> Flow {
        let (level, base) = (&route[depth], self.sheet.candidates.len());
        let slot = level.slot;
        match level.draw {
            Draw::Everyone => return self.walk_everyone(route, depth, score),
            Draw::Links(neighbours, from) => {
                for &end in neighbours.of(self.members[from]) {
                    let keep = self.sheet.candidates.len() + usize::from(self.is_open_to(slot, end));
                    // Pushing and cutting back is quicker than a branch that cannot be predicted.
                    self.sheet.candidates.push(end);
                    self.sheet.candidates.truncate(keep);
                }
            }
            Draw::Via(via, seating) => {
                self.seat(seating);
                if !self.reader.follow(via, &mut self.sheet.candidates) {
                    self.sheet.candidates.truncate(base);
                    return Break(());
                }
                self.budget.spend((via.overhead() + (self.sheet.candidates.len() - base) / 2) as u64);
                self.sift(slot, base);
            }
        }
        if self.sheet.candidates.len() == base {
            return Continue(level.needs);
        }
        let (Ok(culprits) | Err(culprits)) = self.try_some(route, depth, base, score)?.map(|these| these | level.needs);
        Continue(culprits)
    }

    /// Ends the search if it is time to give up.
    #[inline]
    fn spend(&self, work: u64) -> ControlFlow<()> {
        self.budget.spend(work);
        if self.budget.spent() < self.limit { Continue(()) } else { Break(()) }
    }

    fn seat(&mut self, seating: &Seating) {
        seating.iter().for_each(|&(var, slot)| self.reader.vars[var] = self.members[slot]);
    }

    /// Leaves of the candidates from `base` on those who may have the slot, each once, in creation order.
    fn sift(&mut self, slot: usize, base: usize) {
        let mut end = base;
        for at in base..self.sheet.candidates.len() {
            let entity = self.sheet.candidates[at];
            self.sheet.candidates[end] = entity;
            end += usize::from(entity != EntityId::NOBODY && self.is_open_to(slot, entity));
        }
        self.sheet.candidates.truncate(end);
        if end > base + 1 {
            let candidates = &mut self.sheet.candidates;
            candidates[base..].sort_unstable();
            let mut last = base;
            for at in base + 1..end {
                last += usize::from(candidates[at] != candidates[last]);
                candidates[last] = candidates[at];
            }
            candidates.truncate(last + 1);
        }
    }

    fn walk_everyone(&mut self, route: &[Level], depth: usize, score: f64) -> Flow {
        let (slot, first, mut culprits) = (route[depth].slot, self.sheet.numbers.len(), 0);
        self.list_words(slot);
        let end = self.sheet.numbers.len();
        self.budget.spend((end - first) as u64 / 8);
        for at in first..end {
            if self.goal != Goal::Exists && at - first < DRAWN {
                self.sheet.numbers[at..end].rotate_left(self.rng.below(end - at));
            }
            let (n, base) = (self.sheet.numbers[at] as usize, self.sheet.candidates.len());
            let open = match depth {
                0 => self.promising(&route[0], n),
                _ => self.open(slot, n),
            };
            self.budget.spend(1);
            // Unless a cast comes at once, it is quicker to drop the hopeless before the rest are shuffled and scored.
            let next = route.get(depth + 1).filter(|next| at > first && next.needs == 1 << slot);
            for entity in ones(open).map(|place| EntityId::from_index(64 * n + place)) {
                self.members[slot] = entity;
                let keep =
                    self.sheet.candidates.len() + usize::from(next.is_none_or(|next| self.may_have_candidates(next)));
                self.sheet.candidates.push(entity);
                self.sheet.candidates.truncate(keep);
            }
            match self.try_some(route, depth, base, score)? {
                Ok(these) => culprits |= these,
                Err(these) => {
                    culprits = these;
                    break;
                }
            }
        }
        self.sheet.numbers.truncate(first);
        Continue(culprits)
    }

    /// Tries the candidates from `base` on, and drops them. Gives the earlier slots that their failures depended on, as
    /// an error if no other candidate could do better.
    #[inline]
    fn try_some(
        &mut self,
        route: &[Level],
        depth: usize,
        base: usize,
        score: f64,
    ) -> ControlFlow<(), Result<Slots, Slots>> {
        let (level, end, mut culprits) = (&route[depth], self.sheet.candidates.len(), Ok(0));
        self.spend((end - base) as u64)?;
        let (own, ranked) = (1 << level.slot, self.goal == Goal::Best && self.rank(level, base));
        for at in base..end {
            if self.goal == Goal::Any && at + 1 < end {
                self.sheet.candidates.swap(at, at + self.rng.below(end - at));
            }
            self.spend(0)?;
            let entity = self.sheet.candidates[at];
            self.members[level.slot] = entity;
            let mut score = score;
            if self.goal == Goal::Best {
                score += self.score(level, entity);
                if let Some(these) = self.outdone(route, depth, score)? {
                    culprits = if these & own == 0 { Err(these) } else { culprits.map(|others| others | these & !own) };
                    if ranked || culprits.is_err() {
                        break;
                    }
                    continue;
                }
            }
            let these = match self.objection(level, entity) {
                Some(these) => these,
                None => self.descend(route, depth + 1, score)?,
            };
            if these & own == 0 {
                culprits = Err(these);
                break;
            }
            if these == own {
                self.shut(level.slot, entity);
            }
            culprits = culprits.map(|others| others | these & !own);
        }
        self.sheet.candidates.truncate(base);
        Continue(culprits)
    }

    /// Why a candidate, who has the level's slot, does not go with the members before it.
    #[inline]
    fn objection(&mut self, level: &Level, entity: EntityId) -> Option<Slots> {
        let own = 1 << level.slot;
        for (test, slots) in &level.tests {
            let passes = match *test {
                Test::Linked(from, neighbours, to, wanted) => {
                    neighbours.include(self.members[from], self.members[to]) == wanted
                }
                Test::Compare((left, a), cmp, (right, b)) => {
                    cmp.holds(&left.of(self.members[a]), &right.of(self.members[b]))
                }
                Test::Term(term, seating) => {
                    self.seat(seating);
                    self.reader.holds(term)
                }
            };
            if !passes {
                return Some(*slots);
            }
        }
        if level.follows != 0 {
            // Counted from the focus, so that if any member of a group is in it, the first is.
            let place = |entity: EntityId| entity.index().wrapping_sub(self.focus.map_or(0, |(_, focus)| focus.first));
            if place(entity) < place(self.members[level.slot - 1]) {
                return Some(own | level.follows);
            }
        }
        ones(level.rivals.into()).find(|rival| self.members[*rival] == entity).map(|rival| own | 1 << rival)
    }

    /// Every slot is filled.
    #[inline(never)]
    fn conclude(&mut self, score: f64) -> Flow {
        let (slots, rules) = (&self.outline.slots, self.problem.rules);
        if let Some(unfit) = (0..slots.len()).find(|slot| !self.vet(*slot)) {
            return Continue(1 << unfit);
        }
        for (index, cooldown) in rules.cooldowns().iter().enumerate().filter(|(_, cooldown)| !cooldown.each) {
            let counted = || (0..slots.len()).filter(|slot| cooldown.roles.contains(&slots[*slot].role));
            let mut members: SmallVec<[_; 4]> = counted().map(|slot| self.members[slot]).collect();
            members.sort_unstable();
            if rules.cooling(index, &members) {
                return Continue(counted().fold(0, |these, slot| these | 1 << slot));
            }
        }
        if !(rules.may_refuse() && rules.refuses(&self.cast())) {
            self.keep_cast();
            self.bounds.raise(score);
        }
        if self.has_enough() { Break(()) } else { Continue((1 << slots.len()) - 1) }
    }
}
