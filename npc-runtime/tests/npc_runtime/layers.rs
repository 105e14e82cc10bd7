//! Holds, sub-brains, parts in scenes, messages, and tasks that resume.

use npc_runtime::{PartChange, Source, SyncKind};

use crate::town::Town;

const TIDY: &str = "{with_cleanup: {run: {do: a}, cleanup: {do: tidy}}}";

fn news(town: &mut Town) -> Vec<PartChange> {
    town.brains.take_notices().into_iter().map(|notice| notice.news).collect()
}

#[test]
fn a_hold_cancels_and_runs_no_cleanup() {
    let mut town = Town::embodied(TIDY);
    town.update("ada", "held: true");
    assert_eq!((town.assignment("ada").source, town.doing("ada")), (Source::Held, "-a".into()));
    town.update("ada", "held: false");
    assert_eq!([town.doing("ada"), town.cancelled("a")], ["-a", "a"]);
}

#[test]
fn a_scene_waits_for_the_task_and_the_next_task_for_the_role_cleanup() {
    let mut town = Town::embodied(TIDY);
    town.cast("ada", 1, "{with_cleanup: {run: {do: b}, cleanup: {do: c}}}", Some("{do: say('bye')}"), false);
    assert_eq!((town.assignment("ada").source, town.doing("ada")), (Source::Scene, "-a".into()));
    assert_eq!([town.cancelled("a"), town.succeed("tidy")], ["tidy", "b"]);
    town.brains.dismiss(&town.world, town.id("ada"), 1);
    town.settle();
    assert_eq!([town.cancelled("b"), town.succeed("c")], ["c", "say bye"]);
    assert_eq!(news(&mut town), []);
    assert_eq!((town.succeed("say"), news(&mut town)), ("a".into(), vec![PartChange::Left]));
}

#[test]
fn an_overlay_runs_beside_the_task() {
    let mut town = Town::embodied(TIDY);
    town.cast("ada", 1, "{do: b}", None, true);
    assert_eq!([town.doing("ada"), town.task("ada"), town.succeed("b")], ["a, b", "t", "a"]);
    assert_eq!(news(&mut town), [PartChange::Succeeded]);
}

#[test]
fn cues_wait_for_their_scene() {
    let mut town = Town::embodied("{wait: 1d}");
    town.cast("ada", 1, "[{barrier: ready}, {turn: {do: a}}, {do: b}]", None, false);
    let (ada, mut seen) = (town.id("ada"), Vec::new());
    for _ in 0..2 {
        seen.push((town.brains.cue(ada, 1).unwrap().kind, town.doing("ada"), news(&mut town)));
        town.brains.release(&town.world, ada, 1);
        town.settle();
    }
    assert_eq!(seen, [SyncKind::Barrier, SyncKind::Turn].map(|kind| (kind, String::new(), vec![PartChange::Cue])));
    assert_eq!([town.doing("ada"), town.succeed("a")], ["a", "b"]);
    assert_eq!((town.brains.cue(ada, 1).cloned(), news(&mut town)), (None, vec![PartChange::Cue]));
}

#[test]
fn sub_brains_stand_above_and_below_scenes() {
    let brains =
        "brains: {chore: {when: self.n > 0, run: {do: b}}, fight: {priority: 90, when: self.alarm, run: {do: c}}}";
    let mut town = Town::with_task("{run: {do: a}}", "embodied: true, brains: [chore, fight]", brains);
    town.update("ada", "attrs: {n: 1}");
    assert_eq!((town.cancelled("a"), town.assignment("ada").brain), ("b".into(), Some("chore".into())));
    town.cast("ada", 1, "{do: say(1)}", Some("{do: tidy}"), false);
    assert_eq!(town.cancelled("b"), "say 1");
    town.update("ada", "attrs: {alarm: true}");
    assert!(!town.world.is_available(town.id("ada"), 1000));
    assert_eq!([town.cancelled("say"), town.succeed("tidy")], ["tidy", "c"]);
    assert_eq!(news(&mut town), [PartChange::Taken("its sub-brain `fight` took over".into()), PartChange::Left]);
    town.update("ada", "attrs: {alarm: false}");
    assert!(town.world.is_available(town.id("ada"), 0));
    assert_eq!(town.cancelled("c"), "b");
}

