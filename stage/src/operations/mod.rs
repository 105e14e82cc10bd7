//! Every request by name, for doors that are not written in Rust.

use serde::Serialize;
use world_model::{Json, Node};

use crate::requests::read;
use crate::{Outcome, Problem, Stage};

/// A request's method, with its reply as JSON text.
#[derive(Clone, Copy)]
pub enum Handler {
    Read(fn(&Stage, &Node) -> Outcome<String>),
    Write(fn(&mut Stage, &Node) -> Outcome<String>),
}

/// A request. Its message is one map: the keys of the HTTP body, and the path's and query's parameters.
#[derive(Clone, Copy)]
pub struct Call {
    /// As the `operationId` in the OpenAPI document.
    pub name: &'static str,
    pub handler: Handler,
}

pub(crate) fn reply(outcome: Outcome<impl Serialize>) -> Outcome<String> {
    outcome.map(|reply| serde_json::to_string(&reply).expect("replies have text keys only"))
}

/// `call!("name", Read, method)`. Every write takes an `idempotency_key`.
macro_rules! call {
    ($name:literal, Read, $method:ident) => {
        $crate::Call {
            name: $name,
            handler: $crate::Handler::Read(|stage, request| $crate::calls::reply(stage.$method(request))),
        }
    };
    ($name:literal, Write, $method:ident) => {
        $crate::Call {
            name: $name,
            handler: $crate::Handler::Write(|stage, request| {
                let reply = stage.call_once($name, request, |stage, request| stage.$method(request))?;
                Ok(Box::<str>::from(reply).into())
            }),
        }
    };
}
pub(crate) use call;

const CALLS: &[Call] = &[
    call!("step", Write, step),
    call!("post_changes", Write, changes),
    call!("get_world", Read, summary_call),
    call!("post_content", Write, content_call),
    call!("get_content", Read, definitions),
    call!("delete_definition", Write, delete_definition),
    call!("put_situation", Write, put_situation_call),
    call!("get_situation", Read, situation),
    call!("delete_situation", Write, delete_situation),
    call!("list_conflicts", Read, conflicts),
    call!("restore_conflict", Write, restore_conflict),
    call!("dismiss_conflict", Write, dismiss_conflict),
    call!("get_variables", Read, variables),
    call!("get_entity", Read, entity),
    call!("list_entities", Read, entities),
    call!("list_links", Read, links),
    call!("explain_entity", Read, explain),
    call!("preview_cast", Read, cast),
    call!("start_scene", Write, start_once),
    call!("list_scenes", Read, scenes),
    call!("get_scene", Read, scene),
    call!("list_assignments", Read, assignments),
    call!("list_events", Read, events),
    call!("get_map", Read, map),
    call!("try_situation", Read, try_situation_call),
    call!("rehearse", Read, rehearse),
];

impl Stage {
    pub fn calls() -> impl Iterator<Item = &'static Call> {
        CALLS.iter().chain(crate::steering::CALLS)
    }

    pub fn handler(name: &str) -> Outcome<Handler> {
        let found = Self::calls().find(|call| call.name == name).map(|call| call.handler);
        found.ok_or_else(|| Problem::missing("unknown_call", name, Self::calls().map(|call| call.name)))
    }

    /// Makes the request of this name.
    pub fn call(&mut self, name: &str, request: &Node) -> Outcome<Json> {
        let reply = match Self::handler(name)? {
            Handler::Read(read) => read(self, request)?,
            Handler::Write(write) => write(self, request)?,
        };
        serde_json::from_str(&reply).map_err(|error| Problem::new(500, "internal", error.to_string()))
    }

    fn summary_call(&self, request: &Node) -> Outcome<impl Serialize> {
        read(request, |_, _| Some(())).map(|()| self.summary())
    }

    /// The document itself, perhaps with `reset` beside its sections.
    fn content_call(&mut self, request: &Node) -> Outcome<impl Serialize + use<>> {
        let (options, document) = request.split(&["reset"]);
        let reset = read(&options, |fields, diags| fields.get("reset").map_or(Some(false), |n| n.bool(diags)))?;
        self.content(&[document], reset)
    }

    /// The spec itself, with `name` beside its keys.
    fn put_situation_call(&mut self, request: &Node) -> Outcome<impl Serialize + use<>> {
        let (options, spec) = request.split(&["name"]);
        self.put_situation(&crate::requests::read_name(&options, "name")?, &spec)
    }
}
