//! The changes that a repair can be, each with its wording.

use world_model::base::json_number;
use world_model::world::{LinkSpec, Update};
use world_model::{AttrId, Change, EntityId, Json, LinkTypeId, Name, Pos, Value, World};

pub(super) struct Edit {
    pub message: String,
    pub change: Change,
}

impl Edit {
    fn update(world: &World, entity: EntityId, message: String, update: Update) -> Self {
        Self { message, change: Change::Update(Update { id: world.id(entity).clone(), ..update }) }
    }

    pub fn attr(world: &World, entity: EntityId, attr: AttrId, value: Value) -> Option<Self> {
        let attribute = world.schema().attribute(attr);
        let json: Json = match attribute.clamp(value) {
            value if value == world.attr(entity, attr) || value.ty() != attribute.ty => return None,
            Value::Number(number) => json_number(number),
            Value::Bool(value) => value.into(),
            Value::Text(text) => (&text).into(),
            Value::Entity(other) if world.exists(other) => world.id(other).into(),
            Value::Entity(_) | Value::List(_) => Json::Null,
        };
        let message = format!("if {}'s {} were {json}", world.id(entity), attribute.name);
        Some(Self::update(
            world,
            entity,
            message,
            Update { attrs: [(attribute.name.clone(), json)].into(), ..Update::default() },
        ))
    }

    pub fn tag(world: &World, entity: EntityId, tag: &Name, present: bool) -> Self {
        let message = format!("if {} {} the tag {tag}", world.id(entity), if present { "had" } else { "did not have" });
        let (add_tags, remove_tags) =
            if present { (vec![tag.clone()], Vec::new()) } else { (Vec::new(), vec![tag.clone()]) };
        Self::update(world, entity, message, Update { add_tags, remove_tags, ..Update::default() })
    }

    pub fn link(world: &World, from: EntityId, link: LinkTypeId, to: EntityId, weight: Option<f64>) -> Self {
        let (from, link_type, to) =
            (world.id(from).clone(), world.schema().link_type(link).name.clone(), world.id(to).clone());
        let weighing = weight.map_or(String::new(), |weight| format!(" with weight {weight}"));
        let message = format!("if {from} were linked to {to} by {link_type}{weighing}");
        Self { message, change: Change::Link(LinkSpec { from, link_type, to, weight, ..LinkSpec::default() }) }
    }

    pub fn linked(world: &World, from: EntityId, link: LinkTypeId, to: EntityId, present: bool) -> Self {
        if present {
            return Self::link(world, from, link, to, None);
        }
        let (from, link_type, to) =
            (world.id(from).clone(), world.schema().link_type(link).name.clone(), world.id(to).clone());
        Self {
            message: format!("if {from} were not linked to {to} by {link_type}"),
            change: Change::Unlink { from, link_type, to },
        }
    }

    /// Moves an entity straight towards or away from another, to this distance from it.
    pub fn distance(world: &World, entity: EntityId, other: EntityId, distance: f64) -> Option<Self> {
        let centre = world.pos(other).filter(|_| entity != other && (0.0..Pos::LIMIT / 4.0).contains(&distance))?;
        let beside = Pos([centre.0[0] + 1.0, centre.0[1], centre.0[2]]);
        let start = world.pos(entity).filter(|pos| pos.dist(centre) > 0.0).unwrap_or(beside);
        let exact = centre.towards(start, distance / start.dist(centre));
        let pos = if distance == 0.0 {
            centre
        } else {
            Pos(exact.0.map(|coordinate| (coordinate * 1000.0).round() / 1000.0 + 0.0))
        };
        let (id, other_id, radius) = (world.id(entity), world.id(other), world.profile(other).radius);
        let message = match radius > 0.0 && (distance <= radius) != world.inside(entity, other) {
            true => format!("if {id} were {} {other_id}", if distance <= radius { "inside" } else { "outside" }),
            false if distance == 0.0 => format!("if {id} were where {other_id} is"),
            false => format!("if {id} were {distance} away from {other_id}"),
        };
        let within_limits = pos.0.iter().all(|coordinate| coordinate.abs() <= Pos::LIMIT);
        within_limits
            .then(|| Self::update(world, entity, message, Update { pos: Some(Some(pos)), ..Update::default() }))
    }
}
