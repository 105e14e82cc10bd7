//! Walks that the service plays: from stretch to stretch, and after a target that moves.

use smallvec::SmallVec;
use world_model::base::Stretch;
use world_model::world::Detail;
use world_model::{Aspect, EntityId, Kind, Pos, Reads, Time, Topic, Value, World};

use super::{TURN_WORK, Turn};
use crate::library::{Leg, Legs};
use crate::state::{ActionResult, Doorway, Progress, RunningAction, SteeredWalk, Walk};

/// How often a walker changes his aim at one instant.
const MOST_REAIMS: u32 = 20;

/// Where to walk to, and for a target that is walking, when it will be there.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub point: Pos,
    meeting: Option<Time>,
}

impl Aim {
    fn at(point: Pos) -> Self {
        Self { point, meeting: None }
    }
}

/// Whether one who visits a place has to walk there. Nobody walks to a place that is nowhere.
pub(crate) fn must_walk(world: &World, npc: EntityId, place: EntityId) -> bool {
    world.pos(place).is_some() && !world.inside(npc, place) && world.kind(npc) == Kind::Npc
}

/// The earliest time, from `now` on, at which one who sets out `from` there in a straight line can be where a walker is.
fn meeting(from: Pos, speed: f64, stretch: &Stretch, now: Time) -> Option<Time> {
    let (there, seconds) = (stretch.at(now), (stretch.until - stretch.since).seconds());
    let (mut a, mut b, mut c) = (-speed * speed, 0.0, 0.0);
    for axis in 0..3 {
        let (gap, velocity) = (there.0[axis] - from.0[axis], (stretch.to.0[axis] - stretch.from.0[axis]) / seconds);
        (a, b, c) = (a + velocity * velocity, b + gap * velocity, c + gap * gap);
    }
    // The least root of a t^2 + 2 b t + c that is not negative, in a form that holds for equal speeds too.
    let wait = if c == 0.0 { 0.0 } else { c / ((b * b - a * c).sqrt() - b) };
    Some(now + Time::from_millis((wait * 1000.0).ceil() as i64)).filter(|time| wait >= 0.0 && *time <= stretch.until)
}

/// Where a walk has got to.
pub(super) struct Stride {
    /// `None` once it has come to its end.
    pub stretch: Option<Stretch>,
    /// Its last point, and when that is reached.
    end: (Pos, Time),
    came_through: bool,
    /// Whether a steered NPC has come as near as others let it.
    is_crowded_out: bool,
}

/// The way without its last `length`. It keeps a first leg, however short.
pub(super) fn cut_short(from: Pos, mut legs: Legs, mut length: f64) -> Legs {
    while length > 0.0
        && let Some(last) = legs.pop()
    {
        let before = legs.last().map_or(from, |leg| leg.to);
        if last.length > length || legs.is_empty() || last.door.is_some() {
            let left = if last.door.is_some() { last.length } else { (last.length - length).max(0.0) };
            legs.push(Leg {
                to: if left == last.length { last.to } else { before.towards(last.to, left / last.length) },
                length: left,
                ..last
            });
            break;
        }
        length = (length - last.length).max(f64::MIN_POSITIVE);
    }
    legs
}

pub(crate) fn walking_time(length: f64, speed: f64) -> Time {
    if length == 0.0 { Time::ZERO } else { Time::from_seconds(length / speed) }
}

