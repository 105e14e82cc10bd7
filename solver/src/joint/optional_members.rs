//! Optional members: counting what they would score when the required ones are chosen, and adding them.

use std::cmp::Reverse;

use world_model::Rng;

use super::CandidateCasts;
use super::packing;
use crate::budget::Budget;
use crate::problem::{CastRank, CastResources, verify};
use crate::search::{CastSearch, SearchAim};
use crate::{Access, Cast, CastProblem, engine};

/// With more candidates than this, a situation's best few whole casts are searched for instead of each one's.
const ONE_BY_ONE: usize = 256;
const BEST_FEW: usize = 8;

impl CastProblem<'_> {
    /// Whether an optional member might raise a cast's score.
    pub(super) fn has_scoring_room(&self, budget: &Budget) -> bool {
        let has_room = |role: &usize| {
            let seats = &self.seats[*role];
            self.pattern.plan().roles[*role].is_scored && seats.max > seats.min.max(seats.kept.len() + seats.pins.len())
        };
        let mut roles = (0..self.seats.len()).filter(has_room).peekable();
        roles.peek().is_some() && {
            let mut search = CastSearch::new(self, SearchAim::Best, budget);
            roles.any(|role| search.may_gain(role))
        }
    }
}

/// A cast of the problem that scores more than `floor`: the best that the budget finds.
fn better_than(floor: f64, problem: &CastProblem, budget: &Budget) -> Option<Cast> {
    let best = (!budget.is_spent()).then(|| engine::optimum(problem, SearchAim::Best, budget))?.casts.pop();
    best.filter(|best| CastRank::of_score(best.score).beats(CastRank::of_score(floor)))
}

/// The cast without the members whom it can spare.
pub(super) fn required(problem: &CastProblem, cast: Cast) -> Cast {
    // A member is not kept only for being in the district.
    verify::without_spare_members(&CastProblem { focus: None, ..problem.clone() }, cast, &Budget::new(u64::MAX))
}

impl CandidateCasts<'_> {
    /// Chooses again, now also among casts with the optional members who raise their score. Weight still comes first,
    /// so no such member costs another scene its start.
    pub fn weigh_optional(&mut self, mut chosen: Vec<usize>, effort: u64, rng: &mut Rng) -> Vec<usize> {
        let plain = self.items.len();
        for request in self.castable.clone() {
            let budgets = self.budgets;
            if self.requests[request].problem.has_scoring_room(&budgets[request]) {
                let cut_short = budgets[request].portion(effort / 8, |budget| {
                    self.enlarge(request, plain, budget);
                    budget.is_spent()
                });
                self.may_gain[request] |= cut_short;
            }
        }
        if self.items.len() == plain {
            return chosen;
        }
        let limits: Vec<_> = self.requests.iter().map(|request| request.most).collect();
        let packed = packing::pack(&self.items, &limits, effort / 4, rng);
        let around = (!packed.exact).then(|| self.pack_around(plain, limits, effort / 4, rng));
        for other in [packed.chosen].into_iter().chain(around) {
            if self.value(&other) > self.value(&chosen) {
                chosen = other;
            }
        }
        chosen
    }

    /// Adds a request's casts that score more with optional members. The first `plain` items have none.
    fn enlarge(&mut self, request: usize, plain: usize, budget: &Budget) {
        let (requests, before) = (self.requests, self.items.len());
        let (problem, mut claimed) = (&requests[request].problem, self.unavailable(request).into_owned());
        let mut own: Vec<_> = (0..plain).filter(|&item| self.items[item].owner == request).collect();
        let is_listed = !self.sampled[request] && own.len() <= ONE_BY_ONE;
        if is_listed {
            own.sort_by_key(|&item| Reverse(self.items[item].value));
            for item in own {
                let cast = self.cast(item);
                let larger = better_than(cast.score, &problem.without(&claimed).free_only().beside(cast), budget);
                larger.into_iter().for_each(|larger| self.add_larger(item, larger));
            }
        } else {
            for _ in 0..requests[request].most.min(BEST_FEW) {
                let Some(best) = better_than(f64::MIN, &problem.without(&claimed).free_only(), budget) else { break };
                let (least, known) = (required(problem, best.clone()), claimed.len());
                problem.claim(&best, &mut claimed);
                if best.score > least.score {
                    let item = self.add(request, least);
                    self.add_larger(item, best);
                }
                if claimed.len() == known {
                    break;
                }
            }
        }
        self.may_gain[request] = self.items.len() > before || !is_listed;
    }

    /// Takes the larger casts greedily, and packs the plain ones around them, where pairs can be matched exactly.
    fn pack_around(&self, plain: usize, mut limits: Vec<usize>, effort: u64, rng: &mut Rng) -> Vec<usize> {
        let mut larger: Vec<_> = (plain..self.items.len()).collect();
        larger.sort_by_key(|&item| Reverse(self.items[item].value));
        let mut used = rustc_hash::FxHashSet::default();
        larger.retain(|&item| {
            let item = &self.items[item];
            let fits = limits[item.owner] > 0 && item.needs.iter().all(|need| !used.contains(need));
            if fits {
                limits[item.owner] -= 1;
                used.extend(item.needs.iter().copied());
            }
            fits
        });
        let is_left = |&item: &usize| {
            limits[self.items[item].owner] > 0 && self.items[item].needs.iter().all(|need| !used.contains(need))
        };
        let left: Vec<_> = (0..plain).filter(is_left).collect();
        let items: Vec<_> = left.iter().map(|&item| self.items[item].clone()).collect();
        larger.extend(packing::pack(&items, &limits, effort, rng).chosen.into_iter().map(|index| left[index]));
        larger
    }
}

/// Gives a chosen cast the optional members who score most among those whom no other has claimed. If it `may_swap`, it
/// also changes its required members for others who bring better ones.
pub(super) fn raise_score(
    problem: &CastProblem,
    cast: &mut Cast,
    may_swap: bool,
    claimed: &mut CastResources,
    budget: &Budget,
) {
    problem.release(cast, claimed);
    let is_taken =
        |(role, member)| problem.access(role, member) == Access::Taken && !problem.seats[role].kept.contains(&member);
    // A swap is among the free, so it cannot keep one whom the cast has to take.
    let may_swap = may_swap && !cast.seats().any(is_taken);
    let free = &problem.without(claimed).free_only();
    let larger = budget.portion(budget.left() / 2, |budget| better_than(cast.score, &free.beside(cast), budget));
    larger.into_iter().for_each(|larger| *cast = larger);
    may_swap.then(|| better_than(cast.score, free, budget)).flatten().into_iter().for_each(|other| *cast = other);
    problem.claim(cast, claimed);
}

/// Adds optional members from those who are still free, until nobody more fits. False if the budget ran out first.
pub(super) fn fill(problem: &CastProblem, cast: &mut Cast, claimed: &mut CastResources, budget: &Budget) -> bool {
    if !problem.has_room(cast) {
        return true;
    }
    problem.release(cast, claimed);
    let filled = engine::fill_from_all(&problem.without(claimed), cast, SearchAim::RankedFirst, budget);
    problem.claim(cast, claimed);
    filled
}
