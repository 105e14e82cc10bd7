//! The content sections of this crate, compiled for one edition.

mod edit;
mod lines;
mod object_type;
mod routes;
mod schedule;
mod senses;
mod sub_brain;
mod subtrees;
mod task;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use edit::Edit;
pub use lines::LineText;
pub(crate) use object_type::{ObjectType, Offer};
pub(crate) use routes::{Leg, Legs, Routes, legs_through};
use rustc_hash::FxHashMap;
pub(crate) use schedule::{Schedule, ScheduleEntry};
pub(crate) use senses::Sense;
pub(crate) use sub_brain::SubBrain;
pub(crate) use task::Task;
use world_model::base::Points;
use world_model::document::forms::{Named, Text};
use world_model::expr::InfluenceMap;
use world_model::{AttrId, Definitions, Diagnostics, EntityId, Name, Node, Schema, Scope, Type, World};

use crate::contest::{Contest, ContestKeys};
use crate::tree::{ActionDef, ActionKeys, MessageDef, MessageKeys, Motion, NodeReader, Tree, TreeKind, Vocabulary};

world_model::keys! {
    /// The content sections that this crate gives meaning to.
    pub struct NpcSections {
        /// The orders that the game can be given.
        actions: Named<ActionKeys<'n>>,
        /// What trees can send each other.
        messages: Named<MessageKeys<'n>>,
        /// Trees that others call with `subtree`.
        trees: Named<subtrees::SubtreeKeys<'n>>,
        /// What NPCs choose among in daily life.
        tasks: Named<task::TaskKeys<'n>>,
        /// Which tasks are open at which times.
        schedules: Named<schedule::ScheduleKeys<'n>>,
        /// Sub-brains: layers above daily life, such as fright or combat.
        brains: Named<sub_brain::SubBrainKeys<'n>>,
        /// What places and objects offer.
        types: Named<object_type::ObjectTypeKeys<'n>>,
        /// Networks of waypoints that walks follow.
        routes: Named<routes::NetworkKeys<'n>>,
        /// Sets of lines, of which an action says the one that fits best.
        lines: Named<lines::LineSetKeys<'n>>,
        /// For each language, such as `de`, the text of a Fluent file with the lines in it.
        translations: Named<Text>,
        /// The events and the entities that NPCs notice by seeing or hearing them.
        senses: Named<senses::SenseKeys<'n>>,
        /// Games between two sides, which NPCs play by looking ahead.
        contests: Named<ContestKeys<'n>>,
    }
}

/// Definitions in order of name, each with a number that holds within one edition.
#[derive(Debug)]
pub(crate) struct NumberedDefinitions<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<Name, usize>,
}

impl<T> Default for NumberedDefinitions<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T> NumberedDefinitions<T> {
    fn read(schema: &Schema, section: &str, mut read: impl FnMut(&Name, &Node) -> T) -> Self {
        let mut definitions = Self::default();
        for (name, node) in schema.definitions.section(section) {
            definitions.numbers.insert(name.clone(), definitions.items.len());
            definitions.items.push(read(name, node));
        }
        definitions
    }

    pub fn number(&self, name: &Name) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn get(&self, name: &Name) -> Option<&T> {
        self.number(name).map(|number| &self.items[number])
    }
}

/// One edition's actions, trees, tasks, schedules, sub-brains, object types and routes.
#[derive(Debug, Default)]
pub struct Library {
    edition: Name,
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) tasks: NumberedDefinitions<Task>,
    pub(crate) schedules: NumberedDefinitions<Schedule>,
    /// The schedules that an NPC can have without listing them.
    pub(crate) granted: Vec<usize>,
    pub(crate) brains: NumberedDefinitions<Arc<SubBrain>>,
    pub(crate) types: NumberedDefinitions<ObjectType>,
    pub(crate) routes: Routes,
    pub(crate) lines: lines::Lines,
    pub(crate) senses: Vec<Sense>,
    pub contests: BTreeMap<Name, Contest>,
    pub influence_maps: Vec<InfluenceMap>,
}