impl Turn<'_> {
    pub fn way(&self, from: Pos, to: Pos) -> Option<Legs> {
        self.schedule_queries.way(self.world, self.me, from, to, &mut Reads::default())
    }

    /// As `way`, and the search counts against the NPC's work at this instant.
    pub fn plan_way(&mut self, from: Pos, to: Pos) -> Option<Legs> {
        let mut work = 0;
        let way = self.schedule_queries.counted_way(self.world, self.me, [from, to], &mut Reads::default(), &mut work);
        self.spend((work / 16).min(1_000) as u32);
        way
    }

    pub(super) fn speed(&self, index: usize) -> f64 {
        let action = &self.body.actions[index];
        // It is the last parameter of every action that moves.
        let given =
            (action.def.walks || action.def.motion.is_some()).then(|| action.positive(action.def.params.len() - 1));
        given.flatten().unwrap_or(self.world.profile(self.me).speed)
    }

    fn within(&self, index: usize) -> f64 {
        let action = &self.body.actions[index];
        action.positive(1).filter(|_| action.threshold.is_none()).unwrap_or(0.0)
    }

    /// Tells the game how the service would go round the walls.
    pub fn show_way(&mut self, index: usize) {
        let action = &mut self.body.actions[index];
        if self.world.schema().ground.is_empty() || !action.def.walks {
            return action.details.iter_mut().for_each(|details| details.way.clear());
        }
        let legs =
            self.world.pos(self.me).zip(self.goal_at(index, self.now)).and_then(|(from, to)| self.plan_way(from, to));
        self.body.actions[index].details.get_or_insert_default().way =
            legs.iter().flatten().map(|leg| leg.to).collect();
    }

    /// A target that is walking is met on its way, or else followed to the end of its stretch. One who need only come near it heads for where it is.
    pub fn aim_at(&self, target: &Value, speed: f64, within: f64) -> Option<Aim> {
        if within > 0.0 || target.pos().is_some() {
            return target.pos().or(self.world.pos(target.entity())).map(Aim::at);
        }
        let target = target.entity();
        let Some((stretch, from)) = self.world.stretch(target).zip(self.world.pos(self.me)) else {
            return self.world.pos(target).map(Aim::at);
        };
        let meeting = meeting(from, speed, stretch, self.now);
        Some(Aim { point: meeting.map_or(stretch.to, |time| stretch.at(time)), meeting })
    }

    /// Nobody for a walk to a door.
    pub(super) fn target(&self, index: usize) -> EntityId {
        let action = &self.body.actions[index];
        action.args.first().filter(|_| action.threshold.is_none()).map(|target| target.entity()).unwrap_or_default()
    }

    /// Where a walk's target will be at some time, for all that is known now.
    pub(super) fn goal_at(&self, index: usize, time: Time) -> Option<Pos> {
        let (threshold, target) = (self.body.actions[index].threshold.as_deref().copied(), self.target(index));
        threshold
            .or_else(|| self.body.actions[index].args.first()?.pos())
            .or_else(|| self.world.stretch(target).map(|stretch| stretch.at(time)).or(self.world.pos(target)))
    }

    /// Sets out again from where the NPC is. One that is nowhere turns up at the target.
    pub fn plan_walk(&mut self, index: usize, deadline: Option<Time>) {
        if self.target(index) == self.me {
            self.halt_walk(index);
        }
        // A new stretch takes the place of the old, which spares the spatial index a halt between them.
        let was_walking = self.body.actions[index].walk.take().is_some();
        self.find_way(index, deadline);
        if was_walking && self.body.actions[index].walk.is_none() {
            self.stand_still();
        }
    }

    fn find_way(&mut self, index: usize, deadline: Option<Time>) {
        // One who has been let through a door gets to its far side first, or the new way would stop at it again.
        let doorway = &mut self.body.actions[index].doorway;
        let rest =
            |way: &Doorway| Some(Leg { to: way.beyond, length: way.left_from(self.world.pos(self.me)?)?, door: None });
        match doorway.as_deref().and_then(rest) {
            Some(rest) => return self.set_out(index, &[rest], None, deadline),
            None => *doorway = None,
        }
        let threshold = self.body.actions[index].threshold.as_deref().copied();
        let aim = threshold
            .map(Aim::at)
            .or_else(|| self.aim_at(self.body.actions[index].args.first()?, self.speed(index), self.within(index)));
        let legs = aim.and_then(|aim| self.plan_way(self.world.pos(self.me).unwrap_or(aim.point), aim.point));
        let legs = legs.as_deref().unwrap_or_default();
        if legs
            .iter()
            .filter_map(|leg| leg.door.as_ref())
            .any(|door| self.schedule_queries.door(self.world, door).is_some())
        {
            return self.body.actions[index].end(ActionResult::Rerouted);
        }
        self.set_out(index, legs, aim, deadline);
    }

    /// An NPC has one pair of legs, so its other walks wait until this one is over.
    pub fn set_out(&mut self, index: usize, legs: &[Leg], aim: Option<Aim>, deadline: Option<Time>) {
        // A target that walks on will be further off by then.
        let spared = aim.map_or(0.0, |_| self.within(index))
            * if self.world.stretch(self.target(index)).is_some() { 0.5 } else { 1.0 };
        let shorter = self.world.pos(self.me).filter(|_| spared > 0.0).map(|from| cut_short(from, legs.into(), spared));
        if self.lay_walk(index, shorter.as_deref().unwrap_or(legs), self.speed(index), aim, deadline) {
            self.advance_walk(index, false);
        }
    }

    /// Gives an action its walk, or ends it if there can be none.
    pub(super) fn lay_walk(
        &mut self,
        index: usize,
        legs: &[Leg],
        speed: f64,
        aim: Option<Aim>,
        deadline: Option<Time>,
    ) -> bool {
        let mut length = 0.0;
        let mut reach = |leg: &Leg| {
            length += leg.length;
            (leg.to, self.now + walking_time(length, speed))
        };
        let mut ahead: SmallVec<_> = legs.iter().map(&mut reach).collect();
        if let ([(end, arrival)], Some(Aim { point, meeting: Some(time) })) = (&mut ahead[..], aim)
            && *end == point
        {
            *arrival = time;
        }
        // One whose own tree has just removed it cannot be put anywhere.
        let last = ahead.last().filter(|(_, arrival)| *arrival != Time::NEVER && self.world.exists(self.me));
        let Some(&(end, arrival)) = last else {
            self.body.actions[index].end(ActionResult::NoWay);
            return false;
        };
        ahead.reverse();
        for other in self.body.actions.iter_mut().filter(|other| other.walk.is_some()) {
            (other.walk, other.due) = (None, Time::NEVER);
        }
        let from = self.world.pos(self.me).unwrap_or(end);
        // A leg that does not take as long as it is cannot be steered along, and nor can one through a wall.
        let starts = [from].into_iter().chain(legs.iter().map(|leg| leg.to));
        let is_plain = |(start, leg): (Pos, &Leg)| {
            (leg.length - start.dist(leg.to)).abs() < 1e-3 && self.world.schema().ground.sees(start, leg.to)
        };
        let steered = (self.is_steered(index) && starts.zip(legs).all(is_plain)).then(|| {
            let path = std::mem::take(&mut ahead).into_iter().map(|(point, _)| point).collect();
            Box::new(SteeredWalk { path, best: (f64::MAX, self.now), pushes_until: Time::ZERO })
        });
        let deadline = deadline.unwrap_or(arrival + self.world.schema().settings.action_timeout);
        self.body.actions[index].walk = Some(Box::new(Walk {
            from,
            since: self.now,
            speed,
            ahead,
            deadline,
            ground: self.world.schema().ground.digest,
            steered,
        }));
        true
    }

    fn is_steered(&self, index: usize) -> bool {
        self.world.profile(self.me).detail == Detail::Steered && self.body.actions[index].doorway.is_none()
    }

    /// Whether the NPC is where its walk has it, and no wall nor its level of detail has changed.
    pub(super) fn is_on_course(&self, index: usize, walk: &Walk) -> bool {
        self.world.stretch(self.me) == walk.stretch().as_ref()
            && walk.ground == self.world.schema().ground.digest
            && walk.steered.is_some() == self.is_steered(index)
    }

    /// Takes up the latest walk that has waited for another.
    #[inline]
    pub fn resume_walk(&mut self) {
        let is_walk =
            |action: &RunningAction| action.def.walks && !action.by_game && action.progress == Progress::Running;
        let actions = &self.body.actions;
        if actions.iter().all(|action| action.walk.is_none())
            && let Some(index) = actions.iter().rposition(is_walk)
        {
            self.plan_walk(index, None);
            self.again();
        }
    }

    /// Goes on with a walk, or sets out again if the NPC has been moved or its speed has changed.
    pub fn walk_on(&mut self, index: usize) {
        let Some(walk) = &self.body.actions[index].walk else { return };
        if self.is_on_course(index, walk) && self.speed(index) == walk.speed {
            // Two who head for each other could go on answering each other's turns.
            self.advance_walk(index, self.body.spent < MOST_REAIMS * TURN_WORK);
        } else {
            self.plan_walk(index, None);
        }
    }

    /// Begins the stretch that the NPC has come to, or puts it at its walk's end.
    pub(super) fn stride(&mut self, index: usize) -> Option<Stride> {
        let action = &mut self.body.actions[index];
        let (walk, mut came_through) = (action.walk.as_mut()?, false);
        while let Some((point, time)) = walk.ahead.last().copied().filter(|(_, time)| *time <= self.now) {
            (walk.from, walk.since) = (point, time);
            walk.ahead.pop();
            came_through |= action.doorway.take().is_some();
        }
        let is_crowded_out = walk.ahead.is_empty() && walk.steered.is_some() && !self.steer(index);
        let walk = self.body.actions[index].walk.as_ref()?;
        let steered_to = walk.steered.as_ref().and_then(|steered| steered.path.first()).filter(|_| !is_crowded_out);
        let steered_end = steered_to.map(|end| (*end, self.now + walking_time(walk.from.dist(*end), walk.speed)));
        let (stretch, end) =
            (walk.stretch(), steered_end.or(walk.ahead.first().copied()).unwrap_or((walk.from, self.now)));
        match stretch {
            Some(stretch) => self.world.walk(self.me, stretch),
            None => self.world.set_pos(self.me, Some(end.0)),
        }
        Some(Stride { stretch, end, came_through, is_crowded_out })
    }

    /// Goes on to the next stretch, turns after a target that has moved, or ends the walk.
    fn advance_walk(&mut self, index: usize, may_reaim: bool) {
        let Some(Stride { stretch, end: (end, arrival), came_through, is_crowded_out }) = self.stride(index) else {
            return;
        };
        let (action, within) = (&self.body.actions[index], self.within(index));
        let Some(walk) = &action.walk else { return };
        // Between two waypoints a new way would lead back to the nearer, and one that turns at every frame gets nowhere.
        let is_due = walk
            .steered
            .as_ref()
            .map_or(walk.ahead.len() == 1 || walk.since == self.now, |_| self.now.millis() % 1000 == 0);
        let (may_turn, deadline) = (action.doorway.is_none() && is_due, walk.deadline);
        let is_at = |goal: Pos| goal == end || (within > 0.0 && goal.dist(end) <= within + 1e-6);
        match (stretch, self.goal_at(index, arrival)) {
            (None, None) => self.body.actions[index].end(ActionResult::NoWay),
            (None, Some(goal)) if is_at(goal) || is_crowded_out => {
                self.body.actions[index].end(ActionResult::Succeeded)
            }
            (None, Some(_)) if came_through => self.plan_walk(index, Some(deadline)),
            (None, Some(_)) => self.chase(index, deadline),
            (Some(_), Some(goal)) if !is_at(goal) && may_turn && may_reaim => self.chase(index, deadline),
            (Some(stretch), _) => {
                self.body.actions[index].due = stretch.until;
                let target = self.target(index);
                if self.world.exists(target) && matches!(self.world.kind(target), Kind::Npc | Kind::Player) {
                    self.wake.reads.add(Topic::of(target, Aspect::POS));
                }
            }
        }
    }

    fn chase(&mut self, index: usize, deadline: Time) {
        if self.now < deadline {
            return self.plan_walk(index, Some(deadline));
        }
        self.halt_walk(index);
        self.body.actions[index].end(ActionResult::Outrun);
    }

    /// Ends a walk's stretch where the NPC has got to.
    pub fn halt_walk(&mut self, index: usize) {
        if self.body.actions[index].walk.take().is_some() {
            self.stand_still();
        }
    }

    pub fn stand_still(&mut self) {
        self.world.set_pos(self.me, self.world.pos(self.me));
    }
}
