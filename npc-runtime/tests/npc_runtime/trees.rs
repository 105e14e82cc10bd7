//! Each kind of node.

use std::sync::Arc;

use npc_runtime::{GoalQuestion, GoalStep, Goals, Tree};
use world_model::{Eval, Scope, Type, Value, World};

use crate::town::Town;

/// What Ada does after a tree, which tells how it ended.
fn judged(tree: &str) -> Town {
    Town::embodied(&format!("{{fallback: [[{tree}, {{do: say('won')}}], {{do: say('lost')}}]}}"))
}

#[test]
fn instant_nodes_give_their_results_in_one_step() {
    let cases = [
        ("{check: [1 < 2, self.n == 0]}", "won"),
        ("{invert: {check: 1 < 2}}", "lost"),
        ("{invert: {check: 1 > 2}}", "won"),
        ("{force_success: {check: false}}", "won"),
        ("{force_failure: {check: true}}", "lost"),
        ("{sequence: []}", "won"),
        ("{fallback: []}", "lost"),
        ("{parallel: []}", "won"),
        ("{wait: 0}", "won"),
        ("{if: {condition: false, then: {check: false}}}", "won"),
        ("{if: {condition: false, then: {check: true}, else: {check: false}}}", "lost"),
        ("{set: [self.n = 5, require(false)]}", "lost"),
        ("{repeat: {times: 300, run: {set: self.n += 1}}}, {check: self.n == 300}", "won"),
        ("{repeat: {while: self.n < 0, run: {check: false}}}", "won"),
        ("{repeat: {until: self.n >= 0, run: {set: self.n += 1}}}, {check: self.n == 1}", "won"),
        ("{retry: {times: 3, run: [{set: self.n += 1}, {check: self.n == 3}]}}", "won"),
        ("{retry: {times: 2, run: [{set: self.n += 1}, {check: self.n == 3}]}}", "lost"),
        ("{let: {sum: 0}}, {for_each: {each: x, in: range(5), run: {set: sum += x}}}, {check: sum == 10}", "won"),
        ("{find: {each: x, in: range(9), where: x % 2 == 1, score: -abs(x - 4.2)}}, {check: x == 5}", "won"),
        ("{find: {each: x, in: range(9), where: x > 9}}", "lost"),
        ("{random: [{weight: 0, run: {check: false}}, {check: true}]}", "won"),
        ("{choose: [{weight: 99, run: {check: false}}, {rank: 1, run: {check: true}}]}", "won"),
        ("{choose: [{when: false, run: {check: true}}]}", "lost"),
    ];
    for (tree, outcome) in cases {
        assert_eq!(judged(tree).doing("ada"), format!("say {outcome}"), "{tree}");
    }
}

#[test]
fn parallel_stops_the_rest_at_its_threshold() {
    let two_of_three = "{parallel: {succeed: 2, run: [{do: a}, {do: b}, {do: c}]}}";
    let mut town = judged(two_of_three);
    assert_eq!([town.succeed("b"), town.succeed("a"), town.cancelled("c")], ["a, c", "-c", "say won"]);
    let mut town = judged(two_of_three);
    assert_eq!([town.fail("b"), town.fail("c"), town.succeed("a")], ["a, c", "-a", "say lost"]);
}

#[test]
fn no_cleanup_begins_until_every_cancel_is_answered() {
    let mut town = judged("{parallel: [{with_cleanup: {run: {do: a}, cleanup: {do: tidy}}}, {do: b}, {do: c}]}");
    let seen = [town.fail("c"), town.cancelled("a"), town.cancelled("b"), town.fail("tidy")];
    assert_eq!(seen, ["-a, -b", "-b", "tidy", "say lost"]);
}

#[test]
fn every_wait_has_its_deadline() {
    let cases = [
        ("{do: a}", 610.0, "say lost"),
        ("{do: {action: a, duration: 1m + 5}}", 665.0, "say lost"),
        ("{wait: 1h30m}", 5400.0, "say won"),
        ("{wait_until: self.alarm}", 3600.0, "say lost"),
        ("{wait_until: {condition: time > 14, timeout: 1m}}", 20.0, "say won"),
        ("{timeout: {after: 5, run: {do: a}}}", 35.0, "say lost"),
        ("{timeout: {after: 5, run: {wait: 5}}}", 5.0, "say won"),
        ("{with_cleanup: {run: {check: true}, cleanup: {wait: 1d}}}", 600.0, "say won"),
        ("{with_cleanup: {run: {check: false}, cleanup: {do: a}}}", 630.0, "say lost"),
        ("{timeout: {after: 5, run: {uninterruptible: {at_most: 20, run: {wait: 1d}}}}}", 20.0, "say lost"),
    ];
    for (tree, seconds, after) in cases {
        let mut town = judged(tree);
        town.pass(seconds - 0.001);
        assert_ne!(town.doing("ada"), after, "{tree}");
        town.pass(0.001);
        assert_eq!(town.doing("ada"), after, "{tree}");
    }
}

