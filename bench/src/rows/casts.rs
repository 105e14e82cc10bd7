//! One cast of 3 to 8 roles, beside an SQLite self-join and CP-SAT.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use stage::{Json, Node, Time};
use world_model::Rng;

use crate::local::{Door, Local, members};
use crate::options::Options;
use crate::pattern::Pattern;
use crate::peers::cp_sat::{self, Solved};
use crate::peers::self_join::{Database, Query};
use crate::report::{Report, Table, count, speed, time};
use crate::timing::{Samples, mean_over};
use crate::town::{Town, number};

const KINDS: [&str; 3] = ["any", "impossible", "best"];
/// Callboard's `any` depends on the request's seed, so its repeats go through this many.
const SEEDS: usize = 256;
/// The seconds after which CP-SAT is stopped, and counted as if it had finished.
const CP_SAT_LIMIT: f64 = 3.0;

struct Case<'d> {
    name: String,
    kind: &'static str,
    pattern: Pattern,
    query: Query<'d>,
}

struct Times {
    callboard: f64,
    /// With the conflict that the peers do not give.
    explained: Option<f64>,
    sqlite: f64,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let town = Town::new(options.size(10_000), options.seed);
    let database = Database::new(&town)?;
    let mut cases = draw_cases(options, &town, &database)?;
    let mut content = town.content()?;
    let spec = |case: &Case| (case.name.clone(), case.pattern.spec(case.kind == "best"));
    content["situations"] = cases.iter().map(spec).collect();
    let (mut world, _) = Local::new(options, "casts", Time::ZERO, content)?;

    let problems: Vec<_> = cases.iter().map(|case| (&case.pattern, case.kind == "best")).collect();
    let solved =
        if options.case.is_some() { Vec::new() } else { cp_sat::cast(options, &town, &problems, CP_SAT_LIMIT)? };
    let mut table =
        Table::new(&["case", "Callboard", "with `why_not`", "SQLite", "Callboard is", "CP-SAT", "Callboard is"]);
    let (mut over_sqlite, mut over_cp_sat) = (Vec::new(), Vec::new());
    for (index, case) in cases.iter_mut().enumerate() {
        let solved = solved.get(index);
        case.check(&town, &mut world, solved).with_context(|| format!("in the case {}", case.name))?;
        let Times { callboard, explained, sqlite } = case.measure(options, &world)?;
        over_sqlite.push((case.kind, sqlite / callboard));
        over_cp_sat.extend(solved.map(|solved| (case.kind, solved.seconds / callboard)));
        table.row([
            case.name.clone(),
            time(callboard),
            explained.map(time).unwrap_or_default(),
            time(sqlite),
            speed(sqlite / callboard),
            solved
                .map(|solved| format!("{}{}", if solved.proved { "" } else { "over " }, time(solved.seconds)))
                .unwrap_or_default(),
            solved.map(|solved| speed(solved.seconds / callboard)).unwrap_or_default(),
        ]);
    }
    table.print("One cast");

    let work = format!("one cast of 3 to 8 roles among {} NPCs", count(town.npcs.len()));
    let (all, summary) = summarise(&over_sqlite);
    let reached = all.geometric_mean() >= 10.0 && all.percentile(0) >= 1.0;
    report.aim(&work, "an SQLite self-join", "10× faster, slower on none", &summary, reached);
    if !over_cp_sat.is_empty() {
        let (all, summary) = summarise(&over_cp_sat);
        report.aim(&work, "CP-SAT's solve time", "100× faster", &summary, all.geometric_mean() >= 100.0);
    }
    Ok(())
}

fn summarise(ratios: &[(&str, f64)]) -> (Samples, String) {
    let of = |kind: &str| ratios.iter().filter(|ratio| ratio.0 == kind).map(|ratio| ratio.1).collect::<Samples>();
    let kinds = KINDS.iter().filter(|kind| !of(kind).0.is_empty());
    let kinds: Vec<_> = kinds.map(|kind| format!("{kind} {}", speed(of(kind).geometric_mean()))).collect();
    let all: Samples = ratios.iter().map(|ratio| ratio.1).collect();
    let (mean, worst) = (speed(all.geometric_mean()), speed(all.percentile(0)));
    let slower = all.0.iter().filter(|ratio| **ratio < 1.0).count();
    (all, format!("{mean} ({}); slower on {slower} of {}, at worst {worst}", kinds.join(", "), ratios.len()))
}

