//! Which way an entity faces, and what it can see and hear.

use std::f64::consts::{PI, TAU};

use super::{Aspect, Profile, World};
use crate::base::{EntityId, Pos};

impl World {
    /// In radians from the x axis towards the y axis: the way that it walks, or else the way that it was last turned.
    pub fn facing(&self, entity: EntityId) -> Option<f64> {
        let walking = self.stretch(entity).filter(|stretch| stretch.from != stretch.to);
        walking.map(|stretch| stretch.from.bearing(stretch.to)).or_else(|| self.extras.facings.get(&entity).copied())
    }

    pub fn turn(&mut self, entity: EntityId, facing: Option<f64>) {
        if self.extras.facings.get(&entity).copied() != facing && (facing.is_none() || self.exists(entity)) {
            self.extras.facings.set(&entity, facing);
            self.touch(entity, Aspect::POS);
        }
    }

    /// Whether a point is within an entity's sight and field of view, with no wall between. The dead see nothing.
    pub fn sees(&self, entity: EntityId, point: Pos) -> bool {
        let (Some(own), profile) = (self.pos(entity), self.profile(entity)) else { return false };
        let is_ahead = |facing: f64| {
            ((own.bearing(point) - facing + PI).rem_euclid(TAU) - PI).abs() <= profile.fov.to_radians() / 2.0 + 1e-9
        };
        own.dist(point) <= profile.sight
            && !self.is_dead(entity)
            && (profile.fov >= 360.0 || own == point || self.facing(entity).is_none_or(is_ahead))
            && self.schema.ground.sees(own, point)
    }

    /// Whether an entity hears a noise that ordinary hearing picks up within `loudness`. A wall halves that.
    pub fn hears(&self, entity: EntityId, point: Pos, loudness: f64) -> bool {
        let Some(own) = self.pos(entity).filter(|_| !self.is_dead(entity)) else { return false };
        let (gap, reach) = (own.dist(point), loudness * self.profile(entity).hearing);
        reach > 0.0 && gap <= reach && (2.0 * gap <= reach || self.schema.ground.sees(own, point))
    }

    /// Nobody sees further than this, nor hears better than that.
    pub fn keenest_senses(&self) -> [f64; 2] {
        let usual = [Profile::DEFAULT.sight, Profile::DEFAULT.hearing];
        [0, 1].map(|sense| self.entities.keen[sense].get_max().map_or(usual[sense], |(bits, _)| f64::from_bits(*bits)))
    }

    /// Counts a profile's senses in or out, if they are keener than usual.
    pub(super) fn index_senses(&mut self, profile: &Profile, present: bool) {
        let senses = [(profile.sight, Profile::DEFAULT.sight), (profile.hearing, Profile::DEFAULT.hearing)];
        for (counts, (own, _)) in self.entities.keen.iter_mut().zip(senses).filter(|(_, (own, usual))| own > usual) {
            let count = counts.or_default(own.to_bits());
            *count = if present { *count + 1 } else { *count - 1 };
            if *count == 0 {
                counts.remove(&own.to_bits());
            }
        }
    }
}
