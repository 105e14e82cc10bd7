//! The common forms of a key's value, for `keys!`.

use std::marker::PhantomData;

use serde_json::json;

use super::{Diagnostics, Form, Node, Schemas};
use crate::base::{Name, Pos, Time, Type};
use crate::{Json, forms};

fn text(schemas: &Schemas) -> Json {
    if schemas.lenient { json!({"type": ["string", "number", "boolean"]}) } else { json!({"type": "string"}) }
}

fn duration() -> Json {
    json!({"type": ["number", "string"], "examples": ["10s", "5m", "2h", "1d"]})
}

forms! {
    /// Any scalar, as it was spelt.
    pub Text -> Name: |node, diags| node.text(diags), |schemas| text(schemas);
    /// Text that is not empty: an id, a tag, or the name of a definition.
    pub Word -> Name: |node, diags| node.name(diags), |schemas| text(schemas);
    pub Flag -> bool: |node, diags| node.bool(diags), |_| json!({"type": "boolean"});
    pub Number -> f64: |node, diags| node.number(diags), |_| json!({"type": "number"});
    pub Seed -> u64: |node, diags| node.seed(diags), |_| json!({"type": "integer"});
    /// 0 or more.
    pub Duration -> Time: |node, diags| node.duration(diags), |_| duration();
    /// Above 0.
    pub Period -> Time: |node, diags| node.period(diags), |_| duration();
    pub TimeOfDay -> Time: |node, diags| node.clock(diags),
        |_| json!({"type": "string", "pattern": r"^\d\d?:\d\d(:\d\d)?$", "examples": ["08:00"]});
    pub Position -> Pos: |node, diags| node.pos(diags),
        |_| json!({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 3});
    pub TypeName -> Type: |node, diags| node.ty(diags), |_| json!({"type": "string", "enum": Type::NAMES});

    // These need a scope, so they are read as nodes.

    /// Unquoted, `[a, b]` is a list to YAML.
    pub Expression -> &'n Node: |node, _| Some(node), |schemas| match schemas.lenient {
        true => json!({"type": ["string", "number", "boolean", "array"]}),
        false => json!({"type": "string"}),
    };
    /// A duration, or an expression that gives seconds.
    pub Seconds -> &'n Node: |node, _| Some(node), |_| duration();
    pub Conditions -> &'n Node: |node, _| Some(node), |schemas| schemas.many(match schemas.lenient {
        true => json!({"type": ["string", "boolean"]}),
        false => json!({"type": "string"}),
    });
    /// Unquoted, `for x in xs: y` is a map to YAML.
    pub Statements -> &'n Node: |node, _| Some(node), |schemas| schemas.many(match schemas.lenient {
        true => json!({"type": ["string", "object"]}),
        false => json!({"type": "string"}),
    });
    /// Names, or a map from names to types.
    pub Params -> &'n Node: |node, _| Some(node), |schemas| Or::<Many<Word>, Named<TypeName>>::schema(schemas);
    pub Anything -> &'n Node: |node, _| Some(node), |_| json!({});
}

impl Schemas {
    fn many(&self, item: Json) -> Json {
        let list = json!({"type": "array", "items": item});
        if self.lenient { json!({"anyOf": [item, list]}) } else { list }
    }
}

/// A number from `LOW` to `HIGH`.
pub struct Between<const LOW: i64, const HIGH: i64>;
pub type Share = Between<0, 1>;

impl<const LOW: i64, const HIGH: i64> Form<'_> for Between<LOW, HIGH> {
    type Value = f64;
    type Field = Option<f64>;

    fn read(node: &Node, diags: &mut Diagnostics) -> Option<f64> {
        node.number_in(LOW as f64, HIGH as f64, diags)
    }

    fn schema(_: &mut Schemas) -> Json {
        json!({"type": "number", "minimum": LOW, "maximum": HIGH})
    }
}

/// A whole number from `LOW` to `HIGH`.
pub struct Whole<const LOW: i64 = { i64::MIN }, const HIGH: i64 = { i64::MAX }>;

impl<const LOW: i64, const HIGH: i64> Form<'_> for Whole<LOW, HIGH> {
    type Value = i64;
    type Field = Option<i64>;

    fn read(node: &Node, diags: &mut Diagnostics) -> Option<i64> {
        node.whole(LOW, HIGH, diags)
    }

    fn schema(_: &mut Schemas) -> Json {
        let bounds = [("minimum", LOW, i64::MIN), ("maximum", HIGH, i64::MAX)].into_iter();
        let bounds = bounds.filter(|(_, bound, none)| bound != none).map(|(key, bound, _)| (key, json!(bound)));
        [("type", json!("integer"))].into_iter().chain(bounds).collect()
    }
}

/// A list, or one item that stands for it. Items with a mistake are left out.
pub struct Many<F>(PhantomData<F>);

impl<'n, F: Form<'n>> Form<'n> for Many<F> {
    type Value = Vec<F::Value>;
    type Field = Self::Value;

    fn read(node: &'n Node, diags: &mut Diagnostics) -> Option<Self::Value> {
        Some(node.items().iter().filter_map(|item| F::read(item, diags)).collect())
    }

    fn schema(schemas: &mut Schemas) -> Json {
        let item = F::schema(schemas);
        schemas.many(item)
    }
}

/// A map whose keys are the writer's own names. Each entry is read as a node, which has its `key()`.
pub struct Named<F>(PhantomData<F>);

impl<'n, F: Form<'n>> Form<'n> for Named<F> {
    type Value = &'n [Node];
    type Field = Self::Value;

    fn read(node: &'n Node, diags: &mut Diagnostics) -> Option<Self::Value> {
        Some(node.entries(diags))
    }

    fn schema(schemas: &mut Schemas) -> Json {
        let types = if schemas.lenient { json!(["object", "null"]) } else { json!("object") };
        json!({"type": types, "additionalProperties": F::schema(schemas)})
    }
}

/// Has the schema of `F`, but is left as a node for a reader that needs more than the node to go on.
pub struct Unread<F>(PhantomData<F>);

impl<'n, F: Form<'n>> Form<'n> for Unread<F> {
    type Value = &'n Node;
    type Field = Option<&'n Node>;

    fn read(node: &'n Node, _: &mut Diagnostics) -> Option<&'n Node> {
        Some(node)
    }

    fn schema(schemas: &mut Schemas) -> Json {
        F::schema(schemas)
    }
}

/// `F` with its node, for a later mistake to point at. It also tells an empty collection from one that is left out.
pub struct At<F>(PhantomData<F>);

impl<'n, F: Form<'n>> Form<'n> for At<F> {
    type Value = (&'n Node, F::Value);
    type Field = Option<Self::Value>;

    fn read(node: &'n Node, diags: &mut Diagnostics) -> Option<Self::Value> {
        Some((node, F::read(node, diags)?))
    }

    fn schema(schemas: &mut Schemas) -> Json {
        F::schema(schemas)
    }
}

/// Either of two forms, such as a short and a long one. It is left as a node, for its reader to tell which.
pub struct Or<A, B>(PhantomData<(A, B)>);

impl<'n, A: Form<'n>, B: Form<'n>> Form<'n> for Or<A, B> {
    type Value = &'n Node;
    type Field = Option<&'n Node>;

    fn read(node: &'n Node, _: &mut Diagnostics) -> Option<&'n Node> {
        Some(node)
    }

    fn schema(schemas: &mut Schemas) -> Json {
        json!({"anyOf": [A::schema(schemas), B::schema(schemas)]})
    }
}
