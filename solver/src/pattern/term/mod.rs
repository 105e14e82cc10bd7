//! Expressions in the solver's own form: every value a plain number, every entity a variable.
//!
//! The common operations have a fast path here, and the rest go to the plain evaluator as they are. A term can be read
//! exactly (`TermReader`) or, by the search, as the range of values that it can still take.

mod digest;
mod folds;

mod interval;
mod lower;

mod index_path;

pub(crate) use digest::Digester;
pub(crate) use folds::is_empty_list;
pub(crate) use interval::Interval;
pub(crate) use lower::{Lowering, TermVariables};

pub(crate) use index_path::IndexPath;
use smallvec::SmallVec;
use world_model::expr::{Arith, Cmp};
use world_model::{AttrId, EntityId, Expr, LinkTypeId, Name, Type};

/// Stands for one entity. Variable `n` is role `n`'s member; the rest belong to loops and to named entities.
pub(crate) type Var = usize;

/// The value of a variable whose member is yet to be chosen.
pub(crate) const UNBOUND: EntityId = EntityId::NOBODY;

/// A bool is 0 or 1.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Const(f64),
    /// Something that no role affects, by its number. It is read once for each problem.
    Fixed(usize),
    Attr(Var, AttrId),
    TextIn(Var, AttrId, Vec<Name>),
    SameText([(Var, AttrId); 2]),
    Tag(Var, Name),
    Same(Var, Var),
    Linked(Var, LinkTypeId, Var),
    Weight(Var, LinkTypeId, Var),
    /// The number of links, or of backlinks.
    Degree(Var, LinkTypeId, bool),
    Dist(Var, Var),
    Radius(Var),
    /// The size of a group.
    Len(usize),
    /// Whether an entity is in a group.
    Member(Var, usize),
    Not(Box<Term>),
    Abs(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
    Min(Vec<Term>),
    Max(Vec<Term>),
    Sum(Vec<Term>),
    /// Never `Gt` or `Ge`: those change sides.
    Compare(Cmp, Box<[Term; 2]>),
    Arith(Arith, Box<[Term; 2]>),
    If(Box<[Term; 3]>),
    Fold(Box<Fold>),
    /// The first way if a named entity exists, and otherwise the second.
    Present(Var, Box<[Term; 2]>),
    /// A score that may read a missing entity.
    OrZero(Box<Term>),
    Plain(Box<Plain>),
}

/// `sum`, `min`, `max`, `any` or `all` of a comprehension.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub aggregate: Aggregate,
    pub loops: Vec<FoldLoop>,
    pub item: Term,
    /// For `min` and `max` of nothing.
    pub default: Option<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregate {
    Sum,
    Min,
    Max,
    Any,
    All,
}

#[derive(Clone, Debug)]
pub(crate) struct FoldLoop {
    pub var: Var,
    pub over: Over,
    pub guard: Option<Term>,
}

#[derive(Clone, Debug)]
pub(crate) enum Over {
    Group(usize),
    /// Links, or backlinks.
    Links(Var, LinkTypeId, bool),
    Near(Var, f64),
}

/// An expression for the plain evaluator, and where its names get their values.
#[derive(Clone, Debug)]
pub(crate) struct Plain {
    pub expr: Expr,
    /// Roles that stand for one entity, and groups that stand for their lists.
    pub singles: SmallVec<[usize; 2]>,
    pub lists: SmallVec<[usize; 2]>,
    pub locals: SmallVec<[(usize, Var); 2]>,
    /// For a condition: variables that must be among what an index gives, if it is to hold.
    pub hints: Vec<(Var, IndexPath)>,
}

impl Aggregate {
    /// What it gives for no items.
    pub fn identity(self) -> f64 {
        match self {
            Self::Sum | Self::Any => 0.0,
            Self::All => 1.0,
            Self::Min => f64::INFINITY,
            Self::Max => f64::NEG_INFINITY,
        }
    }

    pub fn join(self, a: Interval, b: Interval) -> Interval {
        match self {
            Self::Sum => a.plus(b),
            Self::Min | Self::All => a.min(b),
            Self::Max | Self::Any => a.max(b),
        }
    }
}

impl Over {
    /// The entity that it starts from.
    pub fn var(&self) -> Option<Var> {
        match *self {
            Self::Group(_) => None,
            Self::Links(var, ..) | Self::Near(var, _) => Some(var),
        }
    }
}

impl Term {
    pub fn compare(cmp: Cmp, left: Self, right: Self) -> Self {
        match cmp {
            Cmp::Gt => Self::Compare(Cmp::Lt, Box::new([right, left])),
            Cmp::Ge => Self::Compare(Cmp::Le, Box::new([right, left])),
            _ => Self::Compare(cmp, Box::new([left, right])),
        }
    }

