//! Worlds as wholes: made, listed, copied, saved, loaded and deleted.

use authoring::{ContentText, ContentTexts, post_texts};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;
use stage::document::forms::Seed;
use stage::operations::Method::{Delete, Get, Post, Put};
use stage::operations::{SAVE, Workload, Writer};
use stage::reading::read_with;
use stage::{MAX_SAVE, PageRequest, Stage, WorldSummary};
use utoipa::ToSchema;

use super::request;
use crate::access::TokenScope;
use crate::http::{Call, Route, RouteAccess, Serve};
use crate::random;
use crate::refusal::{Refusal, Result};
use crate::store::ClockSetting;
use crate::worlds::{ID_RULE, is_id};

const OWNERS: RouteAccess = RouteAccess::Write(&[Writer::Designer, Writer::Game]);

stage::forms! {
    WorldId -> String: |node, diags| {
        let id = node.text(diags)?;
        if !is_id(&id) {
            diags.error(node, "bad_id", "this cannot be a world's id").hint(ID_RULE);
        }
        Some(id.to_string())
    }, |_| json!({"type": "string", "minLength": 1, "maxLength": 128, "examples": ["village"]});
}

stage::keys! {
    struct NewWorld {
        /// The world's id.
        id!: WorldId,
        /// With the same seed, content and calls, a world plays the same. Default 0.
        seed: Seed = 0,
        /// Its first content, which needs the scope designer. If that has a mistake, no world is made.
        texts: ContentTexts<'n>,
    }

    struct NewFork {
        /// The copy's id.
        id!: WorldId,
    }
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
        Get.at("/v1/worlds", "list_worlds", "The worlds that the caller may see")
            .query::<PageRequest>()
            .reply::<WorldsPage>()
            .serve(RouteAccess::Read, list),
        Post.at("/v1/worlds", "create_world", "Make a world, empty or with content")
            .status(201)
            .body::<NewWorld>()
            .reply::<WorldSummary>()
            .serve(OWNERS, create),
        Delete.in_world("", "delete_world", "Delete a world").status(204).serve(OWNERS, delete),
        Post.in_world("/forks", "fork_world", "Make a new world in the same state")
            .status(201)
            .body::<NewFork>()
            .reply::<WorldSummary>()
            .serve(OWNERS, fork),
        Get.in_world("/save", "save_world", "The whole world as one checksummed blob")
            .gives(SAVE)
            .serve(RouteAccess::Read, save),
        Put.in_world("/save", "load_world", "Replace the world with a save")
            .about("Whole or not at all. The world gets a new epoch, and earlier action ids and cursors lapse.")
            .takes(SAVE)
            .reply::<WorldSummary>()
            .serve(OWNERS, load),
    ]
}

async fn list(call: Call) -> Result<Response> {
    let (limit, after) = read_with(&call.params(), |page: PageRequest, diags| {
        let after = page.after.and_then(|after| after.text(diags)).unwrap_or_default();
        // PostgreSQL's text cannot hold a zero, and no id sorts between the text before one and the whole.
        Some((page.size() as i64, after.split('\0').next()?.to_owned()))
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
    fn read(keys: NewWorld, diags: &mut stage::Diagnostics) -> Option<(String, u64, Vec<ContentText>)> {
        Some((keys.id?, keys.seed, ContentText::read_all(keys.texts, diags)))
    }
    let ((id, seed, texts), call) = request::read(call, |request| read_with(request, read)).await?;
    call.may_reach(&id)?;
    if !texts.is_empty() && !call.grant.as_ref().is_some_and(|grant| grant.scopes.contains(&TokenScope::Designer)) {
        return Err(Refusal::new(403, "wrong_scope", "`texts` needs a token with the scope designer"));
    }
    let worlds = call.server.worlds.clone();
    call.write_row(async |once| {
        let mut stage = Stage::new(&id, seed, random::nonce());
        // The server's clock starts with the world, so content that came later could not set `start_time`.
        let workload = if texts.is_empty() { Workload::Quick } else { Workload::Bulk };
        let filled = worlds.run(workload, move || {
            if !texts.is_empty() {
                post_texts(&mut stage, &texts)?;
            }
            Ok((stage.summary(), stage))
        });
        let (summary, stage) = filled.await?;
        worlds.create(&id, stage, ClockSetting::default(), once.receipt(&summary)).await?;
        Ok(summary)
    })
    .await
}

async fn fork(call: Call) -> Result<Response> {
    let (id, call) = request::read(call, |request| read_with(request, |keys: NewFork, _| keys.id)).await?;
    call.may_reach(&id)?;
    let (source, name, worlds) = (call.handle()?, id.clone(), call.server.worlds.clone());
    call.write_row(async |once| {
        let copied = source.read(Workload::Bulk, move |stage| {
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
    let handle = call.handle()?;
    call.write_row(|once| handle.delete(once.receipt(&()))).await
}

async fn save(call: Call) -> Result<Response> {
    call.read(Workload::Bulk, |stage, _| {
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
