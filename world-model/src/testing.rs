//! Worlds from YAML, for the tests of this crate and of those above it. Everything here panics on a mistake.

use std::sync::Arc;

use crate::document::{self, Format};
use crate::world::{EntitySpec, LinkSpec};
use crate::{Definitions, Diagnostics, EntityId, Node, Schema, World};

pub fn yaml(text: &str) -> Node {
    document::parse(text.as_bytes(), Format::Yaml, None).unwrap_or_else(|diagnostic| panic!("{diagnostic}"))
}

/// What `read` returns, which must report no error.
pub fn sound<T>(read: impl FnOnce(&mut Diagnostics) -> T) -> T {
    let mut diags = Diagnostics::default();
    let value = read(&mut diags);
    assert!(!diags.has_errors(), "{}", diags.into_vec().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"));
    value
}

/// Every section of a content document but its entities and links.
pub fn definitions(content: &Node) -> Definitions {
    let mut definitions = Definitions::default();
    sound(|diags| {
        for section in content
            .entries(diags)
            .iter()
            .filter(|section| !["format", "entities", "links"].contains(&section.key().as_str()))
        {
            section
                .entries(diags)
                .iter()
                .for_each(|entry| drop(definitions.insert(&section.key(), entry.key(), entry.clone())));
        }
    });
    definitions
}

/// A world of seed 1 with this content. Its journal still has the arrival of every entity.
pub fn world(content: &str) -> World {
    world_of(&yaml(content), 1)
}

pub fn world_of(content: &Node, seed: u64) -> World {
    let (mut world, items) = (World::new(seed), |section| content.get(section).map_or(&[][..], Node::items));
    sound(|diags| {
        let schema = Arc::new(Schema::read(Arc::new(definitions(content)), world.schema(), diags));
        crate::expr::check_definitions(&schema, diags);
        world.install(schema.clone(), diags);
        let specs: Vec<_> = items("entities").iter().map(|node| EntitySpec::read(node, &schema, diags)).collect();
        specs.iter().for_each(|spec| _ = world.reserve(&spec.id));
        let entities: Vec<_> = specs.iter().map(|spec| world.put(spec)).collect();
        entities.into_iter().zip(&specs).for_each(|(entity, spec)| world.post_beliefs(entity, &[], &spec.beliefs));
        for node in items("links") {
            LinkSpec::read(crate::document::Keys::of(node, diags), &schema, diags)
                .apply(&mut world)
                .unwrap_or_else(|notice| panic!("{}", notice.message));
        }
    });
    world
}

pub fn entity(world: &World, id: &str) -> EntityId {
    world.number(&id.into()).unwrap_or_else(|| panic!("there is no entity called `{id}`"))
}
