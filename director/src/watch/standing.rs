use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::world::Field;
use world_model::{Cause, Damaged, EntityId, Event, Json, Name, Records, Time, Value, World};

use super::spec::{Members, Watch};
use crate::effects::limit_reached;
use crate::frame::{Named, items, to_json, without};
use crate::ledger::{Entry, Ledger};
use crate::quota::Quota;

/// What is kept of a watch beside its matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Standing {
    changed: Time,
    /// Whether a limit has kept its matches from being brought up to date.
    unsure: bool,
    /// When it is next tested. `None` means whenever something that it reads changes.
    due: Option<Time>,
    /// When it is tested although nothing has changed, because it reads a walker or a need on its curve.
    #[serde(default)]
    recheck: Option<Time>,
    quota: Quota,
}

impl Entry for Standing {
    const KIND: &'static str = "watch";
    type Key = Name;
}

/// A match that has been announced. Without `each`, a watch keeps only the one that made it true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Match(Named);

impl Entry for Match {
    const KIND: &'static str = "watch-match";
    type Key = Members;
}

/// A standing query's present answer.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WatchView {
    pub name: Name,
    pub holds: bool,
    /// The roles of each match; without `each`, of the one that made it true.
    #[schema(value_type = Vec<std::collections::BTreeMap<String, world_model::world::Literal>>)]
    pub matches: Vec<Json>,
    /// When it last emitted an event, or else when it was posted.
    pub changed: f64,
    /// False if its last search was cut short, so that it may have missed something.
    pub complete: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Watches {
    ledger: Ledger<Standing>,
    matches: BTreeMap<Name, Ledger<Match>>,
    /// What each watch read was at this revision when it was last searched.
    stamps: imbl::OrdMap<Name, u64>,
}

impl Watches {
    pub(crate) fn install(&mut self, watches: &BTreeMap<Name, Watch>, now: Time) {
        self.stamps.clear();
        for name in self.ledger.names(|name, _| !watches.contains_key(name)) {
            self.ledger.set(&name, None);
            self.matches.get_mut(&name).map(Ledger::clear);
        }
        for (name, watch) in watches {
            let standing = self.ledger.get(name).cloned().unwrap_or(Standing { changed: now, ..Standing::default() });
            self.ledger.set(name, Some(Standing { due: Some(now), ..standing }));
            let matches = self.matches.entry(name.clone()).or_insert_with(|| Ledger::of(name));
            // Roles that were renamed keep their members.
            let renamed = |roles: &Named| {
                roles.len() == watch.roles.0.len() && !roles.iter().all(|(role, _)| watch.roles.slot(role).is_some())
            };
            for (key, Match(roles)) in matches.clone().iter().filter(|(_, old)| renamed(&old.0)) {
                let values: Vec<Value> = roles.iter().map(|(_, value)| value.clone()).collect();
                matches.set(key, Some(Match(watch.roles.named(&values))));
            }
        }
    }

    pub(crate) fn next_due(&self) -> Time {
        self.ledger.iter().filter_map(|(_, standing)| standing.due.or(standing.recheck)).min().unwrap_or(Time::NEVER)
    }

    /// Returns whether any had news.
    pub(crate) fn advance(&mut self, watches: &BTreeMap<Name, Watch>, world: &mut World) -> bool {
        let (now, cursor) = (world.now(), world.log().head());
        for (name, watch) in watches {
            let Some(old) = self.ledger.get(name).filter(|old| old.due.is_none_or(|due| due <= now)) else { continue };
            let (revision, is_due) =
                (watch.depends.revision(world), old.due.or(old.recheck).is_some_and(|due| due <= now));
            let changed = self.stamps.get(name) != Some(&revision);
            if !changed && !is_due {
                continue;
            }
            let recheck = now.next_multiple(world.schema().settings.recheck);
            let mut standing = Standing { due: watch.every.map(|every| now.next_multiple(every)), ..old.clone() };
            standing.recheck = (watch.every.is_none() && watch.depends.is_in_motion(world)).then_some(recheck);
            if (changed || watch.depends.stamp(world).is_none())
                && let Some(matches) = self.matches.get_mut(name)
            {
                if standing.test(name, watch, matches, world) {
                    self.stamps.insert(name.clone(), revision);
                } else {
                    standing.due = Some(recheck);
                    self.stamps.remove(name);
                }
            }
            self.ledger.set(name, Some(standing));
        }
        world.log().head() != cursor
    }

