use world_model::expr::Depends;
use world_model::world::Counts;
use world_model::{Eval, Fault, Reads, Rng, Time, testing};

use crate::{VILLAGE, holds, run, stage, text};

const TRUTHS: &str = r#"
1 + 2 * 3 == 7 and (1 + 2) * 3 == 9 and 10 - 3 - 2 == 5 and -2 ** 2 == -4 and 2 ** -1 == .5
-7 % 3 == 2 and 7 % -3 == -2 and -7 // 2 == -4 and 1 // 0.1 == 9 and 1e3 == 1_000 and 1e-1 == 0.1
1 / 0 == 0 and 1 % 0 == 0 and dist(a, c) - dist(a, c) == 0 and sqrt(-1) == 0
2h == 7200 and 1h30m == 90m and 500ms == 0.5 and 1d == 24h
1 < 2 <= 2 != 3 and not 1 < 3 < 2 and True == 1 and true + true == 2
"a" < "b" and 'it\'s' == "it's" and "a" + "b" == "ab" and "mit" in a.job and "\u00e9" == "é"
a.job in ["smith", "miller"] and b.job not in ("smith",) and a in g and [1] + [2] == [1, 2]
(3 if b.brave else 1) == 3 and (1 if false else 2 if false else 3) == 3
a.coin == 9 and b.coin == 4 and b.job == "" and not a.brave and a.home.radius == 5 and b.home == nobody
a.id == "ada" and a.kind == "npc" and entity("boar").kind == "place" and entity("ada") == a and a != b
has_tag(a, "old") and not has_tag(b, "old") and tagged("old") == [a]
linked(b, "knows", a) and linked(a, "likes", b) and not linked(b, "likes", a)
weight(a, "likes", b) == 0.5 and weight(b, "likes", a) == 0 and weight(b, "knows", a) == 1
links(a, "likes") == [b] and backlinks(c, "likes") == [b] and backlinks(a, "knows") == [b]
reachable(a, "likes", c, 2) and not reachable(a, "likes", c, 1) and not reachable(a, "likes", b, 0)
reachable(a, "knows", a, 2) and not reachable(a, "knows", a, 1) and reach(a, "likes", 5) == [b, c]
dist(a, b) == 5 and dist(a, c) > 1e300 and inside(b, a.home) and not inside(c, a.home)
near(a, 5) == [b, a.home] and near(a, 4.9) == [a.home] and near(c, 100) == [] and near(a, -1) == []
sum(x.coin for x in g) == 17 and sum(x.brave for x in g) == 1 and len([x for x in g if x.coin < 5]) == 2
len(x for x in g for y in g if x != y) == 6 and len([[x for x in g]]) == 1 and len([(x for x in g)]) == 1
any(x.brave for x in g) and not all(x.brave for x in g) and all([]) and not any([])
min(3, 1, 2) == 1 and max(x.coin for x in g) == 9 and max([]) == 0 and min([], default=7) == 7 and min("b", "a") == "a"
max(g, key=lambda x: x.coin) == a and min(g, key=lambda x: x.coin) == b and max(g, key=lambda x: -x.coin) == b
sorted(g, key=lambda x: x.coin) == [b, c, a] and sorted([1, 3, 2], reverse=True) == [3, 2, 1]
g[0] == a and g[-1] == c and g[3] == nobody and g[-4] == nobody and index(g, c) == 2 and index([], a) == -1
abs(-2) == 2 and floor(1.5) == 1 and ceil(1.5) == 2 and round(2.5) == 2 and int(-1.5) == -1 and clamp(5, 0, 1) == 1
range(3) == [0, 1, 2] and range(2, 4) == [2, 3] and str(3) == "3" and [a for a in [1, 2]] == [1, 2]
time == 0 and hour == 0 and day == 0 and weekday == 0 and weather == "sun" and not evening
richer(a, b) and not richer(y=a, x=b) and all(known_by(y, 1) for y in [a, b]) and wealth(b) == 13
not exists(gone) and not exists(entity("who")) and not exists(gone.home) and (true or gone.brave)
believes(a, entity("theft")) and source(a, entity("theft")) == a and believers(entity("theft")) == [a]
since("chat") > 1e300 and times(a, "chat") == 0 and partners(a, "chat") == [] and not busy(a)
"#;

#[test]
fn the_language_means_what_python_means() {
    let world = testing::world(VILLAGE);
    for truth in TRUTHS.trim().lines() {
        assert!(holds(&world, truth), "{truth}");
        assert!(!holds(&world, &format!("not ({truth})")), "{truth}");
    }
}

#[test]
fn a_condition_that_reads_a_missing_entity_is_false() {
    let world = testing::world(VILLAGE);
    for source in [
        "gone.coin == 4",
        "not has_tag(gone, 'x')",
        "entity('who') != a",
        "not linked(a, 'knows', gone)",
        "gone.id == ''",
    ] {
        assert!(!holds(&world, source), "{source}");
    }
}

