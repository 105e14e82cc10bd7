//! Scenes, played by real brains on a small stand-in for the stage.

mod casting;
mod event_patterns;
mod large_worlds;
mod mistakes;
mod pacing;
mod playing;
mod steering;
mod storing;
mod theatre;
mod tickets;
mod timeouts;
