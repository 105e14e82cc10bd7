//! Makes a cast's conditions true by changing its newcomers: their attributes, tags and links. Nobody else changes.

use world_model::expr::Op;
use world_model::{AttrId, EntityId, Eval, Expr, LinkTypeId, Type, Value, World};

use crate::budget::Budget;
use crate::pattern::term::is_empty_list;
use crate::problem::verify;
use crate::{Cast, CastProblem};

/// One newcomer's value may depend on another's, which a later pass then sees.
const PASSES: usize = 4;

/// What an expression's names stand for.
#[derive(Clone)]
struct Names {
    frame: Vec<Value>,
    locals: Vec<(usize, Value)>,
}

/// A number that fitting may set.
#[derive(Clone, Copy, PartialEq)]
enum Lever {
    Attribute(EntityId, AttrId),
    Weight(EntityId, LinkTypeId, EntityId),
}

struct Fitter<'f> {
    world: &'f mut World,
    made: &'f [EntityId],
    /// Each condition, once for each member that it is tested on.
    tests: &'f [(&'f Expr, EntityId, Names)],
    budget: &'f Budget,
}

pub(super) fn fit(problem: &CastProblem, cast: &Cast, made: &[EntityId], world: &mut World, budget: &Budget) {
    let (mut frame, mut tests) = (verify::frame(problem, cast), Vec::new());
    for condition in problem.conditions().into_iter().map(|index| &problem.pattern.conditions()[index]) {
        verify::for_owner(condition.owner, &mut frame, |frame, member| {
            tests.push((&condition.formula.expr, member, Names { frame: frame.to_vec(), locals: Vec::new() }));
            true
        });
    }
    let mut fitter = Fitter { world, made, tests: &tests, budget };
    for _ in 0..PASSES {
        if tests.iter().filter(|(condition, _, names)| !fitter.make(condition, names, true)).count() == 0 {
            break;
        }
    }
}

