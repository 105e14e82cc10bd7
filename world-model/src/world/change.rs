//! The edits that a game or a director sends.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::beliefs::BeliefKeys;
use super::entity_spec::{BodySpec, EntityPartsKeys, EntitySpecKeys, read_attrs};
use super::link_spec::{LinkEndsKeys, LinkSpecKeys};
use super::literals::{Literal, read_declared, read_literal};
use super::profile::is_default;
use super::{BeliefSpec, Cause, Detail, EntitySpec, Event, Limit, LinkSpec, Notice, Profile, World};
use crate::Json;
use crate::base::{EntityId, Name, Pos, Type};
use crate::document::forms::{Many, Named, Unread, Word};
use crate::document::{Content, Diagnostics, Keys, Node, Variant};
use crate::schema::Schema;

/// Sets some parts of an entity and leaves the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Update {
    pub id: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub attrs: BTreeMap<Name, Json>,
    /// Null takes its position away.
    #[serde(skip_serializing_if = "is_default")]
    pub pos: Option<Option<Pos>>,
    #[serde(skip_serializing_if = "is_default")]
    pub add_tags: Vec<Name>,
    #[serde(skip_serializing_if = "is_default")]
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
    #[serde(skip_serializing_if = "is_default")]
    pub dead: Option<bool>,
    #[serde(flatten)]
    pub body: BodySpec,
}

/// One edit of the world.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Put {
        entity: EntitySpec,
    },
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
    Set {
        variables: BTreeMap<Name, Json>,
    },
    Witness {
        by: Vec<Name>,
        #[serde(flatten)]
        belief: BeliefSpec,
    },
    Forget {
        by: Vec<Name>,
        about: Name,
    },
    Emit {
        name: Name,
        args: serde_json::Map<String, Json>,
    },
}

crate::keys! {
    struct UpdateKeys {
        /// The entity's id.
        id!: Word,
        /// Tags to give it.
        add_tags: Many<Word>,
        /// Tags to take from it.
        remove_tags: Many<Word>,
        /// Values of declared attributes.
        attrs: Named<Literal>,
        ..parts: EntityPartsKeys,
    }

    struct PutKeys {
        /// The whole entity.
        entity!: Unread<EntitySpecKeys<'n>>,
    }

    struct RemoveKeys {
        /// The entity's id.
        id!: Word,
    }

    struct SetKeys {
        /// Values of declared variables.
        variables!: Named<Literal>,
    }

    struct WitnessKeys {
        /// The ids of those who now believe it.
        by!: Many<Word>,
        ..belief: BeliefKeys,
    }

    struct ForgetKeys {
        /// The ids of those who forget.
        by!: Many<Word>,
        /// The fact or entity that they forget.
        about!: Word,
    }

    struct EmitKeys {
        /// The event's name.
        name!: Word,
        /// Its arguments.
        args: Named<Literal>,
    }
}

const KINDS: [Variant; 9] = [
    ("update", "Sets some parts of an entity and leaves the rest.", UpdateKeys::describe),
    ("put", "Creates an entity, or replaces all of it but its links, beliefs and history.", PutKeys::describe),
    ("remove", "Removes an entity and its links.", RemoveKeys::describe),
    ("link", "Makes a link, or replaces it.", LinkSpecKeys::describe),
    ("unlink", "Removes a link.", LinkEndsKeys::describe),
    ("set", "Sets world variables.", SetKeys::describe),
    ("witness", "Those in `by` saw or were told something.", WitnessKeys::describe),
    ("forget", "Those in `by` no longer believe something.", ForgetKeys::describe),
    ("emit", "An event, as if a statement had emitted it.", EmitKeys::describe),
];

crate::forms! {
    /// Left as a node for `Change::read`, which needs the world's schema.
    pub AnyChange -> &'n Node: |node, _| Some(node),
        |schemas| schemas.refer::<Self>("Change", |schemas| schemas.one_of_kinds("Change", KINDS));
}

/// Replies refer to the schema that requests have.
impl utoipa::PartialSchema for Change {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        utoipa::openapi::Ref::from_schema_name("Change").into()
    }
}

impl ToSchema for Change {}

impl Update {
    fn read(keys: UpdateKeys, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let UpdateKeys { node, id, add_tags, remove_tags, attrs, parts } = keys;
        let EntityPartsKeys { dead, held, embodied, detail, radius, speed, .. } = parts;
        let (id, attrs) = (id.unwrap_or_default(), read_attrs(attrs, schema, diags));
        let [schedules, brains] = parts.schedules_and_brains(schema, diags);
        let pos = node.get("pos").map(|_| parts.pos);
        Self {
            id,
            attrs,
            pos,
            add_tags,
            remove_tags,
            held,
            embodied,
            detail,
            radius,
            speed,
            schedules,
            brains,
            dead,
            body: parts.body(schema, diags),
        }
    }

