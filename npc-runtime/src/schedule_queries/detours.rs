//! Ways round what an influence map says to avoid: by a point beside the worst spot, and then the same for each half.

use std::f64::consts::PI;

use world_model::expr::InfluenceMap;
use world_model::{Pos, Reads, World};

use crate::library::{Legs, legs_through};

/// How many times a way is halved.
pub(super) const DETOURS: u32 = 2;
/// How far beside the worst spot a way may pass, in radii of the map.
const OFFSETS: [f64; 3] = [0.7, 1.4, 2.2];
const MOST_SAMPLES: f64 = 48.0;

pub(super) struct Detours<'a> {
    pub world: &'a World,
    pub maps: &'a [&'a InfluenceMap],
    pub reads: &'a mut Reads,
    pub work: &'a mut usize,
}

impl Detours<'_> {
    fn radius(&self) -> f64 {
        self.maps.iter().map(|map| map.radius).fold(1.0, f64::max)
    }

    /// With the worst spot on the way, and the way's direction there.
    pub fn cost(&mut self, from: Pos, legs: &Legs) -> (f64, Option<(Pos, f64)>) {
        let length: f64 = legs.iter().map(|leg| leg.length).sum();
        let (spacing, mut total, mut worst, mut start) =
            ((self.radius() / 4.0).max(length / MOST_SAMPLES), length, (0.0, None), from);
        for leg in legs.iter().take_while(|_| !self.maps.is_empty()) {
            let count = (leg.length / spacing).ceil();
            for sample in 0..count as usize {
                let point = start.towards(leg.to, (sample as f64 + 0.5) / count);
                let added = |map: &&InfluenceMap| map.route_cost * map.at(self.world, point, Some(self.reads)).max(0.0);
                let extra: f64 = self.maps.iter().map(added).sum();
                total += extra * leg.length / count;
                if extra > worst.0 {
                    worst = (extra, Some((point, start.bearing(leg.to))));
                }
            }
            *self.work += 8 * count as usize;
            start = leg.to;
        }
        (total, worst.1)
    }

    pub fn best(&mut self, from: Pos, legs: Legs, halvings: u32) -> (f64, Legs) {
        let ((cost, worst), ground) = (self.cost(from, &legs), &self.world.schema().ground);
        let (Some((spot, heading)), Some(to), 1..) = (worst, legs.last().map(|leg| leg.to), halvings) else {
            return (cost, legs);
        };
        let mut best: Option<(f64, Pos, Legs, Legs)> = None;
        for offset in OFFSETS.into_iter().flat_map(|offset| [offset, -offset]) {
            let via = spot.moved(heading + PI / 2.0, offset * self.radius());
            let halves = [(from, via), (via, to)].map(|(a, b)| Some(legs_through(a, ground.way(a, b, self.work)?)));
            let [Some(first), Some(second)] = halves else { continue };
            let total = self.cost(from, &first).0 + self.cost(via, &second).0;
            if total < best.as_ref().map_or(cost, |(least, ..)| *least) {
                best = Some((total, via, first, second));
            }
        }
        let Some((_, via, first, second)) = best else { return (cost, legs) };
        let [(one, first), (other, second)] =
            [self.best(from, first, halvings - 1), self.best(via, second, halvings - 1)];
        (one + other, first.into_iter().chain(second).collect())
    }
}
