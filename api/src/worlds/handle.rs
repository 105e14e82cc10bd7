//! One world's place in this process, whether or not it is in memory.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, watch};

use super::Services;
use super::loaded::{LoadedWorld, View};
use super::underway::Underway;

/// The most writes that may wait for one world.
const MAX_WAITING: usize = 1024;

/// The task that drives one world's clock.
#[derive(Default)]
pub(super) struct Driver {
    pub(super) running: AtomicBool,
    /// Held for a slice, and for a change of the setting. So no slice ends after a pause has been answered.
    pub(super) turn: Arc<tokio::sync::Mutex<()>>,
}

pub struct WorldHandle {
    pub(super) id: String,
    pub(super) services: Arc<Services>,
    pub(super) cell: Arc<tokio::sync::Mutex<Option<LoadedWorld>>>,
    pub(super) waiting: Semaphore,
    /// None while the world is not in memory.
    pub(super) view: watch::Sender<Option<View>>,
    pub(super) underway: Underway,
    pub(super) driver: Driver,
    changed: watch::Sender<()>,
    used: Mutex<Instant>,
}

impl WorldHandle {
    pub(super) fn new(id: &str, services: Arc<Services>) -> Arc<Self> {
        Arc::new(Self {
            id: id.into(),
            services,
            cell: Arc::default(),
            waiting: Semaphore::new(MAX_WAITING),
            view: watch::Sender::new(None),
            underway: Underway::default(),
            driver: Driver::default(),
            changed: watch::Sender::new(()),
            used: Mutex::new(Instant::now()),
        })
    }

    /// Abandons the write under way, if it is advancing the world's time.
    pub fn stop_advancing(&self) {
        self.underway.abandon_if(|write| write.job.progress().is_some());
    }

    /// Wakes after each commit, and when the world goes or the server stops. A world with listeners stays in memory.
    pub fn listen(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub(super) fn announce(&self) {
        self.changed.send_replace(());
    }

    pub(super) fn has_listeners(&self) -> bool {
        self.changed.receiver_count() > 0
    }

    pub(super) fn touch(&self) {
        *self.used.lock().expect("no holder panics") = Instant::now();
    }

    pub(super) fn idle_for(&self) -> Duration {
        self.used.lock().expect("no holder panics").elapsed()
    }
}
