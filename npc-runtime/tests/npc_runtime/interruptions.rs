//! Random trees, interrupted at random moments.

use std::collections::{BTreeMap, BTreeSet};

use npc_runtime::{ActionState, PartChange, Report};
use world_model::Rng;

use crate::town::Town;

const NPCS: [&str; 2] = ["ada", "bo"];

/// Writes trees whose cleanups emit events: `begun` as `run` starts, and `cleaned` as the cleanup does.
struct Grower {
    rng: Rng,
    cleanups: usize,
    /// The `with_cleanup` around each.
    outer: BTreeMap<usize, usize>,
}

impl Grower {
    fn leaf(&mut self, uses: bool) -> String {
        let leaves = [
            "{do: a}",
            "{do: b}",
            "{do: go_to(entity('post'))}",
            "{wait: [0, 20]}",
            "{check: self.alarm}",
            "{check: not self.alarm}",
            "{set: self.alarm = not self.alarm}",
            "{wait_until: {condition: self.alarm, timeout: 30}}",
            "{use: {offer: sit, within: 99}}",
            "{use: {offer: sit, within: 99, patience: 15}}",
            "{subtree: shared}",
        ];
        self.rng.pick(&leaves[..if uses { 11 } else { 8 }]).to_string()
    }

    fn tree(&mut self, depth: usize, within: Option<usize>, uses: bool) -> String {
        let kind = if depth == 0 { 0 } else { self.rng.below(9) };
        let mut child = |within| self.tree(depth - 1, within, uses);
        match kind {
            0 => self.leaf(uses),
            1..=3 => {
                let children = [child(within), child(within), child(within)].join(", ");
                let kinds = [
                    "sequence",
                    "fallback",
                    "reactive_sequence",
                    "reactive_fallback",
                    "parallel",
                    "do_all",
                    "do_any",
                    "random",
                ];
                match self.rng.below(8) {
                    0 => format!("{{parallel: {{succeed: 1, run: [{children}]}}}}"),
                    _ => format!("{{{}: [{children}]}}", self.rng.pick(&kinds)),
                }
            }
            4 | 5 => {
                let child = child(within);
                let around = [
                    "{invert: X}",
                    "{force_success: X}",
                    "{retry: {times: 2, run: X}}",
                    "{repeat: {times: 2, run: X}}",
                    "{repeat: X}",
                    "{timeout: {after: 12, run: X}}",
                    "{cooldown: {for: 20, run: X}}",
                    "{uninterruptible: {at_most: 15, run: X}}",
                    "{for_each: {each: i, in: range(2), run: X}}",
                    "{if: {condition: self.alarm, then: X}}",
                ];
                self.rng.pick(&around).replace('X', &child)
            }
            _ => {
                self.cleanups += 1;
                let id = self.cleanups;
                self.outer.extend(within.map(|outer| (id, outer)));
                let (run, cleanup) = (self.tree(depth - 1, Some(id), uses), self.tree(depth / 3, within, uses));
                let emit = |name| format!("{{set: emit('{name}', who=self, id={id})}}");
                format!(
                    "{{with_cleanup: {{run: [{}, {run}], cleanup: [{}, {cleanup}]}}}}",
                    emit("begun"),
                    emit("cleaned")
                )
            }
        }
    }
}

/// What the game and the scenes have seen.
#[derive(Default)]
struct Ledger {
    open: BTreeMap<String, ActionState>,
    ended: BTreeSet<String>,
    /// How many times each NPC's cleanup has been begun and not run.
    owed: BTreeMap<(String, usize), usize>,
    cleaned: usize,
    cursor: u64,
    parts: BTreeSet<u64>,
}

impl Ledger {
    fn observe(&mut self, town: &mut Town, outer: &BTreeMap<usize, usize>) {
        let actions = NPCS.iter().flat_map(|npc| town.assignment(npc).actions);
        let open: BTreeMap<_, _> = actions.map(|action| (action.id, action.state)).collect();
        for (id, state) in &open {
            assert!(!self.ended.contains(id), "{id} came back");
            assert!(*state == ActionState::Cancel || self.open.get(id) != Some(&ActionState::Cancel), "{id} ran again");
        }
        self.ended.extend(self.open.keys().filter(|id| !open.contains_key(*id)).cloned());
        self.open = open;
        assert!(town.world.log().floor() <= self.cursor);
        for event in town.world.log().after(self.cursor).filter(|event| event.kind == "emitted") {
            let (who, id) = (
                town.world.id(event.arg("who").unwrap().entity()).to_string(),
                event.arg("id").unwrap().number() as usize,
            );
            if event.name() == "begun" {
                *self.owed.entry((who, id)).or_default() += 1;
                continue;
            }
            let owed = self.owed.entry((who.clone(), id)).or_default();
            *owed = owed.checked_sub(1).expect("a cleanup ran twice");
            self.cleaned += 1;
            assert!(
                outer.get(&id).is_none_or(|outer| self.owed[&(who, *outer)] > 0),
                "cleanup {id} ran after the one around it"
            );
        }
        self.cursor = town.world.log().head();
        for notice in town.brains.take_notices().into_iter().filter(|notice| notice.news == PartChange::Left) {
            assert!(self.parts.remove(&notice.scene), "a part left twice");
        }
    }
}

