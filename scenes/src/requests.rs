//! What a request can do to scenes. A refused one changes nothing; after any other the world must settle.

use std::collections::BTreeMap;
use std::sync::Arc;

use npc_runtime::Brains;
use solver::{CastProblem, Mode, Preview};
use world_model::{Cause, Diagnostics, EntityId, Event, LimitReached, Name, Node, Rng, Time, Value, World};

use crate::casting::{LiveRules, problem, request_budget};
use crate::spec::{MAX_PRIORITY, Pins, Situation};
use crate::state::{Control, Guard, HeardEvent, Loss, SceneEnd, Scenes, Selector, Ticket, TicketEnd, TicketState};
use crate::view::{SceneView, ticket_id};

type Result<T = ()> = std::result::Result<T, SceneRefusal>;

/// Why a request was not carried out. Nothing has changed.
#[derive(Debug)]
pub enum SceneRefusal {
    UnknownSituation(Name),
    UnknownDeck(Name),
    /// No situation of the deck can be cast.
    NothingToDraw(Name),
    /// No such scene is running.
    UnknownScene,
    /// No such ticket is pending.
    UnknownTicket,
    /// The request does not fit its situation or scene.
    Invalid(String),
    /// There is no room for another ticket of this situation.
    Full(Name, LimitReached),
    /// The preview has the `status` and the `why_not`.
    NotCast(Box<Preview>),
}

impl SceneRefusal {
    /// Asks the solver why it found nobody.
    fn not_cast(problem: &CastProblem, world: &World) -> Self {
        Self::NotCast(Box::new(solver::preview(problem, Mode::Any, request_budget(world))))
    }
}

/// A request for one scene, which is tried in steps until it is cast or its deadline has passed.
#[derive(Clone, Debug, Default)]
pub struct TicketSpec {
    pub situation: Name,
    pub pins: Pins,
    /// Values for some of the scene's variables.
    pub variables: BTreeMap<Name, Value>,
    /// In place of the situation's.
    pub priority: Option<i64>,
    /// The first try is now if this is past.
    pub from: Time,
    /// It is tried at least once.
    pub deadline: Time,
    /// More conditions on the cast, which have been checked.
    pub conditions: Vec<Name>,
}

impl Scenes {
    /// The situation, if it has the pinned roles.
    fn pinned_situation(&self, name: &Name, pins: &Pins) -> Result<Arc<Situation>> {
        let situation =
            self.situation_library.situation(name).ok_or_else(|| SceneRefusal::UnknownSituation(name.clone()))?;
        match pins.keys().find(|role| situation.pattern.role(role).is_none()) {
            Some(role) => Err(SceneRefusal::Invalid(format!("`{name}` has no role called `{role}`"))),
            None => Ok(situation.clone()),
        }
    }

    /// Starts one scene now, with these entities among its cast.
    pub fn start(&mut self, world: &mut World, brains: &mut Brains, name: &Name, pins: &Pins) -> Result<SceneView> {
        self.start_now(world, brains, name, pins, false)
    }

    /// Starts one scene now, drawn among the deck's situations that have the pinned roles and what `conditions` name.
    pub fn draw(
        &mut self,
        world: &mut World,
        brains: &mut Brains,
        name: &Name,
        pins: &Pins,
        conditions: &[Node],
    ) -> Result<SceneView> {
        let library = self.situation_library.clone();
        let (deck, situations) = library.decks.get(name).ok_or_else(|| SceneRefusal::UnknownDeck(name.clone()))?;
        let mut mistake = None;
        let fitting = |situation: &Arc<Situation>| {
            let mut diags = Diagnostics::default();
            let narrowed = library.narrowed(situation, conditions, &mut diags);
            let lacked = pins
                .keys()
                .find(|role| situation.pattern.role(role).is_none())
                .map(|role| format!("there is no role called `{role}`"));
            let Some(why) = lacked.or_else(|| diags.into_vec().into_iter().next().map(|found| found.message)) else {
                return Some(narrowed);
            };
            mistake.get_or_insert(format!("this fits no situation of `{name}`; in `{}`, {why}", situation.name));
            None
        };
        let mut open: Vec<_> = situations.iter().filter_map(fitting).collect();
        if let Some(mistake) = mistake.filter(|_| open.is_empty()) {
            return Err(SceneRefusal::Invalid(mistake));
        }
        let mut rng = Rng::keyed(world.seed(), "deck", name.digest(), world.now()).and(self.counters.scenes);
        // A refusal must leave no word of a spent budget behind.
        let (mut scenes, mut copy) = (self.clone(), world.clone());
        let drawn = scenes.context(&mut copy, brains).draw(deck, &mut open, pins, &mut rng);
        let (situation, chosen) = drawn.ok_or_else(|| SceneRefusal::NothingToDraw(name.clone()))?;
        (*self, *world) = (scenes, copy);
        let number = self.context(world, brains).start_drawn(deck, &situation, chosen, Cause::Request);
        self.scene(world, number).ok_or(SceneRefusal::UnknownScene)
    }

