use std::sync::Arc;

use world_model::{Diagnostics, Fields, Name, Node, Schema, Scope, Time, Type};

use super::atom::Atom;
use super::cache::Cache;
use super::desire::Desire;
use super::memory::Key;
use super::rule::Rule;
use crate::frame::Params;

const MAX_ACTORS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Plot,
    /// Its first parameter is `self`, the NPC, and it hears no events.
    Goal,
}

/// `A` is what the planning actor's own rules do.
pub(crate) struct Model<A> {
    pub(crate) params: Params,
    /// The planner is the first, called `self`.
    pub(crate) actors: Vec<Name>,
    pub(crate) atoms: Vec<Atom>,
    pub(crate) rules: Vec<Rule<A>>,
    /// The endings come first.
    pub(crate) desires: Vec<Desire>,
    /// How long a rule that has failed is planned without.
    pub(crate) retry: Time,
    pub(super) cache: Cache,
}

/// What is declared, for reading the parts that refer to it.
pub(super) struct Context<'a> {
    pub(super) schema: &'a Arc<Schema>,
    pub(super) purpose: Purpose,
    pub(super) params: &'a Params,
    pub(super) actors: &'a [Name],
    pub(super) atoms: &'a [Atom],
}

impl<A> Model<A> {
    /// `action` reads the keys of one of the planner's own rules, given the rule's name and parameters.
    pub(crate) fn read(
        fields: &mut Fields,
        purpose: Purpose,
        schema: &Arc<Schema>,
        diags: &mut Diagnostics,
        mut action: impl FnMut(&mut Fields, &Params, &mut Diagnostics) -> A,
    ) -> Self {
        let own = (purpose == Purpose::Goal).then(|| (Name::new("self"), Type::Entity));
        let params = Params(own.into_iter().collect()).and(read_entity_params(fields, diags));
        let actors = read_actors(fields.items("actors"), diags);
        let mut context = Context { schema, purpose, params: &params, actors: &actors, atoms: &[] };
        let declared = fields.require("atoms").map_or(&[][..], |node| node.entries(diags));
        let atoms: Vec<Atom> = declared.iter().map(|node| Atom::read(node, &context, diags)).collect();
        context.atoms = &atoms;
        let written = fields.require("rules").map_or(&[][..], |node| node.entries(diags));
        let rules = written.iter().map(|node| Rule::read(node, &context, diags, &mut action)).collect();
        let endings = fields.require("endings").map_or(&[][..], |node| node.entries(diags));
        let others = fields.entries("desires", diags);
        let desires = endings.iter().map(|node| (node, true)).chain(others.iter().map(|node| (node, false)));
        let desires = desires.map(|(node, ends)| Desire::read(node, ends, &context, diags)).collect();
        let retry = fields.get("retry").and_then(|node| node.period(diags)).unwrap_or(Time::HOUR);
        Self { params, actors, atoms, rules, desires, retry, cache: Cache::default() }
    }

    /// The planner's own rule of which this is an instance, unless content has changed since.
    pub(crate) fn action(&self, key: &Key) -> Option<(&Rule<A>, &A)> {
        let rule =
            self.rules.iter().find(|rule| rule.name == key.name && rule.premise.lists.len() == key.args.len())?;
        Some((rule, rule.action.as_ref()?))
    }
}

pub(super) fn read_entity_params(fields: &mut Fields, diags: &mut Diagnostics) -> Vec<(Name, Type)> {
    let Some(node) = fields.get("params") else { return Vec::new() };
    let params = Scope::read_params(node, &Type::Entity, diags);
    if params.iter().any(|(_, ty)| ty.unify(&Type::Entity).is_none()) {
        node.expected::<()>("parameters that are entities", "[door]", diags);
    }
    params
}

fn read_actors(nodes: &[Node], diags: &mut Diagnostics) -> Vec<Name> {
    let mut actors = vec![Name::new("self")];
    for node in nodes {
        let Some(name) = node.name(diags) else { continue };
        if actors.contains(&name) || name.as_str() == "chance" {
            diags.error(node, "duplicate", format!("there is already an actor called `{name}`")).hint("remove it");
        } else if actors.len() > MAX_ACTORS {
            diags
                .error(node, "out_of_range", format!("a model has at most {MAX_ACTORS} other actors"))
                .hint("remove it");
        } else {
            actors.push(name);
        }
    }
    actors
}
