//! The starts that still count against a cooldown or a limit. Each is forgotten as soon as it no longer does.

use std::collections::BTreeMap;
use std::sync::Arc;

use world_model::base::{Key, RecordKey};
use world_model::world::Departed;
use world_model::{Agenda, EntitySet, OrdMap, Table, Time};

use super::rule_record::RuleRecord;
use super::starts_page::{CountedEntities, StartsPage};

/// How many starts each rule allows and how long one counts, by the rule's id.
type Windows = BTreeMap<u64, (usize, Time)>;

/// A rule's id, and those for whom it counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PacingKey(pub u64, pub CountedEntities);

/// A rule's id, and a number that orders its pages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PageId(u64, u64);

impl RecordKey for PageId {
    fn key(&self) -> Key<'_> {
        Key::Pair(self.0, self.1)
    }

    fn from_key(key: &Key) -> Option<Self> {
        if let Key::Pair(rule, number @ ..0x4000_0000_0000_0000) = *key { Some(Self(rule, number)) } else { None }
    }
}

/// What one rule's starts, or running scenes, add up to.
#[derive(Clone, Default)]
pub(super) struct RuleTotals {
    /// The entities with a start of their own.
    started: EntitySet,
    /// Those among them who may have no more, which is what casting asks most.
    pub spent: EntitySet,
    /// All starts but those that `started` stands for.
    further: OrdMap<CountedEntities, usize>,
}

impl RuleTotals {
    pub fn count(&self, whom: &CountedEntities) -> usize {
        let first = matches!(whom[..], [entity] if self.started.contains(entity));
        usize::from(first) + self.further.get(whom).copied().unwrap_or(0)
    }

