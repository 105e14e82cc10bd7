//! The values that a sum, a minimum or a quantifier can still take over a group that is not yet whole.

use world_model::expr::Arith;

use super::Search;
use super::foresee::Mode;
use crate::term::{Fold, Gather, Over, Range, Term, UNBOUND};

/// The most candidates that are looked at one by one for a term, over all its loops. Probing may look at more.
const MOST_LOOKS: usize = 512;

/// What a group's members and candidates would each contribute.
#[derive(Clone)]
pub(super) struct Tally {
    /// The first `counted` members together.
    members: Range,
    counted: usize,
    /// Any one candidate, where they were not looked at.
    each: Option<Range>,
    /// Otherwise their least values from the lowest up, and their greatest from the highest down.
    lows: Vec<f64>,
    highs: Vec<f64>,
    rough: f64,
}

/// One pass over a fold's loops.
#[derive(Clone, Copy)]
struct Pass<'f> {
    fold: &'f Fold,
    gather: Gather,
    /// Counts the items rather than reading them.
    counts: bool,
}

impl Search<'_> {
    pub(super) fn range_of_fold(&mut self, fold: &Fold) -> Range {
        let outer = std::mem::take(&mut self.foresight.rough);
        let mut range = self.range_of_loop(Pass { fold, gather: fold.gather, counts: false }, 0);
        // The members may be added in another order, which rounds differently.
        let slack = std::mem::replace(&mut self.foresight.rough, outer) * 1e-10;
        if fold.gather == Gather::Sum && slack > 0.0 {
            range = Range::new(range.low - slack, range.high + slack);
        }
        let Some(default) = &fold.default else { return range };
        match self.range_of_loop(Pass { fold, gather: Gather::Sum, counts: true }, 0) {
            count if count.is_true() => range,
            count if count.is_false() => self.range(default),
            _ => range.hull(self.range(default)),
        }
    }

    fn range_of_loop(&mut self, pass: Pass, depth: usize) -> Range {
        let Some(this) = pass.fold.loops.get(depth) else {
            let range = if pass.counts { Range::point(1.0) } else { self.range(&pass.fold.item) };
            for end in [range.low, range.high].into_iter().filter(|end| end.is_finite()) {
                if (end * 1024.0).fract() != 0.0 || end.abs() > 1e9 {
                    self.foresight.rough = self.foresight.rough.max(end.abs());
                }
            }
            return range;
        };
        if let Over::Group(role) = this.over {
            return self.range_of_group(pass, depth, role);
        }
        if this.over.var().is_some_and(|var| self.reader.vars[var] == UNBOUND) {
            self.reader.vars[this.var] = UNBOUND;
            let tally = Tally::of_unknown(pass.gather, self.contribution(pass, depth));
            return tally.total(pass.gather, tally.members, 0, self.problem.world.numbered());
        }
        let mut total = Range::point(pass.gather.identity());
        for entity in self.reader.entities(&this.over) {
            self.reader.vars[this.var] = entity;
            total = pass.gather.join(total, self.contribution(pass, depth));
        }
        total
    }

    /// What the loop's variable, as it is bound now, adds.
    fn contribution(&mut self, pass: Pass, depth: usize) -> Range {
        let nothing = Range::point(pass.gather.identity());
        if self.budget.is_spent() {
            return nothing;
        }
        let varied = std::mem::replace(&mut self.foresight.varies, true);
        let guard: Option<&Term> = pass.fold.loops[depth].guard.as_ref();
        let range = match guard.map_or(Range::point(1.0), |guard| self.range(guard)) {
            guard if guard.is_false() => nothing,
            guard if guard.is_true() => self.range_of_loop(pass, depth + 1),
            _ => self.range_of_loop(pass, depth + 1).hull(nothing),
        };
        self.foresight.varies = varied;
        range
    }

    fn range_of_group(&mut self, pass: Pass, depth: usize, role: usize) -> Range {
        let key = (std::ptr::from_ref(pass.fold).addr(), pass.counts);
        let mode = if self.foresight.varies { Mode::Afresh } else { self.foresight.mode };
        let known = if mode == Mode::Reuse { self.foresight.tallies.remove(&key) } else { None };
        let keeps = known.is_some() || mode == Mode::Learn;
        let tally = known.unwrap_or_else(|| self.tally(pass, depth, role, mode));
        let members = self.join_members(pass, depth, role, tally.members, tally.counted);
        let (need, room) = self.seats_left(role);
        self.foresight.rough = self.foresight.rough.max(tally.rough);
        self.budget.spend(room.min(tally.lows.len()) as u64 / 8);
        let total = tally.total(pass.gather, members, need, room);
        if keeps {
            self.foresight.tallies.insert(key, tally);
        }
        total
    }

    fn join_members(&mut self, pass: Pass, depth: usize, role: usize, mut total: Range, from: usize) -> Range {
        for index in from..self.reader.members[role].len() {
            self.reader.vars[pass.fold.loops[depth].var] = self.reader.members[role][index];
            total = pass.gather.join(total, self.contribution(pass, depth));
        }
        total
    }

    fn tally(&mut self, pass: Pass, depth: usize, role: usize, mode: Mode) -> Tally {
        let (var, repeats, room) = (pass.fold.loops[depth].var, self.foresight.repeats, self.seats_left(role).1);
        let (counted, breadth) = (self.reader.members[role].len(), if room > 0 { self.breadth(role) } else { 0 });
        let affordable = match self.foresight.mode {
            Mode::Reuse => false,
            _ => mode == Mode::Learn || breadth * repeats <= MOST_LOOKS,
        };
        let looks = room > 0 && self.listed(role).is_some() && affordable;
        self.foresight.repeats = repeats.saturating_mul(counted + if looks { breadth } else { 1 }).min(MOST_LOOKS + 1);
        let members = self.join_members(pass, depth, role, Range::point(pass.gather.identity()), 0);
        let mut tally = Tally { members, counted, each: None, lows: Vec::new(), highs: Vec::new(), rough: 0.0 };
        if looks {
            for entity in self.open_entries(role).map(|entry| entry.entity).collect::<Vec<_>>() {
                self.reader.vars[var] = entity;
                let Range { low, high } = self.contribution(pass, depth);
                tally.lows.push(low);
                tally.highs.push(high);
            }
            tally.lows.sort_unstable_by(f64::total_cmp);
            tally.highs.sort_unstable_by(|a, b| b.total_cmp(a));
        } else if room > 0 {
            self.reader.vars[var] = UNBOUND;
            tally.each = Some(self.contribution(pass, depth));
        }
        self.foresight.repeats = repeats;
        Tally { rough: self.foresight.rough, ..tally }
    }
}

