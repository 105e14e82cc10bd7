mod exhaustive;
mod planning;
