use crate::base::{Name, Time};
use crate::document::forms::{Flag, Period};
use crate::document::{Diagnostics, Keys, Node};

crate::keys! {
    pub struct LinkTypeKeys {
        /// One link, seen from both ends.
        symmetric: Flag = false,
        /// An entity has at most one, and a new one replaces it.
        exclusive: Flag = false,
        /// A link that would close a circle is refused.
        acyclic: Flag = false,
        /// How long such a link lasts.
        expires: Period = Time::NEVER,
    }
}

/// A declared kind of link, and its traits.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkType {
    pub name: Name,
    pub symmetric: bool,
    pub exclusive: bool,
    pub acyclic: bool,
    pub expires: Time,
}

impl LinkType {
    pub(super) fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let LinkTypeKeys { symmetric, exclusive, acyclic, expires, .. } = Keys::of(node, diags);
        if symmetric && acyclic {
            diags
                .error(node, "contradiction", "a symmetric link leads back at once, so it cannot be acyclic")
                .hint("keep one of the two");
        }
        Self { name: name.clone(), symmetric, exclusive, acyclic, expires }
    }
}
