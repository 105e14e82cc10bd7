//! What a scene does when it loses members.

use std::collections::BTreeSet;

use solver::Status;
use world_model::{EntityId, Eval, Reads, Value};

use super::{SceneContext, SceneFlow};
use crate::spec::{OnLoss, Pins};
use crate::state::{Loss, Scene, SceneEnd};

/// A member, why it is lost, and what more is known of that.
type Lost = (EntityId, Loss, Option<String>);

impl SceneContext<'_> {
    /// Goes on without these members or with others in their places, as their roles say; or else aborts.
    pub(super) fn lose(&mut self, scene: &mut Scene, lost: &[Lost]) -> SceneFlow {
        if lost.is_empty() {
            return Ok(());
        }
        let situation = scene.situation.clone();
        let (positions, mut known) = (scene.positions(lost.iter().map(|report| report.0)), BTreeSet::new());
        // Each with its role and its index there, and the report that it follows from.
        let mut losses: Vec<(usize, usize, Loss, &Lost)> = Vec::new();
        for report in lost {
            let Some(&(role, index)) = positions.get(&report.0) else { continue };
            let holder = situation.roles[role].holder.filter(|_| situation.roles[role].on_loss == OnLoss::Continue);
            for (role, loss) in [(role, report.1)].into_iter().chain(holder.map(|holder| (holder, Loss::Left))) {
                if known.insert((role, index)) {
                    losses.push((role, index, loss, report));
                }
            }
        }
        let Some(first) = losses.first() else { return Ok(()) };

        let mut members = scene.members.to_vec();
        let mut dropped = Vec::new();
        for &(role, index, _, report) in &losses {
            let spec = &situation.roles[role];
            match spec.on_loss {
                OnLoss::Abort => return Err(self.abort_for(scene, report, "")),
                OnLoss::Continue if spec.holder.is_none() => {
                    dropped.extend(spec.props.iter().chain([&role]).map(|list| (*list, index)));
                }
                // A prop is replaced unless its holder is dropped, and it with him.
                OnLoss::Continue | OnLoss::Recast => members[role][index] = EntityId::NOBODY,
            }
        }
        dropped.sort_unstable();
        for dropped in dropped.chunk_by(|a, b| a.0 == b.0) {
            let (mut indexes, mut index) = (dropped.iter().map(|(_, index)| *index).peekable(), 0..);
            members[dropped[0].0].retain(|_| indexes.next_if_eq(&index.next().unwrap_or_default()).is_none());
        }
        if let Some(short) =
            losses.iter().find(|(role, ..)| members[*role].len() < situation.pattern.roles()[*role].min)
        {
            return Err(self.abort_for(scene, short.3, ", which leaves too few"));
        }

        let reasons: Vec<_> = losses.iter().map(|&(role, index, loss, _)| (scene.members[role][index], loss)).collect();
        if members.iter().flatten().any(|member| *member == EntityId::NOBODY) {
            let without = scene.barring(reasons.iter().map(|(member, _)| *member));
            let open: Vec<_> = members.iter().map(|members| members.contains(&EntityId::NOBODY)).collect();
            let vacant = losses.iter().find(|(role, ..)| open[*role]).unwrap_or(first);
            let budget = self.world.schema().settings.casting_budget;
            let found = self.scenes.replacements(
                (self.world, self.brains),
                &without,
                members,
                &Pins::new(),
                budget,
                |_, status| status,
            );
            members = found.map_err(|status| {
                if status != Status::OutOfBudget {
                    return self.abort_for(scene, vacant.3, ", and nobody can take over");
                }
                self.report_out_of_budget(&situation.name);
                self.abort_for(scene, vacant.3, ", and the search for someone to take over ran out of budget")
            })?;
        }
        self.change_members(scene, members, &reasons);
        scene.progress.next_join = self.world.now();
        Ok(())
    }

    fn abort_for(&self, scene: &Scene, (member, loss, more): &Lost, consequence: &str) -> SceneEnd {
        let role = scene.position(*member).map_or("", |(role, _)| scene.situation.role_name(role));
        let more = more.as_ref().map(|more| format!(" ({more})")).unwrap_or_default();
        SceneEnd::abort(
            "lost",
            format!("{}, the {role}, {}{more}{consequence}", self.world.id(*member), loss.wording().1),
        )
    }

    /// The members for whom their role's `leave` holds.
    pub(super) fn leavers(&self, scene: &Scene, reads: &mut Reads) -> Vec<Lost> {
        let mut leavers = Vec::new();
        for (role, members) in scene.situation.roles.iter().zip(&*scene.members) {
            let leave = role.leave.as_ref().filter(|(_, during)| during.includes(scene.progress.phase));
            let Some((condition, _)) = leave else { continue };
            let leaves = |member: &&EntityId| {
                Eval::new(self.world, &[Value::Entity(**member)]).on(scene.number).recording(reads).holds(condition)
            };
            leavers.extend(members.iter().filter(leaves).map(|member| (*member, Loss::Left, None)));
        }
        leavers
    }
}
