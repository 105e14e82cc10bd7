//! How every list is paged.

use world_model::document::forms::{Text, Unread, Whole};
use world_model::{Diagnostics, EntityId, Name, Node};

use crate::problem::Result;
use crate::reading::read_with;

pub(crate) const LARGEST_PAGE: i64 = 1000;

world_model::keys! {
    pub struct PageRequest {
        /// The most items. Default 1,000, which is also the most that are given.
        limit: Whole<1> = LARGEST_PAGE,
        /// The `next` of the page before.
        after: Unread<Text>,
    }
}

impl<'n> PageRequest<'n> {
    pub fn size(&self) -> usize {
        self.limit.min(LARGEST_PAGE) as usize
    }

    /// An empty `after` counts as none.
    fn after(&self) -> Option<&'n Node> {
        self.after.filter(|after| after.spelling().is_none_or(|text| !text.is_empty()))
    }

    /// `after`, for a list that is ordered by a number.
    pub fn after_number(&self, diags: &mut Diagnostics) -> Option<u64> {
        self.after()?.whole(0, i64::MAX, diags).map(|number| number as u64)
    }

    /// `after`, for a list whose places have a spelling of their own, such as `example`.
    pub(crate) fn after_parsed<T>(
        &self,
        parse: fn(&str) -> Option<T>,
        example: &str,
        diags: &mut Diagnostics,
    ) -> Option<T> {
        let after = self.after()?;
        after.spelling().and_then(|text| parse(text)).or_else(|| after.expected("a page's `next`", example, diags))
    }

    /// Where to start, for a list of entities.
    pub(crate) fn first_entity(&self, diags: &mut Diagnostics) -> EntityId {
        EntityId::from_index(self.after_number(diags).map_or(0, |after| (after + 1).min(u64::from(u32::MAX)) as usize))
    }

    /// One page of `items`, and the key of its last if more follow.
    pub(crate) fn cut<T, K>(&self, items: impl Iterator<Item = T>, key: impl FnOnce(&T) -> K) -> (Vec<T>, Option<K>) {
        let mut page: Vec<_> = items.take(self.size() + 1).collect();
        let more = page.len() > self.size();
        page.truncate(self.size());
        let next = page.last().filter(|_| more).map(key);
        (page, next)
    }
}

/// Reads a request that is only paging, and gives one page of things that are ordered by name.
pub(crate) fn page_by_name<'a, T>(
    request: &Node,
    all: impl Iterator<Item = (&'a Name, T)>,
) -> Result<(Vec<T>, Option<Name>)> {
    let (after, page) =
        read_with(request, |page: PageRequest, diags| Some((page.after().and_then(|node| node.text(diags)), page)))?;
    let (found, next) = page.cut(all.filter(|(name, _)| Some(*name) > after.as_ref()), |(name, _)| (*name).clone());
    Ok((found.into_iter().map(|(_, item)| item).collect(), next))
}
