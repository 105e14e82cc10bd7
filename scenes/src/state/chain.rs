//! Bounds on what can set each other off while no time passes.

use std::collections::{BTreeMap, BTreeSet};

use world_model::{Cause, Event, Limit, Name, Time, World};

/// How many tickets and exits a chain may have beyond one for each entity. It stops one that doubles at each link.
const WIDEST: usize = 2000;

/// What has happened since the world was last quiet. It is not stored, since a stored world is quiet.
#[derive(Clone, Default)]
pub(crate) struct Chain {
    instant: Time,
    /// How many rounds of `advance` have set something off.
    depth: u32,
    linked: bool,
    links: usize,
    /// How often an event has been tested against a trigger or a scene's exits.
    tests: usize,
    /// How often each scene has gone back to an earlier phase.
    laps: BTreeMap<u64, u32>,
    cut: BTreeSet<Name>,
    /// Hand-overs that are to be tried before the round ends.
    pub handed_over: Vec<u64>,
}

impl Chain {
    pub fn at(&mut self, now: Time) {
        if self.instant != now {
            *self = Self { instant: now, ..Self::default() };
        }
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn end_round(&mut self) {
        self.depth += u32::from(std::mem::take(&mut self.linked));
    }

    /// Counts a lap, and returns how many there have been.
    pub fn lap(&mut self, scene: u64) -> u32 {
        let laps = self.laps.entry(scene).or_default();
        *laps += 1;
        *laps
    }

    /// Whether one more event may be tested against a trigger or a scene of this situation.
    pub fn may_test(&mut self, situation: &Name, world: &mut World) -> bool {
        self.tests += 1;
        let room = Limit::EVENT_TESTS.check(self.tests, world);
        room.inspect_err(|reached| reached.report(world, ("situation", situation))).is_ok()
    }

    /// Whether one more thing may be set off in this situation now. The first refusal is reported.
    pub fn may_link(&mut self, situation: &Name, world: &mut World) -> bool {
        // The first two rounds follow from outside: from the game's events, and from the scenes that those end.
        if self.depth < world.schema().settings.chain_limit && self.links < WIDEST + world.everyone().len() {
            self.linked = true;
            self.links += usize::from(self.depth > 1);
            return true;
        }
        if self.cut.insert(situation.clone()) {
            world.emit(Event::new("chain_cut", Cause::Clock).at_depth(self.depth).text("situation", situation.clone()));
        }
        false
    }
}
