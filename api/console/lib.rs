//! The console's files, embedded.

use include_dir::{Dir, include_dir};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");
const GUIDE: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")));

/// The Content-Security-Policy, through either door: nothing inline, nothing from elsewhere, no framing, and no
/// way to turn a string into markup.
pub const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

pub struct ConsoleFile {
    /// The path at which it is served.
    pub url: String,
    pub media_type: &'static str,
    pub contents: &'static [u8],
}

pub fn all() -> impl Iterator<Item = ConsoleFile> {
    let files = FILES.find("**/*").expect("the pattern is sound").filter_map(|entry| entry.as_file());
    let files = files.map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()));
    files.chain([("guide.md".into(), GUIDE)]).map(|(path, contents)| ConsoleFile {
        url: if path == "index.html" { "/".into() } else { format!("/console/{path}") },
        media_type: media_type(&path),
        contents,
    })
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    }
}
