//! The sections whose entries are compiled into each expression or statement that names them.

use std::sync::Arc;

use super::fuzzy::FuzzyKeys;
use super::influence::InfluenceMapKeys;
use super::{FuzzySystem, Scope, conditions, influence};
use crate::document::Diagnostics;
use crate::document::forms::Named;
use crate::schema::Schema;
use crate::world::{Template, TemplateKeys};

crate::keys! {
    pub struct ExpressionSections {
        /// Entities without an id, from which new ones are made.
        templates: Named<TemplateKeys<'n>>,
        /// Numbers that every point has, such as danger, read with `influence`.
        influence_maps: Named<InfluenceMapKeys<'n>>,
        /// Fuzzy rules, which any expression can call by their name.
        fuzzy: Named<FuzzyKeys<'n>>,
    }
}

/// Reports the mistakes in those sections and in `conditions`.
pub fn check_definitions(schema: &Arc<Schema>, diags: &mut Diagnostics) {
    conditions::check_conditions(schema, diags);
    influence::check(schema, diags);
    schema.definitions.section("templates").for_each(|(name, node)| drop(Template::read(name, node, schema, diags)));
    for (name, node) in schema.definitions.section("fuzzy") {
        Scope::read_name(&node.key_node(), diags);
        if schema.definitions.get("conditions", name).is_some() {
            diags.key_error(node, "duplicate", format!("`{name}` is already a condition")).hint("give it another name");
        }
        FuzzySystem::read(node, diags);
    }
}
