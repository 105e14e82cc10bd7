use serde::{Deserialize, Serialize};
use world_model::{EntityId, Eval, Event, Name, OrdMap, Rng, Time, Value, World};

use super::atom::Atom;
use super::instance::Instance;
use super::learning::Experience;
use super::rule::{Exchange, ModelRule};
use super::spec::Model;
use crate::event_bindings::{BoundValues, EventBindings};

/// How often in a row a rule is tried whose model says that it may come to nothing.
const TRIES: u32 = 20;

/// What a plot, or an NPC after a goal, knows that the world does not show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlannerMemory {
    /// The atoms whose count is not their `start`.
    #[serde(with = "pairs")]
    counts: OrdMap<Instance, u8>,
    /// Rules that have failed, and until when they are planned without.
    pub(crate) set_aside: Vec<(Instance, Time)>,
    /// Rules that have failed since they last worked, and whether more than once. The latest failure is last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failed: Vec<(Instance, bool)>,
    /// How many tries in a row have come to nothing.
    blanks: u32,
    /// What the NPC has learnt about this goal's rules. It is stored with the NPC, since it outlasts a pursuit.
    #[serde(skip)]
    pub(crate) experiences: Vec<Experience>,
}

impl PlannerMemory {
    pub(super) fn count(&self, atom: &Atom, key: &Instance) -> u8 {
        self.counts.get(key).map_or(atom.start, |count| *count).min(atom.max)
    }

    fn change(&mut self, atom: &Atom, key: Instance, adding: bool) {
        let old = self.count(atom, &key);
        let new = if adding { old.saturating_add(1).min(atom.max) } else { old.saturating_sub(1) };
        if new == atom.start {
            self.counts.remove(&key);
        } else {
            self.counts.insert(key, new);
        }
    }

    /// Drops what it knows of those who are gone. With `as_nobody`, for a model that has lost one of its own
    /// arguments, their atoms become nobody's instead: what a witness has said stays said.
    pub(crate) fn forget(&mut self, gone: &impl Fn(EntityId) -> bool, as_nobody: bool) {
        for (key, count) in self.counts.clone().iter().filter(|(key, _)| key.holds(gone)) {
            self.counts.remove(key);
            if as_nobody {
                let mut key = key.clone();
                key.forget(gone);
                let old = self.counts.or_default(key);
                *old = (*count).max(*old);
            }
        }
        self.set_aside.retain(|(rule, _)| !rule.holds(gone));
        self.failed.retain(|(rule, _)| !rule.holds(gone));
    }

    /// Gains and loses the atoms that follow this event. Returns whether there were any. `tries` is as for `EventBindings::fits`.
    pub(crate) fn hear<A>(
        &mut self,
        model: &Model<A>,
        args: &[Value],
        event: &Event,
        world: &World,
        tries: &mut usize,
    ) -> bool {
        let mut heard = false;
        for atom in &model.atoms {
            let bound: BoundValues = args.iter().cloned().map(Some).chain(atom.params.iter().map(|_| None)).collect();
            for (patterns, adding) in [(&atom.lost, false), (&atom.gained, true)] {
                let all_bindings =
                    patterns.iter().filter_map(|pattern| EventBindings::new(pattern, &atom.frame, event, world));
                for fit in all_bindings.flat_map(|bindings| bindings.fits(&bound, world, tries)) {
                    let args = fit[args.len()..].iter().flatten().map(Value::entity).collect();
                    self.change(atom, Instance { name: atom.name.clone(), args }, adding);
                    heard = true;
                }
            }
        }
        heard
    }

    pub(crate) fn put_aside(&mut self, rule: Instance, until: Time) {
        let again = self.failed.extract_if(.., |(other, _)| *other == rule).count() > 0;
        self.failed.push((rule.clone(), again));
        self.set_aside.push((rule, until));
        self.blanks = 0;
    }

    /// The rules that have failed twice running, from the one that was tried longest ago.
    pub(super) fn last_resorts(&self) -> impl Iterator<Item = &Instance> {
        self.failed.iter().filter(|(_, again)| *again).map(|(rule, _)| rule)
    }

    /// Takes back the rules whose time is up, and says when the next one's is.
    pub(crate) fn recall(&mut self, now: Time) -> Time {
        self.set_aside.retain(|(_, until)| *until > now);
        self.set_aside.iter().map(|(_, until)| *until).min().unwrap_or(Time::NEVER)
    }

    /// Whether to try again a rule that has changed nothing, as its model allows.
    pub(super) fn persists(&mut self) -> bool {
        self.blanks = self.blanks.saturating_add(1);
        self.blanks < TRIES
    }

    pub(super) fn progressed(&mut self, rule: &Instance) {
        self.failed.retain(|(other, _)| other != rule);
        self.blanks = 0;
    }

    /// Applies a rule whose action has succeeded to the atoms that are left to rules. Of the outcomes that fit what
    /// happened, one is drawn. Returns which, and whether it may have come to nothing, or `None` if no outcome fits.
    pub(super) fn conclude<A>(
        &mut self,
        model: &Model<A>,
        rule: &ModelRule<A>,
        frame: &[Value],
        ending: Option<&Name>,
        world: &World,
        rng: Rng,
    ) -> Option<(usize, bool)> {
        let mut eval = Eval::new(world, frame);
        // An outcome that names the scene's ending leaves no room for those that name none.
        let named = ending.filter(|_| rule.outcomes.iter().any(|outcome| outcome.ending.as_ref() == ending));
        let fitting = rule.outcomes.iter().filter(|outcome| {
            outcome.ending.as_ref() == named && outcome.condition.as_ref().is_none_or(|condition| eval.holds(condition))
        });
        let fitting: Vec<_> = fitting.collect();
        let weights: Vec<f64> = fitting.iter().map(|outcome| eval.score(&outcome.weight)).collect();
        let drawn = fitting.get(rng.and(self.blanks.into()).weighted(&weights).unwrap_or(0))?;
        let takes = rule.exchange.takes.iter().chain(&drawn.exchange.takes).map(|mention| (mention, false));
        let gives = rule.exchange.gives.iter().chain(&drawn.exchange.gives).map(|mention| (mention, true));
        for (mention, adding) in takes.chain(gives) {
            let atom = &model.atoms[mention.atom];
            if let (true, Ok(key)) = (atom.obeys_rules(adding), mention.key(&model.atoms, &mut eval)) {
                self.change(atom, key, adding);
            }
        }
        let blank = |exchange: &Exchange| exchange.takes.is_empty() && exchange.gives.is_empty();
        let number = rule.outcomes.iter().position(|outcome| std::ptr::eq(outcome, *drawn))?;
        Some((number, blank(&rule.exchange) && fitting.iter().any(|outcome| blank(&outcome.exchange))))
    }
}

/// A map as a list of pairs, since JSON's keys are text.
mod pairs {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Instance, OrdMap};

    pub(super) fn serialize<S: Serializer>(map: &OrdMap<Instance, u8>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<OrdMap<Instance, u8>, D::Error> {
        Ok(Vec::<(Instance, u8)>::deserialize(deserializer)?.into_iter().collect())
    }
}
