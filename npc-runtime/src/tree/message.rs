//! The `messages` section.

use world_model::document::Keys;
use world_model::document::forms::{Conditions, Or, Params, Period, Seconds, Unread, Whole, Word};
use world_model::{Diagnostics, Name, Node, Scope, Time, Type};

const MOST: i64 = 1000;

world_model::keys! {
    pub struct MessageKeys {
        /// Names and types.
        fields: Params,
        /// How many of these one inbox holds. Default 1,000.
        capacity: Whole<1, MOST>,
        /// What becomes of one more. Default: drop_oldest.
        when_full: Refuses = false,
        /// How long one waits to be received. Default 1h.
        expires: Period = Time::HOUR,
    }

    pub struct ReceiveKeys {
        /// Its type.
        message!: Unread<Word>,
        /// Conditions on its fields and `sender`.
        condition as "where": Conditions,
        /// How long to wait for one. Default 1h.
        timeout: Seconds,
    }
}

world_model::forms! {
    pub Refuses -> bool: "choice" ["drop_oldest" => false, "refuse" => true];
}

pub(crate) type ReceiveForm<'n> = Or<Word, ReceiveKeys<'n>>;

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
    pub fn capacity(&self) -> usize {
        self.capacity.unwrap_or(MOST as usize)
    }

    pub fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let MessageKeys { fields, capacity, when_full: refuses, expires, .. } = Keys::of(node, diags);
        let fields = Scope::read_params(fields, diags);
        Self { name: name.clone(), fields, capacity: capacity.map(|n| n as usize), refuses, expires }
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
        with.iter().for_each(|entry| _ = diags.find_key(entry, "field", names()));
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
