//! The director's routes.

mod ask;
mod plots;
mod steer;

use crate::http::{Route, Scope};

const DIRECTOR: &[Scope] = &[Scope::Director];

pub(crate) fn routes() -> Vec<Route> {
    [ask::routes(), steer::routes(), plots::routes()].into_iter().flatten().collect()
}