fn play(seed: u64, reloads: bool, cuts: u32) -> (Town, Ledger) {
    let mut grower = Grower { rng: Rng::new(seed), cleanups: 0, outer: BTreeMap::new() };
    let [first, second, brain] = [4, 3, 3].map(|depth| grower.tree(depth, None, true));
    let [offer, shared] = [2, 2].map(|depth| grower.tree(depth, None, false));
    let mut town = Town::new(&format!(
        "tasks: {{first: {{run: {first}}}, second: {{resume: true, run: {second}}}}}
trees: {{shared: {{run: {shared}}}}}
brains: {{urge: {{priority: {}, when: self.n == 1, run: {brain}}}}}
schedules: {{s: {{when: self.n != 2, free_time: {{tasks: [first, second]}}}}}}
types: {{stool: {{capacity: 1, on_enter: {{set: object.n += 1}}, on_leave: {{set: object.n -= 1}}, offers: {{sit: {{run: {offer}}}}}}}}}
entities:
- {{id: ada, schedules: s, brains: urge, pos: [0, 0], embodied: true}}
- {{id: bo, schedules: s, brains: urge, pos: [0, 9]}}
- {{id: post, kind: place, pos: [20, 0]}}
- {{id: stool, kind: object, type: stool, pos: [5, 5]}}",
        [10, 90][seed as usize % 2]
    ));
    town.reloads = reloads;
    let (mut rng, mut ledger) = (Rng::new(seed).and(1), Ledger::default());
    ledger.observe(&mut town, &grower.outer);
    for scene in 0..60 {
        let npc = *rng.pick(&NPCS);
        match rng.below(12) {
            0 => town.update(npc, &format!("attrs: {{alarm: {}}}", rng.chance(0.5))),
            1 => town.update(npc, &format!("attrs: {{n: {}}}", rng.below(4))),
            2 => town.update(npc, &format!("embodied: {}", rng.chance(0.6))),
            3 if rng.chance(0.3) => {
                town.update(npc, "held: true");
                ledger.observe(&mut town, &grower.outer);
                ledger.owed.retain(|(who, _), _| who != npc);
                town.update(npc, "held: false");
            }
            4 => {
                ledger.parts.insert(scene);
                let (tree, cleanup) = (grower.tree(3, None, true), grower.tree(1, None, true));
                town.cast(npc, scene, &tree, Some(&cleanup), rng.chance(0.3));
            }
            5 => {
                ledger.parts.iter().for_each(|scene| town.brains.dismiss(&town.world, town.id(npc), *scene));
                town.settle();
            }
            6..=8 => {
                let seconds = rng.below(40) as f64;
                (0..cuts).for_each(|_| town.pass(seconds / f64::from(cuts)));
            }
            _ => {
                let ids: Vec<_> = ledger.open.keys().chain(ledger.ended.first()).collect();
                let status = *rng.pick(&["succeeded", "failed", "cancelled"]);
                if let Some(id) = ids.get(rng.below(ids.len())) {
                    let written = world_model::testing::yaml(&format!("{{action: {id}, status: {status}}}"));
                    let report = world_model::testing::sound(|diags| Report::read(&written, diags)).unwrap();
                    let accepted = [0, 1].map(|_| town.brains.report(&town.world, "e", &report).is_ok());
                    assert_eq!(accepted, [ledger.open.contains_key(*id), false], "only the first report counts");
                    town.settle();
                }
            }
        }
        ledger.observe(&mut town, &grower.outer);
    }
    // The game falls silent, and nobody has anything more to do.
    for npc in NPCS {
        ledger.parts.iter().for_each(|scene| town.brains.dismiss(&town.world, town.id(npc), *scene));
        town.update(npc, "attrs: {n: 2}");
    }
    for _ in 0..48 {
        town.pass(600.0);
        ledger.observe(&mut town, &grower.outer);
    }
    (town, ledger)
}

#[test]
fn every_action_ends_once_every_cleanup_runs_once_and_nothing_stays_reserved() {
    let seeds = std::env::var("CALLBOARD_SEEDS").map_or(150, |seeds| seeds.parse().unwrap());
    let (mut ended, mut cleaned) = (0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let (town, ledger) = play(seed, false, 1);
        assert_eq!((&ledger.open, &ledger.parts), (&BTreeMap::new(), &BTreeSet::new()));
        assert!(ledger.owed.values().all(|owed| *owed == 0), "{:?}", ledger.owed);
        assert!(town.world.claimed().is_empty() && town.value("entity('stool').n") == 0);
        assert_eq!(town.brains.next_due(), world_model::Time::NEVER);
        (ended, cleaned) = (ended + ledger.ended.len(), cleaned + ledger.cleaned);
    }
    assert!(ended > 1000 && cleaned > 1000, "{ended} actions and {cleaned} cleanups are too few to show anything");
}

#[test]
fn neither_reloading_nor_the_size_of_steps_changes_the_future() {
    for seed in 0..40 {
        let (plain, chopped) = (play(seed, false, 1).0, play(seed, true, 4).0);
        assert_eq!(
            (plain.records(), plain.events("cleaned")),
            (chopped.records(), chopped.events("cleaned")),
            "seed {seed}"
        );
    }
}