#[test]
fn a_message_starts_a_sub_brain() {
    let mut town = Town::with_task(
        "{run: [{for_each: {each: x, in: range(4), run: {send: {message: hail, to: entity('bo'), with: {x: x}}}}}, {wait: 1d}]}",
        "",
        "- {id: bo, embodied: true, tags: [polite]}
messages: {hail: {fields: {x: number}, capacity: 3}}
brains: {answer: {granted_by: polite, on: {message: hail, where: x != 2}, run: {do: say(sender.id + str(x))}}}",
    );
    assert_eq!([town.doing("bo"), town.report_on("bo", "say", "succeeded")], ["say ada1", "say ada3"]);
    assert_eq!(town.report_on("bo", "say", "succeeded"), "");
    assert_eq!(town.mind("bo").inbox[0].fields["x"], 2);
    town.until_hour(1.0);
    assert_eq!(town.mind("bo").inbox, []);
}

#[test]
fn a_full_inbox_can_refuse() {
    let town = Town::with_task(
        "{run: [{invert: {repeat: [{send: {message: m, to: self}}, {set: self.n += 1}, {check: true}]}}, {wait: 1d}]}",
        "",
        "messages: {m: {capacity: 2, when_full: refuse}}",
    );
    let mut town = town;
    town.pass(60.0);
    assert_eq!((town.value("ada.n"), town.mind("ada").inbox.len()), (2.into(), 2));
}

#[test]
fn a_task_resumes_with_its_variables_and_finished_steps() {
    let tree = "[{let: {x: 0}}, {repeat: {times: 3, run: [{set: x += 1}, {do: say(x)}]}}, {wait: 100}, {do: b}]";
    for (resume, after) in [("true", "say 2"), ("false", "say 1"), ("1m", "say 1")] {
        let mut town = Town::with_task(&format!("{{resume: {resume}, run: {tree}}}"), "embodied: true", "");
        let interrupt = |town: &mut Town| {
            town.cast("ada", 1, "{wait: 1d}", None, false);
            town.pass(300.0);
            town.brains.dismiss(&town.world, town.id("ada"), 1);
            town.settle();
        };
        town.succeed("say");
        interrupt(&mut town);
        assert_eq!(town.doing("ada"), after);
        if resume == "true" {
            assert_eq!([town.succeed("say"), town.succeed("say")], ["say 3", ""]);
            town.pass(70.0);
            interrupt(&mut town);
            town.pass(29.0);
            assert_eq!(town.doing("ada"), "");
            town.pass(1.0);
            assert_eq!(town.doing("ada"), "b");
        }
    }
}

#[test]
fn no_action_id_comes_twice_even_if_an_entity_returns() {
    let mut town = Town::embodied("{do: a}");
    let first = town.assignment("ada").actions[0].id.clone();
    town.change("{kind: remove, id: ada}");
    town.change("{kind: put, entity: {id: ada, embodied: true, schedules: [day]}}");
    assert_eq!(town.doing("ada"), "a");
    assert_ne!(town.assignment("ada").actions[0].id, first);
}

#[test]
fn only_a_real_change_of_assignment_is_told() {
    let mut town = Town::embodied("{reactive_sequence: [{check: self.n < 5}, {do: a}]}");
    town.reloads = false;
    town.update("ada", "attrs: {n: 1}");
    assert!(town.brains.take_changed().is_empty());
    town.update("ada", "attrs: {n: 5}");
    assert_eq!(town.brains.take_changed().iter().collect::<Vec<_>>(), [town.id("ada")]);
}

#[test]
fn an_uninterruptible_stretch_lasts_through_the_waits_that_it_spells_out() {
    let mut town = Town::with_task("{run: [{uninterruptible: [{wait: 30m}, {set: self.n = 1}]}, {wait: 1d}]}", "", "");
    town.cast("ada", 1, "{do: a}", None, false);
    town.pass(1800.0);
    assert_eq!((town.value("ada.n"), town.doing("ada")), (1.into(), "a".into()));
}
