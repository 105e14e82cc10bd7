//! Response curves: from a value to how much it matters.

use world_model::base::Points;
use world_model::document::Keys;
use world_model::document::forms::{Anything, At, Between, Many, Number, Or, Share};
use world_model::{Diagnostics, Name, Node, Time};

world_model::keys! {
    pub struct CurveKeys {
        /// The values that stand for 0 and 1. Default [0, 1].
        range: At<Pair>,
        /// The results at the curve's 0 and 1. Default [0, 1].
        gives: At<Pair>,
        /// The shape between the ends. Default: linear.
        curve: Or<ShapeName, ShapeKeys<'n>>,
    }

    /// One of these.
    pub struct ShapeKeys {
        /// A straight line.
        linear: Anything,
        /// The value to this power.
        power: Number,
        /// An S shape.
        logistic: LogisticKeys<'n>,
        /// Points [value, result], joined by straight lines.
        piecewise: Many<Pair>,
    }

    pub struct LogisticKeys {
        /// Where it is steepest. Default 0.5.
        midpoint: Share = 0.5,
        /// Default 10.
        steepness: Between<-1000, 1000> = 10.0,
    }
}

world_model::forms! {
    pub Pair -> [f64; 2]: |node, diags| pair(node, diags), |_| serde_json::json!({"type": "array", "items": {"type": ["number", "string"]}, "minItems": 2, "maxItems": 2});
    pub ShapeName -> Name: |node, diags| node.name(diags), |_| serde_json::json!({"enum": ["linear", "power", "logistic"]});
}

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
        let nothing = Node::from_json(&world_model::Json::Null);
        let LogisticKeys { midpoint, steepness, .. } = Keys::of(node.unwrap_or(&nothing), diags);
        Self::Logistic { midpoint, steepness }
    }
}

impl Curve {
    pub fn read(keys: &CurveKeys, diags: &mut Diagnostics) -> Self {
        let [(range_node, range), (gives_node, gives)] =
            [keys.range, keys.gives].map(|given| given.map_or((None, [0.0, 1.0]), |(node, pair)| (Some(node), pair)));
        if let Some(node) = range_node.filter(|_| range[0] == range[1]) {
            diags.error(node, "bad_curve", "the two ends of `range` are the same").hint("for example: [0, 100]");
        }
        let shaped = |shape| Self::Shaped { range, shape, gives };
        let Some(node) = keys.curve else { return shaped(Shape::Linear) };
        let (name, detail) = match node.is_map().then(|| node.entries(diags)) {
            Some([only]) => (only.key_node(), Some(only)),
            _ => (node.clone(), None),
        };
        match name.one_of("curve", &ShapeKeys::names(), diags) {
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
        let curve = Curve::read(&Keys::of(&node, &mut diags), &mut diags);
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
