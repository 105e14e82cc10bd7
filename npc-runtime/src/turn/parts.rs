//! Playing a part in a scene, and leaving it.

use std::sync::Arc;

use super::stop::WHOLE;
use super::{NodeStatus, TreeContext, Turn};
use crate::state::{Layers, PartChange, PartNotice, PartStage, PartState, TreeRun};

impl PartState {
    pub(super) fn context(&self) -> TreeContext {
        TreeContext {
            scene: Some(self.part.scene),
            chain: self.part.depth,
            has_deadline: true,
            ..TreeContext::at(Default::default())
        }
    }
}

impl Turn<'_> {
    pub(super) fn tell(&mut self, playing: &PartState, news: PartChange) {
        self.shared.no_turn_has_told = false;
        self.shared.notices.push(PartNotice { npc: self.me, scene: playing.part.scene, news });
    }

    /// Dismisses every part, because something higher has the NPC.
    pub(super) fn take_from_scenes(&mut self, layers: &mut Layers, reason: impl Fn() -> String) {
        for playing in layers.parts.iter_mut().filter(|playing| playing.is_in()) {
            playing.dismiss();
            self.tell(playing, PartChange::Taken(reason()));
        }
    }

    /// Goes on with a part. Returns whether it has left its scene.
    pub(super) fn play_part(&mut self, playing: &mut PartState) -> bool {
        loop {
            if !self.finish_tree(playing) {
                return false;
            }
            let next = match playing.presence {
                PartStage::In => playing.part.tree.take(),
                _ => playing.part.cleanup.take(),
            };
            let Some(tree) = next else {
                if !playing.is_in() {
                    self.tell(playing, PartChange::Left);
                }
                return !playing.is_in();
            };
            if !playing.is_in() {
                playing.presence = PartStage::Cleaning(self.now + self.world.schema().settings.cleanup_timeout);
            }
            playing.run = Some(TreeRun::new(&tree, self.me, playing.part.args.iter().cloned()));
        }
    }

    /// Goes on with the part's tree, or with stopping it. Returns whether none is left.
    fn finish_tree(&mut self, playing: &mut PartState) -> bool {
        let context = playing.context();
        let Some(run) = &mut playing.run else { return true };
        let mut news = None;
        if !playing.stopping {
            (self.cue, self.cue_moved, self.mark) = (playing.cue.take(), false, playing.part.mark.clone());
            let mut tick = self.enter(run, context);
            news = match tick.run() {
                NodeStatus::Running => None,
                NodeStatus::Success => Some(PartChange::Succeeded),
                NodeStatus::Failure => {
                    let failure = Arc::new(tick.failure());
                    Some(PartChange::Failed(self.body.failure.insert(failure).reason.clone()))
                }
            };
            playing.cue = self.cue.take();
            playing.stopping =
                news.is_none() && matches!(playing.presence, PartStage::Cleaning(until) if !self.waits_for(until));
        }
        let over = news.is_some() || (playing.stopping && self.enter(run, context).stop(WHOLE));
        if std::mem::take(&mut self.cue_moved) {
            self.tell(playing, PartChange::Cue);
        }
        if let Some(news) = news.filter(|_| playing.is_in()) {
            self.tell(playing, news);
        }
        if over {
            (playing.run, playing.stopping) = (None, false);
        }
        over
    }
}
