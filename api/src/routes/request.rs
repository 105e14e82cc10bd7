//! Reading the few requests that the server answers itself, in the way that `stage` reads the rest.

use stage::{Diagnostics, Fields, Node, Problem};

use crate::http::{Call, Lane};
use crate::refusal::Result;

/// Reads the call's body and parameters, off the executor since a body may be large. Unknown keys are mistakes.
pub(super) async fn read<T: Send + 'static>(
    call: Call,
    reader: fn(&mut Fields, &mut Diagnostics) -> Option<T>,
) -> Result<(Call, T)> {
    let worlds = call.server.worlds.clone();
    worlds
        .run(Lane::Quick, move || Ok((fields(&call.request()?, reader)?, call)))
        .await
        .map(|(read, call)| (call, read))
}

pub(super) fn fields<T>(request: &Node, reader: fn(&mut Fields, &mut Diagnostics) -> Option<T>) -> Result<T> {
    let mut diags = Diagnostics::default();
    let mut fields = request.fields(&mut diags);
    let read = reader(&mut fields, &mut diags);
    fields.finish(&mut diags);
    Ok(read.filter(|_| !diags.has_errors()).ok_or_else(|| Problem::invalid(diags))?)
}
