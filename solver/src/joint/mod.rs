//! Casts several situations together: lists candidates for each, packs them, and adds the optional members.

mod candidates;
mod chance;
mod handful;
mod optional;
mod table;
mod top_up;
mod weights;

pub use chance::Chance;
use table::Table;
use world_model::Rng;

use crate::budget::Budget;
use crate::narrowed::{Claim, Claims, Narrowed};
use crate::{Cast, Problem, verify};

/// One situation that is due.
#[derive(Clone)]
pub struct Entry<'a> {
    pub problem: Problem<'a>,
    pub priority: i64,
    pub weight: f64,
    /// How many scenes it may start.
    pub most: usize,
    /// `None` if every scene that it is given goes ahead.
    pub chance: Option<Chance>,
}

/// How a situation fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Started,
    /// Proved to have no cast, whatever the others do.
    Impossible,
    /// It has casts, but their members went to other situations.
    Outbid,
    /// Every scene that it was given lost its draw.
    Unlucky,
    /// No cast was found, and none was ruled out.
    OutOfBudget,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// From the best to the worst.
    pub casts: Vec<Cast>,
    pub verdict: Verdict,
    /// Whether the budget ran out before the casts had all their optional members.
    pub unfilled: bool,
    pub work: u64,
}

/// What is settled so far.
struct Casting<'a> {
    /// Each one's `most` is less the scenes that have been drawn for.
    entries: Vec<Entry<'a>>,
    outcomes: Vec<Outcome>,
    claimed: Claims,
    /// For each entry, what its scenes claimed that lost their draws. It gets no second draw for those.
    passed_over: Vec<Claims>,
    /// For each entry, whether optional members may raise its score.
    may_gain: Vec<bool>,
    rng: Rng,
    budget: u64,
}

