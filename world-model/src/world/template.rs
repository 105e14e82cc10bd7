//! The `templates` section, and making entities from it.

use super::entity_spec::{EntityKind, EntityPartsKeys};
use super::literals::{Literal, read_literal};
use super::{Cause, EntitySpec, Event, Limit, World};
use crate::Json;
use crate::base::{EntityId, Name, Pos, Rng, Type, Value, json_number};
use crate::document::forms::{Anything, Many, Named, Number, Or, Period, Unread, Whole, Word};
use crate::document::{Diagnostics, Keys, Node};
use crate::schema::Schema;

crate::keys! {
    /// An entity without an id. Those of its keys that are not listed here are an entity's.
    pub struct TemplateKeys {
        /// Names to draw from. The id is the name and a number, and the attribute `name` takes it if there is one.
        names: Many<Word>,
        /// Values of declared attributes: each a value, `[least, most]` for a number, a list of texts, or a map.
        draws as "attrs": Unread<Named<Or<Literal, DrawKeys<'n>>>>,
        /// Default: npc.
        kind: Unread<EntityKind>,
        /// They need no declaration.
        tags: Unread<Many<Word>>,
        /// For a place or object: which of `types` says what it offers.
        object_type as "type": Unread<Word>,
        /// How many beliefs it keeps. Default: all.
        memory: Unread<Whole<0, 10_000>>,
        /// How long a certain belief takes to be forgotten. Default: never.
        fade: Unread<Period>,
        /// What it believes at first.
        beliefs: Anything,
        ..parts: EntityPartsKeys,
    }

    pub struct DrawKeys {
        /// Values, of which one is drawn.
        one_of: Unread<Many<Literal>>,
        /// The least and the most of a whole number.
        whole: Unread<Many<Number>>,
    }
}

#[derive(Clone, Debug)]
enum Draw {
    OneOf(Vec<Json>),
    Between { low: f64, high: f64, whole: bool },
}

impl Draw {
    fn read(node: &Node, ty: &Type, diags: &mut Diagnostics) -> Option<Self> {
        let one_of = |list: &Node, diags: &mut Diagnostics| match list.items() {
            [] => {
                diags
                    .error(list, "out_of_range", "there is nothing to draw from an empty list")
                    .hint("for example: [smith, baker]");
                None
            }
            items => items.iter().map(|item| read_literal(item, ty, diags)).collect::<Option<_>>().map(Self::OneOf),
        };
        let between = |range: &Node, whole: bool, diags: &mut Diagnostics| {
            let ([low, high], Type::Number) = (range.items(), ty) else {
                return range.expected(
                    "the least and the most of a number, or a list under `one_of`",
                    "[20, 40]",
                    diags,
                );
            };
            let low = low.number_in(-1e15, 1e15, diags)?;
            Some(Self::Between { low, high: high.number_in(low, 1e15, diags)?, whole })
        };
        if !node.is_map() {
            return if *ty == Type::Number { between(node, false, diags) } else { one_of(node, diags) };
        }
        match DrawKeys::of(node, diags) {
            DrawKeys { one_of: Some(list), whole: None, .. } => one_of(list, diags),
            DrawKeys { one_of: None, whole: Some(range), .. } => between(range, true, diags),
            _ => node.expected("one of `one_of` and `whole`", "{whole: [20, 40]}", diags),
        }
    }

    fn draw(&self, rng: &mut Rng) -> Json {
        match *self {
            Self::OneOf(ref values) => rng.pick(values).clone(),
            Self::Between { low, high, whole: true } => {
                json_number(low.ceil() + (rng.unit() * (high.floor() - low.ceil() + 1.0)).floor())
            }
            Self::Between { low, high, whole: false } => json_number(low + rng.unit() * (high - low)),
        }
    }
}

/// An entity without an id, some of whose values are drawn.
#[derive(Clone, Debug)]
pub struct Template {
    pub name: Name,
    pub spec: EntitySpec,
    names: Vec<Name>,
    draws: Vec<(Name, Draw)>,
}

impl Template {
    pub fn read(name: &Name, node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let errors = diags.errors();
        let TemplateKeys { names, draws: attrs, .. } = Keys::of(node, diags);
        let (mut fixed, mut draws) = (Vec::new(), Vec::new());
        for entry in attrs.map_or(&[][..], Node::children) {
            match schema.attribute_id(&entry.key()).filter(|_| entry.is_list() || entry.is_map()) {
                Some(id) => {
                    draws.extend(Draw::read(entry, &schema.attribute(id).ty, diags).map(|draw| (entry.key(), draw)))
                }
                None => {
                    entry.is_map().then(|| DrawKeys::of(entry, diags));
                    fixed.push(entry.clone());
                }
            }
        }
        let own = node.children().iter().filter(|entry| !["names", "attrs"].contains(&entry.key().as_str())).cloned();
        let entity = node
            .with_map(own.chain(attrs.map(|attrs| attrs.with_map(fixed))).chain([node.with_text(name).keyed("id")]));
        let spec =
            if diags.errors() == errors { EntitySpec::read(&entity, schema, diags) } else { EntitySpec::default() };
        Self { name: name.clone(), spec, names, draws }
    }

    /// The template that a node names. Its own mistakes are reported where it stands.
    pub fn named(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Option<Self> {
        let name = schema.reference(node, "templates", "template", diags)?;
        Some(Self::read(&name, schema.definitions.get("templates", &name)?, schema, &mut Diagnostics::default()))
    }
}

impl World {
    /// Makes an entity, with these tags beside the template's. Its id and draws follow from how many the template has made.
    pub fn spawn(
        &mut self,
        template: &Template,
        tags: &[Name],
        at: Option<Pos>,
        cause: Cause,
    ) -> Result<EntityId, String> {
        Limit::ENTITIES.check(self.everyone().len(), self)?;
        let mut spec = template.spec.clone();
        spec.tags.extend_from_slice(tags);
        self.room_for_tags(EntityId::NOBODY, &spec.tags)?;
        let mut number = self.extras.made.get(&template.name).copied().unwrap_or(0);
        let mut rng = Rng::keyed(self.seed, "template", template.name.digest(), self.now).and(number);
        let name = (!template.names.is_empty()).then(|| rng.pick(&template.names));
        spec.id = loop {
            number = number.wrapping_add(1);
            let id = Name::from(format!("{}_{number}", name.unwrap_or(&template.name)));
            if self.number(&id).is_none() {
                break id;
            }
        };
        self.room_for_id(&spec.id).map_err(|notice| notice.message)?;
        spec.attrs.extend(template.draws.iter().map(|(attribute, draw)| (attribute.clone(), draw.draw(&mut rng))));
        name.into_iter().for_each(|name| _ = spec.attrs.entry(Name::fixed("name")).or_insert_with(|| name.into()));
        spec.pos = at.map(|pos| self.schema.ground.nearest_open(pos).unwrap_or(pos)).or(spec.pos);
        self.remember_everything();
        self.extras.made.insert(template.name.clone(), number);
        let entity = self.put(&spec);
        self.emit(
            Event::new("spawned", cause).value("entity", Value::Entity(entity)).text("template", template.name.clone()),
        );
        Ok(entity)
    }
}
