//! Nodes that run their child again and again. None of them can hold up a step.

use world_model::{Formula, Value};

use super::{Status, Tick, back_off};
use crate::state::{Phase, Setback};
use crate::tree::{NodeId, Repeat};

impl Tick<'_, '_> {
    /// Runs its child until that succeeds, `times` times at most.
    pub(super) fn retry(&mut self, id: NodeId, times: &Formula) -> Status {
        self.laps(id, Status::Failure, false, |tick, laps| {
            (f64::from(laps) >= tick.eval().score(times)).then_some(Status::Failure)
        })
    }

    /// Fails with its child. `while` is tested before each lap, and `until` after.
    pub(super) fn repeat(&mut self, id: NodeId, repeat: &Repeat) -> Status {
        let endless = matches!(repeat, Repeat { times: None, as_long_as: None, until: None });
        self.laps(id, Status::Success, endless, |tick, laps| {
            let mut eval = tick.eval();
            let over = repeat.times.as_ref().is_some_and(|times| f64::from(laps) >= eval.score(times))
                || repeat.until.as_ref().is_some_and(|until| laps > 0 && eval.holds(until))
                || repeat.as_long_as.as_ref().is_some_and(|go_on| !eval.holds(go_on));
            over.then_some(Status::Success)
        })
    }

    /// Goes through the list as it was at the start, and fails with its child.
    pub(super) fn for_each(&mut self, id: NodeId, list: &Formula, items: usize, item: usize) -> Status {
        self.laps(id, Status::Success, false, |tick, laps| {
            if laps == 0 {
                let evaluated = tick.eval().evaluate(list);
                match evaluated {
                    Ok(list) => tick.state.variables[items] = list,
                    Err(fault) => return Some(tick.fault(id, fault)),
                }
            }
            let variables = &mut tick.state.variables;
            let Some(next) = variables[items].items().get(laps as usize) else {
                variables[items] = Value::default();
                return Some(Status::Success);
            };
            variables[item] = next.clone();
            None
        })
    }

    /// Runs the child again whenever it gives `onward`, until `over` gives a result for the number of laps so far.
    fn laps(
        &mut self,
        id: NodeId,
        onward: Status,
        endless: bool,
        mut over: impl FnMut(&mut Self, u32) -> Option<Status>,
    ) -> Status {
        let now = self.turn.now.millis() as u64;
        loop {
            let (frame, acts) = (*self.frame(id), self.turn.acts);
            let fresh = frame.phase != Phase::Running;
            if fresh {
                if frame.phase == Phase::Waiting && self.turn.waits_for(frame.until) {
                    return Status::Running;
                }
                if let Some(status) = over(self, frame.step) {
                    return status;
                }
                let frame = self.frame(id);
                (frame.phase, frame.mark) = (Phase::Running, now);
            }
            let status = self.tick_child(id);
            if status != onward {
                return status;
            }
            let spins = self.turn.is_tired() || (endless && fresh && acts == self.turn.acts);
            let frame = self.frame(id);
            (frame.phase, frame.step) = (Phase::Start, frame.step.saturating_add(1));
            if frame.mark != now {
                frame.count = 0;
            } else if spins {
                self.hold_back(id);
            }
        }
    }

    /// Makes a node wait, and longer each time in a row.
    pub(super) fn hold_back(&mut self, id: NodeId) {
        let (now, streak) = (self.turn.now, self.frame(id).count.saturating_add(1));
        let frame = self.frame(id);
        (frame.phase, frame.count, frame.until) = (Phase::Waiting, streak, now + back_off(streak));
        if streak == 1 {
            let failure = self.describe(&Setback::new(id, "goes round without taking time, so it backs off"));
            self.turn.report_stall(failure);
        }
    }
}