impl Library {
    pub fn compile(schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let section = |name| schema.definitions.section(name);
        let walk = Arc::new(ActionDef::go_to(schema));
        let motions: Vec<_> = [Motion::Follow, Motion::Flee, Motion::Wander]
            .map(|motion| Arc::new(ActionDef::moving(motion, schema)))
            .into();
        let contests: BTreeMap<_, _> =
            section("contests").map(|(name, node)| (name.clone(), Contest::read(name, node, schema, diags))).collect();
        let of_contests = contests.values().flat_map(|contest| contest.moves.iter().map(|one| &one.action));
        let mut actions: BTreeMap<_, _> =
            [&walk].into_iter().chain(&motions).chain(of_contests).map(|def| (def.name.clone(), def.clone())).collect();
        for (name, node) in section("actions") {
            actions.insert(name.clone(), Arc::new(ActionDef::read(name, node, schema, diags)));
        }
        let messages =
            section("messages").map(|(name, node)| (name.clone(), Arc::new(MessageDef::read(name, node, diags))));
        let mut vocabulary = Vocabulary {
            schema: schema.clone(),
            walk: actions.get(&walk.name).filter(|declared| declared.walks).cloned().unwrap_or(walk),
            actions,
            motions,
            messages: messages.collect(),
            subtrees: BTreeMap::new(),
            offers: section("types").flat_map(|(_, node)| node.entries_under("offers")).map(Node::key).collect(),
        };
        subtrees::read(&mut vocabulary, diags);
        let mut tasks =
            NumberedDefinitions::read(schema, "tasks", |name, node| Task::read(name, node, &vocabulary, diags));
        tasks.items.push(Task::going(&vocabulary, diags));
        let schedules = NumberedDefinitions::read(schema, "schedules", |name, node| {
            Schedule::read(name, node, schema, &tasks, diags)
        });
        Self {
            edition: schema.edition.clone(),
            definitions: schema.definitions.clone(),
            granted: (0..schedules.items.len()).filter(|number| schedules.items[*number].is_granted()).collect(),
            schedules,
            brains: NumberedDefinitions::read(schema, "brains", |name, node| {
                Arc::new(SubBrain::read(name, node, &vocabulary, diags))
            }),
            types: NumberedDefinitions::read(schema, "types", |name, node| {
                ObjectType::read(name, node, &vocabulary, diags)
            }),
            routes: Routes::read(schema, diags),
            lines: lines::Lines::read(schema, diags),
            senses: section("senses").map(|(name, node)| Sense::read(name, node, schema, diags)).collect(),
            influence_maps: section("influence_maps")
                .map(|(name, node)| InfluenceMap::read(name, node, schema))
                .collect(),
            contests,
            tasks,
            vocabulary,
        }
    }

    /// Compiles a tree for another crate, which must keep it and hand it to `Brains::restore`.
    ///
    /// `key` names it within the edition. `scope` may bind places on a board, but no slots: those are for `self`,
    /// `params` and the tree's own variables.
    pub fn tree(
        &self,
        key: &str,
        node: &Node,
        scope: &Scope,
        params: &[(Name, Type)],
        kind: TreeKind,
        diags: &mut Diagnostics,
    ) -> Arc<Tree> {
        Arc::new(NodeReader::within(scope.clone(), key, params, &self.vocabulary, diags).of_kind(kind).read(Some(node)))
    }

    /// As `tree`, for a part in a scene that has a mark, and may have nothing else to do.
    pub fn tree_on_mark(
        &self,
        key: &str,
        node: Option<&Node>,
        scope: &Scope,
        params: &[(Name, Type)],
        diags: &mut Diagnostics,
    ) -> Arc<Tree> {
        Arc::new(
            NodeReader::within(scope.clone(), key, params, &self.vocabulary, diags)
                .of_kind(TreeKind::Scene)
                .read_on_mark(node),
        )
    }

