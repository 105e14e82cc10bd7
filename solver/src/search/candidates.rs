//! Keeps each role's list of candidates, as cheaply as will do.

use world_model::EntityId;

use super::Search;
use super::fetch::Offer;
use super::state::{Entry, List};
use crate::merit::Merit;

/// A list this short is filtered whenever a member is seated. A longer one is tested as it is walked.
const SHORT: usize = 64;
/// The same, once the search is in trouble.
pub(super) const LONG: usize = 4_096;
/// A source that costs no more is asked at once, since an empty answer ends the branch.
const LIGHT: usize = 15;

impl Search<'_> {
    /// Lists all who suit a role whoever else is cast, if that takes no more than `allowance`.
    pub(super) fn sift(&mut self, role: usize, allowance: u64) {
        let (most, allowance) = (self.parts[role].pool.most, usize::try_from(allowance).unwrap_or(usize::MAX));
        let mut found = Vec::new();
        let offer = self.offer(role, true).filter(|offer| offer.cost < most);
        if !offer.is_some_and(|offer| self.fetch(role, offer, &mut found)) {
            let cost = (most as f64 * (self.parts[role].pool.share + 0.1)) as usize;
            // The index takes a few times longer over an entity than a test does.
            match (cost > SHORT).then(|| self.look_up(role, cost.min(allowance) / 3)).flatten() {
                Some(indexed) => {
                    found = indexed.into_iter().filter(|&entity| self.parts[role].pool.contains(entity)).collect()
                }
                None if cost <= allowance => {
                    found.clear();
                    self.parts[role].pool.list(&mut found, self.budget);
                }
                None => return,
            }
        }
        let mut list = List::default();
        for entity in found {
            if !self.budget.is_spent() && self.suits(role, entity) {
                let entry = self.entry(role, entity);
                list.top = if list.entries.is_empty() { entry.merit } else { list.top.max(entry.merit) };
                list.entries.push(entry);
            }
        }
        self.lists[role] = list;
        self.parts[role].sifted = true;
    }

    /// In creation order, all who suit a role whoever else is cast. For a search that has not begun.
    pub fn suitable(&mut self, role: usize) -> Vec<EntityId> {
        if !self.parts[role].sifted {
            self.sift(role, u64::MAX);
        }
        let mut suitable: Vec<_> = self.lists[role].entries.iter().map(|entry| entry.entity).collect();
        suitable.retain(|&entity| !self.budget.is_spent() && self.vet(role, entity));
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
            if self.breadth(role) < self.need(role) {
                self.parts[role].failures += 1;
                return false;
            }
        }
        true
    }

    /// Makes the role's domain exact, by a source that costs at most `most` or by filtering a short list.
    pub(super) fn narrow(&mut self, role: usize, latest: Option<(usize, EntityId)>, most: usize) {
        let breadth = self.breadth(role);
        let short = self.listed(role).is_some() && breadth <= if self.progress.stuck { LONG } else { SHORT };
        // What a source gives must pass every test, and what is listed only the latest.
        let factor = if latest.is_some() && short { 3 } else { 1 };
        match self.offer(role, false).filter(|offer| offer.cost.saturating_mul(factor) < breadth) {
            Some(offer) if offer.cost > most => {}
            Some(offer) if self.list_from(role, offer) => {}
            _ if short => self.refilter(role, latest),
            _ => {}
        }
    }

    fn list_from(&mut self, role: usize, offer: Offer) -> bool {
        let mut found = std::mem::take(&mut self.scratch);
        let told = self.fetch(role, offer, &mut found);
        if told {
            let mut list = self.blank_list();
            for &entity in &found {
                if self.is_open_to(role, entity) && self.suits(role, entity) {
                    list.entries.push(Entry { entity, merit: Merit::default() });
                }
            }
            let source = &self.plan.roles[role].sources[offer.source];
            let proved =
                (source.proves && self.reader.members[source.needs[0].role].len() == 1).then_some(source.clause);
            self.filter(role, None, proved, &mut list.entries);
            if self.aim.ranks() {
                list.entries.iter_mut().for_each(|entry| *entry = self.entry(role, entry.entity));
            }
            self.finish_list(role, list);
        }
        self.scratch = found;
        told
    }

    /// Replaces the role's list by those in it who go with the members so far.
    pub(super) fn refilter(&mut self, role: usize, latest: Option<(usize, EntityId)>) {
        let mut list = self.blank_list();
        let before = &self.lists[self.parts[role].domain.list];
        (list.arranged, list.ranked) = (before.arranged, before.ranked);
        list.entries.extend(self.open_entries(role));
        self.budget.spend(self.breadth(role) as u64 / 8);
        self.filter(role, latest, None, &mut list.entries);
        self.finish_list(role, list);
    }

    pub(super) fn finish_list(&mut self, role: usize, mut list: List) {
        if self.progress.stuck {
            list.entries.retain(|entry| self.vet(role, entry.entity));
        }
        if self.aim.optimises() {
            list.top = list.entries.iter().map(|entry| entry.merit).reduce(Merit::max).unwrap_or_default();
        }
        self.install(role, list);
    }

    /// Gets a role ready to be walked: narrowed if that is cheap, and in the order of trying.
    pub(super) fn ready(&mut self, role: usize) {
        if !self.parts[role].domain.exact || self.listed(role).is_none() {
            self.narrow(role, None, usize::MAX);
        }
        let ranks = self.aim.ranks() && (self.plan.roles[role].is_scored || self.aim != super::Aim::Best);
        if ranks && self.listed(role).is_none() {
            self.sift(role, u64::MAX);
        }
        if self.listed(role).is_some() {
            self.arrange(role);
            self.probe(role);
        }
    }

    pub(super) fn arrange(&mut self, role: usize) {
        let list = &mut self.lists[self.parts[role].domain.list];
        if std::mem::replace(&mut list.arranged, true) {
            return;
        }
        if self.aim.shuffles() {
            self.rng.shuffle(&mut list.entries);
        }
        if self.aim.ranks() {
            match self.aim {
                super::Aim::Best => list.entries.sort_by(|a, b| Merit::rank_scores(b.merit.score, a.merit.score)),
                _ => list.entries.sort_by(|a, b| b.merit.rank(&a.merit)),
            }
            list.ranked = true;
            self.budget.spend(list.entries.len() as u64);
        }
    }
}
