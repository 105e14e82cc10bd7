//! All that an expression can read, the expression language, and diagnostics.
//!
//! The modules stand in order, each using only those before it: `base`, `document`, `ground`, `schema`, `world`, `expr`.

pub mod base;
pub mod document;
pub mod expr;
pub mod ground;
pub mod schema;
pub mod testing;
pub mod world;

pub use base::{Agenda, Column, Damaged, EntityId, EntitySet, Name, Pos, Records, Rng, Time, Type, Value};
pub use base::{OrdMap, OrdSet, Rows, Single, Stored, Table};
pub use document::{Diagnostic, Diagnostics, Fields, Node, Severity};
pub use expr::{Actor, Eval, Expr, Fault, Formula, Op, Place, Scope, Statement};
pub use schema::{AttrId, Definitions, LinkTypeId, Schema, Settings};
pub use world::{
    Aspect, Cause, Change, Claim, Event, Holder, Host, Journal, Kind, Life, Limit, LimitReached, Notice, Reads, Topic,
    Watchers, World,
};

/// A JSON value.
pub type Json = serde_json::Value;
