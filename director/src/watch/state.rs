use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::world::Field;
use world_model::{
    Agenda, Cause, Damaged, EntityId, Event, Json, Name, OrdMap, Records, Rows, Stored, Table, Time, Value, World,
};

use super::spec::{MatchMembers, Watch};
use crate::frame::{NamedValues, to_json, without};
use crate::quota::Quota;
use crate::store::{read_owned, write_owned};

const KIND: &str = "watch";
const MATCH_KIND: &str = "watch-match";

/// What is kept of a watch beside its matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct WatchState {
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

/// The roles of the matches that have been announced. Without `each`, a watch keeps only the one that made it true.
type Matches = Table<MatchMembers, Arc<NamedValues>>;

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
    states: Table<Name, WatchState>,
    pub(crate) agenda: Agenda<Name>,
    matches: BTreeMap<Name, Matches>,
    /// What each watch read was at this revision when it was last searched.
    stamps: OrdMap<Name, u64>,
}

impl Watches {
    pub(crate) fn install(&mut self, watches: &BTreeMap<Name, Watch>, now: Time) {
        self.stamps.clear();
        for name in self.states.keys_where(|name, _| !watches.contains_key(name)) {
            self.put(&name, None);
            self.matches.get_mut(&name).map(Table::clear);
        }
        for (name, watch) in watches {
            let state = self.states.get(name).cloned().unwrap_or(WatchState { changed: now, ..WatchState::default() });
            self.put(name, Some(WatchState { due: Some(now), ..state }));
            let matches = self.matches.entry(name.clone()).or_default();
            // Roles that were renamed keep their members.
            let renamed = |roles: &NamedValues| {
                roles.len() == watch.roles.0.len() && !roles.iter().all(|(role, _)| watch.roles.slot(role).is_some())
            };
            for (key, roles) in matches.clone().iter().filter(|(_, old)| renamed(old)) {
                let values: Vec<Value> = roles.iter().map(|(_, value)| value.clone()).collect();
                matches.set(key, Some(watch.roles.named(&values).into()));
            }
        }
    }

    fn put(&mut self, name: &Name, state: Option<WatchState>) {
        let [before, after] =
            [self.states.get(name), state.as_ref()].map(|state| state.map_or(Time::NEVER, WatchState::next_test));
        self.agenda.shift(name.clone(), before, after);
        self.states.set(name, state);
    }

    /// Returns whether any had news.
    pub(crate) fn advance(&mut self, watches: &BTreeMap<Name, Watch>, world: &mut World) -> bool {
        let (now, cursor) = (world.now(), world.log().head());
        for (name, watch) in watches {
            let Some(old) = self.states.get(name).filter(|old| old.due.is_none_or(|due| due <= now)) else { continue };
            let (revision, is_due) = (watch.depends.revision(world), old.next_test() <= now);
            let changed = self.stamps.get(name) != Some(&revision);
            if !changed && !is_due {
                continue;
            }
            let recheck = now.next_multiple(world.schema().settings.recheck);
            let mut state = WatchState { due: watch.every.map(|every| now.next_multiple(every)), ..old.clone() };
            state.recheck = (watch.every.is_none() && watch.depends.is_in_motion(world)).then_some(recheck);
            if (changed || watch.depends.stamp(world).is_none())
                && let Some(matches) = self.matches.get_mut(name)
            {
                if state.test(name, watch, matches, world) {
                    self.stamps.insert(name.clone(), revision);
                } else {
                    state.due = Some(recheck);
                    self.stamps.remove(name);
                }
            }
            self.put(name, Some(state));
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
            for key in matches.keys_where(|key, _| key.0.iter().flatten().copied().any(is_removed)) {
                let Some(roles) = matches.remove(&key) else { continue };
                let left: NamedValues =
                    roles.iter().map(|(role, value)| (role.clone(), without(value, &is_removed))).collect();
                if watch.each {
                    watch.announce(name, false, &roles, &left, world);
                    self.states.edit(name).into_iter().for_each(|state| state.changed = world.now());
                } else {
                    matches.insert(members(&left), left.into());
                }
            }
        }
    }

