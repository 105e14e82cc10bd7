//! The `use` node: finding the place or object that serves a request, and running the tree that it hands over.

use world_model::document::forms::{Expression, Or, Seconds, Unread, Word};
use world_model::{EntityId, Node, Time, Type, Value};

use crate::library::Offer;
use crate::state::{Frame, NodeStage, TargetUse};
use crate::tree::{ChildWaits, NodeDraft, NodeId, NodeKind, NodeOp, NodeReader, OfferRequest, Syntax, Traits};
use crate::turn::{Behaviour, Lookahead, NodeStatus, ObjectAnswer, OfferRound, Tick, WHOLE, must_walk};

world_model::keys! {
    struct UseKeys {
        /// Its name.
        offer!: Unread<Word>,
        /// Where to ask. Default: where the NPC is.
        at: Expression,
        /// How far to look.
        within: Expression,
        /// How long to wait if all are full.
        patience: Seconds,
    }
}

impl Syntax for OfferRequest {
    const KINDS: &[NodeKind] =
        &[NodeKind::new::<Or<Word, UseKeys>>("use", "Asks a place or object for an offer, and runs its tree.", read)];

    /// The offer's tree is not known beforehand, so it is taken to write.
    fn traits(&self, _: ChildWaits) -> Traits {
        Traits { tests: true, writes: true, ..Traits::lasting(self.patience.as_ref()) }
    }
}

fn read(reader: &mut NodeReader, node: &Node, draft: &mut NodeDraft) -> Option<NodeOp> {
    let keys: UseKeys = reader.keys_or_value(node, "offer");
    let at = keys.at.map(|n| reader.scope.expression(n, &Type::Entity, reader.diags));
    let (within, patience) = (reader.number(keys.within), reader.span(keys.patience));
    let (offer, offers) = (keys.offer?.name(reader.diags)?, &reader.vocabulary.offers);
    if !offers.contains(&offer) {
        reader.diags.unknown(keys.offer?, "offer", &offer, offers);
    }
    draft.text = Some(offer.clone());
    Some(NodeOp::OfferRequest(Box::new(OfferRequest { offer, at, within, patience })))
}

impl Behaviour for OfferRequest {
    fn tick(&self, tick: &mut Tick, id: NodeId) -> NodeStatus {
        tick.request(id, self)
    }

    fn foresee(&self, tick: &mut Tick, id: NodeId, lookahead: Lookahead) -> NodeStatus {
        if lookahead == Lookahead::Done {
            return NodeStatus::Running;
        }
        match tick.seek(self, &mut tick.search_for(id, self)) {
            ObjectAnswer::Served(..) => NodeStatus::Running,
            ObjectAnswer::Full if self.patience.is_some() => NodeStatus::Running,
            ObjectAnswer::Full | ObjectAnswer::Refused => tick.fail(id, "found nothing that is free and offers it"),
        }
    }

    fn quiet(&self, tick: &mut Tick, id: NodeId, _: Frame) -> bool {
        tick.leave_queues(id);
        tick.quiet_within(id)
    }
}

/// One search for an object that serves a request.
struct OfferSearch {
    asking: OfferRound,
    purpose: TargetUse,
    /// The objects that were passed over for having failed, by their place in the order of failures.
    passed: Vec<(usize, EntityId)>,
    /// Whether one of those will do if no other does.
    takes_failed: bool,
}

