use npc_runtime::TreeForm;
use world_model::document::Keys;
use world_model::document::forms::{
    Conditions, Duration, Expression, Flag, Many, Named, Or, Period, Statements, Unread, Whole, Word,
};
use world_model::{Diagnostics, Formula, Name, Node, Place, Scope, Time, Type, Value};

use super::atom::{Atom, Mention};
use super::context::{ModelContext, ModelKind, refuse_keys};
use super::premise::{Premise, PremiseKeys};
use crate::frame::Parameters;
use crate::planner::RuleOwner;

world_model::keys! {
    pub struct RuleKeys {
        /// Whose rule it is: self, chance or one of `actors`. Default: self.
        by: Unread<Word>,
        /// What it costs. Default 0.
        effort: Expression,
        /// How fast it is against others. Default 1.
        rate: Expression,
        /// One of these happens as well.
        outcomes: Many<RuleOutcomeKeys<'n>>,
        /// In a goal: whether each NPC learns from its own tries how often it works, and how it turns out.
        learn: Or<Flag, LearnKeys<'n>>,
        ..premise: PremiseKeys,
        ..exchange: ExchangeKeys,
        ..action: RuleActionKeys,
    }

    pub struct LearnKeys {
        /// As how many tries the rule's own figures count. Default 2.
        trust: Whole<1, 1_000_000> = 2,
        /// The time in which a try comes to count for half. Default 7d.
        half_life: Period = Learning::HALF_LIFE,
        /// What a try has cost, from `took`, the seconds that it took. With this it learns the effort too.
        effort: Expression,
    }

    pub struct ExchangeKeys {
        /// Atoms that are needed and used up.
        takes: Many<Unread<Word>>,
        /// Atoms that are added.
        gives: Many<Unread<Word>>,
    }

    pub struct RuleOutcomeKeys {
        /// How likely it is. Default 1.
        weight: Expression,
        /// Tested afterwards, to tell whether this is what happened.
        condition as "if": Conditions,
        /// In a plot: the scene's named outcome that means this one.
        ending: Unread<Word>,
        ..exchange: ExchangeKeys,
    }

    /// What one of the planner's own rules does.
    pub struct RuleActionKeys {
        /// In a goal: the tree to run.
        run: TreeForm,
        /// In a plot: the situation to ask for.
        request: Or<Word, SceneRequestKeys<'n>>,
        /// In a plot: statements that run when the scene has completed, or at once without one.
        effects: Statements,
        /// In a plot: how long to wait for the cast, or for the state to change. Default 1h.
        within: Unread<Duration>,
    }

    pub struct SceneRequestKeys {
        /// Its name.
        situation!: Unread<Word>,
        /// For each role, an entity or a list of them.
        pin: Named<Expression>,
        /// Default: the situation's.
        priority: Whole<{ i32::MIN as i64 }, { i32::MAX as i64 }>,
        /// The wait before the first try.
        after: Duration = Time::ZERO,
    }
}

pub(crate) struct ModelRule<A> {
    pub(crate) name: Name,
    pub(super) by: RuleOwner,
    pub(crate) premise: Premise,
    /// What happens however it turns out. Its `takes` are also needed.
    pub(super) exchange: Exchange,
    /// At least one.
    pub(super) outcomes: Vec<RuleOutcome>,
    pub(super) effort: Formula,
    pub(super) rate: Formula,
    pub(super) learning: Option<Learning>,
    /// Only the planner's own rules have one; the others are forecasts.
    pub(crate) action: Option<A>,
}

pub(super) struct Learning {
    pub(super) trust: f64,
    pub(super) half_life: Time,
    /// Its frame is the rule's, and then `took`.
    pub(super) effort: Option<Formula>,
}

impl Learning {
    const HALF_LIFE: Time = Time::DAY.times(7);

    fn read(node: &Node, scope: &Scope, first_slot: usize, diags: &mut Diagnostics) -> Option<Self> {
        if !node.is_map() {
            return node.bool(diags)?.then_some(Self { trust: 2.0, half_life: Self::HALF_LIFE, effort: None });
        }
        let (LearnKeys { trust, half_life, effort, .. }, mut scope) = (Keys::of(node, diags), scope.clone());
        scope.bind("took", Type::Number, Place::Slot(first_slot));
        Some(Self { trust: trust as f64, half_life, effort: effort.map(|node| scope.number(node, diags)) })
    }
}

#[derive(Default)]
pub(super) struct Exchange {
    pub(super) takes: Vec<Mention>,
    pub(super) gives: Vec<Mention>,
}

