//! The sections `lines` and `translations`. A line's text is a Fluent pattern, so it can vary by number and by gender.

use std::collections::BTreeMap;
use std::sync::Arc;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_syntax::ast;
use unic_langid::LanguageIdentifier;
use world_model::document::Keys;
use world_model::document::forms::{Conditions, Duration, Expression, Named, Or, Params, Text, Unread};
use world_model::expr::Place;
use world_model::{Diagnostics, Eval, Expr, Formula, Json, Name, Node, Op, Schema, Scope, Time, Type, Value, World};

world_model::keys! {
    pub struct LineSetKeys {
        /// Names of entities, or a map from names to types. The speaker is `self`.
        params: Params,
        /// More values for the texts to show, each an expression.
        values: Named<Expression>,
        /// For this long after a line, others are said if any fit. Default 1h.
        repeat_after: Duration = Time::HOUR,
        /// The lines by name: each a text, or a text with conditions.
        say!: Named<Or<Text, LineKeys<'n>>>,
    }

    pub struct LineKeys {
        /// Conditions that must hold. A line with more of them comes first.
        conditions as "if": Conditions,
        /// A parameter or a value in braces stands for itself, as in `Hello, {other}.`
        text!: Unread<Text>,
        /// For translators.
        note: Text,
    }
}

/// A line for a translator.
#[derive(Clone, Debug)]
pub struct LineText {
    pub id: Name,
    /// A Fluent pattern.
    pub text: String,
    pub note: String,
}

#[derive(Debug)]
pub(crate) struct Line {
    pub id: Name,
    pub conditions: Vec<Formula>,
}

#[derive(Debug)]
pub(crate) struct LineSet {
    pub params: usize,
    /// `self`, the parameters, and then its own. The first two are the frame.
    values: Vec<(Name, Formula)>,
    pub repeat_after: Time,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub(crate) struct Lines {
    pub sets: BTreeMap<Name, LineSet>,
    pub texts: Vec<LineText>,
    /// The world's language if it has a translation, and then the lines as written.
    bundles: Vec<FluentBundle<FluentResource>>,
}

impl std::fmt::Debug for Lines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.sets.fmt(f)
    }
}

impl LineText {
    /// The messages of a Fluent file, each as its id and its pattern.
    pub fn patterns(file: &str) -> Vec<(Name, String)> {
        let resource = fluent_syntax::parser::parse(file).unwrap_or_else(|(sound, _)| sound);
        let pattern = |entry: ast::Entry<&str>| {
            let ast::Entry::Message(message) = entry else { return None };
            let id = Name::new(message.id.name);
            let written = fluent_syntax::serializer::serialize(&ast::Resource {
                body: vec![ast::Entry::Message(ast::Message { comment: None, ..message })],
            });
            Some((id, written.split_once('=')?.1.trim().replace("\n    ", "\n")))
        };
        resource.body.into_iter().filter_map(pattern).collect()
    }
    /// As an entry of a Fluent file.
    pub fn message(id: &str, text: &str) -> String {
        match text.trim().lines().collect::<Vec<_>>()[..] {
            [only] => format!("{id} = {only}\n"),
            [] => format!("{id} = {{\"\"}}\n"),
            // The first line stays beside the id, where it may begin with any character.
            [first, ref rest @ ..] => {
                rest.iter().fold(format!("{id} = {first}\n"), |message, line| message + "    " + line + "\n")
            }
        }
    }
}

fn bundle(language: LanguageIdentifier, resources: Vec<FluentResource>) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![language]);
    // The marks that isolate a value show as boxes in most games' fonts.
    bundle.set_use_isolating(false);
    _ = bundle.add_builtins();
    resources.into_iter().for_each(|resource| bundle.add_resource_overriding(resource));
    bundle
}

/// Fluent writes a value as `{$name}`, and a designer may leave out the `$`.
fn with_dollars(text: &str) -> String {
    let mut parts = text.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let inner = part.trim_start();
        let is_value = inner.starts_with(|c: char| c.is_alphabetic()) && !inner.starts_with("NUMBER(");
        if is_value { format!("{text}{{${inner}") } else { format!("{text}{{{part}") }
    })
}

