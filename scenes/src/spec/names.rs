//! The names that one situation declares, and the scopes in which its expressions are compiled.

use std::sync::Arc;

use solver::Pattern;
use world_model::document::Keys;
use world_model::document::forms::TypeName;
use world_model::expr::{Bindable, EventPattern, EventTestKeys, Place};
use world_model::{Diagnostics, Formula, Name, Node, Schema, Scope, Statement, Type};

world_model::keys! {
    pub struct SceneVariableKeys {
        /// It starts empty.
        ty as "type"!: TypeName = Type::Unknown,
    }
}

/// One of a scene's own values.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: Name,
    pub ty: Type,
    /// Reads the roles and the earlier variables from the frame.
    pub initial: Option<Formula>,
}

/// What the parts of a situation may refer to. Roles come first and then variables, on a board or in a frame.
pub(super) struct SituationNames<'a> {
    pub pattern: &'a Pattern,
    pub variables: Vec<Variable>,
    pub phases: Vec<Name>,
    pub outcomes: Vec<Name>,
    /// For a running scene.
    pub board: Scope,
    /// For a ticket, which has no board yet.
    pub frame: Scope,
}

impl<'a> SituationNames<'a> {
    pub fn new(pattern: &'a Pattern, schema: &Arc<Schema>) -> Self {
        let (mut board, mut frame) = (Scope::new(schema), Scope::new(schema));
        for (index, role) in pattern.roles().iter().enumerate() {
            board.bind(role.name.clone(), role.ty(), Place::Board(index));
            frame.bind(role.name.clone(), role.ty(), Place::Slot(index));
        }
        Self { pattern, variables: Vec::new(), phases: Vec::new(), outcomes: Vec::new(), board, frame }
    }

    pub fn declare_variable(&mut self, node: &Node, diags: &mut Diagnostics) {
        let Some(name) = Scope::read_name(&node.key_node(), diags) else { return };
        if self.pattern.role(&name).is_some() {
            diags.key_error(node, "duplicate", format!("`{name}` is already a role")).hint("give it another name");
            return;
        }
        let (ty, initial) = if node.is_map() {
            (SceneVariableKeys::of(node, diags).ty, None)
        } else {
            let initial = self.frame.clone().with_draws().expression(node, &Type::Unknown, diags);
            if initial.ty == Type::list(Type::Unknown) {
                diags
                    .error(node, "wrong_type", "an empty list does not say what it holds")
                    .hint("write {type: entities}");
            }
            (initial.ty.clone(), Some(initial))
        };
        let index = self.pattern.roles().len() + self.variables.len();
        self.board.bind_variable(name.clone(), ty.clone(), Place::Board(index));
        self.frame.bind_variable(name.clone(), ty.clone(), Place::Slot(index));
        self.variables.push(Variable { name, ty, initial });
    }

    /// The roles' names and then the variables'.
    pub fn all(&self) -> impl Iterator<Item = &Name> {
        self.pattern.roles().iter().map(|role| &role.name).chain(self.variables.iter().map(|variable| &variable.name))
    }

    pub fn effects(&self, node: Option<&Node>, diags: &mut Diagnostics) -> Vec<Statement> {
        node.map(|node| self.board.statements(node, diags)).unwrap_or_default()
    }

    /// For a trigger or an exit, which may have no event. A role takes all whom its argument names.
    pub fn event_pattern(
        &self,
        event: Option<&Node>,
        keys: &EventTestKeys,
        scope: &Scope,
        diags: &mut Diagnostics,
    ) -> EventPattern {
        for node in ["bind", "with"].into_iter().filter_map(|key| keys.node.get(key)) {
            if event.is_none() && !node.is_null() {
                let message = format!("`{}` needs an event to take values from", node.key());
                diags.key_error(node, "contradiction", message).hint("add `event`");
            }
        }
        let roles = self.pattern.roles().iter().map(|role| (role.name.clone(), Type::list(Type::Entity)));
        let variables = self.variables.iter().map(|variable| (variable.name.clone(), variable.ty.clone()));
        let names: Vec<_> = roles.chain(variables).collect();
        let events = event.map(|node| node.names(diags)).unwrap_or_default();
        EventPattern::new(events, keys, &Bindable { what: "role or variable", names: &names, scope }, diags)
    }

    pub fn role(&self, node: &Node, diags: &mut Diagnostics) -> Option<usize> {
        find(node, "role", self.pattern.roles().iter().map(|role| &role.name), diags)
    }

    pub fn phase(&self, node: &Node, diags: &mut Diagnostics) -> Option<usize> {
        find(node, "phase", self.phases.iter(), diags)
    }

    /// The running scene's scope, with `self` and then a role's props in the frame.
    pub fn part_scope(&self, props: &[usize]) -> Scope {
        let mut scope = self.board.clone();
        scope.bind("self", Type::Entity, Place::Slot(0));
        (1..).zip(props).for_each(|(slot, prop)| {
            _ = scope.bind(self.pattern.roles()[*prop].name.clone(), Type::Entity, Place::Slot(slot))
        });
        scope
    }

    /// The running scene's scope, in which a role's name is the one member in the frame.
    pub fn member_scope(&self, role: usize) -> Scope {
        let mut scope = self.board.clone();
        scope.bind(self.pattern.roles()[role].name.clone(), Type::Entity, Place::Slot(0));
        scope
    }
}

/// The position among `known` of the name in `node`.
pub(super) fn find<'n>(
    node: &Node,
    what: &str,
    known: impl Iterator<Item = &'n Name> + Clone,
    diags: &mut Diagnostics,
) -> Option<usize> {
    let name = node.name(diags)?;
    diags.find(node, what, &name, known)
}
