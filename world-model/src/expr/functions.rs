//! Functions and fields that work on evaluated arguments.

use super::{Eval, Expr, Fault, Op};
use crate::base::{Type, Value};
use crate::world::Aspect;

/// One form of a function. A field's name starts with a dot, and an operator's cannot be spelt as a call.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// Each written `name: type`. Arguments of type `entity` must exist.
    pub(super) params: &'static [&'static str],
    pub(super) result: &'static str,
    /// What it reads of the world.
    pub(super) aspects: &'static [Aspect],
    /// Whether it may change with time, or with more than `aspects`.
    pub(super) volatile: bool,
    pub(super) run: fn(&mut Eval, &[Value]) -> Result<Value, Fault>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.params) == (other.name, other.params)
    }
}

impl Function {
    pub(super) fn applied(&'static self, args: Vec<Expr>) -> Expr {
        Expr::new(Op::Call(self), args, Type::named(self.result).unwrap_or(Type::Unknown))
    }

    pub(super) fn call(&self, eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
        for (_, arg) in self.params.iter().zip(args).filter(|(param, _)| param.ends_with(": entity")) {
            eval.existing(arg.entity(), Aspect::LIFE)?;
        }
        (self.run)(eval, args)
    }
}
