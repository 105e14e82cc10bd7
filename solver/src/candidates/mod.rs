//! Who may fill each role: the layer under both `join` and `search`.

mod criteria;
mod cursor;
mod index_lookup;
mod pool;
mod term_reader;

pub(crate) use criteria::Criteria;
pub(crate) use cursor::PoolCursor;
pub(crate) use pool::CandidatePool;
pub(crate) use term_reader::TermReader;
