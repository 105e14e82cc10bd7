//! A plot's turn: look at the world, see how the last step went, and take the next.

use world_model::world::Field;
use world_model::{Cause, Eval, Event, Name, Reads, Time, Value, World};

use super::run::{PlotRun, PlotStatus, RunKey, StepState};
use super::{Plot, SceneRequester};
use crate::model::{Attempt, GroundModel, Instance, Planner, PlannerLoad, Undecided, Unplannable};

const STEPS_IN_AN_INSTANT: u32 = 64;

pub(crate) struct PlotTurn<'a> {
    pub(crate) key: &'a RunKey,
    pub(crate) run: PlotRun,
    pub(crate) world: &'a mut World,
    pub(crate) load: &'a mut PlannerLoad,
    pub(crate) requester: &'a mut dyn SceneRequester,
}

/// When to look again, unless something happens first.
type NextLook = Time;

impl PlotTurn<'_> {
    /// Does one thing. If there is more to do, the run is still due.
    pub(crate) fn take(mut self, plot: &Plot) -> PlotRun {
        let (now, mut reads) = (self.world.now(), Reads::default());
        let args = self.run.frame(plot, self.world, &mut reads);
        let next = if self.run.status == PlotStatus::Pending {
            self.begin(plot, &args, &mut reads)
        } else {
            let recall = self.run.memory.recall(now);
            self.proceed(plot, &args, &mut reads).unwrap_or_else(|refusal| self.refuse(refusal)).min(recall)
        };
        if self.run.is_live() {
            self.run.due = next.min(if reads.clock { self.recheck() } else { Time::NEVER });
            self.run.reads = reads;
        }
        self.run
    }

    /// Withdraws its ticket. A scene that has begun plays on.
    pub(crate) fn stop(mut self) -> PlotRun {
        if self.run.is_live() {
            self.close(PlotStatus::Stopped, None);
            self.world.emit(self.event("plot_stopped"));
        }
        self.run
    }

    fn recheck(&self) -> Time {
        self.world.now().next_multiple(self.world.schema().settings.recheck)
    }

    fn cause(&self) -> Cause {
        Cause::Plot(self.key.plot.clone())
    }

    fn event(&self, kind: &'static str) -> Event {
        self.key.event(kind).text("plot", self.key.plot.clone())
    }

    fn limit_reached(&mut self, limit: &'static str, detail: String) {
        let cause = self.cause();
        self.world.report_limit(limit, ("plot", &self.key.plot), cause, detail);
    }

    fn begin(&mut self, plot: &Plot, args: &[Value], reads: &mut Reads) -> NextLook {
        let mut eval = Eval::new(self.world, args).recording(reads);
        if args.contains(&Value::default()) || !plot.when.as_ref().is_none_or(|when| eval.holds(when)) {
            return Time::NEVER;
        }
        self.run.status = PlotStatus::Running;
        self.run.args = plot.model.params.names().cloned().zip(args.iter().map(Value::entity)).collect();
        self.world.emit(self.event("plot_started").with("args", Field::Map(plot.model.params.named(args).into())));
        self.world.now()
    }

    fn proceed(&mut self, plot: &Plot, args: &[Value], reads: &mut Reads) -> Result<NextLook, Unplannable> {
        let now = self.world.now();
        match self.run.underway.clone() {
            Some((attempt, StepState::Completed { ending })) => return Ok(self.conclude(plot, args, attempt, ending)),
            Some((attempt, StepState::Failed { detail })) => return Ok(self.set_back(plot, attempt.rule, &detail)),
            // No wait may depend on word that might never come.
            Some((attempt, StepState::Booked { deadline, .. })) if deadline < now => {
                return Ok(self.set_back(plot, attempt.rule, "its scene was not cast"));
            }
            _ => {}
        }
        let mut ground = GroundModel::new(&plot.model, args, &self.run.memory, self.world, reads)?;
        if let Some(ending) = ground.problem.ending(&ground.state) {
            let (number, frame) = &ground.desires[ending];
            let ending = &plot.model.desires[*number];
            self.close(PlotStatus::Ended, Some(ending.name.clone()));
            let news = self.key.event("plot_ended").text("ending", ending.name.clone());
            ending.effects.announce(self.world, frame, ("plot", &self.key.plot), news);
            return Ok(Time::NEVER);
        }
        let mut planner = Planner { model: &plot.model, load: self.load, world: self.world };
        let (verdict, is_stale) = match planner.decide(&mut ground, &self.run.memory, &mut self.run.deliberation) {
            Ok(decided) => decided,
            Err(Undecided::Until(time)) => return Ok(time),
            Err(Undecided::Refused(refusal)) => return Err(refusal),
        };
        reads.clock |= is_stale;
        let preferred = ground.rule(verdict.choice);
        (self.run.status, self.run.detail) = (PlotStatus::Running, None);
        match self.run.underway.clone() {
            Some((_, StepState::Playing { .. })) => return Ok(Time::NEVER),
            Some((attempt, StepState::Booked { deadline, .. })) if preferred == Some(&attempt.rule) => {
                return Ok(deadline + Time::TICK);
            }
            Some((attempt, StepState::Awaited { until })) if !attempt.went_well(&ground, &mut self.run.memory) => {
                return Ok(if now < until { until } else { self.set_back(plot, attempt.rule, "it changed nothing") });
            }
            _ => self.give_up(),
        }
        Ok(match preferred {
            Some(rule) if self.run.quota.take(now, STEPS_IN_AN_INSTANT) => {
                if !verdict.settled {
                    self.limit_reached(
                        "plan",
                        format!("it chose `{}` before its plan had settled", rule.label(self.world)),
                    );
                }
                self.attempt(plot, args, Attempt::new(rule.clone(), &ground, now))
            }
            Some(_) => {
                self.limit_reached(
                    "chain",
                    format!("it pauses after {STEPS_IN_AN_INSTANT} steps with no time passing"),
                );
                self.recheck()
            }
            None => Time::NEVER,
        })
    }

    fn attempt(&mut self, plot: &Plot, args: &[Value], attempt: Attempt) -> NextLook {
        let Some((rule, action)) = plot.model.action(&attempt.rule) else { return Time::NEVER };
        let frame = attempt.rule.frame(args);
        let step = self.event("plot_step").text("rule", rule.name.clone());
        self.world.emit(step.with("args", Field::Map(rule.premise.params.named(&frame).into())));
        let booked = action.request.as_ref().map(|request| {
            let scene_request = request.scene_request(&self.key.plot, &frame, action.within, self.world)?;
            let deadline = scene_request.deadline;
            Ok(StepState::Booked { ticket: self.requester.request(self.world, scene_request)?, deadline })
        });
        let step_state = booked.unwrap_or(Ok(StepState::Completed { ending: None }));
        self.run.underway = Some((attempt, step_state.unwrap_or_else(|detail| StepState::Failed { detail })));
        self.world.now()
    }

    fn conclude(&mut self, plot: &Plot, args: &[Value], mut attempt: Attempt, ending: Option<Name>) -> NextLook {
        let Some((_, action)) = plot.model.action(&attempt.rule) else {
            return self.set_back(plot, attempt.rule, "the rule is no longer in the plot");
        };
        let (mut memory, frame, cause) = (self.run.memory.clone(), attempt.rule.frame(args), self.cause());
        let done = self.world.atomically(|world| {
            action.effects.run(world, &frame, cause, 0).map_err(|failure| failure.to_string())?;
            let fits = attempt.conclude(&plot.model, args, &mut memory, ending.as_ref(), world);
            if fits.is_some() { Ok(()) } else { Err("none of its outcomes fits what happened".to_owned()) }
        });
        if let Err(detail) = done {
            return self.set_back(plot, attempt.rule, &detail);
        }
        let until = self.world.now() + if action.request.is_some() { Time::ZERO } else { action.within };
        (self.run.memory, self.run.underway) = (memory, Some((attempt, StepState::Awaited { until })));
        self.world.now()
    }

    fn set_back(&mut self, plot: &Plot, rule: Instance, detail: &str) -> NextLook {
        self.give_up();
        self.world.emit(self.event("plot_setback").text("rule", rule.name.clone()).text("detail", detail));
        self.run.memory.put_aside(rule, self.world.now() + plot.model.retry);
        self.world.now()
    }

    fn refuse(&mut self, refusal: Unplannable) -> NextLook {
        let detail = Name::from(refusal.to_string());
        if self.run.status != PlotStatus::Refused {
            self.world.emit(self.event("plot_refused").text("detail", detail.clone()));
        }
        (self.run.status, self.run.detail) = (PlotStatus::Refused, Some(detail));
        Time::NEVER
    }

    fn give_up(&mut self) {
        if let Some(ticket) = self.run.ticket() {
            self.requester.withdraw(self.world, &self.key.plot, ticket);
        }
        self.run.underway = None;
    }

    fn close(&mut self, status: PlotStatus, detail: Option<Name>) {
        self.give_up();
        self.run = PlotRun {
            status,
            detail,
            reads: Reads::default(),
            due: Time::NEVER,
            deliberation: None,
            ..self.run.clone()
        };
    }
}
