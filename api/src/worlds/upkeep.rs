//! What happens to worlds that nobody asks about.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::desk::Desk;
use super::{Slot, Worlds};

const UNLOAD_EVERY: Duration = Duration::from_millis(500);
const ADOPT_EVERY: Duration = Duration::from_secs(2);

/// Unloads idle worlds, so that any node may take them, and those whose lease is lost.
pub(super) async fn unload_idle(worlds: Arc<Worlds>) {
    loop {
        sleep(UNLOAD_EVERY).await;
        worlds.all().into_iter().for_each(unload_if_idle);
        let is_vacant = |slot: &Arc<Slot>| {
            Arc::strong_count(slot) == 1 && slot.seat.try_lock().is_ok_and(|seat| seat.resident.is_none())
        };
        worlds.slots.lock().expect("no holder panics").retain(|_, slot| !is_vacant(slot));
    }
}

fn unload_if_idle(slot: Arc<Slot>) {
    let Ok(seat) = slot.seat.clone().try_lock_owned() else { return };
    let Some(lease) = seat.resident.as_ref().map(|resident| resident.lease.clone()) else { return };
    let in_use = seat.ticking || slot.has_listeners() || slot.idle_for() < slot.services.settings.unload_after;
    if in_use && lease.is_held() {
        return;
    }
    let mut desk = Desk { slot, seat };
    tokio::spawn(async move {
        desk.evict();
        match desk.services().store.release(&lease).await {
            Ok(()) => tracing::info!(world = desk.slot.id, "unloaded"),
            Err(error) => tracing::warn!(world = desk.slot.id, %error, "unloaded, but still this node's"),
        }
    });
}

/// Loads the worlds whose clock should run, after a start or another node's death.
pub(super) async fn adopt_running(worlds: Arc<Worlds>) {
    let (services, mut unreadable) = (&worlds.services, HashSet::new());
    while !worlds.is_stopping() {
        for id in services.store.unattended(services.settings.clock_rate).await.unwrap_or_default() {
            let Some(slot) = worlds.slot(&id).ok().filter(|_| !unreadable.contains(&id)) else { continue };
            let loaded = slot.at_desk(|mut desk| async move { desk.resident().await.map(drop) }).await;
            if loaded.is_err_and(|refusal| matches!(refusal.status(), 409 | 500)) {
                unreadable.insert(id);
            }
        }
        sleep(ADOPT_EVERY).await;
    }
}
