use super::{Expr, Op};
use crate::base::Value;
use crate::schema::AttrId;
use crate::world::{Aspect, World};

/// All that some expressions could read, whatever their names are bound to: for knowing that nothing has changed.
#[derive(Clone, Debug, Default)]
pub struct Depends {
    aspects: Vec<Aspect>,
    attributes: Vec<AttrId>,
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
                self.attributes.extend(Some(*id).filter(|id| !self.attributes.contains(id)));
            }
            Op::Variable(id) => {
                self.add(Aspect::variable(&schema.variable(*id).name));
                self.volatile |= schema.variable(*id).drifts();
            }
            Op::HasTag => self.add(expr.args[1].as_constant().and_then(Value::text).map_or(Aspect::TAGS, Aspect::tag)),
            Op::Linked(id) | Op::Weight(id) | Op::Links(id) | Op::Backlinks(id) | Op::Reachable(id) | Op::Reach(id) => {
                self.add(Aspect::links(&schema.link_type(*id).name));
                self.volatile |= matches!(expr.op, Op::Weight(_)) && schema.link_type(*id).fades();
            }
            Op::Dist | Op::Inside | Op::Near => self.add(Aspect::POS),
            Op::Call(function) => {
                function.aspects.iter().for_each(|aspect| self.add(*aspect));
                self.volatile |= function.volatile;
            }
            _ => {}
        });
    }

    /// Whether they may change with time alone for now: while someone walks, or a need follows its curve.
    pub fn is_in_motion(&self, world: &World) -> bool {
        (world.anyone_walks() && self.aspects.contains(&Aspect::POS))
            || self.attributes.iter().any(|id| world.anyone_follows_curve(*id))
    }

    /// A number that grows with every change to what they read, time aside.
    pub fn revision(&self, world: &World) -> u64 {
        self.aspects.iter().map(|aspect| world.revision(*aspect)).sum()
    }

    /// A number that stays the same only while none of it changes; `None` if that cannot be known.
    pub fn stamp(&self, world: &World) -> Option<u64> {
        (!self.volatile && !self.is_in_motion(world)).then(|| self.revision(world))
    }
}
