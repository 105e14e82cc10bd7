//! What holds back a situation as a whole: `when`, its own caps, and a director's controls.

use world_model::{Eval, Formula, Name, World};

use crate::spec::{Counted, Rule, Situation, Span};
use crate::state::{Account, Scenes};

/// Why a situation cannot start with any cast.
pub(super) enum Closure<'a> {
    When(&'a Formula),
    Rule(&'a Rule),
    Disabled(&'a Name),
    Capped(&'a Name),
}

impl Scenes {
    /// Whether a cast that was chosen a moment ago may still start, now that others have. The solver has kept them
    /// apart by entity, but knows of no cap that several tickets or situations share.
    pub(crate) fn still_admits(&self, world: &World, situation: &Situation) -> bool {
        self.room(world, situation, |_| ()) > 0
    }

    /// How many more scenes of a situation may start now, whatever their casts. `closed` is told each reason for none.
    pub(super) fn room<'a>(
        &'a self,
        world: &World,
        situation: &'a Situation,
        mut closed: impl FnMut(Closure<'a>),
    ) -> usize {
        let mut room = usize::MAX;
        let mut narrow = |left: usize, closure| {
            room = room.min(left);
            if left == 0 {
                closed(closure);
            }
        };
        for condition in situation.when.iter().filter(|condition| !Eval::new(world, &[]).holds(condition)) {
            narrow(0, Closure::When(condition));
        }
        for rule in situation.rules.iter().filter(|rule| rule.counted == Counted::All || rule.times == 0) {
            let used = match rule.span {
                Span::Running => self.running.count(&situation.name),
                Span::Within(_) => self.ledger.count(&Account(rule.id, Default::default())),
            };
            narrow(rule.times.saturating_sub(used), Closure::Rule(rule));
        }
        for (name, control) in self.controls.iter().filter(|(_, control)| control.select.matches(situation)) {
            if !control.enabled {
                narrow(0, Closure::Disabled(name));
            }
            if let Some(most) = control.max_running {
                let selected = self.running.samples().filter(|scene| control.select.matches(&scene.situation));
                let used = selected.map(|scene| self.running.count(&scene.situation.name)).sum();
                narrow(most.saturating_sub(used), Closure::Capped(name));
            }
        }
        room
    }
}