impl Fitter<'_> {
    fn value(&self, expr: &Expr, names: &Names) -> Value {
        let mut eval = Eval::new(self.world, &names.frame);
        names.locals.iter().for_each(|(local, value)| eval.set_local(*local, value.clone()));
        let value = eval.evaluate(expr).unwrap_or_default();
        self.budget.spend(1 + eval.work() + expr.size() as u64 / 4);
        value
    }

    fn is(&self, expr: &Expr, names: &Names, wanted: bool) -> bool {
        self.value(expr, names) == Value::Bool(wanted)
    }

    fn newcomer(&self, expr: &Expr, names: &Names) -> Option<EntityId> {
        Some(self.value(expr, names).entity()).filter(|entity| self.made.binary_search(entity).is_ok())
    }

    /// The expression of each item of a comprehension, with its names.
    fn items<'e>(&self, list: &'e Expr, names: &Names) -> Vec<(&'e Expr, Names)> {
        match (&list.op, &list.args[..]) {
            (Op::List, items) => items.iter().map(|item| (item, names.clone())).collect(),
            (Op::If, [test, body, otherwise]) if is_empty_list(otherwise) && self.is(test, names, true) => {
                self.items(body, names)
            }
            (&Op::For(local), [over, body]) if !self.budget.is_spent() => {
                let with = |item: &Value| Names {
                    frame: names.frame.clone(),
                    locals: [&names.locals[..], &[(local, item.clone())]].concat(),
                };
                self.value(over, names).items().iter().flat_map(|item| self.items(body, &with(item))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// How many parts of a condition fail.
    fn failing(&self, expr: &Expr, names: &Names) -> usize {
        match expr.op {
            _ if self.is(expr, names, true) => 0,
            Op::And => expr.args.iter().map(|part| self.failing(part, names)).sum(),
            Op::All => self
                .items(&expr.args[0], names)
                .iter()
                .map(|(item, names)| self.failing(item, names))
                .sum::<usize>()
                .max(1),
            _ => 1,
        }
    }

    /// The same over all conditions, but for those that are tested on other newcomers.
    fn failures(&self, newcomer: EntityId) -> usize {
        let own =
            self.tests.iter().filter(|(_, member, _)| *member == newcomer || self.made.binary_search(member).is_err());
        own.map(|(condition, _, names)| self.failing(condition, names)).sum()
    }

    /// Tries to make a bool come out as `wanted`, and returns whether it does.
    fn make(&mut self, expr: &Expr, names: &Names, wanted: bool) -> bool {
        if self.is(expr, names, wanted) || self.budget.is_spent() {
            return !self.budget.is_spent();
        }
        let args = &expr.args[..];
        match expr.op {
            Op::Not => _ = self.make(&args[0], names, !wanted),
            Op::And | Op::Or | Op::All | Op::Any => {
                let is_list = matches!(expr.op, Op::All | Op::Any);
                let parts = if is_list {
                    self.items(&args[0], names)
                } else {
                    args.iter().map(|arg| (arg, names.clone())).collect()
                };
                let one_is_enough = matches!(expr.op, Op::Or | Op::Any) == wanted;
                _ = parts.iter().any(|(part, names)| self.make(part, names, wanted) && one_is_enough);
            }
            Op::If => _ = self.make(&args[if self.is(&args[0], names, true) { 1 } else { 2 }], names, wanted),
            Op::Attr(_) => self.assign(expr, names, [Value::Bool(wanted)]),
            Op::HasTag => {
                if let (Some(entity), Value::Text(tag)) = (self.newcomer(&args[0], names), self.value(&args[1], names))
                {
                    self.world.set_tag(entity, &tag, wanted);
                }
            }
            Op::Linked(link) | Op::Reachable(link) if wanted => self.link(&args[0], link, &args[1], names),
            Op::In if wanted && let Op::Links(link) = args[1].op => self.link(&args[1].args[0], link, &args[0], names),
            Op::In if wanted && let Op::Backlinks(link) = args[1].op => {
                self.link(&args[0], link, &args[1].args[0], names)
            }
            Op::In if wanted => self.assign(&args[0], names, self.value(&args[1], names).items().to_vec()),
            Op::Compare(_) if args[0].ty == Type::Number => self.solve(expr, names, wanted),
            Op::Compare(_) => {
                for (side, other) in [(&args[0], &args[1]), (&args[1], &args[0])] {
                    let others = [self.value(other, names), side.ty.zero(), Value::Bool(true)];
                    let fitting = others.into_iter().filter(|value| value.ty() == side.ty);
                    _ = fitting.into_iter().any(|value| {
                        self.is(expr, names, wanted) || {
                            self.assign(side, names, [value]);
                            false
                        }
                    });
                }
            }
            _ => {}
        }
        self.is(expr, names, wanted)
    }

    /// Gives a newcomer's attribute the first of these values that leaves the fewest failures.
    fn assign(&mut self, target: &Expr, names: &Names, values: impl IntoIterator<Item = Value>) {
        let Op::Attr(attribute) = target.op else { return };
        let Some(entity) = self.newcomer(&target.args[0], names) else { return };
        let tried = values.into_iter().take(32).map(|value| {
            self.world.set_attr(entity, attribute, value.clone());
            (self.failures(entity), value)
        });
        if let Some((_, best)) = tried.min_by_key(|(failures, _)| *failures) {
            self.world.set_attr(entity, attribute, best);
        }
    }

    /// A link needs a newcomer at one end, and must not cost anybody an exclusive link that he has.
    fn may_link(&self, from: EntityId, link: LinkTypeId, to: EntityId) -> bool {
        let traits = self.world.schema().link_type(link);
        let displaces = |end, other| self.world.links(end, link).iter().any(|partner| *partner != other);
        [from, to].iter().any(|end| self.made.binary_search(end).is_ok())
            && !(traits.exclusive && (displaces(from, to) || (traits.symmetric && displaces(to, from))))
    }

    fn link(&mut self, from: &Expr, link: LinkTypeId, to: &Expr, names: &Names) {
        let (from, to) = (self.value(from, names).entity(), self.value(to, names).entity());
        if self.may_link(from, link, to) {
            self.world.link(from, link, to, 1.0, None);
        }
    }

    fn levers(&self, expr: &Expr, names: &Names, found: &mut Vec<Lever>) {
        match expr.op {
            Op::Attr(id) if expr.ty == Type::Number => {
                found.extend(self.newcomer(&expr.args[0], names).map(|entity| Lever::Attribute(entity, id)))
            }
            Op::Weight(link) => {
                let [from, to] = [0, 1].map(|end| self.value(&expr.args[end], names).entity());
                found.extend(self.may_link(from, link, to).then_some(Lever::Weight(from, link, to)));
            }
            Op::For(_) => self.items(expr, names).iter().for_each(|(item, names)| self.levers(item, names, found)),
            _ => expr.args.iter().for_each(|arg| self.levers(arg, names, found)),
        }
    }

    /// Its value, and its least and greatest.
    fn read(&self, lever: Lever) -> [f64; 3] {
        let schema = self.world.schema();
        match lever {
            Lever::Attribute(entity, id) => {
                [self.world.attr_number(entity, id), schema.attribute(id).min, schema.attribute(id).max]
            }
            Lever::Weight(from, id, to) => [
                self.world.edge(from, id, to).map_or(0.0, |edge| edge.weight),
                schema.link_type(id).min,
                schema.link_type(id).max,
            ],
        }
    }

    fn set(&mut self, lever: Lever, value: f64) {
        match lever {
            Lever::Attribute(entity, id) => self.world.set_attr(entity, id, Value::Number(value)),
            Lever::Weight(from, id, to) => _ = self.world.link(from, id, to, value, None),
        }
    }

    /// Moves one lever after another to where a comparison turns, or as near to that as it goes.
    fn solve(&mut self, comparison: &Expr, names: &Names, wanted: bool) {
        let mut levers = Vec::new();
        self.levers(comparison, names, &mut levers);
        let side = |fitter: &Self, side: usize| fitter.value(&comparison.args[side], names).number();
        let gap = |fitter: &Self| side(fitter, 0) - side(fitter, 1);
        for lever in levers {
            if self.is(comparison, names, wanted) || self.budget.is_spent() {
                return;
            }
            let ([start, min, max], sides) = (self.read(lever), [side(self, 1), side(self, 0)]);
            let step = if max - min > 10.0 { 1.0 } else { (max - min) / 20.0 };
            // Secants, which one step settles where the comparison is linear.
            let (mut before, mut root) =
                ((start, gap(self)), if start + step <= max { start + step } else { start - step });
            for _ in 0..6 {
                self.set(lever, root);
                let now = (root, gap(self));
                let next = now.0 - now.1 * (now.0 - before.0) / (now.1 - before.1);
                (before, root) = (now, if next.is_finite() { next.clamp(min, max) } else { root });
            }
            let root = (root * 1e9).round() / 1e9;
            let near =
                [0.0, 1.0, 0.1, 1e-3, 1e-6].into_iter().flat_map(|share| [root + share * step, root - share * step]);
            let newcomer = match lever {
                Lever::Attribute(entity, _) => entity,
                Lever::Weight(from, _, to) => from.max(to),
            };
            let tried = near.chain(sides).chain([start]).filter(|value| value.is_finite()).map(|value| {
                self.set(lever, value);
                let holds = self.is(comparison, names, wanted);
                ((self.failures(newcomer), !holds, if holds { 0 } else { gap(self).abs().to_bits() }), value)
            });
            let best = tried.min_by_key(|(rank, _)| *rank).map_or(start, |(_, value)| value);
            self.set(lever, best);
        }
    }
}