impl<'t> Tick<'_, 't> {
    /// Gives the result of the offer's tree. It fails if nothing serves within its `patience`, or if the object is lost.
    /// If the walk to one object fails, it goes on to the next.
    fn request(&mut self, id: NodeId, request: &OfferRequest) -> NodeStatus {
        let purpose = || TargetUse::Offer(request.offer.clone());
        if self.used_object(id).is_none()
            && let Some(status) = self.find_seat(id, request)
        {
            return status;
        }
        while self.frame(id).phase != NodeStage::Stopping && self.keeps_seat(id) {
            let (object, now) = (Value::Entity(self.used_object(id).unwrap_or_default()), self.turn.now);
            match self.finish_call(id) {
                NodeStatus::Running => return NodeStatus::Running,
                NodeStatus::Success => {
                    self.turn.body.failed_targets.succeed(&purpose(), &object, now);
                    return NodeStatus::Success;
                }
                NodeStatus::Failure => _ = self.turn.body.failed_targets.fail(&purpose(), &object, now),
            }
            let within = self.state.failed.as_ref().and_then(|failure| failure.within.as_deref());
            if within.is_none_or(|(tree, failure)| Offer::walk(tree) != Some(failure.node)) {
                return NodeStatus::Failure;
            }
            let mut search = OfferSearch { takes_failed: false, ..self.search_for(id, request) };
            match self.unwatched(|tick| tick.seek(request, &mut search)) {
                ObjectAnswer::Served(object, kind, offer) => self.take_seat(id, object, kind, offer),
                _ => return NodeStatus::Failure,
            }
        }
        self.frame(id).phase = NodeStage::Stopping;
        if self.in_call(id, |inner| inner.stop(WHOLE)) == Some(false) {
            return NodeStatus::Running;
        }
        self.end_call(id);
        self.mishap(id, "lost the object that it was using")
    }

    fn used_object(&self, id: NodeId) -> Option<EntityId> {
        Some(self.state.call(id)?.seat.as_ref()?.object)
    }

    fn search_for(&self, id: NodeId, request: &OfferRequest) -> OfferSearch {
        let asking = OfferRound::new(self.waits_since(id).unwrap_or(self.turn.now), request.patience.is_some());
        OfferSearch { asking, purpose: TargetUse::Offer(request.offer.clone()), passed: Vec::new(), takes_failed: true }
    }

    /// Takes a seat. Without one, it gives the node's status.
    fn find_seat(&mut self, id: NodeId, request: &OfferRequest) -> Option<NodeStatus> {
        let mut search = self.search_for(id, request);
        let status = match self.unwatched(|tick| tick.seek(request, &mut search)) {
            ObjectAnswer::Served(object, kind, offer) => {
                search.passed.iter().for_each(|(place, _)| self.turn.body.failed_targets.skip(*place));
                self.take_seat(id, object, kind, offer);
                self.frame(id).phase = NodeStage::Running;
                return None;
            }
            ObjectAnswer::Full if request.patience.is_some() => {
                self.keep_waiting(id, request.patience.as_ref(), Time::ZERO)
            }
            ObjectAnswer::Full => {
                self.turn.turn_away(&search.asking);
                self.fail(id, "found no free place")
            }
            ObjectAnswer::Refused => self.fail(id, "found nothing that offers it to this NPC and can be reached"),
        };
        if status == NodeStatus::Running {
            self.seek(request, &mut self.search_for(id, request));
            self.stand_in_queues(id, search.asking);
        } else {
            search.passed.iter().for_each(|(place, _)| self.turn.body.failed_targets.skip(*place));
            self.end_call(id);
        }
        Some(status)
    }

    /// Objects that have failed are asked last, from the one that failed longest ago.
    fn seek(&mut self, request: &OfferRequest, search: &mut OfferSearch) -> ObjectAnswer<'t> {
        let mut best = self.ask_around(request, search);
        if !search.takes_failed || (matches!(best, ObjectAnswer::Full) && request.patience.is_some()) {
            return best;
        }
        search.passed.sort_unstable();
        for (_, object) in &search.passed {
            best = self.ask_unless_served(*object, request, &mut search.asking, best);
        }
        best
    }

    /// Asks the place of the request, then the things in it from the nearest on, then the areas around it.
    fn ask_around(&mut self, request: &OfferRequest, search: &mut OfferSearch) -> ObjectAnswer<'t> {
        let at = request.at.as_ref().map(|at| self.watch().value_or_nobody(at).entity());
        let reach = request.within.as_ref().map(|within| self.watch().score(within));
        let me = self.turn.me;
        let anchor = at.unwrap_or(if reach.is_some() { EntityId::NOBODY } else { self.context.here });
        if at.is_some() && !self.turn.world.exists(anchor) {
            return ObjectAnswer::Refused;
        }
        let mut best = self.ask_each(&[anchor], request, search, ObjectAnswer::Refused);
        let origin = if self.turn.world.exists(anchor) { anchor } else { me };
        let Some(centre) = self.turn.world.pos(origin).filter(|_| !matches!(best, ObjectAnswer::Served(..))) else {
            return best;
        };
        if origin == me {
            self.turn.wake.reads.add_pos(self.turn.world, me);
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
            best = self.ask_each(group, request, search, best);
        }
        best
    }

    fn ask_each(
        &mut self,
        objects: &[EntityId],
        request: &OfferRequest,
        search: &mut OfferSearch,
        mut best: ObjectAnswer<'t>,
    ) -> ObjectAnswer<'t> {
        for &object in objects {
            if matches!(best, ObjectAnswer::Served(..)) {
                break;
            }
            match self.turn.body.failed_targets.get(&search.purpose, &Value::Entity(object)) {
                Some((place, failed)) if failed.skips > 0 => search.passed.push((place, object)),
                _ => best = self.ask_unless_served(object, request, &mut search.asking, best),
            }
        }
        best
    }

    /// The better of `best` and this object's answer. One that there is no way to refuses.
    fn ask_unless_served(
        &mut self,
        object: EntityId,
        request: &OfferRequest,
        asking: &mut OfferRound,
        best: ObjectAnswer<'t>,
    ) -> ObjectAnswer<'t> {
        if matches!(best, ObjectAnswer::Served(..)) {
            return best;
        }
        match self.ask_object(object, &request.offer, asking) {
            ObjectAnswer::Served(_, _, offer) if Offer::walk(&offer.tree).is_some() && !self.has_way_to(object) => best,
            ObjectAnswer::Refused => best,
            answer => answer,
        }
    }

    fn has_way_to(&mut self, object: EntityId) -> bool {
        let turn = &mut *self.turn;
        let ends =
            turn.world.pos(turn.me).zip(turn.world.pos(object)).filter(|_| must_walk(turn.world, turn.me, object));
        ends.is_none_or(|(from, to)| {
            turn.schedule_queries.way(turn.world, turn.me, from, to, &mut turn.wake.reads).is_some()
        })
    }
}
