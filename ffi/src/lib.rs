//! Callboard as a C library.
