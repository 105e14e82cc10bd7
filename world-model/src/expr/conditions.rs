//! Named conditions. Each use is filled in with its arguments, so that the solver sees through it.

use std::sync::Arc;

use super::compile::Compiler;
use super::scope::Binding;
use super::syntax::{Argument, Span};
use super::{Expr, Op, Scope, parser};
use crate::base::{Name, Type, Value};
use crate::document::{Diagnostics, Keys, Node};
use crate::schema::{ConditionKeys, Schema};

/// How many named conditions may be within one another.
const MAX_WITHIN: usize = 24;

struct Definition<'n> {
    params: Vec<(Name, Type)>,
    body: &'n [Node],
    /// `Type::Unknown` for a `value`.
    ty: Type,
}

impl<'n> Definition<'n> {
    fn read(node: &'n Node, diags: &mut Diagnostics) -> Self {
        if !node.is_map() {
            return Self { params: Vec::new(), body: node.items(), ty: Type::Bool };
        }
        let keys = ConditionKeys::of(node, diags);
        let params = Scope::read_params(keys.params, diags);
        match (keys.conditions, keys.value) {
            (None, None) => diags.missing(node, "where"),
            (Some(both), Some(_)) => {
                _ = diags.key_error(both, "unknown_key", "it has a `value`, so no `where`").hint("keep one")
            }
            _ => {}
        }
        let (body, ty) = match keys.value {
            Some(value) => (std::slice::from_ref(value), Type::Unknown),
            None => (keys.conditions.map_or(&[][..], Node::items), Type::Bool),
        };
        Self { params, body, ty }
    }
}

/// Reports the mistakes in the `conditions` section.
pub(super) fn check_conditions(schema: &Arc<Schema>, diags: &mut Diagnostics) {
    let scope = Scope::new(schema).with_draws();
    for (name, node) in schema.definitions.section("conditions") {
        Scope::read_name(&node.key_node(), diags);
        let definition = Definition::read(node, diags);
        let args = definition
            .params
            .iter()
            .enumerate()
            .map(|(index, (_, ty))| Expr::leaf(Op::Slot(index), ty.clone()))
            .collect();
        let mut compiler = Compiler::new(&scope, node, diags);
        compiler.body(name, &definition, args);
        if compiler.tally.circle.as_ref() == Some(name) {
            diags
                .key_error(node, "cycle", format!("`{name}` uses itself"))
                .hint("for chains of links, use `reachable`");
        }
    }
}

impl Compiler<'_> {
    fn body(&mut self, name: &Name, definition: &Definition, args: Vec<Expr>) -> Expr {
        let bind = |((name, _), value): (&(Name, Type), Expr)| Binding { name: name.clone(), value, writable: false };
        self.inner = definition.params.iter().zip(args).map(bind).collect();
        self.tally.within.push(name.clone());
        let compile = |node: &Node| {
            self.node = node.clone();
            self.parse(parser::expression).map_or_else(Expr::unknown, |ast| self.typed(&ast, &definition.ty))
        };
        let mut parts: Vec<_> = definition.body.iter().map(compile).collect();
        self.tally.within.pop();
        match parts.len() {
            0 => Expr::constant(Value::Bool(true)),
            1 => parts.remove(0),
            _ => Expr::new(Op::And, parts, Type::Bool),
        }
    }

    pub(super) fn fill_in(&mut self, name: &Name, node: &Node, args: &[Argument], span: &Span) -> Expr {
        let definition = Definition::read(node, &mut Diagnostics::default());
        let call = self.written_call(name.clone(), args);
        let Some(args) = call.arrange(&definition.params, &self.node, self.diags) else { return Expr::unknown() };
        if self.tally.within.contains(name) {
            self.tally.circle.get_or_insert(name.clone());
            return Expr::unknown();
        }
        let args = args.into_iter().map(|arg| arg.expr).collect();
        self.elsewhere(span, |within| within.body(name, &definition, args))
    }

    /// Compiles the text of another definition as a part of this expression. Its own mistakes are reported where it stands.
    pub(super) fn elsewhere(&mut self, span: &Span, compile: impl FnOnce(&mut Compiler) -> Expr) -> Expr {
        let (was_too_large, had_draw, mut ignored) =
            (self.tally.too_large, self.tally.refused_draw, Diagnostics::default());
        let mut tally = std::mem::take(&mut self.tally);
        tally.too_large |= tally.within.len() >= MAX_WITHIN;
        let (schema, node, draws) = (self.schema, self.node.clone(), self.draws);
        let mut within = Compiler {
            schema,
            outer: &[],
            inner: Vec::new(),
            node,
            text: Name::default(),
            diags: &mut ignored,
            tally,
            draws,
            lines: false,
        };
        let expr = compile(&mut within);
        self.tally = within.tally;
        if self.tally.too_large && !was_too_large {
            self.report_size(span);
        }
        if self.tally.refused_draw && !had_draw {
            self.refuse_draw(span);
        }
        expr
    }
}
