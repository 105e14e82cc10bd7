//! The functions on positions. A parameter of type `point` takes a position or an entity.

use std::f64::consts::TAU;

use super::builtins::pure;
use super::{Cmp, Eval, Expr, Fault, Function, Op};
use crate::base::{Pos, Type, Value};
use crate::world::{Aspect, Topic};
use Value::{Bool, Number};

const POS: &[Aspect] = &[Aspect::POS];
const POINT: &[&str] = &["x: number", "y: number", "z: number"];
/// `spots` lie on this many rings, with six on the first and six more on each further one.
const RINGS: u32 = 4;

impl Eval<'_> {
    pub(super) fn point(&mut self, value: &Value) -> Result<Option<Pos>, Fault> {
        match value {
            Value::Entity(entity) => Ok(self.world.pos(self.existing(*entity, Aspect::POS)?)),
            position => Ok(position.pos()),
        }
    }

    /// In creation order.
    pub(super) fn around(&mut self, centre: Option<Pos>, radius: f64) -> Vec<crate::EntityId> {
        let (world, Some(centre)) = (self.world, centre) else { return Vec::new() };
        self.noting(|reads| reads.add_ball(world, centre, radius));
        world.within(centre, radius)
    }
}

fn point(_: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let coordinate = |axis: usize| args.get(axis).map_or(0.0, Value::number).clamp(-Pos::LIMIT, Pos::LIMIT);
    Ok(Value::position(Some(Pos([0, 1, 2].map(coordinate)))))
}

fn spots(eval: &mut Eval, args: &[Value]) -> Result<Value, Fault> {
    let (Some(centre), radius) = (eval.point(&args[0])?, args[1].number().clamp(0.0, Pos::LIMIT)) else {
        return Ok(Value::list([]));
    };
    eval.note(Topic::global(Aspect::GROUND));
    let on_ring = |ring: u32| {
        let distance = radius * f64::from(ring) / f64::from(RINGS);
        (0..6 * ring).map(move |place| centre.moved(TAU * f64::from(place) / f64::from(6 * ring), distance))
    };
    let (ground, mut work) = (&eval.world.schema().ground, 60);
    let open = [centre]
        .into_iter()
        .chain((1..=RINGS).flat_map(on_ring))
        .filter(|spot| ground.way(centre, *spot, &mut work).is_some());
    let found = Value::list(open.map(|spot| Value::position(Some(spot))));
    eval.spend(work).map(|()| found)
}

pub(super) const SPATIAL: &[Function] = &[
    pure(".pos", &["a: entity"], "position", |e, v| e.point(&v[0]).map(Value::position)).reading(POS),
    pure(".sight", &["a: entity"], "number", |e, v| Ok(Number(e.world.profile(v[0].entity()).sight))),
    pure("point", POINT.split_at(2).0, "position", point),
    pure("point", POINT, "position", point),
    pure("dist of a point", &[], "number", |e, v| {
        Ok(Number(e.point(&v[0])?.zip(e.point(&v[1])?).map_or(f64::INFINITY, |(a, b)| a.dist(b))))
    })
    .reading(POS),
    pure("inside of a point", &["a: point", "place: entity"], "bool", |e, v| {
        let place = e.existing(v[1].entity(), Aspect::POS)?;
        Ok(Bool(v[0].pos().is_some_and(|pos| e.world.encloses(place, pos))))
    })
    .reading(POS),
    pure("near of a point", &[], "entities", |e, v| {
        let found = e.around(v[0].pos(), v[1].number());
        e.entities(found.into_iter())
    })
    .reading(POS),
    pure("towards", &["from: point", "to: point", "distance: number"], "position", |e, v| {
        let ends = e.point(&v[0])?.zip(e.point(&v[1])?);
        Ok(Value::position(ends.map(|(from, to)| from.moved(from.bearing(to), v[2].number()))))
    })
    .reading(POS),
    pure("spots", &["around: point", "r: number"], "positions", spots).reading(&[Aspect::POS, Aspect::GROUND]),
    pure("sees", &["a: entity", "b: point"], "bool", |e, v| {
        let (looker, seen) = (e.existing(v[0].entity(), Aspect::POS)?, e.point(&v[1])?);
        e.note(Topic::global(Aspect::GROUND));
        Ok(Bool(seen.is_some_and(|point| e.world.sees(looker, point))))
    })
    .reading(&[Aspect::POS, Aspect::GROUND]),
    pure("keenest sight", &[], "number", |e, _| Ok(Number(e.world.keenest_senses()[0]))),
    pure("influence sources", &[], "entities", super::influence::sources).reading(&[Aspect::POS, Aspect::TAGS]),
    pure("influence traces", &[], "number", super::influence::traces).volatile(),
];

/// Puts a test of distance before `sees(a, b)`. It changes no answer, but casting has an index for it.
pub(super) fn with_range(call: Expr) -> Expr {
    if !matches!(call.op, Op::Call(function) if function.name == "sees")
        || call.args[1].ty != Type::Entity
        || call.draws()
    {
        return call;
    }
    let sides = vec![
        Expr::new(Op::Dist, call.args.clone(), Type::Number),
        Function::named("keenest sight").applied(Vec::new()),
    ];
    Expr::new(Op::And, vec![Expr::new(Op::Compare(Cmp::Le), sides, Type::Bool), call], Type::Bool)
}
