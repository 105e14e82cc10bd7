//! Contests, fuzzy rules, learning and state machines.

use serde_json::json;
use stage::{Json, Stage};
use world_model::Rng;

use super::{call, each, refused, world};

/// It is allowed unless `x` is a multiple of `barred`. Each outcome has a weight, and adds to `x` and to `y`.
struct ModelMove {
    barred: i64,
    duration: i64,
    outcomes: Vec<[i64; 3]>,
}

struct Model {
    moves: Vec<ModelMove>,
    is_timed: bool,
    end: i64,
}

#[derive(Clone, Copy, Default)]
struct State {
    x: i64,
    y: i64,
    mover: usize,
    /// Each side's move, and the seconds that are left of it.
    under_way: [Option<(usize, i64)>; 2],
}

impl Model {
    fn draw(rng: &mut Rng, has_chance: bool, is_timed: bool) -> Self {
        let one = |at: usize, rng: &mut Rng| ModelMove {
            barred: if at == 0 { 100 } else { 2 + rng.below(3) as i64 },
            duration: 1 + rng.below(3) as i64,
            outcomes: (0..if has_chance { 1 + rng.below(2) } else { 1 })
                .map(|_| [1 + rng.below(3), 1 + rng.below(3), rng.below(5)].map(|n| n as i64))
                .collect(),
        };
        Self {
            moves: (0..2 + rng.below(2)).map(|at| one(at, rng)).collect(),
            is_timed,
            end: if has_chance { 7 } else { 10 },
        }
    }

    fn content(&self) -> Json {
        let written = |(at, one): (usize, &ModelMove)| {
            let outcome = |(at, [weight, x, y]): (usize, &[i64; 3])| {
                (
                    format!("o{at}"),
                    json!({"weight": weight, "effects": [format!("x += {x}"), format!("y = (y * 3 + {y} + mover) % 7")]}),
                )
            };
            let outcomes: serde_json::Map<_, _> = one.outcomes.iter().enumerate().map(outcome).collect();
            (
                format!("m{at}"),
                json!({"if": format!("x % {} != 0", one.barred), "duration": self.is_timed.then_some(one.duration), "outcomes": outcomes}),
            )
        };
        let moves: serde_json::Map<_, _> = self.moves.iter().enumerate().map(written).collect();
        json!({"contests": {"game": {"variables": {"x": 1, "y": 0}, "moves": moves, "over": format!("x >= {}", self.end), "score": "y - 3", "estimate": "3 - y"}}})
    }

    fn after(&self, mut state: State, side: usize, one: usize) -> f64 {
        state.under_way[side] = Some((one, if self.is_timed { self.moves[one].duration } else { 0 }));
        if let [Some((_, first)), Some((_, second))] = &mut state.under_way {
            (*first, *second) = ((*first - *second).max(0), (*second - *first).max(0));
        }
        self.minimax(state)
    }

    fn minimax(&self, state: State) -> f64 {
        let sides = [state.mover, 1 - state.mover];
        if let Some((side, (one, _))) =
            sides.iter().find_map(|&side| Some((side, state.under_way[side].filter(|(_, left)| *left == 0)?)))
        {
            let (mut next, outcomes) =
                (State { mover: if self.is_timed { side } else { 1 - side }, ..state }, &self.moves[one].outcomes);
            next.under_way[side] = None;
            let worth = |&[weight, x, y]: &[i64; 3]| {
                weight as f64 * self.minimax(State { x: state.x + x, y: (state.y * 3 + y + side as i64) % 7, ..next })
            };
            return outcomes.iter().map(worth).sum::<f64>()
                / outcomes.iter().map(|[weight, ..]| *weight as f64).sum::<f64>();
        }
        let Some(side) = sides.into_iter().find(|side| state.under_way[*side].is_none() && state.x < self.end) else {
            return (state.y - 3) as f64;
        };
        let values = (0..self.moves.len())
            .filter(|one| state.x % self.moves[*one].barred != 0)
            .map(|one| self.after(state, side, one));
        values.reduce(if side == 0 { f64::max } else { f64::min }).unwrap()
    }
}

