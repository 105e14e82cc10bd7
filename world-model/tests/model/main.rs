mod expressions;
mod ground;
mod history;
mod maps;
mod mistakes;
mod motion;
mod state;
mod statements;

use world_model::{Diagnostics, Node, Place, Scope, Type, Value, World, testing};

const VILLAGE: &str = r#"
attributes:
  coin: {type: number, default: 4}
  purse: {type: number, min: 0, max: 10}
  drunk: {type: number, min: 0, max: 1, per_hour: -0.25}
  job: {type: text}
  brave: {type: bool}
  home: {type: entity}
variables:
  weather: {type: text, default: sun}
link_types:
  knows: {symmetric: true}
  likes: {}
  spouse: {symmetric: true, exclusive: true}
  parent: {acyclic: true}
  grudge: {expires: 1h}
conditions:
  evening: hour >= 18
  richer: {params: [x, y], where: x.coin > y.coin}
  known_by: {params: {x: entity, n: number}, where: ['len([y for y in links(x, "knows")]) >= n', 'true']}
  wealth: {params: [x], value: x.coin + x.purse}
settings: {fade: 10h, memory: 2}
situations: {chat: {}}
entities:
  - {id: ada, pos: [0, 0], tags: [old], attrs: {coin: 9, drunk: 1, job: smith, home: boar}, beliefs: [theft]}
  - {id: bo, pos: [3, 4], attrs: {brave: true, purse: 9}}
  - {id: cy}
  - {id: boar, kind: place, pos: [0, 0, 0], radius: 5}
  - {id: theft, kind: fact}
links:
  - {from: ada, type: knows, to: bo}
  - {from: ada, type: likes, to: bo, weight: 0.5}
  - {from: bo, type: likes, to: cy}
"#;

/// `a` is Ada, `b` is Bo, `c` is Cy, `g` is all three, `gone` is nobody, and `n` is a variable.
fn stage(world: &World) -> (Scope, Vec<Value>) {
    let people = ["ada", "bo", "cy"].map(|id| Value::Entity(testing::entity(world, id)));
    let mut frame = people.to_vec();
    frame.extend([Value::list(people), Value::default(), Value::Number(0.0)]);
    let mut scope = Scope::new(world.schema());
    for (index, name) in ["a", "b", "c", "g", "gone"].into_iter().enumerate() {
        scope.bind(name, frame[index].ty(), Place::Slot(index));
    }
    scope.bind_variable("n", Type::Number, Place::Slot(5));
    (scope, frame)
}

fn text(source: &str) -> Node {
    Node::from_json(&source.into())
}

fn holds(world: &World, source: &str) -> bool {
    let (scope, frame) = stage(world);
    let condition = testing::sound(|diags: &mut Diagnostics| scope.condition(&text(source), diags));
    world_model::Eval::new(world, &frame).holds(&condition)
}

fn run(world: &mut World, statements: &str) -> Result<(), String> {
    let (scope, mut frame) = stage(world);
    let statements = testing::sound(|diags| scope.statements(&testing::yaml(statements), diags));
    world_model::Statement::run_all(&statements, world, &mut frame, &Default::default())
        .map_err(|failure| failure.to_string())
}
