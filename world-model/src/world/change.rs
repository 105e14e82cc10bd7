//! The edits that a game or a director sends.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::entity_spec::{read_attrs, read_radius, read_references, read_speed};
use super::literals::{read_declared, read_literal};
use super::profile::is_default;
use super::{BeliefSpec, Cause, Detail, EntitySpec, Event, LinkSpec, Profile, World};
use crate::Json;
use crate::base::{EntityId, Name, Pos, Type};
use crate::document::{Diagnostics, Fields, Node};
use crate::schema::Schema;

/// An ordinary race, such as a change to an entity that is gone. The rest of the request applies.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize, ToSchema)]
pub struct Notice {
    /// Stable: programs may match on it.
    pub code: String,
    pub message: String,
    /// A JSON pointer to the change or report in the request.
    pub path: String,
}

impl Notice {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), path: String::new() }
    }
}

/// Sets some parts of an entity and leaves the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Update {
    pub id: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    #[schema(value_type = Object)]
    pub attrs: BTreeMap<Name, Json>,
    /// Null takes its position away.
    #[serde(skip_serializing_if = "is_default")]
    #[schema(value_type = Option<Pos>)]
    pub pos: Option<Option<Pos>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_tags: Vec<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove_tags: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub held: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub embodied: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Option<Detail>,
    #[serde(skip_serializing_if = "is_default")]
    pub radius: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub speed: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub schedules: Option<Vec<Name>>,
    #[serde(skip_serializing_if = "is_default")]
    pub brains: Option<Vec<Name>>,
}

/// One edit of the world.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    /// Creates an entity, or replaces all of it but its links, beliefs and history.
    Put {
        entity: EntitySpec,
    },
    /// Removes an entity and its links.
    Remove {
        id: Name,
    },
    Link(LinkSpec),
    Unlink {
        from: Name,
        #[serde(rename = "type")]
        link_type: Name,
        to: Name,
    },
    Update(Update),
    /// Sets world variables.
    Set {
        #[schema(value_type = Object)]
        variables: BTreeMap<Name, Json>,
    },
    /// Those in `by` saw or were told something.
    Witness {
        by: Vec<Name>,
        #[serde(flatten)]
        belief: BeliefSpec,
    },
    Forget {
        by: Vec<Name>,
        about: Name,
    },
    /// An event, as if a statement had emitted it. Entities in `args` are ids.
    Emit {
        name: Name,
        #[serde(default)]
        #[schema(value_type = Object)]
        args: serde_json::Map<String, Json>,
    },
}

impl Update {
    fn read(fields: &mut Fields, schema: &Schema, diags: &mut Diagnostics) -> Self {
        Self {
            id: required_name(fields, "id", diags),
            attrs: read_attrs(fields, schema, diags),
            pos: fields.nullable("pos").map(|n| if n.is_null() { None } else { n.pos(diags) }),
            add_tags: fields.get("add_tags").map(|n| n.names(diags)).unwrap_or_default(),
            remove_tags: fields.get("remove_tags").map(|n| n.names(diags)).unwrap_or_default(),
            held: fields.get("held").and_then(|n| n.bool(diags)),
            embodied: fields.get("embodied").and_then(|n| n.bool(diags)),
            detail: fields.get("detail").and_then(|n| Detail::read(n, diags)),
            radius: read_radius(fields, diags),
            speed: read_speed(fields, diags),
            schedules: read_references(fields, "schedules", schema, diags),
            brains: read_references(fields, "brains", schema, diags),
        }
    }

    fn apply(&self, world: &mut World) -> Result<(), Notice> {
        let entity = world.require(&self.id)?;
        if self.detail.is_some()
            || self.radius.or(self.speed).is_some()
            || self.schedules.is_some()
            || self.brains.is_some()
        {
            let profile = world.profile(entity).clone();
            let profile = Profile {
                detail: self.detail.unwrap_or(profile.detail),
                radius: self.radius.unwrap_or(profile.radius),
                speed: self.speed.unwrap_or(profile.speed),
                schedules: self.schedules.clone().unwrap_or(profile.schedules),
                brains: self.brains.clone().unwrap_or(profile.brains),
                ..profile
            };
            world.set_profile(entity, profile);
        }
        self.attrs.iter().for_each(|(name, json)| world.post_attr(entity, name, Some(json)));
        self.pos.into_iter().for_each(|pos| world.place(entity, pos));
        self.add_tags.iter().for_each(|tag| world.set_tag(entity, tag, true));
        self.remove_tags.iter().for_each(|tag| world.set_tag(entity, tag, false));
        self.embodied.into_iter().for_each(|embodied| world.set_embodied(entity, embodied));
        self.held.into_iter().for_each(|held| world.set_held(entity, held));
        Ok(())
    }
}

