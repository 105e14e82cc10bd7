use std::collections::BTreeSet;

use serde_json::json;

use crate::theatre::{Theatre, content, people};

const REST: &str = "phases: [{play: {a: {wait: 5}}}]";

#[test]
fn tries_fall_at_once_and_then_on_multiples_of_every() {
    let mut theatre = Theatre::new(&people(1), "");
    theatre.step(7);
    theatre.post("  s: {roles: {a: {}}, cooldown: 0, every: 20}");
    theatre.step(35);
    assert_eq!(theatre.events("scene_started", "time"), json!([7, 20, 40]));
}

#[test]
fn only_a_changed_situation_is_tried_again_at_once() {
    let spec = |weight| {
        format!(
            "  s: {{roles: {{a: {{}}}}, cooldown: 0, every: 1h}}\n  t: {{roles: {{}}, every: 1h, weight: {weight}}}"
        )
    };
    let mut theatre = Theatre::new(&people(1), &spec(1));
    theatre.step(7);
    theatre.post(&spec(2));
    theatre.step(0);
    assert_eq!(theatre.events("scene_started", "situation"), json!(["s", "t", "t"]));
}

#[test]
fn a_situation_that_reserves_nobody_starts_one_a_try_and_never_a_twin() {
    let spec = "  s: {roles: {a: {reserve: false}}, cooldown: 0, phases: [{stay: true}]}";
    let mut theatre = Theatre::new(&people(3), spec);
    theatre.step(100);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 10, 20]));
}

#[test]
fn a_cooldown_binds_scenes_that_would_start_together() {
    let places = format!("{}, {{id: p, kind: place}}, {{id: q, kind: place}}", people(6));
    for (cooldown, starts) in
        [("1h", 1), ("{for: 1h, per: [at]}", 2), ("{for: 1h, per: [a, at]}", 12), ("{for: 1h, each: [a]}", 6)]
    {
        let mut theatre = Theatre::new(
            &places,
            &format!("  s: {{roles: {{a: {{}}, at: {{kind: place}}}}, cooldown: {cooldown}, {REST}}}"),
        );
        theatre.step(3599);
        assert_eq!(theatre.count("scene_started"), starts, "{cooldown}");
        assert_eq!(theatre.blockers("s", "{}")[0]["reason"], "cooldown");
        theatre.step(1);
        assert!(theatre.count("scene_started") > starts, "{cooldown}");
    }
}

#[test]
fn a_cooldown_outlives_a_change_to_its_length() {
    let spec = |length| format!("  s: {{roles: {{a: {{}}}}, cooldown: {length}}}");
    let mut theatre = Theatre::new(&people(1), &spec(100));
    theatre.step(50);
    theatre.post(&spec(200));
    assert_eq!(theatre.blockers("s", "{}")[0]["until"], 200.0);
    theatre.step(200);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 200]));
}

#[test]
fn limits_count_starts_in_a_sliding_span_or_for_ever() {
    let mut theatre =
        Theatre::new(&people(1), "  s: {roles: {a: {}}, cooldown: 0, limit: [{times: 2, within: 100}, 5]}");
    theatre.step(1000);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 10, 100, 110, 200]));
}

#[test]
fn a_limit_for_each_entity_follows_a_change_to_its_number() {
    let spec =
        |times| format!("  s: {{roles: {{a: {{}}}}, cooldown: 0, limit: {{times: {times}, within: 100, each: [a]}}}}");
    let mut theatre = Theatre::new(&people(1), &spec(3));
    theatre.step(50);
    theatre.post(&spec(1));
    assert_eq!(theatre.blockers("s", "{}")[0]["until"], 120.0);
    theatre.step(200);
    assert_eq!(theatre.events("scene_started", "time"), json!([0, 10, 20, 120, 220]));
}

#[test]
fn max_running_can_count_by_place() {
    let places = format!("{}, {{id: p, kind: place}}, {{id: q, kind: place}}", people(9));
    let spec = "  s: {roles: {a: {}, at: {kind: place}}, max_running: {times: 2, per: [at]}, phases: [{stay: true}]}";
    let mut theatre = Theatre::new(&places, spec);
    theatre.step(100);
    let mut places: Vec<_> = theatre.running("place").as_array().unwrap().iter().map(ToString::to_string).collect();
    places.sort();
    assert_eq!(places, ["\"p\"", "\"p\"", "\"q\"", "\"q\""]);
}

#[test]
fn chance_is_the_share_of_scenes_that_go_ahead() {
    let mut theatre = Theatre::new(&people(1), "  s: {roles: {a: {}}, cooldown: 0, chance: 0.25}");
    theatre.step(10_000);
    assert!((200..300).contains(&theatre.count("scene_started")), "{}", theatre.count("scene_started"));
}

