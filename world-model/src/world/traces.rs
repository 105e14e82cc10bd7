//! What has happened where: the amounts that statements add to an influence map, each fading by itself.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::undo::Undo;
use super::{Aspect, Expiry, Limit, LimitReached, World};
use crate::base::{Name, Pos, Time, mix};

/// Traces are kept by squares of this side.
const SQUARE: f64 = 64.0;
/// A trace that has faded to this is dropped.
const FAINTEST: f64 = 0.001;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Trace {
    map: Name,
    pos: Pos,
    /// As it was at `since`.
    amount: f64,
    since: Time,
    half_life: Time,
}

impl Trace {
    fn at(&self, now: Time) -> f64 {
        self.amount * (now - self.since).decay(self.half_life)
    }

    fn end(&self) -> Time {
        let halvings = libm::log2(self.amount.abs().max(FAINTEST) / FAINTEST);
        if self.half_life == Time::NEVER {
            Time::NEVER
        } else {
            self.since + Time::from_seconds(halvings * self.half_life.seconds()) + Time::TICK
        }
    }

    pub fn first_end(traces: &[Self]) -> Time {
        traces.iter().map(Self::end).min().unwrap_or(Time::NEVER)
    }
}

fn key(map: &Name, x: i64, y: i64) -> u64 {
    mix(mix(map.digest(), x as u64), y as u64) >> 1
}

impl World {
    /// The traces on a map, each falling evenly to 0 at `radius`, added up at a point. Also how many were looked at.
    pub fn traces_at(&self, map: &Name, pos: Pos, radius: f64) -> (f64, usize) {
        let (low, high, all) = (pos.cell(SQUARE, -radius), pos.cell(SQUARE, radius), &self.extras.traces);
        let (mut sum, mut count) = (0.0, 0);
        let mut add = |traces: &Arc<Vec<Trace>>| {
            count += traces.len();
            let near = traces.iter().filter(|trace| trace.map == *map && trace.pos.dist(pos) < radius);
            sum += near.map(|trace| trace.at(self.now) * (1.0 - trace.pos.dist(pos) / radius)).sum::<f64>();
        };
        if (high[0] - low[0] + 1).saturating_mul(high[1] - low[1] + 1) > all.len() as i64 {
            all.values().for_each(&mut add);
        } else {
            let squares = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |y| key(map, x, y)));
            squares.filter_map(|key| all.get(&key)).for_each(&mut add);
        }
        (sum, count)
    }

    pub(crate) fn has_traces(&self) -> bool {
        !self.extras.traces.is_empty()
    }

    /// A trace within `grain` takes the amount in, so a busy spot needs no more room than a quiet one.
    pub(crate) fn add_trace(
        &mut self,
        map: &Name,
        pos: Pos,
        amount: f64,
        grain: f64,
        half_life: Time,
    ) -> Result<(), LimitReached> {
        let [x, y, _] = pos.cell(SQUARE, 0.0);
        let (key, now) = (key(map, x, y), self.now);
        let mut traces = self.extras.traces.get(&key).map_or_else(Vec::new, |traces| traces.to_vec());
        Limit::TRACES.check(self.extras.traces.len(), self)?;
        let near = traces.iter().position(|trace| trace.map == *map && trace.pos.dist(pos) <= grain.max(1.0));
        let (pos, before) = near.map(|at| traces.remove(at)).map_or((pos, 0.0), |old| (old.pos, old.at(now)));
        traces.push(Trace {
            map: map.clone(),
            pos,
            amount: (before + amount).clamp(-1e12, 1e12),
            since: now,
            half_life,
        });
        self.set_traces(key, Some(Arc::new(traces)));
        Ok(())
    }

    pub(super) fn drop_faint_traces(&mut self, key: u64) {
        let all = self.extras.traces.get(&key).into_iter().flat_map(|traces| traces.iter());
        let left: Vec<_> = all.filter(|trace| trace.end() > self.now).cloned().collect();
        self.set_traces(key, (!left.is_empty()).then(|| Arc::new(left)));
    }

    pub(super) fn set_traces(&mut self, key: u64, traces: Option<Arc<Vec<Trace>>>) {
        let before = self.extras.traces.get(&key).cloned();
        let [was, is] =
            [&before, &traces].map(|traces| traces.as_ref().map_or(Time::NEVER, |all| Trace::first_end(all)));
        self.expiries.shift(Expiry::Traces(key), was, is);
        self.extras.traces.set(&key, traces);
        self.touch_global(Aspect::TRACES);
        self.remember(|| Undo::Traces(key, before));
    }
}