fn required_name(fields: &mut Fields, key: &'static str, diags: &mut Diagnostics) -> Name {
    fields.require(key).and_then(|n| n.name(diags)).unwrap_or_default()
}

impl Change {
    const KINDS: [&str; 9] = ["update", "put", "remove", "link", "unlink", "set", "witness", "forget", "emit"];

    pub fn read(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Option<Self> {
        let mut fields = node.fields(diags);
        let Some(kind) = fields.get("kind") else {
            if node.is_map() || node.is_null() {
                diags.error(node, "missing_key", "`kind` is missing").suggest("", Self::KINDS);
            }
            return None;
        };
        let by = |fields: &mut Fields, diags: &mut Diagnostics| {
            fields.require("by").map(|n| n.names(diags)).unwrap_or_default()
        };
        let change = match kind.choice("change", &Self::KINDS.map(|kind| (kind, kind)), diags)? {
            "update" => Self::Update(Update::read(&mut fields, schema, diags)),
            "put" => Self::Put {
                entity: fields.require("entity").map(|n| EntitySpec::read(n, schema, diags)).unwrap_or_default(),
            },
            "remove" => Self::Remove { id: required_name(&mut fields, "id", diags) },
            "link" => Self::Link(LinkSpec::read(&mut fields, schema, diags)),
            "unlink" => {
                let LinkSpec { from, link_type, to, .. } = LinkSpec::read_ends(&mut fields, schema, diags);
                Self::Unlink { from, link_type, to }
            }
            "set" => {
                let entries = fields.require("variables").map_or(&[][..], |n| n.entries(diags));
                Self::Set {
                    variables: read_declared(
                        entries,
                        "variable",
                        || schema.variables().map(|(_, variable)| variable),
                        diags,
                    ),
                }
            }
            "witness" => {
                Self::Witness { by: by(&mut fields, diags), belief: BeliefSpec::read_fields(&mut fields, diags) }
            }
            "forget" => Self::Forget { by: by(&mut fields, diags), about: required_name(&mut fields, "about", diags) },
            _ => {
                let (name, args) = (required_name(&mut fields, "name", diags), fields.entries("args", diags));
                let args = args
                    .iter()
                    .filter_map(|arg| Some((arg.key().to_string(), read_literal(arg, &Type::Unknown, diags)?)));
                Self::Emit { name, args: args.collect() }
            }
        };
        fields.finish(diags);
        Some(change)
    }

    /// A change that gives a notice changes nothing, except that witnesses who exist still learn or forget.
    pub fn apply(&self, world: &mut World, cause: &Cause) -> Result<(), Notice> {
        match self {
            Self::Put { entity } => drop(world.put(entity)),
            Self::Remove { id } => world.remove(world.require(id)?),
            Self::Link(link) => link.apply(world)?,
            Self::Unlink { from, link_type, to } => {
                let (from, to) = (world.require(from)?, world.require(to)?);
                world
                    .schema
                    .link_type_id(link_type)
                    .into_iter()
                    .for_each(|link_type| world.unlink(from, link_type, to));
            }
            Self::Update(update) => update.apply(world)?,
            Self::Set { variables } => {
                let schema = world.schema.clone();
                let values = variables.iter().filter_map(|(name, json)| Some((schema.variable_id(name)?, json))).map(
                    |(id, json)| {
                        let value = world.from_json(json, &schema.variable(id).ty);
                        value.map(|value| (id, value)).ok_or_else(|| missing(json.as_str().unwrap_or_default()))
                    },
                );
                values
                    .collect::<Result<Vec<_>, _>>()?
                    .into_iter()
                    .for_each(|(id, value)| world.set_variable(id, value));
            }
            Self::Witness { by, belief } => {
                world.require(&belief.about)?;
                for_each_present(world, by, |world, witness| world.learn_spec(witness, belief))?;
            }
            Self::Forget { by, about } => {
                let about = world.require(about)?;
                for_each_present(world, by, |world, believer| world.forget(believer, about))?;
            }
            Self::Emit { name, args } => {
                let args = args
                    .iter()
                    .filter_map(|(key, json)| Some((key.as_str().into(), world.from_json(json, &Type::Unknown)?)));
                world.emit(Event::emitted(name.clone(), args.collect(), cause.clone()));
            }
        }
        Ok(())
    }
}

fn for_each_present(world: &mut World, ids: &[Name], mut act: impl FnMut(&mut World, EntityId)) -> Result<(), Notice> {
    ids.iter().map(|id| world.require(id).map(|entity| act(world, entity))).fold(Ok(()), Result::and)
}

fn missing(id: &str) -> Notice {
    Notice::new("unknown_entity", format!("there is no entity called `{id}`"))
}

impl World {
    pub(super) fn require(&self, id: &Name) -> Result<EntityId, Notice> {
        self.find(id).ok_or_else(|| missing(id))
    }
}
