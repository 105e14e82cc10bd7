//! Casting: search, SAT, joint casting and explanations.
