//! The versions that lost a merge of files. Each is kept until somebody restores or dismisses it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use world_model::base::json_number;
use world_model::document::{Format, parse};
use world_model::world::Field;
use world_model::{Cause, Event, Json, Name, Node, Notice};

use crate::instant::Depth;
use crate::requests::{Page, read, read_name};
use crate::{Outcome, Problem, Stage};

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
    /// A situation's YAML, with its comments.
    pub source: Option<String>,
}

impl Conflict {
    /// It gets its id and time when it is kept.
    pub(super) fn new(section: &str, name: &str, loser: Side, detail: &str, lost: Json) -> Self {
        let (section, name, detail) = (section.into(), name.into(), detail.into());
        Self { id: 0, time: Json::Null, section, name, loser, detail, lost, source: None }
    }
}

/// Conflicts, oldest first.
#[derive(Debug, Serialize, ToSchema)]
pub struct ConflictsPage {
    pub conflicts: Vec<Conflict>,
    /// Null on the last page.
    pub next: Option<u64>,
}

/// A conflict that is no longer kept.
#[derive(Debug, Serialize, ToSchema)]
pub struct ClosedConflict {
    pub conflict: Conflict,
    /// What could not be restored, such as a link to somebody who has gone.
    pub notices: Vec<Notice>,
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

    pub fn conflicts(&self, request: &Node) -> Outcome<ConflictsPage> {
        let (after, page) = read(request, |fields, diags| {
            let page = Page::read(fields, diags);
            Some((page.after_number(diags), page))
        })?;
        let later = self.authorship.conflicts.range(after.map_or(0, |after| after + 1)..);
        let (conflicts, next) = page.take(later.map(|(_, conflict)| Conflict::clone(conflict)), |last| last.id);
        Ok(ConflictsPage { conflicts, next })
    }

    /// `{id}`
    pub fn dismiss_conflict(&mut self, request: &Node) -> Outcome<ClosedConflict> {
        let id = read_name(request, "id")?;
        let conflict = id.parse().ok().and_then(|id| self.authorship.conflicts.remove(&id));
        let conflict = conflict.ok_or_else(|| Problem::missing("unknown_conflict", &id, [""; 0]))?;
        Ok(ClosedConflict { conflict: Conflict::clone(&conflict), notices: Vec::new() })
    }

    /// `{id}`: puts the version that lost into the world, as an edit that later merges respect.
    pub fn restore_conflict(&mut self, request: &Node) -> Outcome<ClosedConflict> {
        let mut draft = self.clone();
        let mut closed = draft.dismiss_conflict(request)?;
        let Conflict { section, name, lost, source, .. } = &closed.conflict;
        let changes = match section.as_str() {
            "entities" => draft.changes_restoring(name, lost),
            "links" => vec![link_change(lost)],
            _ if lost.is_null() => draft.delete(section, name.clone()).map(|_| Vec::new())?,
            _ => {
                let written = source.as_ref().map(|text| parse(text.as_bytes(), Format::Yaml, None)).transpose()?;
                let spec = written.unwrap_or_else(|| Node::from_json(lost));
                draft.put_definition(section, name, &spec).map(|_| Vec::new())?
            }
        };
        if !changes.is_empty() {
            closed.notices = draft.changes(&Node::from_json(&json!({"changes": changes})))?.notices;
        }
        *self = draft;
        Ok(closed)
    }

    /// Lays the lost fields over the entity as it is now. One that was removed comes with its `links`.
    fn changes_restoring(&self, id: &Name, lost: &Json) -> Vec<Json> {
        let mut entity =
            self.world.find(id).map_or_else(|| json!({"id": id}), |found| json!(self.world.describe(found)));
        // A `put` leaves the present ones as they are.
        entity["beliefs"] = json!([]);
        let mut links = Vec::new();
        for (key, value) in lost.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("links", Json::Array(lost)) => links.extend(lost.iter().map(link_change)),
                ("attrs", Json::Object(lost)) => {
                    let declared = lost.iter().filter(|(name, _)| self.is_attribute(name));
                    declared.for_each(|(name, value)| entity["attrs"][name] = value.clone());
                }
                _ => entity[key] = value.clone(),
            }
        }
        [json!({"kind": "put", "entity": entity})].into_iter().chain(links).collect()
    }

    fn is_attribute(&self, name: &str) -> bool {
        self.world.schema().attribute_id(&name.into()).is_some()
    }
}

fn link_change(link: &Json) -> Json {
    let mut change = json!({"kind": "link"});
    link.as_object().into_iter().flatten().for_each(|(key, value)| change[key] = value.clone());
    change
}