#[test]
fn chance_is_drawn_for_each_scene_of_a_try() {
    let mut theatre = Theatre::new(&people(400), "  s: {roles: {a: {}}, cooldown: 0, chance: 0.1}");
    for _ in 0..10 {
        let before = theatre.count("scene_started");
        theatre.step(if before == 0 { 0 } else { 10 });
        assert!((20..65).contains(&(theatre.count("scene_started") - before)));
    }
}

#[test]
fn a_cap_leaves_one_scene_to_draw_for() {
    let mut theatre = Theatre::new(&people(30), "  s: {roles: {a: {}}, cooldown: 1, chance: 0.2}");
    theatre.step(5000);
    assert!((70..130).contains(&theatre.count("scene_started")), "{}", theatre.count("scene_started"));
}

#[test]
fn those_who_lose_a_draw_are_free_for_other_situations_at_that_instant() {
    let specs = format!(
        "  first: {{priority: 2, chance: 0.5, roles: {{a: {{}}}}, {REST}}}
  second: {{priority: 1, chance: 0.5, roles: {{a: {{}}}}, {REST}}}
  rest: {{roles: {{a: {{}}}}, {REST}}}"
    );
    let mut theatre = Theatre::new(&people(400), &specs);
    theatre.step(0);
    let [first, second, rest] = ["first", "second", "rest"].map(|name| theatre.scenes.tallies()[&name.into()].started);
    assert_eq!(first + second + rest, 400);
    assert!((170..230).contains(&first) && (70..130).contains(&second), "{first} {second}");
}

#[test]
fn chance_is_of_the_scenes_that_rivals_leave() {
    let specs = format!(
        "  most: {{priority: 1, max_running: 380, roles: {{a: {{}}}}, {REST}}}
  rare: {{chance: 0.25, roles: {{a: {{}}}}, {REST}}}"
    );
    let mut theatre = Theatre::new(&people(400), &specs);
    theatre.step(0);
    assert!((1..12).contains(&theatre.scenes.tallies()[&"rare".into()].started));
}

