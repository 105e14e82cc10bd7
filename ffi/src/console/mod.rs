//! The web console, for a world inside a game. The game owns the socket, and the library turns bytes into bytes.

mod message;
mod pages;
mod routes;

use message::{Request, Response};
use stage::{Problem, Result};

use crate::World;

/// The whole response to the bytes that a connection has sent so far. Empty if they are not a whole request yet.
pub(crate) fn respond(world: &World, received: &[u8]) -> Vec<u8> {
    let answer = |request: Request| {
        refuse_foreign(&request)?;
        pages::find(&request).map_or_else(|| routes::answer(world, &request), Ok)
    };
    let Some(request) = Request::parse(received).transpose() else { return Vec::new() };
    request.and_then(answer).unwrap_or_else(|problem| Response::problem(&problem)).into_bytes()
}

/// There are no tokens. A web page can post to loopback, which `Origin` gives away, or point its own name at loopback,
/// which `Host` does.
fn refuse_foreign(request: &Request) -> Result<()> {
    let host = request.header("host").unwrap_or_default();
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !["localhost", "127.0.0.1", "[::1]"].iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Err(Problem::new(403, "foreign_host", "a game's console answers only to localhost"));
    }
    if request.header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Err(Problem::new(403, "foreign_origin", "pages of this origin may not call a game's console"));
    }
    Ok(())
}
