//! Leaving nothing behind of the entities that a game has made and removed.

use crate::Stage;

impl Stage {
    /// For an instant that has come to rest.
    pub(crate) fn let_go(&mut self) {
        if let Some(departed) = self.world.let_go(self.posted_content.named()) {
            self.brains.let_go(&self.world, &departed.entities);
            self.scenes.let_go(&self.world, &departed);
        }
    }

    /// For the end of a write, once its changed assignments have been gathered.
    pub(crate) fn trim_former_ids(&mut self) {
        if self.world.has_ids_to_trim() {
            let mut shown = self.client_sync.recent_departures(&self.world);
            self.client_sync.add_shown(&mut shown);
            self.brains.add_shown(&mut shown);
            self.scenes.add_shown(&mut shown);
            self.world.trim_former_ids(shown);
        }
    }
}