    /// Starts one scene now with exactly this cast, such as a previewed one, if it is still a good one.
    pub fn commit(&mut self, world: &mut World, brains: &mut Brains, name: &Name, cast: &Pins) -> Result<SceneView> {
        self.start_now(world, brains, name, cast, true)
    }

    fn start_now(
        &mut self,
        world: &mut World,
        brains: &mut Brains,
        name: &Name,
        pins: &Pins,
        exact: bool,
    ) -> Result<SceneView> {
        let situation = self.pinned_situation(name, pins)?;
        let live = LiveRules::on_request(self, world, &situation, situation.priority).explained_by(brains);
        let mut problem = problem(&situation, world, pins, Some(&live));
        for (index, role) in situation.pattern.roles().iter().enumerate().filter(|_| exact) {
            let given = |role: &solver::Role| pins.get(&role.name).map_or(0, Vec::len);
            let own = given(role)
                .saturating_sub(role.inner.iter().map(|inner| given(&situation.pattern.roles()[*inner])).sum());
            // The newcomers of a preview are made only now.
            let size = if role.spawn.is_some() { own.max(role.min) } else { own };
            if !(role.min..=role.max).contains(&size) {
                return Err(SceneRefusal::Invalid(format!(
                    "`{}` takes {} to {} members, not {size}",
                    role.name, role.min, role.max
                )));
            }
            problem = problem.resize(index, size, size);
        }
        let cast = self
            .choose_or_make(world, &problem, situation.pattern.spawns(), request_budget(world))
            .map_err(|_| SceneRefusal::not_cast(&problem, world))?;
        drop(live);
        let number =
            self.context(world, brains).begin(&situation, cast, situation.priority, &BTreeMap::new(), Cause::Request);
        self.scene(world, number).ok_or(SceneRefusal::UnknownScene)
    }

    /// Makes a ticket, and returns its number.
    pub fn request(&mut self, world: &World, request: TicketSpec, cause: Cause) -> Result<u64> {
        let situation = self.pinned_situation(&request.situation, &request.pins)?;
        require_present(world, &request.pins)?;
        self.room_for_ticket(world, &situation.name)
            .map_err(|reached| SceneRefusal::Full(situation.name.clone(), reached))?;
        let from = request.from.max(world.now());
        let mut ticket = Ticket::new(&situation.name, (from, request.deadline.max(from)));
        for (name, value) in request.variables {
            let variable = situation.variables.iter().find(|variable| variable.name == name);
            let variable = variable.ok_or_else(|| {
                SceneRefusal::Invalid(format!("`{}` has no variable called `{name}`", situation.name))
            })?;
            let value = world
                .coerce(&value, &variable.ty)
                .ok_or_else(|| SceneRefusal::Invalid(format!("`{name}` must be {}", variable.ty)))?;
            ticket.variables.insert(name, value);
        }
        ticket.conditions = request.conditions;
        (ticket.pins, ticket.priority) =
            (request.pins, request.priority.map(|priority| priority.clamp(-MAX_PRIORITY, MAX_PRIORITY)));
        Ok(self.file(world, ticket, cause))
    }

    /// Replaces what a pending ticket pins to the roles that are given. An empty list leaves a role to casting.
    pub fn repin(&mut self, world: &World, number: u64, pins: Pins) -> Result {
        let mut ticket = self.tickets.pending.get(&number).ok_or(SceneRefusal::UnknownTicket)?.clone();
        self.pinned_situation(&ticket.situation, &pins)?;
        require_present(world, &pins)?;
        ticket.pins.extend(pins);
        ticket.pins.retain(|_, pinned| !pinned.is_empty());
        ticket.next_try = ticket.from.max(world.now());
        self.tickets.put(number, ticket);
        Ok(())
    }

    /// Ends a pending ticket. Its situation's `on_expiry` does not run.
    pub fn withdraw(&mut self, world: &mut World, number: u64, cause: Cause) -> Result {
        let (ticket, _) =
            self.finish_ticket(number, TicketEnd::new(TicketState::Withdrawn)).ok_or(SceneRefusal::UnknownTicket)?;
        world.emit(
            Event::new("ticket_withdrawn", cause).text("ticket", ticket_id(number)).text("situation", ticket.situation),
        );
        Ok(())
    }