    /// With `each`, a match ends as soon as one of its members is removed. Without, it has nobody in his place, since
    /// others may still make the watch true.
    pub(crate) fn forget(&mut self, watches: &BTreeMap<Name, Watch>, removed: &[EntityId], world: &mut World) {
        let removed: BTreeSet<_> = removed.iter().collect();
        let is_removed = |entity: EntityId| removed.contains(&entity);
        for (name, watch) in watches {
            let Some(matches) = self.matches.get_mut(name) else { continue };
            for key in matches.names(|key, _| key.iter().flatten().copied().any(is_removed)) {
                let Some(Match(roles)) = matches.get(&key).cloned() else { continue };
                let left: Named =
                    roles.iter().map(|(role, value)| (role.clone(), without(value, &is_removed))).collect();
                matches.set(&key, None);
                if watch.each {
                    watch.announce(name, false, roles, &left, world);
                    let standing = self.ledger.get(name).map(|old| Standing { changed: world.now(), ..old.clone() });
                    self.ledger.set(name, standing);
                } else {
                    matches.set(&members(&left), Some(Match(left)));
                }
            }
        }
    }

    pub(crate) fn view(&self, name: &Name, world: &World) -> Option<WatchView> {
        let (standing, matches) = (self.ledger.get(name)?, self.matches.get(name)?);
        Some(WatchView {
            name: name.clone(),
            holds: !matches.is_empty(),
            matches: matches.iter().map(|(_, Match(roles))| to_json(roles, world)).collect(),
            changed: standing.changed.seconds(),
            complete: !standing.unsure,
        })
    }

    pub(crate) fn store(&self, records: &mut Records) {
        self.ledger.store(records);
        self.matches.values().for_each(|matches| matches.store(records));
    }

    pub(crate) fn flush(&mut self, mut records: Option<&mut Records>) {
        self.ledger.flush(records.as_deref_mut());
        self.matches.retain(|name, matches| {
            matches.flush(records.as_deref_mut());
            self.ledger.get(name).is_some()
        });
    }

    pub(crate) fn restore(records: &Records, watches: &BTreeMap<Name, Watch>, world: &World) -> Result<Self, Damaged> {
        let mut restored = Self { ledger: Ledger::default().restored(records)?, ..Self::default() };
        for (name, standing) in restored.ledger.clone().iter() {
            let watch =
                watches.get(name).ok_or_else(|| Damaged(format!("watch `{name}` is stored but not defined")))?;
            restored.matches.insert(name.clone(), Ledger::of(name).restored(records)?);
            // It was up to date. Another search would find a walker further on, at a time that depends on the restart.
            if standing.due.is_none() {
                restored.stamps.insert(name.clone(), watch.depends.revision(world));
            }
        }
        Ok(restored)
    }
}

impl Standing {
    /// Announces what has changed. False if it has changed its mind too often in this instant and must wait.
    fn test(&mut self, name: &Name, watch: &Watch, matches: &mut Ledger<Match>, world: &mut World) -> bool {
        let (found, mut limit) = watch.search(world);
        // Without `each`, one match is as good as another.
        let same = !watch.each && !found.is_empty() && !matches.is_empty();
        let (come, mut gone) = if same { Default::default() } else { differences(found, matches) };
        // A match that a search did not reach is not known to be gone.
        gone.retain(|_| limit.is_none());

        let (news, chain_limit) = (!come.is_empty() || !gone.is_empty(), world.schema().settings.chain_limit);
        let waits = news && !self.quota.take(world.now(), chain_limit);
        if waits {
            limit =
                Some(format!("it has changed as often in one instant as `chain_limit` allows, {chain_limit} times"));
        } else if news {
            for key in gone {
                let Some(Match(roles)) = matches.get(&key).cloned() else { continue };
                matches.set(&key, None);
                watch.announce(name, false, roles.clone(), &roles, world);
            }
            for key in come {
                let roles = watch.named(&key);
                watch.announce(name, true, roles.clone(), &roles, world);
                matches.set(&key, Some(Match(roles)));
            }
            self.changed = world.now();
        }
        let was_unsure = std::mem::replace(&mut self.unsure, limit.is_some());
        if let Some(detail) = limit.filter(|_| !was_unsure) {
            limit_reached(world, ("watch", name), Cause::Clock, detail);
        }
        !waits
    }
}

impl Watch {
    /// The event has `roles`, and the statements read `left`, which has nobody for whoever is removed.
    fn announce(&self, name: &Name, holds: bool, roles: Named, left: &Named, world: &mut World) {
        let (kind, effects) = if holds { ("watch_true", &self.on_true) } else { ("watch_false", &self.on_false) };
        let news = Event::new(kind, Cause::Clock).with("roles", Field::Map(roles.into()));
        effects.announce(world, &self.roles.frame(left), ("watch", name), news);
    }
}

/// The matches that have come, and those that have gone. `found` is sorted.
fn differences(found: Vec<Members>, known: &Ledger<Match>) -> (Vec<Members>, Vec<Members>) {
    let (mut known, mut come, mut gone) = (known.iter().map(|(key, _)| key).peekable(), Vec::new(), Vec::new());
    for key in found {
        gone.extend(std::iter::from_fn(|| known.next_if(|old| **old < key)).cloned());
        if known.next_if(|old| **old == key).is_none() {
            come.push(key);
        }
    }
    gone.extend(known.cloned());
    (come, gone)
}

fn members(roles: &Named) -> Members {
    roles.iter().map(|(_, value)| items(value).iter().map(Value::entity).collect()).collect()
}
