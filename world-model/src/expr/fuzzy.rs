//! Fuzzy rules. Each rule cuts off its output set at the degree to which it holds, and the result is the centroid of them all.

use serde::Serialize;
use utoipa::ToSchema;

use super::compile::Compiler;
use super::scope::source;
use super::syntax::{Argument, Ast, AstKind};
use super::{Arith, Eval, Expr, Fault, Function, Op, Scope, parser};
use crate::base::{Name, Type, Value};
use crate::document::forms::{Expression, Many, Named, Number, Share, Unread, Word};
use crate::document::{Diagnostics, Keys, Node};
use crate::world::World;

const MOST_INPUTS: usize = 16;
const MOST_OUTPUT_SETS: usize = 16;

crate::keys! {
    pub struct FuzzyKeys {
        /// For each argument, its sets: a triangle of three numbers, or a trapezoid of four.
        inputs!: Named<Named<Many<Number>>>,
        /// The sets of the result.
        output!: Unread<Named<Many<Number>>>,
        /// What follows from what.
        rules!: Many<FuzzyRuleKeys<'n>>,
        /// The result when no rule holds at all. Default 0.
        default: Number = 0.0,
    }

    pub struct FuzzyRuleKeys {
        /// Sets, written `input.set`, joined by `and`, `or` and `not`.
        condition as "if"!: Expression,
        /// One of the sets of `output`.
        then!: Unread<Word>,
        /// Multiplies the degree to which it holds. Default 1.
        weight: Share = 1.0,
    }
}

/// Its degree rises from 0 to 1 between the first two corners, and falls between the last two.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FuzzySet {
    pub name: Name,
    pub corners: [f64; 4],
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FuzzyInput {
    pub name: Name,
    pub sets: Vec<FuzzySet>,
}

/// One entry of `fuzzy`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FuzzySystem {
    pub inputs: Vec<FuzzyInput>,
    pub output: Vec<FuzzySet>,
    /// The inputs are in its frame.
    #[serde(skip)]
    value: Expr,
}

fn read_sets(node: &Node, diags: &mut Diagnostics) -> Vec<FuzzySet> {
    let read = |entry: &Node, diags: &mut Diagnostics| {
        let numbers: Vec<_> =
            entry.items().iter().map(|item| item.number_in(-1e15, 1e15, diags)).collect::<Option<_>>()?;
        let corners = match numbers[..] {
            [a, b, c] if numbers.is_sorted() && a < c => [a, b, b, c],
            [a, b, c, d] if numbers.is_sorted() && a < d => [a, b, c, d],
            _ => return entry.expected("three or four rising numbers", "[0, 5, 10]", diags),
        };
        Some(FuzzySet { name: entry.key(), corners })
    };
    node.entries(diags).iter().filter_map(|entry| read(entry, diags)).collect()
}

fn number(value: f64) -> Expr {
    Expr::constant(Value::Number(value))
}

fn numbers(values: impl IntoIterator<Item = f64>) -> Expr {
    Expr::constant(Value::list(values.into_iter().map(Value::Number)))
}

fn extreme(op: Op, items: Vec<Expr>) -> Expr {
    Expr::new(op, vec![Expr::new(Op::List, items, Type::list(Type::Number)), number(0.0)], Type::Number)
}

impl FuzzyInput {
    /// From the least corner of its sets to the greatest.
    pub fn range(&self) -> [f64; 2] {
        let corners = || self.sets.iter().flat_map(|set| set.corners);
        [corners().reduce(f64::min).unwrap_or(0.0), corners().reduce(f64::max).unwrap_or(0.0)]
    }
}

impl FuzzySystem {
    pub fn read(node: &Node, diags: &mut Diagnostics) -> Self {
        let keys = FuzzyKeys::of(node, diags);
        let input = |entry: &Node| FuzzyInput {
            name: Scope::read_name(&entry.key_node(), diags).unwrap_or_default(),
            sets: read_sets(entry, diags),
        };
        let inputs: Vec<_> = keys.inputs.iter().take(MOST_INPUTS).map(input).collect();
        let mut output = keys.output.map(|node| read_sets(node, diags)).unwrap_or_default();
        if keys.inputs.len() > MOST_INPUTS || output.len() > MOST_OUTPUT_SETS {
            let message = format!("fuzzy rules have at most {MOST_INPUTS} inputs and {MOST_OUTPUT_SETS} output sets");
            diags.key_error(node, "too_large", message).hint("split them, and call one from the other's argument");
            output.truncate(MOST_OUTPUT_SETS);
        }
        let mut degrees = vec![Vec::new(); output.len()];
        for rule in &keys.rules {
            let set = rule.then.and_then(|then| {
                then.name(diags).and_then(|name| diags.find(then, "set", &name, output.iter().map(|set| &set.name)))
            });
            let degree = rule.condition.and_then(|node| {
                let parsed = parser::expression(&source(node).unwrap_or_default());
                let ast = parsed.map_err(|error| {
                    _ = diags.error(node, "syntax", error.message).within(node, error.span).hint(error.hint)
                });
                rule_degree(&ast.ok()?, &inputs, node, diags)
            });
            if let (Some(set), Some(degree)) = (set, degree) {
                degrees[set].push(Expr::new(Op::Arith(Arith::Mul), vec![degree, number(rule.weight)], Type::Number));
            }
        }
        let sets = numbers(output.iter().flat_map(|set| set.corners));
        let args = [number(keys.default), sets].into_iter().chain(degrees.into_iter().map(|all| extreme(Op::Max, all)));
        Self { inputs, output, value: Function::named("fuzzy centroid").applied(args.collect()) }
    }

