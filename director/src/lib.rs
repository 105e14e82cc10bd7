//! Queries, story patterns, the planner and its plots.
pub mod planner;
