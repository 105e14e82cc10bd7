//! What holds back a situation as a whole: `when`, its own caps, and a director's controls.

use world_model::{Eval, Formula, LimitReached, Name, World};

use crate::spec::{CountedBy, PacingRule, PacingSpan, Situation};
use crate::state::{PacingKey, Scenes};

/// Why a situation cannot start with any cast.
pub(super) enum StartBar<'a> {
    When(&'a Formula),
    Rule(&'a PacingRule),
    Disabled(&'a Name),
    Capped(&'a Name),
    Full(LimitReached),
}

impl Scenes {
    /// Whether a cast that was chosen a moment ago may still start, now that others have. The solver has kept them
    /// apart by entity, but knows of no cap that several tickets or situations share.
    pub(crate) fn still_admits(&self, world: &World, situation: &Situation) -> bool {
        self.capacity(world, situation, |_| ()) > 0
    }

    /// How many more scenes of a situation may start now, whatever their casts. `closed` is told each reason for none.
    pub(super) fn capacity<'a>(
        &'a self,
        world: &World,
        situation: &'a Situation,
        mut closed: impl FnMut(StartBar<'a>),
    ) -> usize {
        let mut capacity = usize::MAX;
        let mut narrow = |left: usize, bar| {
            capacity = capacity.min(left);
            if left == 0 {
                closed(bar);
            }
        };
        for condition in situation.when.iter().filter(|condition| !Eval::new(world, &[]).holds(condition)) {
            narrow(0, StartBar::When(condition));
        }
        if let Err(reached) = self.room_for_scene(world, &situation.name) {
            narrow(0, StartBar::Full(reached));
        }
        for rule in situation.rules.iter().filter(|rule| rule.counted == CountedBy::All || rule.times == 0) {
            let used = match rule.span {
                PacingSpan::Running => self.running.count(&situation.name),
                PacingSpan::Within(_) => self.start_history.count(&PacingKey(rule.id, Default::default())),
            };
            narrow(rule.times.saturating_sub(used), StartBar::Rule(rule));
        }
        for (name, control) in self.controls.iter().filter(|(_, control)| control.select.matches(situation)) {
            if !control.enabled {
                narrow(0, StartBar::Disabled(name));
            }
            if let Some(most) = control.max_running {
                let selected = self.running.samples().filter(|scene| control.select.matches(&scene.situation));
                let used = selected.map(|scene| self.running.count(&scene.situation.name)).sum();
                narrow(most.saturating_sub(used), StartBar::Capped(name));
            }
        }
        capacity
    }
}
