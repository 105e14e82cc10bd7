//! What the parts of a model may refer to while they are read.

use std::sync::Arc;

use world_model::{Diagnostics, Name, Node, Schema, Scope, Type};

use crate::frame::Parameters;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelKind {
    Plot,
    /// Its first parameter is `self`, the NPC, and it hears no events.
    Goal,
}

/// What is declared, for reading the parts that refer to it.
pub(super) struct ModelContext<'a> {
    pub(super) schema: &'a Arc<Schema>,
    pub(super) kind: ModelKind,
    pub(super) params: &'a Parameters,
    pub(super) actors: &'a [Name],
}

/// Reports keys that are declared for all models, but are not for this place.
pub(super) fn refuse_keys<const N: usize>(keys: [Option<&Node>; N], only_for: &str, diags: &mut Diagnostics) {
    for node in keys.into_iter().flatten() {
        diags.key_error(node, "unknown_key", format!("`{}` is only for {only_for}", node.key())).hint("remove it");
    }
}

pub(super) fn read_entity_params(node: Option<&Node>, diags: &mut Diagnostics) -> Vec<(Name, Type)> {
    let params = Scope::read_params(node, diags);
    if let Some(node) = node.filter(|_| params.iter().any(|(_, ty)| ty.unify(&Type::Entity).is_none())) {
        node.expected::<()>("parameters that are entities", "[door]", diags);
    }
    params
}
