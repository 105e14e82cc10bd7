//! A steered walk, a tenth of a second at a time: along its way, round others, and never into a wall.
//!
//! The others are avoided by reciprocal velocity obstacles. Those can hold everyone still, so a lack of progress is noticed.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use smallvec::SmallVec;
use world_model::{EntityId, Kind, Pos, Time, World};

use super::Turn;
use crate::state::{SteeredWalk, Walk};

const STEP: Time = Time::from_millis(100);
const RADIUS: f64 = 0.3;
/// How far it looks for others, and how many of them it heeds.
const RANGE: f64 = 3.0;
const MOST_NEIGHBOURS: usize = 8;
const AVOIDANCE: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.5, obstacle_time_horizon: 1.0 };
/// It is held up if it has got no `PROGRESS` nearer in `PATIENCE`. It then pushes through for as long.
const PROGRESS: f64 = 0.25;
const PATIENCE: Time = Time::from_millis(2_000);
/// Everyone bears a little to the right of others, so that two who meet head on pass.
const BIAS: f64 = -0.1;

fn offset(from: Pos, to: Pos) -> Vec2 {
    Vec2::new((to.0[0] - from.0[0]) as f32, (to.0[1] - from.0[1]) as f32)
}

fn velocity(world: &World, entity: EntityId) -> Vec2 {
    world.stretch(entity).map_or(Vec2::ZERO, |stretch| {
        offset(stretch.from, stretch.to) / (stretch.until - stretch.since).seconds().max(0.001) as f32
    })
}

fn is_body(world: &World, entity: EntityId) -> bool {
    (world.of_kind(Kind::Npc).contains(entity) || world.of_kind(Kind::Player).contains(entity))
        && !world.is_dead(entity)
}

/// The velocity nearest to `wanted` that runs into nobody. Positions are measured from the walker, since they are only `f32`.
fn avoiding(world: &World, me: EntityId, walk: &Walk, wanted: Vec2, seconds: f32) -> Vec2 {
    let mut near = SmallVec::<[(u32, EntityId, Vec2); 24]>::new();
    world.each_perhaps_within(walk.from, RANGE, |other, _| {
        if let Some(pos) =
            world.pos(other).filter(|pos| pos.dist(walk.from) <= RANGE && other != me && is_body(world, other))
        {
            near.push((offset(walk.from, pos).length_squared().to_bits(), other, offset(walk.from, pos)));
        }
    });
    if near.is_empty() {
        return wanted;
    }
    near.sort_unstable_by_key(|(gap, other, _)| (*gap, *other));
    let own = Agent {
        position: Vec2::ZERO,
        velocity: velocity(world, me),
        radius: RADIUS as f32,
        avoidance_responsibility: 1.0,
    };
    let agent = |&(_, other, mut position): &(u32, EntityId, Vec2)| {
        let velocity = velocity(world, other);
        // The library would draw a direction here, and with no seed.
        if (own.velocity - velocity - position / seconds).length() < 1e-3 {
            position.x += if other < me { -0.01 } else { 0.01 };
        }
        let gives_way = velocity != Vec2::ZERO && world.profile(other).detail == world_model::world::Detail::Steered;
        Cow::Owned(Agent { position, velocity, radius: RADIUS as f32, avoidance_responsibility: f32::from(gives_way) })
    };
    let others: SmallVec<[_; MOST_NEIGHBOURS]> = near.iter().take(MOST_NEIGHBOURS).map(agent).collect();
    let (sin, cos) = libm::sincos(BIAS);
    let found = own.compute_avoiding_velocity(
        &others,
        &[],
        Vec2::new(cos as f32, sin as f32).rotate(wanted),
        walk.speed as f32,
        seconds,
        &AVOIDANCE,
    );
    if found.is_finite() { found } else { wanted }
}

impl Turn<'_> {
    /// Gives a steered walk its next step, if it has any way left. Returns false if it ends short, because others stand there.
    pub(super) fn steer(&mut self, index: usize) -> bool {
        let target = self.target(index);
        let Some(mut walk) = self.body.actions[index].walk.take() else { return true };
        let goes_on = walk.steered.take().is_none_or(|mut steered| {
            let goes_on = self.step(&mut walk, &mut steered, target);
            walk.steered = Some(steered);
            goes_on
        });
        self.body.actions[index].walk = Some(walk);
        goes_on
    }

    fn step(&mut self, walk: &mut Walk, steered: &mut SteeredWalk, target: EntityId) -> bool {
        let (world, here, until) = (&*self.world, walk.from, self.now.next_multiple(STEP));
        let (ground, seconds, path) = (&world.schema().ground, (until - self.now).seconds(), &mut steered.path);
        let stride = walk.speed * seconds;
        while let [.., after, next] = path[..]
            && (here == next || (here.dist(next) < 1.0 + stride && ground.sees(here, after)))
        {
            path.pop();
        }
        let Some(&next) = path.last().filter(|next| **next != here) else {
            path.clear();
            return true;
        };
        // Others have pushed it round a corner.
        if !ground.sees(here, next)
            && let Some(back) = ground.way(here, next, &mut 0)
        {
            path.extend(back.into_iter().rev().skip(1));
        }
        let next = path[path.len() - 1];
        let left = here.dist(next) + path.windows(2).map(|pair| pair[0].dist(pair[1])).sum::<f64>();
        if left < steered.best.0 - PROGRESS {
            steered.best = (left, self.now);
        }
        let is_held_up = self.now >= steered.best.1 + PATIENCE;
        let has_met = is_body(world, target) && world.pos(target).is_some_and(|pos| pos.dist(here) <= 3.0 * RADIUS);
        if has_met || (is_held_up && world.exists(target) && (left < RANGE || world.encloses(target, here))) {
            return false;
        }
        if is_held_up {
            (steered.best.1, steered.pushes_until) = (self.now, self.now + PATIENCE);
        }
        // It slows down as it arrives.
        let pace = if path.len() == 1 { walk.speed.min((2.0 * left).max(walk.speed / 3.0)) } else { walk.speed };
        let share = pace * seconds / here.dist(next);
        let straight = if share >= 1.0 { next } else { here.towards(next, share) };
        let mut to = straight;
        if self.now >= steered.pushes_until && share < 1.0 {
            let step = avoiding(world, self.me, walk, offset(here, straight) / seconds as f32, seconds as f32)
                * seconds as f32;
            let moved = |[x, y]: [f32; 2], scale: f64| {
                Pos([here.0[0] + f64::from(x) * scale, here.0[1] + f64::from(y) * scale, straight.0[2]])
            };
            // It slides along a wall that it would come too near.
            let is_free = |step: &[f32; 2]| ground.sees(here, moved(*step, 2.0)) && ground.is_open(moved(*step, 1.0));
            to = [step.to_array(), [step.x, 0.0], [0.0, step.y]]
                .into_iter()
                .find(is_free)
                .map_or(straight, |step| moved(step, 1.0));
        }
        walk.since = self.now;
        walk.ahead.push((Pos(to.0.map(|coordinate| coordinate.clamp(-Pos::LIMIT, Pos::LIMIT) + 0.0)), until));
        true
    }
}
