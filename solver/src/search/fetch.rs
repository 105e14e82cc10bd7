//! Draws candidates from an index: a member's links, the spatial grid, an attribute's values.

use world_model::{EntityId, Value, World};

use super::Search;
use crate::plan::Source;
use crate::term::Via;

/// The source that looks cheapest.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub source: usize,
    pub size: usize,
    /// In tests of one candidate.
    pub cost: usize,
}

impl Search<'_> {
    /// Points the source's variables at members. False if it cannot be used yet.
    #[inline]
    fn aim_source(&mut self, source: &Source) -> bool {
        self.active[source.condition]
            && source.needs.iter().all(|bind| {
                self.reader.members[bind.role].last().map(|&member| self.reader.vars[bind.var] = member).is_some()
            })
    }

    /// `alone` asks for one that holds whoever else is cast.
    pub(super) fn offer(&mut self, role: usize, alone: bool) -> Option<Offer> {
        let mut best = None::<Offer>;
        for (index, source) in self.plan.roles[role].sources.iter().enumerate() {
            if (!alone || source.needs.is_empty()) && self.aim_source(source) {
                let size = match source.via {
                    Via::Links { from, link, backwards } => self.reader.edges(from, link, backwards).len(),
                    _ => self.parts[role].yields[index],
                };
                let cost = size.saturating_add(source.via.overhead());
                if best.is_none_or(|best| cost < best.cost) {
                    best = Some(Offer { source: index, size, cost });
                }
            }
        }
        best
    }

    /// In creation order, some of the role's pool among whom are all its candidates. False if the index cannot tell.
    pub(super) fn fetch(&mut self, role: usize, offer: Offer, found: &mut Vec<EntityId>) -> bool {
        let source = &self.plan.roles[role].sources[offer.source];
        found.clear();
        let told = self.aim_source(source) && self.follow(&source.via, found);
        let given = found.len();
        self.parts[role].pool.expect(given, self.budget);
        found.retain(|&entity| self.parts[role].pool.contains(entity));
        if !matches!(source.via, Via::Links { .. }) {
            found.sort_unstable();
            found.dedup();
        }
        self.parts[role].drew_on = told.then_some(source.condition);
        let expected = &mut self.parts[role].yields[offer.source];
        *expected = if told { (*expected + given).div_ceil(2) } else { self.problem.world.numbered() };
        self.budget.spend((source.via.overhead() + given / 2) as u64);
        told
    }

    fn follow(&mut self, via: &Via, found: &mut Vec<EntityId>) -> bool {
        let world = self.problem.world;
        match via {
            Via::Links { from, link, backwards } => {
                found.extend(self.reader.edges(*from, *link, *backwards).iter().map(|edge| edge.other))
            }
            Via::Reach { from, link, backwards, hops } => {
                let hops = self.reader.number(hops) as usize;
                world.spread(self.reader.vars[*from], *link, *backwards, hops, |entity| {
                    found.push(entity);
                    true
                });
            }
            Via::Beliefs { of, backwards: false } => {
                found.extend(world.beliefs(self.reader.vars[*of]).iter().map(|belief| belief.about))
            }
            Via::Beliefs { of, backwards: true } => {
                found.extend(world.believers(self.reader.vars[*of]).iter().copied())
            }
            Via::Within { of, radius } => {
                let radius = self.reader.number(radius);
                // Even those without a position are within an infinite distance.
                if radius == f64::INFINITY {
                    return false;
                }
                let (centre, (asked, reach, answer)) = (self.reader.vars[*of], &mut self.nearby);
                if (*asked, *reach) != (centre, radius) {
                    (*asked, *reach) = (centre, radius);
                    answer.clear();
                    answer.reserve(64);
                    within(world, centre, radius, answer);
                }
                found.extend_from_slice(answer);
            }
            Via::Around { of } => {
                let entity = self.reader.vars[*of];
                found.extend(world.pos(entity).into_iter().flat_map(|pos| world.enclosing(pos)));
                within(world, entity, 0.0, found);
            }
            Via::Itself(var) => found.push(self.reader.vars[*var]),
            Via::Value(plain) => {
                let value = self.reader.plain(plain).unwrap_or_default();
                found.extend(
                    value
                        .items()
                        .iter()
                        .chain([&value])
                        .map(|item| item.entity())
                        .filter(|&entity| world.exists(entity)),
                );
            }
            Via::Either(ways) => return ways.iter().all(|via| self.follow(via, found)),
            Via::Through { first, var, then } => {
                let mut between = Vec::new();
                return self.follow(first, &mut between)
                    && between.into_iter().all(|entity| {
                        self.reader.vars[*var] = entity;
                        found.len() <= 4 * world.numbered() && self.follow(then, found)
                    });
            }
        }
        true
    }

    /// The fewest entities that the index of texts offers for a role, if they are at most `most`.
    pub(super) fn look_up(&mut self, role: usize, mut most: usize) -> Option<Vec<EntityId>> {
        let mut fewest = None;
        for (condition, attr, texts) in
            self.plan.roles[role].texts.iter().filter(|(condition, ..)| self.active[*condition])
        {
            let mut found = Some(Vec::new());
            for text in texts.iter().cloned().map(Value::Text) {
                found = found.and_then(|mut found| {
                    found.extend(self.problem.world.having(*attr, &text, &text, most - found.len())?);
                    Some(found)
                });
            }
            self.budget.spend(found.as_ref().map_or(most, Vec::len) as u64 / 2);
            if let Some(mut found) = found {
                found.sort_unstable();
                found.dedup();
                most = found.len();
                fewest = Some(found);
                self.parts[role].drew_on = Some(*condition);
            }
        }
        fewest
    }
}

fn within(world: &World, of: EntityId, radius: f64, found: &mut Vec<EntityId>) {
    if let Some(centre) = world.pos(of) {
        world.each_within(centre, radius, |entity| found.push(entity));
    }
}
