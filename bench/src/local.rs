//! A world in this process, given requests and giving replies as JSON text.

use std::fs;

use anyhow::Result;
use serde_json::json;
use stage::document::{self, Format};
use stage::operations::Handler;
use stage::{Json, Node, Problem, Stage, Time};

use crate::options::Options;
use crate::timing::timed;

#[derive(Clone)]
pub struct Local(pub Stage);

pub fn parse(text: &str) -> Result<Node> {
    Ok(document::parse(text.as_bytes(), Format::Json, None).map_err(Problem::from)?)
}

impl Local {
    /// A world that begins at `start` with this content, and the time that reading and posting it took.
    pub fn new(options: &Options, name: &str, start: Time, content: Json) -> Result<(Self, f64)> {
        let text = content.to_string();
        drop(content);
        if let Some(folder) = &options.write_content {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(format!("{name}.json")), &text)?;
        }
        let mut world = Self(Stage::new(name, options.seed, 0));
        world.ask("step", &json!({"time": start.seconds()}))?;
        let (_, seconds) = timed(|| world.call("post_content", &text))?;
        Ok((world, seconds))
    }
}

impl Door for Local {
    fn call(&mut self, name: &str, request: &str) -> Result<String> {
        let operation = stage::OPERATIONS.find(name)?;
        let reply = operation.call(&mut self.0, &parse(request)?)?;
        if let Handler::Write(..) = operation.handler {
            // Nothing here keeps a database.
            self.0.discard_batch();
        }
        Ok(Box::<str>::from(reply).into())
    }
}

/// A way into a world, by requests and replies as JSON text.
pub trait Door {
    /// Parses the request, makes it, and writes the reply.
    fn call(&mut self, name: &str, request: &str) -> Result<String>;

    fn ask(&mut self, name: &str, request: &Json) -> Result<Json> {
        Ok(serde_json::from_str(&self.call(name, &request.to_string())?)?)
    }

    /// Every item of a paged list.
    fn list(&mut self, name: &str, key: &str) -> Result<Vec<Json>> {
        let (mut request, mut all) = (json!({"limit": 1000}), Vec::new());
        loop {
            let mut page = self.ask(name, &request)?;
            all.extend(items(&page[key]).iter().cloned());
            match page["next"].take() {
                Json::Null => return Ok(all),
                next => request["after"] = next,
            }
        }
    }
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The ids in all the roles of a cast or a scene, in the order of the roles' names.
pub fn members(cast: &Json) -> Vec<&str> {
    let mut roles: Vec<_> = cast["roles"].as_object().into_iter().flatten().collect();
    roles.sort_by_key(|(name, _)| *name);
    roles.into_iter().flat_map(|(_, ids)| items(ids)).filter_map(Json::as_str).collect()
}

/// Content that is written as YAML.
pub fn yaml(text: &str) -> Result<Json> {
    Ok(document::parse(text.as_bytes(), Format::Yaml, None).map_err(Problem::from)?.to_json())
}

/// So many hours and minutes after the first midnight.
pub fn at(hours: u32, minutes: u32) -> Time {
    Time::from_seconds(f64::from(hours * 3600 + minutes * 60))
}
