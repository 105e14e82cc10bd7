use serde::Serialize;
use utoipa::ToSchema;

use super::{Edge, Notice, World};
use crate::base::{EntityId, Name, Time};
use crate::document::Diagnostics;
use crate::document::forms::{Number, Period, Unread, Word};
use crate::schema::{LinkTypeId, Schema};

/// A link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
#[schema(as = Link)]
pub struct LinkSpec {
    pub from: Name,
    #[serde(rename = "type")]
    pub link_type: Name,
    pub to: Name,
    /// Default 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// The seconds for which it lasts from now. Left out, its type says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
}

crate::keys! {
    pub struct LinkEndsKeys {
        /// An entity's id.
        from!: Word,
        /// One of `link_types`.
        link_type as "type"!: Unread<Word>,
        /// An entity's id.
        to!: Word,
    }

    pub struct LinkSpecKeys {
        /// Default 1.
        weight: Number,
        /// How long it lasts. Default: as its type says.
        expires: Period,
        ..ends: LinkEndsKeys,
    }
}

impl LinkSpec {
    pub fn read(keys: LinkSpecKeys, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let expires = keys.expires.map(Time::seconds);
        Self { weight: keys.weight, expires, ..Self::read_ends(keys.ends, schema, diags) }
    }

    pub(super) fn read_ends(keys: LinkEndsKeys, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let link_type = keys.link_type.and_then(|node| schema.reference(node, "link_types", "link type", diags));
        let [from, link_type, to] = [keys.from, link_type, keys.to].map(Option::unwrap_or_default);
        Self { from, link_type, to, ..Self::default() }
    }

    pub fn apply(&self, world: &mut World) -> Result<(), Notice> {
        let (from, to) = (world.require(&self.from)?, world.require(&self.to)?);
        let lasts = self.expires.map(Time::from_seconds);
        let link_type = world.schema.link_type_id(&self.link_type);
        link_type.map_or(Ok(()), |link_type| world.room_for_link(from, link_type, to))?;
        if link_type.is_some_and(|link_type| world.link(from, link_type, to, self.weight.unwrap_or(1.0), lasts)) {
            return Ok(());
        }
        let Self { from, link_type, to, .. } = self;
        Err(Notice::new(
            "cycle",
            format!("`{link_type}` is acyclic, and a link from `{from}` to `{to}` would close a circle"),
        ))
    }
}

impl World {
    pub fn describe_link(&self, from: EntityId, link_type: LinkTypeId, edge: Edge) -> LinkSpec {
        LinkSpec {
            from: self.id(from).clone(),
            link_type: self.schema.link_type(link_type).name.clone(),
            to: self.id(edge.other).clone(),
            weight: Some(edge.weight),
            expires: (edge.expires != Time::NEVER).then(|| (edge.expires - self.now).seconds()),
        }
    }
}
