//! Choosing among tasks.

use crate::town::Town;

fn town(tasks: &[(&str, &str)], entry: &str, npcs: usize) -> Town {
    let names: Vec<_> = tasks.iter().map(|(name, _)| *name).collect();
    let tasks: String = tasks.iter().map(|(name, keys)| format!("  {name}: {{{keys}}}\n")).collect();
    let others: String = (1..npcs).map(|n| format!("- {{id: n{n}, schedules: s}}\n")).collect();
    Town::new(&format!(
        "tasks:\n{tasks}schedules: {{s: {{free_time: {{tasks: [{}], {entry}}}}}}}\nentities:\n- {{id: ada, schedules: s}}\n{others}",
        names.join(", ")
    ))
}

fn chances(town: &Town) -> Vec<f64> {
    town.mind("ada").options.iter().map(|option| (option.chance * 1000.0).round() / 1000.0).collect()
}

#[test]
fn the_draw_keeps_the_top_rank_and_cuts_off_the_weak() {
    let tasks = [
        ("heavy", "weight: 6, run: {do: a}"),
        ("light", "weight: 4, considerations: {half: {value: 5, range: [0, 10]}}, run: {do: a}"),
        ("weak", "weight: 1, run: {do: a}"),
        ("low", "weight: 99, considerations: {c: {value: 1, affects: rank, gives: [0, -1]}}, run: {do: a}"),
        ("vetoed", "weight: -9, rank: 1, considerations: {c: {value: 1, gives: [0, -1]}}, run: {do: a}"),
    ];
    let town = town(&tasks, "cutoff: 0.25", 1000);
    assert_eq!(chances(&town), [0.75, 0.25, 0.0, 0.0, 0.0]);
    let count = |task| (1..1000).filter(|n| town.task(&format!("n{n}")) == task).count();
    assert!((700..800).contains(&count("heavy")) && count("heavy") + count("light") == 999);
}

#[test]
fn a_task_is_weighed_for_each_target_and_inertia_favours_the_last() {
    let town = town(&[("t", "each: x, in: [1, 3, 0], weight: x, inertia: 3, run: {do: say(x)}")], "", 1);
    assert_eq!(chances(&town), if town.doing("ada") == "say 1" { [0.5, 0.5, 0.0] } else { [0.1, 0.9, 0.0] });
}

#[test]
fn a_choice_of_target_sees_what_another_has_just_done_to_it() {
    let task = "each: x, in: \"[entity('n2'), entity('n3')]\", when: self.n == 0, rank: -x.n, weight: 1 if x.id == 'n2' else 1e-9, \
                run: [{set: x.n += 1}, {do: say(x)}]";
    let mut town = town(&[("t", task)], "", 4);
    town.reloads = false;
    town.update("n2", "attrs: {n: 2}");
    town.update("n3", "attrs: {n: 2}");
    for _ in 0..3 {
        town.pass(10.0);
        assert_eq!([town.doing("ada"), town.doing("n1")], ["say n2", "say n3"]);
    }
}

#[test]
fn an_idle_npc_waits_for_a_change_or_the_clock() {
    let mut town = town(&[("t", "when: self.alarm and self.hunger >= 0.25, run: {do: a}")], "", 1);
    assert_eq!(town.brains.next_due(), world_model::Time::NEVER);
    town.update("ada", "attrs: {alarm: true}");
    town.pass(3599.0);
    assert_eq!(town.task("ada"), "");
    town.pass(1.0);
    assert_eq!(town.task("ada"), "t");
}

#[test]
fn a_task_that_reconsiders_gives_way_once_it_is_beaten_despite_its_inertia() {
    let tasks = [
        ("work", "inertia: 2, reconsider: 1m, weight: 0.25, run: {wait: 1d}"),
        ("eat", "weight: self.hunger, run: {wait: 1d}"),
    ];
    let mut town = town(&tasks, "", 1);
    town.until_hour(2.0);
    assert_eq!(town.task("ada"), "work");
    town.pass(60.0);
    assert_eq!(town.task("ada"), "eat");
}

#[test]
fn a_task_that_fails_at_once_does_not_starve_those_below_it() {
    let mut town = town(&[("broken", "rank: 1, run: {check: false}"), ("work", "run: {wait: 1h}")], "", 1);
    assert_eq!(town.task("ada"), "");
    town.pass(2.0);
    assert_eq!([town.task("ada"), town.failure("ada")], ["work", "`check: false` does not hold"]);
}
