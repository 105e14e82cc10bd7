//! Contests: asking for a move, making the player's, and seeing why an NPC made its own.

use std::collections::BTreeMap;

use npc_runtime::{Contest, Decision, Game, Method, Move, SearchMethod, Thought};
use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Many, Named, Seed, Unread, Whole, Word};
use world_model::world::{Literal, read_literal};
use world_model::{Diagnostics, EntityId, Json, Name, Node, Rng, Type, Value, World};

use crate::instant::Depth;
use crate::reading::{read_nothing, read_with, split_name};
use crate::{Problem, Result, Stage};

/// A larger `budget` counts as this.
const MOST_WORK: i64 = 20_000_000;

world_model::keys! {
    /// A position of a contest.
    pub(crate) struct MoveRequest {
        /// Those left out are as at the start. One of `each_side` takes a list of two values.
        variables: Named<Literal>,
        /// The side to move. Default 0.
        mover: Whole<0, 1> = 0,
        /// The ids of the two sides, if its expressions read them.
        sides: Many<Unread<Word>>,
        /// Default: the contest's own.
        search: SearchMethod,
        /// How many positions to look at. Default: the contest's own, or else 200,000.
        budget: Whole<1>,
        /// Chooses among equal moves. Default: the world's seed.
        seed: Seed,
    }

    /// The player's move, in answer to `contest_turn`.
    pub(crate) struct PlayRequest {
        /// The player's id.
        entity!: Unread<Word>,
        /// One of the event's `moves`.
        name as "move"!: Unread<Word>,
        /// Its arguments.
        args: Named<Literal>,
        /// What came of it. Left out, that is drawn.
        outcome: Word,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct MoveView {
    #[serde(rename = "move")]
    pub name: Name,
    #[schema(value_type = BTreeMap<String, Literal>)]
    pub args: Json,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ValuedMove {
    #[serde(flatten)]
    pub one: MoveView,
    /// Its worth to side 0.
    pub value: f64,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ExpectedMove {
    pub side: usize,
    #[serde(flatten)]
    pub one: MoveView,
}

/// A chosen move, and why.
#[derive(Debug, Serialize, ToSchema)]
pub struct DecisionView {
    #[serde(flatten)]
    pub chosen: ValuedMove,
    /// Whether `value` is proved.
    pub exact: bool,
    /// Whether a lack of skill made it choose at random.
    pub slip: bool,
    pub search: Method,
    /// How many positions it looked at.
    pub work: u64,
    /// The chosen move, and then the others from the best down.
    pub moves: Vec<ValuedMove>,
    /// The play that it expects.
    pub line: Vec<ExpectedMove>,
}

/// A contest that is being played.
#[derive(Debug, Serialize, ToSchema)]
pub struct BoutView {
    pub contest: Name,
    pub sides: Vec<Name>,
    /// One of `each_side` is a list of two values.
    #[schema(value_type = BTreeMap<String, Literal>)]
    pub variables: BTreeMap<Name, Json>,
    /// Each side's latest, if it has made one by searching.
    pub decisions: Vec<Option<DecisionView>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct BoutsReply {
    pub bouts: Vec<BoutView>,
}

impl DecisionView {
    fn new(decision: &Decision, contest: &Contest, world: &World) -> Self {
        let view = |one: &Move| MoveView { name: one.name.clone(), args: contest.shown(one, world)["args"].take() };
        let valued =
            |at: usize| ValuedMove { one: view(&decision.moves[at].one), value: decision.moves[at].value + 0.0 };
        Self {
            chosen: valued(0),
            exact: decision.is_exact,
            slip: decision.is_slip,
            search: decision.method,
            work: decision.work,
            moves: (0..decision.moves.len()).map(valued).collect(),
            line: decision.line.iter().map(|(side, one)| ExpectedMove { side: *side, one: view(one) }).collect(),
        }
    }
}

fn find_contest<'s>(stage: &'s Stage, name: &Name) -> Result<&'s Contest> {
    let contests = &stage.brains.library().contests;
    let missing = || Problem::missing("unknown_contest", name, contests.keys());
    contests.get(name).ok_or_else(missing)
}

fn read_value(node: &Node, ty: &Type, world: &World, diags: &mut Diagnostics) -> Option<Value> {
    world.from_json(&read_literal(node, ty, diags)?, ty)
}

/// By their places among the contest's variables.
fn read_variables(
    entries: &[Node],
    contest: &Contest,
    world: &World,
    diags: &mut Diagnostics,
) -> BTreeMap<usize, Value> {
    let (mut values, names) = (BTreeMap::new(), || contest.variables.iter().map(|(name, _)| name));
    for entry in entries {
        diags.find_key(entry, "variable", names());
        let places: Vec<_> = (0..).zip(names()).filter(|(_, name)| **name == entry.key()).map(|(at, _)| at).collect();
        let nodes = if places.len() == 2 { entry.items() } else { std::slice::from_ref(entry) };
        if places.len() == 2 && nodes.len() != 2 {
            entry.expected::<()>("a value for each side", "[10, 8]", diags);
        }
        let read = |(at, node): (usize, _)| Some((at, read_value(node, &contest.variables[at].1.ty, world, diags)?));
        values.extend(places.into_iter().zip(nodes).filter_map(read));
    }
    values
}

/// Changes nothing, but may take seconds: call it on a clone.
pub(crate) fn find_move(stage: &Stage, request: &Node) -> Result<DecisionView> {
    let (name, body) = split_name(request, "name")?;
    let (contest, world) = (find_contest(stage, &name)?, &stage.world);
    let (sides, given, keys) = read_with(&body, |keys: MoveRequest, diags| {
        if ![0, 2].contains(&keys.sides.len()) {
            diags.error(keys.sides[0], "out_of_range", "a contest has two sides").hint("give two ids");
        }
        let sides = [0, 1].map(|side| {
            keys.sides.get(side).and_then(|node| world.read_entity(node, diags)).unwrap_or(EntityId::NOBODY)
        });
        Some((sides, read_variables(keys.variables, contest, world, diags), keys))
    })?;
    let seed = keys.seed.unwrap_or(world.seed());
    let mut game = Game::new(contest, world, sides);
    let position = contest.start(world, sides, keys.mover as usize, |at| given.get(&at).cloned());
    let over =
        || Problem::new(409, "contest_over", format!("side {} has no move in this position of `{name}`", keys.mover));
    let mut state = game.load(&position).ok_or_else(over)?;
    let (side, _) = game
        .play_to_choice(&mut state, &mut Rng::new(seed))
        .ok()
        .filter(|(side, _)| *side == position.mover)
        .ok_or_else(over)?;
    let budget = keys.budget.map_or(contest.budget.unwrap_or(200_000), |budget| budget as u64).min(MOST_WORK as u64);
    let decision =
        Thought::new(side, keys.search.or(contest.search), budget, 1.0, seed).think(&mut game, &state, budget);
    Ok(DecisionView::new(&decision.ok_or_else(over)?, contest, world))
}

pub(crate) fn play_move(stage: &mut Stage, request: &Node) -> Result<BoutsReply> {
    let (name, body) = split_name(request, "name")?;
    let (contest, world) = (find_contest(stage, &name)?, &stage.world);
    let (player, one, outcome) = read_with(&body, |keys: PlayRequest, diags| {
        let (node, player) = (keys.name?, world.read_entity(keys.entity?, diags));
        let name = node.name(diags)?;
        diags.find(node, "move", &name, contest.move_names().map(|(name, _)| name))?;
        let (_, params) = contest.move_names().find(|(other, _)| **other == name)?;
        keys.args.iter().for_each(|entry| _ = diags.find_key(entry, "argument", params.iter()));
        let mut read = |param: &Name| {
            let Some(entry) = keys.args.iter().find(|entry| entry.key() == *param) else {
                diags
                    .error(keys.node, "missing_key", format!("`{name}` needs its `{param}`"))
                    .hint(format!("add `args: {{{param}: VALUE}}`"));
                return None;
            };
            read_value(entry, &Type::Unknown, world, diags)
        };
        let args = params.iter().map(&mut read).collect::<Option<_>>()?;
        Some((player?, Move { name, args }, keys.outcome))
    })?;
    let offered = stage.brains.offer_move(&mut stage.world, &name, player, one, outcome);
    offered.map_err(|why| Problem::new(409, "move_refused", why))?;
    stage.finish(Depth::Choose);
    Ok(bouts(stage, Some(player)))
}

pub(crate) fn list_bouts(stage: &Stage, request: &Node) -> Result<BoutsReply> {
    read_nothing(request).map(|()| bouts(stage, None))
}

/// All of them, or those of one entity.
pub(crate) fn bouts(stage: &Stage, of: Option<EntityId>) -> BoutsReply {
    let world = &stage.world;
    let view = |bout: npc_runtime::BoutView| {
        let mut variables = BTreeMap::<Name, Json>::new();
        for ((name, _), value) in bout.contest.variables.iter().zip(&bout.position.variables) {
            let both = |first: &mut Json| *first = serde_json::json!([first.take(), world.json(value)]);
            variables.entry(name.clone()).and_modify(both).or_insert_with(|| world.json(value));
        }
        BoutView {
            contest: bout.contest.name.clone(),
            sides: bout.sides.iter().map(|side| world.id(*side).clone()).collect(),
            variables,
            decisions: bout
                .decisions
                .iter()
                .map(|one| Some(DecisionView::new(one.as_ref()?, bout.contest, world)))
                .collect(),
        }
    };
    BoutsReply {
        bouts: stage
            .brains
            .bouts()
            .filter(|bout| of.is_none_or(|entity| bout.sides.contains(&entity)))
            .map(view)
            .collect(),
    }
}
