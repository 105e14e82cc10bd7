//! Passing a request on to the node that owns its world. A redirect would do, but most clients drop their token at one.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::header::{
    CONNECTION, CONTENT_LENGTH, CONTENT_TYPE, EXPECT, HOST, LOCATION, ORIGIN, TE, TRANSFER_ENCODING, UPGRADE,
};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use axum::response::Response;
use futures_util::StreamExt;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tokio::sync::Mutex;

use super::body::Received;
use crate::refusal::{Refusal, Result};
use crate::store::Store;
use crate::worlds::Worlds;

/// A request in which it is `true` is redirected instead. Nodes send it, so no request goes round in a circle.
pub(super) const REDIRECT: HeaderName = HeaderName::from_static("callboard-redirect");
/// The world may move while the request is on its way.
const MOST_HOPS: usize = 3;
const CONNECT_WITHIN: Duration = Duration::from_secs(2);
/// These are about one connection, or have been dealt with here.
const NOT_PASSED_ON: [HeaderName; 7] = [CONNECTION, EXPECT, HOST, ORIGIN, TE, TRANSFER_ENCODING, UPGRADE];

/// How often a request that waits looks whether the owner still has its lease.
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub struct Forwarder {
    client: Client<HttpsConnector<HttpConnector>, Body>,
    nodes: Arc<LivingNodes>,
}

/// All the requests that wait share one look at the database.
struct LivingNodes {
    store: Arc<Store>,
    /// When it last looked, and the addresses, unless the database did not answer.
    latest: Mutex<(Instant, Option<Vec<String>>)>,
}

impl LivingNodes {
    /// Ends when the node with this URL has lost its lease. A frozen one keeps its connections open, and never answers.
    async fn lost(self: Arc<Self>, url: String) {
        loop {
            let since = Instant::now();
            tokio::time::sleep(LOOK_EVERY).await;
            let mut latest = self.latest.lock().await;
            if latest.0 <= since {
                *latest = (Instant::now(), self.store.living_nodes().await.ok());
            }
            let serves = |node: &String| url.strip_prefix(node).is_some_and(|path| path.starts_with('/'));
            if latest.1.as_ref().is_some_and(|nodes| !nodes.iter().any(serves)) {
                return;
            }
        }
    }
}

fn owner_lost() -> Refusal {
    Refusal::new(503, "owner_lost", "the node that owns this world did not answer")
}

/// What is kept of a request while this node tries it.
pub(super) struct KeptRequest {
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Arc<Received>,
}

struct KeptBody(Arc<Received>);

impl AsRef<[u8]> for KeptBody {
    fn as_ref(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl Forwarder {
    pub fn new(store: Arc<Store>) -> Self {
        let mut plain = HttpConnector::new();
        plain.enforce_http(false);
        plain.set_nodelay(true);
        plain.set_connect_timeout(Some(CONNECT_WITHIN));
        // So that a request to a machine that has vanished ends.
        plain.set_keepalive(Some(Duration::from_secs(10)));
        plain.set_keepalive_interval(Some(Duration::from_secs(2)));
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        // sqlx has built this provider already.
        #[allow(deprecated)]
        let tls = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let tls = tls.with_safe_default_protocol_versions().expect("ring has them");
        let tls = tls.with_root_certificates(roots).with_no_client_auth();
        let connector =
            HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1().wrap_connector(plain);
        Self {
            client: Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector),
            nodes: Arc::new(LivingNodes { store, latest: Mutex::new((Instant::now(), None)) }),
        }
    }

    /// The owner's reply. If this node has no way to it, the client is redirected, since it may have one.
    pub(super) async fn send(&self, mut url: String, request: KeptRequest, worlds: &Worlds) -> Result<Response> {
        let KeptRequest { method, mut headers, body } = request;
        NOT_PASSED_ON.iter().chain([&CONTENT_LENGTH]).for_each(|name| _ = headers.remove(name));
        headers.insert(REDIRECT, HeaderValue::from_static("true"));
        let body = Bytes::from_owner(KeptBody(body));
        for _ in 0..MOST_HOPS {
            let Ok(mut request) = Request::builder().method(&method).uri(&url).body(body.clone().into()) else { break };
            *request.headers_mut() = headers.clone();

            let reply = tokio::select! {
                reply = self.client.request(request) => reply,
                () = self.nodes.clone().lost(url.clone()) => return Err(owner_lost()),
                () = worlds.stopped(method != Method::GET) => return Err(Refusal::stopping()),
            };
            let (mut head, body) = match reply {
                Ok(reply) => reply.into_parts(),
                // An owner that refuses has stopped, and its world is about to be free.
                Err(error) if error.is_connect() && !is_refused(&error) => break,
                Err(_) => return Err(owner_lost()),
            };
            match head.headers.get(LOCATION).and_then(|location| location.to_str().ok()) {
                Some(location) if head.status == StatusCode::TEMPORARY_REDIRECT => url = location.into(),
                _ => {
                    NOT_PASSED_ON.iter().for_each(|name| _ = head.headers.remove(name));
                    let is_stream = head.headers.get(CONTENT_TYPE).is_some_and(|media| media == "text/event-stream");
                    let body = if is_stream {
                        let stream = Body::new(body).into_data_stream();
                        Body::from_stream(
                            stream.take_until(worlds.stopped(false)).take_until(self.nodes.clone().lost(url)),
                        )
                    } else {
                        Body::new(body)
                    };
                    return Ok(Response::from_parts(head, body));
                }
            }
        }
        Err(Refusal::Elsewhere(url))
    }
}

fn is_refused(error: &(dyn std::error::Error + 'static)) -> bool {
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    causes
        .any(|cause| cause.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::ConnectionRefused))
}
