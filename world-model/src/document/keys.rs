//! Declaring the keys of a map once, each with its form and its description. The reader and the schema both come from that.

use std::collections::BTreeMap;

use serde_json::{Map, json};

use super::{Diagnostics, Fields, Node};
use crate::Json;

/// How a value is written. `forms` has the common ones.
pub trait Form<'n> {
    /// What a sound one is read as.
    type Value;
    /// What a key of this form is read as: an `Option`, or for a collection, one that may be empty.
    type Field: From<Self::Value> + Default;

    /// Reports a mistake and gives `None`.
    fn read(node: &'n Node, diags: &mut Diagnostics) -> Option<Self::Value>;

    fn schema(schemas: &mut Schemas) -> Json;

    fn field(node: Option<&'n Node>, diags: &mut Diagnostics) -> Self::Field {
        node.and_then(|node| Self::read(node, diags)).map(Into::into).unwrap_or_default()
    }
}

/// The keys of a map, as `keys!` declares them.
pub trait Keys<'n>: Sized {
    /// Reads these keys from a map that may have others too.
    fn take(fields: &mut Fields<'n>, diags: &mut Diagnostics) -> Self;

    fn describe(schemas: &mut Schemas, keys: &mut Vec<KeySchema>);

    /// Reads a map that has no other keys.
    fn of(node: &'n Node, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let keys = Self::take(&mut fields, diags);
        fields.finish(diags);
        keys
    }

    /// Reads a short form, in which the value of one key stands for the whole map.
    fn of_only(key: &'static str, value: &'n Node, diags: &mut Diagnostics) -> Self {
        let mut fields = Fields::only(key, value);
        let keys = Self::take(&mut fields, diags);
        fields.finish(diags);
        keys
    }

    fn names() -> Vec<&'static str> {
        let mut keys = Vec::new();
        Self::describe(&mut Schemas::for_editors(), &mut keys);
        keys.into_iter().map(|key| key.name).collect()
    }
}

/// One key, as a schema shows it.
pub struct KeySchema {
    pub name: &'static str,
    pub description: &'static str,
    pub required: bool,
    pub schema: Json,
}

/// The JSON Schemas that have been made, by name.
pub struct Schemas {
    /// Whether they allow all that people may type, such as one item for a list, or only what a program should send.
    pub lenient: bool,
    pub named: BTreeMap<String, Json>,
    /// The Rust type behind each name.
    types: BTreeMap<String, &'static str>,
}

impl Schemas {
    pub fn for_editors() -> Self {
        Self { lenient: true, named: BTreeMap::new(), types: BTreeMap::new() }
    }

    pub fn for_clients() -> Self {
        Self { lenient: false, ..Self::for_editors() }
    }

    /// A reference to the schema of `T`, which is made only once. It may refer to itself.
    pub fn refer<T>(&mut self, name: &str, make: impl FnOnce(&mut Self) -> Json) -> Json {
        match self.types.insert(name.into(), std::any::type_name::<T>()) {
            Some(other) => assert_eq!(other, std::any::type_name::<T>(), "two schemas are called {name}"),
            None => {
                let schema = make(self);
                assert!(self.named.insert(name.into(), schema).is_none(), "two schemas are called {name}");
            }
        }
        json!({"$ref": format!("#/{}/{name}", if self.lenient { "definitions" } else { "components/schemas" })})
    }

    /// The schema of a map with just these keys.
    pub fn object(&self, description: &str, keys: Vec<KeySchema>) -> Json {
        let required: Vec<_> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
        let property = |key: KeySchema| (key.name.to_owned(), self.described(key.schema, key.description));
        let properties: Map<_, _> = keys.into_iter().map(property).collect();
        // With nothing after it, a key holds an empty map.
        let types = if self.lenient && required.is_empty() { json!(["object", "null"]) } else { json!("object") };
        let mut schema = json!({"type": types, "properties": properties, "additionalProperties": false});
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        self.described(schema, description)
    }

    fn described(&self, schema: Json, description: &str) -> Json {
        if description.is_empty() {
            return schema;
        }
        // Draft 7, which editors know best, ignores whatever stands beside a `$ref`.
        let mut schema = if self.lenient && schema.get("$ref").is_some() { json!({"allOf": [schema]}) } else { schema };
        schema["description"] = description.trim().into();
        schema
    }
}

