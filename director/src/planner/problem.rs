use serde::{Deserialize, Serialize};
use world_model::base::mix;

/// A multiset of atoms: how many of each, by the atom's number.
pub type AtomCounts = Vec<u8>;

/// Who decides that a rule is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOwner {
    /// Nobody: it happens at its rate whenever it can.
    Chance,
    /// An actor, for his own good.
    Agent(usize),
}

impl RuleOwner {
    /// The actor whom the plan is for.
    pub(crate) const PLANNER: Self = Self::Agent(0);
}

/// What a state must and must not hold. An atom listed twice in `needs` is needed twice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateTest {
    pub needs: Vec<usize>,
    pub unless: Vec<usize>,
}

/// One way in which a rule may turn out.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundOutcome {
    /// Above 0.
    pub weight: f64,
    pub takes: Vec<usize>,
    pub gives: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroundRule {
    pub by: RuleOwner,
    pub test: StateTest,
    pub outcomes: Vec<GroundOutcome>,
    /// 0 or more. It is spent on trying, whether or not the rule wins its race.
    pub effort: f64,
    /// Above 0.
    pub rate: f64,
}

/// What the states that pass a test are worth.
#[derive(Clone, Debug, PartialEq)]
pub struct GroundDesire {
    pub test: StateTest,
    /// For each actor.
    pub worth: Vec<f64>,
    /// Nothing follows such a state.
    pub ends: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlanningProblem {
    /// For each atom, the most that a state holds; more are lost.
    pub most: Vec<u8>,
    /// How many actors there are, the planner included.
    pub actors: usize,
    pub rules: Vec<GroundRule>,
    pub desires: Vec<GroundDesire>,
}

impl StateTest {
    pub fn passes(&self, state: &[u8]) -> bool {
        let needed = |atom: usize| self.needs.iter().filter(|other| **other == atom).count();
        self.unless.iter().all(|&atom| state[atom] == 0)
            && self.needs.iter().all(|&atom| state[atom] > 0 && usize::from(state[atom]) >= needed(atom))
    }
}

impl PlanningProblem {
    pub fn after(&self, state: &[u8], outcome: &GroundOutcome) -> AtomCounts {
        let mut next = state.to_vec();
        for &atom in &outcome.takes {
            next[atom] = next[atom].saturating_sub(1);
        }
        for &atom in &outcome.gives {
            next[atom] = next[atom].saturating_add(1).min(self.most[atom]);
        }
        next
    }

    /// Of a state and of all but the `numbers`.
    pub fn shape(&self, state: &[u8]) -> u64 {
        let list =
            |digest, atoms: &Vec<usize>| atoms.iter().fold(mix(digest, u64::MAX), |d, atom| mix(d, *atom as u64));
        let test = |digest, test: &StateTest| list(list(digest, &test.needs), &test.unless);
        let counts = state.iter().zip(&self.most).map(|(count, most)| u64::from(*count) << 8 | u64::from(*most));
        let digest = self.rules.iter().fold(counts.fold(self.actors as u64, mix), |digest, rule| {
            let by = if let RuleOwner::Agent(actor) = rule.by { actor as u64 + 1 } else { 0 };
            let digest = test(mix(mix(digest, by), rule.outcomes.len() as u64), &rule.test);
            rule.outcomes.iter().fold(digest, |digest, outcome| list(list(digest, &outcome.takes), &outcome.gives))
        });
        let digest = mix(digest, self.desires.len() as u64);
        self.desires.iter().fold(digest, |digest, desire| test(mix(digest, desire.ends.into()), &desire.test))
    }

    /// Every effort, rate, weight and worth.
    pub fn numbers(&mut self) -> impl Iterator<Item = &mut f64> {
        let rules = self.rules.iter_mut().flat_map(|rule| {
            [&mut rule.effort, &mut rule.rate].into_iter().chain(rule.outcomes.iter_mut().map(|way| &mut way.weight))
        });
        rules.chain(self.desires.iter_mut().flat_map(|desire| &mut desire.worth))
    }

    /// The sum of the desires that the state meets, for each actor.
    pub fn desire(&self, state: &[u8]) -> Vec<f64> {
        let met: Vec<&GroundDesire> = self.desires.iter().filter(|desire| desire.test.passes(state)).collect();
        (0..self.actors).map(|actor| met.iter().fold(0.0, |sum, desire| sum + desire.worth[actor])).collect()
    }

    /// The first of the desires that end the matter in this state.
    pub fn ending(&self, state: &[u8]) -> Option<usize> {
        self.desires.iter().position(|desire| desire.ends && desire.test.passes(state))
    }
}

/// What an actor prefers in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ActorChoice {
    /// Nothing to come is better than this state.
    Rest,
    /// Chance or the others will do better than he could.
    Wait,
    /// Use the rule with this number.
    Act(usize),
}
