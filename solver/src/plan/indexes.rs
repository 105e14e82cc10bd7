//! The indexes that a clause lets a role draw on.

use world_model::expr::Cmp;
use world_model::{AttrId, Schema, Type, Value};

use super::{Bind, Binds, Clause, RolePlan};
use crate::term::{Term, Via};

/// A way to list a role's candidates, once each role in `needs` has a member.
#[derive(Debug)]
pub(crate) struct Source {
    pub condition: usize,
    pub needs: Binds,
    pub via: Via,
}

/// An attribute's value must lie in one of these spans, ends included.
#[derive(Debug)]
pub(crate) struct Band {
    pub condition: usize,
    pub attr: AttrId,
    pub spans: Vec<(Value, Value)>,
}

pub(super) fn add(plan: &mut RolePlan, clause: &Clause, target: Bind, schema: &Schema) {
    let condition = clause.condition;
    let needs: Binds = clause.binds.iter().copied().filter(|bind| *bind != target).collect();
    if needs.is_empty() {
        if let Term::Tag(var, tag) = &clause.test
            && *var == target.var
        {
            plan.tags.push((condition, tag.clone()));
        }
        if let Some((attr, spans)) = band(&clause.test, target, schema) {
            add_band(&mut plan.bands, Band { condition, attr, spans });
        }
    }
    let via = Via::find(&clause.test, target.var, &|var| needs.iter().any(|bind| bind.var == var));
    plan.sources.extend(via.map(|via| Source { condition, needs, via }));
}

fn band(test: &Term, target: Bind, schema: &Schema) -> Option<(AttrId, Vec<(Value, Value)>)> {
    let only = |value: Value| (value.clone(), value);
    let (var, attr, spans) = match test {
        Term::Attr(var, attr) => (var, attr, vec![only(Value::Bool(true))]),
        Term::TextIn(var, attr, texts) => (var, attr, texts.iter().cloned().map(Value::Text).map(only).collect()),
        Term::Compare(cmp, sides) => {
            let (var, attr, low, high) = match (cmp, &**sides) {
                (
                    Cmp::Eq,
                    [Term::Attr(var, attr), Term::Const(value)] | [Term::Const(value), Term::Attr(var, attr)],
                ) => (var, attr, *value, *value),
                (Cmp::Le, [Term::Attr(var, attr), Term::Const(high)]) => (var, attr, f64::NEG_INFINITY, *high),
                (Cmp::Lt, [Term::Attr(var, attr), Term::Const(high)]) => {
                    (var, attr, f64::NEG_INFINITY, high.next_down())
                }
                (Cmp::Le, [Term::Const(low), Term::Attr(var, attr)]) => (var, attr, *low, f64::INFINITY),
                (Cmp::Lt, [Term::Const(low), Term::Attr(var, attr)]) => (var, attr, low.next_up(), f64::INFINITY),
                _ => return None,
            };
            (schema.attribute(*attr).ty == Type::Number).then_some((
                var,
                attr,
                vec![(Value::Number(low), Value::Number(high))],
            ))?
        }
        _ => return None,
    };
    (*var == target.var && !schema.attribute(*attr).drifts()).then_some((*attr, spans))
}

/// The two halves of `2 < a.coin <= 8` make one band.
fn add_band(bands: &mut Vec<Band>, band: Band) {
    if let Some(last) = bands.last_mut().filter(|last| (last.condition, last.attr) == (band.condition, band.attr))
        && let ([(Value::Number(low), Value::Number(high))], [(Value::Number(above), Value::Number(below))]) =
            (&mut last.spans[..], &band.spans[..])
    {
        (*low, *high) = (low.max(*above), high.min(*below));
    } else {
        bands.push(band);
    }
}
