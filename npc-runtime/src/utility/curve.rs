//! Response curves: from a value to how much it matters.

use world_model::base::Points;
use world_model::{Diagnostics, Fields, Node, Time};

/// How a value from 0 to 1 bends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Linear,
    Power(f64),
    Logistic { midpoint: f64, steepness: f64 },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Curve {
    /// The value is clamped to `range`, scaled to 0..1, bent, and scaled to `gives`.
    Shaped {
        range: [f64; 2],
        shape: Shape,
        gives: [f64; 2],
    },
    Piecewise(Points),
}

/// Keeps sums and products of a curve's numbers finite.
const LIMIT: f64 = 1e15;

fn read_points(node: &Node, diags: &mut Diagnostics) -> Points {
    let points: Vec<_> = node.items().iter().filter_map(|item| pair(item, diags)).collect();
    if node.items().len() < 2 || !points.is_sorted_by(|a, b| a[0] < b[0]) {
        diags
            .error(node, "bad_curve", "a piecewise curve needs two or more points, in order of rising x")
            .hint("for example: [[0, 0], [0.7, 0.1], [1, 1]]");
    }
    Points(points)
}

/// Either may be written as a duration.
fn pair(node: &Node, diags: &mut Diagnostics) -> Option<[f64; 2]> {
    let [first, second] = node.items() else { return node.expected("two numbers", "[0, 1]", diags) };
    let [first, second] = [first, second].map(|item| {
        let seconds =
            item.spelling().and_then(|text| Time::parse_seconds(text)).filter(|seconds| seconds.abs() <= LIMIT);
        seconds.or_else(|| item.number_in(-LIMIT, LIMIT, diags))
    });
    Some([first?, second?])
}

impl Shape {
    fn at(self, x: f64) -> f64 {
        match self {
            Self::Linear => x,
            Self::Power(exponent) => libm::pow(x, exponent),
            Self::Logistic { midpoint, steepness } => 1.0 / (1.0 + libm::exp(-steepness * (x - midpoint))),
        }
    }

    fn read_logistic(node: Option<&Node>, diags: &mut Diagnostics) -> Self {
        let (mut midpoint, mut steepness) = (None, None);
        if let Some(node) = node {
            let mut fields = node.fields(diags);
            midpoint = fields.get("midpoint").and_then(|n| n.number_in(0.0, 1.0, diags));
            steepness = fields.get("steepness").and_then(|n| n.number_in(-1e3, 1e3, diags));
            fields.finish(diags);
        }
        Self::Logistic { midpoint: midpoint.unwrap_or(0.5), steepness: steepness.unwrap_or(10.0) }
    }
}

impl Curve {
    /// Reads a consideration's `curve`, `range` and `gives`.
    pub fn read(fields: &mut Fields, diags: &mut Diagnostics) -> Self {
        let (range_node, gives_node) = (fields.get("range"), fields.get("gives"));
        let [range, gives] =
            [range_node, gives_node].map(|node| node.and_then(|n| pair(n, diags)).unwrap_or([0.0, 1.0]));
        if let Some(node) = range_node.filter(|_| range[0] == range[1]) {
            diags.error(node, "bad_curve", "the two ends of `range` are the same").hint("for example: [0, 100]");
        }
        let shaped = |shape| Self::Shaped { range, shape, gives };
        let Some(node) = fields.get("curve") else { return shaped(Shape::Linear) };
        let (name, detail) = match node.is_map().then(|| node.entries(diags)) {
            Some([only]) => (only.key_node(), Some(only)),
            _ => (node.clone(), None),
        };
        let names = ["linear", "power", "logistic", "piecewise"];
        match name.choice("curve", &names.map(|name| (name, name)), diags) {
            Some("power") => shaped(Shape::Power(detail.and_then(|n| n.number_in(0.001, 1e3, diags)).unwrap_or(2.0))),
            Some("logistic") => shaped(Shape::read_logistic(detail, diags)),
            Some("piecewise") => {
                for unused in range_node.into_iter().chain(gives_node) {
                    let message = format!("a piecewise curve has no `{}`", unused.key());
                    diags.key_error(unused, "bad_curve", message).hint("its points give both scales");
                }
                Self::Piecewise(read_points(detail.unwrap_or(node), diags))
            }
            _ => shaped(Shape::Linear),
        }
    }

    pub fn at(&self, value: f64) -> f64 {
        match self {
            Self::Shaped { range: [from, to], shape, gives: [low, high] } => {
                low + (high - low) * shape.at(((value - from) / (to - from)).clamp(0.0, 1.0))
            }
            Self::Piecewise(points) => points.at(value),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Shaped { shape: Shape::Linear, .. } => "linear",
            Self::Shaped { shape: Shape::Power(_), .. } => "power",
            Self::Shaped { shape: Shape::Logistic { .. }, .. } => "logistic",
            Self::Piecewise(_) => "piecewise",
        }
    }

    /// Enough points, of rising x, to plot it with straight lines.
    pub fn plot(&self) -> Vec<[f64; 2]> {
        match self {
            Self::Piecewise(points) => points.0.clone(),
            Self::Shaped { range: [from, to], shape, .. } => {
                let (low, high) = (from.min(*to), from.max(*to));
                let segments = if *shape == Shape::Linear { 1 } else { 24 };
                let xs = (0..=segments).map(|step| low + (high - low) * f64::from(step) / f64::from(segments));
                xs.map(|x| [x, self.at(x)]).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn curve(json: serde_json::Value) -> Curve {
        let (node, mut diags) = (Node::from_json(&json), Diagnostics::default());
        let mut fields = node.fields(&mut diags);
        let curve = Curve::read(&mut fields, &mut diags);
        fields.finish(&mut diags);
        assert_eq!(diags.into_vec(), []);
        curve
    }

    #[test]
    fn each_curve_has_its_textbook_values() {
        let falling = curve(json!({"range": [100, 0], "gives": [1, 3]}));
        assert_eq!([-5.0, 25.0, f64::INFINITY].map(|x| falling.at(x)), [3.0, 2.5, 1.0]);
        assert_eq!(curve(json!({"curve": {"power": 3}})).at(0.5), 0.125);
        let logistic = curve(json!({"curve": {"logistic": {"midpoint": 0.25, "steepness": 4}}}));
        assert_eq!(logistic.at(0.25), 0.5);
        assert!((logistic.at(0.5) - 0.731_058_578_6).abs() < 1e-9);
        let bent = curve(json!({"curve": {"piecewise": [[0, 1], [2, 5], [4, 0]]}}));
        assert_eq!([-1.0, 1.0, 2.0, 3.0, 9.0].map(|x| bent.at(x)), [1.0, 3.0, 5.0, 2.5, 0.0]);
    }
}
