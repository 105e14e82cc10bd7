//! Moving a bout on. Whichever side's node has a turn does that for both.

use world_model::expr::Actor;
use world_model::world::Field;
use world_model::{EntityId, Event, Json, Kind, Rng, Statement, Time, Value};

use super::Turn;
use crate::contest::{Contest, Game, Move, Next, Thought};
use crate::state::{Bout, MoveInPlay};

/// The most positions that one search, and all together, look at in an instant. The rest waits for `PAUSE`.
const SLICE: u64 = 20_000;
const MOST_IN_AN_INSTANT: u64 = 100_000;
const PAUSE: Time = Time::from_millis(100);
/// A bout that has had so many moves ends on its estimate.
const MOST_MOVES: u32 = 2_000;

impl Contest {
    /// A move as the game is told of it.
    pub fn shown(&self, one: &Move, world: &world_model::World) -> Json {
        let params = self.move_names().find(|(name, _)| **name == one.name).map_or(&[][..], |(_, params)| params);
        let args: serde_json::Map<_, _> =
            params.iter().zip(&one.args).map(|(name, value)| (name.to_string(), world.json(value))).collect();
        serde_json::json!({"move": one.name, "args": args})
    }
}

/// What a step of a bout leaves for its caller to do, once the world is no longer borrowed.
enum Step {
    Moved,
    Waits(Time),
    AsksPlayer(usize, Vec<Move>),
    Ends(f64),
}

impl Turn<'_> {
    /// Takes one step of a bout. Returns whether it did, or why it cannot be played.
    pub fn advance_bout(&mut self, contest: &Contest, bout: &mut Bout, actor: &Actor) -> Result<bool, String> {
        let before = self.shared.tables.searched(self.now);
        let mut searched = before;
        let step = self.bout_step(contest, bout, &mut searched).ok_or("has other moves or variables since it began")?;
        if searched > before {
            self.shared.tables.add_search(self.now, searched - before);
        }
        let sides = Value::entities(bout.sides.into_iter().filter(|side| *side != EntityId::NOBODY));
        let event = |kind| {
            Event::new(kind, actor.cause.clone())
                .at_depth(actor.depth)
                .text("contest", contest.name.clone())
                .value("sides", sides)
        };
        match step {
            Step::Moved => {}
            Step::Waits(until) => return Ok(!self.waits_for(until)),
            Step::AsksPlayer(side, moves) => {
                bout.awaited = Some(self.now + contest.patience);
                let moves: Json = moves.iter().map(|one| contest.shown(one, self.world)).collect();
                self.world.emit(
                    event("contest_turn")
                        .value("entity", Value::Entity(bout.sides[side]))
                        .with("moves", Field::Json(moves.into())),
                );
            }
            Step::Ends(score) => {
                let [winner, loser] = [score > 0.0, score < 0.0]
                    .map(|is_first| if score == 0.0 { EntityId::NOBODY } else { bout.sides[usize::from(!is_first)] });
                let mut frame = Contest::frame(bout.sides, bout.position.mover, &bout.position.variables);
                frame.extend([Value::Number(score), Value::Entity(winner), Value::Entity(loser)]);
                Statement::run_all(&contest.effects, self.world, &mut frame, &Actor { board: None, ..actor.clone() })
                    .map_err(|failure| failure.to_string())?;
                let used = Field::Json(serde_json::json!(bout.used).into());
                self.world.emit(
                    event("contest_ended")
                        .value("score", Value::Number(score))
                        .value("winner", Value::Entity(winner))
                        .with("used", used),
                );
                bout.score = Some(score);
            }
        }
        Ok(true)
    }

    fn bout_step(&self, contest: &Contest, bout: &mut Bout, searched: &mut u64) -> Option<Step> {
        let (world, now, made) =
            (&*self.world, self.now, bout.used.values().fold(0, |all, count| count.saturating_add(all)));
        let mut game = Game::new(contest, world, bout.sides);
        let mut state = game.load(&bout.position)?;
        let mut rng = Rng::keyed(world.seed(), "contest", Bout::key(&bout.contest, bout.sides), now).and(made.into());
        let (side, moves) = loop {
            match game.next(&state) {
                Next::Over => return Some(Step::Ends(game.score(&state))),
                Next::Choose(_) if made >= MOST_MOVES => return Some(Step::Ends(game.estimate(&state))),
                Next::Choose(side) => {
                    let mut moves = Vec::new();
                    game.list(&state, side, &mut moves);
                    if !moves.is_empty() {
                        break (side, moves);
                    }
                    if !game.pass(&mut state, side) {
                        return Some(Step::Ends(game.score(&state)));
                    }
                }
                Next::Resolve(side) => {
                    let play = bout.in_play[side].as_ref()?;
                    if !play.is_played && (bout.attends[side] || now < play.ends) {
                        return Some(Step::Waits(if bout.attends[side] { Time::NEVER } else { play.ends }));
                    }
                    let named = play
                        .outcome
                        .as_deref()
                        .or(play.has_failed.then_some("failed"))
                        .and_then(|name| game.outcome(&state, side, name));
                    match named {
                        None if play.has_failed => game.end_move(&mut state, side),
                        _ => {
                            let outcome =
                                named.or_else(|| game.draw(&state, side, &mut rng.and(side as u64), &mut Vec::new()));
                            game.resolve(&mut state, side, outcome);
                        }
                    }
                    (bout.position, bout.in_play[side]) = (game.save(&state), None);
                    return Some(Step::Moved);
                }
            }
        };
        let is_player = world.of_kind(Kind::Player).contains(bout.sides[side]);
        let (chosen, outcome) = match (bout.offered.take(), bout.awaited) {
            (Some(offered), _) if moves.iter().any(|number| game.named(*number) == offered.0) => offered,
            (_, None) if is_player => {
                return Some(Step::AsksPlayer(side, moves.into_iter().map(|number| game.named(number)).collect()));
            }
            (_, Some(until)) if now < until => return Some(Step::Waits(until)),
            _ if *searched >= MOST_IN_AN_INSTANT => return Some(Step::Waits(now.next_multiple(PAUSE))),
            _ => {
                let skill = contest.skill(world, bout.sides, side, &bout.position);
                let thought = bout.thought.get_or_insert_with(|| {
                    Thought::new(
                        side,
                        contest.search,
                        contest.budget.unwrap_or(Contest::USUAL_BUDGET),
                        skill,
                        rng.bits(),
                    )
                });
                let (before, decision) = (thought.spent(), thought.think(&mut game, &state, SLICE));
                *searched += thought.spent() - before;
                let Some(decision) = decision else {
                    bout.awaited = Some(now.next_multiple(PAUSE));
                    return Some(Step::Moved);
                };
                (bout.decisions[side].insert(decision).moves[0].one.clone(), None)
            }
        };
        let seconds = game.make(&mut state, side, &chosen)?;
        *bout.used.entry(chosen.name).or_default() += 1;
        bout.in_play[side] =
            Some(MoveInPlay { ends: now + Time::from_seconds(seconds), is_played: false, outcome, has_failed: false });
        (bout.position, bout.thought, bout.awaited) = (game.save(&state), None, None);
        Some(Step::Moved)
    }
}
