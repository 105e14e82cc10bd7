//! The `contests` section.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::document::Keys;
use world_model::document::forms::{
    Conditions, Expression, Many, Named, Period, Seconds, Statements, Unread, Whole, Word,
};
use world_model::expr::Place;
use world_model::{
    Diagnostics, EntityId, Eval, Expr, Formula, Name, Node, Op, Schema, Scope, Statement, Time, Type, Value, World,
};

use super::Position;
use crate::tree::ActionDef;

const MOST_VARIABLES: usize = 64;

/// The slots of every frame. The sides are the first two. The variables follow these, and then a move's arguments.
pub(super) const MOVER: usize = 2;
pub(super) const MOVE_NAMES: usize = 3;
pub(super) const TIMES_LEFT: usize = 5;
pub(super) const VARIABLES: usize = 7;

world_model::keys! {
    pub struct ContestKeys {
        /// Names for the entities that are sides 0 and 1.
        sides: Many<Unread<Word>>,
        /// Its state: numbers, bools and texts, each with an expression to start from.
        variables: Named<Expression>,
        /// The same for each side, with `me` and `opponent`. A move has `hp` as `my_hp` and `their_hp`, and anything as `hp[0]`.
        each_side: Named<Expression>,
        /// What a side can do.
        moves!: Named<MoveKeys<'n>>,
        /// When it ends. It also ends when neither side has a move.
        over: Conditions,
        /// What an ending is worth to side 0. Above 0 it has won, and below 0 lost.
        score!: Expression,
        /// A guess at the score, for where the search stops short of the end.
        estimate: Expression,
        /// Default: whichever suits it.
        search: SearchMethod,
        /// How many positions the best player looks at for one move. Default 5,000.
        budget: Whole<1, 100_000_000>,
        /// How well `me` plays, from 0 to 1. Default 1.
        skill: Expression,
        /// Where moves have no durations, how long each one's action takes. Default 1s.
        pace: Period = Time::SECOND,
        /// How long it waits for the player's move, before it makes one for him. Default 30s.
        patience: Period = Time::SECOND.times(30),
        /// Statements that run when it is over. They also see `score`, `winner` and `loser`.
        effects: Statements,
    }

    pub struct MoveKeys {
        /// Its arguments, each with the list of values that it can take.
        args as "for": Named<Expression>,
        /// Conditions for making it.
        condition as "if": Conditions,
        /// How long it takes. Moves overlap, and the side whose move ends first moves next.
        duration: Seconds,
        /// Assignments as it begins.
        begins: Statements,
        /// Assignments as it ends.
        effects: Statements,
        /// What may then come of it. One is drawn, unless the game's report names it.
        outcomes: Named<MoveOutcomeKeys<'n>>,
    }

    pub struct MoveOutcomeKeys {
        /// Conditions, tested before the move's own `effects`.
        condition as "if": Conditions,
        /// How likely it is beside the others. Default 1.
        weight: Expression,
        /// Assignments.
        effects: Statements,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ContestSearch)]
pub enum Method {
    AlphaBeta,
    Mcts,
}

world_model::forms! {
    pub SearchMethod -> Method: "search" ["alpha_beta" => Method::AlphaBeta, "mcts" => Method::Mcts];
}

#[derive(Debug)]
pub(super) struct OutcomeSpec {
    pub name: Name,
    pub condition: Option<Formula>,
    pub weight: Option<Formula>,
    pub effects: Vec<Statement>,
}

/// A move as one side makes it.
#[derive(Debug)]
pub(super) struct SideMove {
    pub lists: Vec<Formula>,
    pub condition: Option<Formula>,
    pub duration: Option<Formula>,
    pub begins: Vec<Statement>,
    pub effects: Vec<Statement>,
    pub outcomes: Vec<OutcomeSpec>,
}

#[derive(Debug)]
pub(crate) struct MoveSpec {
    pub name: Name,
    pub params: Vec<Name>,
    pub action: Arc<ActionDef>,
    pub(super) by_side: [SideMove; 2],
}

/// One entry of `contests`.
#[derive(Debug)]
pub struct Contest {
    pub name: Name,
    pub sides: Vec<Name>,
    /// Each with what it starts from. One of `each_side` is here twice: for side 0, and then for side 1.
    pub variables: Vec<(Name, Formula)>,
    pub(crate) moves: Vec<MoveSpec>,
    pub(super) over: Option<Formula>,
    pub(super) score: Formula,
    pub(super) estimate: Option<Formula>,
    pub(super) is_timed: bool,
    pub search: Option<Method>,
    pub budget: Option<u64>,
    skill: Option<[Formula; 2]>,
    pub(crate) pace: Time,
    pub(crate) patience: Time,
    pub(crate) effects: Vec<Statement>,
}

