use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Aspect, EntityId, Event, Name, Reads, Time, Topic, Value, World};

use super::Plot;
use crate::ledger::Entry;
use crate::model::{Attempt, Memory};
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

/// How far one of the plot's own rules has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stand {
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

/// The state of one plot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) status: PlotStatus,
    /// Those that it was started with; the plot's own `args` supply the rest.
    pub(super) args: BTreeMap<Name, EntityId>,
    /// Which ending, or why it is refused.
    pub(super) detail: Option<Name>,
    pub(super) memory: Memory,
    pub(super) underway: Option<(Attempt, Stand)>,
    pub(crate) reads: Reads,
    pub(crate) due: Time,
    pub(super) quota: Quota,
}

impl Entry for Run {
    const KIND: &'static str = "plot";
}

impl Run {
    pub(crate) fn pending(args: BTreeMap<Name, EntityId>, now: Time) -> Self {
        Self { status: PlotStatus::Pending, args, due: now, ..Self::default() }
    }

    pub(crate) fn due_at(&self, due: Time) -> Self {
        Self { due, ..self.clone() }
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.status, PlotStatus::Pending | PlotStatus::Running | PlotStatus::Refused)
    }

    /// Nobody stands in for an entity that has never existed.
    pub(crate) fn frame(&self, plot: &Plot, world: &World, reads: &mut Reads) -> Vec<Value> {
        let mut by_default = |name: &Name| {
            let id = plot.args.get(name)?;
            reads.add(Topic::global(Aspect::id(id)));
            world.number(id)
        };
        let entities = plot.model.params.names().map(|name| self.args.get(name).copied().or_else(|| by_default(name)));
        entities.map(|entity| Value::Entity(entity.unwrap_or_default())).collect()
    }

    pub(super) fn ticket(&self) -> Option<&Name> {
        if let Some((_, Stand::Booked { ticket, .. })) = &self.underway { Some(ticket) } else { None }
    }

    /// This run after some events, unless none of them concerns it.
    pub(crate) fn hear(&self, plot: &Plot, events: &[Arc<Event>], world: &World) -> Option<Self> {
        if !matches!(self.status, PlotStatus::Running | PlotStatus::Refused) {
            return None;
        }
        let (mut run, args) = (self.clone(), self.frame(plot, world, &mut Reads::default()));
        let mut heard = false;
        for event in events {
            heard |= run.memory.hear(&plot.model, &args, event, world);
        }
        // A scene with no phases may end before its ticket says that it was cast.
        for event in events.iter().chain(events) {
            if let Some((_, stand)) = &mut run.underway
                && let Some(next) = stand.after(event)
            {
                (*stand, heard) = (next, true);
            }
        }
        heard.then(|| Self { due: world.now(), ..run })
    }
}

impl Stand {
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
