//! `go_to`: walking along the routes, and stopping at each door to run the tree that it offers.

use smallvec::{SmallVec, smallvec};
use world_model::{EntityId, Kind, Pos, Reads, Time, Value};

use super::objects::Answer;
use super::{Status, Tick, Turn};
use crate::library::{Leg, Legs, Offer};
use crate::state::{Doorway, Outcome, Phase, Walk};
use crate::tree::{Go, NodeId};

/// How often a walk goes on after a target that has moved, before it ends where the target last was.
const MOST_CHASES: u8 = 3;
/// Doors that keep shutting could send a walker to and fro for ever.
const MOST_DOORS: u32 = 256;

impl Turn<'_> {
    fn way(&self, from: Pos, to: Pos) -> Option<Legs> {
        self.outlook.way(self.world, self.me, from, to, &mut Reads::default())
    }

    fn walking_time(&self, length: f64) -> Time {
        if length == 0.0 { Time::ZERO } else { Time::from_seconds(length / self.world.profile(self.me).speed) }
    }

    /// Where a walk is bound now.
    fn aim(&self, index: usize) -> Option<Pos> {
        let action = &self.body.actions[index];
        action.threshold.as_deref().copied().or_else(|| self.world.pos(action.args.first()?.entity()))
    }

    /// Sets out again from where the NPC is. One that is nowhere turns up at the target.
    pub(super) fn plan_walk(&mut self, index: usize, chases: u8) {
        // One who has been let through a door gets to its far side first, or the new way would stop at it again.
        let doorway = &mut self.body.actions[index].doorway;
        let rest =
            |way: &Doorway| Some(Leg { to: way.beyond, length: way.left_from(self.world.pos(self.me)?)?, door: None });
        match doorway.as_deref().and_then(rest) {
            Some(rest) => return self.set_out(index, &[rest], chases),
            None => *doorway = None,
        }
        let legs = self.aim(index).and_then(|to| self.way(self.world.pos(self.me).unwrap_or(to), to));
        let legs = legs.as_deref().unwrap_or_default();
        if legs.iter().filter_map(|leg| leg.door.as_ref()).any(|door| self.outlook.door(self.world, door).is_some()) {
            return self.body.actions[index].end(Outcome::Rerouted(chases));
        }
        self.set_out(index, legs, chases);
    }

    fn set_out(&mut self, index: usize, legs: &[Leg], chases: u8) {
        let mut length = 0.0;
        let mut reach = |leg: &Leg| {
            length += leg.length;
            (leg.to, self.now + self.walking_time(length))
        };
        let mut ahead: SmallVec<_> = legs.iter().map(&mut reach).collect();
        let Some(&(end, _)) = ahead.last().filter(|(_, arrival)| *arrival != Time::NEVER) else {
            return self.body.actions[index].end(Outcome::NoWay);
        };
        ahead.reverse();
        let from = self.world.pos(self.me).unwrap_or(end);
        self.world.set_pos(self.me, Some(from));
        // One whose own tree has just removed it cannot be put anywhere, and would set out again without end.
        if self.world.pos(self.me) != Some(from) {
            return self.body.actions[index].end(Outcome::NoWay);
        }
        let walk = Walk { from, since: self.now, speed: self.world.profile(self.me).speed, ahead, chases };
        self.body.actions[index].walk = Some(Box::new(walk));
        self.walk_on(index);
    }

    /// Moves the NPC to each point that it has reached by now.
    pub(super) fn walk_on(&mut self, index: usize) {
        let action = &mut self.body.actions[index];
        let Some(walk) = &mut action.walk else { return };
        let (chases, mut came_through) = (walk.chases, false);
        if self.world.pos(self.me) != Some(walk.from) || self.world.profile(self.me).speed != walk.speed {
            self.halt_walk(index);
            return self.plan_walk(index, chases);
        }
        while let Some(&(point, time)) = walk.ahead.last().filter(|(_, time)| *time <= self.now) {
            (walk.from, walk.since) = (point, time);
            walk.ahead.pop();
            came_through |= action.doorway.take().is_some();
        }
        let (reached, next) = (walk.from, walk.ahead.last().map(|(_, time)| *time));
        self.world.set_pos(self.me, Some(reached));
        match (next, self.aim(index)) {
            (Some(time), _) => self.body.actions[index].due = time,
            (None, None) => self.body.actions[index].end(Outcome::NoWay),
            (None, Some(aim)) if aim != reached && came_through => self.plan_walk(index, chases),
            (None, Some(aim)) if aim != reached && chases < MOST_CHASES => self.plan_walk(index, chases + 1),
            (None, Some(_)) => self.body.actions[index].end(Outcome::Succeeded),
        }
    }

    /// Leaves the NPC at the point that it has reached, unless something else has moved it.
    pub(super) fn halt_walk(&mut self, index: usize) {
        let Some(walk) = self.body.actions[index].walk.take() else { return };
        if self.world.pos(self.me) == Some(walk.from) {
            self.world.set_pos(self.me, Some(walk.point_at(self.now)));
        }
    }
}