/// The names as each side sees them, and as neither does.
struct Scopes {
    sides: [Scope; 2],
    neutral: Scope,
}

impl Scopes {
    fn new(sides: &[Name], schema: &Arc<Schema>) -> Self {
        let mut neutral = Scope::new(schema);
        sides
            .iter()
            .enumerate()
            .for_each(|(slot, name)| _ = neutral.bind(name.clone(), Type::Entity, Place::Slot(slot)));
        neutral.bind("mover", Type::Number, Place::Slot(MOVER));
        let of_side = |side: usize| {
            let mut scope = neutral.clone();
            scope.bind("me", Type::Entity, Place::Slot(side)).bind("opponent", Type::Entity, Place::Slot(1 - side));
            scope.bind("their_move", Type::Text, Place::Slot(MOVE_NAMES + 1 - side));
            scope.bind("their_time_left", Type::Number, Place::Slot(TIMES_LEFT + 1 - side));
            scope
        };
        Self { sides: [0, 1].map(of_side), neutral }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Scope> {
        self.sides.iter_mut().chain([&mut self.neutral])
    }

    fn declare(&mut self, keys: &ContestKeys, diags: &mut Diagnostics) -> Vec<(Name, Formula)> {
        let mut variables = Vec::new();
        for (at, entry) in keys.variables.iter().chain(keys.each_side).enumerate() {
            let (name, slot, is_shared) = (
                Scope::read_name(&entry.key_node(), diags).unwrap_or_default(),
                VARIABLES + variables.len(),
                at < keys.variables.len(),
            );
            if variables.len() >= MOST_VARIABLES {
                diags
                    .key_error(entry, "too_large", format!("a contest has at most {MOST_VARIABLES} variables"))
                    .hint("leave out what no move changes");
                break;
            }
            let scopes = if is_shared { std::slice::from_ref(&self.neutral) } else { &self.sides };
            variables.extend(
                scopes
                    .iter()
                    .map(|scope| (name.clone(), scope.clone().with_draws().expression(entry, &Type::Unknown, diags))),
            );
            let ty = variables[slot - VARIABLES].1.ty.clone();
            if !matches!(ty, Type::Number | Type::Bool | Type::Text | Type::Unknown) {
                entry.expected::<()>("a number, true or false, or text", "21", diags);
            }
            if is_shared {
                self.all().for_each(|scope| _ = scope.bind_variable(name.clone(), ty.clone(), Place::Slot(slot)));
                continue;
            }
            let both = Expr::new(
                Op::List,
                [slot, slot + 1].map(|slot| Expr::leaf(Op::Slot(slot), ty.clone())).into(),
                Type::list(ty.clone()),
            );
            self.all().for_each(|scope| _ = scope.bind_value(name.clone(), both.clone()));
            for (side, scope) in self.sides.iter_mut().enumerate() {
                scope.bind_variable(format!("my_{name}"), ty.clone(), Place::Slot(slot + side));
                scope.bind_variable(format!("their_{name}"), ty.clone(), Place::Slot(slot + 1 - side));
            }
        }
        variables
    }
}

fn assignments(node: Option<&Node>, scope: &Scope, diags: &mut Diagnostics) -> Vec<Statement> {
    let statements = node.map(|node| scope.statements(node, diags)).unwrap_or_default();
    if let Some((node, statement)) = node.zip(Statement::first_not_flat(&statements)) {
        let message = format!(
            "a move can only assign to the contest's variables, and make no draw, so it cannot do `{}`",
            statement.text
        );
        diags
            .error(node, "not_assignable", message)
            .hint("use the contest's own `effects` for the world, and `outcomes` for luck");
    }
    statements
}

impl SideMove {
    fn read(keys: &MoveKeys, scope: &Scope, first_slot: usize, diags: &mut Diagnostics) -> Self {
        let (mut scope, mut lists) = (scope.clone(), Vec::new());
        for (slot, entry) in (first_slot..).zip(keys.args) {
            let list = scope.expression(entry, &Type::list(Type::Unknown), diags);
            let item = if let Type::List(item) = &list.ty { (**item).clone() } else { Type::Unknown };
            scope.bind(Scope::read_name(&entry.key_node(), diags).unwrap_or_default(), item, Place::Slot(slot));
            lists.push(list);
        }
        let outcome = |entry: &Node, diags: &mut Diagnostics| {
            let MoveOutcomeKeys { condition, weight, effects, .. } = Keys::of(entry, diags);
            let (condition, weight) =
                (condition.map(|node| scope.conjunction(node, diags)), weight.map(|node| scope.number(node, diags)));
            OutcomeSpec { name: entry.key(), condition, weight, effects: assignments(effects, &scope, diags) }
        };
        Self {
            lists,
            condition: keys.condition.map(|node| scope.conjunction(node, diags)),
            duration: keys.duration.map(|node| scope.number(node, diags)),
            begins: assignments(keys.begins, &scope, diags),
            effects: assignments(keys.effects, &scope, diags),
            outcomes: keys.outcomes.iter().map(|entry| outcome(entry, diags)).collect(),
        }
    }
}

impl Contest {
    pub const USUAL_BUDGET: u64 = 5_000;

