//! The `schedules` section.

use std::sync::Arc;

use world_model::base::Points;
use world_model::expr::Op;
use world_model::{AttrId, Diagnostics, Expr, Fields, Formula, Name, Node, Scope, Time, Type, Value};

use super::{Shelf, Task};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const EVERY_DAY: u8 = 0x7f;

/// A stretch of time that comes back each week.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub from: Time,
    /// At most a day, so it may run past midnight.
    pub length: Time,
    /// One bit for each weekday that it starts on.
    days: u8,
}

impl Window {
    const ALWAYS: Self = Self { from: Time::ZERO, length: Time::DAY, days: EVERY_DAY };

    fn read(fields: &mut Fields, diags: &mut Diagnostics) -> Self {
        let [from, to] = ["from", "to"].map(|key| fields.require(key).and_then(|n| n.clock(diags)).unwrap_or_default());
        if let Some(node) = fields.get("from").filter(|_| from == Time::DAY) {
            diags.error(node, "out_of_range", "an entry cannot start at 24:00").hint("use \"00:00\"");
        }
        let weekdays: Vec<_> = DAYS.into_iter().zip((0..).map(|day| 1 << day)).collect();
        let days = fields.get("days").map_or(EVERY_DAY, |node| {
            node.items()
                .iter()
                .filter_map(|day| day.choice("day", &weekdays, diags))
                .fold(0, |days, day: u8| days | day)
        });
        Self { from, length: if to > from { to - from } else { to + Time::DAY - from }, days }
    }

    /// Its starts, from the day before `time` to a week after.
    fn starts(self, time: Time) -> impl Iterator<Item = Time> {
        let days = (time.day() - 1..=time.day() + 7).filter(move |day| self.days >> day.rem_euclid(7) & 1 == 1);
        days.map(move |day| Time::DAY.times(day) + self.from)
    }

    pub fn holds(self, time: Time) -> bool {
        self.starts(time).take_while(|start| *start <= time).any(|start| time < start + self.length)
    }

    /// When it next begins or ends after `time`.
    pub fn next_edge(self, time: Time) -> Time {
        if self.length == Time::DAY && self.days == EVERY_DAY {
            return Time::NEVER;
        }
        self.starts(time)
            .flat_map(|start| [start, start + self.length])
            .find(|edge| *edge > time)
            .unwrap_or(Time::NEVER)
    }

    pub fn days(self) -> Vec<&'static str> {
        (0..).zip(DAYS).filter(|(day, _)| self.days >> day & 1 == 1).map(|(_, name)| name).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub window: Window,
    /// Whether it is the schedule's `free_time`, which counts only while no other entry is active.
    pub fills_gaps: bool,
    pub when: Option<Formula>,
    /// With a place and none of its own, the one task that goes there.
    pub tasks: Vec<usize>,
    pub place: Option<Formula>,
    /// Where the place is written, if it is a plain id.
    pub(super) place_id: Option<Node>,
    /// As `World::protection`.
    pub protection: i64,
    pub cutoff: f64,
}

impl Entry {
    fn read(node: &Node, fills_gaps: bool, scope: &Scope, tasks: &Shelf<Task>, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let window = if fills_gaps { Window::ALWAYS } else { Window::read(&mut fields, diags) };
        let names = fields.items("tasks").iter().filter_map(|n| scope.schema().reference(n, "tasks", "task", diags));
        let mut entry = Self {
            window,
            fills_gaps,
            tasks: names.filter_map(|name| tasks.number(&name)).collect(),
            when: fields.get("when").map(|n| scope.conjunction(n, diags)),
            place: fields.get("place").map(|n| read_place(n, scope, diags)),
            place_id: fields.get("place").filter(|n| plain_id(n, scope).is_some()).cloned(),
            protection: fields.get("interruptible").and_then(|n| read_protection(n, diags)).unwrap_or(i64::MIN),
            cutoff: fields.get("cutoff").and_then(|n| n.number_in(0.0, 1.0, diags)).unwrap_or(0.0),
        };
        fields.finish(diags);
        if entry.tasks.is_empty() && entry.place.is_some() {
            entry.tasks.push(Task::number_of_going(tasks));
        }
        entry
    }
}

/// A place is an entity's id, unless it has a dot or a bracket or names a world variable.
fn plain_id<'n>(node: &'n Node, scope: &Scope) -> Option<&'n Name> {
    node.spelling().filter(|text| !text.contains(['.', '(']) && scope.schema().variable_id(text).is_none())
}

