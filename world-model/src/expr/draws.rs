//! `random` and `choice`. A draw is keyed by where it is written, what its names hold, the time, and its caller's count.

use super::compile::Compiler;
use super::syntax::{Argument, Span};
use super::{Eval, Expr, Fault, Function, Op};
use crate::base::{Rng, Type, Value, mix};

fn digest(hash: u64, value: &Value) -> u64 {
    match value {
        Value::Entity(entity) => mix(hash, entity.index() as u64),
        Value::Text(text) => mix(hash, text.digest()),
        Value::List(items) => items.first().into_iter().fold(mix(hash, items.len() as u64), digest),
        other => mix(hash, other.number().to_bits()),
    }
}

impl Eval<'_> {
    fn rng(&mut self, site: &Value) -> Rng {
        self.draws = self.draws.wrapping_add(1);
        let names = self.frame.iter().fold(self.board_number.unwrap_or(0), digest);
        Rng::keyed(self.world.seed(), "draw", self.draws, self.world.now()).and(site.number() as u64).and(names)
    }
}

pub(super) fn random(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let (low, high) = (args[1].number(), args[2].number());
    Ok(Value::Number(super::ir::defined(low + eval.rng(&args[0]).unit() * (high - low))))
}

pub(super) fn choice(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let items = args[1].items();
    Ok(if items.is_empty() { &args[2] } else { eval.rng(&args[0]).pick(items) }.clone())
}

impl Expr {
    pub(super) fn draws(&self) -> bool {
        matches!(self.op, Op::Call(function) if function.name.starts_with("a draw"))
            || self.args.iter().any(Self::draws)
    }
}

impl Compiler<'_> {
    pub(super) fn refuse_draw(&mut self, span: &Span) {
        self.tally.refused_draw = true;
        let hint = "draw in a statement or a tree; to make a situation rare, use `chance` or a deck";
        self.error(span, "misplaced_call", "a draw cannot be made here, where the answer must be the same each time")
            .hint(hint);
    }

    pub(super) fn draw(&mut self, name: &str, args: &[Argument], span: &Span) -> Option<Expr> {
        if !self.draws {
            self.refuse_draw(span);
            return None;
        }
        // Its path is left out, since that depends on the document in which it was posted.
        let site = mix(mix(self.text.digest(), self.node.key().digest()), span.start as u64) >> 12;
        let params: &[_] = if name == "random" { &["low: number", "high: number"] } else { &["list: list"] };
        let mut args = self.arguments(name, &[params], args, span)?.1.args;
        args.insert(0, Expr::constant(Value::Number(site as f64)));
        let Type::List(item) = args[1].ty.clone() else {
            return Some(Function::named("a draw between").applied(args)).filter(|_| name == "random");
        };
        args.push(Expr::constant(item.zero()));
        Some(Expr::new(Op::Call(Function::named("a draw among")), args, (*item).clone()))
    }
}
