//! What an ending sets off, and when a ticket is tried.

use world_model::document::forms::{
    At, Conditions, Duration, Expression, Many, Named, Statements, TimeOfDay, Unread, Whole, Word,
};
use world_model::{Diagnostics, Formula, Name, Node, Statement, Time, Type};

use super::names::SituationNames;

world_model::keys! {
    pub struct TimingKeys {
        /// The wait before the first try.
        after: Duration = Time::ZERO,
        /// The time of day of the first try.
        at: Unread<TimeOfDay>,
        /// With `at`: so many days after today.
        days_later: At<Whole<0, 1_000_000>>,
        /// How long it is tried for. Default 10m.
        within: Duration = Time::MINUTE.times(10),
    }

    pub struct HandOverKeys {
        /// The next situation.
        situation!: Unread<Word>,
        /// For each of its roles, an entity or a list of them.
        pin: Named<Expression>,
        /// Starting values for its variables.
        set: Named<Expression>,
        /// Conditions that must hold.
        condition as "if": Conditions,
        ..timing: TimingKeys,
    }

    pub struct SceneOutcomeKeys {
        /// Statements that run, all or none, when the scene ends so.
        effects: Statements,
        /// Hands the cast on to another situation.
        then: Many<HandOverKeys<'n>>,
    }
}

/// When a ticket is first tried, and for how long.
#[derive(Clone, Debug)]
pub(crate) struct Timing {
    after: Time,
    at: Option<Time>,
    days_later: Option<i64>,
    within: Time,
}

impl Timing {
    pub(super) fn read(keys: &TimingKeys, diags: &mut Diagnostics) -> Self {
        let TimingKeys { after, at, days_later, within, .. } = *keys;
        if let (Some((days, _)), None) = (days_later, at) {
            diags.key_error(days, "missing_key", "`days_later` needs a time of day").hint("add `at`, or use `after`");
        }
        Self { after, at: at.and_then(|node| node.clock(diags)), days_later: days_later.map(|(_, days)| days), within }
    }

    /// The first try and the deadline of a ticket made now.
    pub fn window(&self, now: Time) -> (Time, Time) {
        let earliest = now + self.after;
        let from = self.at.map_or(earliest, |at| {
            let today = earliest - earliest.of_day() + at;
            (today + Time::DAY.times(self.days_later.unwrap_or(i64::from(today < earliest)))).max(earliest)
        });
        (from, from + self.within)
    }
}

/// Makes a ticket for another situation, with some of this scene's cast.
#[derive(Clone, Debug)]
pub(crate) struct HandOver {
    pub situation: Name,
    pub condition: Option<Formula>,
    /// Each under the key that names the other situation's role, or its variable.
    pub pins: Vec<(Node, Formula)>,
    pub variables: Vec<(Node, Formula)>,
    pub timing: Timing,
}

impl HandOver {
    fn read(keys: &HandOverKeys, names: &SituationNames, diags: &mut Diagnostics) -> Option<Self> {
        let scope = &names.board;
        let situation =
            keys.situation.and_then(|node| scope.schema().reference(node, "situations", "situation", diags));
        let [pins, variables] = [keys.pin, keys.set].map(|entries| {
            entries.iter().map(|entry| (entry.clone(), scope.expression(entry, &Type::Unknown, diags))).collect()
        });
        let condition = keys.condition.map(|node| scope.conjunction(node, diags));
        let timing = Timing::read(&keys.timing, diags);
        Some(Self { situation: situation?, condition, pins, variables, timing })
    }
}

/// What happens when a scene ends in one way.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneOutcome {
    pub effects: Vec<Statement>,
    pub then: Vec<HandOver>,
}

impl SceneOutcome {
    pub(super) fn read(keys: &SceneOutcomeKeys, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        Self {
            effects: names.effects(keys.effects, diags),
            then: keys.then.iter().filter_map(|keys| HandOver::read(keys, names, diags)).collect(),
        }
    }
}
