//! The console's files, which are part of the binary.

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::get;
use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/console/src");
const GUIDE: &[u8] = include_bytes!("../../../docs/guide.md");

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("md" | "txt") => "text/plain; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

/// They hold nothing of any world, so they need no token.
pub fn pages() -> Router {
    let files = FILES.find("**/*").expect("the pattern is sound").filter_map(|entry| entry.as_file());
    let files = files.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()));
    files.chain([("guide.md".into(), GUIDE)]).fold(Router::new(), |router, (path, text)| {
        let headers = [
            (CONTENT_TYPE, media_type(&path)),
            (CONTENT_SECURITY_POLICY, authoring::CONSOLE_POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
            // After an upgrade, no module of the old release may be mixed with the new.
            (CACHE_CONTROL, "no-cache"),
        ];
        let url = if path == "index.html" { "/".into() } else { format!("/console/{path}") };
        router.route(&url, get(async move || (headers, text)))
    })
}
