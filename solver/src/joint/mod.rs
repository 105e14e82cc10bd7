//! Casts several situations together: lists candidates for each, packs them, and adds the optional members.

mod candidate_casts;
mod chance;
mod exact_small;
mod listing;
mod optional_members;
mod packing;
mod priorities;
mod top_up;

use candidate_casts::CandidateCasts;
pub use chance::Chance;
use world_model::Rng;

use crate::budget::Budget;
use crate::problem::{CastResources, verify};
use crate::{Cast, CastProblem};

/// One situation that is due.
#[derive(Clone)]
pub struct JointRequest<'a> {
    pub problem: CastProblem<'a>,
    pub priority: i64,
    pub weight: f64,
    /// How many scenes it may start.
    pub most: usize,
    /// `None` if every scene that it is given goes ahead.
    pub chance: Option<Chance>,
}

/// How a situation fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointVerdict {
    Started,
    /// Proved to have no cast, whatever the others do.
    Impossible,
    /// It has casts, but their members went to other situations.
    LostMembers,
    /// Every scene that it was given lost its draw.
    LostDraw,
    /// No cast was found, and none was ruled out.
    OutOfBudget,
}

#[derive(Clone, Debug)]
pub struct JointOutcome {
    /// From the best to the worst.
    pub casts: Vec<Cast>,
    pub verdict: JointVerdict,
    /// Whether the budget ran out before the casts had all their optional members.
    pub unfilled: bool,
    /// How many scenes lost their draws.
    pub lost_draws: usize,
    pub work: u64,
}

/// What is settled so far.
struct JointState<'a> {
    /// Each one's `most` is less the scenes that have been drawn for.
    requests: Vec<JointRequest<'a>>,
    outcomes: Vec<JointOutcome>,
    claimed: CastResources,
    /// For each request, what its scenes claimed that lost their draws. It gets no second draw for those.
    passed_over: Vec<CastResources>,
    /// For each request, whether optional members may raise its score.
    may_gain: Vec<bool>,
    rng: Rng,
    budget: u64,
    effort: u64,
}

