//! The changes that a repair can be, each with its wording.

use world_model::world::{LinkSpec, Update};
use world_model::{AttrId, Change, EntityId, Json, LinkTypeId, Name, Pos, Value, World};

/// What an edit changes. Two repairs with one subject would be the same advice.
#[derive(Clone, PartialEq)]
pub(super) enum EditTarget {
    Attr(EntityId, AttrId),
    Tag(EntityId, Name),
    Link(LinkTypeId, [EntityId; 2]),
    Distance([EntityId; 2]),
}

impl EditTarget {
    fn link(world: &World, from: EntityId, link: LinkTypeId, to: EntityId) -> Self {
        let symmetric = world.schema().link_type(link).symmetric;
        Self::Link(link, if symmetric { [from.min(to), from.max(to)] } else { [from, to] })
    }
}

pub(super) struct RepairEdit {
    pub message: String,
    pub change: Change,
    pub target: EditTarget,
    /// A position is rounded, so it may be a little to one side of the distance that the message gives. This is as far
    /// to the other side, and the message is true only if that serves as well.
    pub mirrored: Option<Change>,
}

impl RepairEdit {
    fn new(target: EditTarget, message: String, change: Change) -> Self {
        Self { message, change, target, mirrored: None }
    }

    fn update(world: &World, entity: EntityId, target: EditTarget, message: String, update: Update) -> Self {
        Self::new(target, message, Change::Update(Update { id: world.id(entity).clone(), ..update }))
    }

    pub fn attr(world: &World, entity: EntityId, attr: AttrId, value: Value) -> Option<Self> {
        let attribute = world.schema().attribute(attr);
        let value = attribute.clamp(value);
        let is_present = |value: &Value| !matches!(value, Value::Entity(other) if !world.exists(*other));
        let fits = value.ty().unify(&attribute.ty).is_some()
            && (value == Value::default() || is_present(&value))
            && value.items().iter().all(is_present);
        if !fits || value == world.attr(entity, attr) {
            return None;
        }
        let json = world.json(&value);
        let worded = match (&value, &json) {
            (_, Json::Null) => "nobody".into(),
            (Value::Entity(other), _) => world.id(*other).to_string(),
            _ => json.to_string(),
        };
        let message = format!("if {}'s {} were {worded}", world.id(entity), attribute.name);
        let update = Update { attrs: [(attribute.name.clone(), json)].into(), ..Update::default() };
        Some(Self::update(world, entity, EditTarget::Attr(entity, attr), message, update))
    }

    pub fn tag(world: &World, entity: EntityId, tag: &Name, present: bool) -> Self {
        let message = format!("if {} {} the tag {tag}", world.id(entity), if present { "had" } else { "did not have" });
        let (add_tags, remove_tags) =
            if present { (vec![tag.clone()], Vec::new()) } else { (Vec::new(), vec![tag.clone()]) };
        let update = Update { add_tags, remove_tags, ..Update::default() };
        Self::update(world, entity, EditTarget::Tag(entity, tag.clone()), message, update)
    }

    pub fn link(world: &World, from: EntityId, link: LinkTypeId, to: EntityId, weight: Option<f64>) -> Self {
        let target = EditTarget::link(world, from, link, to);
        let (from, link_type, to) =
            (world.id(from).clone(), world.schema().link_type(link).name.clone(), world.id(to).clone());
        let weighing = weight.map_or(String::new(), |weight| format!(" with weight {weight}"));
        let message = format!("if {from} were linked to {to} by {link_type}{weighing}");
        Self::new(target, message, Change::Link(LinkSpec { from, link_type, to, weight, ..LinkSpec::default() }))
    }

    pub fn linked(world: &World, from: EntityId, link: LinkTypeId, to: EntityId, present: bool) -> Self {
        if present {
            return Self::link(world, from, link, to, None);
        }
        let target = EditTarget::link(world, from, link, to);
        let (from, link_type, to) =
            (world.id(from).clone(), world.schema().link_type(link).name.clone(), world.id(to).clone());
        let message = format!("if {from} were not linked to {to} by {link_type}");
        Self::new(target, message, Change::Unlink { from, link_type, to })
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
        let (id, other_id) = (world.id(entity), world.id(other));
        let message = match distance {
            0.0 => format!("if {id} were where {other_id} is"),
            _ => format!("if {id} were {distance} away from {other_id}"),
        };
        let moving_to = |pos: Pos| {
            let (target, update) = (EditTarget::Distance([entity.min(other), entity.max(other)]), Update::default());
            let within_limits = pos.0.iter().all(|coordinate| coordinate.abs() <= Pos::LIMIT);
            within_limits.then(|| {
                Self::update(world, entity, target, message.clone(), Update { pos: Some(Some(pos)), ..update })
            })
        };
        let mirrored = match distance - pos.dist(centre) {
            0.0 => None,
            error => {
                let beyond = distance + error.abs().max(distance * 1e-9).copysign(error);
                Some(moving_to(centre.towards(start, beyond / start.dist(centre)))?.change)
            }
        };
        Some(Self { mirrored, ..moving_to(pos)? })
    }

    /// Words a move as one into or out of a place, for a condition that asks no more than that.
    pub fn worded_as_inside(self, world: &World, entity: EntityId, place: EntityId, inside: bool) -> Self {
        let side = if inside { "inside" } else { "outside" };
        Self { message: format!("if {} were {side} {}", world.id(entity), world.id(place)), ..self }
    }
}
