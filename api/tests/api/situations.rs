//! Editing a situation without overwriting somebody else's work, and getting its text back.

use serde_json::json;

use crate::support::{Client, Server};

const PATH: &str = "/situations/nap";
const NAP: &str = "# After lunch.\nstart: manual\nroles: {a: {}}  # anyone\n";

fn tag(world: &Client) -> String {
    world.get(PATH).header("etag").unwrap().into()
}

#[test]
fn a_write_goes_ahead_only_if_its_condition_holds() {
    let server = Server::start(&[]);
    let world = server.town("town");
    let put = |header, value: &str, priority: i32| {
        world.with(header, value).put(PATH, json!({"priority": priority, "roles": {"a": {}}}))
    };
    put("if-match", "*", 0).refused(412, "precondition_failed");
    let stale = put("if-none-match", "*", 1).header("etag").unwrap().to_owned();
    assert_eq!(stale, tag(&world));
    put("if-none-match", "*", 0).refused(412, "precondition_failed");
    put("if-match", &format!("W/{stale}"), 0).refused(412, "precondition_failed");
    put("if-match", &format!("\"other\", {stale}"), 2).ok();
    put("if-match", "*", 3).ok();
    let late = world.with("if-match", &stale);
    for reply in [put("if-match", &stale, 0), late.get(PATH), late.delete(PATH), late.delete("/content/situations/nap")]
    {
        reply.refused(412, "precondition_failed");
    }
    let present = tag(&world);
    world.delete("/situations/chat").ok();
    assert_eq!(world.with("if-none-match", &format!("W/{present}")).get(PATH).status, 304);
    assert_eq!(world.with("if-none-match", &stale).get(PATH).ok()["priority"], 3);
    world.with("if-match", &present).delete(PATH).ok();
    put("if-match", &present, 0).refused(412, "precondition_failed");
}

#[test]
fn its_text_and_tag_outlive_a_restart() {
    let mut server = Server::start(&[]);
    let world = server.town("town");
    world.with("content-type", "application/yaml").send("PUT", PATH, NAP.as_bytes()).ok();
    let before = tag(&world);
    server.restart(&[]);
    let world = server.world("town");
    assert_eq!(tag(&world), before);
    for accept in ["application/yaml", "text/yaml, */*", "application/json;q=0.5, application/yaml"] {
        let reply = world.with("accept", accept).get(PATH);
        assert_eq!((&*reply.text(), reply.header("content-type")), (NAP, Some("application/yaml")));
    }
    for accept in ["*/*", "application/json, application/yaml", "application/yaml;q=0"] {
        assert_eq!(world.with("accept", accept).get(PATH).ok()["start"], "manual");
    }
}
