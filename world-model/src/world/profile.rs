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
    /// As `Full`, and its walks are steered round others, ten times a second.
    Steered,
}

impl Detail {
    pub(super) fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        node.choice("detail", &[("full", Self::Full), ("low", Self::Low), ("steered", Self::Steered)], diags)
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
    /// A name under `shapes`. The radius then holds all of it.
    #[serde(skip_serializing_if = "is_default")]
    pub shape: Option<Name>,
    #[serde(skip_serializing_if = "is_usual::<30>")]
    pub sight: f64,
    /// In degrees.
    #[serde(skip_serializing_if = "is_usual::<360>")]
    pub fov: f64,
    #[serde(skip_serializing_if = "is_usual::<1>")]
    pub hearing: f64,
}

fn is_usual<const USUAL: u32>(value: &f64) -> bool {
    *value == f64::from(USUAL)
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
        shape: None,
        sight: 30.0,
        fov: 360.0,
        hearing: 1.0,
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
