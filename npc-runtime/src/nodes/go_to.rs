//! The `go_to` node: a walk as far as each door on the way, and then the tree that the door offers.

use smallvec::SmallVec;
use world_model::{EntityId, Pos, Time, Value};

use crate::library::{Leg, Legs, Offer};
use crate::state::{ActionResult, Doorway, Frame, Mark, NodeStage, TargetUse};
use crate::tree::{ChildWaits, EndsWhen, GoTo, NodeId, NodeKind, Resumes, Syntax, Traits, Walking};
use crate::turn::{
    Behaviour, Lookahead, NodeStatus, ObjectAnswer, OfferRound, STALLED, Tick, back_off, must_walk, walking_time,
};

/// Doors that keep shutting could send a walker to and fro for ever.
const MOST_DOORS: u32 = 256;

impl Syntax for Walking {
    /// A walk is written as a `do`, and a visit is what a task or an offer begins with.
    const KINDS: &[NodeKind] = &[];

    fn traits(&self, children: ChildWaits) -> Traits {
        match self {
            Self::GoTo(_) => Traits { ends: EndsWhen::WithAction, ..Traits::lasting(None) },
            Self::OnMark(_) => Traits { takes_time: true, ..Traits::with_children(children.sum) },
            // The NPC may have been taken elsewhere meanwhile.
            Self::Visit(_) => Traits { resumes: Resumes::Within, ..Traits::with_children(children.sum) },
        }
    }
}

