//! Bounds on a rehearsal's findings, by which a studio's CI can fail.

use std::collections::BTreeMap;

use world_model::document::forms::{Named, Share, Whole};
use world_model::{Diagnostics, Name, Node, Schema};

use super::{RehearsalReport, SituationReport, Start};

world_model::keys! {
    /// Bounds on what a rehearsal finds.
    pub(crate) struct ThresholdsKeys {
        /// The most situations that may never fire. Manual ones do not count.
        max_never_fired: Whole<0>,
        /// The most NPCs that may never be cast.
        max_never_cast: Whole<0>,
        /// The most NPCs that may be overused.
        max_overused: Whole<0>,
        /// The most situations that may hang on one NPC.
        max_hanging: Whole<0>,
        /// The greatest share, from 0 to 1, of any situation's ended scenes that may have aborted.
        max_abort_rate: Share,
        /// By situation: the fewest scenes that must start on every seed.
        min_fired: Named<Whole<0>>,
        /// By situation: the most scenes that may start on any seed.
        max_fired: Named<Whole<0>>,
    }
}

pub(super) struct Thresholds<'n> {
    keys: ThresholdsKeys<'n>,
    min_fired: BTreeMap<Name, u64>,
    max_fired: BTreeMap<Name, u64>,
}

impl<'n> Thresholds<'n> {
    pub(super) fn read(keys: ThresholdsKeys<'n>, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let [min_fired, max_fired] = [keys.min_fired, keys.max_fired].map(|entries| {
            let bound = |entry: &Node| {
                let situation = schema.reference(&entry.key_node(), "situations", "situation", diags);
                Some((situation?, entry.whole(0, i64::MAX, diags)? as u64))
            };
            entries.iter().filter_map(bound).collect()
        });
        Self { keys, min_fired, max_fired }
    }

    pub(super) fn breaches(&self, report: &RehearsalReport) -> Vec<String> {
        let situations = |wanted: fn(&SituationReport) -> bool| -> Vec<Name> {
            report
                .situations
                .iter()
                .filter(|situation| wanted(situation))
                .map(|situation| situation.name.clone())
                .collect()
        };
        let lists = [
            (
                "Situations that never fired, manual ones aside",
                self.keys.max_never_fired,
                &situations(|s| s.fired == 0 && s.start != Start::Manual),
            ),
            ("NPCs never cast", self.keys.max_never_cast, &report.never_cast),
            ("Overused NPCs", self.keys.max_overused, &report.overused),
            ("Situations that hang on one NPC", self.keys.max_hanging, &situations(|s| !s.hangs_on.is_empty())),
        ];
        let mut breaches = Vec::new();
        for (what, most, names) in lists {
            if let Some(most) = most.filter(|most| names.len() as i64 > *most) {
                let some: Vec<_> =
                    names.iter().take(10).map(Name::as_str).chain((names.len() > 10).then_some("...")).collect();
                breaches.push(format!("{what}: {}, and the most allowed is {most} ({})", names.len(), some.join(", ")));
            }
        }
        for SituationReport { name, completed, aborted, fired_by_seed, .. } in &report.situations {
            let ended = completed + aborted;
            if let Some(rate) = self.keys.max_abort_rate.filter(|rate| *aborted as f64 / ended.max(1) as f64 > *rate) {
                breaches.push(format!(
                    "`{name}` aborted {aborted} of {ended} times, and the greatest rate allowed is {rate}"
                ));
            }
            let by_seed = || fired_by_seed.iter().zip(report.runs.iter().map(|run| run.seed));
            if let Some(((fired, seed), least)) =
                by_seed().min().zip(self.min_fired.get(name)).filter(|((fired, _), least)| fired < least)
            {
                breaches.push(format!("Scenes of `{name}` on seed {seed}: {fired}, and the fewest allowed is {least}"));
            }
            if let Some(((fired, seed), most)) =
                by_seed().max().zip(self.max_fired.get(name)).filter(|((fired, _), most)| fired > most)
            {
                breaches.push(format!("Scenes of `{name}` on seed {seed}: {fired}, and the most allowed is {most}"));
            }
        }
        breaches
    }
}
