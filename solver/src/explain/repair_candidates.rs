//! Reads a failed condition for changes that might turn it. They are guesses: most are wrong, and all get tried.

use world_model::expr::{Cmp, Op};
use world_model::{EntityId, Eval, Expr, Kind, Type, Value, World};

use super::edits::RepairEdit;
use crate::budget::Budget;
use crate::pattern::term::is_empty_list;
use crate::problem::verify;
use crate::{Cast, CastProblem};

const MOST_EDITS: usize = 40;
/// How many entities are considered for a new link.
const STRANGERS: usize = 3;

struct EditSuggester<'w> {
    world: &'w World,
    eval: Eval<'w>,
    budget: &'w Budget,
    edits: Vec<RepairEdit>,
    /// Within a `len`, where an item that is left out matters as much as one that is let in.
    counting: bool,
    /// Whether any of the pattern's conditions measures a distance other than by `inside`.
    reads_distances: bool,
}

/// Changes that might make the cast valid.
pub(super) fn for_cast(problem: &CastProblem, cast: &Cast, budget: &Budget) -> Vec<RepairEdit> {
    let world = problem.world;
    let tags_of = |(role, member): (usize, _)| problem.pattern.roles()[role].tags.iter().map(move |tag| (member, tag));
    if let Some((member, tag)) = cast.seats().flat_map(tags_of).find(|(member, tag)| !world.has_tag(*member, tag)) {
        return vec![RepairEdit::tag(world, member, tag, true)];
    }
    let (mut frame, mut edits) = (verify::frame(problem, cast), Vec::new());
    let mut reads_distances = false;
    for condition in problem.pattern.conditions() {
        condition.formula.walk(&mut |expr| reads_distances |= matches!(expr.op, Op::Dist | Op::Near));
    }
    // One change must turn every failed condition, so a few of them are enough to go by.
    for condition in
        verify::failures(problem, cast, budget).into_iter().take(2).map(|index| &problem.pattern.conditions()[index])
    {
        verify::for_owner(condition.owner, &mut frame, |frame, _| {
            let mut suggester = EditSuggester {
                world,
                eval: Eval::new(world, frame),
                budget,
                edits: Vec::new(),
                counting: false,
                reads_distances,
            };
            suggester.suggest(&condition.formula, true);
            let found = !suggester.edits.is_empty();
            edits.append(&mut suggester.edits);
            !found
        });
    }
    edits
}

