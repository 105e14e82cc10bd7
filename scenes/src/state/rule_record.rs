use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use world_model::{Name, Time};

use crate::spec::{CountedBy, PacingRule, PacingSpan, Situation, SituationLibrary, namesake};

/// A rule as far as its starts need it. One that content no longer has is stored for as long as any of them counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RuleRecord {
    pub situation: Name,
    /// All of the situation's roles, which `counted` indexes.
    pub roles: Vec<Name>,
    pub counted: CountedBy,
    pub times: usize,
    pub window: Time,
}

impl RuleRecord {
    fn of(situation: &Situation, rule: &PacingRule) -> Option<Self> {
        let PacingSpan::Within(window) = rule.span else { return None };
        let counted = match &rule.counted {
            CountedBy::Per(roles) if matches!(roles[..], [role] if !situation.pattern.roles()[role].group) => {
                CountedBy::Each(roles.clone())
            }
            counted => counted.clone(),
        };
        let (situation, roles) = (situation.name.clone(), situation.role_names().to_vec());
        Some(Self { situation, roles, counted, times: rule.times, window })
    }

    pub fn all_in(situation_library: &SituationLibrary) -> BTreeMap<u64, Self> {
        let rules = situation_library
            .situations()
            .flat_map(|situation| situation.rules.iter().map(move |rule| (situation, rule)));
        rules.filter_map(|(situation, rule)| Some((rule.id, Self::of(situation, rule)?))).collect()
    }

    /// What it counts, among the roles of another edition. `None` if one of its roles has gone.
    pub fn counted_among(&self, roles: &[Name]) -> Option<CountedBy> {
        let moved = |own: &[usize]| {
            let mut moved = own.iter().map(|role| namesake(&self.roles, *role, roles)).collect::<Option<Vec<_>>>()?;
            moved.sort_unstable();
            Some(moved)
        };
        Some(match &self.counted {
            CountedBy::All => CountedBy::All,
            CountedBy::Per(own) => CountedBy::Per(moved(own)?),
            CountedBy::Each(own) => CountedBy::Each(moved(own)?),
        })
    }
}
