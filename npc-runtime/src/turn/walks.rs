//! Walks that the service plays: from stretch to stretch, and after a target that moves.

use smallvec::SmallVec;
use world_model::base::Stretch;
use world_model::{Aspect, EntityId, Kind, Pos, Reads, Time, Topic, World};

use super::{TURN_WORK, Turn};
use crate::library::{Leg, Legs};
use crate::state::{ActionResult, Doorway, Progress, RunningAction, Walk};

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

impl Turn<'_> {
    pub fn way(&self, from: Pos, to: Pos) -> Option<Legs> {
        self.schedule_queries.way(self.world, self.me, from, to, &mut Reads::default())
    }

    pub fn walking_time(&self, length: f64) -> Time {
        if length == 0.0 { Time::ZERO } else { Time::from_seconds(length / self.world.profile(self.me).speed) }
    }

    /// A target that is walking is met on its way, or else followed to the end of its stretch.
    pub fn aim_at(&self, target: EntityId) -> Option<Aim> {
        let Some((stretch, from)) = self.world.stretch(target).zip(self.world.pos(self.me)) else {
            return self.world.pos(target).map(Aim::at);
        };
        let meeting = meeting(from, self.world.profile(self.me).speed, stretch, self.now);
        Some(Aim { point: meeting.map_or(stretch.to, |time| stretch.at(time)), meeting })
    }

    /// Nobody for a walk to a door.
    fn target(&self, index: usize) -> EntityId {
        let action = &self.body.actions[index];
        action.args.first().filter(|_| action.threshold.is_none()).map(|target| target.entity()).unwrap_or_default()
    }

    /// Where a walk's target will be at some time, for all that is known now.
    pub(super) fn goal_at(&self, index: usize, time: Time) -> Option<Pos> {
        let (threshold, target) = (self.body.actions[index].threshold.as_deref().copied(), self.target(index));
        threshold.or_else(|| self.world.stretch(target).map(|stretch| stretch.at(time)).or(self.world.pos(target)))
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
        let aim = threshold.map(Aim::at).or_else(|| self.aim_at(self.target(index)));
        let legs = aim.and_then(|aim| self.way(self.world.pos(self.me).unwrap_or(aim.point), aim.point));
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
        let mut length = 0.0;
        let mut reach = |leg: &Leg| {
            length += leg.length;
            (leg.to, self.now + self.walking_time(length))
        };
        let mut ahead: SmallVec<_> = legs.iter().map(&mut reach).collect();
        if let ([(end, arrival)], Some(Aim { point, meeting: Some(time) })) = (&mut ahead[..], aim)
            && *end == point
        {
            *arrival = time;
        }
        // One whose own tree has just removed it cannot be put anywhere.
        let last = ahead.last().filter(|(_, arrival)| *arrival != Time::NEVER && self.world.exists(self.me));
        let Some(&(end, arrival)) = last else { return self.body.actions[index].end(ActionResult::NoWay) };
        ahead.reverse();
        for other in self.body.actions.iter_mut().filter(|other| other.walk.is_some()) {
            (other.walk, other.due) = (None, Time::NEVER);
        }
        let (from, speed) = (self.world.pos(self.me).unwrap_or(end), self.world.profile(self.me).speed);
        let deadline = deadline.unwrap_or(arrival + self.world.schema().settings.action_timeout);
        self.body.actions[index].walk = Some(Box::new(Walk { from, since: self.now, speed, ahead, deadline }));
        self.advance_walk(index, false);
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
        if self.world.stretch(self.me) == walk.stretch().as_ref() && self.world.profile(self.me).speed == walk.speed {
            // Two who head for each other could go on answering each other's turns.
            self.advance_walk(index, self.body.spent < MOST_REAIMS * TURN_WORK);
        } else {
            self.plan_walk(index, None);
        }
    }

    /// Begins the stretch that the NPC has come to, or ends the walk.
    fn advance_walk(&mut self, index: usize, may_reaim: bool) {
        let action = &mut self.body.actions[index];
        let Some(walk) = &mut action.walk else { return };
        let mut came_through = false;
        while let Some((point, time)) = walk.ahead.last().copied().filter(|(_, time)| *time <= self.now) {
            (walk.from, walk.since) = (point, time);
            walk.ahead.pop();
            came_through |= action.doorway.take().is_some();
        }
        let (stretch, deadline) = (walk.stretch(), walk.deadline);
        let (end, arrival) = walk.ahead.first().copied().unwrap_or((walk.from, self.now));
        // Between two waypoints a new way would lead back to the nearer, and one that turns at every frame gets nowhere.
        let may_turn = action.doorway.is_none() && (walk.ahead.len() == 1 || walk.since == self.now);
        match stretch {
            Some(stretch) => self.world.walk(self.me, stretch),
            None => self.world.set_pos(self.me, Some(end)),
        }
        match (stretch, self.goal_at(index, arrival)) {
            (None, None) => self.body.actions[index].end(ActionResult::NoWay),
            (None, Some(goal)) if goal == end => self.body.actions[index].end(ActionResult::Succeeded),
            (None, Some(_)) if came_through => self.plan_walk(index, Some(deadline)),
            (None, Some(_)) => self.chase(index, deadline),
            (Some(_), Some(goal)) if goal != end && may_turn && may_reaim => self.chase(index, deadline),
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
