//! Nobody starves: queues, and targets that fail.

use crate::town::Town;

/// Ada and three others, who all run this tree again and again.
fn four(tree: &str, more: &str) -> Town {
    let others: String = ["bo", "cy", "di"].map(|id| format!("- {{id: {id}, schedules: day, pos: [0, 0]}}\n")).concat();
    Town::with_task(&format!("{{run: {tree}}}"), "pos: [0, 0]", &format!("{others}{more}"))
}

fn counts(town: &Town) -> String {
    town.value("[entity(id).n for id in ['a' + 'da', 'bo', 'cy', 'di']]").to_string()
}

const STALL: &str = "- {id: stall, kind: object, type: stall, pos: [0, 0], radius: 5}\n";

#[test]
fn a_seat_goes_to_whoever_has_waited_longest() {
    let run = "run: [{do: a}, {set: self.n += 1}]";
    for stall in [
        format!("{{capacity: 1, offers: {{goods: {{{run}}}}}}}"),
        format!("{{offers: {{goods: {{capacity: 1, {run}}}}}}}"),
    ] {
        let mut town = four("{use: {offer: goods, patience: 1h}}", &format!("{STALL}types: {{stall: {stall}}}"));
        (0..40).for_each(|_| town.pass(10.0));
        assert_eq!(counts(&town), "[10,10,10,10]");
    }
}

#[test]
fn those_who_keep_asking_without_waiting_take_turns() {
    let types = "types: {stall: {capacity: 1, offers: {goods: {run: [{wait: 4m}, {set: self.n += 1}]}}}}";
    let mut town = four("{use: goods}", &format!("{STALL}{types}"));
    (0..18).for_each(|_| town.pass(600.0));
    let served: Vec<u32> = serde_json::from_str(&counts(&town)).unwrap();
    assert!(served.iter().all(|count| (9..=12).contains(count)), "{served:?}");
}

#[test]
fn a_task_whose_every_target_fails_lets_lower_ranks_in() {
    let mut town = Town::new(
        "tasks: {t: {each: x, in: '[self]', rank: 1, run: [{wait: 1m}, {check: false}]}, u: {run: [{do: a}, {set: self.n += 1}]}}
schedules: {s: {free_time: {tasks: [t, u]}}}\nentities: [{id: ada, schedules: s}]",
    );
    town.pass(130.0);
    assert_eq!(town.value("ada.n"), 1);
}

#[test]
fn arrival_counts_and_not_creation_or_haste() {
    let types = "types: {stall: {capacity: 1, offers: {goods: {run: [{set: self.n = time}, {wait: 100}]}}}}";
    let mut town = Town::new(&format!(
        "entities:\n{STALL}{}{types}",
        ["ada", "bo", "cy", "di"].map(|id| format!("- {{id: {id}, pos: [0, 0]}}\n")).concat()
    ));
    for (scene, npc) in (1..).zip(["di", "cy", "bo"]) {
        town.cast(npc, scene, "{use: {offer: goods, patience: 1h}}", None, false);
        town.pass(1.0);
    }
    // She asks at the very instant at which the seat is given up, and is first by creation.
    town.cast("ada", 4, "[{wait: 97}, {use: goods}]", None, false);
    town.pass(300.0);
    assert_eq!(
        (counts(&town), town.failure("ada")),
        ("[0,200,100,0]".into(), "`use: goods` found no free place".into())
    );
}

#[test]
fn one_who_cannot_be_served_or_has_gone_holds_up_nobody() {
    let types = "types: {stall: {capacity: 2, offers: {wine: {capacity: 1, run: {wait: 100}}, ale: {run: {do: a}}}}}";
    let mut town = four("{wait: 1d}", &format!("{STALL}{types}"));
    town.cast("ada", 1, "{use: wine}", None, false);
    town.cast("bo", 2, "{use: {offer: wine, patience: 1h}}", None, false);
    town.cast("cy", 3, "{use: ale}", None, false);
    assert_eq!(town.doing("cy"), "a");
    town.pass(1.0);
    town.cast("di", 4, "[{use: {offer: wine, patience: 1h}}, {do: b}]", None, false);
    town.update("bo", "held: true");
    town.pass(199.0);
    assert_eq!(town.doing("di"), "b");
}

#[test]
fn a_door_lets_people_through_in_turn_however_long_the_queue() {
    let more = "- {id: east, kind: place, pos: [2, 0]}\n- {id: west, kind: place, pos: [0, 0]}\n\
        - {id: gate, kind: object, type: gate}\ntypes: {gate: {capacity: 1, offers: {pass: {run: {wait: 15m}}}}}\n\
        routes: {r: {waypoints: {w: [0, 0], e: [2, 0]}, edges: [{from: w, to: e, door: gate}]}}";
    let mut town = four("[{do: go_to(entity('east'))}, {do: go_to(entity('west'))}, {set: self.n += 1}]", more);
    town.pass(6.0 * 3600.0 + 10.0);
    assert_eq!((counts(&town), town.failure("di")), ("[3,3,3,3]".into(), String::new()));
}

/// Ada among things `t0`, `t1` and so on, ever further away. At all but the last, the work fails.
fn among_failing(count: usize, task: &str, work: &str) -> Town {
    let thing = |n| {
        format!(
            "- {{id: t{n}, kind: object, type: thing, tags: thing, pos: [0, {n}e-3], attrs: {{alarm: {}}}}}\n",
            n + 1 < count
        )
    };
    let types =
        format!("types: {{thing: {{offers: {{work: {{walk: false, run: {}}}}}}}}}", work.replace('@', "object"));
    let more = (0..count).map(thing).collect::<String>() + &types;
    Town::with_task(&task.replace("WORK", &work.replace('@', "x")), "pos: [0, 0]", &more)
}

