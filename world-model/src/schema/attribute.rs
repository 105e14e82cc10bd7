use crate::base::{Name, Time, Type, Value};
use crate::document::forms::{At, Number, Text, Unread};
use crate::document::{Diagnostics, Keys, Node};

crate::forms! {
    pub AttributeType -> Type: "type" ["number" => Type::Number, "text" => Type::Text, "bool" => Type::Bool, "entity" => Type::Entity];
}

crate::keys! {
    pub struct AttributeKeys {
        /// What it holds.
        ty as "type"!: AttributeType = Type::Unknown,
        /// The value until one is set.
        default: Unread<Text>,
        /// A number is clamped to this.
        min: At<Number>,
        /// A number is clamped to this.
        max: At<Number>,
        /// A number drifts by this much.
        per_hour: At<Number>,
    }
}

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
        let AttributeKeys { ty, default, min, max, per_hour, .. } = Keys::of(node, diags);
        let [min, max, per_hour] = [min, max, per_hour].map(|given| {
            let (node, number) = given?;
            if ty.unify(&Type::Number).is_none() {
                diags
                    .key_error(node, "wrong_type", format!("only a number has `{}`", node.key()))
                    .hint("remove it, or use `type: number`");
            }
            Some(number)
        });
        let (mut min, max) = (min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX));
        if min > max {
            diags.error(node, "out_of_range", format!("`min` ({min}) is above `max` ({max})")).hint("swap them");
            min = max;
        }
        let default = default.and_then(|n| match ty {
            Type::Number => n.number(diags).map(Value::Number),
            Type::Text => n.text(diags).map(Value::Text),
            Type::Bool => n.bool(diags).map(Value::Bool),
            Type::Entity => {
                n.expected("no default, since an entity attribute starts as nobody", "{type: entity}", diags)
            }
            _ => None,
        });

        let default = default.unwrap_or(ty.zero());
        let mut attribute =
            Self { name: name.clone(), ty, default: Value::default(), min, max, per_hour: per_hour.unwrap_or(0.0) };
        attribute.default = attribute.clamp(default);
        attribute
    }

    #[inline]
    pub(crate) fn drifts(&self) -> bool {
        self.per_hour != 0.0
    }

    pub fn clamp(&self, value: Value) -> Value {
        if let Value::Number(number) = value { Value::Number(self.clamp_number(number)) } else { value }
    }

    #[inline]
    pub(crate) fn clamp_number(&self, number: f64) -> f64 {
        // Adding 0 turns -0 into 0, so that equal states have equal records.
        number.clamp(self.min, self.max) + 0.0
    }

    /// How far it drifts in `elapsed`, unless it is clamped.
    #[inline]
    pub(crate) fn drift(&self, elapsed: Time) -> f64 {
        self.per_hour * (elapsed.millis() as f64 / Time::HOUR.millis() as f64)
    }

    /// What `start` has become after `elapsed`.
    #[inline]
    pub(crate) fn drifted(&self, start: f64, elapsed: Time) -> f64 {
        let drifted = start + self.drift(elapsed);
        if drifted < self.min {
            self.min
        } else if drifted > self.max {
            self.max
        } else {
            drifted
        }
    }
}
