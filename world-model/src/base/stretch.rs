use super::{Pos, Time};

/// One straight part of a walk, at an even pace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub from: Pos,
    pub since: Time,
    pub to: Pos,
    pub until: Time,
}

impl Stretch {
    /// The point reached. It is exactly `to` from `until` on.
    #[inline]
    pub fn at(&self, time: Time) -> Pos {
        if time >= self.until {
            return self.to;
        }
        let (gone, whole) = ((time - self.since).millis().max(0), (self.until - self.since).millis().max(1));
        self.from.towards(self.to, gone as f64 / whole as f64)
    }

    /// Cuts the stretch into equal pieces of at most `length`. Gives the middle of the piece that `time` falls in, and
    /// when the next piece begins. The end is a piece of its own, which lasts.
    pub(crate) fn piece(&self, time: Time, length: f64) -> (Pos, Time) {
        if time >= self.until {
            return (self.to, Time::NEVER);
        }
        let whole = (self.until - self.since).millis().max(1);
        let span = ((whole as f64 / (self.from.dist(self.to) / length).ceil().max(1.0)) as i64).max(1);
        let start = self.since + Time::from_millis((time - self.since).millis().max(0) / span * span);
        let end = start + Time::from_millis(span);
        // A piece of one millisecond can be of any length, but is only ever seen at its start.
        (self.at(start + Time::from_millis(span / 2)), end.min(self.until))
    }
}