impl Behaviour for Walking {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        match self {
            Self::GoTo(go) => tick.go(id, go),
            Self::Visit(place) => tick.visit(id, *place),
            Self::OnMark(mark) => tick.keep_to_mark(id, *mark),
        }
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        match self {
            Self::GoTo(go) if lookahead == Lookahead::Whole && !tick.can_reach(go) => tick.fail(id, "has no way there"),
            Self::GoTo(_) | Self::OnMark(_) => NodeStatus::Running,
            Self::Visit(_) => tick.foresee(tick.children(id)[1], lookahead),
        }
    }

    fn quiet(&self, tick: &mut Tick, id: NodeId, frame: Frame) -> bool {
        tick.leave_queues(id);
        match self {
            Self::GoTo(_) => tick.quiet_action(id, frame, false),
            Self::Visit(_) | Self::OnMark(_) => tick.quiet_within(id),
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
    fn visit(&mut self, id: NodeId, place: usize) -> NodeStatus {
        let (children, place) = (self.children(id), self.state.variables[place].entity());
        if self.begins(id) {
            self.frame(id).step = u32::from(!must_walk(self.turn.world, self.turn.me, place));
        }
        if self.frame(id).step == 0 {
            match self.tick(children[0]) {
                NodeStatus::Success => self.frame(id).step = 1,
                status => {
                    // What a resumed task had done holds nothing, and must not be met again.
                    if status == NodeStatus::Failure {
                        self.discard(&children[1..]);
                    }
                    return status;
                }
            }
        }
        self.tick(children[1])
    }

    /// Walks to the part's mark before the part's tree begins, and again beside it whenever the mark changes. A walk
    /// that fails is no reason not to play. `count` is 1 while it is on its way, and `step` once the tree may run.
    fn keep_to_mark(&mut self, id: NodeId, slot: usize) -> NodeStatus {
        let ((moves, tree), mark) = (self.children(id).split_at(2), self.turn.mark.as_deref().copied());
        let wanted = match mark {
            Some(Mark::Point { pos, .. }) => [Value::position(Some(pos)), Value::default(), Value::default()],
            Some(Mark::Rank(rank)) => {
                [Value::Entity(rank.leader), Value::Number(rank.behind), Value::Number(rank.beside)]
            }
            None => Default::default(),
        };
        let (is_new, is_ending) =
            (self.state.variables[slot..slot + 3] != wanted, self.frame(id).phase == NodeStage::Stopping);
        self.begins(id);
        if (is_new || is_ending) && !self.stop(moves) {
            return NodeStatus::Running;
        }
        if is_ending {
            return NodeStatus::of(self.frame(id).succeeded);
        }
        if is_new {
            self.state.variables[slot..slot + 3].clone_from_slice(&wanted);
            self.frame(id).count = 1;
        }
        let is_on_way = self.frame(id).count == 1
            && match mark {
                Some(Mark::Point { pos, face }) => {
                    let is_there = is_new && self.turn.world.is_within(self.turn.me, pos, 0.05);
                    let walks = !is_there && self.tick(moves[0]) == NodeStatus::Running;
                    face.filter(|_| !walks)
                        .into_iter()
                        .for_each(|face| self.turn.world.turn(self.turn.me, Some(pos.bearing(face))));
                    walks
                }
                Some(Mark::Rank(_)) => self.tick(moves[1]) == NodeStatus::Running,
                None => false,
            };
        let frame = self.frame(id);
        (frame.count, frame.step) =
            (is_on_way.into(), frame.step | u32::from(!is_on_way || matches!(mark, Some(Mark::Rank(_)))));
        let status = match tree.first() {
            Some(tree) if frame.step == 1 => self.tick(*tree),
            _ if is_on_way => NodeStatus::Running,
            _ => NodeStatus::Success,
        };
        if status == NodeStatus::Running || self.stop(moves) {
            return status;
        }
        let frame = self.frame(id);
        (frame.phase, frame.succeeded) = (NodeStage::Stopping, status == NodeStatus::Success);
        NodeStatus::Running
    }

    fn can_reach(&mut self, go: &GoTo) -> bool {
        let value = self.watch().value_or_nobody(&go.target);
        let target = value.entity();
        let turn = &mut *self.turn;
        match (turn.world.pos(turn.me), value.pos().or(turn.world.pos(target))) {
            (Some(from), Some(to)) => {
                turn.schedule_queries.way(turn.world, turn.me, from, to, &mut turn.wake.reads).is_some()
            }
            (_, to) => to.is_some() || (turn.world.exists(target) && turn.game_plays()),
        }
    }

    fn go(&mut self, id: NodeId, go: &GoTo) -> NodeStatus {
        if self.frame(id).phase == NodeStage::Start {
            let target = self.eval().value_or_nobody(&go.target);
            if self.turn.game_plays() && self.turn.waits_for(self.next_try(&target)) {
                return NodeStatus::Running;
            }
            self.state.variables[go.destination] = target;
            if let Some((terms, slot)) = &go.terms {
                let values = Value::list(terms.iter().map(|term| Value::Number(self.eval().score(term))));
                self.state.variables[*slot] = values;
            }
            if !self.next_stretch(id, go, None) {
                return self.mishap(id, "found no way there");
            }
        }
        loop {
            let frame = *self.frame(id);
            if frame.phase == NodeStage::Running {
                let Some((outcome, _)) = self.turn.take_ended(frame.mark) else { return NodeStatus::Running };
                if let Some(complaint) = outcome.complaint() {
                    self.mishap(id, complaint);
                    if matches!(outcome, ActionResult::Failed | ActionResult::Cancelled | ActionResult::TimedOut) {
                        self.back_off_from(go);
                    }
                    return NodeStatus::Failure;
                }
                if outcome == ActionResult::Rerouted {
                    if let Err(why) = self.go_further(id, go, None) {
                        return self.mishap(id, why);
                    }
                    continue;
                }
                self.frame(id).phase = NodeStage::Waiting;
            }
            let Some(crossing) = Crossing::from_value(&self.state.variables[go.crossing]) else {
                self.turn.body.failed_targets.succeed(
                    &TargetUse::Walk,
                    &self.state.variables[go.destination],
                    self.turn.now,
                );
                return NodeStatus::Success;
            };
            let passed = match self.pass(id, crossing.door) {
                Some(NodeStatus::Success) => Some(crossing),
                Some(status) => return status,
                None => None,
            };
            if let Err(why) = self.go_further(id, go, passed) {
                return self.mishap(id, why);
            }
        }
    }

    /// When the game may be given a walk to this target again. One failure costs no wait.
    fn next_try(&self, target: &Value) -> Time {
        let failed =
            self.turn.body.failed_targets.get(&TargetUse::Walk, target).filter(|(_, failed)| failed.streak > 1);
        failed.map_or(Time::ZERO, |(_, failed)| failed.time + back_off(failed.streak - 1))
    }

    /// For a walk that the game has just failed.
    fn back_off_from(&mut self, go: &GoTo) {
        let target = &self.state.variables[go.destination];
        if self.turn.body.failed_targets.fail(&TargetUse::Walk, target, self.turn.now) == STALLED {
            let mut failure = self.failure();
            failure.reason += &format!(
                ", so the walk to `{}` has failed {STALLED} times in a row",
                self.turn.world.id(target.entity())
            );
            self.turn.report_stall(failure);
        }
        self.turn.walks_again = self.next_try(target);
    }

    /// As `next_stretch`, for any but the first.
    fn go_further(&mut self, id: NodeId, go: &GoTo, passed: Option<Crossing>) -> Result<(), &'static str> {
        let frame = self.frame(id);
        frame.count = frame.count.saturating_add(1);
        if frame.count > MOST_DOORS {
            return Err("met too many doors");
        }
        self.next_stretch(id, go, passed).then_some(()).ok_or("found no way there")
    }

    /// Queues at a door and runs its tree. `None` if it has shut or gone since the way was planned.
    fn pass(&mut self, id: NodeId, door: EntityId) -> Option<NodeStatus> {
        if self.frame(id).phase == NodeStage::Waiting {
            let mut asking = OfferRound::new(self.waits_since(id).unwrap_or(self.turn.now), true);
            match self.ask_object(door, Offer::PASS, &mut asking) {
                ObjectAnswer::Served(door, kind, offer) => self.take_seat(id, door, kind, offer),
                ObjectAnswer::Full => return Some(self.queue_at_door(id, door, asking)),
                ObjectAnswer::Refused => {
                    self.end_call(id);
                    return None;
                }
            }
            self.frame(id).phase = NodeStage::Passing;
        }
        Some(self.finish_call(id))
    }

    /// The longer the queue that an NPC finds, the longer it will wait.
    fn queue_at_door(&mut self, id: NodeId, door: EntityId, asking: OfferRound) -> NodeStatus {
        if self.waits_since(id).is_none() {
            let offers = self
                .turn
                .schedule_queries
                .library
                .type_of(self.turn.world, door)
                .into_iter()
                .flat_map(|kind| kind.offers(Offer::PASS));
            let longest = offers.map(|offer| offer.tree.literal_waits()).max().unwrap_or_default();
            let each = longest + self.turn.world.schema().settings.action_timeout;
            self.frame(id).until = self.turn.now + each.times(1 + self.turn.shared.seats.queues.length(door) as i64);
        }
        let status = self.keep_waiting(id, None, Time::ZERO);
        if status == NodeStatus::Running {
            self.stand_in_queues(id, asking);
        } else {
            self.end_call(id);
        }
        status
    }

    /// Starts the walk as far as the next door, or to the end. Returns false if there is no way.
    fn next_stretch(&mut self, id: NodeId, go: &GoTo, passed: Option<Crossing>) -> bool {
        let (turn, destination) = (&mut *self.turn, self.state.variables[go.destination].clone());
        let terms = go.terms.as_ref().map_or(&[][..], |(_, slot)| self.state.variables[*slot].items());
        let (target, within) = (destination.entity(), terms.first().map_or(0.0, Value::number));
        let speed =
            terms.get(1).map(Value::number).filter(|speed| *speed > 0.0).unwrap_or(turn.world.profile(turn.me).speed);
        let mut legs: Legs =
            passed.iter().map(|passed| Leg { to: passed.beyond, length: passed.length, door: None }).collect();
        let through = legs.len();
        let doorway = passed.as_ref().zip(turn.world.pos(turn.me));
        let doorway =
            doorway.map(|(&Crossing { beyond, length, .. }, from)| Box::new(Doorway { from, beyond, length }));
        let aim = turn.aim_at(&destination, speed, within);
        match (passed.map(|passed| passed.beyond).or(turn.world.pos(turn.me)), aim.map(|aim| aim.point)) {
            (Some(from), Some(to)) => match turn.plan_way(from, to) {
                Some(way) => legs.extend(way),
                None => return false,
            },
            (None, Some(to)) => legs.push(Leg { to, length: 0.0, door: None }),
            // The game may know where things are that the service does not.
            (_, None) if turn.world.exists(target) && turn.game_plays() => {}
            (_, None) => return false,
        }
        let door = |leg: &Leg| turn.schedule_queries.door(turn.world, leg.door.as_ref()?);
        let crossing = legs
            .iter()
            .enumerate()
            .skip(through)
            .find_map(|(at, leg)| Some((at, Crossing { door: door(leg)?, beyond: leg.to, length: leg.length })));
        legs.truncate(crossing.as_ref().map_or(legs.len(), |(at, _)| *at));
        let crossing = crossing.map(|(_, crossing)| crossing);
        let duration =
            Some(walking_time(legs.iter().map(|leg| leg.length).sum(), speed)).filter(|time| *time != Time::NEVER);
        let mut args: SmallVec<_> = [destination].into_iter().chain(terms.iter().cloned()).collect();
        if let Some(crossing) = &crossing {
            args[0] = Value::Entity(crossing.door);
            args.iter_mut().nth(1).into_iter().for_each(|within| *within = Value::Number(0.0));
        }
        let index = turn.start(&go.action, args, duration.unwrap_or_default());
        turn.body.actions[index].threshold = legs.last().filter(|_| crossing.is_some()).map(|leg| Box::new(leg.to));
        turn.body.actions[index].doorway = doorway;
        if !turn.body.actions[index].by_game {
            turn.set_out(index, &legs, aim, None);
        } else if !turn.world.schema().ground.is_empty() {
            turn.body.actions[index].details.get_or_insert_default().way = legs.iter().map(|leg| leg.to).collect();
        }
        self.state.variables[go.crossing] = crossing.map(|crossing| crossing.to_value()).unwrap_or_default();
        let number = self.turn.body.started;
        let frame = self.frame(id);
        (frame.phase, frame.mark) = (NodeStage::Running, number);
        true
    }
}
