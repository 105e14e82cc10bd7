//! The `actions` section.

use world_model::document::Keys;
use world_model::document::forms::{Duration, Params};
use world_model::{Diagnostics, Name, Node, Schema, Time, Type};

world_model::keys! {
    pub struct ActionKeys {
        /// Its parameters: names, or a map from names to types.
        params: Params,
        /// How long the service takes to play it. Default 1s.
        duration: Duration,
        /// How long the game may go without reporting. Default: its duration plus 10m.
        timeout: Duration,
    }
}

/// A declared action.
#[derive(Debug, Default)]
pub(crate) struct ActionDef {
    pub name: Name,
    pub edition: Name,
    pub params: Vec<(Name, Type)>,
    pub duration: Time,
    pub timeout: Option<Time>,
    /// Whether the service plays it by walking the NPC to its one argument.
    pub walks: bool,
}

impl ActionDef {
    const GO_TO: &str = "go_to";

    pub fn go_to(schema: &Schema) -> Self {
        Self {
            name: Self::GO_TO.into(),
            edition: schema.edition.clone(),
            params: vec![("target".into(), Type::Entity)],
            duration: Time::SECOND,
            timeout: None,
            walks: true,
        }
    }

    pub fn read(name: &Name, node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let ActionKeys { params, duration, timeout, .. } = Keys::of(node, diags);
        let mut params = params.map(|n| read_params(n, diags)).unwrap_or_default();
        // Declaring `go_to` just to name its parameter or set its timeout leaves it a walk.
        let walks = name.as_str() == Self::GO_TO && params.len() == 1 && duration.is_none();
        if walks {
            params[0].1 = Type::Entity;
        }
        let (name, edition) = (name.clone(), schema.edition.clone());
        Self { name, edition, params, duration: duration.unwrap_or(Time::SECOND), timeout, walks }
    }
}

/// No expression reads these names, so `from` and `in` are as good as any.
fn read_params(node: &Node, diags: &mut Diagnostics) -> Vec<(Name, Type)> {
    let mut params: Vec<(Name, Type)> = Vec::new();
    for item in if node.is_map() { node.entries(diags) } else { node.items() } {
        let (name, ty) = if node.is_map() { (Some(item.key()), item.ty(diags)) } else { (item.name(diags), None) };
        let Some(name) = name else { continue };
        if params.iter().any(|(other, _)| *other == name) {
            diags.error(item, "duplicate", format!("`{name}` is listed twice")).hint("give each its own name");
        }
        params.push((name, ty.unwrap_or(Type::Unknown)));
    }
    params
}
