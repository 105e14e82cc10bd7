//! The values that a sum, a minimum or a quantifier can still take over a group that is not yet whole.

use world_model::expr::Arith;

use super::CastSearch;
use crate::pattern::term::{Aggregate, Fold, Interval, Over, Term, UNBOUND};

/// The most candidates that are looked at one by one for a term, over all its loops. Probing may look at more.
const MOST_LOOKS: usize = 512;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum CacheMode {
    #[default]
    Afresh,
    Learn,
    Reuse,
}

/// What a group's members and candidates would each contribute.
#[derive(Clone)]
pub(super) struct AggregateBounds {
    /// The first `counted` members together.
    members: Interval,
    counted: usize,
    /// Any one candidate, where they were not looked at.
    each: Option<Interval>,
    /// Otherwise their least values from the lowest up, and their greatest from the highest down.
    lows: Vec<f64>,
    highs: Vec<f64>,
    rough: f64,
}

/// One pass over a fold's loops.
#[derive(Clone, Copy)]
struct FoldPass<'f> {
    fold: &'f Fold,
    aggregate: Aggregate,
    /// Counts the items rather than reading them.
    counts: bool,
}

impl CastSearch<'_> {
    pub(super) fn range_of_fold(&mut self, fold: &Fold) -> Interval {
        let outer = std::mem::take(&mut self.intervals.rough);
        let mut range = self.range_of_loop(FoldPass { fold, aggregate: fold.aggregate, counts: false }, 0);
        // The members may be added in another order, which rounds differently.
        let slack = std::mem::replace(&mut self.intervals.rough, outer) * 1e-10;
        if fold.aggregate == Aggregate::Sum && slack > 0.0 {
            range = Interval::new(range.low - slack, range.high + slack);
        }
        let Some(default) = &fold.default else { return range };
        match self.range_of_loop(FoldPass { fold, aggregate: Aggregate::Sum, counts: true }, 0) {
            count if count.is_true() => range,
            count if count.is_false() => self.range(default),
            _ => range.hull(self.range(default)),
        }
    }

    fn range_of_loop(&mut self, pass: FoldPass, depth: usize) -> Interval {
        let Some(this) = pass.fold.loops.get(depth) else {
            let range = if pass.counts { Interval::point(1.0) } else { self.range(&pass.fold.item) };
            for end in [range.low, range.high].into_iter().filter(|end| end.is_finite()) {
                if (end * 1024.0).fract() != 0.0 || end.abs() > 1e9 {
                    self.intervals.rough = self.intervals.rough.max(end.abs());
                }
            }
            return range;
        };
        if let Over::Group(role) = this.over {
            return self.range_of_group(pass, depth, role);
        }
        if this.over.var().is_some_and(|var| self.reader.vars[var] == UNBOUND) {
            self.reader.vars[this.var] = UNBOUND;
            let bounds = AggregateBounds::of_unknown(pass.aggregate, self.contribution(pass, depth));
            return bounds.total(pass.aggregate, bounds.members, 0, self.problem.world.numbered());
        }
        let mut total = Interval::point(pass.aggregate.identity());
        for entity in self.reader.entities(&this.over) {
            self.reader.vars[this.var] = entity;
            total = pass.aggregate.join(total, self.contribution(pass, depth));
        }
        total
    }

    /// What the loop's variable, as it is bound now, adds.
    fn contribution(&mut self, pass: FoldPass, depth: usize) -> Interval {
        let nothing = Interval::point(pass.aggregate.identity());
        if self.budget.is_spent() {
            return nothing;
        }
        let varied = std::mem::replace(&mut self.intervals.varies, true);
        let guard: Option<&Term> = pass.fold.loops[depth].guard.as_ref();
        let range = match guard.map_or(Interval::point(1.0), |guard| self.range(guard)) {
            guard if guard.is_false() => nothing,
            guard if guard.is_true() => self.range_of_loop(pass, depth + 1),
            _ => self.range_of_loop(pass, depth + 1).hull(nothing),
        };
        self.intervals.varies = varied;
        range
    }

    fn range_of_group(&mut self, pass: FoldPass, depth: usize, role: usize) -> Interval {
        let key = (std::ptr::from_ref(pass.fold).addr(), pass.counts);
        let mode = if self.intervals.varies { CacheMode::Afresh } else { self.intervals.mode };
        let known = if mode == CacheMode::Reuse { self.intervals.aggregates.remove(&key) } else { None };
        let keeps = known.is_some() || mode == CacheMode::Learn;
        let bounds = known.unwrap_or_else(|| self.bounds_of_group(pass, depth, role, mode));
        let members = self.join_members(pass, depth, role, bounds.members, bounds.counted);
        let (need, room) = self.seats_left(role);
        self.intervals.rough = self.intervals.rough.max(bounds.rough);
        self.budget.spend(room.min(bounds.lows.len()) as u64 / 8);
        let total = bounds.total(pass.aggregate, members, need, room);
        if keeps {
            self.intervals.aggregates.insert(key, bounds);
        }
        total
    }

    fn join_members(
        &mut self,
        pass: FoldPass,
        depth: usize,
        role: usize,
        mut total: Interval,
        from: usize,
    ) -> Interval {
        for index in from..self.reader.members[role].len() {
            self.reader.vars[pass.fold.loops[depth].var] = self.reader.members[role][index];
            total = pass.aggregate.join(total, self.contribution(pass, depth));
        }
        total
    }

    fn bounds_of_group(&mut self, pass: FoldPass, depth: usize, role: usize, mode: CacheMode) -> AggregateBounds {
        let (var, repeats, room) = (pass.fold.loops[depth].var, self.intervals.repeats, self.seats_left(role).1);
        let (counted, most_candidates) =
            (self.reader.members[role].len(), if room > 0 { self.most_candidates(role) } else { 0 });
        let affordable = match self.intervals.mode {
            CacheMode::Reuse => false,
            _ => mode == CacheMode::Learn || most_candidates * repeats <= MOST_LOOKS,
        };
        let looks = room > 0 && self.listed(role).is_some() && affordable;
        self.intervals.repeats =
            repeats.saturating_mul(counted + if looks { most_candidates } else { 1 }).min(MOST_LOOKS + 1);
        let members = self.join_members(pass, depth, role, Interval::point(pass.aggregate.identity()), 0);
        let mut bounds =
            AggregateBounds { members, counted, each: None, lows: Vec::new(), highs: Vec::new(), rough: 0.0 };
        if looks {
            for entity in self.open_candidates(role).map(|candidate| candidate.entity).collect::<Vec<_>>() {
                self.reader.vars[var] = entity;
                let Interval { low, high } = self.contribution(pass, depth);
                bounds.lows.push(low);
                bounds.highs.push(high);
            }
            bounds.lows.sort_unstable_by(f64::total_cmp);
            bounds.highs.sort_unstable_by(|a, b| b.total_cmp(a));
        } else if room > 0 {
            self.reader.vars[var] = UNBOUND;
            bounds.each = Some(self.contribution(pass, depth));
        }
        self.intervals.repeats = repeats;
        AggregateBounds { rough: self.intervals.rough, ..bounds }
    }
}

