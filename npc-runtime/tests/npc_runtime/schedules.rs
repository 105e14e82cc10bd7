//! Which entries count, and what follows from them.

use npc_runtime::Source;
use world_model::Time;

use crate::town::Town;

fn town(schedules: &str, more: &str) -> Town {
    Town::new(&format!(
        "variables: {{rain: {{type: bool}}}}
tasks: {{a: {{run: {{wait: 1d}}}}, b: {{run: {{wait: 1d}}}}, c: {{run: {{wait: 1d}}}}}}
schedules: {schedules}
entities:
- {{id: ada, tags: [folk], pos: [0, 0]}}
- {{id: mill, kind: place, pos: [140, 0], radius: 5}}
{more}"
    ))
}

fn tasks_at(town: &mut Town, hours: &[f64]) -> String {
    let task = |hour: &f64| {
        town.until_hour(*hour);
        format!("{:1}", town.task("ada"))
    };
    hours.iter().map(task).collect()
}

#[test]
fn entries_wrap_midnight_and_free_time_fills_the_gaps() {
    let mut town = town(
        "{usual: {granted_by: folk, priority: 5, free_time: {tasks: c}},
          shift: {granted_by: folk, entries: [{from: '22:00', to: '02:00', days: [sun, mon], tasks: a}]}}",
        "",
    );
    assert_eq!(tasks_at(&mut town, &[0.0, 2.0, 22.0, 25.9, 26.0, 46.0, 6.0 * 24.0 + 22.0]), "acaacca");
}

#[test]
fn conditions_and_tags_switch_at_once() {
    let mut town = town(
        "{s: {granted_by: folk, entries: [{from: '00:00', to: '24:00', tasks: a, when: not self.alarm},
                                         {from: '00:00', to: '24:00', tasks: b, when: self.alarm, interruptible: 7}]}}",
        "",
    );
    town.update("ada", "attrs: {alarm: true}");
    assert_eq!((town.task("ada"), town.world.protection(town.id("ada"))), ("b".into(), 7));
    town.update("ada", "remove_tags: [folk]");
    assert_eq!((town.assignment("ada").source, town.world.protection(town.id("ada"))), (Source::Idle, i64::MIN));
}

#[test]
fn events_switch_schedules_on_for_all_or_for_those_they_name() {
    let mut town = town(
        "{feast: {granted_by: folk, on: {event: feast, for: 2h, until: fire}, free_time: {tasks: a}},
          grief: {priority: 1, on: {event: death, who: kin, for: 1h}, free_time: {tasks: b}}}",
        "- {id: bo}",
    );
    town.change("{kind: emit, name: feast}");
    assert_eq!([town.task("ada"), town.task("bo")], ["a", ""]);
    town.change("{kind: emit, name: death, args: {kin: [bo]}}");
    assert_eq!([town.task("ada"), town.task("bo")], ["a", "b"]);
    assert_eq!((tasks_at(&mut town, &[1.9, 2.0]), town.task("bo")), ("a ".into(), String::new()));
    town.change("{kind: emit, name: feast}");
    town.change("{kind: emit, name: fire}");
    assert_eq!(town.task("ada"), "");
}

#[test]
fn the_event_that_switches_a_schedule_on_is_a_whole_pattern() {
    let mut town = town(
        "{feast: {granted_by: folk, on: {event: [feast, fair], with: {size: big}, if: hour >= 1, until: [fire, rain]},
                  free_time: {tasks: a}},
          grief: {priority: 1, on: {event: death, bind: {self: kin}, if: self.id != 'ada', for: 1h},
                  free_time: {tasks: b}}}",
        "- {id: bo}",
    );
    town.change("{kind: emit, name: feast, args: {size: big}}");
    assert_eq!(town.task("ada"), "");
    town.until_hour(1.0);
    for (event, task) in [("fair, args: {size: small}", ""), ("fair, args: {size: big}", "a"), ("rain", "")] {
        town.change(&format!("{{kind: emit, name: {event}}}"));
        assert_eq!(town.task("ada"), task, "{event}");
    }
    town.change("{kind: emit, name: death, args: {kin: [ada, bo]}}");
    assert_eq!([town.task("ada"), town.task("bo")], ["", "b"]);
}

