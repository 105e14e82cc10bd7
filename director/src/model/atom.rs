use world_model::{Diagnostics, EntityId, Eval, Fault, Formula, Name, Node, Scope, Type};

use super::memory::Key;
use super::spec::{Context, Purpose, read_entity_params};
use crate::cue::Cue;
use crate::frame::Params;

/// A kind of thing that a state holds. Its frame is the model's parameters and then its own.
pub(crate) struct Atom {
    pub(crate) name: Name,
    pub(super) params: Vec<(Name, Type)>,
    /// With this the world says how many there are. Without it they are remembered.
    pub(super) follows: Option<Formula>,
    /// If there are any, only these events add one, whatever the rules foresee.
    pub(super) gained: Vec<Cue>,
    /// Likewise for taking one away.
    pub(super) lost: Vec<Cue>,
    pub(super) start: u8,
    pub(super) max: u8,
}

/// An atom named in a rule or a desire.
pub(crate) struct Mention {
    pub(super) atom: usize,
    args: Vec<Formula>,
}

impl Atom {
    pub(super) fn read(node: &Node, context: &Context, diags: &mut Diagnostics) -> Self {
        let name = Scope::read_name(&node.key_node(), diags).unwrap_or_default();
        let mut atom = Self { name, params: vec![], follows: None, gained: vec![], lost: vec![], start: 0, max: 1 };
        if node.spelling().is_some() {
            atom.follows = Some(context.params.scope(context.schema).condition(node, diags));
            return atom;
        }
        let mut fields = node.fields(diags);
        atom.params = read_entity_params(&mut fields, diags);
        let params = context.params.and(atom.params.clone());
        atom.follows = fields.get("follows").map(|node| read_count(node, &params.scope(context.schema), diags));
        if context.purpose == Purpose::Plot {
            [atom.gained, atom.lost] = ["gained", "lost"]
                .map(|key| fields.items(key).iter().map(|node| read_cue(node, &params, context, diags)).collect());
        }
        let mut count = |key, low| fields.get(key).and_then(|node| node.whole(low, 255, diags)).map(|n| n as u8);
        atom.start = count("start", 0).unwrap_or(0);
        atom.max = count("max", 1).unwrap_or(atom.start.max(1));
        fields.finish(diags);
        if atom.start > atom.max {
            diags.error(node, "out_of_range", "`start` is above `max`").hint("raise `max`");
        }
        let remembered = ["gained", "lost", "start"].into_iter().find_map(|key| node.get(key));
        if let Some(key) = remembered.filter(|_| atom.follows.is_some()) {
            let message = format!("an atom that `follows` the world has no `{}`", key.key());
            diags.key_error(key, "contradiction", message).hint("keep one of the two");
        }
        atom
    }

    /// Whether it is left to the planner's own rules to add one (or to take one away).
    pub(super) fn obeys_rules(&self, adding: bool) -> bool {
        self.follows.is_none() && if adding { &self.gained } else { &self.lost }.is_empty()
    }
}

fn read_count(node: &Node, scope: &Scope, diags: &mut Diagnostics) -> Formula {
    if node.is_list() {
        return scope.conjunction(node, diags);
    }
    let formula = scope.expression(node, &Type::Unknown, diags);
    if !matches!(formula.ty, Type::Bool | Type::Number | Type::Unknown) {
        node.expected::<()>("a condition or a number", "has_tag(door, \"open\")", diags);
    }
    formula
}

fn read_cue(node: &Node, params: &Params, context: &Context, diags: &mut Diagnostics) -> Cue {
    let cue = Cue::read(node, params, context.schema, diags);
    if let Some(slot) = (context.params.0.len()..params.0.len()).find(|slot| !cue.binds(*slot)) {
        let name = &params.0[slot].0;
        let message = format!("this event does not say which `{name}` it is about");
        diags.error(node, "missing_key", message).hint(format!("add `bind: {{{name}: ARGUMENT}}`"));
    }
    cue
}

impl Mention {
    pub(super) fn read_all(nodes: &[Node], scope: &Scope, context: &Context, diags: &mut Diagnostics) -> Vec<Self> {
        let read = |node| {
            let call = scope.call(node, diags)?;
            let Some(atom) = context.atoms.iter().position(|atom| atom.name == call.name) else {
                diags.unknown(node, "atom", &call.name, context.atoms.iter().map(|atom| &atom.name));
                return None;
            };
            Some(Self { atom, args: call.arrange(&context.atoms[atom].params, node, diags)? })
        };
        nodes.iter().filter_map(read).collect()
    }

    pub(super) fn key(&self, atoms: &[Atom], eval: &mut Eval) -> Result<Key, Fault> {
        let args = self.args.iter().map(|arg| eval.evaluate(arg).map(|value| value.entity()));
        Ok(Key { name: atoms[self.atom].name.clone(), args: args.collect::<Result<Vec<EntityId>, _>>()? })
    }
}
