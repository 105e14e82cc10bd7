//! Splits a condition into clauses: at each `and`, and through `all` and `not any` over groups.
//!
//! The clauses hold together exactly when the condition does, even where it reads a missing entity.

use world_model::expr::Op;
use world_model::{Expr, Type};

use super::{Bind, Binds, PlanClause};
use crate::pattern::term::{Lowering, Term, is_empty_list};

/// Limits on what splitting may multiply: the copies of a loop's body, and the size of the guards that each repeats.
const MOST_COPIES: usize = 256;
const LARGEST_GUARDS: usize = 64;
/// Loops over groups within one another.
const MOST_BINDS: usize = 6;

struct Splitter<'s, 'v> {
    lowering: &'s mut Lowering<'v>,
    condition: usize,
    binds: Binds,
    /// The `if`s around the present expression, each negated, with their sizes.
    excuses: Vec<(Term, usize)>,
    /// How many of those may read a missing entity.
    risks: usize,
    copies: usize,
    clauses: &'s mut Vec<PlanClause>,
}

/// `binds` has the variable of the group that the condition is written on.
pub(super) fn split(
    lowering: &mut Lowering,
    condition: usize,
    expr: &Expr,
    binds: Binds,
    clauses: &mut Vec<PlanClause>,
) {
    Splitter { lowering, condition, binds, excuses: Vec::new(), risks: 0, copies: 1, clauses }.require(expr, true);
}

impl Splitter<'_, '_> {
    fn require(&mut self, expr: &Expr, wanted: bool) {
        let divisible = self.excuses.iter().map(|(_, size)| size).sum::<usize>() <= LARGEST_GUARDS;
        match (&expr.op, wanted) {
            (Op::Not, _) => self.require(&expr.args[0], !wanted),
            (Op::And, true) | (Op::Or, false) if divisible => {
                expr.args.iter().for_each(|arg| self.require(arg, wanted))
            }
            (Op::All, true) | (Op::Any, false) if divisible => self.require_each(&expr.args[0], wanted),
            _ => self.add(expr, wanted),
        }
    }

    fn require_each(&mut self, list: &Expr, wanted: bool) {
        match (&list.op, &list.args[..]) {
            (Op::List, items) => items.iter().for_each(|item| self.require(item, wanted)),
            (Op::If, [test, body, otherwise]) if is_empty_list(otherwise) => {
                let risk = usize::from(self.lowering.may_fault(test));
                self.excuses.push((self.lowering.term(test).negated(), test.size()));
                self.risks += risk;
                self.require_each(body, wanted);
                self.risks -= risk;
                self.excuses.pop();
            }
            // A guard that fails for a missing entity does so even if a later loop is empty, which a clause would not.
            (&Op::For(local), [over, body]) if self.risks == 0 && self.binds.len() < MOST_BINDS => {
                let mut roles = Vec::new();
                let fits =
                    |copies: usize| copies == 1 || copies <= MOST_COPIES && body.size() * copies <= 64 * MOST_COPIES;
                if !self.roles_of(over, &mut roles) || !fits(self.copies * roles.len()) {
                    return self.add_whole(list, wanted);
                }
                let copies = self.copies;
                self.copies *= roles.len();
                roles.into_iter().for_each(|(role, group)| self.require_for(local, role, group, body, wanted));
                self.copies = copies;
            }
            _ => self.add_whole(list, wanted),
        }
    }

    /// Whether a list is made of roles alone, such as `g`, `[a, b]` or `g + [a]`. Each is added with whether it is a group.
    fn roles_of(&self, list: &Expr, roles: &mut Vec<(usize, bool)>) -> bool {
        match list.op {
            Op::List => list.args.iter().all(|item| match item.op {
                Op::Slot(role) if role < self.lowering.roles && item.ty == Type::Entity => {
                    roles.push((role, false));
                    true
                }
                _ => false,
            }),
            Op::Call(function) if function.name == "+" => list.args.iter().all(|part| self.roles_of(part, roles)),
            _ => self.lowering.group(list).map(|role| roles.push((role, true))).is_some(),
        }
    }

    fn require_for(&mut self, local: usize, role: usize, group: bool, body: &Expr, wanted: bool) {
        let (binds, var) = (self.binds.len(), if group { self.lowering.variables.add(Some(role)) } else { role });
        self.binds.extend(group.then_some(Bind { var, role }));
        self.lowering.locals.push((local, var));
        self.require_each(body, wanted);
        self.lowering.locals.pop();
        self.binds.truncate(binds);
    }

    fn add_whole(&mut self, list: &Expr, wanted: bool) {
        self.add(&Expr::new(if wanted { Op::All } else { Op::Any }, vec![list.clone()], Type::Bool), wanted);
    }

    fn add(&mut self, expr: &Expr, wanted: bool) {
        let term = self.lowering.term(expr);
        let mut test = if wanted { term } else { term.negated() };
        if !self.excuses.is_empty() {
            let ways = self.excuses.iter().map(|(excuse, _)| excuse.clone()).chain([test]);
            test = Term::Or(ways.flat_map(|way| if let Term::Or(ways) = way { ways } else { vec![way] }).collect());
        }
        let binds = with_singles(self.lowering, &self.binds, &test);
        self.clauses.push(PlanClause { condition: self.condition, binds, lists: test.lists(), test, mirrored: false });
    }
}

/// The variables of groups, and those of the single roles that a term reads.
pub(super) fn with_singles(lowering: &Lowering, binds: &Binds, term: &Term) -> Binds {
    let singles = term.vars().into_iter().filter(|&var| var < lowering.roles).map(|role| Bind { var: role, role });
    binds.iter().copied().chain(singles.filter(|bind| !binds.contains(bind))).collect()
}
