//! Finds, in a condition, an index that gives every entity for which it can hold.

use world_model::expr::{Cmp, Op};
use world_model::{Expr, LinkTypeId, Type};

use super::{Aggregate, Fold, Lowering, Over, Plain, Term, Var};

/// A way to list entities. It may give too many, but never too few.
#[derive(Clone, Debug)]
pub(crate) enum IndexPath {
    Links {
        from: Var,
        link: LinkTypeId,
        backwards: bool,
    },
    Reach {
        from: Var,
        link: LinkTypeId,
        backwards: bool,
        hops: Term,
    },
    /// What an entity believes in, or who believes in it.
    Beliefs {
        of: Var,
        backwards: bool,
    },
    Within {
        of: Var,
        radius: Term,
    },
    /// The places that an entity is inside.
    Around {
        of: Var,
    },
    Itself(Var),
    /// An entity or a list of them.
    Value(Box<Plain>),
    Either(Vec<IndexPath>),
    /// What `then` gives with `var` standing for each of those that `first` gives.
    Through {
        first: Box<IndexPath>,
        var: Var,
        then: Box<IndexPath>,
    },
}

impl IndexPath {
    /// A way to list all the values of `target` for which `term` is true, from its other variables.
    /// `apart` says which variables can never stand for the same entity as the target.
    pub fn find(term: &Term, target: Var, apart: &dyn Fn(Var) -> bool) -> Option<Self> {
        let other =
            |a: Var, b: Var| (a != b && (a == target || b == target)).then_some(if a == target { b } else { a });
        let links = |a, link, b| other(a, b).map(|from| Self::Links { from, link, backwards: a == target });
        match term {
            &Term::Linked(a, link, b) => links(a, link, b),
            &Term::Same(a, b) => {
                other(a, b).map(|var| if apart(var) { Self::Either(Vec::new()) } else { Self::Itself(var) })
            }
            Term::Compare(cmp, sides) => match &**sides {
                [Term::Weight(a, link, b), Term::Const(value)] if !cmp.holds(&0.0, value) => links(*a, *link, *b),
                [Term::Const(value), Term::Weight(a, link, b)] if !cmp.holds(value, &0.0) => links(*a, *link, *b),
                _ if *cmp == Cmp::Ne => None,
                [Term::Dist(a, b), Term::Radius(place)] if *place == target => {
                    other(*a, *b).map(|of| Self::Around { of })
                }
                [Term::Dist(a, b), radius] if !radius.vars().contains(&target) => {
                    other(*a, *b).map(|of| Self::Within { of, radius: radius.clone() })
                }
                [Term::Present(_, ways), right] => {
                    Self::find(&Term::compare(*cmp, ways[0].clone(), right.clone()), target, apart)
                }
                [left, Term::Present(_, ways)] => {
                    Self::find(&Term::compare(*cmp, left.clone(), ways[0].clone()), target, apart)
                }
                _ => None,
            },
            // With the named entity missing, none of these can be true.
            Term::Present(_, ways) => Self::find(&ways[0], target, apart),
            Term::And(terms) => {
                terms.iter().filter_map(|term| Self::find(term, target, apart)).min_by_key(Self::usual_yield)
            }
            Term::Or(terms) => {
                let mut ways: Vec<_> =
                    terms.iter().map(|term| Self::find(term, target, apart)).collect::<Option<_>>()?;
                ways.retain(|via| !matches!(via, Self::Either(ways) if ways.is_empty()));
                Some(if ways.len() == 1 { ways.remove(0) } else { Self::Either(ways) })
            }
            Term::Fold(fold) if fold.aggregate == Aggregate::Any => Self::through(fold, target),
            Term::Plain(plain) => plain.hints.iter().find(|(var, _)| *var == target).map(|(_, via)| via.clone()),
            _ => None,
        }
    }

