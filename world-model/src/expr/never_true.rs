//! Conditions that no clock and no world can make true. It misses many, but what it finds is certain.
//!
//! A number that is compared with constants matters only at those constants and just beside them. If the conditions are
//! false at each such value, whatever else they read, they are always false.

use super::{Clock, Cmp, Expr, Formula, Op, Scope};
use crate::base::{Time, Type, Value};
use crate::document::{Diagnostics, Node};
use crate::schema::{Attribute, Schema};

/// The work is cubic at worst.
const LARGEST: usize = 200;
/// No hour of the day is anywhere near this, and `30m` is this many seconds.
const LEAST_DURATION: f64 = 1800.0;

/// The values that a number can have.
struct Domain {
    name: String,
    low: f64,
    high: f64,
    is_whole: bool,
}

impl Domain {
    fn of(expr: &Expr, schema: &Schema) -> Option<Self> {
        let clock = |name: &str, high, is_whole| Some(Self { name: name.into(), low: 0.0, high, is_whole });
        let declared = |Attribute { name, min, max, .. }: &Attribute| {
            (expr.ty == Type::Number).then(|| Self { name: name.to_string(), low: *min, high: *max, is_whole: false })
        };
        match &expr.op {
            Op::Clock(Clock::Hour) => clock("hour", 24f64.next_down(), false),
            Op::Clock(Clock::Weekday) => clock("weekday", 6.0, true),
            Op::Clock(Clock::Day) => clock("day", f64::MAX, true),
            Op::Clock(Clock::Time) => clock("time", f64::MAX, false),
            Op::Variable(id) => declared(schema.variable(*id)),
            // Two calls that look alike may give two entities.
            Op::Attr(id) if !matches!(expr.args[0].op, Op::Call(_)) && expr.args[0].size() <= 2 => {
                declared(schema.attribute(*id))
            }
            _ => None,
        }
    }

    fn telling_values(&self, constants: &[f64]) -> Vec<f64> {
        let around = |&value: &f64| match self.is_whole {
            true => [value.floor() - 1.0, value.floor(), value.floor() + 1.0],
            false => [value.next_down(), value, value.next_up()],
        };
        constants.iter().flat_map(around).map(|value| value.max(self.low).min(self.high)).collect()
    }

    fn hint(&self, constants: &[f64]) -> String {
        let Self { name, low, high, .. } = self;
        let is_outside = constants.iter().any(|constant| constant <= low || constant >= high);
        match name.as_str() {
            "hour" => "`hour` runs from 0 up to 24; for a span round midnight, write `hour >= 22 or hour < 6`".into(),
            "weekday" => "`weekday` is a whole number from 0 for Monday to 6 for Sunday".into(),
            _ if is_outside && *high < f64::MAX => format!("`{name}` is never above {high}: check its `min` and `max`"),
            _ if is_outside && *low > f64::MIN => format!("`{name}` is never below {low}"),
            _ => format!("no value of `{name}` meets all of this; did you mean `or`?"),
        }
    }
}

fn constant(expr: &Expr) -> Option<f64> {
    if let Op::Const(Value::Number(number)) = expr.op { Some(number) } else { None }
}

/// What a condition gives if `subject` has this value. None if that depends on more.
fn verdict(expr: &Expr, subject: &Expr, value: f64) -> Option<bool> {
    let number = |side: &Expr| if side == subject { Some(value) } else { constant(side) };
    match (&expr.op, &expr.args[..]) {
        (Op::Not, [inner]) => verdict(inner, subject, value).map(|holds| !holds),
        (Op::And | Op::Or, parts) => {
            let (decisive, mut outcome) = (expr.op == Op::Or, Some(expr.op == Op::And));
            for part in parts {
                match verdict(part, subject, value) {
                    Some(holds) if holds == decisive => return Some(decisive),
                    Some(_) => {}
                    None => outcome = None,
                }
            }
            outcome
        }
        (Op::Compare(cmp), [left, right]) => Some(cmp.holds(&number(left)?, &number(right)?)),
        (Op::In, [item, list]) if list.op == Op::List => {
            let (item, listed) = (number(item)?, list.args.iter().map(number).collect::<Option<Vec<_>>>()?);
            Some(listed.iter().any(|other| Cmp::Eq.holds(&item, other)))
        }
        _ => None,
    }
}

/// The first duration that `hour` is compared with, in seconds.
fn duration_beside_hour(expr: &Expr) -> Option<f64> {
    let mut found = None;
    expr.walk(&mut |part| {
        if matches!(part.op, Op::Compare(_)) && part.args.iter().any(|side| side.op == Op::Clock(Clock::Hour)) {
            found = found.or(part.args.iter().filter_map(constant).find(|number| *number >= LEAST_DURATION));
        }
    });
    found
}

impl Scope {
    /// Warns of `hour >= 20h`, which compares hours with seconds.
    pub(super) fn check_hours(formula: &Formula, node: &Node, diags: &mut Diagnostics) {
        if let Some(seconds) = node.has_place().then(|| duration_beside_hour(formula)).flatten() {
            let (written, hours) = (Time::from_seconds(seconds), seconds / Time::HOUR.seconds());
            let message = format!("`{written}` is {seconds} seconds, and `hour` is always below 24");
            let hint = match hours <= 24.0 && seconds % 900.0 == 0.0 {
                true => format!("write `{hours}`"),
                false => "write a number of hours, such as `18.5` for 18:30".into(),
            };
            diags.warning(node, "hour_as_duration", message).hint(hint);
        }
    }

    /// Warns if the conditions at `node` can never all hold.
    pub(super) fn check_possible(&self, conditions: &[Formula], node: &Node, diags: &mut Diagnostics) {
        if !node.has_place()
            || conditions.iter().map(|condition| condition.size()).sum::<usize>() > LARGEST
            || conditions.iter().any(|condition| duration_beside_hour(condition).is_some())
        {
            return;
        }
        let (mut subjects, mut constants) = (Vec::<(&Expr, Domain)>::new(), Vec::new());
        for condition in conditions {
            condition.walk(&mut |part| {
                constants.extend(constant(part));
                if subjects.iter().all(|(other, _)| *other != part) {
                    subjects.extend(Domain::of(part, &self.schema).map(|domain| (part, domain)));
                }
            });
        }
        let is_never = |(subject, domain): &&(&Expr, Domain)| {
            let fails = |value| conditions.iter().any(|condition| verdict(condition, subject, value) == Some(false));
            !constants.is_empty() && domain.telling_values(&constants).into_iter().all(fails)
        };
        if let Some((_, domain)) = subjects.iter().find(is_never) {
            let texts: Vec<_> = conditions.iter().map(|condition| format!("`{}`", condition.text)).collect();
            let verb = if texts.len() > 1 { "are never true together" } else { "is never true" };
            diags.warning(node, "never_true", format!("{} {verb}", texts.join(" and "))).hint(domain.hint(&constants));
        }
    }
}
