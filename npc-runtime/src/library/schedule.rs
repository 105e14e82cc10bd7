//! The `schedules` section.

use std::sync::Arc;

use world_model::base::Points;
use world_model::document::Keys;
use world_model::document::forms::{
    At, Conditions, Flag, Many, Named, Number, Or, Period, Share, TimeOfDay, Unread, Whole, Word,
};
use world_model::expr::{Bindable, EventBinding, EventPattern, EventPatternKeys, Op, Place};
use world_model::{
    AttrId, Diagnostics, EntityId, Eval, Event, Expr, Formula, Name, Node, Schema, Scope, Time, Type, Value, World,
};

use super::{NumberedDefinitions, Task};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const EVERY_DAY: u8 = 0x7f;

world_model::keys! {
    pub struct ScheduleKeys {
        /// What to do at which times.
        entries: Many<ScheduleEntryKeys<'n>>,
        /// Counts only while no entry of any schedule is active.
        free_time: ActivityKeys<'n>,
        /// Of the schedules with an active entry, only the highest count. Default 0.
        priority: Whole = 0,
        /// It is followed only while this holds.
        when: Conditions,
        /// Tags. An NPC with any of them has this without listing it.
        granted_by: Many<Word>,
        /// It is off until this event.
        on: ScheduleSwitchKeys<'n>,
        /// By attribute, its value at times of day, for an NPC at low detail.
        needs: Named<Named<Number>>,
    }

    pub struct ScheduleEntryKeys {
        /// Inclusive.
        from!: At<TimeOfDay>,
        /// Exclusive, up to 24:00. If it is not later, the entry runs into the next day.
        to!: TimeOfDay = Time::ZERO,
        /// The days that it starts on. Default: all.
        days: At<Many<Weekday>>,
        ..activity: ActivityKeys,
    }

    pub struct ActivityKeys {
        /// The tasks to choose among.
        tasks: Many<Unread<Word>>,
        /// It counts only while this holds.
        when: Conditions,
        /// Where each task begins: an id, or an expression such as self.home.
        place: Unread<Word>,
        /// Whether a scene may take the NPC, or the lowest priority that may.
        interruptible: Or<Flag, Whole>,
        /// Drops tasks that weigh less than this share of the best.
        cutoff: Share = 0.0,
    }

    pub struct ScheduleSwitchKeys {
        /// How long it stays on.
        lasts as "for": Unread<Period>,
        /// The event that switches it off, or a list of them.
        until: At<Many<Word>>,
        /// The event's argument that names the NPCs who follow it. Short for `bind: {self: ARGUMENT}`.
        who: At<Word>,
        ..pattern: EventPatternKeys,
    }
}

