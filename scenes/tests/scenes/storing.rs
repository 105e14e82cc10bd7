use world_model::{Records, Rng, Stored};

use crate::theatre::{Theatre, content, people};

const BUSY: &str = "
  chat:
    every: 20
    cooldown: {for: 5m, per: [a, b]}
    roles: {a: {}, b: {where: 'dist(a, b) < 4', on_loss: recast}}
    keep: {if: a.coin > 0, grace: 15}
    phases: [{play: {a: {turn: {do: work()}}, b: {turn: {do: work()}}}}]
    cleanup: {a: {do: tidy()}}
    effects: [transfer(a.coin, b.coin, 1), 'emit(\"paid\", to=b)']
  party:
    priority: 1
    chance: 0.3
    trigger: {event: paid, bind: {host: to}, after: 30, within: 1m}
    roles:
      host: {}
      guests: {count: [1, 3], where: guests.coin > 2, join: true, leave: guests.coin < 2}
    phases: [{stay: true, exits: [{event: paid, bind: {guests: to}, to: completed}, {after: 45, to: completed}]}]
    then: {situation: nap, pin: {a: guests}, after: 1m}
  nap: {start: manual, roles: {a: {count: [1, 3]}}, phases: [{play: {a: {wait: 25}}}]}
  windfall: {cooldown: 2m, roles: {a: {where: a.coin > 8}}, effects: a.coin = 5}
  wave: {quiet: true, every: 7, cooldown: {for: 3m, each: [a]}, roles: {a: {overlay: true}}, phases: [{play: {a: {wait: 3}}}]}";

fn meddle(theatre: &mut Theatre, rng: &mut Rng) {
    let (id, coin) = (format!("n{}", rng.below(10)), rng.below(11));
    let present = theatre.world.find(&id.as_str().into()).is_some();
    theatre.change(&match rng.below(6) {
        _ if !present => format!("{{kind: put, entity: {{id: {id}, pos: [{coin}, 0]}}}}"),
        0 => format!("{{kind: remove, id: {id}}}"),
        1 => format!("{{kind: update, id: {id}, held: true}}"),
        _ => format!("{{kind: update, id: {id}, held: false, attrs: {{coin: {coin}}}}}"),
    });
}

#[test]
fn restoring_and_cutting_steps_change_nothing_and_batches_add_up() {
    for seed in 0..4 {
        let mut plain = Theatre::of(&content(&people(10), BUSY), seed);
        let (mut restored, mut rng, mut disk) = (plain.clone(), Rng::new(seed), Records::default());
        for _ in 0..80 {
            meddle(&mut restored, &mut rng.clone());
            meddle(&mut plain, &mut rng);
            plain.step(39);
            for _ in 0..3 {
                restored.scenes = restored.restore(&restored.records()).unwrap();
                restored.step(13);
            }
            let mut batch = Records::default();
            plain.scenes.flush(&mut batch);
            disk.apply(batch);
            assert_eq!(disk, plain.records());
            assert_eq!(disk, restored.records());
        }
        assert!(plain.scenes.tallies().values().all(|tally| tally.completed > 0), "{:?}", plain.scenes.tallies());
    }
}

#[test]
fn state_stays_bounded() {
    let mut theatre = Theatre::new(
        &people(4),
        "  s: {cooldown: {for: 30, per: [a, b]}, roles: {a: {}, b: {}}, then: {situation: t}}\n  t: {start: manual, roles: {}}",
    );
    theatre.step(6000);
    let (size, mut batch) = (theatre.records().listed().len(), Records::default());
    theatre.step(6000);
    theatre.scenes.flush(&mut batch);
    assert_eq!((theatre.records().listed().len(), batch.listed().len()), (size, size));
}

#[test]
fn an_idle_step_writes_one_record_at_most() {
    let mut theatre =
        Theatre::new(&people(4), "  s: {roles: {a: {tags: [rare]}}}\n  t: {roles: {a: {}}, phases: [{stay: true}]}");
    theatre.step(15);
    theatre.scenes.mark_clean();
    theatre.step(100);
    let mut batch = Records::default();
    theatre.scenes.flush(&mut batch);
    assert_eq!(batch.listed().keys().collect::<Vec<_>>(), ["scenes/counters"]);
}

#[test]
fn records_that_do_not_fit_are_refused() {
    let mut theatre = Theatre::new(&people(1), "  s: {roles: {a: {}}, phases: [{stay: true}]}");
    theatre.step(5);
    for (good, bad) in [
        ("\"phase\":0", "\"phase\":7"),
        ("\"a\":[0]", "\"a\":[9]"),
        ("\"a\":[0]", "\"b\":[0]"),
        ("\"situation\":\"s\"", "\"situation\":\"x\""),
    ] {
        let mut records = theatre.records();
        let record = records.listed().remove("scene/1").unwrap().unwrap();
        assert!(record.contains(good), "{record}");
        records.put("scene", &1u64, &record.replace(good, bad).parse::<world_model::Json>().unwrap());
        assert!(theatre.restore(&records).is_err(), "{bad}");
    }
}

#[test]
fn the_audit_finds_a_stolen_and_a_leaked_claim() {
    use world_model::world::{Claim, Holder};
    let mut theatre = Theatre::new(&people(1), "  s: {roles: {a: {}}, phases: [{stay: true}]}");
    theatre.step(5);
    theatre.world.claim(theatre.entity("n0"), Claim { holder: Holder::Scene(9), priority: 0 });
    let faults = ["s1 (s): n0 is in it without being reserved by it", "n0 is reserved by s9, which does not have it"];
    assert_eq!(theatre.scenes.audit(&theatre.world), faults);
}

#[test]
fn a_restored_large_world_keeps_its_rota() {
    let specs = "
  s: {every: 1m, cooldown: 50, roles: {a: {where: a.coin > 5}}}
  t: {every: 45, roles: {a: {where: a.coin > 6}}, phases: [{play: {a: {wait: 20}}}]}";
    let mut plain = Theatre::new(&people(2100), specs);
    let (mut restored, mut rng) = (plain.clone(), Rng::new(1));
    for _ in 0..20 {
        let change = format!("{{kind: update, id: n{}, attrs: {{coin: 7}}}}", rng.below(2100));
        for theatre in [&mut plain, &mut restored] {
            theatre.change(&change);
        }
        plain.step(34);
        for _ in 0..2 {
            restored.scenes = restored.restore(&restored.records()).unwrap();
            restored.step(17);
        }
        assert_eq!(plain.records(), restored.records());
    }
    plain.step(45);
    assert_eq!(plain.value("times('t')"), 20);
}