    /// For `any(... for x in links(a, "t"))`, which ties the target to `a` by way of `x`.
    fn through(fold: &Fold, target: Var) -> Option<Self> {
        let [only] = &fold.loops[..] else { return None };
        let step = |from: Var, reversed: bool| match only.over {
            Over::Links(_, link, backwards) => Some(Self::Links { from, link, backwards: backwards != reversed }),
            Over::Near(_, radius) => Some(Self::Within { of: from, radius: Term::Const(radius) }),
            Over::Group(_) => None,
        };
        let mut tests = only.guard.iter().chain([&fold.item]);
        let (first, then) = if only.over.var()? == target {
            let independent = |test: &&Term| !test.vars().contains(&target);
            (tests.filter(independent).find_map(|test| Self::find(test, only.var, &|_| false))?, step(only.var, true)?)
        } else {
            (step(only.over.var()?, false)?, tests.find_map(|test| Self::find(test, target, &|_| false))?)
        };
        Some(Self::Through { first: Box::new(first), var: only.var, then: Box::new(then) })
    }

    /// A first guess at how many entities it gives.
    pub fn usual_yield(&self) -> usize {
        match self {
            Self::Itself(_) | Self::Around { .. } => 1,
            Self::Value(_) | Self::Beliefs { .. } => 4,
            Self::Links { .. } => 8,
            Self::Within { .. } => 20,
            Self::Reach { .. } => 64,
            Self::Either(ways) => ways.iter().map(Self::usual_yield).sum(),
            Self::Through { first, then, .. } => (first.usual_yield() * then.usual_yield()).min(1 << 16),
        }
    }

    /// What asking costs even if it gives nobody, in tests of one candidate.
    pub fn overhead(&self) -> usize {
        match self {
            Self::Links { .. } | Self::Itself(_) | Self::Beliefs { .. } => 0,
            Self::Around { .. } | Self::Value(_) => 8,
            Self::Within { .. } | Self::Reach { .. } | Self::Through { .. } => 16,
            Self::Either(ways) => ways.iter().map(Self::overhead).sum(),
        }
    }
}

impl Lowering<'_> {
    /// An expression for the plain evaluator, with the indexes that it suggests.
    pub(super) fn hinted(&mut self, expr: &Expr) -> Plain {
        let (mut plain, args) = (self.plain(expr), &expr.args[..]);
        for (this, that) in [(0, 1), (1, 0)].into_iter().filter(|_| expr.ty == Type::Bool && args.len() >= 2) {
            let (this, that, backwards) = (&args[this], &args[that], this == 0);
            let by_id = matches!(this.op, Op::Call(function) if function.name == ".id");
            let Some(target) = self.who(if by_id { &this.args[0] } else { this }) else { continue };
            let via = match expr.op {
                Op::Compare(Cmp::Eq) if by_id => {
                    self.value(&Expr::new(Op::Entity, vec![that.clone()], Type::Entity), target)
                }
                Op::Compare(Cmp::Eq) => self.value(that, target),
                Op::In if backwards && !by_id => self.value(that, target),
                Op::Linked(link) => {
                    let op = if backwards { Op::Backlinks(link) } else { Op::Links(link) };
                    self.value(&Expr::new(op, vec![that.clone()], Type::list(Type::Entity)), target)
                }
                Op::Reachable(link) => {
                    let hops = Some(self.term(&args[2])).filter(|hops| !hops.vars().contains(&target));
                    self.who(that).filter(|from| *from != target).zip(hops).map(|(from, hops)| IndexPath::Reach {
                        from,
                        link,
                        backwards,
                        hops,
                    })
                }
                Op::Call(function) if function.name == "believes" => {
                    self.who(that).filter(|of| *of != target).map(|of| IndexPath::Beliefs { of, backwards })
                }
                _ => None,
            };
            plain.hints.extend(via.map(|via| (target, via)));
        }
        plain
    }

    fn value(&self, expr: &Expr, target: Var) -> Option<IndexPath> {
        let plain = self.plain(expr);
        let reads_target = plain.singles.contains(&target) || plain.locals.iter().any(|(_, var)| *var == target);
        (!reads_target).then(|| IndexPath::Value(Box::new(plain)))
    }
}
