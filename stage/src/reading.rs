//! Reading a request by its `keys!`. It is refused for any mistake, an unknown key included.

use std::marker::PhantomData;

use world_model::document::{Form, Keys, Schemas};
use world_model::{Diagnostics, Fields, Json, Name, Node};

use crate::problem::{Problem, Result};

pub fn read<'n, K: Keys<'n>>(request: &'n Node) -> Result<K> {
    read_with(request, |keys, _| Some(keys))
}

/// `check` goes on from the keys, and may find more mistakes.
pub fn read_with<'n, K: Keys<'n>, T>(
    request: &'n Node,
    check: impl FnOnce(K, &mut Diagnostics) -> Option<T>,
) -> Result<T> {
    read_fields(request, |fields, diags| check(K::take(fields, diags), diags))
}

/// Refuses what would be compiled to too much. Each value of a definition takes some 700 bytes on the way.
pub(crate) fn check_compiled_size(request: &Node) -> Result<()> {
    const MOST_VALUES: usize = 250_000;
    let is_data = |entry: &&Node| entry.is_list() && ["entities", "links", "changes"].contains(&&*entry.key());
    let data =
        request.entries(&mut Diagnostics::default()).iter().filter(is_data).map(Node::count_values).sum::<usize>();
    if request.count_values() - data <= MOST_VALUES {
        return Ok(());
    }
    let name = request.file().unwrap_or("this");
    let detail =
        format!("{name} has over {MOST_VALUES} values that are not entities, links or changes; send it in pieces");
    Err(Problem::new(413, "too_large", detail))
}

/// For a request that takes no keys.
pub fn read_nothing(request: &Node) -> Result<()> {
    read_fields(request, |_, _| Some(()))
}

/// For a request that is only a parameter of its path.
pub fn read_name(request: &Node, key: &'static str) -> Result<Name> {
    read_fields(request, |fields, diags| fields.require(key)?.name(diags))
}

/// A parameter of the path, and the rest of the request.
pub fn split_name(request: &Node, key: &'static str) -> Result<(Name, Node)> {
    if !request.is_map() {
        // For its refusal.
        read_nothing(request)?;
    }
    let (named, rest) = request.split(&[key]);
    Ok((read_name(&named, key)?, rest))
}

pub(crate) fn read_fields<'n, T>(
    request: &'n Node,
    reader: impl FnOnce(&mut Fields<'n>, &mut Diagnostics) -> Option<T>,
) -> Result<T> {
    let mut diags = Diagnostics::default();
    let mut fields = request.fields(&mut diags);
    let value = reader(&mut fields, &mut diags);
    fields.finish(&mut diags);
    value.filter(|_| !diags.has_errors()).ok_or_else(|| Problem::invalid(diags))
}

/// A list, for which one item cannot stand. The items are left as nodes.
pub struct StrictList<F>(PhantomData<F>);

impl<'n, F: Form<'n>> Form<'n> for StrictList<F> {
    type Value = &'n [Node];
    type Field = Self::Value;

    fn read(node: &'n Node, diags: &mut Diagnostics) -> Option<Self::Value> {
        if node.is_list() { Some(node.items()) } else { node.expected("a list", "[{...}]", diags) }
    }

    fn schema(schemas: &mut Schemas) -> Json {
        serde_json::json!({"type": "array", "items": F::schema(schemas)})
    }
}

/// A reference to the schema of a reply, which is added to `schemas` with all that it refers to.
///
/// # Panics
/// If two different schemas have one name.
pub fn schema_of<R: utoipa::ToSchema>(schemas: &mut Schemas) -> Json {
    let mut all = vec![(R::name().into_owned(), R::schema())];
    R::schemas(&mut all);
    // A bare reference stands for a schema that a form makes.
    for (name, schema) in all.into_iter().filter(|(_, schema)| matches!(schema, utoipa::openapi::RefOr::T(_))) {
        let schema = serde_json::json!(schema);
        let earlier = schemas.named.insert(name.clone(), schema.clone());
        assert!(earlier.is_none_or(|earlier| earlier == schema), "two schemas are called {name}");
    }
    serde_json::json!({"$ref": format!("#/components/schemas/{}", R::name())})
}