    pub fn arith(op: Arith, left: Self, right: Self) -> Self {
        Self::Arith(op, Box::new([left, right]))
    }

    /// `not`, pushed inwards, so that what a condition asks for can be seen on its face.
    pub fn negated(self) -> Self {
        match self {
            Self::Const(value) => Self::Const(1.0 - value),
            Self::Not(inner) => *inner,
            Self::And(terms) => Self::Or(terms.into_iter().map(Self::negated).collect()),
            Self::Or(terms) => Self::And(terms.into_iter().map(Self::negated).collect()),
            Self::Compare(cmp, sides) => {
                let [left, right] = *sides;
                let opposite = match cmp {
                    Cmp::Eq => Cmp::Ne,
                    Cmp::Ne => Cmp::Eq,
                    Cmp::Lt => Cmp::Ge,
                    Cmp::Le => Cmp::Gt,
                    Cmp::Gt => Cmp::Le,
                    Cmp::Ge => Cmp::Lt,
                };
                Self::compare(opposite, left, right)
            }
            other => Self::Not(Box::new(other)),
        }
    }

    /// Visits this term and then all within it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        let inner = match self {
            Self::Not(inner) | Self::Abs(inner) | Self::OrZero(inner) => std::slice::from_ref(&**inner),
            Self::And(terms) | Self::Or(terms) | Self::Min(terms) | Self::Max(terms) | Self::Sum(terms) => terms,
            Self::Compare(_, sides) | Self::Arith(_, sides) => &sides[..],
            Self::Present(_, ways) => &ways[..1],
            Self::If(parts) => &parts[..],
            Self::Fold(fold) => {
                fold.loops.iter().flat_map(|each| &each.guard).chain(&fold.default).for_each(|term| term.walk(visit));
                std::slice::from_ref(&fold.item)
            }
            _ => &[],
        };
        inner.iter().for_each(|term| term.walk(visit));
    }

    /// The variables that it reads itself, not counting the terms within it.
    pub fn own_vars(&self) -> SmallVec<[Var; 4]> {
        match self {
            Self::Attr(var, _) | Self::TextIn(var, ..) | Self::Tag(var, _) | Self::Degree(var, ..) => [*var][..].into(),
            Self::Radius(var) | Self::Member(var, _) => [*var][..].into(),
            Self::Same(a, b) | Self::Linked(a, _, b) | Self::Weight(a, _, b) | Self::Dist(a, b) => [*a, *b][..].into(),
            Self::SameText([(a, _), (b, _)]) => [*a, *b][..].into(),
            Self::Fold(fold) => fold.loops.iter().filter_map(|each| each.over.var()).collect(),
            Self::Plain(plain) => {
                plain.singles.iter().copied().chain(plain.locals.iter().map(|(_, var)| *var)).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Every variable that it reads, in order.
    pub fn vars(&self) -> Vec<Var> {
        let mut vars = Vec::new();
        self.walk(&mut |term| vars.extend(term.own_vars()));
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The groups that it reads as wholes, in order.
    pub fn lists(&self) -> Vec<usize> {
        let mut lists = Vec::new();
        self.walk(&mut |term| match term {
            Self::Len(role) | Self::Member(_, role) => lists.push(*role),
            Self::Plain(plain) => lists.extend(&plain.lists),
            Self::Fold(fold) => {
                lists.extend(
                    fold.loops
                        .iter()
                        .filter_map(|each| if let Over::Group(role) = each.over { Some(role) } else { None }),
                );
            }
            _ => {}
        });
        lists.sort_unstable();
        lists.dedup();
        lists
    }

    /// Whether reading it may take more than a moment.
    pub fn is_costly(&self) -> bool {
        let mut costly = false;
        self.walk(&mut |term| costly |= matches!(term, Self::Fold(_) | Self::Plain(_)));
        costly
    }

    /// What it can give in any world, for a term with nothing within it.
    pub fn widest(&self, schema: &world_model::Schema) -> Interval {
        match self {
            Self::Const(value) => Interval::point(*value),
            Self::Attr(_, attr) => Interval::declared(schema.attribute(*attr)),
            Self::TextIn(..)
            | Self::SameText(_)
            | Self::Tag(..)
            | Self::Same(..)
            | Self::Linked(..)
            | Self::Member(..) => Interval::MAYBE,
            Self::Degree(..) | Self::Dist(..) | Self::Radius(_) | Self::Len(_) => Interval::POSITIVE,
            Self::Plain(plain) if plain.expr.ty == Type::Bool => Interval::MAYBE,
            Self::Plain(plain) if plain.expr.op == world_model::expr::Op::Len => Interval::POSITIVE,
            _ => Interval::ANY,
        }
    }
}
