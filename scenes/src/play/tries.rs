//! Tries all that is due, and starts what is cast.

use std::collections::BTreeMap;

use npc_runtime::Brains;
use solver::{Access, JointOutcome, JointVerdict, Rules};
use world_model::world::scene_id;
use world_model::{Cause, Event, Name, Rng, Time, World};

use super::SceneContext;
use crate::casting::{Chosen, DueTry, LiveRules};
use crate::spec::Situation;
use crate::state::{CastMembers, Scenes, Ticket, TicketEnd, TicketState};
use crate::view::ticket_id;

impl Scenes {
    /// Casts the situations and tickets that are due. Returns whether that changed the world, which must then settle.
    pub fn cast(&mut self, world: &mut World, brains: &mut Brains) -> bool {
        let (now, before) = (world.now(), (self.counters.scenes, world.log().head()));
        if self.try_schedule.agenda.next().min(self.tickets.agenda.next()).min(self.decks.next_due()) > now {
            return false;
        }
        let situation_library = self.situation_library.clone();
        let due: Vec<_> = std::iter::from_fn(|| self.try_schedule.agenda.pop(now))
            .map(|position| (position, &situation_library.situations[position]))
            .collect();
        let mut context = self.context(world, brains);
        due.iter().for_each(|(_, situation)| context.follow_daily_triggers(situation));
        let tickets: Vec<_> = std::iter::from_fn(|| context.scenes.tickets.agenda.pop(now)).collect();
        let mut due_tries: Vec<_> = tickets.into_iter().filter_map(|number| context.ticket_try(number)).collect();

        let automatic: Vec<_> =
            due.iter().map(|(_, situation)| *situation).filter(|situation| situation.auto).collect();
        let mut spawning = Vec::new();
        due_tries.extend(context.scenes.automatic_tries(context.world, &automatic, &mut spawning));
        for &(position, situation) in &due {
            let states = &mut context.scenes.try_schedule.states;
            let fresh = states.get(&situation.name).is_some_and(|state| state.posted.is_some());
            if let Some(state) = fresh.then(|| states.edit(&situation.name)).flatten() {
                state.posted = None;
            }
            context.scenes.try_schedule.schedule_next(position, situation, now);
        }
        if !due.is_empty() {
            context.scenes.counters.tried = now;
        }
        // A scene of overlays takes nobody, so it must not win anybody from one that does.
        let (overlays, others): (Vec<_>, Vec<_>) =
            due_tries.into_iter().partition(|due_try| due_try.situation.is_overlay());
        context.cast_together(&others);
        spawning.iter().for_each(|situation| context.start_with_newcomers(situation));
        context.draw_from_due_decks();
        context.cast_together(&overlays);
        before != (self.counters.scenes, world.log().head())
    }
}

