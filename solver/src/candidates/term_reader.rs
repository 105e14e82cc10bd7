//! Reads terms exactly. Whatever it gives, the plain evaluator would give.

use smallvec::SmallVec;
use world_model::{EntityId, Eval, Expr, Fault, LinkTypeId, Value, World};

use crate::CastProblem;
use crate::budget::Budget;
use crate::pattern::plan::PatternPlan;
use crate::pattern::term::{Aggregate, Fold, Over, Plain, Term, UNBOUND, Var};

pub(crate) type EntityList = SmallVec<[EntityId; 32]>;

pub(crate) struct TermReader<'a> {
    pub(super) world: &'a World,
    budget: &'a Budget,
    pub(super) plan: &'a PatternPlan,
    given: &'a [Value],
    /// For each condition, whether it is in force.
    pub active: SmallVec<[bool; 16]>,
    pub vars: Vec<EntityId>,
    /// For each role, its members in any order.
    pub members: Vec<SmallVec<[EntityId; 4]>>,
    /// For the plain evaluator. Empty until it is needed.
    frame: Vec<Value>,
    /// Each is `None` until it is read, and then `Some(None)` if it reads a missing entity.
    fixed: Vec<Option<Option<f64>>>,
    /// The latest question to the spatial index, and its answer: several roles often ask the same.
    pub(super) nearby: (EntityId, f64, Vec<EntityId>),
    faulted: bool,
    steps: u64,
}

impl<'a> TermReader<'a> {
    pub fn new(problem: &'a CastProblem<'a>, budget: &'a Budget) -> Self {
        let plan = problem.pattern.plan();
        let mut reader = Self {
            world: problem.world,
            budget,
            plan,
            given: problem.given,
            active: problem.active_conditions(),
            vars: vec![UNBOUND; plan.variables.roles.len()],
            members: vec![SmallVec::new(); problem.seats.len()],
            frame: Vec::new(),
            fixed: vec![None; plan.variables.fixed.len()],
            nearby: (EntityId::NOBODY, 0.0, Vec::new()),
            faulted: false,
            steps: 0,
        };
        for (var, expr) in &plan.variables.named {
            reader.vars[*var] = reader.evaluate(expr, &[]).unwrap_or_default().entity();
        }
        reader
    }

    /// `None` if it reads a missing entity.
    #[inline]
    pub fn read(&mut self, term: &Term) -> Option<f64> {
        self.faulted = false;
        let value = self.operand(term);
        self.budget.spend(1 + std::mem::take(&mut self.steps) / 4);
        (!self.faulted).then_some(value)
    }

    #[inline]
    pub fn holds(&mut self, term: &Term) -> bool {
        self.read(term).is_some_and(|value| value != 0.0)
    }

    #[inline]
    pub fn number(&mut self, term: &Term) -> f64 {
        self.read(term).unwrap_or(0.0)
    }

