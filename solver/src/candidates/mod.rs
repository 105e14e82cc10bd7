//! Who may fill each role: the layer under both `join` and `search`.
//!
//! `criteria` tests 64 entities at a time, `unary_filter` one at a time, and `index_lookup` lists those near a member.
//! What has been found out is noted in the `scratch`.

mod criteria;
mod cursor;
mod index_lookup;
mod pool;
mod scratch;
mod term_reader;
mod unary_filter;

pub(crate) use criteria::Criteria;
pub(crate) use cursor::PoolCursor;
pub(crate) use index_lookup::mean_degree;
pub(crate) use pool::CandidatePool;
pub(crate) use scratch::{CandidateBlock, CandidateScratch, Note};
pub(crate) use term_reader::TermReader;
