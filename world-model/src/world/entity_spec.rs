//! An entity as content writes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::beliefs::BeliefKeys;
use super::literals::{Literal, read_declared};
use super::profile::is_default;
use super::{BeliefSpec, Detail, Kind, Life, Profile, World};
use crate::Json;
use crate::base::{EntityId, Name, Pos, Time, Type};
use crate::document::forms::{Between, Flag, Many, Named, Or, Period, Position, Unread, Whole, Word};
use crate::document::{Diagnostics, Keys, Node, json};
use crate::schema::Schema;

/// An entity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Entity)]
pub struct EntitySpec {
    pub id: Name,
    #[serde(default)]
    #[schema(required)]
    pub kind: Kind,
    #[serde(default)]
    #[schema(required)]
    pub tags: Vec<Name>,
    pub pos: Option<Pos>,
    /// How far a place reaches. Default 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub radius: Option<f64>,
    #[serde(default)]
    #[schema(required, value_type = BTreeMap<String, Literal>)]
    pub attrs: BTreeMap<Name, Json>,
    #[serde(default)]
    #[schema(required)]
    pub schedules: Vec<Name>,
    /// Its sub-brains.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brains: Vec<Name>,
    /// The behaviour that a place or object offers.
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub object_type: Option<Name>,
    /// Units a second. Default 1.4.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed: Option<f64>,
    /// Whether the game plays its actions.
    #[serde(default)]
    #[schema(required)]
    pub embodied: bool,
    /// Whether the game has taken it.
    #[serde(default)]
    #[schema(required)]
    pub held: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub detail: Detail,
    /// How many beliefs it keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<usize>,
    /// The seconds in which a certain belief fades away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fade: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub beliefs: Vec<BeliefSpec>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub dead: bool,
    #[serde(flatten)]
    pub body: BodySpec,
}

/// An entity's shape, senses and facing, each only if it has been given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BodySpec {
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sight: Option<f64>,
    /// In degrees, as is `facing`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fov: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub hearing: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub facing: Option<f64>,
}

impl BodySpec {
    /// The profile with what is given here in place of its own.
    pub(super) fn over(&self, profile: Profile) -> Profile {
        Profile {
            shape: self.shape.clone().or(profile.shape.clone()),
            sight: self.sight.unwrap_or(profile.sight),
            fov: self.fov.unwrap_or(profile.fov),
            hearing: self.hearing.unwrap_or(profile.hearing),
            ..profile
        }
    }
}

type Distance = Between<0, { Pos::LIMIT as i64 }>;

crate::forms! {
    pub EntityKind -> Kind: |node, diags| Kind::read(node, diags),
        |_| json!({"type": "string", "enum": Kind::ALL.map(Kind::name)});
    pub DetailLevel -> Detail: |node, diags| Detail::read(node, diags),
        |_| json!({"type": "string", "enum": [Detail::Full, Detail::Low, Detail::Steered]});
    pub PositionOrNull -> Pos: |node, diags| node.pos(diags), |schemas| {
        let mut schema = Position::schema(schemas);
        schema["type"] = json!(["array", "null"]);
        schema
    };
}

crate::keys! {
    /// The parts of an entity that an `update` can set too.
    pub struct EntityPartsKeys {
        /// 2 or 3 coordinates. Null is nowhere.
        pos: PositionOrNull,
        /// How far `inside` reaches.
        radius: Distance,
        /// Instead of `radius`: which of `shapes` it has.
        shape: Unread<Word>,
        /// How far it sees. Default 30.
        sight: Distance,
        /// How wide it sees, in degrees. Default 360.
        fov: Between<0, 360>,
        /// Multiplies the distance at which it hears a noise. Default 1.
        hearing: Between<0, 1_000>,
        /// The way that it faces, in degrees from the x axis towards the y axis.
        facing: Between<-360, 360>,
        /// Whether it has died. It stays, but gets no orders and only roles with `dead`.
        dead: Flag,
        /// The schedules that it follows.
        schedules: Unread<Many<Word>>,
        /// Its sub-brains.
        brains: Unread<Many<Word>>,
        /// Units a second, when the service walks it. Default 1.4.
        speed: Distance,
        /// Whether the game plays its actions.
        embodied: Flag,
        /// Whether the game has taken it.
        held: Flag,
        /// With low, it runs no tree and cannot be cast. With steered, it walks round others.
        detail: DetailLevel,
    }

    /// An entity, as content and a `put` give it.
    pub struct EntitySpecKeys {
        /// Any text. Case matters.
        id!: Word,
        /// Default: npc.
        kind: EntityKind = Kind::Npc,
        /// They need no declaration.
        tags: Many<Word>,
        /// For a place or object: which of `types` says what it offers.
        object_type as "type": Unread<Word>,
        /// How many beliefs it keeps. Default: all.
        memory: Whole<0, 10_000>,
        /// How long a certain belief takes to be forgotten. Default: never.
        fade: Period,
        /// What it believes at first.
        beliefs: Many<Or<Word, BeliefKeys<'n>>>,
        /// Values of declared attributes.
        attrs: Named<Literal>,
        ..parts: EntityPartsKeys,
    }
}