fn values_in<'a>(pattern: &ast::Pattern<&'a str>, found: &mut Vec<&'a str>) {
    fn inline<'a>(expression: &ast::InlineExpression<&'a str>, found: &mut Vec<&'a str>) {
        match expression {
            ast::InlineExpression::VariableReference { id } => found.push(id.name),
            ast::InlineExpression::FunctionReference { arguments, .. } => {
                arguments.positional.iter().for_each(|one| inline(one, found))
            }
            ast::InlineExpression::Placeable { expression } => any(expression, found),
            _ => {}
        }
    }
    fn any<'a>(expression: &ast::Expression<&'a str>, found: &mut Vec<&'a str>) {
        match expression {
            ast::Expression::Inline(one) => inline(one, found),
            ast::Expression::Select { selector, variants } => {
                inline(selector, found);
                variants.iter().for_each(|variant| values_in(&variant.value, found));
            }
        }
    }
    for element in &pattern.elements {
        if let ast::PatternElement::Placeable { expression } = element {
            any(expression, found);
        }
    }
}

/// Parses Fluent text, and checks each message against the values that `known` gives for its id.
fn parse<'k>(
    source: String,
    node: &Node,
    known: impl Fn(&str) -> Option<&'k LineSet>,
    diags: &mut Diagnostics,
) -> Option<FluentResource> {
    /// The parser calls itself for each brace within another.
    const DEEPEST: i32 = 16;
    let depths = source.chars().scan(0, |depth, c| {
        *depth = (*depth + i32::from(c == '{') - i32::from(c == '}')).max(0);
        Some(*depth)
    });
    if depths.max() > Some(DEEPEST) || source.contains("(((") {
        return node.expected(&format!("braces at most {DEEPEST} deep"), "Hello, {other}.", diags);
    }
    let resource = FluentResource::try_new(source).map_err(|(resource, errors)| {
        for error in errors {
            let entry = error
                .slice
                .clone()
                .and_then(|slice| resource.source().get(slice))
                .unwrap_or_default()
                .lines()
                .next()
                .unwrap_or_default();
            let hint =
                "braces hold the name of a parameter or of one of `values`; a choice needs a default, marked `*`";
            diags.error(node, "syntax", format!("`{entry}` cannot be read: {error}")).hint(hint);
        }
    });
    let resource = resource.ok()?;
    for message in resource
        .entries()
        .filter_map(|entry| if let ast::Entry::Message(message) = entry { Some(message) } else { None })
    {
        let (Some(set), mut used) = (known(message.id.name), Vec::new()) else {
            diags
                .warning(node, "unknown_line", format!("there is no line `{}`", message.id.name))
                .hint("export the lines again");
            continue;
        };
        message.value.iter().for_each(|pattern| values_in(pattern, &mut used));
        used.into_iter().for_each(|name| _ = diags.find(node, "value", name, set.values.iter().map(|(name, _)| name)));
    }
    Some(resource)
}

fn read_id(node: &Node, diags: &mut Diagnostics) -> Name {
    let id = node.key();
    if !id.starts_with(|c: char| c.is_ascii_alphabetic()) || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        diags
            .key_error(node, "bad_name", format!("`{id}` cannot be part of a line's id"))
            .hint("use a to z, digits and `_`, and start with a letter");
    }
    id
}

impl Lines {
    pub(super) fn read(schema: &Arc<Schema>, diags: &mut Diagnostics) -> Self {
        let (mut lines, mut written) = (Self::default(), Vec::new());
        for (name, node) in schema.definitions.section("lines") {
            let set = lines.read_set(node, schema, &mut written, diags);
            lines.sets.insert(name.clone(), set);
        }
        let known = |id: &str| {
            lines.sets.get(&Name::new(id.split('-').next()?)).filter(|set| set.lines.iter().any(|line| line.id == id))
        };
        let wanted = schema.settings.language.as_ref();
        let mut bundles = Vec::new();
        for (name, node) in schema.definitions.section("translations") {
            let language =
                name.parse().ok().or_else(|| node.key_node().expected("a language's code", "de, or pt-BR", diags));
            let resource = node.text(diags).and_then(|text| parse(text.to_string(), node, known, diags));
            bundles.extend(
                language
                    .zip(resource)
                    .filter(|_| Some(name) == wanted)
                    .map(|(language, resource)| bundle(language, vec![resource])),
            );
        }
        // With no translation of that name, it is the language in which the lines are written.
        let own = wanted.filter(|_| bundles.is_empty()).and_then(|name| name.parse().ok());
        bundles.push(bundle(own.unwrap_or_else(|| "en".parse().unwrap_or_default()), written));
        Self { bundles, ..lines }
    }

