//! What each entity believes: facts, and where others were last seen.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::undo::Undo;
use super::{Aspect, Expiry, World};
use crate::base::{Column, EntityId, EntitySet, Name, OrdSet, Pos, Time};
use crate::document::forms::{Position, Share, Word};
use crate::document::{Diagnostics, Keys, Node};

/// One thing believed. Its confidence falls evenly, by 1 in each `fade`, and at 0 it is forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Belief {
    pub about: EntityId,
    /// Who told it; the believer itself if it saw; or nobody.
    pub source: EntityId,
    /// When it was learnt.
    pub time: Time,
    /// As it was at `time`.
    pub confidence: f64,
    pub pos: Option<Pos>,
    pub fade: Time,
}

impl Belief {
    pub fn confidence_at(&self, now: Time) -> f64 {
        (self.confidence - (now - self.time).seconds() / self.fade.seconds()).max(0.0)
    }

    fn expires(&self) -> Time {
        self.time + Time::from_seconds(self.confidence * self.fade.seconds()).max(Time::TICK)
    }
}

/// A belief as content and the game give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BeliefSpec {
    /// A fact, or an entity whose position is known.
    pub about: Name,
    /// From 0 to 1. Default 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Who told it. Left out, the believer saw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    /// Where it is believed to be. Left out, where it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pos: Option<Pos>,
}

crate::keys! {
    pub struct BeliefKeys {
        /// A fact, or an entity whose position is known.
        about!: Word,
        /// From 0 to 1. Default 1.
        confidence: Share,
        /// Who told it. Left out, the believer saw it.
        source: Word,
        /// Where it is believed to be. Left out, where it is.
        pos: Position,
    }
}

impl BeliefSpec {
    pub(super) fn read(node: &Node, diags: &mut Diagnostics) -> Self {
        if node.is_map() {
            return BeliefKeys::of(node, diags).into();
        }
        Self { about: node.name(diags).unwrap_or_default(), confidence: None, source: None, pos: None }
    }
}

impl From<BeliefKeys<'_>> for BeliefSpec {
    fn from(BeliefKeys { about, confidence, source, pos, .. }: BeliefKeys) -> Self {
        Self { about: about.unwrap_or_default(), confidence, source, pos }
    }
}

#[derive(Clone, Default)]
pub(super) struct Beliefs {
    held: Column<Vec<Belief>>,
    believers: Column<Vec<EntityId>>,
    /// The source, the believer and the subject of each belief that was told.
    told: OrdSet<(EntityId, EntityId, EntityId)>,
    count: usize,
}

impl Beliefs {
    pub(super) fn forget(&mut self, departed: &EntitySet, known: &EntitySet) {
        self.held.forget(departed, known);
        self.believers.forget(departed, known);
    }
}

impl World {
    pub(super) fn belief_count(&self) -> usize {
        self.beliefs.count
    }

    /// In the creation order of what they are about.
    pub fn beliefs(&self, believer: EntityId) -> &[Belief] {
        self.beliefs.held.get(believer)
    }

    pub fn belief(&self, believer: EntityId, about: EntityId) -> Option<&Belief> {
        let beliefs = self.beliefs(believer);
        beliefs.binary_search_by_key(&about, |belief| belief.about).ok().map(|at| &beliefs[at])
    }

    /// In creation order.
    pub fn believers(&self, about: EntityId) -> &[EntityId] {
        self.beliefs.believers.get(about)
    }