#[test]
fn targets_that_fail_never_keep_an_npc_from_one_that_works() {
    let each = "{each: x, in: tagged('thing'), rank: '-dist(self, x)', run: WORK";
    let tasks =
        [format!("{each}}}"), format!("{each}, reconsider: 1m}}"), "{run: [{use: {offer: work, within: 9}}]}".into()];
    let works = [
        "[{check: not @.alarm}, {wait: 5m}, {set: self.n += 1}]",
        "[{wait: 5m}, {check: not @.alarm}, {set: self.n += 1}]",
    ];
    for (task, work, count) in
        tasks.iter().flat_map(|task| works.map(|work| [2, 3, 70].map(|count| (task, work, count)))).flatten()
    {
        let mut town = among_failing(count, task, work);
        town.pass(count as f64 * 300.0 + 1.0);
        assert!(town.value("ada.n").as_f64() >= Some(1.0), "{task} {work} {count}");
    }
}

#[test]
fn a_target_that_has_failed_is_tried_ever_less_and_taken_up_again_once_it_works() {
    let work = "[{wait: 1m}, {check: not @.alarm}, {set: '@.n += 1'}]";
    for task in
        ["{each: x, in: tagged('thing'), rank: '-dist(self, x)', run: WORK}", "{run: {use: {offer: work, within: 9}}}"]
    {
        let mut town = among_failing(2, task, work);
        town.pass(3600.0);
        // The first is tried after 0, 1, 2, 4, 8, 16 and 16 turns at the second.
        assert_eq!(town.value("entity('t1').n"), 53, "{task}");
        town.update("t0", "attrs: {alarm: false}");
        town.pass(3600.0);
        assert_eq!(town.value("[entity('t0').n, entity('t1').n]").to_string(), "[50,63]", "{task}");
    }
}

#[test]
fn a_use_once_a_day_still_gets_past_a_target_that_fails() {
    let task = "{run: [{force_success: {use: {offer: work, within: 9}}}, {wait: 1d}]}";
    let mut town = among_failing(3, task, "[{check: not @.alarm}, {set: self.n += 1}]");
    town.until_hour(49.0);
    assert_eq!(town.value("ada.n"), 1);
}

const TWO_WELLS: &str = "- {id: near, kind: object, type: well, pos: [5, 0]}\n- {id: far, kind: object, type: well, pos: [-9, 0]}\n\
    types: {well: {offers: {water: {run: {do: say(object)}}}}}\n";

#[test]
fn a_use_goes_on_to_the_next_object_if_there_is_no_way_or_the_walk_fails() {
    let task = "{run: [{use: {offer: water, within: 20}}, {wait: 1d}]}";
    let island = "routes: {r: {waypoints: {a: [0, 0], b: [5, 0]}}}";
    assert_eq!(Town::with_task(task, "pos: [0, 0]", &format!("{TWO_WELLS}{island}")).doing("ada"), "go_to far");

    let mut town = Town::with_task(task, "pos: [0, 0], embodied: true", TWO_WELLS);
    assert_eq!([town.doing("ada"), town.fail("go_to"), town.succeed("go_to")], ["go_to near", "go_to far", "say far"]);
}

#[test]
fn a_walk_that_the_game_keeps_failing_backs_off_and_is_reported() {
    for tree in ["{do: go_to(entity('far'))}", "{retry: {times: 1000, run: {do: go_to(entity('far'))}}}"] {
        let mut town = Town::with_task(&format!("{{run: {tree}}}"), "pos: [0, 0], embodied: true", TWO_WELLS);
        let mut orders = Vec::new();
        for second in 1..=260 {
            let ordered = !town.doing("ada").is_empty();
            town.pass(1.0);
            if ordered {
                orders.push(second - 1);
                town.fail("go_to");
            }
        }
        assert_eq!(orders, [0, 1, 3, 6, 11, 20, 37, 70, 131, 192, 253], "{tree}");
        let stalls = town.events("stalled");
        assert!(
            stalls.len() == 1 && stalls[0]["reason"].as_str().unwrap().contains("the walk to `far` has failed 3 times")
        );

        // One success, and the next failure costs no wait.
        town.pass(55.0);
        town.succeed("go_to");
        town.pass(2.0);
        assert_eq!(town.fail("go_to"), "go_to far");
    }
}

#[test]
fn those_far_back_in_a_queue_move_up_as_others_give_up_and_seats_are_freed_together() {
    let types = "types: {stall: {capacity: 2, offers: {goods: {run: [{set: self.n = time}, {wait: 100}]}}}}";
    let npcs: String = (0..8).map(|n| format!("- {{id: n{n}, pos: [0, 0]}}\n")).collect();
    let mut town = Town::new(&format!("entities:\n{STALL}{npcs}{types}"));
    town.pass(1.0);
    for (n, patience) in (0..).zip([500, 500, 50, 500, 20, 500, 500, 500]) {
        town.cast(&format!("n{n}"), n + 1, &format!("{{use: {{offer: goods, patience: {patience}}}}}"), None, false);
    }
    town.pass(400.0);
    let served = Vec::from_iter((0..8).map(|n| town.value(&format!("entity('n{n}').n"))));
    assert_eq!(served, [1, 1, 0, 101, 0, 101, 201, 201]);
}
