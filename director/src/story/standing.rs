use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use world_model::world::Field;
use world_model::{Cause, Damaged, Event, Name, Records, World};

use super::spec::{Story, Telling};
use crate::cue::frame;
use crate::ledger::{Entry, Ledger};
use crate::quota::Quota;

const MATCHES_IN_AN_INSTANT: u32 = 10_000;

/// The unfinished tellings of one story.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unfinished {
    digest: u64,
    tellings: Vec<Telling>,
    quota: Quota,
}

impl Entry for Unfinished {
    const KIND: &'static str = "story";
}

/// The `stories` of content, followed as events come.
#[derive(Clone, Default)]
pub(crate) struct Stories {
    pub(crate) ledger: Ledger<Unfinished>,
}

impl Stories {
    /// Forgets the tellings of stories that are gone or whose steps have changed.
    pub(crate) fn install(&mut self, stories: &BTreeMap<Name, Story>) {
        for name in self.ledger.names(|name, old| stories.get(name).is_none_or(|story| story.digest != old.digest)) {
            self.ledger.set(&name, None);
        }
    }

    pub(crate) fn hear(&mut self, stories: &BTreeMap<Name, Story>, event: &Event, world: &mut World) {
        if event.depth >= world.schema().settings.chain_limit {
            return;
        }
        for (name, story) in stories {
            if !story.hears(event, world) {
                continue;
            }
            let mut unfinished =
                Unfinished { digest: story.digest, ..self.ledger.get(name).cloned().unwrap_or_default() };
            // Cursors are no part of a world's state, so times are the marks here.
            for telling in story.follow(&mut unfinished.tellings, event, event.time.millis() as u64, world).finished {
                if unfinished.quota.take(world.now(), MATCHES_IN_AN_INSTANT) {
                    let frame = frame(&telling.bound, &story.params);
                    let news = Event::new("story_matched", Cause::Event(event.cursor)).at_depth(event.depth + 1);
                    let news = news.with("args", Field::Map(story.params.named(&frame).into()));
                    story.effects.announce(world, &frame, ("story", name), news);
                }
            }
            self.ledger.set(name, Some(unfinished));
        }
    }

    pub(crate) fn restore(records: &Records, stories: &BTreeMap<Name, Story>) -> Result<Self, Damaged> {
        let ledger = Ledger::<Unfinished>::restore(records)?;
        let fits = |story: &Story, unfinished: &Unfinished| unfinished.tellings.iter().all(|one| story.admits(one));
        match ledger.names(|name, unfinished| !stories.get(name).is_some_and(|story| fits(story, unfinished))).first() {
            Some(name) => Err(Damaged(format!("the state of story `{name}` does not fit its definition"))),
            None => Ok(Self { ledger }),
        }
    }
}
