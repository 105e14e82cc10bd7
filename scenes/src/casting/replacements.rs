//! Finds more members for a scene that is running.

use npc_runtime::Brains;
use solver::{CastProblem, Status};
use world_model::{EntityId, World};

use super::{CastPurpose, LiveRules, problem};
use crate::spec::{Pins, Situation};
use crate::state::{CastMembers, Scene, Scenes, missing_from};

/// The given members, whose own conditions are not tested again. Only the `open` roles can get more.
fn beside<'a>(mut problem: CastProblem<'a>, members: &CastMembers, open: impl Fn(usize) -> bool) -> CastProblem<'a> {
    for (role, members) in members.iter().enumerate() {
        let mut kept: Vec<_> = members.iter().copied().filter(|member| *member != EntityId::NOBODY).collect();
        kept.sort_unstable();
        problem = if open(role) { problem.keep(role, &kept) } else { problem.close(role, &kept) };
    }
    problem.trust_kept()
}

impl Scenes {
    /// Puts someone in each place that holds `NOBODY`, or else asks `refuse` for the error.
    pub(crate) fn replacements<E>(
        &self,
        (world, brains): (&World, &Brains),
        scene: &Scene,
        mut members: CastMembers,
        pins: &Pins,
        budget: u64,
        refuse: impl FnOnce(&CastProblem, Status) -> E,
    ) -> Result<CastMembers, E> {
        let (situation, priority) = (&*scene.situation, scene.progress.priority);
        let live = LiveRules::new(self, world, situation, priority, CastPurpose::Recast(scene)).explained_by(brains);
        if let Some(promoted) = self.promoted(world, scene, &members, pins, budget) {
            return Ok(promoted);
        }
        let open = |role: usize| members[role].contains(&EntityId::NOBODY);
        let mut problem = beside(problem(situation, world, pins, Some(&live)), &members, open);
        for role in (0..members.len()).filter(|role| open(*role)) {
            problem = problem.resize(role, members[role].len(), members[role].len());
        }
        let cast = self.choose_one(world, &problem, budget).map_err(|status| refuse(&problem, status))?;
        for (places, cast) in members.iter_mut().zip(cast) {
            let newcomers = missing_from(&cast, places);
            let vacant = places.iter_mut().filter(|place| **place == EntityId::NOBODY);
            vacant.zip(newcomers).for_each(|(place, newcomer)| *place = newcomer);
        }
        Ok(members)
    }

    /// Fills the one vacant place of a role that is among a group from the rest of that group, if it can spare anybody.
    fn promoted(
        &self,
        world: &World,
        scene: &Scene,
        members: &CastMembers,
        pins: &Pins,
        budget: u64,
    ) -> Option<CastMembers> {
        let (situation, mut vacant) = (
            &*scene.situation,
            (0..members.len()).flat_map(|role| {
                members[role]
                    .iter()
                    .enumerate()
                    .filter(|(_, one)| **one == EntityId::NOBODY)
                    .map(move |(at, _)| (role, at))
            }),
        );
        let (role, at) = vacant.next().filter(|_| vacant.next().is_none())?;
        let group = situation.pattern.roles()[role]
            .among
            .filter(|group| members[*group].len() > situation.pattern.roles()[*group].min)?;
        let wanted = |one: &EntityId| {
            situation.pattern.roles()[role].takes(world, *one) && pins.values().flatten().all(|pin| pin == one)
        };
        let tried = members[group].iter().copied().filter(wanted).filter_map(|one| {
            let mut after = members.clone();
            after[group].retain(|other| *other != one);
            after[role][at] = one;
            let rest: CastMembers =
                after.iter().map(|all| all.iter().copied().filter(|other| *other != one).collect()).collect();
            let problem = beside(CastProblem::new(&situation.pattern, world), &rest, |other| other == role);
            let cast = solver::solve(
                &problem.resize(role, after[role].len(), after[role].len()).pin(role, one),
                solver::Mode::Any,
                budget,
            )
            .casts
            .pop()?;
            Some((cast.score, after))
        });
        tried.reduce(|best, other| if other.0 > best.0 { other } else { best }).map(|(_, after)| after)
    }

    /// The scene's members with all who can join it now, or else why nobody does.
    pub(crate) fn newcomers(&self, world: &World, scene: &Scene) -> Result<CastMembers, Status> {
        let (situation, priority) = (&*scene.situation, scene.progress.priority);
        self.room_for_members(world).map_err(|_| Status::Blocked)?;
        let live = LiveRules::new(self, world, situation, priority, CastPurpose::Join(scene));
        let open = |role: usize| scene.has_vacancy(situation.roles[role].holder.unwrap_or(role));
        let problem = beside(problem(situation, world, &Pins::new(), Some(&live)), &scene.members, open);
        let cast = self.choose_one(world, &problem, world.schema().settings.casting_budget)?;
        let mut members = scene.members.to_vec();
        for (members, cast) in members.iter_mut().zip(cast) {
            members.extend(missing_from(&cast, members));
        }
        situation.pair_props(world, &mut members, |role| scene.members[role].len());
        (members != *scene.members).then_some(members).ok_or(Status::Impossible)
    }
}

impl Scene {
    /// Whether a role takes newcomers in this phase, and has room for one.
    pub(crate) fn has_vacancy(&self, role: usize) -> bool {
        self.situation.roles[role].join.as_ref().is_some_and(|during| during.includes(self.progress.phase))
            && self.members[role].len() < self.situation.pattern.roles()[role].max
    }
}

impl Situation {
    /// Gives each holder after the first `paired` the nearest prop that is left, and drops the spare ones.
    pub(crate) fn pair_props(&self, world: &World, members: &mut CastMembers, paired: impl Fn(usize) -> usize) {
        for (prop, holder) in self.roles.iter().enumerate().filter_map(|(prop, role)| Some((prop, role.holder?))) {
            let holders = members[holder].clone();
            let props = &mut members[prop];
            for (index, holder) in holders.iter().enumerate().skip(paired(holder)) {
                let distance = |at: &usize| world.dist(*holder, props[*at]);
                if let Some(nearest) = (index..props.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                    props.swap(index, nearest);
                }
            }
            props.truncate(holders.len());
        }
    }
}
