//! `follow`, `flee` and `wander` as the service plays them: one short walk after another. A `go_to` comes before them.

use std::f64::consts::{PI, TAU};

use world_model::{Pos, Rng, Time};

use super::Turn;
use super::walks::{cut_short, walking_time};
use crate::library::Legs;
use crate::state::ActionResult;
use crate::tree::Motion;

/// How often a follower, and one who flees, looks at the other again.
const FOLLOW_LOOK: Time = Time::SECOND;
const FLEE_LOOK: Time = Time::from_millis(2_000);
/// A flock keeps to one goal for this long, and its members to within this distance of it.
const FLOCK_LOOK: Time = Time::from_millis(20_000);
const FLOCK_SPREAD: f64 = 2.0;
/// How far one wanders round a place that has no radius.
const WANDER_RADIUS: f64 = 5.0;
const ESCAPES: u32 = 16;

enum Plan {
    /// At this speed, and to look again by then.
    Walk(Legs, f64, Time),
    Rest(Time),
    End(ActionResult),
}

fn length(legs: &Legs) -> f64 {
    legs.iter().map(|leg| leg.length).sum()
}

/// How near a way comes to a point.
fn closest(from: Pos, legs: &Legs, point: Pos) -> f64 {
    let starts = [from].into_iter().chain(legs.iter().map(|leg| leg.to));
    let gap = |(a, b): (Pos, Pos)| {
        let along: f64 = (0..3).map(|axis| (point.0[axis] - a.0[axis]) * (b.0[axis] - a.0[axis])).sum();
        a.towards(b, (along / a.dist(b).powi(2).max(1e-12)).clamp(0.0, 1.0)).dist(point)
    };
    starts.zip(legs.iter().map(|leg| leg.to)).map(gap).fold(f64::MAX, f64::min)
}

