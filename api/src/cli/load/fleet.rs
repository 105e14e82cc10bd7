//! Files for a world that another node owns. They go to it through the database, which needs no token.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::merge::{Delivery, MergeReport};
use crate::random;
use crate::refusal::Result;
use crate::store::{OfferedFiles, Store};
use crate::worlds::Worlds;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// The owner may be frozen, or of a release that takes no offers.
const PATIENCE: Duration = Duration::from_secs(15);
const UNANSWERED: &str = "the world's owner has not taken the files yet; it or the next owner will merge them";

/// Hands the files to the world's owner, and waits to hear what came of them.
pub(super) async fn offer(store: &Store, world: &str, delivery: &Delivery) -> Result<MergeReport> {
    let files = serde_json::to_vec(delivery).expect("it has text keys only");
    let (offer, deadline) = (OfferedFiles { id: random::key(), world: world.into(), files }, Instant::now() + PATIENCE);
    store.offer(&offer).await?;
    while Instant::now() < deadline {
        if let Some(answer) = store.take_answer(offer.id).await? {
            return Ok(serde_json::from_slice(&answer).unwrap_or_else(unreadable));
        }
        sleep(LOOK_EVERY / 5).await;
    }
    Ok(MergeReport::warning(UNANSWERED))
}

fn unreadable(error: serde_json::Error) -> MergeReport {
    MergeReport::refusal(format!("the world's owner is of another release: {error}"))
}

/// Merges what other nodes offer, for as long as the server runs.
pub(in crate::cli) async fn take_offers(worlds: Arc<Worlds>, store: Arc<Store>) {
    while !worlds.is_stopping() {
        if !take_offer(&worlds, &store).await.unwrap_or(false) {
            sleep(LOOK_EVERY).await;
        }
    }
}

/// False if there is none.
async fn take_offer(worlds: &Worlds, store: &Store) -> Result<bool> {
    let Some(OfferedFiles { id, world, files }) = store.next_offer().await? else { return Ok(false) };
    let report = match serde_json::from_slice::<Delivery>(&files) {
        Ok(delivery) => match Arc::new(delivery).merge_into(worlds, &world).await {
            Err(refusal) if matches!(refusal.status(), 307 | 429 | 503) => return Err(refusal),
            outcome => outcome.unwrap_or_else(|refusal| MergeReport::refusal(refusal.to_string())),
        },
        Err(error) => unreadable(error),
    };
    // The sender may no longer be listening.
    if let Err(refusal) = report.tell(&world) {
        tracing::warn!(world, "another node's files are not applied: {refusal}");
    }
    store.answer_offer(id, &serde_json::to_vec(&report).expect("it has text keys only")).await?;
    Ok(true)
}
