//! The table of operations as routes, and the few of a server's own that the console needs.

use serde_json::{Map, json};
use stage::document::forms::{At, Duration};
use stage::document::{Format, parse_typed};
use stage::operations::{Endpoint, Handler, JSON, Operation, YAML};
use stage::reading::read_with;
use stage::{Json, Keyed, MAX_STEP, Node, Problem, Result, Stage, Time};

use super::message::{Request, Response};
use crate::World;

stage::keys! {
    struct SkipRequest {
        /// Seconds, or a duration such as `8h`.
        dt!: At<Duration>,
    }
}

pub(super) fn answer(world: &World, request: &Request) -> Result<Response> {
    let (stage, path): (_, Vec<_>) = (world.latest(), request.path.iter().map(String::as_str).collect());
    let reply = match (request.method, &path[..]) {
        ("GET", ["schema.json"]) => authoring::content_schema(),
        ("GET", ["v1", "access"]) => json!({"name": null, "scopes": ["designer", "game", "director"], "world": null}),
        ("GET", ["v1", "worlds"]) => json!({"worlds": [{"id": stage.id()}], "next": null}),
        (_, ["v1", "worlds", id, ..]) if *id != stage.id() => {
            return Err(Problem::new(404, "unknown_world", format!("this game's one world is `{}`", stage.id())));
        }
        ("GET", ["v1", "worlds", _, "files"]) => json!({"watched": false, "changes": [], "count": 0, "obstacle": null}),
        ("GET", ["v1", "worlds", _, "clock"]) => clock(&stage),
        ("PUT", ["v1", "worlds", _, "clock"]) => {
            return Err(Problem::new(409, "game_keeps_time", "this world runs inside a game, which keeps its time"));
        }
        ("POST", ["v1", "worlds", _, "clock", "skip"]) => world.write(|stage| skip(stage, &body(request)?))?,
        _ => {
            let found = authoring::OPERATIONS.iter().find_map(|row| Some((row, parameters(&row.endpoint, request)?)));
            let unknown = || Problem::new(404, "unknown_route", "a world inside a game has no such route");
            return found.ok_or_else(unknown).and_then(|(row, parameters)| operate(world, row, parameters, request));
        }
    };
    Ok(Response::json(&reply))
}

fn clock(stage: &Stage) -> Json {
    json!({"time": stage.now().seconds(), "rate": 0, "paused": false})
}

fn skip(stage: &mut Stage, request: &Node) -> Result<Json> {
    let most = MAX_STEP.min(Time::LAST - stage.now());
    let dt = read_with(request, |keys: SkipRequest, diags| {
        let (node, dt) = keys.dt?;
        if dt > most {
            diags.error(node, "out_of_range", format!("one skip may cover {most} at most")).hint("skip less");
        }
        Some(dt)
    })?;
    stage.advance(dt, true);
    Ok(clock(stage))
}

/// Those of the path and the query, if the request is for this endpoint.
fn parameters(endpoint: &Endpoint, request: &Request) -> Option<Map<String, Json>> {
    let pattern: Vec<_> = endpoint.path.split('/').skip(1).collect();
    if pattern.len() != request.path.len() || !format!("{:?}", endpoint.method).eq_ignore_ascii_case(request.method) {
        return None;
    }
    let mut parameters = request.query.clone();
    // The library never waits, and a poller cannot tell a short wait from a quiet world.
    parameters.remove("wait");
    for (expected, given) in pattern.into_iter().zip(&request.path) {
        match expected.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            None if expected != given => return None,
            None | Some("w") => {}
            Some(name) => _ = parameters.insert(name.into(), given.as_str().into()),
        }
    }
    Some(parameters)
}

fn body(request: &Request) -> Result<Node> {
    let format = match request.header("content-type").and_then(|declared| declared.split(';').next()) {
        Some(media) if media.ends_with("yaml") => Format::Yaml,
        Some("text/csv") => Format::Csv,
        _ => Format::Json,
    };
    let link_type = request.query.get("link_type").and_then(Json::as_str).filter(|_| format == Format::Csv);
    Ok(if request.body.is_empty() {
        Node::from_json(&json!({}))
    } else {
        parse_typed(request.body, format, None, link_type)?
    })
}

fn operate(world: &World, row: &Operation, parameters: Map<String, Json>, request: &Request) -> Result<Response> {
    let text = |key| parameters.get(key).and_then(Json::as_str);
    let is_situation = row.endpoint.conditional && text("section").is_none_or(|section| section == "situations");
    let situation = text("name").filter(|_| is_situation);
    let (given, body) = (Node::from_json(&Json::Object(parameters.clone())), body(request)?);
    let (keys, document) = match row.takes_document {
        true => (given, Some(body)),
        false if !body.is_map() => (body, None),
        false => {
            let own = body.children().iter().filter(|entry| !parameters.contains_key(entry.key().as_str()));
            (body.with_map(own.chain(given.children()).cloned()), None)
        }
    };
    let tagged = |stage: &Stage, media_type, reply: String| Response {
        status: row.endpoint.status,
        etag: situation.and_then(|name| stage.situation_etag(name)),
        ..Response::new(media_type, reply)
    };
    match &row.handler {
        Handler::Read(_, read) => {
            let stage = world.latest();
            match situation.filter(|_| request.header("accept").is_some_and(|accept| accept.ends_with("yaml"))) {
                Some(name) => Ok(tagged(&stage, YAML, stage.situation_source(name)?)),
                None => Ok(tagged(&stage, JSON, read(&stage, &keys, document.as_ref())?.get().into())),
            }
        }
        Handler::Write(_, write) => world.write(|stage| {
            let sent = Node::from_json(&json!([parameters, blake3::hash(request.body).to_hex().as_str()]));
            let keyed = request.header("idempotency-key").map(|key| Keyed::new(key, row.endpoint.name, &sent));
            let reply = stage.write_once(keyed.transpose()?, |stage| {
                situation.map_or(Ok(()), |name| check_conditions(request, stage.situation_etag(name).as_deref()))?;
                write(stage, &keys, document.as_ref())
            })?;
            Ok(tagged(stage, JSON, reply.get().into()))
        }),
    }
}

fn check_conditions(request: &Request, present: Option<&str>) -> Result<()> {
    let matches = |tags: &str| present.is_some_and(|own| tags.split(',').any(|tag| ["*", own].contains(&tag.trim())));
    if request.header("if-match").is_none_or(matches) && !request.header("if-none-match").is_some_and(matches) {
        return Ok(());
    }
    Err(Problem::new(412, "precondition_failed", "it has changed since it was read; read it again"))
}
