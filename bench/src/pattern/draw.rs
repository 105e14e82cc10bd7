//! Patterns drawn by lot, so that nobody chooses the cases.

use world_model::Rng;

use super::{Filter, Pattern, Relation, Role, Test};
use crate::town::{ATTRIBUTES, LINK_TYPES, TAGS, VENUES};

impl Pattern {
    /// Each role is tied to an earlier one by a link, by distance or by a place, and often to another as well.
    pub fn draw(seats: usize, rng: &mut Rng) -> Self {
        let group = if seats > 3 && rng.chance(0.25) { 2 + rng.below(2) } else { 1 };
        let first = if seats - group > 1 && rng.chance(0.3) { place(rng) } else { person(rng) };
        let mut pattern = Self { roles: vec![first], relations: Vec::new(), group };
        for role in 1..=seats - group {
            let (parent, other) = (rng.below(role), rng.below(role));
            pattern.roles.push(person(rng));
            pattern.relate(role, parent, narrow_test(rng), rng);
            if other != parent && rng.chance(0.7) {
                pattern.relate(role, other, further_test(rng), rng);
            }
        }
        pattern
    }

    fn relate(&mut self, role: usize, earlier: usize, test: Test, rng: &mut Rng) {
        self.relations.push(match (self.roles[earlier].is_place, rng.chance(0.5)) {
            (true, _) => Relation { a: role, test: Test::Inside, b: earlier },
            (false, true) => Relation { a: role, test, b: earlier },
            (false, false) => Relation { a: earlier, test, b: role },
        });
    }
}

fn place(rng: &mut Rng) -> Role {
    Role { is_place: true, tag: Some(rng.pick(&VENUES).0), filters: Vec::new(), score: None }
}

/// It tests one or two attributes, each of which 20% to 70% of NPCs pass.
fn person(rng: &mut Rng) -> Role {
    let mut attributes: Vec<_> = (0..ATTRIBUTES.len()).collect();
    rng.shuffle(&mut attributes);
    attributes.truncate(1 + rng.below(2));
    let filter = |attribute| {
        let (above, share) = (rng.chance(0.5), 20 + rng.below(51) as i64);
        Filter { attribute, above, bound: if above { 100 - share } else { share } }
    };
    Role {
        is_place: false,
        filters: attributes.into_iter().map(filter).collect(),
        tag: rng.chance(0.3).then(|| rng.pick(&TAGS).0),
        score: Some(rng.below(ATTRIBUTES.len())),
    }
}

fn narrow_test(rng: &mut Rng) -> Test {
    if rng.chance(0.65) { Test::Linked(rng.below(LINK_TYPES.len())) } else { Test::Near(5 + rng.below(16) as i64) }
}

fn further_test(rng: &mut Rng) -> Test {
    match rng.below(3) {
        0 => Test::Exceeds(rng.below(ATTRIBUTES.len())),
        1 => Test::NotLinked(rng.below(LINK_TYPES.len())),
        _ => narrow_test(rng),
    }
}
