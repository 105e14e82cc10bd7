//! Checking calls of built-in functions.

use super::compile::Compiler;
use super::functions::Function;
use super::scope::{Formula, WrittenCall};
use super::syntax::{Argument, Ast, AstKind, Span};
use super::{Expr, Op, Scope};
use crate::base::{Name, Type, Value};
use crate::document::Node;
use crate::schema::LinkTypeId;

/// A function that is an operation of its own: its name, parameters, result, and how to make it from its link type.
type Native = (&'static str, &'static [&'static str], &'static str, fn(LinkTypeId) -> Op);

pub(super) const NATIVES: [Native; 17] = [
    ("entity", &["id: text"], "entity", |_| Op::Entity),
    ("exists", &["a: entity"], "bool", |_| Op::Exists),
    ("has_tag", &["a: entity", "tag: text"], "bool", |_| Op::HasTag),
    ("linked", &["a: entity", "type: link", "b: entity"], "bool", Op::Linked),
    ("weight", &["a: entity", "type: link", "b: entity"], "number", Op::Weight),
    ("links", &["a: entity", "type: link"], "entities", Op::Links),
    ("backlinks", &["a: entity", "type: link"], "entities", Op::Backlinks),
    ("reachable", &["a: entity", "type: link", "b: entity", "n: number"], "bool", Op::Reachable),
    ("reach", &["a: entity", "type: link", "n: number"], "entities", Op::Reach),
    ("dist", &["a: point", "b: point"], "number", |_| Op::Dist),
    ("inside", &["a: point", "place: entity"], "bool", |_| Op::Inside),
    ("near", &["a: point", "r: number"], "entities", |_| Op::Near),
    ("abs", &["x: number"], "number", |_| Op::Abs),
    ("len", &["list: list"], "number", |_| Op::Len),
    ("sum", &["list: addends"], "number", |_| Op::Sum),
    ("any", &["list: bools"], "bool", |_| Op::Any),
    ("all", &["list: bools"], "bool", |_| Op::All),
];

/// `name(a, b)`, from parameters written `a: type`.
pub(super) fn usage(name: &str, params: &[&str]) -> String {
    format!("`{name}({})`", params.iter().filter_map(|param| param.split(':').next()).collect::<Vec<_>>().join(", "))
}

/// Checked arguments. A link type is not among them, since it is known before the code runs.
pub(super) struct Checked {
    pub(super) args: Vec<Expr>,
    pub(super) link_type: LinkTypeId,
}

impl Compiler<'_> {
    /// A call whose parameters are not known yet.
    pub(super) fn written_call(&mut self, name: Name, args: &[Argument]) -> WrittenCall {
        let compile = |arg: &Argument| {
            let formula = Formula { expr: self.compile(&arg.value), text: self.quote(&arg.value.span).into() };
            (arg.key.as_ref().map(|(key, _)| key.clone()), formula)
        };
        WrittenCall { name, args: args.iter().map(compile).collect() }
    }

    pub(super) fn call(&mut self, name: &Name, args: &[Argument], span: &Span) -> Expr {
        if let Some(definition) = self.schema.definitions.get("conditions", name) {
            return self.fill_in(name, definition, args, span);
        }
        if let Some(definition) = self.schema.definitions.get("fuzzy", name) {
            return self.fuzzy(name, definition, args);
        }
        match name.as_str() {
            "min" | "max" | "sorted" => return self.ordering(name, args, span).unwrap_or_else(Expr::unknown),
            "random" | "choice" => return self.draw(name, args, span).unwrap_or_else(Expr::unknown),
            "influence" => return self.influence(args, span).unwrap_or_else(Expr::unknown),
            "line" => return self.line(args, span).unwrap_or_else(Expr::unknown),
            _ => {}
        }
        if let Some((_, params, result, op)) = NATIVES.iter().find(|native| native.0 == name.as_str()) {
            let checked = self.arguments(name, &[params], args, span);
            let ty = Type::named(result).unwrap_or(Type::Unknown);
            let Some((_, Checked { args, link_type })) = checked else { return Expr::unknown() };
            let has_position = args.iter().any(|arg| arg.ty == Type::Position);
            return if has_position {
                Function::named(&format!("{name} of a point")).applied(args)
            } else {
                Expr::new(op(link_type), args, ty)
            };
        }
        let forms: Vec<_> = Function::all().filter(|function| function.name == name.as_str()).collect();
        if forms.is_empty() {
            let built_in = NATIVES
                .iter()
                .map(|native| native.0)
                .chain(["min", "max", "sorted", "random", "choice", "influence", "line"])
                .chain(Function::callable());
            let known = self
                .schema
                .definitions
                .section("conditions")
                .chain(self.schema.definitions.section("fuzzy"))
                .map(|(name, _)| name.clone())
                .chain(built_in.map(Name::from));
            self.unknown(&(span.start..span.start + name.len()), "function", name, known.collect());
            args.iter().for_each(|arg| drop(self.compile(&arg.value)));
            return Expr::unknown();
        }
        let checked = self.arguments(name, &forms.iter().map(|form| form.params).collect::<Vec<_>>(), args, span);
        checked
            .map_or_else(Expr::unknown, |(form, checked)| super::spatial::with_range(forms[form].applied(checked.args)))
    }

    /// The definition in `section` that an argument names. `what` is its singular.
    pub(super) fn definition(&mut self, ast: &Ast, section: &str, what: &str) -> Option<(Name, Node)> {
        let AstKind::Text(name) = &ast.form else {
            self.error(&ast.span, "wrong_type", format!("the {what} must be written as text in quotes"))
                .hint(format!("name one of `{section}`"));
            return None;
        };
        let found = self.schema.definitions.get(section, name).map(|node| (name.clone(), node.clone()));
        if found.is_none() {
            self.unknown(
                &ast.span,
                what,
                name,
                self.schema.definitions.section(section).map(|(name, _)| name.clone()).collect(),
            );
        }
        found
    }

    /// `line("set", arguments)`. Saying a line changes which comes next, so only an action, as it starts, can choose one.
    fn line(&mut self, args: &[Argument], span: &Span) -> Option<Expr> {
        let Some((first, rest)) = args.split_first().filter(|_| self.lines && self.tally.depth == 1) else {
            self.error(span, "misplaced_call", "`line` names a set of lines, and is a whole argument of an action")
                .hint("for example: say(bo, line(\"greeting\", bo))");
            return None;
        };
        let (name, node) = self.definition(&first.value, "lines", "set of lines")?;
        let params = Scope::read_params(node.get("params"), &mut Default::default());
        let given = self.written_call(name.clone(), rest).arrange(&params, &self.node, self.diags)?;
        let args = [Expr::constant(Value::Text(name))].into_iter().chain(given.into_iter().map(|formula| formula.expr));
        Some(Function::named("a line").applied(args.collect()))
    }

    /// Checks arguments against the form that has as many parameters, and returns that form's index.
    pub(super) fn arguments(
        &mut self,
        name: &str,
        forms: &[&[&str]],
        args: &[Argument],
        span: &Span,
    ) -> Option<(usize, Checked)> {
        let hint =
            || format!("write {}", forms.iter().map(|params| usage(name, params)).collect::<Vec<_>>().join(" or "));
        let Some(form) = forms.iter().position(|params| params.len() == args.len()) else {
            self.error(span, "wrong_arguments", format!("`{name}` does not take {} arguments", args.len()))
                .hint(hint());
            return None;
        };
        let (mut checked, mut link_type) = (Vec::new(), Some(LinkTypeId(0)));
        for (param, arg) in forms[form].iter().zip(args) {
            let (param, ty) = param.split_once(": ")?;
            if let Some((key, span)) = arg.key.as_ref().filter(|(key, _)| key.as_str() != param) {
                self.error(span, "wrong_arguments", format!("`{name}` takes `{param}` here, not `{key}`")).hint(hint());
            }
            match ty {
                "link" => link_type = self.link_type(&arg.value),
                _ => checked.push(self.argument(&arg.value, ty)),
            }
        }
        Some((form, Checked { args: checked, link_type: link_type? }))
    }

    fn argument(&mut self, ast: &Ast, ty: &str) -> Expr {
        let expr = self.compile(ast);
        let wanted = match ty {
            "list" => Type::list(Type::Unknown),
            "point" if expr.ty == Type::Position => return expr,
            "point" => Type::Entity,
            "addends" if expr.ty == Type::list(Type::Bool) => return expr,
            "addends" => Type::list(Type::Number),
            "label" => {
                self.check_label(&expr, &ast.span);
                Type::Text
            }
            _ => Type::named(ty).unwrap_or(Type::Unknown),
        };
        self.fit(expr, ast, &wanted)
    }

    fn link_type(&mut self, ast: &Ast) -> Option<LinkTypeId> {
        let known = || self.schema.link_types().map(|(_, link_type)| link_type.name.clone()).collect();
        let name = match &ast.form {
            AstKind::Name(name) if self.lookup(name).is_none() => Err(format!("put it in quotes: \"{name}\"")),
            _ => self.compile(ast).as_constant().and_then(Value::text).cloned().ok_or("for example: \"rival\"".into()),
        };
        let name = name
            .map_err(|hint| {
                _ = self.error(&ast.span, "wrong_type", "a link type must be written as text in quotes").hint(hint)
            })
            .ok()?;
        let found = self.schema.link_type_id(&name);
        if found.is_none() {
            self.unknown(&ast.span, "link type", &name, known());
        }
        found
    }

    /// A label of the history starts with a situation's name. Only a warning: the situation may be posted later.
    fn check_label(&mut self, label: &Expr, span: &Span) {
        let Some(label) = label.as_constant().and_then(Value::text) else { return };
        let situations = || self.schema.definitions.section("situations").map(|(name, _)| name.as_str());
        let begins =
            |name: &str| label.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':']));
        if !situations().chain(["emitted"]).any(begins) {
            let name = label.split(['.', ':']).next().unwrap_or_default();
            let message = format!("there is no situation called `{name}`, so this has never happened");
            self.diags
                .warning(&self.node, "unknown_label", message)
                .within(&self.node, span.clone())
                .suggest(name, situations());
        }
    }

    /// `min`, `max` and `sorted`, which take `key=` and have as many types as their lists.
    fn ordering(&mut self, name: &str, args: &[Argument], span: &Span) -> Option<Expr> {
        let keys = ["key", if name == "sorted" { "reverse" } else { "default" }];
        let [key, extra] =
            keys.map(|wanted| args.iter().find(|arg| arg.key.as_ref().is_some_and(|(key, _)| key.as_str() == wanted)));
        let plain: Vec<_> = args.iter().filter(|arg| arg.key.is_none()).map(|arg| &arg.value).collect();
        if plain.is_empty()
            || (name == "sorted" && plain.len() > 1)
            || plain.len() + key.iter().chain(&extra).count() != args.len()
        {
            let hint = format!("write `{name}(list)`, perhaps with `key=lambda x: ...` and `{}=`", keys[1]);
            self.error(span, "wrong_arguments", format!("`{name}` cannot take these arguments")).hint(hint);
            return None;
        }
        let (list, item) = match plain[..] {
            [only] => self.list(only),
            _ => {
                let (items, ty) = self.alike(plain.iter().copied());
                (Expr::new(Op::List, items, Type::list(ty.clone())), ty)
            }
        };
        let (local, by) = match key.map(|key| &key.value) {
            Some(Ast { form: AstKind::Lambda(variable, body), .. }) => {
                self.binding(variable, item.clone(), |compiler| compiler.compile(body))
            }
            Some(other) => {
                self.error(&other.span, "syntax", "`key` must be a `lambda`").hint("for example: key=lambda x: x.coin");
                return None;
            }
            None => {
                let (local, ()) = self.binding(&Name::default(), item.clone(), |_| ());
                (local, Expr::leaf(Op::Local(local), item.clone()))
            }
        };
        if matches!(by.ty, Type::Entity | Type::Position | Type::List(_)) {
            let message = format!("`{name}` orders numbers or text, not {}", by.ty);
            self.error(span, "wrong_type", message).hint("say what to order by, as in `key=lambda x: x.coin`");
        }
        let sorted =
            |list: Expr, reverse| Expr::new(Op::Sorted(local, reverse), vec![list, by], Type::list(item.clone()));
        if name == "sorted" {
            let reverse = extra
                .map_or(Some(Value::Bool(false)), |arg| self.typed(&arg.value, &Type::Bool).as_constant().cloned());
            if reverse.is_none() {
                self.error(span, "wrong_arguments", "`reverse` must be written as `true` or `false`")
                    .hint("negate the key instead");
            }
            return Some(sorted(list, reverse == Some(Value::Bool(true))));
        }
        let ty = if item == Type::Unknown && extra.is_none() { Type::Number } else { item.clone() };
        let default = extra.map_or_else(|| Expr::constant(ty.zero()), |arg| self.typed(&arg.value, &ty));
        let ty = ty.unify(&default.ty)?;
        Some(match key {
            Some(_) => Expr::new(Op::Call(Function::named("first of")), vec![sorted(list, name == "max"), default], ty),
            None => Expr::new(if name == "min" { Op::Min } else { Op::Max }, vec![list, default], ty),
        })
    }
}
