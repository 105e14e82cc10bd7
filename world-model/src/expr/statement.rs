//! Statements, and their compiler.

use std::sync::Arc;

use super::commands::{COMMANDS, Command};
use super::compile::Compiler;
use super::syntax::{Argument, Ast, AstKind, Clause, Span, StatementAst};
use super::{Expr, Op, parser};
use crate::base::{Name, Type};
use crate::document::{Content, Node};
use crate::schema::LinkTypeId;
use crate::world::Template;

/// Something that can be assigned to. As an expression it gives its present value.
#[derive(Clone, Debug)]
pub struct Target(pub(super) Expr);

impl std::ops::Deref for Target {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        &self.0
    }
}

/// A checked statement.
#[derive(Clone, Debug)]
pub struct Statement {
    /// As written.
    pub text: Name,
    pub(super) step: Step,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Assign(Target, Expr),
    Transfer { from: Target, to: Target, amount: Expr },
    Command(&'static Command, LinkTypeId, Vec<Expr>),
    Emit(Expr, Vec<(Name, Expr)>),
    Kill(Expr),
    Spawn { template: Arc<Template>, at: Option<Expr>, into: Option<Target> },
    For(usize, Expr, Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
}

impl Compiler<'_> {
    pub(super) fn statements(&mut self, node: &Node) -> Vec<Statement> {
        let mut statements: Vec<Statement> = Vec::new();
        for item in node.items() {
            self.next_formula();
            let entries = if let Content::Map(entries) = &item.content { &entries[..] } else { &[] };
            let is_block = |entry: &Node| matches!(entry.key().split([' ', '(']).next(), Some("for" | "if" | "else"));
            if entries.is_empty() || !entries.iter().all(is_block) {
                self.node = item.clone();
                statements.extend(self.parse(parser::sentence).and_then(|sentence| self.statement(&sentence, None)));
                continue;
            }
            for entry in entries {
                if entry.key().as_str() == "else" {
                    self.otherwise(entry, statements.last_mut());
                } else {
                    self.node = entry.key_node();
                    statements.extend(
                        self.parse(parser::sentence).and_then(|sentence| self.statement(&sentence, Some(entry))),
                    );
                }
            }
        }
        statements.shrink_to_fit();
        statements
    }

    fn otherwise(&mut self, entry: &Node, before: Option<&mut Statement>) {
        let body = self.statements(entry);
        match before.map(|statement| &mut statement.step) {
            Some(Step::If(_, _, otherwise)) if otherwise.is_empty() => *otherwise = body,
            _ => drop(
                self.diags
                    .key_error(entry, "syntax", "this `else` follows no `if`")
                    .hint("put `if condition:` before it"),
            ),
        }
    }

    /// `rest` is the body of a block whose header YAML has read as a key.
    fn statement(&mut self, sentence: &StatementAst, rest: Option<&Node>) -> Option<Statement> {
        let text = self.text.clone();
        let step = match sentence {
            StatementAst::Assign(target_ast, None, Ast { form: AstKind::Call(name, args), span })
                if name.as_str() == "spawn" && self.schema.definitions.get("conditions", name).is_none() =>
            {
                let target = self.target(target_ast)?;
                if target.ty.unify(&Type::Entity).is_none() {
                    self.mismatch(target_ast, "an entity", &target.ty);
                }
                self.spawn(args, span, Some(target))?
            }
            StatementAst::Assign(target_ast, operator, value) => {
                let target = self.target(target_ast);
                let current = target.as_ref().map_or_else(Expr::unknown, |target| target.0.clone());
                let ty = current.ty.clone();
                let assigned = match operator {
                    Some(operator) => self.operation(*operator, current, target_ast, value),
                    None => self.compile(value),
                };
                let assigned = self.fit(assigned, value, &ty);
                Step::Assign(target?, assigned)
            }
            StatementAst::Do(Ast { form: AstKind::Call(name, args), span }) => self.command(name, args, span)?,
            StatementAst::Do(ast) => {
                let hint = "assign, as in `a.coin += 1`, or call something, as in `tag(a, \"sore\")`";
                self.error(&ast.span, "not_a_statement", "this gives a value but does nothing").hint(hint);
                return None;
            }
            StatementAst::Block(clause, inline) => {
                let body = |compiler: &mut Self| match (inline, rest) {
                    (Some(inline), _) => compiler.statement(inline, rest).into_iter().collect(),
                    (None, Some(rest)) if !rest.is_null() => compiler.statements(rest),
                    _ => {
                        compiler
                            .error(&(text.len()..text.len()), "syntax", "expected a statement, found the end")
                            .hint("add `:` and a statement");
                        Vec::new()
                    }
                };
                match clause {
                    Clause::If(condition) => Step::If(self.typed(condition, &Type::Bool), body(self), Vec::new()),
                    Clause::For(name, list) => {
                        let (list, item) = self.list(list);
                        let (local, body) = self.binding(name, item, body);
                        Step::For(local, list, body)
                    }
                }
            }
        };
        Some(Statement { text, step })
    }

    pub(super) fn target(&mut self, ast: &Ast) -> Option<Target> {
        let (errors, expr) = (self.diags.errors(), self.compile(ast));
        let writable = match (&ast.form, &expr.op) {
            (AstKind::Name(name), _) => {
                self.lookup(name).map_or(self.schema.variable_id(name).is_some(), |binding| binding.writable)
            }
            (AstKind::Field(..), Op::Attr(_)) => true,
            (AstKind::Call(name, _), Op::Weight(_)) => name.as_str() == "weight",
            _ => false,
        };
        if !writable && self.diags.errors() == errors {
            let message = format!("`{}` cannot be assigned to", self.quote(&ast.span));
            self.error(&ast.span, "not_assignable", message).hint("assign to a declared attribute or a variable");
        }
        writable.then_some(Target(expr))
    }

    fn spawn(&mut self, args: &[Argument], span: &Span, into: Option<Target>) -> Option<Step> {
        let (_, checked) =
            self.arguments("spawn", &[&["template: text"], &["template: text", "at: position"]], args, span)?;
        let (name, node) = self.definition(&args[0].value, "templates", "template")?;
        let template = Arc::new(Template::read(&name, &node, self.schema, &mut Default::default()));
        Some(Step::Spawn { template, at: checked.args.into_iter().nth(1), into })
    }

    fn command(&mut self, name: &Name, args: &[Argument], span: &Span) -> Option<Step> {
        match (name.as_str(), args) {
            ("spawn", _) => return self.spawn(args, span, None),
            ("kill", _) => return self.arguments(name, &[&["a: entity"]], args, span)?.1.args.pop().map(Step::Kill),
            ("emit", [first @ Argument { key: None, .. }, rest @ ..]) if rest.iter().all(|arg| arg.key.is_some()) => {
                let name = self.typed(&first.value, &Type::Text);
                let keys = || rest.iter().filter_map(|arg| arg.key.as_ref());
                for (at, (key, span)) in keys().enumerate() {
                    if keys().take(at).any(|(earlier, _)| earlier == key) {
                        self.error(span, "duplicate", format!("`{key}` is given twice")).hint("keep one");
                    }
                }
                let args = rest.iter().filter_map(|arg| Some((arg.key.clone()?.0, self.compile(&arg.value))));
                return Some(Step::Emit(name, args.collect()));
            }
            ("transfer", [from, to, amount]) => {
                let [from, to] = [from, to].map(|arg| {
                    let target = self.target(&arg.value)?;
                    if target.ty.unify(&Type::Number).is_none() {
                        self.mismatch(&arg.value, "a number", &target.ty);
                    }
                    Some(target)
                });
                let amount = self.typed(&amount.value, &Type::Number);
                return Some(Step::Transfer { from: from?, to: to?, amount });
            }
            ("emit" | "transfer", _) => {
                let usage = if name.as_str() == "emit" {
                    "emit(\"name\", key=value)"
                } else {
                    "transfer(a.coin, b.coin, amount)"
                };
                self.error(span, "wrong_arguments", format!("`{name}` cannot take these arguments"))
                    .hint(format!("write `{usage}`"));
                return None;
            }
            _ => {}
        }
        let forms: Vec<_> = COMMANDS.iter().filter(|command| command.name == name.as_str()).collect();
        if forms.is_empty() {
            let mut known: Vec<_> = COMMANDS
                .iter()
                .map(|command| command.name)
                .chain(["emit", "transfer", "spawn", "kill"])
                .map(Name::from)
                .collect();
            known.dedup();
            self.unknown(&(span.start..span.start + name.len()), "statement", name, known);
            return None;
        }
        let (form, checked) =
            self.arguments(name, &forms.iter().map(|form| form.params).collect::<Vec<_>>(), args, span)?;
        let args =
            if name.as_str() == "add_influence" { self.trace_arguments(args, checked.args)? } else { checked.args };
        Some(Step::Command(forms[form], checked.link_type, args))
    }
}
