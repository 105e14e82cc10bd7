//! From the language's expressions to terms.

use smallvec::SmallVec;
use world_model::expr::{Cmp, Op};
use world_model::{Expr, Type, Value};

use super::{Plain, Term, Var};

/// Only so many named entities and fixed values are recognised when they come again, which keeps compiling linear.
const MOST_SHARED: usize = 64;

/// The variables and fixed values of one pattern.
#[derive(Debug, Default)]
pub(crate) struct TermVariables {
    /// For each variable, the role whose members it stands for.
    pub roles: Vec<Option<usize>>,
    /// Entities that no role affects, such as `entity("boar")`.
    pub named: Vec<(Var, Expr)>,
    pub fixed: Vec<Expr>,
}

impl TermVariables {
    pub fn add(&mut self, role: Option<usize>) -> Var {
        self.roles.push(role);
        self.roles.len() - 1
    }
}

pub(crate) struct Lowering<'v> {
    pub variables: &'v mut TermVariables,
    /// How many slots are roles.
    pub roles: usize,
    pub has_only_circles: bool,
    /// The variables of the comprehensions around the present expression.
    pub locals: Vec<(usize, Var)>,
}

impl Lowering<'_> {
    /// For a number or a bool.
    pub fn term(&mut self, expr: &Expr) -> Term {
        if let Some(value) = expr.as_constant() {
            return Term::Const(value.number());
        }
        let args = &expr.args[..];
        let compares =
            matches!(expr.op, Op::Compare(_)) && args.iter().all(|arg| matches!(arg.ty, Type::Number | Type::Bool));
        // A comparison stays in sight, for finding contradictions.
        if !compares && self.is_fixed(expr) {
            return Term::Fixed(place_in(&mut self.variables.fixed, expr));
        }
        match expr.op {
            Op::Not => self.term(&args[0]).negated(),
            Op::And => Term::And(self.terms(args)),
            Op::Or => Term::Or(self.terms(args)),
            Op::Abs if args[0].ty == Type::Bool => self.term(&args[0]),
            Op::Abs => Term::Abs(Box::new(self.term(&args[0]))),
            Op::Arith(op) => Term::arith(op, self.term(&args[0]), self.term(&args[1])),
            Op::If => Term::If(Box::new([0, 1, 2].map(|arg| self.term(&args[arg])))),
            Op::Compare(cmp) if compares => Term::compare(cmp, self.term(&args[0]), self.term(&args[1])),
            _ => match self.leaf(expr).or_else(|| self.fold(expr)) {
                Some(term) => self.guarded(term, expr),
                None => Term::Plain(Box::new(self.hinted(expr))),
            },
        }
    }

    pub(super) fn terms(&mut self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    /// The fast paths take for granted that an entity exists, which a named one may not.
    fn guarded(&self, term: Term, expr: &Expr) -> Term {
        let mut vars = term.own_vars();
        match &term {
            Term::Not(inner) => vars.extend(inner.own_vars()),
            Term::Compare(_, sides) => sides.iter().for_each(|side| vars.extend(side.own_vars())),
            _ => {}
        }
        vars.retain(|var| self.variables.named.binary_search_by_key(var, |(named, _)| *named).is_ok());
        vars.into_iter()
            .fold(term, |term, var| Term::Present(var, Box::new([term, Term::Plain(Box::new(self.plain(expr)))])))
    }

    fn leaf(&mut self, expr: &Expr) -> Option<Term> {
        let args = &expr.args[..];
        Some(match expr.op {
            Op::Attr(attr) => Term::Attr(self.who(&args[0])?, attr),
            Op::HasTag => Term::Tag(self.who(&args[0])?, args[1].as_constant()?.text()?.clone()),
            Op::Linked(link) => Term::Linked(self.who(&args[0])?, link, self.who(&args[1])?),
            Op::Weight(link) => Term::Weight(self.who(&args[0])?, link, self.who(&args[1])?),
            Op::Dist => Term::Dist(self.who(&args[0])?, self.who(&args[1])?),
            Op::Inside => {
                let (entity, place) = (self.who(&args[0])?, self.who(&args[1])?);
                let within = Term::compare(Cmp::Le, Term::Dist(entity, place), Term::Radius(place));
                if self.has_only_circles {
                    within
                } else {
                    Term::And(vec![self.guarded(within, expr), Term::Plain(Box::new(self.plain(expr)))])
                }
            }
            Op::Len => match args[0].op {
                Op::Links(link) => Term::Degree(self.who(&args[0].args[0])?, link, false),
                Op::Backlinks(link) => Term::Degree(self.who(&args[0].args[0])?, link, true),
                _ => Term::Len(self.group(&args[0])?),
            },
            Op::Compare(Cmp::Eq) => self.equality(&args[0], &args[1])?,
            Op::Compare(Cmp::Ne) => self.equality(&args[0], &args[1])?.negated(),
            Op::In => self.membership(&args[0], &args[1])?,
            _ => return None,
        })
    }

    fn equality(&mut self, left: &Expr, right: &Expr) -> Option<Term> {
        match (&left.op, &right.op) {
            _ if left.ty == Type::Entity => Some(Term::Same(self.who(left)?, self.who(right)?)),
            _ if left.ty != Type::Text => None,
            (&Op::Attr(a), &Op::Attr(b)) => {
                Some(Term::SameText([(self.who(&left.args[0])?, a), (self.who(&right.args[0])?, b)]))
            }
            (&Op::Attr(attr), Op::Const(Value::Text(text))) => {
                Some(Term::TextIn(self.who(&left.args[0])?, attr, vec![text.clone()]))
            }
            (Op::Const(_), Op::Attr(_)) => self.equality(right, left),
            _ => None,
        }
    }

    fn membership(&mut self, item: &Expr, list: &Expr) -> Option<Term> {
        Some(match (&item.op, &list.op) {
            (_, &Op::Links(link)) => Term::Linked(self.who(&list.args[0])?, link, self.who(item)?),
            (_, &Op::Backlinks(link)) => Term::Linked(self.who(item)?, link, self.who(&list.args[0])?),
            (&Op::Attr(attr), Op::List) if item.ty == Type::Text => {
                let texts = list.args.iter().map(|text| text.as_constant()?.text().cloned()).collect::<Option<_>>()?;
                Term::TextIn(self.who(&item.args[0])?, attr, texts)
            }
            _ => {
                let role = self.group(list)?;
                Term::Member(self.who(item)?, role)
            }
        })
    }

    /// The variable for an entity, if it can have one.
    pub fn who(&mut self, expr: &Expr) -> Option<Var> {
        match expr.op {
            _ if expr.ty != Type::Entity => None,
            Op::Slot(role) if role < self.roles => Some(role),
            Op::Local(local) => self.locals.iter().rfind(|(bound, _)| *bound == local).map(|(_, var)| *var),
            _ if self.is_fixed(expr) => {
                let known =
                    self.variables.named.iter().take(MOST_SHARED).find(|(_, named)| named == expr).map(|(var, _)| *var);
                Some(known.unwrap_or_else(|| {
                    let var = self.variables.add(None);
                    self.variables.named.push((var, expr.clone()));
                    var
                }))
            }
            _ => None,
        }
    }

    /// The role, if this is a group's list.
    pub fn group(&self, expr: &Expr) -> Option<usize> {
        match expr.op {
            Op::Slot(role) if role < self.roles && expr.ty != Type::Entity => Some(role),
            _ => None,
        }
    }

    fn is_fixed(&self, expr: &Expr) -> bool {
        match expr.op {
            Op::Slot(slot) => slot >= self.roles,
            Op::Local(local) => self.locals.iter().all(|(bound, _)| *bound != local),
            _ => expr.args.iter().all(|arg| self.is_fixed(arg)),
        }
    }

    /// False only if it cannot come upon a missing entity.
    pub fn may_fault(&self, expr: &Expr) -> bool {
        let mut may = false;
        expr.walk(&mut |expr| {
            let entities = expr.ty == Type::Entity || expr.ty == Type::list(Type::Entity);
            may |= match expr.op {
                Op::Slot(slot) => slot >= self.roles,
                Op::Entity | Op::Const(_) | Op::Attr(_) | Op::Variable(_) => entities,
                Op::Call(function) => entities && function.name != "+",
                _ => false,
            };
        });
        may
    }

    pub(super) fn plain(&self, expr: &Expr) -> Plain {
        let (singles, lists, locals) = (SmallVec::new(), SmallVec::new(), SmallVec::new());
        let mut plain = Plain { expr: expr.clone(), singles, lists, locals, hints: Vec::new() };
        expr.walk(&mut |expr| match expr.op {
            Op::Slot(role) if role < self.roles => {
                let roles = if expr.ty == Type::Entity { &mut plain.singles } else { &mut plain.lists };
                if !roles.contains(&role) {
                    roles.push(role);
                }
            }
            Op::Local(local) if plain.locals.iter().all(|(known, _)| *known != local) => {
                plain.locals.extend(self.locals.iter().rfind(|(bound, _)| *bound == local).copied());
            }
            _ => {}
        });
        plain
    }
}

fn place_in(exprs: &mut Vec<Expr>, expr: &Expr) -> usize {
    exprs.iter().take(MOST_SHARED).position(|known| known == expr).unwrap_or_else(|| {
        exprs.push(expr.clone());
        exprs.len() - 1
    })
}