fn draw_cases<'d>(options: &Options, town: &Town, database: &'d Database) -> Result<Vec<Case<'d>>> {
    let mut cases = Vec::new();
    for (stream, kind) in (0..).zip(KINDS) {
        for seats in 3..=8 {
            let mut rng = Rng::new(options.seed).and(stream).and(seats as u64);
            for letter in options.either("ab", "a").chars() {
                let (name, mut rng) = (format!("{kind}_{seats}{letter}"), Rng::new(rng.bits()));
                if options.case.as_ref().is_none_or(|wanted| name.contains(wanted)) {
                    let (pattern, query) = draw_case(town, database, kind, seats, &mut rng)?;
                    cases.push(Case { name, kind, pattern, query });
                }
            }
        }
    }
    Ok(cases)
}

/// The first pattern drawn that is of this kind. SQLite is the judge of that, and one that it gives up on is passed
/// over, as is one with a role that nobody fits. Callboard has no say.
fn draw_case<'d>(
    town: &Town,
    database: &'d Database,
    kind: &str,
    seats: usize,
    rng: &mut Rng,
) -> Result<(Pattern, Query<'d>)> {
    loop {
        let pattern = Pattern::draw(seats, rng);
        if database.can_cast(&pattern)? == Some(kind != "impossible")
            && pattern.roles.iter().all(|role| !role.candidates(town).is_empty())
            && let Some(query) = database.fastest(&pattern, kind == "best")?
        {
            return Ok((pattern, query));
        }
    }
}

impl Case<'_> {
    fn request(&self, seed: usize, explain: bool) -> Json {
        let mode = if self.kind == "best" { "best" } else { "any" };
        json!({"situation": self.name, "mode": mode, "live": false, "seed": seed, "explain": explain})
    }

    fn check(&mut self, town: &Town, world: &mut Local, solved: Option<&Solved>) -> Result<()> {
        let (pattern, best) = (&self.pattern, self.kind == "best");
        // Any two casts agree, unless the best was asked for.
        let verdict = |solver: &str, cast: Option<&Vec<usize>>| {
            let score = cast.map(|cast| pattern.judge(town, cast).with_context(|| format!("{solver} cast {cast:?}")));
            anyhow::Ok(score.transpose()?.map(|score| if best { score } else { 0 }))
        };
        let expected = verdict("SQLite", self.query.cast()?.as_ref())?;
        ensure!(expected.is_none() == (self.kind == "impossible"), "SQLite's queries disagree");
        if let Some(solved) = solved.filter(|solved| solved.proved) {
            ensure!(verdict("CP-SAT", solved.cast.as_ref())? == expected, "CP-SAT disagrees with SQLite");
        }
        for seed in 0..4 {
            let reply = world.ask("preview_cast", &self.request(seed, seed == 0))?;
            let cast = reply["casts"].get(0).map(|cast| members(cast).into_iter().filter_map(number).collect());
            let status = if expected.is_some() { "cast" } else { "impossible" };
            let agrees = reply["status"] == status && verdict("Callboard", cast.as_ref())? == expected;
            ensure!(agrees && reply["complete"] == true, "SQLite found {expected:?}, and Callboard {reply}");
        }
        Ok(())
    }

    /// The two take turns, and each is given the median of its turns' means.
    fn measure(&mut self, options: &Options, world: &Local) -> Result<Times> {
        let (turns, seconds) = options.either((5, if options.case.is_some() { 0.1 } else { 0.02 }), (1, 0.001));
        let requests: Vec<_> = (0..SEEDS).map(|seed| Node::from_json(&self.request(seed, false))).collect();
        let (mut requests, mut callboard, mut sqlite) =
            (requests.iter().cycle(), Samples::default(), Samples::default());
        for _ in 0..turns {
            callboard.0.push(mean_over(seconds, || {
                Ok(requests.next().map(|request| stage::preview_cast(&world.0, request)).transpose()?)
            })?);
            sqlite.0.push(mean_over(seconds, || self.query.cast())?);
        }
        let explain = Node::from_json(&self.request(0, true));
        let explained =
            (self.kind == "impossible").then(|| mean_over(seconds, || Ok(stage::preview_cast(&world.0, &explain)?)));
        Ok(Times { callboard: callboard.median(), explained: explained.transpose()?, sqlite: sqlite.median() })
    }
}