pub(super) struct RuleOutcome {
    pub(super) weight: Formula,
    pub(super) exchange: Exchange,
    /// How to tell afterwards that it was this one: by the scene's named outcome, or by a condition.
    pub(super) ending: Option<Name>,
    pub(super) condition: Option<Formula>,
}

fn number(node: Option<&Node>, default: f64, scope: &Scope, diags: &mut Diagnostics) -> Formula {
    let Some(node) = node else { return Formula::constant(Value::Number(default)) };
    if node.spelling().and_then(|text| text.parse::<f64>().ok()).is_some() {
        node.number_in(0.0, f64::MAX, diags);
    }
    scope.number(node, diags)
}

impl<A> ModelRule<A> {
    pub(super) fn read(
        node: &Node,
        context: &ModelContext,
        atoms: &[Atom],
        diags: &mut Diagnostics,
        action: &mut impl FnMut(&RuleActionKeys, &Parameters, &mut Diagnostics) -> A,
    ) -> Self {
        let keys = RuleKeys::of(node, diags);
        let agents = context.actors.iter().enumerate().map(|(number, name)| (name.as_str(), RuleOwner::Agent(number)));
        let actors: Vec<_> = agents.chain([("chance", RuleOwner::Chance)]).collect();
        let by = keys.by.and_then(|node| node.choice("actor", &actors, diags)).unwrap_or(RuleOwner::PLANNER);
        let (premise, scope) = Premise::read(&keys.premise, context, atoms, diags);
        let exchange = Exchange::read(&keys.exchange, by, &scope, atoms, diags);
        let read = |keys| RuleOutcome::read(keys, by, &scope, context, atoms, diags);
        let mut outcomes: Vec<_> = keys.outcomes.iter().map(read).collect();
        if outcomes.is_empty() {
            let weight = Formula::constant(Value::Number(1.0));
            outcomes.push(RuleOutcome { weight, exchange: Exchange::default(), ending: None, condition: None });
        }
        let effort = number(keys.effort, 0.0, &scope, diags);
        let rate = number(keys.rate, 1.0, &scope, diags);
        let (own, RuleActionKeys { run, request, effects, within, .. }) = (by == RuleOwner::PLANNER, &keys.action);
        if !own || context.kind != ModelKind::Goal {
            refuse_keys([*run, keys.learn], "a goal's own rules", diags);
        }
        if !own || context.kind != ModelKind::Plot {
            refuse_keys([*request, *effects, *within], "a plot's own rules", diags);
        }
        let action = own.then(|| action(&keys.action, &premise.params, diags));
        if ["takes", "gives", "outcomes"].iter().all(|key| node.get(key).is_none()) {
            diags.warning(node, "never_used", "this rule changes no atom, so it is never used").hint("add `gives`");
        }
        let learning = keys.learn.and_then(|node| Learning::read(node, &scope, premise.params.0.len(), diags));
        Self { name: node.key(), by, premise, exchange, outcomes, effort, rate, learning, action }
    }
}

impl Exchange {
    fn read(keys: &ExchangeKeys, by: RuleOwner, scope: &Scope, atoms: &[Atom], diags: &mut Diagnostics) -> Self {
        let [takes, gives] = [(&keys.takes, false), (&keys.gives, true)].map(|(nodes, adding)| {
            let mentions = Mention::read_all(nodes, scope, atoms, diags);
            let mut mentioned = mentions.iter().map(|mention| &atoms[mention.atom]);
            if let Some(atom) = mentioned.find(|atom| by != RuleOwner::PLANNER && atom.obeys_rules(adding)) {
                let message = format!("this rule only foresees a change to `{}`, and nothing makes it", atom.name);
                let hint = "give the atom `follows`, or in a plot `gained` and `lost`";
                diags.warning(nodes[0], "never_happens", message).hint(hint);
            }
            mentions
        });
        Self { takes, gives }
    }
}

impl RuleOutcome {
    fn read(
        keys: &RuleOutcomeKeys,
        by: RuleOwner,
        scope: &Scope,
        context: &ModelContext,
        atoms: &[Atom],
        diags: &mut Diagnostics,
    ) -> Self {
        let own = by == RuleOwner::PLANNER;
        refuse_keys([keys.condition.filter(|_| !own)], "the outcomes of the planner's own rules", diags);
        let may_end = own && context.kind == ModelKind::Plot;
        refuse_keys([keys.ending.filter(|_| !may_end)], "the outcomes of a plot's own rules", diags);
        Self {
            weight: number(keys.weight, 1.0, scope, diags),
            exchange: Exchange::read(&keys.exchange, by, scope, atoms, diags),
            ending: keys.ending.and_then(|node| node.name(diags)),
            condition: keys.condition.map(|node| scope.conjunction(node, diags)),
        }
    }
}
