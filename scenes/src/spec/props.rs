//! Turns `one_per` into what the solver knows: a group with its holder's count, and at least as many members.

use world_model::document::Content;
use world_model::{Diagnostics, Json, Node};

/// The spec with those counts and conditions added.
pub(super) fn expand(spec: &Node, diags: &mut Diagnostics) -> Node {
    let Some(roles) = spec.get("roles") else { return spec.clone() };
    let (mut expanded, mut conditions) = (spec.entries_under("roles").to_vec(), Vec::new());
    for prop in &mut expanded {
        let Some(one_per) = prop.get("one_per") else { continue };
        let Some(holder) = one_per.spelling().and_then(|name| roles.get(name)) else { continue };
        let Some(count) = holder.get("count") else { continue };
        if let Some(own) = prop.get("count") {
            diags.key_error(own, "contradiction", "a prop has the count of its group").hint("remove `count`");
        }
        conditions.push(one_per.with_text(&format!("len({}) >= len({})", prop.key(), holder.key())));
        *prop = with_entry(prop, count.clone());
    }
    if conditions.is_empty() {
        return spec.clone();
    }
    let written = spec.get("where").cloned().unwrap_or_else(|| Node::from_json_at(&Json::Null, &["where"]));
    let all = written.items().iter().cloned().chain(conditions).collect();
    with_entry(&with_entry(spec, written.with(Content::List(all))), roles.with_map(expanded))
}

/// The map with this entry in place of its namesake.
fn with_entry(map: &Node, entry: Node) -> Node {
    let key = entry.key();
    map.with_map(map.children().iter().filter(|other| other.key() != key).cloned().chain([entry]))
}
