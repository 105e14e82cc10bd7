//! Hands problems to `cp_sat.py`. Candidates and the pairs that fit are listed here, at no cost to CP-SAT.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use stage::Json;

use crate::options::Options;
use crate::pattern::{Pattern, Relation, Test};
use crate::town::Town;

#[derive(Deserialize)]
pub struct Solved {
    /// False if time ran out, so that `seconds` is less than it needs.
    pub proved: bool,
    pub cast: Option<Vec<usize>>,
    pub seconds: f64,
}

#[derive(Deserialize)]
pub struct Packed {
    /// The best value that it proved possible.
    pub bound: f64,
    /// The time and the value of each solution of each run, earliest first.
    pub progress: Vec<(f64, f64)>,
}

fn ask<T: DeserializeOwned>(options: &Options, request: &Json) -> Result<T> {
    let mut input = tempfile::tempfile()?;
    input.write_all(request.to_string().as_bytes())?;
    input.rewind()?;
    let mut python = Command::new(&options.python);
    python.args(["-c", include_str!("cp_sat.py")]).stdin(input).stderr(Stdio::inherit());
    let output = python.output().with_context(|| format!("starting {}", options.python.display()))?;
    ensure!(output.status.success(), "CP-SAT failed; `bench/run` sets up a Python that has OR-Tools");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn cast(options: &Options, town: &Town, cases: &[(&Pattern, bool)], limit: f64) -> Result<Vec<Solved>> {
    let cases: Json = cases.iter().map(|(pattern, best)| model(town, &pattern.spelt_out(), *best)).collect();
    ask(options, &json!({"limit": limit, "casts": cases}))
}

/// Chooses candidates, each a weight and its members, that share nobody.
pub fn pack(options: &Options, candidates: &[(usize, Vec<usize>)], limit: f64) -> Result<Packed> {
    ask(options, &json!({"limit": limit, "candidates": candidates}))
}

fn model(town: &Town, pattern: &Pattern, best: bool) -> Json {
    let domains: Vec<_> = pattern.roles.iter().map(|role| role.candidates(town)).collect();
    let values = |role: usize, value: &dyn Fn(usize) -> i64| domains[role].iter().map(|&e| value(e)).collect::<Json>();
    let relations = pattern.relations.iter().map(|&Relation { a, test, b }| {
        let near = || {
            let all = domains[a].iter().flat_map(|&x| domains[b].iter().map(move |&y| [x, y]));
            all.filter(|&[x, y]| test.holds(town, x, y)).collect::<Vec<_>>()
        };
        let linked = |link_type| {
            let ends = town.links.iter().filter(|link| link.1 == link_type).flat_map(|&(x, _, y)| [[x, y], [y, x]]);
            let fit = |[x, y]: [usize; 2]| pattern.roles[a].admits(town, x) && pattern.roles[b].admits(town, y);
            ends.filter(|&[x, y]| fit([x, y]) && town.linked(x, link_type, y)).collect::<BTreeSet<_>>()
        };
        let ranks =
            |rank: &dyn Fn(usize) -> i64| json!({"a": a, "b": b, "greater": [values(a, rank), values(b, rank)]});
        match test {
            Test::Near(_) | Test::Inside => json!({"a": a, "b": b, "allowed": near()}),
            Test::Linked(link_type) => json!({"a": a, "b": b, "allowed": linked(link_type)}),
            Test::NotLinked(link_type) => json!({"a": a, "b": b, "forbidden": linked(link_type)}),
            Test::Exceeds(attribute) => ranks(&|npc| town.npcs[npc].attributes[attribute]),
            Test::Precedes => ranks(&|npc| -(npc as i64)),
        }
    });
    let scores = pattern.roles.iter().enumerate().map(|(number, role)| values(number, &|e| role.score(town, e)));
    json!({
        "domains": domains,
        "distinct": pattern.npc_roles().collect::<Json>(),
        "relations": relations.collect::<Json>(),
        "scores": best.then(|| scores.collect::<Json>()),
    })
}
