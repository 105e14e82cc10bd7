//! Conditions and statements in which entities go by their ids, beside the names that the scenario has remembered.

use std::collections::BTreeSet;

use world_model::expr::{Actor, Expr, Op, Place};
use world_model::{Cause, Diagnostics, Eval, Json, Name, Node, Scope, Statement, Type, Value};

use super::pattern::show;
use super::play::{Played, ScenarioRun, failure, reading};

impl ScenarioRun<'_> {
    /// Compiles with `read`. Only the ids that `node` spells are bound, unless a mistake needs them all for its hint.
    fn compile<T>(&self, node: &Node, read: impl Fn(&Scope, &mut Diagnostics) -> T) -> Played<(T, Vec<Value>)> {
        let world = self.stage.world();
        let attempt = |ids: &mut dyn Iterator<Item = Name>| {
            let (mut scope, mut frame) = (Scope::new(world.schema()), Vec::new());
            let unshadowed = ids.filter(|id| world.schema().variable_id(id).is_none());
            let entities = unshadowed.filter_map(|id| Some((Value::Entity(world.numbers_of(&id).next()?), id.clone())));
            let entities = entities.map(|(value, id)| (value, Type::Entity, id));
            let remembered = self.names.iter().filter_map(|(name, json)| match self.types.get(name) {
                Some(ty) => Some((world.from_json(json, ty)?, ty.clone(), name.clone())),
                None => self.value(json).map(|value| (value.clone(), value.ty(), name.clone())),
            });
            for (value, ty, name) in entities.chain(remembered) {
                scope.bind(name, ty, Place::Slot(frame.len()));
                frame.push(value);
            }
            reading(|diags| (read(&scope, diags), frame))
        };
        let source = node.to_json().to_string().replace("\\n", " ");
        let words: BTreeSet<&str> = source.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        attempt(&mut words.into_iter().map(Name::from))
            .or_else(|_| attempt(&mut world.everyone().iter().map(|entity| world.id(entity).clone())))
    }

    /// Text that is an entity's id stands for that entity.
    fn value(&self, json: &Json) -> Option<Value> {
        let ty = if json.is_array() { Type::list(Type::Entity) } else { Type::Entity };
        let is_text = json.is_string() || json.get(0).is_some_and(Json::is_string);
        let world = self.stage.world();
        let removed = || Some(Value::Entity(world.numbers_of(&json.as_str()?.into()).next()?));
        world
            .from_json(json, &ty)
            .or_else(removed)
            .filter(|_| is_text)
            .or_else(|| world.from_json(json, &Type::Unknown))
    }

    pub(super) fn evaluate(&self, node: &Node) -> Played<(Json, Type)> {
        let (formula, frame) = self.compile(node, |scope, diags| scope.expression(node, &Type::Unknown, diags))?;
        let value = Eval::new(self.stage.world(), &frame).evaluate(&formula);
        let fault = |fault| failure(node, "step_failed", format!("`{}` has no value: {fault}", formula.text));
        value.map(|value| (self.stage.world().json(&value), formula.ty.clone())).map_err(fault)
    }

    pub(super) fn holds(&self, node: &Node) -> Played<bool> {
        let (formula, frame) = self.compile(node, |scope, diags| scope.condition(node, diags))?;
        let holds = Eval::new(self.stage.world(), &frame).check(&formula);
        holds.map_err(|fault| failure(node, "step_failed", format!("`{}` has no value: {fault}", formula.text)))
    }

    pub(super) fn run_statements(&mut self, node: &Node) -> Played {
        let (statements, mut frame) = self.compile(node, |scope, diags| scope.statements(node, diags))?;
        let actor = Actor { cause: Cause::Game, ..Actor::default() };
        Statement::run_all(&statements, self.stage.world_mut(), &mut frame, &actor)
            .map_err(|why| failure(node, "step_failed", why.to_string()))
    }

    /// Why a condition is false: the values in it.
    pub(super) fn explain(&self, node: &Node) -> Played<String> {
        let (formula, frame) = self.compile(node, |scope, diags| scope.condition(node, diags))?;
        let world = self.stage.world();
        let value = |expr: &Expr| Eval::new(world, &frame).evaluate(expr).map(|value| show(&world.json(&value)));
        if let Err(fault) = value(&formula) {
            return Ok(fault.to_string());
        }
        let mut said = Vec::new();
        let mut paths = formula.text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).collect::<Vec<_>>();
        paths.retain(|path| {
            path.starts_with(char::is_alphabetic) && (path.contains('.') || self.names.contains_key(&Name::new(path)))
        });
        for path in paths {
            let fact = self.evaluate(&node.with_text(path)).map(|(json, _)| format!("{path} is {}", show(&json)));
            said.extend(fact.ok().filter(|fact| !said.contains(fact)));
        }
        let fails = |part: &Expr| Eval::new(world, &frame).evaluate(part) != Ok(world_model::Value::Bool(true));
        let part = formula.args.iter().position(fails).filter(|_| matches!(formula.op, Op::And));
        said.extend(part.map(|part| format!("part {} of the `and` is false", part + 1)));
        let failed = part.map_or(&formula.expr, |part| &formula.args[part]);
        if let (Op::Compare(_), [left, right]) = (&failed.op, &failed.args[..]) {
            for (side, expr) in [("left", left), ("right", right)] {
                let is_said = matches!(expr.op, Op::Const(_) | Op::Slot(_))
                    || (matches!(expr.op, Op::Attr(_)) && !said.is_empty());
                said.extend(value(expr).ok().filter(|_| !is_said).map(|value| format!("the {side} side is {value}")));
            }
        }
        Ok(if said.is_empty() { "it is false".into() } else { said.join(", ") })
    }
}
