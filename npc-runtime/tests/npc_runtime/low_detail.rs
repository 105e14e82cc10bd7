//! Low detail agrees with full detail.

use npc_runtime::Source;
use world_model::Time;

use crate::town::Town;

fn town(schedules: &str) -> Town {
    Town::new(&format!(
        "tasks: {{a: {{run: {{wait: 1d}}}}}}\nschedules: {schedules}\nentities:
- {{id: ada, tags: [folk], pos: [0, 0], detail: low}}
- {{id: mill, kind: place, pos: [140, 0], radius: 5}}
- {{id: chapel, kind: place, pos: [0, 70], radius: 5}}"
    ))
}

const WEEK: &str = "{s: {granted_by: folk, needs: {hunger: {'22:00': 0.25, '02:00': 0.75}}, entries: [
    {from: '08:00', to: '17:00', days: [mon, tue], tasks: a, place: mill}, {from: '09:00', to: '10:00', days: [wed], place: chapel}]}}";

#[test]
fn a_dormant_npc_costs_nothing_and_her_needs_follow_their_curve() {
    let mut town = town(WEEK);
    assert_eq!((town.assignment("ada").source, town.brains.next_due()), (Source::Dormant, Time::NEVER));
    assert!(!town.world.is_available(town.id("ada"), 1000));
    for (hour, hunger) in [(0.0, 0.5), (2.0, 0.75), (12.0, 0.5), (47.0, 0.375)] {
        town.until_hour(hour);
        assert_eq!(town.value("ada.hunger"), hunger);
    }
    town.update("ada", "detail: full");
    town.until_hour(48.0);
    assert_eq!(town.value("ada.hunger"), 0.625);
}

#[test]
fn what_the_game_sets_as_it_wakes_her_stands() {
    let mut town = town(WEEK);
    town.until_hour(12.0);
    town.update("ada", "detail: full, attrs: {hunger: 0}, pos: [0, 0]");
    assert_eq!(
        (town.value("ada.hunger"), town.pos("ada"), town.doing("ada")),
        (0.into(), vec![0.0, 0.0], "go_to mill".into())
    );
}

#[test]
fn needs_come_from_the_highest_schedule_that_is_on() {
    let mut town = town(
        "{s: {granted_by: folk, needs: {hunger: {'00:00': 0.25}}},
          ill: {granted_by: folk, priority: 1, when: self.alarm, needs: {hunger: {'00:00': 0.5}}},
          fast: {granted_by: folk, priority: 2, on: {event: lent, for: 2h}, needs: {hunger: {'00:00': 1}}}}",
    );
    assert_eq!(town.value("ada.hunger"), 0.25);
    town.update("ada", "attrs: {alarm: true}");
    assert_eq!(town.value("ada.hunger"), 0.5);
    town.change("{kind: emit, name: lent}");
    assert_eq!(town.value("ada.hunger"), 1);
    town.until_hour(2.0);
    assert_eq!(town.value("ada.hunger"), 0.5);
}

#[test]
fn she_wakes_where_she_would_have_been() {
    for hour in [7.0, 12.0, 17.5, 31.0, 56.0, 57.5, 160.0, 24.0 * 70.0 + 7.0] {
        let [mut woken, mut awake] = [town(WEEK), town(WEEK)];
        awake.update("ada", "detail: full");
        [&mut woken, &mut awake].into_iter().for_each(|town| town.until_hour(hour));
        woken.update("ada", "detail: full");
        assert_eq!(woken.pos("ada"), awake.pos("ada"), "at hour {hour}");
    }
}

#[test]
fn an_entry_from_before_she_was_put_somewhere_does_not_move_her() {
    let mut town = town(WEEK);
    town.until_hour(18.0);
    town.update("ada", "pos: [3, 3]");
    town.until_hour(19.0);
    town.update("ada", "detail: full");
    assert_eq!(town.pos("ada"), [3.0, 3.0]);
}

#[test]
fn a_held_npc_is_never_moved() {
    for wakes in ["detail: full", "embodied: true"] {
        let mut town = town(WEEK);
        town.update("ada", "held: true");
        town.until_hour(12.0);
        town.update("ada", wakes);
        assert_eq!(town.pos("ada"), [0.0, 0.0]);
    }
}
