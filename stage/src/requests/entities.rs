//! Entities and links, one at a time and by filter.

use serde::Serialize;
use utoipa::ToSchema;
use world_model::document::forms::{Expression, Flag, Many, Unread, Word};
use world_model::world::{Detail, EntityKind, EntitySpec, LinkSpec};
use world_model::{EntityId, Eval, Kind, LinkTypeId, Name, Node, Place, Scope, Type, Value};

use crate::paging::PageRequest;
use crate::reading::{read_name, read_with};
use crate::{Problem, Result, Stage};

/// The most work that the `where` of one page may take.
const FILTER_WORK: u64 = 20_000_000;

world_model::keys! {
    pub(crate) struct EntitiesRequest {
        /// Only those of this kind.
        kind: EntityKind,
        /// Tags that they must all have.
        tag: Many<Word>,
        /// A condition on `self`, such as `self.coin > 5`.
        condition as "where": Expression,
        ..page: PageRequest,
    }

    pub(crate) struct BodiesRequest {
        /// Only those with `detail: steered`. Default false.
        steered: Flag = false,
        ..page: PageRequest,
    }

    pub(crate) struct LinksRequest {
        /// The entity that they lead from.
        from: Unread<Word>,
        /// The entity that they lead to.
        to: Unread<Word>,
        /// An entity at either end.
        entity: Unread<Word>,
        /// One of `link_types`.
        link_type as "type": Unread<Word>,
        ..page: PageRequest,
    }
}

