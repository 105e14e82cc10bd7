//! HTTP/1.1 requests and responses, one to a connection.

use console_files::POLICY;
use percent_encoding::percent_decode_str;
use serde_json::{Map, json};
use stage::operations::JSON;
use stage::{Json, Problem, Result};

const LONGEST_HEAD: usize = 64 << 10;
const LONGEST_BODY: usize = 16 << 20;
const MOST_HEADERS: usize = 100;

pub(super) struct Request<'r> {
    pub(super) method: &'r str,
    /// The path's segments, decoded.
    pub(super) path: Vec<String>,
    /// A parameter that is given several times is a list.
    pub(super) query: Map<String, Json>,
    headers: Vec<httparse::Header<'r>>,
    pub(super) body: &'r [u8],
}

impl<'r> Request<'r> {
    /// None while more is to come.
    pub(super) fn parse(received: &'r [u8]) -> Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        let parsed = head.parse(&received[..received.len().min(LONGEST_HEAD)]);
        let start =
            match parsed.map_err(|error| Problem::new(400, "unparsable", format!("this is not HTTP: {error}")))? {
                httparse::Status::Complete(length) => length,
                httparse::Status::Partial if received.len() < LONGEST_HEAD => return Ok(None),
                httparse::Status::Partial => return Err(Problem::new(413, "too_large", "the headers are too long")),
            };
        let target = head.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let decode = |part| percent_decode_str(part).decode_utf8().map(String::from);
        let path = path.split('/').skip(1).map(decode).collect::<Result<_, _>>();
        let request = Self {
            method: head.method.unwrap_or_default(),
            path: path.map_err(|_| Problem::new(400, "bad_url", "the path is not UTF-8"))?,
            query: parse_query(query),
            headers: head.headers.to_vec(),
            body: &[],
        };
        let length = request.body_length()?;
        Ok(received[start..].get(..length).map(|body| Self { body, ..request }))
    }

    pub(super) fn header(&self, name: &str) -> Option<&'r str> {
        let header = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(str::from_utf8(header.value).unwrap_or_default())
    }

    fn body_length(&self) -> Result<usize> {
        let length = self.header("content-length").unwrap_or("0").parse().ok();
        match length.filter(|_| self.header("transfer-encoding").is_none()) {
            Some(length @ ..=LONGEST_BODY) => Ok(length),
            Some(_) => Err(Problem::new(413, "too_large", format!("a body has {} MiB at most", LONGEST_BODY >> 20))),
            None => Err(Problem::new(400, "body_broken", "a body needs a `Content-Length`, and cannot be chunked")),
        }
    }
}

fn parse_query(query: &str) -> Map<String, Json> {
    let mut parameters = Map::new();
    for (key, value) in form_urlencoded::parse(query.as_bytes()) {
        match parameters.entry(key).or_insert(Json::Null) {
            first @ Json::Null => *first = value.into(),
            Json::Array(values) => values.push(value.into()),
            second => *second = json!([second.take(), value]),
        }
    }
    parameters
}

pub(super) struct Response {
    pub(super) status: u16,
    pub(super) media_type: &'static str,
    pub(super) etag: Option<String>,
    pub(super) body: Vec<u8>,
}

impl Response {
    pub(super) fn new(media_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, media_type, etag: None, body: body.into() }
    }

    pub(super) fn json(reply: &Json) -> Self {
        Self::new(JSON, reply.to_string())
    }

    pub(super) fn problem(problem: &Problem) -> Self {
        Self { status: problem.status, ..Self::new("application/problem+json", json!(problem).to_string()) }
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        let Self { status, media_type, etag, body } = self;
        let etag = etag.map(|etag| format!("ETag: {etag}\r\n")).unwrap_or_default();
        let head = format!(
            "HTTP/1.1 {status} \r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n{etag}Cache-Control: no-store\r\n\
             Content-Security-Policy: {POLICY}\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
            body.len()
        );
        [head.into_bytes(), body].concat()
    }
}
