//! What the routes that are written by hand share.

use stage::Node;
use stage::operations::{Endpoint, Workload};

use crate::http::Call;
use crate::refusal::Result;

/// That of an operation, for a route that serves it in a way of its own.
pub(super) fn endpoint(name: &str) -> Endpoint {
    authoring::OPERATIONS.find(name).expect("it is in the table").endpoint.clone()
}

/// Reads the call's body and parameters, off the executor since a body may be large.
pub(super) async fn read<T: Send + 'static>(call: Call, reader: fn(&Node) -> stage::Result<T>) -> Result<(T, Call)> {
    let worlds = call.server.worlds.clone();
    worlds.run(Workload::Quick, move || Ok((reader(&call.request()?)?, call))).await
}