#[test]
fn an_uninterruptible_stretch_runs_to_its_end_first() {
    let mut town = Town::embodied(
        "{reactive_fallback: [[{check: self.alarm}, {do: say(1)}], [{uninterruptible: [{do: a}, {do: b}]}, {do: c}]]}",
    );
    town.update("ada", "attrs: {alarm: true}");
    assert_eq!([town.doing("ada"), town.succeed("a"), town.succeed("b")], ["a", "b", "say 1"]);
}

#[test]
fn a_reactive_sequence_does_not_redo_finished_steps() {
    let mut town = judged("{reactive_sequence: [{check: self.hunger < 0.5}, {set: self.n += 1}, {do: a}, {wait: 1d}]}");
    town.succeed("a");
    town.until_hour(1.99);
    assert_eq!((town.doing("ada"), town.value("ada.n")), (String::new(), 1.into()));
    town.until_hour(2.0);
    assert_eq!(town.doing("ada"), "say lost");
}

#[test]
fn a_reactive_sequence_goes_back_for_what_it_has_lost() {
    let mut town =
        judged("{reactive_sequence: [{fallback: [{check: self.n > 0}, [{do: a}, {set: self.n = 1}]]}, {do: b}]}");
    assert_eq!(town.succeed("a"), "b");
    town.update("ada", "attrs: {n: 0}");
    assert_eq!([town.doing("ada"), town.cancelled("b")], ["-b", "a"]);
}

#[test]
fn a_reactive_sequence_finds_again_when_its_find_no_longer_fits() {
    let mut town = judged("{reactive_sequence: [{find: {each: x, in: range(3), where: x >= self.n}}, {do: say(x)}]}");
    town.update("ada", "attrs: {n: 2}");
    assert_eq!([town.doing("ada"), town.cancelled("say")], ["-say 0", "say 2"]);
    town.update("ada", "attrs: {n: 0}");
    assert_eq!(town.doing("ada"), "say 2");
}

#[test]
fn a_failed_branch_is_tried_again_on_a_change_but_not_by_the_clock() {
    let mut town = judged("{reactive_fallback: [[{check: self.hunger + self.n >= 0}, {do: a}], {do: b}]}");
    assert_eq!(town.fail("a"), "b");
    town.pass(100.0);
    assert_eq!(town.doing("ada"), "b");
    town.update("ada", "attrs: {n: 1}");
    assert_eq!([town.doing("ada"), town.cancelled("b")], ["-b", "a"]);
}

#[test]
fn a_branch_sees_a_variable_that_a_later_one_sets() {
    let town = judged("{let: {go: false}}, {parallel: [{wait_until: go}, {set: go = true}]}");
    assert_eq!(town.doing("ada"), "say won");
}

#[test]
fn not_possible_differs_from_failed_halfway() {
    let town = Town::embodied("{do_all: [{do: a}, {check: self.alarm}]}");
    assert_eq!(town.doing("ada"), "");
    assert_eq!(town.failure("ada"), "`do_all` is not possible: `check: self.alarm` does not hold");
    let mut town = judged("{do_any: [[{do: a}, {check: false}], [{find: {each: x, in: [7]}}, {do: say(x)}], {do: c}]}");
    assert_eq!([town.doing("ada"), town.fail("say")], ["say 7", "say lost"]);
}

#[test]
fn a_cooldown_outlasts_its_task_and_wakes_a_reactive_node() {
    let mut town = Town::embodied("{reactive_fallback: [{cooldown: {for: 1m, run: {do: a}}}, {do: b}]}");
    town.pass(5.0);
    assert_eq!(town.succeed("a"), "b");
    town.pass(60.0);
    assert_eq!([town.doing("ada"), town.cancelled("b")], ["-b", "a"]);
}