/// Chooses the scenes to start: one outcome for each entry, in order.
///
/// Each entry has `budget` to itself for finding casts, and as much again for its optional members.
pub fn joint(entries: &[Entry<'_>], seed: u64, budget: u64) -> Vec<Outcome> {
    let none = Outcome { casts: Vec::new(), verdict: Verdict::Impossible, unfilled: false, work: 0 };
    let mut casting = Casting {
        entries: entries.to_vec(),
        outcomes: vec![none; entries.len()],
        claimed: Claims::default(),
        passed_over: vec![Claims::default(); entries.len()],
        may_gain: vec![false; entries.len()],
        rng: Rng::new(seed),
        budget,
    };
    let rounds = weights::rounds(entries);
    for (number, round) in rounds.iter().enumerate() {
        casting.cast_round(round.clone(), number == 0, number + 1 == rounds.len());
    }
    casting.add_optional(rounds.iter().flatten().map(|&(entry, _)| entry));
    casting.outcomes
}

impl Casting<'_> {
    /// Those whom a lost draw frees are offered to the other entries that draw, with every scene so far left as it is, so
    /// that no shuffling of people wins a second draw. The entries that do not draw are then cast afresh.
    fn cast_round(&mut self, mut round: weights::Round, is_first: bool, is_last: bool) {
        let mut rivals = self.choose(&mut round, is_first, is_last);
        if rivals.is_empty() {
            return;
        }
        let mut certain = round.clone();
        certain.retain(|&(entry, _)| self.entries[entry].chance.is_none());
        while rivals.iter().any(|&entry| self.entries[entry].chance.is_some()) {
            round.retain(|&(entry, _)| self.entries[entry].most > 0);
            rivals = self.choose(&mut round, false, false);
        }
        for &(index, _) in &certain {
            let (entry, casts) = (&mut self.entries[index], std::mem::take(&mut self.outcomes[index].casts));
            casts.iter().for_each(|cast| Claim::each(&entry.problem, cast, |claim| _ = self.claimed.remove(&claim)));
            entry.most += casts.len();
        }
        self.choose(&mut certain, false, is_last);
    }

    /// Chooses scenes and draws for them. It leaves in `round` the entries that have candidates, and returns those that
    /// may have a use for someone whom a lost draw has freed.
    fn choose(&mut self, round: &mut weights::Round, is_first: bool, is_last: bool) -> Vec<usize> {
        let budgets: Vec<_> = self.entries.iter().map(|_| Budget::new(self.budget)).collect();
        let mut chances: Vec<_> = self.entries.iter().map(|entry| entry.chance.clone()).collect();
        let mut table = Table::new(&self.entries, round, &budgets, &self.claimed, &self.passed_over);
        for &(entry, _) in &*round {
            let (verdict, outcome) = (table.gather(entry, &mut self.rng), &mut self.outcomes[entry]);
            // Only the first choice sees everyone, so a later one proves nothing.
            if outcome.verdict != Verdict::Unlucky {
                outcome.verdict = if verdict == Verdict::Impossible && !is_first { Verdict::Outbid } else { verdict };
            }
        }
        let mut chosen = table.choose(self.budget, &mut self.rng);
        if is_last {
            chosen = table.weigh_optional(chosen, self.budget, &mut self.rng);
        }
        chosen.sort_by_key(|&item| std::cmp::Reverse(table.items[item].worth));
        let goes_ahead = |item: &usize| chances[table.items[*item].owner].as_mut().is_none_or(Chance::draw);
        let (won, lost): (Vec<_>, Vec<_>) = chosen.into_iter().partition(goes_ahead);
        let mut rivals = table.rivals_of(&lost);
        let [won, lost] = [won, lost].map(|items| table.take_casts(items));
        round.retain(|(entry, _)| table.bidders.contains(entry));
        self.may_gain.iter_mut().zip(&table.may_gain).for_each(|(known, may)| *known |= *may || !is_last);

        for (index, (entry, chance)) in self.entries.iter_mut().zip(chances).enumerate() {
            entry.chance = chance;
            self.outcomes[index].work += budgets[index].spent();
        }
        for (entry, cast) in lost {
            Claim::each(&self.entries[entry].problem, &cast, |claim| _ = self.passed_over[entry].insert(claim));
            self.entries[entry].most -= 1;
            self.outcomes[entry].verdict = Verdict::Unlucky;
        }
        won.iter().for_each(|(entry, _)| self.entries[*entry].most -= 1);
        // One that does not draw may be at its cap, and still get a better cast.
        rivals.retain(|&entry| self.entries[entry].most > 0 || self.entries[entry].chance.is_none());
        for (index, cast) in won {
            let problem = &self.entries[index].problem;
            let cast = if rivals.is_empty() { cast } else { optional::required(problem, cast) };
            Claim::each(problem, &cast, |claim| _ = self.claimed.insert(claim));
            self.outcomes[index].casts.push(cast);
        }
        rivals
    }

    /// First those who raise a score, and then whoever else fits. `order` is from the highest priority down.
    fn add_optional(&mut self, order: impl Iterator<Item = usize> + Clone) {
        for index in order.clone().filter(|&index| self.may_gain[index]) {
            let (entry, outcome, budget) =
                (&self.entries[index], &mut self.outcomes[index], Budget::new(self.budget / 4));
            if outcome.casts.is_empty() || !entry.problem.has_scoring_room(&budget) {
                continue;
            }
            // Only reservations keep two of an entry's casts from becoming the same.
            let may_swap = outcome.casts.len() == 1 || entry.problem.required_reservations() > 0;
            // Whoever lost a draw must not get a winner's scene.
            let own = Narrowed { problem: &entry.problem, claimed: &self.passed_over[index], free_only: false };
            for cast in &mut outcome.casts {
                optional::raise_score(&own.problem(), cast, may_swap, &mut self.claimed, &budget);
            }
            outcome.work += budget.spent();
        }
        for index in order {
            let (problem, outcome, budget) =
                (&self.entries[index].problem, &mut self.outcomes[index], Budget::new(self.budget));
            if outcome.casts.is_empty() {
                continue;
            }
            outcome.casts.retain_mut(|cast| {
                outcome.unfilled |= !optional::fill(problem, cast, &mut self.claimed, &budget);
                verify::recheck(problem, cast)
            });
            outcome.verdict = if outcome.casts.is_empty() { Verdict::OutOfBudget } else { Verdict::Started };
            outcome.work += budget.spent();
        }
    }
}
