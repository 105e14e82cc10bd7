//! `cooldown`, `limit` and `max_running`: three spellings of "at most so many scenes in such a span".

use world_model::document::Keys;
use world_model::document::forms::{Duration, Many, Or, Period, Unread, Whole, Word};
use world_model::{Diagnostics, Kind, Name, Node, Time};

use super::names::SituationNames;

/// The most starts that a rule may have to remember.
pub(crate) const MAX_TIMES: i64 = 100_000;

world_model::keys! {
    pub struct PacingKeys {
        /// No new scene for so long after one starts. Default, if auto: 1h for each NPC.
        cooldown: Unread<Many<Or<Duration, CooldownKeys<'n>>>>,
        /// The most scenes that may start.
        limit: Unread<Many<Or<Whole, LimitKeys<'n>>>>,
        /// The most scenes at once.
        max_running: Unread<Many<Or<Whole, MaxRunningKeys<'n>>>>,
    }

    pub struct CooldownKeys {
        /// How long.
        span as "for"!: Unread<Duration>,
        ..counted: CountedByKeys,
    }

    pub struct LimitKeys {
        /// In any such span. Default: ever.
        within: Period = Time::NEVER,
        ..most: MaxRunningKeys,
    }

    pub struct MaxRunningKeys {
        /// The most scenes.
        times!: Unread<Whole>,
        ..counted: CountedByKeys,
    }

    pub struct CountedByKeys {
        /// Counts scenes with the same set of entities in these roles.
        per: Many<Unread<Word>>,
        /// Counts every entity in these roles by itself.
        each: Many<Unread<Word>>,
    }
}

