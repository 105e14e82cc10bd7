//! The one evaluator, which defines what expressions mean. `lists` has its other half.

use std::fmt;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{Clock, Cmp, Expr, Formula, MAX_WORK, Op};
use crate::base::{EntityId, Time, Type, Value};
use crate::world::{Aspect, Reads, Topic, World};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It read an entity that does not exist.
    Missing,
    /// It needed more than `MAX_WORK`.
    Exhausted,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => f.write_str("it reads an entity that is missing"),
            Self::Exhausted => write!(f, "it visits more than {MAX_WORK} items"),
        }
    }
}

pub(super) type Locals = ThinVec<Value>;

/// Evaluates expressions against a world. Making one costs nothing, so make one wherever it is needed.
pub struct Eval<'w> {
    pub(super) world: &'w World,
    pub(super) frame: &'w [Value],
    board: &'w [Value],
    pub(super) board_number: Option<u64>,
    /// It keys the next draw.
    pub(super) draws: u64,
    reads: Option<&'w mut Reads>,
    pub(super) locals: Locals,
    pub(super) work: u64,
    limit: u64,
}

impl<'w> Eval<'w> {
    /// `frame` holds the values of `Place::Slot`s.
    #[inline]
    pub fn new(world: &'w World, frame: &'w [Value]) -> Self {
        Self {
            world,
            frame,
            board: &[],
            board_number: None,
            reads: None,
            locals: Locals::new(),
            work: 0,
            limit: MAX_WORK,
            draws: 0,
        }
    }

    /// Takes the values of `Place::Board`s from this board of the world, if one is given.
    #[inline]
    #[must_use]
    pub fn on(self, board: impl Into<Option<u64>>) -> Self {
        let board_number = board.into();
        Self {
            board: board_number.and_then(|number| self.world.board(number)).map_or(&[], |board| &board.values),
            board_number,
            ..self
        }
    }

    /// Takes them from a board that is not open yet.
    #[must_use]
    pub fn with_board(self, board: &'w [Value]) -> Self {
        Self { board, board_number: None, ..self }
    }

    /// Adds to `reads` all that the answers depend on.
    #[inline]
    #[must_use]
    pub fn recording(self, reads: &'w mut Reads) -> Self {
        Self { reads: Some(reads), ..self }
    }

    /// Tells its draws apart from those that are made with the same names at the same instant.
    #[inline]
    #[must_use]
    pub fn drawing(self, count: u32) -> Self {
        Self { draws: u64::from(count) << 32, ..self }
    }

    /// The list items, links and neighbours visited so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// A condition. One that reads a missing entity is false, and so is one that is too much work.
    #[inline]
    pub fn holds(&mut self, condition: &Formula) -> bool {
        self.check(condition).unwrap_or_else(|fault| self.give_up(condition, fault))
    }

    /// Leaves word for the designer if the fault is too much work, and gives false, 0 or nobody.
    #[cold]
    fn give_up<T: Default>(&self, formula: &Formula, fault: Fault) -> T {
        if fault == Fault::Exhausted {
            _ = self.world.too_costly.set(formula.text.clone());
        }
        T::default()
    }

    /// As `holds`, but too much work is an error, for a caller that must not take "unknown" for "false".
    #[inline]
    pub fn check(&mut self, condition: &Expr) -> Result<bool, Fault> {
        self.limit = self.work + MAX_WORK;
        match self.test(condition) {
            Err(Fault::Missing) => Ok(false),
            result => result,
        }
    }

    /// A number, or 0 after a fault.
    #[inline]
    pub fn score(&mut self, number: &Formula) -> f64 {
        self.limit = self.work + MAX_WORK;
        self.number(number).unwrap_or_else(|fault| self.give_up(number, fault))
    }

