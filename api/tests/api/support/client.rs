use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request, Response};
use ureq::{Agent, Body};

use super::TOWN;

/// Calls paths under one URL. It follows no redirect, and takes any status for an answer.
#[derive(Clone)]
pub struct Client {
    pub url: String,
    headers: Vec<(String, String)>,
    agent: Agent,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body of a success.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status / 100, 2, "{}: {}", self.status, self.text());
        if self.bytes.is_empty() { Value::Null } else { self.json() }
    }

    /// Asserts that this is a problem document, and gives it.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        let problem = self.json();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.header("content-type"), Some("application/problem+json"));
        problem
    }
}

impl Client {
    pub fn new(url: &str) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(90))).build().into();
        Self { url: url.into(), headers: Vec::new(), agent }
    }

    pub fn with(&self, header: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((header.into(), value.into()));
        client
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// A client for the paths under one world.
    pub fn world(&self, id: &str) -> Self {
        Self { url: format!("{}/v1/worlds/{id}", self.url), ..self.clone() }
    }

    /// Makes a world that lives by itself.
    #[track_caller]
    pub fn town(&self, id: &str) -> Self {
        self.post("/v1/worlds", json!({"id": id, "seed": 1})).ok();
        let world = self.world(id);
        world.with("content-type", "application/yaml").send("POST", "/content", TOWN.as_bytes()).ok();
        world
    }

    fn open(&self, method: &str, path: &str, body: &[u8]) -> Result<Response<Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        if body.is_empty() { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) }
    }

    /// Fails if the connection does.
    pub fn try_send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.open(method, path, body)?.into_parts();
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, bytes: body.with_config().read_to_vec()? })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        self.try_send(method, path, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[])
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, &[])
    }

    /// Each server-sent event's id and data, until the stream ends.
    #[track_caller]
    pub fn stream(&self, path: &str) -> impl Iterator<Item = (String, Value)> + use<> {
        let response = self.open("GET", path, &[]).unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        let mut id = String::new();
        BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok).filter_map(move |line| {
            if let Some(text) = line.strip_prefix("id: ") {
                id = text.into();
            }
            line.strip_prefix("data: ").map(|data| (std::mem::take(&mut id), serde_json::from_str(data).unwrap()))
        })
    }

    /// The value of one series in `/metrics`.
    #[track_caller]
    pub fn metric(&self, series: &str) -> f64 {
        let text = self.get("/metrics").text();
        let value = text.lines().find_map(|line| line.strip_prefix(&format!("callboard_{series} ")));
        value.unwrap_or_else(|| panic!("no {series} in {text}")).parse().unwrap()
    }
}
