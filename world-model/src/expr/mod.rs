//! The expression language: text is parsed, checked against a `Scope` into an `Expr`, and given its meaning by `Eval`.

mod builtins;
mod calls;
mod commands;
mod compile;
mod conditions;
mod depends;
mod draws;
mod eval;
mod event_pattern;
mod flat;
mod format;
mod functions;
mod fuzzy;
mod influence;
mod ir;
mod lexer;
mod lists;
mod mentions;
mod never_true;
mod operators;
mod parser;
mod read;
mod run;
mod scope;
mod sections;
mod signatures;
mod spatial;
mod statement;
mod syntax;

pub use depends::Depends;
pub use eval::{Eval, Fault};
pub use event_pattern::{Bindable, EventBinding, EventForm, EventLike, EventPattern, EventPatternKeys, EventTestKeys};
pub use flat::{Flat, FlatContext, FlatStatement, Flattener};
pub use functions::Function;
pub use fuzzy::FuzzySystem;
pub use influence::InfluenceMap;
pub use ir::{Arith, Clock, Cmp, Expr, Op};
pub use mentions::{Mention, Subject, mentions};
pub use run::{Actor, Failure};
pub use scope::{Formula, Place, Scope, WrittenCall};
pub use sections::{ExpressionSections, check_definitions};
pub use signatures::{Signature, signatures};
pub use statement::{Statement, Target};

/// The most tokens in one expression, and the most operations once named conditions are filled in.
const MAX_SIZE: usize = 20_000;
/// The deepest nesting of brackets and operators.
const MAX_DEPTH: usize = 200;
/// The most list items, links and neighbours that one evaluation, or one run of statements, may visit.
pub const MAX_WORK: u64 = 5_000_000;
