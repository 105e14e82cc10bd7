//! The values that a term can still take, however the cast is completed.

use rustc_hash::FxHashMap;
use world_model::{Type, World};

use super::Search;
use super::tally::Tally;
use crate::term::{Range, Term, UNBOUND, Var};

#[derive(Default)]
pub(super) struct Foresight {
    /// What a term gives over all who suit a role. Terms are known by their address.
    hulls: FxHashMap<*const Term, Range>,
    /// While candidates are probed, the outermost loops over groups as they were before.
    pub tallies: FxHashMap<(usize, bool), Tally>,
    pub mode: Mode,
    /// How many times over the loops around the present term will ask for it.
    pub repeats: usize,
    /// Whether a variable of a group is bound, so that the present term is not the same each time.
    pub varies: bool,
    /// The largest summand so far that may be rounded.
    pub rough: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Afresh,
    Learn,
    Reuse,
}

impl Foresight {
    pub fn learn(&mut self) {
        self.mode = Mode::Learn;
    }

    pub fn reuse(&mut self) {
        self.mode = Mode::Reuse;
    }

    pub fn forget(&mut self) {
        self.mode = Mode::Afresh;
        self.tallies.clear();
    }
}

impl Search<'_> {
    pub(super) fn foresee(&mut self, term: &Term, varies: bool) -> Range {
        (self.foresight.repeats, self.foresight.varies) = (1, varies);
        self.range(term)
    }

    /// Holds whenever the term can be read at all. One that reads a missing entity fails whatever this says.
    pub(super) fn range(&mut self, term: &Term) -> Range {
        self.budget.spend(1);
        match term {
            Term::Not(inner) => self.range(inner).not(),
            Term::Abs(inner) => self.range(inner).abs(),
            Term::And(terms) => self.combine(terms, Range::min, Range::is_false),
            Term::Or(terms) => self.combine(terms, Range::max, Range::is_true),
            Term::Min(terms) => self.combine(terms, Range::min, |_| false),
            Term::Max(terms) => self.combine(terms, Range::max, |_| false),
            Term::Compare(op, sides) => self.range(&sides[0]).compare(*op, self.range(&sides[1])),
            Term::Arith(op, sides) => self.range(&sides[0]).arith(*op, self.range(&sides[1])),
            Term::If(parts) => match self.range(&parts[0]) {
                test if test.is_true() => self.range(&parts[1]),
                test if test.is_false() => self.range(&parts[2]),
                _ => self.range(&parts[1]).hull(self.range(&parts[2])),
            },
            Term::Present(var, ways) => self.range(&ways[usize::from(!self.problem.world.exists(self.reader.vars[*var]))]),
            Term::OrZero(inner) => self.range(inner).hull(Range::point(0.0)),
            Term::Len(role) => {
                let members = self.reader.members[*role].len();
                let (need, room) = self.seats_left(*role);
                Range::new((members + need) as f64, (members + room) as f64)
            }
            Term::Member(var, role) => match self.reader.vars[*var] {
                entity if self.reader.members[*role].contains(&entity) => Range::point(1.0),
                entity if self.room(*role) == 0 && entity != UNBOUND => Range::point(0.0),
                _ => Range::MAYBE,
            },
            Term::Fold(fold) => self.range_of_fold(fold),
            _ => self.range_of_leaf(term),
        }
    }

    /// The fewest and the most members that the role will yet get.
    pub(super) fn seats_left(&self, role: usize) -> (usize, usize) {
        let need = self.need(role);
        (need, self.room(role).min(self.breadth(role)).max(need))
    }

    fn combine(&mut self, terms: &[Term], join: fn(Range, Range) -> Range, settles: fn(Range) -> bool) -> Range {
        let mut joined = None;
        for term in terms {
            let range = self.range(term);
            let range = joined.map_or(range, |joined| join(joined, range));
            joined = Some(range);
            if settles(range) {
                break;
            }
        }
        joined.unwrap_or(Range::ANY)
    }

    fn range_of_leaf(&mut self, term: &Term) -> Range {
        let (mut vars, mut unbound, mut open) = (0, None, false);
        term.each_leaf_var(&mut |var| {
            vars += 1;
            unbound = unbound.or((self.reader.vars[var] == UNBOUND).then_some(var));
        });
        let lists = term.leaf_lists();
        lists.iter().for_each(|(_, role)| open |= self.room(*role) > 0);
        match (unbound, term) {
            (None, _) if !open => self.reader.read(term).map_or_else(|| widest(term, self.problem.world), Range::point),
            (Some(var), _) if vars == 1 && lists.is_empty() => self.hull(term, var, |search| search.reader.read(term).map(Range::point)),
            (Some(_), &Term::Weight(from, link, _)) => {
                let weights = |search: &mut Self| {
                    let edges = search.reader.edges(from, link, false);
                    search.budget.spend(edges.len() as u64 / 4);
                    Some(edges.iter().fold(Range::point(0.0), |range, edge| range.hull(Range::point(edge.weight))))
                };
                if self.reader.vars[from] == UNBOUND { self.hull(term, from, weights) } else { weights(self).unwrap_or(Range::ANY) }
            }
            _ => widest(term, self.problem.world),
        }
    }

    /// What `read` gives over all who suit the variable's role, if they are listed.
    fn hull(&mut self, term: &Term, var: Var, read: impl Fn(&mut Self) -> Option<Range>) -> Range {
        let Some(role) = self.plan.var_roles[var].filter(|&role| self.parts[role].sifted) else {
            return widest(term, self.problem.world);
        };
        if let Some(&known) = self.foresight.hulls.get(&std::ptr::from_ref(term)) {
            return known;
        }
        let mut hull = Range::NONE;
        for index in 0..self.lists[role].entries.len() {
            self.reader.vars[var] = self.lists[role].entries[index].entity;
            if !self.budget.is_spent() {
                hull = hull.hull(read(self).unwrap_or(Range::NONE));
            }
        }
        self.reader.vars[var] = UNBOUND;
        let hull = if hull == Range::NONE { widest(term, self.problem.world) } else { hull };
        self.foresight.hulls.insert(term, hull);
        hull
    }
}

/// What a leaf can give in any world.
fn widest(term: &Term, world: &World) -> Range {
    match term {
        Term::Attr(_, attr) => match world.schema().attribute(*attr) {
            attribute if attribute.ty == Type::Bool => Range::MAYBE,
            attribute => Range::declared(attribute),
        },
        _ => term.widest(),
    }
}
