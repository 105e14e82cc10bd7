//! The `actions` section.

use world_model::document::Keys;
use world_model::document::forms::{Duration, Params};
use world_model::expr::WrittenCall;
use world_model::{Diagnostics, Formula, Name, Node, Schema, Time, Type};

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
    /// Whether the service plays it by walking the NPC to its first argument.
    pub walks: bool,
    pub motion: Option<Motion>,
    /// How many of its last parameters may be left out.
    pub optional: usize,
}

/// The built-in actions that keep an NPC moving with no fixed end to its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Follow,
    Flee,
    Wander,
}

impl ActionDef {
    const GO_TO: &str = "go_to";

    pub fn go_to(schema: &Schema) -> Self {
        Self {
            walks: true,
            optional: 2,
            ..Self::plain(
                Self::GO_TO,
                &[("target", Type::Unknown), ("within", Type::Number), ("speed", Type::Number)],
                schema,
            )
        }
    }

    pub fn moving(motion: Motion, schema: &Schema) -> Self {
        let (name, params, optional): (_, &[_], _) = match motion {
            Motion::Follow => {
                ("follow", &[("target", Type::Entity), ("distance", Type::Number), ("beside", Type::Number)], 1)
            }
            Motion::Flee => ("flee", &[("threat", Type::Unknown), ("distance", Type::Number)], 0),
            Motion::Wander => ("wander", &[("place", Type::Entity), ("flock", Type::Text)], 1),
        };
        Self { motion: Some(motion), optional, ..Self::plain(name, params, schema) }
    }

    pub fn plain(name: &str, params: &[(&str, Type)], schema: &Schema) -> Self {
        let params = params.iter().map(|(name, ty)| (Name::new(name), ty.clone())).collect();
        Self { name: name.into(), edition: schema.edition.clone(), params, duration: Time::SECOND, ..Self::default() }
    }

    /// One argument for each parameter, as far as the last that is given or required.
    pub fn arrange(&self, mut call: WrittenCall, node: &Node, diags: &mut Diagnostics) -> Option<Vec<Formula>> {
        let place = |(at, (key, _)): (usize, &(Option<Name>, Formula))| {
            key.as_ref().map_or(Some(at), |key| self.params.iter().position(|(name, _)| name == key))
        };
        let (given, required): (Vec<_>, _) =
            (call.args.iter().enumerate().filter_map(place).collect(), self.params.len() - self.optional);
        let used = given.iter().fold(required, |used, at| used.max(at + 1)).min(self.params.len());
        let skipped = (required..used).filter(|at| !given.contains(at)).map(|at| &self.params[at]);
        call.args.extend(skipped.map(|(name, ty)| (Some(name.clone()), Formula::constant(ty.zero()))));
        let args = call.arrange(&self.params[..used], node, diags)?;
        let takes_point = self.walks || self.motion == Some(Motion::Flee);
        if takes_point && !matches!(args[0].ty, Type::Entity | Type::Position | Type::Unknown) {
            let message = format!(
                "`{}` must be an entity or a position, but `{}` is {}",
                self.params[0].0, args[0].text, args[0].ty
            );
            diags.error(node, "wrong_type", message).hint("write a role's name, `entity(\"id\")` or `point(x, y)`");
        }
        Some(args)
    }

    pub fn read(name: &Name, node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let ActionKeys { params, duration, timeout, .. } = Keys::of(node, diags);
        let mut params = params.map(|n| read_params(n, diags)).unwrap_or_default();
        // Declaring `go_to` just to name its parameter or set its timeout leaves it a walk.
        let walks = name.as_str() == Self::GO_TO && params.len() == 1 && duration.is_none();
        if walks {
            params[0].1 = Type::Unknown;
            params.extend(Self::go_to(schema).params.drain(1..));
        }
        let (name, edition) = (name.clone(), schema.edition.clone());
        Self {
            name,
            edition,
            params,
            duration: duration.unwrap_or(Time::SECOND),
            timeout,
            walks,
            motion: None,
            optional: if walks { 2 } else { 0 },
        }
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
