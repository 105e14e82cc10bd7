//! Tries all that is due, and starts what is cast.

use std::collections::BTreeMap;

use npc_runtime::Brains;
use solver::{Access, JointVerdict, Mode, Rules, Status};
use world_model::world::scene_id;
use world_model::{Cause, Event, Name, Time, World};

use super::Crew;
use crate::casting::{Demand, Live};
use crate::state::{Fate, Members, Scenes, Ticket, TicketState};
use crate::view::ticket_id;

impl Scenes {
    /// Casts the situations and tickets that are due. Returns whether that changed the world, which must then settle.
    pub fn cast(&mut self, world: &mut World, brains: &mut Brains) -> bool {
        let (now, before) = (world.now(), (self.counters.scenes, world.log().head()));
        if self.rota.agenda.next().min(self.tickets.agenda.next()) > now {
            return false;
        }
        let playbook = self.playbook.clone();
        let due: Vec<_> = std::iter::from_fn(|| self.rota.agenda.pop(now))
            .map(|position| (position, &playbook.situations[position]))
            .collect();
        let mut crew = self.crew(world, brains);
        due.iter().for_each(|(_, situation)| crew.follow_daily_triggers(situation));
        let tickets: Vec<_> = std::iter::from_fn(|| crew.scenes.tickets.agenda.pop(now)).collect();
        let mut demands: Vec<_> = tickets.into_iter().filter_map(|number| crew.ticket_demand(number)).collect();

        for &(position, situation) in &due {
            let rota = &mut crew.scenes.rota;
            let fresh = rota.standings.get(&situation.name).is_some_and(|standing| standing.posted.is_some());
            if situation.auto {
                demands.extend(crew.scenes.auto_demand(crew.world, situation));
            }
            if let Some(standing) = fresh.then(|| crew.scenes.rota.standings.edit(&situation.name)).flatten() {
                standing.posted = None;
            }
            crew.scenes.rota.book(position, situation, now);
        }
        if !due.is_empty() {
            crew.scenes.counters.tried = now;
        }
        // A scene of overlays takes nobody, so it must not win anybody from one that does.
        let (overlays, others): (Vec<_>, Vec<_>) =
            demands.into_iter().partition(|demand| demand.situation.is_overlay());
        crew.cast_together(&others);
        crew.cast_together(&overlays);
        before != (self.counters.scenes, world.log().head())
    }
}

