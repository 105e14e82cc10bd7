//! `among`. No entity has two roles in a `Cast`, so the group is left with its other members, and the inner role must
//! meet all that the group asks.

use world_model::{Diagnostics, Node};

use super::{Role, RolePatternKeys};

/// Gives the conditions, with their paths, that keep each group to its `count` where its inner roles vary in size.
pub(super) fn arrange(roles: &mut [Role], keys: &[RolePatternKeys], diags: &mut Diagnostics) -> Vec<(String, Node)> {
    for (inner, own) in keys.iter().enumerate() {
        let Some((node, name)) = own.among.and_then(|node| Some((node, node.name(diags)?))) else { continue };
        let Some(group) = diags.find(node, "role", &name, roles.iter().map(|role| &role.name)) else { continue };
        if keys[group].count.is_none() || keys[group].among.is_some() {
            diags
                .error(node, "contradiction", "`among` needs a group that is not itself among another")
                .hint("name a role with `count`");
            continue;
        }
        let (outer, role) = (roles[group].clone(), &mut roles[inner]);
        role.kinds = outer.kinds.into_iter().filter(|kind| own.kind.is_none() || role.kinds.contains(kind)).collect();
        if role.kinds.is_empty() {
            diags
                .error(node, "contradiction", format!("`{name}` takes no entity of this role's kind"))
                .hint("remove `kind`");
        }
        role.tags.extend(outer.tags);
        (role.among, role.reserve, role.take) = (Some(group), outer.reserve, outer.take);
        role.dead = outer.dead.or(own.dead.flatten());
        roles[group].inner.push(inner);
    }
    let mut sizes = Vec::new();
    for (group, keys) in keys.iter().enumerate() {
        let [least, most] = roles[group]
            .inner
            .iter()
            .fold([0, 0], |[least, most], role| [least + roles[*role].min, most + roles[*role].max]);
        let Role { name, min, max, .. } = &mut roles[group];
        if least > *max {
            diags
                .error(keys.node, "contradiction", format!("`{name}` is too small for the roles that are among it"))
                .hint("raise its `count`");
        }
        if least < most {
            sizes
                .push((format!("/roles/{name}/count"), keys.node.with_text(&format!("{min} <= len({name}) <= {max}"))));
        }
        (*min, *max) = (min.saturating_sub(most), max.saturating_sub(least));
    }
    sizes
}
