//! The values that a term can still take, however the cast is completed.

use rustc_hash::FxHashMap;

use super::aggregate_bounds::{AggregateBounds, CacheMode};
use super::{CastSearch, SearchAim};
use crate::pattern::term::{Interval, Term, UNBOUND, Var};

#[derive(Default)]
pub(super) struct IntervalCache {
    /// What a term gives over all who suit a role. Terms are known by their address.
    hulls: FxHashMap<*const Term, Interval>,
    /// While candidates are probed, the outermost loops over groups as they were before.
    pub aggregates: FxHashMap<(usize, bool), AggregateBounds>,
    pub mode: CacheMode,
    /// How many times over the loops around the present term will ask for it.
    pub repeats: usize,
    /// Whether a variable of a group is bound, so that the present term is not the same each time.
    pub varies: bool,
    /// The largest summand so far that may be rounded.
    pub rough: f64,
}

impl CastSearch<'_> {
    pub(super) fn interval(&mut self, term: &Term, varies: bool) -> Interval {
        (self.intervals.repeats, self.intervals.varies) = (1, varies);
        self.range(term)
    }

    /// Holds whenever the term can be read at all. One that reads a missing entity fails whatever this says.
    pub(super) fn range(&mut self, term: &Term) -> Interval {
        self.budget.spend(1);
        match term {
            Term::Const(value) => Interval::point(*value),
            Term::Not(inner) => self.range(inner).not(),
            Term::Abs(inner) => self.range(inner).abs(),
            Term::And(terms) => self.combine(terms, Interval::min, Interval::is_false),
            Term::Or(terms) => self.combine(terms, Interval::max, Interval::is_true),
            Term::Min(terms) => self.combine(terms, Interval::min, |_| false),
            Term::Max(terms) => self.combine(terms, Interval::max, |_| false),
            Term::Sum(terms) => self.combine(terms, Interval::plus, |_| false),
            Term::Compare(op, sides) => self.range(&sides[0]).compare(*op, self.range(&sides[1])),
            Term::Arith(op, sides) => self.range(&sides[0]).arith(*op, self.range(&sides[1])),
            Term::If(parts) => match self.range(&parts[0]) {
                test if test.is_true() => self.range(&parts[1]),
                test if test.is_false() => self.range(&parts[2]),
                _ => self.range(&parts[1]).hull(self.range(&parts[2])),
            },
            Term::Present(var, ways) => {
                self.range(&ways[usize::from(!self.problem.world.exists(self.reader.vars[*var]))])
            }
            Term::OrZero(inner) => self.range(inner).hull(Interval::point(0.0)),
            Term::Len(role) => {
                let members = self.reader.members[*role].len();
                let (need, room) = self.seats_left(*role);
                Interval::new((members + need) as f64, (members + room) as f64)
            }
            Term::Member(var, role) => match self.reader.vars[*var] {
                entity if self.reader.members[*role].contains(&entity) => Interval::point(1.0),
                entity if self.room(*role) == 0 && entity != UNBOUND => Interval::point(0.0),
                _ => Interval::MAYBE,
            },
            Term::Fold(fold) => self.range_of_fold(fold),
            _ => self.range_of_leaf(term),
        }
    }

    /// The fewest and the most members that the role will yet get.
    pub(super) fn seats_left(&self, role: usize) -> (usize, usize) {
        let need = self.need(role);
        // Optional members are not part of a `BestRanked` cast, unless a condition needs them.
        let grows = self.aim != SearchAim::BestRanked || !self.plan.roles[role].whole.is_empty();
        (need, if grows { self.room(role).min(self.most_candidates(role)).max(need) } else { need })
    }

    fn combine(
        &mut self,
        terms: &[Term],
        join: fn(Interval, Interval) -> Interval,
        settles: fn(Interval) -> bool,
    ) -> Interval {
        let mut joined = None;
        for term in terms {
            let range = self.range(term);
            let range = joined.map_or(range, |joined| join(joined, range));
            joined = Some(range);
            if settles(range) {
                break;
            }
        }
        joined.unwrap_or(Interval::ANY)
    }

    fn range_of_leaf(&mut self, term: &Term) -> Interval {
        let (vars, lists) = (term.own_vars(), if let Term::Plain(plain) = term { &plain.lists[..] } else { &[] });
        let unbound = vars.iter().copied().find(|&var| self.reader.vars[var] == UNBOUND);
        let open = lists.iter().any(|&role| self.room(role) > 0);
        match (unbound, term) {
            (None, _) if !open => {
                self.reader.read(term).map_or_else(|| term.widest(self.problem.world.schema()), Interval::point)
            }
            (Some(var), _) if vars.len() == 1 && lists.is_empty() => {
                self.hull(term, var, |search| search.reader.read(term).map(Interval::point))
            }
            (Some(_), &Term::Weight(from, link, _)) => {
                let weights = |search: &mut Self| {
                    search.budget.spend(search.reader.ends(from, link, false).len() as u64 / 4);
                    let edges = search.problem.world.edges(search.reader.vars[from], link);
                    Some(edges.fold(Interval::point(0.0), |range, edge| range.hull(Interval::point(edge.weight))))
                };
                if self.reader.vars[from] == UNBOUND {
                    self.hull(term, from, weights)
                } else {
                    weights(self).unwrap_or(Interval::ANY)
                }
            }
            _ => term.widest(self.problem.world.schema()),
        }
    }

    /// What `read` gives over all who suit the variable's role, if they are listed.
    fn hull(&mut self, term: &Term, var: Var, read: impl Fn(&mut Self) -> Option<Interval>) -> Interval {
        let Some(role) = self.plan.variables.roles[var].filter(|&role| self.roles[role].fully_listed) else {
            return term.widest(self.problem.world.schema());
        };
        if let Some(&known) = self.intervals.hulls.get(&std::ptr::from_ref(term)) {
            return known;
        }
        let mut hull = Interval::NONE;
        for index in 0..self.lists[role].entries.len() {
            self.reader.vars[var] = self.lists[role].entries[index].entity;
            if !self.budget.is_spent() {
                hull = hull.hull(read(self).unwrap_or(Interval::NONE));
            }
        }
        self.reader.vars[var] = UNBOUND;
        let hull = if hull == Interval::NONE { term.widest(self.problem.world.schema()) } else { hull };
        self.intervals.hulls.insert(term, hull);
        hull
    }
}
