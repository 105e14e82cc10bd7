//! Names and types: from syntax to typed code. After a mistake it goes on with `Type::Unknown`, which fits anything.

use super::functions::Function;
use super::scope::{Binding, source};
use super::syntax::{Ast, AstKind, Clause, ParseResult, Span};
use super::{Clock, Expr, Formula, MAX_DEPTH, MAX_SIZE, Op, Scope};
use crate::base::{Name, Type, Value};
use crate::document::{Diagnostic, Diagnostics, Node};
use crate::schema::Schema;

const CLOCKS: [(&str, Clock); 4] =
    [("time", Clock::Time), ("hour", Clock::Hour), ("day", Clock::Day), ("weekday", Clock::Weekday)];

pub(super) struct Compiler<'c> {
    pub(super) schema: &'c Schema,
    /// Empty within a named condition, which sees only its parameters.
    pub(super) outer: &'c [Binding],
    pub(super) inner: Vec<Binding>,
    pub(super) node: Node,
    pub(super) text: Name,
    pub(super) diags: &'c mut Diagnostics,
    pub(super) tally: Usage,
    /// Whether `random` and `choice` may be used, and whether an argument may be a `line`.
    pub(super) draws: bool,
    pub(super) lines: bool,
}

/// What one formula has used up, named conditions included.
#[derive(Default)]
pub(super) struct Usage {
    locals: usize,
    size: usize,
    pub(super) depth: usize,
    pub(super) refused_draw: bool,
    /// The named conditions being filled in.
    pub(super) within: Vec<Name>,
    pub(super) too_large: bool,
    pub(super) circle: Option<Name>,
}

impl<'c> Compiler<'c> {
    pub(super) fn new(scope: &'c Scope, node: &Node, diags: &'c mut Diagnostics) -> Self {
        let (schema, outer) = (&*scope.schema, &scope.bindings[..]);
        Self {
            schema,
            outer,
            inner: Vec::new(),
            node: node.clone(),
            text: Name::default(),
            diags,
            tally: Usage::default(),
            draws: scope.draws,
            lines: false,
        }
    }

    /// Parses the text of `self.node`.
    pub(super) fn parse<T>(&mut self, parse: fn(&str) -> ParseResult<T>) -> Option<T> {
        self.text = source(&self.node).or_else(|| self.node.expected("an expression", "a.coin > 5", self.diags))?;
        parse(&self.text).map_err(|error| _ = self.error(&error.span, "syntax", error.message).hint(error.hint)).ok()
    }

    pub(super) fn finish(self, expr: Option<Expr>, ty: &Type) -> Formula {
        let stand_in = || Expr::leaf(Op::Const(ty.zero()), ty.clone());
        Formula { expr: expr.filter(|expr| expr.ty.unify(ty).is_some()).unwrap_or_else(stand_in), text: self.text }
    }

    pub(super) fn error(&mut self, span: &Span, code: &str, message: impl Into<String>) -> &mut Diagnostic {
        self.diags.error(&self.node, code, message).within(&self.node, span.clone())
    }

    pub(super) fn unknown(&mut self, span: &Span, what: &str, name: &str, known: Vec<Name>) -> &mut Diagnostic {
        self.diags.unknown(&self.node, what, name, known).within(&self.node, span.clone())
    }

