//! What cooldowns and limits have counted, carried from one edition of a situation to the next and over its absence.

use std::collections::BTreeMap;

use world_model::world::Tally;
use world_model::{Time, World};

use super::rule_record::RuleRecord;
use super::starts_page::CountedEntities;
use super::{PacingKey, Scenes};
use crate::spec::{CountedBy, MAX_TIMES, PacingRule, Situation, SituationLibrary, namesake};

/// For each set of entities, the times of its starts, oldest first.
type Starts = BTreeMap<CountedEntities, Vec<Time>>;

/// Adds one source's starts to those of others, which may have seen the same ones.
fn merge(starts: &mut Starts, source: Starts) {
    for (whom, times) in source {
        let known = starts.entry(whom).or_default();
        let at = |times: &[Time], time| times.partition_point(|t| *t <= time) - times.partition_point(|t| *t < time);
        let same_time = times.chunk_by(|a, b| a == b);
        let new: Vec<_> = same_time.flat_map(|same| same.iter().skip(at(known, same[0])).copied()).collect();
        known.extend(new);
        known.sort_unstable();
    }
}

/// History knows how many starts there were, and when the last one was.
fn add_history(starts: &mut Starts, whom: CountedEntities, tally: Tally, window: Time) {
    let known = starts.entry(whom).or_default();
    if known.last().is_none_or(|last| *last < tally.last) {
        known.push(tally.last);
    }
    if window == Time::NEVER {
        let missing = (tally.times.min(MAX_TIMES as u64) as usize).saturating_sub(known.len());
        known.splice(0..0, std::iter::repeat_n(Time::ZERO, missing));
    }
}

impl Scenes {
    /// Gives each new or changed rule the starts that it would have counted, and keeps those of the rules that go.
    pub(super) fn carry_over(&mut self, world: &World, situation_library: &SituationLibrary) {
        let (before, after) = (RuleRecord::all_in(&self.situation_library), RuleRecord::all_in(situation_library));
        if before == after {
            return;
        }
        let mut known = before.clone();
        known.extend(self.start_history.retired.iter().map(|(id, record)| (*id, record.clone())));
        let mut inherited = Vec::new();
        for (id, record) in after.iter().filter(|(id, record)| before.get(id) != Some(record)) {
            let Some(situation) = situation_library.situation(&record.situation) else { continue };
            let earlier: Vec<_> = known.iter().filter(|(_, old)| old.situation == record.situation).collect();
            let mut starts = Starts::new();
            for (old_id, old) in &earlier {
                merge(&mut starts, self.starts_as(**old_id, old, *id, record));
            }
            self.recall(world, situation, record, &mut starts);
            inherited.push((*id, starts));
        }
        for (id, starts) in inherited {
            let all = starts.into_iter().flat_map(|(whom, times)| times.into_iter().map(move |at| (at, whom.clone())));
            self.start_history.replace(id, all.filter(|(at, _)| *at + after[&id].window > world.now()).collect());
        }
        for (id, mut record) in known {
            if after.contains_key(&id) || !self.start_history.has_starts(id) {
                self.start_history.retired.remove(&id);
                continue;
            }
            // So that it follows one renaming after another.
            if let Some(roles) = situation_library.situation(&record.situation).map(|situation| situation.role_names())
                && let Some(counted) = record.counted_among(roles)
            {
                (record.roles, record.counted) = (roles.to_vec(), counted);
            }
            if self.start_history.retired.get(&id) != Some(&record) {
                self.start_history.retired.insert(id, record);
            }
        }
        self.start_history.review(&situation_library.windows);
        self.start_history.expire(world.now());
    }

    /// Those of an earlier rule's starts that a later rule would have counted.
    fn starts_as(&self, old_id: u64, old: &RuleRecord, id: u64, new: &RuleRecord) -> Starts {
        let counted = old.counted_among(&new.roles);
        let (for_all, applies) = match (&counted, &new.counted) {
            (Some(CountedBy::All | CountedBy::Per(_)), CountedBy::All) => (true, true),
            (Some(CountedBy::Each(old)), CountedBy::Each(new)) => (false, old.iter().all(|role| new.contains(role))),
            (Some(CountedBy::Per(old)), CountedBy::Per(new)) => (false, old == new),
            _ => (false, false),
        };
        let mut starts = Starts::new();
        for (time, whom) in self.start_history.all_starts(old_id).filter(|_| applies || old_id == id) {
            starts.entry(if for_all { CountedEntities::new() } else { whom }).or_default().push(time);
        }
        starts
    }

    /// Adds the starts that no rule was there to count, as far as the world's history has them.
    fn recall(&self, world: &World, situation: &Situation, record: &RuleRecord, starts: &mut Starts) {
        let (name, window) = (&situation.name, record.window);
        // A quiet situation has no history.
        let started = self.try_schedule.states.get(name).map_or(0, |state| state.tally.started);
        let whole = world.tally(name).unwrap_or_default();
        let whole = Tally { times: whole.times.max(started), ..whole };
        if whole.times == 0 || whole.last + window <= world.now() {
            return;
        }
        let all_roles = situation.pattern.roles();
        match &record.counted {
            CountedBy::All => add_history(starts, CountedEntities::new(), whole, window),
            CountedBy::Each(roles) => {
                let labels: Vec<_> = match roles.len() == all_roles.len() {
                    true => vec![name],
                    false => roles.iter().map(|role| &situation.role_labels[*role]).collect(),
                };
                let sum = |a: Tally, b: Tally| Tally { times: a.times + b.times, last: a.last.max(b.last) };
                for entity in world.everyone().iter() {
                    if let Some(tally) = labels.iter().filter_map(|label| world.tally_for(entity, label)).reduce(sum) {
                        add_history(starts, [entity][..].into(), tally, window);
                    }
                }
            }
            // Partners tell of a set only where it is a pair and the whole cast.
            CountedBy::Per(roles)
                if roles.len() == all_roles.len()
                    && all_roles.iter().all(|role| role.min == role.max)
                    && all_roles.iter().map(|role| role.max).sum::<usize>() == 2 =>
            {
                for entity in world.everyone().iter() {
                    for partner in world.partners(entity, name).into_iter().filter(|partner| entity < *partner) {
                        let tally = world.tally_with(entity, name, partner).unwrap_or_default();
                        add_history(starts, [entity, partner][..].into(), tally, window);
                    }
                }
            }
            CountedBy::Per(_) => {}
        }
    }

    /// Counts a member's entry under the `each` rules of its scene's edition, and of the present one if that differs.
    pub(crate) fn charge_member(
        &mut self,
        situation: &Situation,
        role: usize,
        member: world_model::EntityId,
        now: Time,
    ) {
        let counts = |rule: &PacingRule, role| matches!(&rule.counted, CountedBy::Each(roles) if roles.contains(&role));
        let own = situation.rules.iter().filter(|rule| counts(rule, role));
        let mut rules: smallvec::SmallVec<[u64; 2]> = own.map(|rule| rule.id).collect();
        if let Some(present) =
            self.situation_library.situation(&situation.name).filter(|now| now.source != situation.source)
            && let Some(role) = namesake(situation.role_names(), role, present.role_names())
        {
            rules.extend(present.rules.iter().filter(|rule| counts(rule, role)).map(|rule| rule.id));
            rules.sort_unstable();
            rules.dedup();
        }
        rules.into_iter().for_each(|rule| self.start_history.charge(PacingKey(rule, [member][..].into()), now));
    }
}
