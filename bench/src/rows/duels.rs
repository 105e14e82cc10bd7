//! The village's duel: the search against random moves and against hand-written tactics, at each skill.

use anyhow::{Context, Result, ensure};
use npc_runtime::{Contest, Game, Move, Position, Thought};
use serde_json::json;
use stage::Time;
use world_model::{EntityId, Rng, World};

use crate::local::{Local, yaml};
use crate::options::Options;
use crate::report::{Report, Table, count, time};
use crate::timing::{Samples, timed};

const BUDGET: u64 = Contest::USUAL_BUDGET;

#[derive(Clone, Copy)]
enum Fencer {
    Random,
    Tactics,
    Search { skill: f64 },
}

/// A move's worth by rules of thumb: punish a slow move, answer a strike, and rest when it is safe.
fn utility(one: &Move, position: &Position, side: usize) -> f64 {
    let value = |at: usize| position.variables[at].number();
    let (gap, is_ahead, [mine, theirs]) =
        (value(0), value(2 + side) > value(3 - side), [value(4 + side), value(5 - side)]);
    let (their_move, left) =
        position.under_way[1 - side].as_ref().map_or(("", 0.0), |(one, left)| (one.name.as_str(), *left));
    let (in_reach, is_attacked) = (gap <= 1.0, gap <= 1.0 && their_move == "strike");
    match one.name.as_str() {
        "dodge" if is_attacked && left >= 0.3 => 10.0,
        "block" if is_attacked && left <= 0.7 => 9.0,
        // They cannot answer before it lands, or cannot get out of reach in time.
        "strike" if in_reach && their_move == "rest" && left >= 0.8 => 8.0,
        "strike" if in_reach && is_attacked => 4.0,
        "strike" if in_reach && their_move != "block" && left > 0.5 => 6.0,
        "feint" if in_reach && their_move == "block" && left >= 0.5 && theirs > 0.0 => 5.0,
        "rest" if mine < 6.0 && (gap > 2.0 || theirs < 3.0 || their_move == "rest") => 5.5 - mine / 2.0,
        "rest" if mine < 3.0 && !in_reach => 5.0,
        "step_in" if mine >= 3.0 && !is_ahead => 3.5,
        "dodge" if mine < 3.0 || is_ahead => 2.5,
        "strike" if in_reach && mine >= 5.0 && theirs < 3.0 => 2.2,
        "block" => 2.0,
        _ => 0.0,
    }
}

/// The shares of the duels that the first wins and loses, each seed being played from both sides.
fn play(
    contest: &Contest,
    world: &World,
    fencers: [Fencer; 2],
    duels: u64,
    decisions: &mut Samples,
) -> Result<[f64; 2]> {
    let (sides, mut results) = ([0, 1].map(EntityId::from_index), [0.0; 2]);
    for duel in 0..duels {
        let (first, mut rng, mut game) =
            (duel as usize % 2, Rng::new(world.seed()).and(duel / 2), Game::new(contest, world, sides));
        let mut state = game.load(&contest.start(world, sides, 0, |_| None)).context("the duel cannot start")?;
        let score = loop {
            let (side, mut moves) = match game.play_to_choice(&mut state, &mut rng) {
                Ok(choice) => choice,
                Err(score) => break if first == 0 { score } else { -score },
            };
            rng.shuffle(&mut moves);
            let chosen = match fencers[usize::from(side != first)] {
                Fencer::Random => moves.pop(),
                Fencer::Tactics => {
                    let position = game.save(&state);
                    moves.into_iter().max_by(|a, b| utility(a, &position, side).total_cmp(&utility(b, &position, side)))
                }
                Fencer::Search { skill } => {
                    let (decision, seconds) = timed(|| {
                        Ok(Thought::new(side, None, BUDGET, skill, rng.bits()).think(&mut game, &state, BUDGET))
                    })?;
                    decisions.0.push(seconds);
                    decision.map(|decision| decision.moves[0].one.clone())
                }
            };
            chosen
                .and_then(|one| game.make(&mut state, side, &one))
                .context("a fencer chose no move that he could make")?;
        };
        results = [results[0] + f64::from(score > 0.0), results[1] + f64::from(score < 0.0)];
    }
    Ok(results.map(|sum| sum / duels as f64))
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/village/situations/duel.yaml");
    let written = yaml(&std::fs::read_to_string(path).context(path)?)?;
    let content = json!({"attributes": written["attributes"], "contests": written["contests"], "entities": [{"id": "a"}, {"id": "b"}]});
    let (Local(stage), _) = Local::new(options, "duels", Time::ZERO, content)?;
    let contest = stage.brains().library().contests.get(&"duel".into()).context("the village has no duel")?;
    let names = contest.variables.iter().map(|(name, _)| name.as_str());
    ensure!(
        names.eq(["gap", "seconds", "health", "health", "stamina", "stamina"]),
        "the tactics are for other variables"
    );
    let (duels, percent) = (options.either(1_000, 10), |share: f64| format!("{:.1}%", 100.0 * share));
    let mut table =
        Table::new(&["", "against random moves", "against the tactics", "against skill 0.5", "one decision"]);
    let searchers =
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|skill| (format!("the search, with skill {skill}"), Fencer::Search { skill }));
    let mut wins = Vec::new();
    for (name, fencer) in [("the tactics".to_owned(), Fencer::Tactics)].into_iter().chain(searchers) {
        let mut decisions = Samples::default();
        let others = [Fencer::Random, Fencer::Tactics]
            .map(|other| play(contest, stage.world(), [fencer, other], duels, &mut decisions));
        let middling =
            play(contest, stage.world(), [fencer, Fencer::Search { skill: 0.5 }], duels, &mut Samples::default());
        let shares = others.into_iter().chain([middling]).collect::<Result<Vec<_>>>()?;
        let decision = if decisions.0.is_empty() { String::new() } else { time(decisions.mean()) };
        let cells = shares.iter().map(|[won, lost]| format!("{} won, {} lost", percent(*won), percent(*lost)));
        table.row([name].into_iter().chain(cells).chain([decision]));
        wins.push(shares.iter().map(|[won, _]| *won).collect::<Vec<_>>());
    }
    table.print(&format!("{} duels for each pairing", count(duels as usize)));
    for (at, (other, least)) in [("random moves", 0.9), ("hand-written tactics", 0.7)].into_iter().enumerate() {
        report.aim(
            "duels won by the search",
            other,
            &format!("at least {}", percent(least)),
            &percent(wins[5][at]),
            wins[5][at] >= least,
        );
    }
    let rises = wins[1..].is_sorted_by(|less, more| less.iter().sum::<f64>() < more.iter().sum());
    report.aim(
        "duels won at five skills",
        "all three",
        "more with each",
        if rises { "more with each" } else { "not so" },
        rises,
    );
    Ok(())
}
