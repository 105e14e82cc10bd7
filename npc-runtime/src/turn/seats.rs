//! Asking one object for a seat, waiting in its queue, and giving the seat up.

use std::sync::Arc;

use thin_vec::ThinVec;
use world_model::world::Holder;
use world_model::{Aspect, EntityId, Kind, Name, Time, Topic, Value, World};

use super::{NodeStatus, Tick, TreeContext, Turn};
use crate::library::{ObjectType, Offer};
use crate::state::{CalledTree, QueueEntry, Queues, ReturningAsker, Seat, Seats, TreeRun};
use crate::tree::{NodeId, Tree};

/// How long an NPC that does not wait keeps its place: a little longer than its task backs off at most.
const KEEPS_PLACE: Time = Time::SECOND.times(65);

/// What an object says to a request.
pub(crate) enum ObjectAnswer<'l> {
    Refused,
    /// It would serve, but not now.
    Full,
    Served(EntityId, &'l ObjectType, &'l Offer),
}

/// One round of asking objects.
pub(crate) struct OfferRound {
    /// When the NPC began to wait, which gives its place in any queue.
    since: Time,
    /// One for each offer that was full.
    waits: ThinVec<QueueEntry>,
    /// Whether the NPC will wait if all are full.
    is_patient: bool,
}

impl OfferRound {
    pub fn new(since: Time, is_patient: bool) -> Self {
        Self { since, waits: ThinVec::new(), is_patient }
    }
}

impl Turn<'_> {
    /// Whether an offer has room once all who have waited longer, and can be served, have been.
    fn has_room(&self, object: EntityId, kind: &ObjectType, offer: &Offer, asking: &OfferRound) -> bool {
        let shared = &*self.shared;
        let takes_turns = !asking.is_patient && !shared.seats.uses(self.me, object);
        let most = kind.capacity.max(offer.capacity).unwrap_or(0);
        let kept = if takes_turns { self.returning_ahead(object, most) } else { 0 };
        let fits = |npc, offer: &Offer, served: &[(EntityId, &Name)]| {
            let (key, less) =
                (offer.tree.key(), |capacity: Option<usize>, by| capacity.map(|n| n.saturating_sub(by + kept)));
            let arrivals = served.iter().filter(|(other, _)| !shared.seats.uses(*other, object)).count();
            let alike = served.iter().filter(|(_, variant)| *variant == key).count();
            shared.seats.has_room(npc, object, less(kind.capacity, arrivals), |_| true)
                && shared.seats.has_room(npc, object, less(offer.capacity, alike), |seat| seat.variant == *key)
        };
        let (mut served, mut ahead) = (Vec::new(), shared.seats.queues.ahead(object, self.me, asking.since));
        while fits(self.me, offer, &served) {
            let next = ahead.find(|wait| {
                wait.npc != self.me
                    && served.last().is_none_or(|(last, _)| *last != wait.npc)
                    && !is_reserved_by_another(self.world, object, wait.scene)
                    && kind.variant(&wait.variant).is_some_and(|wanted| fits(wait.npc, wanted, &served))
            });
            let Some(wait) = next else { return true };
            served.push((wait.npc, &wait.variant));
        }
        false
    }

    /// Those who keep coming back to an object, from the one who began first.
    fn returning(&self, object: EntityId) -> impl Iterator<Item = EntityId> {
        let from = (ReturningAsker { object, since: Time::ZERO, until: Time::ZERO }, EntityId::from_index(0));
        let all = self.shared.seats.returns.range(from..).take_while(move |(other, _)| other.object == object);
        all.filter(|(other, _)| other.until > self.now).map(|(_, npc)| *npc)
    }

    /// Among NPCs that ask again and again without waiting, a seat would go to whoever has just left it. So they take
    /// turns. This gives how many go first, up to `most`; none do before one who asks for the first time.
    fn returning_ahead(&self, object: EntityId, most: usize) -> usize {
        let returns = self.body.returns.iter().any(|own| own.object == object && own.until > self.now);
        if returns { self.returning(object).take_while(|npc| *npc != self.me).take(most).count() } else { 0 }
    }

    /// Keeps the NPC's place among those who come back to an object, or gives it up. Places that have lapsed go too.
    fn set_returning(&mut self, object: EntityId, returns: bool) {
        let (me, now, mut since) = (self.me, self.now, self.now);
        self.body.returns.retain(|own| {
            let stays = own.object != object && own.until > now;
            if !stays {
                self.shared.seats.returns.remove(&(*own, me));
            }
            since = if own.object == object && own.until > now { own.since } else { since };
            stays
        });
        if returns {
            let own = ReturningAsker { object, since, until: now + KEEPS_PLACE };
            self.body.returns.push(own);
            self.shared.seats.returns.insert((own, me));
        }
    }

    /// For a request that fails because all were full.
    pub fn turn_away(&mut self, asking: &OfferRound) {
        asking.waits.iter().for_each(|wait| self.set_returning(wait.object, true));
    }

    pub fn leave_queue(&mut self, wait: &QueueEntry) {
        self.shared.seats.queues.leave(self.me, wait);
        self.world.touch(wait.object, Seats::ASPECT);
        if let Some(head) = self.shared.seats.queues.head(wait.object, &wait.variant) {
            self.world.touch(head.npc, Queues::HEAD);
        }
    }

    /// Whether somebody else goes first whatever becomes of the seats. Only the head of a queue then has to watch them.
    fn is_behind_another(&self, wait: &QueueEntry) -> bool {
        let (seats, holder) = (&self.shared.seats, self.world.claim_on(wait.object).map(|claim| claim.holder));
        let head = seats.queues.head(wait.object, &wait.variant);
        head.is_some_and(|head| head.npc != self.me && (head.since, head.npc) < (wait.since, self.me))
            && !seats.uses(self.me, wait.object)
            && wait.scene.is_none_or(|scene| holder != Some(Holder::Scene(scene)))
    }
}

