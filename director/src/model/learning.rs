//! What an NPC has learnt about a goal's rules. The designer's figures count as a few tries of its own, and its real tries
//! fade, so that it comes back to them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use world_model::{Eval, Name, Time, Value, World};

use super::Model;
use super::instance::Instance;
use super::rule::Learning;

/// All of one NPC's.
pub(crate) type Experiences = Arc<[Experience]>;

/// One NPC's tries of one rule, with the same arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Experience {
    pub(crate) goal: Name,
    pub(super) rule: Instance,
    /// How many had each outcome, and last how many failed, as these stood at `since`.
    counts: Vec<f64>,
    /// What they cost together.
    efforts: f64,
    since: Time,
}

/// What an NPC has met with one rule of a goal. Older tries count for less.
#[derive(Debug, Serialize, ToSchema)]
pub struct LearntView {
    pub goal: Name,
    pub rule: String,
    pub tries: f64,
    /// The chance that it works, as the NPC now plans with it.
    pub chance: f64,
    /// The share of the tries that had each outcome.
    pub outcomes: Vec<f64>,
    /// What a try has cost on average, if the rule learns that.
    pub effort: Option<f64>,
}

impl Experience {
    /// The share of its tries that still counts, and its rule's learning. `None` if an edit has changed the rule.
    fn left<'m, A>(&self, model: &'m Model<A>, now: Time) -> Option<(f64, &'m Learning)> {
        let (rule, _) = model.action(&self.rule).filter(|(rule, _)| rule.outcomes.len() + 1 == self.counts.len())?;
        rule.learning.as_ref().map(|learning| ((now - self.since).decay(learning.half_life), learning))
    }

    fn tries(&self) -> f64 {
        self.counts.iter().sum()
    }

    /// Adds a try, which has had the outcome of this number or else failed. An NPC whose memory is full forgets the rule
    /// that it tried longest ago.
    pub(crate) fn record<A>(
        all: &mut Experiences,
        (goal, model): (&Name, &Model<A>),
        (key, args): (&Instance, &[Value]),
        (outcome, took): (Option<usize>, Time),
        world: &World,
    ) -> Option<()> {
        let ((rule, _), now) = (model.action(key)?, world.now());
        let (learning, mut kept) = (rule.learning.as_ref()?, all.to_vec());
        let old = kept.extract_if(.., |one| one.goal == *goal && one.rule == *key).last();
        let (mut counts, mut efforts) = (vec![0.0; rule.outcomes.len() + 1], 0.0);
        if let Some((old, (left, _))) = old.as_ref().and_then(|old| Some((old, old.left(model, now)?))) {
            (counts, efforts) = (old.counts.iter().map(|count| count * left).collect(), old.efforts * left);
        }
        counts[outcome.unwrap_or(rule.outcomes.len())] += 1.0;
        let frame = [key.frame(args), vec![Value::Number(took.seconds())]].concat();
        efforts +=
            learning.effort.as_ref().map_or(0.0, |effort| Eval::new(world, &frame).score(effort).clamp(0.0, 1e12));
        kept.push(Self { goal: goal.clone(), rule: key.clone(), counts, efforts, since: now });
        *all = kept[kept.len().saturating_sub(world.memory(args[0].entity()))..].into();
        Some(())
    }

    /// Moves the designer's weights and effort towards what happened, and gives the weight of failing.
    pub(super) fn adjust<A>(&self, model: &Model<A>, weights: &mut [f64], effort: &mut f64, now: Time) -> Option<f64> {
        let ((left, learning), total) = (self.left(model, now)?, weights.iter().sum::<f64>());
        (total > 0.0).then_some(())?;
        for (weight, count) in weights.iter_mut().zip(&self.counts) {
            *weight = learning.trust * *weight / total + count * left;
        }
        if learning.effort.is_some() {
            *effort = (learning.trust * *effort + self.efforts * left) / (learning.trust + self.tries() * left);
        }
        self.counts.last().map(|failures| failures * left)
    }

    pub(crate) fn view<A>(&self, model: &Model<A>, world: &World) -> Option<LearntView> {
        let ((left, learning), (failures, outcomes)) = (self.left(model, world.now())?, self.counts.split_last()?);
        Some(LearntView {
            goal: self.goal.clone(),
            rule: self.rule.label(world),
            tries: self.tries() * left,
            chance: 1.0 - failures * left / (learning.trust + self.tries() * left),
            outcomes: outcomes.iter().map(|count| count / self.tries()).collect(),
            effort: learning.effort.as_ref().map(|_| self.efforts / self.tries()),
        })
    }
}
