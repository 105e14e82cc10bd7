//! Fuzzy rules, for plotting.

use serde::Serialize;
use stage::reading::{read_with, split_name};
use stage::{Problem, Result, Stage};
use utoipa::ToSchema;
use world_model::document::forms::{Named, Number};
use world_model::expr::FuzzySystem;
use world_model::{Diagnostics, Node};

const SAMPLES: u32 = 100;

world_model::keys! {
    pub(crate) struct FuzzyRequest {
        /// One that is left out is in the middle of its sets.
        inputs: Named<Number>,
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FuzzyReply {
    #[serde(flatten)]
    pub system: FuzzySystem,
    /// The value of each input.
    pub at: Vec<f64>,
    /// The result there.
    pub value: f64,
    /// For each input: its values and the results, as it alone goes across its sets.
    pub curves: Vec<Vec<[f64; 2]>>,
}

pub(crate) fn try_fuzzy(stage: &Stage, request: &Node) -> Result<FuzzyReply> {
    let ((name, body), definitions) = (split_name(request, "name")?, &stage.world().schema().definitions);
    let missing = || Problem::missing("unknown_fuzzy", &name, definitions.section("fuzzy").map(|(name, _)| name));
    let system = FuzzySystem::read(definitions.get("fuzzy", &name).ok_or_else(missing)?, &mut Diagnostics::default());
    let corners = system.inputs.iter().map(|input| input.sets.iter().flat_map(|set| set.corners));
    let spans: Vec<_> = corners
        .map(|all| [all.clone().reduce(f64::min), all.reduce(f64::max)].map(Option::unwrap_or_default))
        .collect();
    let mut at: Vec<_> = spans.iter().map(|[least, most]| least.midpoint(*most)).collect();
    read_with(&body, |keys: FuzzyRequest, diags| {
        for entry in keys.inputs {
            let place = diags.find_key(entry, "input", system.inputs.iter().map(|input| &input.name));
            place.zip(entry.number_in(-1e15, 1e15, diags)).into_iter().for_each(|(place, value)| at[place] = value);
        }
        Some(())
    })?;
    let curve = |(place, [least, most]): (usize, &[f64; 2])| {
        let mut inputs = at.clone();
        let point = |sample| {
            inputs[place] = least + (most - least) * f64::from(sample) / f64::from(SAMPLES);
            [inputs[place], system.at(stage.world(), &inputs)]
        };
        (0..=SAMPLES).map(point).collect()
    };
    Ok(FuzzyReply {
        value: system.at(stage.world(), &at),
        curves: spans.iter().enumerate().map(curve).collect(),
        system,
        at,
    })
}
