//! Splits a score into a sum of parts, of which as many as can be are earned by one member alone.

use world_model::Expr;
use world_model::expr::{Arith, Op};

use super::clauses::with_singles;
use super::{Bind, Binds, PatternPlan};
use crate::pattern::term::{Aggregate, Fold, FoldLoop, Lowering, Over, Term};

/// Adds parts, each to be summed over every way of giving members to its variables.
pub(super) fn split(lowering: &mut Lowering, score: &Expr, binds: Binds, parts: &mut Vec<(Binds, Term)>) {
    let mut add =
        |lowering: &Lowering, binds: &Binds, term: Term| parts.push((with_singles(lowering, binds, &term), term));
    if lowering.may_fault(score) {
        // One missing entity makes all of it 0.
        let term = Term::OrZero(Box::new(lowering.term(score)));
        return add(lowering, &binds, term);
    }
    let mut waiting = vec![(score, 1.0)];
    while let Some((expr, factor)) = waiting.pop() {
        let constant =
            |arg: usize| expr.args[arg].as_constant().map(|value| value.number()).filter(|number| number.is_normal());
        match (&expr.op, &expr.args[..]) {
            (Op::Arith(Arith::Add), [left, right]) => waiting.extend([(left, factor), (right, factor)]),
            (Op::Arith(Arith::Sub), [left, right]) => waiting.extend([(left, factor), (right, -factor)]),
            (Op::Arith(Arith::Mul), [_, right]) if let Some(by) = constant(0) => waiting.push((right, factor * by)),
            (Op::Arith(Arith::Mul), [left, _]) if let Some(by) = constant(1) => waiting.push((left, factor * by)),
            (Op::Arith(Arith::Div), [left, _]) if let Some(by) = constant(1) => waiting.push((left, factor / by)),
            (Op::Sum, [list]) if list.op == Op::List => waiting.extend(list.args.iter().map(|item| (item, factor))),
            _ => {
                let mut binds = binds.clone();
                let term = per_member(lowering, expr, &mut binds);
                if !matches!(term, Term::Const(0.0)) {
                    add(
                        lowering,
                        &binds,
                        if factor == 1.0 { term } else { Term::arith(Arith::Mul, term, Term::Const(factor)) },
                    );
                }
            }
        }
    }
}

/// Turns a sum over one group into what each member adds to it.
fn per_member(lowering: &mut Lowering, expr: &Expr, binds: &mut Binds) -> Term {
    let term = lowering.term(expr);
    match &term {
        &Term::Len(role) => {
            binds.push(Bind { var: lowering.variables.add(Some(role)), role });
            Term::Const(1.0)
        }
        Term::Fold(fold)
            if let (Aggregate::Sum, [FoldLoop { var, over: Over::Group(role), guard }]) =
                (fold.aggregate, &fold.loops[..]) =>
        {
            binds.push(Bind { var: *var, role: *role });
            guard
                .clone()
                .into_iter()
                .fold(fold.item.clone(), |item, guard| Term::If(Box::new([guard, item, Term::Const(0.0)])))
        }
        _ => term,
    }
}

impl PatternPlan {
    pub(super) fn file_score(&mut self, binds: &Binds, item: Term, is_group: impl Fn(usize) -> bool) {
        let lists = item.lists();
        if let ([bind], []) = (&binds[..], &lists[..]) {
            self.roles[bind.role].is_scored = true;
            return self.roles[bind.role].scores.push((bind.var, item));
        }
        for role in binds.iter().map(|bind| bind.role).chain(lists) {
            (self.roles[role].is_scored, self.roles[role].shares_score) = (true, true);
        }
        let groups = binds.iter().filter(|bind| is_group(bind.role));
        let loops: Vec<_> =
            groups.map(|bind| FoldLoop { var: bind.var, over: Over::Group(bind.role), guard: None }).collect();
        let sum = if loops.is_empty() {
            item
        } else {
            Term::Fold(Box::new(Fold { aggregate: Aggregate::Sum, loops, item, default: None }))
        };
        self.shared_scores.push(sum);
    }
}
