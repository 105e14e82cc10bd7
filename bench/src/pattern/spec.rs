//! A pattern as a designer would write it.

use serde_json::json;
use stage::Json;

use super::{Pattern, Relation, Test};
use crate::town::{ATTRIBUTES, LINK_TYPES};

pub fn role_name(role: usize) -> String {
    format!("r{role}")
}

impl Pattern {
    /// A situation that has only `roles`.
    pub fn spec(&self, scored: bool) -> Json {
        json!({"roles": (0..self.roles.len()).map(|role| (role_name(role), self.role_spec(role, scored))).collect::<Json>()})
    }

    fn role_spec(&self, number: usize, scored: bool) -> Json {
        let (role, name) = (&self.roles[number], role_name(number));
        let filters =
            role.filters.iter().map(|f| format!("{name}.{} {} {}", ATTRIBUTES[f.attribute], f.sign(), f.bound));
        let relations = self.relations.iter().filter(|relation| relation.a.max(relation.b) == number).map(condition);
        let mut spec = json!({
            "kind": if role.is_place { "place" } else { "npc" },
            "tags": role.tag.as_slice(),
            "where": filters.chain(relations).collect::<Json>(),
        });
        if let Some(attribute) = role.score.filter(|_| scored) {
            spec["score"] = json!(format!("{name}.{}", ATTRIBUTES[attribute]));
        }
        if self.group > 1 && number == self.roles.len() - 1 {
            spec["count"] = json!(self.group);
        }
        spec
    }
}

fn condition(relation: &Relation) -> String {
    let (a, b) = (role_name(relation.a), role_name(relation.b));
    match relation.test {
        Test::Linked(link_type) => format!("linked({a}, \"{}\", {b})", LINK_TYPES[link_type].name),
        Test::NotLinked(link_type) => format!("not linked({a}, \"{}\", {b})", LINK_TYPES[link_type].name),
        Test::Near(radius) => format!("dist({a}, {b}) <= {radius}"),
        Test::Inside => format!("inside({a}, {b})"),
        Test::Exceeds(attribute) => format!("{a}.{0} > {b}.{0}", ATTRIBUTES[attribute]),
        Test::Precedes => unreachable!("only the peers' patterns order a group"),
    }
}
