//! Situations at run time: when to cast, phases, losses and effects.