/// Which scenes a rule counts together.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CountedBy {
    All,
    /// Those with the same set of entities in these roles.
    Per(Vec<usize>),
    /// Those that share one entity in these roles.
    Each(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PacingSpan {
    Running,
    /// Starts so lately; `Time::NEVER` for all of them.
    Within(Time),
}

#[derive(Clone, Debug)]
pub(crate) struct PacingRule {
    /// Made from names alone, so that what a rule has counted outlives a change to its numbers.
    pub id: u64,
    /// The key that it was written under.
    pub key: &'static str,
    /// Whether it is the cooldown of a situation that states none.
    pub is_default: bool,
    pub counted: CountedBy,
    pub times: usize,
    pub span: PacingSpan,
}

impl CountedBy {
    fn read(keys: &CountedByKeys, names: &SituationNames, diags: &mut Diagnostics) -> Self {
        let [per, each] = [&keys.per, &keys.each].map(|listed| {
            let mut roles: Vec<_> = listed.iter().filter_map(|role| names.role(role, diags)).collect();
            let inner: Vec<_> = roles.iter().flat_map(|role| &names.pattern.roles()[*role].inner).copied().collect();
            roles.extend(inner);
            roles.sort_unstable();
            roles.dedup();
            roles
        });
        match (per.is_empty(), each.is_empty()) {
            (true, true) => Self::All,
            (false, true) => Self::Per(per),
            (true, false) => Self::Each(each),
            (false, false) => {
                diags.error(keys.node, "contradiction", "a rule counts either `per` or `each`").hint("list two rules");
                Self::All
            }
        }
    }
}

impl PacingRule {
    pub(super) fn read_all(
        keys: &PacingKeys,
        situation: &Name,
        auto: bool,
        names: &SituationNames,
        diags: &mut Diagnostics,
    ) -> Vec<Self> {
        let mut rules = Vec::new();
        for (key, written) in [("cooldown", keys.cooldown), ("limit", keys.limit), ("max_running", keys.max_running)] {
            rules.extend(
                written.into_iter().flat_map(Node::items).filter_map(|node| Self::read(key, node, names, diags)),
            );
        }
        if auto && keys.cooldown.is_none() {
            let roles = names.pattern.roles().iter().enumerate();
            let npcs = roles.filter(|(_, role)| role.kinds.contains(&Kind::Npc)).map(|(index, _)| index).collect();
            rules.push(Self {
                id: 0,
                key: "cooldown",
                is_default: true,
                counted: CountedBy::Each(npcs),
                times: 1,
                span: PacingSpan::Within(Time::HOUR),
            });
            // Newcomers have never been used, so their cooldown alone would let it start at every try.
            let roles = names.pattern.roles();
            if names.pattern.spawns()
                && !roles.iter().any(|role| role.min > 0 && role.spawn.is_none() && role.kinds.contains(&Kind::Npc))
            {
                let others: Vec<_> =
                    (0..roles.len()).filter(|role| roles[*role].min > 0 && roles[*role].spawn.is_none()).collect();
                let counted = if others.is_empty() { CountedBy::All } else { CountedBy::Per(others) };
                rules.push(Self { counted, ..rules[rules.len() - 1].clone() });
            }
        }
        rules.retain(|rule| rule.span != PacingSpan::Within(Time::ZERO));
        for index in 0..rules.len() {
            let (rule, earlier) = (&rules[index], &rules[..index]);
            let twins = earlier.iter().filter(|other| (other.key, &other.counted) == (rule.key, &rule.counted)).count();
            let scope = match &rule.counted {
                CountedBy::All => String::new(),
                // The default cooldown must not forget everyone when a role is added.
                CountedBy::Each(_) if rule.is_default => "default".into(),
                CountedBy::Each(roles) => format!("each {}", listed(roles, names)),
                CountedBy::Per(roles) => format!("per {}", listed(roles, names)),
            };
            rules[index].id = Name::digest_of(&format!("{} {twins} {scope}/{situation}", rule.key));
        }
        rules
    }

    fn read(key: &'static str, node: &Node, names: &SituationNames, diags: &mut Diagnostics) -> Option<Self> {
        let (amount, within, counted) = match key {
            _ if !node.is_map() => (Some(node), Time::NEVER, None),
            "cooldown" => {
                let CooldownKeys { span, counted, .. } = Keys::of(node, diags);
                (span, Time::NEVER, Some(counted))
            }
            "limit" => {
                let LimitKeys { within, most, .. } = Keys::of(node, diags);
                (most.times, within, Some(most.counted))
            }
            _ => {
                let MaxRunningKeys { times, counted, .. } = Keys::of(node, diags);
                (times, Time::NEVER, Some(counted))
            }
        };
        let counted = counted.map_or(CountedBy::All, |keys| CountedBy::read(&keys, names, diags));
        let (times, span) = match key {
            "cooldown" => (1, PacingSpan::Within(amount?.duration(diags)?)),
            "limit" => (amount?.whole(0, MAX_TIMES, diags)?, PacingSpan::Within(within)),
            _ => (amount?.whole(0, i64::MAX, diags)?, PacingSpan::Running),
        };
        Some(Self { id: 0, key, is_default: false, counted, times: usize::try_from(times).unwrap_or(usize::MAX), span })
    }

    pub fn counts_each(&self) -> bool {
        matches!(self.counted, CountedBy::Each(_))
    }

    /// The rule in words, for a why-not.
    pub fn describe(&self) -> String {
        match self.span {
            PacingSpan::Running => format!("at most {} may run at once", self.times),
            PacingSpan::Within(span) if self.is_default => format!("the default cooldown of {span} has not passed"),
            PacingSpan::Within(span) if self.key == "cooldown" => format!("the cooldown of {span} has not passed"),
            PacingSpan::Within(Time::NEVER) => format!("the limit of {} is reached", self.times),
            PacingSpan::Within(span) => format!("the limit of {} within {span} is reached", self.times),
        }
    }
}

fn listed(roles: &[usize], names: &SituationNames) -> String {
    let mut listed: Vec<_> = roles.iter().map(|role| names.pattern.roles()[*role].name.as_str()).collect();
    listed.sort_unstable();
    listed.join(",")
}
