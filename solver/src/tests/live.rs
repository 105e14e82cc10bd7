//! Rules, kept members and given values.

use world_model::expr::Place;
use world_model::testing::{sound, yaml};
use world_model::{EntityId, Scope, Time, Type, Value};

use super::{graph, pattern};
use crate::{
    Access, Blocker, CastProblem, Cooldown, DEFAULT_BUDGET, Mode, Obstacle, Pattern, Rules, Status, preview, solve,
};

/// Entities are given by their numbers.
#[derive(Default)]
pub struct TestRules {
    pub held: Vec<usize>,
    pub busy: Vec<usize>,
    pub last_cast: Vec<i64>,
    pub cooldowns: Vec<Cooldown>,
    pub cooling: Vec<Vec<usize>>,
    pub closed: bool,
}

impl Rules for TestRules {
    fn access(&self, _: usize, entity: EntityId) -> Access {
        match (self.held.contains(&entity.index()), self.busy.contains(&entity.index())) {
            (true, _) => Access::Barred,
            (_, true) => Access::Taken,
            _ => Access::Free,
        }
    }

    fn may_take(&self) -> bool {
        !self.busy.is_empty()
    }

    fn cooldowns(&self) -> &[Cooldown] {
        &self.cooldowns
    }

    fn cooling(&self, _: usize, members: &[EntityId]) -> bool {
        self.cooling.contains(&numbers(members))
    }

    fn last_cast(&self, entity: EntityId) -> Option<Time> {
        self.last_cast.get(entity.index()).map(|&millis| Time::from_millis(millis))
    }

    fn closed(&self) -> Vec<Blocker> {
        self.closed.then(|| Blocker::new("when", "it is not yet evening")).into_iter().collect()
    }

    fn blocker(&self, obstacle: Obstacle) -> Option<Blocker> {
        Some(match obstacle {
            Obstacle::Entity { .. } => Blocker::new("held", "the game holds them"),
            _ => Blocker { until: Some(60.0), ..Blocker::new("cooldown", "they have just met") },
        })
    }
}

pub fn numbers(members: &[EntityId]) -> Vec<usize> {
    members.iter().map(|member| member.index()).collect()
}

fn n(number: usize) -> EntityId {
    EntityId::from_index(number)
}

fn only_cast(problem: &CastProblem) -> Vec<Vec<usize>> {
    solve(problem, Mode::Any, DEFAULT_BUDGET)
        .casts
        .iter()
        .flat_map(|cast| &cast.members)
        .map(|members| numbers(members))
        .collect()
}

#[test]
fn blocked_says_what_is_in_the_way() {
    let world = graph(4, |a, b| matches!((a, b), (1, 0) | (3, 2)));
    let pair = pattern(&world, "{roles: {a: {}, b: {}}, where: \"linked(a, 'knows', b)\"}");
    let cooldowns = vec![Cooldown { id: 1, roles: [0, 1][..].into(), each: false }];
    let mut rules = TestRules { held: vec![0], cooldowns, cooling: vec![vec![2, 3]], ..TestRules::default() };
    let reasons = |rules: &TestRules| {
        let reply = preview(&CastProblem::new(&pair, &world).rules(rules), Mode::Any, DEFAULT_BUDGET);
        assert_eq!((reply.status, reply.complete), (Status::Blocked, true));
        let mut reasons: Vec<_> =
            reply.why_not.unwrap().blockers.into_iter().map(|b| (b.reason, b.entity, b.until)).collect();
        reasons.sort_by(|a, b| a.0.cmp(&b.0));
        reasons
    };
    assert_eq!(reasons(&rules), [("cooldown".into(), None, Some(60.0)), ("held".into(), Some("n0".into()), None)]);
    (rules.closed, rules.held) = (true, Vec::new());
    assert_eq!(reasons(&rules), [("when".into(), None, None)]);
}

#[test]
fn only_required_members_are_taken_from_other_scenes() {
    let (world, rules) = (graph(5, |_, _| false), TestRules { busy: vec![0, 1, 2], ..TestRules::default() });
    for seed in 0..10 {
        let party = pattern(&world, "roles: {g: {count: [1, 5]}}");
        assert_eq!(only_cast(&CastProblem::new(&party, &world).rules(&rules).seed(seed)), [[3, 4]]);
        let chain = pattern(&world, "{roles: {g: {count: [1, 5]}}, where: len(g) >= 4}");
        let cast = only_cast(&CastProblem::new(&chain, &world).rules(&rules).seed(seed));
        assert!(cast[0].len() >= 4 && cast[0].ends_with(&[3, 4]), "{cast:?}");
    }
}

#[test]
fn a_newcomer_must_fit_those_who_are_kept() {
    let world = graph(5, |a, b| b == 0 && a != 3);
    let spec = "roles: {host: {where: host.coin > 0}, g: {count: [1, 4], where: \"linked(host, 'knows', g)\"}, spare: {where: spare.coin > host.coin}}";
    let (party, rules) = (pattern(&world, spec), TestRules { held: vec![0, 3, 4], ..TestRules::default() });
    let joining = CastProblem::new(&party, &world).rules(&rules).close(0, &[n(0)]).keep(1, &[n(3)]).close(2, &[]);
    assert!(only_cast(&joining).is_empty());
    assert_eq!(only_cast(&joining.trust_kept()), [vec![0], vec![1, 2, 3], vec![]]);
}

#[test]
fn conditions_see_given_values() {
    let world = graph(50, |a, b| a == b + 1);
    let mut scope = Scope::new(world.schema());
    scope.bind("victim", Type::Entity, Place::Slot(0)).bind("least", Type::Number, Place::Slot(1));
    let spec = yaml("roles: {a: {where: [\"linked(a, 'knows', victim)\", a.coin >= least]}}");
    let pattern = sound(|diags| Pattern::read(&world_model::document::Keys::of(&spec, diags), &scope, diags));
    let cast =
        |victim| only_cast(&CastProblem::new(&pattern, &world).given(&[Value::Entity(victim), Value::Number(20.0)]));
    assert_eq!((cast(n(20)), cast(n(5)), cast(EntityId::NOBODY)), (vec![vec![21]], vec![], vec![]));
}

#[test]
fn seeds_spread_over_the_few_who_suit() {
    let world = graph(2_000, |_, _| false);
    let rare = pattern(&world, "roles: {a: {where: a.coin * 2 < 20}}");
    let casts: std::collections::BTreeSet<_> =
        (0..60).map(|seed| only_cast(&CastProblem::new(&rare, &world).seed(seed))).collect();
    assert_eq!(casts.len(), 10);
}
