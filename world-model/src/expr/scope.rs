//! The way in: the names that an expression may use, and the readers that compile content with them.

use std::sync::Arc;

use super::compile::Compiler;
use super::syntax::Form;
use super::{Expr, Op, Statement, Target, parser};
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
pub struct Call {
    pub name: Name,
    pub args: Vec<(Option<Name>, Formula)>,
}

impl Call {
    /// One argument for each parameter, in their order. Mistakes are reported at `node`.
    pub fn arrange(self, params: &[(Name, Type)], node: &Node, diags: &mut Diagnostics) -> Option<Vec<Formula>> {
        let (errors, name) = (diags.errors(), &self.name);
        let usage =
            format!("write `{name}({})`", params.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", "));
        let mut arranged = vec![None; params.len()];
        for (position, (key, formula)) in self.args.into_iter().enumerate() {
            let index = key.as_ref().map_or(Some(position), |key| params.iter().position(|(name, _)| name == key));
            match (index.filter(|index| *index < params.len()), key) {
                (Some(index), _) if arranged[index].is_some() => {
                    diags.error(node, "wrong_arguments", format!("`{}` is given twice", params[index].0)).hint(&usage);
                }
                (Some(index), _) => {
                    let (param, ty) = &params[index];
                    if ty.unify(&formula.ty).is_none() {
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
        Self { schema: schema.clone(), bindings: Vec::new() }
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

    /// Reads a name that expressions must be able to spell. For a map's key, pass its `key_node()`.
    pub fn read_name(node: &Node, diags: &mut Diagnostics) -> Option<Name> {
        let name = node.name(diags)?;
        if !parser::is_free_name(&name) {
            let hint = "use letters, digits and `_`, start with a letter, and avoid keywords such as `in` and `for`";
            diags.error(node, "bad_name", format!("`{name}` cannot be a name in expressions")).hint(hint);
        }
        Some(name)
    }

    /// Reads parameters: a list of names, each an entity, or a map from names to types.
    pub fn read_params(node: Option<&Node>, diags: &mut Diagnostics) -> Vec<(Name, Type)> {
        let Some(node) = node else { return Vec::new() };
        let mut params: Vec<(Name, Type)> = Vec::new();
        for item in if node.is_map() { node.entries(diags) } else { node.items() } {
            let (named, ty) =
                if node.is_map() { (item.key_node(), item.ty(diags)) } else { (item.clone(), Some(Type::Entity)) };
            match Self::read_name(&named, diags) {
                Some(name) if params.iter().any(|(other, _)| *other == name) => {
                    diags
                        .error(&named, "duplicate", format!("`{name}` is listed twice"))
                        .hint("give each its own name");
                }
                name => params.extend(name.map(|name| (name, ty.unwrap_or(Type::Unknown)))),
            }
        }
        params
    }

    /// An expression of this type; `Type::Unknown` takes any.
    pub fn expression(&self, node: &Node, ty: &Type, diags: &mut Diagnostics) -> Formula {
        let mut compiler = Compiler::new(self, node, diags);
        let expr = compiler.parse(parser::expression).map(|ast| compiler.typed(&ast, ty));
        compiler.finish(expr, ty)
    }

    pub fn condition(&self, node: &Node, diags: &mut Diagnostics) -> Formula {
        self.expression(node, &Type::Bool, diags)
    }

    /// One condition or a list of them.
    pub fn conditions(&self, node: &Node, diags: &mut Diagnostics) -> Vec<Formula> {
        node.items().iter().map(|item| self.condition(item, diags)).collect()
    }

    /// One condition or a list of them, as one that holds when all do.
    pub fn conjunction(&self, node: &Node, diags: &mut Diagnostics) -> Formula {
        let mut all = self.conditions(node, diags);
        if all.len() < 2 {
            return all.pop().unwrap_or_else(|| Formula::constant(Value::Bool(true)));
        }
        let text = all.iter().map(|formula| format!("({})", formula.text)).collect::<Vec<_>>().join(" and ");
        Formula {
            expr: Expr::new(Op::And, all.into_iter().map(|formula| formula.expr).collect(), Type::Bool),
            text: text.into(),
        }
    }

    /// A number, or a duration in seconds.
    pub fn number(&self, node: &Node, diags: &mut Diagnostics) -> Formula {
        self.expression(node, &Type::Number, diags)
    }

    pub fn call(&self, node: &Node, diags: &mut Diagnostics) -> Option<Call> {
        let mut compiler = Compiler::new(self, node, diags);
        match compiler.parse(parser::expression)?.form {
            Form::Name(name) => Some(Call { name, args: Vec::new() }),
            Form::Call(name, args) => Some(compiler.written_call(name, &args)),
            _ => node.expected("a name with its arguments", "say(target, \"Hello\")", diags),
        }
    }

    /// Something that can be assigned to: a variable or an attribute.
    pub fn target(&self, node: &Node, diags: &mut Diagnostics) -> Option<Target> {
        let mut compiler = Compiler::new(self, node, diags);
        let ast = compiler.parse(parser::expression)?;
        compiler.target(&ast)
    }

    /// One statement or a list of them.
    pub fn statements(&self, node: &Node, diags: &mut Diagnostics) -> Vec<Statement> {
        Compiler::new(self, node, diags).statements(node)
    }
}
