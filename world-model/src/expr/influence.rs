//! Influence maps. A use of one is filled in as a sum over the entities nearby, so a map costs nothing until it is read.

use std::sync::Arc;

use super::compile::Compiler;
use super::scope::Binding;
use super::syntax::{Argument, Span};
use super::{Arith, Eval, Expr, Fault, Formula, Function, Op, Scope, parser};
use crate::base::{Name, Pos, Time, Type, Value};
use crate::document::forms::{Between, Expression, Many, Period, Word};
use crate::document::{Diagnostics, Keys, Node};
use crate::schema::Schema;
use crate::world::{Aspect, Reads, Topic, World};

crate::keys! {
    pub struct InfluenceMapKeys {
        /// The entities that have all of these add to it.
        tags: Many<Word>,
        /// What each adds where it stands: an expression on `self`. Default 1.
        strength: Expression,
        /// The distance at which what is added has fallen to 0.
        radius!: Between<0, 1_000_000> = 0.0,
        /// What `add_influence` adds halves in this time. Default: it lasts.
        half_life: Period = Time::NEVER,
        /// Ways go round it: a stretch counts as longer by this share for each unit of influence. Default 0.
        route_cost: Between<0, 1_000> = 0.0,
        /// Only walkers with one of these tags go round it. Default: all.
        avoided_by: Many<Word>,
    }
}

/// A map, for those who read it at many points.
#[derive(Debug)]
pub struct InfluenceMap {
    pub name: Name,
    pub radius: f64,
    pub route_cost: f64,
    pub avoided_by: Vec<Name>,
    /// The position is in its frame.
    value: Formula,
}

impl InfluenceMap {
    /// `check` reports its mistakes.
    pub fn read(name: &Name, node: &Node, schema: &Arc<Schema>) -> Self {
        let (scope, mut ignored) = (Scope::new(schema), Diagnostics::default());
        let InfluenceMapKeys { radius, route_cost, avoided_by, .. } = Keys::of(node, &mut ignored);
        let expr =
            Compiler::new(&scope, node, &mut ignored).influence_at(name, node, Expr::leaf(Op::Slot(0), Type::Position));
        Self { name: name.clone(), radius, route_cost, avoided_by, value: Formula { expr, text: name.clone() } }
    }

    pub fn at(&self, world: &World, pos: Pos, reads: Option<&mut Reads>) -> f64 {
        let frame = [Value::position(Some(pos))];
        let eval = Eval::new(world, &frame);
        match reads {
            Some(reads) => eval.recording(reads).score(&self.value),
            None => { eval }.score(&self.value),
        }
    }
}

pub(super) fn check(schema: &Arc<Schema>, diags: &mut Diagnostics) {
    for (name, node) in schema.definitions.section("influence_maps") {
        let scope = Scope::new(schema);
        let mut compiler = Compiler::new(&scope, node, diags);
        compiler.influence_at(name, node, Expr::leaf(Op::Slot(0), Type::Position));
        if compiler.tally.circle.is_some() {
            diags.key_error(node, "cycle", format!("`{name}` uses itself")).hint("leave it out of its own `strength`");
        }
    }
}

fn number(value: f64) -> Expr {
    Expr::constant(Value::Number(value))
}

fn arith(operator: Arith, left: Expr, right: Expr) -> Expr {
    Expr::new(Op::Arith(operator), vec![left, right], Type::Number)
}

