//! Who is in one cube of space, packed so that four distances are taken at a time.

use wide::{CmpLe, f32x4};

use crate::base::{EntityId, Pos, Shared, ones};

/// Four members, and where they are from the tile's middle. A vacant lane has NaN.
#[derive(Clone, Copy)]
struct Quad {
    axes: [[f32; 4]; 3],
    members: [EntityId; 4],
}

const VACANT: Quad = Quad { axes: [[f32::NAN; 4]; 3], members: [EntityId::NOBODY; 4] };

/// Its members are in no order, and each has a seat. Cheap to clone.
#[derive(Clone)]
pub(super) struct Tile {
    /// With some to spare.
    quads: Shared<[Quad]>,
    len: usize,
}

impl Default for Tile {
    fn default() -> Self {
        Self { quads: [VACANT][..].into(), len: 0 }
    }
}

impl Tile {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn used(&self) -> &[Quad] {
        &self.quads[..self.len.div_ceil(4)]
    }

    /// A member's seat, if that is below `end`.
    #[inline]
    pub fn seat_of(&self, entity: EntityId, end: usize) -> Option<usize> {
        let mut quads = self.used().iter().take(end / 4).enumerate();
        quads.find_map(|(at, quad)| Some(4 * at + quad.members.iter().position(|member| *member == entity)?))
    }

    /// For writing to so many seats.
    #[inline]
    fn quads_mut(&mut self, seats: usize) -> &mut [Quad] {
        let needed = seats.div_ceil(4);
        if !self.quads.is_unique() || !(needed..=2 * needed + 1).contains(&self.quads.len()) {
            let quad = |at: usize| self.quads.get(at).copied().unwrap_or(VACANT);
            self.quads = (0..needed + needed / 8).map(quad).collect();
        }
        Shared::get_mut(&mut self.quads).expect("they were just copied")
    }

    /// `seat` may be the first vacant one.
    pub fn put(&mut self, seat: usize, entity: EntityId, offset: [f32; 3]) {
        self.len = self.len.max(seat + 1);
        let quad = &mut self.quads_mut(self.len)[seat / 4];
        (0..3).for_each(|axis| quad.axes[axis][seat % 4] = offset[axis]);
        quad.members[seat % 4] = entity;
    }

    /// Gives the seat to the last member, who is returned.
    pub fn vacate(&mut self, seat: usize) -> EntityId {
        let last = self.len - 1;
        let Quad { axes, members } = self.quads[last / 4];
        self.put(seat, members[last % 4], axes.map(|axis| axis[last % 4]));
        self.put(last, EntityId::NOBODY, [f32::NAN; 3]);
        self.len = last;
        members[last % 4]
    }

    /// Offers `visit` all who are within `radius` of `centre`, which counts from the tile's middle. It also offers some who
    /// are a hair further, and says of each whether it is sure.
    #[inline]
    pub fn each_near(&self, Pos(centre): Pos, radius: f64, mut visit: impl FnMut(EntityId, bool)) {
        let (centre, hair) = (centre.map(|axis| f32x4::splat(axis as f32)), 1e-4 + 1e-5 * radius);
        let [inner, outer] = [radius - hair, radius + hair].map(|reach| (reach * reach.abs()) as f32);
        let squares = |Quad { axes, .. }: &Quad| {
            let [x, y, z] = [0, 1, 2].map(|axis| f32x4::from(axes[axis]) - centre[axis]);
            x * x + y * y + z * z
        };
        for quads in self.used().chunks(16) {
            let (mut near, mut borderline) = (0, f32x4::ZERO);
            for square in quads.iter().rev().map(squares) {
                let within = square.cmp_le(f32x4::splat(outer));
                near = near << 4 | within.move_mask() as u64;
                borderline |= within ^ square.cmp_le(f32x4::splat(inner));
            }
            let all_sure = borderline.move_mask() == 0;
            for seat in ones(near) {
                let quad = &quads[seat / 4];
                visit(quad.members[seat % 4], all_sure || squares(quad).to_array()[seat % 4] <= inner);
            }
        }
    }
}
