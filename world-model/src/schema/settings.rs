use serde_json::json;

use super::Definitions;
use crate::base::{Name, Time};
use crate::document::forms::{Period, Whole, Word};
use crate::document::{Diagnostics, Keys, Node};

crate::keys! {
    pub struct SettingsKeys {
        /// Where a world that has not been played begins: a time on day 0 such as '17:30', or a duration such as 2d8h.
        start_time: StartTime = Time::ZERO,
        /// How soon a condition that changes with time alone is noticed. Default 10s.
        recheck: Period = Time::SECOND.times(10),
        /// How long past its duration an action may go unreported. Default 10m.
        action_timeout: Period = Time::MINUTE.times(10),
        /// How long the game has to answer a cancel. Default 30s.
        cancel_timeout: Period = Time::SECOND.times(30),
        /// How long a cleanup may run. Default 10m.
        cleanup_timeout: Period = Time::MINUTE.times(10),
        /// How much longer than its waits a scene without a timeout may run. Default 1h.
        scene_timeout: Period = Time::HOUR,
        /// How many beliefs an entity keeps. Default: all.
        memory: Whole<0, 10_000>,
        /// How long a certain belief takes to be forgotten. Default: never.
        fade: Period = Time::NEVER,
        /// How many scenes may set each other off with no time passing. Default 16.
        chain_limit: Whole<1, 1_000> = 16,
        /// Units of work for each situation in one try. Default 2,000,000.
        casting_budget: Whole<1, 1_000_000_000> = 2_000_000,
        /// How many events the log keeps. Default 20,000.
        event_retention: Whole<1, 1_000_000> = 20_000,
        /// The language in which lines are said: a name under `translations`. Default: as they are written.
        language: Word,
        /// An association that is not renewed halves in this time. Default 30d.
        association_half_life: Period = Time::DAY.times(30),
    }
}

crate::forms! {
    pub StartTime -> Time: |node, diags| read_start(node, diags), |_| json!({"type": ["string", "number"]});
}

/// The `settings` section: a world's time-outs and bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub start_time: Time,
    pub recheck: Time,
    pub action_timeout: Time,
    pub cancel_timeout: Time,
    pub cleanup_timeout: Time,
    pub scene_timeout: Time,
    pub memory: usize,
    pub fade: Time,
    pub chain_limit: u32,
    pub casting_budget: u64,
    pub event_retention: usize,
    pub language: Option<Name>,
    pub association_half_life: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self::read(&Definitions::default(), &mut Diagnostics::default())
    }
}

impl Settings {
    pub(super) fn read(definitions: &Definitions, diags: &mut Diagnostics) -> Self {
        let entries = definitions.section("settings").map(|(_, node)| node.clone());
        let section = Node::from_json(&crate::Json::Null).with_map(entries);
        let keys = SettingsKeys::of(&section, diags);
        Self {
            start_time: keys.start_time,
            recheck: keys.recheck,
            action_timeout: keys.action_timeout,
            cancel_timeout: keys.cancel_timeout,
            cleanup_timeout: keys.cleanup_timeout,
            scene_timeout: keys.scene_timeout,
            memory: keys.memory.map_or(usize::MAX, |most| most as usize),
            fade: keys.fade,
            chain_limit: keys.chain_limit as u32,
            casting_budget: keys.casting_budget as u64,
            event_retention: keys.event_retention as usize,
            language: keys.language,
            association_half_life: keys.association_half_life,
        }
    }
}

/// A time on day 0, or the span since that day began.
fn read_start(node: &Node, diags: &mut Diagnostics) -> Option<Time> {
    let parse = |text: &str| Time::parse_clock(text).or_else(|| Time::parse_seconds(text).map(Time::from_seconds));
    let time = node.spelling().and_then(|text| parse(text)).or_else(|| node.to_json().as_f64().map(Time::from_seconds));
    time.filter(|time| (Time::ZERO..Time::LAST).contains(time))
        .or_else(|| node.expected("a time of day, or a duration such as 2d8h", "\"17:30\"", diags))
}
