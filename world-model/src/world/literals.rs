//! Values as JSON has them, with entities named by id.

use std::collections::BTreeMap;

use utoipa::openapi::{Ref, RefOr, Schema};

use super::World;
use crate::Json;
use crate::base::{EntityId, Name, Type, Value, json_number};
use crate::document::{Content, Diagnostics, Node, json};
use crate::schema::Attribute;

crate::forms! {
    /// A value of any type of the language.
    pub Literal -> Json: |node, diags| read_literal(node, &Type::Unknown, diags),
        |schemas| schemas.refer::<Self>("Literal", |_| {
            let scalar = ["number", "string", "boolean", "null"];
            let list = json!({"type": "array", "items": {"type": scalar}});
            let forms: Vec<_> = scalar.iter().map(|name| json!({"type": name})).chain([list]).collect();
            json!({"description": "A value. An entity is its id, and nobody is null.", "anyOf": forms})
        });
}

/// Replies refer to the schema that requests have.
impl utoipa::PartialSchema for Literal {
    fn schema() -> RefOr<Schema> {
        Ref::from_schema_name("Literal").into()
    }
}

impl utoipa::ToSchema for Literal {}

/// Reads a literal of one type; `Type::Unknown` takes any but a map. An entity is its id, or null for nobody.
pub fn read_literal(node: &Node, ty: &Type, diags: &mut Diagnostics) -> Option<Json> {
    let items = |item: &Type, diags: &mut Diagnostics| {
        let items: Vec<_> = node.items().iter().map(|node| read_literal(node, item, diags)).collect();
        items.into_iter().collect::<Option<_>>().map(Json::Array)
    };
    // The value is still given, since stored content must keep one that an earlier release took.
    if node.spelling().map_or(node.children().len(), |text| text.len()) > Value::MAX_STORED {
        let message = format!("this is longer than {} bytes or items", Value::MAX_STORED);
        diags.error(node, "out_of_range", message).hint("shorten it, or split it among several values");
    }
    match (ty, &node.content) {
        (Type::Number, _) | (Type::Unknown, Content::Number(..)) => node.number(diags).map(json_number),
        (Type::Bool, _) | (Type::Unknown, Content::Bool(..)) => node.bool(diags).map(Json::Bool),
        (Type::Entity | Type::Unknown, Content::Null) => Some(Json::Null),
        (Type::List(item), _) => items(item, diags),
        (Type::Position, _) => node.pos(diags).map(|pos| json!(pos)),
        (Type::Unknown, Content::List(_)) => items(ty, diags),
        (Type::Unknown, Content::Map(_)) => node.expected("a number, text, true, false or a list", "\"ada\"", diags),
        _ => node.text(diags).map(|text| Json::from(&text)),
    }
}

/// Reads a map of values for declared attributes or variables; `what` names them in the message.
pub(super) fn read_declared<'a, I: Iterator<Item = &'a Attribute>>(
    entries: &[Node],
    what: &str,
    declared: impl Fn() -> I,
    diags: &mut Diagnostics,
) -> BTreeMap<Name, Json> {
    let read = |entry: &Node| {
        let name = entry.key();
        let Some(attribute) = declared().find(|attribute| attribute.name == name) else {
            diags.unknown(&entry.key_node(), what, &name, declared().map(|attribute| &attribute.name));
            return None;
        };
        Some((attribute.name.clone(), read_literal(entry, &attribute.ty, diags)?))
    };
    entries.iter().filter_map(read).collect()
}

impl World {
    /// JSON as a value of this type, if it can be one. `Type::Unknown` leaves text as text.
    pub fn from_json(&self, json: &Json, ty: &Type) -> Option<Value> {
        let value = match json {
            Json::Null => Value::default(),
            Json::Bool(value) => Value::Bool(*value),
            Json::Number(number) => Value::Number(number.as_f64()?),
            Json::String(text) => Value::Text(text.as_str().into()),
            Json::Array(items) => {
                Value::list(items.iter().map(|item| self.from_json(item, &Type::Unknown)).collect::<Option<Vec<_>>>()?)
            }
            Json::Object(_) => return None,
        };
        self.coerce(&value, ty)
    }

    /// A value from outside, such as an event's argument, as one of this type: an id names its entity, one value makes
    /// a list, and a list of one gives its item.
    pub fn coerce(&self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty) {
            (_, Type::Unknown) => Some(value.clone()),
            (Value::List(items), Type::Position)
                if items.iter().all(|item| matches!(item, Value::Number(_))) && items.len() != 1 =>
            {
                match &items[..] {
                    [x, y] => Some(Value::list([x.clone(), y.clone(), Value::Number(0.0)])),
                    _ => matches!(items.len(), 0 | 3).then(|| value.clone()),
                }
            }
            (Value::Entity(_) | Value::Text(_), Type::Position) => {
                Some(Value::position(self.pos(self.coerce(value, &Type::Entity)?.entity())))
            }
            (Value::List(items), Type::List(item)) => {
                items.iter().map(|value| self.coerce(value, item)).collect::<Option<Vec<_>>>().map(Value::list)
            }
            (Value::Entity(EntityId::NOBODY), Type::List(_)) => Some(ty.zero()),
            (_, Type::List(item)) => self.coerce(value, item).map(|value| Value::list([value])),
            (Value::List(items), _) if items.len() == 1 => self.coerce(&items[0], ty),
            (Value::Text(id), Type::Entity) => self.number(id).map(Value::Entity),
            (Value::Number(id), Type::Entity) => self.number(&json_number(*id).to_string().into()).map(Value::Entity),
            (Value::Entity(entity), Type::Text) => Some(Value::Text(self.id(*entity).clone())),
            _ => (value.ty() == *ty).then(|| value.clone()),
        }
    }
}
