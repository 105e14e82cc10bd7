//! Interval arithmetic with the language's meaning: what is not a number is 0.

use world_model::Type;
use world_model::expr::{Arith, Cmp};
use world_model::schema::Attribute;

/// Every value that something may still take lies from `low` to `high`. False is 0 and true is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ANY: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    /// No value at all, from which hulls grow.
    pub const NONE: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);
    pub const POSITIVE: Self = Self::new(0.0, f64::INFINITY);
    pub const MAYBE: Self = Self::new(0.0, 1.0);

    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    /// What a number or a bool attribute is clamped to.
    pub fn declared(attribute: &Attribute) -> Self {
        let unlimited = |end: f64, none: f64| if end == none { end * 2.0 } else { end };
        let limits = Self::new(unlimited(attribute.min, f64::MIN), unlimited(attribute.max, f64::MAX));
        if attribute.ty == Type::Bool { Self::MAYBE } else { limits }
    }

    pub fn is_true(self) -> bool {
        self.low > 0.0
    }

    pub fn is_false(self) -> bool {
        self.high <= 0.0
    }

    pub fn is_point(self) -> bool {
        self.low == self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn min(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.min(other.high))
    }

    pub fn max(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.max(other.high))
    }

    pub fn not(self) -> Self {
        Self::new(1.0 - self.high, 1.0 - self.low)
    }

    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    pub fn abs(self) -> Self {
        Self::new(self.low.max(-self.high).max(0.0), self.high.max(-self.low))
    }

    pub fn plus(self, other: Self) -> Self {
        // `max` and `min` pass over what is not a number.
        Self::new((self.low + other.low).max(f64::NEG_INFINITY), (self.high + other.high).min(f64::INFINITY))
    }

    pub fn arith(self, op: Arith, other: Self) -> Self {
        let corners = || {
            let pairs =
                [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
            pairs.into_iter().map(|(a, b)| Self::point(op.apply(a, b))).fold(Self::NONE, Self::hull)
        };
        let with_zero = |range: Self| range.hull(Self::point(0.0));
        let spans_zero = |range: Self| range.low <= 0.0 && range.high >= 0.0;
        match op {
            _ if self.is_point() && other.is_point() => corners(),
            Arith::Add => self.plus(other),
            Arith::Sub => self.plus(other.negated()),
            Arith::Mul if spans_zero(self) || spans_zero(other) => with_zero(corners()),
            Arith::Mul => corners(),
            Arith::Div if !spans_zero(other) => corners(),
            Arith::Div if self.low >= 0.0 && other.low >= 0.0 => Self::POSITIVE,
            Arith::Div | Arith::FloorDiv | Arith::Pow => Self::ANY,
            Arith::Mod => with_zero(other),
        }
    }

    pub fn compare(self, op: Cmp, other: Self) -> Self {
        let (certain, possible) = match op {
            Cmp::Lt => (self.high < other.low, self.low < other.high),
            Cmp::Le => (self.high <= other.low, self.low <= other.high),
            Cmp::Eq => (self.is_point() && self == other, self.low <= other.high && other.low <= self.high),
            Cmp::Gt => return other.compare(Cmp::Lt, self),
            Cmp::Ge => return other.compare(Cmp::Le, self),
            Cmp::Ne => return self.compare(Cmp::Eq, other).not(),
        };
        Self::new(f64::from(certain), f64::from(possible))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_every_result_of_its_values() {
        let values = [f64::NEG_INFINITY, -3.0, -0.5, 0.0, 1.0, 2.5, f64::INFINITY];
        let spans = (0..values.len()).flat_map(|low| (low..values.len()).map(move |high| (low, high)));
        let spans: Vec<_> =
            spans.map(|(low, high)| (Interval::new(values[low], values[high]), &values[low..=high])).collect();
        let holds = |range: Interval, value: f64| (range.low..=range.high).contains(&value);
        for ((a, xs), (b, ys)) in spans.iter().flat_map(|a| spans.iter().map(move |b| (*a, *b))) {
            for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                assert!(holds(a.abs(), x.abs()));
                for op in [Arith::Add, Arith::Sub, Arith::Mul, Arith::Div, Arith::Mod] {
                    assert!(holds(a.arith(op, b), op.apply(x, y)), "{x} {op:?} {y} in {a:?} and {b:?}");
                }
                for op in [Cmp::Lt, Cmp::Ge, Cmp::Eq, Cmp::Ne] {
                    assert!(holds(a.compare(op, b), f64::from(op.holds(&x, &y))), "{x} {op:?} {y} in {a:?} and {b:?}");
                }
            }
        }
    }
}
