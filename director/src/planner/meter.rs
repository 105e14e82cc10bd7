use std::future::poll_fn;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

/// Counts work, in units of about one edge followed.
#[derive(Default)]
pub(super) struct Meter {
    pub spent: AtomicU64,
    pub allowed: AtomicU64,
}

impl Meter {
    /// Goes on once this much more is allowed.
    pub(super) async fn spend(&self, work: usize) {
        let spent = self.spent.fetch_add(work as u64, Relaxed) + work as u64;
        poll_fn(|_| if spent <= self.allowed.load(Relaxed) { Poll::Ready(()) } else { Poll::Pending }).await;
    }
}
