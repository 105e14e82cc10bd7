//! Casts several situations together: lists candidates for each, packs them, and adds the optional members.

mod candidates;
mod handful;
mod table;
mod top_up;
mod weights;

use table::Table;
use world_model::Rng;

use crate::budget::Budget;
use crate::narrowed::{Claim, Claims, Narrowed};
use crate::search::Aim;
use crate::{Cast, Problem, engine, verify};

/// One situation that is due.
#[derive(Clone)]
pub struct Entry<'a> {
    pub problem: Problem<'a>,
    pub priority: i64,
    pub weight: f64,
    /// How many scenes it may start.
    pub most: usize,
}

/// How a situation fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Started,
    /// Proved to have no cast, whatever the others do.
    Impossible,
    /// It has casts, but their members went to other situations.
    Outbid,
    /// No cast was found, and none was ruled out.
    OutOfBudget,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// From the best to the worst.
    pub casts: Vec<Cast>,
    pub verdict: Verdict,
    pub work: u64,
}

/// Chooses the scenes to start: one outcome for each entry, in order.
///
/// Each entry has `budget` to itself for finding casts, and as much again for its optional members.
pub fn joint(entries: &[Entry<'_>], seed: u64, budget: u64) -> Vec<Outcome> {
    let budgets: Vec<_> = entries.iter().map(|_| Budget::new(budget)).collect();
    let mut outcomes = vec![Outcome { casts: Vec::new(), verdict: Verdict::Impossible, work: 0 }; entries.len()];
    let (mut rng, mut claimed) = (Rng::new(seed), Claims::default());
    let rounds = weights::rounds(entries);
    for (number, round) in rounds.iter().enumerate() {
        let mut table = Table::new(entries, round, &budgets, &claimed);
        for &(entry, _) in round {
            let verdict = table.gather(entry, &mut rng);
            // A later round does not see those whom an earlier one took, so it proves nothing.
            let unproved = verdict == Verdict::Impossible && number > 0;
            outcomes[entry].verdict = if unproved { Verdict::Outbid } else { verdict };
        }
        let chosen = table.choose(budget, &mut rng);
        for (entry, cast) in table.into_casts(chosen) {
            Claim::each(&entries[entry].problem, &cast, |claim| _ = claimed.insert(claim));
            outcomes[entry].casts.push(cast);
        }
    }
    for &(entry, _) in rounds.iter().flatten() {
        let (outcome, filling) = (&mut outcomes[entry], Budget::new(budget));
        if !outcome.casts.is_empty() {
            outcome.casts.retain_mut(|cast| finish(&entries[entry].problem, cast, &mut claimed, &filling));
            outcome.verdict = if outcome.casts.is_empty() { Verdict::OutOfBudget } else { Verdict::Started };
        }
        outcome.work = budgets[entry].spent() + filling.spent();
    }
    outcomes
}

/// Adds a cast's optional members from those who are still free. Returns whether it then passes the last check.
fn finish(problem: &Problem, cast: &mut Cast, claimed: &mut Claims, budget: &Budget) -> bool {
    if problem.has_room(cast) {
        Claim::each(problem, cast, |claim| _ = claimed.remove(&claim));
        let others = Narrowed { problem, claimed, free_only: true };
        engine::fill(&others.problem(), cast, Aim::Likely, budget);
        Claim::each(problem, cast, |claim| _ = claimed.insert(claim));
    }
    verify::recheck(problem, cast)
}
