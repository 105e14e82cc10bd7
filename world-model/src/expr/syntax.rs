//! Expressions and statements as they were written.

use std::ops::Range;

use super::{Arith, Cmp};
use crate::base::Name;

/// Bytes of the source text.
pub(super) type Span = Range<usize>;

pub(super) struct SyntaxError {
    pub(super) span: Span,
    pub(super) message: String,
    pub(super) hint: String,
}

pub(super) type ParseResult<T> = Result<T, Box<SyntaxError>>;

pub(super) fn fail<T>(span: Span, message: impl Into<String>, hint: impl Into<String>) -> ParseResult<T> {
    Err(Box::new(SyntaxError { span, message: message.into(), hint: hint.into() }))
}

#[derive(Debug)]
pub(super) struct Ast {
    pub(super) form: AstKind,
    pub(super) span: Span,
}

impl Ast {
    /// Whether this is a comprehension with brackets of its own, as within `[[x for x in xs]]`.
    pub(super) fn is_bracketed(&self) -> bool {
        matches!(&self.form, AstKind::Comprehension(item, _) if item.span.start != self.span.start)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Relation {
    Compare(Cmp),
    In,
    NotIn,
}

/// Runs of operators are flat lists, so that a long sum is not a deep tree.
#[derive(Debug)]
pub(super) enum AstKind {
    Number(f64),
    Text(Name),
    /// The parts of an f-string, each with what stands after its colon.
    Format(Vec<(Ast, Name)>),
    Name(Name),
    List(Vec<Ast>),
    Field(Box<Ast>, Name, Span),
    Index(Box<[Ast; 2]>),
    Call(Name, Vec<Argument>),
    Not(Box<Ast>),
    And(Vec<Ast>),
    Or(Vec<Ast>),
    Relations(Box<Ast>, Vec<(Relation, Ast)>),
    Arith(Box<Ast>, Vec<(Arith, Ast)>),
    /// Condition, then, otherwise.
    If(Box<[Ast; 3]>),
    Comprehension(Box<Ast>, Vec<Clause>),
    Lambda(Name, Box<Ast>),
}

#[derive(Debug)]
pub(super) struct Argument {
    pub(super) key: Option<(Name, Span)>,
    pub(super) value: Ast,
}

#[derive(Debug)]
pub(super) enum Clause {
    For(Name, Ast),
    If(Ast),
}

#[derive(Debug)]
pub(super) enum StatementAst {
    Assign(Ast, Option<Arith>, Ast),
    Do(Ast),
    /// `for x in xs` or `if c`, and what follows its colon, unless YAML has taken that.
    Block(Clause, Option<Box<StatementAst>>),
}
