//! The one table of operations. The HTTP routes, the OpenAPI document, the C library and scenarios all come from it.

mod endpoint;
mod operation;
mod table;

pub use endpoint::{Describe, Endpoint, JSON, Method, SAVE, YAML};
pub use operation::{Handler, Operation, Operations, Workload, Writer};
pub use table::OPERATIONS;
