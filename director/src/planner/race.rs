use super::graph::Move;
use super::problem::{ActorChoice, PlanningProblem};

/// One thing that an actor may do in a state, with all that races it.
pub(super) struct Race {
    pub(super) choice: ActorChoice,
    /// The effort to expect before the state is left.
    pub(super) effort: f64,
    /// The time to expect before the state is left, in the unit of the rates.
    pub(super) time: f64,
    /// The other states that come next, with their probabilities.
    pub(super) next: Vec<(usize, f64)>,
}

impl Race {
    /// `None` if nothing would ever happen. An outcome that changes nothing starts the race again, which is solved
    /// here rather than by iterating.
    pub(super) fn new(
        problem: &PlanningProblem,
        state: usize,
        action: Option<&Move>,
        events: &[&Move],
    ) -> Option<Self> {
        let (mut total, mut leaving, mut next) = (0.0, 0.0, Vec::new());
        for step in action.into_iter().chain(events.iter().copied()) {
            let rate = problem.rules[step.rule].rate;
            total += rate;
            for &(to, probability) in step.leads.iter().filter(|(to, _)| *to != state) {
                leaving += rate * probability;
                next.push((to, rate * probability));
            }
        }
        if leaving <= 0.0 {
            return None;
        }
        for (_, share) in &mut next {
            *share /= leaving;
        }
        Some(Self {
            choice: action.map_or(ActorChoice::Wait, |step| ActorChoice::Act(step.rule)),
            effort: action.map_or(0.0, |step| problem.rules[step.rule].effort * total / leaving),
            time: 1.0 / leaving,
            next,
        })
    }

    /// The expectation of some quantity over the next state.
    pub(super) fn expect(&self, quantity: &[f64]) -> f64 {
        self.next.iter().fold(0.0, |sum, &(state, probability)| sum + probability * quantity[state])
    }
}