/// A door on the way, and the edge that it stands on.
struct Crossing {
    door: EntityId,
    beyond: Pos,
    length: f64,
}

impl Crossing {
    fn to_value(&self) -> Value {
        let [x, y, z] = self.beyond.0;
        Value::list([Value::Entity(self.door)].into_iter().chain([x, y, z, self.length].map(Value::Number)))
    }

    fn from_value(value: &Value) -> Option<Self> {
        let [door, x, y, z, length] = value.items() else { return None };
        Some(Self { door: door.entity(), beyond: Pos([x, y, z].map(Value::number)), length: length.number() })
    }
}

impl Tick<'_, '_> {
    /// Walks to the place first, unless the NPC is there or the place is nowhere.
    pub(super) fn visit(&mut self, id: NodeId, place: usize) -> Status {
        let (children, place) = (self.children(id), self.state.variables[place].entity());
        if self.begins(id) {
            let (world, me) = (&*self.turn.world, self.turn.me);
            let walks = world.pos(place).is_some() && !world.inside(me, place) && world.kind(me) == Kind::Npc;
            self.frame(id).step = u32::from(!walks);
        }
        if self.frame(id).step == 0 {
            match self.tick(children[0]) {
                Status::Success => self.frame(id).step = 1,
                status => {
                    // What a resumed task had done holds nothing, and must not be met again.
                    if status == Status::Failure {
                        self.discard(&children[1..]);
                    }
                    return status;
                }
            }
        }
        self.tick(children[1])
    }

    pub(super) fn can_reach(&mut self, go: &Go) -> bool {
        let target = self.watch().evaluate(&go.target).unwrap_or_default().entity();
        let turn = &mut *self.turn;
        match (turn.world.pos(turn.me), turn.world.pos(target)) {
            (Some(from), Some(to)) => turn.outlook.way(turn.world, turn.me, from, to, &mut turn.wake.reads).is_some(),
            (_, to) => to.is_some() || (turn.world.exists(target) && turn.game_plays()),
        }
    }

    pub(super) fn go(&mut self, id: NodeId, go: &Go) -> Status {
        if self.frame(id).phase == Phase::Start {
            let target = self.eval().evaluate(&go.target).unwrap_or_default();
            self.state.variables[go.destination] = target;
            if !self.next_stretch(id, go, None) {
                return self.mishap(id, "found no way there");
            }
        }
        loop {
            let frame = *self.frame(id);
            if frame.phase == Phase::Running {
                let Some((outcome, _)) = self.turn.take_ended(frame.mark) else { return Status::Running };
                if let Some(complaint) = outcome.complaint() {
                    return self.mishap(id, complaint);
                }
                if let Outcome::Rerouted(chases) = outcome {
                    self.frame(id).step = chases.into();
                    if !self.go_further(id, go, None) {
                        return self.mishap(id, "found no way there");
                    }
                    continue;
                }
                let until = self.turn.now + self.turn.world.schema().settings.action_timeout;
                let frame = self.frame(id);
                (frame.phase, frame.until) = (Phase::Waiting, until);
            }
            let Some(crossing) = Crossing::from_value(&self.state.variables[go.crossing]) else {
                return Status::Success;
            };
            let passed = match self.pass(id, crossing.door) {
                Some(Status::Success) => Some(crossing),
                Some(status) => return status,
                None => None,
            };
            if !self.go_further(id, go, passed) {
                return self.mishap(id, "found no way there");
            }
        }
    }

