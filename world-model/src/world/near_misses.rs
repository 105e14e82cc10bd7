//! Tags and texts that nobody has, but that are one slip from what somebody has.

use std::collections::BTreeSet;

use super::{Change, World};
use crate::base::{Name, Type};
use crate::document::slip_for;
use crate::schema::AttrId;

/// How many entities are looked at for the values of an attribute.
const MOST_SAMPLED: usize = 10_000;

impl World {
    /// Whether this is the attribute's default, or anybody's value of it.
    pub fn anyone_has_text(&self, attribute: AttrId, text: &Name) -> bool {
        self.having(attribute, text, 0).is_none()
    }

    /// The values of a text attribute, among the first entities.
    pub fn sample_texts(&self, attribute: AttrId) -> BTreeSet<Name> {
        let values = self.everyone().iter().take(MOST_SAMPLED).map(|entity| self.attr(entity, attribute));
        let values = values.chain([self.schema.attribute(attribute).default.clone()]);
        values.filter_map(|value| value.text().cloned()).collect()
    }

    /// Whether a change would give somebody a tag or a text that is probably misspelt.
    pub fn would_write_a_slip(&self, change: &Change) -> bool {
        let Change::Update(update) = change else { return false };
        let is_slip = |tag: &Name| self.tagged(tag).is_empty() && slip_for(tag, self.tags_in_use()).is_some();
        let mut texts = update.attrs.iter().filter_map(|(name, value)| {
            let id = self.schema.attribute_id(name).filter(|id| self.schema.attribute(*id).ty == Type::Text)?;
            Some((id, Name::new(value.as_str()?)))
        });
        update.add_tags.iter().any(is_slip)
            || texts
                .any(|(id, text)| !self.anyone_has_text(id, &text) && slip_for(&text, self.sample_texts(id)).is_some())
    }
}
