//! Casting by trying everything, with nothing but the plain evaluator.

use std::collections::BTreeMap;

use world_model::{Eval, Formula, Value, World};

use crate::{Cast, Pattern};

pub type MembersByRole = Vec<crate::Members>;

/// Every cast, with its score, under the conditions that `counts` accepts.
pub fn casts(pattern: &Pattern, world: &World, counts: impl Fn(usize) -> bool) -> BTreeMap<MembersByRole, f64> {
    let mut found = BTreeMap::new();
    extend(pattern, world, &mut vec![Default::default()], &mut |members| {
        let frame = pattern.slot_values(&Cast { members: members.clone(), score: 0.0 });
        let frames = |owner: Option<usize>| match owner {
            None => vec![frame.clone()],
            Some(role) => members[role]
                .iter()
                .map(|&member| [&frame[..role], &[Value::Entity(member)], &frame[role + 1..]].concat())
                .collect(),
        };
        let holds = |owner, formula: &Formula| frames(owner).iter().all(|frame| Eval::new(world, frame).holds(formula));
        let mut conditions = pattern.conditions().iter().enumerate();
        if conditions.all(|(index, condition)| !counts(index) || holds(condition.owner, &condition.formula)) {
            let parts = pattern.scores().iter().flat_map(|(owner, score)| {
                frames(*owner).into_iter().map(|frame| Eval::new(world, &frame).score(score))
            });
            found.insert(members.clone(), parts.sum());
        }
    });
    found
}

/// The last list in `members` is that of the role being filled.
fn extend(pattern: &Pattern, world: &World, members: &mut MembersByRole, visit: &mut dyn FnMut(&MembersByRole)) {
    let role = members.len() - 1;
    let spec = &pattern.roles()[role];
    if members[role].len() >= spec.min {
        if members.len() == pattern.roles().len() {
            visit(members);
        } else {
            members.push(Default::default());
            extend(pattern, world, members, visit);
            members.pop();
        }
    }
    for entity in world.everyone().iter() {
        let unused = members[role].last() < Some(&entity) && members.iter().flatten().all(|&member| member != entity);
        if members[role].len() < spec.max && unused && spec.takes(world, entity) {
            members[role].push(entity);
            extend(pattern, world, members, visit);
            members[role].pop();
        }
    }
}
