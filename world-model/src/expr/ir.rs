//! Typed code. Every operation has its operands in `args`, so that an analysis can walk it without knowing them all.

use super::Function;
use crate::base::{Time, Type, Value};
use crate::schema::{AttrId, LinkTypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cmp {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arith {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    Time,
    Hour,
    Day,
    Weekday,
}

/// An operation; its `args` are given in brackets. A bool counts as 0 or 1 wherever a number is wanted.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Const(Value),
    /// A value in the caller's frame.
    Slot(usize),
    /// A value on the caller's board.
    Board(usize),
    /// The variable of an enclosing `For` or `Sorted`. Each binding in a formula has a number of its own.
    Local(usize),
    Variable(AttrId),
    Clock(Clock),
    /// `[entity]`
    Attr(AttrId),
    /// `[bool]`
    Not,
    /// Two or more bools, from the left, stopping early.
    And,
    Or,
    /// `[left, right]`, of one type, or a number and a bool. A chain is an `And` of these.
    Compare(Cmp),
    /// `[number, number]`. `-x` is `0 - x`.
    Arith(Arith),
    /// `[number]`
    Abs,
    /// `[item, list]`
    In,
    /// `[condition, then, otherwise]`
    If,
    /// The items.
    List,
    /// `[list, body]`: the lists that `body` gives for each item, joined. `[e for x in xs if c]` is
    /// `For(x)[xs, If[c, List[e], List[]]]`.
    For(usize),
    /// `[list, key]`: stable, by ascending key, or descending if the flag is set.
    Sorted(usize, bool),
    /// `[list]`
    Len,
    Sum,
    Any,
    All,
    /// `[list, default]`. `min(x, y)` is `Min[List[x, y], 0]`.
    Min,
    Max,
    /// `[id]`
    Entity,
    /// `[entity]`: false, where anything else would be a fault, for a missing one.
    Exists,
    /// `[entity, tag]`
    HasTag,
    /// `[from, to]`
    Linked(LinkTypeId),
    Weight(LinkTypeId),
    /// `[entity]`
    Links(LinkTypeId),
    Backlinks(LinkTypeId),
    /// `[from, to, hops]`
    Reachable(LinkTypeId),
    /// `[from, hops]`: the list of all that are reachable, in creation order.
    Reach(LinkTypeId),
    /// `[a, b]`
    Dist,
    /// `[entity, place]`
    Inside,
    /// `[entity, radius]`
    Near,
    /// Any other function or field, such as `believes`, `a.id` or `xs[0]`, on its evaluated arguments.
    Call(&'static Function),
}

/// A checked expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub op: Op,
    pub args: Vec<Expr>,
    pub ty: Type,
    size: u32,
    depth: u32,
}

impl Expr {
    pub fn new(op: Op, mut args: Vec<Expr>, ty: Type) -> Self {
        args.shrink_to_fit();
        let size = args.iter().fold(1u32, |size, arg| size.saturating_add(arg.size));
        let depth = 1 + args.iter().map(|arg| arg.depth).max().unwrap_or(0);
        Self { op, args, ty, size, depth }
    }

    pub fn leaf(op: Op, ty: Type) -> Self {
        Self::new(op, Vec::new(), ty)
    }

    pub fn constant(value: Value) -> Self {
        let ty = value.ty();
        Self::leaf(Op::Const(value), ty)
    }

    /// Stands in for something whose mistake has been reported.
    pub(super) fn unknown() -> Self {
        Self::leaf(Op::Const(Value::default()), Type::Unknown)
    }

    /// How many operations it has.
    pub fn size(&self) -> usize {
        self.size as usize
    }

    pub(super) fn depth(&self) -> usize {
        self.depth as usize
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let Op::Const(value) = &self.op { Some(value) } else { None }
    }

    /// The longest that it can be waiting for the clock: a day for `hour`, a week for `weekday`, and for `time`, `day` or
    /// `since` the most that they are compared with.
    pub fn clock_wait(&self) -> Time {
        let own = match self.op {
            Op::Clock(Clock::Hour | Clock::Day) => Time::DAY,
            Op::Clock(Clock::Weekday) => Time::DAY.times(7),
            Op::Compare(_) => {
                let (mut unit, mut most) = (0.0_f64, 0.0_f64);
                self.walk(&mut |expr| match &expr.op {
                    Op::Clock(Clock::Day) => unit = Time::DAY.seconds(),
                    Op::Clock(Clock::Time) => unit = unit.max(1.0),
                    Op::Call(function) if function.name == "since" => unit = unit.max(1.0),
                    Op::Const(Value::Number(number)) => most = most.max(number.abs()),
                    _ => {}
                });
                if unit == 0.0 { Time::ZERO } else { Time::from_seconds(unit * (most + 1.0)) }
            }
            _ => Time::ZERO,
        };
        self.args.iter().map(Self::clock_wait).fold(own, Time::max)
    }

    /// Two lists of one type, one after the other.
    #[must_use]
    pub fn joined(self, other: Self) -> Self {
        let ty = self.ty.clone();
        Self::new(Op::Call(Function::named("+")), vec![self, other], ty)
    }

    /// The first of a list of entities, or nobody.
    #[must_use]
    pub fn first_entity(self) -> Self {
        Self::new(Op::Call(Function::named("first of")), vec![self, Self::constant(Value::default())], Type::Entity)
    }

    /// Whether it is a `line(...)`, which evaluates to the list of the set's name and the arguments.
    pub fn is_line(&self) -> bool {
        matches!(self.op, Op::Call(function) if function.name == "a line")
    }

    /// Visits this operation and then all within it.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.args.iter().for_each(|arg| arg.walk(visit));
    }
}

impl Cmp {
    #[inline]
    pub fn holds<T: PartialOrd + ?Sized>(self, left: &T, right: &T) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Le => left <= right,
            Self::Gt => left > right,
            Self::Ge => left >= right,
        }
    }
}

/// The language has no NaN.
#[inline]
pub(super) fn defined(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number }
}

impl Arith {
    #[inline]
    pub fn apply(self, x: f64, y: f64) -> f64 {
        // As in Python, a remainder takes the divisor's sign.
        let remainder = || {
            let r = x % y;
            if r != 0.0 && (r < 0.0) != (y < 0.0) { r + y } else { r }
        };
        defined(match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x * y,
            Self::Div | Self::FloorDiv | Self::Mod if y == 0.0 => 0.0,
            Self::Div => x / y,
            Self::FloorDiv => ((x - remainder()) / y).round(),
            Self::Mod => remainder(),
            Self::Pow => libm::pow(x, y),
        })
    }
}
