//! A rehearsal's report for people: as text and as a page, in the same words.

mod html;
mod text;

use authoring::rehearsal::{ContestReport, NeverFired, NpcReport, RehearsalReport, SituationReport};
pub(super) use html::html;
use stage::Time;
pub(super) use text::text;

use super::terminal::counted;

fn headline(report: &RehearsalReport) -> String {
    let seeds = match &report.runs[..] {
        [only] => format!("seed {}", only.seed),
        runs => format!("each of {} seeds", runs.len()),
    };
    let scenes = counted(report.runs.iter().map(|run| run.scenes as usize).sum(), "scene");
    let missed = match report.runs.iter().map(|run| run.events_missed).sum::<u64>() {
        0 => String::new(),
        missed => format!(" The report is incomplete: it missed {missed} events. Raise `settings.event_retention`."),
    };
    format!(
        "Played {} from {} on {seeds}: {scenes}.{missed}",
        Time::from_seconds(report.duration),
        Time::from_seconds(report.from).clock()
    )
}

/// Roughly: `45s`, `12m`, `1.5h`.
fn length(seconds: Option<f64>) -> String {
    match seconds {
        None => String::new(),
        Some(seconds @ ..100.0) => format!("{seconds:.0}s"),
        Some(seconds @ ..6000.0) => format!("{:.0}m", seconds / 60.0),
        Some(seconds) => format!("{:.1}h", seconds / 3600.0),
    }
}

/// The fewest and the most scenes on one seed.
fn spread(situation: &SituationReport) -> String {
    let counts = &situation.fired_by_seed;
    match (counts.iter().min(), counts.iter().max()) {
        (Some(least), Some(most)) if least < most => format!("{least}-{most}"),
        (_, most) => most.map(u64::to_string).unwrap_or_default(),
    }
}

/// What went wrong, each with an example if there is one.
fn troubles(situation: &SituationReport) -> Vec<(String, Option<&str>)> {
    let aborts = situation
        .aborts
        .iter()
        .map(|abort| (format!("{} aborted: {}", abort.count, abort.reason), abort.example.as_deref()));
    let others = [(situation.expired, "ticket", "expired"), (situation.out_of_budget, "attempt", "ran out of budget")];
    let others = others.into_iter().filter(|(count, ..)| *count > 0);
    aborts
        .chain(others.map(|(count, noun, what)| (format!("{} {what}", counted(count as usize, noun)), None)))
        .collect()
}

fn endings(situation: &SituationReport) -> String {
    situation.endings.iter().map(|(ending, count)| format!("{ending} {count}")).collect::<Vec<_>>().join(", ")
}

/// Who won, and each move's share of all that were made.
fn bouts(contest: &ContestReport) -> String {
    let (ContestReport { wins: [first, second], draws, moves, .. }, all) =
        (contest, contest.moves.values().sum::<u64>().max(1));
    let shares: Vec<_> = moves
        .iter()
        .map(|(name, count)| match count {
            0 => format!("{name} never"),
            count => format!("{name} {:.0}%", 100.0 * *count as f64 / all as f64),
        })
        .collect();
    format!("side 0 won {first}, side 1 won {second}, {draws} drawn; {}", shares.join(", "))
}

fn never_fired(report: &RehearsalReport) -> Vec<(&SituationReport, &NeverFired)> {
    report.situations.iter().filter_map(|situation| Some((situation, situation.never_fired.as_ref()?))).collect()
}

fn asked_at(never: &NeverFired) -> String {
    format!("as of {}, seed {}", Time::from_seconds(never.time).clock(), never.seed)
}

/// The situations that an NPC was in most.
fn main_parts(npc: &NpcReport) -> String {
    let mut parts: Vec<_> = npc.situations.iter().collect();
    parts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    parts.iter().take(3).map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}

/// The first `most` names, and how many more there are.
fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}
