use std::collections::BTreeMap;

use varisat::{ExtendFormula, Lit, ProofFormat, Solver};
use world_model::EntityId;

use super::meter::ProofMeter;
use crate::budget::Budget;
use crate::candidates::TermReader;
use crate::pattern::plan::PlanClause;
use crate::search::{CastSearch, SearchAim};
use crate::{Cast, CastProblem};

/// The most pairs of a role and a candidate.
const MOST_CHOICES: usize = 1_500;
const MOST_CLAUSES: usize = 1_000_000;
/// What adding a clause costs, in units of work.
const CLAUSE_WORK: u64 = 8;

pub(super) struct Encoding<'a> {
    pub solver: Solver<'a>,
    /// For each condition, a literal that puts it in force.
    pub selectors: Vec<Lit>,
    problem: &'a CastProblem<'a>,
    budget: &'a Budget,
    /// For each role, its candidates, each with the literal that casts it.
    choices: Vec<Vec<(EntityId, Lit)>>,
}

impl<'a> Encoding<'a> {
    /// `None` if it would be too large.
    pub fn new(problem: &'a CastProblem<'a>, narrowing: &CastProblem, budget: &'a Budget) -> Option<Self> {
        let candidates = candidates(narrowing, budget)?;
        let plan = problem.pattern.plan();
        let clauses = || {
            plan.clauses
                .iter()
                .filter(|clause| clause.lists.is_empty() && clause.binds.len() <= 2 && problem.tests(clause.condition))
        };
        let tuples =
            clauses().map(|clause| clause.binds.iter().map(|bind| candidates[bind.role].len()).product::<usize>());
        let counters =
            candidates.iter().zip(&problem.seats).map(|(list, seats)| 4 * list.len() * (seats.max.min(list.len()) + 2));
        let size = tuples.chain(counters).sum::<usize>();
        if size > MOST_CLAUSES || size as u64 * CLAUSE_WORK > budget.left() {
            return None;
        }

        let mut solver = Solver::new();
        solver.write_proof(ProofMeter(budget), ProofFormat::Varisat);
        let selectors = problem.pattern.conditions().iter().map(|_| solver.new_lit()).collect();
        let choices =
            candidates.iter().map(|list| list.iter().map(|&entity| (entity, solver.new_lit())).collect()).collect();
        let mut encoding = Self { solver, selectors, problem, budget, choices };
        encoding.add_roles();
        let mut reader = TermReader::new(problem, budget);
        clauses().for_each(|clause| encoding.add_tuples(clause, &mut reader, &mut Vec::new()));
        (!budget.is_spent()).then_some(encoding)
    }

    fn add(&mut self, clause: &[Lit]) {
        self.budget.spend(CLAUSE_WORK);
        self.solver.add_clause(clause);
    }

    fn add_roles(&mut self) {
        let mut parts = BTreeMap::<EntityId, Vec<Lit>>::new();
        for (role, seats) in self.problem.seats.iter().enumerate() {
            let choices = self.choices[role].clone();
            let among = |wanted: &dyn Fn(EntityId) -> bool| -> Vec<_> {
                choices.iter().filter(|(entity, _)| wanted(*entity)).map(|(_, lit)| *lit).collect()
            };
            self.add_count(&among(&|_| true), seats.min, seats.max);
            seats.pins.iter().for_each(|&pin| self.add(&among(&|entity| entity == pin)));
            if let Some((_, set)) = self.problem.focus.filter(|(focused, _)| *focused == role) {
                self.add(&among(&|entity| set.contains(entity)));
            }
            choices.iter().for_each(|&(entity, lit)| parts.entry(entity).or_default().push(lit));
        }
        parts.values().for_each(|lits| self.add_count(lits, 0, 1));
    }

