//! The versions that lost a merge of files. Each is kept until somebody restores or dismisses it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use world_model::base::json_number;
use world_model::world::Field;
use world_model::{Cause, Event, Json, Name};

use crate::Stage;
use crate::instant::Depth;

/// Who made a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ConflictSide)]
pub enum Side {
    /// The files of `--load`.
    Files,
    /// A request, or play.
    World,
}

/// Something that the files and the world both changed, with the version that lost.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Conflict {
    pub id: u64,
    /// The game time of the merge.
    #[schema(value_type = f64)]
    pub time: Json,
    /// A section of content, `entities` and `links` included.
    pub section: Name,
    /// A definition's name, an entity's id, or a link as `FROM TYPE TO`.
    pub name: Name,
    /// Whose version this is.
    pub loser: Side,
    pub detail: String,
    /// A definition, a link, or the fields of an entity. Null if the loser had deleted it.
    #[schema(value_type = Value)]
    pub lost: Json,
    /// A definition's YAML, with its comments.
    pub source: Option<String>,
}

impl Conflict {
    /// It gets its id and time when it is kept.
    pub(super) fn new(section: &str, name: &str, loser: Side, detail: &str, lost: Json) -> Self {
        let (section, name, detail) = (section.into(), name.into(), detail.into());
        Self { id: 0, time: Json::Null, section, name, loser, detail, lost, source: None }
    }
}

impl Stage {
    /// Numbers and keeps them, and says so in one event.
    pub(super) fn keep_conflicts(&mut self, conflicts: &mut [Conflict]) {
        if conflicts.is_empty() {
            return;
        }
        for conflict in conflicts.iter_mut() {
            (conflict.id, conflict.time) = (self.authorship.next_conflict(), json_number(self.now().seconds()));
            self.authorship.conflicts.insert(conflict.id, conflict.clone());
        }
        let listed = conflicts.iter().map(|c| json!({"id": c.id, "section": c.section, "name": c.name}));
        let listed = Field::Json(listed.collect::<Json>().into());
        self.world.emit(Event::new("content_conflict", Cause::Request).with("conflicts", listed));
        self.finish(Depth::React);
    }
}
