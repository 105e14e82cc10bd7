use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, World};

use super::Story;
use crate::cue::frame;
use crate::frame::to_json;

/// How many times an event may be held against a telling.
const BUDGET: usize = 10_000_000;

/// One occurrence of a story in the log.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct StoryMatch {
    /// The value of each of the story's `params`.
    #[schema(value_type = Object)]
    pub args: Json,
    /// The cursor of each step's event.
    pub events: Vec<u64>,
    pub began: f64,
    pub ended: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Sifted {
    /// In the order in which they ended.
    pub matches: Vec<StoryMatch>,
    /// False if `limit` or a bound on work cut the answer short.
    pub complete: bool,
}

impl Story {
    /// Looks for it among the logged events after a cursor.
    pub fn sift(&self, world: &World, after: u64, limit: usize) -> Sifted {
        let (mut tellings, mut work, mut sifted) = (Vec::new(), 0, Sifted { matches: Vec::new(), complete: true });
        for event in world.log().after(after).filter(|event| self.hears(event, world)) {
            let progress = self.follow(&mut tellings, event, event.cursor, world);
            sifted.complete &= !progress.overflowed;
            work += tellings.len() + if progress.overflowed { BUDGET / 1_000 } else { 0 };
            sifted.matches.extend(progress.finished.into_iter().map(|telling| StoryMatch {
                args: to_json(&self.params.named(&frame(&telling.bound, &self.params)), world),
                events: telling.marks,
                began: telling.began.seconds(),
                ended: event.time.seconds(),
            }));
            if sifted.matches.len() > limit || work > BUDGET {
                sifted.matches.truncate(limit);
                sifted.complete = false;
                break;
            }
        }
        sifted
    }
}