#[test]
fn the_searches_equal_plain_minimax_with_and_without_chance_and_durations() {
    let mut proved_by_sampling = 0;
    for seed in 0..120 {
        let (model, mover) = (Model::draw(&mut Rng::new(seed), seed % 2 == 1, seed % 4 > 1), seed as usize / 4 % 2);
        let (mut stage, start) = (world(&model.content().to_string()), State { x: 1, mover, ..State::default() });
        for (search, budget) in [("alpha_beta", 1_000_000), ("mcts", 5_000)] {
            let found = call(
                &mut stage,
                "find_move",
                &format!("{{name: game, search: {search}, mover: {mover}, budget: {budget}}}"),
            );
            if search == "alpha_beta" || found["exact"] == true {
                let chosen = model.after(start, mover, found["move"].as_str().unwrap()[1..].parse().unwrap());
                let is_best = |value: f64| (value - model.minimax(start)).abs() < 1e-9;
                assert!(
                    found["exact"] == true && is_best(found["value"].as_f64().unwrap()) && is_best(chosen),
                    "seed {seed}: {found}"
                );
                proved_by_sampling += usize::from(search == "mcts");
            }
        }
    }
    assert!(proved_by_sampling > 20, "{proved_by_sampling}");
}

const NIM: &str = "
attributes: {wins: {type: number}}
entities: [{id: ada, embodied: true}, {id: you, kind: player}]
contests:
  nim:
    variables: {stones: 6}
    moves: {take: {for: {n: '[1, 2, 3]'}, if: n <= stones, effects: stones -= n}}
    over: stones == 0
    score: 1 if mover == 1 else -1
    effects: winner.wins += 1
situations:
  game:
    limit: 1
    roles: {a: {}, b: {kind: player}}
    phases: [{name: play, contest: 'nim(a, b)'}]
";

#[test]
fn the_player_is_asked_for_his_move_and_the_npc_plays_hers_as_an_action() {
    let mut stage = world(NIM);
    let action = call(&mut stage, "step", "{dt: 1}")["assignments"][0]["actions"][0].take();
    assert_eq!([&action["name"], &action["args"]], [&json!("nim.take"), &json!({"opponent": "you", "n": 2})]);
    let early = "{name: nim, entity: you, move: take, args: {n: 1}}";
    assert_eq!(refused(&mut stage, "play_move", early).code, "move_refused");
    let events = call(
        &mut stage,
        "step",
        &json!({"reports": [{"action": action["id"], "status": "succeeded"}]}).to_string(),
    )["events"]
        .take();
    assert_eq!(each(&events[0]["moves"], "args"), json!([{"n": 1}, {"n": 2}, {"n": 3}]));
    assert_eq!(refused(&mut stage, "play_move", &early.replace("n: 1", "n: 4")).code, "move_refused");
    stage.load(&stage.save(), 2).unwrap();
    call(&mut stage, "play_move", early);
    call(&mut stage, "step", "{dt: 1.5}");
    let bout = call(&mut stage, "explain_entity", "{id: ada}")["bouts"][0].take();
    assert_eq!([&bout["variables"], &bout["decisions"][0]["args"]], [&json!({"stones": 3}), &json!({"n": 3})]);
    call(&mut stage, "step", "{dt: 5, skip: true}");
    assert_eq!(call(&mut stage, "get_entity", "{id: ada}")["attrs"]["wins"], 1);
    assert_eq!(call(&mut stage, "list_bouts", "{}")["bouts"], json!([]));
}

#[test]
fn a_rehearsal_counts_wins_and_moves() {
    let report = call(&mut world(NIM), "rehearse", "{for: 10m, seeds: 3}");
    assert_eq!(report["contests"], json!([{"name": "nim", "wins": [3, 0], "draws": 0, "moves": {"take": 9}}]));
}

fn value(stage: &mut Stage, expression: &str) -> Json {
    call(stage, "query", &json!({"select": {"it": expression}}).to_string())["rows"][0]["values"]["it"].take()
}

/// Two inputs, and the centroid that scikit-fuzzy 0.5.0 gives for these rules on 300,001 points.
const TIPS: [[f64; 3]; 20] = [
    [0.0, 0.0, 4.3333],
    [10.0, 10.0, 22.6667],
    [5.0, 5.0, 11.6233],
    [6.5, 9.8, 16.3692],
    [1.3, 8.5, 9.1029],
    [7.6, 2.6, 5.8447],
    [5.0, 4.5, 10.4136],
    [6.5, 7.9, 16.3692],
    [0.9, 0.3, 4.3333],
    [8.4, 4.3, 12.2950],
    [7.6, 0.0, 4.3333],
    [4.5, 7.2, 14.1029],
    [2.3, 9.5, 11.1202],
    [9.0, 0.3, 4.3333],
    [0.3, 5.4, 5.7937],
    [9.4, 3.8, 10.0320],
    [2.2, 4.2, 9.5513],
    [0.3, 2.2, 4.8606],
    [4.4, 5.0, 11.6233],
    [2.3, 2.3, 5.1145],
];