/// Chooses the scenes to start: one outcome for each request, in order.
///
/// Each request has `budget` to itself for finding casts, and as much again for its optional members. `effort` is for
/// choosing among the casts.
pub fn joint(requests: &[JointRequest<'_>], seed: u64, budget: u64, effort: u64) -> Vec<JointOutcome> {
    let none =
        JointOutcome { casts: Vec::new(), verdict: JointVerdict::Impossible, unfilled: false, lost_draws: 0, work: 0 };
    let mut state = JointState {
        requests: requests.to_vec(),
        outcomes: vec![none; requests.len()],
        claimed: CastResources::default(),
        passed_over: vec![CastResources::default(); requests.len()],
        may_gain: vec![false; requests.len()],
        rng: Rng::new(seed),
        budget,
        effort,
    };
    let rounds = priorities::rounds(requests);
    for (number, round) in rounds.iter().enumerate() {
        state.cast_round(round.clone(), number == 0, number + 1 == rounds.len());
    }
    state.add_optional(rounds.iter().flatten().map(|&(request, _)| request));
    state.outcomes
}

impl JointState<'_> {
    /// Those whom a lost draw frees are offered to the other requests that draw, with every scene so far left as it is,
    /// so that no shuffling of people wins a second draw. The requests that do not draw are then cast afresh.
    fn cast_round(&mut self, mut round: priorities::PriorityRound, is_first: bool, is_last: bool) {
        let mut rivals = self.choose(&mut round, is_first, is_last);
        if rivals.is_empty() {
            return;
        }
        let mut certain = round.clone();
        certain.retain(|&(request, _)| self.requests[request].chance.is_none());
        while rivals.iter().any(|&request| self.requests[request].chance.is_some()) {
            round.retain(|&(request, _)| self.requests[request].most > 0);
            rivals = self.choose(&mut round, false, false);
        }
        for &(index, _) in &certain {
            let (request, casts) = (&mut self.requests[index], std::mem::take(&mut self.outcomes[index].casts));
            casts.iter().for_each(|cast| request.problem.release(cast, &mut self.claimed));
            request.most += casts.len();
        }
        self.choose(&mut certain, false, is_last);
    }

    /// Chooses scenes and draws for them. It leaves in `round` the requests that have candidates, and returns those
    /// that may have a use for someone whom a lost draw has freed.
    fn choose(&mut self, round: &mut priorities::PriorityRound, is_first: bool, is_last: bool) -> Vec<usize> {
        let budgets: Vec<_> = self.requests.iter().map(|_| Budget::new(self.budget)).collect();
        let mut chances: Vec<_> = self.requests.iter().map(|request| request.chance.clone()).collect();
        let mut candidates = CandidateCasts::new(&self.requests, round, &budgets, &self.claimed, &self.passed_over);
        for &(request, _) in &*round {
            let (verdict, outcome) = (candidates.list_casts(request, &mut self.rng), &mut self.outcomes[request]);
            // Only the first choice sees everyone, so a later one proves nothing.
            if outcome.verdict != JointVerdict::LostDraw {
                outcome.verdict =
                    if verdict == JointVerdict::Impossible && !is_first { JointVerdict::LostMembers } else { verdict };
            }
        }
        let mut chosen = candidates.choose(self.effort, &mut self.rng);
        if is_last {
            chosen = candidates.weigh_optional(chosen, self.effort, &mut self.rng);
        }
        chosen.sort_by_key(|&item| std::cmp::Reverse(candidates.items[item].value));
        let goes_ahead = |item: &usize| chances[candidates.items[*item].owner].as_mut().is_none_or(Chance::draw);
        let (won, lost): (Vec<_>, Vec<_>) = chosen.into_iter().partition(goes_ahead);
        let mut rivals = candidates.rivals_of(&lost);
        let [won, lost] = [won, lost].map(|items| candidates.take_casts(items));
        round.retain(|(request, _)| candidates.castable.contains(request));
        self.may_gain.iter_mut().zip(&candidates.may_gain).for_each(|(known, may)| *known |= *may || !is_last);

        for (index, (request, chance)) in self.requests.iter_mut().zip(chances).enumerate() {
            request.chance = chance;
            self.outcomes[index].work += budgets[index].spent();
        }
        for (request, cast) in lost {
            self.requests[request].problem.claim(&cast, &mut self.passed_over[request]);
            self.requests[request].most -= 1;
            self.outcomes[request].verdict = JointVerdict::LostDraw;
            self.outcomes[request].lost_draws += 1;
        }
        won.iter().for_each(|(request, _)| self.requests[*request].most -= 1);
        // One that does not draw may be at its cap, and still get a better cast.
        rivals.retain(|&request| self.requests[request].most > 0 || self.requests[request].chance.is_none());
        for (index, cast) in won {
            let problem = &self.requests[index].problem;
            let cast = if rivals.is_empty() { cast } else { optional_members::required(problem, cast) };
            problem.claim(&cast, &mut self.claimed);
            self.outcomes[index].casts.push(cast);
        }
        rivals
    }

    /// First those who raise a score, and then whoever else fits. `order` is from the highest priority down.
    fn add_optional(&mut self, order: impl Iterator<Item = usize> + Clone) {
        for index in order.clone().filter(|&index| self.may_gain[index]) {
            let (request, outcome, budget) =
                (&self.requests[index], &mut self.outcomes[index], Budget::new(self.budget / 4));
            if outcome.casts.is_empty() || !request.problem.has_scoring_room(&budget) {
                continue;
            }
            // Only reservations keep two of a request's casts from becoming the same.
            let may_swap = outcome.casts.len() == 1 || request.problem.required_reservations() > 0;
            // Whoever lost a draw must not get a winner's scene.
            let own = request.problem.without(&self.passed_over[index]);
            for cast in &mut outcome.casts {
                optional_members::raise_score(&own, cast, may_swap, &mut self.claimed, &budget);
            }
            outcome.work += budget.spent();
        }
        for index in order {
            let (problem, outcome, budget) =
                (&self.requests[index].problem, &mut self.outcomes[index], Budget::new(self.budget));
            if outcome.casts.is_empty() {
                continue;
            }
            outcome.casts.retain_mut(|cast| {
                outcome.unfilled |= !optional_members::fill(problem, cast, &mut self.claimed, &budget);
                verify::recheck(problem, cast)
            });
            outcome.verdict = if outcome.casts.is_empty() { JointVerdict::OutOfBudget } else { JointVerdict::Started };
            outcome.work += budget.spent();
        }
    }
}

impl CandidateCasts<'_> {
    /// The candidates to start, of which more may be found on the way.
    fn choose(&mut self, effort: u64, rng: &mut Rng) -> Vec<usize> {
        if self.items.is_empty() {
            return Vec::new();
        }
        let limits: Vec<_> = self.requests.iter().map(|request| request.most).collect();
        let packing::PackResult { mut chosen, exact } = packing::pack(&self.items, &limits, effort, rng);
        let sampled = self.sampled.contains(&true);
        if sampled {
            chosen = self.top_up(chosen, rng);
        }
        if (sampled || !exact) && chosen.len() <= exact_small::SCENES {
            chosen = exact_small::improve(self, chosen, effort);
        }
        chosen
    }
}
