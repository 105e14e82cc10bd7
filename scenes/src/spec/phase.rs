use std::sync::Arc;

use npc_runtime::{Tree, TreeKind};
use world_model::{Diagnostics, Formula, Name, Node, Statement};

use super::names::Names;
use super::role::TreeReader;
use super::{Destination, Exit, Way};

/// One of the places that a finished phase may lead to.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub weight: Option<Formula>,
    pub way: Way,
}

#[derive(Clone)]
pub(crate) struct Phase {
    pub name: Name,
    /// By role.
    pub trees: Vec<Option<Arc<Tree>>>,
    pub effects: Vec<Statement>,
    pub next: Vec<Branch>,
    pub stay: bool,
    pub exits: Vec<Exit>,
}

impl Phase {
    /// The phases' names, which are needed before any of them is read. One without a name goes by its number.
    pub(super) fn names(nodes: &[Node], diags: &mut Diagnostics) -> Vec<Name> {
        let mut names = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let name =
                node.get("name").and_then(|name| name.name(diags)).unwrap_or_else(|| (index + 1).to_string().into());
            if names.contains(&name) {
                let message = format!("two phases are called `{name}`, and only the first can be a destination");
                diags.warning(node, "duplicate", message).hint("give each its own name");
            }
            names.push(name);
        }
        names
    }

    pub(super) fn read(index: usize, node: &Node, reader: &TreeReader, diags: &mut Diagnostics) -> Self {
        let (mut fields, names) = (node.fields(diags), reader.names);
        fields.get("name");
        let stay = fields.get("stay").and_then(|node| node.bool(diags)).unwrap_or(false);
        if let Some(next) = fields.get("next").filter(|_| stay) {
            diags.key_error(next, "contradiction", "a phase that stays has no `next`").hint("leave it by `exits`");
        }
        let phase = Self {
            name: names.phases[index].clone(),
            trees: reader.read(&format!("/phases/{index}/play"), fields.entries("play", diags), TreeKind::Scene, diags),
            effects: fields.get("effects").map(|node| names.board.statements(node, diags)).unwrap_or_default(),
            next: fields.items("next").iter().map(|node| Branch::read(node, names, diags)).collect(),
            stay,
            exits: Exit::read_all(&mut fields, &format!("/phases/{index}"), names, diags),
        };
        fields.finish(diags);
        phase
    }
}

impl Branch {
    fn read(node: &Node, names: &Names, diags: &mut Diagnostics) -> Self {
        if !node.is_map() {
            let to = Destination::read(node, names, diags);
            return Self { weight: None, way: Way { condition: None, effects: Vec::new(), to } };
        }
        let mut fields = node.fields(diags);
        let weight = fields.get("weight").map(|node| names.board.number(node, diags));
        let way = Way::read(&mut fields, true, names, diags);
        fields.finish(diags);
        Self { weight, way }
    }
}