impl Compiler<'_> {
    pub(super) fn influence(&mut self, args: &[Argument], span: &Span) -> Option<Expr> {
        let at = self.arguments("influence", &[&["map: text", "at: position"]], args, span)?.1.args.pop()?;
        let (name, node) = self.definition(&args[0].value, "influence_maps", "influence map")?;
        Some(self.elsewhere(span, |within| within.influence_at(&name, &node, at)))
    }

    fn influence_at(&mut self, name: &Name, node: &Node, at: Expr) -> Expr {
        let mark = Name::from(format!("influence {name}"));
        if self.tally.within.contains(&mark) {
            self.tally.circle.get_or_insert(mark);
            return Expr::unknown();
        }
        let InfluenceMapKeys { tags, strength, radius, .. } = Keys::of(node, self.diags);
        self.tally.within.push(mark);
        let value = self.once(vec![at], |compiler, at| {
            let learnt = Function::named("influence traces").applied(vec![
                Expr::constant(Value::Text(name.clone())),
                at[0].clone(),
                number(radius),
            ]);
            if tags.is_empty() && strength.is_none() {
                return learnt;
            }
            let (local, share) = compiler.binding(&Name::fixed("self"), Type::Entity, |compiler| {
                let source = compiler.inner.last().map_or_else(Expr::unknown, |Binding { value, .. }| value.clone());
                let gap = Function::named("dist of a point").applied(vec![source, at[0].clone()]);
                let strength = strength.map_or(number(1.0), |node| {
                    compiler.node = node.clone();
                    compiler
                        .parse(parser::expression)
                        .map_or_else(Expr::unknown, |ast| compiler.typed(&ast, &Type::Number))
                });
                arith(Arith::Mul, strength, arith(Arith::Sub, number(1.0), arith(Arith::Div, gap, number(radius))))
            });
            let tags = Expr::constant(Value::list(tags.into_iter().map(Value::Text)));
            let sources = Function::named("influence sources").applied(vec![tags, at[0].clone(), number(radius)]);
            let shares = vec![sources, Expr::new(Op::List, vec![share], Type::list(Type::Number))];
            let sum =
                Expr::new(Op::Sum, vec![Expr::new(Op::For(local), shares, Type::list(Type::Number))], Type::Number);
            arith(Arith::Add, sum, learnt)
        });
        self.tally.within.pop();
        value
    }

    /// A number that uses some values many times, each of which is worked out once.
    pub(super) fn once(&mut self, values: Vec<Expr>, body: impl FnOnce(&mut Self, &[Expr]) -> Expr) -> Expr {
        let locals: Vec<_> =
            values.iter().map(|value| self.binding(&Name::default(), value.ty.clone(), |_| ()).0).collect();
        let names: Vec<_> =
            locals.iter().zip(&values).map(|(local, value)| Expr::leaf(Op::Local(*local), value.ty.clone())).collect();
        let alone = |item: Expr| {
            let ty = Type::list(item.ty.clone());
            Expr::new(Op::List, vec![item], ty)
        };
        let within =
            |body, (local, value)| Expr::new(Op::For(local), vec![alone(value), body], Type::list(Type::Number));
        let list = locals.into_iter().zip(values).rev().fold(alone(body(self, &names)), within);
        Expr::new(Op::Sum, vec![list], Type::Number)
    }

    /// The arguments of `add_influence`, with the map's own figures after them.
    pub(super) fn trace_arguments(&mut self, written: &[Argument], mut args: Vec<Expr>) -> Option<Vec<Expr>> {
        let (_, node) = self.definition(&written[0].value, "influence_maps", "influence map")?;
        let InfluenceMapKeys { radius, half_life, .. } = Keys::of(&node, &mut Diagnostics::default());
        args.extend([number(radius / 8.0), number(half_life.seconds())]);
        Some(args)
    }
}

/// Those with all the tags who are nearer to the point than the radius.
pub(super) fn sources(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    /// With no more than this, looking at each is quicker than asking the spatial index.
    const FEW: usize = 32;
    let (world, radius, tags) = (eval.world, args[2].number(), || args[0].items().iter().filter_map(Value::text));
    let Some(centre) = args[1].pos() else { return Ok(Value::list([])) };
    tags().for_each(|tag| eval.note(Topic::global(Aspect::tag(tag))));
    let mut found = match tags().map(|tag| world.tagged(tag)).find(|tagged| tagged.len() <= FEW) {
        Some(tagged) => tagged.iter().inspect(|entity| eval.noting(|reads| reads.add_pos(world, *entity))).collect(),
        None => eval.around(Some(centre), radius),
    };
    eval.spend(found.len())?;
    found.retain(|entity| {
        tags().all(|tag| world.has_tag(*entity, tag)) && world.pos(*entity).is_some_and(|pos| pos.dist(centre) < radius)
    });
    Ok(Value::entities(found))
}

pub(super) fn traces(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    eval.note(Topic::global(Aspect::TRACES));
    let given = args[0].text().zip(args[1].pos()).filter(|_| eval.world.has_traces());
    let (sum, count) = given.map_or((0.0, 0), |(map, pos)| eval.world.traces_at(map, pos, args[2].number()));
    eval.note_clock(sum != 0.0);
    eval.spend(count).map(|()| Value::Number(sum))
}