impl AggregateBounds {
    fn of_unknown(aggregate: Aggregate, each: Interval) -> Self {
        let members = Interval::point(aggregate.identity());
        Self { members, counted: 0, each: Some(each), lows: Vec::new(), highs: Vec::new(), rough: 0.0 }
    }

    /// The whole, once `need` to `room` more candidates have joined the members.
    fn total(&self, aggregate: Aggregate, members: Interval, need: usize, room: usize) -> Interval {
        let nothing = aggregate.identity();
        let low = |place: usize| self.each.map(|each| each.low).or(self.lows.get(place).copied()).unwrap_or(nothing);
        let high = |place: usize| self.each.map(|each| each.high).or(self.highs.get(place).copied()).unwrap_or(nothing);
        let more = match (aggregate, self.each) {
            _ if room == 0 => return members,
            (Aggregate::Sum, Some(each)) => each.arith(Arith::Mul, Interval::new(need as f64, room as f64)),
            (Aggregate::Sum, None) => {
                let sum = |values: &[f64], sign: f64| -> f64 {
                    let worthwhile = |(place, value): &(usize, &f64)| *place < need || *value * sign > 0.0;
                    values.iter().take(room).enumerate().take_while(worthwhile).map(|(_, value)| value).sum()
                };
                Interval::new(sum(&self.lows, -1.0), sum(&self.highs, 1.0))
            }
            // Of `need` values, the least is no more than the `need`th highest.
            (Aggregate::Min | Aggregate::All, _) => Interval::new(low(0), need.checked_sub(1).map_or(nothing, high)),
            (Aggregate::Max | Aggregate::Any, _) => Interval::new(need.checked_sub(1).map_or(nothing, low), high(0)),
        };
        aggregate.join(members, more)
    }
}
