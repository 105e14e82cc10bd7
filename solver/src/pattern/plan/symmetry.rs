//! Symmetries: roles, or variables of one group, that can trade places without changing anything.

use world_model::base::mix;

use super::{PatternPlan, PlanClause};
use crate::Role;
use crate::pattern::term::Digester;

/// Comparing roles costs a pass over their clauses, and this many are allowed in all.
const MOST_DIGESTS: usize = 1_000_000;

pub(super) fn is_mirrored(clause: &PlanClause, digester: &mut Digester) -> bool {
    let [a, b] = clause.binds[..] else { return false };
    a.role == b.role && {
        let before = digester.digest(&clause.test);
        digester.names.swap(a.var, b.var);
        let after = digester.digest(&clause.test);
        digester.names.swap(a.var, b.var);
        before == after
    }
}

/// For each single role, the others that any cast may swap it with.
pub(crate) fn symmetric_roles(plan: &PatternPlan, roles: &[Role]) -> Vec<Vec<usize>> {
    let mut digester = Digester::new(&plan.schema, plan.variables.roles.len());
    let (mut classes, mut allowance) = (Vec::<Vec<usize>>::new(), MOST_DIGESTS);
    for role in (0..roles.len()).filter(|&role| !roles[role].group) {
        let is_symmetric = |class: &&mut Vec<usize>| {
            let (a, b) = (&roles[class[0]], &roles[role]);
            let alike = (&a.kinds, &a.tags, a.dead) == (&b.kinds, &b.tags, b.dead) && allowance > 0;
            alike && {
                let before = fingerprint(plan, [class[0], role], &mut digester, &mut allowance);
                digester.names.swap(class[0], role);
                let after = fingerprint(plan, [class[0], role], &mut digester, &mut allowance);
                digester.names.swap(class[0], role);
                before == after
            }
        };
        match classes.iter_mut().find(is_symmetric) {
            Some(class) => class.push(role),
            None => classes.push(vec![role]),
        }
    }
    let mut symmetric_roles = vec![Vec::new(); roles.len()];
    for class in &classes {
        class
            .iter()
            .for_each(|&role| symmetric_roles[role] = class.iter().copied().filter(|&other| other != role).collect());
    }
    symmetric_roles
}

/// Of all the clauses and scores that concern these roles, in any order.
fn fingerprint(plan: &PatternPlan, roles: [usize; 2], digester: &mut Digester, allowance: &mut usize) -> u64 {
    let plans = roles.map(|role| &plan.roles[role]);
    let mut clauses: Vec<_> = plans
        .iter()
        .flat_map(|role| [&role.pooled, &role.cheap, &role.costly, &role.shared, &role.whole])
        .flatten()
        .collect();
    clauses.sort_unstable();
    clauses.dedup();
    *allowance = allowance.saturating_sub(1 + clauses.len() + plan.shared_scores.len());
    let mut sum = 0u64;
    for clause in clauses.into_iter().map(|&clause| &plan.clauses[clause]) {
        let mut groups = 0;
        for (at, bind) in clause.binds.iter().enumerate().filter(|(_, bind)| !roles.contains(&bind.role)) {
            if bind.var != bind.role {
                digester.names[bind.var] = mix(bind.role as u64, at as u64);
            }
            groups = mix(groups, bind.role as u64);
        }
        sum = sum.wrapping_add(mix(groups, digester.digest(&clause.test)));
    }
    let scores = plans.iter().flat_map(|role| &role.scores).map(|(_, term)| term).chain(&plan.shared_scores);
    scores.fold(sum, |sum, term| sum.wrapping_add(digester.digest(term)))
}
