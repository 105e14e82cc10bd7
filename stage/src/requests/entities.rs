//! Entities and links, one at a time and by filter.

use serde::Serialize;
use utoipa::{IntoParams, ToSchema};
use world_model::world::{EntitySpec, LinkSpec};
use world_model::{EntityId, Eval, Kind, LinkTypeId, Name, Node, Place, Scope, Type, Value};

use super::{Page, read, read_name};
use crate::{Outcome, Problem, Stage};

/// The most work that the `where` of one page may take.
const FILTER_WORK: u64 = 20_000_000;

/// Which entities to list.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EntitiesRequest {
    #[param(inline, nullable = false)]
    pub kind: Option<Kind>,
    /// Tags that they must all have.
    #[param(nullable = false)]
    pub tag: Option<Vec<String>>,
    /// A condition on `self`, such as `self.coin > 5`.
    #[param(rename = "where", nullable = false)]
    pub condition: Option<String>,
}

/// Entities, in the order in which they were first made.
#[derive(Serialize, ToSchema)]
pub struct EntitiesPage {
    pub entities: Vec<EntitySpec>,
    /// Null on the last page.
    pub next: Option<String>,
}

/// Which links to list.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LinksRequest {
    #[param(nullable = false)]
    pub from: Option<String>,
    #[param(rename = "type", nullable = false)]
    pub link_type: Option<String>,
    #[param(nullable = false)]
    pub to: Option<String>,
    /// An entity at either end.
    #[param(nullable = false)]
    pub entity: Option<String>,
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

impl Stage {
    /// `{id}`
    pub fn entity(&self, request: &Node) -> Outcome<EntitySpec> {
        Ok(self.world.describe(self.find(&read_name(request, "id")?)?))
    }

    pub fn entities(&self, request: &Node) -> Outcome<EntitiesPage> {
        let world = &self.world;
        let (page, first, among, condition) = read(request, |fields, diags| {
            let (page, mut scope) = (Page::read(fields, diags), Scope::new(world.schema()));
            let kind = fields
                .get("kind")
                .and_then(|n| Kind::read(n, diags))
                .map_or(world.everyone(), |kind| world.of_kind(kind));
            let tags = fields.get("tag").map(|n| n.names(diags)).unwrap_or_default();
            let among = tags.iter().fold(kind.clone(), |among, tag| among.intersection(world.tagged(tag)));
            let condition =
                fields.get("where").map(|n| scope.bind("self", Type::Entity, Place::Slot(0)).conjunction(n, diags));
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
        let found = among.iter_from(first).filter_map(fits).take(page.limit + 1).collect::<Result<Vec<_>, _>>();
        let found = found.map_err(|()| {
            Problem::new(422, "too_much_work", "`where` is too much work; narrow it by `kind` or `tag`")
        })?;
        let (found, next) = page.take(found.into_iter(), ToString::to_string);
        Ok(EntitiesPage { entities: found.into_iter().map(|entity| world.describe(entity)).collect(), next })
    }

    pub fn links(&self, request: &Node) -> Outcome<LinksPage> {
        let (world, schema) = (&self.world, self.world.schema());
        let (page, after, [from, to, either], only) = read(request, |fields, diags| {
            let page = Page::read(fields, diags);
            let key = |n: &Node| {
                n.spelling()
                    .and_then(|text| parse_link_key(text))
                    .or_else(|| n.expected("a page's `next`", "3.0.7", diags))
            };
            let after = page.after.and_then(key);
            let ends =
                ["from", "to", "entity"].map(|key| fields.get(key).and_then(|n| self.world.read_entity(n, diags)));
            let only: Option<Name> =
                fields.get("type").and_then(|n| schema.reference(n, "link_types", "link type", diags));
            Some((page, after, ends, only))
        })?;
        let wanted = schema
            .link_types()
            .enumerate()
            .filter(|(_, (_, traits))| only.as_ref().is_none_or(|only| *only == traits.name));
        let types: Vec<(usize, LinkTypeId)> = wanted.map(|(place, (id, _))| (place, id)).collect();
        let sources = match (from, to.or(either)) {
            (Some(from), _) => [from].into_iter().collect(),
            (None, Some(end)) => {
                types.iter().flat_map(|(_, id)| world.backlinks(end, *id)).copied().chain([end]).collect()
            }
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
            Some(*key) > after
                && to.is_none_or(|to| to == key.2)
                && either.is_none_or(|end| [key.0, key.2].contains(&end))
        };
        let (found, next) =
            page.take(all.filter(|(key, ..)| fits(key)), |((from, place, to), ..)| format!("{from}.{place}.{to}"));
        Ok(LinksPage {
            links: found.into_iter().map(|((from, ..), id, edge)| world.describe_link(from, id, edge)).collect(),
            next,
        })
    }
}
