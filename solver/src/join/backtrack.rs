//! Fills one slot after another.

use std::ops::ControlFlow::{self, Break, Continue};

use world_model::EntityId;
use world_model::base::ones;

use super::level::{Level, LevelSource, LevelTest};
use super::{CastJoin, JoinGoal};
use crate::pattern::plan::{Slots, VarSlots};

/// So many words are drawn by lot, which spreads common casts evenly. The rest follow in order, which is quicker, since
/// neighbours are often linked to the same few.
const DRAWN: usize = 3;

/// The work of asking the spatial index.
const NEAR: usize = 16;

/// The search is over. Or else there is no further cast while these slots keep their members.
pub(super) type Backjump = ControlFlow<(), Slots>;

impl CastJoin<'_> {
    /// `score` is that of the members so far, if the best is wanted.
    #[inline(always)]
    pub(super) fn descend(&mut self, levels: &[Level], depth: usize, score: f64) -> Backjump {
        match levels.get(depth) {
            None => self.finish_cast(score),
            // Most end here, so it is worth sparing them the call.
            Some(level) if !self.may_have_candidates(level) => Continue(level.needs),
            Some(_) => self.draw(levels, depth, score),
        }
    }

    #[inline(always)]
    fn may_have_candidates(&mut self, level: &Level) -> bool {
        let LevelSource::Links(neighbours, from) = level.draw else { return true };
        let ends = neighbours.of(self.members[from]);
        self.budget.spend(1 + ends.len() as u64 / 4);
        ends.iter().fold(false, |any, end| any | self.is_open_to(level.slot, *end))
    }

    fn draw(&mut self, levels: &[Level], depth: usize, score: f64) -> Backjump {
        let (level, base) = (&levels[depth], self.scratch.candidates.len());
        let slot = level.slot;
        match level.draw {
            LevelSource::Everyone => return self.walk_everyone(levels, depth, score),
            LevelSource::Links(neighbours, from) => {
                for &end in neighbours.of(self.members[from]) {
                    let keep = self.scratch.candidates.len() + usize::from(self.is_open_to(slot, end));
                    // Pushing and cutting back is quicker than a branch that cannot be predicted.
                    self.scratch.candidates.push(end);
                    self.scratch.candidates.truncate(keep);
                }
            }
            LevelSource::Near(of, radius) => {
                let world = self.problem.world;
                let Some(centre) = world.pos(self.members[of]) else { return Continue(level.needs) };
                world.each_perhaps_within(centre, radius, |entity, _| self.scratch.candidates.push(entity));
                self.budget.spend((NEAR + (self.scratch.candidates.len() - base) / 2) as u64);
                // Few of them may have the slot, and a walker's position takes long to fetch.
                self.keep_open(slot, base);
                self.scratch.candidates.extract_if(base.., |entity| !world.is_within(*entity, centre, radius)).count();
            }
            LevelSource::Around(of) => {
                let world = self.problem.world;
                let Some(point) = world.pos(self.members[of]) else { return Continue(level.needs) };
                self.scratch.candidates.extend(world.perhaps_enclosing(point));
                self.budget.spend((NEAR + self.scratch.candidates.len() - base) as u64 / 2);
                self.keep_open(slot, base);
                self.scratch.candidates.extract_if(base.., |area| !world.encloses(*area, point)).count();
            }
            LevelSource::Index(via, var_slots) => {
                self.seat(var_slots);
                if !self.reader.follow(via, &mut self.scratch.candidates) {
                    self.scratch.candidates.truncate(base);
                    return Break(());
                }
                self.budget.spend((via.overhead() + (self.scratch.candidates.len() - base) / 2) as u64);
                self.keep_open(slot, base);
            }
        }
        if self.scratch.candidates.len() == base {
            return Continue(level.needs);
        }
        let (Ok(culprits) | Err(culprits)) =
            self.try_some(levels, depth, base, score)?.map(|these| these | level.needs);
        Continue(culprits)
    }

    /// Ends the search if it is time to give up.
    #[inline]
    pub(super) fn spend(&self, work: u64) -> ControlFlow<()> {
        self.budget.spend(work);
        if self.budget.spent() < self.limit { Continue(()) } else { Break(()) }
    }

    fn seat(&mut self, var_slots: &VarSlots) {
        var_slots.iter().for_each(|&(var, slot)| self.reader.vars[var] = self.members[slot]);
    }

    /// Leaves of the candidates from `base` on those who may have the slot, each once, in creation order.
    fn keep_open(&mut self, slot: usize, base: usize) {
        let mut end = base;
        for at in base..self.scratch.candidates.len() {
            let entity = self.scratch.candidates[at];
            self.scratch.candidates[end] = entity;
            end += usize::from(entity != EntityId::NOBODY && self.is_open_to(slot, entity));
        }
        self.scratch.candidates.truncate(end);
        if end > base + 1 {
            let candidates = &mut self.scratch.candidates;
            candidates[base..].sort_unstable();
            let mut last = base;
            for at in base + 1..end {
                last += usize::from(candidates[at] != candidates[last]);
                candidates[last] = candidates[at];
            }
            candidates.truncate(last + 1);
        }
    }

    fn walk_everyone(&mut self, levels: &[Level], depth: usize, score: f64) -> Backjump {
        let (slot, first, mut culprits) = (levels[depth].slot, self.scratch.numbers.len(), 0);
        self.list_words(slot);
        let end = self.scratch.numbers.len();
        self.budget.spend((end - first) as u64 / 8);
        for at in first..end {
            if self.goal != JoinGoal::Exists && at - first < DRAWN {
                self.scratch.numbers[at..end].rotate_left(self.rng.below(end - at));
            }
            let (n, base) = (self.scratch.numbers[at] as usize, self.scratch.candidates.len());
            let open = match depth {
                0 => self.open_with_score(&levels[0], n),
                _ => self.open(slot, n),
            };
            self.budget.spend(1);
            // Unless a cast comes at once, it is quicker to drop the hopeless before the rest are shuffled and scored.
            let next = levels.get(depth + 1).filter(|next| at > first && next.needs == 1 << slot);
            for entity in ones(open).map(|place| EntityId::from_index(64 * n + place)) {
                self.members[slot] = entity;
                let keep =
                    self.scratch.candidates.len() + usize::from(next.is_none_or(|next| self.may_have_candidates(next)));
                self.scratch.candidates.push(entity);
                self.scratch.candidates.truncate(keep);
            }
            match self.try_some(levels, depth, base, score)? {
                Ok(these) => culprits |= these,
                Err(these) => {
                    culprits = these;
                    break;
                }
            }
        }
        self.scratch.numbers.truncate(first);
        Continue(culprits)
    }

    /// Tries the candidates from `base` on, and drops them. Gives the earlier slots that their failures depended on, as
    /// an error if no other candidate could do better.
    #[inline]
    fn try_some(
        &mut self,
        levels: &[Level],
        depth: usize,
        base: usize,
        score: f64,
    ) -> ControlFlow<(), Result<Slots, Slots>> {
        let (level, end, mut culprits) = (&levels[depth], self.scratch.candidates.len(), Ok(0));
        self.spend((end - base) as u64)?;
        let (own, ranked) = (1 << level.slot, self.goal == JoinGoal::Best && self.sort_by_score(level, base));
        for at in base..end {
            if self.goal == JoinGoal::Any && at + 1 < end {
                self.scratch.candidates.swap(at, at + self.rng.below(end - at));
            }
            self.spend(0)?;
            let entity = self.scratch.candidates[at];
            self.members[level.slot] = entity;
            let mut score = score;
            if self.goal == JoinGoal::Best {
                score += self.score(level, entity);
                if let Some(these) = self.cannot_beat_best(levels, depth, score)? {
                    culprits = if these & own == 0 { Err(these) } else { culprits.map(|others| others | these & !own) };
                    if ranked || culprits.is_err() {
                        break;
                    }
                    continue;
                }
            }
            let these = match self.failed_check(level, entity) {
                Some(these) => these,
                None => self.descend(levels, depth + 1, score)?,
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
        self.scratch.candidates.truncate(base);
        Continue(culprits)
    }

    /// Why a candidate, who has the level's slot, does not go with the members before it.
    #[inline]
    fn failed_check(&mut self, level: &Level, entity: EntityId) -> Option<Slots> {
        let own = 1 << level.slot;
        for (test, slots) in &level.tests {
            let passes = match *test {
                LevelTest::Linked(from, neighbours, to, wanted) => {
                    neighbours.include(self.members[from], self.members[to]) == wanted
                }
                LevelTest::Compare((left, a), cmp, (right, b)) => {
                    cmp.holds(&left.of(self.members[a]), &right.of(self.members[b]))
                }
                LevelTest::Term(term, var_slots) => {
                    self.seat(var_slots);
                    self.reader.holds(term)
                }
            };
            if !passes {
                return Some(*slots);
            }
        }
        if level.follows != 0 {
            // The focus comes first, so that if any member of a group is in it, the first is.
            let place = |entity| (self.focus.is_some_and(|(_, focus)| !focus.contains(entity)), entity);
            if place(entity) < place(self.members[level.slot - 1]) {
                return Some(own | level.follows);
            }
        }
        ones(level.rivals.into()).find(|rival| self.members[*rival] == entity).map(|rival| own | 1 << rival)
    }

    /// Every slot is filled.
    #[inline(never)]
    fn finish_cast(&mut self, score: f64) -> Backjump {
        let (slots, rules) = (&self.slot_plan.slots, self.problem.rules);
        if let Some(unfit) = (0..slots.len()).find(|slot| !self.passes_last_tests(*slot)) {
            return Continue(1 << unfit);
        }
        if let JoinGoal::Members(slot) = self.goal {
            return self.keep_member(slot);
        }
        for (index, cooldown) in rules.cooldowns().iter().enumerate().filter(|(_, cooldown)| !cooldown.each) {
            let counted = || (0..slots.len()).filter(|slot| cooldown.roles.contains(&slots[*slot].role));
            if self.problem.is_cooling(index, counted().map(|slot| self.members[slot])) {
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
