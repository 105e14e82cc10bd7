use serde_json::json;
use world_model::{Records, Rows, Stored, Time, World, testing};

use crate::{VILLAGE, holds, run};

fn stored(world: &World) -> Records {
    let mut records = Records::default();
    world.write(Rows::All, &mut records);
    records
}

const BUSY: &str = r#"
- a.coin -= 2
- n = a.coin * 2
- b.purse += n
- weather += "ny"
- for x in g: tag(x, "sore")
- 'for x in g: if x != a: link(a, "likes", x, -1)'
- if b.brave:
    - link(a, "spouse", b)
    - link(c, "spouse", b)
  else: a.job = "never"
- transfer(a.coin, c.coin, 7)
- tell(a, b, entity("theft"), 0.5)
- move(c, b)
- emit("over: and out", loser=b, all=g, n=n)
- remove(a.home)
"#;

#[test]
fn statements_run_in_order_each_seeing_the_last() {
    let mut world = testing::world(VILLAGE);
    assert_eq!(run(&mut world, BUSY), Ok(()));
    for truth in [
        "a.coin == 0 and c.coin == 11 and b.purse == 10 and weather == 'sunny' and a.job == 'smith'",
        "tagged('sore') == g and weight(a, 'likes', c) == -1 and links(b, 'spouse') == [c] and links(a, 'spouse') == []",
        "confidence(b, entity('theft')) == 0.5 and source(b, entity('theft')) == a and dist(b, c) == 0 and not exists(a.home)",
    ] {
        assert!(holds(&world, truth), "{truth}");
    }
    let event = world.log().after(0).next().unwrap().to_json(&world);
    assert_eq!(
        (&event["name"], &event["args"]),
        (&json!("over: and out"), &json!({"loser": "bo", "all": ["ada", "bo", "cy"], "n": 14}))
    );
}

#[test]
fn a_statement_that_cannot_apply_undoes_them_all() {
    let failures = [
        ("gone.coin = 1", "missing"),
        ("tag(gone, 'x')", "missing"),
        ("transfer(a.coin, b.coin, 1)", "not enough"),
        ("transfer(c.coin, b.purse, 1)", "no room"),
        ("transfer(c.coin, b.coin, -1)", "amount"),
        ("require(a.coin > 0)", "does not hold"),
        ("link(a, 'parent', a)", "circle"),
        ("'for i in range(99): a.job += a.job'", "longer"),
        ("'for i in range(9000): for j in range(9000): n += 1'", "visits more"),
    ];
    for (last, reason) in failures {
        let mut world = testing::world(VILLAGE);
        world.take_journal();
        let before = stored(&world);
        let failure = run(&mut world, &format!("{BUSY}- {last}")).unwrap_err();
        assert!(failure.contains(reason), "{failure}");
        assert!(stored(&world) == before && !world.has_news(), "{last}");
    }
}

#[test]
fn links_expire_and_full_memories_drop_the_faintest() {
    let mut world = testing::world(VILLAGE);
    run(&mut world, "- link(a, 'grudge', b)\n- link(a, 'grudge', c, 1, 2h)\n- learn(a, b, 0.25)\n- learn(a, c, 0.5)")
        .unwrap();
    assert!(holds(&world, "beliefs(a) == [c, entity('theft')]"));
    assert_eq!(world.next_due(), Time::HOUR);
    world.advance_to(Time::HOUR);
    assert!(holds(&world, "links(a, 'grudge') == [c]"));
    world.advance_to(Time::HOUR.times(5));
    assert!(holds(&world, "links(a, 'grudge') == [] and beliefs(a) == [entity('theft')]"));
}
