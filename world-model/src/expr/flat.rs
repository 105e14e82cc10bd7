//! Expressions over a small state of plain numbers, for a search that evaluates them millions of times.
//!
//! Whatever does not read the state is worked out once. What has no fast form goes to the plain evaluator.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::statement::Step;
use super::{Arith, Cmp, Eval, Expr, Fault, Op, Statement};
use crate::base::{Name, Type, Value};
use crate::world::World;

/// What flat code needs beside the state. In the state a bool is 0 or 1, and a text is a number made from its digest.
pub struct FlatContext<'w> {
    pub world: &'w World,
    texts: RefCell<BTreeMap<u64, Name>>,
    /// What the plain evaluator has done.
    pub work: std::cell::Cell<u64>,
}

impl<'w> FlatContext<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, texts: RefCell::default(), work: 0.into() }
    }

    pub fn number(&self, value: &Value) -> f64 {
        let Value::Text(text) = value else { return value.number() };
        self.texts.borrow_mut().insert(text.digest() >> 12, text.clone());
        (text.digest() >> 12) as f64
    }

    pub fn value(&self, number: f64, ty: &Type) -> Value {
        match ty {
            Type::Text => Value::Text(self.texts.borrow().get(&(number as u64)).cloned().unwrap_or_default()),
            Type::Bool => Value::Bool(number != 0.0),
            _ => Value::Number(number),
        }
    }
}

#[derive(Debug)]
pub enum Flat {
    Const(f64),
    State(usize),
    Not(Box<Flat>),
    Abs(Box<Flat>),
    And(Box<[Flat]>),
    Or(Box<[Flat]>),
    Compare(Cmp, Box<[Flat; 2]>),
    Arith(Arith, Box<[Flat; 2]>),
    Min(Box<[Flat; 2]>),
    Max(Box<[Flat; 2]>),
    If(Box<[Flat; 3]>),
    Plain(Box<Plain>),
}

#[derive(Debug)]
pub struct Plain {
    expr: Expr,
    frame: Vec<Value>,
    /// The slots that come from the state, each with its place there.
    reads: Vec<(usize, usize, Type)>,
}

#[derive(Debug)]
pub enum FlatStatement {
    Assign(usize, Flat),
    If(Flat, Vec<FlatStatement>, Vec<FlatStatement>),
}

impl Flat {
    #[inline(always)]
    pub fn number(&self, state: &[f64], context: &FlatContext) -> f64 {
        match self {
            Self::Const(number) => *number,
            Self::State(place) => state[*place],
            _ => self.compute(state, context),
        }
    }

    #[inline(always)]
    pub fn holds(&self, state: &[f64], context: &FlatContext) -> bool {
        self.number(state, context) != 0.0
    }

    fn compute(&self, state: &[f64], context: &FlatContext) -> f64 {
        let both = |[a, b]: &[Flat; 2]| (a.number(state, context), b.number(state, context));
        match self {
            Self::Const(_) | Self::State(_) => self.number(state, context),
            Self::Not(inner) => f64::from(!inner.holds(state, context)),
            Self::Abs(inner) => inner.number(state, context).abs(),
            Self::And(parts) => f64::from(parts.iter().all(|part| part.holds(state, context))),
            Self::Or(parts) => f64::from(parts.iter().any(|part| part.holds(state, context))),
            Self::Compare(cmp, sides) => {
                let (a, b) = both(sides);
                f64::from(cmp.holds(&a, &b))
            }
            Self::Arith(operator, sides) => {
                let (a, b) = both(sides);
                operator.apply(a, b)
            }
            Self::Min(sides) | Self::Max(sides) => {
                let (a, b) = both(sides);
                if matches!(self, Self::Min(_)) { a.min(b) } else { a.max(b) }
            }
            Self::If(parts) => parts[if parts[0].holds(state, context) { 1 } else { 2 }].number(state, context),
            Self::Plain(_) => context.number(&self.value(state, context)),
        }
    }

    /// For a list, which is always left to the plain evaluator. After a fault it is nobody.
    #[cold]
    pub fn value(&self, state: &[f64], context: &FlatContext) -> Value {
        let Self::Plain(plain) = self else { return Value::Number(self.number(state, context)) };
        let mut frame = plain.frame.clone();
        plain.reads.iter().for_each(|(slot, place, ty)| frame[*slot] = context.value(state[*place], ty));
        let mut eval = Eval::new(context.world, &frame);
        let value = eval.evaluate(&plain.expr).unwrap_or_default();
        context.work.set(context.work.get() + eval.work() + plain.expr.size() as u64);
        value
    }
}

impl FlatStatement {
    #[inline]
    pub fn run_all(statements: &[Self], state: &mut [f64], context: &FlatContext) {
        for statement in statements {
            match statement {
                Self::Assign(place, value) => state[*place] = value.number(state, context) + 0.0,
                Self::If(test, then, otherwise) => {
                    Self::run_all(if test.holds(state, context) { then } else { otherwise }, state, context)
                }
            }
        }
    }
}

/// Makes flat code for one frame, some of whose slots stand for places in the state.
pub struct Flattener<'a, 'w> {
    pub context: &'a FlatContext<'w>,
    pub frame: &'a [Value],
    pub places: &'a [Option<usize>],
}

