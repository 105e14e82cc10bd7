//! Bounds on a rehearsal's findings, by which a studio's CI can fail.

use std::collections::BTreeMap;

use utoipa::ToSchema;
use world_model::{Diagnostics, Name, Node, Schema};

use super::{RehearsalReport, SituationReport, Start};

/// Each one that is not met is listed in the report's `breaches`.
#[derive(Debug, Default, ToSchema)]
pub struct Thresholds {
    /// The most situations that may never fire. Manual ones do not count.
    pub max_never_fired: Option<usize>,
    /// The most NPCs that may never be cast.
    pub max_never_cast: Option<usize>,
    pub max_overused: Option<usize>,
    /// The most situations that may hang on one NPC.
    pub max_hanging: Option<usize>,
    /// The greatest share, from 0 to 1, of any situation's ended scenes that may have aborted.
    pub max_abort_rate: Option<f64>,
    /// By situation: the fewest scenes that must start on every seed.
    #[schema(required = false)]
    pub min_fired: BTreeMap<Name, u64>,
    /// By situation: the most scenes that may start on any seed.
    #[schema(required = false)]
    pub max_fired: BTreeMap<Name, u64>,
}

impl Thresholds {
    pub(super) fn read(node: &Node, schema: &Schema, diags: &mut Diagnostics) -> Self {
        let mut fields = node.fields(diags);
        let [max_never_fired, max_never_cast, max_overused, max_hanging] =
            ["max_never_fired", "max_never_cast", "max_overused", "max_hanging"]
                .map(|key| Some(fields.get(key)?.whole(0, i64::MAX, diags)? as usize));
        let max_abort_rate = fields.get("max_abort_rate").and_then(|node| node.number_in(0.0, 1.0, diags));
        let [min_fired, max_fired] = ["min_fired", "max_fired"].map(|key| {
            let entries = fields.entries(key, diags);
            let bound = |entry: &Node| {
                let situation = schema.reference(&entry.key_node(), "situations", "situation", diags);
                Some((situation?, entry.whole(0, i64::MAX, diags)? as u64))
            };
            entries.iter().filter_map(bound).collect()
        });
        fields.finish(diags);
        Self { max_never_fired, max_never_cast, max_overused, max_hanging, max_abort_rate, min_fired, max_fired }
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
                self.max_never_fired,
                &situations(|s| s.fired == 0 && s.start != Start::Manual),
            ),
            ("NPCs never cast", self.max_never_cast, &report.never_cast),
            ("Overused NPCs", self.max_overused, &report.overused),
            ("Situations that hang on one NPC", self.max_hanging, &situations(|s| !s.hangs_on.is_empty())),
        ];
        let mut breaches = Vec::new();
        for (what, most, names) in lists {
            if let Some(most) = most.filter(|most| names.len() > *most) {
                let some: Vec<_> =
                    names.iter().take(10).map(Name::as_str).chain((names.len() > 10).then_some("...")).collect();
                breaches.push(format!("{what}: {}, and the most allowed is {most} ({})", names.len(), some.join(", ")));
            }
        }
        for SituationReport { name, completed, aborted, fired_by_seed, .. } in &report.situations {
            let ended = completed + aborted;
            if let Some(rate) = self.max_abort_rate.filter(|rate| *aborted as f64 / ended.max(1) as f64 > *rate) {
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
