//! The write that has a world now, and how other requests get past it.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use stage::Time;
use stage::job::Job;
use tokio::time::timeout;

/// How often a waiting request looks at the write that is in its way.
const LOOK_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Write {
    pub(super) job: Arc<Job>,
    /// For a slice of the server's clock: from when it gives way to any other write.
    pub(super) gives_way_at: Option<Instant>,
}

impl Write {
    pub(super) fn is_slice(&self) -> bool {
        self.gives_way_at.is_some()
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.gives_way_at.is_some_and(|time| time <= Instant::now())
    }
}

#[derive(Default)]
pub(super) struct Underway(Mutex<Option<Write>>);

/// Lasts as long as the write.
pub(super) struct Begun<'a>(&'a Underway);

impl Drop for Begun<'_> {
    fn drop(&mut self) {
        self.0.write().take();
    }
}

impl Underway {
    fn write(&self) -> MutexGuard<'_, Option<Write>> {
        self.0.lock().expect("no holder panics")
    }

    pub(super) fn begin(&self, write: Write) -> Begun<'_> {
        *self.write() = Some(write);
        Begun(self)
    }

    /// How far a step or a skip has got, and where it is going.
    pub(super) fn progress(&self) -> Option<(Time, Time)> {
        self.write().as_ref().filter(|write| !write.is_slice())?.job.progress()
    }

    pub(super) fn abandon_if(&self, test: fn(&Write) -> bool) {
        self.write().iter().filter(|write| test(write)).for_each(|write| write.job.abandon());
    }

    /// Waits for `turn`, and meanwhile abandons the writes that pass `test`.
    pub(super) async fn overtake<T>(&self, test: fn(&Write) -> bool, turn: impl Future<Output = T>) -> T {
        let mut turn = pin!(turn);
        loop {
            match timeout(LOOK_EVERY, &mut turn).await {
                Ok(turn) => return turn,
                Err(_) => self.abandon_if(test),
            }
        }
    }
}
