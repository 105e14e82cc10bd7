use super::{Expr, Op};
use crate::base::Value;
use crate::world::{Aspect, World};

/// All that some expressions could read, whatever their names are bound to: for knowing that nothing has changed.
#[derive(Clone, Debug, Default)]
pub struct Depends {
    aspects: Vec<Aspect>,
    /// Whether they may change although no aspect does: with the clock, or through a higher floor.
    pub volatile: bool,
}

impl Depends {
    pub fn add(&mut self, aspect: Aspect) {
        if !self.aspects.contains(&aspect) {
            self.aspects.push(aspect);
        }
    }

    pub fn add_expr(&mut self, expr: &Expr, schema: &crate::Schema) {
        self.add(Aspect::LIFE);
        expr.walk(&mut |expr| match &expr.op {
            Op::Clock(_) | Op::Board(_) => self.volatile = true,
            Op::Attr(id) => {
                self.add(Aspect::attribute(&schema.attribute(*id).name));
                self.volatile |= schema.attribute(*id).drifts();
            }
            Op::Variable(id) => {
                self.add(Aspect::variable(&schema.variable(*id).name));
                self.volatile |= schema.variable(*id).drifts();
            }
            Op::HasTag => self.add(expr.args[1].as_constant().and_then(Value::text).map_or(Aspect::TAGS, Aspect::tag)),
            Op::Linked(id) | Op::Weight(id) | Op::Links(id) | Op::Backlinks(id) | Op::Reachable(id) | Op::Reach(id) => {
                self.add(Aspect::links(&schema.link_type(*id).name));
            }
            Op::Dist | Op::Inside | Op::Near => self.add(Aspect::POS),
            Op::Call(function) => {
                function.aspects.iter().for_each(|aspect| self.add(*aspect));
                self.volatile |= function.volatile;
            }
            _ => {}
        });
    }

    /// A number that stays the same only while none of it changes; `None` if that cannot be known.
    pub fn stamp(&self, world: &World) -> Option<u64> {
        (!self.volatile).then(|| self.aspects.iter().map(|aspect| world.revision(*aspect)).sum())
    }
}
