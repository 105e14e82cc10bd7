//! What an ending sets off, and when a booked scene is tried.

use world_model::{Diagnostics, Fields, Formula, Name, Node, Statement, Time, Type};

use super::Situation;
use super::names::{Names, find};

const DEFAULT_WITHIN: Time = Time::MINUTE.times(10);

/// When a ticket is first tried, and for how long.
#[derive(Clone, Debug)]
pub(crate) struct Timing {
    after: Time,
    at: Option<Time>,
    days_later: Option<i64>,
    within: Time,
}

impl Timing {
    pub(super) fn read(fields: &mut Fields, diags: &mut Diagnostics) -> Self {
        if let (Some(days), None) = (fields.get("days_later"), fields.get("at")) {
            diags.key_error(days, "missing_key", "`days_later` needs a time of day").hint("add `at`, or use `after`");
        }
        Self {
            after: fields.get("after").and_then(|node| node.duration(diags)).unwrap_or_default(),
            at: fields.get("at").and_then(|node| node.clock(diags)),
            days_later: fields.get("days_later").and_then(|node| node.whole(0, 1_000_000, diags)),
            within: fields.get("within").and_then(|node| node.duration(diags)).unwrap_or(DEFAULT_WITHIN),
        }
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

/// Books another situation, with some of this scene's cast.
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
    fn read(node: &Node, names: &Names, diags: &mut Diagnostics) -> Option<Self> {
        let (mut fields, scope) = (node.fields(diags), &names.board);
        let situation = fields.require("situation");
        let situation = situation.and_then(|node| scope.schema().reference(node, "situations", "situation", diags));
        let [pins, variables] = ["pin", "set"].map(|key| {
            let entries = fields.entries(key, diags).iter();
            entries.map(|entry| (entry.clone(), scope.expression(entry, &Type::Unknown, diags))).collect()
        });
        let condition = fields.get("if").map(|node| scope.conjunction(node, diags));
        let timing = Timing::read(&mut fields, diags);
        fields.finish(diags);
        Some(Self { situation: situation?, condition, pins, variables, timing })
    }

    /// Checks what it hands over against the situation that takes it.
    pub(super) fn check(&self, next: &Situation, diags: &mut Diagnostics) {
        let mismatch = |node: &Node, wanted: &Type, given: &Formula, diags: &mut Diagnostics| {
            let message = format!("`{}` takes {wanted}, but `{}` is {}", node.key(), given.text, given.ty);
            diags.error(node, "wrong_type", message).hint(format!("see how `{}` declares it", next.name));
        };
        for (node, given) in &self.pins {
            find(&node.key_node(), "role", next.pattern.roles().iter().map(|role| &role.name), diags);
            if given.ty.unify(&Type::Entity).or(given.ty.unify(&Type::list(Type::Entity))).is_none() {
                mismatch(node, &Type::Entity, given, diags);
            }
        }
        for (node, given) in &self.variables {
            let known = next.variables.iter().map(|variable| &variable.name);
            let variable = find(&node.key_node(), "variable", known, diags).map(|index| &next.variables[index]);
            if let Some(variable) = variable.filter(|variable| variable.ty.unify(&given.ty).is_none()) {
                mismatch(node, &variable.ty, given, diags);
            }
        }
    }
}

/// What happens when a scene ends in one way.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub effects: Vec<Statement>,
    pub then: Vec<HandOver>,
}

impl Outcome {
    pub(super) fn read(fields: &mut Fields, names: &Names, diags: &mut Diagnostics) -> Self {
        Self {
            effects: fields.get("effects").map(|node| names.board.statements(node, diags)).unwrap_or_default(),
            then: fields.items("then").iter().filter_map(|node| HandOver::read(node, names, diags)).collect(),
        }
    }
}
