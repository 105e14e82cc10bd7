use world_model::document::forms::{At, Many, TimeOfDay, Unread, Word};
use world_model::expr::{EventPattern, EventTestKeys};
use world_model::{Diagnostics, Time};

use super::hand_over::{Timing, TimingKeys};
use super::names::SituationNames;

world_model::keys! {
    pub struct TriggerKeys {
        /// An emitted event's name or a kind of event, or a list of them.
        event: Unread<Many<Word>>,
        /// Instead of `event`: times of day.
        daily: At<Many<TimeOfDay>>,
        /// A role: one ticket for each entity of its kind and tags.
        for_each: Unread<Word>,
        ..test: EventTestKeys,
        ..timing: TimingKeys,
    }
}

/// Makes a ticket on an event, or at some times of each day.
#[derive(Clone, Debug)]
pub(crate) struct Trigger {
    /// A daily one has no events, but may have an `if`. That reads the roles and variables from the frame.
    pub pattern: EventPattern,
    pub daily: Vec<Time>,
    /// A role to pin to each of its candidates in turn.
    pub for_each: Option<usize>,
    pub timing: Timing,
}

impl Trigger {
    pub(super) fn read(keys: &TriggerKeys, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        let (node, event) = (keys.node, keys.event.filter(|event| !event.items().is_empty()));
        match (event, &keys.daily) {
            (None, None) if node.is_map() => {
                diags.error(node, "missing_key", "nothing makes this trigger fire").hint("add `event` or `daily`");
            }
            (Some(_), Some((daily, _))) => {
                diags
                    .key_error(daily, "contradiction", "a trigger has either `event` or `daily`")
                    .hint("list two triggers");
            }
            _ => {}
        }
        Self {
            pattern: names.event_pattern(event, &keys.test, &names.frame, diags),
            daily: keys.daily.iter().flat_map(|(_, times)| times).map(|time| time.of_day()).collect(),
            for_each: keys.for_each.and_then(|node| names.role(node, diags)),
            timing: Timing::read(&keys.timing, diags),
        }
    }

    /// The first of its daily times after this instant.
    pub fn next_after(&self, time: Time) -> Time {
        let next = |at: &Time| (time - *at).next_multiple(Time::DAY) + *at;
        self.daily.iter().map(next).min().unwrap_or(Time::NEVER)
    }
}