    /// From `min` to `max` of the literals are true, by a sequential counter.
    fn add_count(&mut self, lits: &[Lit], min: usize, max: usize) {
        if min == 1 {
            self.add(lits);
        }
        let width = if max < lits.len() {
            max + 1
        } else if min > 1 {
            min
        } else {
            0
        };
        // `reached[n]` says that more than `n` of the literals so far are true.
        let mut reached: Vec<Lit> = Vec::new();
        for &lit in lits {
            let next: Vec<_> = (0..width.min(reached.len() + 1)).map(|_| self.solver.new_lit()).collect();
            for (n, &now) in next.iter().enumerate() {
                let (already, nearly) = (reached.get(n).copied(), n.checked_sub(1).map(|n| reached[n]));
                let clause = |parts: [Option<Lit>; 3]| parts.into_iter().flatten().collect::<Vec<_>>();
                already.into_iter().for_each(|already| self.add(&[!already, now]));
                self.add(&clause([Some(!lit), nearly.map(|nearly| !nearly), Some(now)]));
                self.add(&clause([Some(!now), already, Some(lit)]));
                nearly.into_iter().for_each(|nearly| self.add(&clause([Some(!now), already, Some(nearly)])));
            }
            reached = next;
        }
        if min > 1 {
            self.add(reached.get(min - 1).copied().as_slice());
        }
        if let Some(&too_many) = reached.get(max) {
            self.add(&[!too_many]);
        }
    }

    /// Forbids each way of giving candidates to the clause's variables that fails it. `chosen` has the first few.
    fn add_tuples(&mut self, clause: &PlanClause, reader: &mut TermReader, chosen: &mut Vec<Lit>) {
        let Some(bind) = clause.binds.get(chosen.len()) else {
            if !reader.holds(&clause.test) {
                let forbidden: Vec<_> =
                    chosen.iter().chain([&self.selectors[clause.condition]]).map(|&lit| !lit).collect();
                self.add(&forbidden);
            }
            return;
        };
        for index in 0..self.choices[bind.role].len() {
            let (entity, lit) = self.choices[bind.role][index];
            if self.budget.is_spent() || clause.mirrored && chosen.first().is_some_and(|&first| first < lit) {
                break;
            }
            reader.vars[bind.var] = entity;
            chosen.push(lit);
            self.add_tuples(clause, reader, chosen);
            chosen.pop();
        }
    }

    /// The cast in the model that was just found.
    pub fn cast(&self) -> Option<Cast> {
        let model = self.solver.model()?;
        self.budget.spend(4 * model.len() as u64);
        let chosen: rustc_hash::FxHashSet<_> = model.into_iter().filter(|lit| lit.is_positive()).collect();
        let members = |choices: &Vec<(EntityId, Lit)>| {
            choices.iter().filter(|(_, lit)| chosen.contains(lit)).map(|(entity, _)| *entity).collect()
        };
        Some(Cast::of(self.choices.iter().map(members).collect()))
    }

    /// A clause against every cast that is the same as this one in the roles that a condition reads, or in all.
    pub fn against(&self, cast: &Cast, condition: Option<usize>) -> Vec<Lit> {
        let (pattern, plan) = (self.problem.pattern, self.problem.pattern.plan());
        let mut clause = Vec::from_iter(condition.map(|condition| !self.selectors[condition]));
        for role in (0..self.choices.len())
            .filter(|role| condition.is_none_or(|c| pattern.conditions()[c].roles.contains(role)))
        {
            // More members can only help where the group is read as a whole.
            let reads_whole = |&index: &usize| {
                Some(plan.clauses[index].condition) == condition && plan.clauses[index].lists.contains(&role)
            };
            let may_grow = cast.members[role].len() < self.problem.seats[role].max
                && (condition.is_none() || plan.whole.iter().any(reads_whole));
            for &(entity, lit) in &self.choices[role] {
                clause.extend(if cast.members[role].contains(&entity) { Some(!lit) } else { may_grow.then_some(lit) });
            }
        }
        clause
    }
}

fn candidates(problem: &CastProblem, budget: &Budget) -> Option<Vec<Vec<EntityId>>> {
    // Kept members are excused from conditions in ways that are not encoded.
    if problem.seats.iter().any(|seats| !seats.kept.is_empty()) {
        return None;
    }
    let (mut search, mut choices) = (CastSearch::new(problem, SearchAim::All, budget), 0);
    let suitable = |role| {
        let suitable = search.suitable(role);
        choices += suitable.len();
        (choices <= MOST_CHOICES && !budget.is_spent()).then_some(suitable)
    };
    (0..problem.seats.len()).map(suitable).collect()
}
