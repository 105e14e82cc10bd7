//! The `callboard` program: the HTTP server, its storage, the command line and the console.
//!
//! Imports point down: `cli`, then `routes`, `console` and `authoring`, then `http`, `worlds` and `store`.

mod access;
mod authoring;
mod cli;
mod console;
mod http;
mod metrics;
mod random;
mod refusal;
mod routes;
mod store;
mod worlds;

pub use cli::main;