/// Entities, in the order in which they were first made.
#[derive(Serialize, ToSchema)]
pub struct EntitiesPage {
    pub entities: Vec<EntitySpec>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// An NPC that has a position.
#[derive(Serialize, ToSchema)]
pub struct BodyView {
    pub id: Name,
    pub pos: [f64; 3],
    /// In degrees from the x axis towards the y axis. Null for one who stands, sees all round, and has not been turned
    /// since it walked.
    pub heading: Option<f64>,
    /// In units a second.
    pub velocity: [f64; 3],
}

#[derive(Serialize, ToSchema)]
pub struct BodiesPage {
    pub time: f64,
    pub bodies: Vec<BodyView>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// Links. A symmetric one comes once, and runs the way that `from` or `to` asks.
#[derive(Serialize, ToSchema)]
pub struct LinksPage {
    pub links: Vec<LinkSpec>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// A link's place in the list: its source, its type's place among the types, and its target.
type LinkKey = (EntityId, usize, EntityId);

fn parse_link_key(text: &str) -> Option<LinkKey> {
    let parts: Vec<u32> = text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [from, link_type, to] = <[u32; 3]>::try_from(parts).ok()?.map(|part| part as usize);
    Some((EntityId::from_index(from), link_type, EntityId::from_index(to)))
}

/// The entity that a path names, or a 404.
pub(crate) fn find_entity(stage: &Stage, id: &Name) -> Result<EntityId> {
    let world = &stage.world;
    let ids = world.everyone().iter().map(|entity| world.id(entity));
    world.find(id).ok_or_else(|| Problem::missing("unknown_entity", id, ids.take(10_000)))
}

pub(crate) fn get_entity(stage: &Stage, request: &Node) -> Result<EntitySpec> {
    Ok(stage.world.describe(find_entity(stage, &read_name(request, "id")?)?))
}

pub(crate) fn list_entities(stage: &Stage, request: &Node) -> Result<EntitiesPage> {
    let world = &stage.world;
    let (page, first, among, condition) =
        read_with(request, |EntitiesRequest { kind, tag: tags, condition, page, .. }, diags| {
            let mut scope = Scope::new(world.schema());
            let kind = kind.map_or(world.everyone(), |kind| world.of_kind(kind));
            let among = tags.iter().fold(kind.clone(), |among, tag| among.intersection(world.tagged(tag)));
            let condition = condition.map(|n| scope.bind("self", Type::Entity, Place::Slot(0)).conjunction(n, diags));
            let first = page.first_entity(diags);
            Some((page, first, among, condition))
        })?;
    let mut work = 0;
    let fits = |entity: EntityId| {
        let Some(condition) = &condition else { return Some(Ok(entity)) };
        let frame = [Value::Entity(entity)];
        let mut eval = Eval::new(world, &frame);
        let holds = eval.check(condition);
        work += eval.work() + condition.size() as u64 / 16;
        holds.ok().filter(|_| work <= FILTER_WORK).map_or(Some(Err(())), |holds| holds.then_some(Ok(entity)))
    };
    let found = among.iter_from(first).filter_map(fits).take(page.size() + 1).collect::<Result<Vec<_>, _>>();
    let found = found
        .map_err(|()| Problem::new(422, "too_much_work", "`where` is too much work; narrow it by `kind` or `tag`"))?;
    let (found, next) = page.cut(found.into_iter(), ToString::to_string);
    Ok(EntitiesPage { entities: found.into_iter().map(|entity| world.describe(entity)).collect(), next })
}

pub(crate) fn list_links(stage: &Stage, request: &Node) -> Result<LinksPage> {
    let (world, schema) = (&stage.world, stage.world.schema());
    let (page, after, [from, to, either], only) =
        read_with(request, |LinksRequest { from, to, entity, link_type, page, .. }, diags| {
            let after = page.after_parsed(parse_link_key, "3.0.7", diags);
            let ends = [from, to, entity].map(|end| world.read_entity(end?, diags));
            let only: Option<Name> = link_type.and_then(|n| schema.reference(n, "link_types", "link type", diags));
            Some((page, after, ends, only))
        })?;
    let wanted = schema
        .link_types()
        .enumerate()
        .filter(|(_, (_, traits))| only.as_ref().is_none_or(|only| *only == traits.name));
    let types: Vec<(usize, LinkTypeId)> = wanted.map(|(place, (id, _))| (place, id)).collect();
    let sources = match (from, to.or(either)) {
        (Some(from), _) => [from].into_iter().collect(),
        (None, Some(end)) => types.iter().flat_map(|(_, id)| world.backlinks(end, *id)).copied().chain([end]).collect(),
        (None, None) => world.everyone().clone(),
    };
    let all = sources.iter_from(after.map_or(EntityId::from_index(0), |(from, ..)| from)).flat_map(|source| {
        types.iter().flat_map(move |&(place, id)| {
            let once = from.or(to).is_none() && schema.link_type(id).symmetric;
            let edges = world.edges(source, id).filter(move |edge| !once || edge.other >= source);
            edges.map(move |edge| ((source, place, edge.other), id, edge))
        })
    });
    let fits = |key: &LinkKey| {
        Some(*key) > after && to.is_none_or(|to| to == key.2) && either.is_none_or(|end| [key.0, key.2].contains(&end))
    };
    let (found, next) =
        page.cut(all.filter(|(key, ..)| fits(key)), |((from, place, to), ..)| format!("{from}.{place}.{to}"));
    Ok(LinksPage {
        links: found.into_iter().map(|((from, ..), id, edge)| world.describe_link(from, id, edge)).collect(),
        next,
    })
}

pub(crate) fn list_bodies(stage: &Stage, request: &Node) -> Result<BodiesPage> {
    let world = &stage.world;
    let (first, BodiesRequest { steered, page, .. }) =
        read_with(request, |keys: BodiesRequest, diags| Some((keys.page.first_entity(diags), keys)))?;
    let wanted = world
        .of_kind(Kind::Npc)
        .iter_from(first)
        .filter(|npc| !steered || world.profile(*npc).detail == Detail::Steered);
    let (found, next) = page.cut(wanted.filter_map(|npc| Some((npc, world.pos(npc)?))), |(npc, _)| npc.to_string());
    let view = |(npc, pos): (EntityId, world_model::Pos)| BodyView {
        id: world.id(npc).clone(),
        pos: pos.0,
        heading: world.facing(npc).map(f64::to_degrees),
        velocity: world.stretch(npc).filter(|stretch| stretch.until > world.now()).map_or([0.0; 3], |stretch| {
            [0, 1, 2]
                .map(|axis| (stretch.to.0[axis] - stretch.from.0[axis]) / (stretch.until - stretch.since).seconds())
        }),
    };
    Ok(BodiesPage { time: world.now().seconds(), bodies: found.into_iter().map(view).collect(), next })
}