#[test]
fn an_entry_sends_the_npc_to_its_place() {
    let mut town = town("{s: {granted_by: folk, entries: [{from: '08:00', to: '09:00', tasks: a, place: mill}]}}", "");
    let place_at = |hours| town.brains.place_at(&town.world, town.id("ada"), Time::HOUR.times(hours));
    assert_eq!([place_at(7), place_at(32)], [None, Some(town.id("mill"))]);
    town.until_hour(8.0);
    assert_eq!(town.doing("ada"), "go_to mill");
    town.pass(100.0);
    assert_eq!((town.pos("ada"), town.doing("ada")), (vec![140.0, 0.0], String::new()));
}

#[test]
fn free_for_looks_ahead_to_protected_entries() {
    let mut town = town(
        "{s: {granted_by: folk, when: free_for(self, 1h), entries: [{from: '01:00', to: '02:00', tasks: a},
             {from: '03:00', to: '04:00', tasks: a, interruptible: 10}]}}",
        "",
    );
    assert_eq!(
        town.value("[free_for(ada, 3h), free_for(ada, 3h + 1), free_for(ada, 1e300)]").to_string(),
        "[true,false,false]"
    );
    town.until_hour(4.0);
    assert_eq!(town.value("free_for(ada, 23h)"), true);
}

#[test]
fn an_entry_with_a_place_and_no_tasks_takes_the_npc_there_and_back() {
    let mut town = town("{s: {granted_by: folk, entries: [{from: '08:00', to: '18:00', place: mill}]}}", "");
    town.until_hour(8.0);
    assert_eq!((town.assignment("ada").source, town.doing("ada")), (Source::Schedule, "go_to mill".into()));
    town.until_hour(9.0);
    assert_eq!((town.pos("ada"), town.assignment("ada").source), (vec![140.0, 0.0], Source::Idle));
    assert_eq!((town.brains.next_due(), town.mind("ada").schedule[0].tasks.len()), (Time::HOUR.times(18), 0));
    town.update("ada", "pos: [0, 0], embodied: true");
    // A game that never says where she has got to is not given the order again at once.
    town.pass(1.0);
    assert_eq!(town.succeed("go_to"), "");
}

#[test]
fn such_an_entry_goes_before_tasks_without_a_place_and_yields_to_those_with_one() {
    for (place, doing) in [("", "go_to mill"), (", place: entity('ada')", "")] {
        let entries =
            format!("[{{from: '00:00', to: '24:00', place: mill}}, {{from: '00:00', to: '24:00', tasks: a{place}}}]");
        let mut town = town(&format!("{{s: {{granted_by: folk, entries: {entries}}}}}"), "");
        assert_eq!(town.doing("ada"), doing);
        town.until_hour(1.0);
        assert_eq!(town.task("ada"), "a");
    }
}

#[test]
fn in_a_large_world_the_off_screen_switch_within_a_minute_and_all_are_protected_on_time() {
    let crowd: String = (0..1100).map(|n| format!("- {{id: n{n}, tags: [folk], embodied: {}}}\n", n == 700)).collect();
    let mut town = town(
        "{day: {granted_by: folk, free_time: {tasks: a}, entries: [{from: '01:00', to: '02:00', tasks: b, interruptible: 7}]}}",
        &crowd,
    );
    let at = |town: &mut Town, seconds: f64| {
        town.until_hour(seconds / 3600.0);
        let npcs = (0..1100).map(|n| format!("n{n}"));
        let protected = |id: &String| town.world.protection(world_model::testing::entity(&town.world, id)) == 7;
        (npcs.clone().filter(protected).count(), npcs.filter(|id| town.task(id) == "b").count(), town.task("n700"))
    };
    assert_eq!(at(&mut town, 3599.0), (0, 0, "a".into()));
    assert!(matches!(at(&mut town, 3600.0), (1100, 1..100, task) if task == "b"));
    assert!(matches!(at(&mut town, 3630.0), (1100, 400..700, _)));
    assert_eq!(at(&mut town, 3660.0), (1100, 1100, "b".into()));
    assert!(matches!(at(&mut town, 7200.0), (0, 1000.., task) if task == "a"));
    assert_eq!(at(&mut town, 7260.0), (0, 0, "a".into()));
}