#[test]
fn a_result_lands_in_a_variable_of_its_type() {
    let tree = "[{let: {who: self}}, {do: {action: a, into: who, otherwise: entity('cy')}}, {do: say(who)}]";
    let town = |keys| Town::with_task(&format!("{{run: {tree}}}"), keys, "- {id: bo}\n- {id: cy}");
    assert_eq!(town("embodied: true").report_on("ada", "a", "succeeded, result: bo"), "say bo");
    assert_eq!(town("embodied: true").succeed("a"), "say cy");
    let mut wrong = town("embodied: true");
    wrong.report_on("ada", "a", "succeeded, result: true");
    assert_eq!(wrong.failure("ada"), "`do: a` was reported with a result that is not an entity");
    let mut off_screen = town("");
    off_screen.pass(10.0);
    assert_eq!(off_screen.doing("ada"), "say cy");
}

#[test]
fn subtrees_take_arguments_and_clean_up_within_their_callers() {
    let trees = "trees: {twice: {params: {x: number}, run: {subtree: once(x * 2)}},
        once: {params: {x: number}, run: {with_cleanup: {run: {do: say(x)}, cleanup: {do: b}}}}}";
    let mut town = Town::with_task(
        "{run: {timeout: {after: 1, run: {with_cleanup: {run: {subtree: twice(x=4)}, cleanup: {do: c}}}}}}",
        "embodied: true",
        trees,
    );
    let path = [
        "visit",
        "timeout: 1",
        "with_cleanup",
        "subtree: twice(x=4)",
        "subtree: once(x * 2)",
        "with_cleanup",
        "do: say(x)",
    ];
    assert_eq!(town.mind("ada").layers[0].path, path);
    town.pass(1.0);
    assert_eq!([town.doing("ada"), town.cancelled("say"), town.succeed("b")], ["-say 8", "b", "c"]);
}

#[test]
fn loops_that_take_no_time_back_off_and_are_reported() {
    let mut town = Town::embodied("{repeat: {set: self.n += 1}}");
    town.pass(3600.0);
    // At 0, 1, 3, 7, 15, 31 and 63 seconds, and then each minute.
    assert_eq!((town.value("ada.n"), town.events("stalled").len()), (65.into(), 1));
    for tree in [
        "{repeat: {while: true, run: {check: true}}}",
        "{retry: {times: 1e15, run: {check: false}}}",
        "{parallel: [{repeat: [{wait_until: self.alarm}, {set: self.alarm = false}]},
                     {repeat: {while: true, run: [{wait_until: not self.alarm}, {set: self.alarm = true}]}}]}",
        "{check: self.alarm}",
    ] {
        let mut town = Town::embodied(tree);
        town.pass(600.0);
        assert!(!town.events("stalled").is_empty(), "{tree}");
    }
}

/// Says the NPC's `n` until that is 2.
struct Counter(Arc<Tree>);

impl Goals for Counter {
    fn pursue(&self, world: &World, ask: GoalQuestion<'_>) -> GoalStep {
        let node = world_model::testing::yaml("entity('ada').n");
        let n = Eval::new(world, &[])
            .recording(ask.reads)
            .score(&Scope::new(world.schema()).number(&node, &mut Default::default()));
        match ask.last {
            Some(false) => GoalStep::Failed("it went wrong".into()),
            _ if n == ask.args[0].number() => GoalStep::Succeeded,
            _ => GoalStep::Run { tree: self.0.clone(), args: vec![Value::Number(n)] },
        }
    }
}

#[test]
fn a_goal_runs_what_its_planner_hands_it() {
    let content = Town::task_content(
        "{run: [{goal: count(2)}, {do: a}]}",
        "embodied: true",
        "goals: {count: {params: {to: number}}}",
    );
    let mut town = Town::unsettled(&content);
    town.goals = Arc::new(Counter(town.tree("[{do: say(n)}, {set: self.n += 1}]", &[("n".into(), Type::Number)])));
    town.settle();
    town.update("ada", "attrs: {n: 1}");
    assert_eq!([town.doing("ada"), town.cancelled("say")], ["-say 0", "say 1"]);
    assert_eq!(town.clone().succeed("say"), "a");
    town.fail("say");
    assert_eq!(town.failure("ada"), "`goal: count(2)` failed: it went wrong");
}

#[test]
fn a_running_tree_keeps_its_edition() {
    let mut town = Town::embodied("[{do: a}, {do: b}]");
    town.edit(&Town::task_content("{run: {do: c}}", "", ""));
    town.pass(1.0);
    assert_eq!(town.succeed("a"), "b");
    assert!(!town.brains.editions().contains(&town.world.schema().edition));
    assert_eq!(town.succeed("b"), "c");
    assert_eq!(town.brains.editions(), [town.world.schema().edition.clone()].into());
}
