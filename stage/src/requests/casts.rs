//! Previewing a cast, and starting a scene.

use std::collections::HashMap;
use std::sync::Arc;

use scenes::{Pins, PreviewOptions, SceneRefusal, SceneView, Situation};
use serde::Serialize;
use solver::{DEFAULT_BUDGET, Mode, Preview};
use utoipa::ToSchema;
use world_model::{Cause, Diagnostic, Diagnostics, Fields, Json, Name, Node};

use super::read;
use crate::instant::Depth;
use crate::{Outcome, Problem, Stage};

/// A larger `budget` counts as this, and a larger `limit` as `MOST_CASTS`.
const MOST_WORK: u64 = 20 * DEFAULT_BUDGET;
const MOST_CASTS: i64 = 100_000;

/// Which casts to look for.
#[derive(Clone, Copy, ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum CastMode {
    Start,
    Any,
    Best,
    All,
    Count,
}

/// A question about who could play a situation.
#[derive(ToSchema)]
pub struct CastRequest {
    /// The name of a stored situation, or a spec, which needs only `roles`.
    pub situation: Json,
    /// `any` (the default) gives one cast to whose groups nobody can be added, and `best` one of the highest score.
    /// `start` gives exactly the cast that starting the scene now would.
    pub mode: Option<CastMode>,
    /// Entities that each role must include.
    pub pin: Option<HashMap<String, Vec<String>>>,
    /// Whether holds, reservations, schedules, `when`, cooldowns and guards count. Default true.
    pub live: Option<bool>,
    /// False leaves out `why_not` and `plan`, which is quicker. Default true.
    pub explain: Option<bool>,
    /// Varies the cast. Default: the world's seed, or for `start` that of a real start.
    pub seed: Option<u64>,
    /// The most casts for `all`. Default 100.
    #[schema(minimum = 1)]
    pub limit: Option<u32>,
    /// Units of work. The default is a few seconds' worth, or for `start` that of a real start.
    pub budget: Option<u64>,
}

/// What casting a situation would give.
#[derive(Debug, Serialize, ToSchema)]
pub struct CastsReply {
    #[serde(flatten)]
    pub preview: Preview,
    /// Warnings about a spec that was given inline.
    pub diagnostics: Vec<Diagnostic>,
}

/// A scene to start now.
#[derive(ToSchema)]
pub struct StartRequest {
    pub situation: Name,
    /// Entities that each role must include.
    pub pin: Option<HashMap<String, Vec<String>>>,
}

impl Stage {
    /// The stored situation that a request names, or a 404. `None` if it names none, which reading the request reports.
    pub(crate) fn named_situation(&self, request: &Node) -> Outcome<Option<Arc<Situation>>> {
        let find = |name| {
            self.edition
                .situation_library
                .situation(name)
                .cloned()
                .ok_or_else(|| self.refusal(SceneRefusal::UnknownSituation(name.clone())))
        };
        request.get("situation").and_then(Node::spelling).map(find).transpose()
    }

    /// Reads `{role: [ids]}` under `key`. An entity that has been removed is a race, not a mistake: it cannot be cast.
    pub(crate) fn read_pins(
        &self,
        fields: &mut Fields,
        key: &'static str,
        situation: Option<&Situation>,
        diags: &mut Diagnostics,
    ) -> Pins {
        let mut pins = Pins::new();
        for entry in fields.entries(key, diags) {
            if let Some(situation) = situation.filter(|situation| situation.pattern.role(&entry.key()).is_none()) {
                diags.unknown(
                    &entry.key_node(),
                    "role",
                    &entry.key(),
                    situation.pattern.roles().iter().map(|role| &role.name),
                );
            }
            let known = |node: &Node| node.spelling().and_then(|id| self.world.number(id));
            let mut pinned: Vec<_> = entry
                .items()
                .iter()
                .filter_map(|node| known(node).or_else(|| self.world.read_entity(node, diags)))
                .collect();
            pinned.sort_unstable();
            pinned.dedup();
            pins.insert(entry.key(), pinned);
        }
        pins
    }

    pub(crate) fn refusal(&self, refusal: SceneRefusal) -> Problem {
        match refusal {
            SceneRefusal::UnknownSituation(name) => Problem::missing(
                "unknown_situation",
                &name,
                self.edition.situation_library.situations().map(|situation| &situation.name),
            ),
            SceneRefusal::UnknownScene => Problem::new(404, "unknown_scene", "no such scene is running"),
            SceneRefusal::UnknownTicket => Problem::new(404, "unknown_ticket", "no such ticket is waiting"),
            SceneRefusal::Invalid(detail) => Problem::new(422, "invalid", detail),
            SceneRefusal::NotCast(preview) => Problem::not_cast(*preview),
        }
    }

    /// Changes nothing, but may take seconds: call it on a clone.
    pub fn cast(&self, request: &Node) -> Outcome<CastsReply> {
        let (stored, mut diags) = (self.named_situation(request)?, Diagnostics::default());
        let mut fields = request.fields(&mut diags);
        let spec = fields.require("situation").filter(|_| stored.is_none());
        let situation =
            stored.or_else(|| spec.map(|spec| Arc::new(self.edition.situation_library.inline(spec, &mut diags))));
        let pins = self.read_pins(&mut fields, "pin", situation.as_deref(), &mut diags);
        let ask = self.read_ask(&mut fields, &mut diags);
        fields.finish(&mut diags);
        match situation.filter(|_| !diags.has_errors()) {
            Some(situation) => Ok(CastsReply {
                preview: self.scenes.preview(&self.world, &self.brains, &situation, &pins, &ask),
                diagnostics: diags.into_vec(),
            }),
            None => Err(Problem::invalid(diags)),
        }
    }

    fn read_ask(&self, fields: &mut Fields, diags: &mut Diagnostics) -> PreviewOptions {
        let limit = fields
            .get("limit")
            .and_then(|n| n.whole(1, i64::MAX, diags))
            .map_or(100, |limit| limit.min(MOST_CASTS) as usize);
        let modes = [
            ("start", Mode::Start),
            ("any", Mode::Any),
            ("best", Mode::Best),
            ("all", Mode::All { limit }),
            ("count", Mode::Count),
        ];
        PreviewOptions {
            mode: fields.get("mode").and_then(|n| n.choice("mode", &modes, diags)).unwrap_or(Mode::Any),
            live: fields.get("live").and_then(|n| n.bool(diags)).unwrap_or(true),
            explain: fields.get("explain").and_then(|n| n.bool(diags)).unwrap_or(true),
            seed: fields.get("seed").and_then(|n| n.seed(diags)),
            budget: fields
                .get("budget")
                .and_then(|n| n.whole(0, i64::MAX, diags))
                .map(|units| MOST_WORK.min(units as u64)),
        }
    }

    /// Gives the scene as it began, even if it has ended by the time of the reply.
    pub fn start(&mut self, request: &Node) -> Outcome<SceneView> {
        let situation = self.named_situation(request)?;
        let (name, pins) = read(request, |fields, diags| {
            let pins = self.read_pins(fields, "pin", situation.as_deref(), diags);
            Some((fields.require("situation")?.name(diags)?, pins))
        })?;
        let started = self.scenes.start(&mut self.world, &mut self.brains, &name, &pins, Cause::Request);
        let scene = started.map_err(|refusal| self.refusal(refusal))?;
        self.finish(Depth::Choose);
        Ok(scene)
    }
}