    /// Every line as it is written, for translators.
    pub fn line_texts(&self) -> &[LineText] {
        &self.lines.texts
    }

    /// Each edge of the routes, as the points that it passes.
    pub fn roads(&self) -> impl Iterator<Item = Vec<world_model::Pos>> {
        self.routes.lines()
    }

    /// The maps that a walker's ways go round.
    pub(crate) fn avoided_by(&self, world: &World, walker: EntityId) -> Vec<&InfluenceMap> {
        let applies = |map: &&InfluenceMap| {
            map.avoided_by.is_empty() || map.avoided_by.iter().any(|tag| world.has_tag(walker, tag))
        };
        self.influence_maps.iter().filter(|map| map.route_cost > 0.0).filter(applies).collect()
    }

    /// Warns of each place and door that is named in what was just posted, and is not in the world, and of those inside walls.
    pub fn check(&self, world: &World, diags: &mut Diagnostics) {
        let entries = self.schedules.items.iter().flat_map(|schedule| &schedule.entries);
        for node in entries.filter_map(|entry| entry.place_id.as_ref()).chain(&self.routes.doors) {
            if let Some(id) = node.spelling().filter(|id| node.has_place() && world.number(id).is_none()) {
                let known = world.everyone().iter().take(10_000).map(|entity| world.id(entity));
                let message =
                    format!("there is no entity called `{id}`, so this `{}` counts for nothing yet", node.key());
                diags.warning(node, "unknown_entity", message).hint("add the entity").suggest(id, known);
            }
        }
        let ground = &world.schema().ground;
        let Some((_, node)) = self.definitions.section("ground").next() else { return };
        let is_walled_in =
            |entity: &world_model::EntityId| world.pos(*entity).is_some_and(|pos| ground.nearest_open(pos).is_none());
        let walled: Vec<_> = world
            .everyone()
            .iter()
            .filter(is_walled_in)
            .take(5)
            .map(|entity| format!("`{}`", world.id(entity)))
            .collect();
        if !walled.is_empty() {
            let message = format!("no way leads to those who are deep inside a wall, such as {}", walled.join(", "));
            diags
                .warning(&node.key_node(), "no_way", message)
                .hint("a polygon is solid; write a hollow building as `{line: [...]}`");
        }
    }

    pub fn edition(&self) -> &Name {
        &self.edition
    }

    /// Every tree of these sections.
    pub(crate) fn trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        let (tasks, brains) =
            (self.tasks.items.iter().map(|task| &task.tree), self.brains.items.iter().map(|brain| &brain.tree));
        self.vocabulary
            .subtrees
            .values()
            .chain(tasks)
            .chain(brains)
            .chain(self.types.items.iter().flat_map(ObjectType::trees))
    }

    /// The curve that the last of these schedules to have one gives an attribute.
    pub(crate) fn curve(&self, schedules: &[Name], attribute: AttrId) -> Option<&Arc<Points>> {
        let needs = schedules.iter().filter_map(|name| self.schedules.get(name)).flat_map(|schedule| &schedule.needs);
        needs.rev().find(|(id, _)| *id == attribute).map(|(_, points)| points)
    }

    /// This edition's version of a sub-brain.
    pub(crate) fn namesake(&self, earlier: &Arc<SubBrain>) -> Arc<SubBrain> {
        let mut all = self.brains.items.iter().chain(self.types.items.iter().filter_map(|kind| kind.brain.as_ref()));
        all.find(|brain| brain.tree.key() == earlier.tree.key()).unwrap_or(earlier).clone()
    }

    pub(crate) fn type_of(&self, world: &World, object: EntityId) -> Option<&ObjectType> {
        self.types.get(world.profile(object).object_type.as_ref()?)
    }
}

/// A scope that has `self` and no other name.
fn scope_of_self(schema: &Arc<Schema>) -> Scope {
    let mut scope = Scope::new(schema);
    scope.bind("self", Type::Entity, world_model::expr::Place::Slot(crate::tree::SELF));
    scope
}
