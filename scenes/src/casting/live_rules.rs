//! The rules of a live cast.

use npc_runtime::Brains;
use smallvec::SmallVec;
use solver::{Access, Blocker, Cast, Cooldown, Obstacle, Rules};
use world_model::{Change, EntityId, EntitySet, Name, Time, World};

use crate::spec::{CountedBy, PacingRule, PacingSpan, Situation};
use crate::state::{PacingKey, Scene, Scenes};

/// What the cast is for.
#[derive(Clone, Copy)]
pub(crate) enum CastPurpose<'a> {
    /// An automatic try, which never repeats the cast of a running scene.
    Auto,
    Request,
    /// As `Auto`, in a round that has judged the situation's `when` and caps itself.
    Round,
    /// Someone in place of a member of this scene.
    Recast(&'a Scene),
    /// Newcomers to it, who are taken from another only for a role with `take`.
    Join(&'a Scene),
}

/// Why an entity cannot fill a role now.
pub(super) enum Objection<'a> {
    /// It is held, protected or reserved.
    Unavailable,
    Overlaid,
    Gone,
    Guard(&'a Name),
    Rule(&'a PacingRule),
}

/// Some roles, a rule, and the entities that it keeps out of those roles whoever else is cast.
type BarredSet<'a> = (&'a [usize], &'a PacingRule, &'a EntitySet);

pub(crate) struct LiveRules<'a> {
    pub(super) scenes: &'a Scenes,
    pub(super) world: &'a World,
    pub(super) situation: &'a Situation,
    pub(super) priority: i64,
    pub(super) purpose: CastPurpose<'a>,
    /// Only an explanation needs them.
    pub(super) brains: Option<&'a Brains>,
    available: &'a EntitySet,
    may_take: bool,
    barred: SmallVec<[BarredSet<'a>; 1]>,
    /// The rules that count by entity, as the solver sees them and as they are.
    cooldowns: SmallVec<[Cooldown; 1]>,
    cooldown_rules: SmallVec<[&'a PacingRule; 1]>,
}

impl PacingRule {
    /// The accounts that a scene counts in, given the members of each role.
    pub(crate) fn accounts<'m>(&self, members: impl Fn(usize) -> &'m [EntityId]) -> Vec<PacingKey> {
        let of = |roles: &[usize]| roles.iter().flat_map(|role| members(*role)).copied().collect::<Vec<_>>();
        match &self.counted {
            CountedBy::All => vec![PacingKey(self.id, Default::default())],
            CountedBy::Each(roles) => {
                of(roles).into_iter().map(|member| PacingKey(self.id, [member][..].into())).collect()
            }
            CountedBy::Per(roles) => {
                let mut set = of(roles);
                set.sort_unstable();
                vec![PacingKey(self.id, set.into())]
            }
        }
    }
}

impl<'a> LiveRules<'a> {
    pub fn on_request(scenes: &'a Scenes, world: &'a World, situation: &'a Situation, priority: i64) -> Self {
        Self::new(scenes, world, situation, priority, CastPurpose::Request)
    }

    pub fn automatic(scenes: &'a Scenes, world: &'a World, situation: &'a Situation) -> Self {
        Self::new(scenes, world, situation, situation.priority, CastPurpose::Auto)
    }

    pub fn new(
        scenes: &'a Scenes,
        world: &'a World,
        situation: &'a Situation,
        priority: i64,
        purpose: CastPurpose<'a>,
    ) -> Self {
        let (barred, cooldowns, cooldown_rules) = Default::default();
        let available = world.available(priority);
        let may_take = world.any_available_is_claimed(priority)
            && (!matches!(purpose, CastPurpose::Join(_)) || situation.pattern.roles().iter().any(|role| role.take));
        let mut live = Self {
            scenes,
            world,
            situation,
            priority,
            purpose,
            brains: None,
            available,
            may_take,
            barred,
            cooldowns,
            cooldown_rules,
        };
        situation.rules.iter().for_each(|rule| live.add(rule));
        live
    }

    #[must_use]
    pub fn explained_by(self, brains: &'a Brains) -> Self {
        Self { brains: Some(brains), ..self }
    }

    fn add(&mut self, rule: &'a PacingRule) {
        let (situation, starting) = (self.situation, self.scene().is_none());
        let spent = match rule.span {
            PacingSpan::Running => self.scenes.running.spent(rule.id),
            PacingSpan::Within(_) => self.scenes.start_history.spent(rule.id),
        };
        let (roles, each) = match &rule.counted {
            CountedBy::Each(roles) => (&roles[..], true),
            CountedBy::Per(roles) if starting => (&roles[..], false),
            _ => return,
        };
        if let Some(spent) =
            spent.filter(|_| each || matches!(roles, [role] if !situation.pattern.roles()[*role].group))
        {
            self.barred.push((roles, rule, spent));
        }
        if starting {
            self.cooldowns.push(Cooldown { id: rule.id, roles: roles.into(), each });
            self.cooldown_rules.push(rule);
        }
    }

    /// The running scene that is being cast for.
    fn scene(&self) -> Option<&'a Scene> {
        if let CastPurpose::Recast(scene) | CastPurpose::Join(scene) = self.purpose { Some(scene) } else { None }
    }

    pub(super) fn cooldown_rule(&self, index: usize) -> &'a PacingRule {
        self.cooldown_rules[index]
    }

    fn is_full(&self, rule: &PacingRule, account: &PacingKey) -> bool {
        let used = match rule.span {
            PacingSpan::Running => self.scenes.running.count_in(account),
            PacingSpan::Within(_) => self.scenes.start_history.count(account),
        };
        used >= rule.times
    }

    #[inline]
    pub(super) fn objection(&self, role: usize, entity: EntityId) -> Option<Objection<'a>> {
        let reserves = self.situation.pattern.roles()[role].reserve;
        if reserves && !self.available.contains(entity) {
            return Some(Objection::Unavailable);
        }
        if let Some((_, rule, _)) =
            self.barred.iter().find(|(roles, _, spent)| roles.contains(&role) && spent.contains(entity))
        {
            return Some(Objection::Rule(rule));
        }
        if self.situation.roles[role].overlay && self.scenes.running.overlaid.contains(entity) {
            return Some(Objection::Overlaid);
        }
        let is_gone = |(gone, until): &(EntityId, Time)| *gone == entity && *until >= self.world.now();
        if self.scene().is_some_and(|scene| scene.progress.gone.iter().any(is_gone)) {
            return Some(Objection::Gone);
        }
        if self.scenes.guards.is_empty() {
            return None;
        }
        self.scenes.guards.against(self.world, entity, self.situation, reserves).map(Objection::Guard)
    }

    /// The running scene that has this very cast.
    pub(super) fn twin(&self, cast: &Cast) -> Option<&'a Scene> {
        let situation = self.situation;
        let same = |scene: &&Scene| {
            cast.members.iter().enumerate().all(|(role, members)| {
                let theirs = scene.members_as(situation, role);
                theirs.len() == members.len() && members.iter().all(|member| theirs.contains(member))
            })
        };
        match cast.members.iter().flatten().next() {
            Some(first) => self
                .scenes
                .running
                .with_member(*first)
                .filter(|scene| scene.situation.name == situation.name)
                .find(same),
            None => self.scenes.running.of_situation(&situation.name).find(same),
        }
    }
}