/// Declares a struct that is a `Form` and has `Keys`. Its schema has its name, less any `Keys` at the end.
///
/// ```
/// # use world_model::document::{Keys, forms::*};
/// world_model::keys! {
///     struct DoorKeys {
///         /// Where it leads.
///         to!: Word,
///         /// Default 2s.
///         delay as "for": Period = world_model::Time::SECOND.times(2),
///         /// Who may pass.
///         tags: Many<Word>,
///     }
/// }
/// let node = world_model::testing::yaml("{to: hall, tags: guard}");
/// let door = DoorKeys::of(&node, &mut Default::default());
/// assert_eq!((door.to, door.delay.seconds(), door.tags.len()), (Some("hall".into()), 2.0, 1));
/// ```
///
/// A key with `!` is required, though it is an `Option` too, since reading goes on after a mistake. After the keys,
/// `..name: OtherKeys` takes in another declaration's. The field `node` is the map itself. Lifetimes are called `'n`.
#[macro_export]
macro_rules! keys {
    ($(
        $(#[doc = $about:literal])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $description:literal])+ $field:ident $(as $key:literal)? $(! $(@$required:tt)?)? : $form:ty $(= $default:expr)?,)*
            $(..$group:ident: $keys:ident,)*
        }
    )+) => {$(
        $(#[doc = $about])*
        $visibility struct $name<'n> {
            #[allow(dead_code)]
            pub node: &'n $crate::Node,
            $($(#[doc = $description])+ pub $field: $crate::keys!(@type $form $(, $default)?),)*
            $(pub $group: $keys<'n>,)*
        }

        impl<'n> $crate::document::Keys<'n> for $name<'n> {
            fn take(fields: &mut $crate::Fields<'n>, diags: &mut $crate::Diagnostics) -> Self {
                Self {
                    node: fields.node(),
                    $($field: {
                        let key = $crate::keys!(@key $field $($key)?);
                        let node = if $crate::keys!(@required $(! $($required)?)?) { fields.require(key) } else { fields.get(key) };
                        $crate::keys!(@read node, diags, $form $(, $default)?)
                    },)*
                    $($group: $crate::document::Keys::take(fields, diags),)*
                }
            }

            fn describe(schemas: &mut $crate::document::Schemas, keys: &mut Vec<$crate::document::KeySchema>) {
                $(keys.push($crate::document::KeySchema {
                    name: $crate::keys!(@key $field $($key)?),
                    description: concat!($($description),+),
                    required: $crate::keys!(@required $(! $($required)?)?),
                    schema: <$form as $crate::document::Form<'n>>::schema(schemas),
                });)*
                $(<$keys<'n> as $crate::document::Keys<'n>>::describe(schemas, keys);)*
            }
        }

        impl<'n> $crate::document::Form<'n> for $name<'n> {
            type Value = Self;
            type Field = Option<Self>;

            fn read(node: &'n $crate::Node, diags: &mut $crate::Diagnostics) -> Option<Self> {
                Some($crate::document::Keys::of(node, diags))
            }

            fn schema(schemas: &mut $crate::document::Schemas) -> $crate::Json {
                schemas.refer::<Self>(stringify!($name).trim_end_matches("Keys"), |schemas| {
                    let mut keys = Vec::new();
                    <Self as $crate::document::Keys<'n>>::describe(schemas, &mut keys);
                    schemas.object(concat!($($about),*), keys)
                })
            }
        }
    )+};
    (@type $form:ty) => { <$form as $crate::document::Form<'n>>::Field };
    (@type $form:ty, $default:expr) => { <$form as $crate::document::Form<'n>>::Value };
    (@read $node:ident, $diags:ident, $form:ty) => { <$form as $crate::document::Form<'n>>::field($node, $diags) };
    (@read $node:ident, $diags:ident, $form:ty, $default:expr) => {
        $node.and_then(|node| <$form as $crate::document::Form<'n>>::read(node, $diags)).unwrap_or($default)
    };
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@required) => { false };
    (@required !) => { true };
}

/// Declares forms that need no more than a function to read them and a schema.
///
/// `Name -> Value: |node, diags| reader, |schemas| schema;` or, for one of a few words, `Name -> Value: "what" [pairs];`
#[macro_export]
macro_rules! forms {
    () => {};
    ($(#[$attribute:meta])* $visibility:vis $name:ident -> $value:ty: $what:literal [$($word:literal => $meaning:expr),+ $(,)?]; $($rest:tt)*) => {
        $crate::forms! {
            $(#[$attribute])* $visibility $name -> $value:
                |node, diags| node.choice($what, &[$(($word, $meaning)),+], diags),
                |_| $crate::document::json!({"type": "string", "enum": [$($word),+]});
            $($rest)*
        }
    };
    ($(#[$attribute:meta])* $visibility:vis $name:ident -> $value:ty: |$node:pat_param, $diags:pat_param| $read:expr, |$schemas:pat_param| $schema:expr; $($rest:tt)*) => {
        $(#[$attribute])*
        $visibility struct $name;

        impl<'n> $crate::document::Form<'n> for $name {
            type Value = $value;
            type Field = Option<$value>;

            fn read($node: &'n $crate::Node, $diags: &mut $crate::Diagnostics) -> Option<$value> {
                $read
            }

            fn schema($schemas: &mut $crate::document::Schemas) -> $crate::Json {
                $schema
            }
        }

        $crate::forms! { $($rest)* }
    };
}
