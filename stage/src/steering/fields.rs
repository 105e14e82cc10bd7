//! Parts that several of the director's requests have.

use world_model::world::read_literal;
use world_model::{Diagnostics, Fields, Name, Node, Time, Type, Value};

use crate::requests::{Page, read};
use crate::{Outcome, Stage};

impl Stage {
    /// A map of literals. An entity is its id, which stays text until it is bound.
    pub(super) fn read_values(
        &self,
        fields: &mut Fields,
        key: &'static str,
        diags: &mut Diagnostics,
    ) -> Vec<(Name, Value)> {
        let entries = fields.entries(key, diags).iter();
        let literals = entries.filter_map(|entry| Some((entry.key(), read_literal(entry, &Type::Unknown, diags)?)));
        literals.filter_map(|(name, json)| Some((name, self.world.from_json(&json, &Type::Unknown)?))).collect()
    }
}

/// A game time that is not before `earliest`, or a time of day for the first such from then on.
pub(super) fn read_instant(node: &Node, earliest: Time, diags: &mut Diagnostics) -> Option<Time> {
    if node.spelling().is_some_and(|text| text.contains(':')) {
        let that_day = earliest - earliest.of_day() + node.clock(diags)?;
        return Some(if that_day < earliest { that_day + Time::DAY } else { that_day });
    }
    let time = node.duration(diags)?;
    if time < earliest {
        let hint = format!("this is a game time, not a span: use {} or later", earliest.seconds());
        diags.error(node, "out_of_range", format!("{} is too early", time.seconds())).hint(hint);
    }
    Some(time)
}

/// Reads a request that is only paging, and gives one page of things that are ordered by name.
pub(super) fn page_by_name<'a, T>(
    request: &Node,
    all: impl Iterator<Item = (&'a Name, T)>,
) -> Outcome<(Vec<T>, Option<Name>)> {
    let (page, after) = read(request, |fields, diags| {
        let page = Page::read(fields, diags);
        let after = page.after.and_then(|node| node.text(diags));
        Some((page, after))
    })?;
    let (found, next) = page.take(all.filter(|(name, _)| Some(*name) > after.as_ref()), |(name, _)| (*name).clone());
    Ok((found.into_iter().map(|(_, item)| item).collect(), next))
}