impl SceneContext<'_> {
    /// A scene that follows on at once is cast before anything else can take its people.
    pub(crate) fn cast_handed_over(&mut self) {
        let tickets = std::mem::take(&mut self.scenes.chain.handed_over);
        let due_tries: Vec<_> = tickets.into_iter().filter_map(|number| self.ticket_try(number)).collect();
        self.cast_together(&due_tries);
    }

    /// What a ticket asks for now. One that no longer fits the content expires.
    fn ticket_try(&mut self, number: u64) -> Option<DueTry> {
        let ticket = self.scenes.tickets.pending.get(&number)?.clone();
        let Some(situation) = self.scenes.situation_library.situation(&ticket.situation).cloned() else {
            self.expire(
                number,
                TicketEnd::expired("deleted", format!("there is no longer a situation called `{}`", ticket.situation)),
            );
            return None;
        };
        if let Some(role) = ticket.pins.keys().find(|role| situation.pattern.role(role).is_none()) {
            self.expire(number, TicketEnd::expired("deleted", format!("there is no longer a role called `{role}`")));
            return None;
        }
        let Some(situation) = self.scenes.narrowed_for(&situation, &ticket) else {
            self.expire(
                number,
                TicketEnd::expired("deleted", "its `where` names something that is no longer there".into()),
            );
            return None;
        };
        let mut due_try = DueTry::on_ticket(situation.clone(), number, ticket.pins.clone(), ticket.priority);
        if ticket.handed_over && self.world.now() >= ticket.deadline {
            // It is now or never, so the scene goes ahead without those whom it can spare and who cannot come.
            let live = LiveRules::on_request(self.scenes, self.world, &situation, due_try.priority);
            for (name, pinned) in due_try.pins.iter_mut().filter(|(name, _)| ticket.can_spare(&situation, name)) {
                let role = situation.pattern.role(name)?;
                pinned.retain(|entity| live.access(role, *entity) != Access::Barred);
            }
        }
        Some(due_try)
    }

    fn cast_together(&mut self, due_tries: &[DueTry]) {
        if due_tries.is_empty() {
            return;
        }
        let mut outcomes: Vec<_> = due_tries.iter().zip(self.scenes.cast_jointly(self.world, due_tries)).collect();
        // Where a cap is shared, it goes to the highest priority.
        outcomes.sort_by_key(|(due_try, _)| std::cmp::Reverse((due_try.priority, due_try.ticket.is_some())));
        if self.scenes.announce_quiet {
            self.note_defeats(&outcomes);
        }
        let mut uncast = Vec::new();
        for (due_try, outcome) in outcomes {
            if outcome.verdict == JointVerdict::OutOfBudget || outcome.unfilled {
                self.report_out_of_budget(&due_try.situation.name);
            }
            if due_try.turn.is_some()
                && let Some(round) = self.scenes.try_schedule.edit_round(&due_try.situation.name)
            {
                round.left = round.left.saturating_sub((outcome.casts.len() + outcome.lost_draws) as u64);
            }
            let started = outcome
                .casts
                .into_iter()
                .map(|cast| self.start_if_admitted(due_try, cast.members))
                .filter(|started| *started)
                .count();
            uncast.extend(due_try.ticket.filter(|_| started == 0).map(|ticket| (ticket, due_try, outcome.verdict)));
        }
        for (ticket, due_try, verdict) in uncast {
            if !self.newcomers_for(due_try).is_some_and(|chosen| self.start_if_admitted(due_try, chosen)) {
                self.try_later(ticket, due_try, verdict);
            }
        }
    }

    /// For each try whose members went to others: the situations that have a member of the cast that it would have had.
    fn note_defeats(&mut self, outcomes: &[(&DueTry, JointOutcome)]) {
        for (loser, _) in outcomes.iter().filter(|(_, outcome)| outcome.verdict == JointVerdict::LostMembers) {
            let (live, budget) = (loser.rules(self.scenes, self.world), self.world.schema().settings.casting_budget);
            let wanted =
                self.scenes.choose_one(self.world, &loser.problem(self.world, &live), budget).unwrap_or_default();
            drop(live);
            let has_one = |outcome: &JointOutcome| {
                outcome
                    .casts
                    .iter()
                    .flat_map(|cast| cast.members.iter().flatten())
                    .any(|one| wanted.iter().any(|members| members.contains(one)))
            };
            for (winner, _) in outcomes.iter().filter(|(_, outcome)| has_one(outcome)) {
                *self.scenes.defeats.or_default((loser.situation.name.clone(), winner.situation.name.clone())) += 1;
            }
        }
    }

    /// Whether a control's rate leaves out a scene that would start by itself. Its cooldowns run as if it had been
    /// played, or the next try would only make up for it.
    pub(super) fn is_left_out(&mut self, situation: &Situation, members: &CastMembers) -> bool {
        let (rate, now) = (self.scenes.factors(situation).1, self.world.now());
        let rng = Rng::keyed(self.world.seed(), "rate", situation.name.digest(), now);
        if rate >= 1.0 || members.iter().flatten().fold(rng, |rng, one| rng.and(one.index() as u64)).chance(rate) {
            return false;
        }
        let cooldowns = situation.rules.iter().filter(|rule| rule.key == "cooldown");
        for account in cooldowns
            .flat_map(|rule| rule.accounts(|role| &members[role]))
            .filter(|account| account.1.iter().all(|one| self.world.exists(*one)))
        {
            self.scenes.start_history.charge(account, now);
        }
        true
    }

    fn start_if_admitted(&mut self, due_try: &DueTry, chosen: impl Into<Chosen>) -> bool {
        let chosen = chosen.into();
        // The solver has kept the casts apart by entity, but knows of no cap that several tickets or situations share.
        let began = due_try.turn.as_ref().map_or(self.world.now(), |(began, ..)| *began);
        if self.scenes.capacity_since(self.world, &due_try.situation, began) == 0
            || (due_try.ticket.is_none() && self.is_left_out(&due_try.situation, &chosen.members))
        {
            return false;
        }
        let end = TicketEnd { scene: Some(self.scenes.counters.scenes + 1), ..TicketEnd::new(TicketState::Cast) };
        let finished = due_try.ticket.and_then(|number| self.scenes.finish_ticket(number, end));
        let (given, cause) =
            finished.map_or((BTreeMap::new(), Cause::Clock), |(ticket, cause)| (ticket.variables, cause));
        let scene = self.begin(&due_try.situation, chosen, due_try.priority, &given, cause.clone());
        if let Some(number) =
            due_try.ticket.filter(|_| !due_try.situation.quiet || matches!(cause, Cause::Request | Cause::Plot(_)))
        {
            let event =
                Event::new("ticket_cast", cause).at_depth(self.scenes.chain.depth()).text("ticket", ticket_id(number));
            self.world.emit(
                due_try
                    .situation
                    .tagged(event.text("situation", due_try.situation.name.clone()).text("scene", scene_id(scene))),
            );
        }
        true
    }

    /// Sets a ticket's next try, or lets it expire with the reason.
    fn try_later(&mut self, number: u64, due_try: &DueTry, verdict: JointVerdict) {
        let Some(ticket) = self.scenes.tickets.pending.get(&number).cloned() else { return };
        let now = self.world.now();
        if now < ticket.deadline {
            let next_try = now.next_multiple(due_try.situation.every).min(ticket.deadline);
            return self.scenes.tickets.put(number, Ticket { next_try, ..ticket });
        }
        self.expire_uncast(number, due_try, verdict);
    }

    pub(super) fn report_out_of_budget(&mut self, name: &Name) {
        let now = self.world.now();
        self.scenes.try_schedule.count(name, |tally| &mut tally.out_of_budget);
        if let Some(state) = self.scenes.try_schedule.states.edit(name)
            && state.warned.is_none_or(|warned| now >= warned + Time::HOUR)
        {
            state.warned = Some(now);
            self.world.emit(Event::new("casting_out_of_budget", Cause::Clock).text("situation", name.clone()));
        }
    }
}