pub(super) fn read_attrs(attrs: &[Node], schema: &Schema, diags: &mut Diagnostics) -> BTreeMap<Name, Json> {
    read_declared(attrs, "attribute", || schema.attributes().map(|(_, attribute)| attribute), diags)
}

impl EntityPartsKeys<'_> {
    pub(super) fn body(&self, schema: &Schema, diags: &mut Diagnostics) -> BodySpec {
        let shape = self.shape.and_then(|name| schema.reference(name, "shapes", "shape", diags));
        BodySpec { shape, sight: self.sight, fov: self.fov, hearing: self.hearing, facing: self.facing }
    }

    pub(super) fn schedules_and_brains(&self, schema: &Schema, diags: &mut Diagnostics) -> [Option<Vec<Name>>; 2] {
        [(self.schedules, "schedules", "schedule"), (self.brains, "brains", "brain")].map(|(names, section, what)| {
            Some(names?.items().iter().filter_map(|name| schema.reference(name, section, what, diags)).collect())
        })
    }
}

impl EntitySpec {
    pub fn read(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let node = node.fit_columns(schema.attributes().map(|(_, attribute)| &attribute.name));
        let EntitySpecKeys { id, kind, mut tags, object_type, memory, fade, beliefs, attrs, parts, .. } =
            Keys::of(&node, diags);
        let [schedules, brains] = parts.schedules_and_brains(schema, diags).map(Option::unwrap_or_default);
        tags.sort();
        tags.dedup();
        Self {
            id: id.unwrap_or_default(),
            kind,
            tags,
            pos: parts.pos,
            radius: parts.radius,
            attrs: read_attrs(attrs, schema, diags),
            dead: parts.dead.unwrap_or(false),
            body: parts.body(schema, diags),
            schedules,
            brains,
            object_type: object_type.and_then(|name| schema.reference(name, "types", "type", diags)),
            speed: parts.speed,
            embodied: parts.embodied.unwrap_or(false),
            held: parts.held.unwrap_or(false),
            detail: parts.detail.unwrap_or_default(),
            memory: memory.map(|count| count as usize),
            fade: fade.map(Time::seconds),
            beliefs: beliefs.iter().map(|belief| BeliefSpec::read(belief, diags)).collect(),
        }
    }

    fn profile(&self) -> Profile {
        self.body.over(Profile {
            kind: self.kind,
            radius: self.radius.unwrap_or(Profile::DEFAULT.radius),
            speed: self.speed.unwrap_or(Profile::DEFAULT.speed),
            schedules: self.schedules.clone(),
            brains: self.brains.clone(),
            object_type: self.object_type.clone(),
            detail: self.detail,
            memory: self.memory,
            fade: self.fade.map(Time::from_seconds),
            ..Profile::DEFAULT
        })
    }
}

/// The posting's value if it differs from the last posting's, and else what play has made of it.
fn changed<T: PartialEq>(last: T, posted: T, present: T) -> T {
    if last == posted { present } else { posted }
}

impl World {
    /// An entity as it is now, with every declared attribute.
    pub fn describe(&self, entity: EntityId) -> EntitySpec {
        let (profile, schema) = (self.profile(entity), &self.schema);
        let belief = |belief: &super::Belief| BeliefSpec {
            about: self.id(belief.about).clone(),
            confidence: Some(belief.confidence_at(self.now)),
            source: Some(belief.source)
                .filter(|source| *source != entity && self.exists(*source))
                .map(|s| self.id(s).clone()),
            pos: belief.pos,
        };
        EntitySpec {
            id: self.id(entity).clone(),
            kind: profile.kind,
            tags: self.tags(entity).to_vec(),
            pos: self.pos(entity),
            radius: Some(profile.radius),
            attrs: schema
                .attributes()
                .map(|(id, attribute)| (attribute.name.clone(), self.json(&self.present(self.attr(entity, id)))))
                .collect(),
            schedules: profile.schedules.clone(),
            brains: profile.brains.clone(),
            object_type: profile.object_type.clone(),
            speed: Some(profile.speed),
            embodied: self.is_embodied(entity),
            held: self.is_held(entity),
            detail: profile.detail,
            memory: profile.memory,
            fade: profile.fade.map(Time::seconds),
            beliefs: self.beliefs(entity).iter().map(belief).collect(),
            dead: self.is_dead(entity),
            body: BodySpec {
                shape: profile.shape.clone(),
                sight: Some(profile.sight).filter(|sight| *sight != Profile::DEFAULT.sight),
                fov: Some(profile.fov).filter(|fov| *fov != Profile::DEFAULT.fov),
                hearing: Some(profile.hearing).filter(|hearing| *hearing != Profile::DEFAULT.hearing),
                facing: self.extras.facings.get(&entity).map(|facing| facing.to_degrees()),
            },
        }
    }

