//! Choosing what to say.

use world_model::{Eval, Name, Time, Value};

use super::Turn;
use crate::state::SaidLine;

impl Turn<'_> {
    /// `call` is a set's name and its arguments. Among the lines that fit, those that have not been said lately come
    /// first, then those with more conditions, and then the one that has waited longest.
    pub fn say(&mut self, call: &[Value]) -> Option<(Name, SaidLine)> {
        let (lines, (name, args)) = (&self.schedule_queries.library.lines, call.split_first()?);
        let set = lines.sets.get(name.text()?).filter(|set| set.params == args.len())?;
        let frame: Vec<_> = [Value::Entity(self.me)].into_iter().chain(args.iter().cloned()).collect();
        let (mut eval, mut rng) = (Eval::new(self.world, &frame), self.rng());
        let fitting = set.lines.iter().filter(|line| line.conditions.iter().all(|condition| eval.holds(condition)));
        let line = fitting.map(|line| {
            let said =
                self.shared.tables.said.get(&line.id).copied().filter(|said| self.now < *said + set.repeat_after);
            ((said.is_some(), std::cmp::Reverse(line.conditions.len()), said.unwrap_or(Time::ZERO), rng.bits()), line)
        });
        let (_, line) = line.min_by_key(|(rank, _)| *rank)?;
        let said = lines.text(set, line, self.world, &frame);
        self.shared.tables.said.insert(line.id.clone(), self.now);
        Some((said.0, SaidLine { id: line.id.clone(), values: said.1 }))
    }
}
