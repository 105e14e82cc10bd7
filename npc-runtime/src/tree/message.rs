//! The `messages` section.

use world_model::{Diagnostics, Name, Node, Scope, Time, Type};

/// A declared type of message.
#[derive(Debug)]
pub(crate) struct MessageDef {
    pub name: Name,
    pub fields: Vec<(Name, Type)>,
    /// How many of this type one inbox holds, if the designer has said.
    pub capacity: Option<usize>,
    /// Whether a full inbox refuses a new message, rather than dropping its oldest.
    pub refuses: bool,
    pub expires: Time,
}

impl MessageDef {
    const MOST: usize = 1000;

    pub fn capacity(&self) -> usize {
        self.capacity.unwrap_or(Self::MOST)
    }

    pub fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let when_full = [("drop_oldest", false), ("refuse", true)];
        let message = Self {
            name: name.clone(),
            fields: fields.get("fields").map(|n| Scope::read_params(n, &Type::Entity, diags)).unwrap_or_default(),
            capacity: fields.get("capacity").and_then(|n| n.whole(1, Self::MOST as i64, diags)).map(|n| n as usize),
            refuses: fields.get("when_full").and_then(|n| n.choice("choice", &when_full, diags)).unwrap_or(false),
            expires: fields.get("expires").and_then(|n| n.period(diags)).unwrap_or(Time::HOUR),
        };
        fields.finish(diags);
        message
    }

    /// One value for each field, in their order, from the map `with`. A missing one is reported at `node`.
    pub fn arrange<T>(
        &self,
        node: &Node,
        with: &[Node],
        diags: &mut Diagnostics,
        mut read: impl FnMut(&Node, &Type, &mut Diagnostics) -> Option<T>,
    ) -> Option<Vec<T>> {
        let (errors, names) = (diags.errors(), || self.fields.iter().map(|(name, _)| name));
        for entry in with.iter().filter(|entry| !names().any(|name| *name == entry.key())) {
            diags.unknown(&entry.key_node(), "field", &entry.key(), names());
        }
        let misspelt = diags.errors() > errors;
        let mut value = |(name, ty): &(Name, Type)| {
            let given = with.iter().find(|entry| entry.key() == *name);
            if given.is_none() && !misspelt {
                let message = format!("the message `{}` needs `{name}`", self.name);
                diags.error(node, "missing_key", message).hint(format!("add `{name}` under `with`"));
            }
            read(given?, ty, diags)
        };
        let values: Vec<_> = self.fields.iter().map(&mut value).collect();
        values.into_iter().collect()
    }
}
