//! What can be told of a pattern without a world: that it can never be cast, or that no index serves it.

use world_model::{Diagnostics, Kind, Node};

use super::Pattern;

use crate::Role;

/// `roles` and `conditions` are where the pattern's are written.
pub(super) fn report(pattern: &Pattern, roles: &[Node], conditions: &[Node], diags: &mut Diagnostics) {
    if let Some(clashing) = pattern.contradiction()
        && let Some(&last) = clashing.last()
    {
        let texts: Vec<_> =
            clashing.iter().map(|&index| format!("`{}`", pattern.conditions()[index].formula.text)).collect();
        let (message, hint) = match &texts[..] {
            [only] => (
                format!("{only} never holds"),
                "check it against the role's `count` and `tags`, and the attributes' `min` and `max`",
            ),
            all => (format!("{} never hold together", all.join(" and ")), "change or remove one of them"),
        };
        diags.warning(&conditions[last], "never_castable", format!("{message}, so this can never be cast")).hint(hint);
    }
    if let Some((role, other)) = unindexed(pattern) {
        let (name, other) = (&pattern.roles()[role].name, &pattern.roles()[other].name);
        let (partner, hint): (String, String) = match name == other {
            true => (
                "the group's other members".into(),
                "tie them with `linked` or `dist(x, y) < r`, or give the role `tags`".into(),
            ),
            false => (
                format!("`{other}`"),
                format!(
                    "add `linked({other}, \"type\", {name})` or `dist({other}, {name}) < r`, or give a role `tags`"
                ),
            ),
        };
        let message =
            format!("no index leads to `{name}`, so every NPC may be tested against {partner}: slow in a large world");
        diags.warning(&roles[role], "no_index", message).hint(hint);
    }
}

/// Two required roles, or a group twice, that a condition ties although nothing narrows either to less than every NPC.
fn unindexed(pattern: &Pattern) -> Option<(usize, usize)> {
    let plan = pattern.plan();
    let is_wide = |role: usize| {
        let (Role { kinds, tags, min, .. }, plan) = (&pattern.roles()[role], &plan.roles[role]);
        let narrowed = !(tags.is_empty()
            && plan.tags.is_empty()
            && plan.bands.is_empty()
            && plan.texts.is_empty()
            && plan.sources.is_empty());
        *min > 0 && kinds.contains(&Kind::Npc) && !narrowed
    };
    let partner = |role: usize| {
        let mut neighbours = plan.roles[role].neighbours.iter().copied();
        neighbours.find(|&other| is_wide(other) && (other < role || other == role && pattern.roles()[role].min > 1))
    };
    (0..plan.roles.len()).filter(|&role| is_wide(role)).find_map(|role| Some((role, partner(role)?)))
}
