//! Reads for tools that show a world to its designers.

pub(crate) mod draft;
pub(crate) mod map;
