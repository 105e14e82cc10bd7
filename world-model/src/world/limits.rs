//! The most that a world holds of what content or requests can breed. `docs/limits.md` states them for users.

use std::fmt;

use super::{Cause, Counts, Event, Notice, World};
use crate::base::{EntityId, Name, Time};
use crate::schema::LinkTypeId;

/// So many, and so many more for each entity in the world.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// Stable: programs may match on it.
    name: &'static str,
    what: &'static str,
    base: usize,
    per_entity: usize,
}

impl Limit {
    pub const ENTITIES: Self = Self::new("entities", "entities in a world", 1_000_000, 0);
    pub const LINKS: Self = Self::new("links", "links in a world", 5_000_000, 50);
    pub const BELIEFS: Self = Self::new("beliefs", "beliefs in a world", 2_000_000, 50);
    pub const TAGS: Self = Self::new("tags", "different tags in a world", 100_000, 2);
    pub const OWN_TAGS: Self = Self::new("tags", "tags on one entity", 10_000, 0);
    pub const LABELS: Self = Self::new("labels", "event names and other labels in history", 1_000_000, 2);
    pub const MESSAGES: Self = Self::new("messages", "messages in all inboxes", 1_000_000, 20);
    pub const SCENES: Self = Self::new("scenes", "running scenes in a world", 50_000, 3);
    pub const OWN_SCENES: Self = Self::new("scenes", "running scenes of one situation", 10_000, 2);
    pub const MEMBERS: Self = Self::new("members", "members of all running scenes", 1_000_000, 20);
    pub const TICKETS: Self = Self::new("tickets", "waiting tickets in a world", 200_000, 3);
    pub const OWN_TICKETS: Self = Self::new("tickets", "waiting tickets of one situation", 100_000, 2);
    pub const PINS: Self = Self::new("pins", "pins on all waiting tickets", 1_000_000, 20);
    pub const TRACES: Self = Self::new("traces", "squares of influence maps that hold a trace", 100_000, 0);
    pub const PERCEPTIONS: Self = Self::new("perceptions", "events that perceiving sets off in an instant", 1_000, 0);
    pub const PLOT_RUNS: Self = Self::new("runs", "runs of plots in a world", 1_000, 0);
    pub const CONTROLS: Self = Self::new("controls", "controls in a world", 1_000, 0);
    pub const GUARDS: Self = Self::new("guards", "guards in a world", 10_000, 2);
    pub const EVENTS: Self = Self::new("events", "events at once", 250_000, 5);
    pub const CHANGES: Self = Self::new("changes", "changes at once", 10_000_000, 100);
    pub const EVENT_TESTS: Self = Self::new("event_tests", "tests of triggers and exits in an instant", 2_000_000, 20);

    const fn new(name: &'static str, what: &'static str, base: usize, per_entity: usize) -> Self {
        Self { name, what, base, per_entity }
    }

    /// Whether there is room for one more beside those that are `used`.
    #[inline]
    pub fn check(self, used: usize, world: &World) -> Result<(), LimitReached> {
        let most = self.base + self.per_entity * world.everyone().len();
        if used < most { Ok(()) } else { Err(LimitReached { name: self.name, what: self.what, most }) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LimitReached {
    pub name: &'static str,
    what: &'static str,
    most: usize,
}

impl fmt::Display for LimitReached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the limit of {} {} has been reached", self.most, self.what)
    }
}

impl From<LimitReached> for String {
    fn from(reached: LimitReached) -> Self {
        reached.to_string()
    }
}

impl From<LimitReached> for Notice {
    fn from(reached: LimitReached) -> Self {
        Self::new("limit_reached", reached)
    }
}

impl LimitReached {
    /// Reports it for a situation or the like.
    pub fn report(self, world: &mut World, owner: (&'static str, &Name)) {
        world.report_limit(self.name, owner, Cause::Clock, self);
    }
}

impl World {
    /// Emits `limit_reached`, unless it has within the last minute for this limit and this `owner`: a field of the event,
    /// such as `situation`, and its value.
    pub fn report_limit(
        &mut self,
        limit: &'static str,
        owner: (&'static str, &Name),
        cause: Cause,
        detail: impl fmt::Display,
    ) {
        let label = format!("limit_reached:{limit}:{}:{}", owner.0, owner.1).into();
        if self.tally(&label).is_none() {
            self.record(&label, Counts::World, &[], &[], Time::MINUTE);
            let event = Event::new("limit_reached", cause).text("limit", limit).text(owner.0, owner.1.clone());
            self.emit(event.text("detail", detail.to_string()));
        }
    }

    pub(crate) fn room_for_link(
        &self,
        from: EntityId,
        link_type: LinkTypeId,
        to: EntityId,
    ) -> Result<(), LimitReached> {
        unless(Limit::LINKS.check(self.link_count(), self), || self.is_linked(from, link_type, to))
    }

    pub fn room_for_belief(&self, believer: EntityId, about: EntityId) -> Result<(), LimitReached> {
        unless(Limit::BELIEFS.check(self.belief_count(), self), || self.belief(believer, about).is_some())
    }

    pub(crate) fn room_for_tags(&self, entity: EntityId, tags: &[Name]) -> Result<(), LimitReached> {
        let (mut own, mut all) = (self.tags(entity).len(), self.tag_count());
        for tag in tags.iter().filter(|tag| !self.tagged(tag).contains(entity)) {
            Limit::OWN_TAGS.check(own, self)?;
            unless(Limit::TAGS.check(all, self), || !self.tagged(tag).is_empty())?;
            (own, all) = (own + 1, all + usize::from(self.tagged(tag).is_empty()));
        }
        Ok(())
    }

    /// History counts the emitted events of each name.
    pub(crate) fn room_for_event_name(&self, name: &Name) -> Result<(), LimitReached> {
        let is_known = || self.tally(&format!("emitted:{name}").into()).is_some();
        unless(Limit::LABELS.check(self.label_count(), self), is_known)
    }
}

fn unless(room: Result<(), LimitReached>, needs_none: impl FnOnce() -> bool) -> Result<(), LimitReached> {
    room.or_else(|reached| if needs_none() { Ok(()) } else { Err(reached) })
}