impl EditSuggester<'_> {
    fn value(&mut self, expr: &Expr) -> Value {
        let before = self.eval.work();
        let value = self.eval.evaluate(expr).unwrap_or_default();
        self.budget.spend(self.eval.work() - before + expr.size() as u64);
        value
    }

    fn entity(&mut self, expr: &Expr) -> EntityId {
        self.value(expr).entity()
    }

    fn is_full(&self) -> bool {
        self.edits.len() >= MOST_EDITS || self.budget.is_spent()
    }

    fn offer(&mut self, edits: impl IntoIterator<Item = RepairEdit>) {
        for edit in edits {
            if self.edits.iter().all(|known| known.change != edit.change) {
                self.edits.push(edit);
            }
        }
    }

    /// Suggests what might make a bool come out as `wanted`, and returns whether it does not already.
    fn suggest(&mut self, expr: &Expr, wanted: bool) -> bool {
        if self.is_full() || self.value(expr) == Value::Bool(wanted) {
            return false;
        }
        let (world, args) = (self.world, &expr.args[..]);
        match expr.op {
            Op::Not => _ = self.suggest(&args[0], !wanted),
            Op::And | Op::Or => args.iter().for_each(|arg| _ = self.suggest(arg, wanted)),
            Op::If => self.branch(args, &mut |suggester, branch| _ = suggester.suggest(branch, wanted)),
            Op::All | Op::Any => {
                // Where every item must agree, the first that does not is as good a guide as the rest.
                let (each_must, mut found) = ((expr.op == Op::All) == wanted, false);
                self.items(&args[0], &mut |suggester, item| {
                    let guides = !(each_must && found) && suggester.suggest(item, wanted);
                    found |= guides;
                    guides && each_must
                });
                if !each_must {
                    self.lengthen(&args[0]);
                }
            }
            Op::Attr(attr) => {
                let edit = RepairEdit::attr(world, self.entity(&args[0]), attr, Value::Bool(wanted));
                self.offer(edit);
            }
            Op::HasTag => {
                let (entity, tag) = (self.entity(&args[0]), self.value(&args[1]));
                self.offer(
                    tag.text().filter(|tag| !tag.is_empty()).map(|tag| RepairEdit::tag(world, entity, tag, wanted)),
                );
            }
            Op::Linked(link) | Op::Reachable(link) => {
                let (from, to) = (self.entity(&args[0]), self.entity(&args[1]));
                self.offer([RepairEdit::linked(world, from, link, to, wanted)]);
            }
            Op::Inside => {
                let (entity, place) = (self.entity(&args[0]), self.entity(&args[1]));
                let moves = self.move_across(entity, place, world.profile(place).radius, wanted);
                // With other conditions on where it stands, only the distance is sure to do.
                let plainly = |edit: RepairEdit| edit.worded_as_inside(world, entity, place, wanted);
                let only_inside = !self.reads_distances;
                self.offer(moves.into_iter().map(|edit| if only_inside { plainly(edit) } else { edit }));
            }
            Op::In if args[0].ty == Type::Entity => {
                let entity = self.entity(&args[0]);
                self.change_membership(entity, &args[1], wanted);
            }
            Op::In => {
                let (item, list) = (self.value(&args[0]), self.value(&args[1]));
                self.assign(&args[0], if wanted { list.items().to_vec() } else { others_than(&item) });
            }
            Op::Compare(_) if args[0].ty == Type::Number => self.fix_comparison(&args[0], &args[1]),
            Op::Compare(cmp) => {
                for (side, other) in [(&args[0], &args[1]), (&args[1], &args[0])] {
                    let other = self.value(other);
                    self.assign(side, if (cmp == Cmp::Eq) == wanted { vec![other] } else { others_than(&other) });
                }
            }
            _ => {}
        }
        true
    }

    /// For `x if c else y`: visits the branch that is taken, and suggests how the other might be.
    fn branch(&mut self, args: &[Expr], visit: &mut dyn FnMut(&mut Self, &Expr)) {
        let taken = self.value(&args[0]) == Value::Bool(true);
        visit(self, &args[if taken { 1 } else { 2 }]);
        self.suggest(&args[0], !taken);
    }

    /// Visits the expression of each item of a comprehension, with its variables set. Where `visit` says that the item
    /// is unwelcome, it suggests ways to be rid of it, and says so in turn.
    fn items(&mut self, list: &Expr, visit: &mut dyn FnMut(&mut Self, &Expr) -> bool) -> bool {
        let mut unwelcome = false;
        match (&list.op, &list.args[..]) {
            (Op::List, items) => items.iter().for_each(|item| unwelcome |= visit(self, item)),
            (Op::If, [test, body, otherwise]) if is_empty_list(otherwise) => {
                let passes = self.value(test) == Value::Bool(true);
                unwelcome = passes && self.items(body, visit);
                if unwelcome || !passes && self.counting {
                    self.suggest(test, !passes);
                }
            }
            (&Op::For(local), [over, body]) => {
                for item in self.value(over).items() {
                    self.eval.set_local(local, item.clone());
                    if !self.is_full() && self.items(body, visit) {
                        unwelcome = true;
                        self.change_membership(item.entity(), over, false);
                    }
                }
            }
            _ => {}
        }
        unwelcome
    }

    /// Suggests how an entity might join or leave a list.
    fn change_membership(&mut self, entity: EntityId, list: &Expr, present: bool) {
        let Some(owner) = list.args.first().map(|owner| self.entity(owner)).filter(|owner| *owner != entity) else {
            return;
        };
        match list.op {
            Op::Links(link) => self.offer([RepairEdit::linked(self.world, owner, link, entity, present)]),
            Op::Backlinks(link) => self.offer([RepairEdit::linked(self.world, entity, link, owner, present)]),
            Op::Near => {
                let radius = self.value(&list.args[1]).number();
                self.offer(self.move_across(entity, owner, radius, present));
            }
            _ => {}
        }
    }

    /// Suggests newcomers to a list, or to the one that a comprehension runs over.
    fn lengthen(&mut self, list: &Expr) {
        let source = if let Op::For(_) = list.op { &list.args[0] } else { list };
        if !matches!(source.op, Op::Links(_) | Op::Backlinks(_) | Op::Near) {
            return;
        }
        let (members, mut strangers) = (self.value(source), 0);
        let npcs = self.world.of_kind(Kind::Npc).iter().take(200);
        for entity in npcs.filter(|&entity| !members.items().contains(&Value::Entity(entity))) {
            if let Op::For(local) = list.op {
                self.eval.set_local(local, Value::Entity(entity));
                if self.value(&list.args[1]).items().is_empty() {
                    continue;
                }
            }
            strangers += 1;
            if strangers > STRANGERS + 1 || self.is_full() {
                break;
            }
            self.change_membership(entity, source, true);
        }
    }

    fn move_across(&self, entity: EntityId, centre: EntityId, radius: f64, inwards: bool) -> Vec<RepairEdit> {
        let distances =
            if inwards { [(radius * 0.9).floor(), 0.0] } else { [radius.floor() + 1.0, (2.0 * radius).floor() + 10.0] };
        distances
            .into_iter()
            .filter_map(|distance| RepairEdit::distance(self.world, entity, centre, distance))
            .collect()
    }

    fn assign(&mut self, target: &Expr, values: Vec<Value>) {
        if let Op::Attr(attr) = target.op {
            let (world, entity) = (self.world, self.entity(&target.args[0]));
            self.offer(values.into_iter().take(4).filter_map(|value| RepairEdit::attr(world, entity, attr, value)));
        }
    }

    /// For a comparison of numbers that has come out wrong.
    fn fix_comparison(&mut self, left: &Expr, right: &Expr) {
        let gap = self.value(right).number() - self.value(left).number();
        for (side, other, gap) in [(left, right, gap), (right, left, -gap)] {
            // Far enough, just past that, and the same the other way, for what counts against its side.
            let past = if gap < 0.0 { -1.0 } else { 1.0 };
            let shifts =
                [gap, gap + past, gap + past / 10.0, -gap, -gap - past, 2.0 * (gap + past), -2.0 * (gap + past)];
            let goal = self.value(other).number();
            self.shift(side, &shifts, goal);
        }
    }

    /// Suggests changes of these sizes to the things that a number is made of.
    fn shift(&mut self, number: &Expr, shifts: &[f64], goal: f64) {
        if self.is_full() {
            return;
        }
        let (world, args, now) = (self.world, &number.args[..], self.value(number).number());
        let values =
            shifts.iter().map(|shift| now + shift).chain([goal, 0.0]).map(|value| (value * 1e6).round() / 1e6 + 0.0);
        let values = values.filter(|value| value.is_finite());
        match number.op {
            _ if number.ty == Type::Bool => _ = self.suggest(number, now == 0.0),
            Op::Attr(attr) => {
                let entity = self.entity(&args[0]);
                self.offer(values.filter_map(|value| RepairEdit::attr(world, entity, attr, Value::Number(value))));
            }
            Op::Weight(link) => {
                let (from, to) = (self.entity(&args[0]), self.entity(&args[1]));
                self.offer(values.map(|weight| RepairEdit::link(world, from, link, to, Some(weight))));
            }
            Op::Dist => {
                let mut ends = [self.entity(&args[0]), self.entity(&args[1])];
                // People move sooner than places do.
                ends.sort_by_key(|&end| world.kind(end));
                let [a, b] = ends;
                self.offer(values.clone().filter_map(|distance| RepairEdit::distance(world, a, b, distance)));
                self.offer(
                    values
                        .filter(|_| world.kind(b) == world.kind(a))
                        .filter_map(|distance| RepairEdit::distance(world, b, a, distance)),
                );
            }
            Op::Len => {
                self.lengthen(&args[0]);
                let first = self.value(&args[0]).items().first().map(Value::entity);
                first.into_iter().for_each(|first| self.change_membership(first, &args[0], false));
                let outer = std::mem::replace(&mut self.counting, true);
                self.items(&args[0], &mut |_, _| true);
                self.counting = outer;
            }
            Op::Sum | Op::Min | Op::Max => {
                self.items(&args[0], &mut |suggester, item| {
                    suggester.shift(item, shifts, goal);
                    false
                });
            }
            Op::If => self.branch(args, &mut |suggester, branch| suggester.shift(branch, shifts, goal)),
            Op::Arith(_) | Op::Abs | Op::Call(_) => {
                args.iter()
                    .filter(|arg| matches!(arg.ty, Type::Number | Type::Bool))
                    .for_each(|arg| self.shift(arg, shifts, goal));
            }
            _ => {}
        }
    }
}

/// Some values of the same type.
fn others_than(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(value) => vec![Value::Bool(!value)],
        Value::Number(number) => vec![Value::Number(number + 1.0), Value::Number(number - 1.0)],
        Value::Text(_) => vec![Value::Text("".into()), Value::Text("other".into())],
        _ => vec![Value::default()],
    }
}
