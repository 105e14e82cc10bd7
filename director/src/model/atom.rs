use world_model::document::Keys;
use world_model::document::forms::{self, Expression, Flag, Many, Or, Unread, Whole};
use world_model::expr::{EventForm, EventPattern};
use world_model::{Diagnostics, EntityId, Eval, Fault, Formula, Name, Node, Scope, Type};

use super::context::{ModelContext, ModelKind, read_entity_params, refuse_keys};
use super::instance::Instance;
use crate::frame::Parameters;

world_model::keys! {
    pub struct AtomKeys {
        /// Names of entities that its expressions may use.
        params: forms::Params,
        /// A condition or a number by which the world decides it.
        follows: Expression,
        /// In a plot: events that add one.
        gained: Unread<Many<EventForm<'n>>>,
        /// In a plot: events that take one away.
        lost: Unread<Many<EventForm<'n>>>,
        /// How many there are at first. Default 0.
        start: Or<Whole<0, 255>, Flag>,
        /// The most that a state holds. Default 1.
        max: Whole<1, 255>,
    }
}

/// A kind of thing that a state holds.
#[derive(Default)]
pub(crate) struct Atom {
    pub(crate) name: Name,
    pub(super) params: Vec<(Name, Type)>,
    /// The model's parameters and then those.
    pub(super) frame: Parameters,
    /// With this the world says how many there are. Without it they are remembered.
    pub(super) follows: Option<Formula>,
    /// If there are any, only these events add one, whatever the rules foresee.
    pub(super) gained: Vec<EventPattern>,
    /// Likewise for taking one away.
    pub(super) lost: Vec<EventPattern>,
    pub(super) start: u8,
    pub(super) max: u8,
}

/// An atom named in a rule or a desire.
pub(crate) struct Mention {
    pub(super) atom: usize,
    args: Vec<Formula>,
}

impl Atom {
    pub(super) fn read(node: &Node, context: &ModelContext, diags: &mut Diagnostics) -> Self {
        let name = Scope::read_name(&node.key_node(), diags).unwrap_or_default();
        let mut atom = Self { name, max: 1, ..Self::default() };
        if node.spelling().is_some() {
            atom.follows = Some(context.params.scope(context.schema).condition(node, diags));
            return atom;
        }
        let AtomKeys { params, follows, gained, lost, start, max, .. } = Keys::of(node, diags);
        atom.params = read_entity_params(params, diags);
        let params = context.params.and(atom.params.clone());
        atom.follows = follows.map(|node| read_count(node, &params.scope(context.schema), diags));
        match context.kind {
            ModelKind::Plot => {
                let mut read = |node| read_event_pattern(node, &params, context, diags);
                [atom.gained, atom.lost] =
                    [gained, lost].map(|listed| listed.into_iter().flat_map(Node::items).map(&mut read).collect());
            }
            ModelKind::Goal => refuse_keys([gained, lost], "the atoms of a plot", diags),
        }
        atom.start = start.and_then(|node| node.whole(0, 255, diags)).unwrap_or(0) as u8;
        atom.max = max.map_or(atom.start.max(1), |max| max as u8);
        atom.frame = params;
        if atom.start > atom.max {
            diags.error(node, "out_of_range", "`start` is above `max`").hint("raise `max`");
        }
        if let Some(key) = gained.or(lost).or(start).filter(|_| follows.is_some()) {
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

fn read_event_pattern(
    node: &Node,
    params: &Parameters,
    context: &ModelContext,
    diags: &mut Diagnostics,
) -> EventPattern {
    let pattern = EventPattern::read(node, &params.bindable(&params.scope(context.schema)), diags);
    if let Some(slot) = (context.params.0.len()..params.0.len()).find(|slot| !pattern.binds(*slot)) {
        let name = &params.0[slot].0;
        let message = format!("this event does not say which `{name}` it is about");
        diags.error(node, "missing_key", message).hint(format!("add `bind: {{{name}: ARGUMENT}}`"));
    }
    pattern
}

impl Mention {
    pub(super) fn read_all(nodes: &[&Node], scope: &Scope, atoms: &[Atom], diags: &mut Diagnostics) -> Vec<Self> {
        let read = |node| {
            let call = scope.call(node, diags)?;
            let atom = diags.find(node, "atom", &call.name, atoms.iter().map(|atom| &atom.name))?;
            Some(Self { atom, args: call.arrange(&atoms[atom].params, node, diags)? })
        };
        nodes.iter().copied().filter_map(read).collect()
    }

    pub(super) fn key(&self, atoms: &[Atom], eval: &mut Eval) -> Result<Instance, Fault> {
        let args = self.args.iter().map(|arg| eval.evaluate(arg).map(|value| value.entity()));
        Ok(Instance { name: atoms[self.atom].name.clone(), args: args.collect::<Result<Vec<EntityId>, _>>()? })
    }
}
