//! Any text as an expression and as a statement: compiled, and run if it is sound.

#![no_main]

use std::sync::LazyLock;

use world_model::{Actor, Diagnostics, Eval, Node, Place, Reads, Scope, Statement, Type, Value, World, testing};

const CONTENT: &str = "
attributes: {coin: {type: number, per_hour: 1}, job: {type: text}, brave: {type: bool}, home: {type: entity}}
variables: {weather: {type: text}}
link_types: {kin: {symmetric: true, exclusive: true}, owes: {acyclic: true, expires: 1h}, regard: {half_life: 1h}}
ground: {yard: {walls: [{line: [[6, -4], [6, 4]]}]}}
influence_maps: {menace: {tags: [old], radius: 9, half_life: 1h}}
fuzzy:
  nerve:
    inputs: {gap: {near: [0, 0, 9]}}
    output: {low: [0, 0, 1]}
    rules: [{if: gap.near, then: low}]
conditions: {richer: {params: [x, y], where: x.coin > y.coin}}
entities: [{id: a, pos: [0, 0], tags: [old], beliefs: [b]}, {id: b, pos: [1, 1], radius: 3}]
links: [{from: a, type: kin, to: b}]
";

static WORLD: LazyLock<World> = LazyLock::new(|| testing::world(CONTENT));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [a, b] = ["a", "b"].map(|id| Value::Entity(testing::entity(&WORLD, id)));
    let mut frame = [a.clone(), b.clone(), Value::list([a, b]), Value::Number(1.0)];
    let (mut scope, node) = (Scope::new(WORLD.schema()), Node::from_json(&text.into()));
    for (slot, name) in ["a", "b", "g", "n"].into_iter().enumerate() {
        scope.bind_variable(name, frame[slot].ty(), Place::Slot(slot));
    }
    let mut diags = Diagnostics::default();
    let formula = scope.expression(&node, &Type::Unknown, &mut diags);
    if !diags.has_errors()
        && let Ok(value) = Eval::new(&WORLD, &frame).recording(&mut Reads::default()).evaluate(&formula)
    {
        assert!(value.ty().unify(&formula.ty).is_some() && !value.number().is_nan(), "{value:?} is not {}", formula.ty);
    }
    let mut diags = Diagnostics::default();
    let statements = scope.statements(&node, &mut diags);
    if !diags.has_errors() {
        let _ = Statement::run_all(&statements, &mut WORLD.clone(), &mut frame, &Actor::default());
    }
});
