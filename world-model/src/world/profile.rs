use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::base::{Name, Time};
use crate::document::{Diagnostics, Node};

/// What sort of thing an entity is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Npc,
    Player,
    Place,
    Object,
    Fact,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Npc, Self::Player, Self::Place, Self::Object, Self::Fact];

    pub fn name(self) -> &'static str {
        ["npc", "player", "place", "object", "fact"][self as usize]
    }

    pub fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        node.choice("kind", &Self::ALL.map(|kind| (kind.name(), kind)), diags)
    }
}

/// How closely an NPC is simulated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    #[default]
    Full,
    /// It runs no tree, and is placed by its schedule when it comes back.
    Low,
}

impl Detail {
    pub(super) fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        node.choice("detail", &[("full", Self::Full), ("low", Self::Low)], diags)
    }
}

/// The parts of an entity that seldom change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub kind: Kind,
    #[serde(skip_serializing_if = "is_default")]
    pub radius: f64,
    pub speed: f64,
    /// Names under `schedules`.
    #[serde(skip_serializing_if = "is_default")]
    pub schedules: Vec<Name>,
    /// Names under `brains`.
    #[serde(skip_serializing_if = "is_default")]
    pub brains: Vec<Name>,
    /// A name under `types`: the behaviour that a place or object offers.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub object_type: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Detail,
    /// Overrides the setting of the same name, as does `fade`.
    #[serde(skip_serializing_if = "is_default")]
    pub memory: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub fade: Option<Time>,
}

impl Profile {
    pub(super) const DEFAULT: Self = Self {
        kind: Kind::Npc,
        radius: 0.0,
        speed: 1.4,
        schedules: Vec::new(),
        brains: Vec::new(),
        object_type: None,
        detail: Detail::Full,
        memory: None,
        fade: None,
    };
}

impl Default for Profile {
    fn default() -> Self {
        Self::DEFAULT
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
