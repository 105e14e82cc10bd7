//! The console's files: the same that the server has.

use super::message::{Request, Response};

pub(super) fn find(request: &Request) -> Option<Response> {
    let url = format!("/{}", request.path.join("/"));
    let is_page = request.method == "GET" && (url == "/" || url.starts_with("/console/"));
    let file = is_page.then(console_files::all)?.find(|file| file.url == url)?;
    Some(Response::new(file.media_type, file.contents))
}