    pub(crate) fn read(name: &Name, node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let keys = ContestKeys::of(node, diags);
        if let Some(third) = keys.sides.get(2) {
            diags.error(third, "out_of_range", "a contest has two sides").hint("remove this one");
        }
        let sides: Vec<_> = keys.sides.iter().take(2).filter_map(|node| Scope::read_name(node, diags)).collect();
        let mut scopes = Scopes::new(&sides, schema);
        let variables = scopes.declare(&keys, diags);
        let free = VARIABLES + variables.len();
        let read_move = |entry: &Node| {
            let (own, errors) = (MoveKeys::of(entry, diags), diags.errors());
            let first = SideMove::read(&own, &scopes.sides[0], free, diags);
            let second = SideMove::read(&own, &scopes.sides[1], free, &mut Diagnostics::default());
            let params: Vec<_> = own.args.iter().map(Node::key).filter(|_| diags.errors() == errors).collect();
            let named: Vec<_> = ["opponent"]
                .into_iter()
                .chain(params.iter().map(Name::as_str))
                .map(|param| (param, Type::Unknown))
                .collect();
            MoveSpec {
                name: entry.key(),
                action: Arc::new(ActionDef::plain(&format!("{name}.{}", entry.key()), &named, schema)),
                params,
                by_side: [first, second],
            }
        };
        let moves: Vec<_> = keys.moves.iter().map(read_move).collect();
        let (neutral, mut ending) = (&scopes.neutral, scopes.neutral.clone());
        ending.bind("score", Type::Number, Place::Slot(free)).bind("winner", Type::Entity, Place::Slot(free + 1)).bind(
            "loser",
            Type::Entity,
            Place::Slot(free + 2),
        );
        Self {
            name: name.clone(),
            sides,
            variables,
            is_timed: moves.iter().any(|one| one.by_side[0].duration.is_some()),
            moves,
            over: keys.over.map(|node| neutral.conjunction(node, diags)),
            score: keys.score.map_or(Formula::constant(Value::Number(0.0)), |node| neutral.number(node, diags)),
            estimate: keys.estimate.map(|node| neutral.number(node, diags)),
            search: keys.search,
            budget: keys.budget.map(|budget| budget as u64),
            skill: keys.skill.map(|node| scopes.sides.each_ref().map(|scope| scope.number(node, diags))),
            pace: keys.pace,
            patience: keys.patience,
            effects: keys.effects.map(|node| ending.statements(node, diags)).unwrap_or_default(),
        }
    }

    /// The names of its moves, each with those of its arguments.
    pub fn move_names(&self) -> impl Iterator<Item = (&Name, &[Name])> + Clone {
        self.moves.iter().map(|one| (&one.name, &one.params[..]))
    }

    /// With as many of the variables as are given.
    pub(crate) fn frame(sides: [EntityId; 2], mover: usize, variables: &[Value]) -> Vec<Value> {
        let (text, zero) = (Type::Text.zero(), Value::Number(0.0));
        let own = [Value::Number(mover as f64), text.clone(), text, zero.clone(), zero];
        sides.map(Value::Entity).into_iter().chain(own).chain(variables.iter().cloned()).collect()
    }

    /// How it begins. `given` has a value for each variable that is not to start as written.
    pub fn start(
        &self,
        world: &World,
        sides: [EntityId; 2],
        mover: usize,
        given: impl Fn(usize) -> Option<Value>,
    ) -> Position {
        let mut frame = Self::frame(sides, mover, &[]);
        for (at, (_, start)) in self.variables.iter().enumerate() {
            let value = given(at).or_else(|| Eval::new(world, &frame).drawing(at as u32).evaluate(start).ok());
            frame.push(value.unwrap_or_else(|| start.ty.zero()));
        }
        Position { variables: frame.split_off(VARIABLES), mover, ..Position::default() }
    }

    pub fn skill(&self, world: &World, sides: [EntityId; 2], side: usize, position: &Position) -> f64 {
        let frame = Self::frame(sides, side, &position.variables);
        self.skill.as_ref().map_or(1.0, |skill| Eval::new(world, &frame).score(&skill[side]).clamp(0.0, 1.0))
    }
}