impl Tally {
    fn of_unknown(gather: Gather, each: Range) -> Self {
        let members = Range::point(gather.identity());
        Self { members, counted: 0, each: Some(each), lows: Vec::new(), highs: Vec::new(), rough: 0.0 }
    }

    /// The whole, once `need` to `room` more candidates have joined the members.
    fn total(&self, gather: Gather, members: Range, need: usize, room: usize) -> Range {
        let nothing = gather.identity();
        let low = |place: usize| self.each.map(|each| each.low).or(self.lows.get(place).copied()).unwrap_or(nothing);
        let high = |place: usize| self.each.map(|each| each.high).or(self.highs.get(place).copied()).unwrap_or(nothing);
        let more = match (gather, self.each) {
            _ if room == 0 => return members,
            (Gather::Sum, Some(each)) => each.arith(Arith::Mul, Range::new(need as f64, room as f64)),
            (Gather::Sum, None) => {
                let sum = |values: &[f64], sign: f64| -> f64 {
                    let worthwhile = |(place, value): &(usize, &f64)| *place < need || *value * sign > 0.0;
                    values.iter().take(room).enumerate().take_while(worthwhile).map(|(_, value)| value).sum()
                };
                Range::new(sum(&self.lows, -1.0), sum(&self.highs, 1.0))
            }
            // Of `need` values, the least is no more than the `need`th highest.
            (Gather::Min | Gather::All, _) => Range::new(low(0), need.checked_sub(1).map_or(nothing, high)),
            (Gather::Max | Gather::Any, _) => Range::new(need.checked_sub(1).map_or(nothing, low), high(0)),
        };
        gather.join(members, more)
    }
}
