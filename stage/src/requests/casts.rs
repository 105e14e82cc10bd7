//! Previewing a cast, and starting a scene.

use std::sync::Arc;

use scenes::{Pins, PreviewOptions, SceneRefusal, SceneView, Situation};
use serde::Serialize;
use solver::{DEFAULT_BUDGET, Mode, Preview};
use utoipa::ToSchema;
use world_model::document::Keys;
use world_model::document::forms::{Flag, Many, Named, Or, Seed, Text, Unread, Whole, Word};
use world_model::{Diagnostic, Diagnostics, Name, Node};

use super::definitions::Document;
use crate::instant::Depth;
use crate::reading::{read_with, split_name};
use crate::{Problem, Result, Stage};

/// A larger `budget` counts as this, and a larger `limit` as `MOST_CASTS`.
const MOST_WORK: u64 = 20 * DEFAULT_BUDGET;
const MOST_CASTS: i64 = 100_000;

world_model::forms! {
    /// The limit of `all` is a key of its own.
    pub CastMode -> Mode: "mode" [
        "start" => Mode::Start, "any" => Mode::Any, "best" => Mode::Best, "all" => Mode::All { limit: 0 }, "count" => Mode::Count,
    ];
}

/// For some roles, a list of ids each.
pub(crate) type IdsByRole = Named<Many<Word>>;

world_model::keys! {
    /// How to search for a cast.
    pub struct PreviewKeys {
        /// `any` (the default) gives one cast to whose groups nobody can be added, and `best` one of the highest score.
        /// `start` gives exactly the cast that starting the scene now would.
        mode: CastMode = Mode::Any,
        /// Whether holds, reservations, schedules, `when`, cooldowns and guards count. Default true.
        live: Flag = true,
        /// Varies the cast. Default: the world's seed, or for `start` that of a real start.
        seed: Seed,
        /// Units of work. The default is a few seconds' worth, or for `start` that of a real start.
        budget: Whole<0>,
    }

    /// A question about who could play a situation.
    pub(crate) struct CastRequest {
        /// The name of a stored situation, or a spec, which needs only `roles`.
        situation!: Or<Word, Document>,
        /// Entities that each role must include.
        pin: IdsByRole,
        /// More conditions on the cast, beside the situation's own.
        conditions as "where": Many<Unread<Text>>,
        /// The most casts for `all`. Default 100.
        limit: Whole<1> = 100,
        /// False leaves out `why_not` and `plan`, which is quicker. Default true.
        explain: Flag = true,
        ..options: PreviewKeys,
    }

    /// A draw from a deck, now.
    pub(crate) struct DrawRequest {
        /// Entities that each role must include. Situations without these roles are passed over.
        pin: IdsByRole,
        /// More conditions on the cast. Situations without the roles that they name are passed over.
        conditions as "where": Many<Unread<Text>>,
    }

    /// A scene to start now.
    pub(crate) struct StartRequest {
        /// The situation's name.
        situation!: Word,
        /// Entities that each role must include.
        pin: IdsByRole,
    }
}

/// What casting a situation would give.
#[derive(Debug, Serialize, ToSchema)]
pub struct CastsReply {
    #[serde(flatten)]
    pub preview: Preview,
    /// Warnings about a spec that was given inline.
    pub diagnostics: Vec<Diagnostic>,
}

/// The stored situation that a request names, or a 404. `None` if it names none, which reading the request reports.
pub(crate) fn named_situation(stage: &Stage, request: &Node) -> Result<Option<Arc<Situation>>> {
    let library = &stage.edition.situation_library;
    let unknown = |name: &Name| refusal(stage, SceneRefusal::UnknownSituation(name.clone()));
    let find = |name| library.situation(name).cloned().ok_or_else(|| unknown(name));
    request.get("situation").and_then(Node::spelling).map(find).transpose()
}

/// An entity that has been removed is a race, not a mistake: it cannot be cast.
pub(crate) fn read_pins(
    stage: &Stage,
    entries: &[Node],
    situation: Option<&Situation>,
    diags: &mut Diagnostics,
) -> Pins {
    let mut pins = Pins::new();
    for entry in entries {
        if let Some(situation) = situation {
            diags.find_key(entry, "role", situation.pattern.roles().iter().map(|role| &role.name));
        }
        let known = |node: &Node| node.spelling().and_then(|id| stage.world.number(id));
        let mut pinned: Vec<_> = entry
            .items()
            .iter()
            .filter_map(|node| known(node).or_else(|| stage.world.read_entity(node, diags)))
            .collect();
        pinned.sort_unstable();
        pinned.dedup();
        pins.insert(entry.key(), pinned);
    }
    pins
}

