//! The console's files, which are part of the binary.

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::get;
use console_files::ConsoleFile;

/// They hold nothing of any world, so they need no token.
pub fn pages() -> Router {
    console_files::all().fold(Router::new(), |router, ConsoleFile { url, media_type, contents }| {
        let headers = [
            (CONTENT_TYPE, media_type),
            (CONTENT_SECURITY_POLICY, console_files::POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
            // After an upgrade, no module of the old release may be mixed with the new.
            (CACHE_CONTROL, "no-cache"),
        ];
        router.route(&url, get(async move || (headers, contents)))
    })
}
