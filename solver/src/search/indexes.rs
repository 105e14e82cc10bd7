//! Draws candidates from an index: a member's links, the spatial grid, an attribute's values.

use world_model::EntityId;

use super::CastSearch;
use crate::pattern::plan::RoleIndex;
use crate::pattern::term::IndexPath;

/// The source that looks cheapest.
#[derive(Clone, Copy)]
pub(super) struct IndexChoice {
    pub source: usize,
    pub size: usize,
    /// In tests of one candidate.
    pub cost: usize,
}

impl CastSearch<'_> {
    /// Points the source's variables at members. False if it cannot be used yet.
    #[inline]
    fn aim_source(&mut self, source: &RoleIndex) -> bool {
        self.reader.active[source.condition]
            && source.needs.iter().all(|bind| {
                self.reader.members[bind.role].last().map(|&member| self.reader.vars[bind.var] = member).is_some()
            })
    }

    /// `alone` asks for one that holds whoever else is cast.
    pub(super) fn cheapest_index(&mut self, role: usize, alone: bool) -> Option<IndexChoice> {
        let mut best = None::<IndexChoice>;
        for (index, source) in self.plan.roles[role].sources.iter().enumerate() {
            if (!alone || source.needs.is_empty()) && self.aim_source(source) {
                let size = match source.via {
                    IndexPath::Links { from, link, backwards } => self.reader.ends(from, link, backwards).len(),
                    _ => self.roles[role].yields[index],
                };
                let cost = size.saturating_add(source.via.overhead());
                if best.is_none_or(|best| cost < best.cost) {
                    best = Some(IndexChoice { source: index, size, cost });
                }
            }
        }
        best
    }

    /// In creation order, some of the role's pool among whom are all its candidates. False if the index cannot tell.
    pub(super) fn fetch(&mut self, role: usize, choice: IndexChoice, found: &mut Vec<EntityId>) -> bool {
        let source = &self.plan.roles[role].sources[choice.source];
        found.clear();
        let told = self.aim_source(source) && self.reader.follow(&source.via, found);
        let given = found.len();
        self.roles[role].pool.expect(given, self.budget);
        found.retain(|&entity| self.roles[role].pool.contains(entity));
        if !matches!(source.via, IndexPath::Links { .. }) {
            found.sort_unstable();
            found.dedup();
        }
        self.roles[role].drew_on = told.then_some(source.condition);
        let expected = &mut self.roles[role].yields[choice.source];
        *expected = if told { (*expected + given).div_ceil(2) } else { self.problem.world.numbered() };
        self.budget.spend((source.via.overhead() + given / 2) as u64);
        told
    }

    /// The fewest entities that the index of texts offers for a role, if they are at most `most`.
    pub(super) fn look_up(&mut self, role: usize, mut most: usize) -> Option<Vec<EntityId>> {
        let mut fewest = None;
        for (condition, attr, texts) in
            self.plan.roles[role].texts.iter().filter(|(condition, ..)| self.reader.active[*condition])
        {
            let mut found = Some(Vec::new());
            for text in texts {
                found = found.and_then(|mut found| {
                    found.extend(self.problem.world.having(*attr, text, most - found.len())?);
                    Some(found)
                });
            }
            self.budget.spend(found.as_ref().map_or(most, Vec::len) as u64 / 2);
            if let Some(mut found) = found {
                found.sort_unstable();
                found.dedup();
                most = found.len();
                fewest = Some(found);
                self.roles[role].drew_on = Some(*condition);
            }
        }
        fewest
    }
}