#[test]
fn the_clock_drift_and_history_follow_time() {
    let mut world = testing::world(VILLAGE);
    let [ada, bo] = ["ada", "bo"].map(|id| testing::entity(&world, id));
    world.record(&"chat".into(), Counts::Each, &[ada, bo], &[ada, bo], Time::NEVER);
    world.advance_to(Time::HOUR.times(2));
    assert!(holds(
        &world,
        "a.drunk == 0.5 and confidence(a, entity('theft')) == 0.8 and belief_age(a, entity('theft')) == 2h"
    ));
    assert!(holds(&world, "since(a, 'chat', b) == 2h and times(a, 'chat', c) == 0 and partners(a, 'chat') == [b]"));
    world.advance_to(Time::DAY.times(8) + Time::MINUTE.times(90));
    assert!(holds(&world, "a.drunk == 0 and day == 8 and weekday == 1 and hour == 1.5 and beliefs(a) == []"));
}

#[test]
fn whatever_held_a_removed_entity_reads_nobody() {
    let mut world = testing::world(&VILLAGE.replace("variables:", "variables:\n  mayor: {type: entity}"));
    run(&mut world, "['a.home = b', 'mayor = b', 'learn(a, c, 1, b)']").unwrap();
    let bo = world.describe(testing::entity(&world, "bo"));
    run(&mut world, "remove(b)").unwrap();
    for truth in ["a.home == nobody", "mayor == nobody", "b == nobody", "g == [a, nobody, c]", "source(a, c) == nobody"]
    {
        assert!(holds(&world, truth), "{truth}");
    }
    assert!(world.describe(testing::entity(&world, "ada")).attrs[&"home".into()].is_null());
    // Like his links, these do not come back with him.
    world.put(&bo);
    assert!(holds(&world, "a.home == nobody and mayor == nobody and source(a, c) == nobody"));
}

#[test]
fn beliefs_are_kept_unless_content_limits_them() {
    let facts: String = (0..100).map(|n| format!("{{id: f{n}, kind: fact, tags: news}}, ")).collect();
    let mut world = testing::world(&format!("entities: [{{id: ada}}, {{id: bo, memory: 3}}, {{id: cy}}, {facts}]"));
    run(&mut world, "\"for x in tagged('news')\": ['learn(a, x)', 'learn(b, x)']").unwrap();
    assert!(holds(&world, "len(beliefs(a)) == 100 and len(beliefs(b)) == 3"));
}

#[test]
fn endless_work_is_cut_short() {
    let world = testing::world(VILLAGE);
    let (scope, frame) = stage(&world);
    for source in ["len(range(1e18)) > 0", "all(x >= 0 for x in range(9000) for y in range(9000))"] {
        let condition = testing::sound(|diags| scope.condition(&text(source), diags));
        assert_eq!(Eval::new(&world, &frame).check(&condition), Err(Fault::Exhausted));
    }
}

/// Waking rests on this: an answer changes only with a topic that it read, and its stamp changes too.
#[test]
fn reads_cover_every_change_of_an_answer() {
    let edits = [
        "a.coin = 1",
        "b.coin = 20",
        "b.brave = false",
        "a.job = 'x'",
        "a.home = c",
        "weather = 'rain'",
        "untag(a, 'old')",
        "tag(b, 'old')",
        "unlink(a, 'knows', b)",
        "link(c, 'likes', a)",
        "link(b, 'likes', a, 2)",
        "unlink(b, 'likes', c)",
        "link(a, 'likes', c)",
        "move(c, a)",
        "move(b, c)",
        "move(entity('boar'), b)",
        "remove(c)",
        "remove(b)",
        "remove(entity('boar'))",
        "forget(a, entity('theft'))",
        "tell(a, b, entity('theft'))",
        "remove(entity('theft'))",
    ];
    let parts: Vec<_> =
        TRUTHS.trim().lines().filter(|line| !line.contains("gone")).flat_map(|line| line.split(" and ")).collect();
    let mut changes = 0;
    for seed in 0..40 {
        let (mut world, mut rng) = (testing::world(VILLAGE), Rng::new(seed));
        let (scope, frame) = stage(&world);
        let conditions: Vec<_> =
            parts.iter().map(|part| testing::sound(|diags| scope.condition(&text(part), diags))).collect();
        for _ in 0..4 {
            world.take_journal();
            let before = world.clone();
            let _ = run(&mut world, &format!("\"{}\"", rng.pick(&edits)));
            let journal = world.take_journal();
            for condition in &conditions {
                let (mut reads, mut depends) = (Reads::default(), Depends::default());
                depends.add_expr(condition, world.schema());
                if Eval::new(&before, &frame).recording(&mut reads).holds(condition)
                    != Eval::new(&world, &frame).holds(condition)
                {
                    changes += 1;
                    assert!(journal.topics.iter().any(|topic| reads.topics().contains(topic)), "{}", condition.text);
                    assert!(depends.volatile || depends.stamp(&before) != depends.stamp(&world), "{}", condition.text);
                }
            }
        }
    }
    assert!(changes > 300, "{changes}");
}