    /// Aborts a running scene, with the reason `cancelled`.
    pub fn cancel(&mut self, world: &mut World, brains: &mut Brains, scene: u64, detail: &str) -> Result {
        self.running.get(&scene).ok_or(SceneRefusal::UnknownScene)?;
        let mut context = self.context(world, brains);
        context.work_on(scene, |_, _| Err(SceneEnd::abort("cancelled", detail)));
        context.cast_handed_over();
        Ok(())
    }

    /// Cancels every running scene of the selected situations, and returns their numbers.
    pub fn stop(&mut self, world: &mut World, brains: &mut Brains, select: &Selector, detail: &str) -> Vec<u64> {
        let mut selected: Vec<_> =
            self.running.values().filter(|scene| select.matches(&scene.situation)).map(|scene| scene.number).collect();
        selected.retain(|scene| self.cancel(world, brains, *scene, detail).is_ok());
        selected
    }

    /// Sends an event to the exits of one scene alone. It is refused if none of them has that name.
    pub fn signal(&mut self, scene: u64, name: Name, args: Vec<(Name, Value)>) -> Result {
        let situation = &self.running.get(&scene).ok_or(SceneRefusal::UnknownScene)?.situation;
        if !situation.exit_events().any(|event| *event == name) {
            let hint = world_model::document::suggest(&name, situation.exit_events()).map(|hint| format!("; {hint}"));
            return Err(SceneRefusal::Invalid(format!(
                "no exit of `{}` waits for `{name}`{}",
                situation.name,
                hint.unwrap_or_default()
            )));
        }
        self.inbox.to(scene).heard.push(Arc::new(HeardEvent { name, args, cause: Cause::Request }));
        Ok(())
    }

    /// Replaces a member of a running scene with the given entity, or with whoever fits, whatever its `on_loss`.
    pub fn recast(
        &mut self,
        world: &mut World,
        brains: &mut Brains,
        scene: u64,
        out: EntityId,
        by: Option<EntityId>,
    ) -> Result {
        let mut without = self.running.get(&scene).ok_or(SceneRefusal::UnknownScene)?.barring([out].into_iter());
        let (role, index) = without
            .position(out)
            .ok_or_else(|| SceneRefusal::Invalid(format!("{} is not in this scene", world.id(out))))?;
        let group = without.situation.pattern.roles()[role].among;
        if let Some(member) = by.filter(|by| without.position(*by).is_some_and(|(its, _)| Some(its) != group)) {
            return Err(SceneRefusal::Invalid(format!("{} is in this scene already", world.id(member))));
        }
        let mut members = without.members.to_vec();
        members[role][index] = EntityId::NOBODY;
        // Asked for by name, someone who failed or was replaced may come back.
        without.progress.gone.retain(|(gone, _)| Some(*gone) != by);
        let pins = by.map(|by| (without.situation.role_name(role).clone(), vec![by])).into_iter().collect();
        let refuse = |problem: &CastProblem, _| SceneRefusal::not_cast(problem, world);
        let members = self.replacements((world, brains), &without, members, &pins, request_budget(world), refuse)?;
        self.context(world, brains).work_on(scene, |context, scene| {
            context.change_members(scene, members, &[(out, Loss::Replaced)]);
            Ok(())
        });
        self.inbox.to(scene);
        Ok(())
    }

    /// Sets or clears a control, and returns the one before it.
    pub fn set_control(&mut self, name: &Name, control: Option<Control>) -> Option<Control> {
        match control {
            Some(control) => self.controls.insert(name.clone(), control),
            None => self.controls.remove(name),
        }
    }

    /// In order of name, as are the guards.
    pub fn controls(&self) -> impl Iterator<Item = (&Name, &Control)> {
        self.controls.iter()
    }

    /// Sets or clears a guard, and returns the one before it.
    pub fn set_guard(&mut self, name: &Name, guard: Option<Guard>) -> Option<Guard> {
        self.impossible_tries.revise();
        self.guards.set(name, guard)
    }

    pub fn guards(&self) -> impl Iterator<Item = (&Name, &Guard)> {
        self.guards.all()
    }
}

fn require_present(world: &World, pins: &Pins) -> Result {
    match pins.values().flatten().find(|entity| !world.exists(**entity)) {
        Some(missing) => Err(SceneRefusal::Invalid(format!("there is no entity called `{}`", world.id(*missing)))),
        None => Ok(()),
    }
}
