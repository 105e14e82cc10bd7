use authoring::rehearsal::{RehearsalReport, SituationReport};

use super::{asked_at, bouts, endings, headline, length, main_parts, never_fired, some_of, spread, troubles};
use crate::authoring::terminal::{printable, table};

/// How many NPCs a list names. The JSON has them all.
const MOST_NAMED: usize = 20;

pub(in crate::authoring) fn text(report: &RehearsalReport) -> String {
    let mut said = headline(report) + "\n";
    if !report.situations.is_empty() {
        let header = ["situation", "fired", "per seed", "completed", "aborted", "mean length", "named outcomes"]
            .map(String::from);
        said += "\n";
        said += &table(&[header].into_iter().chain(report.situations.iter().map(row)).collect::<Vec<_>>(), 1..6);
    }
    let troubled = report.situations.iter().flat_map(|situation| {
        let line = |(what, example): (String, Option<&str>)| {
            what + &example.map(|example| format!(" ({example})")).unwrap_or_default()
        };
        troubles(situation).into_iter().map(line).map(|line| [situation.name.to_string(), line])
    });
    section(&mut said, "What went wrong", troubled);
    let unfired = never_fired(report).into_iter().flat_map(|(situation, never)| {
        let names = [situation.name.to_string()].into_iter().chain(std::iter::repeat(String::new()));
        let when = (!never.why_not.is_null()).then(|| format!("({})", asked_at(never)));
        names.zip(never.reasons.iter().cloned().chain(when)).map(<[String; 2]>::from)
    });
    section(&mut said, "Never fired", unfired);
    section(&mut said, "Contests", report.contests.iter().map(|contest| [contest.name.to_string(), bouts(contest)]));
    let hanging = report.situations.iter().filter(|situation| !situation.hangs_on.is_empty());
    section(
        &mut said,
        "Hanging on one NPC",
        hanging.map(|situation| [situation.name.to_string(), some_of(&situation.hangs_on, MOST_NAMED)]),
    );
    let overused = report.npcs.iter().take(report.overused.len().min(MOST_NAMED));
    let overused = overused.map(|npc| [npc.id.to_string(), format!("{} scenes ({})", npc.scenes, main_parts(npc))]);
    section(&mut said, &format!("Overused NPCs: {}", report.overused.len()), overused);
    let never_cast = (!report.never_cast.is_empty()).then(|| [some_of(&report.never_cast, MOST_NAMED)]);
    section(&mut said, &format!("NPCs never cast: {}", report.never_cast.len()), never_cast.into_iter());
    section(&mut said, "Thresholds not met", report.breaches.iter().map(|breach| [breach.clone()]));
    printable(&said)
}

fn row(situation: &SituationReport) -> [String; 7] {
    let SituationReport { name, fired, completed, aborted, mean_duration, .. } = situation;
    let [fired, completed, aborted] = [fired, completed, aborted].map(u64::to_string);
    [name.to_string(), fired, spread(situation), completed, aborted, length(*mean_duration), endings(situation)]
}

fn section<const N: usize>(said: &mut String, title: &str, rows: impl Iterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        *said += &format!("\n{title}\n");
        said.extend(table(&rows, 0..0).lines().map(|line| format!("  {line}\n")));
    }
}
