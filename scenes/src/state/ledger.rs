//! The starts that still count against a cooldown or a limit. Each is forgotten as soon as it no longer does.

use std::collections::BTreeMap;
use std::fmt;

use smallvec::SmallVec;
use world_model::{Agenda, EntityId, EntitySet, Time};

use super::Table;

/// How many starts each rule allows and how long one counts, by the rule's id.
type Windows = BTreeMap<u64, (usize, Time)>;

/// Oldest first. A cooldown has one.
pub(super) type Starts = SmallVec<[Time; 2]>;

/// A rule, and the entities for whom it counts, in creation order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Account(pub u64, pub SmallVec<[EntityId; 4]>);

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.1.iter().try_for_each(|member| write!(f, "-{}", member.index()))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub(super) starts: Table<Account, Starts>,
    expiries: Agenda<Account>,
    /// By rule: the entities whose accounts of their own are full, which is what casting asks most.
    spent: imbl::OrdMap<u64, EntitySet>,
}

impl Ledger {
    pub fn starts(&self, account: &Account) -> &[Time] {
        self.starts.get(account).map_or(&[], Starts::as_slice)
    }

    pub fn spent(&self, rule: u64) -> Option<&EntitySet> {
        self.spent.get(&rule)
    }

    pub fn next_due(&self) -> Time {
        self.expiries.next()
    }

    pub fn charge(&mut self, account: Account, now: Time, windows: &Windows) {
        let mut starts = Starts::from_slice(self.starts(&account));
        starts.push(now);
        self.put(account, starts, now, windows);
    }

    /// Returns whether anything expired.
    pub fn expire(&mut self, now: Time, windows: &Windows) -> bool {
        let any = self.next_due() <= now;
        while let Some(account) = self.expiries.pop(now) {
            let starts = Starts::from_slice(self.starts(&account));
            self.put(account, starts, now, windows);
        }
        any
    }

    /// Counts everything again under other rules.
    pub fn review(&mut self, now: Time, windows: &Windows) {
        (self.expiries, self.spent) = Default::default();
        for (account, starts) in (*self.starts).clone() {
            self.put(account, starts, now, windows);
        }
    }

    pub(super) fn put(&mut self, account: Account, mut starts: Starts, now: Time, windows: &Windows) {
        let (times, window) = windows.get(&account.0).copied().unwrap_or_default();
        starts.retain(|start| *start + window > now);
        let expiry = |starts: &[Time]| starts.first().map_or(Time::NEVER, |start| *start + window);
        let before = self.starts(&account);
        let (changed, expired) = (*before != *starts, expiry(before));
        self.expiries.shift(account.clone(), expired, expiry(&starts));
        if let [entity] = account.1[..] {
            let spent = self.spent.entry(account.0).or_default();
            spent.set(entity, !starts.is_empty() && starts.len() >= times);
            if spent.is_empty() {
                self.spent.remove(&account.0);
            }
        }
        if starts.is_empty() {
            self.starts.remove(&account);
        } else if changed {
            self.starts.insert(account, starts);
        }
    }
}
