//! Asking places and objects for behaviour, and running the tree that one hands over.

use std::sync::Arc;

use world_model::world::Holder;
use world_model::{Aspect, EntityId, Kind, Name, Time, Topic, Value};

use super::stop::WHOLE;
use super::{Setting, Status, Tick};
use crate::library::{ObjectType, Offer};
use crate::state::{Commons, Phase, Run, Seat};
use crate::tree::{NodeId, Request, Tree};

/// What an object says to a request.
pub(super) enum Answer<'l> {
    Refused,
    /// It would serve, but not now.
    Full,
    Served(EntityId, &'l ObjectType, &'l Offer),
}

impl<'t> Tick<'_, 't> {
    /// Gives the result of the offer's tree. It fails if nothing serves within its `patience`, or if the object is lost.
    pub(super) fn request(&mut self, id: NodeId, request: &Request) -> Status {
        if self.state.call(id).is_none() {
            match self.unwatched(|tick| tick.seek(request)) {
                Answer::Served(object, kind, offer) => self.take_seat(id, object, kind, offer),
                Answer::Full if request.patience.is_some() => {
                    self.seek(request);
                    return self.keep_waiting(id, request.patience.as_ref(), Time::ZERO);
                }
                Answer::Full => return self.fail(id, "found no free place"),
                Answer::Refused => return self.fail(id, "found nothing that offers it to this NPC"),
            }
            self.frame(id).phase = Phase::Running;
        }
        if self.frame(id).phase != Phase::Stopping && self.keeps_seat(id) {
            return self.finish_call(id);
        }
        self.frame(id).phase = Phase::Stopping;
        if self.in_call(id, |inner| inner.stop(WHOLE)) == Some(false) {
            return Status::Running;
        }
        self.end_call(id);
        self.mishap(id, "lost the object that it was using")
    }

    pub(super) fn would_be_served(&mut self, request: &Request) -> bool {
        match self.seek(request) {
            Answer::Served(..) => true,
            Answer::Full => request.patience.is_some(),
            Answer::Refused => false,
        }
    }

    /// Asks the place of the request, then the things in it from the nearest on, then the areas around it.
    fn seek(&mut self, request: &Request) -> Answer<'t> {
        let at = request.at.as_ref().map(|at| self.watch().evaluate(at).unwrap_or_default().entity());
        let reach = request.within.as_ref().map(|within| self.watch().score(within));
        let me = self.turn.me;
        let anchor = at.unwrap_or(if reach.is_some() { EntityId::NOBODY } else { self.setting.here });
        if at.is_some() && !self.turn.world.exists(anchor) {
            return Answer::Refused;
        }
        let mut best = self.ask_each(&[anchor], &request.offer, Answer::Refused);
        let origin = if self.turn.world.exists(anchor) { anchor } else { me };
        let Some(centre) = self.turn.world.pos(origin).filter(|_| !matches!(best, Answer::Served(..))) else {
            return best;
        };
        if origin == me {
            self.turn.reads().add(Topic::of(me, Aspect::POS));
        }
        let world = &*self.turn.world;
        let radius = |area: &EntityId| world.profile(*area).radius;
        let mut areas = world.enclosing(centre);
        areas.retain(|area| *area != origin && radius(area) >= radius(&origin));
        areas.sort_by(|a, b| radius(a).total_cmp(&radius(b)));
        // Asked from nowhere in particular, the place is the innermost area that the NPC is in.
        let place = if origin == me && reach.is_none() && !areas.is_empty() { areas.remove(0) } else { origin };
        let mut things = Vec::new();
        world.each_within(world.pos(place).unwrap_or(centre), reach.unwrap_or(radius(&place)), |thing| {
            if thing != place
                && world.profile(thing).object_type.is_some()
                && (reach.is_some() || !areas.contains(&thing))
            {
                things.push(thing);
            }
        });
        things.sort_by(|a, b| world.dist(me, *a).total_cmp(&world.dist(me, *b)).then(a.cmp(b)));
        for group in [&[place][..usize::from(place != origin)], &things, &areas] {
            best = self.ask_each(group, &request.offer, best);
        }
        best
    }

    fn ask_each(&mut self, objects: &[EntityId], offer: &Name, mut best: Answer<'t>) -> Answer<'t> {
        for object in objects {
            if matches!(best, Answer::Served(..)) {
                break;
            }
            match self.ask_object(*object, offer) {
                Answer::Refused => {}
                answer => best = answer,
            }
        }
        best
    }

    pub(super) fn ask_object(&mut self, object: EntityId, name: &str) -> Answer<'t> {
        let turn = &mut *self.turn;
        let (world, me, commons) = (&*turn.world, turn.me, &*turn.commons);
        let outlook = turn.outlook;
        let Some(kind) = outlook.library.type_of(world, object) else { return Answer::Refused };
        // An offer that asks for its own name means something further in or further out.
        if commons.seats_of(me, object).any(|seat| seat.offer.as_str() == name) {
            return Answer::Refused;
        }
        let mut answer = Answer::Refused;
        for offer in kind.offers(name).filter(|offer| offer.is_open_to(world, me, object, &mut turn.wake.reads)) {
            let reserved = world.is_held(object) || is_reserved_by_another(world, object, self.setting);
            if !reserved
                && commons.has_room(me, object, kind.capacity, |_| true)
                && commons.has_room(me, object, offer.capacity, |seat| seat.variant == *offer.tree.key())
            {
                answer = Answer::Served(object, kind, offer);
                break;
            }
            answer = Answer::Full;
        }
        if !matches!(answer, Answer::Refused) {
            turn.wake.reads.add(Commons::seats_topic(object));
            turn.wake.reads.add(Topic::of(object, Aspect::AVAILABILITY));
        }
        answer
    }

    pub(super) fn take_seat(&mut self, id: NodeId, object: EntityId, kind: &ObjectType, offer: &Offer) {
        let me = self.turn.me;
        let claims = self.turn.world.kind(object) == Kind::Object && kind.capacity.or(offer.capacity).is_some();
        let seat = Seat { object, offer: offer.name.clone(), variant: offer.tree.key().clone(), claims };
        let arrives = !self.turn.commons.uses(me, object);
        self.turn.commons.sit(self.turn.world, me, &seat);
        self.start_call(id, Run::new(&offer.tree, me, [Value::Entity(object)])).seat = Some(seat);
        self.handle(kind.on_enter.as_ref().filter(|_| arrives), object);
    }

    /// Whether the object is still there, and no other scene's.
    fn keeps_seat(&mut self, id: NodeId) -> bool {
        let Some(seat) = self.state.call(id).and_then(|call| call.seat.as_ref()) else { return false };
        let (object, turn) = (seat.object, &mut *self.turn);
        turn.wake.reads.add(Topic::of(object, Aspect::AVAILABILITY));
        // A scene that had it may have ended with this NPC still on it.
        if seat.claims && turn.world.claim_on(object).is_none() {
            turn.commons.settle_claim(turn.world, object);
        }
        turn.world.exists(object) && !is_reserved_by_another(turn.world, object, self.setting)
    }

    pub(super) fn leave(&mut self, seat: &Seat) {
        let (me, outlook) = (self.turn.me, self.turn.outlook);
        self.turn.commons.rise(self.turn.world, me, seat);
        let kind = outlook.library.type_of(self.turn.world, seat.object);
        let handler = kind.and_then(|kind| kind.on_leave.as_ref()).filter(|_| !self.turn.commons.uses(me, seat.object));
        self.handle(handler, seat.object);
    }

    fn handle(&mut self, handler: Option<&Arc<Tree>>, object: EntityId) {
        let Some(handler) = handler else { return };
        let mut run = Run::new(handler, self.turn.me, [Value::Entity(object)]);
        // An object keeps count by its handlers, so they run however much work the NPC has done.
        let spent = std::mem::take(&mut self.turn.body.spent);
        let mut tick = self.turn.enter(&mut run, Setting::at(object));
        if tick.run() == Status::Failure {
            tick.turn.body.failure = Some(Arc::new(tick.failure()));
        }
        self.turn.spend(spent);
    }
}

fn is_reserved_by_another(world: &world_model::World, object: EntityId, setting: Setting) -> bool {
    world
        .claim_on(object)
        .is_some_and(|claim| matches!(claim.holder, Holder::Scene(scene) if Some(scene) != setting.scene))
}
