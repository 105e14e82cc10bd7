//! What happens to worlds that nobody asks about.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::time::sleep;

use super::guard::WorldGuard;
use super::{WorldHandle, Worlds};

const UNLOAD_EVERY: Duration = Duration::from_millis(500);
const ADOPT_EVERY: Duration = Duration::from_secs(2);

/// Unloads idle worlds, so that any node may take them, and those whose lease is lost.
pub(super) async fn unload_idle(worlds: Arc<Worlds>) {
    loop {
        sleep(UNLOAD_EVERY).await;
        worlds.all().into_iter().for_each(unload_if_idle);
        let is_vacant = |handle: &Arc<WorldHandle>| {
            Arc::strong_count(handle) == 1 && handle.cell.try_lock().is_ok_and(|cell| cell.is_none())
        };
        worlds.handles.lock().expect("no holder panics").retain(|_, handle| !is_vacant(handle));
    }
}

fn unload_if_idle(handle: Arc<WorldHandle>) {
    let Ok(cell) = handle.cell.clone().try_lock_owned() else { return };
    let Some(lease) = cell.as_ref().map(|loaded| loaded.lease.clone()) else { return };
    let in_use = handle.driver.running.load(SeqCst)
        || handle.has_listeners()
        || handle.idle_for() < handle.services.settings.unload_after;
    if in_use && lease.is_held() {
        return;
    }
    let mut guard = WorldGuard { handle, cell };
    tokio::spawn(async move {
        guard.evict();
        match guard.services().store.release(&lease).await {
            Ok(()) => tracing::info!(world = guard.handle.id, "unloaded"),
            Err(error) => tracing::warn!(world = guard.handle.id, %error, "unloaded, but still this node's"),
        }
    });
}

/// Loads the worlds whose clock should run, after a start or another node's death.
pub(super) async fn adopt_running(worlds: Arc<Worlds>) {
    let (services, mut unreadable) = (&worlds.services, HashSet::new());
    while !worlds.is_stopping() {
        for id in services.store.unattended(services.settings.clock_rate).await.unwrap_or_default() {
            let Some(handle) = worlds.handle(&id).ok().filter(|_| !unreadable.contains(&id)) else { continue };
            let loaded = handle.with_guard(|mut guard| async move { guard.loaded().await.map(drop) }).await;
            if loaded.is_err_and(|refusal| matches!(refusal.status(), 409 | 500)) {
                unreadable.insert(id);
            }
        }
        sleep(ADOPT_EVERY).await;
    }
}
