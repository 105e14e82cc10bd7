//! Marks: where a role's members stand in a phase, and what they face.

use world_model::document::Keys;
use world_model::document::forms::{Between, Expression, Whole};
use world_model::{Diagnostics, Formula, Node, Scope, Type};

world_model::keys! {
    /// It has one of `at`, `ring`, `facing`, `line` and `formation`. Each takes an entity or a position.
    pub struct MarkKeys {
        /// They stand there, or as near as there is room. A prop's name is each member's own.
        at: Expression,
        /// They stand in a ring round this, and face it.
        ring: Expression,
        /// They stand before this, on the side that they come from, and face it.
        facing: Expression,
        /// They queue for this, in the group's order.
        line: Expression,
        /// They keep in ranks behind this entity as it moves.
        formation: Expression,
        /// How far off the ring, or the first of them, is. Default 1.2, or for a ring as far as there is room for all.
        distance: Between<0, 1_000_000>,
        /// The room between two of them. Default 1.
        spacing: Between<0, 1_000_000> = 1.0,
        /// For `line` and `facing`: the side on which they stand, in degrees from the x axis towards the y axis.
        direction: Between<-360, 360>,
        /// For `formation`: how many are in a rank. Default 2.
        abreast: Whole<1, 1_000> = 2,
        /// What they look at instead.
        face: Expression,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    At,
    Ring,
    Facing,
    Line,
    Formation,
}

/// Its formulas have the member and then its props in their frame.
#[derive(Clone, Debug)]
pub(crate) struct MarkSpec {
    pub arrangement: Arrangement,
    /// A position, or for a formation its leader.
    pub anchor: Formula,
    pub distance: Option<f64>,
    pub spacing: f64,
    pub direction: Option<f64>,
    pub abreast: usize,
    pub face: Option<Formula>,
}

impl MarkSpec {
    pub(super) fn read(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Option<Self> {
        use Arrangement::{At, Facing, Formation, Line, Ring};
        let keys = MarkKeys::of(node, diags);
        let forms =
            [(At, keys.at), (Ring, keys.ring), (Facing, keys.facing), (Line, keys.line), (Formation, keys.formation)];
        let given: Vec<_> =
            forms.into_iter().filter_map(|(arrangement, anchor)| Some((arrangement, anchor?))).collect();
        let [(arrangement, anchor)] = given[..] else {
            return node.expected(
                "one of `at`, `ring`, `facing`, `line` and `formation`",
                "{ring: fire, distance: 3}",
                diags,
            );
        };
        Some(Self {
            arrangement,
            anchor: scope.expression(
                anchor,
                if arrangement == Formation { &Type::Entity } else { &Type::Position },
                diags,
            ),
            distance: keys.distance,
            spacing: keys.spacing,
            direction: keys.direction.map(f64::to_radians),
            abreast: keys.abreast as usize,
            face: keys.face.map(|node| scope.expression(node, &Type::Position, diags)),
        })
    }
}
