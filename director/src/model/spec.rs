use std::sync::Arc;

use world_model::document::forms::{self, Expression, Many, Named, Or, Period, Unread, Word};
use world_model::{Diagnostics, Name, Node, Schema, Time, Type};

use super::atom::{Atom, AtomKeys};
use super::cache::SearchCache;
use super::context::{ModelContext, ModelKind, read_entity_params};
use super::desire::{Desire, DesireKeys};
use super::instance::Instance;
use super::rule::{ModelRule, RuleActionKeys, RuleKeys};
use crate::frame::Parameters;

const MAX_ACTORS: usize = 8;

world_model::keys! {
    pub struct ModelKeys {
        /// Names of entities that its expressions may use.
        params: forms::Params,
        /// Others who choose for their own good.
        actors: Many<Unread<Word>>,
        /// What a state is made of.
        atoms!: Named<Or<Expression, AtomKeys<'n>>>,
        /// What can be done, and what can happen.
        rules!: Named<RuleKeys<'n>>,
        /// States in which it ends.
        endings!: Named<DesireKeys<'n>>,
        /// What states are worth along the way.
        desires: Named<DesireKeys<'n>>,
        /// How long a rule that has failed is planned without. Default 1h.
        retry: Period = Time::HOUR,
    }
}

/// `A` is what the planning actor's own rules do.
pub(crate) struct Model<A> {
    pub(crate) params: Parameters,
    /// The planner is the first, called `self`.
    pub(crate) actors: Vec<Name>,
    pub(crate) atoms: Vec<Atom>,
    pub(crate) rules: Vec<ModelRule<A>>,
    /// The endings come first.
    pub(crate) desires: Vec<Desire>,
    /// How long a rule that has failed is planned without.
    pub(crate) retry: Time,
    pub(super) cache: SearchCache,
}

impl<A> Model<A> {
    /// `action` reads the keys of one of the planner's own rules, given the rule's parameters.
    pub(crate) fn read(
        keys: &ModelKeys,
        kind: ModelKind,
        schema: &Arc<Schema>,
        diags: &mut Diagnostics,
        mut action: impl FnMut(&RuleActionKeys, &Parameters, &mut Diagnostics) -> A,
    ) -> Self {
        let own = (kind == ModelKind::Goal).then(|| (Name::new("self"), Type::Entity));
        let params = Parameters(own.into_iter().collect()).and(read_entity_params(keys.params, diags));
        let actors = read_actors(&keys.actors, diags);
        let context = ModelContext { schema, kind, params: &params, actors: &actors };
        let atoms: Vec<Atom> = keys.atoms.iter().map(|node| Atom::read(node, &context, diags)).collect();
        let rules = keys.rules.iter().map(|node| ModelRule::read(node, &context, &atoms, diags, &mut action)).collect();
        let desires = keys.endings.iter().map(|node| (node, true)).chain(keys.desires.iter().map(|node| (node, false)));
        let desires = desires.map(|(node, ends)| Desire::read(node, ends, &context, &atoms, diags)).collect();
        Self { params, actors, atoms, rules, desires, retry: keys.retry, cache: SearchCache::default() }
    }

    /// Whether events can give or take any of its atoms.
    pub(crate) fn listens(&self) -> bool {
        self.atoms.iter().any(|atom| !atom.gained.is_empty() || !atom.lost.is_empty())
    }

    /// The planner's own rule of which this is an instance, unless content has changed since.
    pub(crate) fn action(&self, key: &Instance) -> Option<(&ModelRule<A>, &A)> {
        let rule =
            self.rules.iter().find(|rule| rule.name == key.name && rule.premise.lists.len() == key.args.len())?;
        Some((rule, rule.action.as_ref()?))
    }
}

fn read_actors(nodes: &[&Node], diags: &mut Diagnostics) -> Vec<Name> {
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
