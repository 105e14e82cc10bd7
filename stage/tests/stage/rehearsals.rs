use serde_json::json;
use stage::{Json, Time};
use world_model::testing::yaml;

use super::{call, refused, world};

/// Every count can be worked out by hand: nothing here competes, and only `chat` draws by chance.
const TOWN: &str = r#"
settings: {event_retention: 20}
attributes: {coin: {type: number}}
entities:
  - {id: priest, tags: [priest], embodied: true}
  - {id: ada, tags: [talker]}
  - {id: bo, tags: [talker]}
  - {id: cy, tags: [talker]}
  - {id: guard, tags: [guard]}
  - {id: hermit}
  - {id: sleeper}
  - {id: stranger}
actions: {pray: {duration: 5m}}
situations:
  mass:
    every: 1h
    cooldown: 0
    roles: {leader: {tags: [priest]}}
    phases: [{name: pray, play: {leader: {do: pray()}}, next: amen}]
    outcomes: {amen: {}}
  watch:
    every: 6h
    timeout: 1m
    roles: {sentry: {tags: [guard]}}
    phases: [{name: stand, play: {sentry: {wait: 1h}}}]
  chat:
    every: 1h
    chance: 0.5
    quiet: true
    roles: {pair: {tags: [talker], count: 2}}
    phases: [{name: talk, play: {pair: {wait: 1m}}}]
  feast:
    roles: {host: {where: host.coin > 100}}
  curfew:
    when: day > 9
    roles: {crier: {}}
  wake:
    trigger: {event: died}
    roles: {mourner: {}}
  duel:
    start: manual
    roles: {a: {}}
"#;

fn situation<'r>(report: &'r Json, name: &str) -> &'r Json {
    report["situations"].as_array().unwrap().iter().find(|situation| situation["name"] == name).unwrap()
}

#[test]
fn the_report_counts_what_happened_and_explains_what_did_not() {
    let report = call(&mut world(TOWN), "rehearse", "{for: 1430m, seeds: 2}");
    let (mass, watch) = (situation(&report, "mass"), situation(&report, "watch"));
    assert_eq!([&mass["fired"], &mass["completed"], &mass["aborted"], &mass["endings"]["amen"]], [48, 48, 0, 48]);
    assert_eq!((&mass["fired_by_seed"], &mass["fired_by_hour"]), (&json!([24, 24]), &json!(vec![2; 24])));
    assert_eq!((&mass["mean_duration"], &mass["hangs_on"]), (&json!(300.0), &json!(["priest"])));
    assert_eq!(
        (&watch["aborted"], &watch["aborts"][0]["reason"], &watch["aborts"][0]["count"]),
        (&json!(8), &json!("timeout"), &json!(8))
    );
    assert_eq!(
        (&report["overused"], &report["never_cast"]),
        (&json!(["priest"]), &json!(["hermit", "sleeper", "stranger"]))
    );
    assert_eq!((&situation(&report, "chat")["hangs_on"], &mass["never_fired"]), (&json!([]), &Json::Null));
    assert_eq!(situation(&report, "feast")["never_fired"]["why_not"]["conflict"][0]["text"], "host.coin > 100");
    for (name, words) in [("curfew", "day > 9"), ("wake", "trigger never"), ("duel", "Nothing asked")] {
        let reasons = situation(&report, name)["never_fired"]["reasons"].to_string();
        assert!(reasons.contains(words), "{reasons}");
    }
}

#[test]
fn being_in_the_only_scene_is_not_being_needed() {
    let content = "entities: [{id: ada}, {id: bo}]\nsituations: {solo: {limit: 1, roles: {a: {}}}}";
    let report = call(&mut world(content), "rehearse", "{for: 1m}");
    assert_eq!((&report["situations"][0]["fired"], &report["situations"][0]["hangs_on"]), (&json!(1), &json!([])));
}

#[test]
fn a_rehearsal_is_the_future_that_the_world_would_have_and_leaves_it_alone() {
    let mut stage = world(TOWN);
    stage.advance(Time::MINUTE, true);
    let (before, mut shares) = (stage.hash(), Vec::new());
    let report =
        authoring::rehearsal::rehearse(&stage, &yaml("{for: 12h, seeds: [1, 2]}"), &mut |share| shares.push(share))
            .unwrap();
    assert_eq!(stage.hash(), before);
    assert!(shares.is_sorted() && shares.len() > 10 && shares.last() == Some(&1.0));
    stage.advance(Time::HOUR.times(12), true);
    assert_eq!((report.from, &report.runs[0].hash), (60.0, &stage.hash()));
    assert_ne!(report.runs[1].hash, stage.hash());
}

#[test]
fn thresholds_hold_at_their_bound_and_break_past_it() {
    let mut stage = world(TOWN);
    let mut breaches = |thresholds: &str| {
        call(&mut stage, "rehearse", &format!("{{for: 590m, thresholds: {{{thresholds}}}}}"))["breaches"].clone()
    };
    let bounds = [
        ("max_never_fired: 3", "max_never_fired: 2", "curfew, feast, wake"),
        ("max_never_cast: 3", "max_never_cast: 2", "hermit"),
        ("max_overused: 1", "max_overused: 0", "priest"),
        ("max_hanging: 2", "max_hanging: 1", "mass, watch"),
        ("max_abort_rate: 1", "max_abort_rate: 0.9", "`watch` aborted 2 of 2"),
        ("min_fired: {mass: 10}", "min_fired: {mass: 11}", "seed 1: 10"),
        ("max_fired: {mass: 10}", "max_fired: {mass: 9}", "seed 1: 10"),
    ];
    assert_eq!(breaches(&bounds.map(|(met, ..)| met).join(", ")), json!([]));
    let broken = breaches(&bounds.map(|(_, unmet, _)| unmet).join(", "));
    assert_eq!(broken.as_array().unwrap().len(), bounds.len());
    bounds.iter().for_each(|(.., words)| assert!(broken.to_string().contains(words), "{words}: {broken}"));
}

#[test]
fn bad_requests_are_refused() {
    for request in
        ["{for: -1}", "{for: 100d, seeds: 4}", "{seeds: 0}", "{seeds: []}", "{thresholds: {min_fired: {mas: 1}}}"]
    {
        assert_eq!(refused(&mut world(TOWN), "rehearse", request).status, 422);
    }
}
