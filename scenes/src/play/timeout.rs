//! When a scene has run too long. A default time-out is put off while the scene is in a wait that will end by itself.

use npc_runtime::MOST_PATIENT_LAPS;
use world_model::{Eval, Reads, Time};

use super::{SceneContext, SceneFlow};
use crate::spec::{Destination, Phase, Situation, Transition};
use crate::state::{Scene, SceneEnd};

/// Ends what no loop accounts for, such as a reactive node that starts its waits over for ever.
const MOST_EXTENSIONS: u32 = 1_000;

impl Situation {
    /// The phases that follow one when time passes, with nothing from outside.
    fn successors(&self, index: usize) -> impl Iterator<Item = usize> {
        let phase = &self.phases[index];
        let timed = phase.exits.iter().filter(|exit| exit.event.is_none() && exit.way.condition.is_none());
        let ways = phase.next.iter().map(|branch| &branch.way).chain(timed.map(|exit| &exit.way));
        let named = ways.filter_map(|way| if let Some(Destination::Phase(to)) = way.to { Some(to) } else { None });
        named.chain(Some(index + 1).filter(|next| phase.may_fall_through() && *next < self.phases.len()))
    }

    fn reached_from(&self, index: usize) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.phases.len()], vec![index]);
        while let Some(from) = open.pop() {
            open.extend(self.successors(from).filter(|to| !std::mem::replace(&mut reached[*to], true)));
        }
        reached
    }

    /// The phases of the loop that this one lies on. None if it lies on none.
    fn loop_of(&self, index: usize) -> Vec<usize> {
        let reached = self.reached_from(index);
        (0..reached.len()).filter(|other| reached[*other] && self.reached_from(*other)[index]).collect()
    }
}

impl Phase {
    fn may_fall_through(&self) -> bool {
        !self.stay && self.next.iter().all(|branch| branch.way.condition.is_some())
    }

    /// Those that need no event.
    fn ways(&self) -> impl Iterator<Item = &Transition> {
        let exits = self.exits.iter().filter(|exit| exit.event.is_none());
        self.next.iter().map(|branch| &branch.way).chain(exits.map(|exit| &exit.way))
    }
}

impl SceneContext<'_> {
    /// Aborts a scene whose time is up, or gives it more.
    pub(super) fn test_timeout(&mut self, scene: &mut Scene) -> SceneFlow {
        let now = self.world.now();
        if now < scene.deadline() {
            return Ok(());
        }
        if let Some(slack) = scene.situation.slack {
            // Between one wait and the next it would look stuck.
            if scene.progress.playing.iter().any(|npc| self.brains.is_due(*npc, now)) {
                self.scenes.inbox.to(scene.number);
                return Ok(());
            }
            if scene.progress.extensions >= MOST_EXTENSIONS {
                return Err(SceneEnd::abort(
                    "timeout",
                    format!("its default time-out was put off {MOST_EXTENSIONS} times"),
                ));
            }
            if let Some(end) = self.wait_ends(scene) {
                scene.progress.extensions += 1;
                scene.progress.extended = Some(end.max(now) + slack);
                return Ok(());
            }
        }
        Err(SceneEnd::abort("timeout", format!("it ran for {}", now - scene.progress.started)))
    }

    /// When the longest of its waits ends, if it has any that count.
    fn wait_ends(&self, scene: &mut Scene) -> Option<Time> {
        let (situation, now) = (scene.situation.clone(), self.world.now());
        let is_getting_on = self.is_getting_on(scene);
        let (mut end, mut has_exit) = (None, false);
        for exit in situation.exits_in(scene.progress.phase).filter(|exit| is_getting_on || !exit.of_phase) {
            has_exit |= exit.event.is_none() && exit.way.condition.is_some();
            end = end.max(Some(exit.opens(scene)).filter(|opens| *opens > now));
            let progress = &mut scene.progress;
            // Only once, or a condition that comes and goes would keep it for ever.
            if let Some(since) = progress.since.get(&exit.path).filter(|since| **since + exit.lasting > now)
                && !progress.awaited.contains(&exit.path)
            {
                end = end.max(Some(*since + exit.lasting));
                progress.awaited.push(exit.path.clone());
            }
        }
        let players = scene.progress.playing.iter().filter(|npc| is_getting_on && !scene.progress.late.contains(npc));
        players.map(|npc| self.brains.wait_ends(self.world, *npc, scene.number, has_exit)).fold(end, Option::max)
    }

    /// False in a later lap of a loop of phases that cannot bring about its own end.
    fn is_getting_on(&self, scene: &Scene) -> bool {
        let (situation, progress) = (&scene.situation, &scene.progress);
        let laps = progress.returns.get(&progress.phase).copied().unwrap_or(0);
        if laps == 0 || laps >= MOST_PATIENT_LAPS {
            return laps == 0;
        }
        let within = situation.loop_of(progress.phase);
        let phases = || within.iter().map(|index| &situation.phases[*index]);
        let general = situation.exits.iter().filter(|exit| exit.event.is_none()).map(|exit| &exit.way);
        let ways: Vec<_> = phases().flat_map(Phase::ways).chain(general).collect();
        let leads_out = |way: &&Transition| !matches!(way.to, Some(Destination::Phase(to)) if within.contains(&to));
        let falls_out = |index: &usize| situation.phases[*index].may_fall_through() && !within.contains(&(index + 1));
        let can_end = ways.iter().any(leads_out) || within.iter().any(falls_out);

        let mut reads = Reads::default();
        for condition in ways.iter().filter_map(|way| way.condition.as_ref()) {
            Eval::new(self.world, &[]).on(scene.number).recording(&mut reads).holds(condition);
        }
        let changes = |phase: &Phase| {
            !phase.effects.is_empty()
                || phase.next.iter().any(|branch| branch.weight.is_some())
                || phase.trees.iter().flatten().any(|tree| tree.has_statements())
        };
        let varies = reads.clock || phases().any(changes) || ways.iter().any(|way| !way.effects.is_empty());
        // With no such loop, it was something from outside that brought it back.
        within.is_empty() || (can_end && varies)
    }
}
