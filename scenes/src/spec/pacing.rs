//! `cooldown`, `limit` and `max_running`: three spellings of "at most so many scenes in such a span".

use world_model::{Diagnostics, Fields, Kind, Name, Node, Time};

use super::names::Names;

/// The most starts that a rule may have to remember.
pub(crate) const MAX_TIMES: i64 = 100_000;

/// Which scenes a rule counts together.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Counted {
    All,
    /// Those with the same set of entities in these roles.
    Per(Vec<usize>),
    /// Those that share one entity in these roles.
    Each(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Span {
    Running,
    /// Starts so lately; `Time::NEVER` for all of them.
    Within(Time),
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Made from names alone, so that what a rule has counted outlives a change to its numbers.
    pub id: u64,
    /// The key that it was written under.
    pub key: &'static str,
    /// Whether it is the cooldown of a situation that states none.
    pub is_default: bool,
    pub counted: Counted,
    pub times: usize,
    pub span: Span,
}

impl Rule {
    pub(super) fn read_all(
        spec: &mut Fields,
        situation: &Name,
        auto: bool,
        names: &Names,
        diags: &mut Diagnostics,
    ) -> Vec<Self> {
        let mut rules = Vec::new();
        for key in ["cooldown", "limit", "max_running"] {
            rules.extend(spec.items(key).iter().filter_map(|node| Self::read(key, node, names, diags)));
        }
        if auto && spec.get("cooldown").is_none() {
            let roles = names.pattern.roles().iter().enumerate();
            let npcs = roles.filter(|(_, role)| role.kinds.contains(&Kind::Npc)).map(|(index, _)| index).collect();
            rules.push(Self {
                id: 0,
                key: "cooldown",
                is_default: true,
                counted: Counted::Each(npcs),
                times: 1,
                span: Span::Within(Time::HOUR),
            });
        }
        rules.retain(|rule| rule.span != Span::Within(Time::ZERO));
        for index in 0..rules.len() {
            let (rule, earlier) = (&rules[index], &rules[..index]);
            let twins = earlier.iter().filter(|other| (other.key, &other.counted) == (rule.key, &rule.counted)).count();
            let scope = match &rule.counted {
                Counted::All => String::new(),
                // The default cooldown must not forget everyone when a role is added.
                Counted::Each(_) if rule.is_default => "default".into(),
                Counted::Each(roles) => format!("each {}", listed(roles, names)),
                Counted::Per(roles) => format!("per {}", listed(roles, names)),
            };
            rules[index].id = Name::digest_of(&format!("{} {twins} {scope}/{situation}", rule.key));
        }
        rules
    }

    fn read(key: &'static str, node: &Node, names: &Names, diags: &mut Diagnostics) -> Option<Self> {
        let (mut amount, mut within, mut counted) = (Some(node), None, Counted::All);
        if node.is_map() {
            let mut fields = node.fields(diags);
            amount = fields.require(if key == "cooldown" { "for" } else { "times" });
            if key == "limit" {
                within = fields.get("within").and_then(|node| node.period(diags));
            }
            let [per, each] = ["per", "each"].map(|key| {
                let mut roles: Vec<_> = fields.items(key).iter().filter_map(|role| names.role(role, diags)).collect();
                roles.sort_unstable();
                roles.dedup();
                roles
            });
            match (per.is_empty(), each.is_empty()) {
                (true, true) => {}
                (false, true) => counted = Counted::Per(per),
                (true, false) => counted = Counted::Each(each),
                (false, false) => {
                    diags.error(node, "contradiction", "a rule counts either `per` or `each`").hint("list two rules");
                }
            }
            fields.finish(diags);
        }
        let (times, span) = match key {
            "cooldown" => (1, Span::Within(amount?.duration(diags)?)),
            "limit" => (amount?.whole(0, MAX_TIMES, diags)?, Span::Within(within.unwrap_or(Time::NEVER))),
            _ => (amount?.whole(0, i64::MAX, diags)?, Span::Running),
        };
        Some(Self { id: 0, key, is_default: false, counted, times: usize::try_from(times).unwrap_or(usize::MAX), span })
    }

    pub fn counts_each(&self) -> bool {
        matches!(self.counted, Counted::Each(_))
    }

    /// The rule in words, for a why-not.
    pub fn describe(&self) -> String {
        match self.span {
            Span::Running => format!("at most {} may run at once", self.times),
            Span::Within(span) if self.is_default => format!("the default cooldown of {span} has not passed"),
            Span::Within(span) if self.key == "cooldown" => format!("the cooldown of {span} has not passed"),
            Span::Within(Time::NEVER) => format!("the limit of {} is reached", self.times),
            Span::Within(span) => format!("the limit of {} within {span} is reached", self.times),
        }
    }
}

fn listed(roles: &[usize], names: &Names) -> String {
    let mut listed: Vec<_> = roles.iter().map(|role| names.pattern.roles()[*role].name.as_str()).collect();
    listed.sort_unstable();
    listed.join(",")
}
