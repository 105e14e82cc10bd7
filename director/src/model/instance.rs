use serde::{Deserialize, Serialize};
use world_model::{EntityId, Name, Value, World};

/// One instance of an atom or a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub(crate) name: Name,
    pub(crate) args: Vec<EntityId>,
}

impl Instance {
    /// As content would write it: `holds(brass_key)`.
    pub(crate) fn label(&self, world: &World) -> String {
        let ids: Vec<&str> = self
            .args
            .iter()
            .map(|entity| if world.exists(*entity) { world.id(*entity).as_str() } else { "nobody" })
            .collect();
        if ids.is_empty() { self.name.to_string() } else { format!("{}({})", self.name, ids.join(", ")) }
    }

    pub(super) fn holds(&self, gone: &impl Fn(EntityId) -> bool) -> bool {
        self.args.iter().any(|entity| *entity != EntityId::NOBODY && gone(*entity))
    }

    /// Puts nobody in the place of those who are gone.
    pub(crate) fn forget(&mut self, gone: &impl Fn(EntityId) -> bool) {
        self.args.iter_mut().filter(|entity| gone(**entity)).for_each(|entity| *entity = EntityId::NOBODY);
    }

    /// The model's arguments and then its own.
    pub(crate) fn frame(&self, args: &[Value]) -> Vec<Value> {
        args.iter().cloned().chain(self.args.iter().copied().map(Value::Entity)).collect()
    }
}
