use serde::Serialize;
use utoipa::ToSchema;

use super::{Edge, Notice, World};
use crate::base::{EntityId, Name, Time};
use crate::document::{Diagnostics, Fields};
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

impl LinkSpec {
    pub fn read(fields: &mut Fields, schema: &Schema, diags: &mut Diagnostics) -> Self {
        Self {
            weight: fields.get("weight").and_then(|n| n.number(diags)),
            expires: fields.get("expires").and_then(|n| n.period(diags)).map(Time::seconds),
            ..Self::read_ends(fields, schema, diags)
        }
    }

    pub(super) fn read_ends(fields: &mut Fields, schema: &Schema, diags: &mut Diagnostics) -> Self {
        Self {
            from: fields.require("from").and_then(|n| n.name(diags)).unwrap_or_default(),
            link_type: fields
                .require("type")
                .and_then(|n| schema.reference(n, "link_types", "link type", diags))
                .unwrap_or_default(),
            to: fields.require("to").and_then(|n| n.name(diags)).unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn apply(&self, world: &mut World) -> Result<(), Notice> {
        let (from, to) = (world.require(&self.from)?, world.require(&self.to)?);
        let lasts = self.expires.map(Time::from_seconds);
        let link_type = world.schema.link_type_id(&self.link_type);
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
