//! A large world is tried a district at a time. They are drawn anew between rounds of tries.

use solver::{DistrictSplit, Problem};
use world_model::{EntityId, Kind, Rng, World};

use super::LiveRules;
use crate::spec::{CountedBy, Situation};
use crate::state::{Control, District, Districts, Scenes, most_districts};

/// How many candidates one try takes on.
const DISTRICT: usize = 1000;

impl Situation {
    pub(super) fn reserves_anybody(&self) -> bool {
        self.pattern.roles().iter().any(|role| role.reserve && role.max > 0)
    }
}

impl Districts {
    fn get(&self, number: u32, situation: &Situation) -> District {
        let first = (number as usize).checked_sub(1).map_or(EntityId::from_index(0), |before| self.cuts[before]);
        let end = self.cuts.get(number as usize).copied().unwrap_or(EntityId::NOBODY);
        District { number, focus: situation.pattern.role(&self.role).map(|role| (role, first..end)) }
    }
}

impl Scenes {
    /// The district to try now, or `None` if only a daily trigger is due. `open` says whether anything could start.
    pub(super) fn district_in_turn(&mut self, world: &World, situation: &Situation, open: bool) -> Option<District> {
        let (now, mut state) = (world.now(), self.try_schedule.states.get(&situation.name)?);
        let fresh = state.posted.is_some();
        if !fresh && state.next_slot(situation, self.counters.tried) > now {
            return None;
        }
        if fresh || state.slot(situation, now) == 0 {
            // New ones in the middle of a short `when` would leave out the same NPCs every day.
            let districts = match &state.districts {
                Some(districts) if districts.owed && open => Some(Districts { owed: false, ..districts.clone() }),
                before => self.divide(world, situation, before.is_none() || !open),
            };
            if districts != state.districts {
                self.try_schedule.states.edit(&situation.name)?.districts = districts;
                state = self.try_schedule.states.get(&situation.name)?;
            }
        }
        let Some(districts) = &state.districts else { return Some(District::default()) };
        let (mut number, of) = (state.slot(situation, now), state.slots());
        // Under a cap on the whole situation, the same district would always be first in line.
        let caps = |control: &Control| control.max_running.is_some() && control.select.matches(situation);
        if situation.rules.iter().any(|rule| rule.counted == CountedBy::All) || self.controls.values().any(caps) {
            number += Rng::keyed(world.seed(), "district", 0, state.round(situation, now)).below(of as usize) as u32;
        }
        Some(districts.get(number % of, situation))
    }

    fn divide(&self, world: &World, situation: &Situation, owed: bool) -> Option<Districts> {
        let (npcs, most) = (world.of_kind(Kind::Npc), most_districts(situation.every));
        let is_large = npcs.len() > DISTRICT && most > 1 && situation.reserves_anybody();
        let available = is_large.then(|| world.available(situation.priority).common(npcs)).filter(|n| *n > DISTRICT)?;
        let live = LiveRules::automatic(self, world, situation);
        let division =
            DistrictSplit::new(&Problem::new(&situation.pattern, world).rules(&live), available.div_ceil(DISTRICT))?;
        let role = &situation.pattern.roles()[division.role];
        let candidates = if role.reserve { division.candidates() } else { available };
        // Powers of two, so that situations with different numbers of districts still meet at the same instants.
        let districts = candidates.div_ceil(DISTRICT).next_power_of_two().clamp(2, most);
        Some(Districts { role: role.name.clone(), cuts: division.cuts(districts), owed })
    }
}
