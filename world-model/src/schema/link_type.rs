use crate::base::{Name, Time};
use crate::document::{Diagnostics, Node};

/// A declared kind of link, and its traits.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkType {
    pub name: Name,
    /// One link, seen from both ends.
    pub symmetric: bool,
    /// An entity has at most one such link going out; a new one replaces it.
    pub exclusive: bool,
    /// A link that would close a circle is refused.
    pub acyclic: bool,
    /// How long a link lasts unless it says otherwise; `Time::NEVER` for ever.
    pub expires: Time,
}

impl LinkType {
    pub(super) fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let [symmetric, exclusive, acyclic] = ["symmetric", "exclusive", "acyclic"]
            .map(|key| fields.get(key).and_then(|n| n.bool(diags)).unwrap_or(false));
        let expires = fields.get("expires").and_then(|n| n.period(diags)).unwrap_or(Time::NEVER);
        fields.finish(diags);
        if symmetric && acyclic {
            diags
                .error(node, "contradiction", "a symmetric link leads back at once, so it cannot be acyclic")
                .hint("keep one of the two");
        }
        Self { name: name.clone(), symmetric, exclusive, acyclic, expires }
    }
}