    pub(super) fn quote(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    pub(super) fn mismatch(&mut self, ast: &Ast, wanted: &str, found: &Type) -> &mut Diagnostic {
        let text: String = self.quote(&ast.span).chars().take(80).collect();
        self.error(&ast.span, "wrong_type", format!("expected {wanted}, but `{text}` is {found}"))
            .hint(format!("give {wanted} here"))
    }

    /// Counts an expression against the limits. Past them it is reported once, and replaced.
    pub(super) fn bounded(&mut self, expr: Expr, added: usize, span: &Span) -> Expr {
        self.tally.size += added;
        if self.tally.size <= 2 * MAX_SIZE && expr.depth().max(self.tally.depth) <= MAX_DEPTH && !self.tally.too_large {
            return expr;
        }
        if !std::mem::replace(&mut self.tally.too_large, true) {
            self.report_size(span);
        }
        Expr::unknown()
    }

    pub(super) fn report_size(&mut self, span: &Span) {
        let message = format!("this expression is too large: over {MAX_SIZE} operations, or over {MAX_DEPTH} deep");
        self.error(span, "too_large", message).hint("split it, or use `sum([...])` for a long sum");
    }

    /// Starts the count of operations again, for the next statement of a list.
    pub(super) fn next_formula(&mut self) {
        (self.tally.size, self.tally.too_large) = (0, false);
    }

    pub(super) fn typed(&mut self, ast: &Ast, wanted: &Type) -> Expr {
        let expr = self.compile(ast);
        self.fit(expr, ast, wanted)
    }

    pub(super) fn fit(&mut self, expr: Expr, ast: &Ast, wanted: &Type) -> Expr {
        let text = self.quote(&ast.span).to_owned();
        let hint = match (&expr.ty, wanted) {
            (found, _) if found.unify(wanted).is_some() => return expr,
            (Type::Bool, Type::Number) => return Expr::new(Op::Abs, vec![expr], Type::Number),
            (Type::Entity, Type::Position) => return Function::named(".pos").applied(vec![expr]),
            (Type::Number, Type::Bool) => Some(format!("compare it, as in `{text} > 0`")),
            (Type::List(_), Type::Bool) => Some(format!("use `any(...)`, `all(...)` or `len({text}) > 0`")),
            (Type::Entity, Type::Bool) => Some(format!("use `exists({text})`")),
            (Type::Text, Type::Entity) => Some(format!("use `entity({text})`")),
            (Type::Number, Type::Text) => Some(format!("use `str({text})`")),
            (Type::Entity, Type::Text) => Some(format!("use `{text}.id`")),
            (Type::List(_), Type::Entity) => {
                Some(format!("a group is a list here: take its members with `for x in {text}`"))
            }
            (Type::Entity, Type::List(_)) => {
                Some("in its own `where` and `score`, a group's name is one member".into())
            }
            _ => None,
        };
        let diagnostic = self.mismatch(ast, &wanted.to_string(), &expr.ty);
        diagnostic.hint = hint.or(diagnostic.hint.take());
        Expr::unknown()
    }

    /// A list, and the type of its items.
    pub(super) fn list(&mut self, ast: &Ast) -> (Expr, Type) {
        let list = self.typed(ast, &Type::list(Type::Unknown));
        let item = if let Type::List(item) = &list.ty { (**item).clone() } else { Type::Unknown };
        (list, item)
    }

    /// Compiles `body` with one more name, and returns that name's number too.
    pub(super) fn binding<T>(&mut self, name: &Name, ty: Type, body: impl FnOnce(&mut Self) -> T) -> (usize, T) {
        let local = self.tally.locals;
        self.tally.locals += 1;
        self.inner.push(Binding { name: name.clone(), value: Expr::leaf(Op::Local(local), ty), writable: false });
        let result = body(self);
        self.inner.pop();
        (local, result)
    }

    pub(super) fn lookup(&self, name: &Name) -> Option<&Binding> {
        self.outer.iter().chain(&self.inner).rfind(|binding| binding.name == *name)
    }

    pub(super) fn compile(&mut self, ast: &Ast) -> Expr {
        self.tally.depth += 1;
        let expr = if self.tally.too_large || self.tally.depth > MAX_DEPTH { Expr::unknown() } else { self.form(ast) };
        let expr = self.bounded(expr, 1, &ast.span);
        self.tally.depth -= 1;
        expr
    }

    fn form(&mut self, ast: &Ast) -> Expr {
        match &ast.form {
            AstKind::Number(number) => Expr::constant(Value::Number(*number)),
            AstKind::Text(text) => Expr::constant(Value::Text(text.clone())),
            AstKind::Format(parts) => self.format(parts),
            AstKind::Name(name) => self.name(name, &ast.span),
            AstKind::List(items) => {
                let (items, ty) = self.alike(items.iter());
                Expr::new(Op::List, items, Type::list(ty))
            }
            AstKind::Field(owner, name, span) => self.field(owner, name, span),
            AstKind::Index(parts) => {
                let ((list, item), index) = (self.list(&parts[0]), self.typed(&parts[1], &Type::Number));
                Function::item(list, index, item)
            }
            AstKind::Call(name, args) => self.call(name, args, &ast.span),
            AstKind::Not(operand) => Expr::new(Op::Not, vec![self.typed(operand, &Type::Bool)], Type::Bool),
            AstKind::And(operands) | AstKind::Or(operands) => {
                let op = if matches!(ast.form, AstKind::And(_)) { Op::And } else { Op::Or };
                Expr::new(op, operands.iter().map(|operand| self.typed(operand, &Type::Bool)).collect(), Type::Bool)
            }
            AstKind::Relations(first, rest) => self.relations(first, rest),
            AstKind::Arith(first, rest) => self.arithmetic(first, rest),
            AstKind::If(parts) => {
                let (condition, (mut args, ty)) = (self.typed(&parts[0], &Type::Bool), self.alike(parts[1..].iter()));
                args.insert(0, condition);
                Expr::new(Op::If, args, ty)
            }
            AstKind::Comprehension(item, clauses) => self.comprehension(item, clauses),
            AstKind::Lambda(..) => {
                self.error(&ast.span, "syntax", "`lambda` is only for `key=`")
                    .hint("for example: max(crowd, key=lambda x: x.coin)");
                Expr::unknown()
            }
        }
    }

    /// Expressions that must share a type, and that type. Among numbers, a bool is one.
    pub(super) fn alike<'a>(&mut self, asts: impl Iterator<Item = &'a Ast>) -> (Vec<Expr>, Type) {
        let compiled: Vec<_> = asts.map(|ast| (self.compile(ast), ast)).collect();
        let mut ty = compiled.iter().fold(Type::Unknown, |ty, (expr, _)| ty.unify(&expr.ty).unwrap_or(ty));
        if ty == Type::Bool && compiled.iter().any(|(expr, _)| expr.ty == Type::Number) {
            ty = Type::Number;
        }
        (compiled.into_iter().map(|(expr, ast)| self.fit(expr, ast, &ty)).collect(), ty)
    }

