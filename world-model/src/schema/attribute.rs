use crate::base::{Name, Time, Type, Value};
use crate::document::{Diagnostics, Node};

/// A declared attribute of entities, or a variable of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub ty: Type,
    pub default: Value,
    /// `f64::MIN` if there is none.
    pub min: f64,
    /// `f64::MAX` if there is none.
    pub max: f64,
    pub per_hour: f64,
}

impl Attribute {
    pub(super) fn read(name: &Name, node: &Node, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let types = [("number", Type::Number), ("text", Type::Text), ("bool", Type::Bool), ("entity", Type::Entity)];
        let ty = fields.require("type").and_then(|n| n.choice("type", &types, diags)).unwrap_or(Type::Unknown);
        let [min, max, per_hour] = ["min", "max", "per_hour"].map(|key| {
            let node = fields.get(key)?;
            if ty.unify(&Type::Number).is_none() {
                diags
                    .key_error(node, "wrong_type", format!("only a number has `{key}`"))
                    .hint("remove it, or use `type: number`");
            }
            node.number(diags)
        });
        let (mut min, max) = (min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        if min > max {
            diags.error(node, "out_of_range", format!("`min` ({min}) is above `max` ({max})")).hint("swap them");
            min = max;
        }
        let default = fields.get("default").and_then(|n| match ty {
            Type::Number => n.number(diags).map(Value::Number),
            Type::Text => n.text(diags).map(Value::Text),
            Type::Bool => n.bool(diags).map(Value::Bool),
            Type::Entity => {
                n.expected("no default, since an entity attribute starts as nobody", "{type: entity}", diags)
            }
            _ => None,
        });
        fields.finish(diags);
        let default = default.unwrap_or(ty.zero());
        let mut attribute =
            Self { name: name.clone(), ty, default: Value::default(), min, max, per_hour: per_hour.unwrap_or(0.0) };
        attribute.default = attribute.clamp(default);
        attribute
    }

    pub fn drifts(&self) -> bool {
        self.per_hour != 0.0
    }

    pub fn clamp(&self, value: Value) -> Value {
        // Adding 0 turns -0 into 0, so that equal states have equal records.
        if let Value::Number(number) = value { Value::Number(number.clamp(self.min, self.max) + 0.0) } else { value }
    }

    /// What `start` has become after `elapsed`.
    #[inline]
    pub(crate) fn drifted(&self, start: f64, elapsed: Time) -> f64 {
        (start + self.per_hour * (elapsed.millis() as f64 / Time::HOUR.millis() as f64)).clamp(self.min, self.max)
    }
}