    #[inline]
    pub fn ends(&self, from: Var, link: LinkTypeId, backwards: bool) -> &'a [EntityId] {
        self.world.neighbours(link, backwards).of(self.vars[from])
    }

    /// Spares the commonest terms a call.
    #[inline(always)]
    fn operand(&mut self, term: &Term) -> f64 {
        match *term {
            Term::Const(value) => value,
            Term::Attr(var, attr) => self.world.attr_number(self.vars[var], attr),
            _ => self.value(term),
        }
    }

    fn value(&mut self, term: &Term) -> f64 {
        let (world, vars) = (self.world, &self.vars);
        self.steps += 1;
        match term {
            Term::Const(value) => *value,
            Term::Fixed(index) => self.fixed(*index),
            Term::Attr(var, attr) => world.attr_number(vars[*var], *attr),
            Term::TextIn(var, attr, texts) => {
                world.attr(vars[*var], *attr).text().is_some_and(|text| texts.contains(text)).into()
            }
            Term::SameText([(a, first), (b, second)]) => {
                (world.attr(vars[*a], *first) == world.attr(vars[*b], *second)).into()
            }
            Term::Tag(var, tag) => world.has_tag(vars[*var], tag).into(),
            Term::Same(a, b) => (vars[*a] == vars[*b]).into(),
            Term::Linked(a, link, b) => world.is_linked(vars[*a], *link, vars[*b]).into(),
            Term::Weight(a, link, b) => world.edge(vars[*a], *link, vars[*b]).map_or(0.0, |edge| edge.weight),
            Term::Degree(var, link, backwards) => self.ends(*var, *link, *backwards).len() as f64,
            Term::Dist(a, b) => world.dist(vars[*a], vars[*b]),
            Term::Radius(var) => world.profile(vars[*var]).radius,
            Term::Len(role) => self.members[*role].len() as f64,
            Term::Member(var, role) => self.members[*role].contains(&vars[*var]).into(),
            Term::Not(inner) => 1.0 - self.operand(inner),
            Term::Abs(inner) => self.value(inner).abs(),
            Term::And(terms) => terms.iter().all(|term| self.value(term) != 0.0).into(),
            Term::Or(terms) => terms.iter().any(|term| self.value(term) != 0.0).into(),
            Term::Min(terms) => terms.iter().map(|term| self.value(term)).fold(f64::INFINITY, f64::min),
            Term::Max(terms) => terms.iter().map(|term| self.value(term)).fold(f64::NEG_INFINITY, f64::max),
            Term::Sum(terms) => defined(terms.iter().map(|term| self.value(term)).sum()),
            Term::Compare(cmp, sides) => cmp.holds(&self.operand(&sides[0]), &self.operand(&sides[1])).into(),
            Term::Arith(op, sides) => op.apply(self.operand(&sides[0]), self.operand(&sides[1])),
            Term::If(parts) => {
                let branch = if self.value(&parts[0]) != 0.0 { 1 } else { 2 };
                self.value(&parts[branch])
            }
            Term::Fold(fold) => self.fold(fold),
            Term::Present(var, ways) => self.value(&ways[usize::from(!world.exists(vars[*var]))]),
            Term::OrZero(inner) => self.value(inner),
            Term::Plain(plain) => self.plain(plain).map_or(0.0, |value| value.number()),
        }
    }

    #[inline(never)]
    fn fixed(&mut self, index: usize) -> f64 {
        let expr = &self.plan.variables.fixed[index];
        let value = self.fixed[index].unwrap_or_else(|| self.evaluate(expr, &[]).map(|value| value.number()));
        self.fixed[index] = Some(value);
        self.faulted |= value.is_none();
        value.unwrap_or(0.0)
    }

    #[inline(never)]
    fn fold(&mut self, fold: &Fold) -> f64 {
        let mut total = None;
        self.run_loop(fold, 0, &mut total);
        match (total, &fold.default) {
            (Some(total), _) => defined(total),
            (None, Some(default)) => self.value(default),
            (None, None) => fold.aggregate.identity(),
        }
    }

    /// Returns false once the answer is known.
    fn run_loop(&mut self, fold: &Fold, depth: usize, total: &mut Option<f64>) -> bool {
        let Some(this) = fold.loops.get(depth) else {
            let (so_far, item) = (total.unwrap_or(fold.aggregate.identity()), self.operand(&fold.item));
            let (joined, goes_on) = match fold.aggregate {
                Aggregate::Sum => (so_far + item, true),
                Aggregate::Min => (so_far.min(item), true),
                Aggregate::Max => (so_far.max(item), true),
                Aggregate::Any => (item, item == 0.0),
                Aggregate::All => (item, item != 0.0),
            };
            *total = Some(joined);
            return goes_on;
        };
        self.entities(&this.over).into_iter().all(|entity| {
            self.vars[this.var] = entity;
            let skipped = this.guard.as_ref().is_some_and(|guard| self.value(guard) == 0.0);
            self.budget.spend(1 + std::mem::take(&mut self.steps) / 4);
            !self.budget.is_spent() && (skipped || self.run_loop(fold, depth + 1, total))
        })
    }

    /// In creation order.
    pub fn entities(&self, over: &Over) -> EntityList {
        let mut entities = EntityList::new();
        match *over {
            Over::Group(role) => entities.extend_from_slice(&self.members[role]),
            Over::Links(var, link, backwards) => entities.extend_from_slice(self.ends(var, link, backwards)),
            Over::Near(var, radius) => {
                match self.world.pos(self.vars[var]) {
                    _ if radius == f64::INFINITY => entities.extend(self.world.everyone().iter()),
                    Some(centre) => self.world.each_within(centre, radius, |entity| entities.push(entity)),
                    None => {}
                }
                entities.retain(|entity| *entity != self.vars[var]);
                self.budget.spend(16 + entities.len() as u64);
            }
        }
        entities.sort_unstable();
        self.budget.spend(entities.len() as u64 / 4);
        entities
    }

    #[inline(never)]
    pub fn plain(&mut self, plain: &Plain) -> Option<Value> {
        self.make_frame();
        for &role in &plain.singles {
            self.frame[role] = Value::Entity(self.vars[role]);
        }
        for &role in &plain.lists {
            self.frame[role] = Value::entities(self.entities(&Over::Group(role)));
        }
        self.evaluate(&plain.expr, &plain.locals)
    }

    fn make_frame(&mut self) {
        if self.frame.is_empty() {
            self.frame.resize(self.members.len(), Value::default());
            self.frame.extend_from_slice(self.given);
        }
    }

    fn evaluate(&mut self, expr: &Expr, locals: &[(usize, Var)]) -> Option<Value> {
        // One evaluation can be a great deal of work, and nothing counts that is said once the budget is spent.
        if self.budget.is_spent() {
            self.faulted = true;
            return None;
        }
        self.make_frame();
        let mut eval = Eval::new(self.world, &self.frame);
        locals.iter().for_each(|&(local, var)| eval.set_local(local, Value::Entity(self.vars[var])));
        let result = eval.evaluate(expr);
        self.budget.spend(2 + eval.work() + expr.size() as u64 / 2);
        if result == Err(Fault::Exhausted) {
            // Too much work to tell is not the same as false.
            self.budget.forfeit();
        }
        self.faulted |= result.is_err();
        result.ok()
    }
}

fn defined(number: f64) -> f64 {
    if number.is_nan() { 0.0 } else { number }
}
