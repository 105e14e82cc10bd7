//! `callboard serve`: start, run and stop.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use super::options::ServeFlags;
use super::{CommandFailure, lifetime, load, logs, say};
use crate::access::Tokens;
use crate::http::{self, Bodies, Forwarder, MAX_LISTENERS, Server, Watched};
use crate::metrics::Metrics;
use crate::routes;
use crate::store::{FleetNode, Store};
use crate::worlds::{Worlds, WorldsOptions};

/// How long requests under way have to finish. Whatever has been acknowledged is committed already.
const GRACE: Duration = Duration::from_secs(10);
const BACKLOG: u32 = 4096;

pub(super) async fn run(options: ServeFlags) -> Result<(), CommandFailure> {
    logs::start(options.log_format);
    let mut stop_requests = lifetime::stop_requests(options.exit_with_parent)?;
    // Each client takes a file descriptor, and the usual soft limit is 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(4 * MAX_LISTENERS as u64) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let (listener, server) = tokio::select! {
        started = start(&options) => started?,
        _ = stop_requests.recv() => return Ok(()),
    };

    let (stop, stopped) = oneshot::channel::<()>();
    let serving = tokio::spawn(http::serve(listener, routes::router(&server), stopped));

    let reason = stop_requests.recv().await;
    tracing::info!(reason, "stopping");
    server.worlds.stop();
    drop(stop);
    if timeout(GRACE, serving).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
    if timeout(GRACE, server.store.close()).await.is_err() {
        tracing::warn!("the database did not close in time");
    }
    Ok(())
}

async fn start(options: &ServeFlags) -> Result<(TcpListener, Arc<Server>), CommandFailure> {
    let listener =
        bind(&options.listen).await.map_err(|error| format!("cannot listen on {}: {error}", options.listen))?;
    let address = listener.local_addr()?;
    let own_url = format!("http://{}", reachable(address));
    let node = FleetNode { url: options.advertise.clone().unwrap_or(own_url.clone()), lease: options.lease };
    let store = Store::open(&options.database.db, options.durability, node).await;
    let store = Arc::new(store.map_err(|error| format!("cannot open the database: {error}"))?);
    let tokens = Tokens::follow(store.clone()).await?;
    if !address.ip().is_loopback() && !tokens.are_required() {
        Err(format!(
            "without a token, anyone who can reach {address} could change every world; listen on 127.0.0.1, or first \
             run `callboard token create NAME --scope designer` with the same --db"
        ))?;
    }
    if store.is_shared() && address.ip().is_unspecified() && options.advertise.is_none() {
        tracing::warn!(
            "other nodes will look for this one at {own_url}; give --advertise if they are on other machines"
        );
    }
    let metrics = Arc::new(Metrics::default());
    let settings = WorldsOptions {
        clock_rate: options.clock,
        unload_after: options.unload_after,
        max_worlds: options.max_worlds.into(),
    };
    let worlds = Worlds::start(store.clone(), metrics.clone(), settings);
    if store.is_shared() {
        tokio::spawn(load::take_offers(worlds.clone(), store.clone()));
    }
    let loaded = load::start(&worlds, &store, &options.content).await?;

    say(&format!("callboard ready at {own_url}"));
    say(&format!("  console  {own_url}/\n  API      {own_url}/docs/"));
    if let Some(id) = &loaded {
        say(&format!("  scenes   {own_url}/v1/worlds/{}/scenes", routes::in_path(id)));
    }
    let (bodies, origins) = (Bodies::new(usize::from(options.max_body) << 20), options.cors_origin.clone());
    let listeners = Arc::new(Semaphore::new(MAX_LISTENERS));
    let forwarder = store.is_shared().then(|| Forwarder::new(store.clone()));
    let watched =
        loaded.filter(|_| options.content.watch).map(|world| Watched { world, paths: options.content.load.clone() });
    Ok((listener, Arc::new(Server { store, worlds, tokens, metrics, bodies, listeners, origins, forwarder, watched })))
}

async fn bind(listen: &str) -> io::Result<TcpListener> {
    let addresses = tokio::net::lookup_host(listen).await?;
    let address = addresses.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Windows the same option would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// An address that a client on this machine can use.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
