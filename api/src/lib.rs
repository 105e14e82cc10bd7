//! A service that casts designers' situations onto a game's NPCs.
