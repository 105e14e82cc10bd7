use serde::Serialize;
use utoipa::ToSchema;
use world_model::{Json, World};

use super::Story;
use super::partial::PartialMatches;
use crate::event_bindings::frame;
use crate::frame::to_json;

/// How many bindings may be tried in all.
const BUDGET: usize = 5_000_000;

/// One occurrence of a story in the log.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct StoryMatch {
    /// The value of each of the story's `params`.
    #[schema(value_type = std::collections::BTreeMap<String, world_model::world::Literal>)]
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
    /// The cursor after which it looked. It is later than was asked if the log has lost its beginning.
    pub after: u64,
    /// False if the log no longer has all the events asked for, or `limit` or a bound on work cut the answer short.
    pub complete: bool,
}

impl Story {
    /// Looks for it among the logged events after a cursor.
    pub fn sift(&self, world: &World, after: u64, limit: usize) -> Sifted {
        let (mut open, mut work, floor) = (PartialMatches::default(), 0_usize, world.log().floor());
        let mut sifted = Sifted { matches: Vec::new(), after: after.max(floor), complete: after >= floor };
        for event in world.log().after(after).filter(|event| self.hears(event, world)) {
            let progress = self.follow(&mut open, event, event.cursor, world);
            sifted.complete &= progress.limit.is_none();
            work = work.saturating_add(progress.work);
            sifted.matches.extend(progress.finished.into_iter().take(limit.saturating_add(1)).map(|found| {
                StoryMatch {
                    args: to_json(&self.params.named(&frame(&found.bound, &self.params)), world),
                    events: found.marks,
                    began: found.began.seconds(),
                    ended: event.time.seconds(),
                }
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
