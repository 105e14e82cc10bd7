//! Accepting connections, and dropping those that never finish a request's head.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::TcpListener;
use tokio::net::tcp::OwnedReadHalf;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

/// How long a request's head may take from its first byte.
const HEAD: Duration = Duration::from_secs(30);
/// How long a connection may wait for a request. It is far longer, since some clients do not notice a closed one.
const IDLE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, PartialEq)]
enum ConnectionState {
    Idle,
    ReadingHead,
    Answering,
}

/// Notes the first byte after a reply.
struct WatchedReader(OwnedReadHalf, Arc<watch::Sender<ConnectionState>>);

impl AsyncRead for WatchedReader {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let polled = Pin::new(&mut self.0).poll_read(context, buffer);
        if buffer.filled().len() > before && *self.1.borrow() == ConnectionState::Idle {
            self.1.send_replace(ConnectionState::ReadingHead);
        }
        polled
    }
}

/// Ends once a head has taken too long.
async fn head_is_overdue(mut states: watch::Receiver<ConnectionState>) {
    loop {
        let limit = if *states.borrow_and_update() == ConnectionState::ReadingHead { HEAD } else { Duration::MAX };
        if !matches!(timeout(limit, states.changed()).await, Ok(Ok(()))) {
            return;
        }
    }
}

/// Serves until `stopped` is dropped, and then until the requests under way are answered.
pub async fn serve(mut listener: TcpListener, router: Router, mut stopped: oneshot::Receiver<()>) {
    let connections = GracefulShutdown::new();
    loop {
        let stream = tokio::select! {
            (stream, _) = Listener::accept(&mut listener) => stream,
            _ = &mut stopped => break,
        };
        let _ = stream.set_nodelay(true);
        let ((reader, writer), state) = (stream.into_split(), Arc::new(watch::Sender::new(ConnectionState::Idle)));
        let (overdue, router) = (head_is_overdue(state.subscribe()), TowerToHyperService::new(router.clone()));
        let stream = TokioIo::new(tokio::io::join(WatchedReader(reader, state.clone()), writer));
        let service = service_fn(move |request| {
            state.send_replace(ConnectionState::Answering);
            let (reply, state) = (router.call(request), state.clone());
            async move { reply.await.inspect(|_| _ = state.send_replace(ConnectionState::Idle)) }
        });
        let connection =
            http1::Builder::new().timer(TokioTimer::new()).header_read_timeout(IDLE).serve_connection(stream, service);
        let connection = connections.watch(connection);
        tokio::spawn(async move {
            tokio::select! {
                _ = connection => {}
                () = overdue => {}
            }
        });
    }
    drop(listener);
    connections.shutdown().await;
}