pub(crate) fn refusal(stage: &Stage, refusal: SceneRefusal) -> Problem {
    match refusal {
        SceneRefusal::UnknownSituation(name) => Problem::missing(
            "unknown_situation",
            &name,
            stage.edition.situation_library.situations().map(|situation| &situation.name),
        ),
        SceneRefusal::UnknownDeck(name) => {
            Problem::missing("unknown_deck", &name, stage.edition.situation_library.decks())
        }
        SceneRefusal::NothingToDraw(name) => Problem::new(
            409,
            "nothing_to_draw",
            format!("no situation of `{name}` can be cast now; preview one to learn why"),
        ),
        SceneRefusal::UnknownScene => Problem::new(404, "unknown_scene", "no such scene is running"),
        SceneRefusal::UnknownTicket => Problem::new(404, "unknown_ticket", "no such ticket is waiting"),
        SceneRefusal::Invalid(detail) => Problem::new(422, "invalid", detail),
        SceneRefusal::Full(name, reached) => Problem::new(409, "limit_reached", format!("`{name}`: {reached}")),
        SceneRefusal::NotCast(preview) => Problem::not_cast(*preview),
    }
}

/// Changes nothing, but may take seconds: call it on a clone.
pub fn preview_cast(stage: &Stage, request: &Node) -> Result<CastsReply> {
    let (stored, mut diags) = (named_situation(stage, request)?, Diagnostics::default());
    let CastRequest { situation, pin, conditions, limit, explain, options, .. } = Keys::of(request, &mut diags);
    let spec = situation.filter(|_| stored.is_none());
    let situation =
        stored.or_else(|| spec.map(|spec| Arc::new(stage.edition.situation_library.inline(spec, &mut diags))));
    let conditions: Vec<_> = conditions.into_iter().cloned().collect();
    let situation =
        situation.map(|situation| stage.edition.situation_library.narrowed(&situation, &conditions, &mut diags));
    let pins = read_pins(stage, pin, situation.as_deref(), &mut diags);
    let PreviewKeys { mut mode, live, seed, budget, .. } = options;
    if let Mode::All { limit: most } = &mut mode {
        *most = limit.min(MOST_CASTS) as usize;
    }
    let options = PreviewOptions { mode, live, explain, seed, budget: budget.map(|units| MOST_WORK.min(units as u64)) };
    match situation.filter(|_| !diags.has_errors()) {
        Some(situation) => Ok(CastsReply {
            preview: stage.scenes.preview(&stage.world, &stage.brains, &situation, &pins, &options),
            diagnostics: diags.into_vec(),
        }),
        None => Err(Problem::invalid(diags)),
    }
}

/// Gives the scene as it began, even if it has ended by the time of the reply.
pub(crate) fn start_scene(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    let situation = named_situation(stage, request)?;
    let (name, pins) = read_with(request, |keys: StartRequest, diags| {
        keys.situation.zip(Some(read_pins(stage, keys.pin, situation.as_deref(), diags)))
    })?;
    let started = stage.scenes.start(&mut stage.world, &mut stage.brains, &name, &pins);
    let scene = started.map_err(|why| refusal(stage, why))?;
    stage.finish(Depth::Choose);
    Ok(scene)
}

/// Starts one scene, drawn by odds among the deck's situations that can be cast.
pub(crate) fn draw_scene(stage: &mut Stage, request: &Node) -> Result<SceneView> {
    let (name, body) = split_name(request, "name")?;
    let (pins, conditions) = read_with(&body, |keys: DrawRequest, diags| {
        Some((read_pins(stage, keys.pin, None, diags), keys.conditions.into_iter().cloned().collect::<Vec<_>>()))
    })?;
    let drawn = stage.scenes.draw(&mut stage.world, &mut stage.brains, &name, &pins, &conditions);
    let scene = drawn.map_err(|why| refusal(stage, why))?;
    stage.finish(Depth::Choose);
    Ok(scene)
}
