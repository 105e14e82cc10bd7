//! Going through children one after another, as sequences, fallbacks and their reactive kinds all do.

use super::{Lookahead, NodeStatus, Tick};
use crate::tree::{NodeId, Order};

impl Order {
    /// The result of a child that leads to the next one. It is also the node's, after the last.
    pub fn onward(self) -> NodeStatus {
        NodeStatus::of(self == Self::Sequence)
    }
}

impl Tick<'_, '_> {
    /// Resumes at the running child.
    #[inline(never)]
    pub fn in_order(&mut self, id: NodeId, order: Order) -> NodeStatus {
        let (children, mut step) = (self.children(id), self.frame(id).step);
        while let Some(child) = children.get(step as usize) {
            let status = self.tick_inline(*child);
            if status != order.onward() {
                self.frame(id).step = step;
                return status;
            }
            step += 1;
        }
        order.onward()
    }

    pub fn foresee_in_order(&mut self, children: &[NodeId], order: Order, lookahead: Lookahead) -> NodeStatus {
        self.foresee_each(children, order, lookahead, |_, child| *child)
    }

    pub fn foresee_each<T>(
        &mut self,
        steps: &[T],
        order: Order,
        lookahead: Lookahead,
        prepare: impl Fn(&mut Self, &T) -> NodeId,
    ) -> NodeStatus {
        let mut result = order.onward();
        for step in steps {
            let child = prepare(self, step);
            match self.foresee(child, lookahead) {
                NodeStatus::Running if lookahead == Lookahead::Whole && order == Order::Sequence => {
                    result = NodeStatus::Running
                }
                status if status != order.onward() => return status,
                _ => {}
            }
        }
        result
    }
}
