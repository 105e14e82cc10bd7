//! Drawing from a deck. A situation is drawn by its odds and then cast; one that has no cast is put aside, and the draw
//! is made again. That gives each its share among those that can be cast, and searches for few of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use solver::{Rules, Status};
use world_model::{Cause, Eval, Name, Rng};

use super::SceneContext;
use crate::casting::{Chosen, LiveRules, problem};
use crate::spec::{Deck, Pins, Situation};

impl SceneContext<'_> {
    pub(super) fn draw_from_due_decks(&mut self) {
        let (library, now) = (self.scenes.situation_library.clone(), self.world.now());
        for name in self.scenes.decks.states.keys_where(|_, state| state.due <= now) {
            let Some((deck, situations)) = library.decks.get(&name) else {
                self.scenes.decks.states.remove(&name);
                continue;
            };
            self.scenes
                .decks
                .states
                .edit(&name)
                .into_iter()
                .for_each(|state| state.due = now.next_multiple(deck.every));
            if deck.when.as_ref().is_none_or(|when| Eval::new(self.world, &[]).holds(when)) {
                self.draw_in_time(deck, situations);
            }
        }
    }

    /// It draws as often as the highest rate asks, and each draw goes ahead by its own rate's share of that. So a rate
    /// changes how often its own situations start, and no others.
    fn draw_in_time(&mut self, deck: &Deck, situations: &[Arc<Situation>]) {
        let highest = situations.iter().map(|situation| self.scenes.factors(situation).1).fold(0.0, f64::max);
        let mut rng = Rng::keyed(self.world.seed(), "deck", deck.name.digest(), self.world.now());
        let mut open = situations.to_vec();
        for _ in 0..(deck.draw as f64 * highest + rng.unit()) as usize {
            let Some((situation, chosen)) = self.draw(deck, &mut open, &Pins::new(), &mut rng) else { break };
            if rng.chance(situation.chance * self.scenes.factors(&situation).1 / highest) {
                self.note_passed_over(&open, &situation);
                self.start_drawn(deck, &situation, chosen, Cause::Clock);
            }
        }
    }

    fn cast_alone(&self, situation: &Situation, pins: &Pins) -> Result<Chosen, Status> {
        let live = LiveRules::automatic(self.scenes, self.world, situation);
        if !live.closed().is_empty() {
            return Err(Status::Blocked);
        }
        let (problem, budget) =
            (problem(situation, self.world, pins, Some(&live)), self.world.schema().settings.casting_budget);
        self.scenes.choose_or_make(self.world, &problem, situation.pattern.spawns(), budget)
    }

    /// Takes out of `open` those that it finds to have no cast.
    pub(crate) fn draw(
        &mut self,
        deck: &Deck,
        open: &mut Vec<Arc<Situation>>,
        pins: &Pins,
        rng: &mut Rng,
    ) -> Option<(Arc<Situation>, Chosen)> {
        let recent = self.scenes.decks.states.get(&deck.name).map(|state| state.recent.clone()).unwrap_or_default();
        let odds = |situation: &Arc<Situation>| {
            situation.odds.as_ref().map_or(1.0, |odds| Eval::new(self.world, &[]).score(odds))
                * self.scenes.factors(situation).0
        };
        // The more lately it was drawn, the higher this is.
        let lateness = |situation: &Arc<Situation>| recent.iter().rposition(|name| *name == situation.name);
        let mut entries: Vec<_> = open.iter().map(|situation| (odds(situation), lateness(situation))).collect();
        loop {
            let least = entries.iter().filter(|(odds, _)| *odds > 0.0).map(|(_, lateness)| *lateness).min()?;
            let weights: Vec<_> =
                entries.iter().map(|(odds, lateness)| if *lateness == least { *odds } else { 0.0 }).collect();
            let drawn = rng.weighted(&weights)?;
            match self.cast_alone(&open[drawn], pins) {
                Ok(chosen) => return Some((open[drawn].clone(), chosen)),
                Err(Status::OutOfBudget) => self.report_out_of_budget(&open[drawn].name),
                Err(_) => {}
            }
            open.remove(drawn);
            entries.remove(drawn);
        }
    }

    pub(crate) fn start_drawn(&mut self, deck: &Deck, situation: &Arc<Situation>, chosen: Chosen, cause: Cause) -> u64 {
        if let Some(state) = self.scenes.decks.states.edit(&deck.name) {
            state.recent.push(situation.name.clone());
            state.recent.drain(..state.recent.len().saturating_sub(deck.recent));
        }
        self.begin(situation, chosen, situation.priority, &BTreeMap::new(), cause)
    }

    /// In a rehearsal, notes those that have never started and could have now.
    fn note_passed_over(&mut self, open: &[Arc<Situation>], drawn: &Situation) {
        /// Each costs a search, and so many tell enough.
        const ENOUGH: u64 = 20;
        let has_started =
            |name: &Name| self.scenes.try_schedule.states.get(name).is_some_and(|state| state.tally.started > 0);
        let is_news = |name: &Name| {
            *name != drawn.name
                && !has_started(name)
                && self.scenes.defeats(name).map(|(_, count)| count).sum::<u64>() < ENOUGH
        };
        let others = open.iter().take_while(|_| self.scenes.announce_quiet).filter(|other| is_news(&other.name));
        for loser in others.filter(|other| self.cast_alone(other, &Pins::new()).is_ok()).collect::<Vec<_>>() {
            *self.scenes.defeats.or_default((loser.name.clone(), drawn.name.clone())) += 1;
        }
    }
}