#[test]
fn fuzzy_results_agree_with_scikit_fuzzy() {
    let mut stage = world(
        "
fuzzy:
  tip:
    inputs:
      food: {poor: [0, 0, 5], fair: [0, 5, 10], good: [5, 10, 10]}
      service: {poor: [0, 0, 2, 7], good: [3, 8, 10, 10]}
    output: {low: [0, 0, 13], mid: [5, 12, 16, 25], high: [13, 25, 30]}
    rules:
      - {if: food.poor or service.poor, then: low}
      - {if: food.fair and not service.poor, then: mid, weight: 0.5}
      - {if: food.good and service.good, then: high}
      - {if: food.fair and service.good, then: mid}",
    );
    for [food, service, tip] in TIPS {
        let found = value(&mut stage, &format!("tip({food}, {service})"));
        assert!((found.as_f64().unwrap() - tip).abs() < 1e-3, "{food}, {service}: {found}");
        let plotted =
            call(&mut stage, "try_fuzzy", &format!("{{name: tip, inputs: {{food: {food}, service: {service}}}}}"));
        assert_eq!(plotted["value"].as_f64(), found.as_f64());
    }
}

fn learner(rules: &str) -> Stage {
    world(&format!("
variables: {{doors: {{type: number}}}}
entities: [{{id: ada, brains: [burgle]}}]
brains: {{burgle: {{run: [{{force_success: {{goal: enter()}}}}, {{wait: 10}}]}}}}
goals: {{enter: {{retry: 1s, atoms: {{indoors: {{}}}}, endings: {{inside: {{needs: indoors, desire: 100}}}}, rules: {{{rules}}}}}}}"))
}

#[test]
fn a_learnt_chance_and_effort_converge_on_the_true_ones() {
    let mut stage = learner(
        "climb: {gives: indoors, effort: 1, learn: {effort: took}, run: [{wait: 4}, {random: [{weight: 3, run: {wait: 0}}, {weight: 7, run: {check: 'false'}}]}]}",
    );
    call(&mut stage, "step", "{dt: 12000}");
    stage.load(&stage.save(), 2).unwrap();
    let learnt = call(&mut stage, "explain_entity", "{id: ada}")["learnt"][0].take();
    let [tries, chance, effort] = ["tries", "chance", "effort"].map(|key| learnt[key].as_f64().unwrap());
    assert!(tries > 1000.0 && (chance - 0.3).abs() < 0.04 && (effort - 4.0).abs() < 1e-6, "{learnt}");
}

#[test]
fn failures_turn_him_to_the_dearer_way_until_he_forgets_them() {
    let mut stage = learner("climb: {gives: indoors, effort: 2, learn: {half_life: 1h}, run: [{wait: 1}, {set: emit('bitten')}, {check: 'false'}]},
        door: {gives: indoors, effort: 3.5, run: [{wait: 5}, {set: doors += 1}]}");
    call(&mut stage, "step", "{dt: 600}");
    assert!(value(&mut stage, "times('emitted:bitten') == 2 and doors > 30") == true);
    call(&mut stage, "step", "{dt: 3600}");
    assert!(value(&mut stage, "2 < times('emitted:bitten') < 6") == true);
}

#[test]
fn an_outer_state_s_exit_stops_the_inner_with_its_cleanup_and_a_least_stay_holds() {
    let mut stage = world(
        "
variables: {danger: {type: bool}}
actions: {graze: {duration: 1h}, swallow: {duration: 2s}, run_off: {duration: 1h}}
entities: [{id: deer, brains: [deer]}]
brains:
  deer:
    run:
      states:
        calm:
          run: {states: {eating: {run: {with_cleanup: {run: {do: graze()}, cleanup: {do: swallow()}}}}}}
          exits: [{if: danger, to: scared}]
        scared: {at_least: 1m, run: {do: run_off()}, exits: [{if: not danger, to: calm}]}",
    );
    let mut doing = |danger: bool, dt: u32| {
        call(&mut stage, "edit", &format!("{{effects: 'danger = {danger}'}}"));
        call(&mut stage, "step", &format!("{{dt: {dt}}}"));
        each(&call(&mut stage, "explain_entity", "{id: deer}")["assignment"]["actions"], "name")
    };
    let seen = [(false, 5), (true, 1), (true, 2), (false, 58), (false, 2)].map(|(danger, dt)| doing(danger, dt));
    assert_eq!(json!(seen), json!([["graze"], ["swallow"], ["run_off"], ["run_off"], ["graze"]]));
}
