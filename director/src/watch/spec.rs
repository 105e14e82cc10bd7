use std::sync::Arc;

use solver::{Cast, CastProblem, Mode, PatternKeys};
use world_model::base::{Key, RecordKey};
use world_model::document::Keys;
use world_model::document::forms::{Flag, Period, Statements};
use world_model::expr::Depends;
use world_model::{Diagnostics, Node, Schema, Scope, Time, World};

use crate::effects::Effects;
use crate::frame::{NamedValues, Parameters};

/// The most matches that one search finds, which bounds its memory.
const MAX_MATCHES: usize = 1_000_000;
/// A search has `casting_budget` for each so many entities, since it has to look at them all.
const ENTITIES_PER_BUDGET: usize = 5_000;

world_model::keys! {
    pub struct WatchKeys {
        /// Whether every match that comes or goes is an event.
        each: Flag = false,
        /// It is tested only at multiples of this.
        every: Period,
        /// Statements that run when it comes to have a match.
        on_true: Statements,
        /// Statements that run when it no longer has one.
        on_false: Statements,
        ..pattern: PatternKeys,
    }
}

/// For each role, its members in creation order. It names a match's record, as JSON.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MatchMembers(pub Vec<solver::Members>);

impl RecordKey for MatchMembers {
    fn key(&self) -> Key<'_> {
        Key::Text(serde_json::json!(self.0).to_string().into())
    }

    fn from_key(key: &Key) -> Option<Self> {
        if let Key::Text(text) = key { serde_json::from_str(text).map(Self).ok() } else { None }
    }
}

pub(crate) struct Watch {
    pattern: solver::Pattern,
    pub(super) roles: Parameters,
    /// Whether every match is news, rather than only the first to come and the last to go.
    pub(super) each: bool,
    /// If set, it is tested at the multiples of this and at no other time.
    pub(super) every: Option<Time>,
    pub(super) depends: Depends,
    pub(super) on_true: Effects,
    pub(super) on_false: Effects,
}

impl Watch {
    pub(crate) fn read(node: &Node, schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let WatchKeys { each, every, on_true, on_false, pattern, .. } = Keys::of(node, diags);
        let pattern = solver::Pattern::read(&pattern, &Scope::new(schema), diags);
        let roles = Parameters::of_roles(&pattern);
        let depends = pattern.depends(schema);
        let every = every.or(depends.volatile.then_some(schema.settings.recheck));
        let [on_true, on_false] = [on_true, on_false].map(|node| Effects::read(node, &roles.scope(schema), diags));
        Self { pattern, roles, each, every, depends, on_true, on_false }
    }

    /// The matches now, sorted, and the limit that leaves the matter open, if one does. With the same world the answer
    /// is the same, so a needless search does no harm.
    pub(super) fn search(&self, world: &World) -> (Vec<MatchMembers>, Option<String>) {
        let mode = if self.each { Mode::All { limit: MAX_MATCHES } } else { Mode::Any };
        let shares = world.everyone().len().div_ceil(ENTITIES_PER_BUDGET).max(1) as u64;
        let budget = world.schema().settings.casting_budget.saturating_mul(shares);
        let found = solver::solve(&CastProblem::new(&self.pattern, world).seed(world.seed()), mode, budget);
        let mut matches: Vec<MatchMembers> = found.casts.into_iter().map(|cast| MatchMembers(cast.members)).collect();
        matches.sort_unstable();
        let limit = match matches.len() {
            count if found.complete || (!self.each && count > 0) => None,
            MAX_MATCHES => Some(format!("it has more than {MAX_MATCHES} matches")),
            _ => Some("its search needs more work than `casting_budget` allows".into()),
        };
        (matches, limit)
    }

    pub(super) fn named(&self, members: &MatchMembers) -> NamedValues {
        let cast = Cast { members: members.0.clone(), score: 0.0 };
        self.roles.named(&self.pattern.values(&cast.members))
    }
}