impl Flattener<'_, '_> {
    pub fn reads_state(&self, expr: &Expr) -> bool {
        matches!(expr.op, Op::Slot(slot) if self.places[slot].is_some())
            || expr.args.iter().any(|arg| self.reads_state(arg))
    }

    /// One that reads a missing entity is left whole, so that it faults just when it should.
    pub fn expr(&self, expr: &Expr) -> Flat {
        self.lower(expr).unwrap_or_else(|_| self.plain(expr))
    }

    pub fn plain(&self, expr: &Expr) -> Flat {
        let mut reads = Vec::new();
        expr.walk(&mut |expr| {
            if let Op::Slot(slot) = expr.op {
                reads.extend(self.places[slot].map(|place| (slot, place, expr.ty.clone())));
            }
        });
        Flat::Plain(Box::new(Plain { expr: expr.clone(), frame: self.frame.to_vec(), reads }))
    }

    fn lower(&self, expr: &Expr) -> Result<Flat, Fault> {
        if !self.reads_state(expr) {
            return Ok(Flat::Const(self.context.number(&Eval::new(self.context.world, self.frame).evaluate(expr)?)));
        }
        let args = &expr.args[..];
        let all = |exprs: &[Expr]| exprs.iter().map(|expr| self.lower(expr)).collect::<Result<Vec<_>, _>>();
        let two = || Ok(Box::new([self.lower(&args[0])?, self.lower(&args[1])?]));
        let items = args
            .first()
            .filter(|list| list.op == Op::List && list.ty == Type::list(Type::Number))
            .map_or(&[][..], |list| &list.args);
        let joined = |join: fn(Box<[Flat; 2]>) -> Flat| {
            Ok(all(items)?.into_iter().reduce(|a, b| join(Box::new([a, b]))).unwrap_or(Flat::Const(0.0)))
        };
        Ok(match &expr.op {
            Op::Slot(slot) => Flat::State(self.places[*slot].unwrap_or_default()),
            Op::Not => Flat::Not(Box::new(self.lower(&args[0])?)),
            Op::Abs => Flat::Abs(Box::new(self.lower(&args[0])?)),
            Op::And => Flat::And(all(args)?.into()),
            Op::Or => Flat::Or(all(args)?.into()),
            Op::Arith(operator) => Flat::Arith(*operator, two()?),
            Op::Compare(cmp)
                if matches!((&args[0].ty, cmp), (Type::Number | Type::Bool, _) | (Type::Text, Cmp::Eq | Cmp::Ne)) =>
            {
                Flat::Compare(*cmp, two()?)
            }
            Op::If => match self.lower(&args[0])? {
                Flat::Const(test) => self.lower(&args[if test != 0.0 { 1 } else { 2 }])?,
                test => Flat::If(Box::new([test, self.lower(&args[1])?, self.lower(&args[2])?])),
            },
            Op::Min if !items.is_empty() && items.len() < 16 => joined(Flat::Min)?,
            Op::Max if !items.is_empty() && items.len() < 16 => joined(Flat::Max)?,
            Op::Call(function) if function.name == "clamp" => {
                Flat::Min(Box::new([Flat::Max(two()?), self.lower(&args[2])?]))
            }
            Op::Call(function) if function.name == "[]" && args[0].op == Op::List && !self.reads_state(&args[1]) => {
                let index = Eval::new(self.context.world, self.frame).evaluate(&args[1])?.number();
                args[0]
                    .args
                    .get(index as usize)
                    .filter(|_| index >= 0.0)
                    .map_or_else(|| Ok(self.plain(expr)), |item| self.lower(item))?
            }
            _ if self.may_fault(expr) => return Err(Fault::Missing),
            _ => self.plain(expr),
        })
    }

    fn may_fault(&self, expr: &Expr) -> bool {
        (expr.ty == Type::Entity
            && !matches!(expr.op, Op::Slot(slot) if self.context.world.exists(self.frame[slot].entity())))
            || expr.args.iter().any(|arg| self.may_fault(arg))
    }

    /// Leaves out any that `Statement::first_not_flat` would name.
    pub fn statements(&self, statements: &[Statement]) -> Vec<FlatStatement> {
        let lower = |statement: &Statement| match &statement.step {
            Step::Assign(target, value) if let Op::Slot(slot) = target.op => {
                Some(FlatStatement::Assign(self.places[slot]?, self.expr(value)))
            }
            Step::If(test, then, otherwise) => {
                Some(FlatStatement::If(self.expr(test), self.statements(then), self.statements(otherwise)))
            }
            _ => None,
        };
        statements.iter().filter_map(lower).collect()
    }
}

impl Statement {
    /// The first of them that does more than assign to the frame and test conditions, or that makes a draw.
    pub fn first_not_flat(statements: &[Self]) -> Option<&Self> {
        statements.iter().find_map(|statement| match &statement.step {
            Step::Assign(target, value) if matches!(target.op, Op::Slot(_)) && !value.draws() => None,
            Step::If(test, then, otherwise) if !test.draws() => {
                Self::first_not_flat(then).or(Self::first_not_flat(otherwise))
            }
            _ => Some(statement),
        })
    }
}
