//! What no request can bring about on purpose: a panic, and a pool that stays full.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use stage::{Stage, Time};
use tokio::sync::RwLock;

use super::{Workload, WorldHandle, Worlds, WorldsOptions};
use crate::refusal::Result;
use crate::store::{ClockSetting, Durability, FleetNode, Store};

async fn world(folder: &tempfile::TempDir) -> Arc<WorldHandle> {
    let (path, node) = (folder.path().join("test.db"), FleetNode { url: String::new(), lease: Duration::ZERO });
    let store = Store::open(path.to_str().unwrap(), Durability::Relaxed, node).await.unwrap();
    let settings = WorldsOptions { clock_rate: 0.0, unload_after: Duration::MAX, max_worlds: 1 };
    let worlds = Worlds::start(Arc::new(store), Arc::default(), settings);
    worlds.create("w", Stage::new("w", 1, 1), ClockSetting::default(), None).await.unwrap();
    worlds.handle("w").unwrap()
}

fn pass_a_minute(stage: &mut Stage) -> Result<()> {
    stage.advance(Time::MINUTE, false);
    Ok(())
}

async fn now(handle: &Arc<WorldHandle>, workload: Workload) -> Result<Time> {
    handle.read(workload, |stage| Ok(stage.now())).await
}

#[tokio::test]
async fn a_panic_costs_one_request_and_what_it_had_changed() {
    let folder = tempfile::tempdir().unwrap();
    let handle = world(&folder).await;
    handle.write(pass_a_minute).await.unwrap();
    let failed = handle.write::<()>(|stage| pass_a_minute(stage).map(|()| panic!("a bug"))).await;
    assert_eq!(failed.unwrap_err().status(), 500);
    assert_eq!(handle.read::<()>(Workload::Search, |_| panic!("a bug")).await.unwrap_err().status(), 500);
    assert_eq!(now(&handle, Workload::Search).await.unwrap(), Time::MINUTE);
    handle.write(pass_a_minute).await.unwrap();
    assert_eq!(now(&handle, Workload::Quick).await.unwrap(), Time::MINUTE.times(2));
}

#[tokio::test]
async fn endless_previews_hold_up_nothing_but_previews() {
    let folder = tempfile::tempdir().unwrap();
    let handle = world(&folder).await;
    now(&handle, Workload::Quick).await.unwrap();
    let gate = Arc::new(RwLock::new(()));
    let closed = gate.write().await;
    let mut previews = Vec::new();
    let refusal = loop {
        let gate = gate.clone();
        let mut preview = handle
            .read(Workload::Search, move |stage| {
                drop(gate.blocking_read());
                Ok(stage.now())
            })
            .boxed();
        match tokio::task::unconstrained(&mut preview).now_or_never() {
            Some(outcome) => break outcome.unwrap_err(),
            None => previews.push(preview),
        }
    };
    assert_eq!((refusal.status(), previews.len() >= 256), (429, true));
    handle.write(pass_a_minute).await.unwrap();
    for workload in [Workload::Quick, Workload::Bulk] {
        assert_eq!(now(&handle, workload).await.unwrap(), Time::MINUTE);
    }
    drop(closed);
    for preview in previews {
        assert_eq!(preview.await.unwrap(), Time::ZERO);
    }
}
