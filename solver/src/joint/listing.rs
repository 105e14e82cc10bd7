//! Finds each situation's candidates: all its casts if they are few enough, and otherwise a sample.

use world_model::Rng;

use super::{CandidateCasts, JointVerdict, exact_small};
use crate::budget::Budget;

use crate::problem::{CastResource, CastResources};
use crate::search::{CastSearch, SearchAim};
use crate::solution::FindResult;
use crate::{Cast, CastProblem, Solution, engine};

/// The most casts that are listed for a situation which may start only a few scenes; its best are searched for.
const FEW: usize = 64;
const MANY: usize = 4_096;
/// Pairs can be matched exactly, so they are worth listing for longer.
const PAIRS: usize = 20_000;
/// A sample is this many sets of casts that share nobody.
const SAMPLES: usize = 3;

impl CandidateCasts<'_> {
    /// Returns the request's verdict should it start nothing.
    pub fn list_casts(&mut self, request: usize, rng: &mut Rng) -> JointVerdict {
        let (original, budget) = (&self.requests[request].problem, &self.budgets[request]);
        if !original.rules.closed().is_empty() {
            return JointVerdict::Impossible;
        }
        let gone = self.unavailable(request);

        let mut problem = if gone.is_empty() { original.clone() } else { original.without(&gone) };
        problem.seed = rng.bits() ^ original.seed;
        let most = self.requests[request].most;
        let alone = self.requests.len() == 1;
        let (mut casts, complete) = budget.portion(budget.left() / 2, |budget| list(&problem, most, alone, budget));
        if !complete && casts.is_empty() {
            match engine::find(&problem, budget) {
                FindResult::Found(cast) => casts.push(cast),
                FindResult::Impossible => return JointVerdict::Impossible,
                FindResult::Unknown => return JointVerdict::OutOfBudget,
            }
        }
        if casts.is_empty() {
            return JointVerdict::Impossible;
        }
        if !complete {
            // All that was listed has the same few members.
            casts.truncate(FEW);
            self.sampled[request] = true;
            for aim in [SearchAim::RankedFirst].into_iter().chain([SearchAim::Required; SAMPLES - 1]).take(most) {
                problem.seed = rng.bits();
                let sample =
                    |budget: &Budget| disjoint_casts(&problem, aim, most.saturating_add(exact_small::SCENES), budget);
                casts.extend(budget.portion(budget.left() / 3, sample));
            }
        }
        for cast in casts {
            self.add(request, cast);
        }
        self.castable.push(request);
        JointVerdict::LostMembers
    }
}

/// As many casts of required members as are worth listing for `most` scenes, and whether there are no others.
fn list(problem: &CastProblem, most: usize, alone: bool, budget: &Budget) -> (Vec<Cast>, bool) {
    let (limit, scarce) = if problem.required_reservations() <= 2 { (PAIRS, 128) } else { (MANY, 24) };
    // Where people are scarce, what a few scenes take decides what the others can have.
    let contested = || !alone && CastSearch::new(problem, SearchAim::Required, budget).widest_pool() <= scarce;
    let limit = if most <= exact_small::SCENES && !contested() { FEW } else { limit };
    let Solution { casts, complete, .. } = engine::list_required(problem, limit + 1, budget);
    (casts, complete)
}

/// Up to `most` casts that can all start together, taken as they come.
pub(super) fn disjoint_casts(problem: &CastProblem, aim: SearchAim, most: usize, budget: &Budget) -> Vec<Cast> {
    let (mut search, mut casts, mut claimed) =
        (CastSearch::new(problem, aim, budget), Vec::new(), CastResources::default());
    while casts.len() < most && search.advance() {
        let (cast, mut resources) = (search.cast(), Vec::new());
        CastResource::each(problem, &cast, |resource| resources.push(resource));
        if resources.iter().any(|resource| claimed.contains(resource)) {
            continue;
        }
        let mut spent = Vec::new();
        for resource in &resources {
            resource.each_barred(problem, |role, entity| spent.push((role, entity)));
        }
        if !spent.is_empty() {
            search.retire(&spent);
        }
        claimed.extend(resources);
        casts.push(cast);
    }
    casts
}