fn read_place(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Formula {
    let Some(id) = plain_id(node, scope) else { return scope.expression(node, &Type::Entity, diags) };
    Formula {
        expr: Expr::new(Op::Entity, vec![Expr::constant(Value::Text(id.clone()))], Type::Entity),
        text: id.clone(),
    }
}

fn read_protection(node: &Node, diags: &mut Diagnostics) -> Option<i64> {
    let quiet = &mut Diagnostics::default();
    match (node.bool(quiet), node.whole(i64::MIN, i64::MAX, quiet)) {
        (Some(interruptible), _) => Some(if interruptible { i64::MIN } else { i64::MAX }),
        (_, Some(priority)) => Some(priority),
        _ => node.expected("true, false or the lowest scene priority that may take the NPC", "10", diags),
    }
}

/// The events that switch a schedule on and off.
#[derive(Debug)]
pub(crate) struct Switch {
    pub event: Name,
    pub lasts: Time,
    pub until: Option<Name>,
    /// The event's argument that names those who get the schedule. Without it, all who follow the schedule do.
    pub who: Option<Name>,
}

impl Switch {
    fn read(node: &Node, diags: &mut Diagnostics) -> Option<Self> {
        let mut fields = node.fields(diags);
        let event = fields.require("event").and_then(|n| n.name(diags));
        let [until, who] = ["until", "who"].map(|key| fields.get(key).and_then(|n| n.name(diags)));
        let lasts = if until.is_some() { fields.get("for") } else { fields.require("for") };
        let lasts = lasts.and_then(|n| n.period(diags)).unwrap_or(Time::NEVER);
        fields.finish(diags);
        Some(Self { event: event?, lasts, until, who })
    }
}

#[derive(Debug)]
pub(crate) struct Schedule {
    pub name: Name,
    pub priority: i64,
    pub granted_by: Vec<Name>,
    pub switch: Option<Switch>,
    pub when: Option<Formula>,
    pub entries: Vec<Entry>,
    /// Attribute values by the second of the day, for an NPC at low detail.
    pub needs: Vec<(AttrId, Arc<Points>)>,
}

impl Schedule {
    pub(super) fn read(name: &Name, node: &Node, scope: &Scope, tasks: &Shelf<Task>, diags: &mut Diagnostics) -> Self {
        let (mut fields, scope) = (node.fields(diags), super::scope_of_self(scope));
        let listed = fields.items("entries").iter().map(|node| (node, false));
        let entries = listed.chain(fields.get("free_time").map(|node| (node, true)));
        let schedule = Self {
            name: name.clone(),
            entries: entries.map(|(node, fills_gaps)| Entry::read(node, fills_gaps, &scope, tasks, diags)).collect(),
            priority: fields.get("priority").and_then(|n| n.whole(i64::MIN, i64::MAX, diags)).unwrap_or(0),
            granted_by: fields.get("granted_by").map(|n| n.names(diags)).unwrap_or_default(),
            switch: fields.get("on").and_then(|n| Switch::read(n, diags)),
            when: fields.get("when").map(|n| scope.conjunction(n, diags)),
            needs: fields.entries("needs", diags).iter().filter_map(|n| read_need(n, &scope, diags)).collect(),
        };
        fields.finish(diags);
        schedule
    }

    /// Whether an event gives it to particular NPCs.
    pub fn is_personal(&self) -> bool {
        self.switch.as_ref().is_some_and(|switch| switch.who.is_some())
    }

    pub(super) fn is_granted(&self) -> bool {
        self.is_personal() || !self.granted_by.is_empty()
    }
}

fn read_need(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Option<(AttrId, Arc<Points>)> {
    let schema = scope.schema();
    let id = schema.attribute_id(&schema.reference(&node.key_node(), "attributes", "attribute", diags)?)?;
    if schema.attribute(id).ty.unify(&Type::Number).is_none() {
        diags.key_error(node, "wrong_type", format!("`{}` is not a number", node.key())).hint("a need is a number");
    }
    let entries = node.entries(diags).iter();
    let point =
        |entry: &Node| Some([entry.key_node().clock(diags)?.of_day().seconds(), entry.number_in(-1e15, 1e15, diags)?]);
    let mut points: Vec<_> = entries.filter_map(point).collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (Some(&[first, at_first]), Some(&[last, at_last])) = (points.first(), points.last()) else {
        return node.expected("values by the time of day", "{\"06:00\": 0.7, \"08:00\": 0.1}", diags);
    };
    // The line runs on through midnight.
    points.insert(0, [last - Time::DAY.seconds(), at_last]);
    points.push([first + Time::DAY.seconds(), at_first]);
    Some((id, Arc::new(Points(points))))
}
