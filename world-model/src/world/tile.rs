//! Who is in one cube of space, packed so that four distances are taken at a time.

use wide::{CmpLe, f32x4};

use crate::base::{EntityId, Pos, ones};

/// Four members, and where they are from the tile's middle. A vacant lane has NaN.
#[derive(Clone)]
struct Quad {
    axes: [[f32; 4]; 3],
    members: [EntityId; 4],
}

/// Its members are in no order. Each has a seat, whose number its owner must keep.
#[derive(Clone, Default)]
pub(super) struct Tile {
    quads: Vec<Quad>,
    len: usize,
}

impl Tile {
    pub fn len(&self) -> usize {
        self.len
    }

    /// `seat` may be the first vacant one.
    pub fn put(&mut self, seat: usize, entity: EntityId, offset: [f32; 3]) {
        if seat == 4 * self.quads.len() {
            self.quads.reserve_exact(usize::from(self.quads.len() == self.quads.capacity()) * (1 + seat / 16));
            self.quads.push(Quad { axes: [[f32::NAN; 4]; 3], members: [EntityId::NOBODY; 4] });
        }
        let quad = &mut self.quads[seat / 4];
        (0..3).for_each(|axis| quad.axes[axis][seat % 4] = offset[axis]);
        (quad.members[seat % 4], self.len) = (entity, self.len.max(seat + 1));
    }

    /// Gives the seat to the last member, who is returned, unless it was that one's own.
    pub fn vacate(&mut self, seat: usize) -> Option<EntityId> {
        self.len -= 1;
        let (quad, lane) = (&mut self.quads[self.len / 4], self.len % 4);
        let (last, offset) = (quad.members[lane], [0, 1, 2].map(|axis| quad.axes[axis][lane]));
        quad.axes[0][lane] = f32::NAN;
        self.quads.truncate(self.len.div_ceil(4));
        (seat < self.len).then(|| {
            self.put(seat, last, offset);
            last
        })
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
        for quads in self.quads.chunks(16) {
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