    pub fn add(&mut self, whom: &CountedEntities, change: isize, allowed: usize) {
        let mut count = self.count(whom).saturating_add_signed(change);
        if let [entity] = whom[..] {
            self.started.set(entity, count > 0);
            self.spent.set(entity, count >= allowed.max(1));
            count = count.saturating_sub(1);
        }
        if count > 0 {
            self.further.insert(whom.clone(), count);
        } else if !self.further.is_empty() {
            self.further.remove(whom);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct StartHistory {
    pub(super) pages: Table<PageId, StartsPage>,
    /// The rules that content no longer has, by id. Their starts count again if they come back.
    pub(super) retired: Table<u64, RuleRecord>,
    /// Of those too.
    windows: Arc<Windows>,
    totals: OrdMap<u64, RuleTotals>,
    /// Each rule, for its oldest start.
    expiries: Agenda<u64>,
}

impl StartHistory {
    pub fn count(&self, account: &PacingKey) -> usize {
        self.totals.get(&account.0).map_or(0, |totals| totals.count(&account.1))
    }

    /// Oldest first. It reads all of the rule's pages, so it is for explanations.
    pub fn starts(&self, account: &PacingKey) -> Vec<Time> {
        self.all_starts(account.0).filter(|(_, whom)| *whom == account.1).map(|(time, _)| time).collect()
    }

    pub(super) fn all_starts(&self, rule: u64) -> impl Iterator<Item = (Time, CountedEntities)> {
        self.pages_of(rule).flat_map(|(_, page)| page.starts())
    }

    pub(super) fn has_starts(&self, rule: u64) -> bool {
        self.pages_of(rule).next().is_some()
    }

    /// Gives a rule other starts. They count after the next `review`.
    pub(super) fn replace(&mut self, rule: u64, mut starts: Vec<(Time, CountedEntities)>) {
        self.drop_totals(rule);
        let pages: Vec<_> = self.pages_of(rule).map(|(id, _)| *id).collect();
        pages.iter().for_each(|id| _ = self.pages.remove(id));
        starts.sort_unstable();
        starts.iter().for_each(|(time, whom)| self.write(rule, *time, whom));
    }

    pub fn spent(&self, rule: u64) -> Option<&EntitySet> {
        self.totals.get(&rule).map(|totals| &totals.spent)
    }

    pub fn next_due(&self) -> Time {
        self.expiries.next()
    }

    fn pages_of(&self, rule: u64) -> impl Iterator<Item = (&PageId, &StartsPage)> {
        self.pages.range(PageId(rule, 0)..=PageId(rule, u64::MAX))
    }

    /// A rule that is neither in force nor retired counts nothing.
    pub fn charge(&mut self, PacingKey(rule, whom): PacingKey, now: Time) {
        let Some(&(allowed, window)) = self.windows.get(&rule) else { return };
        if !self.totals.contains_key(&rule) {
            self.expiries.shift(rule, Time::NEVER, now + window);
        }
        self.totals.or_default(rule).add(&whom, 1, allowed);
        self.write(rule, now, &whom);
    }

    fn write(&mut self, rule: u64, now: Time, whom: &CountedEntities) {
        let last = self.pages.range(PageId(rule, 0)..=PageId(rule, u64::MAX)).next_back();
        match last.map(|(id, page)| (*id, page.has_room_at(now))) {
            Some((id, true)) => _ = self.pages.edit(&id).map(|page| page.add(now, whom)),
            last => _ = self.pages.insert(PageId(rule, last.map_or(0, |(id, _)| id.1 + 1)), StartsPage::of(now, whom)),
        }
    }

    /// Returns whether anything expired.
    pub fn expire(&mut self, now: Time) -> bool {
        let any = self.next_due() <= now;
        while let Some(rule) = self.expiries.pop(now) {
            let (allowed, window) = self.windows.get(&rule).copied().unwrap_or_default();
            let starts = self.take_oldest(rule).unwrap_or_default();
            let next = self.pages_of(rule).next().and_then(|(_, page)| page.oldest());
            match next {
                Some(next) => {
                    let totals = self.totals.or_default(rule);
                    starts.iter().for_each(|whom| totals.add(whom, -1, allowed));
                    self.expiries.shift(rule, Time::NEVER, next + window);
                }
                None => self.close(rule),
            }
        }
        any
    }

    fn take_oldest(&mut self, rule: u64) -> Option<Vec<CountedEntities>> {
        let id = *self.pages_of(rule).next()?.0;
        let page = self.pages.edit(&id)?;
        let starts = page.take_oldest();
        if page.oldest().is_none() {
            self.pages.remove(&id);
        }
        Some(starts)
    }

    /// When a rule's oldest start stops counting.
    fn expiry(&self, rule: u64) -> Time {
        let oldest = self.pages_of(rule).next().and_then(|(_, page)| page.oldest());
        oldest.map_or(Time::NEVER, |oldest| oldest + self.windows.get(&rule).map_or(Time::ZERO, |(_, window)| *window))
    }

    fn drop_totals(&mut self, rule: u64) {
        if self.totals.remove(&rule).is_some() {
            self.expiries.shift(rule, self.expiry(rule), Time::NEVER);
        }
    }

    /// Adds up the pages of the rules that are new, changed or replaced, or after a load of all.
    pub fn review(&mut self, in_force: &Windows) {
        let retired = self.retired.iter().map(|(id, rule)| (*id, (rule.times, rule.window)));
        let (before, windows) = (self.windows.clone(), Arc::new(retired.chain(in_force.clone()).collect::<Windows>()));
        before
            .iter()
            .filter(|(rule, was)| windows.get(rule) != Some(was))
            .for_each(|(rule, _)| self.drop_totals(*rule));
        self.windows = windows;
        let mut next = self.pages.keys().next().map(|id| id.0);
        while let Some(rule) = next {
            if !self.totals.contains_key(&rule) {
                let (mut totals, allowed) =
                    (RuleTotals::default(), self.windows.get(&rule).map_or(0, |(most, _)| *most));
                self.all_starts(rule).for_each(|(_, whom)| totals.add(&whom, 1, allowed));
                self.totals.insert(rule, totals);
                self.expiries.shift(rule, Time::NEVER, self.expiry(rule));
            }
            next = self.pages.range(PageId(rule, u64::MAX)..).next().map(|(id, _)| id.0);
        }
    }

    /// Drops the starts that count for any of those who have gone for good.
    pub(super) fn forget(&mut self, Departed { entities, since }: &Departed) {
        let is_gone = |whom: &CountedEntities| whom.iter().any(|entity| entities.contains(*entity));
        let counts = |totals: &RuleTotals| {
            totals.started.common(entities) > 0 || totals.further.keys().next().is_some_and(|whom| whom.len() > 1)
        };
        let rules: Vec<_> = self.totals.iter().filter(|(_, totals)| counts(totals)).map(|(rule, _)| *rule).collect();
        for rule in rules {
            let (expiry, allowed) = (self.expiry(rule), self.windows.get(&rule).map_or(0, |(most, _)| *most));
            let mut pages = Vec::new();
            for (id, page) in self.pages.range(PageId(rule, 0)..=PageId(rule, u64::MAX)).rev() {
                pages.extend(page.has_any(entities).then(|| (*id, page.starts().collect::<Vec<_>>())));
                if page.oldest() < Some(*since) {
                    break;
                }
            }
            for (id, mut starts) in pages {
                let totals = self.totals.or_default(rule);
                starts.extract_if(.., |(_, whom)| is_gone(whom)).for_each(|(_, whom)| totals.add(&whom, -1, allowed));
                match StartsPage::try_from(starts) {
                    Ok(page) => self.pages.insert(id, page),
                    Err(_) => self.pages.remove(&id),
                };
            }
            self.expiries.shift(rule, expiry, self.expiry(rule));
            if !self.has_starts(rule) {
                self.close(rule);
            }
        }
    }

    /// For a rule whose last start has gone.
    fn close(&mut self, rule: u64) {
        self.totals.remove(&rule);
        if self.retired.remove(&rule).is_some() {
            Arc::make_mut(&mut self.windows).remove(&rule);
        }
    }
}
