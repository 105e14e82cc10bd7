//! The scores of options that have a target, kept until something changes that they read. An NPC that knows of many
//! targets then weighs again only the one that has changed. Nothing here is stored, and nothing here changes a choice.

use rustc_hash::FxHashMap;
use world_model::base::Shared;
use world_model::{Column, EntityId, EntitySet, Journal, Reads, Topic, Watchers, World};

use crate::utility::Score;

/// The digest of a task's name, its place and its target.
pub(super) type ScoreKey = (u64, EntityId, EntityId);

#[derive(Clone)]
struct CachedScore {
    /// `None` once it is out of date.
    score: Option<Score>,
    reads: Reads,
    /// Whether it has been asked for since the last `prune`.
    wanted: bool,
}

#[derive(Clone, Default)]
pub(super) struct ScoreCache {
    by_npc: Column<Option<Shared<FxHashMap<ScoreKey, CachedScore>>>>,
    watchers: Watchers<(EntityId, ScoreKey)>,
    /// How many topics of the world's open journal have been taken in.
    heard: usize,
}

impl ScoreCache {
    /// For a journal that has been taken from the world.
    pub fn notice(&mut self, journal: &Journal) {
        let heard = std::mem::take(&mut self.heard);
        self.hear(journal.topics.get(heard..).unwrap_or_default());
    }

    fn hear(&mut self, topics: &[Topic]) {
        self.watchers.wake(topics, |(npc, key)| {
            if self.by_npc.get(*npc).as_ref().and_then(|all| all.get(key)?.score).is_some() {
                let all = Shared::make_mut(self.by_npc.get_mut(*npc).get_or_insert_default());
                all.entry(*key).and_modify(|cached| cached.score = None);
            }
        });
    }

    /// What `weigh` gives, which is only called if it might give something new. `reads` gets all that it depends on.
    pub fn score(
        &mut self,
        world: &World,
        npc: EntityId,
        key: ScoreKey,
        reads: &mut Reads,
        weigh: impl FnOnce(&mut Reads) -> Score,
    ) -> Score {
        // Someone who has chosen earlier in this instant may have changed the world already.
        let heard = std::mem::replace(&mut self.heard, world.news().len());
        self.hear(world.news().get(heard..).unwrap_or_default());
        let all = Shared::make_mut(self.by_npc.get_mut(npc).get_or_insert_default());
        let cached = all.entry(key).or_insert(CachedScore { score: None, reads: Reads::default(), wanted: true });
        let score = cached.score.unwrap_or_else(|| {
            let mut read = Reads::default();
            let score = weigh(&mut read);
            self.watchers.shift(&(npc, key), &cached.reads, &read);
            (cached.score, cached.reads) = ((!read.clock).then_some(score), read);
            score
        });
        cached.wanted = true;
        reads.merge(&cached.reads);
        score
    }

    /// Drops those of an NPC's that have not been asked for since the last time.
    pub fn prune(&mut self, npc: EntityId) {
        self.keep(npc, |cached| std::mem::take(&mut cached.wanted));
    }

    pub fn forget(&mut self, npc: EntityId) {
        self.keep(npc, |_| false);
    }

    pub fn let_go(&mut self, departed: &EntitySet, world: &World) {
        self.by_npc.forget(departed, world.known());
    }

    fn keep(&mut self, npc: EntityId, keeps: impl Fn(&mut CachedScore) -> bool) {
        if self.by_npc.get(npc).is_none() {
            return;
        }
        let all = Shared::make_mut(self.by_npc.get_mut(npc).get_or_insert_default());
        for (key, dropped) in all.extract_if(|_, cached| !keeps(cached)) {
            self.watchers.shift(&(npc, key), &dropped.reads, &Reads::default());
        }
        if all.is_empty() {
            self.by_npc.set(npc, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use world_model::{Eval, Place, Scope, Time, Type, Value, testing};

    use super::*;

    /// Ada weighs Bo and Cy by `weight`, after each of these changes. Gives whom she weighed, and the weights.
    fn weighings(weight: &str, changes: &[&dyn Fn(&mut World)]) -> Vec<(String, [f64; 2])> {
        let mut world = testing::world("{attributes: {coin: {type: number}}, entities: [{id: a}, {id: b}, {id: c}]}");
        let mut scope = Scope::new(world.schema());
        scope.bind("self", Type::Entity, Place::Slot(0)).bind("x", Type::Entity, Place::Slot(1));
        let weight = testing::sound(|diags| scope.number(&testing::yaml(weight), diags));
        let ([ada, targets @ ..], mut score_cache) = ([0, 1, 2].map(EntityId::from_index), ScoreCache::default());
        let after = |(round, change): (usize, &&dyn Fn(&mut World))| {
            change(&mut world);
            // It must make no difference whether the journal has been passed on yet.
            if round % 2 == 0 {
                score_cache.notice(&world.take_journal());
            }
            let mut weighed = String::new();
            let weights = targets.map(|target| {
                let weigh = |reads: &mut Reads| {
                    weighed += world.id(target);
                    let frame = [ada, target].map(Value::Entity);
                    Score { rank: 0.0, weight: Eval::new(&world, &frame).recording(reads).score(&weight) }
                };
                score_cache.score(&world, ada, (0, EntityId::NOBODY, target), &mut Reads::default(), weigh).weight
            });
            score_cache.prune(ada);
            (weighed, weights)
        };
        changes.iter().enumerate().map(after).collect()
    }

    fn pay(entity: usize, coin: f64) -> impl Fn(&mut World) {
        move |world| {
            let id = world.schema().attribute_id(&"coin".into()).unwrap();
            world.set_attr(EntityId::from_index(entity), id, Value::Number(coin));
        }
    }

    #[test]
    fn only_the_option_whose_target_changed_is_weighed_again() {
        let found = weighings("x.coin - self.coin", &[&|_| (), &|_| (), &pay(1, 5.0), &pay(2, 7.0), &pay(0, 1.0)]);
        let expected = [("bc", [0.0, 0.0]), ("", [0.0, 0.0]), ("b", [5.0, 0.0]), ("c", [5.0, 7.0]), ("bc", [4.0, 6.0])];
        assert_eq!(found, expected.map(|(weighed, weights)| (weighed.to_owned(), weights)));
    }

    #[test]
    fn an_option_that_reads_the_clock_is_always_weighed() {
        let found = weighings("x.coin + hour", &[&|_| (), &|world| world.advance_to(Time::HOUR)]);
        assert_eq!(found[1], ("bc".to_owned(), [1.0, 1.0]));
    }
}
