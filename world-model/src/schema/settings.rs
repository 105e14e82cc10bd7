use super::Definitions;
use crate::base::Time;
use crate::document::{Content, Diagnostics, Node};

/// The `settings` section: a world's time-outs and bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// How soon a condition that changes with time alone is noticed.
    pub recheck: Time,
    /// How long past its `duration` an embodied action may go unreported.
    pub action_timeout: Time,
    pub cancel_timeout: Time,
    pub cleanup_timeout: Time,
    pub scene_timeout: Time,
    /// How long a belief takes to fade from certain to forgotten.
    pub fade: Time,
    /// How many beliefs an entity keeps: all, unless content says otherwise.
    pub memory: usize,

    /// How many scenes may set each other off in a row with no time passing between them.
    pub chain_limit: u32,
    /// Units of work for the casting of one instant.
    pub casting_budget: u64,
    /// How many events the log keeps.
    pub event_retention: usize,
    /// Where the clock of a world that has not been played is put.
    pub start_time: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            recheck: Time::SECOND.times(10),
            action_timeout: Time::MINUTE.times(10),
            cancel_timeout: Time::SECOND.times(30),
            cleanup_timeout: Time::MINUTE.times(10),
            scene_timeout: Time::HOUR,
            fade: Time::NEVER,
            memory: usize::MAX,

            chain_limit: 16,
            casting_budget: 2_000_000,
            event_retention: 20_000,
            start_time: Time::ZERO,
        }
    }
}

impl Settings {
    pub(super) fn read(definitions: &Definitions, diags: &mut Diagnostics) -> Self {
        let entries = definitions.section("settings").map(|(_, node)| node.clone()).collect();
        let section = Node::from_json(&crate::Json::Null).with(Content::Map(entries));
        let (mut fields, default) = (section.fields(diags), Self::default());
        let mut period = |key, default| fields.get(key).and_then(|n| n.period(diags)).unwrap_or(default);
        let mut settings = Self {
            recheck: period("recheck", default.recheck),
            action_timeout: period("action_timeout", default.action_timeout),
            cancel_timeout: period("cancel_timeout", default.cancel_timeout),
            cleanup_timeout: period("cleanup_timeout", default.cleanup_timeout),
            scene_timeout: period("scene_timeout", default.scene_timeout),
            fade: period("fade", default.fade),
            ..default
        };
        let mut whole = |key, low, high| fields.get(key).and_then(|n| n.whole(low, high, diags));
        settings.memory = whole("memory", 0, 10_000).map_or(default.memory, |n| n as usize);

        settings.chain_limit = whole("chain_limit", 1, 1_000).map_or(default.chain_limit, |n| n as u32);
        settings.casting_budget =
            whole("casting_budget", 1, 1_000_000_000).map_or(default.casting_budget, |n| n as u64);
        settings.event_retention =
            whole("event_retention", 1, 1_000_000).map_or(default.event_retention, |n| n as usize);
        settings.start_time = fields.get("start_time").and_then(|node| read_start(node, diags)).unwrap_or_default();
        fields.finish(diags);
        settings
    }
}

/// A time on day 0, or the span since that day began.
fn read_start(node: &Node, diags: &mut Diagnostics) -> Option<Time> {
    let parse = |text: &str| Time::parse_clock(text).or_else(|| Time::parse_seconds(text).map(Time::from_seconds));
    let time = node.spelling().and_then(|text| parse(text)).or_else(|| node.to_json().as_f64().map(Time::from_seconds));
    time.filter(|time| (Time::ZERO..Time::LAST).contains(time))
        .or_else(|| node.expected("a time of day, or a duration such as 2d8h", "\"17:30\"", diags))
}
