//! Running statements: all of a list, or none.

use std::fmt;

use smallvec::SmallVec;

use super::eval::Locals;
use super::statement::Step;
use super::{Eval, Expr, Fault, MAX_WORK, Op, Statement, Target};
use crate::base::{EntityId, Name, Time, Type, Value};
use crate::world::{Aspect, Cause, Event, World};

/// What each statement counts as, in units of work: far more than a read, since it may log an event.
const STATEMENT_WORK: u64 = 20;
const SPAWN_WORK: u64 = 500;

/// On whose behalf statements run.
#[derive(Clone, Debug, Default)]
pub struct Actor {
    pub board: Option<u64>,
    /// For the events that they emit, as is `depth`.
    pub cause: Cause,
    pub depth: u32,
}

/// The statement that could not apply.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub statement: Name,
    pub reason: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` cannot apply: {}", self.statement, self.reason)
    }
}

struct Runner<'r> {
    world: &'r mut World,
    frame: &'r mut [Value],
    actor: &'r Actor,
    locals: Locals,
    work: u64,
    draws: u64,
    /// What the frame held before each assignment to it.
    overwritten: Vec<(usize, Value)>,
}

impl Statement {
    /// Runs statements in order, each seeing the last. If one cannot apply, the world and the frame are as before.
    pub fn run_all(statements: &[Self], world: &mut World, frame: &mut [Value], actor: &Actor) -> Result<(), Failure> {
        world.atomically(|world| {
            let mut runner = Runner::new(world, frame, actor);
            let (first, result) = (runner.draws, runner.block(statements));
            if result.is_ok() && runner.draws != first {
                runner.world.draws = runner.world.draws.wrapping_add(1);
            }
            if result.is_err() {
                runner.overwritten.into_iter().rev().for_each(|(index, value)| runner.frame[index] = value);
            }
            result
        })
    }
}

impl Target {
    /// Stores a value, which has the target's type. Returns false if its entity or board is missing.
    pub fn assign(&self, value: Value, world: &mut World, frame: &mut [Value], board: Option<u64>) -> bool {
        Runner::new(world, frame, &Actor { board, ..Actor::default() }).assign(self, value).is_ok()
    }
}

impl<'r> Runner<'r> {
    fn new(world: &'r mut World, frame: &'r mut [Value], actor: &'r Actor) -> Self {
        Self {
            draws: (world.draws << 32) | 1 << 31,
            world,
            frame,
            actor,
            locals: Locals::new(),
            work: 0,
            overwritten: Vec::new(),
        }
    }

    #[inline]
    fn eval<T>(&mut self, evaluate: impl FnOnce(&mut Eval) -> Result<T, Fault>) -> Result<T, String> {
        let mut eval = Eval::new(self.world, self.frame).on(self.actor.board);
        (eval.locals, eval.work, eval.draws) = (std::mem::take(&mut self.locals), self.work, self.draws);
        let result = evaluate(&mut eval);
        (self.locals, self.work, self.draws) = (eval.locals, eval.work, eval.draws);
        result.map_err(|fault| fault.to_string())
    }

    fn value(&mut self, expr: &Expr) -> Result<Value, String> {
        self.eval(|eval| eval.value(expr))
    }

    fn existing(&self, value: &Value) -> Result<EntityId, String> {
        Some(value.entity()).filter(|entity| self.world.exists(*entity)).ok_or_else(|| Fault::Missing.to_string())
    }

    fn block(&mut self, statements: &[Statement]) -> Result<(), Failure> {
        for statement in statements {
            let failure = |reason| Failure { statement: statement.text.clone(), reason };
            self.work += STATEMENT_WORK;
            if self.work > MAX_WORK {
                return Err(failure(Fault::Exhausted.to_string()));
            }
            self.world.room_for_changes().map_err(|reached| failure(reached.into()))?;
            match &statement.step {
                Step::For(local, list, body) => {
                    for item in self.value(list).map_err(failure)?.items() {
                        self.locals.resize(self.locals.len().max(local + 1), Value::default());
                        self.locals[*local] = item.clone();
                        self.block(body)?;
                    }
                }
                Step::If(condition, then, otherwise) => {
                    let holds = self.eval(|eval| eval.check(condition)).map_err(failure)?;
                    self.block(if holds { then } else { otherwise })?;
                }
                Step::Assign(target, value) if let (Op::Attr(id), Type::Number) = (&target.op, &value.ty) => {
                    let both =
                        |eval: &mut Eval| Ok((eval.number(value)?, eval.subject(&target.args[0], || Aspect::LIFE)?));
                    let (number, owner) = self.eval(both).map_err(failure)?;
                    self.world.set_number(owner, *id, number);
                }
                step => self.simple(step).map_err(failure)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn simple(&mut self, step: &Step) -> Result<(), String> {
        match step {
            Step::Assign(target, value) => {
                let value = self.value(value)?;
                self.assign(target, value)?;
            }
            Step::Transfer { from, to, amount } => {
                let amount = self.value(amount)?.number();
                if !(0.0..f64::INFINITY).contains(&amount) {
                    return Err(format!("the amount is {amount}"));
                }
                self.adjust(from, -amount, "there is not enough to give")?;
                self.adjust(to, amount, "there is no room to receive it")?;
            }
            Step::Command(command, link_type, args) => {
                let values: SmallVec<[_; 4]> = args.iter().map(|arg| self.value(arg)).collect::<Result<_, _>>()?;
                for value in values.iter().filter(|value| matches!(value, Value::Entity(_))) {
                    self.existing(value)?;
                }
                (command.run)(self.world, *link_type, &values)?;
            }
            Step::Emit(name, args) => {
                let name = self.value(name)?.text().cloned().unwrap_or_default();
                let args =
                    args.iter().map(|(key, arg)| Ok((key.clone(), self.value(arg)?))).collect::<Result<_, String>>()?;
                self.world.room_for_events().and(self.world.room_for_event_name(&name))?;
                self.world.emit(Event::emitted(name, args, self.actor.cause.clone()).at_depth(self.actor.depth));
            }
            Step::Kill(who) => {
                let who = self.value(who)?;
                self.world.room_for_events()?;
                self.world.kill(self.existing(&who)?, self.actor.cause.clone());
            }
            Step::Spawn { template, at, into } => {
                let at = at.as_ref().map(|at| self.value(at)).transpose()?.and_then(|at| at.pos());
                self.work += SPAWN_WORK;
                self.world.room_for_events()?;
                let made = self.world.spawn(template, &[], at, self.actor.cause.clone())?;
                into.iter().try_for_each(|target| self.assign(target, Value::Entity(made)))?;
            }
            Step::For(..) | Step::If(..) => {}
        }
        Ok(())
    }

    /// Adds to a number, and fails where an assignment would clamp. Without a `min`, nothing gives below 0.
    fn adjust(&mut self, target: &Target, by: f64, refusal: &str) -> Result<(), String> {
        let schema = self.world.schema();
        let (min, max) = match target.op {
            Op::Attr(id) => (schema.attribute(id).min, schema.attribute(id).max),
            Op::Variable(id) => (schema.variable(id).min, schema.variable(id).max),
            Op::Weight(id) => (schema.link_type(id).min, schema.link_type(id).max),
            _ => (f64::MIN, f64::MAX),
        };
        let after = self.value(target)?.number() + by;
        if after > max || (by < 0.0 && after < if min == f64::MIN { 0.0 } else { min }) {
            return Err(refusal.into());
        }
        self.assign(target, Value::Number(after))
    }

    fn assign(&mut self, target: &Target, value: Value) -> Result<(), String> {
        if value.text().map_or(value.items().len(), |text| text.len()) > Value::MAX_STORED {
            return Err(format!("the value is longer than {}", Value::MAX_STORED));
        }
        match target.op {
            Op::Attr(id) => {
                let owner = self.value(&target.args[0])?;
                self.world.set_attr(self.existing(&owner)?, id, value);
            }
            Op::Variable(id) => self.world.set_variable(id, value),
            Op::Weight(link_type) => {
                let [from, to] = [self.value(&target.args[0])?, self.value(&target.args[1])?];
                let (from, to, now) = (self.existing(&from)?, self.existing(&to)?, self.world.now());
                self.world.room_for_link(from, link_type, to)?;
                // A link that expires keeps its end.
                let lasts = self
                    .world
                    .edge(from, link_type, to)
                    .map(|edge| if edge.expires == Time::NEVER { edge.expires } else { edge.expires - now });
                self.world
                    .link(from, link_type, to, value.number(), lasts)
                    .then_some(())
                    .ok_or("the link would close a circle")?;
            }
            Op::Slot(index) if index < self.frame.len() => {
                self.overwritten.push((index, std::mem::replace(&mut self.frame[index], value)))
            }
            Op::Board(index)
                if self.actor.board.is_some_and(|board| self.world.set_on_board(board, index, value.clone())) => {}
            _ => return Err("its scene is over".into()),
        }
        Ok(())
    }
}
