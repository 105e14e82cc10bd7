//! Finds the anchors that rounds try at one instant: those whose turn it is, and those whose casts compete with them.

use std::collections::BTreeMap;
use std::sync::Arc;

use solver::{Cast, CastProblem};
use world_model::{EntityId, EntitySet, Name, Time, World};

use super::{DueTry, LiveRules};
use crate::spec::Situation;
use crate::state::{DISTRICT, Round, Scenes};

/// One search lists so many casts at most.
const LISTED: usize = 256;
/// The searches for rivals at one instant, and the work that each may do.
const RIVAL_SEARCHES: usize = 24;
const RIVAL_BUDGET: u64 = 20_000;

/// So many embodied entities can be tried as each round begins.
const FEW_EMBODIED: usize = 512;

/// The anchors that one round tries now.
struct Anchors<'a> {
    situation: &'a Arc<Situation>,
    round: &'a Round,
    role: usize,
    all: EntitySet,
    /// Those among them whose turn is yet to come.
    early: Vec<EntityId>,
}

pub(super) struct TurnSearch<'a> {
    scenes: &'a Scenes,
    world: &'a World,
    anchors: BTreeMap<&'a Name, Anchors<'a>>,
    /// Whom the casts that were found would reserve, and those among them whose rivals have not been looked for.
    wanted: EntitySet,
    newly_wanted: EntitySet,
    /// Most rounds have the same districts due.
    districts: BTreeMap<Vec<usize>, EntitySet>,
}

impl<'a> TurnSearch<'a> {
    pub fn new(scenes: &'a Scenes, world: &'a World) -> Self {
        let (anchors, wanted, newly_wanted, districts) = Default::default();
        Self { scenes, world, anchors, wanted, newly_wanted, districts }
    }

    /// Looks for a situation's casts in the districts whose turn it is, and as its round begins, among the embodied.
    pub fn take_turn(&mut self, situation: &'a Arc<Situation>, round: &'a Round) {
        let (world, now) = (self.world, self.world.now());
        let begins = round.began == now;
        let after = if begins { now - Time::TICK } else { self.scenes.counters.tried };
        let due = round.districts_due(after, now);
        let mut among = self.districts.entry(due).or_insert_with_key(|due| members(due)).clone();
        // Their districts' turns may be more than `every` away.
        if begins && (round.cycle > situation.every || world.embodied().len() <= FEW_EMBODIED) {
            among = among.union(world.embodied());
        }
        round.early.iter().for_each(|anchor| _ = among.remove(*anchor));
        let Some(role) = situation.pattern.role(&round.role).filter(|_| !among.is_empty()) else { return };
        if round.left == 0 || self.scenes.capacity_since(world, situation, round.began) == 0 {
            return;
        }
        let rules = LiveRules::automatic(self.scenes, world, situation);
        let problem = CastProblem::new(&situation.pattern, world).rules(&rules);
        if !problem.may_seat_any(role, &among) {
            return;
        }
        let found =
            solver::list_required(&problem.focus(role, &among), LISTED, world.schema().settings.casting_budget / 16);
        self.want(situation, &found.casts);
        if found.complete {
            let anchors = found.casts.iter().flat_map(|cast| &cast.members[role]).copied();
            self.add(situation, round, role, anchors.filter(|anchor| among.contains(*anchor)));
        } else {
            self.add(situation, round, role, among.iter());
        }
    }

    /// Notes whom a try of the whole world may want.
    pub fn compete_with(&mut self, due_try: &DueTry) {
        let rules = due_try.rules(self.scenes, self.world);
        let budget = self.world.schema().settings.casting_budget / 16;
        let found = solver::list_required(&due_try.problem(self.world, &rules), LISTED, budget);
        self.want(&due_try.situation, &found.casts);
    }

    /// Brings forward the anchors of casts that want the same people, and then those of their own rivals, so that all
    /// are weighed together. The weightiest situations are asked first, since the searches may run out.
    pub fn add_rivals(&mut self) {
        let (scenes, world, mut searches) = (self.scenes, self.world, RIVAL_SEARCHES);
        let open_round = |situation: &Situation| {
            scenes.try_schedule.round(&situation.name).filter(|round| round.is_open(world.now()))
        };
        while !self.newly_wanted.is_empty() {
            let people = std::mem::take(&mut self.newly_wanted);
            for situation in &scenes.situation_library.rivals {
                let Some(round) = open_round(situation) else { continue };
                searches = searches.saturating_sub(self.add_casts_with(&people, situation, round));
                if searches == 0 {
                    return;
                }
            }
        }
    }

    /// Returns how many searches that took.
    fn add_casts_with(&mut self, people: &EntitySet, situation: &'a Arc<Situation>, round: &'a Round) -> usize {
        let (world, mut searches) = (self.world, 0);
        let Some(role) = situation.pattern.role(&round.role) else { return 0 };
        if self.scenes.capacity_since(world, situation, round.began) == 0 {
            return 0;
        }
        let rules = LiveRules::automatic(self.scenes, world, situation);
        let problem = CastProblem::new(&situation.pattern, world).rules(&rules);
        let awaited: EntitySet = people.iter().filter(|person| round.awaits(*person, world.now())).collect();
        for (seat, _) in situation.pattern.roles().iter().enumerate().filter(|(_, seat)| seat.reserve && seat.min > 0) {
            let people = if seat == role && !situation.pattern.roles()[role].group { &awaited } else { people };
            if !problem.may_seat_any(seat, people) {
                continue;
            }
            searches += 1;
            let mut casts = solver::list_required(&problem.clone().focus(seat, people), LISTED, RIVAL_BUDGET).casts;
            let is_awaited = |anchor: &EntityId| round.awaits(*anchor, world.now());
            casts.retain(|cast| cast.members[role].iter().all(is_awaited));
            self.want(situation, &casts);
            self.add(situation, round, role, casts.iter().flat_map(|cast| &cast.members[role]).copied());
        }
        searches
    }

    fn want(&mut self, situation: &Situation, casts: &[Cast]) {
        let seats = casts.iter().flat_map(|cast| situation.pattern.roles().iter().zip(&cast.members));
        for member in seats.filter(|(role, _)| role.reserve).flat_map(|(_, members)| members) {
            if !situation.is_overlay() && self.wanted.insert(*member) {
                self.newly_wanted.insert(*member);
            }
        }
    }

    fn add(
        &mut self,
        situation: &'a Arc<Situation>,
        round: &'a Round,
        role: usize,
        found: impl Iterator<Item = EntityId>,
    ) {
        for anchor in found {
            let new = || Anchors { situation, round, role, all: EntitySet::default(), early: Vec::new() };
            let anchors = self.anchors.entry(&situation.name).or_insert_with(new);
            if anchors.all.insert(anchor) && round.awaits(anchor, self.world.now()) {
                anchors.early.push(anchor);
            }
        }
    }

    /// Each try, with the anchors that it takes ahead of their turns.
    pub fn finish(self) -> Vec<(DueTry, Vec<EntityId>)> {
        let due_try = |Anchors { situation, round, role, all, early }| {
            let most = self.scenes.capacity_since(self.world, situation, round.began).min(round.left as usize);
            (DueTry::automatic(self.scenes, self.world, situation, most).in_round(round.began, role, all), early)
        };
        self.anchors.into_values().map(due_try).collect()
    }
}

fn members(districts: &[usize]) -> EntitySet {
    EntitySet::of_words(districts.iter().flat_map(|district| district * DISTRICT / 64..(district + 1) * DISTRICT / 64))
}
