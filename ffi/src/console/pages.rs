//! The console's files: the same that the server has.

use include_dir::{Dir, include_dir};

use super::message::{Request, Response};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../api/console/src");
const GUIDE: &[u8] = include_bytes!("../../../docs/guide.md");

pub(super) fn find(request: &Request) -> Option<Response> {
    let path = request.path.join("/");
    let name = if path.is_empty() { "index.html" } else { path.strip_prefix("console/")? };
    let contents = if name == "guide.md" { GUIDE } else { FILES.get_file(name)?.contents() };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    (request.method == "GET").then(|| Response::new(media_type, contents))
}
