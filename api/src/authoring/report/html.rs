//! One page with no script and nothing to fetch. `maud` escapes all that is spliced in.

use authoring::rehearsal::{NeverFired, RehearsalReport, SituationReport};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use stage::Json;

use super::{asked_at, bouts, endings, headline, length, main_parts, never_fired, some_of, spread, troubles};

const MOST_PLOTTED: usize = 15;
const MOST_NAMED: usize = 200;

pub(in crate::authoring) fn html(report: &RehearsalReport, title: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Rehearsal of " (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "Rehearsal of " (title) }
                p.note { (headline(report)) }
                (figures(report))
                @if !report.breaches.is_empty() {
                    section.breaches { h2 { "Thresholds not met" } ul { @for breach in &report.breaches { li { (prose(breach)) } } } }
                }
                (situations(report))
                (hours(report))
                @if !report.contests.is_empty() {
                    section { h2 { "Contests" } ul { @for contest in &report.contests { li { code { (contest.name) } ": " (bouts(contest)) } } } }
                }
                (unfired(report))
                (people(report))
            }
        }
    };
    page.into_string()
}

/// Text in which backticks mark code.
fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn bar(class: &str, value: u64, most: u64) -> Markup {
    html! { @if value > 0 { i class=(class) title=(value) style={ "width:" (format!("{:.2}", 100.0 * value as f64 / most.max(1) as f64)) "%" } {} } }
}

fn figures(report: &RehearsalReport) -> Markup {
    let sum = |count: fn(&SituationReport) -> u64| report.situations.iter().map(count).sum::<u64>() as usize;
    let figures = [
        (sum(|situation| situation.completed), "scenes completed", false),
        (sum(|situation| situation.aborted), "scenes aborted", true),
        (never_fired(report).len(), "never fired", true),
        (sum(|situation| u64::from(!situation.hangs_on.is_empty())), "hang on one NPC", true),
        (report.overused.len(), "NPCs overused", true),
        (report.never_cast.len(), "NPCs never cast", true),
    ];
    html! { .figures { @for (count, what, is_bad) in figures { div { b.bad[is_bad && count > 0] { (count) } (what) } } } }
}

fn situations(report: &RehearsalReport) -> Markup {
    html! { section {
        h2 { "Situations" }
        p.note.legend { i.completed {} "completed" i.aborted {} "aborted" i.running {} "still running" }
        table {
            tr { th { "Situation" } th.n { "Fired" } th.n { "Per seed" } th { "How they ended" } th.n { "Mean length" } th { "Notes" } }
            @for situation in report.situations.iter().filter(|situation| situation.fired + situation.completed + situation.aborted > 0) {
                @let (completed, aborted) = (situation.completed, situation.aborted);
                @let all = situation.fired.max(completed + aborted);
                tr {
                    th { (situation.name) }
                    td.n { (situation.fired) }
                    td.n { (spread(situation)) }
                    td { .bar { (bar("completed", completed, all)) (bar("aborted", aborted, all)) (bar("running", all - completed - aborted, all)) } }
                    td.n { (length(situation.mean_duration)) }
                    td.notes {
                        @if !situation.endings.is_empty() { div { (endings(situation)) } }
                        @for (what, example) in troubles(situation) {
                            div { (what) @if let Some(example) = example { span.note { " (" (prose(example)) ")" } } }
                        }
                        @if !situation.hangs_on.is_empty() { .bad { "Hangs on " (some_of(&situation.hangs_on, MOST_NAMED)) } }
                    }
                }
            }
        }
    } }
}

fn hours(report: &RehearsalReport) -> Markup {
    let fired: Vec<_> = report.situations.iter().filter(|situation| situation.fired > 0).collect();
    html! { @if !fired.is_empty() { section {
        h2 { "When scenes start" }
        p.note { "By hour of the day. Each row is scaled to its own busiest hour." }
        table.hours {
            tr { th {} @for hour in 0..24 { th { @if hour % 3 == 0 { (format!("{hour:02}")) } } } }
            @for situation in fired {
                @let most = situation.fired_by_hour.iter().copied().max().unwrap_or(0).max(1);
                tr {
                    th { (situation.name) }
                    @for (hour, count) in situation.fired_by_hour.iter().enumerate() {
                        td title=(format!("{hour:02}:00: {count}")) { @if *count > 0 { i style={ "height:" (100 * count / most) "%" } {} } }
                    }
                }
            }
        }
    } } }
}

fn unfired(report: &RehearsalReport) -> Markup {
    let unfired = never_fired(report);
    html! { @if !unfired.is_empty() { section {
        h2 { "Never fired" }
        table.unfired { @for (situation, never) in unfired { tr {
            th { (situation.name) }
            td {
                @for reason in &never.reasons { div { (prose(reason)) } }
                (funnels(never))
            }
        } } }
    } } }
}

/// How many candidates each condition leaves.
fn funnels(never: &NeverFired) -> Markup {
    let row = |label: Markup, left: &Json, most: u64| {
        html! { @if let Some(left) = left.as_u64() {
            tr { td { (label) } td.n.bad[left == 0] { (left) } td { .bar { (bar("plain", left, most)) } } }
        } }
    };
    let funnels = never.why_not["funnel"].as_array().map_or(&[][..], Vec::as_slice);
    html! { @if !funnels.is_empty() { details {
        summary { "Who is left for each role, " (asked_at(never)) }
        table.funnel { @for funnel in funnels.iter().filter(|funnel| funnel["needs"] != 0) {
            @let most = funnel["candidates"].as_u64().unwrap_or(0);
            @let role = html! { b { (funnel["role"].as_str().unwrap_or_default()) } span.note { " needs " (funnel["needs"]) } };
            (row(role, &funnel["candidates"], most))
            @for step in funnel["steps"].as_array().into_iter().flatten() {
                (row(html! { code { (step["text"].as_str().unwrap_or_default()) } }, &step["left"], most))
            }
            (row(html! { span.note { "available" } }, &funnel["available"], most))
        } }
    } } }
}

fn people(report: &RehearsalReport) -> Markup {
    let most = report.npcs.first().map_or(0, |npc| npc.scenes);
    html! { section {
        h2 { "Who was cast" }
        @if most > 0 {
            p.note { "The most used. Quiet scenes are not in the count." }
            table {
                tr { th { "NPC" } th.n { "Scenes" } th {} th { "Mostly in" } }
                @for (rank, npc) in report.npcs.iter().take(MOST_PLOTTED).enumerate() {
                    @let is_overused = rank < report.overused.len();
                    tr {
                        th { (npc.id) @if is_overused { " " span.bad { "overused" } } }
                        td.n { (npc.scenes) }
                        td { .bar { (bar(if is_overused { "aborted" } else { "plain" }, npc.scenes, most)) } }
                        td.notes { (main_parts(npc)) }
                    }
                }
            }
        }
        @if report.overused.len() > MOST_PLOTTED { h3 { "Overused" } p { (some_of(&report.overused, MOST_NAMED)) } }
        h3 { "Never cast" }
        p { @if report.never_cast.is_empty() { "Every NPC was in a scene." } @else { (some_of(&report.never_cast, MOST_NAMED)) } }
    } }
}
