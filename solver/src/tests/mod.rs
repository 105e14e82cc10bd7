//! Tests of the whole crate. They live inside it so that they can question each engine by itself.

mod agreement;
mod brute;
mod generate;
mod join;
mod joint;
mod live;
mod published;
mod roles;
mod why_not;

use world_model::testing::{sound, yaml};
use world_model::{Diagnostics, Node, Scope, World};

use crate::Pattern;

/// The default of the setting `casting_budget`.
pub(crate) const JOINT_BUDGET: u64 = 2_000_000;

fn read(world: &World, spec: &Node, diags: &mut Diagnostics) -> Pattern {
    let mut fields = spec.fields(diags);
    let keys: crate::PatternKeys = world_model::document::Keys::take(&mut fields, diags);
    let (scope, is_situation) =
        (Scope::new(world.schema()), keys.roles.iter().any(|role| role.get("take").or(role.get("spawn")).is_some()));
    let pattern = if is_situation {
        Pattern::read_with(keys.roles, &keys.cast, &scope, diags, world_model::document::Keys::of)
    } else {
        Pattern::read(&keys, &scope, diags)
    };
    fields.finish(diags);
    pattern
}

fn pattern(world: &World, spec: &str) -> Pattern {
    sound(|diags| read(world, &yaml(spec), diags))
}

/// NPCs `n0`, `n1` and so on, with `knows` links between the pairs that `knows` allows.
fn graph(size: usize, mut knows: impl FnMut(usize, usize) -> bool) -> World {
    let mut world = world_model::testing::world(&format!(
        "{{attributes: {{coin: {{type: number}}}}, link_types: {{knows: {{symmetric: true}}}}, entities: [{}]}}",
        (0..size).map(|n| format!("{{id: n{n}, attrs: {{coin: {n}}}}}")).collect::<Vec<_>>().join(", ")
    ));
    let link = world.schema().link_type_id(&"knows".into()).unwrap();
    for (a, b) in (0..size).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|&(a, b)| knows(a, b)) {
        world.link(world_model::EntityId::from_index(a), link, world_model::EntityId::from_index(b), 1.0, None);
    }
    world
}

fn clique(size: usize) -> String {
    format!("roles: {{g: {{count: {size}}}}}\nwhere: all(linked(a, 'knows', b) for a in g for b in g if a != b)")
}

/// How many seeds a property is tried on. `SOLVER_SEEDS` multiplies it, for a longer hunt.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("SOLVER_SEEDS").ok().and_then(|factor| factor.parse().ok()).unwrap_or(1)
}
