//! Lowers `len`, `sum`, `min`, `max`, `any` and `all`.

use world_model::expr::Op;
use world_model::{Expr, Type};

use super::{Aggregate, Fold, FoldLoop, Lowering, Over, Term};

impl Lowering<'_> {
    pub(super) fn fold(&mut self, expr: &Expr) -> Option<Term> {
        let aggregate = match expr.op {
            Op::Len | Op::Sum => Aggregate::Sum,
            Op::Min => Aggregate::Min,
            Op::Max => Aggregate::Max,
            Op::Any => Aggregate::Any,
            Op::All => Aggregate::All,
            _ => return None,
        };
        let (list, counts) = (&expr.args[0], expr.op == Op::Len);
        if list.op == Op::List && !list.args.is_empty() && !counts {
            let join = match aggregate {
                Aggregate::Sum => Term::Sum,
                Aggregate::Min => Term::Min,
                Aggregate::Max => Term::Max,
                Aggregate::Any => Term::Or,
                Aggregate::All => Term::And,
            };
            return Some(join(self.terms(&list.args)));
        }
        let (outer, mut loops) = (self.locals.len(), Vec::new());
        let item = self.loops(list, counts, &mut loops);
        self.locals.truncate(outer);
        let (item, default) = (item?, expr.args.get(1).map(|default| self.term(default)));
        Some(Term::Fold(Box::new(Fold { aggregate, loops, item, default })))
    }

    /// Adds a comprehension's loops to `loops`, and returns its item.
    fn loops(&mut self, list: &Expr, counts: bool, loops: &mut Vec<FoldLoop>) -> Option<Term> {
        match (&list.op, &list.args[..]) {
            (&Op::For(local), [over, body]) => {
                let var = self.open_loop(over, loops)?;
                self.locals.push((local, var));
                self.loops(body, counts, loops)
            }
            (Op::If, [test, body, otherwise]) if is_empty_list(otherwise) && !loops.is_empty() => {
                let (test, guard) = (self.term(test), &mut loops.last_mut()?.guard);
                *guard = Some(match guard.take() {
                    Some(earlier) => Term::And(vec![earlier, test]),
                    None => test,
                });
                self.loops(body, counts, loops)
            }
            (Op::List, [item]) if !loops.is_empty() && counts => (!self.may_fault(item)).then_some(Term::Const(1.0)),
            (Op::List, [item]) if !loops.is_empty() && matches!(item.ty, Type::Number | Type::Bool) => {
                Some(self.term(item))
            }
            (Op::Near, _) if counts => self.open_loop(list, loops).map(|_| Term::Const(1.0)),
            _ => None,
        }
    }

    fn open_loop(&mut self, list: &Expr, loops: &mut Vec<FoldLoop>) -> Option<super::Var> {
        let (over, role) = match list.op {
            Op::Links(link) => (Over::Links(self.who(&list.args[0])?, link, false), None),
            Op::Backlinks(link) => (Over::Links(self.who(&list.args[0])?, link, true), None),
            Op::Near => (Over::Near(self.who(&list.args[0])?, list.args[1].as_constant()?.number()), None),
            _ => self.group(list).map(|role| (Over::Group(role), Some(role)))?,
        };
        let var = self.variables.add(role);
        loops.push(FoldLoop { var, over, guard: None });
        Some(var)
    }
}

/// What a comprehension gives where its `if` fails.
pub(crate) fn is_empty_list(expr: &Expr) -> bool {
    expr.op == Op::List && expr.args.is_empty()
}
