//! A plot's turn: look at the world, see how the last step went, and take the next.

use world_model::world::Field;
use world_model::{Cause, Eval, Event, Name, Reads, Time, Value, World};

use super::run::{PlotStatus, Run, Stand};
use super::{Desk, Plot};
use crate::effects::limit_reached;
use crate::model::{Attempt, Key, Refusal, Survey};

const STEPS_IN_AN_INSTANT: u32 = 64;

pub(crate) struct Turn<'a> {
    pub(crate) name: &'a Name,
    pub(crate) run: Run,
    pub(crate) world: &'a mut World,
    pub(crate) desk: &'a mut dyn Desk,
}

/// When to look again, unless something happens first.
type Next = Time;

impl Turn<'_> {
    /// Does one thing. If there is more to do, the run is still due.
    pub(crate) fn take(mut self, plot: &Plot) -> Run {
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
    pub(crate) fn stop(mut self) -> Run {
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
        Cause::Plot(self.name.clone())
    }

    fn event(&self, kind: &'static str) -> Event {
        Event::new(kind, self.cause()).text("plot", self.name.clone())
    }

    fn limit_reached(&mut self, detail: String) {
        let cause = self.cause();
        limit_reached(self.world, ("plot", self.name), cause, detail);
    }

    fn begin(&mut self, plot: &Plot, args: &[Value], reads: &mut Reads) -> Next {
        let mut eval = Eval::new(self.world, args).recording(reads);
        if args.contains(&Value::default()) || !plot.when.as_ref().is_none_or(|when| eval.holds(when)) {
            return Time::NEVER;
        }
        self.run.status = PlotStatus::Running;
        self.run.args = plot.model.params.names().cloned().zip(args.iter().map(Value::entity)).collect();
        self.world.emit(self.event("plot_started").with("args", Field::Map(plot.model.params.named(args).into())));
        self.world.now()
    }

    fn proceed(&mut self, plot: &Plot, args: &[Value], reads: &mut Reads) -> Result<Next, Refusal> {
        let now = self.world.now();
        match self.run.underway.clone() {
            Some((attempt, Stand::Completed { ending })) => return Ok(self.conclude(plot, args, attempt, ending)),
            Some((attempt, Stand::Failed { detail })) => return Ok(self.set_back(plot, attempt.rule, &detail)),
            // No wait may depend on word that might never come.
            Some((attempt, Stand::Booked { deadline, .. })) if deadline < now => {
                return Ok(self.set_back(plot, attempt.rule, "its scene was not cast"));
            }
            _ => {}
        }
        let mut survey = Survey::take(&plot.model, args, &self.run.memory, self.world, reads)?;
        if let Some(ending) = survey.problem.ending(&survey.state) {
            let (number, frame) = &survey.desires[ending];
            let ending = &plot.model.desires[*number];
            self.close(PlotStatus::Ended, Some(ending.name.clone()));
            let news = Event::new("plot_ended", self.cause()).text("ending", ending.name.clone());
            ending.effects.announce(self.world, frame, ("plot", self.name), news);
            return Ok(Time::NEVER);
        }
        survey.pass_over_failures(&plot.model, &self.run.memory)?;
        let verdict = survey.verdict(&plot.model)?;
        let preferred = survey.rule(verdict.choice);
        (self.run.status, self.run.detail) = (PlotStatus::Running, None);
        match self.run.underway.clone() {
            Some((_, Stand::Playing { .. })) => return Ok(Time::NEVER),
            Some((attempt, Stand::Booked { deadline, .. })) if preferred == Some(&attempt.rule) => {
                return Ok(deadline + Time::TICK);
            }
            Some((attempt, Stand::Awaited { until })) if !attempt.went_well(&survey, &mut self.run.memory) => {
                return Ok(if now < until { until } else { self.set_back(plot, attempt.rule, "it changed nothing") });
            }
            _ => self.give_up(),
        }
        Ok(match preferred {
            Some(rule) if self.run.quota.take(now, STEPS_IN_AN_INSTANT) => {
                if !verdict.settled {
                    self.limit_reached(format!("it chose `{}` before its plan had settled", rule.label(self.world)));
                }
                self.attempt(plot, args, Attempt::new(rule.clone(), &survey))
            }
            Some(_) => {
                // The one more is for saying so once.
                if self.run.quota.take(now, STEPS_IN_AN_INSTANT + 1) {
                    self.limit_reached(format!("it pauses after {STEPS_IN_AN_INSTANT} steps with no time passing"));
                }
                self.recheck()
            }
            None => Time::NEVER,
        })
    }

    fn attempt(&mut self, plot: &Plot, args: &[Value], attempt: Attempt) -> Next {
        let Some((rule, action)) = plot.model.action(&attempt.rule) else { return Time::NEVER };
        let frame = attempt.rule.frame(args);
        let step = self.event("plot_step").text("rule", rule.name.clone());
        self.world.emit(step.with("args", Field::Map(rule.premise.params.named(&frame).into())));
        let booked = action.request.as_ref().map(|request| {
            let booking = request.booking(self.name, &frame, action.within, self.world)?;
            let deadline = booking.deadline;
            Ok(Stand::Booked { ticket: self.desk.book(self.world, booking)?, deadline })
        });
        let stand = booked.unwrap_or(Ok(Stand::Completed { ending: None }));
        self.run.underway = Some((attempt, stand.unwrap_or_else(|detail| Stand::Failed { detail })));
        self.world.now()
    }

    fn conclude(&mut self, plot: &Plot, args: &[Value], mut attempt: Attempt, ending: Option<Name>) -> Next {
        let Some((_, action)) = plot.model.action(&attempt.rule) else {
            return self.set_back(plot, attempt.rule, "the rule is no longer in the plot");
        };
        let (mut memory, frame, cause) = (self.run.memory.clone(), attempt.rule.frame(args), self.cause());
        let done = self.world.atomically(|world| {
            action.effects.run(world, &frame, cause, 0).map_err(|failure| failure.to_string())?;
            let fits = attempt.conclude(&plot.model, args, &mut memory, ending.as_ref(), world);
            if fits { Ok(()) } else { Err("none of its outcomes fits what happened".to_owned()) }
        });
        if let Err(detail) = done {
            return self.set_back(plot, attempt.rule, &detail);
        }
        let until = self.world.now() + if action.request.is_some() { Time::ZERO } else { action.within };
        (self.run.memory, self.run.underway) = (memory, Some((attempt, Stand::Awaited { until })));
        self.world.now()
    }

    fn set_back(&mut self, plot: &Plot, rule: Key, detail: &str) -> Next {
        self.give_up();
        self.world.emit(self.event("plot_setback").text("rule", rule.name.clone()).text("detail", detail));
        self.run.memory.put_aside(rule, self.world.now() + plot.model.retry);
        self.world.now()
    }

    fn refuse(&mut self, refusal: Refusal) -> Next {
        let detail = Name::from(refusal.to_string());
        if self.run.status != PlotStatus::Refused {
            self.world.emit(self.event("plot_refused").text("detail", detail.clone()));
        }
        (self.run.status, self.run.detail) = (PlotStatus::Refused, Some(detail));
        Time::NEVER
    }

    fn give_up(&mut self) {
        if let Some(ticket) = self.run.ticket() {
            self.desk.withdraw(self.world, self.name, ticket);
        }
        self.run.underway = None;
    }

    fn close(&mut self, status: PlotStatus, detail: Option<Name>) {
        self.give_up();
        self.run = Run { status, detail, reads: Reads::default(), due: Time::NEVER, ..self.run.clone() };
    }
}
