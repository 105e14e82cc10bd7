//! Planning that can be put down and taken up again.
//!
//! The planner's functions are `async` only so that the compiler keeps their place. Nothing waits, and no executor runs.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};

use super::graph::TooLarge;
use super::meter::Meter;
use super::plan::Policy;
use super::problem::PlanningProblem;

/// The making of one plan.
pub struct PlanSearch {
    meter: Arc<Meter>,
    rest: Pin<Box<dyn Future<Output = Result<Policy, TooLarge>> + Send>>,
}

impl PlanSearch {
    pub fn new(problem: &PlanningProblem, first: &[u8]) -> Self {
        let (meter, problem, first) = (Arc::<Meter>::default(), problem.clone(), first.to_vec());
        Self { meter: meter.clone(), rest: Box::pin(async move { Policy::make(&problem, &first, &meter).await }) }
    }

    /// The work that it has done, or is about to.
    pub fn spent(&self) -> u64 {
        self.meter.spent.load(Relaxed)
    }

    /// Gives the plan if all of it takes no more work than is `allowed`, and otherwise itself, having done that much.
    pub fn run(mut self, allowed: u64) -> Result<Result<Policy, TooLarge>, Self> {
        self.meter.allowed.store(allowed, Relaxed);
        match self.rest.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(plan) => Ok(plan),
            Poll::Pending => Err(self),
        }
    }
}

impl Policy {
    /// All at once.
    pub fn new(problem: &PlanningProblem, first: &[u8]) -> Result<Self, TooLarge> {
        PlanSearch::new(problem, first).run(u64::MAX).unwrap_or(Err(TooLarge::Work))
    }
}
