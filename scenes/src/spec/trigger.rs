use world_model::{Diagnostics, Formula, Name, Node, Time};

use super::Binding;
use super::booking::Timing;
use super::names::Names;

/// Books a situation on an event, or at some times of each day.
#[derive(Clone, Debug)]
pub(crate) struct Trigger {
    pub event: Option<Name>,
    pub daily: Vec<Time>,
    pub bindings: Vec<Binding>,
    /// A role to pin to each of its candidates in turn.
    pub for_each: Option<usize>,
    /// Reads the roles and variables from the frame.
    pub condition: Option<Formula>,
    pub timing: Timing,
}

impl Trigger {
    pub(super) fn read(node: &Node, names: &Names, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        match (fields.get("event"), fields.get("daily")) {
            (None, None) if node.is_map() => {
                diags.error(node, "missing_key", "nothing makes this trigger fire").hint("add `event` or `daily`");
            }
            (Some(_), Some(daily)) => {
                diags
                    .key_error(daily, "contradiction", "a trigger has either `event` or `daily`")
                    .hint("list two triggers");
            }
            _ => {}
        }
        let trigger = Self {
            event: fields.get("event").and_then(|node| node.name(diags)),
            daily: fields.items("daily").iter().filter_map(|node| node.clock(diags)).map(Time::of_day).collect(),
            bindings: Binding::read_all(&mut fields, names, diags),
            for_each: fields.get("for_each").and_then(|node| names.role(node, diags)),
            condition: fields.get("if").map(|node| names.frame.conjunction(node, diags)),
            timing: Timing::read(&mut fields, diags),
        };
        fields.finish(diags);
        trigger
    }

    /// The first of its daily times after this instant.
    pub fn next_after(&self, time: Time) -> Time {
        let next = |at: &Time| (time - *at).next_multiple(Time::DAY) + *at;
        self.daily.iter().map(next).min().unwrap_or(Time::NEVER)
    }
}
