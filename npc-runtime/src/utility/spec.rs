//! An option's `when`, `weight`, `rank` and `considerations`.

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Expression, Named};
use world_model::{Diagnostics, Eval, Formula, Name, Node, Scope};

use super::Score;
use super::curve::{Curve, CurveKeys};

world_model::keys! {
    pub struct UtilityKeys {
        /// It is an option only while this holds.
        when: Conditions,
        /// Its chance against options of the same rank. Default 1.
        weight: Expression,
        /// Only options of the highest rank are drawn. Default 0.
        rank: Expression,
        /// Values, each mapped through a curve to a factor of the weight or an addition to the rank.
        considerations: Named<ConsiderationKeys<'n>>,
    }

    pub struct ConsiderationKeys {
        /// The number to judge.
        value!: Expression,
        /// What the result changes. Default: weight.
        affects: AffectsForm = Affects::Weight,
        ..curve: CurveKeys,
    }
}

world_model::forms! {
    pub AffectsForm -> Affects: "choice" ["weight" => Affects::Weight, "rank" => Affects::Rank];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affects {
    /// Multiplies it.
    Weight,
    /// Adds to it.
    Rank,
}

/// One value, through a curve.
#[derive(Debug)]
pub(crate) struct Consideration {
    pub name: Name,
    pub value: Formula,
    pub curve: Curve,
    pub affects: Affects,
}

impl Consideration {
    fn read(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Option<Self> {
        let ConsiderationKeys { value, affects, curve, .. } = Keys::of(node, diags);
        let curve = Curve::read(&curve, diags);
        Some(Self { name: node.key(), value: scope.number(value?, diags), curve, affects })
    }
}

#[derive(Debug, Default)]
pub(crate) struct UtilitySpec {
    pub when: Option<Formula>,
    weight: Option<Formula>,
    rank: Option<Formula>,
    pub considerations: Vec<Consideration>,
}

impl UtilitySpec {
    pub fn ranked(when: Formula, rank: Formula) -> Self {
        Self { when: Some(when), rank: Some(rank), ..Self::default() }
    }

    pub fn read(keys: &UtilityKeys, scope: &Scope, diags: &mut Diagnostics) -> Self {
        Self {
            when: keys.when.map(|n| scope.conjunction(n, diags)),
            weight: keys.weight.map(|n| scope.number(n, diags)),
            rank: keys.rank.map(|n| scope.number(n, diags)),
            considerations: keys
                .considerations
                .iter()
                .filter_map(|node| Consideration::read(node, scope, diags))
                .collect(),
        }
    }

    pub fn score(&self, eval: &mut Eval) -> Score {
        if self.when.as_ref().is_some_and(|when| !eval.holds(when)) {
            return Score::OUT;
        }
        let mut number = |formula: &Option<Formula>, default| formula.as_ref().map_or(default, |f| eval.score(f));
        let (mut weight, mut rank) = (number(&self.weight, 1.0).min(f64::MAX), number(&self.rank, 0.0));
        for consideration in &self.considerations {
            let response = consideration.curve.at(eval.score(&consideration.value));
            match consideration.affects {
                // Two vetoes must not make a liking.
                Affects::Weight => weight = (weight.max(0.0) * response.max(0.0)).min(f64::MAX),
                Affects::Rank => rank += response,
            }
        }
        Score { rank, weight }
    }
}
