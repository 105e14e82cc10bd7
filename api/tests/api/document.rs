//! The OpenAPI document and its page.

use std::collections::HashSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Server};

#[test]
fn the_committed_document_is_the_one_that_is_served() {
    let printed = String::from_utf8(Command::new(BINARY).arg("openapi").output().unwrap().stdout).unwrap();
    let fresh = printed.lines().eq(openapi::DOCUMENT.lines());
    assert!(fresh, "the document is stale; run: cargo run -q -- openapi > openapi/openapi.json");
    assert_eq!(Server::start(&[]).get("/openapi.json").ok(), serde_json::from_str::<Value>(&printed).unwrap());
}

#[test]
fn every_reference_leads_somewhere_and_every_operation_has_its_own_id() {
    fn collect<'a>(value: &'a Value, key: &str, found: &mut Vec<&'a str>) {
        found.extend(value.get(key).and_then(Value::as_str));
        let children =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|o| o.values()));
        children.for_each(|child| collect(child, key, found));
    }
    let document: Value = serde_json::from_str(openapi::DOCUMENT).unwrap();
    let (mut references, mut operations) = (Vec::new(), Vec::new());
    collect(&document, "$ref", &mut references);
    collect(&document, "operationId", &mut operations);
    assert!(references.len() > 100 && operations.len() > 20);
    references.retain(|reference| document.pointer(&reference[1..]).is_none());
    assert_eq!(references, [""; 0]);
    assert_eq!(operations.iter().collect::<HashSet<_>>().len(), operations.len());
    // The C library makes the same requests under the same names.
    for name in authoring::OPERATIONS.names() {
        assert!(operations.contains(&name), "no route is called {name}");
    }
}

#[test]
fn the_api_page_needs_nothing_from_the_internet() {
    let server = Server::start(&[]);
    let page = server.get("/docs/").text();
    let assets: Vec<_> = ["src=\"", "href=\""].iter().flat_map(|key| page.split(key).skip(1)).collect();
    assert!(assets.len() > 3);
    for asset in assets.iter().map(|rest| rest.split('"').next().unwrap()) {
        assert_eq!(server.get(&format!("/docs/{}", asset.trim_start_matches("./"))).status, 200, "{asset}");
    }
    assert!(server.get("/docs/swagger-initializer.js").text().contains(r#""validatorUrl": "none""#));
}
