//! Joint casting of 1,000 candidates, beside CP-SAT.
//!
//! Each candidate is a fact with a link to each of its two to five members, so that the situations have exactly the
//! casts that CP-SAT is handed. Callboard's time is a whole step: finding them, choosing, and starting the scenes.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use stage::{Json, Time};
use world_model::Rng;

use crate::local::{Door, Local, items, members};
use crate::options::Options;
use crate::peers::cp_sat;
use crate::report::{Report, Table, count, speed, time};
use crate::timing::{Samples, timed};
use crate::town::number;

const SITUATIONS: usize = 40;
/// A name, the NPCs for every ten candidates, and the share of CP-SAT's value to reach. Over 1,000 NPCs would be
/// cast district by district, and not jointly.
const CROWDS: [(&str, usize, f64); 2] = [("sparse", 10, 0.99), ("contended", 3, 0.97)];

/// Each is a weight and its members. Candidate `n` is a cast of situation `n % SITUATIONS`.
type Candidates = [(usize, Vec<usize>)];

struct Played {
    value: f64,
    step: f64,
    finding: f64,
}

pub fn run(options: &Options, report: &mut Report) -> Result<()> {
    let (size, limit, problems) = options.either((1000, 10.0, 2), (120, 1.0, 1));
    let heading = [
        "problem",
        "value",
        "step",
        "finding alone",
        "CP-SAT's value",
        "its bound",
        "to the aim",
        "to Callboard's value",
    ];
    let mut table = Table::new(&heading);
    for (crowd, npcs, share) in CROWDS {
        let (npcs, mut shares, mut ratios) = (npcs * size / 10, Samples::default(), Samples::default());
        for problem in 1..=problems {
            let name = format!("{crowd}-{problem}");
            if options.case.as_ref().is_some_and(|wanted| !name.contains(wanted)) {
                continue;
            }
            let candidates = draw(size, npcs, &mut Rng::new(options.seed).and(npcs as u64).and(problem));
            let (world, _) = Local::new(options, &name, Time::ZERO, content(&candidates, npcs))?;
            let Played { value, step, finding } = play(options, &world, &candidates)?;
            if options.case.is_some() {
                table.row([name, count(value as usize), time(step), time(finding)]);
                continue;
            }
            let packed = cp_sat::pack(options, &candidates, limit)?;
            ensure!(value <= packed.bound + 1e-6, "Callboard's {value} is above CP-SAT's bound of {}", packed.bound);
            let best = packed.progress.iter().map(|point| point.1).reduce(f64::max).context("CP-SAT found nothing")?;
            let reaches = |value: f64| packed.progress.iter().find(|point| point.1 >= value).map(|point| point.0);
            let to_aim = reaches(share * best).unwrap_or(limit);
            shares.0.push(value / best);
            ratios.0.push(to_aim / step);
            let matched = reaches(value).map_or("never".into(), time);
            let [value, best, bound] = [value, best, packed.bound].map(|value| count(value as usize));
            table.row([name, value, time(step), time(finding), best, bound, time(to_aim), matched]);
        }
        if shares.0.is_empty() {
            continue;
        }
        report.aim(
            &format!("joint casting, {} candidates, {crowd}", count(size)),
            &format!("CP-SAT's best in {limit} s"),
            &format!("{:.0}% of its value, 10× faster", share * 100.0),
            &format!("{:.1}% of its value, {}", shares.mean() * 100.0, speed(ratios.geometric_mean())),
            shares.mean() >= share && ratios.geometric_mean() >= 10.0,
        );
    }
    table.print("Joint casting");
    Ok(())
}

/// A situation's weight grows with its size, or the small ones would simply win.
fn draw(size: usize, npcs: usize, rng: &mut Rng) -> Vec<(usize, Vec<usize>)> {
    let seats = (0..SITUATIONS).map(|situation| 2 + situation % 4);
    let situations: Vec<_> = seats.map(|seats| (seats, seats * 2 + rng.below(seats * 3))).collect();
    let mut everyone: Vec<_> = (0..npcs).collect();
    let candidate = |&(seats, weight): &(usize, usize)| {
        rng.shuffle(&mut everyone);
        (weight, everyone[..seats].to_vec())
    };
    situations.iter().cycle().take(size).map(candidate).collect()
}

fn content(candidates: &Candidates, npcs: usize) -> Json {
    let npcs = (0..npcs).map(|npc| json!({"id": format!("n{npc}")}));
    let facts = (0..candidates.len())
        .map(|n| json!({"id": format!("c{n}"), "kind": "fact", "tags": [format!("s{}", n % SITUATIONS)]}));
    let links = candidates.iter().enumerate().flat_map(|(n, (_, members))| {
        members.iter().map(move |npc| json!({"from": format!("c{n}"), "type": "involves", "to": format!("n{npc}")}))
    });
    let situations = candidates.iter().take(SITUATIONS).enumerate().map(|(n, (weight, members))| {
        let roles = json!({
            "cause": {"kind": "fact", "tags": [format!("s{n}")]},
            "party": {"count": members.len(), "where": "linked(cause, \"involves\", party)"},
        });
        let phases = json!([{"name": "meet", "play": {"party": {"wait": "1m"}}}]);
        (format!("s{n}"), json!({"weight": weight, "roles": roles, "phases": phases}))
    });
    json!({
        "link_types": {"involves": {}},
        "entities": npcs.chain(facts).collect::<Json>(),
        "links": links.collect::<Json>(),
        "situations": situations.collect::<Json>(),
    })
}

/// Each repeat begins with a copy of the world from before its first step.
fn play(options: &Options, start: &Local, candidates: &Candidates) -> Result<Played> {
    let (mut steps, mut findings, mut value) = (Samples::default(), Samples::default(), 0);
    for _ in 0..options.either(5, 1) {
        let mut world = start.clone();
        let list =
            |n| world.call("preview_cast", &format!(r#"{{"situation": "s{n}", "mode": "all", "explain": false}}"#));
        let (lists, seconds) = timed(|| (0..SITUATIONS).map(list).collect::<Result<Vec<_>>>())?;
        let found = lists.iter().map(|list| Ok(items(&serde_json::from_str::<Json>(list)?["casts"]).len()));
        ensure!(found.sum::<Result<usize>>()? == candidates.len(), "Callboard has other candidates than CP-SAT");
        findings.0.push(seconds);
        steps.0.push(timed(|| world.call("step", "{}"))?.1);
        value = judge(&world.list("list_scenes", "scenes")?, candidates)?;
    }
    Ok(Played { value: value as f64, step: steps.median(), finding: findings.median() })
}

/// The total weight of the scenes, which must be candidates that share nobody.
fn judge(scenes: &[Json], candidates: &Candidates) -> Result<usize> {
    let (mut busy, mut value) = (HashSet::new(), 0);
    for scene in scenes {
        let cast: Vec<_> = members(scene).into_iter().filter_map(number).collect();
        let (cause, party) = cast.split_first().context("a scene has no cast")?;
        let (weight, wanted) = &candidates[*cause];
        ensure!(party.len() == wanted.len() && wanted.iter().all(|npc| party.contains(npc)), "{scene} is no candidate");
        ensure!(party.iter().all(|&npc| busy.insert(npc)), "{scene} shares an NPC with another");
        value += weight;
    }
    Ok(value)
}
