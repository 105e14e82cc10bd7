use crate::base::{Name, Time};
use crate::document::forms::{Flag, Number, Period};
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
        /// Weights are clamped to this.
        min: Number = f64::MIN,
        /// Weights are clamped to this.
        max: Number = f64::MAX,
        /// A weight halves in this time.
        half_life: Period = Time::NEVER,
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
    pub min: f64,
    pub max: f64,
    pub half_life: Time,
}

impl LinkType {
    pub(super) fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let LinkTypeKeys { symmetric, exclusive, acyclic, expires, min, max, half_life, .. } = Keys::of(node, diags);
        if min > max {
            diags.error(node, "out_of_range", format!("`min` ({min}) is above `max` ({max})")).hint("swap them");
        }
        if symmetric && acyclic {
            diags
                .error(node, "contradiction", "a symmetric link leads back at once, so it cannot be acyclic")
                .hint("keep one of the two");
        }
        Self { name: name.clone(), symmetric, exclusive, acyclic, expires, min: min.min(max), max, half_life }
    }

    #[inline]
    pub fn fades(&self) -> bool {
        self.half_life != Time::NEVER
    }

    /// Adding 0 turns -0 into 0, so that equal states have equal records.
    pub fn clamp(&self, weight: f64) -> f64 {
        weight.clamp(self.min, self.max) + 0.0
    }
}
