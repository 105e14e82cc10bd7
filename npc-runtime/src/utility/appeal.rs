//! An option's `when`, `weight`, `rank` and `considerations`.

use world_model::{Diagnostics, Eval, Fields, Formula, Name, Node, Scope};

use super::Score;
use super::curve::Curve;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Affects {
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
        let mut fields = node.fields(diags);
        let value = fields.require("value").map(|n| scope.number(n, diags));
        let curve = Curve::read(&mut fields, diags);
        let choices = [("weight", Affects::Weight), ("rank", Affects::Rank)];
        let affects = fields.get("affects").and_then(|n| n.choice("choice", &choices, diags));
        fields.finish(diags);
        Some(Self { name: node.key(), value: value?, curve, affects: affects.unwrap_or(Affects::Weight) })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Appeal {
    pub when: Option<Formula>,
    weight: Option<Formula>,
    rank: Option<Formula>,
    pub considerations: Vec<Consideration>,
}

impl Appeal {
    pub fn ranked(when: Formula, rank: Formula) -> Self {
        Self { when: Some(when), rank: Some(rank), ..Self::default() }
    }

    pub fn read(fields: &mut Fields, scope: &Scope, diags: &mut Diagnostics) -> Self {
        let considerations = fields.entries("considerations", diags).iter();
        Self {
            when: fields.get("when").map(|n| scope.conjunction(n, diags)),
            weight: fields.get("weight").map(|n| scope.number(n, diags)),
            rank: fields.get("rank").map(|n| scope.number(n, diags)),
            considerations: considerations.filter_map(|node| Consideration::read(node, scope, diags)).collect(),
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
