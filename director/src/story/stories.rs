use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use world_model::world::Field;
use world_model::{Cause, Damaged, EntityId, Event, Name, Records, Rows, Stored, Table, World};

use super::Story;
use super::partial::{PartialMatch, PartialMatches};
use crate::event_bindings::frame;
use crate::frame::present;
use crate::quota::Quota;
use crate::store::{read_owned, write_owned};

const KIND: &str = "story";
const MATCH_KIND: &str = "story-match";

/// How many bindings one story may try in an instant for events that were set off by others in that instant. Stories
/// that feed each other could otherwise multiply at every link of the chain.
fn most_chained(world: &World) -> u32 {
    u32::try_from(100_000 + 10 * world.everyone().len()).unwrap_or(u32::MAX)
}

/// What is kept of a story beside its partial matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct StoryState {
    digest: u64,

    quota: Quota,
}

/// The `stories` of content, followed as events come.
#[derive(Clone, Default)]
pub(crate) struct Stories {
    states: Table<Name, StoryState>,
    open: BTreeMap<Name, PartialMatches>,
}

impl Stories {
    /// Forgets the partial matches of stories that are gone or whose steps have changed.
    pub(crate) fn install(&mut self, stories: &BTreeMap<Name, Story>) {
        for name in self.states.keys_where(|name, old| stories.get(name).is_none_or(|story| story.digest != old.digest))
        {
            self.states.set(&name, None);
            self.open.get_mut(&name).map(PartialMatches::clear);
        }
    }

    /// Adds to `missing` the removed entities that the event has put into partial matches.
    pub(crate) fn hear(
        &mut self,
        stories: &BTreeMap<Name, Story>,
        event: &Event,
        world: &mut World,
        missing: &mut Vec<EntityId>,
    ) {
        let (now, chain_limit, most) = (world.now(), world.schema().settings.chain_limit, most_chained(world));
        for (name, story) in stories {
            if !story.hears(event, world) {
                continue;
            }
            let mut state = StoryState { digest: story.digest, ..self.states.get(name).cloned().unwrap_or_default() };
            let open = self.open.entry(name.clone()).or_default();
            let (mut finished, mut limit) = (Vec::new(), None);
            if event.depth == 0 || state.quota.take(now, most) {
                // Cursors are no part of a world's state, so times are the marks here.
                let progress = story.follow(open, event, event.time.millis() as u64, world);
                if event.depth > 0 {
                    state.quota.add(progress.work);
                }
                missing.extend(progress.missing);
                (finished, limit) = (progress.finished, progress.limit.map(|detail| ("matches", detail)));
            } else {
                limit.replace((
                    "chain",
                    format!("events that set each other off could fit it in more than {most} ways"),
                ));
            }
            if event.depth >= chain_limit && !finished.is_empty() {
                finished.clear();
                limit = Some(("chain", format!("it ends a chain that is longer than `chain_limit`, {chain_limit}")));
            }
            for partial in finished {
                let frame = frame(&partial.bound, &story.params);
                let news = Event::new("story_matched", Cause::Event(event.cursor)).at_depth(event.depth + 1);
                let news = news.with("args", Field::Map(story.params.named(&frame).into()));
                story.effects.announce(world, &present(&frame, world), ("story", name), news);
            }
            if let Some((kind, detail)) = limit {
                world.report_limit(kind, ("story", name), Cause::Event(event.cursor), detail);
            }
            self.states.set(name, Some(state));
        }
    }

    pub(crate) fn forget(&mut self, stories: &BTreeMap<Name, Story>, removed: &[EntityId]) {
        for (name, open) in &mut self.open {
            if let Some(story) = stories.get(name) {
                removed.iter().for_each(|entity| story.forget(open, *entity));
            }
        }
    }

    pub(crate) fn restore(records: &Records, stories: &BTreeMap<Name, Story>) -> Result<Self, Damaged> {
        let mut restored = Self::default();
        restored.states.read(KIND, records)?;
        for name in restored.states.keys() {
            let table = read_owned::<_, Arc<PartialMatch>>(MATCH_KIND, name, records)?;
            let story = stories.get(name).filter(|story| table.values().all(|partial| partial.fits(story)));
            let story =
                story.ok_or_else(|| Damaged(format!("the state of story `{name}` does not fit its definition")))?;
            restored.open.insert(name.clone(), PartialMatches::new(table, story));
        }
        Ok(restored)
    }
}

impl Stored for Stories {
    fn write(&self, rows: Rows, records: &mut Records) {
        self.states.write(KIND, rows, records);
        self.open.iter().for_each(|(name, open)| write_owned(&open.table, MATCH_KIND, name, rows, records));
    }

    fn mark_clean(&mut self) {
        self.states.mark_clean();
        self.open.retain(|_, open| !open.table.is_empty());
        self.open.values_mut().for_each(|open| open.table.mark_clean());
    }
}