    pub(crate) fn view(&self, name: &Name, world: &World) -> Option<WatchView> {
        let (state, matches) = (self.states.get(name)?, self.matches.get(name)?);
        Some(WatchView {
            name: name.clone(),
            holds: !matches.is_empty(),
            matches: matches.values().map(|roles| to_json(roles, world)).collect(),
            changed: state.changed.seconds(),
            complete: !state.unsure,
        })
    }

    pub(crate) fn restore(records: &Records, watches: &BTreeMap<Name, Watch>, world: &World) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.states.read(KIND, records)?;
        for (name, state) in restored.states.iter() {
            let watch =
                watches.get(name).ok_or_else(|| Damaged(format!("watch `{name}` is stored but not defined")))?;
            restored.matches.insert(name.clone(), read_owned(MATCH_KIND, name, records)?);
            restored.agenda.shift(name.clone(), Time::NEVER, state.next_test());
            // It was up to date. Another search would find a walker further on, at a time that depends on the restart.
            if state.due.is_none() {
                restored.stamps.insert(name.clone(), watch.depends.revision(world));
            }
        }
        Ok(restored)
    }
}

impl Stored for Watches {
    fn write(&self, rows: Rows, records: &mut Records) {
        self.states.write(KIND, rows, records);
        self.matches.iter().for_each(|(name, matches)| write_owned(matches, MATCH_KIND, name, rows, records));
    }

    fn mark_clean(&mut self) {
        self.states.mark_clean();
        self.matches.retain(|name, _| self.states.contains_key(name));
        self.matches.values_mut().for_each(Table::mark_clean);
    }
}

impl WatchState {
    fn next_test(&self) -> Time {
        self.due.or(self.recheck).unwrap_or(Time::NEVER)
    }

    /// Announces what has changed. False if it has changed its mind too often in this instant and must wait.
    fn test(&mut self, name: &Name, watch: &Watch, matches: &mut Matches, world: &mut World) -> bool {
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
                let Some(roles) = matches.remove(&key) else { continue };
                watch.announce(name, false, &roles, &roles, world);
            }
            for key in come {
                let roles = Arc::new(watch.named(&key));
                watch.announce(name, true, &roles, &roles, world);
                matches.insert(key, roles);
            }
            self.changed = world.now();
        }
        let was_unsure = std::mem::replace(&mut self.unsure, limit.is_some());
        if let Some(detail) = limit.filter(|_| !was_unsure) {
            world.report_limit(if waits { "chain" } else { "matches" }, ("watch", name), Cause::Clock, detail);
        }
        !waits
    }
}

impl Watch {
    /// The event has `roles`, and the statements read `left`, which has nobody for whoever is removed.
    fn announce(&self, name: &Name, holds: bool, roles: &Arc<NamedValues>, left: &NamedValues, world: &mut World) {
        let (kind, effects) = if holds { ("watch_true", &self.on_true) } else { ("watch_false", &self.on_false) };
        let news = Event::new(kind, Cause::Clock).with("roles", Field::Map(roles.clone()));
        effects.announce(world, &self.roles.frame(left), ("watch", name), news);
    }
}

/// The matches that have come, and those that have gone. `found` is sorted.
fn differences(found: Vec<MatchMembers>, known: &Matches) -> (Vec<MatchMembers>, Vec<MatchMembers>) {
    let (mut known, mut come, mut gone) = (known.keys().peekable(), Vec::new(), Vec::new());
    for key in found {
        gone.extend(std::iter::from_fn(|| known.next_if(|old| **old < key)).cloned());
        if known.next_if(|old| **old == key).is_none() {
            come.push(key);
        }
    }
    gone.extend(known.cloned());
    (come, gone)
}

fn members(roles: &NamedValues) -> MatchMembers {
    MatchMembers(roles.iter().map(|(_, value)| value.one_or_many().iter().map(Value::entity).collect()).collect())
}
