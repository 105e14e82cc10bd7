//! A row of the table: an endpoint with its handler.

use std::sync::Arc;

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use world_model::document::Schemas;
use world_model::document::forms::Text;
use world_model::{Json, Node};

use super::endpoint::Endpoint;
use crate::reading::{check_compiled_size, read};
use crate::receipts::raw;
use crate::requests::step::check_epoch;
use crate::{Problem, Result, Stage};

/// How long a read may take, which decides the pool of threads that a server gives it to.
#[derive(Clone, Copy, Debug)]
pub enum Workload {
    /// Looks something up.
    Quick,
    /// Searches within a budget: previews, queries, repairs.
    Search,
    /// Passes over the whole world once: hashes, saves, forks, snapshots.
    Bulk,
    /// Plays the world on, perhaps for minutes.
    Rehearsal,
}

/// Who may make a write. Each is a scope of tokens.
#[derive(Clone, Copy, Debug)]
pub enum Writer {
    Designer,
    Game,
    Director,
}

type JsonReply = Result<Box<RawValue>>;
type ReadFn = dyn Fn(&Stage, &Node, Option<&Node>) -> JsonReply + Send + Sync;
type WriteFn = dyn Fn(&mut Stage, &Node, Option<&Node>) -> JsonReply + Send + Sync;

/// It takes one map of the body's keys and the path's and query's parameters. If the operation `takes_document`, the
/// body may come apart from the parameters instead. It gives the reply as JSON text.
#[derive(Clone)]
pub enum Handler {
    Read(Workload, Arc<ReadFn>),
    Write(&'static [Writer], Arc<WriteFn>),
}

#[derive(Clone)]
pub struct Operation {
    pub endpoint: Endpoint,
    pub handler: Handler,
    /// Whether the body is content, whose keys are not parameters.
    pub takes_document: bool,
}

world_model::keys! {
    struct EpochKeys {
        /// Refuses the write if the world has another epoch.
        epoch: Text,
    }
}

impl Endpoint {
    /// A read. A server runs it on a clone of the world.
    pub fn read<R: Serialize + ToSchema + 'static>(
        self,
        load: Workload,
        work: fn(&Stage, &Node) -> Result<R>,
    ) -> Operation {
        let read = move |stage: &Stage, request: &Node, _: Option<&Node>| {
            check_compiled_size(request)?;
            work(stage, request).map(raw)
        };
        self.handled::<R>(Handler::Read(load, Arc::new(read)), false)
    }

    /// A write. `work` must change nothing if it refuses.
    pub fn write<R: Serialize + ToSchema + 'static>(
        self,
        by: &'static [Writer],
        work: fn(&mut Stage, &Node) -> Result<R>,
    ) -> Operation {
        self.handled::<R>(Handler::Write(by, Arc::new(move |stage, request, _| work(stage, request).map(raw))), false)
    }

    /// A write that also takes `epoch` and `idempotency_key`. `work` gets the request without them, and a draft of the
    /// world that is dropped if it refuses.
    pub(crate) fn steer<R: Serialize + ToSchema + 'static>(
        self,
        by: &'static [Writer],
        work: fn(&mut Stage, &Node) -> Result<R>,
    ) -> Operation {
        let name = self.name;
        let write = move |stage: &mut Stage, request: &Node, _: Option<&Node>| {
            check_compiled_size(request)?;
            let (options, request) = request.split(&["epoch"]);
            check_epoch(stage, read::<EpochKeys>(&options)?.epoch.as_ref())?;
            let mut draft = stage.clone();
            let reply = draft.call_once(name, &request, work)?;
            *stage = draft;
            Ok(reply)
        };
        // A parameter of the query counts as a key of the body.
        let endpoint = if self.takes.is_empty() { self } else { self.query::<EpochKeys>() };
        endpoint.handled::<R>(Handler::Write(by, Arc::new(write)), false)
    }

    /// As `read`, for a body that is content. `work` gets the parameters, and then the content.
    pub fn read_document<R: Serialize + ToSchema + 'static>(
        self,
        load: Workload,
        work: fn(&Stage, &Node, &Node) -> Result<R>,
    ) -> Operation {
        let split = self.splitter();
        let read = move |stage: &Stage, request: &Node, document: Option<&Node>| {
            let (parameters, document) = split(request, document);
            work(stage, &parameters, &document).map(raw)
        };
        self.handled::<R>(Handler::Read(load, Arc::new(read)), true)
    }

    /// As `write`, for a body that is content.
    pub(crate) fn write_document<R: Serialize + ToSchema + 'static>(
        self,
        by: &'static [Writer],
        work: fn(&mut Stage, &Node, &Node) -> Result<R>,
    ) -> Operation {
        let split = self.splitter();
        let write = move |stage: &mut Stage, request: &Node, document: Option<&Node>| {
            let (parameters, document) = split(request, document);
            work(stage, &parameters, &document).map(raw)
        };
        self.handled::<R>(Handler::Write(by, Arc::new(write)), true)
    }

    /// Parts a request into its parameters and its document, unless they came apart.
    fn splitter(&self) -> impl Fn(&Node, Option<&Node>) -> (Node, Node) + use<> {
        let query = self.query_parameters(&mut Schemas::for_clients());
        // The first names the world, which the caller has chosen already.
        let names = self.path_parameters().skip(1).chain(query.iter().map(|key| key.name));
        let names: Vec<String> = names.map(str::to_owned).collect();
        move |request, document| match document {
            Some(document) => (request.clone(), document.clone()),
            None => request.split(&names.iter().map(String::as_str).collect::<Vec<_>>()),
        }
    }

    fn handled<R: ToSchema>(self, handler: Handler, takes_document: bool) -> Operation {
        Operation { endpoint: self.reply::<R>(), handler, takes_document }
    }
}

impl Operation {
    /// Makes the request, which is one map. Any write may have an `idempotency_key` among its keys.
    pub fn call(&self, stage: &mut Stage, request: &Node) -> JsonReply {
        match &self.handler {
            Handler::Read(_, read) => read(stage, request, None),
            Handler::Write(_, write) => {
                stage.call_once(self.endpoint.name, request, |stage, request| write(stage, request, None))
            }
        }
    }
}

/// A table of operations.
#[derive(Clone, Default)]
pub struct Operations(Vec<Operation>);

impl Operations {
    /// With more rows, which stand under `tag` on the API page.
    pub fn with(mut self, tag: &'static str, rows: Vec<Operation>) -> Self {
        self.0.extend(rows.into_iter().map(|row| Operation { endpoint: Endpoint { tag, ..row.endpoint }, ..row }));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &Operation> {
        self.0.iter()
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|row| row.endpoint.name)
    }

    pub fn find(&self, name: &str) -> Result<&Operation> {
        let found = self.iter().find(|row| row.endpoint.name == name);
        found.ok_or_else(|| Problem::missing("unknown_call", name, self.names()))
    }

    /// Makes the request of this name, and parses its reply.
    pub fn call(&self, stage: &mut Stage, name: &str, request: &Node) -> Result<Json> {
        let reply = self.find(name)?.call(stage, request)?;
        serde_json::from_str(reply.get()).map_err(|error| Problem::new(500, "internal", error.to_string()))
    }
}