impl<'t> Tick<'_, 't> {
    /// When a node began to stand in a queue, if it does.
    pub fn waits_since(&self, id: NodeId) -> Option<Time> {
        Some(self.state.call(id)?.waits.first()?.since)
    }

    pub fn leave_queues(&mut self, id: NodeId) {
        if self.waits_since(id).is_some() {
            self.end_call(id);
        }
    }

    /// Makes a node stand in the queues of all that were full, and in no others.
    pub fn stand_in_queues(&mut self, id: NodeId, OfferRound { waits, .. }: OfferRound) {
        let before = self.state.take_call(id).map(|call| call.waits).unwrap_or_default();
        if before != waits {
            before.iter().filter(|wait| !waits.contains(wait)).for_each(|wait| self.turn.leave_queue(wait));
            let joined = waits.iter().filter(|wait| !before.contains(wait));
            joined.for_each(|wait| self.turn.shared.seats.queues.join(self.turn.me, wait));
        }
        self.state.calls.push(CalledTree { waits, ..CalledTree::new(id, None) });
    }

    pub fn ask_object(&mut self, object: EntityId, name: &str, asking: &mut OfferRound) -> ObjectAnswer<'t> {
        let turn = &mut *self.turn;
        let (me, schedule_queries, scene) = (turn.me, turn.schedule_queries, self.context.scene);
        let Some(kind) = schedule_queries.library.type_of(turn.world, object) else { return ObjectAnswer::Refused };
        // An offer that asks for its own name means something further in or further out.
        if turn.shared.seats.seats_of(me, object).any(|seat| seat.offer.as_str() == name) {
            return ObjectAnswer::Refused;
        }
        let (mut answer, mut is_behind) = (ObjectAnswer::Refused, asking.is_patient);
        for offer in kind.offers(name) {
            if !offer.is_open_to(turn.world, me, object, &mut turn.wake.reads) {
                continue;
            }
            let reserved = turn.world.is_held(object) || is_reserved_by_another(turn.world, object, scene);
            if !reserved && turn.has_room(object, kind, offer, asking) {
                answer = ObjectAnswer::Served(object, kind, offer);
                break;
            }
            answer = ObjectAnswer::Full;
            let wait = QueueEntry { object, variant: offer.tree.key().clone(), since: asking.since, scene };
            is_behind = is_behind && turn.is_behind_another(&wait);
            asking.waits.push(wait);
        }
        if is_behind && matches!(answer, ObjectAnswer::Full) {
            // Its scene's board changes if the scene takes the object.
            let topics = [Topic::of(me, Queues::HEAD), Topic::of(object, Aspect::LIFE)];
            topics.into_iter().chain(scene.map(Topic::board)).for_each(|topic| turn.wake.reads.add(topic));
        } else if !matches!(answer, ObjectAnswer::Refused) {
            turn.wake.reads.add(Seats::topic(object));
            turn.wake.reads.add(Topic::of(object, Aspect::AVAILABILITY));
        }
        answer
    }

    pub fn take_seat(&mut self, id: NodeId, object: EntityId, kind: &ObjectType, offer: &Offer) {
        self.end_call(id);
        let me = self.turn.me;
        let claims = self.turn.world.kind(object) == Kind::Object && kind.capacity.or(offer.capacity).is_some();
        let seat = Seat { object, offer: offer.name.clone(), variant: offer.tree.key().clone(), claims };
        let arrives = !self.turn.shared.seats.uses(me, object);
        self.turn.set_returning(object, false);
        self.turn.shared.seats.sit(self.turn.world, me, &seat);
        self.start_call(id, TreeRun::new(&offer.tree, me, [Value::Entity(object)])).seat = Some(seat);
        self.handle(kind.on_enter.as_ref().filter(|_| arrives), object);
    }

    /// Whether the object is still there, and no other scene's.
    pub fn keeps_seat(&mut self, id: NodeId) -> bool {
        let Some(seat) = self.state.call(id).and_then(|call| call.seat.as_ref()) else { return false };
        let (object, turn) = (seat.object, &mut *self.turn);
        turn.wake.reads.add(Topic::of(object, Aspect::AVAILABILITY));
        // A scene that had it may have ended with this NPC still on it.
        if seat.claims && turn.world.claim_on(object).is_none() {
            turn.shared.seats.settle_claim(turn.world, object);
        }
        turn.world.exists(object) && !is_reserved_by_another(turn.world, object, self.context.scene)
    }

    pub fn leave(&mut self, seat: &Seat) {
        let (me, schedule_queries) = (self.turn.me, self.turn.schedule_queries);
        self.turn.shared.seats.rise(self.turn.world, me, seat);
        if self.turn.returning(seat.object).next().is_some() {
            self.turn.set_returning(seat.object, true);
        }
        let kind = schedule_queries.library.type_of(self.turn.world, seat.object);
        let handler =
            kind.and_then(|kind| kind.on_leave.as_ref()).filter(|_| !self.turn.shared.seats.uses(me, seat.object));
        self.handle(handler, seat.object);
    }

    fn handle(&mut self, handler: Option<&Arc<Tree>>, object: EntityId) {
        let Some(handler) = handler else { return };
        let mut run = TreeRun::new(handler, self.turn.me, [Value::Entity(object)]);
        // An object keeps count by its handlers, so they run however much work the NPC has done.
        let spent = std::mem::take(&mut self.turn.body.spent);
        let mut tick = self.turn.enter(&mut run, TreeContext::at(object));
        if tick.run() == NodeStatus::Failure {
            tick.turn.body.failure = Some(Arc::new(tick.failure()));
        }
        self.turn.spend(spent);
    }
}

fn is_reserved_by_another(world: &World, object: EntityId, scene: Option<u64>) -> bool {
    world.claim_on(object).is_some_and(|claim| matches!(claim.holder, Holder::Scene(holder) if Some(holder) != scene))
}
