use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// An instant or a span of game time, in milliseconds. Sums saturate, so `NEVER` stays never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(i64);

const UNITS: [(&str, f64); 5] = [("d", 86_400.0), ("h", 3_600.0), ("m", 60.0), ("s", 1.0), ("ms", 0.001)];

impl Time {
    pub const ZERO: Self = Self(0);
    pub const TICK: Self = Self(1);
    pub const SECOND: Self = Self(1_000);
    pub const MINUTE: Self = Self(60_000);
    pub const HOUR: Self = Self(3_600_000);
    pub const DAY: Self = Self(86_400_000);
    /// Where a world's clock stops, far enough from `NEVER` that no sum with the present saturates.
    pub const LAST: Self = Self::SECOND.times(1_000_000_000_000);
    pub const NEVER: Self = Self(i64::MAX);

    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Rounds to the millisecond. Infinity gives `NEVER`.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1000.0).round() as i64)
    }

    pub const fn millis(self) -> i64 {
        self.0
    }

    pub fn seconds(self) -> f64 {
        if self == Self::NEVER { f64::INFINITY } else { self.0 as f64 / 1000.0 }
    }

    pub const fn times(self, factor: i64) -> Self {
        Self(self.0.saturating_mul(factor))
    }

    /// The share that is left after this span of something that halves in each `half_life`.
    pub fn decay(self, half_life: Self) -> f64 {
        libm::exp2(-self.seconds() / half_life.seconds())
    }

    pub fn day(self) -> i64 {
        self.0.div_euclid(Self::DAY.0)
    }

    /// 0 is Monday.
    pub fn weekday(self) -> i64 {
        self.day().rem_euclid(7)
    }

    pub fn of_day(self) -> Self {
        Self(self.0.rem_euclid(Self::DAY.0))
    }

    /// The first multiple of `period` after this instant: a time that does not depend on step sizes.
    pub fn next_multiple(self, period: Self) -> Self {
        let period = period.0.max(1);
        Self((self.0.div_euclid(period).saturating_add(1)).saturating_mul(period))
    }

    /// The seconds in `90`, `90s`, `1.5h` or `1h30m`.
    pub fn parse_seconds(text: &str) -> Option<f64> {
        let mut rest = text.trim();
        if let Ok(seconds) = rest.parse::<f64>() {
            return seconds.is_finite().then_some(seconds);
        }
        let mut total = None;
        while !rest.is_empty() {
            let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
            let tail = tail.trim_start();
            let (unit, tail) = tail.split_at(tail.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(tail.len()));
            let scale = UNITS.iter().find(|(name, _)| *name == unit)?.1;
            total = Some(total.unwrap_or(0.0) + number.parse::<f64>().ok()? * scale);
            rest = tail.trim_start();
        }
        total
    }

    /// A time of day such as `8:00`, `08:00:30` or `24:00`.
    pub(crate) fn parse_clock(text: &str) -> Option<Self> {
        let part =
            |p: &str| (matches!(p.len(), 1 | 2) && p.bytes().all(|b| b.is_ascii_digit())).then(|| p.parse().ok())?;
        let parts: Vec<i64> = text.trim().split(':').map(part).collect::<Option<_>>()?;
        let (hours, minutes, seconds) = match parts[..] {
            [hours, minutes] => (hours, minutes, 0),
            [hours, minutes, seconds] => (hours, minutes, seconds),
            _ => return None,
        };
        let time = Self::SECOND.times(hours * 3600 + minutes * 60 + seconds);
        (minutes < 60 && seconds < 60 && time <= Self::DAY).then_some(time)
    }

    /// As an instant: `day 2, 08:30:00`.
    pub fn clock(self) -> String {
        let seconds = self.of_day().0 / 1000;
        format!("day {}, {:02}:{:02}:{:02}", self.day(), seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

/// As a span, in the largest unit that divides it: `90s`, `2h`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.seconds();
        let (unit, scale) =
            UNITS[..3].iter().find(|(_, scale)| seconds != 0.0 && seconds % scale == 0.0).unwrap_or(&UNITS[3]);
        write!(f, "{}{unit}", seconds / scale)
    }
}

impl Add for Time {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
