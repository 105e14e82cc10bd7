//! The waits that a tree spells out.

use world_model::{Formula, Time};

use super::{NodeId, Op, Tree};

/// What one question has worked out for each subtree, which may be called from very many places.
type Known = Vec<(*const Tree, Time)>;

fn literal(formula: &Formula) -> Option<f64> {
    formula.as_constant().map(|value| value.number().clamp(0.0, 1e12))
}

fn span(formula: Option<&Formula>) -> Time {
    formula.and_then(literal).map_or(Time::ZERO, Time::from_seconds)
}

impl Tree {
    /// The longest that its literal waits, durations and time-outs can add up to. A loop with no literal count has one lap.
    pub fn literal_waits(&self) -> Time {
        self.literal_waits_under(Self::ROOT)
    }

    pub(crate) fn literal_waits_under(&self, id: NodeId) -> Time {
        self.waits_under(id, &mut Known::new())
    }

    fn waits_under(&self, id: NodeId, known: &mut Known) -> Time {
        let node = self.node(id);
        let children = node.children.iter().map(|child| self.waits_under(*child, known));
        let within = match node.op {
            Op::Parallel { .. } | Op::DoAny | Op::If(_) | Op::Choose(..) => children.max().unwrap_or_default(),
            _ => children.fold(Time::ZERO, |sum, child| sum + child),
        };
        let laps =
            |times: Option<&Formula>| within.times(times.and_then(literal).map_or(1, |times| times.ceil() as i64));
        match &node.op {
            Op::Wait(spans) => span(Some(&spans.0)).max(span(spans.1.as_ref())),
            Op::WaitUntil(wait) => span(wait.1.as_ref()),
            Op::Receive(receive) => span(receive.timeout.as_ref()),
            Op::Use(request) => span(request.patience.as_ref()),
            Op::Do(deed) if deed.duration.is_some() => span(deed.duration.as_ref()),
            // One second is what an action takes that says nothing.
            Op::Do(deed) if deed.action.duration != Time::SECOND => deed.action.duration,
            Op::Subtree(tree, _) => {
                let key = std::sync::Arc::as_ptr(tree);
                known.iter().find(|(other, _)| *other == key).map(|(_, waits)| *waits).unwrap_or_else(|| {
                    let waits = tree.waits_under(Self::ROOT, known);
                    known.push((key, waits));
                    waits
                })
            }
            Op::Repeat(repeat) => laps(repeat.times.as_ref()),
            Op::Retry(times) => laps(Some(times)),
            Op::Timeout(limit) if literal(limit).is_some() => within.min(span(Some(limit))),
            _ => within,
        }
    }

    /// Whether running it can change anything that a condition reads, other than by taking time.
    pub fn has_statements(&self) -> bool {
        self.has_node(Self::ROOT, &|op| op.writes())
    }

    /// Whether a node at or under this one, or in a subtree that is called there, passes the test.
    pub(crate) fn has_node(&self, id: NodeId, test: &dyn Fn(&Op) -> bool) -> bool {
        let (mut open, mut seen) = (vec![(self, id)], Vec::<&Self>::new());
        while let Some((tree, id)) = open.pop() {
            let node = tree.node(id);
            if test(&node.op) {
                return true;
            }
            open.extend(node.children.iter().map(|child| (tree, *child)));
            if let Op::Subtree(called, _) = &node.op
                && !seen.iter().any(|other| std::ptr::eq(*other, &**called))
            {
                seen.push(called);
                open.push((called, Self::ROOT));
            }
        }
        false
    }
}

impl Op {
    /// An offer's or a goal's trees are not known beforehand, so they are taken to.
    pub(crate) fn writes(&self) -> bool {
        matches!(self, Self::Set(_) | Self::Use(_) | Self::Goal(..))
            || matches!(self, Self::Do(deed) if deed.into.is_some())
    }
}
