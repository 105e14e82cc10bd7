//! Lets frame steps change a world in place. Copying all that a step touches would add a third to its time, so instead
//! an older copy is kept with the steps since, and a step that panics is undone by playing those again.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use stage::Stage;

/// A new copy is taken after so many steps, or so many bytes of them.
const MOST_STEPS: usize = 256;
const MOST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct Replay {
    copy: Option<Stage>,
    steps: Vec<Box<[u8]>>,
    bytes: usize,
    /// Freeing a copy takes several frames' time in a large world.
    freeing: Option<JoinHandle<()>>,
}

impl Replay {
    /// To be called before a step in place.
    pub fn prepare(&mut self, stage: &Stage) {
        if self.steps.len() >= MOST_STEPS || self.bytes >= MOST_BYTES {
            self.clear();
        }
        self.copy.get_or_insert_with(|| stage.clone());
    }

    /// Notes a step that has ended well.
    pub fn add(&mut self, step: &[u8]) {
        self.bytes += step.len();
        self.steps.push(step.into());
    }

    /// The world as it was after the last step that was added.
    pub fn rebuild(&self, mut play: impl FnMut(&mut Stage, &[u8])) -> Option<Arc<Stage>> {
        let mut stage = self.copy.clone()?;
        self.steps.iter().for_each(|step| play(&mut stage, step));
        Some(Arc::new(stage))
    }

    /// To be called after any other write.
    pub fn clear(&mut self) {
        let old = (self.copy.take(), std::mem::take(&mut self.steps));
        if std::mem::take(&mut self.bytes) > 0 {
            self.finish_freeing();
            // With no thread to be had, it is freed here.
            self.freeing = thread::Builder::new().spawn(move || drop(old)).ok();
        }
    }

    fn finish_freeing(&mut self) {
        self.freeing.take().map(JoinHandle::join);
    }
}

/// A game may unload the library once its worlds are freed.
impl Drop for Replay {
    fn drop(&mut self) {
        self.finish_freeing();
    }
}
