//! Which tries look at the whole world at once, and which are spread over a round.

use std::sync::Arc;

use solver::CastProblem;
use world_model::{Eval, Kind, Name, Rng, Time, World};

use super::LiveRules;
use crate::spec::{CountedBy, PacingSpan, Situation};
use crate::state::{DISTRICT, LONGEST_CYCLE, NEIGHBOURS, Round, Scenes};

/// The work that the tries which begin at one instant may do at once, in anchors looked at.
const AT_ONCE: usize = 1 << 16;
/// A world is busy if its NPCs times its automatic situations are more than this. Its rounds may then last longer than
/// a minute, and far less is tried at once.
const BUSY: usize = 1 << 18;
const AT_ONCE_IF_BUSY: usize = 1 << 11;
/// Districts share a turn until it has about so many anchors.
const ANCHORS_IN_A_TURN: usize = 128;
/// In a long round, a turn that is wider than `NEIGHBOURS` has about so many anchors. After a long wait most rare
/// anchors have a cast, and starting `ANCHORS_IN_A_TURN` scenes at once would hold up a frame.
const ANCHORS_IN_A_WIDE_TURN: usize = 8;
/// Starting a scene counts as looking at so many.
const START: usize = 7;
/// A cap of so few scenes is likely to be reached within a round.
const TIGHT_CAP: usize = 1000;
/// With a cooldown this long for its members, a try that comes a minute late costs a situation few scenes.
const LONG_COOLDOWN: Time = Time::MINUTE.times(10);

impl Situation {
    /// How many scenes one try may start, given its capacity.
    pub(super) fn most_in_a_try(&self, capacity: usize) -> usize {
        let reserves_anybody = self.pattern.roles().iter().any(|role| role.reserve && role.max > 0);
        if reserves_anybody { capacity } else { capacity.min(1) }
    }

    /// Whether, by the clock alone, `when` holds at the end of each minute of this span.
    fn when_holds_after(&self, world: &World, span: Time) -> bool {
        let mut ends =
            (1..=span.millis() / Time::MINUTE.millis()).map(|n| world.now() + Time::MINUTE.times(n) - Time::TICK);
        let holds = |world: World| self.when.iter().all(|condition| Eval::new(&world, &[]).holds(condition));
        self.when.is_empty() || ends.all(|end| holds(world.at(end)))
    }

    /// Whether its cooldown sets how often it plays, so that trying it less often makes it late but no rarer.
    fn is_paced_by_cooldown(&self) -> bool {
        let is_long = |span| matches!(span, PacingSpan::Within(span) if span >= LONG_COOLDOWN);
        let mut own =
            self.rules.iter().filter(|rule| matches!(&rule.counted, CountedBy::Each(roles) if !roles.is_empty()));
        self.chance == 1.0 && own.any(|rule| rule.times == 1 && is_long(rule.span))
    }
}

impl Scenes {
    /// Begins a round for each of these that is too much work to try at once, the largest first. Returns the others
    /// that could start anything, each with the most scenes that it may.
    pub(super) fn begin_tries<'s>(
        &mut self,
        world: &World,
        beginning: &[&'s Arc<Situation>],
    ) -> Vec<(&'s Arc<Situation>, usize)> {
        let most = |situation: &Situation| situation.most_in_a_try(self.capacity(world, situation, |_| ()));
        let mut tries: Vec<_> = beginning.iter().map(|situation| (*situation, most(situation), None)).collect();
        if world.is_large() && !tries.is_empty() {
            let automatic = self.situation_library.situations().filter(|situation| situation.auto).count();
            let is_busy = automatic * world.of_kind(Kind::Npc).len() > BUSY;
            let work = |(situation, most, _): &(&Arc<Situation>, usize, _)| {
                let anchors =
                    (*most > 0).then(|| self.with_problem(world, situation, |problem| problem.fewest_anchors()));
                anchors.flatten().map_or(0, |anchors| anchors + START * anchors.min(*most))
            };
            let (mut by_work, mut total): (Vec<_>, _) = (tries.iter().map(work).zip(0..).collect(), 0);
            by_work.sort_unstable();

            for (work, place) in by_work {
                total += work;
                let (situation, most, round) = &mut tries[place];
                *round = (total > if is_busy { AT_ONCE_IF_BUSY } else { AT_ONCE })
                    .then(|| self.new_round(world, situation, *most, is_busy))
                    .flatten();
            }
        }
        let whole = tries.into_iter().filter_map(|(situation, most, round)| {
            let is_whole = most > 0 && round.is_none();
            self.try_schedule.set_round(&situation.name, round);
            is_whole.then_some((situation, most))
        });
        whole.collect()
    }

