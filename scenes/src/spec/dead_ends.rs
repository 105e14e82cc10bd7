//! Parts of a situation that no scene can come to.

use world_model::{Diagnostics, Formula, Node, Time};

use super::exit::ExitKeys;
use super::phase::Branch;
use super::situation::SituationKeys;
use super::{Destination, Exit, Phase};

/// Tries that come faster than this are faster than anybody could see.
const SHORTEST_EVERY: Time = Time::from_millis(100);

pub(super) fn report(keys: &SituationKeys, phases: &[Phase], exits: &[Exit], auto: bool, diags: &mut Diagnostics) {
    // A misspelt destination leads nowhere, and what a base leaves unused is for those that extend it.
    let is_base = keys.node.get("abstract").and_then(|flag| flag.bool(&mut Diagnostics::default())) == Some(true);
    if diags.has_errors() || is_base {
        return;
    }
    report_unreached(keys, phases, exits, diags);
    if let Some(timeout) = keys.timeout {
        let of_phases = keys.phases.iter().zip(phases).flat_map(|(keys, phase)| keys.exits.iter().zip(&phase.exits));
        of_phases.chain(keys.exits.iter().zip(exits)).for_each(|(keys, exit)| report_late(keys, exit, timeout, diags));
    }
    if let Some(every) = keys.node.get("every").filter(|_| auto && keys.every < SHORTEST_EVERY) {
        let tries = Time::SECOND.millis() / keys.every.millis().max(1);
        let message =
            format!("with this `every` it is tried {tries} times in each game second, which slows every step");
        diags.warning(every, "too_often", message).hint("use 1s or more, or a `trigger`; `1m` is a minute");
    }
}

fn report_late(keys: &ExitKeys, exit: &Exit, timeout: Time, diags: &mut Diagnostics) {
    let wait = exit.after.max(exit.lasting);
    if wait > timeout {
        let message = format!("this exit waits {wait}, but the scene's `timeout` aborts it after {timeout}");
        diags.warning(keys.node, "unreachable", message).hint("raise or remove the `timeout`, or wait less");
    }
}

/// Every destination that some way leads to, starting from the first phase.
fn reached(phases: &[Phase], exits: &[Exit]) -> Vec<Destination> {
    let mut found: Vec<_> = exits.iter().filter_map(|exit| exit.way.to.clone()).collect();
    found.push(Destination::Phase(0));
    let (mut next, mut is_seen) = (0, vec![false; phases.len()]);
    while let Some(destination) = found.get(next).cloned() {
        next += 1;
        let Destination::Phase(index) = destination else { continue };
        let Some(phase) = phases.get(index).filter(|_| !std::mem::replace(&mut is_seen[index], true)) else { continue };
        let ways = phase.next.iter().map(|branch| &branch.way).chain(phase.exits.iter().map(|exit| &exit.way));
        found.extend(ways.filter_map(|way| way.to.clone()));
        let is_sure = |branch: &Branch| {
            let has_weight = |weight: &Formula| weight.as_constant().is_some_and(|it| it.number() > 0.0);
            branch.way.condition.is_none() && branch.weight.as_ref().is_none_or(has_weight)
        };
        if !phase.stay && !phase.next.iter().any(is_sure) {
            found.push(Destination::Phase(index + 1));
        }
    }
    found
}

fn report_unreached(keys: &SituationKeys, phases: &[Phase], exits: &[Exit], diags: &mut Diagnostics) {
    let (mut is_entered, mut endings) = (vec![false; phases.len() + 1], Vec::new());
    for destination in reached(phases, exits) {
        match destination {
            Destination::Phase(index) => is_entered[index] = true,
            Destination::Completed(ending) => endings.extend(ending),
            Destination::Aborted => {}
        }
    }
    let mut warn = |node: &Node, what: &str, name: &str| {
        let hint = format!("lead to it with `next: {name}` or an exit's `to: {name}`, or remove it");
        diags.warning(node, "unreachable", format!("no scene can come to the {what} `{name}`")).hint(hint);
    };
    for ((keys, phase), _) in keys.phases.iter().zip(phases).zip(is_entered).filter(|(_, is_entered)| !is_entered) {
        warn(keys.node.get("name").unwrap_or(keys.node), "phase", &phase.name);
    }
    for outcome in keys.outcomes {
        if !["completed", "aborted"].contains(&outcome.key().as_str()) && !endings.contains(&outcome.key()) {
            warn(&outcome.key_node(), "outcome", &outcome.key());
        }
    }
}