    pub fn at(&self, world: &World, inputs: &[f64]) -> f64 {
        let frame: Vec<_> = inputs.iter().copied().map(Value::Number).collect();
        Eval::new(world, &frame).evaluate(&self.value).unwrap_or_default().number()
    }
}

fn rule_degree(ast: &Ast, inputs: &[FuzzyInput], node: &Node, diags: &mut Diagnostics) -> Option<Expr> {
    let mut all =
        |asts: &[Ast]| asts.iter().map(|ast| rule_degree(ast, inputs, node, diags)).collect::<Option<Vec<_>>>();
    match &ast.form {
        AstKind::And(parts) => Some(extreme(Op::Min, all(parts)?)),
        AstKind::Or(parts) => Some(extreme(Op::Max, all(parts)?)),
        AstKind::Not(part) => {
            let degree = all(std::slice::from_ref(part))?.pop()?;
            Some(Expr::new(Op::Arith(Arith::Sub), vec![number(1.0), degree], Type::Number))
        }
        AstKind::Field(owner, set, _) if let AstKind::Name(name) = &owner.form => {
            let slot = diags.find(node, "input", name, inputs.iter().map(|input| &input.name))?;
            let input = &inputs[slot];
            let set = &input.sets[diags.find(node, "set", set, input.sets.iter().map(|set| &set.name))?];
            let args = vec![Expr::leaf(Op::Slot(slot), Type::Number), numbers(input.range()), numbers(set.corners)];
            Some(Function::named("fuzzy degree").applied(args))
        }
        _ => {
            let hint = "for example: distance.near and not health.low";
            diags
                .error(node, "syntax", "a rule joins sets with `and`, `or` and `not`")
                .within(node, ast.span.clone())
                .hint(hint);
            None
        }
    }
}

impl Compiler<'_> {
    pub(super) fn fuzzy(&mut self, name: &Name, node: &Node, args: &[Argument]) -> Expr {
        fn filled(expr: &Expr, values: &[Expr]) -> Expr {
            match expr.op {
                Op::Slot(slot) => values[slot].clone(),
                _ => Expr::new(
                    expr.op.clone(),
                    expr.args.iter().map(|arg| filled(arg, values)).collect(),
                    expr.ty.clone(),
                ),
            }
        }
        let system = FuzzySystem::read(node, &mut Diagnostics::default());
        let params: Vec<_> = system.inputs.iter().map(|input| (input.name.clone(), Type::Number)).collect();
        let Some(given) = self.written_call(name.clone(), args).arrange(&params, &self.node, self.diags) else {
            return Expr::unknown();
        };
        let expr = self
            .once(given.into_iter().map(|formula| formula.expr).collect(), |_, values| filled(&system.value, values));
        self.bounded(expr, system.value.size(), &(0..self.text.len()))
    }
}

fn membership([a, b, c, d]: [f64; 4], x: f64) -> f64 {
    if x < a || x > d {
        0.0
    } else if x < b {
        (x - a) / (b - a)
    } else if x <= c {
        1.0
    } else {
        (d - x) / (d - c)
    }
}

fn corners(items: &[Value]) -> [f64; 4] {
    [0, 1, 2, 3].map(|at| items[at].number())
}

/// A value beyond an input's range counts as its nearest end.
pub(super) fn degree(_: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let range = args[1].items();
    Ok(Value::Number(membership(
        corners(args[2].items()),
        args[0].number().clamp(range[0].number(), range[1].number()),
    )))
}

/// It is exact: the outline is straight between the points at which a set bends or two sets cross.
pub(super) fn centroid(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let sets = args[1].items().chunks_exact(4).map(corners).zip(args[2..].iter().map(Value::number));
    let sets: Vec<_> = sets.filter(|(_, cut)| *cut > 0.0).collect();
    eval.spend(sets.len().pow(3))?;
    let height = |&(corners, cut): &([f64; 4], f64), x: f64| membership(corners, x).min(cut);
    let mut bends: Vec<_> =
        sets.iter().flat_map(|&([a, b, c, d], cut)| [a, a + (b - a) * cut, d - (d - c) * cut, d]).collect();
    bends.sort_by(f64::total_cmp);
    let (mut area, mut moment) = (0.0, 0.0);
    for pair in bends.windows(2).filter(|pair| pair[0] < pair[1]) {
        // Each set as its height in the middle and its rise over the piece. Its ends are no guide, since a set may jump there.
        let x = |share: f64| pair[0] + (pair[1] - pair[0]) * (0.5 + share);
        let lines: Vec<_> = sets
            .iter()
            .map(|set| (height(set, x(0.0)), 2.0 * (height(set, x(0.25)) - height(set, x(-0.25)))))
            .collect();
        let crossings = lines.iter().flat_map(|one| lines.iter().map(|other| (other.0 - one.0) / (one.1 - other.1)));
        let mut shares: Vec<_> = crossings.filter(|share| share.abs() < 0.5).chain([-0.5, 0.5]).collect();
        shares.sort_by(f64::total_cmp);
        let top = |share: f64| lines.iter().map(|(middle, rise)| middle + rise * share).fold(0.0, f64::max);
        for ends in shares.windows(2) {
            let ([x0, x1], [y0, y1]) = ([x(ends[0]), x(ends[1])], [top(ends[0]), top(ends[1])]);
            area += (x1 - x0) * (y0 + y1) / 2.0;
            moment += (x1 - x0) * (x0 * (2.0 * y0 + y1) + x1 * (y0 + 2.0 * y1)) / 6.0;
        }
    }
    Ok(if area > 0.0 { Value::Number(moment / area) } else { args[0].clone() })
}