impl Crew<'_> {
    /// A scene that follows on at once is cast before anything else can take its people.
    pub(crate) fn cast_handed_over(&mut self) {
        let tickets = std::mem::take(&mut self.scenes.chain.handed_over);
        let demands: Vec<_> = tickets.into_iter().filter_map(|number| self.ticket_demand(number)).collect();
        self.cast_together(&demands);
    }

    /// What a ticket asks for now. One that no longer fits the content expires.
    fn ticket_demand(&mut self, number: u64) -> Option<Demand> {
        let ticket = self.scenes.tickets.pending.get(&number)?.clone();
        let Some(situation) = self.scenes.playbook.situation(&ticket.situation).cloned() else {
            self.expire(
                number,
                Fate::expired("deleted", format!("there is no longer a situation called `{}`", ticket.situation)),
            );
            return None;
        };
        if let Some(role) = ticket.pins.keys().find(|role| situation.pattern.role(role).is_none()) {
            self.expire(number, Fate::expired("deleted", format!("there is no longer a role called `{role}`")));
            return None;
        }
        let mut demand = Demand::on_ticket(situation.clone(), number, ticket.pins.clone(), ticket.priority);
        if ticket.handed_over && self.world.now() >= ticket.deadline {
            // It is now or never, so the scene goes ahead without those whom it can spare and who cannot come.
            let live = Live::on_request(self.scenes, self.world, &situation, demand.priority);
            for (name, pinned) in demand.pins.iter_mut().filter(|(name, _)| ticket.can_spare(&situation, name)) {
                let role = situation.pattern.role(name)?;
                pinned.retain(|entity| live.access(role, *entity) != Access::Barred);
            }
        }
        Some(demand)
    }

    fn cast_together(&mut self, demands: &[Demand]) {
        if demands.is_empty() {
            return;
        }
        let mut outcomes: Vec<_> = demands.iter().zip(self.scenes.cast_jointly(self.world, demands)).collect();
        // Where a cap is shared, it goes to the highest priority.
        outcomes.sort_by_key(|(demand, _)| std::cmp::Reverse((demand.priority, demand.ticket.is_some())));
        let mut uncast = Vec::new();
        for (demand, outcome) in outcomes {
            if outcome.verdict == JointVerdict::OutOfBudget || outcome.unfilled {
                self.report_out_of_budget(&demand.situation.name);
            }
            let started = outcome
                .casts
                .into_iter()
                .map(|cast| self.start_if_admitted(demand, cast.members))
                .filter(|started| *started)
                .count();
            uncast.extend(demand.ticket.filter(|_| started == 0).map(|ticket| (ticket, demand)));
        }
        uncast.into_iter().for_each(|(ticket, demand)| self.try_later(ticket, demand));
    }

    fn start_if_admitted(&mut self, demand: &Demand, members: Members) -> bool {
        if !self.scenes.still_admits(self.world, &demand.situation) {
            return false;
        }
        let fate = Fate { scene: Some(self.scenes.counters.scenes + 1), ..Fate::new(TicketState::Cast) };
        let finished = demand.ticket.and_then(|number| self.scenes.finish_ticket(number, fate));
        let (given, cause) =
            finished.map_or((BTreeMap::new(), Cause::Clock), |(ticket, cause)| (ticket.variables, cause));
        let scene = self.begin(&demand.situation, members, demand.priority, &given, cause.clone());
        if let Some(number) =
            demand.ticket.filter(|_| !demand.situation.quiet || matches!(cause, Cause::Request | Cause::Plot(_)))
        {
            let event =
                Event::new("ticket_cast", cause).at_depth(self.scenes.chain.depth()).text("ticket", ticket_id(number));
            self.world.emit(event.text("situation", demand.situation.name.clone()).text("scene", scene_id(scene)));
        }
        true
    }

    /// Books a ticket's next try, or lets it expire with the reason.
    fn try_later(&mut self, number: u64, demand: &Demand) {
        let Some(ticket) = self.scenes.tickets.pending.get(&number).cloned() else { return };
        let now = self.world.now();
        if now < ticket.deadline {
            let next_try = now.next_multiple(demand.situation.every).min(ticket.deadline);
            return self.scenes.tickets.put(number, Ticket { next_try, ..ticket });
        }
        let live =
            Live::on_request(self.scenes, self.world, &demand.situation, demand.priority).explained_by(self.brains);
        let preview =
            solver::preview(&demand.problem(self.world, &live), Mode::Any, self.world.schema().settings.casting_budget);
        drop(live);
        let reason = match preview.status {
            Status::Impossible => "impossible",
            Status::Blocked => "blocked",
            Status::Cast | Status::OutOfBudget => "out_of_budget",
        };
        let detail =
            preview.why_not.as_ref().map_or("the search ran out of budget".into(), |why_not| why_not.summary.clone());
        let why_not = preview.why_not.and_then(|why_not| serde_json::to_value(why_not).ok());
        self.expire(number, Fate { why_not, ..Fate::expired(reason, detail) });
    }

    pub(super) fn report_out_of_budget(&mut self, name: &Name) {
        let now = self.world.now();
        self.scenes.rota.count(name, |tally| &mut tally.out_of_budget);
        if let Some(standing) = self.scenes.rota.standings.edit(name)
            && standing.warned.is_none_or(|warned| now >= warned + Time::HOUR)
        {
            standing.warned = Some(now);
            self.world.emit(Event::new("casting_out_of_budget", Cause::Clock).text("situation", name.clone()));
        }
    }
}
