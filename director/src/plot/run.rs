use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::base::{Key, RecordKey};
use world_model::{Aspect, Cause, EntityId, Event, Name, Reads, Time, Topic, Value, World};

use super::Plot;
use crate::event_bindings::MAX_TRIES;
use crate::model::{Attempt, Deliberation, PlannerMemory};
use crate::quota::Quota;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlotStatus {
    /// It is `manual` and has not been started.
    #[default]
    Idle,
    /// It waits for its `when`, or for its arguments to exist.
    Pending,
    Running,
    /// It is too large to plan in the world as it is. It goes on if that changes.
    Refused,
    Ended,
    Stopped,
}

/// Which run of which plot. One that has no name is the plot's only run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunKey {
    pub plot: Name,
    pub run: Option<Name>,
}

impl RunKey {
    pub fn only(plot: &Name) -> Self {
        Self { plot: plot.clone(), run: None }
    }

    /// One of this run's events.
    pub(super) fn event(&self, kind: &'static str) -> Event {
        self.run
            .iter()
            .fold(Event::new(kind, Cause::Plot(self.plot.clone())), |event, run| event.text("run", run.clone()))
    }
}

/// No name has a tab.
impl RecordKey for RunKey {
    fn key(&self) -> Key<'_> {
        self.run.as_ref().map_or(self.plot.key(), |run| Key::Text(format!("{}\t{run}", self.plot).into()))
    }

    fn from_key(key: &Key) -> Option<Self> {
        let Key::Text(text) = key else { return None };
        let (plot, run) = text.split_once('\t').map_or((&**text, None), |(plot, run)| (plot, Some(run.into())));
        Some(Self { plot: plot.into(), run })
    }
}

/// How far one of the plot's own rules has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepState {
    Booked {
        ticket: Name,
        deadline: Time,
    },
    Playing {
        scene: Name,
    },
    Completed {
        ending: Option<Name>,
    },
    Failed {
        detail: String,
    },
    /// Done, but the world has yet to show it.
    Awaited {
        until: Time,
    },
}

/// The state of one run of a plot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlotRun {
    pub(crate) status: PlotStatus,
    /// Those that it was started with; the plot's own `args` supply the rest.
    pub(super) args: BTreeMap<Name, EntityId>,
    /// Those of its entry in `runs`, which may not exist yet.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) ids: BTreeMap<Name, Name>,
    /// Which ending, or why it is refused.
    pub(super) detail: Option<Name>,
    pub(super) memory: PlannerMemory,
    pub(super) underway: Option<(Attempt, StepState)>,
    pub(crate) reads: Reads,
    pub(crate) due: Time,
    pub(super) quota: Quota,
    /// While it waits for the planner.
    #[serde(default)]
    pub(super) deliberation: Option<Deliberation>,
}

impl PlotRun {
    pub(crate) fn pending(plot: &Plot, key: &RunKey, args: BTreeMap<Name, EntityId>, now: Time) -> Self {
        let ids = key.run.as_ref().and_then(|run| plot.runs.get(run)).cloned().unwrap_or_default();
        Self { status: PlotStatus::Pending, args, ids, due: now, ..Self::default() }
    }

    pub(crate) fn due_at(&self, due: Time) -> Self {
        Self { due, ..self.clone() }
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.status, PlotStatus::Pending | PlotStatus::Running | PlotStatus::Refused)
    }

    pub(crate) fn has_begun(&self) -> bool {
        matches!(self.status, PlotStatus::Running | PlotStatus::Refused)
    }

    /// Nobody stands in for an entity that does not exist.
    pub(crate) fn frame(&self, plot: &Plot, world: &World, reads: &mut Reads) -> Vec<Value> {
        let entity = |name: &Name| {
            let given = self.args.get(name).map(|entity| world.id(*entity));
            let id = given.or(self.ids.get(name)).or(plot.args.get(name)).filter(|id| !id.is_empty())?;
            reads.add(Topic::global(Aspect::id(id)));
            world.find(id)
        };
        plot.model.params.names().map(entity).map(|entity| Value::Entity(entity.unwrap_or_default())).collect()
    }

    /// With nobody in the place of those who are gone.
    pub(crate) fn without(&self, gone: &impl Fn(EntityId) -> bool, now: Time) -> Self {
        let mut run = self.clone();
        run.args.values_mut().filter(|entity| gone(**entity)).for_each(|entity| *entity = EntityId::NOBODY);
        run.memory.forget(gone, run.args.values().any(|entity| *entity == EntityId::NOBODY));
        run.underway.iter_mut().for_each(|(attempt, _)| attempt.rule.forget(gone));
        if run == *self { run } else { run.due_at(now) }
    }

    pub(super) fn ticket(&self) -> Option<&Name> {
        if let Some((_, StepState::Booked { ticket, .. })) = &self.underway { Some(ticket) } else { None }
    }

    /// This run after some events, unless none of them concerns it.
    pub(crate) fn hear(&self, name: &Name, plot: &Plot, events: &[Arc<Event>], world: &mut World) -> Option<Self> {
        let listens = || plot.model.listens();
        let follows = |(_, step_state): &(_, StepState)| events.iter().any(|event| step_state.after(event).is_some());
        if !self.has_begun() || !(listens() || self.underway.as_ref().is_some_and(follows)) {
            return None;
        }
        // An argument that has just been removed is still the one that its last events are about.
        let mut args = self.frame(plot, world, &mut Reads::default());
        for (arg, param) in args.iter_mut().zip(plot.model.params.names()) {
            *arg = Value::Entity(self.args.get(param).copied().unwrap_or(arg.entity()));
        }
        let (mut run, mut heard) = (self.clone(), false);
        for event in events {
            let mut tries = 0;
            heard |= run.memory.hear(&plot.model, &args, event, world, &mut tries);
            if tries > MAX_TRIES {
                let detail = format!("one `{}` could fit its atoms in more than {MAX_TRIES} ways", event.name());
                world.report_limit("matches", ("plot", name), Cause::Event(event.cursor), detail);
            }
        }
        // A scene with no phases may end before its ticket says that it was cast.
        for event in events.iter().chain(events) {
            if let Some((_, step_state)) = &mut run.underway
                && let Some(next) = step_state.after(event)
            {
                (*step_state, heard) = (next, true);
            }
        }
        heard.then(|| Self { due: world.now(), ..run })
    }
}

impl StepState {
    fn after(&self, event: &Event) -> Option<Self> {
        let text = |key| event.get(key).and_then(Value::text);
        let failed = |what: &str| {
            let why = text("detail").filter(|detail| !detail.is_empty()).or(text("reason"));
            Self::Failed { detail: why.map_or(what.into(), |why| format!("{what}: {why}")) }
        };
        match (self, &*event.kind) {
            (Self::Booked { ticket, .. }, "ticket_cast") if text("ticket") == Some(ticket) => {
                Some(Self::Playing { scene: text("scene")?.clone() })
            }
            (Self::Booked { ticket, .. }, "ticket_expired" | "ticket_withdrawn") if text("ticket") == Some(ticket) => {
                Some(failed("its scene was not cast"))
            }
            (Self::Playing { scene }, "scene_ended") if text("scene") == Some(scene) => {
                let completed = text("outcome").is_some_and(|outcome| outcome.as_str() == "completed");
                Some(if completed {
                    Self::Completed { ending: text("ending").cloned() }
                } else {
                    failed("its scene aborted")
                })
            }
            _ => None,
        }
    }
}
