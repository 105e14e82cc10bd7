use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::world::Field;
use world_model::{Cause, Damaged, EntityId, Event, Json, Name, Records, Time, Value, World};

use super::spec::{MAX_MATCHES, Watch};
use crate::frame::{Named, items, to_json};
use crate::ledger::{Entry, Ledger};
use crate::quota::Quota;

/// What a watch last announced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Standing {
    /// Without `each`, only the match that made it true.
    matches: Vec<Named>,
    changed: Time,
    /// Whether the last search ran out of budget or of room.
    unsure: bool,
    /// When it is next tested. `None` means whenever something that it reads changes.
    due: Option<Time>,
    quota: Quota,
}

impl Entry for Standing {
    const KIND: &'static str = "watch";
}

/// A standing query's present answer.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WatchView {
    pub name: Name,
    pub holds: bool,
    /// The roles of each match; without `each`, of the one that made it true.
    #[schema(value_type = Vec<Object>)]
    pub matches: Vec<Json>,
    /// When it last emitted an event, or else when it was posted.
    pub changed: f64,
    /// False if its last search was cut short, so that it may have missed something.
    pub complete: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Watches {
    pub(crate) ledger: Ledger<Standing>,
    /// A cache: what each watch read was at this revision when it was last searched.
    stamps: imbl::OrdMap<Name, u64>,
}

impl Watches {
    pub(crate) fn install(&mut self, watches: &BTreeMap<Name, Watch>, now: Time) {
        self.stamps.clear();
        for name in self.ledger.names(|name, _| !watches.contains_key(name)) {
            self.ledger.set(&name, None);
        }
        for name in watches.keys() {
            let standing = self.ledger.get(name).cloned().unwrap_or(Standing { changed: now, ..Standing::default() });
            self.ledger.set(name, Some(Standing { due: Some(now), ..standing }));
        }
    }

    pub(crate) fn next_due(&self) -> Time {
        self.ledger.iter().filter_map(|(_, standing)| standing.due).min().unwrap_or(Time::NEVER)
    }

    /// Returns whether any had news.
    pub(crate) fn advance(&mut self, watches: &BTreeMap<Name, Watch>, world: &mut World) -> bool {
        let (now, mut news) = (world.now(), false);
        for (name, watch) in watches {
            let Some(old) = self.ledger.get(name).filter(|old| old.due.is_none_or(|due| due <= now)) else { continue };
            let stamp = watch.depends.stamp(world);
            let stale = stamp.is_none() || stamp.as_ref() != self.stamps.get(name);
            if !stale && old.due.is_none() {
                continue;
            }
            let mut standing = Standing { due: watch.every.map(|every| now.next_multiple(every)), ..old.clone() };
            if stale {
                match standing.test(name, watch, world) {
                    Some(changed) => {
                        news |= changed;
                        self.stamps.extend(stamp.map(|stamp| (name.clone(), stamp)));
                    }
                    None => standing.due = Some(now.next_multiple(world.schema().settings.recheck)),
                }
            }
            self.ledger.set(name, Some(standing));
        }
        news
    }

    pub(crate) fn view(&self, name: &Name, world: &World) -> Option<WatchView> {
        self.ledger.get(name).map(|standing| WatchView {
            name: name.clone(),
            holds: !standing.matches.is_empty(),
            matches: standing.matches.iter().map(|roles| to_json(roles, world)).collect(),
            changed: standing.changed.seconds(),
            complete: !standing.unsure,
        })
    }

    pub(crate) fn restore(records: &Records, watches: &BTreeMap<Name, Watch>) -> Result<Self, Damaged> {
        let ledger = Ledger::restore(records)?;
        match ledger.names(|name, _| !watches.contains_key(name)).first() {
            Some(name) => Err(Damaged(format!("watch `{name}` is stored but not defined"))),
            None => Ok(Self { ledger, stamps: imbl::OrdMap::new() }),
        }
    }
}

impl Standing {
    /// Announces what has changed, and returns whether anything had. `None` if it has changed its mind too often in
    /// this instant and must wait.
    fn test(&mut self, name: &Name, watch: &Watch, world: &mut World) -> Option<bool> {
        let (found, settled) = watch.search(world);
        // Without `each`, one match is as good as another.
        let key = |roles: &Named| if watch.each { members(roles) } else { Vec::new() };
        let [before, now] = [&self.matches, &found].map(|list| list.iter().map(key).collect::<BTreeSet<_>>());
        // A match that a search did not reach is not known to be gone.
        let stands = |old: &Named| !settled || now.contains(&key(old));
        let (kept, gone): (Vec<_>, Vec<_>) = self.matches.iter().cloned().partition(stands);
        let room = MAX_MATCHES.saturating_sub(kept.len());
        let come: Vec<Named> = found.into_iter().filter(|new| !before.contains(&key(new))).take(room).collect();
        self.unsure = !settled;
        if come.is_empty() && gone.is_empty() {
            return Some(false);
        }
        if !self.quota.take(world.now(), world.schema().settings.chain_limit) {
            return None;
        }
        for (kind, effects, matches) in [("watch_false", &watch.on_false, &gone), ("watch_true", &watch.on_true, &come)]
        {
            for roles in matches {
                let news = Event::new(kind, Cause::Clock).with("roles", Field::Map(roles.clone().into()));
                effects.announce(world, &watch.roles.frame(roles), ("watch", name), news);
            }
        }
        (self.matches, self.changed) = ([kept, come].concat(), world.now());
        Some(true)
    }
}

fn members(roles: &Named) -> Vec<Vec<EntityId>> {
    roles.iter().map(|(_, value)| items(value).iter().map(Value::entity).collect()).collect()
}
