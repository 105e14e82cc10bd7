//! Worlds as wholes: made, listed, copied, saved, loaded and deleted.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use stage::{Diagnostics, Fields, MAX_SAVE, PageRequest, Stage, WorldSummary};
use utoipa::ToSchema;

use super::request;
use crate::http::{Access, Call, Lane, Route, SAVE, Scope};
use crate::random;
use crate::refusal::{Refusal, Result};
use crate::store::ClockSetting;
use crate::worlds::{ID_RULE, is_id};

const PAGE: i64 = 1000;
const OWNERS: Access = Access::Write(&[Scope::Designer, Scope::Game]);

#[derive(ToSchema)]
struct NewWorld {
    #[schema(min_length = 1, max_length = 128, example = "village")]
    id: String,
    /// With the same seed, content and calls, a world plays the same.
    #[schema(required = false, default = 0)]
    seed: u64,
}

#[derive(ToSchema)]
struct NewFork {
    /// The copy's id.
    #[schema(min_length = 1, max_length = 128, example = "what-if")]
    id: String,
}

#[derive(Serialize, ToSchema)]
struct WorldsPage {
    worlds: Vec<ListedWorld>,
    /// Null on the last page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ListedWorld {
    id: String,
}

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/worlds", "list_worlds", "The worlds that the caller may see")
            .query::<PageRequest>()
            .reply::<WorldsPage>()
            .serve(Access::Read, list),
        Route::post("/v1/worlds", "create_world", "Make an empty world at time 0")
            .status(201)
            .body::<NewWorld>()
            .reply::<WorldSummary>()
            .serve(OWNERS, create),
        Route::get("/v1/worlds/{w}", "get_world", "A world's time, counts and hash")
            .about("The hash reads the whole world. To follow the time alone, poll `/clock`.")
            .compute(Lane::Bulk, |stage, _| Ok(stage.summary())),
        Route::delete("/v1/worlds/{w}", "delete_world", "Delete a world").status(204).serve(OWNERS, delete),
        Route::post("/v1/worlds/{w}/forks", "fork_world", "Make a new world in the same state")
            .status(201)
            .body::<NewFork>()
            .reply::<WorldSummary>()
            .serve(OWNERS, fork),
        Route::get("/v1/worlds/{w}/save", "save_world", "The whole world as one checksummed blob")
            .gives(SAVE)
            .serve(Access::Read, save),
        Route::put("/v1/worlds/{w}/save", "load_world", "Replace the world with a save")
            .about("Whole or not at all. The world gets a new epoch, and earlier action ids and cursors lapse.")
            .takes(SAVE)
            .reply::<WorldSummary>()
            .serve(OWNERS, load),
    ]
}

fn new_id(fields: &mut Fields, diags: &mut Diagnostics) -> Option<String> {
    let node = fields.require("id")?;
    let id = node.text(diags)?;
    if !is_id(&id) {
        diags.error(node, "bad_id", "this cannot be a world's id").hint(ID_RULE);
    }
    Some(id.to_string())
}

async fn list(call: Call) -> Result<Response> {
    let (limit, after) = request::fields(&call.params(), |fields, diags| {
        let limit = fields.get("limit").map_or(Some(PAGE), |limit| limit.whole(1, i64::MAX, diags));
        let after = fields.get("after").and_then(|after| after.text(diags)).unwrap_or_default();
        // PostgreSQL's text cannot hold a zero, and no id sorts between the text before one and the whole.
        Some((limit?.min(PAGE), after.split('\0').next()?.to_owned()))
    })?;
    let store = &call.server.store;
    let mut ids = match call.grant.as_ref().and_then(|grant| grant.world.clone()) {
        Some(own) => Vec::from_iter((own > after && store.exists(&own).await?).then_some(own)),
        None => store.list(&after, limit + 1).await?,
    };
    let more = ids.len() > limit as usize;
    ids.truncate(limit as usize);
    let next = ids.last().filter(|_| more).cloned();
    call.json(&WorldsPage { worlds: ids.into_iter().map(|id| ListedWorld { id }).collect(), next })
}

async fn create(call: Call) -> Result<Response> {
    let (call, NewWorld { id, seed }) = request::read(call, |fields, diags| {
        let (id, seed) = (new_id(fields, diags), fields.get("seed").map_or(Some(0), |seed| seed.seed(diags)));
        Some(NewWorld { id: id?, seed: seed? })
    })
    .await?;
    call.may_reach(&id)?;
    let worlds = call.server.worlds.clone();
    call.write_row(async |once| {
        let stage = Stage::new(&id, seed, random::nonce());
        let summary = stage.summary();
        worlds.create(&id, stage, ClockSetting::default(), once.receipt(&summary)).await?;
        Ok(summary)
    })
    .await
}

async fn fork(call: Call) -> Result<Response> {
    let (call, NewFork { id }) =
        request::read(call, |fields, diags| Some(NewFork { id: new_id(fields, diags)? })).await?;
    call.may_reach(&id)?;
    let (source, name, worlds) = (call.slot()?, id.clone(), call.server.worlds.clone());
    call.write_row(async |once| {
        let copied = source.read(Lane::Bulk, move |stage| {
            let copy = stage.fork(&name, random::nonce());
            Ok((copy.summary(), copy))
        });
        let (summary, copy) = copied.await?;
        worlds.create(&id, copy, source.clock().await?.setting, once.receipt(&summary)).await?;
        Ok(summary)
    })
    .await
}

async fn delete(call: Call) -> Result<Response> {
    let slot = call.slot()?;
    call.write_row(|once| slot.delete(once.receipt(&()))).await
}

async fn save(call: Call) -> Result<Response> {
    call.read(Lane::Bulk, |stage, _| {
        let save = stage.save();
        if save.len() as u64 > MAX_SAVE {
            let detail = format!("a save over {} GiB could not be loaded again; back up the database", MAX_SAVE >> 30);
            return Err(Refusal::new(409, "too_large", detail));
        }
        Ok(([(CONTENT_TYPE, SAVE)], save).into_response())
    })
    .await
}

async fn load(call: Call) -> Result<Response> {
    call.replace(|stage, call| {
        stage.load(call.bytes(), random::nonce())?;
        Ok(stage.summary())
    })
    .await
}
