use utoipa::IntoParams;
use world_model::{Diagnostics, EntityId, Fields, Node};

const MOST: usize = 1000;

/// How every list is paged.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageRequest {
    /// Above 1,000 counts as 1,000.
    #[param(minimum = 1, default = 1000, nullable = false)]
    pub limit: Option<u32>,
    /// The `next` of the page before.
    #[param(nullable = false)]
    pub after: Option<String>,
}

/// The paging of one request.
pub(crate) struct Page<'n> {
    pub(crate) limit: usize,
    pub(crate) after: Option<&'n Node>,
}

impl<'n> Page<'n> {
    pub(crate) fn read(fields: &mut Fields<'n>, diags: &mut Diagnostics) -> Self {
        let limit = fields
            .get("limit")
            .and_then(|n| n.whole(1, i64::MAX, diags))
            .map_or(MOST, |limit| (limit as usize).min(MOST));
        Self { limit, after: fields.get("after").filter(|after| after.spelling().is_none_or(|text| !text.is_empty())) }
    }

    /// `after`, for a list that is ordered by a number.
    pub(crate) fn after_number(&self, diags: &mut Diagnostics) -> Option<u64> {
        self.after?.whole(0, i64::MAX, diags).map(|number| number as u64)
    }

    /// Where to start, for a list of entities.
    pub(crate) fn first_entity(&self, diags: &mut Diagnostics) -> EntityId {
        EntityId::from_index(self.after_number(diags).map_or(0, |after| (after + 1).min(u64::from(u32::MAX)) as usize))
    }

    /// One page of `items`, and the key of its last if more follow.
    pub(crate) fn take<T, K>(&self, items: impl Iterator<Item = T>, key: impl FnOnce(&T) -> K) -> (Vec<T>, Option<K>) {
        let mut page: Vec<_> = items.take(self.limit + 1).collect();
        let more = page.len() > self.limit;
        page.truncate(self.limit);
        let next = page.last().filter(|_| more).map(key);
        (page, next)
    }
}