    /// A value, or after a fault nobody, which as a list is empty.
    pub fn value_or_nobody(&mut self, formula: &Formula) -> Value {
        self.evaluate(formula).unwrap_or_else(|fault| self.give_up(formula, fault))
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Result<Value, Fault> {
        self.limit = self.work + MAX_WORK;
        self.value(expr)
    }

    /// Gives `Op::Local(local)` a value, to evaluate the inside of a comprehension by itself.
    #[inline]
    pub fn set_local(&mut self, local: usize, value: Value) {
        if self.locals.len() <= local {
            self.locals.resize(local + 1, Value::default());
        }
        self.locals[local] = value;
    }

    #[inline]
    pub(super) fn spend(&mut self, units: usize) -> Result<(), Fault> {
        self.work = self.work.saturating_add((units as u64).min(MAX_WORK + 1));
        if self.work > self.limit { Err(Fault::Exhausted) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn note(&mut self, topic: Topic) {
        if let Some(reads) = &mut self.reads {
            reads.add(topic);
        }
    }

    /// Runs `note` only if reads are being recorded.
    #[inline]
    pub(super) fn noting(&mut self, note: impl FnOnce(&mut Reads)) {
        if let Some(reads) = &mut self.reads {
            note(reads);
        }
    }

    pub(super) fn note_clock(&mut self, depends: bool) {
        self.noting(|reads| reads.clock |= depends);
    }

    pub(super) fn note_all(&mut self, more: &Reads) {
        self.noting(|reads| reads.merge(more));
    }

    /// Notes that an aspect of an entity is being read, which it must exist for.
    #[inline]
    pub(super) fn existing(&mut self, entity: EntityId, aspect: Aspect) -> Result<EntityId, Fault> {
        self.existing_with(entity, || aspect)
    }

    #[inline]
    pub(super) fn existing_with(
        &mut self,
        entity: EntityId,
        aspect: impl FnOnce() -> Aspect,
    ) -> Result<EntityId, Fault> {
        let (world, exists) = (self.world, self.world.exists(entity));
        self.noting(|reads| match if exists { aspect() } else { Aspect::LIFE } {
            Aspect::POS => reads.add_pos(world, entity),
            aspect => reads.add(Topic::of(entity, aspect)),
        });
        if exists { Ok(entity) } else { Err(Fault::Missing) }
    }

    /// Evaluates an entity and notes that an aspect of it is read.
    #[inline]
    pub(super) fn subject(&mut self, expr: &Expr, aspect: impl FnOnce() -> Aspect) -> Result<EntityId, Fault> {
        let entity = self.entity(expr)?;
        self.existing_with(entity, aspect)
    }

    /// It may be one that does not exist.
    #[inline(always)]
    pub(super) fn entity(&mut self, expr: &Expr) -> Result<EntityId, Fault> {
        match expr.op {
            Op::Slot(index) => Ok(self.frame.get(index).map_or(EntityId::NOBODY, Value::entity)),
            Op::Board(_) | Op::Local(_) => self.held(expr).map(Value::entity),
            _ => self.value(expr).map(|value| value.entity()),
        }
    }

    /// Spares the commonest conditions the way through all the others.
    #[inline]
    pub(super) fn test(&mut self, expr: &Expr) -> Result<bool, Fault> {
        match (&expr.op, &expr.args[..]) {
            (Op::Compare(cmp), [left, right]) if matches!((&left.ty, &right.ty), (Type::Number, Type::Number)) => {
                Ok(cmp.holds(&self.number(left)?, &self.number(right)?))
            }
            (Op::Attr(_), _) => Ok(self.number(expr)? != 0.0),
            _ => self.test_any(expr),
        }
    }

    fn test_any(&mut self, expr: &Expr) -> Result<bool, Fault> {
        let (world, args) = (self.world, &expr.args[..]);
        Ok(match &expr.op {
            Op::Not => !self.test(&args[0])?,
            Op::And | Op::Or => {
                let decisive = matches!(expr.op, Op::Or);
                for arg in args {
                    if self.test(arg)? == decisive {
                        return Ok(decisive);
                    }
                }
                !decisive
            }
            Op::Compare(cmp) => self.compare(*cmp, &args[0], &args[1])?,
            Op::In => self.contains(&args[0], &args[1])?,
            Op::Any => !self.each(&args[0], &mut |_, item| Ok(item != Value::Bool(true)))?,
            Op::All => self.each(&args[0], &mut |_, item| Ok(item == Value::Bool(true)))?,
            Op::Exists => match self.subject(&args[0], || Aspect::LIFE) {
                Err(Fault::Missing) => false,
                found => found.map(|_| true)?,
            },
            Op::HasTag => {
                let entity = self.subject(&args[0], || Aspect::TAGS)?;
                match &args[1].op {
                    Op::Const(Value::Text(tag)) => world.has_tag(entity, tag),
                    _ => self.value(&args[1])?.text().is_some_and(|tag| world.has_tag(entity, tag)),
                }
            }
            Op::Linked(link_type) => self.edge(*link_type, args)?.is_some(),
            Op::Reachable(link_type) => self.reachable(*link_type, args)?,
            Op::Inside => {
                let (entity, place) =
                    (self.subject(&args[0], || Aspect::POS)?, self.subject(&args[1], || Aspect::POS)?);
                self.noting(|reads| reads.add(Topic::of(place, Aspect::LIFE)));
                world.inside(entity, place)
            }
            _ => self.value(expr)? == Value::Bool(true),
        })
    }

    fn compare(&mut self, cmp: Cmp, left: &Expr, right: &Expr) -> Result<bool, Fault> {
        if matches!(left.ty, Type::Number | Type::Bool) && right.ty != Type::Unknown {
            return Ok(cmp.holds(&self.number(left)?, &self.number(right)?));
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        self.spend(left.items().len())?;
        Ok(match cmp {
            Cmp::Eq => left == right,
            Cmp::Ne => left != right,
            _ => cmp.holds(&super::lists::order(&left, &right), &std::cmp::Ordering::Equal),
        })
    }

    /// Spares the commonest numbers the way through all the others.
    #[inline(always)]
    pub(super) fn number(&mut self, expr: &Expr) -> Result<f64, Fault> {
        match &expr.op {
            Op::Const(value) => Ok(value.number()),
            Op::Attr(id) => self.attribute_number(&expr.args[0], *id),
            _ => self.number_of_any(expr),
        }
    }

    #[inline]
    fn attribute_number(&mut self, owner: &Expr, id: crate::AttrId) -> Result<f64, Fault> {
        if let (Op::Slot(index), None) = (&owner.op, &self.reads)
            && let Some(&Value::Entity(entity)) = self.frame.get(*index)
            && let Some(stored) = self.world.number_reader(id).stored(entity)
        {
            return Ok(stored);
        }
        self.any_attribute_number(owner, id)
    }

    #[inline(never)]
    fn any_attribute_number(&mut self, owner: &Expr, id: crate::AttrId) -> Result<f64, Fault> {
        Ok(self.world.attr_number(self.attribute_of(owner, id)?, id))
    }

    fn number_of_any(&mut self, expr: &Expr) -> Result<f64, Fault> {
        let (world, args) = (self.world, &expr.args[..]);
        Ok(match &expr.op {
            Op::Arith(operator) => operator.apply(self.number(&args[0])?, self.number(&args[1])?),
            Op::Abs => self.number(&args[0])?.abs(),
            Op::Weight(link_type) => {
                let edge = self.edge(*link_type, args)?;
                self.noting(|reads| reads.clock |= edge.is_some() && world.schema().link_type(*link_type).fades());
                edge.map_or(0.0, |edge| edge.weight)
            }
            Op::Dist => world.dist(self.subject(&args[0], || Aspect::POS)?, self.subject(&args[1], || Aspect::POS)?),
            Op::Len => self.length(&args[0])? as f64,
            Op::Sum => self.sum(&args[0])?,
            Op::Clock(clock) => {
                self.note_clock(true);
                match clock {
                    Clock::Time => world.now().seconds(),
                    Clock::Hour => world.now().of_day().millis() as f64 / Time::HOUR.millis() as f64,
                    Clock::Day => world.now().day() as f64,
                    Clock::Weekday => world.now().weekday() as f64,
                }
            }
            _ => self.value(expr)?.number(),
        })
    }

    #[inline(always)]
    fn attribute_of(&mut self, owner: &Expr, id: crate::AttrId) -> Result<EntityId, Fault> {
        let entity = self.entity(owner)?;
        if self.reads.is_some() {
            self.note_attribute(entity, id);
        }
        if self.world.exists(entity) { Ok(entity) } else { Err(Fault::Missing) }
    }

    #[inline(never)]
    fn note_attribute(&mut self, entity: EntityId, id: crate::AttrId) {
        let attribute = self.world.schema().attribute(id);
        let exists = self.existing_with(entity, || Aspect::attribute(&attribute.name)).is_ok();
        self.note_clock(exists && (attribute.drifts() || self.world.follows_curve(entity, id)));
    }

    /// What a name holds, removed entities included.
    pub(super) fn held(&mut self, name: &Expr) -> Result<&Value, Fault> {
        let value = match name.op {
            Op::Slot(index) => self.frame.get(index),
            Op::Local(local) => self.locals.get(local),
            Op::Board(index) => {
                self.board_number.into_iter().for_each(|number| self.note(Topic::board(number)));
                self.board.get(index)
            }
            _ => None,
        };
        value.ok_or(Fault::Missing)
    }

    /// Reads an entity that does not exist as nobody, and notes that this changes when it comes or goes.
    #[inline]
    pub(super) fn present(&mut self, value: Value) -> Value {
        self.noting(|reads| {
            let entities = value.items().iter().chain([&value]).map(Value::entity);
            entities.filter(|entity| *entity != EntityId::NOBODY).for_each(|e| reads.add(Topic::of(e, Aspect::LIFE)));
        });
        self.world.present(value)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let (world, args) = (self.world, &expr.args[..]);
        Ok(match &expr.op {
            Op::Const(value) => value.clone(),
            Op::Local(_) => self.held(expr)?.clone(),
            Op::Slot(_) | Op::Board(_) => {
                let value = self.held(expr)?.clone();
                self.present(value)
            }
            Op::Variable(id) => {
                let variable = world.schema().variable(*id);
                self.noting(|reads| reads.add(Topic::global(Aspect::variable(&variable.name))));
                self.note_clock(variable.drifts());
                self.present(world.variable(*id))
            }
            Op::Attr(id) => {
                let owner = self.attribute_of(&args[0], *id)?;
                self.present(world.attr(owner, *id))
            }
            Op::If => {
                let branch = if self.test(&args[0])? { 1 } else { 2 };
                self.value(&args[branch])?
            }
            Op::Entity => {
                let id = self.value(&args[0])?;
                let id = id.text().ok_or(Fault::Missing)?;
                self.noting(|reads| reads.add(Topic::global(Aspect::id(id))));
                Value::Entity(world.find(id).ok_or(Fault::Missing)?)
            }
            Op::Call(function) => {
                let values: SmallVec<[_; 3]> = args.iter().map(|arg| self.value(arg)).collect::<Result<_, _>>()?;
                function.call(self, &values)?
            }
            Op::Min | Op::Max => self.extreme(matches!(expr.op, Op::Max), &args[0], &args[1])?,
            Op::Sorted(local, reverse) => self.sorted(*local, *reverse, &args[0], &args[1])?,
            Op::List | Op::For(_) | Op::Links(_) | Op::Backlinks(_) | Op::Reach(_) | Op::Near => self.collect(expr)?,
            Op::Arith(_) | Op::Abs | Op::Weight(_) | Op::Dist | Op::Len | Op::Sum | Op::Clock(_) => {
                Value::Number(self.number(expr)?)
            }
            Op::Not | Op::And | Op::Or | Op::Compare(_) | Op::In | Op::Any | Op::All => Value::Bool(self.test(expr)?),
            Op::Exists | Op::HasTag | Op::Linked(_) | Op::Reachable(_) | Op::Inside => Value::Bool(self.test(expr)?),
        })
    }
}
