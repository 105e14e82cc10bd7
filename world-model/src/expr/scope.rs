//! The names that an expression may use, and what it is compiled to.

use std::sync::Arc;

use super::{Expr, Function, Op};
use crate::base::{Name, Type, Value};
use crate::document::{Content, Diagnostics, Node};
use crate::schema::Schema;

/// Where a name's value is kept when the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In the caller's frame.
    Slot(usize),
    /// On the caller's board.
    Board(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub(super) name: Name,
    pub(super) value: Expr,
    pub(super) writable: bool,
}

/// Names for expressions. They shadow world variables, named conditions and built-in names, and a later one an earlier.
#[derive(Clone, Debug)]
pub struct Scope {
    pub(super) schema: Arc<Schema>,
    pub(super) bindings: Vec<Binding>,
    pub(super) draws: bool,
}

/// A compiled expression and its text as written. After a reported mistake it is a harmless stand-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub expr: Expr,
    pub text: Name,
}

impl Formula {
    pub fn constant(value: Value) -> Self {
        let text = match &value {
            Value::Bool(value) => value.to_string(),
            Value::Text(text) => format!("{text:?}"),
            other => other.number().to_string(),
        };
        Self { expr: Expr::constant(value), text: text.into() }
    }
}

impl std::ops::Deref for Formula {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        &self.expr
    }
}

/// `name(a, key=b)` or a bare `name`, where the caller knows the names: an action, a subtree.
#[derive(Clone, Debug)]
pub struct WrittenCall {
    pub name: Name,
    pub args: Vec<(Option<Name>, Formula)>,
}

impl WrittenCall {
    /// One argument for each parameter, in their order. Mistakes are reported at `node`.
    pub fn arrange(self, params: &[(Name, Type)], node: &Node, diags: &mut Diagnostics) -> Option<Vec<Formula>> {
        let (errors, name) = (diags.errors(), &self.name);
        let usage =
            format!("write `{name}({})`", params.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", "));
        let mut arranged = vec![None; params.len()];
        for (position, (key, mut formula)) in self.args.into_iter().enumerate() {
            let index = key.as_ref().map_or(Some(position), |key| params.iter().position(|(name, _)| name == key));
            match (index.filter(|index| *index < params.len()), key) {
                (Some(index), _) if arranged[index].is_some() => {
                    diags.error(node, "wrong_arguments", format!("`{}` is given twice", params[index].0)).hint(&usage);
                }
                (Some(index), _) => {
                    let (param, ty) = &params[index];
                    if (ty, &formula.ty) == (&Type::Position, &Type::Entity) {
                        formula.expr = Function::named(".pos").applied(vec![formula.expr]);
                    } else if ty.unify(&formula.ty).is_none() {
                        diags
                            .error(
                                node,
                                "wrong_type",
                                format!("`{param}` must be {ty}, but `{}` is {}", formula.text, formula.ty),
                            )
                            .hint(&usage);
                    }
                    arranged[index] = Some(formula);
                }
                (None, Some(key)) => drop(diags.unknown(node, "parameter", &key, params.iter().map(|(name, _)| name))),
                (None, None) => drop(
                    diags.error(node, "wrong_arguments", format!("`{name}` is given too many arguments")).hint(&usage),
                ),
            }
        }
        if let Some(missing) = arranged.iter().position(Option::is_none).filter(|_| diags.errors() == errors) {
            diags.error(node, "wrong_arguments", format!("`{name}` needs `{}`", params[missing].0)).hint(usage);
        }
        arranged.into_iter().collect::<Option<_>>().filter(|_| diags.errors() == errors)
    }
}

/// The text of an expression. YAML reads an unquoted one that holds `: ` as a map of one key, and one in square
/// brackets as a list; both are put together again.
pub(super) fn source(node: &Node) -> Option<Name> {
    match &node.content {
        Content::Map(entries) if entries.len() == 1 => {
            Some(format!("{}: {}", entries[0].key(), source(&entries[0])?).into())
        }
        Content::List(items) => {
            let items: Vec<_> =
                items.iter().map(|item| source(item).map(|text| text.to_string())).collect::<Option<_>>()?;
            Some(format!("[{}]", items.join(", ")).into())
        }
        _ => node.spelling().cloned(),
    }
}

impl Scope {
    pub fn new(schema: &Arc<Schema>) -> Self {
        Self { schema: schema.clone(), bindings: Vec::new(), draws: false }
    }

    /// Lets its expressions use `random` and `choice`, as statements always may.
    #[must_use]
    pub fn with_draws(self) -> Self {
        Self { draws: true, ..self }
    }

    /// Adds a name that stands for an expression.
    pub fn bind_value(&mut self, name: impl Into<Name>, value: Expr) -> &mut Self {
        self.bindings.push(Binding { name: name.into(), value, writable: false });
        self
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    /// Adds a name that statements cannot assign to, such as a role or `self`.
    pub fn bind(&mut self, name: impl Into<Name>, ty: Type, place: Place) -> &mut Self {
        self.push(name.into(), ty, place, false)
    }

    /// Adds a name that statements can assign to.
    pub fn bind_variable(&mut self, name: impl Into<Name>, ty: Type, place: Place) -> &mut Self {
        self.push(name.into(), ty, place, true)
    }

    fn push(&mut self, name: Name, ty: Type, place: Place, writable: bool) -> &mut Self {
        let op = match place {
            Place::Slot(index) => Op::Slot(index),
            Place::Board(index) => Op::Board(index),
        };
        self.bindings.push(Binding { name, value: Expr::leaf(op, ty), writable });
        self
    }
}