    fn apply(&self, world: &mut World, cause: &Cause) -> Result<(), Notice> {
        let entity = world.require(&self.id)?;
        world.room_for_tags(entity, &self.add_tags)?;
        if self.detail.is_some()
            || self.radius.or(self.speed).is_some()
            || self.schedules.is_some()
            || self.brains.is_some()
            || !is_default(&self.body)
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
            world.set_profile(entity, self.body.over(profile));
        }
        self.attrs.iter().for_each(|(name, json)| world.post_attr(entity, name, Some(json)));
        self.pos.into_iter().for_each(|pos| world.place(entity, pos));
        self.add_tags.iter().for_each(|tag| world.set_tag(entity, tag, true));
        self.remove_tags.iter().for_each(|tag| world.set_tag(entity, tag, false));
        self.embodied.into_iter().for_each(|embodied| world.set_embodied(entity, embodied));
        self.held.into_iter().for_each(|held| world.set_held(entity, held));
        self.body.facing.into_iter().for_each(|degrees| world.turn(entity, Some(degrees.to_radians())));
        match self.dead {
            Some(true) => world.kill(entity, cause.clone()),
            Some(false) => world.set_dead(entity, false),
            None => {}
        }
        Ok(())
    }
}

impl Change {
    pub fn read(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Option<Self> {
        if let Content::Move(change) = &node.content {
            return Some(Self::Update(Update {
                id: change.id().into(),
                pos: Some(Some(change.pos)),
                ..Update::default()
            }));
        }
        let mut fields = node.fields(diags);
        let Some(kind) = fields.get("kind") else {
            if node.is_map() || node.is_null() {
                diags.error(node, "missing_key", "`kind` is missing").suggest("", KINDS.map(|(kind, ..)| kind));
            }
            return None;
        };
        let change = match kind.choice("change", &KINDS.map(|(kind, ..)| (kind, kind)), diags)? {
            "update" => Self::Update(Update::read(Keys::take(&mut fields, diags), schema, diags)),
            "put" => {
                let PutKeys { entity, .. } = Keys::take(&mut fields, diags);
                Self::Put { entity: entity.map(|node| EntitySpec::read(node, schema, diags)).unwrap_or_default() }
            }
            "remove" => Self::Remove { id: RemoveKeys::take(&mut fields, diags).id.unwrap_or_default() },
            "link" => Self::Link(LinkSpec::read(Keys::take(&mut fields, diags), schema, diags)),
            "unlink" => {
                let LinkSpec { from, link_type, to, .. } =
                    LinkSpec::read_ends(Keys::take(&mut fields, diags), schema, diags);
                Self::Unlink { from, link_type, to }
            }
            "set" => {
                let SetKeys { variables, .. } = Keys::take(&mut fields, diags);
                let declared = || schema.variables().map(|(_, variable)| variable);
                Self::Set { variables: read_declared(variables, "variable", declared, diags) }
            }
            "witness" => {
                let WitnessKeys { by, belief, .. } = Keys::take(&mut fields, diags);
                Self::Witness { by, belief: belief.into() }
            }
            "forget" => {
                let ForgetKeys { by, about, .. } = Keys::take(&mut fields, diags);
                Self::Forget { by, about: about.unwrap_or_default() }
            }
            _ => {
                let EmitKeys { name, args, .. } = Keys::take(&mut fields, diags);
                let read = |arg: &Node| Some((arg.key().to_string(), read_literal(arg, &Type::Unknown, diags)?));
                Self::Emit { name: name.unwrap_or_default(), args: args.iter().filter_map(read).collect() }
            }
        };
        fields.finish(diags);
        Some(change)
    }

    /// A change that gives a notice changes nothing, except that witnesses who exist still learn or forget.
    pub fn apply(&self, world: &mut World, cause: &Cause) -> Result<(), Notice> {
        if let Self::Put { entity } = self {
            world.room_for_id(&entity.id)?;
        }
        match self {
            Self::Put { entity } => {
                let known = world.find(&entity.id);
                if known.is_none() {
                    Limit::ENTITIES.check(world.everyone().len(), world)?;
                }
                world.room_for_tags(known.unwrap_or_default(), &Vec::from_iter(entity.tags.iter().cloned()))?;
                world.put(entity);
            }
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
            Self::Update(update) => update.apply(world, cause)?,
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
                let about = world.require(&belief.about)?;
                by.iter()
                    .filter_map(|id| world.find(id))
                    .try_for_each(|witness| world.room_for_belief(witness, about))?;
                for_each_present(world, by, |world, witness| world.learn_spec(witness, belief))?;
            }
            Self::Forget { by, about } => {
                let about = world.require(about)?;
                for_each_present(world, by, |world, believer| world.forget(believer, about))?;
            }
            Self::Emit { name, args } => {
                world.room_for_event_name(name)?;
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
