//! The evaluator's lists and links. A comprehension is streamed, so `any` stops early and builds nothing.

use std::cmp::Ordering;

use super::ir::defined;
use super::{Eval, Expr, Fault, Op};
use crate::base::{EntityId, Shared, Value};
use crate::schema::LinkTypeId;
use crate::world::{Aspect, Edge, Topic};

/// Takes one item, and says whether to go on.
type Visit<'v, 'w> = dyn FnMut(&mut Eval<'w>, Value) -> Result<bool, Fault> + 'v;

pub(super) fn order(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => left.cmp(right),
        _ => left.number().partial_cmp(&right.number()).unwrap_or(Ordering::Equal),
    }
}

impl<'w> Eval<'w> {
    /// Offers `visit` each item of a list. Returns false if it stopped early.
    pub(super) fn each(&mut self, list: &Expr, visit: &mut Visit<'_, 'w>) -> Result<bool, Fault> {
        let (world, args) = (self.world, &list.args[..]);
        match &list.op {
            Op::List => {
                for arg in args {
                    let item = self.value(arg)?;
                    if !visit(self, item)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Op::If => {
                let branch = if self.test(&args[0])? { 1 } else { 2 };
                self.each(&args[branch], visit)
            }
            Op::For(local) => self.each(&args[0], &mut |eval, item| {
                eval.spend(1 + args[1].size() / 16)?;
                eval.set_local(*local, item);
                eval.each(&args[1], visit)
            }),
            Op::Links(_) | Op::Backlinks(_) => {
                let ends = self.ends(list)?;
                self.offer(ends.iter().copied().map(Value::Entity), visit)
            }
            Op::Near => {
                let (centre, radius) = (self.subject(&args[0], || Aspect::POS)?, self.number(&args[1])?);
                let found = match world.pos(centre) {
                    // Those with no position are infinitely far away, which is within an infinite radius.
                    _ if radius == f64::INFINITY => {
                        self.note_clock(true);
                        world.everyone().iter().collect()
                    }
                    Some(pos) => {
                        self.noting(|reads| reads.add_ball(world, pos, radius));
                        world.within(pos, radius)
                    }
                    None => Vec::new(),
                };
                self.spend(found.len() / 4)?;
                self.offer(found.into_iter().filter(|other| *other != centre).map(Value::Entity), visit)
            }
            Op::Reach(link_type) => {
                let (start, hops, mut found) = (self.linker(&args[0], *link_type)?, self.number(&args[1])?, Vec::new());
                self.spread(start, *link_type, hops as usize, |entity| {
                    found.push(entity);
                    true
                })?;
                found.sort_unstable();
                self.offer(found.into_iter().map(Value::Entity), visit)
            }
            _ => {
                let list = self.value(list)?;
                self.offer(list.items().iter().cloned(), visit)
            }
        }
    }

    fn offer(&mut self, items: impl Iterator<Item = Value>, visit: &mut Visit<'_, 'w>) -> Result<bool, Fault> {
        for item in items {
            self.spend(1)?;
            if !visit(self, item)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn fold<T>(&mut self, list: &Expr, mut total: T, mut add: impl FnMut(&mut T, Value)) -> Result<T, Fault> {
        self.each(list, &mut |_, item| {
            add(&mut total, item);
            Ok(true)
        })?;
        Ok(total)
    }

    pub(super) fn collect(&mut self, list: &Expr) -> Result<Value, Fault> {
        self.fold(list, Vec::new(), Vec::push).map(|items| Value::List(Shared::new(items.into())))
    }

    pub(super) fn entities(&mut self, entities: impl Iterator<Item = EntityId>) -> Result<Value, Fault> {
        let list = Value::entities(entities);
        self.spend(list.items().len()).map(|()| list)
    }

    pub(super) fn length(&mut self, list: &Expr) -> Result<usize, Fault> {
        match list.op {
            Op::Links(_) | Op::Backlinks(_) => Ok(self.ends(list)?.len()),
            Op::Slot(_) | Op::Board(_) => Ok(self.held(list)?.items().len()),
            _ => self.fold(list, 0, |count, _| *count += 1),
        }
    }

    pub(super) fn sum(&mut self, list: &Expr) -> Result<f64, Fault> {
        self.fold(list, 0.0, |total, item| *total += item.number()).map(defined)
    }

    pub(super) fn contains(&mut self, item: &Expr, list: &Expr) -> Result<bool, Fault> {
        let item = self.value(item)?;
        self.each(list, &mut |_, other| Ok(other != item)).map(|finished| !finished)
    }

    pub(super) fn extreme(&mut self, greatest: bool, list: &Expr, default: &Expr) -> Result<Value, Fault> {
        let better = if greatest { Ordering::Greater } else { Ordering::Less };
        let best = self.fold(list, None, |best: &mut Option<Value>, item| {
            if best.as_ref().is_none_or(|best| order(&item, best) == better) {
                *best = Some(item);
            }
        })?;
        best.map_or_else(|| self.value(default), Ok)
    }

    pub(super) fn sorted(&mut self, local: usize, reverse: bool, list: &Expr, key: &Expr) -> Result<Value, Fault> {
        let mut keyed = Vec::new();
        self.each(list, &mut |eval, item| {
            eval.spend(4 + key.size() / 16)?;
            eval.set_local(local, item.clone());
            keyed.push((eval.value(key)?, item));
            Ok(true)
        })?;
        keyed.sort_by(|(a, _), (b, _)| if reverse { order(b, a) } else { order(a, b) });
        Ok(Value::list(keyed.into_iter().map(|(_, item)| item)))
    }

    #[inline]
    fn linker(&mut self, entity: &Expr, link_type: LinkTypeId) -> Result<EntityId, Fault> {
        let world = self.world;
        self.subject(entity, || Aspect::links(&world.schema().link_type(link_type).name))
    }

    fn ends(&mut self, list: &Expr) -> Result<&'w [EntityId], Fault> {
        Ok(match list.op {
            Op::Links(link_type) => self.world.links(self.linker(&list.args[0], link_type)?, link_type),
            Op::Backlinks(link_type) => self.world.backlinks(self.linker(&list.args[0], link_type)?, link_type),
            _ => &[],
        })
    }

    #[inline]
    pub(super) fn edge(&mut self, link_type: LinkTypeId, ends: &[Expr]) -> Result<Option<Edge>, Fault> {
        let (from, to) = (self.linker(&ends[0], link_type)?, self.subject(&ends[1], || Aspect::LIFE)?);
        Ok(self.world.edge(from, link_type, to))
    }

    pub(super) fn reachable(&mut self, link_type: LinkTypeId, args: &[Expr]) -> Result<bool, Fault> {
        let (from, to) = (self.linker(&args[0], link_type)?, self.linker(&args[1], link_type)?);
        let (world, hops) = (self.world, self.number(&args[2])? as usize);
        // The last link is looked up rather than walked, which spares the widest ring.
        let mut found = hops > 0 && world.is_linked(from, link_type, to);
        if !found {
            self.spread(from, link_type, hops.saturating_sub(1), |entity| {
                found = world.is_linked(entity, link_type, to);
                !found
            })?;
        }
        Ok(found)
    }

    fn spread(
        &mut self,
        start: EntityId,
        link_type: LinkTypeId,
        hops: usize,
        mut visit: impl FnMut(EntityId) -> bool,
    ) -> Result<(), Fault> {
        let (world, mut visited) = (self.world, 0);
        let aspect = Aspect::links(&world.schema().link_type(link_type).name);
        world.spread(start, link_type, false, hops, |entity| {
            visited += 1;
            self.noting(|reads| reads.add(Topic::of(entity, aspect)));
            visit(entity)
        });
        self.spend(visited)
    }
}