    fn comprehension(&mut self, item: &Ast, clauses: &[Clause]) -> Expr {
        let (op, args) = match clauses.split_first() {
            None => {
                let item = self.compile(item);
                let ty = Type::list(item.ty.clone());
                return Expr::new(Op::List, vec![item], ty);
            }
            Some((Clause::For(name, list), rest)) => {
                let (list, ty) = self.list(list);
                let (local, body) = self.binding(name, ty, |compiler| compiler.comprehension(item, rest));
                (Op::For(local), vec![list, body])
            }
            Some((Clause::If(condition), rest)) => {
                let nothing = Expr::leaf(Op::List, Type::list(Type::Unknown));
                (Op::If, vec![self.typed(condition, &Type::Bool), self.comprehension(item, rest), nothing])
            }
        };
        let ty = args[1].ty.clone();
        Expr::new(op, args, ty)
    }

    fn name(&mut self, name: &Name, span: &Span) -> Expr {
        if let Some(value) = self.lookup(name).map(|binding| binding.value.clone()) {
            let added = value.size() - 1;
            return self.bounded(value, added, span);
        }
        if let Some(id) = self.schema.variable_id(name) {
            return Expr::leaf(Op::Variable(id), self.schema.variable(id).ty.clone());
        }
        if let Some(definition) = self.schema.definitions.get("conditions", name) {
            return self.fill_in(name, definition, &[], span);
        }
        if let Some((_, clock)) = CLOCKS.iter().find(|(clock, _)| *clock == name.as_str()) {
            return Expr::leaf(Op::Clock(*clock), Type::Number);
        }
        match name.as_str() {
            "true" | "True" => Expr::constant(Value::Bool(true)),
            "false" | "False" => Expr::constant(Value::Bool(false)),
            "nobody" | "None" => Expr::constant(Value::default()),
            _ => {
                let mut known: Vec<_> =
                    self.outer.iter().chain(&self.inner).map(|binding| binding.name.clone()).collect();
                let owner = self
                    .outer
                    .iter()
                    .find(|binding| binding.value.ty == Type::Entity)
                    .map_or("a".into(), |b| b.name.clone());
                known.extend(
                    ["variables", "conditions"]
                        .iter()
                        .flat_map(|s| self.schema.definitions.section(s))
                        .map(|(n, _)| n.clone()),
                );
                known.extend(CLOCKS.iter().map(|(clock, _)| *clock).chain(["true", "false", "nobody"]).map(Name::from));
                let is_attribute = self.schema.attribute_id(name).is_some();
                let diagnostic = self.unknown(span, "name", name, known);
                if is_attribute {
                    diagnostic.hint(format!("say whose it is, as in `{owner}.{name}`"));
                } else {
                    diagnostic.or_advise(&format!("an entity is `entity(\"{name}\")`, and text needs quotes"));
                }
                Expr::unknown()
            }
        }
    }

    fn field(&mut self, owner: &Ast, name: &Name, span: &Span) -> Expr {
        let compiled = self.compile(owner);
        if let (Type::Position, Some(axis)) =
            (&compiled.ty, ["x", "y", "z"].iter().position(|axis| name.as_str() == *axis))
        {
            return Function::item(compiled, Expr::constant(Value::Number(axis as f64)), Type::Number);
        }
        let owner = self.fit(compiled, owner, &Type::Entity);
        if let Some(id) = self.schema.attribute_id(name) {
            return Expr::new(Op::Attr(id), vec![owner], self.schema.attribute(id).ty.clone());
        }
        if let Some(field) = Function::fields().find(|(field, _)| *field == name.as_str()).map(|(_, field)| field) {
            return field.applied(vec![owner]);
        }
        let declared = self.schema.attributes().map(|(_, attribute)| attribute.name.clone());
        let known = declared.chain(Function::fields().map(|(field, _)| field.into())).collect();
        self.unknown(span, "attribute", name, known);
        Expr::unknown()
    }
}