const WEDDING: &str = "roles:
      one: {tags: [engaged]}
      other: {tags: [engaged]}
      ex: {count: [0, 1], where: \"linked(ex, 'knows', one)\", score: 100}
    phases: [{stay: true}]";

/// `n0` is the ex of `e0`.
fn town(engaged: usize, others: usize, specs: &str, seed: u64) -> Theatre {
    let engaged: String = (0..engaged).map(|n| format!("{{id: e{n}, tags: [engaged]}}, ")).collect();
    let content = content(&(engaged + &people(others)), specs);
    Theatre::of(&format!("{content}\nlinks: [{{from: n0, type: knows, to: e0}}]"), seed)
}

#[test]
fn required_members_are_chosen_for_the_optional_one_who_scores() {
    for (seed, engaged) in (0..12).zip([2, 5, 120].into_iter().cycle()) {
        for start in ["limit: 1", "weight: 1", "trigger: {daily: '00:00:05'}", "start: manual"] {
            let mut theatre = town(engaged, 1, &format!("  wedding:\n    {start}\n    {WEDDING}"), seed);
            if start == "start: manual" {
                theatre.start("wedding", "{}");
            }
            theatre.step(5);
            assert_eq!(theatre.value("times(entity('n0'), 'wedding.ex')"), 1, "{start}, {engaged}, seed {seed}");
        }
    }
}

#[test]
fn a_scoring_optional_member_is_not_lost_to_a_scene_that_could_take_another_and_costs_none_its_start() {
    let specs = format!(
        "  wedding:\n    {WEDDING}\n  chat: {{roles: {{a: {{count: 2, where: \"not has_tag(a, 'engaged')\"}}}}, {REST}}}"
    );
    for (seed, others) in (0..12).zip([3, 4, 41, 40].into_iter().cycle()) {
        let mut theatre = town(2, others, &specs, seed);
        theatre.step(0);
        assert_eq!(
            theatre.value("[times('chat'), times(entity('n0'), 'wedding.ex')]"),
            json!([others / 2, others % 2])
        );
    }
}

#[test]
fn a_group_is_led_by_whoever_brings_the_most_who_score_and_a_negative_score_only_orders() {
    let spec = |score| {
        format!("  s: {{limit: 1, roles: {{a: {{}}, g: {{count: [1, 9], where: 'dist(a, g) <= 2', score: {score}}}}}}}")
    };
    for seed in 0..8 {
        let mut theatre = Theatre::of(&content(&people(5), &spec("1")), seed);
        theatre.step(0);
        assert_eq!(theatre.events("scene_started", "roles"), json!([{"a": ["n2"], "g": ["n0", "n1", "n3", "n4"]}]));
        let mut theatre = Theatre::of(&content(&people(3), &spec("-1")), seed);
        theatre.step(0);
        assert_eq!(theatre.events("scene_started", "roles")[0]["g"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn very_large_scores_and_weights_keep_their_order() {
    let specs = "
  a: {weight: 2.0e+11, limit: 1, roles: {x: {where: x.id == 'n0'}}}
  b: {weight: 3.0e+11, limit: 1, roles: {x: {where: x.id == 'n0'}}}
  c: {limit: 1, roles: {x: {score: \"1e15 * dist(x, entity('n0'))\"}}}";
    for seed in 0..6 {
        let mut theatre = Theatre::of(&content(&people(5), specs), seed);
        theatre.step(0);
        assert_eq!(theatre.value("[times('a'), times('b'), times(entity('n4'), 'c')]"), json!([0, 1, 1]));
    }
}

#[test]
fn a_preview_says_who_is_busy_with_what() {
    let spec =
        format!("  s: {{start: manual, roles: {{a: {{}}}}, {REST}}}\n  late: {{roles: {{a: {{}}}}, when: hour > 3}}");
    let mut theatre = Theatre::new("{id: ann}, {id: ben, held: true}", &spec);
    theatre.start("s", "{a: ann}");
    let busy = &theatre.blockers("s", "{a: ann}")[0];
    assert_eq!([&busy["reason"], &busy["entity"], &busy["scene"], &busy["situation"]], ["reserved", "ann", "s1", "s"]);
    assert_eq!(theatre.blockers("s", "{a: ben}")[0]["reason"], "held");
    assert_eq!(theatre.blockers("late", "{}")[0]["reason"], "when");
}

#[test]
fn an_impossible_try_is_made_again_once_the_world_allows_it() {
    let spec = "  rich: {roles: {a: {where: a.coin > 9}}}\n  glum: {roles: {a: {where: a.mood < -1}}}\n  tagged: {roles: {a: {tags: [t]}}}";
    let mut theatre = Theatre::new(&people(1), spec);
    theatre.step(95);
    theatre.change("{kind: update, id: n0, attrs: {coin: 10}}");
    theatre.step(100);
    theatre.change("{kind: update, id: n0, add_tags: [t]}");
    theatre.step(3420);
    assert_eq!(theatre.events("scene_started", "time"), json!([100, 200, 3600 + 10]));
}

#[test]
fn a_world_of_some_thousands_with_few_situations_is_tried_at_once() {
    let links: String = (0..1500).map(|n| format!("  - {{from: n{n}, type: knows, to: n{}}}\n", 2999 - n)).collect();
    let spec = "
  s:
    every: 40
    roles: {a: {count: 2}}
    where: all(linked(x, 'knows', y) for x in a for y in a if x != y)
    phases: [{stay: true}]";
    let mut theatre = Theatre::of(&format!("{}\nlinks:\n{links}", content(&people(3000), spec)), 1);
    theatre.step(39);
    assert_eq!(theatre.events("scene_started", "time"), json!(vec![0; 1500]));
}

#[test]
fn a_when_as_long_as_every_reaches_all_of_a_large_world() {
    for from in [0.0, 1.1, 1.5, 1.9, 2.0] {
        let spec = format!(
            "  s: {{every: 1h, when: {from} <= hour < {from} + 1, roles: {{a: {{}}}}, cooldown: {{each: [a], for: 2h}}, {REST}}}"
        );
        let mut theatre = Theatre::new(&people(2100), &spec);
        theatre.step(4 * 3600);
        assert_eq!(theatre.scenes.tallies()[&"s".into()].started, 2100, "from {from}");
    }
}

#[test]
fn a_hard_situation_starves_nobody_and_is_reported() {
    let hard = "  hard: {priority: 9, roles: {g: {count: 12}}, where: 'sum(x.coin * x.coin for x in g) % 7 == 3.5'}";
    let content = content(&people(40), &format!("{hard}\n  easy: {{roles: {{a: {{}}}}, max_running: 1}}"));
    let mut theatre = Theatre::of(&format!("{content}\nsettings: {{casting_budget: 5000}}"), 1);
    theatre.step(25);
    assert_eq!(theatre.events("scene_started", "situation"), json!(["easy", "easy", "easy"]));
    assert_eq!(theatre.events("casting_out_of_budget", "situation"), json!(["hard"]));
    assert_eq!(theatre.scenes.tallies()[&"hard".into()].out_of_budget, 3);
}

#[test]
fn an_overlay_never_outbids_a_scene_that_reserves() {
    let specs = format!(
        "  job: {{roles: {{a: {{}}}}, {REST}}}\n  wave: {{priority: 1, weight: 9, roles: {{a: {{overlay: true}}}}, {REST}}}"
    );
    let mut theatre = Theatre::new(&people(1), &specs);
    theatre.step(0);
    assert_eq!(theatre.running("situation"), json!(["job", "wave"]));
}

#[test]
fn parts_go_round_however_old_the_world() {
    let mut theatre = Theatre::new(&people(7), "");
    theatre.step(100 * 365 * 86_400);
    theatre.post(&format!("  s: {{roles: {{a: {{}}}}, cooldown: 0, max_running: 1, {REST}}}"));
    theatre.step(65);
    let cast: BTreeSet<_> =
        theatre.events("scene_started", "roles").as_array().unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(cast.len(), 7);
}