world_model::forms! {
    /// As its bit in `Window::days`.
    pub Weekday -> u8: "day" ["mon" => 1, "tue" => 2, "wed" => 4, "thu" => 8, "fri" => 16, "sat" => 32, "sun" => 64];
}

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

    fn read(keys: &ScheduleEntryKeys, diags: &mut Diagnostics) -> Self {
        let (from, to) = (keys.from.map_or(Time::ZERO, |(_, from)| from), keys.to);
        if let Some((node, Time::DAY)) = keys.from {
            diags.error(node, "out_of_range", "an entry cannot start at 24:00").hint("use \"00:00\"");
        }
        let days = keys.days.as_ref().map_or(EVERY_DAY, |(_, days)| days.iter().fold(0, |all, day| all | day));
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
pub(crate) struct ScheduleEntry {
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

impl ScheduleEntry {
    /// Free time has no window.
    fn read(
        keys: &ActivityKeys,
        window: Option<Window>,
        scope: &Scope,
        tasks: &NumberedDefinitions<Task>,
        diags: &mut Diagnostics,
    ) -> Self {
        let names = keys.tasks.iter().filter_map(|n| scope.schema().reference(n, "tasks", "task", diags));
        let mut entry = Self {
            window: window.unwrap_or(Window::ALWAYS),
            fills_gaps: window.is_none(),
            tasks: names.filter_map(|name| tasks.number(&name)).collect(),
            when: keys.when.map(|n| scope.conjunction(n, diags)),
            place: keys.place.map(|n| read_place(n, scope, diags)),
            place_id: keys.place.filter(|n| plain_id(n, scope).is_some()).cloned(),
            protection: keys.interruptible.and_then(|n| read_protection(n, diags)).unwrap_or(i64::MIN),
            cutoff: keys.cutoff,
        };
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
    /// If it binds `self`, those whom that argument names get the schedule. Otherwise all who follow the schedule do.
    on: EventPattern,
    lasts: Time,
    until: Vec<Name>,
}

impl Switch {
    fn read(keys: ScheduleSwitchKeys, scope: &Scope, diags: &mut Diagnostics) -> Self {
        let ScheduleSwitchKeys { node, lasts, until, who, pattern } = keys;
        let (everyone, mut scope) = (Type::list(Type::Entity), Scope::new(scope.schema()));
        if who.is_some() || !pattern.test.bind.is_empty() {
            scope.bind("self", Type::Entity, Place::Slot(0));
        }
        let bindable = Bindable { what: "parameter", names: &[("self".into(), everyone.clone())], scope: &scope };
        let mut on = EventPattern::new(pattern.event, &pattern.test, &bindable, diags);
        match who {
            Some((node, _)) if on.binds(0) => {
                diags.key_error(node, "contradiction", "`who` is short for binding `self`").hint("keep one of the two");
            }
            who => on.bindings.extend(who.map(|(_, argument)| EventBinding { slot: 0, ty: everyone, argument })),
        }
        if lasts.is_none() && until.is_none() && node.is_map() {
            diags.missing(node, "for");
        }
        let lasts = lasts.and_then(|n| n.period(diags)).unwrap_or(Time::NEVER);
        Self { on, lasts, until: until.map(|(_, events)| events).unwrap_or_default() }
    }

    /// Whom the event switches it for, and until when it is then on. `NOBODY` stands for all who follow the schedule.
    /// `switched_on` are those who have it now.
    pub fn hear(
        &self,
        event: &Event,
        world: &World,
        switched_on: impl FnOnce() -> Vec<EntityId>,
    ) -> Option<(Vec<EntityId>, Time)> {
        let whom = || {
            let Some(who) = self.on.bindings.first() else { return Some(vec![EntityId::NOBODY]) };
            let named = world.coerce(event.arg(&who.argument)?, &who.ty)?;
            Some(named.items().iter().map(Value::entity).filter(|npc| world.exists(*npc)).collect())
        };
        if self.on.hears(event, world) {
            let mut whom = whom()?;
            if let Some(condition) = &self.on.condition {
                whom.retain(|npc| Eval::new(world, &[Value::Entity(*npc)]).holds(condition));
            }
            return Some((whom, world.now() + self.lasts));
        }
        // An end that names nobody is the end for all.
        let ends = self.until.iter().any(|name| name.as_str() == event.name());
        ends.then(|| (whom().unwrap_or_else(switched_on), Time::ZERO))
    }
}

#[derive(Debug)]
pub(crate) struct Schedule {
    pub name: Name,
    pub priority: i64,
    pub granted_by: Vec<Name>,
    pub switch: Option<Switch>,
    pub when: Option<Formula>,
    pub entries: Vec<ScheduleEntry>,
    /// Attribute values by the second of the day, for an NPC at low detail.
    pub needs: Vec<(AttrId, Arc<Points>)>,
}

impl Schedule {
    pub(super) fn read(
        name: &Name,
        node: &Node,
        schema: &Arc<Schema>,
        tasks: &NumberedDefinitions<Task>,
        diags: &mut Diagnostics,
    ) -> Self {
        let (keys, scope) = (ScheduleKeys::of(node, diags), super::scope_of_self(schema));
        let timed = |keys: &ScheduleEntryKeys| {
            ScheduleEntry::read(&keys.activity, Some(Window::read(keys, diags)), &scope, tasks, diags)
        };
        let mut entries: Vec<_> = keys.entries.iter().map(timed).collect();
        entries.extend(keys.free_time.map(|keys| ScheduleEntry::read(&keys, None, &scope, tasks, diags)));
        Self {
            name: name.clone(),
            entries,
            priority: keys.priority,
            granted_by: keys.granted_by,
            switch: keys.on.map(|keys| Switch::read(keys, &scope, diags)),
            when: keys.when.map(|n| scope.conjunction(n, diags)),
            needs: keys.needs.iter().filter_map(|n| read_need(n, &scope, diags)).collect(),
        }
    }

    /// Whether an event gives it to particular NPCs.
    pub fn is_personal(&self) -> bool {
        self.switch.as_ref().is_some_and(|switch| switch.on.binds(0))
    }

    /// Whether the clock alone tells where it sends an NPC, so that the past can be worked out later.
    pub fn is_fixed(&self) -> bool {
        let is_fixed =
            |entry: &ScheduleEntry| entry.when.is_none() && entry.place.is_some() == entry.place_id.is_some();
        self.switch.is_none() && self.when.is_none() && self.entries.iter().all(is_fixed)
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