impl Turn<'_> {
    pub(super) fn move_on(&mut self, index: usize, motion: Motion) {
        let actions = &self.body.actions;
        let has_walked = match &actions[index].walk {
            None if actions.iter().any(|other| other.walk.is_some()) => {
                return self.body.actions[index].due = Time::NEVER;
            }
            None if motion == Motion::Wander
                && actions[index].started < self.now
                && (self.now + Time::TICK..Time::NEVER).contains(&actions[index].due) =>
            {
                return;
            }
            None => false,
            Some(walk) if self.is_on_course(index, walk) && self.now < walk.deadline => {
                if self.keep_walking(index) {
                    return;
                }
                true
            }
            Some(_) => false,
        };
        self.halt_walk(index);
        let plan = match (self.world.pos(self.me), motion) {
            (None, _) => Plan::End(ActionResult::NoWay),
            (Some(here), Motion::Follow) => self.follow(index, here),
            (Some(here), Motion::Flee) => self.flee(index, here),
            (Some(here), Motion::Wander) => self.wander(index, here, has_walked),
        };
        match plan {
            Plan::End(result) => self.body.actions[index].end(result),
            Plan::Rest(until) => self.body.actions[index].due = until,
            Plan::Walk(legs, speed, until) => {
                if self.lay_walk(index, &legs, speed, None, Some(until)) && !self.keep_walking(index) {
                    self.halt_walk(index);
                    self.body.actions[index].due = self.now + Time::from_millis(100);
                }
            }
        }
    }

    /// Returns whether any of the walk is left.
    fn keep_walking(&mut self, index: usize) -> bool {
        let stretch = self.stride(index).and_then(|stride| stride.stretch);
        let action = &mut self.body.actions[index];
        stretch
            .zip(action.walk.as_ref())
            .map(|(stretch, walk)| stretch.until.min(walk.deadline))
            .map(|due| action.due = due)
            .is_some()
    }

    /// Takes up a motion that has waited for a walk, or has the follower watch for its target to move.
    #[inline]
    pub(super) fn resume_motion(&mut self) {
        let waits = |action: &crate::state::RunningAction| {
            action.def.motion.is_some() && !action.by_game && action.is_open() && action.due == Time::NEVER
        };
        if let Some(index) = self.body.actions.iter().rposition(waits) {
            self.play(index);
            if !self.body.actions[index].is_open() {
                self.again();
            }
        }
    }

    fn follow(&mut self, index: usize, here: Pos) -> Plan {
        let (action, target, until) = (&self.body.actions[index], self.target(index), self.now + FOLLOW_LOOK);
        let (behind, beside) =
            (action.positive(1).unwrap_or(0.0), action.args.get(2).map(|value| value.number().clamp(-1e6, 1e6)));
        let stretch = self.world.stretch(target).copied();
        let Some(there) = stretch.map(|stretch| stretch.at(until)).or(self.world.pos(target)) else {
            return Plan::End(ActionResult::NoWay);
        };
        // Where its place in a formation is in a wall, as at a gate, it falls into file: those on the left first.
        let in_file = behind + beside.map_or(0.0, |beside| if beside > 0.0 { 0.0 } else { -beside });
        let ground = &self.world.schema().ground;
        let place = beside.zip(self.world.facing(target)).and_then(|(beside, heading)| {
            let places = [
                there.moved(heading + PI, behind).moved(heading + PI / 2.0, beside),
                there.moved(heading + PI, in_file),
            ];
            places.into_iter().find(|place| ground.is_open(*place) && ground.sees(there, *place))
        });
        let goal = place.unwrap_or(there);
        let Some(legs) = self.short_way(here, goal) else { return Plan::End(ActionResult::NoWay) };
        let legs =
            cut_short(here, legs, if place.is_some() { 0.0 } else { libm::hypot(behind, beside.unwrap_or(0.0)) });
        if length(&legs) < 0.05 {
            self.wake.reads.add(world_model::Topic::of(target, world_model::Aspect::POS));
            return Plan::Rest(if stretch.is_some() { until } else { Time::NEVER });
        }
        // Behind one who walks, it takes until its next look, so that it does not stop and start.
        let even = if stretch.is_some() { length(&legs) / FOLLOW_LOOK.seconds() } else { f64::MAX };
        Plan::Walk(legs, self.speed(index).min(even), until)
    }

    /// Straight there if no wall is between, since roads are for journeys.
    fn short_way(&mut self, from: Pos, to: Pos) -> Option<Legs> {
        let direct = self
            .world
            .schema()
            .ground
            .way(from, to, &mut 0)
            .filter(|_| from.dist(to) < 30.0 || self.world.schema().ground.is_along(from, to));
        direct.map(|points| crate::library::legs_through(from, points)).or_else(|| self.plan_way(from, to))
    }

    fn flee(&mut self, index: usize, here: Pos) -> Plan {
        let (action, speed) = (&self.body.actions[index], self.speed(index));
        let (distance, started, threat) = (action.positive(1).unwrap_or(0.0), action.started, self.target(index));
        let Some(there) = self.goal_at(index, self.now).filter(|there| there.dist(here) < distance) else {
            return Plan::End(ActionResult::Succeeded);
        };
        if self.now > started + walking_time(distance, speed) + self.world.schema().settings.action_timeout {
            return Plan::End(ActionResult::Outrun);
        }
        // It flees from where the threat is going.
        let there = self.world.stretch(threat).map_or(there, |stretch| stretch.at(self.now + Time::from_millis(500)));
        let (away, gap) = (if there == here { TAU * self.rng().unit() } else { there.bearing(here) }, there.dist(here));
        let level = Pos([there.0[0], there.0[1], here.0[2]]);
        let (queries, mut best) = (self.schedule_queries, None::<(f64, Legs)>);
        for reach in
            [distance + 0.01, (distance + gap) / 2.0, gap + 2.0].into_iter().filter(|reach| *reach > gap + 0.001)
        {
            for turn in 0..ESCAPES {
                let angle =
                    TAU * f64::from(turn.div_ceil(2)) / f64::from(ESCAPES) * if turn % 2 == 0 { 1.0 } else { -1.0 };
                let Some(points) = self.world.schema().ground.way(here, level.moved(away + angle, reach), &mut 0)
                else {
                    continue;
                };
                let legs = crate::library::legs_through(here, points);
                let cost = queries.cost(self.world, self.me, here, &legs) + 10.0 * (gap - closest(here, &legs, there));
                let is_best_possible = turn == 0 && cost <= reach - gap + 1e-6;
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, legs));
                }
                if is_best_possible {
                    break;
                }
            }
            if let Some((_, legs)) = best {
                return Plan::Walk(legs, speed, self.now + FLEE_LOOK);
            }
        }
        Plan::End(ActionResult::NoWay)
    }

    fn wander(&mut self, index: usize, here: Pos, has_walked: bool) -> Plan {
        let (place, flock) =
            (self.target(index), self.body.actions[index].args.get(1).and_then(|flock| flock.text()).cloned());
        let Some(centre) = self.world.pos(place) else { return Plan::End(ActionResult::NoWay) };
        let (mut own, next_look) = (
            Rng::keyed(self.world.seed(), "wander", self.me.index() as u64, self.now),
            self.now.next_multiple(FLOCK_LOOK),
        );
        if has_walked {
            return Plan::Rest(if flock.is_some() {
                next_look
            } else {
                self.now + Time::from_seconds(2.0 + 8.0 * own.unit())
            });
        }
        let radius = Some(self.world.profile(place).radius).filter(|radius| *radius > 0.0);
        let round =
            |centre: Pos, radius: f64, rng: &mut Rng| centre.moved(TAU * rng.unit(), radius * rng.unit().sqrt());
        let mut shared = flock
            .map(|flock| Rng::keyed(self.world.seed(), "flock", flock.digest(), next_look).and(place.index() as u64));
        for _ in 0..16 {
            let goal = round(centre, radius.unwrap_or(WANDER_RADIUS), shared.as_mut().unwrap_or(&mut own));
            let fits = |point: &Pos| {
                self.world.schema().ground.is_open(*point) && (radius.is_none() || self.world.encloses(place, *point))
            };
            let spread = shared.is_some().then(|| round(goal, FLOCK_SPREAD, &mut own)).filter(fits);
            if let Some(legs) = Some(goal).filter(fits).and_then(|goal| self.short_way(here, spread.unwrap_or(goal))) {
                return Plan::Walk(legs, self.speed(index), if shared.is_some() { next_look } else { Time::NEVER });
            }
        }
        if self.world.inside(self.me, place) { Plan::Rest(next_look) } else { Plan::End(ActionResult::NoWay) }
    }
}