    /// As `next_stretch`, for any but the first.
    fn go_further(&mut self, id: NodeId, go: &Go, passed: Option<Crossing>) -> bool {
        let frame = self.frame(id);
        frame.count = frame.count.saturating_add(1);
        frame.count <= MOST_DOORS && self.next_stretch(id, go, passed)
    }

    /// Queues at a door and runs its tree. `None` if it has shut or gone since the way was planned.
    fn pass(&mut self, id: NodeId, door: EntityId) -> Option<Status> {
        if self.frame(id).phase == Phase::Waiting {
            match self.ask_object(door, Offer::PASS) {
                Answer::Served(door, kind, offer) => self.take_seat(id, door, kind, offer),
                Answer::Full => return Some(self.keep_waiting(id, None, Time::ZERO)),
                Answer::Refused => return None,
            }
            self.frame(id).phase = Phase::Passing;
        }
        Some(self.finish_call(id))
    }

    /// Starts the walk as far as the next door, or to the end. Returns false if there is no way.
    fn next_stretch(&mut self, id: NodeId, go: &Go, passed: Option<Crossing>) -> bool {
        let chases = self.frame(id).step as u8;
        let (turn, target) = (&mut *self.turn, self.state.variables[go.destination].entity());
        let mut legs: Legs =
            passed.iter().map(|passed| Leg { to: passed.beyond, length: passed.length, door: None }).collect();
        let through = legs.len();
        let doorway = passed.as_ref().zip(turn.world.pos(turn.me));
        let doorway =
            doorway.map(|(&Crossing { beyond, length, .. }, from)| Box::new(Doorway { from, beyond, length }));
        match (passed.map(|passed| passed.beyond).or(turn.world.pos(turn.me)), turn.world.pos(target)) {
            (Some(from), Some(to)) => match turn.way(from, to) {
                Some(way) => legs.extend(way),
                None => return false,
            },
            (None, Some(to)) => legs.push(Leg { to, length: 0.0, door: None }),
            // The game may know where things are that the service does not.
            (_, None) if turn.world.exists(target) && turn.game_plays() => {}
            (_, None) => return false,
        }
        let door = |leg: &Leg| turn.outlook.door(turn.world, leg.door.as_ref()?);
        let crossing = legs
            .iter()
            .enumerate()
            .skip(through)
            .find_map(|(at, leg)| Some((at, Crossing { door: door(leg)?, beyond: leg.to, length: leg.length })));
        legs.truncate(crossing.as_ref().map_or(legs.len(), |(at, _)| *at));
        let crossing = crossing.map(|(_, crossing)| crossing);
        let duration =
            Some(turn.walking_time(legs.iter().map(|leg| leg.length).sum())).filter(|time| *time != Time::NEVER);
        let bound_for = crossing.as_ref().map_or(target, |crossing| crossing.door);
        let index = turn.start(&go.action, smallvec![Value::Entity(bound_for)], duration.unwrap_or_default());
        turn.body.actions[index].threshold = legs.last().filter(|_| crossing.is_some()).map(|leg| Box::new(leg.to));
        turn.body.actions[index].doorway = doorway;
        if !turn.body.actions[index].by_game {
            turn.set_out(index, &legs, chases);
        }
        self.state.variables[go.crossing] = crossing.map(|crossing| crossing.to_value()).unwrap_or_default();
        let number = self.turn.body.started;
        let frame = self.frame(id);
        (frame.phase, frame.mark) = (Phase::Running, number);
        true
    }
}
