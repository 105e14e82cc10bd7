//! Finds each situation's candidates: all its casts if they are few enough, and otherwise a sample.

use world_model::Rng;

use super::{Table, Verdict, handful};
use crate::budget::Budget;
use crate::direct::{Direct, Goal};
use crate::engine::{self, Answer};
use crate::narrowed::{Claim, Claims, Narrowed};
use crate::search::{Aim, Search};
use crate::{Cast, Problem};

/// The most casts that are listed for a situation which may start only a few scenes; its best are searched for.
const FEW: usize = 64;
const MANY: usize = 4_096;
/// Pairs can be matched exactly, so they are worth listing for longer.
const PAIRS: usize = 20_000;
/// A sample is this many sets of casts that share nobody.
const SWEEPS: usize = 3;

impl Table<'_> {
    /// Returns the entry's verdict should it start nothing.
    pub fn gather(&mut self, entry: usize, rng: &mut Rng) -> Verdict {
        let (original, budget) = (&self.entries[entry].problem, &self.budgets[entry]);
        if !original.rules.closed().is_empty() {
            return Verdict::Impossible;
        }
        let gone = self.unavailable(entry);
        let narrowed = Narrowed { problem: original, claimed: &gone, free_only: false };
        let mut problem = if gone.is_empty() { original.clone() } else { narrowed.problem() };
        problem.seed = rng.bits() ^ original.seed;
        let most = self.entries[entry].most;
        let alone = self.entries.len() == 1;
        let (mut casts, complete) = budget.portion(budget.left() / 2, |budget| list(&problem, most, alone, budget));
        if !complete && casts.is_empty() {
            match engine::find(&problem, budget) {
                Answer::Found(cast) => casts.push(cast),
                Answer::Impossible => return Verdict::Impossible,
                Answer::Unknown => return Verdict::OutOfBudget,
            }
        }
        if casts.is_empty() {
            return Verdict::Impossible;
        }
        if !complete {
            // What was listed all stars the same few.
            casts.truncate(FEW);
            self.sampled[entry] = true;
            for aim in [Aim::Likely].into_iter().chain([Aim::Required; SWEEPS - 1]).take(most) {
                problem.seed = rng.bits();
                let sweep = |budget: &Budget| sweep(&problem, aim, most.saturating_add(handful::SCENES), budget);
                casts.extend(budget.portion(budget.left() / 3, sweep));
            }
        }
        for cast in casts {
            self.add(entry, cast);
        }
        self.bidders.push(entry);
        Verdict::Outbid
    }
}

/// As many casts of required members as are worth listing for `most` scenes, and whether there are no others.
fn list(problem: &Problem, most: usize, alone: bool, budget: &Budget) -> (Vec<Cast>, bool) {
    let (limit, scarce) = if problem.required_reservations() <= 2 { (PAIRS, 128) } else { (MANY, 24) };
    // Where people are scarce, what a few scenes take decides what the others can have.
    let contested = || !alone && Search::new(problem, Aim::Required, budget).widest_pool() <= scarce;
    let limit = if most <= handful::SCENES && !contested() { FEW } else { limit };
    let direct = Direct::new(problem, Goal::List(limit + 1), budget).map(|mut direct| direct.run());
    if let Some(found) = direct.filter(|found| !found.gave_up) {
        return (found.casts, found.exhausted);
    }
    let (mut search, mut casts) = (Search::new(problem, Aim::Required, budget), Vec::new());
    while casts.len() <= limit && search.advance() {
        casts.push(search.cast());
    }
    (casts, search.is_exhausted())
}

/// Up to `most` casts that can all start together, taken as they come.
pub(super) fn sweep(problem: &Problem, aim: Aim, most: usize, budget: &Budget) -> Vec<Cast> {
    let (mut search, mut casts, mut claimed) = (Search::new(problem, aim, budget), Vec::new(), Claims::default());
    while casts.len() < most && search.advance() {
        let (cast, mut claims) = (search.cast(), Vec::new());
        Claim::each(problem, &cast, |claim| claims.push(claim));
        if claims.iter().any(|claim| claimed.contains(claim)) {
            continue;
        }
        let mut spent = Vec::new();
        for claim in &claims {
            claim.each_barred(problem, |role, entity| spent.push((role, entity)));
        }
        if !spent.is_empty() {
            search.retire(&spent);
        }
        claimed.extend(claims);
        casts.push(cast);
    }
    casts
}
