//! What tools need in order to show a world to its designers, and to let them edit it.

pub(crate) mod draft;
pub(crate) mod fuzzy;
pub(crate) mod map;
pub(crate) mod outline;
pub(crate) mod publish;
pub(crate) mod texts;
pub(crate) mod timeline;
pub(crate) mod write_back;
