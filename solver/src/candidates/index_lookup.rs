//! Asks an index: a member's links, the spatial grid, beliefs or a value.

use world_model::{EntityId, LinkTypeId, World};

use super::TermReader;
use crate::pattern::term::IndexPath;

impl TermReader<'_> {
    /// Adds all whom an index gives, in no order and perhaps more than once. False if it cannot tell.
    pub fn follow(&mut self, via: &IndexPath, found: &mut Vec<EntityId>) -> bool {
        let world = self.world;
        match via {
            IndexPath::Links { from, link, backwards } => found.extend(self.ends(*from, *link, *backwards)),
            IndexPath::Reach { from, link, backwards, hops } => {
                let hops = self.number(hops) as usize;
                world.spread(self.vars[*from], *link, *backwards, hops, |entity| {
                    found.push(entity);
                    true
                });
            }
            IndexPath::Beliefs { of, backwards: false } => {
                found.extend(world.beliefs(self.vars[*of]).iter().map(|belief| belief.about))
            }
            IndexPath::Beliefs { of, backwards: true } => found.extend(world.believers(self.vars[*of]).iter().copied()),
            IndexPath::Within { of, radius } => {
                let radius = self.number(radius);
                // Even those without a position are within an infinite distance.
                if radius == f64::INFINITY {
                    return false;
                }
                let (centre, (asked, reach, answer)) = (self.vars[*of], &mut self.nearby);
                if (*asked, *reach) != (centre, radius) {
                    (*asked, *reach) = (centre, radius);
                    answer.clear();
                    answer.reserve(64);
                    within(world, centre, radius, answer);
                }
                found.extend_from_slice(answer);
            }
            IndexPath::Around { of } => {
                let entity = self.vars[*of];
                world.pos(entity).into_iter().for_each(|pos| world.each_enclosing(pos, |area| found.push(area)));
                within(world, entity, 0.0, found);
            }
            IndexPath::Itself(var) => found.push(self.vars[*var]),
            IndexPath::Value(plain) => {
                let value = self.plain(plain).unwrap_or_default();
                let entities = value.items().iter().chain([&value]).map(|item| item.entity());
                found.extend(entities.filter(|&entity| world.exists(entity)));
            }
            IndexPath::Either(ways) => return ways.iter().all(|via| self.follow(via, found)),
            IndexPath::Through { first, var, then } => {
                let mut between = Vec::new();
                let told = self.follow(first, &mut between);
                between.sort_unstable();
                return told
                    && between.into_iter().all(|entity| {
                        self.vars[*var] = entity;
                        found.len() <= 4 * world.numbered() && self.follow(then, found)
                    });
            }
        }
        true
    }
}

/// The mean number of links among those who have any.
pub(crate) fn mean_degree(world: &World, link: LinkTypeId, backwards: bool) -> f64 {
    let ends = if world.schema().link_type(link).symmetric { 2 } else { 1 };
    (ends * world.links_of_type(link)) as f64 / world.linked(link, backwards).len().max(1) as f64
}

fn within(world: &World, of: EntityId, radius: f64, found: &mut Vec<EntityId>) {
    if let Some(centre) = world.pos(of) {
        world.each_within(centre, radius, |entity| found.push(entity));
    }
}