impl Rules for LiveRules<'_> {
    fn pool(&self, role: usize) -> Option<&EntitySet> {
        self.situation.pattern.roles()[role].reserve.then_some(self.available)
    }

    fn barred(&self, role: usize) -> SmallVec<[&EntitySet; 2]> {
        self.barred.iter().filter(|(roles, ..)| roles.contains(&role)).map(|(.., spent)| *spent).collect()
    }

    fn taken(&self, role: usize) -> Option<&EntitySet> {
        self.situation.roles[role].claims.then(|| self.world.claimed())
    }

    fn access(&self, role: usize, entity: EntityId) -> Access {
        if self.objection(role, entity).is_some() {
            Access::Barred
        } else if !self.situation.roles[role].claims || !self.world.claimed().contains(entity) {
            Access::Free
        } else if self.may_take()
            && (self.situation.pattern.roles()[role].take || !matches!(self.purpose, CastPurpose::Join(_)))
        {
            Access::Taken
        } else {
            Access::Barred
        }
    }

    fn may_take(&self) -> bool {
        self.may_take
    }

    fn cooldowns(&self) -> &[Cooldown] {
        &self.cooldowns
    }

    fn cooling(&self, index: usize, members: &[EntityId]) -> bool {
        let rule = self.cooldown_rules[index];
        self.is_full(rule, &PacingKey(rule.id, members.into()))
    }

    fn may_refuse(&self) -> bool {
        let always_reserves = self.situation.pattern.roles().iter().any(|role| role.reserve && role.min > 0);
        matches!(self.purpose, CastPurpose::Auto | CastPurpose::Round) && !always_reserves
    }

    fn refuses(&self, cast: &Cast) -> bool {
        // A reserved member cannot be in a scene of the same priority already.
        let reserves = |(role, members): (&solver::Role, &solver::Members)| role.reserve && !members.is_empty();
        self.may_refuse()
            && !self.situation.pattern.roles().iter().zip(&cast.members).any(reserves)
            && self.twin(cast).is_some()
    }

    fn last_cast(&self, entity: EntityId) -> Option<Time> {
        // The solver tells times apart within about 35 years, so in an older world they count from a later start.
        let origin = (self.world.now() - Time::DAY.times(30 * 365)).max(Time::ZERO);
        self.scenes.last_cast.get(entity).map(|time| (time - origin).max(Time::ZERO))
    }

    fn closed(&self) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        if matches!(self.purpose, CastPurpose::Auto | CastPurpose::Request) {
            self.scenes.capacity(self.world, self.situation, |bar| blockers.push(self.explain_bar(&bar)));
        }
        blockers
    }

    fn after(&self, change: &Change, ask: &mut dyn FnMut(&World, &dyn Rules)) {
        self.ask_after(change, ask);
    }

    fn blocker(&self, obstacle: Obstacle<'_>) -> Option<Blocker> {
        self.explain(obstacle)
    }
}