    /// Replaces what `believer` holds about something. Past its `memory`, it drops its faintest belief, the oldest among equals.
    pub fn learn(&mut self, believer: EntityId, about: EntityId, source: EntityId, confidence: f64, pos: Option<Pos>) {
        if !self.exists(believer) || !self.exists(about) {
            return;
        }
        let (profile, settings, now) = (self.profile(believer), &self.schema.settings, self.now);
        let (memory, fade) = (profile.memory.unwrap_or(settings.memory), profile.fade.unwrap_or(settings.fade));
        let belief = Belief { about, source, time: now, confidence: confidence.min(1.0), pos, fade };
        self.set_belief(believer, about, Some(belief).filter(|_| confidence > 0.0));
        while let Some(faintest) =
            Some(self.beliefs(believer)).filter(|beliefs| beliefs.len() > memory).and_then(|beliefs| {
                beliefs
                    .iter()
                    .min_by(|a, b| a.confidence_at(now).total_cmp(&b.confidence_at(now)).then(a.time.cmp(&b.time)))
            })
        {
            self.forget(believer, faintest.about);
        }
    }

    pub(super) fn learn_spec(&mut self, believer: EntityId, spec: &BeliefSpec) {
        let Some(about) = self.find(&spec.about) else { return };
        let source = spec.source.as_ref().map_or(believer, |source| self.number(source).unwrap_or_default());
        self.learn(believer, about, source, spec.confidence.unwrap_or(1.0), spec.pos.or(self.pos(about)));
    }

    /// Passes a belief on with `share` of its confidence, unless the listener is already as sure and, where it is
    /// about a position, as up to date. Returns false if the teller does not hold it.
    pub fn tell(&mut self, teller: EntityId, listener: EntityId, about: EntityId, share: f64) -> bool {
        let Some(told) = self.belief(teller, about).copied() else { return false };
        let confidence = told.confidence_at(self.now) * share;
        let keeps =
            |own: &Belief| own.confidence_at(self.now) >= confidence && (own.pos == told.pos || own.time >= told.time);
        if !self.belief(listener, about).is_some_and(keeps) {
            self.learn(listener, about, teller, confidence, told.pos);
        }
        true
    }

    pub fn forget(&mut self, believer: EntityId, about: EntityId) {
        self.set_belief(believer, about, None);
    }

    pub(super) fn set_belief(&mut self, believer: EntityId, about: EntityId, belief: Option<Belief>) {
        let before = self.belief(believer, about).copied();
        if before == belief {
            return;
        }
        let (held, believers) = (self.beliefs.held.get_mut(believer), self.beliefs.believers.get_mut(about));
        let (at, place) =
            (held.partition_point(|other| other.about < about), believers.partition_point(|other| *other < believer));
        let replaced = usize::from(before.is_some());
        held.splice(at..at + replaced, belief);
        believers.splice(place..place + replaced, belief.map(|_| believer));
        self.beliefs.count = self.beliefs.count + usize::from(belief.is_some()) - usize::from(before.is_some());
        let told = |belief: Belief| (belief.source != believer).then_some((belief.source, believer, about));
        before.and_then(told).map(|key| self.beliefs.told.remove(&key));
        self.beliefs.told.extend(belief.and_then(told));
        let [was, is] = [before, belief].map(|belief| belief.map_or(Time::NEVER, |belief| belief.expires()));
        self.expiries.shift(Expiry::Belief(believer, about), was, is);
        self.dirty.beliefs.mark((believer, about));
        self.touch(believer, Aspect::BELIEFS);
        self.touch(about, Aspect::BELIEVERS);
        self.remember(|| Undo::Belief(believer, about, before));
    }

    pub(super) fn forget_all(&mut self, entity: EntityId) {
        while let Some(belief) = self.beliefs(entity).last() {
            self.forget(entity, belief.about);
        }
        while let Some(believer) = self.believers(entity).last() {
            self.forget(*believer, entity);
        }
        let (first, last) = (EntityId::from_index(0), EntityId::NOBODY);
        for (_, believer, about) in
            self.beliefs.told.range((entity, first, first)..=(entity, last, last)).copied().collect::<Vec<_>>()
        {
            self.set_belief(
                believer,
                about,
                self.belief(believer, about).map(|belief| Belief { source: EntityId::NOBODY, ..*belief }),
            );
        }
    }
}
