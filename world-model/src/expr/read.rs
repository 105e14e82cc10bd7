//! The way in: the readers that compile content with the names of a `Scope`.

use super::compile::Compiler;
use super::scope::{Formula, Scope, WrittenCall};
use super::syntax::AstKind;
use super::{Expr, Op, Statement, Target, parser};
use crate::base::{Name, Type, Value};
use crate::document::{Diagnostics, Node};

impl Scope {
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
        let formula = compiler.finish(expr, ty);
        Self::check_hours(&formula, node, diags);
        formula
    }

    pub fn condition(&self, node: &Node, diags: &mut Diagnostics) -> Formula {
        self.expression(node, &Type::Bool, diags)
    }

    /// One condition or a list of them.
    pub fn conditions(&self, node: &Node, diags: &mut Diagnostics) -> Vec<Formula> {
        let all: Vec<_> = node.items().iter().map(|item| self.condition(item, diags)).collect();
        self.check_possible(&all, node, diags);
        all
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

    pub fn call(&self, node: &Node, diags: &mut Diagnostics) -> Option<WrittenCall> {
        self.any_call(node, false, diags)
    }

    /// As `call`, where an argument may be a `line`.
    pub fn action_call(&self, node: &Node, diags: &mut Diagnostics) -> Option<WrittenCall> {
        self.any_call(node, true, diags)
    }

    fn any_call(&self, node: &Node, lines: bool, diags: &mut Diagnostics) -> Option<WrittenCall> {
        let mut compiler = Compiler { lines, ..Compiler::new(self, node, diags) };
        match compiler.parse(parser::expression)?.form {
            AstKind::Name(name) => Some(WrittenCall { name, args: Vec::new() }),
            AstKind::Call(name, args) => Some(compiler.written_call(name, &args)),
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
        Compiler { draws: true, ..Compiler::new(self, node, diags) }.statements(node)
    }
}
