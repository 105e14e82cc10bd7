//! Clocks and statistics. Times are in seconds.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;

use crate::machine;

static CPU_TIME: AtomicBool = AtomicBool::new(false);

pub fn use_cpu_time() {
    CPU_TIME.store(true, Ordering::Relaxed);
}

/// Times work that may wait for another process.
pub fn wall<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let began = Instant::now();
    let result = black_box(work()?);
    Ok((result, began.elapsed().as_secs_f64()))
}

/// Times work that this thread does.
pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let cpu = || CPU_TIME.load(Ordering::Relaxed).then(machine::thread_time).flatten();
    let began = cpu();
    let (result, seconds) = wall(work)?;
    Ok((result, cpu().zip(began).map_or(seconds, |(now, began)| (now - began).as_secs_f64())))
}

/// The mean time of `work`, repeated for at least `seconds`. The clock is read ever more rarely, so it adds nothing.
pub fn mean_over<T>(seconds: f64, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let (mut total, mut repeats) = (0.0, 0_u64);
    while total < seconds {
        let batch = repeats.max(1);
        total += timed(|| (0..batch).try_for_each(|_| work().map(|result| drop(black_box(result)))))?.1;
        repeats += batch;
    }
    Ok(total / repeats as f64)
}

#[derive(Clone, Default)]
pub struct Samples(pub Vec<f64>);

impl Samples {
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    pub fn mean(&self) -> f64 {
        self.total() / self.0.len() as f64
    }

    pub fn geometric_mean(&self) -> f64 {
        (self.0.iter().map(|sample| sample.ln()).sum::<f64>() / self.0.len() as f64).exp()
    }

    /// By nearest rank: 0 is the least and 100 the greatest.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get((sorted.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(f64::NAN)
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(samples: I) -> Self {
        Self(samples.into_iter().collect())
    }
}
