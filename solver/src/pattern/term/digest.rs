//! Fingerprints of terms, equal for terms that differ only in their variables' names or in ways that cannot matter.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use world_model::base::mix;
use world_model::expr::{Arith, Cmp, Op};
use world_model::{Expr, Name, Schema};

use super::{Over, Plain, Term, Var};

pub(crate) struct Digester<'s> {
    schema: &'s Schema,
    /// What each variable is called.
    pub names: Vec<u64>,
    depth: u64,
}

fn hash(value: impl Hash) -> u64 {
    mix(0, FxBuildHasher.hash_one(value))
}

fn ordered(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(1, mix)
}

fn pair(either_way: bool, a: u64, b: u64) -> u64 {
    if either_way { ordered([a.min(b), a.max(b)]) } else { ordered([a, b]) }
}

impl<'s> Digester<'s> {
    /// At first each variable is called by its number.
    pub fn new(schema: &'s Schema, vars: usize) -> Self {
        Self { schema, names: (0..vars as u64).collect(), depth: 0 }
    }

    pub fn digest(&mut self, term: &Term) -> u64 {
        let name = |var: &Var| self.names[*var];
        let content = match term {
            Term::Const(value) => (value + 0.0).to_bits(),
            Term::Fixed(index) => *index as u64,
            Term::Len(role) => *role as u64,
            Term::Attr(var, attr) => hash((name(var), attr)),
            Term::TextIn(var, attr, texts) => hash((name(var), attr, texts)),
            Term::SameText([(a, first), (b, second)]) => pair(true, hash((name(a), first)), hash((name(b), second))),
            Term::Tag(var, tag) => hash((name(var), tag)),
            Term::Same(a, b) | Term::Dist(a, b) => pair(true, name(a), name(b)),
            Term::Linked(a, link, b) | Term::Weight(a, link, b) => {
                mix(hash(link), pair(self.schema.link_type(*link).symmetric, name(a), name(b)))
            }
            Term::Degree(var, link, backwards) => hash((name(var), link, backwards)),
            Term::Radius(var) => name(var),
            Term::Member(var, role) => hash((name(var), role)),
            Term::Abs(inner) => match &**inner {
                Term::Arith(Arith::Sub, sides) => self.sides(true, sides),
                _ => self.digest(inner),
            },
            Term::Not(inner) | Term::OrZero(inner) => self.digest(inner),
            Term::And(terms) | Term::Or(terms) | Term::Min(terms) | Term::Max(terms) | Term::Sum(terms) => {
                self.all(terms)
            }
            Term::Compare(cmp, sides) => mix(hash(cmp), self.sides(matches!(cmp, Cmp::Eq | Cmp::Ne), sides)),
            Term::Arith(op, sides) => mix(hash(op), self.sides(matches!(op, Arith::Add | Arith::Mul), sides)),
            Term::If(parts) => self.all(&parts[..]),
            Term::Present(_, ways) => self.all(&ways[..]),
            Term::Plain(plain) => self.expr(&plain.expr, plain),
            Term::Fold(fold) => {
                let (outer, mut digest) = (self.depth, fold.aggregate as u64);
                for each in &fold.loops {
                    let over = match each.over {
                        Over::Group(role) => hash((0, role)),
                        Over::Links(var, link, backwards) => hash((1, self.names[var], link, backwards)),
                        Over::Near(var, radius) => hash((2, self.names[var], radius.to_bits())),
                    };
                    self.depth += 1;
                    self.names[each.var] = mix(0, self.depth);
                    digest = ordered([digest, over, self.all(each.guard.as_slice())]);
                }
                digest = ordered([digest, self.digest(&fold.item), self.all(fold.default.as_slice())]);
                self.depth = outer;
                digest
            }
        };
        mix(hash(std::mem::discriminant(term)), content)
    }

    fn all(&mut self, terms: &[Term]) -> u64 {
        ordered(terms.iter().map(|term| self.digest(term)))
    }

    fn sides(&mut self, either_way: bool, [left, right]: &[Term; 2]) -> u64 {
        pair(either_way, self.digest(left), self.digest(right))
    }

    fn expr(&self, expr: &Expr, plain: &Plain) -> u64 {
        let local =
            |wanted: usize| plain.locals.iter().find(|(local, _)| *local == wanted).map(|(_, var)| self.names[*var]);
        let op = match &expr.op {
            Op::Slot(role) if plain.singles.contains(role) => self.names[*role],
            Op::Local(number) if local(*number).is_some() => local(*number).unwrap_or_default(),
            Op::Call(function) => Name::digest_of(function.name),
            other => Name::digest_of(&format!("{other:?}")),
        };
        ordered([op].into_iter().chain(expr.args.iter().map(|arg| self.expr(arg, plain))))
    }
}
