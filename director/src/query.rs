//! One-off queries: a pattern in the casting language, and values chosen from each match.

use serde::Serialize;
use solver::{Cast, CastProblem, Mode, Pattern, PatternKeys};
use utoipa::ToSchema;
use world_model::document::Keys;
use world_model::document::forms::{Expression, Many, Named, Seed, Whole, Word};
use world_model::{Diagnostics, EntityId, Eval, Fault, Fields, Formula, Json, Name, Node, Scope, Type, World};

use crate::frame::{Parameters, to_json};

/// The most matches that `order_by` looks at.
const MAX_ORDERED: usize = 100_000;
/// The most list items that `order_by` may visit in all, and so may `select`.
const MAX_VISITS: u64 = 10_000_000;
/// A larger `budget` counts as this.
const MAX_BUDGET: u64 = 20 * solver::DEFAULT_BUDGET;

world_model::keys! {
    pub struct QueryKeys {
        /// Expressions to work out for each match, by name.
        select: Named<Expression>,
        /// A number for each match. The lowest comes first.
        order_by: Expression,
        /// For a role, the ids that it must include.
        pin: Named<Many<Word>>,
        /// The most rows. Default 100.
        limit: Whole<1, 1_000> = 100,
        /// Every match, only their number, any one, or the one with the best score. Default: all.
        mode: QueryMode,
        /// Settles the choice among equal matches. Default 0.
        seed: Seed = 0,
        /// Units of work for the search.
        budget: Whole<0>,
        ..pattern: PatternKeys,
    }
}

world_model::forms! {
    pub QueryMode -> Mode: "mode" ["all" => Mode::All { limit: MAX_ORDERED }, "count" => Mode::Count, "any" => Mode::Any, "best" => Mode::Best];
}

/// One match of a query.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QueryRow {
    /// An id for each single role, and a list of ids for each group.
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub roles: Json,
    pub score: f64,
    /// What `select` asked for. A value that reads a missing entity is null.
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
    pub values: Json,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QueryAnswer {
    pub rows: Vec<QueryRow>,
    /// How many matches were found; with `order_by`, more than `limit` lets through.
    pub count: u64,
    /// False if `budget` or `limit` cut the answer short.
    pub complete: bool,
}

pub struct Query {
    pattern: Pattern,
    roles: Parameters,
    select: Vec<(Name, Formula)>,
    order_by: Option<Formula>,
    pins: Vec<(usize, EntityId)>,
    mode: Mode,
    limit: usize,
    seed: u64,
    budget: u64,
}

impl Query {
    pub fn read(fields: &mut Fields, world: &World, diags: &mut Diagnostics) -> Self {
        let keys = QueryKeys::take(fields, diags);
        let pattern = Pattern::read(&keys.pattern, &Scope::new(world.schema()), diags);
        let roles = Parameters::of_roles(&pattern);
        let scope = roles.scope(world.schema());
        let select =
            keys.select.iter().map(|entry| (entry.key(), scope.expression(entry, &Type::Unknown, diags))).collect();
        let order_by = keys.order_by.map(|node| scope.number(node, diags));
        let pins = keys.pin.iter().flat_map(|pin| read_pin(pin, &roles, world, diags)).collect();
        let (limit, seed) = (keys.limit as usize, keys.seed);
        let mode = match keys.mode {
            None | Some(Mode::All { .. }) => Mode::All { limit: if order_by.is_some() { MAX_ORDERED } else { limit } },
            Some(mode) => mode,
        };
        let budget = keys.budget.map_or(solver::DEFAULT_BUDGET, |budget| MAX_BUDGET.min(budget as u64));
        Self { pattern, roles, select, order_by, pins, mode, limit, seed, budget }
    }

    pub fn answer(&self, world: &World) -> QueryAnswer {
        let problem = CastProblem::new(&self.pattern, world).seed(self.seed);
        let problem = self.pins.iter().fold(problem, |problem, &(role, entity)| problem.pin(role, entity));
        let found = solver::solve(&problem, self.mode, self.budget);
        let mut ordered = within_visits(&found.casts, |cast| {
            let frame = self.pattern.values(&cast.members);
            let mut eval = Eval::new(world, &frame);
            Some(((self.order_by.as_ref().map_or(0.0, |key| eval.score(key)) + 0.0, cast), eval.work()))
        });
        ordered.sort_by(|(a, first), (b, second)| a.total_cmp(b).then_with(|| first.members.cmp(&second.members)));
        let wanted = &ordered[..ordered.len().min(self.limit)];
        let rows = within_visits(wanted, |(_, cast)| self.row(cast, world));
        let whole = ordered.len() == found.casts.len() && rows.len() == wanted.len();
        QueryAnswer { rows, count: found.count, complete: found.complete && whole }
    }

    /// With the work that it took; `None` if that was too much.
    fn row(&self, cast: &Cast, world: &World) -> Option<(QueryRow, u64)> {
        let frame = self.pattern.values(&cast.members);
        let (mut eval, mut values) = (Eval::new(world, &frame), serde_json::Map::new());
        for (name, formula) in &self.select {
            let value = match eval.evaluate(formula) {
                Ok(value) if eval.work() <= MAX_VISITS => world.json(&value),
                Err(Fault::Missing) => Json::Null,
                _ => return None,
            };
            values.insert(name.to_string(), value);
        }
        let roles = to_json(&self.roles.named(&frame), world);
        Some((QueryRow { roles, score: cast.score, values: values.into() }, eval.work()))
    }
}

/// Maps items until one fails or their work adds up to too much.
fn within_visits<'a, T, U>(items: &'a [T], map: impl Fn(&'a T) -> Option<(U, u64)>) -> Vec<U> {
    let mut visits = 0;
    let affordable = items.iter().map_while(map).map_while(|(mapped, work)| {
        visits += work;
        (visits <= MAX_VISITS).then_some(mapped)
    });
    affordable.collect()
}

fn read_pin(pin: &Node, roles: &Parameters, world: &World, diags: &mut Diagnostics) -> Vec<(usize, EntityId)> {
    let Some(role) = diags.find_key(pin, "role", roles.names()) else { return Vec::new() };
    pin.items().iter().filter_map(|id| world.read_entity(id, diags)).map(|entity| (role, entity)).collect()
}
