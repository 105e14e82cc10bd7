//! Keeps each role's list of candidates, as cheaply as will do.

use world_model::EntityId;

use super::CastSearch;
use super::indexes::IndexChoice;
use super::state::{Candidate, CandidateList};
use crate::problem::CastRank;

/// A list this short is filtered whenever a member is seated. A longer one is tested as it is walked.
const SHORT: usize = 64;
/// The same, once the search is in trouble.
pub(super) const LONG: usize = 4_096;
/// A source that costs no more is asked at once, since an empty answer ends the branch.
const LIGHT: usize = 15;

impl CastSearch<'_> {
    /// Lists all who suit a role whoever else is cast, if that takes no more than `allowance`.
    pub(super) fn list_all(&mut self, role: usize, allowance: u64) {
        let (most, allowance) = (self.roles[role].pool.most, usize::try_from(allowance).unwrap_or(usize::MAX));
        let mut found = Vec::new();
        let choice = self.cheapest_index(role, true).filter(|choice| choice.cost < most);
        if !choice.is_some_and(|choice| self.fetch(role, choice, &mut found)) {
            let cost = (most as f64 * (self.roles[role].pool.share + 0.1)) as usize;
            // The index takes a few times longer over an entity than a test does.
            match (cost > SHORT).then(|| self.look_up(role, cost.min(allowance) / 3)).flatten() {
                Some(indexed) => {
                    found = indexed.into_iter().filter(|&entity| self.roles[role].pool.contains(entity)).collect()
                }
                None if cost <= allowance => {
                    found.clear();
                    self.roles[role].pool.list(&mut found, self.budget);
                }
                None => return,
            }
        }
        let mut list = CandidateList::default();
        for entity in found {
            if !self.budget.is_spent() && self.suits(role, entity) {
                let candidate = self.candidate(role, entity);
                list.top = if list.entries.is_empty() { candidate.rank } else { list.top.max(candidate.rank) };
                list.entries.push(candidate);
            }
        }
        self.lists[role] = list;
        self.roles[role].fully_listed = true;
    }

    /// In creation order, all who suit a role whoever else is cast. For a search that has not begun.
    pub fn suitable(&mut self, role: usize) -> Vec<EntityId> {
        if !self.roles[role].fully_listed {
            self.list_all(role, u64::MAX);
        }
        let mut suitable: Vec<_> = self.lists[role].entries.iter().map(|candidate| candidate.entity).collect();
        suitable.retain(|&entity| !self.budget.is_spent() && self.passes_costly(role, entity));
        suitable
    }

    /// Narrows the other roles after a member is seated. False if one is left with too few.
    pub(super) fn look_ahead(&mut self, seated: usize, member: EntityId) -> bool {
        for &role in &self.plan.roles[seated].neighbours {
            if self.room(role) == 0 {
                continue;
            }
            let exact = std::mem::replace(&mut self.domain_mut(role).exact, false);
            if self.need(role) > 0 || self.aim.optimises() || !self.plan.whole.is_empty() {
                let most = if self.progress.stuck { LONG } else { LIGHT };
                self.narrow(role, exact.then_some((seated, member)), most);
            }
            if self.most_candidates(role) < self.need(role) {
                self.roles[role].failures += 1;
                return false;
            }
        }
        true
    }

    /// Makes the role's domain exact, by a source that costs at most `most` or by filtering a short list.
    pub(super) fn narrow(&mut self, role: usize, latest: Option<(usize, EntityId)>, most: usize) {
        let most_candidates = self.most_candidates(role);
        let short = self.listed(role).is_some() && most_candidates <= if self.progress.stuck { LONG } else { SHORT };
        // What a source gives must pass every test, and what is listed only the latest.
        let factor = if latest.is_some() && short { 3 } else { 1 };
        match self.cheapest_index(role, false).filter(|choice| choice.cost.saturating_mul(factor) < most_candidates) {
            Some(choice) if choice.cost > most => {}
            Some(choice) if self.list_from(role, choice) => {}
            _ if short => self.refilter(role, latest),
            _ => {}
        }
    }

    fn list_from(&mut self, role: usize, choice: IndexChoice) -> bool {
        let mut found = std::mem::take(&mut self.scratch.candidates);
        let told = self.fetch(role, choice, &mut found);
        if told {
            let mut list = self.blank_list();
            for &entity in &found {
                if self.is_open_to(role, entity) && self.suits(role, entity) {
                    list.entries.push(Candidate { entity, rank: CastRank::default() });
                }
            }
            let source = &self.plan.roles[role].sources[choice.source];
            let proved =
                (source.proves && self.reader.members[source.needs[0].role].len() == 1).then_some(source.clause);
            self.filter(role, None, proved, &mut list.entries);
            if self.aim.ranks() {
                list.entries.iter_mut().for_each(|candidate| *candidate = self.candidate(role, candidate.entity));
            }
            self.finish_list(role, list);
        }
        self.scratch.candidates = found;
        told
    }

    /// Replaces the role's list by those in it who go with the members so far.
    pub(super) fn refilter(&mut self, role: usize, latest: Option<(usize, EntityId)>) {
        let mut list = self.blank_list();
        let before = &self.lists[self.roles[role].domain.list];
        (list.arranged, list.ranked) = (before.arranged, before.ranked);
        list.entries.extend(self.open_candidates(role));
        self.budget.spend(self.most_candidates(role) as u64 / 8);
        self.filter(role, latest, None, &mut list.entries);
        self.finish_list(role, list);
    }

    pub(super) fn finish_list(&mut self, role: usize, mut list: CandidateList) {
        if self.progress.stuck {
            list.entries.retain(|candidate| self.passes_costly(role, candidate.entity));
        }
        if self.aim.optimises() {
            list.top = list.entries.iter().map(|candidate| candidate.rank).reduce(CastRank::max).unwrap_or_default();
        }
        self.install(role, list);
    }

    /// Gets a role ready to be walked: narrowed if that is cheap, and in the order of trying.
    pub(super) fn ready(&mut self, role: usize) {
        if !self.roles[role].domain.exact || self.listed(role).is_none() {
            self.narrow(role, None, usize::MAX);
        }
        let ranks = self.aim.ranks() && (self.plan.roles[role].is_scored || self.aim != super::SearchAim::Best);
        if ranks && self.listed(role).is_none() {
            self.list_all(role, u64::MAX);
        }
        if self.listed(role).is_some() {
            self.arrange(role);
            self.probe(role);
        }
    }

    pub(super) fn arrange(&mut self, role: usize) {
        let list = &mut self.lists[self.roles[role].domain.list];
        if std::mem::replace(&mut list.arranged, true) {
            return;
        }
        if self.aim.shuffles() {
            self.rng.shuffle(&mut list.entries);
        }
        if self.aim.ranks() {
            match self.aim {
                super::SearchAim::Best => {
                    list.entries.sort_by(|a, b| CastRank::compare_scores(b.rank.score, a.rank.score))
                }
                _ => list.entries.sort_by(|a, b| b.rank.compare(&a.rank)),
            }
            list.ranked = true;
            self.budget.spend(list.entries.len() as u64);
        }
    }
}
