//! Guesses at how many candidates each role has, by which the next role is chosen.

use super::CastSearch;
use crate::candidates::mean_degree;

/// What looking at a candidate costs, beside seating one.
const LOOK: f64 = 0.08;

impl CastSearch<'_> {
    /// The role with the fewest candidates. If `weighs`, that is for each time that it has been trouble.
    pub(super) fn next_role(
        &mut self,
        roles: impl Iterator<Item = usize>,
        required: bool,
        weighs: bool,
    ) -> Option<usize> {
        let mut best = None::<(f64, usize)>;
        for role in roles {
            if (if required { self.need(role) } else { self.room(role) }) == 0 {
                continue;
            }
            let (plan, expected) = (&self.plan.roles[role], self.expected(role));
            let failures = if weighs { self.roles[role].failures } else { 0 };
            // A role that no condition ties to another can wait: it only needs somebody to be left.
            let ties = plan.shared.len() + plan.whole.len() + usize::from(plan.shares_score && self.aim.ranks());
            let weight =
                if ties == 0 && failures == 0 { 1e-6 } else { (1.0 + failures as f64) * (1.0 + 0.25 * ties as f64) };
            let urgency = expected / weight;
            if best.is_none_or(|(least, _)| urgency < least) {
                best = Some((urgency, role));
            }
        }
        self.budget.spend(self.roles.len() as u64 / 4);
        best.map(|(_, role)| role)
    }

    /// How many candidates the role is expected to have, and a little more for the trouble of finding them.
    pub(super) fn expected(&mut self, role: usize) -> f64 {
        let state = &self.roles[role];
        let own = match self.listed(role) {
            Some(entries) if state.domain.list != role && state.domain.exact => return entries.len() as f64,
            Some(entries) if state.domain.list != role => entries.len() as f64,
            Some(_) => self.lists[role].entries.len().saturating_sub(state.ruled_out) as f64,
            None => (self.pooled(role) * (LOOK + state.passed / state.tested) - state.ruled_out as f64).max(1.0),
        };
        let density = self.density(role);
        self.cheapest_index(role, false)
            .map_or(own, |choice| own.min(choice.size as f64 * density + choice.cost as f64 * LOOK))
    }

    fn pooled(&self, role: usize) -> f64 {
        self.roles[role].pool.most as f64 * self.roles[role].pool.share
    }

    /// The share of those of its kind who suit the role.
    fn density(&self, role: usize) -> f64 {
        let state = &self.roles[role];
        self.pooled(role) / state.kind_count * state.passed / state.tested
    }

    /// Works out from the numbers of links how many in each pool will suit, until that has been seen.
    pub(super) fn guess_pass_rates(&mut self) {
        let world = self.problem.world;

        for role in 0..self.roles.len() {
            let plan = &self.plan.roles[role];
            let mut chance = 0.5f64.powi((plan.cheap.len() + plan.costly.len()).min(4) as i32);
            for tie in &plan.ties {
                // Both pools hold only those who have such links at all.
                let there = world.linked(tie.link, !tie.backwards).len().max(1) as f64;
                let partners = mean_degree(world, tie.link, tie.backwards) * (self.pooled(tie.other) / there).min(1.0);
                for wanted in 1..=self.partners_wanted(role, tie).min(3) {
                    chance *= partners / (wanted as f64 * 0.8 + partners);
                }
            }
            let state = &mut self.roles[role];
            state.passed += chance - std::mem::replace(&mut state.guessed, chance);
        }
    }
}
