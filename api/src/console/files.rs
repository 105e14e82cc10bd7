//! The console's files, which are part of the binary.

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::get;

/// Nothing inline, nothing from elsewhere, no framing, and no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($folder:literal: [$($file:literal),+],)+) => {
        &[$($((concat!($folder, $file), include_str!(concat!("../../console/src/", $folder, $file))),)+)+]
    };
}

/// Each file's path under `console/src`, and its text.
const FILES: &[(&str, &str)] = files! {
    "": ["icon.svg", "index.html", "main.js"],
    "base/": ["address.js", "dom.js", "format.js", "icons.js", "poll.js", "storage.js"],
    "editor/": [
        "code.js", "drafts.js", "highlight.js", "preview.js", "results.js", "situation.js", "view.js", "why-not.js",
        "yaml.js"
    ],
    "map/": ["camera.js", "canvas.js", "hull.js", "labels.js", "paint.js", "panel.js", "model.js", "view.js"],
    "npc/": ["day.js", "links.js", "page.js", "tree.js", "utility.js", "view.js"],
    "parts/": ["assignment.js", "scenes.js", "session.js", "toast.js", "widgets.js"],
    "plot/": ["graph.js", "layout.js", "panel.js", "view.js"],
    "server/": ["client.js"],
    "shell/": ["clock.js", "frame.js", "entry-pages.js", "keys.js", "theme.js"],
    "styles/": [
        "editor.css", "map.css", "npc.css", "plot.css", "shell.css", "theme.css", "timeline.css", "widgets.css"
    ],
    "timeline/": ["chart.js", "view.js"],
};

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

/// They hold nothing of any world, so they need no token.
pub fn pages() -> Router {
    FILES.iter().fold(Router::new(), |router, &(path, text)| {
        let headers = [
            (CONTENT_TYPE, media_type(path)),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
            // After an upgrade, no module of the old release may be mixed with the new.
            (CACHE_CONTROL, "no-cache"),
        ];
        let url = if path == "index.html" { "/".into() } else { format!("/console/{path}") };
        router.route(&url, get(async move || (headers, text)))
    })
}
