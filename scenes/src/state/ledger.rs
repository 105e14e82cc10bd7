//! The starts that still count against a cooldown or a limit. Each is forgotten as soon as it no longer does.
//!
//! A large world has several for every NPC, so the usual one, a cooldown on one entity, is only a list item and two bits.

use std::collections::BTreeMap;
use std::fmt;

use smallvec::SmallVec;
use world_model::{Agenda, EntityId, EntitySet, Time};

use super::Table;

/// How many starts each rule allows and how long one counts, by the rule's id.
type Windows = BTreeMap<u64, (usize, Time)>;

/// The entities for whom a start counts, in creation order.
pub(super) type Whom = SmallVec<[EntityId; 4]>;

/// A rule's id, and those for whom it counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Account(pub u64, pub Whom);

/// A rule's id and an instant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Page(u64, Time);

impl Page {
    pub fn parse(text: &str) -> Option<Self> {
        let (rule, millis) = text.split_once('-')?;
        Some(Self(rule.parse().ok()?, Time::from_millis(millis.parse().ok()?)))
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.0, self.1.millis())
    }
}

/// What one rule's pages add up to.
#[derive(Clone, Default)]
struct Totals {
    /// The entities with a start of their own.
    started: EntitySet,
    /// Those among them who may have no more, which is what casting asks most.
    spent: EntitySet,
    /// All starts but those that `started` stands for.
    further: imbl::OrdMap<Whom, usize>,
}

impl Totals {
    fn count(&self, whom: &Whom) -> usize {
        let first = matches!(whom[..], [entity] if self.started.contains(entity));
        usize::from(first) + self.further.get(whom).copied().unwrap_or(0)
    }

    fn add(&mut self, whom: &Whom, change: isize, allowed: usize) {
        let mut count = self.count(whom).saturating_add_signed(change);
        if let [entity] = whom[..] {
            self.started.set(entity, count > 0);
            self.spent.set(entity, count >= allowed.max(1));
            count = count.saturating_sub(1);
        }
        if count == 0 {
            self.further.remove(whom);
        } else {
            self.further.insert(whom.clone(), count);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub(super) pages: Table<Page, Vec<Whom>>,
    totals: imbl::OrdMap<u64, Totals>,
    /// Each rule, for its oldest page.
    expiries: Agenda<u64>,
}

impl Ledger {
    pub fn count(&self, account: &Account) -> usize {
        self.totals.get(&account.0).map_or(0, |totals| totals.count(&account.1))
    }

    /// Oldest first. It reads all of the rule's pages, so it is for explanations.
    pub fn starts(&self, account: &Account) -> Vec<Time> {
        let starts = self.pages_of(account.0).flat_map(|(page, starts)| starts.iter().map(|whom| (page.1, whom)));
        starts.filter(|(_, whom)| **whom == account.1).map(|(time, _)| time).collect()
    }

    pub fn spent(&self, rule: u64) -> Option<&EntitySet> {
        self.totals.get(&rule).map(|totals| &totals.spent)
    }

    pub fn next_due(&self) -> Time {
        self.expiries.next()
    }

    fn pages_of(&self, rule: u64) -> impl Iterator<Item = (&Page, &Vec<Whom>)> {
        self.pages.range(Page(rule, Time::from_millis(i64::MIN))..=Page(rule, Time::NEVER))
    }

    /// A rule that only an older edition has counts nothing.
    pub fn charge(&mut self, Account(rule, whom): Account, now: Time, windows: &Windows) {
        let Some(&(allowed, window)) = windows.get(&rule) else { return };
        if !self.totals.contains_key(&rule) {
            self.expiries.shift(rule, Time::NEVER, now + window);
        }
        self.totals.entry(rule).or_default().add(&whom, 1, allowed);
        match self.pages.edit(&Page(rule, now)) {
            Some(starts) => starts.push(whom),
            None => _ = self.pages.insert(Page(rule, now), vec![whom]),
        }
    }

    /// Returns whether anything expired.
    pub fn expire(&mut self, now: Time, windows: &Windows) -> bool {
        let any = self.next_due() <= now;
        while let Some(rule) = self.expiries.pop(now) {
            let (allowed, window) = windows.get(&rule).copied().unwrap_or_default();
            let starts = self.oldest(rule).and_then(|page| self.pages.remove(&page)).unwrap_or_default();
            match self.oldest(rule) {
                Some(next) => {
                    let totals = self.totals.entry(rule).or_default();
                    starts.iter().for_each(|whom| totals.add(whom, -1, allowed));
                    self.expiries.shift(rule, Time::NEVER, next.1 + window);
                }
                None => _ = self.totals.remove(&rule),
            }
        }
        any
    }

    fn oldest(&self, rule: u64) -> Option<Page> {
        self.pages_of(rule).next().map(|(page, _)| *page)
    }

    /// Adds up the pages again, after a load or under other rules. Those of a rule that is gone are due to expire.
    pub fn review(&mut self, windows: &Windows) {
        (self.totals, self.expiries) = Default::default();
        for (&Page(rule, time), starts) in self.pages.iter() {
            let (allowed, window) = windows.get(&rule).copied().unwrap_or_default();
            if !self.totals.contains_key(&rule) {
                self.expiries.shift(rule, Time::NEVER, time + window);
            }
            let totals = self.totals.entry(rule).or_default();
            starts.iter().for_each(|whom| totals.add(whom, 1, allowed));
        }
    }
}
