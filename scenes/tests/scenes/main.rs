//! Scenes, played by real brains on a small stand-in for the stage.

mod casting;
mod mistakes;
mod playing;
mod steering;
mod storing;
mod theatre;
mod tickets;
