//! Long work that another thread can follow, and abandon.
//!
//! Abandoned work unwinds from its next `checkpoint`, so it leaves no half answer for anyone to mistake for a whole one.
//! It must therefore own what it changes, such as a clone of a world.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use super::Time;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Job>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct Job {
    abandoned: AtomicBool,
    /// The game time that it has reached and is going to, in milliseconds.
    progress: [AtomicI64; 2],
}

/// Why a job has no result.
#[derive(Debug, PartialEq, Eq)]
pub enum Unfinished {
    Abandoned,
    Panicked,
}

impl Job {
    /// Does `work` on this thread, as this job.
    pub fn run<T>(self: &Arc<Self>, work: impl FnOnce() -> T) -> Result<T, Unfinished> {
        let outer = CURRENT.replace(Some(self.clone()));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            checkpoint();
            work()
        }));
        CURRENT.set(outer);
        outcome.map_err(|cause| cause.downcast().map_or(Unfinished::Panicked, |cause| *cause))
    }

    pub fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
    }

    /// The game time that it has reached and the time that it is going to, while it is advancing a world.
    pub fn progress(&self) -> Option<(Time, Time)> {
        let [now, end] = self.progress.each_ref().map(|time| Time::from_millis(time.load(Relaxed)));
        (now < end).then_some((now, end))
    }
}

/// Ends this thread's job here if it has been abandoned. Every loop that can run for long passes one.
pub fn checkpoint() {
    if CURRENT.with_borrow(|job| job.as_ref().is_some_and(|job| job.abandoned.load(Relaxed))) {
        resume_unwind(Box::new(Unfinished::Abandoned));
    }
}

pub fn report_progress(now: Time, end: Time) {
    CURRENT.with_borrow(|job| {
        job.iter()
            .flat_map(|job| job.progress.iter().zip([now, end]))
            .for_each(|(to, time)| to.store(time.millis(), Relaxed));
    });
}