    fn with_problem<T>(&self, world: &World, situation: &Situation, ask: impl FnOnce(CastProblem) -> T) -> T {
        ask(CastProblem::new(&situation.pattern, world).rules(&LiveRules::automatic(self, world, situation)))
    }

    fn anchor_role_and_width(&self, world: &World, situation: &Situation, waits_long: bool) -> Option<(Name, u32)> {
        let roles = situation.pattern.roles();
        // A cast of embodied NPCs then has an embodied anchor, and is tried on time.
        let takes_npcs = |role: usize| roles[role].kinds.contains(&Kind::Npc);
        let (role, anchors) = self.with_problem(world, situation, |problem| problem.anchor_role(takes_npcs))?;
        Some((roles[role].name.clone(), turn_width(anchors, world.of_kind(Kind::Npc).len(), waits_long)))
    }

    fn new_round(&self, world: &World, situation: &Situation, most: usize, is_busy: bool) -> Option<Round> {
        let (now, every) = (world.now(), situation.every);
        let last = self.try_schedule.round(&situation.name);
        let (mut cycle, mut shift) = (every.min(if is_busy { LONGEST_CYCLE } else { Time::MINUTE }), Time::ZERO);
        // A scene must not start long after its `when` is over.
        if cycle > Time::MINUTE && !situation.when_holds_after(world, cycle) {
            cycle = Time::MINUTE;
        }
        // The first round has every district, so that a `when` which is soon over reaches them all.
        let may_be_late =
            every <= Time::MINUTE && last.is_some() && most > TIGHT_CAP && situation.is_paced_by_cooldown();
        let takes_half = may_be_late && is_busy && every.times(2) > Time::MINUTE;
        if may_be_late {
            cycle = every.times(if takes_half { 2 } else { Time::MINUTE.millis() / every.millis() });
        }
        if most <= TIGHT_CAP {
            // Otherwise the same district would always be first in line.
            shift = Round::random_shift(Rng::keyed(world.seed(), "district", 0, now).bits());
        } else if every < cycle {
            // Half of the situations begin with the other half, so that all turns are about as much work.
            let origin = if takes_half { every.times((situation.name.digest() % 2) as i64) } else { Time::ZERO };
            shift = Time::from_millis((origin - now).millis().rem_euclid(cycle.millis()));
        }
        // With another role in the middle of a cycle, some casts would be in none of its turns.
        let mid_cycle = every < cycle && shift != Time::ZERO;
        let (role, width) = match last.filter(|_| mid_cycle) {
            Some(last) => (last.role.clone(), last.width),
            None => {
                let waits_long = every > Time::MINUTE && cycle > Time::MINUTE && most > TIGHT_CAP;
                self.anchor_role_and_width(world, situation, waits_long)?
            }
        };
        // Districts then have other turns, and some would be more than a minute late.
        if takes_half && last.is_some_and(|last| (&last.role, last.width) != (&role, width)) {
            cycle = every;
        }
        let (districts, left) = (world.numbered().div_ceil(DISTRICT) as u32, most as u64);
        let round = Round { began: now, role, districts, width, cycle, shift, left, early: Vec::new() };
        Some(round.with_turns_of(situation.name.digest()))
    }
}

/// How many districts share a turn. Every turn costs something, even one with no anchor in it.
fn turn_width(anchors: usize, npcs: usize, waits_long: bool) -> u32 {
    let in_neighbours = (NEIGHBOURS * DISTRICT * anchors / npcs).max(1);
    let width = NEIGHBOURS * ANCHORS_IN_A_TURN / in_neighbours;
    let widest = NEIGHBOURS.max(ANCHORS_IN_A_WIDE_TURN * npcs / (DISTRICT * anchors.max(1)));
    let width = if waits_long { width.clamp(1, widest) } else { width.max(NEIGHBOURS) };
    width.next_power_of_two() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_round_has_no_more_turns_than_its_anchors_need() {
        let npcs = 100_000usize;
        for anchors in [0, 1, 20, 100, 500, 2_000, 20_000, npcs] {
            let turns = npcs.div_ceil(DISTRICT * turn_width(anchors, npcs, true) as usize);
            assert!(turns <= 2 + anchors / 4, "{turns} turns for {anchors} anchors");
            let most = if anchors <= 2_000 { 16 } else { 128 };
            assert!(anchors / turns <= most, "{anchors} anchors in {turns} turns");
        }
    }
}