    fn read_set(
        &mut self,
        node: &Node,
        schema: &Arc<Schema>,
        written: &mut Vec<FluentResource>,
        diags: &mut Diagnostics,
    ) -> LineSet {
        let (keys, name, mut scope) = (LineSetKeys::of(node, diags), read_id(node, diags), Scope::new(schema));
        let params = Scope::read_params(keys.params, diags);
        let mut set =
            LineSet { params: params.len(), values: Vec::new(), repeat_after: keys.repeat_after, lines: Vec::new() };
        for (slot, (param, ty)) in [(Name::fixed("self"), Type::Entity)].into_iter().chain(params).enumerate() {
            scope.bind(param.clone(), ty.clone(), Place::Slot(slot));
            set.values.push((param.clone(), Formula { expr: Expr::leaf(Op::Slot(slot), ty), text: param }));
        }
        set.values
            .extend(keys.values.iter().map(|entry| (entry.key(), scope.expression(entry, &Type::Unknown, diags))));
        for entry in keys.say {
            let line: LineKeys =
                if entry.is_map() { Keys::of(entry, diags) } else { Keys::of_only("text", entry, diags) };
            let id = Name::from(format!("{name}-{}", read_id(entry, diags)));
            let conditions = line.conditions.map(|node| scope.conditions(node, diags)).unwrap_or_default();
            let Some((node, text)) = line.text.and_then(|node| Some((node, with_dollars(&node.text(diags)?)))) else {
                continue;
            };
            written.extend(parse(LineText::message(&id, &text), node, |_| Some(&set), diags));
            let when = conditions.iter().map(|condition| format!("Said if {}.", condition.text));
            let shown = set.values.iter().map(|(name, _)| format!("${name}")).collect::<Vec<_>>().join(", ");
            let note: Vec<_> = line
                .note
                .map(|note| note.to_string())
                .into_iter()
                .chain(when)
                .chain([format!("Values: {shown}.")])
                .collect();
            self.texts.push(LineText { id: id.clone(), text: text.trim().into(), note: note.join(" ") });
            set.lines.push(Line { id, conditions });
        }
        set
    }

    /// A line's text, and its values. In the text an entity is its attribute `name` if it has one, and among the values its id.
    pub fn text(&self, set: &LineSet, line: &Line, world: &World, frame: &[Value]) -> (Name, Json) {
        let (mut args, mut values) = (FluentArgs::new(), serde_json::Map::new());
        let name_of = |entity| {
            let own = world.schema().attribute_id(&Name::fixed("name")).map(|id| world.attr(entity, id));
            own.as_ref().and_then(Value::text).filter(|name| !name.is_empty()).unwrap_or(world.id(entity)).to_string()
        };
        let shown = |value: &Value| match value {
            Value::Entity(entity) => name_of(*entity),
            Value::Text(text) => text.to_string(),
            other => world.json(other).to_string(),
        };
        for (name, formula) in &set.values {
            let value = Eval::new(world, frame).value_or_nobody(formula);
            let text = || value.one_or_many().iter().map(shown).collect::<Vec<_>>().join(", ");
            args.set(
                name.as_str(),
                if let Value::Number(number) = value { FluentValue::from(number) } else { text().into() },
            );
            values.insert(name.to_string(), world.json(&value));
        }
        let format = |bundle: &FluentBundle<_>| {
            Some(Name::new(&bundle.format_pattern(
                bundle.get_message(&line.id)?.value()?,
                Some(&args),
                &mut Vec::new(),
            )))
        };
        (self.bundles.iter().find_map(format).unwrap_or_default(), values.into())
    }
}