    /// Creates or replaces an entity. Its links and history stay, and so do its beliefs, to which the spec's are added.
    pub fn put(&mut self, spec: &EntitySpec) -> EntityId {
        let entity = self.reserve(&spec.id);
        self.set_profile(entity, spec.profile());
        for tag in self.tags(entity).to_vec().iter().chain(&spec.tags) {
            self.set_tag(entity, tag, spec.tags.contains(tag));
        }
        for (_, attribute) in self.schema.clone().attributes() {
            self.post_attr(entity, &attribute.name, spec.attrs.get(&attribute.name));
        }
        self.place(entity, spec.pos);
        self.set_embodied(entity, spec.embodied);
        self.set_held(entity, spec.held);
        self.set_dead(entity, spec.dead);
        self.turn(entity, spec.body.facing.map(f64::to_radians));
        self.post_beliefs(entity, &[], &spec.beliefs);
        entity
    }

    /// Applies only what differs between two postings of an entity, beliefs aside.
    pub fn repost(&mut self, entity: EntityId, last: &EntitySpec, spec: &EntitySpec) {
        let (old, new, now) = (last.profile(), spec.profile(), self.profile(entity).clone());
        let profile = Profile {
            kind: changed(old.kind, new.kind, now.kind),
            radius: changed(old.radius, new.radius, now.radius),
            speed: changed(old.speed, new.speed, now.speed),
            schedules: changed(old.schedules, new.schedules, now.schedules),
            brains: changed(old.brains, new.brains, now.brains),
            object_type: changed(old.object_type, new.object_type, now.object_type),
            detail: changed(old.detail, new.detail, now.detail),
            memory: changed(old.memory, new.memory, now.memory),
            fade: changed(old.fade, new.fade, now.fade),
            shape: changed(old.shape, new.shape, now.shape),
            sight: changed(old.sight, new.sight, now.sight),
            fov: changed(old.fov, new.fov, now.fov),
            hearing: changed(old.hearing, new.hearing, now.hearing),
        };
        self.set_profile(entity, profile);
        for tag in last.tags.iter().chain(&spec.tags).filter(|tag| last.tags.contains(tag) != spec.tags.contains(tag)) {
            self.set_tag(entity, tag, spec.tags.contains(tag));
        }
        for name in
            last.attrs.keys().chain(spec.attrs.keys()).filter(|name| last.attrs.get(name) != spec.attrs.get(name))
        {
            self.post_attr(entity, name, spec.attrs.get(name));
        }
        if last.pos != spec.pos {
            self.place(entity, spec.pos);
        }
        self.set_embodied(entity, changed(last.embodied, spec.embodied, self.is_embodied(entity)));
        self.set_held(entity, changed(last.held, spec.held, self.is_held(entity)));
        self.set_dead(entity, changed(last.dead, spec.dead, self.is_dead(entity)));
        if last.body.facing != spec.body.facing {
            self.turn(entity, spec.body.facing.map(f64::to_radians));
        }
    }

    /// Applies what differs between two postings of an entity's beliefs. Those about a missing entity are skipped.
    pub fn post_beliefs(&mut self, entity: EntityId, last: &[BeliefSpec], beliefs: &[BeliefSpec]) {
        for dropped in last.iter().filter(|belief| !beliefs.contains(belief)) {
            self.forget(entity, self.number(&dropped.about).unwrap_or_default());
        }
        beliefs.iter().filter(|belief| !last.contains(belief)).for_each(|belief| self.learn_spec(entity, belief));
    }

    /// An entity attribute may name someone who is yet to come.
    pub(super) fn post_attr(&mut self, entity: EntityId, name: &Name, json: Option<&Json>) {
        let Some(id) = self.schema.attribute_id(name) else { return };
        let ty = self.schema.attribute(id).ty.clone();
        if let (Type::Entity, Some(Json::String(other))) = (&ty, json) {
            self.reserve(&other.as_str().into());
        }
        match json.and_then(|json| self.from_json(json, &ty)) {
            Some(value) => self.set_attr(entity, id, value),
            None => self.reset_attr(entity, id),
        }
    }

    /// A walker who is put where he has got to walks on.
    pub fn place(&mut self, entity: EntityId, pos: Option<Pos>) {
        if !self.is_embodied(entity) || self.stretch(entity).is_some() {
            self.journal.lives.push((entity, Life::Placed));
        }
        if self.pos(entity) != pos {
            self.set_pos(entity, pos);
        }
    }
}
